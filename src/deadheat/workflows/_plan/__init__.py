"""Forecast how many observations a verdict will take: after some, or before any."""

from ._forecast import Forecast, MeanForecast, Seen, quick
from ._run import CHANCE, FUTURES, PlanResult, for_pair, in_brief, plan

__all__ = [
    "CHANCE",
    "FUTURES",
    "Forecast",
    "MeanForecast",
    "PlanResult",
    "Seen",
    "for_pair",
    "in_brief",
    "plan",
    "quick",
]
