"""Read observations: a row each, with named columns of numbers, dates or categories."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._base.words import counted
from . import _cells, _names
from ._errors import option, quoted, quoted_list
from ._samples import notes_of, plain_table, read_npy
from ._table import Table

_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
"""Among categories only these are missing, since "none" or "-" may well be one."""
_ISO = re.compile(r"\d{4}[-/]\d\d?([-/]\d\d?([ T].*)?)?")
_LOCAL = re.compile(r"\d\d?([-/.])\d\d?\1\d\d(\d\d)?( .*)?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NAMED = re.compile(rf"(?i)(\d\d?[ -]{_MONTH}[ -]|{_MONTH} \d\d?, )\d{{4}}")


class Observations(NamedTuple):
    """The features, the target, the names of the given columns, the groups, and notes."""

    features: pd.DataFrame
    target: "pd.Series[Any]"
    given: list[str]
    groups: Any
    notes: tuple[str, ...]


def _dates(table: Table, name: str, cells: list[str | None]) -> Any:
    """Return the distinct cells as dates, or None if they are something else."""
    filled = list(filter(None, cells))
    if not filled or not any(all(map(form.fullmatch, filled)) for form in (_ISO, _LOCAL, _NAMED)):
        return None
    forms = ["mixed" if _NAMED.fullmatch(filled[0]) else "ISO8601"]
    if local := _LOCAL.fullmatch(filled[0]):
        clock = " " + ":".join(["%H", "%M", "%S"][: local[3].count(":") + 1]) if local[3] else ""
        year = "%Y" if local[2] else "%y"
        forms = [local[1].join([*order, year]) + clock for order in (("%d", "%m"), ("%m", "%d"))]
    ways = [pd.to_datetime(pd.Index(cells), format=own, utc=True, errors="coerce") for own in forms]
    ways = [way.tz_localize(None) for way in ways if len(way.dropna()) == len(filled)]
    if not ways or not ways[0].equals(ways[-1]):
        cause = "may begin with the day or the month" if ways else "are not all valid"
        raise table.file.error(f"the dates in {quoted(name)} {cause}. Write them as in 2024-12-31")
    return ways[0]


def _column(table: Table, name: str, categorical: bool = False) -> Any:
    """Read a column as numbers, dates or categories."""
    if table.frame[name].dtype.kind in "mM" and not categorical:
        return table.frame[name].array
    kind, typed = _cells.kind(table, name), table.frame[name].dtype.kind not in "biuf"
    own = table.labels(name) if typed or categorical else None
    if own is not None:
        cells = [None if cell.lower() in _BLANKS else cell for cell in own.categories]
        if not categorical and (dates := _dates(table, name, cells)) is not None:
            return dates[own.codes].array
        # A few whole numbers beside a word, such as "5+", are categories.
        words = len(cells) <= 20 and not all(
            _cells.is_number(c) or _cells.is_missing(c) for c in own.categories
        )
        if categorical or kind in ("text", "lists") or (kind == "whole" and words):
            if marks := quoted_list(sorted(set(own.categories) - {"", *cells})):
                table.file.note(f"Read {marks} in {quoted(name)} as missing.")
            if alike := quoted_list(_names.twins(filter(None, cells), r"[.,;:!]+(?=\0|$)")):
                table.file.note(
                    f"Kept {alike} apart in {quoted(name)}. If they are one, spell them alike."
                )
            return pd.Categorical(np.array(cells, object)[own.codes])
    return _cells.numbers(table, [name])[:, 0]


def read_features(path: str, labels: list[str], **options: Any) -> tuple[Any, tuple[str, ...]]:
    """Read the inputs' features. A column that holds the inputs' `labels` pairs the rows."""
    if path.lower().endswith(".npy"):
        values = read_npy(path).values
        frame, notes = pd.DataFrame(values.T if len(values) == 1 else values), tuple[str, ...]()
    else:
        table = plain_table(path, **options)
        shares = {
            n: table.labels(n).isin(labels).mean()
            for n in table.names
            if labels and _cells.kind(table, n) != "real"
        }
        key = max(shares, key=lambda n: shares[n] * len(table.labels(n).categories), default="")
        # Whole numbers may match some labels by chance, and words do not.
        paired = key and shares[key] > (0 if _cells.kind(table, key) == "text" else 0.5)
        paired = paired and 2 * len(table.labels(key).categories) > len(table)
        frame = pd.DataFrame(
            {n: _column(table, n) for n in table.names if not (paired and n == key)}
        )
        notes = notes_of(table)
        if paired:
            return frame.set_axis(list(table.labels(key))), notes
    if not labels:
        return frame, notes
    return frame.to_dict("list"), (
        *notes,
        "No column has the inputs' labels, so it is paired by position.",
    )


def read_references(path: str, **options: Any) -> dict[str, tuple[float, float]]:
    """Read rows of a data set, a poor score and a good one."""
    table, shape = (
        plain_table(path, labelled=True, **options),
        "Give each data set one row, with its name, a poor score and a good score",
    )
    if len(columns := [name for name in table.names if _cells.kind(table, name) != "empty"]) != 3:
        raise table.file.error(f"there are {counted(len(columns), 'column')}, not 3. {shape}")
    names, ends = table.labels(columns[0]), _cells.numbers(table, columns[1:])
    for row in np.flatnonzero(pd.Index(names).duplicated() | np.isnan(ends).any(axis=1))[:1]:
        raise table.error(f"{quoted(names[row])} repeats or lacks a score. {shape}", row)
    return dict(zip(names, map(tuple, ends.tolist()), strict=True))


def _drop_total(table: Table) -> None:
    """Skip a last row that is named as a summary, and is the sum or the mean of the others."""
    if len(table) > 2 and _names.is_summary(name := _names.text(table.frame.iloc[-1, 0])):
        numeric = [own for own in table.names if _cells.kind(table, own) in ("whole", "real")]
        values = pd.DataFrame(_cells.numbers(table, numeric))
        if (
            numeric
            and np.isclose(values[:-1].agg(["sum", "mean"]), values[-1:], 1e-2).all(axis=1).any()
        ):
            table.file.note(f"Skipped the last row, {quoted(name)}, which sums up the others.")
            table.keep(np.arange(len(table) - 1))


def read_observations(
    path: str,
    target: str,
    given: list[str],
    groups: str | None,
    categorical: list[str],
    **options: Any,
) -> Observations:
    """Read a file with a header. A column without a name is left out."""
    table = plain_table(path, categorical=[*categorical, *filter(None, [groups])], **options)
    if not (file := table.file).headed:
        raise file.error("there is no header. Name the columns in the first row")
    (aim, *more), conditions = table.named("target", target), table.named("given", given)
    if more:
        raise file.error(f"there can be one target. Name one column with {option('target')}")
    if aim in conditions:
        raise file.error(f"the target cannot be given too. Leave it out of {option('given')}")
    units = table.named("groups", groups) if groups else []
    if len(units) > 1 or aim in units:
        raise file.error(f"{option('groups')} must name one column, which is not the target")
    _drop_total(table)
    labels = _column(table, units[0], categorical=True) if units else None
    coded, needed = table.named("categorical", categorical), (aim, *conditions)
    kept = [name for name in table.names if name in needed or not re.fullmatch(r"column \d+", name)]
    if unnamed := table.frame.shape[1] - len(kept):
        file.note(f"Left out {counted(unnamed, 'column')} without a name.")
    kept = [name for name in kept if name in needed or name not in units]
    if len(kept) < 2:
        raise file.error("there is only the target. Give each feature a column beside it")
    columns = {name: _column(table, name, name in coded) for name in kept}
    y = pd.Series(columns.pop(aim))
    return Observations(
        pd.DataFrame(columns), y, list(dict.fromkeys(conditions)), labels, notes_of(table)
    )
