"""The manual's code runs, and the public functions are documented."""

import inspect
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from oracle_checks import FULL

import fiberscope as fs
from fiberscope.cli import build_parser, main

ROOT = Path(__file__).parents[1]


def blocks_of(page):
    """Return the language and the text of each block of Python or of commands."""
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [(each.info, each.content) for each in tokens if each.info in ("python", "sh")]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if blocks_of(page)]


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """A working folder with the files that the pages speak of, made from the bundled examples."""
    monkeypatch.chdir(tmp_path)
    web = fs.examples.pollination_web().to_pandas().iloc[::2, ::3]
    web.to_csv("visits.csv")
    visits = web.stack().rename_axis(["plant", "visitor"]).reset_index(name="visits")
    visits.query("visits == 0").iloc[:2, :2].to_csv("forbidden.csv", index=False)
    seen = visits.query("visits > 0")
    sites = [seen.iloc[::2].assign(site="fen"), seen.iloc[1::2].assign(site="moor")]
    pd.concat(sites).to_csv("survey.csv", index=False)
    trips = fs.examples.commuting().to_pandas()
    trips.to_csv("trips.csv")
    costs = 1 / (1 + trips)
    costs.to_csv("minutes.csv")
    with pd.ExcelWriter("survey.xlsx") as workbook:
        web.to_excel(workbook, sheet_name="2024")
        costs.to_excel(workbook, sheet_name="km")
    Path("fights.csv").write_text("Chaser,Chased\nAda,Bo\nBo,Cy\nAda,Bo\nCy,Ada\n")


def run_commands(text):
    for line in text.splitlines():
        program, *arguments = shlex.split(line.partition(" | ")[0], comments=True)
        if program != "fiberscope":
            continue
        # The app would serve until stopped. Figures are slow, and other tests draw them.
        if arguments[0] == "app" or ("--figures" in arguments and not FULL):
            build_parser().parse_args(arguments)
        else:
            assert main(arguments) == 0, line


@pytest.mark.usefixtures("readers_files")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_code_of_a_page_runs(page):
    names = {}
    for language, text in blocks_of(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            run_commands(text)


def listed_in_the_api(module):
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/api-*.md"))
    names = re.findall(rf"autofunction:: fiberscope\.{module}\.(\w+)", pages)
    assert names
    return names


def test_public_functions_have_their_parameters_and_an_example():
    homes = (fs, fs.statistics, fs.figures, fs.oracle)
    public = [getattr(home, name) for home in homes for name in home.__all__]
    public += [getattr(fs.mixing, name) for name in listed_in_the_api("mixing")]
    public += [getattr(fs.examples, name) for name in listed_in_the_api("examples")]
    functions = [each for each in public if inspect.isfunction(each)]
    assert fs.null_test in functions
    missing = []
    for function in functions:
        text = inspect.getdoc(function)
        parameters = text.partition("Parameters\n---")[2].partition("Examples\n---")[0]
        missing += [
            (function.__name__, name)
            for name, parameter in inspect.signature(function).parameters.items()
            if parameter.kind != parameter.VAR_KEYWORD and not re.search(rf"\b{name}\b", parameters)
        ]
        if ">>>" not in text:
            missing.append((function.__name__, "an example"))
    assert missing == []


@pytest.mark.parametrize(
    ("file", "statement"),
    [
        ("CITATION.cff", "\nversion: {}\n"),
        ("CHANGELOG.md", "\n## {}\n"),
        ("README.md", "version {}."),
    ],
    ids=["citation", "changelog", "readme"],
)
def test_the_version_is_the_same_everywhere(file, statement):
    assert statement.format(fs.__version__) in (ROOT / file).read_text(encoding="utf-8")
