"""Whether a run will fit, asked before any work is done."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from fiberscope.errors import LimitError, Remedy
from fiberscope.limits import MAX_EDGES, require_at_most
from fiberscope.model import Model
from fiberscope.model.spread import spread_edges
from fiberscope.storage.blocks import storage_types

USABLE_SHARE = 0.8
CHAIN_BYTES_PER_EDGE = 260  # the peak that benchmarks/scale.py measures at a million edges
CHECK_COPIES = 12  # of one observable's trace, which R̂ and ESS hold while they rank it
ENTRY_COPIES = 3  # of the trace of a Series, while it is tested or saved
CGROUP_ROOT, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# The folder, limit file, usage file and reclaimable cache of cgroups v2 and v1.
_CGROUP_LAYOUTS = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def require_chain_memory(model: Model, chains: int, noun: str) -> None:
    """Refuse more chains, or walks, than there is working memory for."""
    n_edges = model.n_edges or spread_edges(model)
    cells = (n_edges + model.residual.blocked_rows.size // 4) * (1 + model.topology.is_symmetric)
    entries = cells + sum(model.shape) // 4
    needed, available = chains * CHAIN_BYTES_PER_EDGE * entries, available_memory()
    if needed > available:
        raise LimitError(
            f"{chains} {noun} of {n_edges:,} edges need {_size(needed)}, and {_size(available)} "
            f"of memory is free. Use fewer {noun}, or run them on a cluster with ",
            Remedy(executor=...),
            ".",
        )


def require_memory(model: Model, n_draws: int, n_observables: int = 0, keep: bool = True) -> None:
    """Refuse a run whose trace, or whose draws if it keeps them, would not fit in memory."""
    available = available_memory()
    free = f"{_size(available)} of memory is free"
    trace = 8 * n_draws * (n_observables + CHECK_COPIES)
    if trace > USABLE_SHARE * available:
        raise LimitError(
            f"Checking {n_draws:,} draws for convergence needs {_size(trace)}, and {free}. Ask "
            "for fewer draws or chains."
        )
    needed = trace + draw_bytes(model, n_draws)
    if keep and needed > USABLE_SHARE * available:
        raise LimitError(
            f"{n_draws:,} draws of up to {edges_per_draw(model):,} edges need {_size(needed)}, "
            f"and {free}. Stream them to disk with ",
            Remedy(stream="run.nc"),
            ", keep only their statistics (",
            Remedy("keep=False; in a test, keep_draws=False", keep_draws=False),
            "), or ask for fewer draws.",
        )


def require_disk(model: Model, n_draws: int, target: Path, copies: float) -> None:
    """Refuse a run that would fill the disk on which `target` lies."""
    needed, free = copies * draw_bytes(model, n_draws), shutil.disk_usage(target.parent).free
    if needed > free:
        raise LimitError(
            f"Writing {n_draws:,} draws to {target} needs {_size(needed)} of disk, and "
            f"{_size(free)} is free. Choose another disk, or ask for fewer draws."
        )


def draw_bytes(model: Model, n_draws: int) -> int:
    """Return the room that so many draws take in their compact form."""
    per_edge = sum(dtype.itemsize for dtype in storage_types(model))
    return n_draws * (edges_per_draw(model) * per_edge + 8)


def edges_per_draw(model: Model) -> int:
    """Return E, or if that is free a bound on its mean."""
    if model.n_edges is not None:
        return model.n_edges
    return spread_edges(model) if model.family == "ME" else model.edge_range[1]


def require_edge_room(model: Model) -> None:
    """Refuse a model whose free edge count would grow past the limit."""
    if model.n_edges is None:
        # A cell whose mean is x is occupied at least half of min(x, 1) of the time.
        remedy = "Hold the number of edges, or merge some nodes."
        require_at_most(spread_edges(model) / 2, MAX_EDGES, "or more edges in a draw", remedy)


def available_memory() -> int:
    """Return the bytes that this process may still take, in a container or a batch job too."""
    return max(0, min(psutil.virtual_memory().available, *_headrooms(), 2**62))


def _headrooms() -> Iterator[int]:
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            yield limit - process.memory_info().vms
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, own = line.split(":", 2)
        if controller not in _CGROUP_LAYOUTS:
            continue
        limit_file, usage_file, cache = _CGROUP_LAYOUTS[controller]
        group = Path(own.lstrip("/"))
        for folder in (CGROUP_ROOT / controller / level for level in (group, *group.parents)):
            with suppress(OSError, ValueError):  # this level is hidden, or its limit is "max"
                limit, used = (
                    int((folder / name).read_text()) for name in (limit_file, usage_file)
                )
                figures = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield limit - used + int(figures.get(cache, 0))


def _size(n_bytes: float) -> str:
    return f"{n_bytes / 1e9:,.1f} GB" if n_bytes >= 1e9 else f"{n_bytes / 1e6:,.0f} MB"
