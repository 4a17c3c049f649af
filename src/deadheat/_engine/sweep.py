"""Run a batch's plans over shared random weights, in blocks, steps and threads."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import ClassVar, NamedTuple, TypeAlias, TypeVar

import numpy as np

from .._base.aliases import Array
from .._inputs.batch import Rows
from .._inputs.scores import Scores
from .._lanes import WIDTH
from .._lanes.tallies import SIGN, STOPPED, Weights
from .._lanes.variates import ORIGIN
from . import blocks, costs, sampling, stopping
from .blocks import aligned, spans
from .costs import Cost
from .execution import is_compiled
from .sampling import Sampling
from .threads import Work, run

_T = TypeVar("_T")
_Draws: TypeAlias = tuple[int, int, int, Array]  # the first, the end, the rule and the looks
_Aim: TypeAlias = tuple[int, float | None]  # the rule, and the threshold to stop at
_Layout: TypeAlias = tuple[int, list[slice], int]  # threads, chunks of rows, parts of the draws


class Group(NamedTuple):
    """Rows of a chunk that share their weights."""

    rows: Rows
    plans: Array
    shapes: Array
    lengths: Array
    units: Array | None = None
    """What `_sample` needs to know of each row, besides its plan."""


_Planned: TypeAlias = dict[int, list[tuple[Group, Rows]]]  # by the first row of a chunk


def _distinct(group: Group) -> tuple[Group, Rows]:
    """Keep each plan once, and return where each row's is. Short rows have few possible plans."""
    if len(group.plans) < costs.TWIN_ROWS or group.lengths.sum() > costs.TWIN_OBSERVATIONS:
        return group, slice(None)
    whole = group.plans.view(np.dtype((np.void, group.plans[0].nbytes)))[:, 0]
    _, first, back = np.unique(whole, return_index=True, return_inverse=True)
    return group._replace(plans=group.plans[first]), back


