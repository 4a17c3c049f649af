"""What reading gives."""

import dataclasses
from typing import Any

import pandas as pd

from .._base.records import Record, plain
from .._base.words import counted
from ._errors import quoted, quoted_list


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Results(Record):
    """Labelled scores, and how they were read.

    Attributes
    ----------
    scores : DataFrame
        One row for each distinct `algorithm`, `dataset`, `run` and `fold`, in order of first
        appearance. These are text, and "" where there is none. `score` is a float, and NaN for a
        failed or missing run.
    layout : str
        The layout that was found, in a few words.
    metrics : dict
        The metric's name for each data set, where it is known.
    greater_is_better : dict
        The direction for each data set, only where the format fixes it.
    folds : int or None
        The folds in a run, where they are known.
    notes : tuple of str
        Everything that was skipped or interpreted.
    sources : tuple of str
        The names of what was read.
    clusters : dict or None
        The cluster of each data set, if a column of clusters was named.
    paired : bool
        False if the runs are independent repetitions, which do not pair by their numbers.
    rounding : dict or None
        The relative rounding error for each algorithm whose scores were stored as float32 or
        float16.
    warnings : tuple of str
        What looked wrong to the release that stored these results. A reading in doubt now asks.
    columns : tuple of dict
        The `source`, the `column` and its `role`, for every column that was seen.
    title : str
        The titles, captions and sheet names that stood above the scores.
    groups : dict or None
        For each column of words that sorts the data sets into groups, each data set's group.
    directions_given : dict or None
        Whether greater is better, for the data sets on which an argument says so.
    folds_by_position : bool
        True if the folds have no labels of their own, so that they may span several runs.
    timed : str
        For a timing tool's files, "runs", or "processes" if an algorithm has several files. A run's
        label then begins with the number of its file. Otherwise "".
    """

    scores: pd.DataFrame
    layout: str
    metrics: dict[str, str] = dataclasses.field(default_factory=dict)
    greater_is_better: dict[str, bool] = dataclasses.field(default_factory=dict)
    folds: int | None = None
    notes: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    clusters: dict[str, str] | None = None
    paired: bool = True
    rounding: dict[str, float] | None = None
    warnings: tuple[str, ...] = ()
    columns: tuple[dict[str, str], ...] = ()
    title: str = ""
    groups: dict[str, dict[str, str]] | None = None
    directions_given: dict[str, bool] | None = None
    folds_by_position: bool = False
    timed: str = ""
    _stored: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as numbers, text and lists, ready for `json.dumps`."""
        return {**super().to_dict(), "scores": plain(self.scores.to_dict("list"))}

    def _in_a_table(self) -> tuple[str, Any]:
        return repr(self), self.scores

    def __repr__(self) -> str:
        parts = [
            counted(self.scores["algorithm"].nunique(), "algorithm"),
            counted(self.scores["dataset"].nunique(), "data set"),
            counted(int(self.scores["score"].count()), "score"),
        ]
        if missing := int(self.scores["score"].isna().sum()):
            parts.append(f"{missing:,} missing")
        if self.folds is not None:
            parts.append(f"{counted(self.folds, 'fold')} a run")
        head = f"Results({', '.join(parts)}; layout: {self.layout})"
        return "\n  ".join([head, *self.notes, *(f"Warning: {w}" for w in self.warnings)])


def outcome(results: Results) -> str:
    """Say in one line what was read."""

    def some(key: str, noun: str) -> str:
        names = results.scores[key].unique()
        shown = ", ".join(quoted(name)[1:-1] for name in names[:4]) + ", …" * (len(names) > 4)
        return counted(len(names), noun) + f" ({shown})" * any(names)

    repeats = results.scores.groupby(["algorithm", "dataset"]).size().max()
    metrics = list(dict.fromkeys(results.metrics.values()))
    text = f"{some('algorithm', 'algorithm')} on {some('dataset', 'data set')}"
    return (
        text
        + f", {repeats:,} scores each" * int(repeats > 1)
        + f", in {quoted_list(metrics, 3)}" * bool(metrics)
    )
