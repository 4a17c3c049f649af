"""The two ways to race: `race` runs the evaluations, and `Race` hands them out."""

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any, Literal, Self, TypeAlias

from ..._base.aliases import Backend, Seed
from ..._base.progress import bar
from ..._inputs import options
from ._contest import Contest, finish
from ._executors import Evaluate, Evaluator, drive, outcome, slots
from ._identity import label
from ._measured import MeasuredRule
from ._proven import ProvenRule
from ._result import RaceResult, warn, warn_of
from ._rules import Rule
from ._seen import SeenRule
from ._settings import Settings, Terms

Guarantee: TypeAlias = Literal["auto", "proven", "measured"]


def choose_rule(settings: Settings, guarantee: object) -> Rule:
    """Return the rule that gives this guarantee."""
    options.choice("guarantee", guarantee, ("auto", "proven", "measured"))
    if guarantee == "proven" and settings.rho:
        raise ValueError(
            'guarantee="proven" needs independent instances, and folds are not independent. Race '
            "on splits that are each drawn afresh, such as those of ShuffleSplit, without folds or "
            'rho; or pass guarantee="measured".'
        )
    if guarantee == "measured" or settings.rho:
        return MeasuredRule(settings)
    if guarantee == "proven" or settings.bounds:
        return ProvenRule(settings)
    return SeenRule(settings)


