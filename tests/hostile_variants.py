"""The hostile models again: undirected, with degrees held, with costs, and in each combination."""

import itertools
from typing import NamedTuple

import numpy as np
from hostile_models import CORES, Case
from scipy.linalg import block_diag
from scipy.special import gammaln, logsumexp

import fiberscope as fs

MOST_TABLES = 20_000


class Variant(NamedTuple):
    """A small hard table, and all that makes a model of it."""

    table: np.ndarray
    forbidden: np.ndarray
    family: str
    layers: int
    kind: str = "bipartite"
    keep: tuple = ("strengths", "edges")
    cost: np.ndarray | None = None

    def model(self):
        return fs.Model.from_network(
            fs.Network.from_matrix(self.table, self.kind),
            self.family,
            self.layers,
            self_loops=True,
            fixed=dict.fromkeys(map(tuple, np.argwhere(self.forbidden).tolist()), 0),
            keep=self.keep,
            **({} if self.cost is None else {"cost": self.cost, "gamma": 1}),
        )

    def grown(self, table, forbidden):
        """Return the variant with this table in its top left corner. New cells cost nothing."""
        if self.cost is None:
            return self._replace(table=table, forbidden=forbidden)
        widths = [(0, more) for more in np.subtract(table.shape, self.table.shape)]
        return self._replace(table=table, forbidden=forbidden, cost=np.pad(self.cost, widths))


def _as_graph(table, within=0):
    n_rows, n_columns = table.shape
    return np.block(
        [[np.full((n_rows,) * 2, within), table], [table.T, np.full((n_columns,) * 2, within)]]
    )


def undirected(rng, core):
    if rng.random() < 0.2:
        return _dumbbell(rng, core)
    if core.table.shape[0] == core.table.shape[1] and rng.random() < 0.5:
        table = np.maximum(core.table, core.table.T)
        forbidden = core.forbidden & core.forbidden.T
    else:
        table = _as_graph(core.table)
        forbidden = _as_graph(core.forbidden, within=len(table) > 7 or rng.random() < 0.2) > 0
    forbidden |= np.diag((table.diagonal() == 0) & (rng.random() < 0.7))
    return core._replace(table=table, forbidden=forbidden, kind="undirected")


def _dumbbell(rng, core):
    """Two odd rings, or loops, at the ends of a path, which a move must pass twice."""
    left, path, right = rng.choice([1, 3, 5]), rng.integers(0, 4), rng.choice([1, 3])
    nodes = np.arange(left + path + right)
    allowed = np.eye(nodes.size, k=1, dtype=bool)
    allowed[0, left - 1] = allowed[left + path, -1] = True
    table = allowed * rng.integers(
        0, min(rng.choice([2, 3, 30]), core.table.max()) + 1, allowed.shape
    )
    table = np.maximum(table, table.T)
    return core._replace(table=table, forbidden=~(allowed | allowed.T), kind="undirected")


def with_degrees(rng, core):
    return core._replace(keep=("strengths", "degrees"))


def with_costs(rng, core):
    """Random costs, from mild to nearly forbidding, which may take the forbidden cells' place."""
    cost = rng.random(core.table.shape) * np.exp(rng.uniform(np.log(0.3), np.log(15)))
    if core.forbidden.any() and core.table.size < 50 and rng.random() < 0.5:
        cost, core = (
            cost / 10 + 12 * core.forbidden,
            core._replace(forbidden=0 * core.forbidden > 0),
        )
    keep = core.keep[:1] if "edges" in core.keep and rng.random() < 0.3 else core.keep
    return core._replace(cost=(cost + cost.T) / 2 if core.kind == "undirected" else cost, keep=keep)


def _fiber(core):
    return fs.enumerate_fiber(core.model(), max_tables=MOST_TABLES)


def alone(rng, core):
    fiber = _fiber(core)
    return core.model(), fiber.tables, fiber.log_probabilities


