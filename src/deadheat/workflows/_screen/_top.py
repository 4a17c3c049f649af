"""The best k columns in order, each clear about the target and unlike those before it."""

import functools
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..._base.aliases import Array, NanPolicy, Seed, Values
from ..._base.progress import bar
from ..._base.records import Record
from ..._base.words import counted
from ..._engine.execution import Execution
from ..._inputs import options
from ..._inputs.features import Features
from ..._methods import redundancy
from ..._methods.discoveries import qvalues
from ._columns import Job
from ._problem import Problem, conditions
from ._result import as_json, frozen

if TYPE_CHECKING:
    import pandas as pd

_CANDIDATES, _FOR_EACH, _HELD_VALUES = 2000, 20, 2**26
"""The clearest columns among which the choice is made: at least, for each place, and their size."""


@dataclass(frozen=True, eq=False, repr=False)
class RankResult(Record):
    """The result of `rank_features`. All but `support` follow the order of `selected`.

    Attributes
    ----------
    selected, positions, support
        The names of the chosen columns, best first, their positions, and a mask over all columns.
    target_type, test, effect, qvalue
        As in a screen of all the columns. A large q-value marks a column that may be mere noise.
    likeness
        Each column's largest absolute correlation of ranks with one before it.
    notes
        What was left out.
    """

    selected: list[Any]
    target_type: str
    positions: Array = field(repr=False)
    support: Array = field(repr=False)
    test: Array = field(repr=False)
    effect: Array = field(repr=False)
    qvalue: Array = field(repr=False)
    likeness: Array = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`."""
        return super().to_dict() | {"selected": list(map(as_json, self.selected))}

    def _in_a_table(self) -> tuple[str, Any]:
        return f"The best {len(self.selected):,} columns.", self.to_frame().reset_index()

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each chosen column, best first."""
        import pandas as pd

        index = pd.Index(self.selected, name="feature", tupleize_cols=False)
        names = "test", "effect", "qvalue", "likeness"
        return pd.DataFrame({name: getattr(self, name) for name in names}, index)


def _profiles(
    profiles: redundancy.Profiles, names: Any, views: Array, part: Features, columns: slice | Array
) -> Array:
    return profiles(part.block(columns), views[names.get_indexer(part.labels[columns])])


def rank_features(
    X: Values,
    y: Values,
    k: int,
    *,
    given: Values = None,
    groups: Values = None,
    categorical: Any = None,
    target_type: Literal["auto", "numeric", "classes"] = "auto",
    nan_policy: NanPolicy = "omit",
    progress: bool = False,
    rng: Seed = None,
    workers: int | None = None,
) -> RankResult:
    """Choose the best `k` columns in order, without redundant ones.

    Each step takes the column whose dependence on the target is clearest for its likeness to the
    columns already chosen. No model is fitted, and nothing promises that all `k` matter.

    Parameters
    ----------
    k
        The number of columns. There are fewer if fewer vary.

    The other arguments are those of `screen_features`.

    Returns
    -------
    RankResult
        The chosen columns, best first.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 100))
    >>> X[:, 1] = X[:, 0] + 0.1 * X[:, 1]
    >>> rank_features(X, 2 * X[:, 0] + X[:, 7], 2).selected
    [0, 7]
    """
    execution = Execution.check(rng, workers, "auto")
    problem = Problem.check((X, y, groups), categorical, target_type, nan_policy, execution)
    table, (rows, count) = problem.table, problem.table.shape
    k = options.whole("k", k, 1, count)
    known, places = conditions(table, given)
    with bar(options.flag("progress", progress)) as update:
        found = problem.evidence(problem.test(known), None, update, "Screening")
        found.skip(places + problem.grouping)
        clarity, room = found.clarity(), max(_CANDIDATES, _FOR_EACH * k)
        best = np.argsort(-clarity, kind="stable")[: min(room, found.tested().sum())]
        best.sort()
        profiles = redundancy.Profiles(problem.y, _HELD_VALUES // max(len(best), 1))
        job = Job(functools.partial(_profiles, profiles, table.labels, found.view), rows)
        units = job.over(table, best, execution, functools.partial(update, "Comparing"))
    chosen, likeness = redundancy.choose(clarity[best], units, k)
    positions, notes = best[chosen], problem.notes()
    if len(chosen) < k:
        notes.append(f"There was something to test in only {counted(len(chosen), 'column')}.")
    return RankResult(
        selected=table.labels[positions].tolist(),
        target_type=problem.target_type,
        positions=frozen(positions),
        support=frozen(np.isin(np.arange(count), positions)),
        test=frozen(found.take(positions).names()),
        effect=frozen(found.take(positions).quantile(0.5)),
        qvalue=frozen(qvalues(found.pvalue, found.tested())[positions]),
        likeness=frozen(likeness),
        notes=tuple(notes),
    )
