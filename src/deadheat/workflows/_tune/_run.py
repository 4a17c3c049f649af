"""The `tune` function: search, race, check."""

import contextlib
import inspect
import math
import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..._base.aliases import Array, Seed
from ..._base.progress import Progress, bar
from ..._base.words import counted, option
from ..._engine.execution import Repeatable
from ..._inputs import options
from .._race import Evaluator, Failure, Terms, collection, slots, warn_of
from .._space import read_configurations, read_space
from . import _final
from ._plan import CHECK, Plan
from ._result import TuneResult, gain_interval
from ._runs import Runs
from ._search import Search

if TYPE_CHECKING:
    import pandas as pd

_MOST_FINALISTS, _RUNS_A_FINALIST = 6, 120


def _changes(plan: Plan, search: Search, winner: Array) -> "pd.DataFrame":
    """Estimate the loss from setting each parameter back, with those that this activates."""
    import pandas as pd

    space, rows = plan.space, list[tuple[Any, ...]]()
    if plan.default is not None:
        ours, theirs = space.places(np.array([winner, plan.default]))
        changed = np.flatnonzero(~np.isnan(winner + plan.default) & (winner != plan.default))
        genes = np.tile(
            np.nan_to_num(np.where(np.isnan(ours), theirs, ours), nan=0.5), (len(changed) + 1, 1)
        )
        genes[np.arange(len(changed)), changed] = theirs[changed]
        _, places, allowed = space.realise(genes)
        means = search.model.means(places)[:, 0]
        drawn = search.model.means(places, search.model.draws(200, 1, plan.rng("changes")))
        losses = np.where(allowed, [means - means[-1], (drawn - drawn[-1]).std(axis=1)], np.nan)
        for k, loss, error in zip(changed, *losses, strict=False):
            own = space.dimensions[k]
            rows.append(
                (
                    own.name,
                    own.value(plan.default[k].item()),
                    own.value(winner[k].item()),
                    loss,
                    error,
                )
            )
    frame = pd.DataFrame(
        rows, columns=["parameter", "default", "winner", "loss", "error"], dtype=object
    )
    frame = frame.astype({"loss": float, "error": float})
    return frame.sort_values("loss", ascending=False, ignore_index=True)


