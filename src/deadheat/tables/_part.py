"""What the layouts and the tools share: the label columns, and one table's scores."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from .._base.words import counted
from . import _names
from ._column import Column, assign, titles
from ._errors import option, quoted, quoted_list
from ._file import File
from ._labels import Floats, Labels, Mask, codes, constant, firsts, joined
from ._metrics import metric_of
from ._numbers import as_count
from ._table import Sheet

KEYS = ("algorithm", "dataset", "run", "fold")
NOUNS = {key: key.replace("dataset", "data set") for key in (*KEYS, "cluster")}
_SURE = ("algorithm", "dataset", "task", "problem", "run", "fold")


@dataclasses.dataclass(eq=False)
class Part:
    """One table's scores, row after row, with each score's labels."""

    table: Sheet
    layout: str
    labels: dict[str, Labels]
    scores: Floats
    metric: str | dict[str, str] = ""
    greater: bool | dict[str, bool] | None = None
    counted_folds: bool = False  # The folds are positions, which may span several runs.
    paired: bool = True
    typed: bool = True  # People edit such files, so an algorithm may be only a summary.
    timed: str = ""  # As in `Results`.

    def key(self, key: str) -> Labels:
        """Return one label a score, which is "" if the table has no such key."""
        return self.labels.get(key) or constant("", len(self.scores))

    def of_rows(self, key: str) -> Labels:
        """Return one label a row of the table."""
        every = self.key(key)
        return Labels(every.codes[:: len(self.scores) // len(self.table)], every.names)


def across(labels: dict[str, Labels], key: str, names: Labels, rows: int) -> dict[str, Labels]:
    """Label each cell of a table whose columns are these `names`."""
    width = len(names.codes)
    each = {k: Labels(row.codes.repeat(width), row.names) for k, row in labels.items()}
    own = Labels(np.tile(names.codes, rows), names.names)
    return each | {key: joined(each[key], own) if key in each else own}


def take(table: Sheet, column: Column, key: str) -> None:
    """Let a column of no usual name give these labels, and say so."""
    assign([column], key)
    if column.name and not column.name.endswith(":"):
        table.note(f"Took the {NOUNS[key]}s from the column {titles([column])}.")


def role_columns(table: Sheet, role: str) -> list[Column]:
    """Find the columns with a usual name for `role`, the most usual first."""

    def labels(c: Column) -> bool:
        """Fractions under "model" are scores, unless each recurs beside a column of scores."""
        if c.key in _SURE or c.kind != "real":
            return True
        recur = np.bincount(c.labels.codes).min() > 2
        return recur and role == "algorithm" and any(own.is_metric for own in table.columns)

    found = (c for c in table.columns if c.usual == role and c.role != "left out" and labels(c))
    return sorted(found, key=lambda c: c.rarity)


def find_keys(table: Sheet, **usual: str) -> None:
    """Find the columns of each key: as given, by a format's `usual` names, or by their own."""
    assign((c for c in table.columns if table.file.excludes(c.title)), "left out")
    for key, names in table.options.given.items():
        columns = table.named(names or (), key)
        if any(c.role in NOUNS for c in columns):
            raise table.error("two options name the same column. Give each its own")
        assign(columns, key)
    taken = table.named(table.options.columns or (), "columns")
    for key in (key for key in KEYS if not table.having(key)):
        found = [table.find(usual[key])] if key in usual else role_columns(table, key)
        free = [c for c in found if c and c not in taken and not c.role]
        filled = [c for c in free if any(c.names)]
        if key == "algorithm" and not table.options.several:  # One name cannot be compared.
            filled.sort(key=lambda c: len(c.names) == 1)
        for c in (filled or (free if key in ("algorithm", "dataset") else []))[:1]:
            assign([c], key)
            table.find(c.name)  # Refuses a name that occurs twice.


def key_labels(table: Sheet) -> dict[str, Labels]:
    """Read the label columns; several for one key are joined."""
    labels = {}
    for key in filter(table.having, NOUNS):
        columns, repeats = table.having(key), key in ("run", "fold")
        labels[key] = joined(*(_repeats(table, c) if repeats else c.labels for c in columns))
        if not repeats and "" in labels[key].names:
            raise table.error(
                f"the {NOUNS[key]} has no name in {titles(columns)}. Fill it in, remove the "
                f"row, or name another column with {option(key)}",
                labels[key].blank().argmax(),
            )
    return labels


def _repeats(table: Sheet, column: Column) -> Labels:
    """Spell 1, 01 and 1.0 alike, and refuse to pool training with test scores."""
    stages = [name for name in column.names if _names.key(name) in _names.STAGES]
    if stages and len(column.names) > 1:
        kept = max([*stages, *column.names], key=lambda name: name.lower().startswith("test"))
        others = ",".join(name for name in column.names if name != kept)
        raise table.error(
            f"the column {titles([column])} holds {quoted_list(column.names)}, which are not "
            f"folds of one score. Keep one, as with {option('exclude', others)}",
            column.labels.where(stages[0].__eq__).argmax(),
        )
    return column.labels.map(as_count)


