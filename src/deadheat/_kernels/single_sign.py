"""The sign test of one row, for callers' own compiled code."""

from typing import Any

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import get_cython_function_address
from scipy.special import cython_special

from .._base.aliases import Array
from .._inputs.options import COUNT_PRIOR
from .._inputs.precision import FINE
from .._lanes import signs
from .._lanes import summary as layout
from .compiler import helper, routine, share
from .simd import define
from .single import Answer, Result, carve_summary, conclude, entry, mean_difference, with_the_mean
from .workspace import THRESHOLD, cut, release, take

# Cython exports one routine for each type, under names that depend on their order. Binding it to a
# symbol of ours, and not to an address, lets the compiled code be cached.
_SYMBOL = "deadheat_betainc"
_EXPORTED = next(
    name
    for name, capsule in cython_special.__pyx_capi__.items()
    if name.endswith("betainc") and "double (double, double, double, int" in repr(capsule)
)
binding.add_symbol(_SYMBOL, get_cython_function_address(cython_special.__name__, _EXPORTED))
share(signs, but=(signs.beta_below_half,))


@define(signs.beta_below_half, lambda a, b: types.float64)
def _beta_below_half(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    real, flag = ir.DoubleType(), ir.IntType(32)
    prototype = ir.FunctionType(real, [real, real, real, flag])
    betainc = cgutils.get_or_insert_function(builder.module, prototype, _SYMBOL)
    return builder.call(betainc, [*values, real(0.5), flag(0)])


@helper
def _answer(found: Array, place: int) -> Answer:
    wins, losses = found[layout.WINS], found[layout.LOSSES]
    wins, ties, losses = signs.shapes(
        wins, found[layout.COUNT] - wins - losses, losses, COUNT_PRIOR, place
    )
    b, e, w = signs.shift(wins, ties, losses, found[layout.EDGE] > 0)
    return b, e, w, 0.0


@routine
def _sign(work: Array, n: int, rope: float) -> Result:
    space = cut(work, n)
    found, _ = carve_summary(space, rope)
    (b, e, w, error), code = conclude(_answer, found, work[THRESHOLD])
    code = with_the_mean(work, n, rope, layout.side(found), code)
    return Result(b, e, w, code, mean_difference(space), error)


@entry
def sign_test(x: Array, y: Array, rope: float, work: Array) -> Result:
    """Compare paired scores by their wins, ties and losses. The answer is exact."""
    return release(work, _sign(work, take(x, y, rope, work, 1), rope * (1 + FINE)))
