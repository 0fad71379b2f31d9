import csv
import errno
import os

import pandas as pd
import pytest
from run_helpers import PATIENCE, fresh_interpreter

import fiberscope as fs
from fiberscope.files import atomic_output
from fiberscope.tables import csv_bytes


def write_atomically(path, text, **options):
    with atomic_output(path, **options) as temporary:
        temporary.write_text(text)


def test_a_file_is_replaced_only_when_asked(tmp_path):
    path, plain = tmp_path / "a.txt", tmp_path / "plain"
    write_atomically(path, "old")
    plain.touch()
    assert path.stat().st_mode == plain.stat().st_mode
    with pytest.raises(fs.InputError, match="already exists"):
        write_atomically(path, "new")
    assert path.read_text() == "old"
    path.chmod(0o600)
    write_atomically(path, "new", overwrite=True)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "a.txt"
    with pytest.raises(fs.InputError, match="already exists"), atomic_output(path):
        path.write_text("theirs")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["theirs"]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EACCES])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, code):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(fs.InputError, match=os.strerror(code)), atomic_output(path, True):
        raise OSError(code, "")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_the_next_write_removes_what_a_killed_writer_left_and_nothing_else(tmp_path):
    code = """
import time
from fiberscope.files import atomic_output
with atomic_output(sys.argv[1]):
    print("writing")
    time.sleep(600)
"""
    (tmp_path / ".part-of-mine").touch()
    with fresh_interpreter(code, tmp_path / "a.txt") as writer:
        assert writer.stdout.readline() == "writing\n"
        write_atomically(tmp_path / "b.txt", "")
        assert len(list(tmp_path.glob(".part-*"))) == 2
        writer.kill()
        writer.wait(PATIENCE)
    write_atomically(tmp_path / "c.txt", "")
    assert {file.name for file in tmp_path.iterdir()} == {".part-of-mine", "b.txt", "c.txt"}


@pytest.mark.parametrize(("name", "cause"), [("no/a.txt", "no folder"), (".", "is a folder")])
def test_impossible_places_are_named(tmp_path, name, cause):
    with pytest.raises(fs.InputError, match=cause):
        write_atomically(tmp_path / name, "", overwrite=True)


def test_formulas_stay_text_and_numbers_stay_numbers():
    frame = pd.DataFrame({"=a": pd.Categorical(["@x", "bee"]), "z": [-2, 1]}, index=["+i", " -j"])
    written = csv_bytes(frame.rename_axis("node"))
    lines = list(csv.reader(written.decode().splitlines()))
    assert lines == [["node", "'=a", "z"], ["'+i", "'@x", "-2"], ["' -j", "bee", "1"]]
    assert frame.iloc[0, 0] == "@x"
