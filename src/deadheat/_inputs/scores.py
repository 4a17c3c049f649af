"""The checked scores of a comparison, served a few rows at a time."""

import functools
import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from .._base.aliases import Array, Values
from . import options
from .batch import Batch, Rows
from .blur import blurred_rope, is_narrower
from .labels import align, align_rope
from .operands import Operand, read, read_rope
from .precision import EPSILON, FINE

_CHUNK = 2**16
_DIFFERENCE_ROUNDING = 1024 * EPSILON
"""Ready-made differences carry the rounding error of scores that may be 1,000 times their size."""
_NARROW_DIFFERENCE = 1024 * 2.0**-24
_STEP = 16
"""Scores may be on a grid if every difference is 0, or over this many of its rounding errors."""


def _error_of(x: Array, y: Array | None, of_x: Array | float, of_y: Array | float) -> Array:
    """Return the rounding error of `x - y`, or of ready-made differences, from relative errors."""
    if y is not None:
        error: Array = np.abs(x) * of_x + np.abs(y) * of_y
        return error
    inherited = np.where(of_x > FINE, _NARROW_DIFFERENCE, _DIFFERENCE_ROUNDING * (of_x > 0))
    error = np.abs(x) * np.maximum(of_x, inherited)
    return error


def _means(values: Array, gaps: bool) -> Array:
    """Average the last axis, without overflow."""
    present = ~np.isnan(values) if gaps else True
    count = np.count_nonzero(present, axis=-1, keepdims=True) if gaps else values.shape[-1]
    means: Array = np.add.reduce(values / count, axis=-1, where=present)
    return means


def pair(x: Values, y: Values, axis: object) -> tuple[Operand, Operand | None]:
    """Read two arguments whose observations pair one to one."""
    first = read("x", x, axis)
    return first, None if y is None else align(first, read("y", y, axis), observations=True)


