"""The dominance and collapse verdicts, with their conditions and a plain sentence each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from fiberscope.diagnostics import mixing
from fiberscope.diagnostics.attractors import MIN_DRAWS
from fiberscope.diagnostics.mixing import MIXED_RHAT, AttractorStrength, MixingEvidence
from fiberscope.display import facts_card

Tone = Literal["good", "bad", "neutral", "unknown"]
Wording = tuple[Tone, str]

_SEEN_ONLY = "This speaks only of the attractors seen; a deeper one may exist."
CONSTANT_ENERGY = (
    "Energy is constant: all networks are equally likely, so there is nothing to find."
)
ONE_NETWORK = "The constraints allow one network only, so there is nothing to find."


@dataclass(frozen=True)
class Attractor(AttractorStrength):
    """An attractor's strength, with its label and the chains that sit on it."""

    label: int | None = None
    chains: tuple[int, ...] = ()


class Condition(NamedTuple):
    """One requirement of a verdict."""

    text: str
    met: bool


@dataclass(frozen=True)
class Verdict:
    """One verdict. `holds` is None while there is nothing to judge; `tone` says how to take it."""

    title: str
    holds: bool | None
    rhat: float
    conditions: tuple[Condition, ...]
    tone: Tone
    sentence: str

    @property
    def answer(self) -> str:
        """Whether it holds, in words and with its R̂."""
        if self.holds is None:
            return "not yet known"
        rhat = f"{self.rhat:.3f}" if math.isfinite(self.rhat) else "∞"
        return f"{'yes' if self.holds else 'no'} (R̂ = {rhat})"

    def __str__(self) -> str:
        checks = (f"  [{'x' if met else ' '}] {text}" for text, met in self.conditions)
        return "\n".join([f"{self.title}: {self.answer}", *checks, f"  {self.sentence}"])