def _history(plan: Plan, runs: Runs, search: Search, default: Any) -> "pd.DataFrame":
    import pandas as pd

    started, done = runs.started, [runs.done[k] for k in range(runs.known)]
    rows = np.array([run.row for run in started])
    parts = np.array_split(plan.space.places(rows), -(-len(rows) // 2000))
    scores = np.array([math.nan if isinstance(own.outcome, str) else own.outcome for own in done])
    own = plan.space.configuration
    return pd.DataFrame(
        {
            "stage": [run.stage for run in started],
            "instance": [run.case.instance for run in started],
            "seed": [run.case.seed for run in started],
            "score": scores,
            "seconds": [each.seconds for each in done],
            "censored": scores >= [run.cutoff for run in started],
            "estimate": -plan.terms.sign * np.vstack([*map(search.model.means, parts)])[:, 0],
            "configuration": [
                default if k == 0 and default else own(row) for k, row in enumerate(rows)
            ],
        }
    )


def _judged(plan: Plan, check: _final.Check) -> tuple[str, str]:
    """Return the verdict and its sentence."""
    gains, rope = check.costs[0] - check.costs[1], plan.rope
    lower, upper = gain_interval(gains, check.widest, 1 - plan.risk)
    verdict, words = "undecided", "may be better or worse than"
    if lower > rope or upper < -rope:
        verdict = "better" if lower > rope else "worse"
        words = f"is {verdict} than"
    elif -rope <= lower and upper <= rope:
        verdict, words = "equivalent", "is equivalent to"
    elif lower >= -rope or upper <= rope:
        words = f"is {'better' if lower >= -rope else 'worse'} than or equivalent to"
    theirs, ours = -plan.terms.sign * check.costs.mean(axis=1)
    fresh = counted(len(gains), "fresh seed" if plan.checks_on_seeds else "fresh instance")
    return verdict, (
        f"The winner {words} the default. On {fresh} it scored {ours:.4g} against {theirs:.4g}, a "
        f"gain of {gains.mean():.3g} ({100 * (1 - plan.risk):g}% interval: {lower:.3g} to "
        f"{upper:.3g})."
    )


def run_plan(
    plan: Plan,
    evaluator: Evaluator,
    journal: str | os.PathLike[str] | None,
    progress: Progress,
    about: dict[str, Any] | None = None,
    text: Callable[[dict[str, Any]], str] = repr,
) -> TuneResult:
    """Tune. `about` holds facts that a journal must match, and `text` spells a configuration."""
    space, workers, check = plan.space, 1, None
    with contextlib.suppress(ValueError):  # An executor need not tell its size.
        workers = slots(True, evaluator.executor)
    with contextlib.closing(Runs(plan, evaluator, journal, about or {}, progress)) as runs:
        search, shares = Search(plan, runs, workers), plan.shares(_MOST_FINALISTS)
        search.run(shares[0])
        rows = search.finalists(min(2 + runs.known // _RUNS_A_FINALIST, _MOST_FINALISTS) + 1)
        if plan.default is not None and len(rows) > 1:
            rows = rows[[row.tobytes() != plan.default.tobytes() for row in rows]]
        order, raced = _final.race(plan, runs, search, rows[: max(len(rows) - 1, 1)], shares[1])
        if plan.default is not None and plan.available(CHECK):
            check = _final.check(plan, runs, search, rows[order[0]], raced)
    best = winner = space.configuration(rows[order[0]])
    default = None if plan.default is None else space.configuration(plan.default)
    verdict, gains = None, np.empty(0) if check is None else check.costs[0] - check.costs[1]
    summary = f"This is the best configuration found. Pass a {option('default')} to learn its gain."
    if check and default is not None:
        verdict, summary = _judged(plan, check)
        best = default if gains.mean() < 0 else winner
        summary += " Keep the default:" if best is default else " The winner is:"
    elif default is not None:
        summary = (
            "This is the best configuration found. It was not checked against the default, for "
            "want of fresh runs. Give more instances, seeds or budget."
        )
    history = _history(plan, runs, search, default)
    return TuneResult(
        best=best,
        verdict=verdict,
        gain=float(gains.mean()) if check else None,
        evaluations=len(history),
        seconds=None if math.isnan(runs.seconds) else runs.seconds,
        winner=winner,
        default=default,
        summary=summary,
        notes=tuple(plan.notes),
        failures=[
            Failure(
                candidate=history.configuration[k],
                instance=runs.started[k].case.instance,
                cause=own.outcome,
            )
            for k, own in sorted(runs.done.items())
            if isinstance(own.outcome, str)
        ],
        changes=_changes(plan, search, rows[order[0]]),
        history=history,
        _gains=gains,
        _widest=check.widest if check else 0.0,
        _sign=plan.terms.sign,
        _text=text(best),
    )


def _takes(function: Any, name: str) -> bool:
    try:
        return name in list(inspect.signature(function).parameters)[2:]
    except (TypeError, ValueError):
        return False


def tune(
    evaluate: Callable[..., Any],
    space: Any,
    instances: Iterable[Any],
    *,
    budget: int | None = None,
    seconds: float | None = None,
    default: Mapping[str, Any] | None = None,
    start: Iterable[Mapping[str, Any]] | str | os.PathLike[str] = (),
    forbidden: Any = (),
    greater_is_better: bool | None = None,
    timeout: float | None = None,
    penalty: float | None = None,
    test_instances: Iterable[Any] | None = None,
    rope: float = 0.0,
    risk: float = 0.05,
    executor: Executor | None = None,
    journal: str | os.PathLike[str] | None = None,
    on_error: Literal["record", "raise"] = "record",
    progress: bool = False,
    rng: Seed = None,
) -> TuneResult:
    """Search a space of parameters for the configuration with the best mean score.

    A model of the scores, with the instances' effects taken out, proposes configurations that each
    run once. The finalists then race on shared instances, and the winner meets the `default` on
    instances or seeds that the search never saw.

    Parameters
    ----------
    evaluate
        `evaluate(configuration, instance)` gets a dict of the active parameters, and returns a
        score, or a score and its seconds. If it has a parameter `seed`, that gets a whole number.
        If it has one named `cutoff`, that gets the seconds after which the run should give up.
    space
        A dict from names to ranges `(low, high)`, `(low, high, "log")`, lists of choices, fixed
        values or `Parameter` objects. Or ConfigSpace's own object, or the path of irace's file.
    instances
        Any objects. They are shuffled, and used again when they run out.
    budget, seconds
        The most runs, and about the most time of all runs together. Pass one or both.
    default
        The configuration to beat.
    start
        Configurations to try first, or the path of irace's file of them.
    forbidden
        A list of combinations, each a dict, an expression or a function of the configuration.
    greater_is_better
        Pass False for losses. It is True unless there is a `timeout`.
    timeout
        The scores are run times with this limit. A run that reaches its `cutoff` returns that.
    penalty
        The score of a failure or a time-out. By default a time-out scores its length, and a
        failure a little worse than any score.
    test_instances
        Those for the check, which otherwise holds out up to a third of the `instances`.
    rope, risk
        The gain that does not matter, and the most chance of a wrong verdict.
    executor, journal, on_error, progress
        As in `race`.
    rng
        The seed of the search, which is 0 by default.

    Returns
    -------
    TuneResult
        The best configuration, its gain with a verdict, and every run.

    Examples
    --------
    >>> def evaluate(configuration, instance):
    ...     noise = np.random.default_rng([instance, configuration["depth"]]).normal()
    ...     return noise - abs(configuration["depth"] - 12)
    >>> result = tune(evaluate, {"depth": (1, 30)}, range(200), budget=300, default={"depth": 6})
    >>> result.best, result.verdict
    ({'depth': 12}, 'better')
    """
    evaluator = Evaluator("evaluate", evaluate, executor, on_error)
    read, notes = read_space(space, forbidden), list[str]()
    if isinstance(start, str | os.PathLike):
        rows = read_configurations(os.fspath(start), read, notes)
    else:
        given = [start] if isinstance(start, Mapping) else start
        rows = [read.row(own, f"start[{k}]", notes) for k, own in enumerate(given)]
    greater = timeout is None if greater_is_better is None else greater_is_better
    plan = Plan(
        space=read,
        instances=collection("instances", instances),
        test_instances=()
        if test_instances is None
        else collection("test_instances", test_instances),
        default=None if default is None else read.row(default, "default", notes),
        start=rows,
        terms=Terms.check(greater, budget, penalty),
        seconds=seconds,
        timeout=timeout,
        seeded=_takes(evaluate, "seed"),
        capped=timeout is not None and _takes(evaluate, "cutoff"),
        rope=rope,
        risk=risk,
        seed=Repeatable.check(0 if rng is None else rng).seed,
        notes=notes,
    )
    with bar(options.flag("progress", progress)) as shown:
        result = run_plan(plan, evaluator, journal, shown)
    if penalty is None:
        warn_of(result.failures, result.evaluations)
    return result