@dataclass(frozen=True)
class Sweep(ABC):
    """The posterior of a batch. It keeps no draws, and replays them from the key."""

    scores: Scores
    settings: Sampling

    _KERNELS: ClassVar[str]
    """The module's name in `_kernels` and `_vectorized`."""
    _NUMBA: ClassVar[Cost]
    _NUMPY: ClassVar[Cost]
    _SCRATCH_SIDES: ClassVar[int] = 0
    _SAMPLE_SHAPE: ClassVar[tuple[int, ...]] = (3,)

    @property
    def _sides(self) -> int:
        """The independent sets of weights."""
        return 1

    @abstractmethod
    def _plan(self, backend: ModuleType, rows: Rows, place: int) -> Iterator[Group]:
        """Plan these rows, with the prior at `place`."""

    @abstractmethod
    def _sample(self, parts: Array, group: Group) -> Array:
        """Turn `parts[row, draw, part]`, as planned, into what `samples` returns."""

    def _on_backend(
        self, kernel: str, rows: int, draws: int, job: Callable[[ModuleType], _T]
    ) -> _T:
        observations = self._sides * self.scores.width
        seconds = self._NUMPY.seconds(rows, observations, draws)
        seconds += costs.PYTHON_SECONDS * (rows + observations)
        return self.settings.execution.on_backend(f"{self._KERNELS}.{kernel}", seconds, job)

    def _weights(self, group: Group) -> Weights:
        # A copy, because unpickling can leave the key read-only.
        keys = self.settings.execution.key[: self._sides].copy()
        return keys, self.settings.strength, group.shapes, group.lengths

    def _block(self, backend: ModuleType, group: Group, draws: int, caches: int = 1) -> Array:
        sides, depth = self._sides + self._SCRATCH_SIDES, ORIGIN + 1 + max(group.lengths.tolist())
        if not is_compiled(backend):
            return np.empty((1, sides, depth, blocks.numpy_lanes(sides * depth, draws)), np.float32)
        groups = min(blocks.groups_in_cache(sides * depth / caches), -(-draws // WIDTH))
        return aligned((groups, sides, depth, WIDTH))

    def _tally(self, backend: ModuleType, group: Group, job: _Draws, tallies: Array) -> Work:
        start, stop, rule, looks = job
        block, weights = self._block(backend, group, stop - start), self._weights(group)
        active = np.empty(len(tallies) + 1, np.int64)
        observations, remaining = sum(group.lengths.tolist()), len(tallies)
        while remaining:
            step = self._NUMBA.step(remaining, observations, block.shape[0] * block.shape[-1])
            end = min(start + step, stop)
            backend.tally(weights, group.plans, (start, end, rule, looks, active), block, tallies)
            if end == stop:
                return
            start, remaining = end, len(tallies) - int(np.count_nonzero(tallies[:, STOPPED]))
            yield

    def estimate(
        self, rows: Array | None, place: int, rule: int, stop_at: float | None
    ) -> tuple[Array, Array]:
        """Return each row's three probabilities under `rule`, and the draws it took."""
        count = self.scores.batch.size if rows is None else len(rows)
        expected = costs.expected_draws(self.settings.draws, stop_at)

        def job(backend: ModuleType) -> tuple[Array, Array]:
            layout = self._share_out(backend, count, expected, stop_at)
            return self._estimate(backend, rows, place, (rule, stop_at), layout)

        return self._on_backend("tally", count, expected, job)

    def expansion(self) -> tuple[Array, Array] | tuple[None, None]:
        """Return the answers of a series and its extra numbers, if there is one to be used."""
        return None, None

    def answer(
        self, rows: Array | None, place: int, answers: Array | None, stop_at: float | None
    ) -> tuple[Array, Array, Array]:
        """Return these rows' probabilities, their draws and their errors.

        With `stop_at`, they are no better than it takes to hold them against that threshold.
        """
        p, draws = self.estimate(rows, place, self.settings.rule, stop_at)
        return p, draws, sampling.standard_error(p, draws)

    def _share_out(
        self, backend: ModuleType, count: int, expected: int, stop_at: float | None
    ) -> _Layout:
        observations = self._sides * self.scores.width
        threads, seconds = 1, self._NUMBA.seconds(count, observations, expected)
        if is_compiled(backend):
            planning = costs.PLAN_SECONDS * count * observations
            threads = self.settings.execution.threads(seconds + planning)
            threads = min(threads, blocks.threads_in_memory(observations))
        size = costs.PLANNED_VALUES // observations
        if observations > costs.TWIN_OBSERVATIONS:
            size = min(size, 1024 if stop_at is None else 4096)
        # Threads share out a few chunks by their draws, finely, in case one core is slower. A row
        # that may stop needs its draws in order, so then they share out only the rows.
        chunks = spans(count, size if stop_at is None else min(size, -(-count // threads)))
        parts = 1
        if threads > 1 and stop_at is None and len(chunks) < costs.TASKS * threads:
            parts = threads * max(
                1, min(costs.TASKS, int(seconds / len(chunks) / threads / costs.THREAD_SECONDS))
            )
        return threads, chunks, parts

    def _estimate(
        self, backend: ModuleType, rows: Array | None, place: int, aim: _Aim, layout: _Layout
    ) -> tuple[Array, Array]:
        (rule, stop_at), (threads, chunks, parts), draws = aim, layout, self.settings.draws
        looks, count = stopping.looks(stop_at, draws), chunks[-1].stop
        totals, signs = np.zeros((count, 5), np.int64), np.empty(count, np.int8)
        lock = threading.Lock()

        def task(chunk: slice, planned: _Planned, start: int, stop: int) -> Work:
            if chunk.start not in planned:
                chosen = chunk if rows is None else rows[chunk]
                planned[chunk.start] = [*map(_distinct, self._plan(backend, chosen, place))]
            for group, back in planned[chunk.start]:
                tallies = np.zeros((len(group.plans), 5), np.int64)
                yield from self._tally(backend, group, (start, stop, rule, looks), tallies)
                with lock:
                    totals[chunk][group.rows] += tallies[back]
                    signs[chunk][group.rows] = group.plans[back, SIGN]
                yield

        def tasks() -> Iterator[Work]:
            # Each thread starts on a chunk of its own, so that none waits for another's plan.
            for first in range(0, len(chunks), threads):
                planned: _Planned = {}
                for start, stop in blocks.draw_ranges(draws, parts):
                    for chunk in chunks[first : first + threads]:
                        yield task(chunk, planned, start, stop)

        run(tasks(), min(threads, len(chunks) * parts))
        return sampling.frequencies(totals, signs)

    def _record(self, backend: ModuleType, group: Group, block: Array) -> Array:
        """Return the samples of the weights in `block`, as `[row, draw, ...]`."""
        count = len(group.plans)
        parts = np.empty((count, len(block), 3, block.shape[-1]), np.float32)
        backend.record(block, group.plans, self._sides == 1, parts)
        drawn = parts.transpose(0, 1, 3, 2).reshape(count, -1, 3).astype(np.float64)
        return self._sample(drawn, group)

    def _chunks(self, count: int) -> list[slice]:
        return spans(count, min(64, costs.PLANNED_VALUES // self.scores.width))

    def samples(self, rows: Array, draws: int) -> Array:
        """Replay the first draws of these rows, as `[row, draw, ...]`."""
        return self._on_backend(
            "record", len(rows), draws, lambda backend: self._replay(backend, rows, draws)
        )

    def _replay(self, backend: ModuleType, rows: Array, draws: int) -> Array:
        out = np.empty((len(rows), draws, *self._SAMPLE_SHAPE))
        for chunk in self._chunks(len(rows)):
            for group in self._plan(backend, rows[chunk], self.settings.place):
                block, weights = self._block(backend, group, draws, caches=16), self._weights(group)
                step = block.shape[0] * block.shape[-1]
                for start in range(0, draws, step):
                    backend.sweep.draw(weights, start, block)
                    values = self._record(backend, group, block)[:, : draws - start]
                    out[chunk][group.rows, start : start + step] = values
        return out
