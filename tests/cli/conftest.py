import json
from typing import NamedTuple

import pytest

from fiberscope.cli import main

WEB = """\
plant,bee,fly,moth,wasp,ant
sage,19,3,0,0,0
vetch,2,18,1,0,0
bare,0,0,0,0,0
thyme,0,1,17,2,0
clover,1,0,2,19,0
"""
FIGHTS = "source,target,weight\na,b,3\nb,a,1\nb,c,2\nc,a,4\nc,d,1\nd,b,2\na,d,2\n"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with a bipartite and a directed network in it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    (tmp_path / "web.csv").write_text(WEB)
    (tmp_path / "fights.csv").write_text(FIGHTS)
    return tmp_path


@pytest.fixture
def command(capsys):
    """Run a command line in this process, and check its exit status."""

    def run(line, *more, status=0):
        try:
            found = main([*line.split(), *more])
        except SystemExit as stop:
            found = stop.code
        outcome = Outcome(found, *capsys.readouterr())
        assert found == status, outcome.err
        return outcome

    return run
