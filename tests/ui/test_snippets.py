"""The Python behind each page and lesson runs as it is shown, and lessons 7 and 8 are true."""

import html
import re

import pytest
from oracle_checks import FULL

import fiberscope as fs
from fiberscope.audit import Audit
from fiberscope.ui.lessons.agreement import AgreementSettings
from fiberscope.ui.pages import PAGES

SMALL = {"Explorer": {"network": "capped"}, "Comparer": {"network": "pollination"}}


def shown_code(view):
    return html.unescape(re.search(r"<pre>(.*?)</pre>", view._offers.markup, re.DOTALL)[1])


@pytest.mark.parametrize("name", [page.view for page in PAGES])
def test_the_python_runs(name, capsys):
    view = getattr(fs.ui, name)(**SMALL.get(name, {}))
    view.main  # noqa: B018
    view.engine = view.build()
    view.introduce()
    exec(shown_code(view), names := {})
    assert capsys.readouterr().out or isinstance(names["model"], fs.Model)


def test_lesson_five_races_on_its_own_network():
    settings = fs.ui.NotMixedLesson(weight=2, costs="yes").settings
    assert (settings.model().observed, settings.model().costs) == (settings.source().data, None)


@pytest.mark.parametrize(
    ("network", "statistic", "steps", "statuses"),
    [
        ("pollination", "wnodf", ["edges", "degrees"], ["higher", "higher", "consistent"]),
        ("commuting", "reciprocity", ["edges", "costs"], ["consistent", "higher", "consistent"]),
    ],
)
def test_in_lesson_seven_a_finding_comes_and_goes(network, statistic, steps, statuses):
    view = fs.ui.NullTestLesson(network=network, statistic=statistic)
    view.main  # noqa: B018
    found = []
    for change in [{}, *({step: "yes"} for step in steps)]:
        assert view.settings.assign(change) == []
        view.engine = view.build()
        view.introduce()
        exec(shown_code(view), names := {})
        found.append(names["result"].findings[statistic].status)
    assert found == statuses


@pytest.mark.parametrize("seed", [1, 2, 3] if FULL else [1])
@pytest.mark.slow
def test_in_lesson_eight_chains_agree_and_are_wrong_until_they_have_a_ladder(seed):
    def audited(tempering):
        s = AgreementSettings(tempering=tempering)
        options = {"start": s.start_table(), "thin": s.thin(), "seed": seed}
        audit = Audit(s.fiber(), s.configured_kernel(), **options)
        return audit.finish().verdict.outcome, audit.snapshot().convergence

    outcome, check = audited(tempering=False)
    assert (outcome, check.converged, round(check.max_rhat, 2)) == ("disagrees", True, 1)
    outcome, check = audited(tempering=True)
    assert outcome == "agrees"
    assert check.round_trips > 0
