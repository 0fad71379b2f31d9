"""Past each limit the refusal is clear, and comes under a cap on memory and on time.

The cases run in one child process, this file as a script, so that the imports are paid for once.
"""

import contextlib
import gzip
import io
import json
import resource
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from capped import LEAN_ENVIRONMENT, MEMORY_CAP

import fiberscope as fs
from fiberscope import limits
from fiberscope.cli import main

SECONDS_CAP = 120
MB = 2**20
WEB = b"plant,bee,fly,moth\nsage,5,1,0\nvetch,2,4,1\nthyme,0,2,6\n"
MATRIX_MARKET = b"%%MatrixMarket matrix coordinate integer general\n"


def small():
    return fs.Model([3, 2], [2, 3])


def sparse_file(start, size):
    with open("input", "wb") as file:
        file.write(start)
        file.truncate(size)


def zipped(parts):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook:
        for name, chunks in {"xl/workbook.xml": [b""], **parts}.items():
            with workbook.open(name, "w") as part:
                part.writelines(chunks)
    return archive.getvalue()


def one_sheet(*chunks):
    return zipped({"xl/worksheets/sheet1.xml": chunks})


def permutations(n, weight=1):
    return fs.Model([weight] * n, [weight] * n, n_edges=n)


def too_many_edges():
    rows, columns = np.divmod(np.arange(limits.MAX_EDGES + 1), 4000)
    fs.Network.from_cells(rows, columns, np.ones_like(rows), range(4000), range(4000), "bipartite")


# By name: a piece of the refusal, and what provokes it.
FILES = {
    "size": ("256 MB", lambda: sparse_file(WEB, 100 * 2**30)),
    "gzip": ("256 MB", lambda: gzip.compress(b"a,b\n" * 2**18) * 4096),
    "xlsx": ("256 MB", lambda: one_sheet(*[b" " * MB] * 257)),
    "graphml": ("64 MB", lambda: sparse_file(b"<graphml>", 65 * MB)),
    "gml": ("64 MB", lambda: sparse_file(b"graph [", 65 * MB)),
    "sheets": ("1,000", lambda: zipped({f"xl/worksheets/sheet{k}.xml": [] for k in range(1001)})),
    "stray cell": ("50,000,000", lambda: one_sheet(b'<c r="XFD1048576"><v>1</v></c>')),
    "columns": ("100,000", lambda: (b"1," * 100_000 + b"1\n") * 2),
    "cells": ("50,000,000", lambda: b"a,b,1\n" * 1000 + b"1," * 90_000 + b"1\n"),
    "line": ("10,000,000", lambda: b"a,b,1\n" + b"x" * 10_000_001 + b",b,1\n"),
    "pajek nodes": ("1,000,000", lambda: b"*Vertices 99999999999\n*Arcs\n1 2 1\n"),
    "mtx nodes": ("1,000,000", lambda: MATRIX_MARKET + b"9999999999 2 1\n1 1 1\n"),
    "mtx edges": ("10,000,000", lambda: MATRIX_MARKET + b"999999 999999 99999999999\n1 1 1\n"),
    "nodes": ("1,000,000", lambda: b"".join(b"n%d,x,1\n" % k for k in range(1_000_001))),
    "weight": ("1,000,000,000,000", lambda: b"source,target,weight\na,b,1e30\nc,b,1\n"),
    "summed weight": ("1,000,000,000,000", lambda: b"source,target,weight\n" + b"a,b,1e12\n" * 2),
    "total": (
        "1,000,000,000,000,000",
        lambda: b"source,target,weight\n" + b"".join(b"n%d,x,1e12\n" % k for k in range(1001)),
    ),
}
CALLS = {
    "nodes": ("1,000,000", lambda: fs.Model(np.ones(10**6 + 1), [10**6 + 1])),
    "edges": ("10,000,000", too_many_edges),
    "edge count": ("10,000,000", lambda: fs.Model([2], [2], n_edges=10**7 + 1)),
    "fixed pairs": ("10,000,000", lambda: fs.Model([2], [2], fixed=[(0, 0, 0)] * (10**7 + 1))),
    "weight": ("1,000,000,000,000", lambda: fs.read([[10**12 + 1, 1]])),
    "strength": ("1,000,000,000,000,000", lambda: fs.Model([10**30], [10**30])),
    "example": ("1,000,000", lambda: fs.examples.heavy_tailed(10**9)),
    "cost": ("1,000,000,000,000,000", lambda: fs.Model([1], [1], cost=[[1e16]], gamma=1)),
    "dense table": ("100,000,000", lambda: permutations(10**5).nodes.to_numpy()),
    "free edges": (
        "10,000,000",
        lambda: fs.sample(fs.Model([10**5] * 10**4, [10**5] * 10**4), 1, 1),
    ),
    "chains": ("64", lambda: fs.sample(small(), chains=10**9)),
    "draws": ("10,000,000", lambda: fs.null_test(WEB, draws=10**12)),
    "memory": ("stream=", lambda: fs.sample(permutations(10**4, 2), draws=10**5)),
    "disk": ("of disk", lambda: fs.sample(permutations(10**6, 2), 10**6, 2, stream="run.nc")),
    "chains' memory": (
        "fewer chains",
        lambda: fs.Sampler(permutations(10**6), chains=64, draws=None),
    ),
    "walks' memory": ("fewer walks", lambda: fs.search(permutations(10**6), walks=64)),
    "oracle tables": ("tables", lambda: fs.enumerate_fiber(fs.Model([60] * 4, [60] * 4))),
    "oracle cells": ("10,000", lambda: fs.enumerate_fiber(permutations(10**5))),
    "oracle entries": ("tables", lambda: fs.enumerate_fiber(permutations(100))),
    "oracle option": ("64,000,000", lambda: fs.enumerate_fiber(small(), max_tables=10**12)),
}
COMMANDS = {
    "sample web.csv --chains 65": "64",
    "sample web.csv --draws 10000001": "10,000,000",
    "sample web.csv --draws 1e7 --chains 64": "free",
    "sample web.csv --warmup 1e16": "1,000,000,000,000,000",
    "sample web.csv --thin 1e12": "100,000,000,000",
    "sample web.csv --effort 10001": "10,000",
    "sample web.csv --cap 1e7": "1,000,000",
    "sample web.csv --workers 4097": "4,096",
    "sample web.csv --family W --layers 1e10": "1,000,000,000",
    "sample web.csv --seed 1e39": f"{2**128:,}",
    "test web.csv --chains 1e9": "64",
    "test web.csv --draws 1e7 --chains 64": "free",
    "search web.csv --walks 65": "64",
    "search web.csv --budget 1e16": "1,000,000,000,000,000",
    "oracle --rows 60 60 60 60": "tables",
}
EXPECTED = (
    {f"file: {name}": piece for name, (piece, _) in FILES.items()}
    | {f"call: {name}": piece for name, (piece, _) in CALLS.items()}
    | {f"command: {line}": piece for line, piece in COMMANDS.items()}
)


