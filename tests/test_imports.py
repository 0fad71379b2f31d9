"""Who may import whom, and what starting up loads."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import fiberscope

PACKAGE = Path(fiberscope.__file__).parent
PLOTTING = {"panel", "holoviews", "bokeh", "panel_material_ui", "matplotlib"}
GROUNDWORK = {"errors", "limits", "display", "files", "compiling", "lazy"}


def imports_in(source):
    """Yield every dotted name that a module imports, inside functions too."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape these checks"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def part_of(name):
    """Return the part of the package that a name belongs to, or its outside library."""
    library, _, inside = name.partition(".")
    if library != "fiberscope" or not inside:
        return library
    first = inside.partition(".")[0]
    return (
        (fiberscope._HOME_OF | fiberscope._MODULES).get(first, first).lstrip(".").partition(".")[0]
    )


@pytest.fixture(scope="module")
def uses():
    found = {}
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        names = imports_in(path.read_text(encoding="utf-8"))
        # Some parts share their name with a standard module, which is not what is meant.
        used = {part_of(name) for name in names if part_of(name) in PLOTTING or _is_ours(name)}
        found.setdefault(part, set()).update(used - {part, "__version__", "fiberscope"})
    return found


def _is_ours(name):
    return name.startswith("fiberscope.")


def reached_from(part, uses):
    return uses.get(part, set()).union(*(reached_from(each, uses) for each in uses.get(part, ())))


def libraries_loaded_by(code):
    report = "import sys; print(*{name.partition('.')[0] for name in sys.modules}, file=sys.stderr)"
    command = [sys.executable, "-c", f"{code}\n{report}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300)
    return set(done.stderr.split())


def test_imports_run_one_way(uses):
    TopologicalSorter(uses).prepare()
    with pytest.raises(CycleError):
        TopologicalSorter(uses | {"model": {"sampling"}}).prepare()
    assert reached_from("model", uses) <= GROUNDWORK
    assert {part for part in uses if "ui" in uses[part]} == {"cli"}
    assert {part for part in uses if "cli" in uses[part]} == {"__main__"}


def module_uses():
    """Return what each module imports, in functions and for type checking too."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    return {
        module: {
            name if name in paths else name.rpartition(".")[0]
            for name in imports_in(path.read_text(encoding="utf-8"))
            if _is_ours(name)
        }
        for module, path in paths.items()
    }


def test_no_modules_import_each_other():
    TopologicalSorter(module_uses()).prepare()


def test_results_do_not_import_their_presentation():
    uses = module_uses()
    assert "fiberscope.inference.result" in uses["fiberscope.inference.report.markup"]
    reached, waiting = set(), ["fiberscope.inference.result"]
    while waiting:
        found = uses.get(waiting.pop(), set()) - reached
        reached |= found
        waiting += found
    assert {"fiberscope.inference.cells", "fiberscope.inference.findings"} <= reached
    assert not [name for name in reached if name.startswith("fiberscope.inference.report")]


def test_only_the_ui_and_the_figures_import_plotting_libraries(uses):
    assert {part for part in uses if uses[part] & PLOTTING} == {"ui", "figures"}


def test_the_oracle_shares_no_code_with_the_kernels(uses):
    assert "kernels" in reached_from("inference", uses)
    assert "kernels" not in reached_from("oracle", uses)


@pytest.mark.parametrize(
    "code", ["import fiberscope", "from fiberscope.cli import build_parser; build_parser()"]
)
def test_starting_up_loads_nothing_heavy(code):
    loaded = libraries_loaded_by(code)
    assert "fiberscope" in loaded
    assert not loaded & {*PLOTTING, "numpy", "numba", "pandas"}


def test_the_whole_library_loads_and_tests_without_plotting_or_dask():
    names = set(fiberscope.__all__) - {"ui", *fiberscope._HOMES["ui"]}
    loading = f"import sys; from fiberscope import {', '.join(names)}"
    unwanted = {*PLOTTING, "distributed", "networkx", "xarray"}
    check = f"assert not {unwanted} & sys.modules.keys()"
    test = "repr(null_test([[3, 1, 0], [0, 2, 4]], 'entropy', seed=1))"
    loaded = libraries_loaded_by(f"{loading}; {check}; {test}")
    assert "numba" in loaded
    assert not loaded & {*unwanted, "loky", "arviz_stats"}


def test_describing_a_file_needs_no_compiler(tmp_path):
    path = tmp_path / "web.csv"
    path.write_text("source,target,weight\nsage,bee,3\nvetch,fly,1\n")
    loaded = libraries_loaded_by(f"from fiberscope.cli import main; main(['info', {str(path)!r}])")
    assert "numpy" in loaded
    assert not loaded & {"numba", "networkx", "xarray"}
