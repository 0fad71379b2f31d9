"""Chains, automatic warm-up, the pausable sampler, and the runs that it makes."""

from fiberscope.kernels.counters import Counters
from fiberscope.sampling.run import Run, load
from fiberscope.sampling.sample import sample
from fiberscope.sampling.sampler import Sampler
from fiberscope.sampling.snapshot import Snapshot
from fiberscope.storage.blocks import Block, Sink

__all__ = ["Block", "Counters", "Run", "Sampler", "Sink", "Snapshot", "load", "sample"]
