"""Rank a suite's algorithms, and give their aggregates with intervals."""

from ._board import leaderboard
from ._ranking import DataSets, Design, Folds, Items, Ranked, Runs
from ._weights import comparable

__all__ = ["DataSets", "Design", "Folds", "Items", "Ranked", "Runs", "comparable", "leaderboard"]
