"""One test's scratch arrays, cut from a caller's flat array, and a sort that uses them."""

from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._base.aliases import Array
from .._inputs import options
from .._lanes import WIDTH, series
from .._lanes.cumulants import TILE, TILE_ROWS
from .._lanes.staircase import CORNERS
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


class Space(NamedTuple):
    """The parts of a workspace. Only the first four and the last outlast a call."""

    header: Array
    key: Array
    looks: Array
    log_factorials: Array
    cases: Array
    answers: Array
    lanes: Array
    """The block in which cases are settled."""
    tile: Array
    counts: Array
    floats: Array
    """Ten rows as long as the longest input, and a little more."""
    plan: Array
    block: Array
    """Two blocks of weights, or of scratch."""
    kept: Array
    """The first groups' blocks of unit weights, as they are needed."""


@helper
def ends(n: int) -> tuple[int, ...]:
    """Return where each part of a workspace for `n` observations ends."""
    key = HEADER + 2
    looks = key + 3 * LOOKS
    logs = looks + n + 2
    small = logs + (series.COLUMNS + 4) * (WIDTH + 4) // 2
    tile = small + TILE_ROWS * TILE
    floats = tile + 16 + 10 * (n + 4)
    plan = (floats + CORNERS + n + 4 + 7) // 8 * 8  # The blocks start on a cache line.
    block, group = plan + WIDTH * (n + 12), WIDTH // 2 * (n + 2)
    kept = block + group * min(_GROUPS, _KEPT_BYTES // (8 * group))
    return HEADER, key, looks, logs, small, tile, tile + 16, floats, plan, block, kept


@routine
def cut(work: Array) -> Space:
    """Return the parts of a workspace."""
    n = int(work[SIZE])
    a, b, c, d, e, f, g, h, i, j, k = ends(n)
    small, answers, lanes = work[d:e].view(np.float32), 3 * series.COLUMNS, 3 * series.COLUMNS + 12
    return Space(
        work[:a],
        work[a:b].view(np.uint32),
        work[b:c].view(np.int64).reshape(LOOKS, 3),
        work[c:d],
        small[:answers].reshape(3, series.COLUMNS),
        small[answers:lanes].reshape(3, 4),
        small[lanes : lanes + series.COLUMNS * WIDTH].reshape(series.COLUMNS, WIDTH),
        work[e:f].reshape(TILE_ROWS, TILE),
        work[f:g].view(np.int64),
        work[g:h].reshape(10, (h - g) // 10),
        work[h:i].view(np.int32),
        work[i:j].view(np.float32).reshape(2, n + 12, WIDTH),
        work[j:k].view(np.float32).reshape((k - j) // (WIDTH // 2 * (n + 2)), n + 2, WIDTH),
    )


@helper
def release(work: Array, result: _T) -> _T:
    """Let other threads use the workspace, and hand the result on."""
    exchange(work[:HEADER].view(np.int64), BUSY, 0)
    return result


@helper
def take(x: Any, y: Any, rope: float, work: Array, least: int) -> int:
    """Check a call's arguments, wait for the workspace, and copy `x` and `y` to its first floats.

    Return their length. The caller must `release` the workspace.
    """
    if len(work) < HEADER or work[MARK] != MARKED or len(work) != ends(int(work[SIZE]))[-1]:
        raise ValueError("work is no workspace. Pass what workspace() returns, or one row of it.")
    n, first = len(x), ends(int(work[SIZE]))[6]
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
    second, usable = first + int(work[SIZE]) + 4, True
    for i in range(n):
        work[first + i], work[second + i] = x[i], y[i]
        usable &= (abs(work[first + i]) < 1e100) & (abs(work[second + i]) < 1e100)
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
