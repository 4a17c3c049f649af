"""Run some work over a table's columns, a block at a time, on threads or on Dask."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ..._base.aliases import Array
from ..._engine import costs
from ..._engine.blocks import spans
from ..._engine.execution import Execution
from ..._engine.threads import Work, run
from ..._inputs.features import Features, is_dask

_T = TypeVar("_T")


@dataclass(frozen=True)
class Job(Generic[_T]):
    """What to do with some columns, and about how many values that handles for each of them."""

    work: Callable[[Features, slice | Array], _T]
    values: int

    def here(
        self, table: Features, columns: Array | None, threads: int, done: Callable[[int], None]
    ) -> list[_T]:
        """Run on threads, and return the blocks' results in order."""
        count, found = table.shape[1] if columns is None else len(columns), {}

        def task(part: slice) -> Work:
            found[part.start] = self.work(table, part if columns is None else columns[part])
            done(part.stop - part.start)
            yield

        # Several columns at a time use whole cache lines of a table that is stored by rows.
        size = max(self.values, 1)
        width = max(costs.SCREENED_VALUES // size, min(8, costs.BLOCK_VALUES // size))
        run(map(task, spans(count, width)), threads)
        return [found[start] for start in sorted(found)]

    def over(
        self,
        table: Features,
        columns: Array | None,
        execution: Execution,
        shown: Callable[[int, int], None],
    ) -> list[_T]:
        """Run on these columns, or on all, wherever the table is."""
        count, finished = table.shape[1] if columns is None else len(columns), [0]

        def done(more: int) -> None:
            finished[0] += more
            shown(finished[0], count)

        done(0)
        if not is_dask(table.data):
            threads = execution.threads(costs.SCREEN_SECONDS * count * self.values)
            return self.here(table, columns, threads, done)
        table = table if columns is None else table.part(columns, table.data[:, columns])
        return _on_dask(self, table, done)


@dataclass(frozen=True)
class _Remote:
    """A job on one chunk of a Dask array. Dask does not look into a callable."""

    table: Features
    job: Job[Any]

    def __call__(self, data: Any, start: int, stop: int) -> list[Any]:
        table = self.table.part(
            slice(start, stop), data.tocsc() if hasattr(data, "tocsc") else data
        )
        return self.job.here(table, None, 1, lambda _: None)


def _on_dask(job: Job[_T], table: Features, done: Callable[[int], None]) -> list[_T]:
    """Run on Dask's scheduler, with each task holding whole columns."""
    dask: Any = __import__("dask")
    width = min(max(table.data.chunks[1]), max(costs.BLOCK_VALUES // table.shape[0], 1))
    data = table.data.rechunk({0: -1, 1: width})
    remote = dask.delayed(_Remote(table.part(slice(None), None), job), traverse=False)
    edges = np.cumsum([0, *data.chunks[1]]).tolist()
    tasks = [
        dask.delayed(_Remote.__call__)(remote, chunk, *edges[k : k + 2])
        for k, chunk in enumerate(data.to_delayed()[0])
    ]
    found = []
    for part in spans(len(tasks), costs.DASK_TASKS):
        found += [block for chunk in dask.compute(*tasks[part]) for block in chunk]
        done(edges[part.stop] - edges[part.start])
    return found
