"""One order's way from the Run button to its result, through the server's queue."""

import time
from functools import partial

from markupsafe import Markup

from fiberscope.errors import LimitError
from fiberscope.inference.comparison import NullComparison
from fiberscope.ui.app.turns import TURNS
from fiberscope.ui.pages.live import BEFORE_THE_FIRST_STEP
from fiberscope.ui.pages.null_test.batch import ELSEWHERE, MAX_RUN_SECONDS, Batch, Order
from fiberscope.ui.pages.null_test.errands import Errands
from fiberscope.ui.pages.null_test.form import status


class Runner:
    """Call `steer` again and again until `outcome` is set, and `close` at the end or to cancel."""

    def __init__(self, order: Order, errands: Errands) -> None:
        self.order, self._errands = order, errands
        self.batch: Batch | None = None
        self.outcome: NullComparison | None = None
        self._place, self._seconds_run, self._steered = 0, 0.0, time.monotonic()

    def steer(self) -> None:
        """Move the test along, as far as the queue allows."""
        elapsed, self._steered = time.monotonic() - self._steered, time.monotonic()
        if self.outcome or "run" in self._errands:
            return
        state = self.batch.snapshot().status if self.batch else None
        self._place = 0 if state == "finished" else TURNS.ask(self)
        if not self.batch:
            if not self._place:
                keep = partial(setattr, self, "batch")
                self._errands.ask("run", partial(Batch, self.order), keep)
        elif state == "finished":
            self._errands.ask("run", self.batch.outcome, partial(setattr, self, "outcome"))
        elif self._place:
            self.batch.pause()
        elif state != "running":
            self.batch.start()
        else:
            self._seconds_run += elapsed
            if self._seconds_run > MAX_RUN_SECONDS:
                raise LimitError(
                    f"The test was stopped at this page's limit of {MAX_RUN_SECONDS // 60} "
                    f"minutes. Ask for fewer draws or null models. {ELSEWHERE}"
                )

    def close(self) -> None:
        self._errands.forget("run")
        TURNS.leave(self)
        if self.batch:
            self.batch.close()

    def progress(self) -> Markup:
        if self._place:
            busy = f"this server runs {TURNS.capacity} samplers at a time"
            return status("waiting", f"Number {self._place} in the queue: {busy}.")
        if not self.batch:
            return status("preparing", BEFORE_THE_FIRST_STEP["compiling"])
        now, nulls, null = self.batch.snapshot(), list(self.order.nulls), self.batch.current
        if now.phase in BEFORE_THE_FIRST_STEP:
            return status("preparing", BEFORE_THE_FIRST_STEP[now.phase])
        turn = f" ({nulls.index(null) + 1} of {len(nulls)})" * (len(nulls) > 1)
        draws = f"{now.draws:,} of {self.order.options['draws']:,} draws"
        detail = f"{null}{turn}: {now.steps:,} steps and {draws} per chain"
        return status(now.phase, detail, now.progress)
