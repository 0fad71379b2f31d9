"""All compiled sampling code: the sparse table, the moves, and their shared frame."""

from fiberscope.kernels.settings import Kernel, LineKernel, UnitKernel, as_kernel

__all__ = ["Kernel", "LineKernel", "UnitKernel", "as_kernel"]
