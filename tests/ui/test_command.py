"""`fiberscope app`, up to the point where it would serve."""

import socket
import subprocess
import sys

import pytest

import fiberscope as fs
from fiberscope.cli import build_parser, main
from fiberscope.cli.app import _opening, allowed_origins
from fiberscope.ui.app.shell import Shell


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "fiberscope", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "app" in result.stdout
    assert "argparse" in result.stderr
    assert "numpy" not in result.stderr


def test_a_taken_port_gets_one_clear_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["app", "--port", str(port)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f"Port {port} is in use" in line


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "missing.csv"),
        (["--kind", "directed"], "none is given"),
        (["--port", "70000"], "port 70000"),
        (["--allow-origin", "a:b"], "'a:b'"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause, capsys):
    assert main(["app", "--port", "0", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_every_tab_begins_with_the_commands_model(tmp_path):
    trips, places = tmp_path / "trips.csv", tmp_path / "places.csv"
    fs.examples.commuting().to_pandas().to_csv(trips)
    fs.examples.town_coordinates().to_csv(places)
    flags = ["--coordinates", str(places), "--gamma", "5e-2", "--keep-degrees"]
    opening = _opening(build_parser().parse_args(["app", str(trips), *flags]))
    for page in ("explore", "search"):
        view = Shell(opening, {"page": page}).view
        view.close()
        exec(view.settings.model_code(), names := {"fs": fs})
        for model in (view.settings.model(), names["model"]):
            assert (model.constraints.holds_degrees, model.gamma) == (True, 0.05)


def test_origins_are_taken_as_people_type_them():
    names = ["lab", "lab:80", "https://class.example/", "lab"]
    assert allowed_origins(names, 5006) == ["lab:5006", "lab:80", "class.example"]
    proxies = ["HTTPS://Class.Example/mcmc/?a=1", "class.example/mcmc", "https://class.example:443"]
    assert allowed_origins(proxies, 5006) == ["class.example"]
    assert allowed_origins(["LAB", "http://Lab:8080/x"], 5006) == ["lab:5006", "lab:8080"]
