"""The package as users get it: installed outside the checkout, with nothing compiled yet.

Each case pays for a first compilation, so two cases cover the wheel, the git URL, and a read-only
install. The dependencies are those of the running environment.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import ProxyHandler, build_opener

import pytest
from oracle_checks import FULL

ROOT = Path(__file__).parents[1]
PATIENCE = 600
WEB = "plant,bee,fly,moth\nsage,5,1,0\nvetch,2,4,1\nthyme,0,2,6\n"
# Root writes whatever the permission bits say, unless it gives up the capability to.
UNPRIVILEGED = (
    ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if os.geteuid() == 0
    else []
)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in paths if "__pycache__" not in path.parts}


@pytest.fixture
def project(tmp_path):
    copy = tmp_path / "project"
    shutil.copytree(ROOT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


class Install:
    """The package in a folder of its own, and a user with an empty home."""

    def __init__(self, requirement, project):
        self.target, self.home = project.with_name("site"), project.with_name("home")
        self.package = self.target / "fiberscope"
        offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
        run(sys.executable, "-m", "pip", "install", *offline, "--target", self.target, requirement)
        assert files_in(self.package) == files_in(project / "src" / "fiberscope")
        assert list(self.target.glob("fiberscope-*.dist-info/licenses/LICENSE"))
        self.home.mkdir()
        (self.home / "web.csv").write_text(WEB)
        kept = {
            name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ
        }
        env = kept | {"HOME": str(self.home), "PYTHONPATH": str(self.target)}
        self.place = {"cwd": self.home, "env": env}
        self.command = [*UNPRIVILEGED, self.target / "bin" / "fiberscope"]
        origin = self.python("import fiberscope; print(fiberscope.__file__)")
        assert Path(origin.strip()).parent == self.package

    def python(self, code):
        return run(*UNPRIVILEGED, sys.executable, "-c", code, **self.place)

    def is_writable(self):
        probe = f"import os; print(os.access({str(self.package)!r}, os.W_OK, effective_ids=True))"
        return self.python(probe).strip() == "True"

    def check_test_command(self):
        options = ("-s", "h2", "--seed", "1", "--report", "report.html", "--json")
        result = json.loads(run(*self.command, "test", "web.csv", *options, **self.place))
        assert result["converged"]
        assert 0 < result["statistics"]["h2"]["p_two_sided"] <= 1
        assert "<svg" in (self.home / "report.html").read_text(encoding="utf-8")

    def check_app(self):
        command = [*self.command, "app", "--port", "0", "--no-browser"]
        fetch = build_opener(ProxyHandler({})).open
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **self.place) as server:
            try:
                address = re.search(r"http://localhost:\d+/", server.stdout.readline())[0]
                page = fetch(address, timeout=PATIENCE).read().decode()
                assert "<title>fiberscope" in page
                links = re.findall(r'<(?:script|link)[^>]* (?:src|href)="(?!data:)([^"]+)"', page)
                assert any("bokeh" in link for link in links)
                for link in links:
                    url = urljoin(address, link)
                    assert url.startswith(address)
                    assert fetch(url, timeout=PATIENCE).read()
            finally:
                server.kill()


@pytest.mark.slow
def test_a_wheel_works_from_a_read_only_folder(project, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path / "dist", project)
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    install = Install(wheel, project)
    assert install.is_writable()
    run("chmod", "-R", "a-w", install.target)
    try:
        assert not install.is_writable()
        install.check_test_command()
        install.check_app()
    finally:
        run("chmod", "-R", "u+w", install.target)
    assert not list(install.target.rglob("*.nbi"))
    assert list(install.home.rglob("*.nbi")), "the compiled code is kept for the next run"


@pytest.mark.slow
def test_a_git_url_works(project):
    git = ("git", "-C", project, "-c", "user.name=test", "-c", "user.email=test@localhost")
    env = {"PATH": os.environ["PATH"]}  # without the settings of any repository around us
    for step in (["init"], ["add", "."], ["commit", "--message", "Everything"]):
        run(*git, *step, env=env)
    install = Install(f"git+{project.as_uri()}", project)
    install.check_app()
    if FULL:  # a second first compilation takes a minute
        install.check_test_command()
        assert list(install.package.rglob("*.nbi"))
