"""What a study of many networks finds. `report` adds the displays and the files."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fiberscope.display import WARNING
from fiberscope.errors import ConvergenceError, FiberscopeError, Message
from fiberscope.inference.methods import null_name
from fiberscope.inference.pvalues import q_values
from fiberscope.inference.result import BareComparison, failure_status
from fiberscope.inference.statistics import Statistic
from fiberscope.inference.study_methods import describe_study
from fiberscope.inference.summary import COLUMNS
from fiberscope.inference.wording import counted, in_words
from fiberscope.model import Network
from fiberscope.tables import label_texts

if TYPE_CHECKING:
    import pandas as pd

ONLY_NULL = ""  # stands for the null model of a study that compares none
SIZES = ("n_rows", "n_columns", "n_edges", "total")
_TESTED = ("higher", "lower", "consistent")


@dataclass(eq=False, repr=False)
class BareStudy:
    """Many networks under the same null model, or the same several.

    Attributes
    ----------
    networks : dict
        Those that could be read, by name.
    outcomes : dict
        For each name, its null models side by side, or the error that came before any was run.
    seed : int
    """

    networks: dict[Hashable, Network]
    outcomes: Mapping[Hashable, BareComparison | FiberscopeError]
    seed: int

    @cached_property
    def comparisons(self) -> dict[Hashable, BareComparison]:
        """The networks that were run, whether or not they converged."""
        return {k: each for k, each in self.outcomes.items() if not isinstance(each, Exception)}

    @cached_property
    def nulls(self) -> list[str]:
        """The names of the null models that are compared. It is empty if there is just one."""
        first = next(iter(self.comparisons.values()), None)
        return [null for null in first.outcomes if null != ONLY_NULL] if first else []

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        """Every statistic that was tested. The defaults differ between kinds of network."""
        return {k: v for each in self.comparisons.values() for k, v in each.statistics.items()}

    @property
    def results(self) -> dict[Hashable, Any]:
        """For each network with a result, what `null_test` or else `compare_nulls` returns."""
        return {
            name: each.results.get(ONLY_NULL, each)
            for name, each in self.comparisons.items()
            if each.results
        }

    @property
    def failures(self) -> dict[Hashable, FiberscopeError]:
        """The networks that gave no result under some null model, each with the reason."""
        found = {name: _failure(outcome) for name, outcome in self.outcomes.items()}
        return {name: error for name, error in found.items() if error}

    def each_result(self) -> Iterator[tuple[Hashable, str, Any]]:
        """Yield the network's name, the null model's, and the result, wherever there is one."""
        for name, comparison in self.comparisons.items():
            for null, result in comparison.results.items():
                yield name, null, result

    def null_title(self, null: str) -> str:
        """Return a null model's name, also where the user gave it none."""
        return null or next((null_name(each.model) for *_, each in self.each_result()), "")

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns of `NullResult.table`, by network, statistic and, if compared, null model.

        `q` is the two-sided p-value adjusted over the networks. The last four columns give the
        network's size. A network without a result keeps its rows, and `status` says why.
        """
        import pandas as pd

        tables = {name: each.table for name, each in self.comparisons.items()}
        tested = dict.fromkeys(key for table in tables.values() for key in table.index)
        keys, rows = [], []
        for name, outcome in self.outcomes.items():
            found = tables[name].to_dict("index") if name in tables else {}
            if isinstance(outcome, Exception):
                found = {key: {"n": 0, "status": failure_status(outcome)} for key in tested}
            net = self.networks.get(name)
            sizes = (
                dict(zip(SIZES, (*net.shape, net.n_edges, net.total), strict=True)) if net else {}
            )
            keys += [(name, *key) for key in found]
            rows += [row | sizes for row in found.values()]
        index = pd.MultiIndex.from_tuples(keys, names=["network", "statistic", "null"])
        table = pd.DataFrame(rows, index, [*COLUMNS, "q", *SIZES])
        p = table["p_two_sided"].astype(float).where(table["status"].isin(_TESTED))
        table["q"] = p.groupby(level=["statistic", "null"]).transform(_adjusted)
        table = table.astype(dict.fromkeys(SIZES, "Int64"))
        return table if self.nulls else table.droplevel("null")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each statistic, the networks with each verdict, and the quartiles of their SES."""
        import pandas as pd

        levels, rows = self.table.index.names[1:], {}
        for key, part in self.table.groupby(level=list(range(1, 1 + len(levels))), sort=False):
            counts, ses = Counter(part["status"]), part["ses"].dropna().astype(float)
            row: dict[str, Any] = {status: counts[status] for status in _TESTED}
            row["untested"] = len(part) - sum(row.values())
            quartiles = ses.quantile([0.25, 0.5, 0.75])
            row |= dict(zip(("ses_q25", "ses_median", "ses_q75"), quartiles, strict=True))
            rows[key if isinstance(key, tuple) else (key,)] = row
        index = pd.MultiIndex.from_tuples(list(rows), names=levels)
        return pd.DataFrame(list(rows.values()), index if self.nulls else index.get_level_values(0))

    def keyed_results(self) -> Iterator[tuple[dict[str, Hashable], Any]]:
        """Yield each result, after the columns that tell it from the others in a table."""
        for name, null, result in self.each_result():
            yield {"network": name} | ({"null": null} if self.nulls else {}), result

    @cached_property
    def links(self) -> pd.DataFrame:
        """The significant cells of every network."""
        return stacked(
            (k, each.cells and each.cells.significant()) for k, each in self.keyed_results()
        )

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """For each statistic that returns a Series, its entries in every network."""
        names = dict.fromkeys(name for *_, result in self.each_result() for name in result.profiles)
        return {
            name: stacked((k, each.tables.get(name)) for k, each in self.keyed_results())
            for name in names
        }

    @property
    def alpha(self) -> float:
        return next((result.alpha for *_, result in self.each_result()), np.nan)

    @property
    def sentences(self) -> dict[str, str]:
        """What each statistic shows across the networks."""
        found: dict[str, list[str]] = {}
        for key, row in self.summary.to_dict("index").items():
            name, null = key if self.nulls else (key, ONLY_NULL)
            found.setdefault(name, []).append(_tally(null, row))
        for name, table in self.tables.items():
            by_null = table.groupby("null", sort=False) if self.nulls else [(ONLY_NULL, table)]
            found[name] = [_entry_tally(self.statistics[name], *each) for each in by_null]
        sentences = {}
        for name, parts in found.items():
            statistic = self.statistics[name]
            sense = f" (higher is {statistic.higher})" * (statistic.title not in statistic.higher)
            title = statistic.title + sense * (name not in self.tables)
            sentences[name] = f"{title}: {'; '.join(parts)}.{self._disagreement(name)}"
        return sentences

    @property
    def assumptions(self) -> list[str]:
        """What each law assumes, in one plain sentence."""
        return list(dict.fromkeys(result.assumption for *_, result in self.each_result()))

    @property
    def notes(self) -> dict[str, list[Hashable]]:
        """Each warning from the reading and each note on a null model, with its networks."""
        found: dict[str, dict[Hashable, None]] = {}
        for name, _, result in self.each_result():
            warnings = (note for note in result.network.notes if note.startswith(WARNING))
            for note in (*warnings, *result.notes):
                found.setdefault(note, {})[name] = None
        return {note: list(names) for note, names in found.items()}

    def _disagreement(self, statistic: str) -> str:
        if len(self.nulls) < 2 or statistic in self.tables:
            return ""
        status = self.table.xs(statistic, level="statistic")["status"]
        verdicts = [
            set(each) for _, each in status[status.isin(_TESTED)].groupby(level=0, sort=False)
        ]
        if not (differing := sum(len(each) > 1 for each in verdicts)):
            return " The null models agree on every network."
        reversed_ = sum({"higher", "lower"} <= each for each in verdicts)
        return (
            f" The verdict depends on the null model in {counted(differing, 'network')}"
            f"{f', and in {reversed_:,} it is reversed' if reversed_ else ''}."
        )

    @property
    def setting(self) -> str:
        """How many networks gave a result, and from which draws, in a line."""
        n_whole = len(self.outcomes) - len(self.failures)
        line = f"{n_whole:,} of {counted(len(self.outcomes), 'network')} gave a result"
        for *_, result in self.each_result():
            nulls = in_words(self.nulls or [self.null_title(ONLY_NULL)])
            draws = f"{result.run.chains} × {result.run.draws:,} draws"
            return f"{line} under {nulls}, each from {draws} with the seed {self.seed}."
        return f"{line}."

    @property
    def methods(self) -> str:
        """A paragraph with all that it takes to repeat the study."""
        results = [result for *_, result in self.each_result()]
        return describe_study(results, len(self.outcomes), len(self.failures))

    def to_dict(self) -> dict[str, Any]:
        """Return each network's result, or why there is none, for strict JSON."""
        text = dict(zip(self.outcomes, label_texts(list(self.outcomes)), strict=True))
        return {
            "networks": {text[name]: each.to_dict() for name, each in self.results.items()},
            "failures": {text[name]: str(error) for name, error in self.failures.items()},
            "sentences": self.sentences,
            "assumptions": self.assumptions,
            "seed": self.seed,
            "methods": self.methods,
        }


