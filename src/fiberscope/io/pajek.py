"""Pajek .net files, the format of Batagelj and Mrvar's program.

NetworkX's parser is not used: it takes edges that follow arcs for arcs, reads a weight that it
cannot parse as 1, and fails on two-mode files and on vertices without labels.
"""

import re
from collections.abc import Hashable, Iterator

import numpy as np

from fiberscope.errors import InputError
from fiberscope.io.cells import Cells, build
from fiberscope.io.delimited import split_words
from fiberscope.io.graphs import one_mode_network
from fiberscope.io.reading import Options, Reading, quoted
from fiberscope.limits import MAX_EDGES, MAX_NODES, require_at_most
from fiberscope.model import Network

_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")


def read_pajek(text: str, options: Options, reading: Reading) -> Network:
    """Read a one-mode or two-mode network."""
    labels: list[Hashable] = []
    links: list[tuple[int, int, str, bool]] = []
    section, n_first_mode, matrix_row = "", 0, 0
    for line_number, line in enumerate(text.split("\n"), 1):
        words = split_words(line) if '"' in line else line.split()
        if not words or words[0].startswith("%"):
            continue
        try:
            if words[0].startswith("*"):
                section, matrix_row = words[0].lower(), 0
                if section not in ("*network", "*vertices", *_LINK_SECTIONS) or (
                    labels and section not in _LINK_SECTIONS
                ):
                    if section in ("*network", "*vertices") or not labels:
                        raise ValueError
                    reading.leave_out(f"the Pajek sections from {quoted(line)} on")
                    break
                if section == "*vertices":
                    labels, n_first_mode = _numbered_vertices(words)
            elif section == "*vertices":
                if len(words) > 1:
                    labels[_vertex(words[0], labels)] = words[1].strip()
            elif section == "*matrix":
                matrix_row += 1
                links.extend(_matrix_links(words, matrix_row, n_first_mode, labels))
            else:
                links.extend(_listed_links(words, section, labels))
        except InputError:
            raise
        except (ValueError, IndexError):
            raise InputError(
                f"Line {line_number:,} of the Pajek file, {quoted(line)}, does not fit. The file "
                f"should hold one *Vertices section, then links between vertices 1 to "
                f"{len(labels):,}."
            ) from None
        require_at_most(len(links), MAX_EDGES, "edges", "Merge or leave out some nodes.")
    rows, columns, weights, undirected = (
        np.array([link[k] for link in links], dtype=dtype)
        for k, dtype in enumerate((np.int64, np.int64, object, bool))
    )
    weights = np.ones(len(links)) if options.weight is False else weights
    cells = Cells(rows, columns, weights, labels, labels)
    if not n_first_mode or options.kind == "directed":
        return one_mode_network(cells, undirected, options, reading)
    cells = cells.between(np.arange(len(labels)) < n_first_mode)
    return build(cells.without(options.drop, reading), "bipartite", options)


def _numbered_vertices(words: list[str]) -> tuple[list[Hashable], int]:
    n_vertices, n_first_mode = int(words[1][:20]), int(words[2]) if len(words) > 2 else 0
    require_at_most(n_vertices, MAX_NODES, "declared vertices", "Leave out some nodes.")
    if not 0 <= n_first_mode < n_vertices:
        raise ValueError
    return [str(k + 1) for k in range(n_vertices)], n_first_mode


def _vertex(word: str, labels: list[Hashable]) -> int:
    if not 1 <= int(word) <= len(labels):
        raise ValueError
    return int(word) - 1


def _listed_links(
    words: list[str], section: str, labels: list[Hashable]
) -> Iterator[tuple[int, int, str, bool]]:
    if section not in _LINK_SECTIONS:
        raise ValueError
    start, undirected = _vertex(words[0], labels), section.startswith("*edges")
    if section.endswith("list"):
        yield from ((start, _vertex(end, labels), "1", undirected) for end in words[1:])
    else:
        # Drawing parameters, such as "c Blue", may stand where the weight would.
        weighted = len(words) == 3 or (len(words) > 3 and not re.fullmatch("[a-z]+", words[2]))
        yield start, _vertex(words[1], labels), words[2] if weighted else "1", undirected


def _matrix_links(
    words: list[str], row: int, n_first_mode: int, labels: list[Hashable]
) -> Iterator[tuple[int, int, str, bool]]:
    if len(words) != len(labels) - n_first_mode or row > (n_first_mode or len(labels)):
        raise ValueError
    return ((row - 1, n_first_mode + j, word, False) for j, word in enumerate(words) if word != "0")
