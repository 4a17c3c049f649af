"""The Markov blanket of a target, by forward and backward selection with early dropping.

`markov_blanket` adds the column with the least p-value while that is below `alpha / columns`. A
column with a p-value above 0.05 sits out the rest of the pass. After a pass, chosen columns that
fail the same level given the others are removed. The chosen columns are then pruned again together
with the clearest of the others, up to 16 in all, and a smaller set that makes them needless
replaces them. Passes repeat until none adds a column.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..._base.aliases import Array, Backend, NanPolicy, Seed, Values
from ..._base.progress import Progress, bar
from ..._base.records import Record
from ..._base.words import counted, option
from ..._engine.execution import Execution
from ..._inputs import options
from ..._inputs.features import Block
from ..._methods.association import Evidence, Test
from ._problem import MAX_GIVEN, Problem, conditions
from ._result import as_json

if TYPE_CHECKING:
    import pandas as pd

_DROP = 0.05
"""A column whose p-value is above this, and above the level, sits out the rest of a pass."""
_CHALLENGE, _ROWS_A_COLUMN = 16, 25
"""The most columns that are pruned together, and the rows that each of them needs."""


@dataclass(frozen=True, eq=False, repr=False)
class Change(Record):
    """A column that was "added" or "removed", with its test given the other chosen columns.

    `candidates` is the number of columns that were tested for this step.
    """

    feature: Any
    action: str
    pvalue: float
    effect: float
    n: int
    candidates: int

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`."""
        return super().to_dict() | {"feature": as_json(self.feature)}


