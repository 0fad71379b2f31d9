import io
import json

import pandas as pd
import pyarrow.parquet as pq
import pytest
from run_helpers import small_model

import fiberscope as fs
from fiberscope.storage import blocks

ROWS, COLUMNS = ["z", "empty", "=1+1", 'a,"b"\nc'], ["é", "-y", "x"]


@pytest.fixture(scope="module")
def run():
    model = fs.Model([4, 0, 3, 3], [4, 3, 3], 7, row_labels=ROWS, column_labels=COLUMNS)
    with fs.Sampler(model, draws=30, chains=2, seed=1, batch=7) as sampler:
        sampler.start()
        return sampler.result()


def expected_lines(run):
    return [
        [chain, draw, *line]
        for chain in range(run.chains)
        for draw, network in enumerate(run.networks(chain))
        for line in network.to_edge_list().values.tolist()
    ]


def test_csv_holds_only_edges_and_the_nodes_go_beside_it(run, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BATCH_CELLS", 60)
    run.export(tmp_path / "draws.csv")
    table = pd.read_csv(tmp_path / "draws.csv")
    assert list(table) == ["chain", "draw", "source", "target", "weight"]
    nodes = pd.read_csv(tmp_path / "draws.nodes.csv").groupby("side").label.agg(list)
    assert (nodes["row"], nodes["column"]) == (["z", "empty", "'=1+1", ROWS[3]], ["é", "'-y", "x"])
    assert (table.groupby(["chain", "draw"]).size() == 7).all()
    drawn = table.replace({"'=1+1": "=1+1", "'-y": "-y"})
    assert drawn.values.tolist() == expected_lines(run)


def test_parquet_keeps_the_labels_as_categories(run, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BATCH_CELLS", 60)
    run.export(tmp_path / "draws.parquet")
    table = pd.read_parquet(tmp_path / "draws.parquet")
    assert table.values.tolist() == expected_lines(run)
    assert (list(table.source.cat.categories), list(table.target.cat.categories)) == (ROWS, COLUMNS)


def test_open_files_and_whole_number_labels():
    run, parquet, csv = fs.sample(small_model(), draws=2, seed=1), io.BytesIO(), io.BytesIO()
    run.export(parquet, format="parquet")
    run.export(csv)
    assert pd.read_parquet(parquet).values.tolist() == expected_lines(run)
    about = json.loads(pq.read_metadata(parquet).metadata[b"fiberscope"])
    assert about["row_labels"] == list(range(12))
    assert pd.read_csv(io.BytesIO(csv.getvalue())).values.tolist() == expected_lines(run)


def test_labels_that_look_alike_stay_apart():
    run, file = fs.sample(fs.Model([1, 1], [2], row_labels=[1, "1"]), draws=1), io.BytesIO()
    run.export(file, format="parquet")
    assert pd.read_parquet(file).source.nunique() == 2


def test_refusals(run, tmp_path):
    (tmp_path / "taken.csv").touch()
    (tmp_path / "b.nodes.csv").touch()
    for write, cause in [
        (lambda: run.export(tmp_path / "taken.csv"), "already exists"),
        (lambda: run.export(tmp_path / "b.csv"), "b.nodes.csv already exists"),
        (lambda: run.export(tmp_path / "draws.xlsx"), "'xlsx'"),
        (lambda: run.export(io.StringIO()), "'wb'"),
        (lambda: run.export(None), "name of a file"),
        (lambda: run.save(tmp_path / "draws.csv"), "run.export"),
        (lambda: fs.sample(run.model, keep=False).export(tmp_path / "a.csv"), "keep=True"),
    ]:
        with pytest.raises(fs.InputError, match=cause):
            write()
    assert {path.name for path in tmp_path.iterdir()} == {"taken.csv", "b.nodes.csv"}
