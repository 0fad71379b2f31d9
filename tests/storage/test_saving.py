import datetime as dt
import gc
import json
import shutil
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from run_helpers import PATIENCE, assert_same_run, fresh_interpreter, small_model

import fiberscope as fs
from fiberscope.sampling import memory
from fiberscope.storage import loading
from fiberscope.storage.labels import decode_labels, encode_labels
from fiberscope.storage.stores import LazyBlocks

VERSION_1 = Path(__file__).with_name("version-1.nc")
ROWS = ["=1+1", 7, ("é", 2.5), None]
COLUMNS = [dt.date(2020, 1, 2), "7", b"\xff", 10**30]
COUNTS = [[3, 1, 1, 0], [1, 2, 0, 1], [0, 0, 0, 0], [1, 1, 2, 2]]


def labelled_model():
    network = fs.Network.from_matrix(COUNTS, "bipartite", row_labels=ROWS, column_labels=COLUMNS)
    fixed = {(ROWS[0], COLUMNS[0]): 3, (7, COLUMNS[2]): 0}
    return fs.Model.from_network(network.with_notes("A note."), "W", 2, fixed=fixed)


@pytest.fixture(scope="module")
def run():
    statistics = {"a/b": lambda network: network.edges.weights.max(), "draw": lambda _: np.nan}
    return fs.sample(labelled_model(), draws=20, chains=2, seed=2**127 + 1, statistics=statistics)


@pytest.fixture
def saved(run, tmp_path):
    run.save(tmp_path / "run.nc")
    return tmp_path / "run.nc"


def test_load_restores_the_whole_run(run, saved):
    loaded = fs.load(saved)
    assert_same_run(loaded, run)
    assert loaded.seed == 2**127 + 1
    assert (loaded.kernel, loaded.verdicts) == (run.kernel, run.verdicts)
    assert (loaded.model.fixed, loaded.model.observed) == (run.model.fixed, run.model.observed)
    assert loaded.summary().equals(run.summary())
    with pytest.raises(fs.InputError, match="already exists"):
        run.save(saved)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (fs.Model([0, 0], [0]), {}),
        (fs.Model([10**12], [10**12], 1), {"keep": False}),
        (fs.Model([3, 2, 2], [2, 2, 3], None, "B", 2, False), {"kernel": fs.LineKernel(cap=99)}),
    ],
)
def test_a_loaded_run_can_be_repeated_from_its_seed(tmp_path, model, options):
    fs.sample(model, draws=3, **options).save(tmp_path / "run.nc")
    loaded = fs.load(tmp_path / "run.nc")
    again = fs.sample(loaded.model, draws=3, seed=loaded.seed, kernel=loaded.kernel)
    if "keep" in options:
        assert loaded.blocks is None
        loaded = replace(loaded, blocks=again.blocks)
    assert_same_run(loaded, again)


def test_labels_keep_their_types():
    labels = (*ROWS, *COLUMNS, True, -np.inf, frozenset({1}), Decimal("1.10"), dt.timedelta(1, 2))
    labels += (dt.datetime(2020, 1, 2, 3, tzinfo=dt.UTC), dt.time(4, 5), "\ud800")
    text = json.dumps(encode_labels(labels), allow_nan=False)
    assert repr(decode_labels(json.loads(text))) == repr(labels)
    with pytest.warns(UserWarning, match="saved as text"):
        assert encode_labels((range(2), "a")) == ["range(0, 2)", "a"]


def test_arviz_opens_the_file(run, saved):
    import arviz_base

    with xr.open_datatree(saved) as tree:
        xr.testing.assert_identical(tree["posterior"].dataset, run.to_arviz()["posterior"].dataset)
        assert arviz_base.extract(tree, var_names="a_b").size == 40


def test_a_version_1_file_still_opens():
    """Never make this file again: it stands for those that users have already saved."""
    old = fs.load(VERSION_1)
    assert (old.seed, old.chains, old.draws, old.converged) == (2**100, 2, 3, True)
    assert old.model.to_dict() == labelled_model().to_dict()
    assert old.model.observed == labelled_model().observed
    assert old.tables()[1, 2].tolist() == [[3, 1, 0, 1], [1, 2, 0, 1], [0, 0, 0, 0], [1, 1, 3, 1]]
    energies = [old.model.energy(network) for network in old.networks()]
    np.testing.assert_allclose(old.to_arviz()["posterior"]["energy"].values.ravel(), energies)


