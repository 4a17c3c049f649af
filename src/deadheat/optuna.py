"""An Optuna pruner that limits the risk of pruning the best trial."""

import math
from typing import TYPE_CHECKING

import numpy as np

from ._base.aliases import Array as _Array
from ._base.aliases import Seed as _Seed
from ._base.extras import require as _require
from ._base.records import Versioned as _Versioned
from ._inputs import options as _options
from .workflows._race import Guarantee as _Guarantee
from .workflows._race import Settings as _Settings
from .workflows._race import choose_rule as _choose_rule
from .workflows._race import mean as _mean

if TYPE_CHECKING:
    import optuna as _optuna
else:
    _optuna = _require("optuna", "optuna")

__all__ = ["RacePruner"]

_REMEMBERED = 256
"""The most trials that may be running at once in one process and keep the order of their steps."""


class RacePruner(_Versioned, _optuna.pruners.BasePruner):
    """Prune a trial once it is sure not to beat the best one by more than the rope.

    Use it as you would WilcoxonPruner: report one score for each instance, with the instance's
    number as the step, in any order. The trial is paired, step by step, with the best completed
    trial that has a finite value at each of those steps; trials that reported nothing are passed
    over. It is tested at a few looks, and pruned only while its mean is behind that trial's, so
    that returning the mean on pruning never makes it the best. A trial that reports NaN, or an
    infinity on the losing side, is pruned at once.

    Parameters
    ----------
    rope, risk, bounds, guarantee, folds, rho, rng
        As in `deadheat.race`. The rivals are all the trials that began earlier, or under the
        measured rule those that have finished. The range seen is that of them all.
    n_startup_steps
        Prune no trial with fewer steps than this.

    Examples
    --------
    >>> import optuna
    >>> study = optuna.create_study(pruner=RacePruner(rope=0.01))
    >>> for cost in 1.0, 2.0:
    ...     trial = study.ask()
    ...     for step in range(100):
    ...         trial.report(cost + step % 3, step)
    ...         if trial.should_prune():
    ...             break
    ...     _ = study.tell(trial, cost)
    >>> [len(trial.intermediate_values) for trial in study.trials]
    [100, 20]
    """

    def __init__(
        self,
        *,
        rope: float = 0.0,
        risk: float = 0.05,
        bounds: tuple[float, float] | None = None,
        guarantee: _Guarantee = "auto",
        folds: int | None = None,
        rho: float | None = None,
        n_startup_steps: int = 2,
        rng: _Seed = None,
    ) -> None:
        settings = _Settings.check(rope, risk, bounds, folds, rho, rng, workers=1)
        self._rule = _choose_rule(settings, guarantee)
        self._orders: dict[object, list[int]] = {}
        self._startup = _options.whole("n_startup_steps", n_startup_steps, 0, 2**62)

    @property
    def guarantee(self) -> str:
        """What stands behind `risk`, as in a race's result."""
        return self._rule.guarantee

    def prune(self, study: "_optuna.Study", trial: "_optuna.trial.FrozenTrial") -> bool:
        """Say whether to prune `trial`. Optuna calls this from `should_prune`."""
        sign = 1 if study.direction == _optuna.study.StudyDirection.MAXIMIZE else -1
        own = {step: sign * trial.intermediate_values[step] for step in self._order(study, trial)}
        self._admit(trial)
        if len(own) < max(self._startup, 1) or math.inf in own.values():
            return False
        if not all(map(math.isfinite, own.values())):
            return True
        states = _optuna.trial.TrialState.COMPLETE, _optuna.trial.TrialState.PRUNED
        finished = study.get_trials(deepcopy=False, states=states)
        rivals = len(finished)
        if self.guarantee != "measured":
            # The best is picked on these same steps, so every earlier trial is charged for.
            finished = [other for other in finished if other.number < trial.number]
            rivals = trial.number
        best = _reference(finished, list(own), sign)
        if best is None:
            return False
        self._admit(best)
        theirs = {k: sign * v for k, v in best.intermediate_values.items() if math.isfinite(v)}
        horizon = max(len(other.intermediate_values) for other in finished)
        looks = self._rule.looks(rivals, horizon)
        steps = list(own)[: max((look for look in looks if look <= len(own)), default=0)]
        if not steps or _mean(np.array([*own.values()])) >= _mean(np.array([*theirs.values()])):
            return False
        pair = np.array([[side[step] for step in steps] for side in (own, theirs)])
        if not self._rule.loses(pair[0], pair[1], looks, rivals):
            return False
        # A wider range only makes a loss less sure, so the study is searched for it only now.
        rule = self._rule.having_seen(_table([*finished, trial], sign))
        return rule is self._rule or rule.loses(pair[0], pair[1], looks, rivals)

    def _admit(self, trial: "_optuna.trial.FrozenTrial") -> None:
        for step, value in trial.intermediate_values.items() if self._rule.settings.bounds else ():
            if math.isfinite(value):
                self._rule.settings.admit(value, f"Step {step} of trial {trial.number}".__str__)

    def _order(self, study: "_optuna.Study", trial: "_optuna.trial.FrozenTrial") -> list[int]:
        """Return a trial's steps in the order of the calls that first saw them, then by number.

        A look must test the same steps whenever it is asked for, but storages order them as they
        please.
        """
        orders, key, steps = (
            self._orders,
            (study.study_name, trial.number),
            trial.intermediate_values,
        )
        known = [step for step in orders.pop(key, []) if step in steps]
        orders[key] = order = known + sorted(steps.keys() - known)
        for stale in list(orders)[:-_REMEMBERED]:
            orders.pop(stale, None)
        return order


def _table(trials: "list[_optuna.trial.FrozenTrial]", sign: int) -> _Array:
    """Return the highest and the lowest finite score of each step."""
    steps = np.array([step for trial in trials for step in trial.intermediate_values])
    scores = sign * np.array([v for trial in trials for v in trial.intermediate_values.values()])
    columns, finite = np.unique(steps, return_inverse=True)[1], np.isfinite(scores)
    ends = np.full((2, columns.max() + 1), np.nan)
    np.fmax.at(ends[0], columns[finite], scores[finite])
    np.fmin.at(ends[1], columns[finite], scores[finite])
    return ends


def _feasible(trial: "_optuna.trial.FrozenTrial") -> bool:
    named = getattr(trial, "constraints", None)  # from Optuna 5
    excesses = trial.system_attrs.get("constraints") or () if named is None else named.values()
    return all(excess <= 0 for excess in excesses)


def _reference(
    trials: "list[_optuna.trial.FrozenTrial]", steps: list[int], sign: int
) -> "_optuna.trial.FrozenTrial | None":
    """Return the best feasible, completed trial that has all these steps."""
    complete = [trial for trial in trials if trial.state == _optuna.trial.TrialState.COMPLETE]
    for trial in sorted(complete, key=lambda trial: -sign * (trial.value or 0.0)):
        values = trial.intermediate_values
        if _feasible(trial) and all(math.isfinite(values.get(step, math.nan)) for step in steps):
            return trial
    return None
