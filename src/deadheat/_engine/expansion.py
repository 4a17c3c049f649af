"""Answer from a posterior's series where that is accurate enough, and sample the other rows."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from .._base.aliases import Array
from .._inputs.batch import Rows
from .._lanes import WIDTH, series
from .._lanes.trust import ACCURATE, FAR_TAIL, SLACK, normalised, unsettled
from . import costs
from .blocks import spans
from .execution import is_compiled
from .sweep import Sweep
from .threads import Work, run

_NOISE = 4.75
"""The standard errors that draws pass once in a million."""


@dataclass(frozen=True)
class Expanding(Sweep):
    """A sweep whose probabilities also follow from their cumulants."""

    _EXTRA: ClassVar[tuple[int, ...]] = ()
    """The shape of the whole numbers that this function gives besides, for each row."""
    _SERIES_COST: ClassVar[tuple[float, float]] = costs.STAIRCASE_SERIES

    @abstractmethod
    def _cases(self, backend: ModuleType, rows: Rows, cases: Array, extra: Array) -> None:
        """Write `cases[row, place, column]`, with the prior at worse, equivalent and better."""

    @property
    @abstractmethod
    def _series(self) -> str:
        """The module and the function that find the cases."""

    def expand(self, keep_cases: bool = False) -> tuple[Array, Array]:
        """Return `answers[row, place, column]`, or else the cases, and each row's extra numbers."""
        count, values = self.scores.batch.size, self._sides * self.scores.width
        execution, (compiled, plain) = self.settings.execution, self._SERIES_COST
        out = np.empty((count, 3, series.COLUMNS if keep_cases else series.ERROR + 1), np.float32)
        extra = np.empty((count, *self._EXTRA), np.int64)

        def task(backend: ModuleType, rows: slice) -> Work:
            cases = np.zeros((rows.stop - rows.start, 3, series.COLUMNS), np.float32)
            self._cases(backend, rows, cases, extra[rows])
            if keep_cases:
                out[rows] = cases
            else:
                block = np.zeros((series.COLUMNS, WIDTH), np.float32)
                answers = out[rows].reshape(-1, series.ERROR + 1)
                backend.settle(cases.reshape(-1, series.COLUMNS), block, answers)
            yield

        def job(backend: ModuleType) -> None:
            threads = execution.threads(compiled * count * values) if is_compiled(backend) else 1
            chunks = spans(count, min(costs.SERIES_ROWS, costs.SERIES_VALUES // values))
            run((task(backend, rows) for rows in chunks), min(threads, len(chunks)))

        execution.on_backend(self._series, plain * count * values + costs.SERIES_SECONDS, job)
        return out, extra

    def wants_series(self) -> bool:
        """Say whether the settings allow a series."""
        method, stop_at = self.settings.method, self.settings.stop_at
        return method == "expand" or (method == "auto" and (stop_at or 0) <= FAR_TAIL)

    def expansion(self) -> tuple[Array, Array] | tuple[None, None]:
        """Expand every row, if the settings allow it."""
        return self.expand() if self.wants_series() else (None, None)

    def _slack(self, threshold: float) -> float:
        """Return how near the threshold a verdict may err.

        Unless the caller asked to stop early, it is the verdict of all the draws, so the series
        must be clear of their noise too.
        """
        if self.settings.stop_at:
            return SLACK
        return -_NOISE * math.sqrt(threshold * (1 - threshold) / self.settings.draws)

    def answer(
        self, rows: Array | None, place: int, answers: Array | None, stop_at: float | None
    ) -> tuple[Array, Array, Array]:
        """Take the series' `answers` where they are good enough, and sample the other rows."""
        if answers is None:
            return super().answer(rows, place, None, stop_at)
        own = (
            answers[:, place + 1] if rows is None or len(answers) == 1 else answers[rows, place + 1]
        )
        # One row is far quicker as Python numbers, and rounds alike.
        one = len(own) == 1
        most: Any = max if one else np.maximum
        better, equivalent, worse, error = own[0].tolist() if one else own.T.astype(np.float64)
        parts = normalised(better, equivalent, worse)
        doubtful = self.settings.method != "expand" and error >= ACCURATE
        if stop_at is not None and self.settings.method != "expand":
            top = most(most(parts[0], parts[2]), parts[1])
            doubtful = unsettled(top, error, stop_at, self._slack(stop_at))
        if one and doubtful:
            return self.answer(rows, place, None, stop_at)
        if one:
            return np.array([parts]), np.zeros(1, np.int64), np.array([error])
        p, draws = np.array(parts).T, np.zeros(len(own), np.int64)
        if (some := np.flatnonzero(doubtful)).size:
            chosen = some if rows is None else rows[some]
            p[some], draws[some], error[some] = self.answer(chosen, place, None, stop_at)
        return p, draws, error