def choose(file: File, metrics: Iterable[str], wanted: str | None) -> str:
    """Pick the wanted metric, or the only one, or the one that the file is named for."""
    names = sorted(set(metrics))
    if wanted is None and len(names) == 1:
        return names[0]
    own = [name for name in names if _names.key(name) == _names.key(file.label)]
    own = own or [name for name in names if _names.core(name) == _names.key(file.label) != ""]
    if wanted is None and len(own) == 1 and not (file.options.several or _names.is_generic(*own)):
        file.notes.append(
            f"Read {quoted(*own)}, as the file is named. For another, use {option('metric')}."
        )
        return own[0]
    for spell in (str, _names.key):
        found = [name for name in names if wanted is not None and spell(name) == spell(wanted)]
        if len(found) == 1:
            return found[0]
    cause = f"there is no metric {quoted(wanted)}" if wanted else "there are several metrics"
    raise file.choice(cause, "metric", names)


def keep_metric(table: Sheet, column: Column, wanted: str | None) -> str:
    """Keep the rows of one metric, in a table where a column names each row's metric."""
    names = column.labels
    for row in np.flatnonzero(names.blank())[:1]:
        raise table.error(f"the metric has no name in {titles([column])}. Fill it in", row)
    metric = choose(table.file, names.names, wanted)
    if others := sorted(set(names.names) - {metric}):
        table.note(f"Read the rows of {quoted(metric)}, and skipped {quoted_list(others)}.")
    assign([column], "metric")
    table.keep(names.where(metric.__eq__))
    return metric


def scores_in(table: Sheet, columns: Sequence[Column], owners: Sequence[str] = ()) -> Floats:
    """Read the scores, row after row. `owners` are the columns' algorithms, if they have any."""
    assign(columns, "scores")
    for i, column in enumerate(columns):
        if error := column.rounding():
            table.file.rounding[owners[i] if owners else ""] = error
    return table.numbers(columns, failures=True).flatten()


def settle_failures(
    table: Sheet, scores: Floats, status: Labels, failed: Mask, metric: str
) -> None:
    """Make the failed runs missing, unless their time is the cutoff or a penalty."""
    # A timeout is logged at the cutoff or a multiple of it, but a crash may be logged at 0.1 s.
    slowest, known = np.nanmax(scores[~failed], initial=0), metric_of(metric)
    cut = status.where(lambda name: _names.key(name) == "timeout") & (scores > slowest / 2)
    charged = failed & (known is not None and known.kind == "time") & (cut | (scores >= slowest))
    scores[failed & ~charged] = np.nan
    for rows, how in (charged, "at the recorded cost"), (failed & ~charged, "as failed"):
        if rows.any():
            kinds = quoted_list(sorted(status[rows].names))
            table.note(f"Read {counted(int(rows.sum()), 'run')} with the status {kinds} {how}.")


def qualify(table: Sheet, labels: dict[str, Labels], key: str, details: Labels, form: str) -> bool:
    """Add the details to each name that occurs with several, unless the user chose the names."""
    if key not in labels or table.options.given.get(key):
        return False
    names = labels[key]
    several = set(names.names[np.bincount(names.codes[firsts(codes(names, details))]) > 1])
    labels[key] = joined(
        names, details, form=lambda a, b: form.format(a, b).strip() if a in several else a
    )
    return bool(several)


def qualify_by(table: Sheet, labels: dict[str, Labels], key: str, column: str, form: str) -> None:
    """Keep apart what has one name but several settings in a column."""
    if qualify(table, labels, key, table.column(column), form):
        table.note(f"Added {quoted(column)} to the names that have several.")


def keep_rows(table: Sheet, labels: dict[str, Labels], rows: Mask) -> None:
    """Keep these rows of a table and of its labels."""
    table.keep(rows)
    labels.update({key: own[rows] for key, own in labels.items()})


def averaged(part: Part, why: str) -> Part:
    """Put the mean in place of the scores of rows with the same labels, in a long table."""
    groups = codes(*map(part.key, KEYS))
    if extra := len(groups) - int(groups.max()) - 1:
        order = np.argsort(part.scores)  # The sum must not depend on the order of the rows.
        means = pd.Series(part.scores[order]).groupby(groups[order]).mean()
        part.scores = np.array(means, dtype=np.float64)
        part.table.note(f"Averaged {counted(extra, 'repeated score')} with the first: {why}.")
        keep_rows(part.table, part.labels, firsts(groups))
    return part
