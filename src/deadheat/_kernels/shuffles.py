"""Shuffle ranks while their statistic stays above a floor, to reach its far tail."""

import numpy as np

from .._base.aliases import Array
from .compiler import kernel


@kernel
def shuffle_above(
    ranks: Array, places: tuple[Array, Array], floor: float, swaps: Array, sums: Array, out: Array
) -> None:
    """Try `swaps[row, move, 2]` on each row of `ranks`, and write the row's statistic.

    Each place has a class and a weight. The statistic is the sum over the classes of the squared,
    weighted sum of their ranks.
    """
    classes, weights = places
    for row in range(len(ranks)):
        own, statistic = ranks[row], 0.0
        for k in range(len(sums)):
            sums[k] = 0.0
        for i in range(len(own)):
            sums[classes[i]] += weights[i] * own[i]
        for total in sums:
            statistic += total * total
        for move in range(swaps.shape[1]):
            i, j = swaps[row, move, 0], swaps[row, move, 1]
            a, b, change = np.uint64(classes[i]), np.uint64(classes[j]), own[j] - own[i]
            gain, loss = weights[i] * change, weights[j] * change
            moved = statistic + gain * (2 * sums[a] + gain) - loss * (2 * sums[b] - loss)
            moved -= 2 * gain * loss * (a == b)
            if moved > floor:
                statistic, own[i], own[j] = moved, own[j], own[i]
                sums[a] += gain
                sums[b] -= loss
        out[row] = statistic