def run_command(line):
    with contextlib.redirect_stderr(io.StringIO()) as errors:
        status = main(line.split())
    return status == 2 and errors.getvalue().count("\n") == 1, errors.getvalue()


def provoke(case):
    """Return whether a case was properly refused, and the message."""
    kind, name = case.split(": ")
    if kind == "command":
        return run_command(name)
    if kind == "file":
        if content := FILES[name][1]():
            Path("input").write_bytes(content)
        return run_command("info input")
    try:
        CALLS[name][1]()
    except Exception as error:
        return isinstance(error, fs.LimitError), repr(error)
    return False, "It was accepted."


def provoke_all():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    with pytest.raises(MemoryError):
        np.empty(MEMORY_CAP, dtype=np.uint8)
    Path("web.csv").write_bytes(WEB)
    with open("outcomes", "w", buffering=1) as outcomes:
        for case in EXPECTED:
            signal.alarm(SECONDS_CAP)  # ends the process, even inside compiled code
            print(json.dumps([case, provoke(case)]), file=outcomes)
    Path("input").unlink()


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    subprocess.run([sys.executable, __file__], cwd=folder, env=LEAN_ENVIRONMENT, check=False)
    return dict(map(json.loads, (folder / "outcomes").read_text().splitlines()))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.slow
def test_past_each_limit_the_refusal_is_clear(outcomes):
    faults = {}
    for case, piece in EXPECTED.items():
        is_refused, message = outcomes.get(case, (False, "The process ended before this case did."))
        if not is_refused or piece not in message or len(message) > 400:
            faults[case] = message[:400]
    assert not faults, json.dumps(faults, indent=1)


def test_a_value_at_its_limit_is_accepted():
    assert fs.read([[limits.MAX_WEIGHT, 1]]).total == limits.MAX_WEIGHT + 1
    assert fs.Model([limits.MAX_TOTAL], [limits.MAX_TOTAL]).total == limits.MAX_TOTAL
    assert fs.Sampler(small(), chains=limits.MAX_CHAINS).job.chains == limits.MAX_CHAINS


def test_the_manual_states_each_limit():
    manual = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    stated = [name for name in vars(limits) if name.startswith("MAX_")]
    assert stated
    for name in stated:
        assert f"| {getattr(limits, name):,} | `{name}` |" in manual


if __name__ == "__main__":
    provoke_all()
