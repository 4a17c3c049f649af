"""The features, the target, what is given and the groups, and the test that suits them."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._base.aliases import Array, Values
from ..._base.progress import Progress
from ..._base.words import counted, option
from ..._engine.execution import Execution
from ..._inputs import options
from ..._inputs.features import Block, Features
from ..._methods import clustered
from ..._methods.association import Evidence, Marginal, Test, WithMissing
from ..._methods.conditional import Conditional
from ._columns import Job

MAX_GIVEN = 100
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


def conditions(table: Features, given: Values) -> tuple[Block | None, list[int]]:
    """Return what is given, and its positions if it is among the table's columns."""
    if given is None or 0 in getattr(given, "shape", ()):
        return None, []
    own = not hasattr(given, "shape") or given.shape == () or type(given).__name__ == "Index"
    places = table.find("given", given) if own else []
    if len(set(places)) < len(places):
        raise ValueError("given names a column twice. To give values, pass them as an array.")
    count = len(places) if own else given.shape[1] if len(given.shape) > 1 else 1
    if count > MAX_GIVEN:
        raise ValueError(f"given has {count:,} columns, past the limit of {MAX_GIVEN}. Give fewer.")
    if own:
        return table.block(np.array(places)) if places else None, places
    return table.beside("given", given), []


def grouped(table: Features, groups: Values) -> tuple[Array | None, list[int]]:
    """Return each row's group, and the position of the column that holds them, if one does."""
    if groups is None:
        return None, []
    places = table.find("groups", groups) if np.isscalar(groups) else []
    labels = table.labelled(places[0]) if places else groups
    codes = table.codes("groups", labels)[0]
    if (gaps := np.flatnonzero(codes < 0)).size:
        raise ValueError(
            f"{option('groups')} is missing in row {gaps[0]}. Give every row a group, which may be "
            "its own."
        )
    if (count := int(codes.max()) + 1) < clustered.FEWEST:
        raise ValueError(
            f"{option('groups')} has {counted(count, 'group')}, but a finding that holds "
            f"beyond these groups needs {clustered.FEWEST}. To learn about these groups alone, "
            "leave it out."
        )
    return codes, places


def _tested(test: Test, table: Features, columns: slice | Array) -> Evidence:
    return test(table.block(columns))


@dataclass(frozen=True)
class Problem:
    """The checked arguments that screening and the blanket share."""

    table: Features
    y: Block
    target_type: str
    execution: Execution
    groups: Array | None
    grouping: list[int]
    """The column that holds the groups, if one does."""

    @classmethod
    def check(
        cls,
        data: tuple[Values, Values, Values],
        categorical: Any,
        target_type: object,
        nan_policy: object,
        execution: Execution,
    ) -> "Problem":
        """Check `X`, `y` and `groups`."""
        kind = options.choice("target_type", target_type, ("auto", "numeric", "classes"))
        if execution.backend == "numpy":
            raise ValueError("Screening has no NumPy backend. Leave out backend.")
        table = Features.of("X", data[0], options.omits(nan_policy), categorical)
        dtype = getattr(data[1], "dtype", None)
        if kind == "auto" and (
            getattr(dtype, "ordered", False) or getattr(dtype, "kind", "") in ("m", "M")
        ):
            kind = "numeric"
        target = _target(table.beside("y", data[1]), kind)
        return cls(table, *target, execution, *grouped(table, data[2]))

    def test(self, given: Block | None) -> Test:
        """Prepare the test of a block against the target. A constant tells nothing when given."""
        if given is None:
            given = Block(np.empty((0, self.table.shape[0])), np.empty(0, bool))
        if not (varies := (given.values != given.values[:, :1]).any(axis=1)).all():
            given = Block(given.values[varies], given.nominal[varies])
        if self.groups is None and not varies.any():
            return WithMissing(Marginal.of(self.y))
        return WithMissing(Conditional(self.y, given, self.groups))

    def evidence(
        self, test: Test, columns: Array | None, progress: Progress, stage: str
    ) -> Evidence:
        """Test these columns, or all."""
        job = Job(functools.partial(_tested, test), self.table.shape[0])
        shown = functools.partial(progress, stage)
        return Evidence.joined(job.over(self.table, columns, self.execution, shown))

    def notes(self) -> list[str]:
        """Say which rows were left out for want of a target."""
        missing = int(np.isnan(self.y.values).sum())
        return [f"Left out {counted(missing, 'row')} with no target."] if missing else []

    def out_of_reach(self, test: Test, level: float, columns: int) -> list[str]:
        """Say so if a column that sorts the target without fault would miss `level / columns`."""
        y = self.y.values[0]
        ideal = np.lexsort((np.random.default_rng(0).random(len(y)), y)).argsort()
        least = float(test(Block(1.0 * ideal[None], np.zeros(1, bool))).pvalue[0])
        if least * columns <= level:
            return []
        units = "rows" if self.groups is None else "groups"
        return [
            f"With so few {units}, even a column that sorts the target without fault gets a "
            f"p-value of {least:.2g}, and one column among {columns:,} needs "
            f"{level / columns:.2g}. So finding nothing says little. Add {units}, or test fewer "
            "columns."
        ]
