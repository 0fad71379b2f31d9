"""A random network, dressed in people's habits, comes back as itself or is refused."""

import random
import unicodedata

import pandas as pd
from exports import as_r_writes, cells, matrix_of, read

from fiberscope.io import examine
from fiberscope.model.labels import spelling

PLANTS = ["Salvia alba", "Aloé vera", "Vicia", "Thymus", "Ruta", "Bellis", "Rosa", "Iris", "Ulex"]
VISITORS = ["Apis", "Bombus sp.", "Eristalis", "Pieris rapae", "Osmia", "Musca", "Vespa", "Lasius"]
ENDS = {
    "bipartite": [("plant", "visitor"), ("source", "target"), ("flora", "fauna"), ("V1", "V2")],
    "directed": [("winner", "loser"), ("from", "to"), ("pre_id", "post_id"), ("qui", "quem")],
}
EXTRAS = {
    "site": lambda rng: rng.choice(["north", "south"]),
    "year": lambda rng: rng.choice([2019, 2020]),
    "temperature": lambda rng: rng.randint(12, 30),
    "timestamp": lambda rng: rng.randint(1_600_000_000, 1_700_000_000),
    "record_id": lambda rng: rng.randint(1, 10**5),
    "family": lambda rng: rng.choice(["mints", "peas", "roses"]),
    "notes": lambda rng: rng.choice(["", "wet day", "check"]),
    "date": lambda rng: f"2020-05-{rng.randint(10, 28)}",
    "elevation": lambda rng: rng.randint(100, 900),
    "Num. of hosts sampled": lambda rng: rng.randint(1, 90),
}
# In a matrix, a column of numbers under an unknown name is a node like any other.
EXTRAS_OF_LISTS = EXTRAS | {
    "wetter": lambda rng: rng.randint(0, 9),
    "farbe": lambda rng: rng.choice(["rot", "blau", "gelb"]),
}
FOOTNOTES = ["Source: field notes", "* seen only once", "\nCounts are visits per watch of an hour"]


def random_network(rng):
    """Return a kind and its edges, among which a directed network has a mutual pair."""
    kind, n, m = rng.choice(list(ENDS)), rng.randint(3, 8), rng.randint(3, 8)
    rows, columns = rng.sample(PLANTS, n), rng.sample(VISITORS, m)
    if rng.random() < 0.3:
        rows, columns = rng.sample(range(100, 200), n), rng.sample(range(300, 400), m)
    elif kind == "bipartite" and rng.random() < 0.3:
        rows[-1] = columns[-1] = rng.choice(["Unknown", "Morus"])
    if kind == "directed":
        columns = rows
    edges = {
        (a, b): rng.randint(1, 9)
        for a in rows
        for b in columns
        if rng.random() < 0.6 and (a != b or kind == "bipartite")
    }
    edges |= {(rows[0], columns[1]): 3, (rows[1], columns[0]): 5, (rows[2], columns[0]): 1}
    return kind, edges


def respelled(label, rng):
    if isinstance(label, int):
        return rng.choice([label, f"{label}.0"])
    return rng.choice([label, label.replace(" ", "\xa0"), unicodedata.normalize("NFD", label)])


def as_list(rng, kind, edges):
    names = rng.choice(ENDS[kind])
    if rng.random() < 0.4:
        frame = pd.DataFrame([pair for pair, t in edges.items() for _ in range(t)], columns=names)
    else:
        weight = rng.choice(["weight", "n", "visits", "menge"])
        frame = pd.DataFrame([(*pair, t) for pair, t in edges.items()], columns=[*names, weight])
    if rng.random() < 0.3:
        frame[names[1]] = [respelled(label, rng) for label in frame[names[1]]]
    return frame.sample(frac=1, random_state=rng.randrange(99)).reset_index(drop=True)


def as_matrix(rng, kind, edges):
    heading = rng.choice(["plant", "name", "id"])
    frame = matrix_of(pd.DataFrame([(*p, t) for p, t in edges.items()], columns=[heading, 1, 2]))
    if kind == "directed":
        nodes = frame.index.union(frame.columns).rename(heading)
        frame = frame.reindex(index=nodes, columns=nodes, fill_value=0)
    return frame.reset_index()


def csv_with_habits(rng, kind, edges):
    is_list = rng.random() < 0.6
    frame = (as_list if is_list else as_matrix)(rng, kind, edges)
    extras = EXTRAS_OF_LISTS if is_list else EXTRAS
    names = rng.sample(list(extras), rng.choice([0, 0, 1, 2, 3]))
    for name in names:
        place = rng.choice([0, int(not is_list), frame.shape[1]])
        frame.insert(place, name, [extras[name](rng) for _ in frame.index])
    separator = rng.choice(",;\t")
    writers = [
        lambda: frame.to_csv(index=False, sep=separator),
        lambda: frame.to_csv(sep=separator),
        lambda: frame.set_axis(3 * frame.index + 2).to_csv(sep=separator),
        lambda: as_r_writes(frame, separator),
        lambda: as_r_writes(frame, separator, corner=False),
    ]
    if is_list and set(names) <= {"timestamp", "year", "date"}:
        writers.append(lambda: frame.to_csv(index=rng.random() < 0.3, header=False, sep=separator))
    title = "Survey of the meadow\n\n" * (rng.random() < 0.2)
    return title + rng.choice(writers)() + rng.choice(FOOTNOTES) * (rng.random() < 0.3)


def test_a_clean_table_needs_no_option():
    for seed in range(100):
        kind, edges = random_network(rng := random.Random(seed))
        if any("Morus" in pair for pair in edges):  # a plant, and a bird
            continue
        frame = pd.DataFrame([(*pair, t) for pair, t in edges.items()])
        frame.columns = ["source", "target", "weight"]
        expected = {(str(a), str(b)): t for (a, b), t in edges.items()}
        for table in (frame, as_matrix(rng, kind, edges)):
            network = read(table.to_csv(index=False))
            assert (network.kind, cells(network)) == (kind, expected)


def test_a_dressed_network_is_itself_or_a_refusal():
    n_read = 0
    for seed in range(600):
        rng = random.Random(seed)
        kind, edges = random_network(rng)
        text = csv_with_habits(rng, kind, edges)
        if network := examine(text.encode(), missing_as_zero=rng.random() < 0.5).network:
            found = {(spelling(a), spelling(b)): t for (a, b), t in cells(network).items()}
            expected = {(str(a), str(b)): t for (a, b), t in edges.items()}
            assert (network.kind, found) == (kind, expected), text
            n_nodes = [len({pair[side] for pair in edges}) for side in (0, 1)]
            assert kind == "directed" or list(network.shape) == n_nodes, text
            n_read += 1
    assert n_read > 360