@dataclass(frozen=True)
class Scores:
    """What paired and unpaired scores have in common."""

    x: Operand
    y: Operand | None
    rope: Operand
    batch: Batch
    greater_is_better: bool
    gaps: bool
    """Whether any value is missing."""
    peak: float
    """A bound on the scores' magnitude."""
    scale: float
    """A factor on scores and ropes that keeps their sums below the largest float."""

    @classmethod
    def of(
        cls, x: Operand, y: Operand | None, rope: object, greater: object, nan_policy: object
    ) -> Self:
        """Check operands that are lined up already."""
        omit, ropes = options.omits(nan_policy), read_rope(rope)
        ropes = align_rope(ropes, x, y or x) if ropes.labels else ropes
        batch = Batch.of(x, y, ropes) if y else Batch.of(x, ropes)
        peak, gaps = x.check_finite(omit)
        other_peak, other_gaps = y.check_finite(omit) if y else (peak, gaps)
        widest = ropes.values.item() if ropes.values.size == 1 else float(ropes.values.max())
        scale = 0.125 if max(peak, other_peak, widest) > 2.0**1020 else 1.0
        greater = options.flag("greater_is_better", greater)
        return cls(x, y, ropes, batch, greater, gaps or other_gaps, max(peak, other_peak), scale)

    @property
    def names(self) -> tuple[str, str]:
        """The names of the two sides, for plots."""
        return (self.x.title or "x", self.y.title or "y") if self.y else ("x", "y")

    @property
    def _wide_integers(self) -> bool:
        """Whether some scores are integers that a float cannot hold."""
        return self.peak >= 2.0**53 and any(
            side.values.dtype.kind != "f" or side.residuals is not None
            for side in (self.x, self.y or self.x)
        )

    def floats(self, operand: Operand, rows: Rows) -> Array:
        """Return these rows of an operand as scaled float64. Do not modify them."""
        values = self.batch.take(operand.values, rows).astype(np.float64, copy=False)
        return values if self.scale == 1.0 else values * self.scale

    def _of_rows(self, operand: Operand, array: Array, rows: Rows) -> Array:
        """Return these rows of something that broadcasts against the operand's values."""
        return self.batch.take(np.broadcast_to(array, operand.values.shape), rows)

    def _residuals(self, operand: Operand, rows: Rows) -> Array | float:
        """Return what `floats` takes from wide integers."""
        if operand.residuals is not None:
            return self._of_rows(operand, operand.residuals, rows) * self.scale
        if operand.values.dtype.kind == "f":
            return 0.0
        values = self.batch.take(operand.values, rows)
        high, low = np.divmod(values.astype(values.dtype.kind + "8"), 2**32)
        lost: Array = (high * 2.0**32 - values.astype(np.float64)) + low
        return lost * self.scale

    def centred(self, operand: Operand, origin: Operand, rows: Rows) -> Array:
        """Like `floats`, but measure integers too wide for a float from the least of `origin`."""
        if not self._wide_integers:
            return self.floats(operand, rows)
        pivot = np.fmin.reduce(self.floats(origin, rows), axis=1, keepdims=True)
        pivot = np.where(np.abs(pivot) >= 2.0**52 * self.scale, pivot, 0)
        centred: Array = (self.floats(operand, rows) - pivot) + self._residuals(operand, rows)
        return centred

    def rounding(self, operand: Operand, rows: Rows, narrow: bool = True) -> Array | float:
        """Return these rows' relative errors; at most a float64's, unless `narrow`."""
        if operand.roundings is None:
            return operand.rounding if narrow else min(operand.rounding, FINE)
        errors = self._of_rows(operand, operand.roundings, rows)
        return errors if narrow else np.minimum(errors, FINE)

    def _errors(self, rows: Rows, at_edge: bool, aligned: bool) -> list[Array | float]:
        """Return the relative error that each side's values are allowed.

        Narrow floats get their own at a rope's edge, so that 0.91 - 0.90 is 0.01, and against
        another dtype, so that 0.1 is 0.1. Elsewhere, values that differ as stored do differ.
        """
        sides = self.x, self.y or self.x
        fine = [self.rounding(sides[0], rows, False), self.rounding(sides[1], rows, False)]
        if sides[0].rounding <= FINE >= sides[1].rounding:
            return fine
        own = [self.rounding(side, rows) for side in sides]
        kinds = own if aligned else [np.max(np.atleast_2d(e), 1, keepdims=True) for e in own]
        counts = np.not_equal(*kinds) | (at_edge & (self.ropes(rows) > 0))
        return [np.where(counts, *both) for both in zip(own, fine, strict=True)]

    def _within_the_rope(self, error: Array, rows: Rows, share: float) -> Array:
        """Let no allowance for rounding pass this share of a rope above 0, which it would widen."""
        if not self._may_blur:
            return error
        ropes = self.ropes(rows)
        capped: Array = np.minimum(error, np.where(ropes > 0, share * ropes, np.inf))
        return capped

    @property
    def _may_blur(self) -> bool:
        """Whether rounding errors may reach a quarter of a rope above 0."""
        return is_narrower(self.rope, 4 * self.peak * self._coarsest)

    @property
    def _coarsest(self) -> float:
        return max(self.x.rounding, (self.y or self.x).rounding)

    def warned(self, given: Values, depth: int = 4) -> Self:
        """Warn a test's caller of a blurred rope, unless deadheat itself has `given` the scores."""
        if not isinstance(given, Operand):
            for text in blurred_rope(self.x, self.y, self.rope, self.batch, self.peak):
                warnings.warn(text, stacklevel=depth)
        return self

    def ropes(self, rows: Rows) -> Array:
        """Return a column of scaled ropes, each widened by its own rounding error."""
        ropes = np.empty((self.batch.count(rows), 1))
        return np.multiply(self.floats(self.rope, rows), 1 + self.rope.rounding, out=ropes)

    def given_rope(self) -> Any:
        """Return the rope as the caller gave it."""
        if self.rope.values.ndim == 1:
            return float(self.rope.values[0])
        ropes = self.rope.values[..., 0].astype(np.float64)
        ropes.flags.writeable = False
        return ropes

    def means(self) -> Array:
        """Return each row's mean difference, positive where `x` is better."""
        step = max(1, _CHUNK // self.width)
        parts = (slice(at, at + step) for at in range(0, self.batch.size, step))
        with np.errstate(over="ignore"):
            means: Array = np.concatenate([self._mean_difference(rows)[0] for rows in parts])
            return means / self.scale

    def mean_sides(self, rows: Array) -> Array:
        """Return 1 or -1 where a row's mean difference is above or below its rope, and else 0."""
        sides = np.empty(len(rows))
        for at in range(0, len(rows), step := max(1, _CHUNK // self.width)):
            mean, error = self._mean_difference(some := rows[at : at + step])
            sides[at : at + step] = np.sign(mean) * (np.abs(mean) > error + self.ropes(some)[:, 0])
        return sides

    def _mean_difference(self, rows: Rows) -> tuple[Array, Array]:
        raise NotImplementedError

    @functools.cached_property
    def width(self) -> int:
        """The length of the longest row."""
        return int(max(self.x.values.shape[-1], (self.y or self.x).values.shape[-1]))


class PairedScores(Scores):
    """Scores that pair one to one, or their differences."""

    @classmethod
    def read(
        cls, x: Values, y: Values, rope: object, greater: object, axis: object, nan_policy: object
    ) -> Self:
        """Check the arguments of a paired test whose rope is in the scores' unit."""
        return cls.of(*pair(x, y, axis), rope, greater, nan_policy).warned(x)

    def sizes(self, least: int = 1) -> Array:
        """Count each row's complete pairs, and refuse rows with too few."""
        sizes = np.empty(self.batch.size, np.int64)
        sizes.fill(self.width)
        if self.gaps:
            x, y = (~np.isnan(o.values) for o in (self.x, self.y or self.x))
            sizes.reshape(self.batch.shape)[...] = np.einsum("...i,...i", x, y, dtype=np.int64)
        if self.gaps or self.width < least:
            self.batch.require(sizes, least, "x and y have" if self.y else "x has")
        return sizes

    def differences(self, rows: Rows, at_edge: bool = True) -> tuple[Array, Array]:
        """Return the differences, positive where `x` is better, and each one's rounding error.

        `at_edge` says whether they will be held against the rope, or only against 0.
        """
        x = self.floats(self.x, rows)
        y = None if self.y is None else self.floats(self.y, rows)
        if y is None:
            z = x if self.greater_is_better else -x
        else:
            z = x - y if self.greater_is_better else y - x
            if self.y is not None and self._wide_integers:
                lost = self._residuals(self.x, rows) - self._residuals(self.y, rows)
                z = z + (lost if self.greater_is_better else -lost)
        error = _error_of(x, y, *self._errors(rows, at_edge, aligned=True))
        if self._coarsest > FINE:
            # Narrow floats that differ as stored do differ, but on a grid their differences tie.
            narrow = _error_of(x, y, *(self.rounding(s, rows) for s in (self.x, self.y or self.x)))
            on_grid = ~((z != 0) & (np.abs(z) <= _STEP * narrow)).any(axis=1, keepdims=True)
            error = np.where(on_grid, np.maximum(error, narrow), error)
        error = self._within_the_rope(error, rows, 0.5) if at_edge else error
        count = self.batch.count(rows)
        if len(z) != count:
            return np.repeat(z, count, axis=0), np.array(
                np.broadcast_to(error, (count, z.shape[1]))
            )
        return z, error

    def operands(self, rows: Rows) -> tuple[Array, Array, float, float]:
        """Return writable tables that a kernel subtracts, better first, and their relative errors.

        Where errors are not simply relative, that is each difference less its error, against zeros.
        """
        if self.y is not None and self._is_plain:
            x, y = (
                np.require(self.floats(side, rows), None, ["C", "W"]) for side in (self.x, self.y)
            )
            own = x, y, self.x.rounding, self.y.rounding
            return own if self.greater_is_better else (y, x, own[3], own[2])
        z, error = self.differences(rows)
        return z - z.clip(-error, error), np.zeros((1, self.width)), 0.0, 0.0

    @functools.cached_property
    def _is_plain(self) -> bool:
        mixed = self.x.roundings is not None or (self.y or self.x).roundings is not None
        return not (mixed or self._coarsest > FINE or self._wide_integers or self._may_blur)

    def _mean_difference(self, rows: Rows) -> tuple[Array, Array]:
        z, error = self.differences(rows)
        return _means(z, self.gaps), _means(error, self.gaps)


class UnpairedScores(Scores):
    """Two independent samples a row, of any lengths."""

    y: Operand

    @classmethod
    def read(
        cls, x: Values, y: Values, rope: object, greater: object, axis: object, nan_policy: object
    ) -> Self:
        """Check the arguments of an unpaired test."""
        first = read("x", x, axis)
        second = align(first, read("y", y, axis), observations=False)
        return cls.of(first, second, rope, greater, nan_policy).warned(x)

    def sizes(self) -> Array:
        """Count the values of `x` and of `y` in each row, and refuse rows with none."""
        sizes = np.empty((2, self.batch.size), np.int64)
        for out, operand in zip(sizes, (self.x, self.y), strict=True):
            present = np.count_nonzero(~np.isnan(operand.values), axis=-1)
            out[:] = np.broadcast_to(present, self.batch.shape).ravel()
            self.batch.require(out, 1, f"{operand.name} has")
        return sizes

    def samples(self, rows: Rows, at_edge: bool = True) -> tuple[Array, Array]:
        """Return `[side, row, value]`, sorted and padded with NaN, and each rounding error."""
        both = np.full((2, self.batch.count(rows), self.width), np.nan)
        for out, operand in zip(both, (self.x, self.y), strict=True):
            values = self.centred(operand, self.x, rows)
            out[:, : values.shape[1]] = values
        both.sort()
        error = np.abs(both)
        for side, each in zip(error, self._errors(rows, at_edge, aligned=False), strict=True):
            side *= each if np.ndim(each) == 0 else np.max(each, axis=1, keepdims=True)
        return both, self._within_the_rope(error, rows, 0.25) if at_edge else error

    def _mean_difference(self, rows: Rows) -> tuple[Array, Array]:
        (x, y), errors = (_means(part, True) for part in self.samples(rows))
        return x - y if self.greater_is_better else y - x, errors.sum(axis=0)