def stacked(tables: Iterable[tuple[Mapping[str, Hashable], pd.DataFrame | None]]) -> pd.DataFrame:
    """Return tables one below another, each with its keys as its first columns."""
    import pandas as pd

    parts = []
    for keys, table in tables:
        if table is not None:
            table = table.reset_index(drop=not any(table.index.names))
            front = pd.DataFrame([keys] * len(table), table.index, list(keys))
            parts.append(pd.concat([front, table], axis=1))
    filled = [part for part in parts if len(part)] or parts[:1]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def _failure(outcome: BareComparison | FiberscopeError) -> FiberscopeError | None:
    if isinstance(outcome, FiberscopeError):
        return outcome
    failures = outcome.failures
    if not failures or ONLY_NULL in failures:
        return failures.get(ONLY_NULL)
    return joined_failure(failures)


def joined_failure(failures: Mapping[str, FiberscopeError]) -> FiberscopeError:
    """Return one error for the null models that gave no result."""
    message = Message(" ").join(Message(f"Under {k}: ", error) for k, error in failures.items())
    is_unconverged = all(isinstance(error, ConvergenceError) for error in failures.values())
    return (ConvergenceError if is_unconverged else FiberscopeError)(message)


def _adjusted(p: pd.Series) -> np.ndarray:
    q, is_tested = np.full(len(p), np.nan), p.notna().to_numpy()
    q[is_tested] = q_values(p.to_numpy()[is_tested], int(is_tested.sum()))
    return q


def _tally(null: str, row: Mapping[str, Any]) -> str:
    under, n_tested = f"under {null}, " if null else "", sum(row[each] for each in _TESTED)
    if not n_tested:
        return f"{under}no network could be tested"
    return (
        f"{under}higher than expected in {row['higher']:,} of "
        f"{counted(n_tested, 'network')} and lower in {row['lower']:,}"
    )


def _entry_tally(statistic: Statistic, null: Any, table: pd.DataFrame) -> str:
    counts, noun = Counter(table["status"]), statistic.entry or "entry"
    networks = table["network"][table["status"].isin(("higher", "lower"))].nunique()
    return (
        f"{f'under {null}, ' if null else ''}higher than expected in {counts['higher']:,} of "
        f"{counted(sum(counts[each] for each in _TESTED), noun)} and lower in {counts['lower']:,}, "
        f"spread over {counted(networks, 'network')}"
    )