@dataclass(frozen=True, eq=False, repr=False)
class BlanketResult(Record):
    """The result of `markov_blanket`.

    Attributes
    ----------
    selected, support
        The names of the chosen columns in the order of `X`, and the same as a mask.
    stopped
        "complete" if no other column clearly adds anything, and
        "limit" if `max_features` came first.
    tests, target_type
        The tests that were run, and how the target was read.
    history
        Each change, with `feature`, `action`, `pvalue`, `effect`, `n` and `candidates`.
    notes
        What was left out.
    """

    selected: list[Any]
    stopped: str
    tests: int
    target_type: str
    support: Array = field(repr=False)
    history: list[Change] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`."""
        return super().to_dict() | {"selected": list(map(as_json, self.selected))}

    def _in_a_table(self) -> tuple[str, Any]:
        return f"The blanket has {counted(len(self.selected), 'column')}.", self.to_frame()

    def to_frame(self) -> "pd.DataFrame":
        """Return the history, with one row for each change."""
        import pandas as pd

        return pd.DataFrame(map(vars, self.history), columns=list(Change.__annotations__))


def _as_given(block: Block) -> Block:
    """Make a column's gaps a value of their own, so that giving it costs no rows."""
    gaps = np.isnan(block.values)
    if not gaps.any():
        return block
    present = block.values[~gaps]
    filled = np.where(gaps, np.sort(present)[len(present) // 2], block.values)
    return Block(np.vstack([filled, gaps]), np.append(block.nominal, False))


class _Search:
    """The chosen columns, which stay in memory, and the steps that change them."""

    def __init__(
        self, problem: Problem, given: Values, alpha: float, most: int, progress: Progress
    ) -> None:
        self.problem, self.most, self.progress = problem, most, progress
        self.names = problem.table.labels.tolist()
        self.known, places = conditions(problem.table, given)
        self.candidates = np.setdiff1d(np.arange(len(self.names)), places + problem.grouping)
        self.level = alpha / max(len(self.candidates), 1)
        self.chosen: list[int] = []
        self.held: dict[int, Block] = {}
        self.clearest = np.ones(len(self.names))
        self.history: list[Change] = []
        self.tests, self.limited = 0, False

    def given(self, columns: Iterable[int]) -> Test:
        """Prepare the test of other columns, given these and what the caller gave."""
        blocks = [_as_given(self._block(column)) for column in columns]
        blocks += [self.known] if self.known else []
        joined = Block(*map(np.concatenate, zip(*blocks, strict=True))) if blocks else None
        return self.problem.test(joined)

    def _block(self, column: int) -> Block:
        if column not in self.held:
            self.held[column] = self.problem.table.block(slice(column, column + 1))
        return self.held[column]

    def _each(self, columns: list[int], given: list[int]) -> Evidence:
        """Test each of these columns, given those of `given` that it is not."""
        self.tests += len(columns)
        tests = (self.given(j for j in given if j != k) for k in columns)
        found = [test(self._block(k)) for test, k in zip(tests, columns, strict=True)]
        return Evidence.joined(found)

    def _record(self, column: int, action: str, found: Evidence, at: int) -> None:
        p, effect = float(found.pvalue[at]), float(found.quantile(0.5)[at])
        change = Change(self.names[column], action, p, effect, int(found.n[at]), len(found.n))
        self.history.append(change)

    def forward(self) -> bool:
        """Make one pass over the other columns, and say whether it added any."""
        waiting = np.setdiff1d(self.candidates, self.chosen)
        before, self.limited = len(self.chosen), False
        while len(waiting):
            stage = f"Testing, given {counted(len(self.chosen), 'column')}"
            found = self.problem.evidence(self.given(self.chosen), waiting, self.progress, stage)
            self.tests += len(waiting)
            self.clearest[waiting] = np.minimum(self.clearest[waiting], found.pvalue)
            best = int(np.lexsort((-np.abs(found.quantile(0.5)), found.pvalue))[0])
            self.limited = bool(found.pvalue[best] <= self.level and len(self.chosen) == self.most)
            if found.pvalue[best] > self.level or self.limited:
                break
            self.chosen.append(int(waiting[best]))
            self._record(self.chosen[-1], "added", found, best)
            kept = found.pvalue <= max(_DROP, self.level)
            waiting = waiting[kept & (waiting != waiting[best])]
        return len(self.chosen) > before

    def _prune(self, columns: list[int], record: bool) -> list[int]:
        """Remove the columns that the others make needless, the most needless and latest first."""
        columns = columns[::-1]
        while len(columns) > 1:
            found = self._each(columns, columns)
            worst = int(found.pvalue.argmax())
            if found.pvalue[worst] <= self.level:
                break
            column = columns.pop(worst)
            if record:
                self._record(column, "removed", found, worst)
        return columns[::-1]

    def challenge(self) -> None:
        """Take a smaller set if one explains the chosen columns away.

        Forward steps prefer proxies that blend several causes, and may never reach the causes. So
        prune the chosen columns together with the clearest of the others.
        """
        room = min(_CHALLENGE, self.problem.table.shape[0] // _ROWS_A_COLUMN) - len(self.chosen)
        passed = np.setdiff1d(np.flatnonzero(self.clearest <= self.level), self.chosen)
        others = passed[self.clearest[passed].argsort(kind="stable")][: max(room, 0)].tolist()
        if not others or len(self.chosen) < 3:
            return
        rival = self._prune(self.chosen + others, record=False)
        new = [k for k in rival if k not in self.chosen]
        if not new or len(rival) >= len(self.chosen):
            return
        old = [k for k in self.chosen if k not in rival]
        if (found := self._each(old, rival)).pvalue.min() > self.level:
            for columns, action, own in (
                (new, "added", self._each(new, rival)),
                (old, "removed", found),
            ):
                for at, column in enumerate(columns):
                    self._record(column, action, own, at)
            self.chosen = rival

    def run(self) -> None:
        """Alternate the steps until nothing is added, or a set comes round again."""
        seen: set[frozenset[int]] = set()
        while frozenset(self.chosen) not in seen:
            seen.add(frozenset(self.chosen))
            if self.forward():
                self.chosen = self._prune(self.chosen, record=True)
                self.challenge()


def markov_blanket(
    X: Values,
    y: Values,
    *,
    alpha: float = 0.05,
    max_features: int = 50,
    given: Values = None,
    groups: Values = None,
    categorical: Any = None,
    target_type: Literal["auto", "numeric", "classes"] = "auto",
    nan_policy: NanPolicy = "omit",
    progress: bool = False,
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
) -> BlanketResult:
    """Find a small set of columns, given which no other tells more about the target.

    Each step adds the column that depends most clearly on the target given those chosen so far,
    and drops the columns that have become independent. Columns that later ones make needless are
    removed, and the dropped ones get another pass, which finds a column that matters only given
    another. Of two copies of a column, one is chosen. No model is fitted.

    Parameters
    ----------
    alpha
        About the chance of choosing any needless column. Each test has the level `alpha` divided
        by the number of columns.
    max_features
        The search stops when it holds this many columns.

    The other arguments are those of `screen_features`.

    Returns
    -------
    BlanketResult
        The chosen columns, and each step.

    References
    ----------
    Borboudakis and Tsamardinos (2019), "Forward-backward selection with early dropping".

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> cause, spouse, *noise = rng.normal(size=(5, 500))
    >>> y = cause + noise[0]
    >>> child = y + spouse + 0.5 * noise[1]
    >>> markov_blanket(np.column_stack([cause, cause, child, spouse, noise[2]]), y).selected
    [0, 2, 3]
    """
    alpha = options.between("alpha", alpha, 0, 1)
    most = options.whole("max_features", max_features, 1, MAX_GIVEN)
    execution = Execution.check(rng, workers, backend)
    problem = Problem.check((X, y, groups), categorical, target_type, nan_policy, execution)
    count = problem.table.shape[1]
    with bar(options.flag("progress", progress)) as update:
        search = _Search(problem, given, alpha, most, update)
        search.run()
    support, notes = np.isin(np.arange(count), search.chosen), problem.notes()
    support.flags.writeable = False
    if search.tests and not search.chosen:
        notes += problem.out_of_reach(search.given([]), alpha, len(search.candidates))
    if search.limited:
        notes.append(f"More columns matter than {option('max_features', most)} allows.")
    return BlanketResult(
        selected=[search.names[k] for k in np.flatnonzero(support)],
        stopped="limit" if search.limited else "complete",
        tests=search.tests,
        target_type=problem.target_type,
        support=support,
        history=search.history,
        notes=tuple(notes),
    )
