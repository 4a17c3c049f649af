"""Rank a suite's algorithms, and give their aggregates with intervals."""

from ._board import leaderboard
from ._ranking import AS_WORST, DataSets, Design, Folds, Items, Ranked, RunMeans, Runs
from ._weights import comparable

__all__ = [
    "AS_WORST",
    "DataSets",
    "Design",
    "Folds",
    "Items",
    "Ranked",
    "RunMeans",
    "Runs",
    "comparable",
    "leaderboard",
]
