"""Rank samples within their references so that the ranks' null does not depend on the data."""

import numpy as np

from ..._base.aliases import Array
from ..._engine.execution import words


def gather(references: Array, at: Array) -> Array:
    """Return `references[row, at[row]]`. A lone reference serves every row."""
    starts = np.arange(len(references)) * references.shape[1]
    found: Array = references.ravel().take(at + starts.reshape(-1, *[1] * (at.ndim - 1)))
    return found


def _search(references: Array, samples: Array, right: bool) -> Array:
    pairs = zip(
        np.broadcast_to(references, (len(samples), references.shape[1])), samples, strict=True
    )
    return np.array([row.searchsorted(x, "right" if right else "left") for row, x in pairs])


def counts_below(samples: Array, references: Array, keys: Array) -> Array:
    """Count the reference's values below each of the sorted sample's, ordering ties at random.

    Pólya's urn interleaves equal values uniformly: each takes one of the gaps among the
    reference's equal values, or joins an earlier one. So a true sample's places among the pooled
    values are a uniform random subset, for any distribution.
    """
    below = _search(references, samples, right=False)
    if not (gather(references, np.minimum(below, references.shape[1] - 1)) == samples).any():
        return below
    gaps = _search(references, samples, right=True) - below + 1
    place = np.arange(samples.shape[1])
    begins = np.zeros(samples.shape, np.int64)
    begins[:, 1:] = np.where(samples[:, 1:] != samples[:, :-1], place[1:], 0)
    begins = np.maximum.accumulate(begins, axis=1)
    pick = (words(keys, 2**30, len(place)) * (gaps + place - begins)) >> 32
    joins = np.where(pick < gaps, place, begins + pick - gaps)
    while not np.array_equal(further := gather(joins, joins), joins):
        joins = further
    return np.sort(below + gather(pick, joins), axis=1)
