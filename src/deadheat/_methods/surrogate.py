"""A Bayesian model of a configuration's cost, with an offset for each instance.

The typical cost is linear in features of three kinds: a curve for each parameter, products of the
weightiest ones, and bumps around some configurations. Each group of features has a variance that
the evidence sets. Where that fit is of logarithms, a second one of its surprises restores the mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._base.aliases import Array

_WAVES = np.arange(3, 9, dtype=np.float32)
_PULL, _SPARSE_PULL = 1.0, 0.1
"""The weight of a family's variance in that of each of its groups, for each of the two fits."""
_MISFIT = 0.05
"""The model is taken to be off by this share of a configuration's distance from the best."""
_MOST_PAIRED, _MOST_PAIRS = 60, 350
_BUMP_WIDTH, _CATEGORY_APART = 0.7, 2.0
_FREE_OFFSETS = 100.0


class Data(NamedTuple):
    """One entry a run. `places` is `[run, parameter]`, from 0 to 1 or NaN where inactive."""

    places: Array
    instance: Array
    """Codes from 0 without gaps."""
    cost: Array
    censored: Array
    behind: Array
    """How far each configuration was thought to be from the best, in deviations of the noise."""


class _Features:
    """`sizes` has each parameter's number of categories, or 0 if it is ordered."""

    def __init__(self, sizes: Sequence[int], conditional: Array) -> None:
        self.count, kinds = len(sizes), np.array(sizes)
        self._numbers, self._gated = np.flatnonzero(kinds == 0), np.flatnonzero(conditional)
        self._owner = np.repeat(np.arange(self.count), np.where(kinds > 1, kinds, 0))
        self._size = kinds[self._owner]
        self._level = np.arange(len(self._owner)) - self._owner.searchsorted(self._owner)
        self.first = np.concatenate([self._numbers, self._owner])
        """The parameter of each feature of the first order."""
        self.plain = np.concatenate([self.first, self._numbers, self._gated])
        self._curves = np.concatenate([self.plain, self.count + self._numbers.repeat(len(_WAVES))])
        self.groups = self._curves
        self._pairs, self._bumps = np.empty((2, 0), np.intp), list[tuple[Array, Array, Array]]()
        self._scales: Array = np.empty(0, np.float32)

    def _first_order(self, places: Array) -> Array:
        own = places[:, self._owner]
        levels = (np.floor(own * self._size) == self._level) - 1 / self._size + 0 * own
        return np.nan_to_num(
            np.hstack([2 * places[:, self._numbers] - 1, levels]).astype(np.float32)
        )

    def arrange(self, weights: Array, rows: int, centres: Sequence[Array]) -> None:
        """Choose the products and the bumps, given how much each parameter matters."""
        own = np.sqrt(weights / weights.max())[self.first]
        heaviest = np.argsort(-own, kind="stable")[:_MOST_PAIRED]
        a, b = (heaviest[side] for side in np.triu_indices(len(heaviest), 1))
        size = np.where(self.first[a] == self.first[b], 0, own[a] * own[b])
        count = min(np.count_nonzero(size), 15 + rows // 5, _MOST_PAIRS)
        kept = np.argsort(-size, kind="stable")[:count]
        self._pairs, self._scales = np.array([a[kept], b[kept]]), np.sqrt(size[kept], dtype="f4")
        lengths, self._bumps = np.sqrt(own), []
        lengths[len(self._numbers) :] *= _CATEGORY_APART
        for places in centres:
            points = np.unique(self._first_order(places), axis=0)
            scale = lengths / max(_BUMP_WIDTH * (points * lengths).var(axis=0).sum(), 1e-4) ** 0.5
            near = _bumps(points * scale, points * scale) + 0.01 * np.eye(len(points))
            root = np.linalg.inv(np.linalg.cholesky(near)).T
            self._bumps.append(
                ((points * scale).astype("f4"), scale.astype("f4"), root.astype("f4"))
            )
        widths = [len(kept), *(len(own[0]) for own in self._bumps)]
        later = 2 * self.count + np.arange(len(widths)).repeat(widths)
        self.groups = np.concatenate([self._curves, later])

    def __call__(self, places: Array) -> Array:
        first, numbers = self._first_order(places), places[:, self._numbers].astype(np.float32)
        square = np.nan_to_num(1.5 * (2 * numbers - 1) ** 2 - 0.5)
        waves = np.cos(numbers[..., None] * (np.float32(np.pi) * _WAVES)) * (3 / _WAVES)
        parts = [
            first,
            square,
            np.isnan(places[:, self._gated]),
            np.nan_to_num(waves).reshape(len(places), -1),
        ]
        parts.append(first[:, self._pairs[0]] * first[:, self._pairs[1]] * self._scales)
        parts += [_bumps(first * scale, at) @ root for at, scale, root in self._bumps]
        return np.hstack(parts, dtype=np.float32)


def _bumps(points: Array, centres: Array) -> Array:
    """Return Matérn's kernel of order 3/2."""
    squares = (points**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * points @ centres.T
    apart = np.sqrt(np.clip(3 * squares, 0, 1600))
    return np.asarray((1 + apart) * np.exp(-apart))


class _Instances:
    """Weighted runs, whose instances have offsets with `spread` times the noise's variance."""

    def __init__(self, where: Array, weights: Array, spread: float) -> None:
        from scipy.sparse import csr_array

        self.where, self.totals = where, np.bincount(where, weights)
        shares = (weights / self.totals[where]).astype(np.float32)
        self.average = csr_array((shares, (where, np.arange(len(where)))))
        self._kept = 1 / (1 + self.totals * spread)  # The share of a mean that is no offset.
        self.root: Array = np.sqrt(weights).astype(np.float32)

    def _less(self, means: Array, kept: Array) -> Array:
        middle = np.average(means, axis=0, weights=self._kept * self.totals)
        return np.asarray(means - (kept * (means - middle).T).T, means.dtype)

    def whitened(self, values: Array) -> Array:
        """Return `[run, column]` as if the runs were independent and alike."""
        taken = self._less(self.average @ values, np.sqrt(self._kept))
        return np.asarray((values - taken[self.where]) * self.root[:, None])

    def offsets(self, left: Array) -> Array:
        """Return each instance's offset, given what a fit leaves."""
        return self._less(self.average @ left, self._kept)


class _Ridge:
    """A linear fit whose groups of weights have variances, as multiples of the noise's."""

    def __init__(self, families: Array, start: Array) -> None:
        self._families, self.variances = families, start.copy()
        self.noise, self.mean, self.root = 1.0, np.empty(0), np.empty((0, 0))

    def factor(self, gram: Array, groups: Array) -> None:
        """Find the root of the weights' covariance."""
        from scipy.linalg import lapack

        precision = gram + np.diag(1 / self.variances[groups] + 1e-5 * gram.diagonal())
        self.root = lapack.dtrtri(np.linalg.cholesky(precision), lower=True)[0].T

    def solve(self, x: Array, y: Array, free: float, slopes: Array | float = 0.0) -> int:
        """Fit the column of `y` with the most evidence, given the log slopes of their scales."""
        half, total = self.root.T @ (x.T @ y.astype(np.float32)), (y * y).sum(axis=0)
        noises = np.maximum(total - (half * half).sum(axis=0), 1e-6 * total + 1e-60) / free
        best = int((np.log(noises) / 2 - slopes).argmin())
        self.mean, self.noise = self.root @ half[:, best], float(noises[best])
        return best

    def learn(self, groups: Array, pull: float) -> None:
        """Take one of MacKay's steps for the variances."""
        count, families = len(self.variances), self._families
        used = 1 - (self.root**2).sum(axis=1) / self.variances[groups]
        used = np.bincount(groups, used.clip(0), count)
        size = np.bincount(groups, self.mean**2, count) / self.noise
        usual = (np.bincount(families, size) + 1e-6) / (np.bincount(families, used) + 1e-3)
        self.variances = ((size + pull * usual[families]) / (used + pull)).clip(1e-5, 1e5)

    def draw(self, count: int, spread: float, rng: np.random.Generator) -> Array:
        """Return `[weight, draw]`."""
        normal = rng.standard_normal((len(self.mean), count))
        return np.asarray(
            self.mean[:, None] + spread * self.noise**0.5 * (self.root @ normal), "f4"
        )


class Surrogate:
    """The model, which `fit` renews. Run times have a `limit`: their time-out and its penalty."""

    def __init__(
        self, sizes: Sequence[int], conditional: Array, limit: tuple[float, float] | None
    ) -> None:
        self.features, self._limit, count = _Features(sizes, conditional), limit, len(sizes)
        families = np.r_[np.repeat([0, 1], count), 2, 3, 4]
        self._typical = _Ridge(families, np.array([1, 0.02, 0.05, 0.1, 0.1])[families])
        self._surprise = _Ridge(np.zeros(count, np.intp), np.full(count, 0.01))
        self._weights, self._spread = np.ones(count), _FREE_OFFSETS
        self._origin: float | None = None
        """The costs are fitted as the logarithms of their distance from this, or as they are."""

    @property
    def noise(self) -> float:
        """The deviation of a run from its fit."""
        return float(self._typical.noise**0.5)

    def _scales(self, cost: Array) -> tuple[list[float | None], Array, Array]:
        """Return the origins to try, the costs on each scale, and each scale's mean log slope."""
        if self._limit:
            return [0.0], np.log(cost)[:, None], np.zeros(1)
        low = float(cost.min())
        step = self._unit = float(np.median(cost) - low or cost.max() - low or 1)
        origins = [
            own for own in (low - 0.05 * step, low - 0.5 * step, 0.0) if -step * 1e6 < own - low < 0
        ]
        logs = np.log(cost[:, None] - origins)
        scaled = np.c_[((cost - low) / step).clip(max=1e12), logs]
        self._low = low
        return [None, *origins], scaled, -np.r_[np.log(step), logs.mean(axis=0)]

    def _complete(self, y: Array, censored: Array, fit: Array, runs: _Instances) -> Array:
        """Replace each censored cost by its expectation."""
        from scipy.special import erfcx

        sd = self.noise / runs.root
        beyond = np.sqrt(2 / np.pi) / erfcx(((y - fit) / sd).clip(-8) / 2**0.5)
        return np.where(censored, fit + sd * beyond, y)

    def fit(self, data: Data, centres: Sequence[Array]) -> tuple[Array, Array]:
        """Fit these runs. Return how far each is behind the best by the fit, and by its cost."""
        n, ridge, features = len(data.cost), self._typical, self.features
        features.arrange(self._weights, n, centres)
        runs = _Instances(data.instance, 1 / (1 + (_MISFIT * data.behind) ** 2), self._spread)
        white = runs.whitened(x := features(data.places))
        gram, (origins, scaled, slopes) = np.float64(1) * (white.T @ white), self._scales(data.cost)
        for _ in range(2):
            ridge.factor(gram, features.groups)
            best = ridge.solve(white, runs.whitened(scaled), n - 1, slopes)
            y, self._origin = scaled[:, best], origins[best]
            for _ in range(4 if data.censored.any() else 0):
                level = x @ ridge.mean.astype(np.float32)
                fit = level + runs.offsets(y - level)[data.instance]
                y = self._complete(scaled[:, best], data.censored, fit, runs)
                ridge.solve(white, runs.whitened(y[:, None]), n - data.censored.sum() / 2)
            ridge.learn(features.groups, _PULL)
        level = x @ ridge.mean.astype(np.float32)
        self._offsets, self.best = runs.offsets(y - level), float(np.quantile(level, 0.02))
        if len(runs.totals) > 5:
            scatter = (runs.average @ (y - level)).var() / ridge.noise
            self._spread = max(scatter - (1 / runs.totals).mean(), 0.05)
        sizes = ridge.mean**2 + ridge.noise * (ridge.root**2).sum(axis=1)
        sizes = np.bincount(features.groups, sizes, features.count)[: features.count]
        self._weights = sizes + 1e-3 * sizes.max() + 1e-200
        self._fit_the_mean(data, x, level)
        return self.behind(level), (y - self._offsets[data.instance] - self.best) / self.noise

    def behind(self, level: Array) -> Array:
        """Return the distance of these typical costs from the best, in deviations of the noise."""
        return np.maximum(level - self.best, 0) / self.noise

    def _expected(self, typical: Array) -> Array:
        """Return the mean cost of a run, less the origin, given its typical one."""
        from scipy.special import ndtr

        sd = min(self.noise, 2.0)
        mean: Array = np.exp(np.minimum(typical, 600) + sd * sd / 2)
        if not self._limit:
            return mean
        z = (np.log(self._limit[0]) - typical) / sd
        return np.asarray(mean * ndtr(z - sd) + self._limit[1] * ndtr(-z))

    def _fit_the_mean(self, data: Data, x: Array, level: Array) -> None:
        """Fit what the costs hold beyond their expectation, such as rare time-outs."""
        if self._origin is None:
            return
        offsets = self._offsets[:: -(-len(self._offsets) // 200)]
        grid = self.best + np.sinh(np.linspace(-3, 3, 49))
        self._curve = grid, np.log(self._expected(grid[:, None] + offsets).mean(axis=1) + 1e-300)
        self._unit = float(self._on_curve(np.array(self.best)))
        typical, cost = level + self._offsets[data.instance], data.cost - self._origin
        expected = self._expected(typical)
        if self._limit:
            timeout, penalty = self._limit
            capped, out = data.censored & (cost < timeout), cost >= timeout
            startling = np.log(cost) > typical + 2 * self.noise
            ended = startling & ~capped & (np.log(timeout) > typical + 3 * self.noise)
            hanging = (ended & out).sum() / (ended.sum() + 2)
            cost = np.where(
                capped, expected + startling * hanging * penalty, np.where(out, penalty, cost)
            )
        root = np.minimum(self._unit / self._on_curve(level), 1) ** 0.5
        plain, ridge = self.features.plain, self._surprise
        white = x[:, : len(plain)] * root.astype(np.float32)[:, None]
        gram, y = (white.T @ white).astype(np.float64), (cost - expected) / self._unit * root
        for _ in range(3):
            ridge.factor(gram, plain)
            ridge.solve(white, y[:, None], len(y))
            ridge.learn(plain, _SPARSE_PULL)

    def _on_curve(self, level: Array) -> Array:
        return np.asarray(np.exp(np.interp(level, *self._curve) + 1e-6 * (level - self.best)))

    def draws(self, count: int, spread: float, rng: np.random.Generator) -> Array:
        """Draw the typical cost's weights, with this multiple of their posterior's spread."""
        return self._typical.draw(count, spread, rng)

    def levels(self, places: Array) -> Array:
        """Return these configurations' typical costs."""
        return np.asarray(self.features(places) @ self._typical.mean.astype(np.float32))

    def means(self, places: Array, draws: Array | None = None) -> Array:
        """Return `[configuration, draw]` of the mean cost over the instances."""
        x, second = self.features(places), self._surprise.mean
        level = np.float64(1) * (x @ (self._typical.mean[:, None] if draws is None else draws))
        if self._origin is None:
            return np.asarray(self._low + (level + self._offsets.mean()) * self._unit)
        usual, more = self._on_curve(level), x[:, : len(second)] @ second[:, None] * self._unit
        # A surprise may add any amount, but can take away only a part.
        return np.asarray(
            self._origin + usual + np.where(more > 0, more, more / (1 - 4 * more / usual))
        )

    def cutoffs(self, factor: float) -> Array:
        """Return a time on each instance, after which a run is `factor` times behind the best."""
        return np.asarray(factor * np.exp(self.best + self._offsets + self.noise))
