"""The steps of a selection: race the possible changes, then take the winner or stop."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..._base.aliases import Array
from ..._base.progress import bar
from ..._inputs import options
from .._race import AllFailedError, Failure, Field, MeasuredRule, Rule, label, mean, tie_key, unit
from ._ledger import Cell, Ledger, Run, SpentError, Subset
from ._result import SelectionResult, Step

_OPEN_LEVEL = 0.5
"""When the instances run out, a gain counts if pure noise would match it less often than this."""
_NESTED = 0.25
"""The part of the folds' correlation that this last test allows for.

A model and the same model with a useless feature share most of their errors, and their difference
scatters about half as widely as the correlated t-test expects. In full, it stops far too early.
"""
_TAKE = "take"


def _lead(new: Array, old: Array) -> float:
    size = unit(new, old)
    return float((new / size - old / size).mean()) * size


def _spaced(looks: tuple[int, ...], first: int, free: bool) -> list[int]:
    """Return the looks from `first` on. `free` ones come so often that every fourth will do."""
    later = [look for look in looks if look >= first]
    return [*later[:-1:4], later[-1]] if free else later


class Search:
    """One forward or backward selection, by position."""

    def __init__(
        self,
        run: Run,
        features: Sequence[Any],
        instances: int,
        rule: Rule,
        direction: str,
        fewest: int,
        most: int | None,
        sign: int = 1,
        first_wins: bool = False,
        screened: Sequence[int] | None = None,
        budget: int | None = None,
    ) -> None:
        self._scores, self._rule = Ledger(run, sign, self._admit), rule
        self._features, self._instances = features, instances
        self._forward = options.choice("direction", direction, ("forward", "backward")) == "forward"
        self._fewest = options.whole("min_features", fewest, 0, len(features))
        self._pool = tuple(range(len(features)) if screened is None else sorted(screened))
        if screened is not None and len(self._pool) < max(self._fewest, 1):
            raise ValueError(
                f"The screen keeps {len(self._pool)} of the features, but the search needs "
                f"{max(self._fewest, 1)}. Screen at a higher fdr, or ask for fewer features."
            )
        self._scores.budget = None if budget is None else options.whole("budget", budget, 1, 2**62)
        most = len(features) if most is None else most
        self._most = options.whole("max_features", most, max(self._fewest, 1), 2**62)
        self._names = ["~" if first_wins else tie_key(feature) for feature in features]
        self._current: Subset = () if self._forward else self._pool
        self._reference = self._current
        """What changes are measured against. Backward it is the best yet, lest losses add up."""
        self._history: list[Step] = []

    def run(self, progress: bool, same_data: bool) -> SelectionResult:
        """Take steps until one is declined or none is left.

        If all instances are splits of the `same_data`, none of them can score the choice honestly.
        """
        scores, stopped = self._scores, _TAKE
        with bar(options.flag("progress", progress)) as shown:
            scores.on_score = lambda: shown(f"{len(self._current)} features", scores.evaluations, 0)
            try:
                while stopped == _TAKE:
                    stopped = self._step()
                    scores.keep([self._current, self._reference])
                n = scores.seen(self._current) or self._instances
                if scores.table([self._current], n).size == 0:
                    raise self._all_failed()
            except SpentError:
                stopped = "budget"
                self._check_budget_bought_a_set()
        support = np.isin(np.arange(len(self._features)), self._current)
        support.flags.writeable = False
        return SelectionResult(
            selected=self._named(self._current),
            support=support,
            score=np.nan if same_data else scores.mean(self._current),
            stopped=stopped,
            evaluations=scores.evaluations,
            history=self._history,
            failures=self._failures(),
            guarantee=self._rule.guarantee,
            warnings=(),
        )

    def _check_budget_bought_a_set(self) -> None:
        size, scores = len(self._current), self._scores
        scored = scores.table([self._current], scores.seen(self._current)).size
        if not (scored and self._fewest <= size <= self._most):
            raise ValueError(
                f"budget={scores.budget:,} ran out after {len(self._history)} steps among "
                f"{len(self._pool):,} features, before a set of an allowed size was scored. Raise "
                "it, or pass a screen that keeps fewer features, such as that of rank_features."
            ) from None

    def _admit(self, cell: Cell, score: float) -> None:
        subset, instance = cell
        self._rule.settings.admit(
            score, lambda: f"The score of {label(self._named(subset))} on instance {instance}"
        )

    def _named(self, subset: Subset) -> list[Any]:
        return [self._features[position] for position in subset]

    def _failures(self) -> list[Failure]:
        return [
            Failure(candidate=self._named(subset), instance=j, cause=cause)
            for (subset, j), cause in sorted(self._scores.causes.items())
        ]

    def _all_failed(self) -> AllFailedError:
        return AllFailedError("set of features", self._failures()[0], "Mend the scoring function")

    def _step(self) -> str:
        current, size = self._current, len(self._current)
        if self._forward:
            forced, allowed = size < self._fewest, size < self._most
            open_ = sorted(set(self._pool) - set(current))
        else:
            forced, allowed, open_ = size > self._most, size > self._fewest, list(current)
        if not allowed or not open_:
            return "limit"
        changes = {tuple(sorted(set(current) ^ {feature})): feature for feature in open_}
        while changes:
            field, sets = self._race(changes, defended=self._forward and not forced)
            failed = {sets[i] for i, left in field.exits.items() if left.reason == "failed"}
            if field.stopped == "failed" or failed >= changes.keys():
                break
            winner = sets[field.leader()]
            if winner == current:
                return "undecided" if field.stopped == "instances" else "no gain"
            rule = self._rule.having_seen(field.scores)
            verdict = _TAKE if forced else self._judge(rule, winner, list(changes))
            if verdict != "failed":
                self._note(changes[winner], winner, verdict == _TAKE, forced)
                return verdict
            del changes[winner]
        if forced:
            raise self._all_failed()
        return "failed"

    def _race(self, changes: dict[Subset, int], defended: bool) -> tuple[Field, list[Subset]]:
        """Race the changed sets, with the current one if it is `defended`. That one wins ties."""
        sets = [*changes, *[self._current] * defended]
        names = [*(self._names[feature] for feature in changes.values()), ""]
        field = Field(self._rule, len(sets), self._instances, None, names.__getitem__)
        while field.stopped is None:
            rows, columns = field.due()
            cells = [(sets[i], j) for i, j in zip(rows.tolist(), columns.tolist(), strict=True)]
            field.scores[rows, columns] = self._scores.fetch(cells)
            field.advance()
        return field, sets

    def _judge(self, rule: Rule, winner: Subset, rivals: list[Subset]) -> str:
        """Set the winner against the reference, on more instances for as long as that is open."""
        rope, scores = rule.settings.rope, self._scores
        looks = rule.looks(len(rivals), self._instances)
        plain, picked = rule.level(looks), rule.level(looks, len(rivals))
        for n in _spaced(looks, scores.seen(winner), rule.guarantee != "measured"):
            new, old = scores.table([winner, self._reference], n)
            if len(new) < scores.table([self._reference], n).size:
                return "failed"
            if len(new) == 0:
                return _TAKE if scores.table([winner], n).size else "failed"
            if self._forward:
                if rope and rule.chance(new, old, rope, plain) < plain:
                    return "no gain"
                if rule.chance(old, new, 0.0, picked) < picked:
                    return _TAKE
            elif rule.chance(old, new, rope, picked) < picked:
                return _TAKE
            elif rule.chance(new, old, -rope, plain) < plain:
                return "loss"
        gain = _lead(new, old)
        likely = gain > 0 and self._beats_noise(rivals) if self._forward else gain >= -rope
        return _TAKE if likely else "undecided"

    def _beats_noise(self, rivals: list[Subset]) -> bool:
        """Apply Simes' test, which sees one large gain among many as well as many small ones."""
        scores, level = self._scores, _OPEN_LEVEL / len(rivals)
        # It only picks the likelier side of an open question, so it needs no guarantee.
        settings = self._rule.settings
        rule = MeasuredRule(replace(settings, rho=settings.rho and settings.rho * _NESTED))
        chances = []
        for rival in rivals:
            new, old = scores.table([rival, self._reference], scores.seen(rival))
            helps = len(new) > 1 and mean(new) > mean(old)
            chances.append(rule.chance(old, new, 0.0, level) if helps else 1.0)
        return bool((np.sort(chances) < level * np.arange(1, len(rivals) + 1)).any())

    def _gain(self, winner: Subset, over: Subset) -> float | None:
        scores = self._scores
        new, old = scores.table([winner, over], min(scores.seen(winner), scores.seen(over)))
        return _lead(new, old) if len(new) else None

    def _note(self, feature: int, winner: Subset, taken: bool, forced: bool) -> None:
        scores = self._scores
        step = Step(
            feature=self._features[feature],
            action="declined" if not taken else "added" if self._forward else "removed",
            score=scores.mean(winner),
            gain=self._gain(winner, self._current),
            instances=scores.seen(winner),
            evaluations=scores.evaluations,
        )
        self._history.append(step)
        if taken:
            self._current = winner
            if self._forward or forced or (self._gain(winner, self._reference) or 0) >= 0:
                self._reference = winner