def beside_a_web(rng, core):
    """The pairs between the two are forbidden. The web cannot change its number of edges."""
    n_columns = rng.integers(40, 120)
    web = np.array([rng.multinomial(1, [0.5, 0.3, 0.2]) for _ in range(n_columns)]).T
    if "degrees" in core.keep and core.family != "B":
        web = (rng.random((6, n_columns // 3)) < 0.4) * rng.geometric(0.5, (6, n_columns // 3))
    allowed = np.ones(web.shape, int)
    if core.kind == "undirected":
        web, allowed = _as_graph(web), _as_graph(allowed)
    whole = core.grown(block_diag(core.table, web), block_diag(~core.forbidden, allowed) == 0)
    fiber = _fiber(core)
    return whole.model(), fiber.tables, fiber.log_probabilities


def among_leaves(rng, core):
    """Nodes of one event each, which either of the two strongest rows may take."""
    n_leaves, hosts = rng.integers(30, 60), np.argsort(core.table.sum(axis=1))[-2:]
    chosen = rng.choice(hosts, n_leaves)
    is_host = np.isin(np.arange(len(core.table)), hosts)

    def joined(leaves):
        table = np.hstack([core.table, leaves])
        forbidden = np.hstack([core.forbidden, ~is_host[:, None].repeat(leaves.shape[1], axis=1)])
        if core.kind == "undirected":
            widths = [(0, leaves.shape[1]), (0, 0)]
            table, forbidden = np.pad(table, widths), np.pad(forbidden, widths, constant_values=1)
            table, forbidden = np.maximum(table, table.T), forbidden & forbidden.T
        return core.grown(table, forbidden)

    leaves = (np.arange(len(core.table))[:, None] == chosen).astype(int)
    model = joined(leaves).model()

    # The leaves act as one node, whose counts can be arranged in binomially many ways.
    merged = joined(leaves.sum(axis=1, keepdims=True))
    tables = _fiber(merged._replace(family="W", keep=("strengths",))).tables.astype(int)
    blocks, shares = tables[:, : len(core.table), :-1], tables[:, : len(core.table), -1]
    logs = np.full(len(tables), -np.inf)
    own = core._replace(keep=("strengths",)).model()
    for k in np.flatnonzero(_keeps(core, blocks, shares - leaves.sum(axis=1))):
        energy = own.energy(fs.Network.from_matrix(blocks[k], core.kind))
        logs[k] = -energy - gammaln(shares[k] + 1.0).sum()
    return model, blocks, logs


def _keeps(core, blocks, more_leaves):
    """Mark the blocks that keep what is held, if each row has so many more leaves."""
    change = (blocks > 0).astype(int) - (core.table > 0)
    if core.kind == "undirected":
        change = change * (1 + np.eye(len(core.table), dtype=int))
    if "degrees" not in core.keep:
        return (change.sum(axis=(1, 2)) == 0) | ("edges" not in core.keep)
    by_column = change.sum(axis=1) + (more_leaves if core.kind == "undirected" else 0)
    return ~(change.sum(axis=2) + more_leaves).any(axis=1) & ~by_column.any(axis=1)


FEATURES = (undirected, with_degrees, with_costs)
COMBINATIONS = [chosen for n in (1, 2, 3) for chosen in itertools.combinations(FEATURES, n)]
SETTINGS = (alone, beside_a_web, among_leaves)


def hostile_variant(number):
    """Return the case with this number. Its 105 kinds come in turn."""
    rng = np.random.default_rng([number, 1])
    features, core_of, setting = (
        each[number % len(each)] for each in (COMBINATIONS, CORES, SETTINGS)
    )
    for attempt in itertools.count():
        setting = setting if attempt < 5 else beside_a_web  # leaves make a fiber far larger
        try:
            core = Variant(*core_of(rng))
            for feature in features:
                core = feature(rng, core)
            model, blocks, logs = setting(rng, core)
        except fs.LimitError:
            continue
        if np.isfinite(logs).sum() > 1:
            break
    name = " ".join(each.__name__ for each in (core_of, *features, setting))
    if number % 4 == 3:
        model = model.replace(observed=None)
    return Case(name, model, blocks, np.exp(logs - logsumexp(logs)))
