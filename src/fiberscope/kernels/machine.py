"""Processor instructions that Numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic  # its published signature keeps the typing context


@intrinsic
def high_product(typing_context: Any, left: Any, right: Any) -> Any:
    """Return the upper 64 bits of a product."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.zext(argument, wide) for argument in arguments))
        return builder.trunc(builder.lshr(product, ir.Constant(wide, 64)), ir.IntType(64))

    return types.int64(types.uint64, types.uint64), generate


@intrinsic
def fetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start to bring an element into the cache, without waiting for it. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        element = builder.gep(data, [context.cast(builder, arguments[1], index, types.intp)])
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to read, to keep, data
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *(h.type for h in hints)])
        prefetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(prefetch, [builder.bitcast(element, cgutils.voidptr_t), *hints])

    return types.void(array, index), generate


@intrinsic
def count_ones(typing_context: Any, word: Any) -> Any:
    """Return the number of bits that are set."""
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])
