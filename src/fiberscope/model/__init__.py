"""Networks, and the models that say which other networks they are compared with."""

from fiberscope.model.families import Family
from fiberscope.model.model import Model
from fiberscope.model.network import NO_EDGES, Edges, Kind, Network
from fiberscope.model.residual import Residual

__all__ = ["NO_EDGES", "Edges", "Family", "Kind", "Model", "Network", "Residual"]
