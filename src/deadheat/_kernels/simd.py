"""Teach Numba to run `_lanes` on LLVM vectors, so that lanes live in registers.

A vector has WIDTH lanes, or NODES of float64, and LLVM splits it into whatever registers the
processor has. Every function here has a Python body, so the kernels also run under
NUMBA_DISABLE_JIT.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from .._base.aliases import Array
from .._lanes import (
    WIDTH,
    cumulants,
    inversion,
    kendall,
    mean,
    primitives,
    series,
    staircase,
    streams,
    summary,
    tallies,
    trust,
    variates,
    verdicts,
)
from .._lanes.inversion import NODES
from .._lanes.primitives import Lanes
from .compiler import helper, share
from .tracing import trace


class _Vector(types.Type):  # type: ignore[misc, unused-ignore]
    def __init__(self, element: Any, width: int = WIDTH) -> None:
        self.element, self.width = element, width
        super().__init__(name=f"deadheat.Lanes({element}, {width})")


_FLOATS, _WORDS, _MASK = (_Vector(t) for t in (types.float32, types.uint32, types.boolean))
_DOUBLES, _NODE_MASK = (_Vector(t, NODES) for t in (types.float64, types.boolean))
_I32 = ir.IntType(32)
_LLVM = {
    _FLOATS: ir.VectorType(ir.FloatType(), WIDTH),
    _WORDS: ir.VectorType(_I32, WIDTH),
    _MASK: ir.VectorType(ir.IntType(1), WIDTH),
    _DOUBLES: ir.VectorType(ir.DoubleType(), NODES),
    _NODE_MASK: ir.VectorType(ir.IntType(1), NODES),
}


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _LLVM[vector])


def _broadcast(context: Any, builder: Any, value: Any, given: Any, wanted: _Vector) -> Any:
    """Spread a scalar over the lanes, cast to their type as NumPy casts a Python number."""
    if isinstance(given, _Vector):
        return value
    scalar = context.cast(builder, value, given, wanted.element)
    one = builder.insert_element(_LLVM[wanted](ir.Undefined), scalar, _I32(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_I32, wanted.width)(None))


def _define_operator(function: Any, on_floats: str, on_words: str, comparison: str = "") -> None:
    def _type(_: Any) -> Any:
        def typer(a: Any, b: Any) -> Any:
            vectors = {t for t in (a, b) if isinstance(t, _Vector)}
            if len(vectors) != 1:
                return None
            vector = vectors.pop()
            return _Vector(types.boolean, vector.width) if comparison else vector

        return typer

    type_callable(function)(_type)

    def _lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = next(t for t in signature.args if isinstance(t, _Vector))
        a, b = (
            _broadcast(context, builder, value, given, vector)
            for value, given in zip(values, signature.args, strict=True)
        )
        emit = getattr(builder, on_floats if vector in (_FLOATS, _DOUBLES) else on_words)
        return emit(comparison, a, b) if comparison else emit(a, b)

    for operands in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *operands)(_lower)


_define_operator(operator.add, "fadd", "add")
_define_operator(operator.sub, "fsub", "sub")
_define_operator(operator.mul, "fmul", "mul")
_define_operator(operator.truediv, "fdiv", "")
_define_operator(operator.and_, "", "and_")
_define_operator(operator.or_, "", "or_")
_define_operator(operator.xor, "", "xor")
_define_operator(operator.lshift, "", "shl")
_define_operator(operator.rshift, "", "lshr")
_define_operator(operator.lt, "fcmp_ordered", "icmp_unsigned", "<")
_define_operator(operator.le, "fcmp_ordered", "icmp_unsigned", "<=")
_define_operator(operator.gt, "fcmp_ordered", "icmp_unsigned", ">")
_define_operator(operator.ge, "fcmp_ordered", "icmp_unsigned", ">=")


def define(function: Any, typer: Any) -> Callable[[Any], Any]:
    """Compile calls of `function` with the decorated code generator; `typer` gives the result."""

    def register(generate: Any) -> Any:
        type_callable(function)(lambda _: typer)
        lower_builtin(function, *[types.Any] * typer.__code__.co_argcount)(generate)
        return generate

    return register


def _vector_of(block: Any) -> _Vector:
    return {types.float32: _FLOATS, types.float64: _DOUBLES}.get(block.dtype, _WORDS)


def _row_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Point at one row of a C-contiguous block that is as wide as its vector."""
    block, position = signature.args[:2]
    data = context.make_array(block)(context, builder, values[0]).data
    rows = builder.bitcast(data, _LLVM[_vector_of(block)].as_pointer())
    return builder.gep(rows, [context.cast(builder, values[1], position, types.intp)])


