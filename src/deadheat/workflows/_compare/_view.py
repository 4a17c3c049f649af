"""A comparison as its report and its figures see it: best first, and from the leader's side."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.progress import Progress, silent
from ..._methods.verdicts import UNDECIDED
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
