"""Call a user's function, here or on an executor, until a race stops."""

import contextlib
import math
import queue
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future, as_completed
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from ..._base.progress import Progress
from ..._inputs import options
from ._contest import Contest
from ._identity import label
from ._journal import Key, Outcome

Evaluate: TypeAlias = Callable[[Any, Any], Any]
Outcomes: TypeAlias = Generator[tuple[int, Outcome], None, None]

_T = TypeVar("_T")
_MOST_RUNNING = 10_000
_LONGEST_WAIT = 3600.0


@dataclass(frozen=True)
class Failed:
    """What the package's own evaluations return to word a failure themselves."""

    cause: str


class TroubleError(OSError):
    """What they raise if the candidate is not to blame. It ends the race, and is not recorded."""


def outcome(value: Any) -> Outcome:
    """Return a finite score, or the cause of the failure."""
    if isinstance(value, Failed):
        return value.cause
    if isinstance(value, BaseException):
        return f"{type(value).__name__}: {value}"
    try:
        if isinstance(value, str | bytes) or getattr(value, "ndim", False):
            raise TypeError
        score = float(value)
    except (TypeError, ValueError, OverflowError):
        return f"returned {label(repr(value))}, which is not a number"
    return score if math.isfinite(score) else f"returned {score}"


def attempt(evaluate: Evaluate, strict: bool, candidate: Any, instance: Any) -> Outcome:
    """Run on the worker, so that whatever a future raises is the executor's fault."""
    try:
        result = outcome(evaluate(candidate, instance))
    except Exception as error:
        if strict or isinstance(error, TroubleError):
            raise
        return outcome(error)
    if strict and isinstance(result, str):
        raise ValueError(
            f"The evaluation of {label(candidate)} on {label(instance)} {result}. Return a finite "
            'score, or pass on_error="record" to go on without this candidate.'
        )
    return result


@dataclass(frozen=True)
class _Box:
    """Keeps Dask from reading a user's object as a part of its graph.

    It may run a tuple such as `(SVC, {"C": 1})` as a task, or rebuild a container. Its own futures
    must stay in sight, since it replaces them by their values.
    """

    value: Any


def _is_dasks(value: object) -> bool:
    """Say whether this is one of Dask's own objects."""
    return type(value).__module__.partition(".")[0] in ("dask", "distributed")


