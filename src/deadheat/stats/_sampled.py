"""The result of a test on the weights of a Dirichlet process, by draws or by a series."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from .._base.aliases import Array
from .._engine.execution import Execution
from .._engine.sweep import Sweep
from .._inputs import options
from .._lanes.tallies import MAJORITY
from .._lanes.trust import FAR_TAIL
from .._methods import typical
from .._methods.staircase import Staircases
from .._methods.verdicts import held_codes, verdict_codes
from ._comparison import ComparisonResult, TypicalResult, fields, numbers

_METHODS = np.array(["exact", "expand", "sample"])


@dataclass(frozen=True, eq=False, repr=False)
class SampledResult(ComparisonResult):
    """A comparison that keeps its inputs and its seed, not its draws."""

    _posterior: Sweep = field(repr=False)
    _answers: Array | None = field(repr=False)
    """The series' `[row, place, column]`, unless the test was only to sample."""
    _extra: Array | None = field(repr=False)

    @classmethod
    def _run(cls, posterior: Sweep, sizes: Array, **more: Any) -> Self:
        return cls._begun(**fields(posterior.scores, sizes), _posterior=posterior, **more)

    def _find(self, name: str) -> dict[str, Any]:
        posterior, settings = self._posterior, self._posterior.settings
        if name in ("_answers", "_extra"):
            answers, extra = posterior.expansion()
            return {"_answers": answers, "_extra": extra}
        found = posterior.answer(None, settings.place, self._answers, settings.stop_at)
        return numbers(self._scores.batch, *found)

    @property
    def method(self) -> Any:
        """How the probabilities were found: "exact", "expand" or "sample", for each row."""
        inexact, drawn = (np.ravel(field) > 0 for field in (self.mc_error, self.draws))
        return self._scores.batch.finish(_METHODS[1 * inexact + drawn])

    def _probabilities(self, threshold: float | None = None) -> Array:
        posterior, settings = self._posterior, self._posterior.settings
        if threshold is None or threshold == settings.stop_at:
            return super()._probabilities()
        # Rows that stopped for one threshold say little of another.
        if settings.stop_at is not None or "p_better" not in vars(self):
            return posterior.answer(None, settings.place, self._answers, threshold)[0]
        p = super()._probabilities()
        if threshold > FAR_TAIL and (rows := np.flatnonzero(np.ravel(self.draws) == 0)).size:
            p[rows] = posterior.answer(rows, settings.place, self._answers, threshold)[0]
        return p

    def _with_prior_moved(self, rows: Array, threshold: float | None) -> list[Array]:
        posterior = self._posterior
        aim = threshold or posterior.settings.stop_at
        return [
            posterior.answer(rows, place, self._answers, aim)[0]
            for place in options.PLACES.values()
            if place != posterior.settings.place
        ]

    def _codes(self, threshold: float, robust: bool) -> tuple[Array, Array]:
        def moved(rows: Array, place: int) -> Array:
            return self._posterior.answer(rows, place, self._answers, threshold)[0]

        claimed = verdict_codes(self._probabilities(threshold), threshold)
        own = self._posterior.settings.place
        return claimed, held_codes(claimed, own, moved, threshold) if robust else claimed

    def _majority(self) -> Array:
        return self._posterior.estimate(None, self._posterior.settings.place, MAJORITY, None)[0]

    def _samples(self, rows: Array, draws: int) -> Array:
        return self._posterior.samples(rows, draws)


@dataclass(frozen=True, eq=False, repr=False)
class RankResult(SampledResult, TypicalResult):
    """A sampled comparison that is about the typical difference."""

    def _interval(self, level: float) -> Array:
        assert isinstance(self._posterior, Staircases)
        return typical.shift_interval(self._posterior, level)

    def _mean_runs_on(self) -> Execution:
        return self._posterior.settings.execution

    def _mean_sides(self, rows: Array) -> Array:
        return super()._mean_sides(rows) if self._extra is None else self._extra[rows]
