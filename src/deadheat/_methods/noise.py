"""The noise in each benchmark's difference: that of its runs, and the drift between processes.

From ten benchmarks on, their variances are pulled towards the usual one, as Smyth does. With one
process a side, the drift is what the spread of their leads has beyond their own noise, by the
median absolute deviation. Other benchmarks lend at most 15 degrees of freedom, because real drift
has heavy tails.
"""

from typing import NamedTuple, Self

import numpy as np

from .._base.aliases import Array

MANY = 10
"""From this many benchmarks on, their spread says something about the noise of each."""
_MOST_BORROWED = 15.0
"""The degrees of freedom that other benchmarks can lend, since real drift has heavy tails."""
MOST_UNSEEN = 0.05
"""The most that a process is taken to drift, where nothing shows how much it does."""
_MAD_WORTH = 0.37  # a median absolute deviation's efficiency
_MAD_SCALE = 1.4826


def _deviation(values: Array) -> Array:
    """Return each row's standard deviation as its median absolute deviation shows it."""
    centred = values - np.nanmedian(values, axis=-1, keepdims=True)
    found: Array = _MAD_SCALE * np.nanmedian(np.abs(centred), axis=-1)
    return found


def _squares(values: Array) -> tuple[Array, Array, Array]:
    """Return each row's count, its mean, and its sum of squares about that."""
    mean = np.nanmean(values, axis=1)
    squares = np.nansum((values - mean[:, None]) ** 2, axis=1)
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    return np.count_nonzero(~np.isnan(values), axis=1), mean, squares * varies


def _moderated(variance: Array, df: Array) -> tuple[Array, Array]:
    """Pull each variance towards the usual one, the more the better they agree, as Smyth does."""
    from scipy.special import digamma, polygamma

    usable = variance > 0
    if usable.sum() < MANY:
        return variance, df
    half = df[usable] / 2
    logs = np.log(variance[usable]) - digamma(half) + np.log(half)
    excess = logs.var(ddof=1) - polygamma(1, half).mean()
    lent = min(2 / max(excess, 1e-9) + 1, _MOST_BORROWED)
    usual = np.exp(logs.mean() + digamma(lent / 2) - np.log(lent / 2))
    return (variance * df + usual * lent) / (df + lent), df + lent


class Leads(NamedTuple):
    """A Student for each benchmark's lead of `x` over `y`. Where `df` is 0 the noise is unknown."""

    mean: Array
    variance: Array
    df: Array

    @classmethod
    def of_runs(cls, x: Array, y: Array, paired: bool, rho: float) -> Self:
        """Take the runs in `[benchmark, run]` as independent, or as overlapping by `rho`."""
        if paired:
            n, mean, squares = _squares(x - y)
            share, df = 1 / n + rho / (1 - rho), n - 1.0
            variance = squares / np.maximum(df, 1)
        else:
            (n, ours, our_squares), (m, theirs, their_squares) = _squares(x), _squares(y)
            mean, share, df = ours - theirs, 1 / n + 1 / m, n + m - 2.0
            # Welch's test, unless one side is a single run, which borrows the other's variance.
            pooled = (our_squares + their_squares) / np.maximum(df, 1)
            a, b = our_squares / np.maximum(n - 1, 1) / n, their_squares / np.maximum(m - 1, 1) / m
            welch = (np.minimum(n, m) > 1) & (n != m) & (pooled > 0)
            variance = np.where(welch, (a + b) / share, pooled)
            df = np.where(welch, _combined(a, n - 1, b, m - 1), df)
        known = df > 0
        variance[known], df[known] = _moderated(variance[known], df[known])
        return cls(mean, variance * share, df)

    def with_spread(self) -> Self:
        """Add what the spread over many benchmarks shows, and their own runs do not explain."""
        drift = max(float(_deviation(self.mean)) ** 2 - float(np.median(self.variance)), 0.0)
        return self._plus(drift, min(_MAD_WORTH * (len(self.mean) - 1), _MOST_BORROWED))

    def with_usual_run(self, x: Array, y: Array) -> Self:
        """Add a drift as large as a run's noise, up to a limit, where nothing shows the drift."""
        ours, theirs = (np.minimum(_deviation(logs), MOST_UNSEEN) for logs in (x, y))
        found = self._plus(ours**2 + theirs**2, self.df.clip(1, _MOST_BORROWED))
        return found._replace(df=found.df * (self.df > 0))

    def _plus(self, variance: Array | float, df: Array | float) -> Self:
        both = np.where(self.df > 0, _combined(self.variance, self.df, variance, df), df)
        return self._replace(variance=self.variance + variance, df=both)

    def below(self, edges: Array) -> Array:
        """Return the chance that each lead is below its edge; a half where the noise is unknown."""
        from scipy.special import stdtr

        error = np.sqrt(self.variance)
        distance = (edges - self.mean) / np.where(error > 0, error, 1)
        chances = np.where(error > 0, stdtr(np.maximum(self.df, 1), distance), distance > 0)
        return np.where(self.df > 0, chances, 0.5)

    def margin(self, threshold: float) -> Array:
        """Return how far below its mean each lead may lie, at this threshold."""
        from scipy.special import stdtrit

        found: Array = np.sqrt(self.variance) * stdtrit(np.maximum(self.df, 1), threshold)
        return found


def _combined(a: Array, a_df: Array, b: Array | float, b_df: Array | float) -> Array:
    """Return Satterthwaite's degrees of freedom for a sum of two variances."""
    share = np.where(a + b > 0, a / np.where(a + b > 0, a + b, 1), 1)
    df: Array = 1 / (share**2 / np.maximum(a_df, 1) + (1 - share) ** 2 / np.maximum(b_df, 1))
    return df
