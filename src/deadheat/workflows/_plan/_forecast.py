"""The chance of a verdict after more data, by running the test on simulated futures."""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple, Self

import numpy as np

from ..._base.aliases import Array
from ..._engine import costs
from ..._engine.blocks import spans
from ..._engine.execution import Repeatable
from ..._methods import futures
from ..._methods.verdicts import BETTER, BY_MANY, EQUIVALENT, UNDECIDED, WORSE
from ...stats._comparison import ComparisonResult, verdicts

_MOST_SIMULATED = 512
"""Past this many observations, a mean is as good as normal, and only means are drawn."""

Sample = Callable[[np.random.Generator, int, int], tuple[Array, Array | None]]
"""Takes the rows and how many more observations, and returns `x` and `y`, old and new."""


def quick(test: Callable[..., ComparisonResult], rule: str, threshold: float) -> Any:
    """Return a sampled test on ranks as a forecast calls it, thousands of times."""
    if rule == "shift":
        return functools.partial(test, method="expand")
    return functools.partial(test, rule=rule, stop_at=threshold)


def _after(seen: Array, new: Array) -> Array:
    return np.hstack([np.broadcast_to(seen, (len(new), len(seen))), new])


def _paired(x: Array, y: Array, span: float, alone: bool) -> Sample:
    """Continue the differences. With `alone`, the test sees nothing else."""
    z = x - y
    reach = float(np.abs(z).max()) or span

    def sample(generator: np.random.Generator, rows: int, more: int) -> tuple[Array, Array | None]:
        new, like = futures.predicted(generator, z, (-reach, reach), rows, more)
        if alone:
            return _after(z, new), None
        return _after(x, np.where(new == z[like], x[like], y[like] + new)), _after(y, y[like])

    return sample


def _unpaired(x: Array, y: Array) -> Sample:
    reach = min(x.min(), y.min()), max(x.max(), y.max())

    def sample(generator: np.random.Generator, rows: int, more: int) -> tuple[Array, Array | None]:
        new = [futures.predicted(generator, side, reach, rows, more)[0] for side in (x, y)]
        return _after(x, new[0]), _after(y, new[1])

    return sample


def _by_cluster(z: Array, clusters: Array) -> Array:
    """Return one value a cluster, with the mean of `z` and that cluster's influence on it."""
    own = np.unique(clusters, return_inverse=True)[1]
    totals = np.bincount(own, z - z.mean())
    values: Array = z.mean() + totals * len(totals) / len(z)
    return values


def _unit(x: Array, y: Array) -> float:
    """Return a power of two in which no sum of these scores overflows."""
    return float(np.ldexp(1.0, np.frexp(max(np.abs(x).max(), np.abs(y).max()))[1] - 1))


class Seen(NamedTuple):
    """What is known of a pair, in a unit of its own, and how its scores may go on."""

    n: int
    rope: float
    sample: Sample
    moments: tuple[float, float]
    """The mean and the standard deviation of a difference."""
    span: float
    """The largest possible difference."""

    @classmethod
    def paired(
        cls, x: Array, y: Array, rope: float, alone: bool = False, clusters: Array | None = None
    ) -> Self | None:
        """Continue paired scores, or `alone` their differences, if there are two or more."""
        kept = ~np.isnan(x) & ~np.isnan(y)
        if kept.sum() < 2:
            return None
        unit = _unit(x[kept], y[kept])
        x, y = x[kept] / unit, y[kept] / unit
        span = float(np.ptp(np.append(x, y))) or 1.0
        if clusters is not None:
            x = _by_cluster(x - y, clusters[kept])
            y, span = 0 * x, max(span, np.abs(x).max())
        if len(z := x - y) < 2:
            return None
        moments = float(z.mean()), float(z.std(ddof=1))
        return cls(len(z), rope / unit, _paired(x, y, span, alone), moments, span)

    @classmethod
    def unpaired(cls, x: Array, y: Array, rope: float) -> Self | None:
        """Continue two samples, if each has two or more scores."""
        x, y = x[~np.isnan(x)], y[~np.isnan(y)]
        if (n := min(len(x), len(y))) < 2:
            return None
        unit = _unit(x, y)
        x, y = x / unit, y / unit
        moments = float(x.mean() - y.mean()), float(np.hypot(x.std(ddof=1), y.std(ddof=1)))
        return cls(n, rope / unit, _unpaired(x, y), moments, float(np.ptp(np.append(x, y))) or 1.0)