def _holds_dasks(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return any(map(_holds_dasks, value.values() if type(value) is dict else value))
    return _is_dasks(value)


def _each(change: Any, value: Any) -> Any:
    if type(value) is dict:
        return {key: change(item) for key, item in value.items()}
    return type(value)(map(change, value)) if type(value) in (list, tuple) else value


def _shield(value: Any) -> Any:
    """Hide all of a value but Dask's own objects."""
    return _each(_shield, value) if _holds_dasks(value) else _Box(value)


def _call_shielded(shielded: Any) -> Any:
    """On a worker, call the function that leads a shielded list with the rest."""
    function, *arguments = _reveal(shielded)
    return function(*arguments)


def _reveal(value: Any) -> Any:
    return value.value if isinstance(value, _Box) else _each(_reveal, value)


class Evaluator:
    """The checked function, executor and `on_error` of a call."""

    def __init__(self, name: str, evaluate: Evaluate, executor: Executor | None, on_error: str):
        if not callable(evaluate):
            raise TypeError(f"{name} must be a function of two arguments, not {label(evaluate)!r}.")
        if executor is not None and not isinstance(executor, Executor):
            raise TypeError(
                f"executor must be a concurrent.futures.Executor, not {label(executor)}. For a "
                "Dask client, pass client.get_executor(pure=False)."
            )
        self.call = evaluate, options.choice("on_error", on_error, ("record", "raise")) == "raise"
        self.executor = executor

    def __call__(self, pairs: Sequence[tuple[Any, Any]]) -> Outcomes:
        """Yield each pair's position and outcome as it arrives. Closing cancels the rest."""
        if self.executor is None:
            yield from enumerate(map(self.attempt, pairs))
            return
        for first in range(0, len(pairs), _MOST_RUNNING):
            running: dict[Future[Outcome], int] = {}
            try:
                for position, pair in enumerate(pairs[first : first + _MOST_RUNNING], first):
                    running[self.submit(pair)] = position
                for future in as_completed(running):
                    yield running[future], future.result()
            finally:
                for future in running:
                    future.cancel()

    def attempt(self, pair: tuple[Any, Any]) -> Outcome:
        """Evaluate a candidate on an instance, in this thread."""
        return attempt(*self.call, *pair)

    def submit(self, pair: tuple[Any, Any]) -> "Future[Outcome]":
        """Hand one evaluation to the executor."""
        return self.send(attempt, *pair)

    def send(self, function: Callable[..., _T], *arguments: Any) -> "Future[_T]":
        """Hand the executor a function that takes the arguments of `attempt`, or more."""
        assert self.executor is not None
        if _is_dasks(self.executor):
            return self.executor.submit(_call_shielded, _shield([function, *self.call, *arguments]))
        return self.executor.submit(function, *self.call, *arguments)


def slots(lookahead: object, executor: Executor | None) -> int:
    """Return how many evaluations to keep running by looking ahead.

    Executors have no public way to tell their size. These are the attributes that Python's own
    pools and Dask's keep it in.
    """
    if not isinstance(lookahead, bool):
        return options.whole("lookahead", lookahead, 0, _MOST_RUNNING)
    if not lookahead or executor is None:
        return 0
    size = getattr(executor, "_max_workers", None)
    if _is_dasks(executor) and (client := getattr(executor, "_client", None)):
        size = sum(client.nthreads().values())
    if not isinstance(size, int) or size < 1:
        raise ValueError(
            f"lookahead=True cannot tell how many workers this {type(executor).__name__} has. "
            "Pass their number, as in lookahead=16."
        )
    return size


def drive(contest: Contest, evaluator: Evaluator, slots: int, progress: Progress) -> None:
    """Run the race to its end, and close it."""
    with contextlib.closing(contest):
        contest.show(progress)
        if evaluator.executor is None:
            while key := contest.take():
                contest.record(key, evaluator.attempt(contest.pair(key)))
                contest.show(progress)
        else:
            _Submitted(contest, evaluator, slots).run(progress)


class _Submitted:
    """The evaluations that are with the executor."""

    def __init__(self, contest: Contest, evaluator: Evaluator, slots: int) -> None:
        self._contest, self._evaluator, self._slots = contest, evaluator, slots
        self._running: dict[Future[Outcome], Key] = {}
        self._finished: queue.SimpleQueue[Future[Outcome]] = queue.SimpleQueue()
        self._errors: dict[Key, Exception] = {}
        """Those of early evaluations wait, since the serial race might never meet them."""

    def run(self, progress: Progress) -> None:
        contest = self._contest
        try:
            while (seconds := contest.seconds_left()) > 0 and not contest.field.stopped:
                if self._finished.empty() and self._submit():
                    continue
                if not contest.field.stopped:
                    with contextlib.suppress(queue.Empty):
                        self._collect(self._finished.get(timeout=min(seconds, _LONGEST_WAIT)))
                contest.show(progress)
        except (Exception, KeyboardInterrupt):
            # Scores that have arrived were paid for: let the journal have them before leaving.
            for future, key in self._running.items():
                if not future.cancel() and future.done() and future.exception() is None:
                    with contextlib.suppress(ValueError):
                        contest.record(key, future.result())
            raise
        finally:
            for future in self._running:
                future.cancel()

    def _submit(self) -> bool:
        contest, busy = self._contest, len(self._running)
        key = contest.take() if busy < _MOST_RUNNING else None
        if key is None and busy < self._slots:
            key = contest.take_early()
        if key is not None:
            future = self._evaluator.submit(contest.pair(key))
            self._running[future] = key
            future.add_done_callback(self._finished.put)
        return key is not None

    def _collect(self, future: "Future[Outcome]") -> None:
        contest, key = self._contest, self._running.pop(future)
        needed = contest.is_open(key)
        try:
            outcome = future.result()
            if not needed:
                contest.admit(outcome, key)
        except Exception as error:
            if needed:
                raise
            self._errors[key] = error
            return
        contest.record(key, outcome)
        for due in filter(contest.is_open, self._errors):
            raise self._errors[due]
