"""What the pages of one tab share: the user's files, and the current network and model."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

from fiberscope.errors import InputError
from fiberscope.model import Network
from fiberscope.ui.app.intake import Intake, Pairs, Upload, read_network, read_pairs
from fiberscope.ui.app.sources import OWN, as_source
from fiberscope.ui.app.tasks import LatestTask

Slot = Literal["network", "pairs"]
Options = Mapping[str, Any]


class Workspace:
    """Files are read in the background, and take effect in `poll`.

    Parameters
    ----------
    data : Model, Network or Intake, optional

    Attributes
    ----------
    own : Source or None
        The user's network. A file that cannot be read leaves the last one in place.
    files : dict
        The latest reading in each slot, good or not.
    model : dict
        The settings of the current network and model, as text.
    last_test : tuple or None
        The order and the outcome of the latest null test.
    """

    def __init__(self, data: Any = None) -> None:
        self.files: dict[Slot, Intake] = {"network": data} if isinstance(data, Intake) else {}
        self.own = data.source if isinstance(data, Intake) else as_source(data)
        self.model: dict[str, str] = {}
        self.last_test: Any = None
        self._own_file = data if self.files and self.own else None
        self._paired: tuple[str, Network] | None = None  # the key and network that have pairs
        self._asked = {slot: (each.upload, each.options) for slot, each in self.files.items()}
        self._tasks: dict[Slot, LatestTask] = {"network": LatestTask(), "pairs": LatestTask()}

    @property
    def is_reading(self) -> bool:
        return any(task.is_busy for task in self._tasks.values())

    @property
    def has_upload(self) -> bool:
        """Whether a reload would lose a file."""
        return any(each.upload and not each.upload.origin for each in self.files.values())

    def open_network(self, upload: Upload) -> None:
        self._read("network", upload, {})

    def open_pairs(self, upload: Upload, key: str, network: Network) -> None:
        """Take pairs for one network, in place of any earlier ones."""
        self.files.pop("pairs", None)
        self._paired = key, network
        self._read("pairs", upload, {})

    def correct(self, slot: Slot, change: Callable[[Options], Options]) -> None:
        """Read a file again, with its options changed."""
        upload, options = self._asked.get(slot, (None, {}))
        if upload:
            self._read(slot, upload, change(options))

    def discard(self, slot: Slot) -> None:
        """Forget the pairs, or go back from a network's failed reading to the last good one."""
        self._tasks[slot].forget()
        self.files.pop(slot, None)
        self._asked.pop(slot, None)
        if slot == "pairs":
            self._paired = None
        elif good := self._own_file:
            self.files[slot], self._asked[slot] = good, (good.upload, good.options)

    def pairs_file(self, key: str) -> Intake | None:
        return self.files.get("pairs") if self._paired and self._paired[0] == key else None

    def pairs(self, key: str) -> Pairs | None:
        """Return a network's pairs. While they cannot be read, there is no model."""
        if (intake := self.pairs_file(key)) and intake.reading.error:
            raise InputError(f"Correct or remove the pairs in {intake.title} first.")
        return intake.pairs if intake else None

    def poll(self) -> Slot | None:
        """Take in a reading that has finished, and return its slot."""
        for slot, task in self._tasks.items():
            if finished := task.poll():
                self.files[slot] = intake = finished.result()
                if intake.source:
                    self._adopt(intake)
                return slot
        return None

    def _read(self, slot: Slot, upload: Upload, options: Options) -> None:
        self._asked[slot] = upload, options
        if slot == "network":
            self._tasks[slot].ask(partial(read_network, upload, options))
        elif self._paired:
            self._tasks[slot].ask(partial(read_pairs, upload, options, self._paired[1]))

    def _adopt(self, intake: Any) -> None:
        is_correction = self._own_file and self._own_file.upload is intake.upload
        self.own, self._own_file = intake.source, intake
        if self._paired and self._paired[0] == OWN:
            if is_correction:  # the labels may have changed
                self._paired = OWN, intake.source.data
                self.correct("pairs", dict)
            else:
                self.discard("pairs")
