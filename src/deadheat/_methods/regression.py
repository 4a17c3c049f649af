"""What the given columns explain of other columns, all without missing values.

A column that they explain well is mostly misfit once a spline is taken from its ranks, and that
misfit resembles the target's. So a sum, a difference, a product or a ratio of given columns is
fitted on its own scale, where the fit is exact.
"""

import functools
import itertools

import numpy as np

from .._base.aliases import Array
from .._lanes import association as layout
from .design import ROUNDING, Design, Terms, inverse_root
from .ranks import Ranks

_FEW_LEVELS, _MOST_TERMS = 64, 2000
_ROWS_A_COMBINATION = 20
_WELL_EXPLAINED = 0.5
_NEARLY_AS_GOOD, _TIED_NOISE = 1.05, 0.002
_INTERACTING = 3
"""Up to this many given numbers, the regressions have their products too."""
_EXACT = 1e-12
_UNCLIPPED = 0.9


def squares(rows: Array) -> Array:
    """Return each row's sum of squares."""
    result: Array = np.einsum("ij,ij->i", rows, rows)
    return result


def _products(rows: Array | list[Array]) -> list[Array]:
    pairs = itertools.combinations(rows, 2) if len(rows) <= _INTERACTING else ()
    return [a * b for a, b in pairs]


def _factors(given: Ranks, groups: Terms | None) -> tuple[list[Terms], Terms | None]:
    """Return the factors that become terms, and the strata. No category is merged with another."""
    n = given.codes.shape[1]
    factors = [Terms.factor(codes) for codes in given.codes[given.discrete()]]
    if len(factors) > 1:
        every = functools.reduce(Terms.crossed, factors)
        if every.width * _ROWS_A_COMBINATION <= n and (not groups or every.width <= _MOST_TERMS):
            factors = [every]
    factors.sort(key=lambda each: each.width)
    strata = groups
    if strata is None and factors and factors[-1].width > _FEW_LEVELS:
        strata = factors.pop()
    while sum(each.width for each in factors) > _MOST_TERMS:
        strata = factors.pop() if strata is None else strata.crossed(factors.pop())
    return factors, strata


class _Straight:
    """Straight fits to the given numbers, or to the logarithms of their sizes."""

    def __init__(self, values: Array, factors: Design, logarithms: bool) -> None:
        self._factors, self._logarithms = factors, logarithms
        terms, usable = self._scaled(values)
        self._negative, terms = values[usable] < 0, terms[usable]
        terms -= terms.mean(axis=1, keepdims=True)
        if not logarithms:
            terms = np.vstack([terms, *_products(terms)])
        self._terms = factors.less(terms)
        self._root = inverse_root(self._terms @ self._terms.T, squares(terms))
        self.free = factors.free - self._root.shape[1]

    def _scaled(self, values: Array) -> tuple[Array, Array]:
        with np.errstate(divide="ignore"):
            scaled = np.log(np.abs(values)) if self._logarithms else values
        usable = np.abs(scaled).max(axis=1, initial=0) < 1e70
        return np.where(usable[:, None], scaled, 0), usable

    def _slopes(self, rows: Array) -> Array:
        slopes: Array = (rows @ self._terms.T @ self._root) @ self._root.T
        return slopes

    def less(self, rows: Array) -> Array:
        """Return what the fit leaves of these rows."""
        for _ in range(2):  # The second pass takes out the first one's rounding.
            rows = self._factors.less(rows)
            rows = rows - self._slopes(rows) @ self._terms
        return rows

    def fit(self, values: Array) -> tuple[Array, Array, Array]:
        """Return the fits, which are 0 where this scale does not suit, the rest, and if exact."""
        scaled, usable = self._scaled(values)
        rest = self.less(scaled)
        exact = usable & (np.abs(rest).max(axis=1) <= _EXACT * np.abs(scaled).max(axis=1))
        fits = scaled - rest
        if self._logarithms:
            negative, odd = values < 0, self._slopes(scaled).round() % 2
            signs = (odd @ self._negative + negative) % 2
            exact &= np.ptp(signs, axis=1) * np.ptp(negative.view(np.int8), axis=1) == 0
            side = np.sign(values[:, :1]) * (negative == negative[:, :1]).all(axis=1, keepdims=True)
            fits, rest = fits * side, rest * side
        return fits, rest, exact


