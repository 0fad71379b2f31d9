"""Pajek .net files, the format of Batagelj and Mrvar's program.

NetworkX's parser is not used: it takes edges that follow arcs for arcs, reads a weight that it
cannot parse as 1, and fails on two-mode files and on vertices without labels.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np

from fiberscope.errors import AmbiguousError, Choice, InputError, listed, quoted
from fiberscope.io.cells import Cells, build
from fiberscope.io.formats.delimited import split_words
from fiberscope.io.formats.graphs import one_mode_network
from fiberscope.io.reading import Options, Reading
from fiberscope.io.vocabulary import find
from fiberscope.limits import MAX_EDGES, MAX_NODES, require_at_most
from fiberscope.model import Network

_LINK_SECTIONS = ("*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix")
_RELATION = re.compile(r':\s*(\d+)\s*(?:"([^"]*)")?')
MAX_RELATIONS = 1000

Link = tuple[int, int, str, bool]  # start, end, weight, and whether it is undirected


def read_pajek(text: str, options: Options, reading: Reading) -> Network:
    """Read a one-mode or two-mode network."""
    labels: list[Hashable] = []
    links_of: dict[str, list[Link]] = defaultdict(list)
    names: dict[str, str] = {}
    section, relation, n_first_mode, matrix_row, n_matrices = "", "", 0, 0, 0
    for line_number, line in enumerate(_first_network(text, reading).split("\n"), 1):
        words = split_words(line) if '"' in line else line.split()
        if not words or words[0].startswith("%"):
            continue
        try:
            if words[0].startswith("*"):
                section, matrix_row = words[0].lower(), 0
                if section == "*vertices" and not labels:
                    labels, n_first_mode = _numbered_vertices(words)
                elif section in _LINK_SECTIONS:
                    n_matrices += section == "*matrix"
                    relation = str(n_matrices) if section == "*matrix" else "1"
                    if numbered := _RELATION.search(line):
                        relation = numbered[1]
                        names[relation] = numbered[2] or names.get(relation, "")
                elif section != "*network" or labels:
                    raise ValueError
            elif section == "*vertices":
                if len(words) > 1:
                    labels[_vertex(words[0], labels)] = words[1].strip()
            elif section == "*matrix":
                matrix_row += 1
                links_of[relation] += _matrix_links(words, matrix_row, n_first_mode, labels)
            elif words[0].endswith(":"):
                links_of[words[0][:-1]] += _listed_links(words[1:], section, labels)
            else:
                links_of[relation] += _listed_links(words, section, labels)
        except InputError:
            raise
        except ValueError, IndexError:
            raise InputError(
                f"Line {line_number:,} of the Pajek file, {quoted(line)}, does not fit. The file "
                f"should hold one *Vertices section, then links between vertices 1 to "
                f"{len(labels):,}."
            ) from None
        n_links = sum(map(len, links_of.values()))
        require_at_most(n_links, MAX_EDGES, "edges", "Merge or leave out some nodes.")
        require_at_most(len(links_of), MAX_RELATIONS, "relations", "Save one on its own.")
    links = _chosen_relation(links_of, names, options, reading)
    rows, columns, weights, undirected = (
        np.array([link[k] for link in links], dtype=dtype)
        for k, dtype in enumerate((np.int64, np.int64, object, bool))
    )
    weights = np.ones(len(links)) if options.weight is False else weights
    cells = Cells(rows, columns, weights, labels, labels)
    if not n_first_mode or options.is_one_mode:
        return one_mode_network(cells, undirected, options, reading)
    cells = cells.between(np.arange(len(labels)) < n_first_mode)
    return build(cells.without(options.drop, reading), "bipartite", options, reading)


def _first_network(text: str, reading: Reading) -> str:
    """Cut off the partitions and vectors that follow the network in a project file."""
    other = re.search(r"(?im)^[ \t]*\*(?!network|vertices|arcs|edges|matrix)[a-z].*", text)
    first, rest = (text[: other.start()], text[other.start() :]) if other else (text, "")
    if len(re.findall(r"(?im)^[ \t]*\*vertices", first)) > 1 or re.search(
        r"(?im)^[ \t]*\*(network|arcs|edges|matrix)", rest
    ):
        raise InputError(
            "The Pajek file is a project that holds more than one network, or other data before "
            "its network. In Pajek, save the network that you want as a .net file."
        )
    if other:
        reading.leave_out(f"the Pajek sections from {quoted(other[0].strip())} on")
    return first


def _chosen_relation(
    links_of: dict[str, list[Link]], names: dict[str, str], options: Options, reading: Reading
) -> list[Link]:
    numbers = list(links_of)
    titles = [names.get(number) or number for number in numbers]
    if options.relation is None:
        if len(numbers) > 1:
            raise AmbiguousError(
                f"The Pajek file holds the relations {listed(titles)}, each a network of its own.",
                (Choice(f"you want {quoted(title)}", {"relation": title}) for title in titles[:12]),
            )
        return links_of[numbers[0]] if numbers else []
    found = find(options.relation, titles + numbers)
    if found is None:
        raise InputError(
            f"There is no relation {quoted(options.relation)}. Choose from {listed(titles)}."
        )
    found %= len(numbers)
    reading.notes.append(f"Read the relation {quoted(titles[found])}.")
    return links_of[numbers[found]]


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


def _listed_links(words: list[str], section: str, labels: list[Hashable]) -> Iterator[Link]:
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
) -> Iterator[Link]:
    if len(words) != len(labels) - n_first_mode or row > (n_first_mode or len(labels)):
        raise ValueError
    return ((row - 1, n_first_mode + j, word, False) for j, word in enumerate(words) if word != "0")
