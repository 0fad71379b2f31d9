"""The file beneath a checkpoint, when runs collide or are killed."""

from contextlib import closing

import pytest
from run_helpers import PATIENCE, fresh_interpreter

import fiberscope as fs
from fiberscope.storage import journal
from fiberscope.storage.journal import Entry, Journal

OPEN = """
import time
from pathlib import Path
import numpy as np
from fiberscope.storage import journal
journal.BUSY_SECONDS = 0.05
try:
    held = journal.Journal(Path(sys.argv[1]))
except fs.InputError as error:
    sys.exit(print(error))
"""


def test_a_deleted_run_does_not_come_back(tmp_path):
    path = tmp_path / "run.checkpoint"
    Journal.create(path, Entry({"seed": 1}, {}))
    spill = """
held.write(0, journal.Entry({"seed": 1}, {}))
held.write(1, journal.Entry({}, {"trace": np.arange(10**6)}))  # more than SQLite holds in memory
print("midway")
time.sleep(600)
"""
    with fresh_interpreter(OPEN + spill, path) as process:
        assert process.stdout.readline() == "midway\n"
        process.kill()
        process.wait(PATIENCE)
    assert path.with_name("run.checkpoint-journal").stat().st_size
    path.unlink()
    Journal.create(path, Entry({"seed": 2}, {}))
    with closing(Journal(path)) as new:
        assert new.read(0).facts == {"seed": 2}
    assert list(tmp_path.iterdir()) == [path]


def test_a_refused_second_open_leaves_the_lock_in_place(tmp_path, monkeypatch):
    monkeypatch.setattr(journal, "BUSY_SECONDS", 0.05)
    path, link = tmp_path / "run.checkpoint", tmp_path / "link"
    Journal.create(path, Entry({"seed": 1}, {}))
    link.hardlink_to(path)
    with closing(Journal(path)):
        for name in (path, link):
            with pytest.raises(fs.InputError, match="in use by another run"):
                Journal(name)
        with fresh_interpreter(OPEN, path) as process:
            assert "in use by another run" in process.stdout.readline()
    with closing(Journal(path)) as again:
        assert again.read(0).facts == {"seed": 1}
