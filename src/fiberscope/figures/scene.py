"""What both pictures of a network show: its nodes, their modules, and the links to mark."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fiberscope.errors import InputError, quoted
from fiberscope.figures.style import DIRECTIONS, label_text
from fiberscope.model import Edges, Network

LONGEST_ON_HOVER = 80
_FIGURES = {
    "mean": "Null mean",
    "occupancy": "Occupancy",
    "ses": "SES",
    "p_two_sided": "Two-sided p",
    "q": "Adjusted p",
}


class Side(NamedTuple):
    """The rows or the columns. In a one-mode network both are the same nodes."""

    word: str
    labels: Sequence[Hashable]
    strengths: np.ndarray
    degrees: np.ndarray
    modules: np.ndarray  # from 1; 0 is none

    def ranked(self) -> np.ndarray:
        """Return the nodes that have edges, by module and then with the best-linked first."""
        last = np.where(self.modules > 0, self.modules, self.modules.max() + 1)
        order = np.lexsort((-self.strengths, -self.degrees, last))
        return order[self.degrees[order] > 0]

    def strongest(self, most: int) -> np.ndarray:
        order = np.argsort(-self.strengths, kind="stable")[:most]
        return order[self.degrees[order] > 0]

    def names(self, nodes: np.ndarray, longest: int = LONGEST_ON_HOVER) -> list[str]:
        return [label_text(self.labels[node], longest) for node in nodes]


@dataclass(frozen=True)
class Scene:
    """`links` has each marked cell's row, column, direction and figures, the first most unusual."""

    network: Network
    rows: Side
    columns: Side
    links: pd.DataFrame

    @classmethod
    def of(cls, network: Network, modules: Any, links: Any) -> Scene:
        (i, j, weights), is_one_mode = network.edges, network.topology.is_one_mode
        ends = {"row": (network.row_labels, i), "column": (network.column_labels, j)}
        if is_one_mode:
            ends, weights = {"node": (network.row_labels, np.append(i, j))}, np.tile(weights, 2)
        groups = _groups(modules, {word: labels for word, (labels, _) in ends.items()})
        sides = [
            Side(
                word,
                labels,
                np.bincount(nodes, weights, len(labels)),
                np.bincount(nodes, minlength=len(labels)),
                groups[word],
            )
            for word, (labels, nodes) in ends.items()
        ]
        cells = located(network, links)
        return cls(network, sides[0], sides[-1], cells[cells["direction"].isin(list(DIRECTIONS))])

    @property
    def is_symmetric(self) -> bool:
        return self.network.topology.is_symmetric

    @property
    def has_modules(self) -> bool:
        return bool(self.rows.modules.any() or self.columns.modules.any())

    def hover(self, cells: Edges) -> dict[str, list[str]]:
        """Return what the pointer shows of each of these cells."""
        first, second = ("Between", "And") if self.is_symmetric else ("From", "To")
        return {
            first: self.rows.names(cells.rows),
            second: self.columns.names(cells.columns),
            "Count": [f"{count:,}" for count in cells.weights.tolist()],
        }

    def marked(self, links: pd.DataFrame) -> tuple[Edges, dict[str, list[str]]]:
        """Return some of `links` as cells, with what the pointer shows of them."""
        cells = Edges(*(links[name].to_numpy() for name in ("row", "column", "count")))
        figures = {
            title: [f"{value:.3g}" for value in links[name]]
            for name, title in _FIGURES.items()
            if name in links
        }
        return cells, self.hover(cells) | figures


def _groups(modules: Any, sides: dict[str, Sequence[Hashable]]) -> dict[str, np.ndarray]:
    """Return the module of each node, numbered from 1."""
    if modules is None or modules is False:
        return {word: np.zeros(len(labels), int) for word, labels in sides.items()}
    if isinstance(modules, pd.DataFrame) and {"side", "label", "module"} <= set(modules):
        given = modules[modules["module"] != 0].sort_values("module", kind="stable")
        group_of = dict(
            zip(zip(given["side"], given["label"], strict=True), given["module"], strict=True)
        )
    elif isinstance(modules, Mapping | pd.Series):
        group_of = {(word, label): group for label, group in modules.items() for word in sides}
    else:
        raise InputError(
            "modules must be what fiberscope.statistics.modules(network) returns, or a mapping "
            "from labels to groups."
        )
    number = {group: k for k, group in enumerate(dict.fromkeys(group_of.values()), 1)}
    groups = {
        word: np.array([number.get(group_of.get((word, label)), 0) for label in labels])
        for word, labels in sides.items()
    }
    if not any(each.any() for each in groups.values()):
        raise InputError("modules names no node of this network.")
    return groups


def located(network: Network, links: Any) -> pd.DataFrame:
    """Return a table of cells with the row, the column and the count of each."""
    links = pd.DataFrame(columns=["source", "target"]) if links is None else links
    if not (isinstance(links, pd.DataFrame) and {"source", "target"} <= set(links)):
        raise InputError(
            "links must be a table with the columns source and target, such as "
            "result.cells.significant()."
        )
    ends = []
    for end, labels in (("source", network.row_labels), ("target", network.column_labels)):
        position = {label: k for k, label in enumerate(labels)}
        for label in (label for label in links[end] if label not in position):
            raise InputError(f"links has the {end} {quoted(label)}, which this network lacks.")
        ends.append(np.array([position[label] for label in links[end]], int))
    rows, columns = np.sort(ends, axis=0) if network.topology.is_symmetric else ends
    marked = links.assign(row=rows, column=columns, count=network.counts_at(rows, columns))
    return marked if "direction" in marked else marked.assign(direction="heavier")
