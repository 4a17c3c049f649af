"""Bring the state of a pickled result or estimator up to date.

A state carries the number of its format. Those of a849bea and f2c856a have none, and are told
apart by their fields. What a result has computed keeps its numbers.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

State: TypeAlias = dict[str, Any]

FORMAT = 2
_KEY = "_deadheat_format"


def stamped(state: State) -> State:
    """Return a state with the number of today's format."""
    return {**state, _KEY: FORMAT}


def upgraded(kind: type, stored: State) -> State:
    """Return the state of an object of this class, as today's code expects it."""
    state = dict(stored)
    if (number := state.pop(_KEY, 0)) > FORMAT:
        raise ValueError(
            f"This {kind.__name__} was pickled in format {number} by a later deadheat, and this "
            f"one reads up to {FORMAT}. Upgrade deadheat to open it."
        )
    for steps in (_UNNUMBERED, _FIRST)[number:]:
        for base in kind.__mro__:
            if base.__module__.startswith("deadheat.") and base.__name__ in steps:
                state = steps[base.__name__](state)
    return state


def _adding(**fields: Any) -> Callable[[State], State]:
    """Give these fields to a state that lacks them."""
    return lambda state: fields | state


def _friedman(state: State) -> State:
    import numpy as np

    from ..stats._friedman import beside_the_prior

    if "observed_rank" in state:
        return state
    rankings = state["_rankings"]
    bounds = np.array([each.summarise(state["draws"], 0.5)[4] for each in rankings])
    return state | beside_the_prior(rankings, bounds, state["_batch"])


def _results(state: State) -> State:
    return {name: own for name, own in state.items() if name not in ("aliases", "_failed_as")}


def _race(state: State) -> State:
    state.pop("_survivors", None)
    later = {"guarantee": "measured", "extra_evaluations": 0, "warnings": (), "_best_name": None}
    return later | state


def _pruner(state: State) -> State:
    """Part the rule's settings from the rule."""
    from .._engine.execution import Repeatable
    from ..workflows._race import Settings

    old = vars(state["_rule"])
    running = Repeatable(old["seed"], old["workers"], old["backend"])
    settings = Settings(old["rope"], old["risk"], old.get("bounds"), old["rho"], running)
    return {"_orders": {}} | state | {"_rule": type(state["_rule"])(settings)}


def _pairs(state: State) -> Any:
    """Build a comparison's `Pairs` from the old one's fields, and from those of the result."""
    from .._engine.execution import Repeatable
    from ..workflows._compare._pairs import Pairs
    from ..workflows._compare._prepare import Origin
    from ..workflows._compare._tests import TESTS

    old = vars(state["_pairs"])
    suite, draws = old["suite"], old["draws"]
    vars(suite).pop("aliases", None)
    # Every gap counted as a failure in its verdicts, and none in its ranking.
    vars(suite).update(failed=suite.lacking, unlisted=suite.lacking)
    if "_expanded" not in state and state["draws"]:  # It always sampled.
        draws = state["draws"]
    test = TESTS[old["test"]](
        rope=old["rope"],
        threshold=old["threshold"],
        rule="largest",
        overlap=old.get("overlap", old["rho"]),
        draws=draws,
        running=Repeatable(old["seed"], old["workers"], old["backend"]),
    )
    direction = f"{'higher' if suite.greater.all() else 'lower'} is better"
    origin = Origin(
        sources=state.pop("_sources"),
        layout=state["layout"],
        datasets=state["datasets"],
        metrics=state.pop("_metrics"),
        direction=state.pop("_direction", "")
        or ("each data set has its own direction" if suite.mixed else direction),
        quantity=state.pop("_quantity", ""),
        scale=state.pop("_scale", ""),
        missing=state["missing"],
        rope=state["rope"],
        doubts=state.pop("_doubts", ()),
    )
    return Pairs(suite, origin, test, state["baseline"], old["a"], old["b"], old["usable"])


def _compare(state: State) -> State:
    from .._base.progress import silent

    state = _adding(
        relative=False, missing="omit", rule="largest", simultaneous=False, _found_shifts=[]
    )(state)
    pairs = state["_pairs"] = _pairs(state)
    if "withheld" not in (table := state["_table"]):
        withheld = table["prior_dependent"].map({True: "prior", False: ""})
        state["_table"] = table.assign(**pairs.sizes(silent), withheld=withheld)
    if ranking := state.get("_ranking"):
        today = pairs.design.rank().table.set_index("algorithm")
        later = today[[name for name in today if name not in ranking.table]]
        state["_ranking"] = ranking._replace(table=ranking.table.join(later, on="algorithm"))
    return {key: value for key, value in state.items() if key not in ("_codes", "_expanded")}


def _pairwise(state: State) -> State:
    """Let the scores stand for the values, which were not kept."""
    return state | {"_ranks": state["_ranks"]._replace(values=state["_ranks"].scores)}


_FIRST: dict[str, Callable[[State], State]] = {
    "ConditionalTest": _adding(_warned=False),
    "OutcomesResult": lambda state: _adding(
        effective_inputs=state["n_inputs"], coverage_by_step=None
    )(state),
    "Pairwise": _pairwise,
    "RaceFeatureSelector": _adding(raced_=None),
    "ScreenSelector": _adding(given=None, ranking_=None),
}
_UNNUMBERED: dict[str, Callable[[State], State]] = {
    "CalibrationResult": _adding(rope=None, levels=None, _closeness=None),
    "CompareResult": _compare,
    "FriedmanResult": _friedman,
    "IndependenceResult": _adding(_prior="flat"),
    "RaceFeatureSelector": _adding(bounds=None, guarantee="auto", screen=None, budget=None),
    "RacePruner": _pruner,
    "RaceResult": _race,
    "RaceSearchCV": _adding(bounds=None, guarantee="auto"),
    "Results": _results,
    "SampledResult": _adding(_answers=None, _extra=None),
    "TypicalResult": _adding(rule="largest"),
    "SelectionResult": _adding(guarantee="measured", warnings=()),
}
