"""Start runs here or on an executor, journal them, and keep count of what they cost."""

import json
import math
import os
import threading
import time
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._base.progress import Progress
from .._race import Evaluator, Header, JournalFile, Outcome, Roster, attempt, spell
from ._plan import SEARCH, STAGES, Case, Plan

_POLL_SECONDS = 0.2
_MEASURABLE = 1e-6


class Run(NamedTuple):
    """A configuration on a case, to be ended after `cutoff` seconds."""

    stage: str
    row: Array
    case: Case
    cutoff: float = math.inf

    def key(self, number: int) -> Any:
        """Identify it in a journal. The search takes whatever ran in its place before."""
        return number if self.stage == SEARCH else (self.stage, _entries(self.row), self.case)


class Done(NamedTuple):
    """What came of a run. `seconds` is NaN if only the clock could tell, and nobody needs it."""

    outcome: Outcome
    seconds: float


def _entries(row: Array) -> tuple[float | None, ...]:
    return tuple(own if own == own else None for own in row.tolist())


def _perform(
    evaluate: Any, strict: bool, configuration: Any, instance: Any, keywords: Any, cutoff: float
) -> tuple[Outcome, float | None, float]:
    """On a worker, return the outcome, the seconds that it reports, and those that it took."""
    reported, start = None, time.perf_counter()

    def scored(*arguments: Any) -> Any:
        nonlocal reported
        value = evaluate(*arguments, **keywords)
        if isinstance(value, tuple) and len(value) == 2:
            value, reported = value[0], float(value[1])
        return cutoff if isinstance(value, float) and value == math.inf else value

    return attempt(scored, strict, configuration, instance), reported, time.perf_counter() - start


class _Header(Header):
    KIND, VERSION = "tuning", 1


class _Journal(JournalFile):
    def __init__(self, path: str | os.PathLike[str], plan: Plan, about: dict[str, Any]) -> None:
        self.recorded: dict[Any, tuple[Run, Done]] = {}
        self._plan, space = plan, plan.space
        every = [
            f"{own.name}: {spell(list(own.choices)) if own.choices else own}"
            + (f" if {own.when.text}" if own.when else "")
            for own in space.dimensions
        ]
        given = [*plan.start, *([] if plan.default is None else [plan.default])]
        settings = {
            "space": [*every, *(f"not {rule.text}" for rule in space.forbidden)],
            "default": plan.default is not None,
            "test_instances": len(plan.test_instances),
            "budget": plan.terms.budget,
            "seconds": plan.seconds,
            "timeout": plan.timeout,
            "greater_is_better": plan.terms.sign > 0,
            "seeds": plan.seeded,
            "rng": plan.seed,
        }
        instances = (
            [*plan.instances, *plan.test_instances] if plan.test_instances else plan.instances
        )
        rosters = Roster([space.configuration(row) for row in given], None), Roster(instances, None)
        super().__init__(path, _Header(*rosters, settings | about))

    def append(self, number: int, run: Run, done: Done) -> None:
        entry = {
            "run": number,
            "stage": run.stage,
            "values": _entries(run.row),
            **run.case._asdict(),
        }
        entry |= {"cutoff": run.cutoff, "seconds": done.seconds}
        entry["error" if isinstance(done.outcome, str) else "score"] = done.outcome
        kept = {k: v for k, v in entry.items() if not isinstance(v, float) or math.isfinite(v)}
        self.add_line(json.dumps(kept, separators=(",", ":")))

    def _read(self, entry: Any) -> bool:
        try:
            row = np.array(entry["values"], np.float64).reshape(len(self._plan.space.names))
            case = Case(int(entry["instance"]), int(entry["seed"]))
            run = Run(
                STAGES[STAGES.index(entry["stage"])], row, case, float(entry.get("cutoff", "inf"))
            )
            outcome = str(entry["error"]) if "error" in entry else float(entry["score"])
            self._plan.instance(case.instance), self._plan.space.configuration(row)
            done = Done(outcome, float(entry.get("seconds", "nan")))
            self.recorded.setdefault(run.key(int(entry["run"])), (run, done))
        except (KeyError, IndexError, TypeError, ValueError):
            return False
        return True


