"""Run many rows over shared blocks of weights. See `_vectorized.sweep` for the contracts."""

from collections.abc import Callable
from typing import TypeVar

from .._base.aliases import Array
from .._lanes import WIDTH
from .._lanes.primitives import Lanes, store
from .._lanes.tallies import DRAWN, SHARES, SIGN, STOPPED, Job, Parts, Weights, winners
from .._lanes.variates import fill
from .compiler import helper, kernel, routine
from .simd import count_flags, to_flags

_S = TypeVar("_S")


@routine
def _draw(weights: Weights, first: int, block: Array) -> None:
    """Fill `block[group, side, row, lane]` with the draws from `first` on."""
    keys, prior, shapes, lengths = weights
    for group in range(len(block)):
        for side in range(len(keys)):
            sizes = shapes[side, : lengths[side]]
            fill(block[group, side], keys[side], first + group * WIDTH, prior, sizes)


@kernel
def draw(weights: Weights, first: int, block: Array) -> None:
    """Fill `block` with the draws from `first` on."""
    _draw(weights, first, block)


@helper
def _add_shares(counts: Array, better: int, equivalent: int, worse: int) -> None:
    """Count the draws flagged for each part, splitting those flagged for several."""
    counts[0] += SHARES * count_flags(better)
    counts[1] += SHARES * count_flags(equivalent)
    counts[2] += SHARES * count_flags(worse)
    tied = (better & equivalent) | (worse & (better | equivalent))
    if tied:
        third = count_flags(better & equivalent & worse)
        counts[0] -= 3 * count_flags(better & tied) + third
        counts[1] -= 3 * count_flags(equivalent & tied) + third
        counts[2] -= 3 * count_flags(worse & tied) + third


@helper
def _count(masses: tuple[Lanes, Lanes, Lanes], rule: int, width: int, counts: Array) -> None:
    """Add the first `width` of a group's draws to a tally's shares."""
    b, e, w = winners(masses[0], masses[1], masses[2], rule)
    valid = (1 << (width if width < WIDTH else WIDTH)) - 1
    _add_shares(counts, to_flags(b) & valid, to_flags(e) & valid, to_flags(w) & valid)


@helper
def _is_settled(counts: Array, symmetric: bool, look: Array) -> bool:
    """Say whether a tally's leading part is outside the bounds of this look."""
    side = (counts[0] + counts[2]) // 2 if symmetric else max(counts[0], counts[2])
    top = max(side, counts[1])
    return bool(top <= look[1] or top >= look[2])


@helper
def tally_from(
    weights: Callable[[_S, int, int], tuple[Array, Array]],
    source: _S,
    parts: Parts,
    paired: bool,
    plans: Array,
    job: Job,
    tallies: Array,
) -> None:
    """Add the job's draws to the tallies of the rows that have not stopped.

    `weights(source, first, groups)` returns a block of at most so many groups, and the block whose
    last side goes with it. If that one has a single group, it is scratch for them all.
    """
    start, stop, rule, looks, active = job
    remaining = 0
    for row in range(len(plans)):
        active[remaining] = row
        remaining += tallies[row, STOPPED] == 0
    look = 0
    while start < stop and remaining:
        while looks[look, 0] <= start:
            look += 1
        wanted = min(stop, looks[look, 0]) - start
        block, other = weights(source, start, (wanted + WIDTH - 1) // WIDTH)
        width, last = min(len(block) * WIDTH, wanted), other.shape[1] - 1
        start += width
        kept = 0
        for row in active[:remaining]:
            plan, counts = plans[row], tallies[row]
            for group in range(len(block)):
                masses = parts(
                    block[group, 0], other[min(group, len(other) - 1), last], plan, paired
                )
                _count(masses, rule, width - group * WIDTH, counts)
            counts[DRAWN] += width
            if start == looks[look, 0] and _is_settled(counts, plan[SIGN] == 0, looks[look]):
                counts[STOPPED] = 1
            else:
                active[kept] = row
                kept += 1
        remaining = kept


@helper
def _fresh(source: tuple[Weights, Array], first: int, groups: int) -> tuple[Array, Array]:
    block = source[1][:groups]
    _draw(source[0], first, block)
    return block, block


@helper
def tally(
    parts: Parts, weights: Weights, plans: Array, job: Job, block: Array, tallies: Array
) -> None:
    """Run `tally_from` on weights that are drawn into `block` as they are needed."""
    tally_from(_fresh, (weights, block), parts, len(weights[0]) == 1, plans, job, tallies)


@helper
def record(parts: Parts, block: Array, plans: Array, paired: bool, out: Array) -> None:
    """Write the parts of the draws in `block` to `out[row, group, part, lane]`."""
    for group in range(len(block)):
        for row in range(len(plans)):
            b, e, w = parts(block[group, 0], block[group, block.shape[1] - 1], plans[row], paired)
            store(out[row, group], 0, b)
            store(out[row, group], 1, e)
            store(out[row, group], 2, w)
