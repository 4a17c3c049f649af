"""Turn a laid-out table into one score a row."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._base.words import counted
from . import _cells, _doubts, _labels, _names
from ._errors import OpenQuestionError, quoted, quoted_list
from ._layout import Layout
from ._metrics import metric_of
from ._scores import as_long, find_scores
from ._table import (
    FILE,
    KEYS,
    NOUNS,
    ROW,
    Floats,
    Labels,
    Mask,
    Table,
    categorical,
    constant,
    distinct,
    groups,
    joined,
    numbered,
    renamed,
    taken,
    where,
)

_FAILED = r"(?i)time.?(d.)?out|tle|mem.?out|oom|crash\w*|error|fail\w*|killed|abort\w*"


@dataclass
class Part:
    """One table's scores, each with its labels and its row."""

    layout: Layout
    labels: dict[str, Labels]
    scores: Floats
    rows: Any

    def keep(self, kept: Any) -> None:
        """Keep the scores that a mask or a list of positions gives."""
        self.labels = {key: taken(own, kept) for key, own in self.labels.items()}
        self.scores, self.rows = self.scores[kept], self.rows[kept]

    def add(self, key: str, labels: Labels) -> None:
        """Join further labels to those of a key."""
        self.labels[key] = joined([labels, self.labels[key]], len(labels))


def settle_failures(table: Table, scores: Floats, status: str, failed: Mask, timed: bool) -> None:
    """Make the failed runs missing, unless their time is the cutoff or a penalty."""
    # A timeout is logged at the cutoff or a multiple of it, but a crash may be logged at 0.1 s.
    slowest, names = np.nanmax(scores[~failed], initial=0), table.labels(status)
    cut = where(names, [n for n in names.categories if _names.key(n) == "timeout"])
    charged = failed & timed & (cut & (scores > slowest / 2) | (scores >= slowest))
    scores[failed & ~charged] = np.nan
    for rows, how in (charged, "at the recorded cost"), (failed & ~charged, "as failed"):
        if rows.any():
            kinds = quoted_list(sorted(taken(names, rows).categories))
            table.file.note(
                f"Read {counted(int(rows.sum()), 'run')} with the status {kinds} {how}."
            )


def _values(layout: Layout) -> Floats:
    """Read the columns of scores. A list of scores becomes a row for each fold."""
    table, names = layout.table, list(layout.scores)
    if lists := [name for name in names if layout.kinds[name] == "lists"]:
        cells = {n: _cells.listed(table, n) for n in names}
        sizes = np.max([[len(own) for own in cells[name]] for name in lists], axis=0).clip(1)
        table.file.check_size(int(sizes.sum()) * table.frame.shape[1])
        table.keep(rows := np.repeat(np.arange(len(table)), sizes))
        for name in names:
            each = zip(cells[name], sizes, strict=True)
            table.put(name, [cell for own, n in each for cell in (own + [""] * n)[:n]])
            layout.kinds[name] = "real"
        table.put("the place in the list", numbered(rows))
        layout.roles["fold"], table.by_position = (
            [*layout.labels("fold"), "the place in the list"],
            True,
        )
    lenient = np.zeros(len(table), dtype=bool)
    for name in layout.labels(*KEYS) if not table.tool else ():
        own = table.labels(name)
        if found := [n for n in _names.summaries(own.categories) if _names.is_summary(n)]:
            lenient |= where(own, found)
    values = _cells.numbers(table, names, lenient)
    status, metric = table.find("status"), metric_of(layout.metrics.get(names[0], ""))
    if status in layout.free("text") and metric and metric.kind == "time" and len(names) == 1:
        own = table.labels(status)
        failed = where(own, [name for name in own.categories if re.fullmatch(_FAILED, name)])
        settle_failures(table, values[:, 0], status, failed, True)
    return values


def _settled(layout: Layout) -> Floats:
    """Settle every column's role, and return the scores with a column for each that holds some."""
    table = layout.table
    if not table.tool:
        find_scores(layout)
    _labels.place_labels(layout)
    before, values = list(layout.scores), _values(layout)
    if not table.tool:
        _doubts.check_columns(layout, values)
    _labels.check_repeats(layout)
    places = {name: k for k, name in enumerate(before)}
    return (
        values
        if len(layout.scores) == len(before)
        else values[:, [places[name] for name in layout.scores]]
    )


