"""The engine that runs an order for many networks."""

from typing import Any

from fiberscope.inference.report import Study
from fiberscope.inference.study import StudyProgress, StudyRunner
from fiberscope.inference.study_workers import affordable_workers
from fiberscope.inference.wording import counted
from fiberscope.limits import require_at_most
from fiberscope.ui.components.markup import html
from fiberscope.ui.pages.null_test.batch import ELSEWHERE, Order, Stopwatch

MAX_NETWORKS = 500
MAX_WORKERS = 4
MAX_CELLS = 2 * 10**7  # over all networks and null models, since each result keeps its own


class StudyBatch(StudyRunner):
    """A study, as an Engine. Making one reads its files, so do it in a thread."""

    def __init__(self, order: Order) -> None:
        assert order.many is not None
        networks = order.many.read()
        require_at_most(len(networks), MAX_NETWORKS, "networks", ELSEWHERE)
        n_cells = sum(each.shape[0] * each.shape[1] for each in networks.values())
        require_at_most(n_cells * len(order.nulls), MAX_CELLS, "cells × null models", ELSEWHERE)
        edges = [each.n_edges for each in networks.values()]
        order.require_room(sum(edges))
        workers = min(MAX_WORKERS, affordable_workers())
        options = {"nulls": order.nulls, "options_for": order.many.files_for, **order.options}
        super().__init__(networks, order.statistics, workers=workers, **options)
        self.order, self._stopwatch = order, Stopwatch(self.pause)
        unread = (f"{name} could not be read." for name in networks.failures)
        self.caption = html(
            '<b>{}</b> · {} of {:,} to {:,} edges<div class="soft">{}</div>',
            *(order.title, counted(len(networks), "network"), min(edges), max(edges)),
            " ".join(unread),
        )

    @property
    def outcome(self) -> Study | None:
        return self.result() if super().snapshot().status == "finished" else None

    def snapshot(self) -> StudyProgress:
        return self._stopwatch.checked(super().snapshot())

    def describe(self, snapshot: StudyProgress) -> str:
        """Return the figures for the status line."""
        failed = f", {snapshot.failed:,} without a full result" * bool(snapshot.failed)
        return f"{snapshot.rounds:,} of {len(self.networks):,} networks{failed}"

    def reset(self) -> None:
        self._stopwatch.seconds = 0.0
        super().reset()

    def _work(self, *arguments: Any) -> Study:
        study = super()._work(*arguments)
        study.to_dict()  # works out every table here, and not on the event loop
        return study
