"""What compiling.py relies on Numba for, beyond its documented options."""

import subprocess
import sys

import numpy as np
import pytest
from numba import njit

from fiberscope.compiling import _UNCOUNTED, compiled


def passes_an_array_on(values):
    kept = (values, values[1:])
    return kept[values[0]][0]


def test_hot_code_has_no_reference_counts():
    def machine_code(**options):
        function = njit(**options)(passes_an_array_on)
        assert function(np.array([1, 5])) == 5
        return function.inspect_llvm(function.signatures[0])

    assert "NRT_decref" in machine_code()
    assert "NRT_decref" not in machine_code(**_UNCOUNTED)


def test_editing_a_helper_in_another_file_renews_the_cache(tmp_path):
    header = "from fiberscope.compiling import compiled, inlined\n"
    (tmp_path / "caller.py").write_text(
        f"{header}from helper import number\n@compiled\ndef call(): return number()\nprint(call())"
    )
    for number in (1, 22):
        (tmp_path / "helper.py").write_text(f"{header}@inlined\ndef number(): return {number}")
        assert int(subprocess.check_output([sys.executable, tmp_path / "caller.py"])) == number


@pytest.mark.parametrize(("caller", "helper"), [("part", "part.below"), ("part.below", "part")])
@pytest.mark.slow
def test_the_cache_follows_a_subpackage_through_its_folders(tmp_path, caller, helper):
    root, header = tmp_path / "package", "from fiberscope.compiling import compiled, inlined\n"
    (root / "part" / "below").mkdir(parents=True)
    for folder in (root, root / "part", root / "part" / "below"):
        (folder / "__init__.py").touch()
    code = f"{header}from package.{helper}.helper import number\n"
    code += "@compiled\ndef call(): return number()\nprint(call())"
    root.joinpath(*caller.split("."), "caller.py").write_text(code)
    for number in (1, 22):
        source = f"{header}@inlined\ndef number(): return {number}"
        root.joinpath(*helper.split("."), "helper.py").write_text(source)
        command = [sys.executable, "-m", f"package.{caller}.caller"]
        assert int(subprocess.check_output(command, cwd=tmp_path)) == number


def test_code_is_compiled_in_memory_where_no_cache_can_be_kept():
    # Like an install with no writable folder, code that has no file leaves Numba no place.
    scope = {}
    exec("def double(x): return 2 * x", scope)
    with pytest.raises(RuntimeError, match="cannot cache"):
        njit(cache=True)(scope["double"])
    assert compiled(scope["double"])(4) == 8