@dataclass(frozen=True, kw_only=True)
class Forecast:
    """A test with its settings, and the futures to run it on."""

    test: str
    function: Callable[..., ComparisonResult]
    unit: str
    """What the sizes count."""
    threshold: float
    running: Repeatable
    seen: Seen
    each: str = ""
    """What follows a size in a sentence, if each algorithm needs that many."""
    caveat: str = ""
    """What follows the chance in a sentence."""
    tails: Callable[[Array, Array, float], Array] | None = None
    """Among many pairs, the p-values of `x` beating `y` at a rope, which a winner needs too."""
    level: float = 1.0
    """What those must not exceed."""

    @property
    def most(self) -> int:
        """The largest size that is worth trying unasked."""
        return 4096

    def is_quick(self, more: int) -> bool:
        """Say whether the work does not grow with the observations."""
        return False

    def _result(self, x: Array, y: Array | None, **settings: Any) -> ComparisonResult:
        return self.function(x, y, **settings)

    def _codes(self, generator: np.random.Generator, rows: int, more: int) -> Array:
        """Return the verdicts on so many futures."""
        settings = self.running.arguments | {"rng": 0, "rope": self.seen.rope, "nan_policy": "omit"}
        found = []
        for part in spans(rows, costs.BATCH_VALUES // (self.seen.n + more)):
            x, y = self.seen.sample(generator, part.stop - part.start, more)
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                codes = verdicts(self._result(x, y, **settings), self.threshold)
            y = 0 * x if y is None else y
            for win, ahead, behind in (BETTER, x, y), (WORSE, y, x):
                if self.tails and (won := np.flatnonzero(codes == win)).size:
                    tails = self.tails(ahead[won], behind[won], self.seen.rope)
                    codes[won[tails > self.level]] = BY_MANY
            found.append(codes)
        return np.concatenate(found)

    def chances(self, more: int, rows: int) -> Array:
        """Return the shares of futures that end as better, equivalent and worse."""
        codes = self._codes(np.random.default_rng([self.running.seed, more]), rows, more)
        return np.bincount(codes, minlength=UNDECIDED)[:UNDECIDED] / len(codes)


@dataclass(frozen=True, kw_only=True)
class MeanForecast(Forecast):
    """A test of the mean, whose large futures need only their means to be drawn."""

    rho: float | None = None
    """The correlation between folds, or None for items, whose prior lies at the scores' ends."""

    @property
    def most(self) -> int:
        return 2**24

    def is_quick(self, more: int) -> bool:
        return self.seen.n + more > _MOST_SIMULATED and self.seen.n != 2

    def _result(self, x: Array, y: Array | None, **settings: Any) -> ComparisonResult:
        if y is not None:
            return self.function(x, y, **settings)
        bounds = -self.seen.span, self.seen.span
        return self.function(x.clip(*bounds), None, bounds=bounds, **settings)

    def _codes(self, generator: np.random.Generator, rows: int, more: int) -> Array:
        if not self.is_quick(more):
            return super()._codes(generator, rows, more)
        n, rope, _, (mean, sd), span = self.seen
        total, rho, count = n + more, self.rho or 0.0, 20 * rows
        doubt = np.sqrt(1 / more + (1 / n if n else 0))
        noise = generator.standard_t(n - 1, count) if n else generator.normal(size=count)
        means = mean + more / total * sd * doubt * noise
        sway = 0.5 * span / total if self.rho is None else 0.0
        error = sd * np.sqrt(1 / total + rho / (1 - rho))
        codes = futures.large_sample_codes(means, error, sway, rope, self.threshold)
        if self.tails:
            weak = np.abs(means) - rope < error * NormalDist().inv_cdf(1 - self.level)
            codes[weak & (codes != EQUIVALENT)] = BY_MANY
        return codes
