"""A comparison as its report and its figures see it: best first, and from the leader's side."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.progress import Progress, silent
from ..._methods.verdicts import UNDECIDED, VERDICTS
from .._leaderboard import Design, Ranked
from ._pairs import DIFFERENCE, Pairs, decided

MOST_SHOWN = 60
"""The algorithms in a figure, or in the table of scores."""


class Rivals(NamedTuple):
    """The pairs that the baseline is in, or else the leader, with the best rival first."""

    reference: int
    rows: Array
    rivals: Array
    codes: Array
    """Each rival's verdict against the reference."""


_OPEN = np.array(["worse or equivalent", "", "better or equivalent", "undecided"], object)
"""The verdict on an open pair, by the outcome that is ruled out."""


def mirrored(codes: Array) -> Array:
    """Return verdicts as the other side of the pair sees them."""
    return np.where(codes < UNDECIDED, 2 - codes, codes)


@dataclass(frozen=True)
class View:
    """The tested pairs with their ranking. The costly parts are functions, which remember."""

    pairs: Pairs
    table: pd.DataFrame
    ranking: Ranked
    leaderboard: Callable[[], Ranked]
    flips: Callable[[Array, Progress], pd.DataFrame]
    shifts: Callable[[Array, Progress], pd.DataFrame]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    draws: int

    @property
    def names(self) -> tuple[str, ...]:
        """The algorithms, in order of first appearance."""
        return self.pairs.suite.algorithms

    @property
    def design(self) -> Design:
        """What the suite is ranked by."""
        return self.pairs.design

    @functools.cached_property
    def codes(self) -> Array:
        """Each pair's verdict."""
        return decided(self.table)

    @functools.cached_property
    def places(self) -> Array:
        """Each algorithm's place in the ranking, from 0."""
        order = pd.Index(self.ranking.table["algorithm"])
        return np.asarray(order.get_indexer(pd.Index(self.names)))

    def sizes(self, rows: Array) -> tuple[Array, str]:
        """Return `[pair, (size, lower, upper)]` of what the verdicts are about, and its name."""
        if (shifts := self.shifts(rows, silent)).shape[1]:
            return shifts.to_numpy(copy=True), "typical"
        return self.table[list(DIFFERENCE)].to_numpy()[rows], "mean"

    def leading(self, most: int) -> Array:
        """Return all the pairs if they are few, or else the leader's with its nearest rivals."""
        if len(self.table) <= most:
            return np.arange(len(self.table))
        return self.rivals().rows[:most]

    def first_pair(self) -> tuple[int, int]:
        """Return the leader, and the baseline or else the runner-up."""
        first, second = np.argsort(self.places)[:2].tolist()
        base = int(self.pairs.b[0])
        return first, second if self.pairs.baseline is None or base == first else base

    def rivals(self) -> Rivals:
        """Return the pairs of the baseline, or else of the leader."""
        a, b = self.pairs.a, self.pairs.b
        reference = int(self.places.argmin() if self.pairs.baseline is None else b[0])
        rows = np.flatnonzero((a == reference) | (b == reference))
        rows = rows[np.argsort(self.places[a[rows] + b[rows] - reference])]
        codes = np.where(a[rows] == reference, mirrored(self.codes[rows]), self.codes[rows])
        return Rivals(reference, rows, a[rows] + b[rows] - reference, codes)

    def rival_sizes(self, some: slice | Array) -> tuple[Array, str]:
        """Return `sizes` for some of the rivals, as their scores less or over the reference's.

        Where the data sets' directions differ, a larger size is a better one.
        """
        found, suite = self.rivals(), self.pairs.suite
        sizes, kind = self.sizes(rows := found.rows[some])
        turned = (self.pairs.b[rows] == found.rivals[some]) == suite.greater.any()
        sizes[turned] = -sizes[turned][:, [0, 2, 1]]
        return np.exp(sizes.clip(-700, 700)) if suite.relative else sizes + 0.0, kind

    @functools.cached_property
    def rival_verdicts(self) -> Array:
        """Each rival's verdict in words. An open one says what is known."""
        reference, rows, _, codes = self.rivals()
        impossible = self.pairs.ruled_out(self.table, rows)
        impossible = np.where(self.pairs.a[rows] == reference, mirrored(impossible), impossible)
        words = np.where(codes == UNDECIDED, _OPEN[impossible], VERDICTS[codes])
        return np.where(self.pairs.usable[rows], words, "not tested")
