"""How often outcomes fall below and between predicted quantiles, against how often they should.

An outcome that equals a quantile may count on either side. Every count here takes the side that
favours the model, which keeps the tests' level for any ties.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ..._base.aliases import Array
from ..._inputs import options
from ..._methods.dependence import Effect

DECISIONS = "close enough", "not close enough", "undecided"
_MOST_LEVELS = 1000


def read_levels(levels: Any, columns: int) -> tuple[Array, Array]:
    """Return the levels in ascending order, and the columns in that order."""
    if isinstance(levels, str) or np.ndim(levels) != 1:
        raise TypeError(f"levels must be a list such as [0.1, 0.5, 0.9], not {levels!r:.40}.")
    if len(levels) != columns or columns > _MOST_LEVELS:
        raise ValueError(
            f"There are {len(levels):,} levels for {columns:,} columns of quantiles. Give one "
            f"level for each column, and at most {_MOST_LEVELS:,}."
        )
    values = np.array([options.between("A level (a share, as 0.9)", v, 0, 1) for v in levels])
    if len(set(values.tolist())) < columns:
        raise ValueError("A level is repeated. Give each column its own.")
    return np.sort(values), np.argsort(values)


def bridge(levels: Array) -> Array:
    """Return the covariance of the shares below these quantiles, times the sample's size."""
    covariance: Array = np.minimum.outer(levels, levels) * (1 - np.maximum.outer(levels, levels))
    return covariance


def clopper_pearson(k: Array | int, n: Array | int) -> tuple[Array, Array]:
    """Return the 95% interval for a share of which `k` in `n` were seen. Neither need be whole."""
    from scipy.special import betaincinv

    lower = np.where(k > 0, betaincinv(np.maximum(k, 1e-3), n - k + 1, 0.025), 0)
    return lower, np.where(k < n, betaincinv(k + 1, np.maximum(n - k, 1e-3), 0.975), 1)


def central(levels: Array) -> tuple[Array, Array]:
    """Return the ends of the central intervals, narrowest first; or else of the outermost one."""
    lower, upper = np.nonzero(np.triu(np.abs(np.add.outer(levels, levels) - 1) < 1e-9, 1))
    if len(lower) or len(levels) == 1:
        return lower[::-1], upper[::-1]
    return np.array([0]), np.array([len(levels) - 1])


class Closeness(NamedTuple):
    """The p-values of the claims that some error exceeds the rope, and that none does."""

    outside: float
    inside: float

    def decision(self, threshold: object) -> str:
        """Return one of DECISIONS."""
        risk = 1 - options.threshold("threshold", threshold)
        return DECISIONS[1 if self.inside < risk else 0 if self.outside < risk else 2]

    def sentence(self, rope: float, what: str = "coverage") -> str:
        """Word the decision at 0.95."""
        claims = f"no {what} is off", f"some {what} is off", "more inputs must show if any is off"
        decision = self.decision(0.95)
        claim = claims[DECISIONS.index(decision)]
        return f"{decision.capitalize()}: {claim} by more than {100 * rope:g} points."


def decide(closeness: Closeness | None, threshold: object) -> str:
    """Answer `decision()`, which needs a rope."""
    if closeness is None:
        raise ValueError("decision() needs a rope. Pass one, such as rope=0.02, or read `passed`.")
    return closeness.decision(threshold)


class Claims(NamedTuple):
    """Shares that a model predicts, and the least and most of `n` seen, all `[group, claim]`."""

    nominal: Array
    least: Array
    most: Array
    n: Array
    effect: Effect

    def _at_least(self, k: Array, p: Array) -> Array:
        """Return the binomial's upper tail for any `p`, among as many rows as these are worth."""
        from scipy.special import betainc

        own, rest = k / self.effect.factor, (self.n - k) / self.effect.factor
        tail = np.where(k > 0, betainc(np.maximum(own, 1e-9), rest + 1, np.clip(p, 0, 1)), 1.0)
        result: Array = self.effect.tail(tail)
        return result

    def pvalues(self, rope: float = 0.0) -> Array:
        """Test each group for a share that is off by more than the rope, by Bonferroni."""
        over = self._at_least(self.least, self.nominal + rope)
        under = self._at_least(self.n - self.most, 1 - self.nominal + rope)
        p: Array = np.minimum(np.minimum(over, under).min(axis=1) * 2 * over.shape[1], 1)
        return p

    def outside(self, rope: float) -> float:
        """Test for every error being within the rope, which takes no correction."""
        nominal = self.nominal
        over = self._at_least(self.n - self.least, 1 - nominal - rope) * (nominal + rope < 1)
        return float(
            np.maximum(over, self._at_least(self.most, nominal - rope) * (nominal > rope)).max()
        )

    def errors(self) -> Array:
        """Return the shares seen less the nominal ones."""
        shares = np.clip(self.nominal, self.least / self.n, self.most / self.n)
        errors: Array = shares - self.nominal
        return errors

    def table(self) -> dict[str, Array]:
        """Return each claim's level, and the share that it covers with a 95% interval."""
        factor = self.effect.widened()
        lower, upper = clopper_pearson(self.most / factor, self.n / factor)
        level = np.broadcast_to(self.nominal, lower.shape).round(9)
        return {"level": level, "coverage": self.most / self.n, "lower": lower, "upper": upper}


def closeness(claims: list[Claims], rope: float) -> Closeness:
    """Test both ways over all the groups of these claims."""
    p = np.concatenate([each.pvalues(rope) for each in claims])
    return Closeness(max(each.outside(rope) for each in claims), min(float(p.min()) * len(p), 1.0))


