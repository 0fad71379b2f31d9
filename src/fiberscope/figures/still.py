"""Figures as SVG, PDF or PNG, at the size at which they are to be printed."""

import io
import re
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib import font_manager, pyplot
from matplotlib.figure import Figure

from fiberscope.errors import InputError
from fiberscope.figures.layers import DRAWING, hv
from fiberscope.figures.style import INK, label_text
from fiberscope.files import PathLike, output_path, write_bytes

# Without dates, the same figure is the same file.
METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
DOTS_PER_INCH = 600
# Journals ask for one of the first three. The last ones have the scripts that those lack.
FONTS = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
OTHER_SCRIPTS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")
_SVG, _LINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"


def save(figure: Any, path: PathLike, *, overwrite: bool = False) -> Path:
    """Write a figure as .svg, .pdf or .png, and return the path. Its text can be edited.

    Parameters
    ----------
    figure : HoloViews object
        What a `plot` method returns.
    path : path
        Its ending decides the format.
    overwrite : bool
        Whether an existing file may be replaced.

    Examples
    --------
    >>> import fiberscope as fs
    >>> figure = fs.examples.pollination_web().plot()
    >>> fs.figures.save(figure, "matrix.pdf")  # doctest: +SKIP
    """
    output_path(path, overwrite)
    return write_bytes(to_bytes(figure, Path(path).suffix[1:].lower()), path, overwrite)


def to_bytes(figure: Any, format: str = "svg") -> bytes:
    """Return the content of the file that `save` would write.

    Parameters
    ----------
    figure : HoloViews object
        What a `plot` method returns.
    format : {"svg", "pdf", "png"}

    Examples
    --------
    >>> import fiberscope as fs
    >>> figure = fs.examples.pollination_web().plot()
    >>> fs.figures.to_bytes(figure, "pdf")[:4]
    b'%PDF'
    """
    return in_formats(figure, [format])[format]


def in_formats(figure: Any, formats: Sequence[str]) -> dict[str, bytes]:
    """Return a figure's file in each of several formats, and draw it only once."""
    for format in set(formats) - METADATA.keys():
        raise InputError(f"A figure is saved as .svg, .pdf or .png, not as {'.' + format!r}.")
    if not isinstance(figure, hv.core.Dimensioned):
        raise InputError(f"Expected a figure from plot(), not a {type(figure).__name__}.")
    # HoloViews turns pyplot's interactive mode off, which a notebook needs back.
    with DRAWING, matplotlib.rc_context(_settings()), pyplot.ioff():
        page = _drawn(figure)
        return {format: _printed(page, format) for format in formats}


def _printed(page: Figure, format: str) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        if format == "svg":  # the reader's own fonts draw its text
            warnings.filterwarnings("ignore", "Glyph .* missing")
        page.savefig(file, format=format, dpi=DOTS_PER_INCH, metadata=METADATA[format])
    return file.getvalue()


@cache
def _settings() -> Any:
    installed = set(font_manager.get_font_names())
    return {
        **{
            k: v
            for k, v in matplotlib.rcParamsDefault.items()
            if k not in ("backend", "interactive")
        },
        "font.family": [font for font in (*FONTS, *OTHER_SCRIPTS) if font in installed],
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "fiberscope",
        "pdf.fonttype": 42,
        "savefig.bbox": "tight",
        "savefig.pad_inches": 0.02,
    }


def _drawn(figure: Any) -> Figure:
    """Draw each panel on axes of our own, which no window or notebook gets to know of."""
    is_layout = isinstance(figure, hv.Layout)
    panels, (rows, columns) = (list(figure), figure.shape) if is_layout else ([figure], (1, 1))
    options = [hv.Store.lookup_options("matplotlib", each, "plot").kwargs for each in panels]
    sizes = [each.get("fig_inches", (3.5, 2.6)) for each in options]
    widths = [width for width, _ in sizes[:columns]]
    heights = [height for _, height in sizes[::columns]]
    page = Figure((sum(widths), sum(heights)), layout="compressed")
    grid = page.add_gridspec(rows, columns, height_ratios=heights)
    renderer = hv.Store.renderers["matplotlib"]
    for position, each in enumerate(panels):
        renderer.get_plot(each, fig=page, axis=page.add_subplot(grid[position]))
    return page


def inline_svg(figure: Any, description: str) -> str:
    """Return a figure as an element for a web page, with text in the colour of the page's.

    It has no names or links, which would clash with those of the page's other figures.

    Parameters
    ----------
    figure : HoloViews object
        What a `plot` method returns.
    description : str
        What a screen reader says in its place.

    Examples
    --------
    >>> import fiberscope as fs
    >>> figure = fs.examples.pollination_web().plot()
    >>> fs.figures.inline_svg(figure, "Visits by plant and insect")[:4]
    '<svg'
    """
    drawn = ElementTree.fromstring(to_bytes(figure))
    markers = {
        f"#{each.get('id')}": each.get("d") for each in drawn.iterfind(f".//{_SVG}path[@id]")
    }
    width = float(drawn.attrib["viewBox"].split()[2])
    svg = ElementTree.Element(
        "svg",
        viewBox=drawn.attrib["viewBox"],
        width=f"{width * 4 / 3:.0f}",
        role="img",
        style=f"--points:{width:.0f};max-width:100%;height:auto;stroke-linejoin:round",
    )
    ElementTree.SubElement(svg, "title").text = label_text(description, 1000)
    _flatten(drawn.find(f"{_SVG}g"), svg, markers)
    return ElementTree.tostring(svg, "unicode")


def _flatten(group: Any, svg: ElementTree.Element, markers: dict[str, Any]) -> None:
    for part in group:
        tag, style = part.tag.removeprefix(_SVG), part.get("style", "").replace(INK, "currentColor")
        if tag == "g" and part.get("id") != "patch_1":  # which is the white of the page
            _flatten(part, svg, markers)
        elif tag == "text":
            kept = {name: _rounded(text) for name, text in part.items() if name != "clip-path"}
            style = re.sub(r"font-family: [^;]*", "font-family: Arial, sans-serif", style)
            ElementTree.SubElement(svg, tag, kept | {"style": style}).text = part.text
        elif tag == "use":
            place = _rounded(f"translate({part.get('x', 0)} {part.get('y', 0)})")
            outline = _rounded(markers[part.get(_LINK)])
            ElementTree.SubElement(svg, "path", d=outline, transform=place, style=style)
        elif tag == "path" and (outline := _rounded(part.get("d", ""))):
            last = svg[-1]
            is_alike = last.tag == "path" and last.keys() == ["d", "style"]
            if is_alike and last.get("style") == style and "opacity" not in style:
                last.attrib["d"] += f" {outline}"
            else:
                ElementTree.SubElement(svg, tag, d=outline, style=style)


def _rounded(numbers: str) -> str:
    return " ".join(re.sub(r"(\.\d\d)\d+", r"\1", numbers).split())
