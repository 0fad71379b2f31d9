"""The controls that turn a test of one network into a study of many."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from fiberscope.io import examine
from fiberscope.ui.app.intake import Upload
from fiberscope.ui.app.tasks import LatestTask
from fiberscope.ui.components.layout import WIDE, show
from fiberscope.ui.components.widgets import field, file_input
from fiberscope.ui.pages.null_test.many import hold_files
from fiberscope.ui.pages.null_test.settings import NullSettings

WHOLE_FILE = " whole"  # no column has this name, since labels are trimmed


class ManyControls:
    """A choice among the columns of the tab's file, and a button that opens several files."""

    def __init__(self, settings: NullSettings, report: Callable[[Sequence[str]], None]) -> None:
        self._settings, self._report, self._opening = settings, report, LatestTask()
        self._shown: tuple = ()
        words = {"label": settings.param.by.label, "description": settings.param.by.doc}
        self._divider = field("Select", options=[WHOLE_FILE], styles=WIDE, **words)
        self._divider.param.watch(self._divide, "value")
        looks: dict[str, Any] = {"multiple": True, "styles": WIDE, "sizing_mode": "stretch_width"}
        several = file_input("Open several files", self._take, self._refuse, **looks)
        self.parts = {"divider": self._divider, "several": several}
        settings.param.watch(self._follow, "by")
        self._follow()

    def poll(self) -> None:
        """Take in files that have been looked at, and follow the tab's file and the setting."""
        s = self._settings
        if opened := self._opening.poll():
            uploads, first = opened.result()
            hold_files(s.workspace, uploads)
            s.workspace.open_network(first)
        self._follow()

    def _follow(self, *_: object) -> None:
        columns, by = self._settings.dividers(), self._settings.by
        if (columns, by) == self._shown:
            return
        are_new, self._shown = self._shown[:1] != (columns,), (columns, by)
        options = {"Nothing: it is one network": WHOLE_FILE} | {name: name for name in columns}
        self._divider.param.update({"options": options} if are_new else {}, value=self._value)
        show(self._divider, bool(columns))

    @property
    def _value(self) -> str:
        columns, by = self._shown
        return by if by in columns else WHOLE_FILE

    def _divide(self, event: Any) -> None:
        if event.new != self._value:
            self._settings.by = "" if event.new == WHOLE_FILE else event.new

    def _take(self, names: Any, contents: Any) -> None:
        self._report([])
        uploads = [Upload(*each) for each in zip(names, contents, strict=True)]
        self._opening.ask(partial(_with_the_first_readable, uploads))

    def _refuse(self, reason: str) -> None:
        self._report([reason])


def _with_the_first_readable(uploads: list[Upload]) -> tuple[list[Upload], Upload]:
    """One of the files becomes the tab's network, whose reading the user can check and correct."""
    readable = (each for each in uploads if examine(each.content, name=each.name).network)
    return uploads, next(readable, uploads[0])
