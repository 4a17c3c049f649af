"""Set the hierarchical model up for one comparison, and run its chains.

A data set of zero variance keeps its mean and gets the variance `r²/3`. With `r = 0` it gets the
least variance of the others or, if all tie, a thousandth of `max|z|` as its deviation. If all
means are equal, the mean deviation stands in for `sd(m)`. A difference of over 10⁶⁰ times the
usual ones is refused.

The sampler mixes Gibbs and Metropolis steps on the sufficient statistics, with α and β integrated
out, and keeps every third sweep after 450 of warm-up. R-hat and effective sample sizes are
rank-normalised and agree with ArviZ's. The intervals of the `δ_i` come from at most about 4,000
draws. `prior_bounds()` reweights the draws to `(α, β) = (2, 0.01)` and `(1, 0.1)`.
"""

import functools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._base.aliases import Array
from .._engine import costs
from .._engine.blocks import spans
from .._engine.execution import Execution, load_kernels
from .._engine.threads import Work, run
from .._lanes import WIDTH
from .._lanes.tallies import RULES, winners
from . import diagnostics
from .student import Moments, student_masses

SWEEPS = 3
"""Sweeps of the sampler for each kept draw."""
_WARM_UP = 150  # draws a chain
_KEPT_DELTAS = 4000  # draws that the data sets' intervals are read from
_LEAST_SD = 1e-60  # of the largest difference; powers of a tinier one would underflow
TAIL_GRID = np.linspace(-24, 10, 1361)


class Hyperprior(NamedTuple):
    """The ranges of α and β in `ν - 1 ~ Gamma(α, rate β)`, and of each σ over the data's own."""

    alpha: tuple[float, float] = (1.0, 2.0)
    beta: tuple[float, float] = (0.01, 0.1)
    width: float = 1000.0


@functools.lru_cache(maxsize=16)
def tail_prior(alpha: tuple[float, float], beta: tuple[float, float]) -> Array:
    """Tabulate the log density of `log(ν - 1)`, with α and β integrated out."""
    from scipy.special import gammaln, logsumexp

    (a, a_weights), (b, b_weights) = (np.polynomial.legendre.leggauss(k) for k in (6, 20))
    a, b = np.interp(a, (-1, 1), alpha)[:, None], np.interp(b, (-1, 1), beta)
    u = TAIL_GRID[:, None, None]
    each = a * (np.log(b) + u) - b * np.exp(u) - gammaln(a)
    table: Array = logsumexp(each, axis=(1, 2), b=np.outer(a_weights, b_weights))
    return table


