"""Seeded models that are built to trap a sampler, each with the exact law of its hard cells.

Only public names are used, so that any release can be put to the same hunt.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, logsumexp

import fiberscope as fs

MOST_TABLES = 150_000
LEAST_ESS = 400  # what a converged run of four chains promises


class Core(NamedTuple):
    """A small hard table, its forbidden cells and its law."""

    table: np.ndarray
    forbidden: np.ndarray
    family: str
    layers: int = 1


class Case(NamedTuple):
    """A model, and the exact law of the block in its top left corner."""

    name: str
    model: fs.Model
    blocks: np.ndarray
    probabilities: np.ndarray


def _unrestricted(table, family="ME", layers=1):
    return Core(table, np.zeros(table.shape, bool), family, layers)


def _diagonal(*blocks):
    table = np.zeros(np.sum([block.shape for block in blocks], axis=0), int)
    row = column = 0
    for block in blocks:
        table[row : row + block.shape[0], column : column + block.shape[1]] = block
        row, column = row + block.shape[0], column + block.shape[1]
    return table


def _any_law(rng, table):
    laws = [("ME", 1)] * 5 + [("W", 1), ("W", 1), ("W", 20), ("B", 2 * int(table.max()))]
    return laws[rng.integers(len(laws))]


def _scale(rng, least, most):
    return int(np.exp(rng.uniform(np.log(least), np.log(most))))


def unlike_blocks(rng):
    scale = _scale(rng, 4, 120)
    heavy = rng.integers(scale // 2, scale + 1, (2, rng.choice([1, 2, 2, 2])))
    light = rng.integers(0, rng.choice([3, 5, 9]), (2, rng.integers(2, 4)))
    table = _diagonal(heavy, light + np.eye(*light.shape, dtype=int))
    return _unrestricted(table, *_any_law(rng, table))


def coinciding_sums(rng):
    """Stars whose centres have the same strength, or nearly."""
    total, stars = _scale(rng, 4, 300), []
    for _ in range(rng.integers(2, 5)):
        strength = total + rng.choice([0, 0, 0, 1, total // 2])
        cuts = np.sort(rng.choice(np.arange(1, strength), rng.integers(0, 3), replace=False))
        star = np.diff([0, *cuts, strength])[np.newaxis]
        stars.append(star if rng.random() < 0.7 else star.T)
    table = _diagonal(*stars)
    return _unrestricted(table, *_any_law(rng, table))


def ring(rng):
    """Row i may use the columns i and i + 1 alone, but for an occasional chord."""
    size = rng.integers(3, 13)
    own = np.eye(size, dtype=int)
    weights = rng.choice([1, 1, 3, 40]) + rng.integers(0, rng.choice([1, 1, 3]), size)
    forbidden = (own + np.roll(own, 1, axis=1) == 0) & (rng.random(own.shape) > 0.5 / size**2)
    table = own * weights
    family, layers = _any_law(rng, table) if rng.random() < 0.7 else ("B", int(table.max()))
    return Core(table, forbidden, family, layers)


def tight_ceiling(rng):
    layers, size = int(rng.choice([1, 1, 2, 3, 12])), rng.integers(3, 6)
    table = layers * (rng.random((size, size)) < rng.uniform(0.4, 0.8))
    table -= (table > 1) & (rng.random(table.shape) < 0.2)
    forbidden = np.eye(size, dtype=bool) & (rng.random() < 0.6)
    return Core(table * ~forbidden, forbidden, "B", layers)


def extreme_edges(rng):
    """Random margins, with the fewest or the most edges that they allow, or one off."""
    shape = rng.integers(2, 5), rng.integers(3, 5)
    scales = rng.lognormal(0, 1, shape[0])[:, None] * rng.lognormal(0, 1, shape[1])
    table = rng.poisson(scales * _scale(rng, 1, 30)) + np.eye(*shape, dtype=int)
    core = _unrestricted(table, *_any_law(rng, table))
    fewest, most = _model(core).edge_range
    wanted = range(fewest, most + 1) if rng.random() < 0.75 else range(most, fewest - 1, -1)
    fibers = (_fiber(_model(core).replace(n_edges=n_edges)) for n_edges in wanted)
    *_, fiber = itertools.islice(filter(len, fibers), rng.integers(1, 3))
    return core._replace(table=fiber.tables[rng.integers(len(fiber))].astype(int))


def _model(core, holds_edges=True):
    return fs.Model.from_network(
        fs.Network.from_matrix(core.table, "bipartite"),
        core.family,
        core.layers,
        fixed=dict.fromkeys(map(tuple, np.argwhere(core.forbidden).tolist()), 0),
        keep=("strengths", "edges")[: 1 + holds_edges],
    )


def _fiber(model):
    return fs.enumerate_fiber(model, max_tables=MOST_TABLES)


def _log_weights(core, counts):
    """Return log d(t) for each count, and −∞ past the ceiling."""
    t, m = np.asarray(counts, float), core.layers
    if core.family == "ME":
        return -gammaln(t + 1)
    if core.family == "W":
        return gammaln(m + t) - gammaln(t + 1) - gammaln(m)
    return gammaln(m + 1) - gammaln(t + 1) - gammaln((m - t + 1).clip(0))


def alone(rng, core):
    fiber = _fiber(_model(core))
    return _model(core), fiber.tables, fiber.log_probabilities


def beside_a_web(rng, core, sizes=(40, 120)):
    """The pairs between the two are forbidden, but the web lends and borrows edges."""
    n_columns = rng.integers(*sizes)
    sums = 1 + (rng.random(n_columns) < rng.choice([0, 0, 0.05, 0.5]))
    web = np.array([rng.multinomial(n, [0.5, 0.3, 0.2]) for n in sums]).T.clip(
        max=core.layers if core.family == "B" else 2
    )
    whole = _diagonal(core.table, web)
    forbidden = _diagonal(~core.forbidden, np.ones(web.shape, bool)) == 0
    model = _model(core._replace(table=whole, forbidden=forbidden))

    # The web's weight by its number of edges, summed column by column.
    first, second, _ = web.sum(axis=1)
    weights = np.zeros((first + 3, second + 3, web.sum() + 3))
    weights[0, 0, 0] = 1
    for total in web.sum(axis=0):
        before, weights = weights, np.zeros_like(weights)
        for x, y in itertools.product(range(total + 1), repeat=2):
            if x + y <= total:
                column = np.array([x, y, total - x - y])
                shift, weight = (x, y, (column > 0).sum()), np.exp(_log_weights(core, column).sum())
                kept = tuple(slice(-step or None) for step in shift)
                weights[tuple(slice(step, None) for step in shift)] += weight * before[kept]
        weights[first + 1 :] = weights[:, second + 1 :] = 0
        weights /= weights.max()
    by_edges = weights[first, second]
    fiber = _fiber(_model(core, holds_edges=np.count_nonzero(by_edges) == 1))
    left = model.n_edges - (fiber.tables > 0).sum(axis=(1, 2))
    with np.errstate(divide="ignore"):
        web_logs = np.log(by_edges[left.clip(0, by_edges.size - 1)])
    return model, fiber.tables, fiber.log_probabilities + web_logs


def beside_a_large_web(rng, core):
    """With so many edges, a default run makes bulk moves unless it is tempered."""
    return beside_a_web(rng, core, sizes=(120, 135))


def among_leaves(rng, core):
    """Columns of one event each, which any of two rows may take, with nothing else forbidden."""
    n_leaves, hosts = rng.integers(30, 60), np.argsort(core.table.sum(axis=1))[-2:]
    leaves = np.zeros((len(core.table), n_leaves), int)
    leaves[rng.choice(hosts, n_leaves), np.arange(n_leaves)] = 1
    barred = core.forbidden.any() & ~np.isin(np.arange(len(leaves)), hosts)[:, None]
    forbidden = np.hstack([core.forbidden, barred.repeat(n_leaves, axis=1)])
    model = _model(core._replace(table=np.hstack([core.table, leaves]), forbidden=forbidden))

    # The leaves act as one column, whose counts can be arranged in multinomially many ways.
    merged = np.column_stack([core.table, leaves.sum(axis=1)])
    pooled = _model(Core(merged, np.hstack([core.forbidden, barred]), "W"))
    n_edges = np.count_nonzero(core.table)
    counts = [n for n in range(n_edges + 1, n_edges + len(merged) + 1) if n <= pooled.edge_range[1]]
    counts = [n for n in counts if n >= pooled.edge_range[0]]
    tables = np.concatenate([_fiber(pooled.replace(n_edges=n)).tables for n in counts])
    tables = tables[(tables[:, :, :-1] > 0).sum(axis=(1, 2)) == n_edges]
    blocks, shares = tables[:, :, :-1], tables[:, :, -1]
    logs = _log_weights(core, blocks).sum(axis=(1, 2)) - gammaln(shares + 1.0).sum(axis=1)
    return model, blocks, logs


def triangle_of_hubs(rng):
    """In a 0/1 directed network, three members of a clique are tied one way round, and no more."""
    n_clique = rng.integers(5, 30)
    table = (rng.random((n_clique + rng.integers(3, 60),) * 2) < rng.uniform(0.1, 0.5)).astype(int)
    table[n_clique:, n_clique:] = table[:3] = table[:, :3] = 0
    table[:n_clique, :n_clique] = 1
    table[:3, :3] = one_way = np.roll(np.eye(3, dtype=int), 1, axis=1)
    np.fill_diagonal(table, 0)
    model = fs.Model.from_network(fs.Network.from_matrix(table, "directed"), "B")
    return model, np.array([one_way, one_way.T]), np.zeros(2)


CORES = (unlike_blocks, coinciding_sums, ring, tight_ceiling, extreme_edges)
SETTINGS = (alone, beside_a_web, among_leaves)
KINDS = [*itertools.product(CORES, SETTINGS), (unlike_blocks, alone), None]
LARGE_KINDS = [(core, beside_a_large_web) for core in CORES]


def hostile_case(number, kinds=KINDS):
    """Return the case with this number. The kinds come in turn."""
    rng, kind = np.random.default_rng(number), kinds[number % len(kinds)]
    while True:
        try:
            model, blocks, logs = kind[1](rng, kind[0](rng)) if kind else triangle_of_hubs(rng)
        except fs.LimitError:
            continue
        if np.isfinite(logs).sum() > 1:
            break
    name = f"{kind[0].__name__} {kind[1].__name__}" if kind else "triangle_of_hubs"
    if number % 5 == 4:
        model = model.replace(observed=None)
    return Case(name, model, blocks, np.exp(logs - logsumexp(logs)))


def large_case(number):
    return hostile_case(number, LARGE_KINDS)


def worst_error(case, run):
    """Return the largest error in any hard cell's distribution function, over what chance allows.

    Chance is allowed six standard errors of the fewest effective draws that the check accepts.
    """
    _, n_rows, n_columns = case.blocks.shape
    drawn = run.tables()[:, :, :n_rows, :n_columns].reshape(-1, n_rows * n_columns)
    worst = 0.0
    for exact, seen in zip(case.blocks.reshape(len(case.blocks), -1).T, drawn.T, strict=True):
        size = max(int(exact.max()), int(seen.max())) + 1
        law = np.bincount(exact, case.probabilities, size).cumsum().clip(0, 1)
        found = np.bincount(seen, minlength=size).cumsum() / seen.size
        allowed = 6 * np.sqrt(law * (1 - law) / LEAST_ESS) + 0.02
        worst = max(worst, (abs(found - law) / allowed).max())
    return worst


def outcome(number, case_of=hostile_case, **options):
    """Run a case with default settings, and return "right", "wrong" or "refused"."""
    case = case_of(number)
    try:
        run = fs.sample(case.model, seed=number, progress=False, **options)
    except fs.ConvergenceError, fs.StartError:
        return "refused"
    return "wrong" if worst_error(case, run) > 1 else "right"