def melt(layout: Layout) -> Part:
    """Give each score its labels, and leave out what is none."""
    table, file = layout.table, layout.table.file
    try:
        values = _settled(layout)
    except OpenQuestionError as question:
        # A table that is in doubt as a wide one may be a long one with unusual names.
        question.answers += as_long(layout) if layout.axis in KEYS[:2] else []
        raise
    size, width = values.shape
    labels = {}
    for key in *NOUNS, "metric", "direction":
        own = joined([table.labels(name) for name in layout.labels(key)], size)
        if key in KEYS[2:] and len(own.categories) < 1000:
            own = renamed(own, (re.sub(r"^0*(\d+)([.,]0*)?$", r"\1", n) for n in own.categories))
        labels[key] = categorical(np.repeat(own.codes, width), own.categories) if width > 1 else own
    part = Part(layout, labels, values.ravel(), np.repeat(np.arange(size), width))
    columns = categorical(np.tile(np.arange(width), size), list(layout.scores))
    if layout.axis:
        every = [labels[layout.axis]] * bool(layout.labels(layout.axis))
        every.append(renamed(columns, layout.scores.values()))
        labels[layout.axis] = joined(every, len(columns))
    if not layout.labels("metric"):
        names = (layout.metrics.get(name, file.unit) for name in layout.scores)
        labels["metric"] = renamed(columns, names)
    for key in KEYS[:2]:
        if (
            gone := file.request.matches("exclude", labels[key].categories)
            if file.request["exclude"]
            else []
        ):
            file.note(f"Left out {quoted_list(gone)}, as asked.")
            part.keep(~where(part.labels[key], gone))
        if not file.request[key] and (not table.tool or layout.labels(key) == [FILE]):
            _split_repeats(part, key)
    if not table.tool:
        _drop_summaries(part)
        _doubts.check_values(layout, part.labels["dataset"], part.scores)
    for key in *KEYS[:2], "cluster":
        if layout.labels(key) and "" in part.labels[key].categories:
            row = part.rows[where(part.labels[key], [""])][0]
            raise table.error(f"the {NOUNS[key]} has no name. Fill it in, or delete the row", row)
    _settle_repeats(part)
    if not layout.labels("dataset") and layout.axis != "dataset" and table.paired:
        part.labels["dataset"] = constant("data", len(part.scores))
        file.note("No column names the data sets, so all scores are from one, 'data'.")
    elif layout.labels("dataset") == [ROW]:
        file.note("Each row is a data set, numbered by position.")
    return part


def _split_repeats(part: Part, key: str) -> None:
    """Read names such as svm_seed3 or ('iris', 3) as a name and a run."""
    own, pair = part.labels[key], re.compile(r"\((.+), ()(\d+)\)")
    found = []
    for name in own.categories:
        if not (match := _names.NUMBERED.fullmatch(name) or pair.fullmatch(name)):
            return
        found.append(match)
    if (
        found
        and len({match[1] for match in found}) < len(found)
        and (key == "dataset" or len({m[1] for m in found}) > 1)
    ):
        repeat = _names.repeat_key(found[0][2])
        part.labels[key] = renamed(
            own, (re.sub("['\"]", "", m[1]) if m.re is pair else m[1] for m in found)
        )
        part.add(repeat, renamed(own, (str(int(match[3])) for match in found)))
        part.layout.table.file.note(
            f"Took the number in names such as {quoted(found[0][0])} for the {repeat}."
        )


def _drop_summaries(part: Part) -> None:
    file = part.layout.table.file
    for key in KEYS[::-1]:
        if names := _doubts.summaries(part.layout, part.labels, part.scores, key):
            file.note(f"Skipped {quoted_list(names)}, which sum up the other {NOUNS[key]}s.")
            part.keep(~where(part.labels[key], names))


def _settle_repeats(part: Part) -> None:
    """Read rows with the same labels, which no column tells apart, as repetitions."""
    layout, table = part.layout, part.layout.table
    labels, size = [part.labels[key] for key in (*KEYS, "cluster")], len(part.scores)
    if distinct(labels, size) == size:
        return
    counts = np.bincount(cells := groups(labels, size))
    labelled = any(any(part.labels[key].categories) for key in KEYS[2:])
    differ = pd.Series(part.scores).groupby(cells).nunique().to_numpy() > 1
    if table.timed or (table.tool and not table.paired):
        part.labels["run"], table.paired = (
            joined([part.labels["run"], numbered(cells)], len(cells)),
            False,
        )
    elif labelled or 2 * (counts > 1).sum() < len(counts) or not (differ.any() or layout.axis):
        return
    elif layout.axis == "algorithm":
        part.labels["fold"], table.by_position = numbered(cells), True
        table.file.note("Read the rows with the same name as folds, in their order.")
    elif (layout.axis != "dataset" and not layout.labels("dataset")) or re.match(
        "(?i)question|item|prompt", "".join(layout.labels("dataset"))
    ):
        part.labels["run"], table.paired = numbered(cells), False
        table.file.note("Read the rows with the same labels as repetitions that do not pair.")
    else:
        order = np.argsort(part.scores)  # The sum must not depend on the order of the rows.
        means = pd.Series(part.scores[order]).groupby(cells[order]).mean().to_numpy()
        part.keep(np.unique(cells, return_index=True)[1])
        part.scores = means.astype(np.float64)
        table.file.note("Averaged the rows with the same labels, since nothing pairs them.")
