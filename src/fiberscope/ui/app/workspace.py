"""What the pages of one tab share: the user's files, and the current network and model."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple, get_args

from fiberscope.errors import InputError
from fiberscope.model import Network
from fiberscope.ui.app.intake import Intake, Pairs, Upload, read_network, read_side_file
from fiberscope.ui.app.sources import OWN, CostTable, as_source
from fiberscope.ui.app.tasks import LatestTask

Slot = Literal["network", "pairs", "costs"]
SIDE_SLOTS: tuple[Slot, ...] = ("pairs", "costs")
Options = Mapping[str, Any]


class _Attachment(NamedTuple):
    """The network that a side file is for, and the argument of its model that the file fills."""

    key: str
    network: Network
    argument: str


class Opening(NamedTuple):
    """What a command gives every tab to begin with. `model` is as in a `Workspace`."""

    network: Intake | None
    costs: Intake | None
    model: Mapping[str, str]


class Workspace:
    """Files are read in the background, and take effect in `poll`.

    Parameters
    ----------
    data : Model, Network, Intake or Opening, optional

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
        data, costs, model = data if isinstance(data, Opening) else (data, None, {})
        self.files: dict[Slot, Intake] = {"network": data} if isinstance(data, Intake) else {}
        self.own = data.source if isinstance(data, Intake) else as_source(data)
        self.model: dict[str, str] = dict(model)
        self.last_test: Any = None
        self._own_file = data if self.files and self.own else None
        self._attached: dict[Slot, _Attachment] = {}
        if costs:
            self.files["costs"] = costs
            self._attached["costs"] = _Attachment(OWN, data.source.data, costs.argument)
        self._asked = {slot: (each.upload, each.options) for slot, each in self.files.items()}
        self._tasks: dict[Slot, LatestTask] = {slot: LatestTask() for slot in get_args(Slot)}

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
        self._attach("pairs", upload, _Attachment(key, network, "fixed"))

    def open_costs(self, upload: Upload, key: str, network: Network, argument: str) -> None:
        """Take a file for `cost` or `coordinates` of one network, in place of any earlier one."""
        self._attach("costs", upload, _Attachment(key, network, argument))

    def correct(self, slot: Slot, change: Callable[[Options], Options]) -> None:
        """Read a file again, with its options changed."""
        upload, options = self._asked.get(slot, (None, {}))
        if upload:
            self._read(slot, upload, change(options))

    def discard(self, slot: Slot) -> None:
        """Forget a side file, or go back from a network's failed reading to the last good one."""
        self._tasks[slot].forget()
        self.files.pop(slot, None)
        self._asked.pop(slot, None)
        if slot in SIDE_SLOTS:
            self._attached.pop(slot, None)
        elif good := self._own_file:
            self.files[slot], self._asked[slot] = good, (good.upload, good.options)

    def side_file(self, slot: Slot, key: str) -> Intake | None:
        """Return the reading of a network's pairs or costs, good or not."""
        attached = self._attached.get(slot)
        return self.files.get(slot) if attached and attached.key == key else None

    def pairs(self, key: str) -> Pairs | None:
        """Return a network's pairs. While they cannot be read, there is no model."""
        return intake.pairs if (intake := self._usable("pairs", key)) else None

    def costs(self, key: str) -> CostTable | None:
        """Return the costs that were opened for a network, or refuse them likewise."""
        return intake.costs if (intake := self._usable("costs", key)) else None

    def _usable(self, slot: Slot, key: str) -> Intake | None:
        if (intake := self.side_file(slot, key)) and intake.reading.error:
            raise InputError(f"Correct or remove the {slot} in {intake.title} first.")
        return intake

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
        elif attached := self._attached.get(slot):
            task = partial(read_side_file, upload, options, attached.argument, attached.network)
            self._tasks[slot].ask(task)

    def _attach(self, slot: Slot, upload: Upload, to: _Attachment) -> None:
        self.files.pop(slot, None)
        self._attached[slot] = to
        self._read(slot, upload, {})

    def _adopt(self, intake: Any) -> None:
        is_correction = self._own_file and self._own_file.upload is intake.upload
        self.own, self._own_file = intake.source, intake
        for slot in [slot for slot, attached in self._attached.items() if attached.key == OWN]:
            if is_correction:  # the labels may have changed
                self._attached[slot] = self._attached[slot]._replace(network=intake.source.data)
                self.correct(slot, dict)
            else:
                self.discard(slot)