class Regression:
    """A spline of each given column, and of the fits to some guides.

    The latter follow a curved link, such as that of a binary target.
    """

    def __init__(self, given: Ranks, guides: Array, groups: Terms | None = None) -> None:
        self._given, self.n = given, given.codes.shape[1]
        terms, strata = _factors(given, groups)
        numbers = list(itertools.compress(given.scores, ~given.discrete()))
        terms += map(Terms.line, [*numbers, *_products(numbers)])
        self.design = Design(terms, strata, self.n)
        if groups is not None:
            self.additive = self.design
        if len(given.levels) > 1 and terms and len(guides):
            fits = (guides - self.design.less(guides)).round(9)
            del self.design  # It may be large.
            self.design = Design([*terms, *map(Terms.line, fits)], strata, self.n)

    @functools.cached_property
    def _straight(self) -> list[_Straight]:
        given = self._given
        factors = Design(*_factors(given, None), self.n)
        return [_Straight(given.values[~given.nominal], factors, logs) for logs in (False, True)]

    def _missed(self, scores: Array, fits: Array, free: int) -> Array:
        """Return how far the fits' order is from the scores', for each degree of freedom."""
        own, centred = Ranks.of_numbers(fits).scores, scores - scores.mean(axis=1, keepdims=True)
        r = np.einsum("ij,ij->i", own, centred) / np.sqrt(squares(own) * squares(centred) + 1e-300)
        missed: Array = (1 - r) / max(free, 1)
        return missed

    def _straighten(self, x: Ranks, left: Array) -> tuple[Array, Array, Array]:
        """Return which columns a straight fit suits at least as well, and their two scores."""
        best = _NEARLY_AS_GOOD * self._missed(x.scores, x.scores - left, self.design.free)
        best += _TIED_NOISE / self.n
        better, trend, bend = np.zeros(len(best), bool), np.zeros_like(left), np.zeros_like(left)
        for straight in self._straight:
            fits, rest, exact = straight.fit(x.values)
            missed = np.where(exact, -1, self._missed(x.scores, fits, straight.free))
            own = missed < best
            fits, rest, best = fits[own], rest[own], np.minimum(best, missed)
            rest -= np.median(rest, axis=1, keepdims=True)
            edge = np.quantile(np.abs(rest), _UNCLIPPED, axis=1, keepdims=True)
            edge = np.where(edge > 0, edge, np.abs(rest).max(axis=1, keepdims=True) + 1e-300)
            rest = straight.less((rest / edge).clip(-1, 1)) * ~exact[own, None]
            side = np.sign(fits - np.median(fits, axis=1, keepdims=True))
            better[own], trend[own], bend[own] = True, rest, side * rest
        return better, trend, bend

    def scores(self, x: Ranks) -> tuple[Array, Array, Array]:
        """Return `[trend or bend, column, row]`, what is left of that, and the bends' views."""
        bends, views = x.bends()
        scores = np.stack([x.scores, bends])
        rows = scores.reshape(-1, self.n)
        left = self.design.less(rows)
        total = squares(rows) - self.n * rows.mean(axis=1) ** 2
        well = squares(left) / max(self.design.free, 1) < (1 - _WELL_EXPLAINED) * total / self.n
        left = left.reshape(scores.shape)
        doubted = well.reshape(2, -1).any(axis=0) & (views != layout.PLAIN)
        doubted &= squares(left[0]) > ROUNDING * self.n
        if doubted.any() and not self._given.discrete().all():
            columns = np.flatnonzero(doubted)
            better, trend, bend = self._straighten(x.take(columns), left[0, columns])
            columns = columns[better]
            for k, own in enumerate((trend[better], bend[better])):
                scores[k, columns], left[k, columns] = own, self.design.less(own)
            views[columns] = layout.U_SHAPE
        return scores, left, views

    def target(self, y: Ranks, every: bool = False) -> tuple[Array, Array]:
        """Return the target's terms, and what is left of them."""
        if y.nominal[0]:
            terms = y.terms(0, every)
            return terms, self.design.less(terms)
        scores, left, _ = self.scores(y)
        return scores[0], left[0]
