"""A study as users get it: its report, its text, its figures and its files."""

from collections.abc import Hashable
from typing import Any

from fiberscope.display import WARNING, facts_card
from fiberscope.errors import listed
from fiberscope.inference.report.markup import render, still, text_table
from fiberscope.inference.report.plots import Gallery, gallery_of_study
from fiberscope.inference.report.results import Reportable
from fiberscope.inference.result import failure_status
from fiberscope.inference.study_result import ONLY_NULL, BareStudy
from fiberscope.inference.wording import MISSING, figure, fixed
from fiberscope.text import paragraphs, table

SIGNIFICANT = ("higher", "lower")
STATISTICS_PER_TABLE = 6


class Study(BareStudy, Reportable):
    """Many networks under the same null model, or the same several.

    `table` is the tidy table, `summary` counts its verdicts, `results` has each network's own
    result, and `failures` says why a network has none.
    """

    @property
    def gallery(self) -> Gallery:
        return gallery_of_study(self)

    def to_html(self, *, title: str | None = None) -> str:
        """Return the report: one page that needs no script and no other file."""
        names = list(self.table.index.unique("statistic"))
        parts = range(0, len(names), STATISTICS_PER_TABLE)
        return render(
            "study.html.jinja",
            title=title or "Null-model test of many networks",
            study=self,
            notes=noted(self),
            summary=text_table(summary_rows(self)),
            tables={
                null: [network_rows(self, null, names[k : k + STATISTICS_PER_TABLE]) for k in parts]
                for null in self.nulls or [ONLY_NULL]
            },
        )

    def __repr__(self) -> str:
        return "\n\n".join(block for block in study_blocks(self, with_advice=True) if block)

    def _repr_html_(self) -> str:
        failures = (f"{name}: {error}" for name, error in self.failures.items())
        words = (self.setting, *self.assumptions, *noted(self), *self.sentences.values(), *failures)
        picture = still(self.gallery, "spread", "Effect sizes") if self.gallery else ""
        return facts_card("Study", {}, *words, table=text_table(summary_rows(self)) + picture)


def noted(study: BareStudy) -> list[str]:
    """Return the study's notes, each with the networks that it concerns."""
    return [
        f"{WARNING * note.startswith(WARNING)}In {listed(names, 6)}: {note.removeprefix(WARNING)}"
        for note, names in study.notes.items()
    ]


def summary_rows(study: BareStudy, titled: bool = True) -> list[dict[str, str]]:
    """Return `summary` as text, by heading."""
    rows: list[dict[str, Any]] = []
    for key, row in study.summary.to_dict("index").items():
        name, null = key if study.nulls else (key, None)
        low, median, high = (fixed(row[f"ses_{k}"], "+.2f") for k in ("q25", "median", "q75"))
        counts = ("higher", "lower", "consistent", "untested")
        rows.append(
            {"Statistic": study.statistics[name].title if titled else name}
            | ({"Null": null} if study.nulls else {})
            | {status.capitalize(): f"{row[status]:,}" for status in counts}
            | {"Median SES": median, "Middle half": f"{low} to {high}".replace("– to –", MISSING)}
        )
    return rows


def network_rows(study: BareStudy, null: str, names: list[str]) -> dict[str, Any]:
    """Return each network's size and figures under one null model, for some statistics."""
    whole = study.table.xs(null, level="null") if study.nulls else study.table
    found, rows = whole.to_dict("index"), []
    for network, outcome in study.outcomes.items():
        result = outcome if isinstance(outcome, Exception) else outcome.outcomes[null]
        facts = study.networks[network].facts() if network in study.networks else {}
        row: dict[str, Any] = {
            "name": str(network),
            **{k: facts.get(k, MISSING) for k in ("Shape", "Edges", "Total")},
        }
        if isinstance(result, Exception):
            rows.append(row | {"failure": failure_status(result)})
        else:
            figures = [found.get((network, name)) for name in names]
            links = f"{result.cells.n_significant:,}" if result.cells else MISSING
            shown = [each and _in_brief(each) for each in figures]
            rows.append({**row, "failure": None, "links": links, "figures": shown})
    return {"titles": [study.statistics[name].title for name in names], "rows": rows}


def _in_brief(row: dict[Hashable, Any]) -> dict[str, str]:
    ses = fixed(row["ses"], "+.1f").replace("-", "−")
    return {"Observed": figure(row["observed"], 3), "SES": ses, "Result": row["status"]}


def study_blocks(study: BareStudy, with_advice: bool) -> list[str]:
    """Return a study as text: each network's effects, the counts of verdicts, and the sentences."""
    failures = (
        f"{name}: {error}" if with_advice else f"{name}: {failure_status(error)}."
        for name, error in study.failures.items()
    )
    key = "Each figure is a standardised effect size (SES), and * marks a significant one."
    return [
        paragraphs(study.setting, *study.assumptions, *noted(study)),
        *([table(effects, 1 + bool(study.nulls)), key] if (effects := _effects(study)) else []),
        table(summary_rows(study, titled=False), 1 + bool(study.nulls)),
        paragraphs(*study.sentences.values()),
        paragraphs(*failures),
    ]


def _effects(study: BareStudy) -> list[dict[str, Hashable]]:
    names, rows = list(study.table.index.unique("statistic")), []
    for network, null, result in study.each_result() if names else ():
        row: dict[str, Hashable] = {"Network": network} | ({"Null": null} if study.nulls else {})
        for name in names:
            found = result.findings.get(name)
            mark = "*" if found and found.status in SIGNIFICANT else " "
            row[name] = f"{fixed(found.ses, '+.2f') if found else MISSING}{mark}"
        rows.append(row)
    return rows
