"""The features and the target, and how a test is run over their columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._base.aliases import Array, Values
from ..._base.progress import Progress
from ..._base.words import counted, option
from ..._engine import costs
from ..._engine.blocks import spans
from ..._engine.execution import Execution
from ..._engine.threads import Work, run
from ..._inputs import options
from ..._inputs.features import Block, Features, is_dask
from ..._methods.association import FIELDS, Evidence, Marginal
from ..._methods.conditional import Conditional

_Test = Callable[[Block], Array]

MAX_CLASSES = 1000
_WHOLE_CLASSES = 20
"""Up to this many distinct whole numbers are taken for the labels of classes."""


def _target(y: Block, kind: str) -> tuple[Block, str]:
    """Check the target, and say whether it is "numeric", "binary" or "classes"."""
    if len(y.values) != 1:
        raise ValueError(f"y has {len(y.values)} columns. Screen for one target at a time.")
    present = y.values[0, ~np.isnan(y.values[0])]
    levels = np.unique(present)
    if len(levels) < 2:
        raise ValueError(
            f"The target has {counted(len(levels), 'distinct value')}, so nothing can depend on "
            "it. Pass a target that varies."
        )
    if kind == "numeric" and y.nominal[0] and len(levels) > 2:
        raise ValueError(
            "The target holds categories without an order. Give it as numbers, or leave out "
            f"{option('target_type')}."
        )
    whole = (
        len(levels) <= min(_WHOLE_CLASSES, len(present) / 2) and (levels == levels.round()).all()
    )
    classes = y.nominal[0] or kind == "classes" or (kind == "auto" and whole)
    if classes and len(levels) > max(2, min(MAX_CLASSES, len(present) / 2)):
        raise ValueError(
            f"The target has {len(levels):,} classes in {len(present):,} rows, but the limit is "
            f"{MAX_CLASSES:,}, and half the rows. Merge rare classes, or give it as numbers."
        )
    name = "binary" if len(levels) == 2 else "classes" if classes else "numeric"
    return Block(y.values, np.array([name == "classes"])), name


def _over_blocks(
    table: Features, test: _Test, columns: Array | None, threads: int, done: Callable[[int], None]
) -> Array:
    rows, count = table.shape[0], table.shape[1] if columns is None else len(columns)
    out = np.empty((count, FIELDS))

    def task(part: slice) -> Work:
        out[part] = test(table.block(part if columns is None else columns[part]))
        done(part.stop - part.start)
        yield

    # Several columns at a time use whole cache lines of a table that is stored by rows.
    width = max(costs.SCREENED_VALUES // rows, min(8, costs.BLOCK_VALUES // rows))
    run(map(task, spans(count, width)), threads)
    return out


@dataclass(frozen=True)
class _Remote:
    """A test of one chunk of a Dask array. Dask does not look into a callable."""

    table: Features
    test: _Test

    def __call__(self, data: Array, start: int, stop: int) -> Array:
        table = self.table.part(slice(start, stop), data)
        return _over_blocks(table, self.test, None, 1, lambda _: None)


def _over_chunks(table: Features, test: _Test, done: Callable[[int], None]) -> Array:
    """Run on Dask's scheduler, with each task holding whole columns."""
    dask: Any = __import__("dask")
    width = min(max(table.data.chunks[1]), max(costs.BLOCK_VALUES // table.shape[0], 1))
    data = table.data.rechunk({0: -1, 1: width})
    remote = dask.delayed(_Remote(table.part(slice(None), None), test), traverse=False)
    edges = np.cumsum([0, *data.chunks[1]]).tolist()
    tasks = [
        dask.delayed(_Remote.__call__)(remote, chunk, *edges[k : k + 2])
        for k, chunk in enumerate(data.to_delayed()[0])
    ]
    found = []
    for part in spans(len(tasks), costs.DASK_TASKS):
        found += dask.compute(*tasks[part])
        done(edges[part.stop] - edges[part.start])
    return np.concatenate(found)


@dataclass(frozen=True)
class Problem:
    """The checked arguments that screening and the blanket share."""

    table: Features
    y: Block
    target_type: str
    execution: Execution

    @classmethod
    def check(
        cls,
        data: tuple[Values, Values],
        categorical: Any,
        target_type: object,
        nan_policy: object,
        execution: Execution,
    ) -> "Problem":
        """Check `X` and `y`."""
        kind = options.choice("target_type", target_type, ("auto", "numeric", "classes"))
        if execution.backend == "numpy":
            raise ValueError("Screening has no NumPy backend. Leave out backend.")
        table = Features.of("X", data[0], options.omits(nan_policy), categorical)
        dtype = getattr(data[1], "dtype", None)
        if kind == "auto" and (
            getattr(dtype, "ordered", False) or getattr(dtype, "kind", "") in ("m", "M")
        ):
            kind = "numeric"
        return cls(table, *_target(table.beside("y", data[1]), kind), execution)

    def test(self, given: Block | None) -> _Test:
        """Prepare the test of a block against the target."""
        return Marginal.of(self.y) if given is None else Conditional(self.y, given)

    def evidence(
        self, given: Block | None, columns: Array | None, progress: Progress, stage: str
    ) -> Evidence:
        """Test these columns, or all."""
        table, test, finished = self.table, self.test(given), [0]
        count = table.shape[1] if columns is None else len(columns)

        def done(more: int) -> None:
            finished[0] += more
            progress(stage, finished[0], count)

        done(0)
        if is_dask(table.data):
            table = table if columns is None else table.part(columns, table.data[:, columns])
            return Evidence.of(_over_chunks(table, test, done))
        seconds = costs.SCREEN_SECONDS * count * table.shape[0]
        threads = self.execution.threads(seconds)
        return Evidence.of(_over_blocks(table, test, columns, threads, done))

    def notes(self) -> list[str]:
        """Say which rows were left out for want of a target."""
        missing = int(np.isnan(self.y.values).sum())
        return [f"Left out {counted(missing, 'row')} with no target."] * bool(missing)