@define(primitives.load, lambda block, position: _vector_of(block))
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_row_pointer(context, builder, signature, values), align=4)


@define(primitives.store, lambda block, position, values: types.none)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    builder.store(values[2], _row_pointer(context, builder, signature, values), align=4)
    return context.get_dummy_value()


@define(primitives.count_from, lambda block, first: _WORDS)
def _count_from(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = _broadcast(context, builder, values[1], signature.args[1], _WORDS)
    return builder.add(first, _LLVM[_WORDS]([_I32(lane) for lane in range(WIDTH)]))


@define(primitives.to_float, lambda words: _FLOATS)
def _to_float(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.sitofp(values[0], _LLVM[_FLOATS])


@define(primitives.to_bits, lambda values: _WORDS)
def _to_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], _LLVM[_WORDS])


@define(primitives.from_bits, lambda words: _FLOATS)
def _from_bits(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(values[0], _LLVM[_FLOATS])


@define(primitives.sqrt, lambda values: values)
def _sqrt(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = signature.args[0]
    prototype = ir.FunctionType(_LLVM[vector], [_LLVM[vector]])
    name = f"llvm.sqrt.v{vector.width}f{vector.element.bitwidth}"
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), values)


@define(primitives.select, lambda mask, chosen, otherwise: chosen)
def _select(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    otherwise = _broadcast(context, builder, values[2], signature.args[2], signature.args[1])
    return builder.select(values[0], values[1], otherwise)


def to_flags(mask: Lanes) -> int:
    """Pack a mask into an integer, lane 0 in the lowest bit."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


@define(to_flags, lambda mask: types.int64)
def _to_flags(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.zext(builder.bitcast(values[0], ir.IntType(WIDTH)), ir.IntType(64))


@define(primitives.count, lambda mask: types.int64)
def _count(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(_to_flags(context, builder, signature, values))


def count_flags(flags: int) -> int:
    """Count the set bits of a non-negative integer."""
    return int(flags).bit_count()


@define(count_flags, lambda flags: types.int64)
def _count_flags(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(values[0])


NO_LEAST, NO_MOST = 2**63 - 1, -(2**63)
"""Where a search for the least or the greatest `rank` begins."""


@helper
def rank(value: float, missing: int) -> int:
    """Return an integer that is in the order of the floats. Only integers' extremes run in SIMD."""
    bits = int(np.float64(value).view(np.int64))
    return bits ^ (bits >> 63 & NO_LEAST) if value == value else missing


@helper
def of_rank(key: int) -> float:
    """Undo `rank`."""
    return float(np.int64(key ^ (key >> 63 & NO_LEAST)).view(np.float64))


def exchange(flags: Array, at: int, value: int) -> int:
    """Write one of these int64 and return what it held, in one step that all threads see."""
    held, flags[at] = int(flags[at]), value
    return held


@define(exchange, lambda flags, at, value: types.int64)
def _exchange(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    at, value = (context.cast(builder, values[k], signature.args[k], types.int64) for k in (1, 2))
    return builder.atomic_rmw("xchg", builder.gep(data, [at]), value, "acq_rel")


_TRACED = (
    *(streams.seed, streams.advance, streams.select_state, series.settle),
    *(variates.minus_log, variates.exp_of_minus, variates.exponential, variates.normal),
    *(cumulants.terms, cumulants.finish, cumulants.write_kendall),
    *(
        cumulants.write_paired,
        cumulants.write_unpaired,
        cumulants.direction,
        cumulants.ceiling,
        cumulants.tie_weights,
    ),
    *(trust.unsettled, verdicts.code_of, trust.normalised),
)
for _function in _TRACED:
    trace(_function)
share(
    verdicts,
    variates,
    tallies,
    staircase,
    kendall,
    mean,
    inversion,
    cumulants,
    summary,
    but=_TRACED,
)
