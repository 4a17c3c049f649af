"""Select features with any scoring function."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any, Literal

import numpy as np

from ..._base.aliases import Backend, Seed
from ..._inputs import options
from .._race import (
    Evaluate,
    Evaluator,
    Guarantee,
    Outcomes,
    Settings,
    choose_rule,
    collection,
    label,
    warn_of,
)
from ._ledger import Cell
from ._result import SelectionResult
from ._search import Search


def _screened(screen: Any, names: Sequence[Any]) -> list[int] | None:
    """Return the positions of the features that a screen keeps."""
    if screen is None:
        return None
    kept = getattr(screen, "selected", screen)
    if isinstance(kept, str) or not isinstance(kept, Iterable):
        raise TypeError(
            f"screen must be the result of screen_features, or a list of features, not {screen!r}."
        )
    places = {name: k for k, name in enumerate(names) if isinstance(name, Hashable)}
    found = set()
    for name in kept:
        if (
            not isinstance(name, Hashable)
            or isinstance(name, bool | np.bool_)
            or name not in places
        ):
            raise ValueError(
                f"screen keeps {label(name)!r}, which is not among the features. Name the "
                "features as the screened table names its columns."
            )
        found.add(places[name])
    return sorted(found)


def select_features(
    score: Evaluate,
    features: Iterable[Any],
    instances: Iterable[Any],
    *,
    direction: Literal["forward", "backward"] = "forward",
    min_features: int = 1,
    max_features: int | None = None,
    screen: Any = None,
    budget: int | None = None,
    rope: float = 0.0,
    risk: float = 0.05,
    bounds: tuple[float, float] | None = None,
    guarantee: Guarantee = "auto",
    greater_is_better: bool = True,
    folds: int | None = None,
    rho: float | None = None,
    executor: Executor | None = None,
    on_error: Literal["record", "raise"] = "record",
    progress: bool = False,
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> SelectionResult:
    """Add or remove features one at a time, with a race among the features at each step.

    A step's winner gets more instances until it is clear whether the change pays. Forward, it is
    added once it surely helps, and declined once it surely gains less than the rope. If the
    instances run out first, it is added when its gain is more than the best of that many useless
    features would be likely to show. Backward, features go while the score stays within the rope
    of the best so far.

    The choice among useless features is by Simes's test at one half. On folds it allows for only a
    quarter of their correlation. That is an empirical choice: nested models share most of their
    errors, and the full amount stops far too early on small data.

    Parameters
    ----------
    score
        `score(subset, instance)` returns a score. `subset` is a list, in the order of `features`.
    features, instances
        Any objects, such as column names and cross-validation splits.
    direction
        "forward" starts with no feature, and "backward" with all.
    min_features, max_features
        Limits on the size of the result. The empty set is scored only if `min_features` is 0.
    screen
        Only these features are tried: the result of `screen_features`, `rank_features` or
        `markov_blanket`, or a list. If the screen saw the rows that `score` tests on, the scores
        are optimistic.
    budget
        The most evaluations. A step that it cuts short is not taken.

    The other arguments are those of `race`. `risk` and its `guarantee` apply to each step's race.

    Returns
    -------
    SelectionResult
        The chosen features, and the winner of each step.

    References
    ----------
    Moore and Lee (1994), "Efficient algorithms for minimizing cross validation error".

    Examples
    --------
    >>> import numpy as np
    >>> worth = {"age": 0.3, "height": 0.0, "weight": 0.2, "shoe": 0.0}
    >>> def score(subset, seed):
    ...     noise = np.random.default_rng([seed, *"".join(subset).encode()]).normal(0, 0.02)
    ...     return sum(worth[name] for name in subset) + noise
    >>> select_features(score, worth, range(100), rope=0.02).selected
    ['age', 'weight']
    """
    evaluator = Evaluator("score", score, executor, on_error)
    settings = Settings.check(rope, risk, bounds, folds, rho, rng, workers, backend)
    rule = choose_rule(settings, guarantee)
    sign = 1 if options.flag("greater_is_better", greater_is_better) else -1
    names, cases = collection("features", features), collection("instances", instances)
    counts = Counter((isinstance(n, bool), n) for n in names if isinstance(n, str | int))
    for (_, twin), count in counts.items():
        if count > 1:
            raise ValueError(f"features has {label(twin)!r} {count} times. List each feature once.")

    def run(cells: Sequence[Cell]) -> Outcomes:
        return evaluator([([names[i] for i in subset], cases[j]) for subset, j in cells])

    search = Search(
        run,
        names,
        len(cases),
        rule,
        direction,
        min_features,
        max_features,
        sign,
        screened=_screened(screen, names),
        budget=budget,
    )
    result = search.run(progress, same_data=bool(settings.rho))
    warn_of(result.failures, result.evaluations)
    return result