def race(
    evaluate: Evaluate,
    candidates: Iterable[Any],
    instances: Iterable[Any],
    *,
    rope: float = 0.0,
    risk: float = 0.05,
    bounds: tuple[float, float] | None = None,
    guarantee: Guarantee = "auto",
    greater_is_better: bool = True,
    folds: int | None = None,
    rho: float | None = None,
    budget: int | None = None,
    max_time: float | None = None,
    penalty: float | None = None,
    executor: Executor | None = None,
    lookahead: bool | int = False,
    journal: str | os.PathLike[str] | None = None,
    names: Iterable[str] | None = None,
    instance_names: Iterable[str] | None = None,
    on_error: Literal["record", "raise"] = "record",
    progress: bool = False,
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> RaceResult:
    """Find the best candidate, and stop evaluating the others as soon as they have lost.

    All candidates meet the instances in the order given, so shuffle a sorted list. At each look,
    the candidate with the best mean leads, and any other is dropped if it is sure enough not to
    beat the leader by more than the rope. That allows for scores as far apart as any seen so far,
    and candidates come back when that range grows. With `bounds`, the chance of losing the best
    mean is proven to be at most `risk`.

    Parameters
    ----------
    evaluate
        `evaluate(candidate, instance)` returns a score.
    candidates, instances
        Any objects, such as settings and seeds.
    rope
        Differences up to this size do not matter. In the scores' unit.
    risk
        The accepted chance of dropping a candidate that beats every other by more than the rope.
    bounds
        The lowest and the highest possible score. A score outside them is an error.
    guarantee
        "auto" races means, over the `bounds` or else over the range seen. Folds get the "measured"
        rule. That one goes by typical scores, so rare, huge ones mislead it, and with a rope of 0
        and over two candidates it guards only leads of two standard errors. "proven" without
        `bounds` goes by typical scores too, and keeps to `risk` for symmetric differences.
    greater_is_better
        Pass False for losses.
    folds, rho
        Pass one if the instances are cross-validation splits, as for `correlated_t_test`.
    budget
        The most evaluations to spend.
    max_time
        The seconds after which no evaluation is started, or waited for on an executor.
    penalty
        The score of an evaluation that fails. Its candidate then stays in the race. It counts as
        seen from the start.
    executor
        Any `concurrent.futures.Executor`. It does not change the result, and is not shut down.
    lookahead
        Start the likely next evaluations on the executor's idle workers. It changes no verdict.
        Pass True, or the number of workers.
    journal
        A JSON Lines file that receives each score. The same call resumes from it.
    names, instance_names
        One string for each candidate or instance. A journal then goes by these alone.
    on_error
        With "record", a candidate whose evaluation raises or is not finite leaves the race, with
        a warning at the end; an instance on which all fail is skipped. "raise" ends the race.
    progress
        Show a progress bar on standard error.
    rng, workers, backend
        For the tests, as in `signed_rank_test`. Without `rng` the seed is fixed.

    Returns
    -------
    RaceResult
        The best candidate, the other survivors, and when and why each of the rest left.

    References
    ----------
    Maron and Moore (1993), "Hoeffding races"; Birattari, Stützle, Paquete and Varrentrapp (2002),
    "A racing algorithm for configuring metaheuristics"; Waudby-Smith and Ramdas (2024),
    "Estimating means of bounded random variables by betting".

    Examples
    --------
    >>> import numpy as np
    >>> def evaluate(step, seed):
    ...     return np.random.default_rng([step, seed]).normal(-abs(step - 3), 0.5)
    >>> result = race(evaluate, range(8), range(100), rope=0.1)
    >>> result.best, result.stopped
    (3, 'one survivor')
    """
    evaluator = Evaluator("evaluate", evaluate, executor, on_error)
    options.flag("progress", progress)
    settings = Settings.check(rope, risk, bounds, folds, rho, rng, workers, backend)
    rule = choose_rule(settings, guarantee)
    terms = Terms.check(greater_is_better, budget, penalty, max_time)
    if penalty is not None and on_error == "raise":
        raise ValueError(
            'penalty scores a failure, and on_error="raise" ends on one. Pass only one.'
        )
    busy = slots(lookahead, executor)
    contest = Contest(candidates, instances, rule, terms, journal, names, instance_names)
    with bar(progress) as shown:
        drive(contest, evaluator, busy, shown)
    result = finish(contest)
    if penalty is None:
        warn_of(result.failures, result.evaluations)
    warn(result.warnings)
    return result


@dataclass(frozen=True, eq=False, slots=True)
class Task:
    """One evaluation to do. `key` holds the positions of its candidate and its instance."""

    candidate: Any
    instance: Any
    key: tuple[int, int]


class Race:
    """A race whose evaluations you run yourself. The arguments are those of `race`.

    It goes in rounds. `ask` hands out the round's tasks, `tell` takes their scores in any order,
    and the last score of a round brings the next look. Call it from one thread at a time. With a
    `journal`, use it in a `with` block or `close` it if you leave before it is `done`.

    Examples
    --------
    >>> contest = Race([1, 2, 3], range(100))
    >>> while not contest.done:
    ...     for task in contest.ask():
    ...         contest.tell(task, task.candidate + task.instance % 7)
    >>> contest.result().survivors
    [3]
    """

    def __init__(
        self,
        candidates: Iterable[Any],
        instances: Iterable[Any],
        *,
        rope: float = 0.0,
        risk: float = 0.05,
        bounds: tuple[float, float] | None = None,
        guarantee: Guarantee = "auto",
        greater_is_better: bool = True,
        folds: int | None = None,
        rho: float | None = None,
        budget: int | None = None,
        max_time: float | None = None,
        penalty: float | None = None,
        lookahead: bool = False,
        journal: str | os.PathLike[str] | None = None,
        names: Iterable[str] | None = None,
        instance_names: Iterable[str] | None = None,
        rng: Seed = None,
        workers: int | None = None,
        backend: Backend = "auto",
    ) -> None:
        settings = Settings.check(rope, risk, bounds, folds, rho, rng, workers, backend)
        rule = choose_rule(settings, guarantee)
        terms = Terms.check(greater_is_better, budget, penalty, max_time)
        self._lookahead = options.flag("lookahead", lookahead)
        self._contest = Contest(candidates, instances, rule, terms, journal, names, instance_names)

    @property
    def done(self) -> bool:
        """Whether the race has stopped."""
        self._contest.seconds_left()
        return self._contest.field.stopped is not None

    @property
    def pending(self) -> list[Task]:
        """The round's tasks that have no score yet, asked for or not, to resend lost ones."""
        return [Task(*self._contest.pair(key), key) for key in self._contest.open()]

    def ask(self, n: int | None = None) -> list[Task]:
        """Hand out at most `n` new tasks: none if the round only waits, or if the race is done.

        With `lookahead`, tasks that later rounds are likely to need make up the number `n`.
        """
        limit = None if n is None else options.whole("n", n, 0, 2**62)
        keys = list(islice(iter(self._contest.take, None), limit))
        if self._lookahead and limit:
            keys += islice(iter(self._contest.take_early, None), limit - len(keys))
        return [Task(*self._contest.pair(key), key) for key in keys]

    def tell(self, task: Task | tuple[int, int], score: Any) -> None:
        """Record the score of a task, or of its `key`. An exception or NaN records a failure."""
        key: Any = task.key if isinstance(task, Task) else task
        if not isinstance(key, tuple | list) or len(key) != 2:
            raise TypeError(f"task must come from ask(), or be its key, not {label(task)!r}.")
        whole = all(isinstance(at, Real) and at % 1 == 0 for at in key)
        if not whole or not self._contest.expects((int(key[0]), int(key[1]))):
            raise ValueError(
                f"The task {tuple(key)} is not pending: it has its score, or is not of this round."
            )
        self._contest.record((int(key[0]), int(key[1])), outcome(score))

    def result(self) -> RaceResult:
        """Return the result once the race is done, or raise if every candidate failed."""
        result = finish(self._contest)
        warn(result.warnings)
        return result

    def close(self) -> None:
        """Release the journal. A race that is done has closed itself."""
        self._contest.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        contest, field = self._contest, self._contest.field
        state = f"stopped: {field.stopped}" if self.done else f"{contest.waiting} pending"
        racing = f"{len(field.racing)} of {len(field.seen)} racing"
        return f"Race({racing}, {contest.told} evaluations, {state})"