@dataclass(frozen=True)
class Model:
    """One comparison, in a form that its unit, its direction and its order do not change."""

    data: Array
    limits: Array
    rope: float
    unit: float
    """The scores' (scaled) unit in the model's, negative if the model sees them mirrored."""
    order: Array
    """The data set in each column of `data`."""
    symmetric: bool
    hyperprior: Hyperprior

    @classmethod
    def of(cls, found: Moments, sizes: Array, rho: float, hyperprior: Hyperprior) -> "Model":
        """Build the model from the data sets that have scores.

        Tied scores get the variance `rope² / 3`. With no rope they get the least variance of the
        other data sets, or a thousandth of the largest difference as their deviation.
        """
        order = np.flatnonzero(sizes)
        mean, sd, error, peaks, ropes = (values[order] for values in found)
        n, rope = sizes[order], float(ropes[0])
        mean = np.where(np.abs(mean) <= error, 0, mean)
        peak = float(np.where((sd > 0) | (mean != 0), peaks, 0).max())
        if (tied := (sd == 0) & (n > 1)).any():
            peak = max(peak, rope) or 1.0
            floor = rope / 3**0.5 or (sd[sd > 0].min() if sd.any() else peak / 1000)
            sd = np.where(tied, floor, sd)
        if max(rope, np.median(np.maximum(sd, np.abs(mean))[n > 1])) < peak * _LEAST_SD:
            raise ValueError(
                f"A difference of {peak:.3g} is over {1 / _LEAST_SD:.0e} times the usual ones, "
                "which this test cannot weigh. Cap it, or use signed_rank_test."
            )
        # Rounding to 30 bits lets percent and fractions give the chain the same numbers.
        mean, sd = _rounded(mean / peak), _rounded(np.maximum(sd / peak, _LEAST_SD))
        ours, mirrored = np.lexsort((n, sd, mean)), np.lexsort((n, sd, -mean))
        rows = [
            np.array([s * mean, sd, n])[:, at].ravel().tolist()
            for s, at in ((1, ours), (-1, mirrored))
        ]
        sign, at = (1, ours) if rows[0] >= rows[1] else (-1, mirrored)
        mean, sd, n = sign * mean[at], sd[at], n[at]
        within = float(sd[n > 1].mean())
        among = float(mean.std(ddof=1)) if np.ptp(mean) > _LEAST_SD else within
        data = np.array([mean, (n - 1) * sd**2 / (1 - rho), n, (1 + (n - 1) * rho) / n])
        bounds = 1.0, hyperprior.width * among, hyperprior.width * within
        limits = np.array([*bounds, TAIL_GRID[0], TAIL_GRID[1] - TAIL_GRID[0]])
        return cls(
            data, limits, rope / peak, sign * peak, order[at], rows[0] == rows[1], hyperprior
        )

    def _chain(self, rng: np.random.Generator, tops: Array, deltas: Array, every: int) -> Work:
        kernels = load_kernels("hierarchical")
        mean, squares, n, _ = self.data
        q, (_, most_spread, most_sd) = len(mean), self.limits[:3]
        typical = (most_sd / self.hyperprior.width) ** 2
        variance = np.where(n > 1, squares / np.maximum(n - 1, 1), typical)
        local = np.array([mean, np.minimum(variance, most_sd**2 / 2), np.ones(q), np.ones(q)])
        spread = most_spread * min(0.5, np.exp(rng.normal()) / self.hyperprior.width)
        top = np.array([np.median(mean) * rng.uniform(), spread, rng.uniform(-1, 4)])
        model = self.data, self.limits, tail_prior(*self.hyperprior[:2])
        step = max(1, min(_WARM_UP, 20_000 // (q * SWEEPS)))
        new_tops, new_deltas = np.empty((step, 3)), np.empty((step, q))
        # A sweep takes 3 normals and at most 3 exponentials a data set, and a few more if refused.
        pools = np.empty((2, int(step * SWEEPS * (3.3 * q + 12)) // WIDTH + 8, WIDTH), np.float32)
        for start in range(-step * -(-_WARM_UP // step), len(tops), step):
            kernels.refill(rng.integers(2**32, size=4, dtype=np.uint32), pools[0], pools[1])
            noise = pools[0].ravel(), pools[1].ravel(), np.zeros(2, np.int64)
            kernels.advance(model, noise, SWEEPS, (local, top), (new_tops, new_deltas))
            if start >= 0:
                numbers = np.arange(start, min(start + step, len(tops)))
                tops[numbers] = new_tops[: len(numbers)]
                kept = numbers[numbers % every == 0]
                deltas[kept // every] = new_deltas[kept - start]
            yield

    def sample(self, execution: Execution, chains: int, length: int) -> tuple[Array, Array]:
        """Return `[chain, draw, (δ0, σ0, ν)]`, and some draws of the `δ_i`, in model units."""
        q, every = self.data.shape[1], -(-chains * length // _KEPT_DELTAS)
        tops, deltas = np.empty((chains, length, 3)), np.empty((chains, -(-length // every), q))
        seeds = np.random.SeedSequence(execution.key[0].tolist()).spawn(chains)
        tasks = (
            self._chain(np.random.default_rng(seed), tops[i], deltas[i], every)
            for i, seed in enumerate(seeds)
        )
        execution.compiled(np.inf)
        seconds = chains * (length + _WARM_UP) * SWEEPS * q * costs.CHAIN_SECONDS
        run(tasks, min(chains, execution.threads(seconds)))
        tops[..., 2] = 1 + np.exp(tops[..., 2])
        return tops, deltas.reshape(-1, q)

    def theta(self, tops: Array) -> Array:
        """Return the next data set's chances of each outcome, for each draw."""
        flat = tops.reshape(-1, 3)
        theta = np.empty(flat.shape)
        for chunk in spans(len(flat), 50_000):
            centre, spread, nu = flat[chunk].T
            theta[chunk] = student_masses(nu, np.sign(self.unit) * centre, spread, self.rope)
        return theta.reshape(tops.shape)

    def tail_weights(self, nu: Array) -> Array:
        """Weigh draws as if the prior of ν had its lightest, or its heaviest, tails."""
        (low_a, high_a), (low_b, high_b), _ = self.hyperprior
        u = np.log(np.maximum(nu - 1, np.exp(TAIL_GRID[0])))
        own = np.interp(u, TAIL_GRID, tail_prior(*self.hyperprior[:2]))
        logs = np.array(
            [a * u - b * np.exp(u) - own for a, b in ((high_a, low_b), (low_a, high_b))]
        )
        weights = np.exp(logs - logs.max(axis=1, keepdims=True))
        normalised: Array = weights / weights.sum(axis=1, keepdims=True)
        return normalised


def _rounded(values: Array) -> Array:
    fraction, exponent = np.frexp(values)
    rounded: Array = np.ldexp(np.round(fraction * 2.0**30), exponent - 30)
    return rounded


class Fit(NamedTuple):
    """What the chains of one comparison say."""

    probabilities: Array
    """Rows: as fitted, with light tails, with heavy tails, and of a majority."""
    mc_error: float
    diagnostics: Array
    deltas: Array
    """Rows: posterior mean, lower and upper end."""


def outcomes(theta: Array, rule: str) -> Array:
    """Return the share that each outcome has of each draw in `theta[..., part]`."""
    won = np.stack(winners(theta[..., 0], theta[..., 1], theta[..., 2], RULES[rule]), axis=-1)
    shares: Array = won / won.sum(axis=-1, keepdims=True)
    return shares


def fit(
    model: Model, execution: Execution, chains: int, length: int, data_sets: int, rule: str
) -> Fit:
    """Run the chains, and summarise them."""
    tops, draws = model.sample(execution, chains, length)
    theta = model.theta(tops)
    shares = outcomes(theta, rule)
    flat = shares.reshape(-1, 3)
    weights = model.tail_weights(tops[..., 2].ravel())
    moved = [(flat * w[:, None]).sum(axis=0) for w in weights]
    p = np.array([flat.mean(axis=0), *moved, (theta > 0.5).mean(axis=(0, 1))])
    assessed = np.array([diagnostics.assess(tops[..., k]) for k in range(3)]).T
    # An outcome that never changes says nothing about mixing, so it borrows that of δ0.
    sizes = np.array(
        [
            diagnostics.mean_size(shares[..., k]) if 0 < p[0, k] < 1 else assessed[1, 0]
            for k in range(3)
        ]
    )
    smoothed = (p[0] * sizes + 1) / (sizes + 2)
    deltas = np.full((3, data_sets), np.nan)
    ends = np.sort(np.quantile(draws, [0.025, 0.975], axis=0) * model.unit, axis=0)
    deltas[:, model.order] = draws.mean(axis=0) * model.unit, *ends
    error = float(np.sqrt(smoothed * (1 - smoothed) / sizes).max())
    return Fit(((p + p[:, ::-1]) / 2 if model.symmetric else p).clip(0, 1), error, assessed, deltas)
