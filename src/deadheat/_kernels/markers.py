"""Rank the nonzero values of each column once, and set every class against the rest."""

import numpy as np

from .._base.aliases import Array
from .._lanes import association as layout
from .compiler import helper, kernel, routine
from .order import runs


@helper
def _meet(own: Array, members: float, begin: float, size: float) -> None:
    """Count `members` of a class in a tie of `size` rows, which has `begin` rows below it.

    The rest's rows since the class was last met all lie above the same number of its rows.
    """
    seen, others = own[layout.SEEN], size - members
    beaten, level = begin - seen + others / 2, seen + members / 2
    own[layout.WINS] += members * beaten
    own[layout.OWN_SQUARES] += members * beaten * beaten
    own[layout.REST_SQUARES] += seen * seen * (begin - own[layout.LAST]) + level * level * others
    own[layout.SEEN], own[layout.LAST] = seen + members, begin + size


@helper
def _add_powers(moments: Array, begin: float, size: float, n: float) -> float:
    """Add the square and the cube of a tie's rank, about the middle. Return that rank."""
    rank = begin + (size - n) / 2
    moments[0] += size * rank * rank
    moments[1] += size * rank * rank * rank
    return rank


@routine
def _counted(
    column: tuple[Array, Array, Array], top: int, sizes: Array, out: tuple[Array, Array, Array]
) -> None:
    """Rank whole numbers from 1 to `top` by a tally of each value in each class."""
    (values, labels, tally), (classes, moments, ranks), width = column, out, len(sizes)
    for i in range((top + 1) * width):
        tally[i] = 0.0
    for i in range(len(values)):
        tally[np.uint64(int(values[i]) * width + labels[i])] += 1
    n = begin = 0.0
    for k in range(width):
        for value in range(1, top + 1):
            classes[k, layout.DETECTED] += tally[value * width + k]
            classes[k, layout.TOTAL] += tally[value * width + k] * value
        n, tally[k] = n + sizes[k], sizes[k] - classes[k, layout.DETECTED]
    for value in range(top + 1):
        members, size = tally[value * width : (value + 1) * width], 0.0
        for count in members:
            size += count
        for k in range(width if size else 0):
            _meet(classes[k], members[k], begin, size)
        members[0], begin = _add_powers(moments, begin, size, n), begin + size
    for i in range(len(ranks)):
        ranks[i] = tally[np.uint64(int(values[i]) * width)] - tally[0]


@kernel
def highest_counts(values: Array, starts: Array, out: Array) -> None:
    """Write each column's largest value if all are small counts, and else -1."""
    for j in range(len(out)):
        own, top, whole = values[starts[j] : starts[j + 1]], 0, True
        for i in range(len(own)):
            count = int(np.int32(min(max(own[i], 0.0), 1e6)))
            top, whole = max(top, count), whole & (count == own[i])
        out[j] = top if whole else -1


@routine
def _sorted(
    column: tuple[Array, Array, Array, Array], sizes: Array, out: tuple[Array, Array, Array]
) -> None:
    (values, labels, order, ends), (classes, moments, ranks) = column, out
    n, negative = 0.0, 0
    for size in sizes:
        n += size
    for i in range(len(values)):
        classes[np.uint32(labels[i]), layout.DETECTED] += 1
        classes[np.uint32(labels[i]), layout.TOTAL] += values[i]
        negative += int(values[i] < 0)
    zeros, begin, count = n - len(values), 0, runs(values, order, ends)[1]
    zero_rank = _add_powers(moments, negative, zeros, n)
    for run in range(count + 1):
        if begin == negative:
            for k in range(len(sizes)):
                _meet(classes[k], sizes[k] - classes[k, layout.DETECTED], negative, zeros)
        if run == count:
            break
        end = int(ends[run])
        below, size = begin + zeros * (begin >= negative), float(end - begin)
        rank = _add_powers(moments, below, size, n) - zero_rank
        for i in range(begin, end):
            at = np.uint64(order[i])
            classes[np.uint32(labels[at]), layout.TIED] += 1
            if len(ranks):
                ranks[at] = rank
        for i in range(begin, end):
            own = classes[np.uint32(labels[np.uint64(order[i])])]
            if own[layout.TIED]:
                _meet(own, own[layout.TIED], below, size)
                own[layout.TIED] = 0
        begin = end
    for k in range(len(sizes)):
        _meet(classes[k], 0.0, n, 0.0)


@kernel
def against_the_rest(
    block: tuple[Array, Array, Array, Array, Array],
    sizes: Array,
    scratch: tuple[Array, Array],
    out: tuple[Array, Array, Array],
) -> None:
    """Read the columns between `starts`, each by its highest count or else by its sorted keys.

    Write `[column, class, field]` and the sums of the ranks' squares and cubes. If there is room,
    also write each value's rank less that of 0.
    """
    (values, labels, keys, starts, tops), (classes, moments, ranks) = block, out
    for j in range(len(tops)):
        a, b = starts[j], starts[j + 1]
        own = classes[j], moments[j], ranks[a:b]
        if tops[j] >= 0:
            _counted((values[a:b], labels[a:b], scratch[0]), tops[j], sizes, own)
        else:
            _sorted((values[a:b], labels[a:b], keys[a:b], scratch[1]), sizes, own)
