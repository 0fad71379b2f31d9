"""What takes a real process or a real cluster: pipes, terminals, Ctrl-C and Dask."""

import json
import os
import pty
import signal
import socket
import subprocess
import sys
import termios

import pytest
from run_helpers import local_cluster

FIBERSCOPE = [sys.executable, "-m", "fiberscope"]
PATIENCE = 300


def run_info(**options):
    command = [*FIBERSCOPE, "info", "web.csv"]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=PATIENCE, **options)


def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as pipe:
        done = run_info(stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")


def test_an_ascii_terminal_gets_escapes():
    done = run_info(stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert r"5 \xd7 5" in done.stdout


def test_a_terminal_shows_progress_and_ctrl_c_leaves_only_the_checkpoint(folder):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    line = "sample web.csv --warmup 1e14 --thin 10 --stream run.nc --checkpoint progress --json"
    with subprocess.Popen(
        [*FIBERSCOPE, *line.split()],
        stdout=subprocess.PIPE,
        stderr=terminal,
        # A test run in the background would hand down its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        try:
            shown = b""
            while b"warm-up" not in shown:
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            while b"Interrupted" not in shown:
                shown += os.read(screen, 4096)
            assert process.communicate(timeout=PATIENCE)[0] == b""
        finally:
            process.kill()
            os.close(screen)
    assert process.returncode == 130
    assert b"Traceback" not in shown
    assert {path.name for path in folder.iterdir()} <= {"web.csv", "fights.csv", "progress"}


def test_progress_stays_off_pipes_unless_asked_for(command):
    assert command("sample web.csv --json").err == ""
    asked = command("sample web.csv --json --progress")
    assert "%|" in asked.err
    assert json.loads(asked.out)["converged"]


def test_a_cluster_gives_the_local_results(command, folder):
    with local_cluster(folder, n_workers=1, threads_per_worker=2) as cluster:
        for line in ("sample web.csv", "test web.csv -s h2", "search web.csv --budget 1"):
            tasks = cluster.scheduler.n_tasks
            remote = command(f"{line} --seed 4 --json --scheduler {cluster.scheduler_address}")
            assert cluster.scheduler.n_tasks > tasks
            assert remote.json == command(f"{line} --seed 4 --json").json


def test_a_killed_scheduler_ends_the_run_with_one_line():
    line = "-m dask scheduler --host 127.0.0.1 --port 0 --no-dashboard --dashboard-address"
    piped = {"stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *line.split(), "127.0.0.1:0"], **piped) as scheduler:
        try:
            address = next(said for said in scheduler.stderr if "Scheduler at" in said).split()[-1]
            sample = [*FIBERSCOPE, "sample", "web.csv", "--scheduler", address]
            process = subprocess.Popen(sample, **piped)
            assert "no workers yet" in process.stderr.readline()
        finally:
            scheduler.kill()
    with process:
        try:
            (message,) = process.communicate(timeout=PATIENCE)[1].splitlines()
        finally:
            process.kill()
    assert process.returncode == 1
    assert "The executor failed" in message


def test_a_scheduler_that_does_not_answer_is_named(command, monkeypatch):
    monkeypatch.setattr("fiberscope.cli.running.CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:  # holds a port on which nothing listens
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        outcome = command(f"sample web.csv --scheduler {address}", status=1)
    assert f"No Dask scheduler answers at {address}" in outcome.err


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:port", "ftp://127.0.0.1:1"])
def test_a_malformed_address_is_refused(command, address):
    assert "tcp://HOST:PORT" in command("sample web.csv --scheduler", address, status=2).err


def test_the_missing_extra_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "fiberscope[dask]" in command("test web.csv --scheduler unused", status=2).err
