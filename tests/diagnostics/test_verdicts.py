import json
import math

import numpy as np
import pytest

from fiberscope.diagnostics.mixing import AttractorStrength, MixingEvidence, invert_mixing
from fiberscope.diagnostics.verdicts import Verdicts, judge, judge_search

NOISE = np.random.default_rng(0).normal(size=(5, 1000))
APART = NOISE + np.array([[0], [0], [0], [20], [20]])
FLAT = np.full((5, 100), 1e8)
pytestmark = pytest.mark.filterwarnings("error")


def both(verdicts, field):
    return getattr(verdicts.dominance, field), getattr(verdicts.collapse, field)


@pytest.mark.parametrize("energies", [NOISE, FLAT])
@pytest.mark.parametrize("converged", [True, False, None])
def test_agreement_is_good_news_only_after_convergence(energies, converged):
    verdicts = judge(energies, [0] * 5, converged)
    assert verdicts.evidence == MixingEvidence(True, True, False)
    assert both(verdicts, "holds") == (True, True)
    assert both(verdicts, "tone") == (("good" if converged else "neutral"),) * 2
    assert "a deeper one may exist" in verdicts.dominance.sentence
    assert ("cannot tell the chains apart" in verdicts.collapse.sentence) == (energies is FLAT)


def test_stuck_chains_of_equal_energy_read_collapsed_and_bad():
    verdicts = judge(FLAT, [0, 1, 2, 3, 4], False)
    assert both(verdicts, "holds") == (False, True)
    assert both(verdicts, "tone") == ("bad", "bad")
    assert "energy cannot tell them apart" in verdicts.collapse.sentence


def test_one_attractor_with_unmixed_energies():
    verdicts = judge(APART, [0] * 5, False)
    assert both(verdicts, "holds") == (False, False)
    assert both(verdicts, "tone") == ("bad", "bad")


def test_the_explorers_are_the_chains_outside_the_deepest_attractor():
    verdicts = judge(APART, [7, 7, 7, 2, 2], False)
    assert [(a.label, a.chains) for a in verdicts.attractors] == [(7, (0, 1, 2)), (2, (3, 4))]
    assert both(verdicts, "holds") == (True, True)
    assert both(verdicts, "tone") == ("bad", "bad")
    assert verdicts.evidence == invert_mixing(verdicts.attractors, APART[3:])
    tied = judge(APART, [7, 7, 7, 2, 2], False, lowest=[-9, 0, 0, 0, -9])
    assert tied.evidence == invert_mixing(tied.attractors, APART) == MixingEvidence()


@pytest.mark.parametrize(
    ("energies", "labels", "reason"),
    [
        (NOISE[:1], [0], "single chain"),
        (NOISE[:3], [0, 0, None], "needs 64 draws"),
        (NOISE[:2, :0], [None, None], "needs 64 draws"),
    ],
)
def test_nothing_is_claimed_without_grounds(energies, labels, reason):
    verdicts = judge(energies, labels, True)
    assert both(verdicts, "holds") == (None, None)
    assert both(verdicts, "tone") == ("unknown", "unknown")
    assert reason in str(verdicts)


def test_verdicts_survive_strict_json():
    verdicts = judge(APART[:4], np.array([0, 0, 0, 1]), False)
    assert verdicts.collapse.rhat == math.inf
    text = json.dumps(verdicts.to_dict(), allow_nan=False)
    assert Verdicts.from_dict(json.loads(text)) == verdicts
    assert "R̂ &lt; 1.01" in verdicts._repr_html_()


@pytest.mark.parametrize(
    ("catalog", "unique", "holds", "words"),
    [
        ([(0, 3, 1.0), (5, 2, 1.0)], True, True, "a deeper one may exist"),
        ([(0, 2, 1.0)], True, True, "only attractor found"),
        ([(0, 2, 1.0)], False, False, "share the lowest energy"),
        ([(0, 3, 1.0), (0, 2, 1.0)], True, False, "share the lowest energy"),
        ([(0, 3, 1.0), (5, 1, math.inf)], True, False, "flyby"),
        ([(0, 2, 1.0), (5, 3, 1.0)], True, False, "holds 2 chains, but another holds 3"),
        ([(0, 1, math.inf)], True, False, "fewer than two occupants"),
        ([(0, 2, 1.5)], True, False, "do not agree in energy"),
    ],
)
def test_search_outcomes(catalog, unique, holds, words):
    verdicts = judge_search([AttractorStrength(*fields) for fields in catalog], APART, unique)
    assert verdicts.dominance.holds is verdicts.evidence.certified_attractor is holds
    assert all(condition.met for condition in verdicts.dominance.conditions) is holds
    assert words in verdicts.dominance.sentence


def test_in_a_search_collapse_is_a_reason_to_leave():
    catalog = [AttractorStrength(0, 2, 1.0)]
    tones = [judge_search(catalog, series, True).collapse.tone for series in (NOISE, APART, [])]
    assert tones == ["bad", "good", "unknown"]
    assert judge_search(catalog, NOISE, True, pruned=True).evidence.pruned
    assert "nothing to find" in str(judge_search(catalog, FLAT, False, constant_energy=True))
    assert judge_search([], [], False).dominance.holds is None