class Runs:
    """Every run in the order of its start. The first `known` have ended, and are counted."""

    def __init__(
        self,
        plan: Plan,
        evaluator: Evaluator,
        journal: str | os.PathLike[str] | None,
        about: dict[str, Any],
        progress: Progress,
    ) -> None:
        self._plan, self._evaluator, self._progress = plan, evaluator, progress
        self._journal = None if journal is None else _Journal(journal, plan, about)
        self.started: list[Run] = []
        self.done: dict[int, Done] = {}
        self.known, self.seconds, self._all_seconds = 0, 0.0, 0.0
        self._running: dict[int, Future[Any]] = {}
        self._changed = threading.Condition()
        self._error: BaseException | None = None
        self._closed = False

    def start(self, run: Run) -> None:
        """Start a run, unless the journal has it."""
        plan, number = self._plan, len(self.started)
        if self._journal and (found := self._journal.recorded.get(run.key(number))):
            self.started.append(found[0])
            self._keep(number, found[1])
            return
        self.started.append(run)
        offered = {"seed": (plan.seeded, run.case.seed), "cutoff": (plan.capped, run.cutoff)}
        keywords = {name: value for name, (wanted, value) in offered.items() if wanted}
        pair = plan.space.configuration(run.row), plan.instance(run.case.instance)
        if self._evaluator.executor is None:
            self._record(number, _perform(*self._evaluator.call, *pair, keywords, run.cutoff))
            self._show()
            return
        future = self._evaluator.send(_perform, *pair, keywords, run.cutoff)
        with self._changed:
            self._running[number] = future
        future.add_done_callback(partial(self._collect, number))

    def _keep(self, number: int, done: Done) -> None:
        with self._changed:
            self.done[number] = done
            self._all_seconds += done.seconds

    def _record(self, number: int, result: tuple[Outcome, float | None, float]) -> None:
        (outcome, seconds, took), plan = result, self._plan
        if seconds is None and plan.timeout and not isinstance(outcome, str):
            seconds = min(outcome, self.started[number].cutoff)
        if seconds is None or not 0 <= seconds < math.inf:
            seconds = took if plan.seconds else math.nan
        done = Done(outcome, max(seconds, _MEASURABLE))
        if self._journal:
            self._journal.append(number, self.started[number], done)
        self._keep(number, done)

    def _collect(self, number: int, future: "Future[Any]") -> None:
        """Record a run as it ends, on whichever thread learns of it."""
        with self._changed:
            try:
                if not self._closed:
                    self._record(number, future.result())
            except BaseException as error:
                self._error = self._error or error
            del self._running[number]
            self._changed.notify()

    def _show(self) -> None:
        plan, stage = self._plan, self.started[-1].stage.capitalize()
        if plan.terms.budget:
            self._progress(f"{stage}, runs", len(self.done), plan.terms.budget)
        else:
            self._progress(f"{stage}, seconds", int(self._all_seconds), int(plan.seconds or 0))

    def wait(self, count: int | None = None) -> None:
        """Wait for the first `count` runs, or for all."""
        with self._changed:
            while self.known < (len(self.started) if count is None else count):
                if self._error:
                    raise self._error
                if self.known in self.done:
                    self.seconds += self.done[self.known].seconds
                    self.known += 1
                else:
                    self._show()
                    self._changed.wait(_POLL_SECONDS)
        self._show()

    def room(self, share: float, each: float | None = None) -> float:
        """Return the runs that fit before this share of the budget is spent.

        Only known runs count, so that the answer does not depend on which others have ended.
        """
        plan, left = self._plan, math.inf
        if plan.terms.budget:
            left = round(share * plan.terms.budget) - len(self.started)
        if plan.seconds and self.known:
            if each is None:
                latest = range(self.known * 3 // 4, self.known)
                each = sum(self.done[k].seconds for k in latest) / len(latest)
            fit = (share * plan.seconds - self.seconds) / each - (len(self.started) - self.known)
            left = min(left, math.floor(fit))
        return max(left, 0)

    def close(self) -> None:
        """Cancel what has not begun, and release the journal."""
        with self._changed:
            self._closed, running = True, list(self._running.values())
        for future in running:
            future.cancel()
        if self._journal:
            self._journal.close()
