"""Chains, automatic warm-up, the pausable sampler, and the runs that it makes."""

from fiberscope.sampling.block import Block, Sink
from fiberscope.sampling.counters import Counters
from fiberscope.sampling.run import Run
from fiberscope.sampling.sample import sample
from fiberscope.sampling.sampler import Sampler
from fiberscope.sampling.snapshot import Snapshot
from fiberscope.sampling.storage.loading import load

__all__ = ["Block", "Counters", "Run", "Sampler", "Sink", "Snapshot", "load", "sample"]
