"""Where the classes that released pickles name are now."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType

MOVED = {
    "_engine.batch.Batch": "_inputs.batch.Batch",
    "_engine.categories.Categories": "_inputs.categories.Categories",
    "_engine.hierarchical.Hyperprior": "_methods.hierarchical.Hyperprior",
    "_engine.hierarchical.Model": "_methods.hierarchical.Model",
    "_engine.inputs.Operand": "_inputs.operands.Operand",
    "_engine.kendall.Concordance": "_methods.kendall.Concordance",
    "_engine.ranking.Ranking": "_methods.friedman.RankPosterior",
    "_engine.scores.PairedScores": "_inputs.scores.PairedScores",
    "_engine.scores.UnpairedScores": "_inputs.scores.UnpairedScores",
    "_engine.staircase.Staircases": "_methods.staircase.Staircases",
    "baycomp._MultiplePosterior": "baycomp._multiple.Posterior",
    "baycomp._SinglePosterior": "baycomp._single.Posterior",
    "stats._independence._Tables": "_methods.independence.Contingencies",
    "workflows._compare._leaderboard.Leaderboard": "workflows._leaderboard._ranking.Ranked",
    "workflows._compare._plan.PlanResult": "workflows._plan._run.PlanResult",
    "workflows._compare._ranking.Ranking": "workflows._leaderboard._ranking.Ranked",
    "workflows._compare._suite.Suite": "workflows._suite.Suite",
    "workflows._race._ask_tell.Task": "workflows._race._run.Task",
    "workflows._race._evaluation.AllFailedError": "workflows._race._result.AllFailedError",
    "workflows._race._rule.Rule": "workflows._race._measured.MeasuredRule",
}
_REMAINING = {"baycomp", "stats._independence"}
"""The old modules that still exist. Each sets `__getattr__ = forwarding(__name__)`."""


def forwarding(module: str) -> Callable[[str], object]:
    """Return a `__getattr__` that finds the classes that have left `module`."""

    def find(name: str) -> object:
        if not (new := MOVED.get(f"{module.removeprefix('deadheat.')}.{name}")):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        home, _, new_name = new.rpartition(".")
        return getattr(importlib.import_module(f"deadheat.{home}"), new_name)

    return find


def stand_in_for_old_modules() -> None:
    """Let `pickle` import the modules that are gone."""
    for old in {name.rpartition(".")[0] for name in MOVED} - _REMAINING:
        module = sys.modules[f"deadheat.{old}"] = ModuleType(f"deadheat.{old}")
        vars(module)["__getattr__"] = forwarding(module.__name__)
