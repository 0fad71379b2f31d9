"""Networks, and the models that say which other networks they are compared with."""

from fiberscope.model.edges import NO_EDGES, Edges
from fiberscope.model.families import Family
from fiberscope.model.model import Model
from fiberscope.model.network import Network
from fiberscope.model.residual import Residual
from fiberscope.model.topology import Kind

__all__ = ["NO_EDGES", "Edges", "Family", "Kind", "Model", "Network", "Residual"]
