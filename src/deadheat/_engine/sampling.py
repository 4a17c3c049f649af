"""What every test that samples Dirichlet weights shares: its settings, and its cost in blocks."""

from dataclasses import dataclass, replace

import numpy as np

from .._base.aliases import Array
from .._inputs import options
from .._lanes import tallies
from .._lanes.tallies import DRAWN, LARGEST, RULES
from .execution import Execution

METHODS = "auto", "sample", "expand"
MAX_WORK = 1e14
"""Rows times observations times draws: hours on one core."""
MAX_SAMPLES = 200_000_000
"""Rows times draws that `samples()` returns."""


@dataclass(frozen=True)
class Sampling:
    """The checked settings of a sampled test."""

    draws: int
    stop_at: float | None
    strength: float
    place: int
    execution: Execution
    method: str = "sample"
    rule: int = LARGEST
    """Which part a draw counts for."""

    @classmethod
    def check(
        cls,
        values: int,
        draws: object,
        stop_at: object,
        prior: tuple[float, int],
        run: Execution,
        method: object = "sample",
    ) -> "Sampling":
        """Check the settings for a batch of this many values."""
        name, count = options.choice("method", method, METHODS), options.DRAWS
        if draws is not None:
            if name == "expand":
                raise ValueError("method='expand' takes no draws. Leave out one of the two.")
            name, count = "sample", options.whole("draws", draws, 1, options.MAX_DRAWS)
        if values * count > MAX_WORK:
            raise ValueError(
                f"{values:,} values with draws={count:,} is past the limit of {MAX_WORK:.0e} "
                "values times draws. Lower draws, or split the batch."
            )
        threshold = None if stop_at is None else options.threshold("stop_at", stop_at)
        return cls(count, threshold, *prior, run, name)

    def under(self, rule: str) -> "Sampling":
        """Return the settings of a test on ranks, under one of the RULES."""
        if rule == "largest" and self.method == "expand":
            raise ValueError(
                "rule='largest' has no series. Leave out method='expand', or the rule."
            )
        return replace(self, rule=RULES[rule])


def orient(parts: Array, signs: Array) -> Array:
    """Undo the canonical orientation of `parts[row, ..., part]`."""
    flipped = (signs < 0).reshape(-1, *[1] * (parts.ndim - 1))
    return np.where(flipped, parts[..., ::-1], parts)


def frequencies(counts: Array, signs: Array) -> tuple[Array, Array]:
    """Turn tallies into probabilities and draws."""
    # One row is far quicker as Python numbers, and rounds alike.
    one = len(counts) == 1
    parts = tallies.frequencies(
        *((counts[0].tolist(), int(signs[0])) if one else (counts.T, signs))
    )
    return np.array(parts).reshape(3, -1).T, counts[:, DRAWN].copy()


def standard_error(probabilities: Array, draws: Array) -> Array:
    """Return the largest of a row's binomial standard errors."""
    # The probability nearest ½ has the largest error, and that is the largest one.
    one = len(draws) == 1
    top = max(probabilities[0].tolist()) if one else probabilities.max(axis=1)
    error: Array = tallies.standard_error(top, int(draws[0]) if one else draws)
    return error.reshape(-1)


def central(samples: Array, level: float) -> Array:
    """Return the central interval of the draws on the last axis, with its ends on the first."""
    return np.quantile(samples, [(1 - level) / 2, (1 + level) / 2], axis=-1)


def check_sample_count(rows: int, draws: object) -> int:
    """Check how many draws `samples()` is asked for."""
    count = options.whole("draws", draws, 1, options.MAX_DRAWS)
    if rows * count > MAX_SAMPLES:
        raise ValueError(
            f"{rows:,} rows of {count:,} draws are past the limit of {MAX_SAMPLES:,} samples. "
            "Pass a smaller draws, or one row, to samples()."
        )
    return count
