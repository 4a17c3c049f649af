"""The sign test's posterior: a Dirichlet on the counts of wins, ties and losses."""

import numpy as np

from .._base.aliases import Array
from .._engine.execution import Execution
from .._inputs.scores import PairedScores
from .._lanes import signs
from . import dirichlet, summary

_TABLED = 8
"""Up to this many possible counts for each row, a table finds the distinct ones before a sort."""


def count(scores: PairedScores, execution: Execution) -> Array:
    """Return each row's wins, ties and losses, and whether its rope is 0."""
    return summary.counts(summary.of_pairs(scores, None, execution))


def shapes(counts: Array, strength: float, place: int) -> tuple[Array, Array]:
    """Return the Dirichlet's shapes, and which rows split their ties between the sides."""
    wins, ties, losses, split = counts.T
    return np.column_stack(signs.shapes(wins, ties, losses, strength, place)), split == 1


def distinct(counts: Array) -> tuple[Array, Array]:
    """Return the distinct rows of counts, and which of them each row is."""
    if len(counts) == 1:
        return counts, np.zeros(1, np.int64)
    bits = np.arange(4) * int(counts.max()).bit_length()  # Counts are below 2**20, so they pack.
    packed = counts @ (1 << bits)
    if packed.max() < _TABLED * len(counts):
        seen = np.bincount(packed) > 0
        kinds, spread = np.flatnonzero(seen), (seen.cumsum() - 1)[packed]
    else:
        kinds, spread = np.unique(packed, return_inverse=True)
    return kinds[:, None] >> bits & (1 << bits[1]) - 1, spread


def probabilities(counts: Array, strength: float, place: int, rule: str) -> Array:
    """Return each row's three probabilities."""
    integral = dirichlet.shift if rule == "shift" else dirichlet.largest
    return integral(*shapes(counts, strength, place))
