"""A race's bookkeeping: which evaluations are open, what came of them, and its result."""

import functools
import math
import os
import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from ..._base.aliases import Array
from ..._base.progress import Progress
from ..._base.words import option
from . import _magnitude
from ._field import MOST_CANDIDATES, Field
from ._identity import given_names, label, tie_key
from ._journal import Header, Journal, Key, Outcome, Roster
from ._result import AllFailedError, Drop, Failure, RaceResult
from ._rules import Rule
from ._settings import Terms

_MOST_ITEMS = 10_000_000


def collection(name: str, values: Any, most: int | None = None) -> Sequence[Any]:
    """Check a collection of candidates, features or instances, and fix its order."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        hint = f"range({values})" if isinstance(values, int) else "a list"
        raise TypeError(f"{name} must be a collection, not {label(values)!r}. Pass {hint}.")
    if hasattr(values, "columns"):
        raise TypeError(f"{name} is a table. Pass its rows or its columns as a list.")
    limit = most or _MOST_ITEMS
    items = values if isinstance(values, range) else list(islice(values, limit + 1))
    if not items:
        raise ValueError(f"{name} is empty; pass at least one.")
    if items[limit:] and (most or not isinstance(items, range)):
        remedy = "Race them in groups, and then the survivors" if most else "Pass fewer, or a range"
        raise ValueError(f"{name} has over {limit:,} items, which is the limit. {remedy}.")
    return items


class Contest:
    """What `Race`, `race` and the adapters drive: `take` keys and `record` their outcomes.

    `about` holds further facts that a journal must match.
    """

    def __init__(
        self,
        candidates: Iterable[Any],
        instances: Iterable[Any],
        rule: Rule,
        terms: Terms,
        journal: str | os.PathLike[str] | None = None,
        names: Iterable[str] | None = None,
        instance_names: Iterable[str] | None = None,
        about: dict[str, Any] | None = None,
    ) -> None:
        self.terms, self._deadline = terms, time.monotonic() + terms.max_time
        self.candidates = entrants = collection("candidates", candidates, MOST_CANDIDATES)
        self.instances = cases = collection("instances", instances)
        self.names = given_names("names", names, len(entrants))
        case_names = given_names("instance_names", instance_names, len(cases))
        if terms.budget is not None and terms.budget < len(entrants):
            raise ValueError(
                f"{option('budget', terms.budget)} cannot evaluate each of {len(entrants)} "
                "candidates once. Raise it, or pass fewer candidates."
            )
        self._settings = rule.settings
        if terms.penalty is not None:
            self.admit(terms.penalty, None)
            rule = replace(
                rule, settings=replace(rule.settings, penalty=terms.raced(terms.penalty))
            )
        self.field = Field(
            rule,
            len(entrants),
            len(cases),
            terms.budget,
            functools.cache(self._tie_key),
            terms.stride,
        )
        self.told = self.waiting = 0
        """The outcomes that the race has, and those that this round still needs."""
        self.causes: dict[Key, str] = {}
        self.early: set[Key] = set()
        """What was handed out ahead of its round, and has not been used."""
        self._unasked: Iterator[Key] = iter(())
        self._likely: Iterator[Key] = iter(())
        self._racing: dict[int, int] = {}
        """The instances that each racing candidate had seen before this round."""
        self._span = range(0)
        self._closed = False
        self.journal = None
        if journal is not None:
            # The other arguments change no score, so they may differ between runs.
            settings = {
                "rope": rule.settings.rope,
                "risk": rule.settings.risk,
                "greater_is_better": terms.sign == 1,
                "rho": rule.settings.rho,
                "rng": rule.settings.running.seed,
                **(about or {}),
            }
            header = Header(Roster(entrants, self.names), Roster(cases, case_names), settings)
            self.journal = Journal(journal, header)
        self._known = self.journal.recorded if self.journal else {}
        """Outcomes that wait for their round."""
        self._begin_round()

    def seconds_left(self) -> float:
        """Return the time that the race still has, and stop it if that is none."""
        left = self._deadline - time.monotonic()
        if left <= 0 and not self.field.stopped:
            self._halt("time")
        return left

    def take(self) -> Key | None:
        """Hand out one evaluation, if the round has any left."""
        self.seconds_left()
        return next(self._unasked, None)

    def take_early(self) -> Key | None:
        """Hand out an evaluation that a later round is likely to need."""
        if key := next(self._likely, None):
            self.early.add(key)
        return key

    def is_open(self, key: Key) -> bool:
        """Say whether this round still needs that evaluation."""
        return (
            self._racing.get(key[0], math.inf) <= key[1] < self._span.stop
            and math.isnan(self.field.scores[key])
            and key not in self.causes
        )

    def expects(self, key: Key) -> bool:
        """Say whether that evaluation may be recorded, needed or not."""
        waited_for = key in self.early and key not in self._known
        return self.is_open(key) or waited_for or self.field.stopped == "time"

    def open(self) -> Iterator[Key]:
        """Go through the evaluations that this round still needs, instance by instance."""
        racing, shuffled = list(self._racing), self.terms.shuffled
        order = functools.partial(random.SystemRandom().sample, racing, len(racing))
        keys = ((i, j) for j in self._span for i in (order() if shuffled else racing))
        return filter(self.is_open, keys)

    def pair(self, key: Key) -> tuple[Any, Any]:
        """Return the candidate and the instance at these positions."""
        return self.candidates[key[0]], self.instances[key[1]]

    def record(self, key: Key, result: Outcome) -> None:
        """Take an outcome that the race `expects`. The last of a round brings the next look."""
        if self.field.stopped:
            return
        if self._closed:
            raise ValueError("This race is closed. Make a new one; with a journal, it resumes.")
        self.admit(result, key)
        if self.journal:
            self.journal.append(*key, result)
        if key in self.early and not self.is_open(key):
            self._known[key] = result
            return
        self._store(key, result)
        if not self.waiting:
            self.field.advance()
            self._begin_round()

    def show(self, progress: Progress) -> None:
        """Report how far the race has come."""
        progress(self._stage, self.told, self._ceiling)

    def close(self) -> None:
        """Release the journal."""
        self._closed = True
        if self.journal:
            self.journal.close()

    def _tie_key(self, position: int) -> str:
        named = self.names or self.candidates
        return "" if self.terms.first_wins else tie_key(named[position])

    def admit(self, result: Outcome, key: Key | None) -> None:
        """Refuse a score that the rule cannot take. Without a key, it is the penalty."""

        def whose() -> str:
            if key is None:
                return option("penalty")
            return "The score of {} on {}".format(*map(label, self.pair(key)))

        if isinstance(result, str):
            return
        self._settings.admit(result, whose)
        if self.terms.relative and result <= 0:
            raise ValueError(
                f"{whose()} is {result!r}, but a rope in percent needs scores above 0. Give the "
                "rope in the scores' unit."
            )

    def _store(self, key: Key, result: Outcome) -> None:
        terms, score = self.terms, result
        if isinstance(score, str):
            self.causes[key] = score
            score = (
                math.nan if terms.penalty is None or score in terms.rejections else terms.penalty
            )
        self.field.scores[key] = terms.raced(score)
        self.early.discard(key)
        self.waiting -= 1
        self.told += 1

    def _begin_round(self) -> None:
        """Open the next round that the outcomes at hand cannot complete."""
        field, known = self.field, self._known
        try:
            while field.stopped is None:
                racing = field.racing
                self._racing = dict(zip(racing.tolist(), field.seen[racing].tolist(), strict=True))
                self._span, self.waiting = field.span, field.cost(field.span.stop)
                for key in filter(known.__contains__, self.open() if known else ()):
                    self.admit(known[key], key)
                    self._store(key, known.pop(key))
                if self.waiting:
                    break
                field.advance()
        except BaseException:
            self.close()
            raise
        self._unasked = (key for key in self.open() if key not in self.early)
        self._likely = self._guesses()
        if (
            self.early
            and not field.stopped
            and self._overspends(self.told + self.waiting, self._span)
        ):
            self._halt("budget")  # Only candidates that come back can bring this about.
        self._take_stock()

    def _take_stock(self) -> None:
        field = self.field
        self._stage = f"{len(field.racing)} of {len(field.seen)} racing"
        self._ceiling = field.ceiling()
        if field.stopped:
            self._racing, self._unasked, self._likely = {}, iter(()), iter(())
            self.close()

    def _overspends(self, planned: int, span: range) -> bool:
        """Say whether a plan that ends with `span`, and early work outside it, pass the budget."""
        if self.terms.budget is None:
            return False
        wasted = sum(i not in self._racing or j >= span.stop for i, j in self.early)
        return planned + wasted > self.terms.budget

    def _guesses(self) -> Iterator[Key]:
        """Go through the later instances, with the best candidates first on each.

        Work that is wasted must not take from the race what it would have had without looking
        ahead, so there are no guesses until the budget could pay for all that may yet come.
        """
        field, rest = self.field, range(self._span.stop, len(self.instances))
        if not self._overspends(field.evaluations + field.remaining(), rest):
            order = field.standings()
            for key in ((i, j) for j in rest for i in order if j >= field.seen[i]):
                if key not in self.early and key not in self._known:
                    yield key

    def _halt(self, reason: str) -> None:
        self.field.halt(reason, next(self.open())[1])
        self._take_stock()


def finish(contest: Contest) -> RaceResult:
    """Return the result, or raise if no candidate has a score to show."""
    field, entrants, terms = contest.field, contest.candidates, contest.terms
    if field.stopped is None:
        raise RuntimeError(
            f"The race is not done: {contest.waiting} tasks are pending. Tell their scores, "
            "and go on until `done`."
        )
    if not field.evaluations:
        raise TimeoutError(
            f"{option('max_time', terms.max_time)} ran out before every candidate had one score. "
            "Allow more seconds, or pass fewer candidates."
        )
    failures = [
        Failure(candidate=entrants[i], instance=j, cause=cause)
        for (i, j), cause in sorted(contest.causes.items())
    ]
    if field.stopped == "failed" or len(failures) == contest.told:
        remedy = ", and delete the journal, which remembers this" if contest.journal else ""
        raise AllFailedError("candidate", failures[0], f"Mend the evaluation{remedy}")
    survivors = field.survivors()
    kept, best = set(survivors), survivors[0]
    scores = terms.sign * field.scores
    scores = np.exp(scores) if terms.relative else scores
    scores.flags.writeable = False
    dropped = sorted(
        (i for i in field.exits if i not in kept), key=lambda i: field.exits[i].evaluations
    )
    judged = [left.instances for left in field.exits.values() if left.by is not None]
    return RaceResult(
        best=entrants[best],
        best_index=best,
        best_score=float(_magnitude.mean(scores[best])),
        survivors=[entrants[i] for i in survivors],
        stopped=field.stopped,
        evaluations=field.evaluations,
        history=[_drop(contest, i) for i in dropped],
        failures=failures,
        scores=scores,
        guarantee=field.rule.guarantee,
        extra_evaluations=contest.told - field.evaluations + len(contest.early),
        warnings=tuple(_about_penalties(contest, scores)),
        advice=field.advice(),
        unseen_rate=field.rule.unseen_rate(min(judged)) if judged else None,
        _kept=tuple(survivors),
        _best_name=contest.names[best] if contest.names else None,
    )


def _drop(contest: Contest, index: int) -> Drop:
    left = contest.field.exits[index]._asdict()
    left["by"] = None if left["by"] is None else contest.candidates[left["by"]]
    return Drop(candidate=contest.candidates[index], index=index, **left)


def _about_penalties(contest: Contest, scores: Array) -> Iterator[str]:
    """Speak up where a penalty may hide a fault, or may reward failure."""
    penalty, sign, seen = contest.terms.penalty, contest.terms.sign, contest.field.seen
    causes = {
        key: cause
        for key, cause in contest.causes.items()
        if key[1] < seen[key[0]] and not np.isnan(scores[key])
    }
    if penalty is None or not causes:
        return
    counts = Counter(i for i, _ in causes)
    if broken := sorted(i for i, count in counts.items() if count == seen[i]):
        yield (
            f"Every evaluation of {label(contest.candidates[broken[0]])} failed"
            + (f", and so did those of {len(broken) - 1:,} more" if broken[1:] else "")
            + f", so the penalty is its only score. The first cause was {causes[broken[0], 0]}"
        )
    real = sign * scores
    real[tuple(zip(*causes, strict=True))] = np.nan
    if (real < sign * penalty).sum() > (real >= sign * penalty).sum():
        yield (
            f"{option('penalty', penalty)} is better than most real scores, so a failure helps its "
            f"candidate. Pass a worse penalty, or {option('greater_is_better', sign < 0)}."
        )