@dataclass(frozen=True)
class Counts:
    """For each group, of `n` outcomes, those `[group, level]` below a quantile and not above it."""

    levels: Array
    below: Array
    through: Array
    n: Array
    """A column."""
    effects: tuple[Effect, Effect] = (Effect(), Effect())
    """Of dependence: on any share, and on that of a central interval. Arrays are columns."""

    @classmethod
    def of(cls, levels: Array, cells: tuple[Array, Array], groups: Array | None = None) -> Self:
        """Count outcomes, given the quantiles below each and those not above it."""
        width = len(levels) + 1
        count, first = (1, 0) if groups is None else (int(groups.max()) + 1, groups * width)
        sums = [
            np.bincount(first + cell, minlength=count * width).reshape(count, width).cumsum(axis=1)
            for cell in cells[: 1 + (cells[0] is not cells[1])]
        ]
        return cls(levels, sums[-1][:, :-1], sums[0][:, :-1], sums[0][:, -1:])

    def take(self, groups: Array | list[int]) -> Self:
        """Return some of the groups, as if their outcomes were independent."""
        return type(self)(self.levels, self.below[groups], self.through[groups], self.n[groups])

    @classmethod
    def stacked(cls, parts: list[Self]) -> Self:
        """Make one group of each of these."""
        arrays = (
            np.vstack([getattr(c, name) for c in parts]) for name in ("below", "through", "n")
        )
        first, second = np.array([each.effects for each in parts]).transpose(1, 2, 0)[..., None]
        below, through, n = arrays
        return cls(parts[0].levels, below, through, n, (Effect(*first), Effect(*second)))

    def total(self, related: bool = False) -> Self:
        """Add the groups up. If they are `related`, their errors may be one and the same."""
        below, through, n = (
            a.sum(axis=0, keepdims=True) for a in (self.below, self.through, self.n)
        )
        if not related:
            return type(self)(self.levels, below, through, n)
        first, second = (
            Effect(np.sqrt(own.factor * self.n).sum() ** 2 / n.item(), np.min(own.freedom))
            for own in self.effects
        )
        return type(self)(self.levels, below, through, n, (first, second))

    def claims(self) -> Claims:
        """Return what each quantile, and then each interval, should cover."""
        lower, upper = central(self.levels)
        inner = np.maximum(self.below[:, upper] - self.through[:, lower], 0)
        outer = self.through[:, upper] - self.below[:, lower]
        nominal = np.append(self.levels, self.levels[upper] - self.levels[lower])
        even = np.abs(self.levels[upper] + self.levels[lower] - 1) < 1e-9
        even = np.append(np.zeros(len(self.levels), bool), even)
        effect = Effect(*(np.where(even, b, a) for a, b in zip(*self.effects, strict=True)))
        least, most = np.hstack([self.below, inner]), np.hstack([self.through, outer])
        return Claims(nominal, least, most, self.n, effect)

    def pvalues(self) -> Array:
        """Test each group for a coverage that is off."""
        return self.claims().pvalues()

    def errors(self) -> Array:
        """Return `[group, claim]`: the share covered less the nominal one, levels first."""
        return self.claims().errors()

    def intervals(self) -> dict[str, Array]:
        """Return `[group, interval]` for each central interval, or for a lone quantile.

        If any outcome lies exactly on an end, `on_an_end` has the share that do.
        """
        claims, shown = self.claims(), slice(len(self.levels) if len(self.levels) > 1 else 0, None)
        table = claims.table()
        if (claims.most > claims.least).any():
            table["on_an_end"] = (claims.most - claims.least) / self.n
        return {name: values[:, shown] for name, values in table.items()}

    def evidence(self) -> Array:
        """Return each group's evidence for `_diagnosis.diagnose`.

        On a normal scale, a shift adds to the shares below the quantiles, and a stretch multiplies
        them. What a straight line leaves over is shape.
        """
        from scipy.special import ndtri

        t, z = self.levels, ndtri(self.levels)
        shares = (t + self.errors()[:, : len(t)]) * self.n
        seen = ndtri((shares + t / 2) / (self.n + 0.5)) - z
        density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        noise = bridge(t) / np.outer(density, density)
        weights = 1 / np.diag(noise) / (1 / np.diag(noise)).sum()
        line = np.column_stack([np.ones(len(t)), z * (len(t) > 1)])
        fit = np.linalg.pinv(line * np.sqrt(weights)[:, None]) * np.sqrt(weights)
        rest = np.sqrt(weights)[:, None] * (np.eye(len(t)) - line @ fit)
        shift, stretch = fit @ seen.T
        variances, left = np.diag(fit @ noise @ fit.T).repeat(2), rest @ noise @ rest.T
        scale = np.maximum(1 + stretch, 0.05)
        spread = 2 * (scale - 1) / (scale + 1)
        shift = shift / np.maximum(scale, 1)
        sides = np.maximum([shift, -shift, spread, -spread], 0).T ** 2
        faults = np.column_stack(
            [sides, ((rest @ seen.T) ** 2).sum(axis=0) / np.maximum(scale, 1) ** 2]
        )
        worth = [self.n / self.effects[k].factor for k in (0, 0, 1, 1, 0)]
        excess = faults - np.append(variances / 2, np.trace(left)) / np.hstack(worth)
        variance = np.append(1.25 * variances**2, 2 * (left**2).sum()) / np.hstack(worth) ** 2
        return np.stack([np.stack([excess, variance], axis=1)] * 2, axis=1)
