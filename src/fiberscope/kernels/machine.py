"""Processor instructions that Numba does not offer."""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic  # its published signature keeps the typing context
SUM_LANES, SEARCH_LANES = 64, 32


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


@intrinsic
def lowest_one(typing_context: Any, word: Any) -> Any:
    """Return the place of the lowest bit that is set, or 64."""
    return types.uint64(types.uint64), lambda _, builder, __, arguments: builder.cttz(
        arguments[0], cgutils.false_bit
    )


@intrinsic
def positive_sums(typing_context: Any, first: Any, second: Any, start: Any) -> Any:
    """Add SUM_LANES elements of two int32 arrays; return a word with a bit for each sum above 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        one, other = (
            _load_lanes(
                context.make_array(kind)(context, builder, array), builder, arguments[2], SUM_LANES
            )
            for kind, array in zip((first, second), arguments, strict=False)
        )
        are_positive = builder.icmp_signed(">", builder.add(one, other), one.type(None))
        return builder.bitcast(are_positive, ir.IntType(SUM_LANES))

    return types.uint64(first, second, types.intp), generate


@intrinsic
def places_of(typing_context: Any, array: Any, start: Any, value: Any) -> Any:
    """Search SEARCH_LANES elements of a uint32 array; return a word with a bit for each match."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        searched = context.make_array(array)(context, builder, arguments[0])
        lanes = _load_lanes(searched, builder, arguments[1], SEARCH_LANES)
        zeros = lanes.type(None)
        wanted = builder.insert_element(zeros, arguments[2], cgutils.int32_t(0))
        matches = builder.icmp_signed("==", lanes, builder.shuffle_vector(wanted, wanted, zeros))
        return builder.zext(builder.bitcast(matches, ir.IntType(SEARCH_LANES)), ir.IntType(64))

    return types.uint64(array, types.intp, types.uint32), generate


def _load_lanes(array: Any, builder: Any, start: Any, n_lanes: int) -> Any:
    pointer = ir.VectorType(cgutils.int32_t, n_lanes).as_pointer()
    return builder.load(builder.bitcast(builder.gep(array.data, [start]), pointer), align=4)