def test_damage_never_gives_a_different_run(run, saved):
    content, refused = saved.read_bytes(), 0
    rng = np.random.default_rng(0)
    for position in rng.integers(len(content), size=60):
        damaged = bytearray(content)
        damaged[position] ^= 0x10
        saved.write_bytes(damaged)
        try:
            assert_same_run(fs.load(saved), run)
        except fs.InputError:
            refused += 1
    assert refused > 10
    saved.write_bytes(content[:-100])
    with pytest.raises(fs.InputError, match="damaged or incomplete"):
        fs.load(saved)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("networks/row", 200, "out of range"),
        ("networks/weight", 0, "out of range"),
        ("networks/row", 2, "wrong strengths"),
        ("networks/n_edges", 3, "missing"),
        ("model/fixed_weight", 2, "fixed pair"),
        ("model/observed_row", -1, "position"),
        ("run/draw_point", 10**6, "out of range"),
    ],
)
def test_edited_values_are_refused(saved, variable, value, cause):
    with h5py.File(saved, "r+") as file:
        file[variable][0] = value
    with pytest.raises(fs.InputError, match=cause):
        fs.load(saved)


def test_other_files_are_named_for_what_they_are(run, saved, tmp_path):
    with h5py.File(saved, "r+") as file:
        file.attrs["format_version"] = loading.FORMAT_VERSION + 1
    run.to_arviz().to_netcdf(tmp_path / "arviz.nc")
    np.save(tmp_path / "pickled.npy", np.array([{}]))
    causes = {"run.nc": "newer", "arviz.nc": "not a saved", "pickled.npy": "not a saved"}
    for name, cause in (causes | {"absent.nc": "No such file", ".": "Cannot open"}).items():
        with pytest.raises(fs.InputError, match=cause):
            fs.load(tmp_path / name)


@pytest.mark.slow
def test_a_full_disk_gives_a_message_and_leaves_nothing(tmp_path):
    code = """
import resource
run = fs.sample(small_model(), draws=1000, seed=1)
for limit in (100, 9_000, 100_000, 500_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
    for write in (
        lambda: run.save(sys.argv[1] + "/run.nc"),
        lambda: run.export(sys.argv[1] + "/run.csv"),
        lambda: fs.sample(small_model(), draws=1000, seed=1, stream=sys.argv[1] + "/run.nc"),
    ):
        try:
            write()
        except fs.InputError as error:
            print(error)
"""
    with fresh_interpreter(code, tmp_path) as process:
        output, errors = process.communicate(timeout=PATIENCE)
    assert (process.returncode, errors, output.count("Cannot write")) == (0, "", 12)
    assert not list(tmp_path.iterdir())


def test_streamed_draws_stay_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "EAGER_BYTES", 0)
    monkeypatch.setattr(loading, "BATCH_CELLS", 1000)
    path, options = tmp_path / "run.nc", {"draws": 50, "seed": 3}
    streamed = fs.sample(small_model(), stream=path, **options)
    in_memory = fs.sample(small_model(), **options)
    assert isinstance(streamed.blocks[0], LazyBlocks)
    assert list(tmp_path.iterdir()) == [path]
    assert streamed.networks()[-7] == in_memory.networks()[-7]
    streamed.save(path, overwrite=True)
    gc.collect()
    assert_same_run(streamed, in_memory)
    assert_same_run(fs.load(path), in_memory)
    with pytest.raises(fs.InputError, match="already exists"):
        fs.Sampler(small_model(), stream=path)


def test_draws_that_would_not_fit_are_refused_with_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**7)
    model, path = fs.Model.from_network(fs.examples.heavy_tailed(1000)), tmp_path / "run.nc"
    with pytest.raises(fs.LimitError, match=r"need \d+ MB, and 10 MB .* stream='run.nc'"):
        fs.Sampler(model)
    fs.Sampler(model, stream=path)
    with pytest.raises(fs.LimitError, match="for convergence"):
        fs.Sampler(model, draws=10**6, keep=False)
    usage = shutil.disk_usage(tmp_path)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(fs.LimitError, match="of disk"):
        fs.Sampler(model, stream=path)


def test_a_free_edge_count_is_bounded_closely():
    network = fs.examples.heavy_tailed(40, 100, mean_weight=8)
    run = fs.sample(fs.Model.from_network(network, keep=("strengths",)), draws=5, seed=1)
    mean = np.mean([draw.n_edges for draw in run.networks()])
    assert mean < memory.edges_per_draw(run.model) < min(1.4 * mean, run.model.edge_range[1])


@pytest.mark.parametrize("controller", ["", "memory"])
def test_a_container_limit_counts(tmp_path, monkeypatch, controller):
    limit, usage, cache = memory._CGROUP_LAYOUTS[controller]
    (tmp_path / "own").write_text(f"0:{controller}:/job/step\n")
    job = tmp_path / controller / "job"
    (job / "step").mkdir(parents=True)
    for name, text in {limit: 5000, usage: 4000, "memory.stat": f"{cache} 500\n"}.items():
        (job / name).write_text(str(text))
    (job / "step" / limit).write_text("max")
    monkeypatch.setattr(memory, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUPS", tmp_path / "own")
    assert memory.available_memory() == 1500
