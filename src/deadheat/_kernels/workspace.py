"""A caller's flat array as the memory of one test, and the checks of that test's arguments."""

from typing import Any, NamedTuple, TypeVar

import numpy as np
from numba.core import types

from .._base.aliases import Array
from .._inputs import options
from .._lanes import WIDTH
from .._lanes.cumulants import TILE, TILE_ROWS
from .compiler import helper, routine
from .simd import exchange

_T = TypeVar("_T")

# The header.
MARK, SIZE, THRESHOLD, SCORE, DRAWS = range(5)  # SCORE is the threshold's normal score
KEPT = 5  # the groups of draws whose weights have been made
BUSY = 6  # not 0 while a thread uses it
HEADER = 8
MARKED = 1.5e300
"""What MARK holds, so that no other array passes for a workspace."""
LOOKS = 40
_KEPT_BYTES = 2**24
_GROUPS = -(-options.DRAWS // WIDTH)
_COUNTED = 100  # Up to here, counting each key's place in SIMD beats merging.
_LINE = 8  # floats in a cache line
_NO_WORKSPACE = "work is no workspace. Pass what workspace() returns, or one row of it."


class Space(NamedTuple):
    """The parts of a workspace."""

    header: Array
    key: Array
    looks: Array
    ones: Array
    """The shapes of the weights."""
    x: Array
    y: Array
    scratch: Array
    """Each test takes its own arrays from this, by `carve`."""
    blocks: Array
    """`[group, side, row, lane]`: the first groups' weights as they are needed, and one spare."""


@helper
def carve(memory: Array, size: int) -> tuple[Array, Array]:
    """Return the first `size` floats, and what is left from the next cache line on."""
    return memory[:size], memory[(size + _LINE - 1) // _LINE * _LINE :]


@helper
def _sizes(n: int) -> tuple[int, int, int, int]:
    """Return the floats of a row of scores, of the scratch and of a block, and count the blocks."""
    row, block = (n + _LINE - 1) // _LINE * _LINE, WIDTH // 2 * (n + 2)
    scratch = 12 * (row + 64) + TILE_ROWS * TILE + block
    return row, scratch, block, 1 + min(_GROUPS, _KEPT_BYTES // (8 * block))


@helper
def length(n: int) -> int:
    """Return the floats of a workspace for `n` observations."""
    row, scratch, block, blocks = _sizes(n)
    return HEADER + _LINE + 3 * LOOKS + 3 * row + scratch + block * blocks


@helper
def cut(work: Array, n: int) -> Space:
    """Return the parts of a workspace, for a test of `n` observations."""
    most = int(work[SIZE])
    _, scratch_size, _, count = _sizes(most)
    header, rest = carve(work, HEADER)
    key, rest = carve(rest, 2)
    looks, rest = carve(rest, 3 * LOOKS)
    ones, rest = carve(rest, most)
    x, rest = carve(rest, most)
    y, rest = carve(rest, most)
    scratch, rest = carve(rest, scratch_size)
    blocks = rest.view(np.float32).reshape(count, 1, most + 2, WIDTH)
    steps = looks.view(np.int64).reshape(LOOKS, 3)
    return Space(header, key.view(np.uint32), steps, ones, x[:n], y[:n], scratch, blocks)


def check_types(x: Any, y: Any, rope: Any, work: Any) -> None:
    """Refuse the Numba types that no test can be compiled for."""
    real = types.Integer, types.Float, types.Boolean
    for name, kind in ("x", x), ("y", y):
        if getattr(kind, "ndim", 1) != 1 or not isinstance(getattr(kind, "dtype", None), real):
            raise ValueError(
                f"{name} must be one row of real numbers, not Numba's {kind}. "
                "Pass a one-dimensional NumPy array, such as a Series' to_numpy()."
            )
    if not isinstance(rope, real):
        raise ValueError(f"rope must be one real number, not Numba's {rope}.")
    if work != types.float64[::1]:
        raise ValueError(_NO_WORKSPACE)


@helper
def release(work: Array, result: _T) -> _T:
    """Let other threads use the workspace, and hand the result on."""
    exchange(work[:HEADER].view(np.int64), BUSY, 0)
    return result


@helper
def take(x: Any, y: Any, rope: float, work: Array, least: int) -> int:
    """Check a call's arguments, wait for the workspace, and copy `x` and `y` into it.

    Return their length. The caller must `release` the workspace.
    """
    if len(work) < HEADER or work[MARK] != MARKED or len(work) != length(int(work[SIZE])):
        raise ValueError(_NO_WORKSPACE)
    n = len(x)
    if len(y) != n:
        raise ValueError("x and y have unequal lengths, but they are paired one to one.")
    if n > work[SIZE]:
        raise ValueError("The workspace is too small. Make it for the longest x.")
    if n < least:
        raise ValueError("x is too short. A mean or a correlation needs two values, a rank one.")
    if not 0 <= rope < 1e100:
        raise ValueError("rope must be finite and not negative.")
    while exchange(work[:HEADER].view(np.int64), BUSY, 1):
        pass
    space, usable = cut(work, n), True
    for i in range(n):
        space.x[i], space.y[i] = x[i], y[i]
        usable &= (abs(space.x[i]) < 1e100) & (abs(space.y[i]) < 1e100)
    if not usable:
        release(work, 0)
        raise ValueError("A score is NaN, infinite or beyond 1e100. Leave it out, or rescale.")
    return n


@routine
def sort(keys: Array, other: Array, spare: Array, spare_other: Array) -> None:
    """Sort `keys`, and `other` along with them, by merging ever longer runs."""
    n, one, run, moved, ordered = np.uint64(len(keys)), np.uint64(1), np.uint64(1), False, True
    for i in range(1, len(keys)):
        ordered &= keys[i - 1] <= keys[i]
    if n <= _COUNTED and not ordered:
        for i in range(len(keys)):
            spare[i] = np.nan
        for i in range(len(keys)):
            place, key = 0, keys[i]
            for j in range(len(keys)):
                place += keys[j] < key
            while spare[place] == key:  # Equal keys take the next places.
                place += 1
            spare[place], spare_other[place] = key, other[i]
        keys, other, spare, spare_other = spare, spare_other, keys, other
        ordered = moved = True
    while run < n and not ordered:
        begin = np.uint64(0)
        while begin < n:
            middle = begin + run if begin + run < n else n
            end = middle + run if middle + run < n else n
            left, right = begin, middle
            for at in range(begin, end):
                ours, theirs = (
                    keys[left - np.uint64(left == middle)],
                    keys[right - np.uint64(right == end)],
                )
                take_right = np.uint64((left == middle) | ((right < end) & (theirs < ours)))
                source = left + take_right * (right - left)
                spare[at], spare_other[at] = keys[source], other[source]
                left, right = left + one - take_right, right + take_right
            begin = end
        keys, other, spare, spare_other = spare, spare_other, keys, other
        run, moved = run + run, not moved
    for at in range(n if moved else n - n):
        spare[at], spare_other[at] = keys[at], other[at]
