"""The operations on lanes that are not operators. `_kernels.simd` compiles each of them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._base.aliases import Array

Lanes: TypeAlias = NDArray[Any]
"""One float, uint32 or boolean a lane."""


def load(block: Array, position: int) -> Lanes:
    """Read one row of `block[position, lane]`."""
    row: Lanes = block[position]
    return row


def store(block: Array, position: int, values: Lanes) -> None:
    """Write one row of `block[position, lane]`."""
    block[position] = values


def count_from(block: Array, first: int) -> Lanes:
    """Return `first, first + 1, ...` as uint32, as wide as a row of `block`."""
    return np.arange(first, first + block.shape[-1], dtype=np.uint32)


def to_float(words: Lanes) -> Lanes:
    """Convert integers below 2**31 to float32."""
    return words.view(np.int32).astype(np.float32)


def to_bits(values: Lanes) -> Lanes:
    """Reinterpret float32 as uint32."""
    return values.view(np.uint32)


def from_bits(words: Lanes) -> Lanes:
    """Reinterpret uint32 as float32."""
    return words.view(np.float32)


def sqrt(values: Lanes) -> Lanes:
    """Return the square root."""
    root: Lanes = np.sqrt(values)
    return root


def select(mask: Lanes, chosen: Lanes, otherwise: Lanes | float) -> Lanes:
    """Take `chosen` where `mask` holds and `otherwise` elsewhere."""
    return np.where(mask, chosen, otherwise)


def count(mask: Lanes) -> int:
    """Count the lanes where `mask` holds."""
    return int(np.count_nonzero(mask))
