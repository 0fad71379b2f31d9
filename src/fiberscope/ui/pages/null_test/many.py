"""The many networks of a tab: several files, one file's parts, or a notebook's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from fiberscope.io.many import BY_SHEET, NamedNetworks, examine_many, file_names
from fiberscope.io.reading import Reading
from fiberscope.io.side_files import SIDE_READERS
from fiberscope.model import Network
from fiberscope.ui.app.intake import Intake, Upload
from fiberscope.ui.app.sources import OWN, arguments
from fiberscope.ui.app.workspace import Slot, Workspace

MOST_DIVIDERS = 40
# They last as long as the tab, and count while the first of them is the tab's network.
_FILES: WeakKeyDictionary[Workspace, Sequence[Upload]] = WeakKeyDictionary()
_NETWORKS: WeakKeyDictionary[Workspace, NamedNetworks] = WeakKeyDictionary()


@dataclass(frozen=True)
class Many:
    """What `read_many` is to be given. `code` is Python that puts its result in `networks`."""

    title: str
    data: Any
    options: dict[str, Any]
    code: str
    side_files: tuple[tuple[str, Upload, Mapping[str, Any]], ...] = ()

    def files_for(self, network: Network) -> dict[str, Any]:
        """Read the tab's pairs and costs for one of the networks."""
        return {
            argument: SIDE_READERS[argument].read(
                upload.content, network, {"name": upload.name, **options}, Reading()
            )
            for argument, upload, options in self.side_files
        }

    def read(self) -> NamedNetworks:
        return examine_many(self.data, **self.options)


def hold_files(workspace: Workspace, uploads: Sequence[Upload]) -> None:
    _FILES[workspace] = uploads


def hold_networks(workspace: Workspace, networks: NamedNetworks) -> None:
    _NETWORKS[workspace] = networks


def _own_file(workspace: Workspace) -> Intake | None:
    intake = workspace.files.get("network")
    return intake if intake and intake.upload and intake.source is workspace.own else None


def dividers(workspace: Workspace) -> list[str]:
    """Return the columns of the tab's file that could name networks, and its sheets."""
    if not (intake := _own_file(workspace)):
        return []
    reading = intake.reading
    used = ("", reading.source, reading.target, reading.weight)
    has_columns = reading.header and reading.layout != "graph"
    columns = [name for name in reading.columns if has_columns and name not in used]
    nodes = set(map(str, reading.network.column_labels)) if reading.network else set()
    columns = [name for name in columns if reading.layout == "edges" or name not in nodes]
    return list(dict.fromkeys([BY_SHEET] * (len(reading.sheets) > 1) + columns[:MOST_DIVIDERS]))


def many_of(workspace: Workspace, by: str, slots: Sequence[Slot]) -> Many | None:
    """Return the tab's networks, if they are many. Corrections to its file hold for all."""
    files = (workspace.side_file(slot, OWN) for slot in slots)
    sides = tuple((f.argument, f.upload, f.options) for f in files if f and f.upload)
    given = _NETWORKS.get(workspace)
    if given and workspace.own and workspace.own.data is next(iter(given.values())):
        return Many("your networks", given, {}, "networks = your_networks", sides)
    if not (intake := _own_file(workspace)) or not (own := intake.upload):
        return None
    held = _FILES.get(workspace, ())
    uploads = held if len(held) > 1 and any(each is own for each in held) else [own]
    options = dict(intake.options)
    if by in dividers(workspace):
        options |= {"by": by}
        if by == BY_SHEET and len(intake.reading.sheets) > 1:
            options.pop("sheet", None)
    elif len(uploads) == 1:
        return None
    paths = [each.name for each in uploads]
    named = own.origin or repr(paths if len(paths) > 1 else own.name)
    code = f"networks = fs.read_many({arguments(named, **options)})"
    code += "  # run this in the files' folder" * (not own.origin)
    contents = dict(zip(file_names(paths), (each.content for each in uploads), strict=True))
    title = own.name if len(uploads) == 1 else f"{len(uploads):,} files"
    return Many(title, contents, options, code, sides)
