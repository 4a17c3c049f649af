"""Distances between median trees, and their null distributions.

`nodes` holds two sorted positions for each median, whose mean it is. The rank distances work on
whole numbers: a value's rank is `4(m + 1)` times its mid-rank share of a reference of `m`, and
`logs[rank]` is the log of that share. `terms` holds each node's offset, `1/(1 - e)` and `1/e`.
Sums run from left to right, as in the kernels.
"""

import numpy as np

from .._base.aliases import Array
from .._lanes.trees import (
    GAP_SPAN,
    GAP_WEIGHT,
    GAPS,
    RELATIVE,
    SPACING_SPAN,
    SPACINGS,
    TINY,
    Arrays,
    Distance,
)
from .._lanes.variates import fill, fill_words


def _sum(values: Array) -> Array:
    return np.cumsum(values, axis=-1)[..., -1]


def medians(ordered: Array, nodes: Array) -> Array:
    """Return the trees of sorted rows."""
    halves = 0.5 * ordered.take(nodes, axis=-1)
    tree: Array = halves[..., 0, :] + halves[..., 1, :]
    return tree


def ranks(reference: Array, values: Array) -> Array:
    """Return the ranks of `values` in a sorted reference."""
    below, through = reference.searchsorted(values), reference.searchsorted(values, "right")
    return 2.0 * (below + through + 1)


def relative(x: Array, y: Array) -> Array:
    """Return `2‖x - y‖ / (‖x‖ + ‖y‖)` along the last axis, scaled so that no square overflows."""
    peak = np.maximum(np.abs(x), np.abs(y)).max(axis=-1, keepdims=True, initial=TINY)
    factor = 1.0 / peak
    x, y = x * factor, y * factor
    size = np.sqrt(_sum(x * x)) + np.sqrt(_sum(y * y))
    distance: Array = 2.0 * np.sqrt(_sum((x - y) * (x - y))) / np.maximum(size, TINY)
    return distance


def ranked(tree: Array, kind: int, logs: Array, terms: Array) -> Array:
    """Return the distance of trees of ranks: RANK, that with GAPS, or the log SPACINGS."""
    at = tree.astype(np.intp)
    if kind == SPACINGS:
        nodes, span = np.arange(at.shape[-1]), int(SPACING_SPAN * at.shape[-1] ** 0.5 + 0.5)
        ahead, behind = np.minimum(nodes + span, nodes[-1]), np.maximum(nodes - span, 0)
        return _sum(0.0 - logs[at[..., ahead] - at[..., behind] + 1])
    parts = terms[0] - logs[at] * terms[1] - logs[len(logs) - at] * terms[2]
    if kind == GAPS:
        parts[..., GAP_SPAN:] -= GAP_WEIGHT * logs[at[..., GAP_SPAN:] - at[..., :-GAP_SPAN] + 1]
    return _sum(parts)


def bootstrap(
    keys: Array, data: Arrays, distance: Distance, start: int, work: Arrays, out: Array
) -> None:
    """Write the distances of resamples `start, start + 1, ...`, drawn with replacement.

    Normalised prefix sums of exponentials are sorted uniforms, so they index the sorted reference
    and no resample needs sorting. `picks` names the rows of `block` that each median reads.
    """
    (references, shapes, picks, targets), (kind, logs, terms) = data, distance
    block = work[0]
    for row, key in enumerate(keys):
        reference = references[row % len(references)]
        values = reference if kind == RELATIVE else ranks(reference, reference)
        for first in range(0, out.shape[1], block.shape[1]):
            sums = block[:, : out.shape[1] - first]
            fill(sums, key, start + first, 0.0, shapes)
            stretch = len(values) / sums[-1].astype(np.float64)
            at = np.minimum((sums[picks] * stretch).astype(np.intp), len(values) - 1)
            tree = (0.5 * values[at[0]] + 0.5 * values[at[1]]).T
            out[row, first : first + len(tree)] = (
                relative(tree, targets[row % len(targets)])
                if kind == RELATIVE
                else ranked(tree, kind, logs, terms)
            )


def permutation(
    keys: Array, data: Arrays, distance: Distance, start: int, work: Arrays, out: Array
) -> None:
    """Write the distances of random splits of each pooled sample and reference.

    Floyd's algorithm chooses the sample's positions with one random number each.
    """
    (samples, references, nodes, reference_nodes), (kind, logs, terms) = data, distance
    block = work[0]
    n, m = samples.shape[1], references.shape[1]
    for row, key in enumerate(keys):
        both = samples[row % len(samples)], references[row % len(references)]
        pooled = np.sort(np.concatenate(both))
        for first in range(0, out.shape[1], block.shape[1]):
            words = block[:, : out.shape[1] - first]
            fill_words(words, key, start + first)
            lanes = np.arange(words.shape[1])
            chosen = np.zeros((len(lanes), n + m), bool)
            for last, word in enumerate(words, m):
                pick = (word.astype(np.int64) * (last + 1)) >> 32
                chosen[lanes, np.where(chosen[lanes, pick], last, pick)] = True
            for lane, mask in enumerate(chosen, first):
                sample, reference = pooled[mask], pooled[~mask]
                out[row, lane] = (
                    relative(medians(sample, nodes), medians(reference, reference_nodes))
                    if kind == RELATIVE
                    else ranked(medians(ranks(reference, sample), nodes), kind, logs, terms)
                )
