"""Order values by one sort of whole numbers, which is several times as fast as an argsort.

A key is a value's leading bits above its position. NumPy sorts the keys, and `runs` settles the few
whose leading bits agree.
"""

import numpy as np

from .._base.aliases import Array
from .compiler import helper, kernel, routine

_SIZE = 2**63 - 1
_INFINITY = 0x7FF << 52


@helper
def _mask(n: int) -> int:
    mask = 1
    while mask < n:
        mask = 2 * mask + 1
    return mask


@kernel
def pack(bits: Array, starts: Array, keys: Array) -> None:
    """Write the keys of the columns that lie between `starts`, from their floats' bits."""
    for j in range(len(starts) - 1):
        own, out = bits[starts[j] : starts[j + 1]], keys[starts[j] : starts[j + 1]]
        leading = ~_mask(len(own))
        for i in range(len(own)):
            size = own[i] & _SIZE
            signed = -size if own[i] < 0 else size
            out[i] = ((_SIZE if size > _INFINITY else signed) & leading) | i


@routine
def _shell_sort(values: Array, order: Array) -> None:
    gap = len(order)
    while gap > 1:
        gap = max(gap * 4 // 9, 1)
        for i in range(gap, len(order)):
            moved, k = order[i], i
            while k >= gap and values[order[k - gap]] > values[moved]:
                order[k] = order[k - gap]
                k -= gap
            order[k] = moved


@routine
def _settle(values: Array, order: Array, start: int, ends: Array, count: int) -> int:
    """Order values whose leading bits agree, add the ends of their ties, and count all ends."""
    first, differ = values[order[0]], False
    for i in range(1, len(order)):
        differ |= values[np.uint64(order[i])] != first
    if differ:
        _shell_sort(values, order)
        for i in range(1, len(order)):
            if values[order[i]] != values[order[i - 1]]:
                ends[count] = start + i
                count += 1
    ends[count] = start + len(order)
    return count + 1


@routine
def runs(values: Array, keys: Array, ends: Array) -> tuple[int, int]:
    """Turn sorted keys into the order of `values`, with NaNs last, and write where each tie ends.

    Return the number of values that are present, and of distinct ones.
    """
    n, mask, alike = len(keys), _mask(len(keys)), 0
    while n and keys[n - 1] | mask == _SIZE:
        n -= 1
        keys[n] &= mask
    later = keys[1:n]
    for i in range(n - 1):
        alike += int((keys[i] ^ later[i]) & ~mask == 0)
    if not alike:
        for i in range(n):
            keys[i], ends[i] = keys[i] & mask, i + 1
        return n, n
    count = begin = 0
    while begin < n:
        leading, end = keys[begin] | mask, begin
        while end < n and keys[np.uint64(end)] | mask == leading:
            keys[np.uint64(end)] &= mask
            end += 1
        if end - begin > 1:
            count = _settle(values, keys[begin:end], begin, ends, count)
        else:
            ends[count] = end
            count += 1
        begin = end
    return n, count
