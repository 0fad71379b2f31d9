"""The Oracle page's settings and parts, without a browser."""

import numpy as np
import pytest

import fiberscope as fs
from fiberscope.ui.plots.fiber_layout import draw_fiber
from fiberscope.ui.plots.law import MAX_SHOWN, shown_ranks

PRESETS = fs.examples.TINY_FIBERS


def shown(view):
    """Take a view through one step, as its timer would."""
    view.main  # noqa: B018
    view.engine = view.build()
    view.introduce()
    view.begin()
    with view.engine as audit:
        audit.step()
        audit.wait()
        view.draw(audit.snapshot())
    return view


@pytest.mark.parametrize("key", PRESETS)
def test_each_preset_is_shown_as_it_is_defined(key):
    view = shown(fs.ui.Oracle(preset=key))
    assert np.array_equal(view.engine.fiber.tables, fs.enumerate_fiber(PRESETS[key].model).tables)
    assert "Judged alone" in view.findings.markup


@pytest.mark.parametrize(
    "changes",
    [
        [{"preset": "fixed-pairs"}, {"edges": 7}, {"start": 2}],
        [{"preset": "triangle"}, {"rows": "2,2,2"}, {"columns": "[2, 2, 2]"}],
        [{"table": "1 2 0; 3 0 1"}, {"family": "B"}, {"kernel": "line"}],
        [{"edges": ""}, {"table": "1 2; 3 0"}, {"family": "W", "layers": 2}],
        [{"preset": "undirected"}, {"edges": 5}, {"loops": "yes"}],
        [{"preset": "degrees"}, {"degrees": False}, {"rows": "5 4 5 5"}],
        [{"preset": "distance"}, {"gamma": 0.2}, {"edges": 7}],
        [{"preset": "distance"}, {"costs": False}, {"columns": "4 3 4 3"}],
    ],
)
def test_the_address_and_the_python_restore_the_same_run(changes):
    view = fs.ui.Oracle()
    assert [view.settings.assign(change) for change in changes] == [[]] * 3
    audit, restored = view.build(), fs.ui.Oracle(**view.settings.query()).build()
    assert (restored.start_state, restored.job.kernel) == (audit.start_state, audit.job.kernel)
    names = {"fs": fs}
    exec(view.settings.model_code(), names)
    for fiber in (restored.fiber, fs.enumerate_fiber(names["model"])):
        assert np.array_equal(fiber.tables, audit.fiber.tables)
        assert np.array_equal(fiber.probabilities, audit.fiber.probabilities)


def test_an_edited_table_sets_the_margins_and_the_start_until_they_change():
    view = fs.ui.Oracle(table=[[1, 2], [3, 0]])
    s, audit = view.settings, view.build()
    assert (s.network, s.rows, s.columns, s.edges) == ("typed", "3 3", "4 2", 3)
    assert audit.fiber.tables[audit.start_state].tolist() == [[1, 2], [3, 0]]
    s.assign({"edges": 4})
    assert s.table == ""
    assert view.build().fiber.tables.tolist() == [[[2, 1], [2, 1]]]


def test_a_given_model_is_shown_and_a_large_network_has_a_stand_in():
    model = fs.Model([3, 3], [3, 2, 1], family="W", layers=2, fixed={(0, 2): 0})
    assert fs.ui.Oracle(model).build().fiber.model.facts() == model.facts()
    settings = fs.ui.Oracle().settings
    settings.adopt({"network": "pollination", "family": "W"})
    assert (settings.network, settings.shared()) == ("three-by-three", None)
    with pytest.raises(fs.LimitError):
        fs.ui.Oracle(fs.examples.pollination_web()).build()


def test_an_edit_keeps_the_fixed_pairs_and_messages_count_from_one():
    view = fs.ui.Oracle(network="fixed-pairs", table="2 1 2 1; 1 2 0 2; 2 1 1 7")
    assert view.build().fiber.model.fixed == PRESETS["fixed-pairs"].model.fixed
    view.settings.assign({"table": "2 0 2 1; 1 2 1 2; 2 1 1 7"})
    with pytest.raises(fs.InputError, match=r"the pair \(2, 3\) holds 1 but is fixed at 0"):
        view.build()


def test_limits_and_the_line_kernel_are_explained_in_place():
    view = shown(fs.ui.Oracle(rows="5 5 5 5", columns="5 5 5 5"))
    assert "its kernel is not checked" in view.findings.markup
    assert "past their limit" in view.plots[1].foot.markup
    assert "describe the unit kernel" in shown(fs.ui.Oracle(kernel="line")).findings.markup
    assert "one table" in shown(fs.ui.Oracle(rows="3", columns="3")).findings.markup


def test_a_large_fiber_is_shown_from_its_first_rank_to_its_last():
    ranks = shown_ranks(200_000)
    assert (len(np.unique(ranks)), ranks[0], ranks[-1]) == (MAX_SHOWN // 2, 0, 199_999)


def test_the_graph_tells_bridges_from_local_moves_and_keeps_neighbours_close():
    islands = draw_fiber(fs.oracle.Transitions(PRESETS["two-islands"].model))
    assert (islands.local.tolist(), islands.bridges.tolist()) == ([], [[0, 1]])
    points, local, *_ = draw_fiber(fs.oracle.Transitions(PRESETS["three-by-three"].model))
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    assert apart[tuple(local.T)].mean() < 0.6 * apart.mean()


@pytest.mark.parametrize("name", ["Oracle", "FiberLesson", "IslandsLesson", "ShortCapLesson"])
def test_each_view_lays_itself_out_and_is_restored_by_its_address(name):
    view = getattr(fs.ui, name)()
    assert view.controls.objects
    assert view.main.objects
    query = view.settings.query()
    assert type(view)(**query).build().fiber.model.facts() == view.build().fiber.model.facts()
