"""Numbered entries in one SQLite file, whose transactions survive a kill at any moment."""

import io
import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fiberscope.errors import InputError
from fiberscope.files import atomic_output, remove_abandoned
from fiberscope.storage.checks import FileRefused, damage_errors, require

APPLICATION_ID, JOURNAL_VERSION = int.from_bytes(b"FIBR"), 1
BUSY_SECONDS = 10  # a run that was just interrupted lets go well within this
REMEDY = "It was left as it is. To start afresh, delete it or choose another name."

# Closing any handle on a file drops the whole process's lock on it. So a file that is open here,
# known by its device and inode, must not be opened again, not even to look at its header.
_open_here: set[tuple[int, int]] = set()
_opened_or_closed = threading.Condition()


class Entry(NamedTuple):
    facts: dict[str, Any]
    arrays: dict[str, np.ndarray]


class Journal:
    """An open journal, which nobody else can use until it is closed.

    Entries are .npz archives, whose checksums reveal damage. Writes count only after `commit`.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self.reading(), ExitStack() as held:
            held.enter_context(_only_one_here(path))
            _require_own_header(path)
            self._database = sqlite3.connect(path, timeout=BUSY_SECONDS)
            held.callback(self._database.close)
            try:
                self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
                self._database.execute("PRAGMA secure_delete = OFF")
                self._database.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                if error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY):
                    raise _in_use(path) from None
                raise
            self._held = held.pop_all()
        remove_abandoned(path.parent)

    @staticmethod
    def create(path: Path, first: Entry) -> None:
        """Make a journal that holds entry 0. It may take the place of an empty file."""
        is_empty = path.exists() and not path.stat().st_size
        with (
            _writing(path),
            atomic_output(path, overwrite=is_empty) as temporary,
            closing(sqlite3.connect(temporary)) as database,
            database,
        ):
            # SQLite would roll a deleted run's leftover pages into the new file.
            if is_empty or not path.exists():
                path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            database.execute("PRAGMA journal_mode = OFF")  # the file is not yet in its place
            database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {JOURNAL_VERSION}")
            database.execute("CREATE TABLE entries (number INTEGER PRIMARY KEY, data BLOB)")
            database.execute("INSERT INTO entries VALUES (0, ?)", [_packed(0, first)])

    def reading(self) -> Any:
        """Return a context in which any error is reported as damage to the file."""
        return damage_errors(f"The checkpoint {self.path}", REMEDY)

    def read(self, number: int) -> Entry:
        with self.reading():
            query = self._database.execute("SELECT data FROM entries WHERE number = ?", [number])
            row = query.fetchone()
            require(row, f"entry {number} is missing")
            with np.load(io.BytesIO(row[0]), allow_pickle=False) as archive:
                require(archive.zip.testzip() is None, f"entry {number} fails its checksum")
                arrays = dict(archive)
            own_number, facts = json.loads(arrays.pop("facts").tobytes())
            require(own_number == number, f"entry {number} is out of place")
            return Entry(facts, arrays)

    def write(self, number: int, entry: Entry) -> None:
        self._change("INSERT OR REPLACE INTO entries VALUES (?, ?)", number, _packed(number, entry))

    def forget_from(self, number: int) -> None:
        self._change("DELETE FROM entries WHERE number >= ?", number)

    def commit(self) -> None:
        with _writing(self.path):
            self._database.commit()

    def close(self) -> None:
        """Let go of the file, and drop whatever was not committed."""
        self._held.close()

    def _change(self, statement: str, *values: Any) -> None:
        with _writing(self.path):
            self._database.execute(statement, values)


@contextmanager
def _only_one_here(path: Path) -> Iterator[None]:
    status = path.stat()
    file = (status.st_dev, status.st_ino)
    with _opened_or_closed:
        if not _opened_or_closed.wait_for(lambda: file not in _open_here, BUSY_SECONDS):
            raise _in_use(path)
        _open_here.add(file)
    try:
        yield
    finally:
        with _opened_or_closed:
            _open_here.remove(file)
            _opened_or_closed.notify_all()


def _in_use(path: Path) -> FileRefused:
    return FileRefused(
        f"The checkpoint {path} is in use by another run, or is read-only. Stop that run, or "
        "choose another name."
    )


def _packed(number: int, entry: Entry) -> memoryview:
    facts = np.frombuffer(json.dumps([number, entry.facts], default=np.generic.item).encode(), "u1")
    archive = io.BytesIO()
    np.savez(archive, facts=facts, **entry.arrays)  # type: ignore[arg-type]
    return archive.getbuffer()


def _require_own_header(path: Path) -> None:
    # Read without SQLite, which may alter another program's database just by opening it.
    with path.open("rb") as file:
        header = file.read(72)
    if not header.startswith(b"SQLite format 3") or int.from_bytes(header[68:]) != APPLICATION_ID:
        raise FileRefused(f"{path} is not a checkpoint, or is damaged. {REMEDY}")
    if int.from_bytes(header[60:64]) > JOURNAL_VERSION:
        raise FileRefused(
            f"The checkpoint {path} was written by a newer release. Upgrade fiberscope."
        )


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot write the checkpoint {path}: {error}. Make room or allow writing there, and "
            "repeat the call."
        ) from error