@dataclass(frozen=True)
class Verdicts:
    """Both verdicts, and what they rest on.

    Attributes
    ----------
    evidence : MixingEvidence
        The bare booleans, whatever the wording makes of them.
    attractors : tuple of Attractor
        Deepest first.
    labels : tuple of int or None
        The attractor of each chain; None where it is not yet known.
    """

    dominance: Verdict
    collapse: Verdict
    evidence: MixingEvidence
    attractors: tuple[Attractor, ...]
    labels: tuple[int | None, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return plain values for strict JSON, in which an infinite R̂ is None."""
        return _plain(asdict(self))

    @classmethod
    def from_dict(cls, saved: Mapping[str, Any]) -> Verdicts:
        """Undo `to_dict`."""

        def revived(fields: Mapping[str, Any], rhat: str, **changes: Any) -> dict[str, Any]:
            return {**fields, rhat: math.inf if fields[rhat] is None else fields[rhat], **changes}

        def verdict(fields: Mapping[str, Any]) -> Verdict:
            conditions = tuple(Condition(**condition) for condition in fields["conditions"])
            return Verdict(**revived(fields, "rhat", conditions=conditions))

        return cls(
            verdict(saved["dominance"]),
            verdict(saved["collapse"]),
            MixingEvidence(**saved["evidence"]),
            tuple(
                Attractor(**revived(fields, "occupant_rhat", chains=tuple(fields["chains"])))
                for fields in saved["attractors"]
            ),
            tuple(saved["labels"]),
        )

    def __str__(self) -> str:
        return f"{self.dominance}\n{self.collapse}"

    def _repr_html_(self) -> str:
        return "".join(
            facts_card(
                f"{verdict.title}: {verdict.answer}",
                {text: "met" if met else "not met" for text, met in verdict.conditions},
                verdict.sentence,
            )
            for verdict in (self.dominance, self.collapse)
        )


def judge(
    energies: Sequence[np.ndarray],
    labels: Sequence[int | None],
    converged: bool | None,
    *,
    lowest: Sequence[float] | None = None,
) -> Verdicts:
    """Return the verdicts on a sampling run, where agreement is good news once it has converged.

    Parameters
    ----------
    energies : sequence of ndarray
        The recent energies of each chain.
    labels : sequence of int or None
        The attractor of each chain, from `AttractorCatalog.assign`.
    converged : bool or None
        The result of the convergence check; None if there is none yet.
    lowest : sequence of float, optional
        The lowest energy that each chain has seen. By default, the lowest in its window.
    """
    if lowest is None:
        lowest = [np.min(np.asarray(window, dtype=float), initial=math.inf) for window in energies]
    occupants: dict[int, list[int]] = {}
    for chain, label in enumerate(labels):
        if label is not None:
            occupants.setdefault(int(label), []).append(chain)
    ranked = mixing.by_depth(
        Attractor(
            float(min(lowest[chain] for chain in chains)),
            len(chains),
            mixing.occupant_rhat(energies[chain] for chain in chains),
            label,
            tuple(chains),
        )
        for label, chains in occupants.items()
    )
    unique = mixing.has_unique_floor(ranked)
    explored = ranked[1:] if unique and len(ranked) > 1 else ranked
    series = [energies[chain] for attractor in explored for chain in attractor.chains]
    verdicts = _unworded(ranked, series, unique, labels)

    if len(labels) == 1:
        return _undecided(verdicts, "A single chain has nothing to agree with. Run two or more.")
    if not ranked or None in labels:
        return _undecided(verdicts, f"Each chain needs {MIN_DRAWS} draws before it can be placed.")
    flat = mixing.is_constant(np.concatenate(list(energies)))
    if len(ranked) > 1:
        return _worded(verdicts, *_apart(verdicts, unique, len(explored), len(series), flat))
    return _worded(verdicts, *_together(verdicts, converged, flat))


def judge_search(
    attractors: Sequence[AttractorStrength],
    explore_series: Sequence[np.ndarray],
    uniquely_deepest: bool,
    *,
    labels: Sequence[int | None] = (),
    pruned: bool = False,
    constant_energy: bool = False,
    forced: bool = False,
) -> Verdicts:
    """Return the verdicts on a search, where collapse is a reason to leave.

    Parameters
    ----------
    attractors : sequence of AttractorStrength
        The catalog. Pass `Attractor` objects to keep labels and chains; else positions are labels.
    explore_series : sequence of ndarray
        The recent energies of each explorer.
    uniquely_deepest : bool
        False if two distinct tables share the best energy. Attractors of equal depth are a tie
        whatever this says.
    labels : sequence of int or None
        The attractor of each walk.
    pruned : bool
        Whether successive halving has discarded a walk.
    constant_energy : bool
        Whether the law makes all networks equally likely.
    forced : bool
        Whether the fiber holds one table only.
    """
    ranked = mixing.by_depth(
        a if isinstance(a, Attractor) else Attractor(a.energy, a.occupancy, a.occupant_rhat, k)
        for k, a in enumerate(attractors)
    )
    unique = bool(uniquely_deepest) and mixing.has_unique_floor(ranked)
    verdicts = _unworded(ranked, explore_series, unique, labels, pruned)
    if constant_energy or forced:
        return _undecided(verdicts, ONE_NETWORK if forced else CONSTANT_ENERGY)
    if not ranked:
        return _undecided(verdicts, "No walk has settled on an attractor yet.")

    tone: Tone = "good" if verdicts.dominance.holds else "neutral"
    collapse: Wording
    if verdicts.collapse.holds:
        collapse = (
            "bad",
            "The explorers' energies have mixed, so they must leave and look elsewhere.",
        )
    elif verdicts.collapse.conditions[0].met:
        collapse = "good", "The explorers' energies have not mixed, as a search needs."
    else:
        collapse = "unknown", "Fewer than two explorers have walked long enough to be compared."
    return _worded(verdicts, (tone, _dominance_reason(ranked, unique)), collapse)


def _unworded(
    ranked: Sequence[Attractor],
    series: Sequence[np.ndarray],
    unique: bool,
    labels: Sequence[int | None],
    pruned: bool = False,
) -> Verdicts:
    """Work out the booleans and conditions, which sampling and search share."""
    best, *rivals = ranked or [Attractor(math.inf, 0, math.inf)]
    dominant = mixing.sampled_minimum_is_dominant(best, rivals, unique)
    for_dominance = [
        Condition("One attractor is deeper than any other seen", unique),
        Condition(f"Its occupants have mixed (R̂ < {MIXED_RHAT})", best.mixed()),
    ]
    if rivals:
        most = max(rival.occupancy for rival in rivals)
        for_dominance += [
            Condition("A competitor has mixed too", any(rival.mixed() for rival in rivals)),
            Condition(
                f"It has more occupants than any competitor ({best.occupancy} against {most})",
                bool(best.occupancy > most),
            ),
        ]
    rhat = mixing.rhat_split(series)
    collapsed = mixing.mixed(rhat)
    needed = mixing.CERTIFY_SPLIT_HALVES * mixing.CERTIFY_DRAWS_PER_HALF
    n_ready = sum(len(window) >= needed for window in series)
    for_collapse = (
        Condition(f"Two or more explorers can be compared ({n_ready} now)", n_ready >= 2),
        Condition(f"Their energies have mixed (R̂ < {MIXED_RHAT})", collapsed),
    )
    return Verdicts(
        Verdict("Dominance", dominant, best.occupant_rhat, tuple(for_dominance), "unknown", ""),
        Verdict("Collapse", collapsed, rhat, for_collapse, "unknown", ""),
        MixingEvidence(collapsed, dominant, bool(pruned)),
        tuple(ranked),
        tuple(None if label is None else int(label) for label in labels),
    )


def _worded(verdicts: Verdicts, dominance: Wording, collapse: Wording) -> Verdicts:
    return replace(
        verdicts,
        dominance=replace(verdicts.dominance, tone=dominance[0], sentence=dominance[1]),
        collapse=replace(verdicts.collapse, tone=collapse[0], sentence=collapse[1]),
    )


def _undecided(verdicts: Verdicts, reason: str) -> Verdicts:
    return replace(
        verdicts,
        dominance=replace(verdicts.dominance, holds=None, sentence=reason),
        collapse=replace(verdicts.collapse, holds=None, sentence=reason),
    )


def _dominance_reason(ranked: Sequence[Attractor], unique: bool) -> str:
    """Name the first condition of dominance that fails, or say what dominance amounts to."""
    best, *rivals = ranked
    if not unique:
        return "Different networks share the lowest energy seen, so none is dominant."
    if best.occupancy < mixing.CERTIFY_CHAINS:
        return "The deepest attractor has fewer than two occupants, so nothing confirms it."
    if not best.mixed():
        return "The chains on the deepest attractor do not agree in energy yet."
    if not rivals:
        return f"The chains have mixed on the only attractor found. {_SEEN_ONLY}"
    most = max(rival.occupancy for rival in rivals)
    if best.occupancy <= most:
        return f"The deepest attractor holds {best.occupancy} chains, but another holds {most}."
    if not any(rival.mixed() for rival in rivals):
        return "No competitor has mixed, so each may be a flyby, and leading them shows nothing."
    return f"The deepest attractor has mixed and holds the most chains. {_SEEN_ONLY}"


def _together(verdicts: Verdicts, converged: bool | None, flat: bool) -> tuple[Wording, Wording]:
    """Word a sampling run whose chains share one attractor. Both verdicts then have one R̂."""
    tone: Tone
    if not verdicts.collapse.holds:
        tone = "neutral" if converged or converged is None else "bad"
        advice = "Let them run longer."
        if converged:
            advice = "The run has passed the fuller convergence check, so this may be chance."
        return (
            (tone, f"The chains share one attractor but do not agree in energy yet. {advice}"),
            (tone, f"The chains' recent energies have not mixed. {advice}"),
        )
    tone = "good" if converged else "neutral"
    if converged:
        standing = "The run has passed the convergence check, so this is good news."
    elif converged is None:
        standing = "That counts only once the run has passed the convergence check."
    else:
        standing = "The run has not passed the convergence check, so do not trust it yet."
    shared = "All chains have mixed on one attractor."
    agreement = "The chains' energies have mixed, as they should when sampling."
    if flat:
        agreement = "Energy is constant here, so it cannot tell the chains apart."
        shared = f"All chains share one attractor. {agreement}"
        if converged:
            standing = "The run has passed the convergence check, which does not rest on energy."
    return (tone, f"{shared} {standing} {_SEEN_ONLY}"), (tone, f"{agreement} {standing}")


def _apart(
    verdicts: Verdicts, unique: bool, n_explored: int, n_explorers: int, flat: bool
) -> tuple[Wording, Wording]:
    """Word a sampling run whose chains sit on several attractors, which is never good news."""
    split = f"The chains sit on {len(verdicts.attractors)} attractors, so they have not converged."
    dominance = _dominance_reason(verdicts.attractors, unique)
    if flat:
        dominance = "Energy is constant here, so it cannot tell the chains apart or rank them."
    if verdicts.collapse.holds and n_explored > 1:
        collapse = (
            "The explorers agree in energy but not in support: energy cannot tell them apart."
        )
    elif verdicts.collapse.holds:
        collapse = "The chains outside the deepest attractor have mixed only with one another."
    elif n_explorers == 1:
        collapse = "Only one chain lies outside the deepest attractor, too few to compare."
    else:
        collapse = "The explorers' energies have not mixed."
    return ("bad", f"{split} {dominance}"), ("bad", f"{collapse} {split}")


def _plain(value: Any) -> Any:
    if isinstance(value, Condition):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
