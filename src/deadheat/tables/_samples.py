"""Read samples: one row of numbers an input."""

import collections
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._base.words import counted
from .._inputs.labels import match_labels
from . import _cells, _names, _open
from ._errors import option, quoted, quoted_list
from ._read import open_table
from ._table import File, Floats, Request, Table, where

_NO_NUMBERS = "there are no numbers. Give one row of numbers for each input"
_EDGE = 8
"""Labels and summaries stand among this many first or last columns."""


class Samples(NamedTuple):
    """Rows of numbers padded with NaN, their labels if they have any, and notes on reading.

    `counter` has the numbers of a column that only counts the rows, which are no labels unless
    another file has the same in another order.
    """

    values: NDArray[np.floating[Any]]
    labels: tuple[str, ...] | None
    notes: tuple[str, ...]
    counter: tuple[str, ...] | None = None
    columns: tuple[str, ...] = ()


def plain_table(source: Any, *, as_text: bool = False, **options: Any) -> Table:
    """Open a table of samples, features or settings, without the columns to exclude."""
    file = File(_open.name_of(source), Request(options, plain=True, as_text=as_text))
    table = open_table(_open.fetch(source, file), file)
    assert table is not None  # Only a tool's reader gives None.
    if gone := file.request.matches("exclude", table.names):
        table.frame = table.frame.drop(columns=gone)
        file.note(f"Left out {quoted_list(gone)}, as asked.")
    return table


def notes_of(table: Table) -> tuple[str, ...]:
    """Return what was said on reading a plain table."""
    return tuple(dict.fromkeys(note for _, note in table.file.request.notes))


def read_npy(path: str) -> Samples:
    """Map an array of one or two dimensions into memory."""
    file = File(path, Request({}))
    if not os.path.isfile(path := os.path.expanduser(path)):
        raise file.error("there is no such file. Check the path")
    with _open.damaged(file, ".npy file of numbers"):
        values = np.lib.format.open_memmap(path, mode="r")
    if values.dtype.kind not in "iuf" or values.ndim not in (1, 2) or not values.size:
        cause = f"the array has shape {values.shape} and type {values.dtype}"
        raise file.error(f"{cause}. Save real numbers, with one row an input")
    notes = ("Read the one-dimensional array as one input.",) if values.ndim == 1 else ()
    rows = np.atleast_2d(values)
    return Samples(rows if rows.dtype.kind == "f" else rows.astype(np.float64), None, notes)


def _strangers(names: Sequence[str]) -> list[str]:
    """Find the columns whose names stand outside a series such as draw1, draw2, draw3."""
    stems = {name: re.sub(r"\d+", "0", name) for name in names if not name.startswith("column ")}
    stem, count = [*collections.Counter(stems.values()).most_common(1), ("", 0)][0]
    if "0" not in stem or count <= max(2, len(stems) / 2):
        return []
    odd = r"(?i)[^0]*|(q|p|pct|ci|quantile)[_ ]?0(\.0)?|.*%"  # No number, or a quantile.
    return [
        name for name, own in stems.items() if not stem.startswith(own) and re.fullmatch(odd, own)
    ]


def _label_columns(table: Table) -> list[str]:
    """Find the columns of words, and the whole numbers under a name for labels or under none."""
    names, found = table.names, list[str]()
    kinds = {name: _cells.kind(table, name) for name in (*names[:_EDGE], *names[-_EDGE:])}
    for name, kind in kinds.items():
        first, unnamed = name == names[0], name.startswith("column ")
        usual = _names.role(name) or _names.key(name) in (
            "input",
            "label",
            "name",
            "case",
            "id",
            "index",
            "idx",
        )
        if kind == "text" or (
            kind != "real" and (usual or (first and unnamed and table.file.headed))
        ):
            found.append(name)
        elif (
            first and kind == "whole" and len(table) > 2 and {*list(kinds.values())[1:]} == {"real"}
        ):
            if len(table.labels(name).categories) == len(table):
                found.append(name)
            elif len(table) > 4:
                raise table.file.error(
                    f"{quoted(name)} has whole numbers that repeat, unlike the draws beside it. If "
                    f"they are labels, make them differ or use {option('exclude', name)}; if they "
                    "are draws, move the column"
                )
    return found


def _labels(
    table: Table, found: list[str]
) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None]:
    """Return the inputs' labels, or else a column that counts the rows, and drop summary rows."""
    if not found:
        return None, None
    best = max(
        found, key=lambda n: (len(table.labels(n).categories) > 1, _cells.kind(table, n) == "text")
    )
    if others := quoted_list(name for name in found if name != best):
        table.file.note(f"Skipped the columns {others}, which label the rows.")
    if summaries := [*filter(_names.is_summary, _names.summaries(table.labels(best).categories))]:
        table.file.note(f"Skipped the summary rows {quoted_list(summaries)}.")
        table.keep(~where(table.labels(best), summaries))
    labels, starts = tuple(table.labels(best)), (0,) if table.file.headed else (0, 1)
    counts = (tuple(map(str, range(start, start + len(table)))) for start in starts)
    if best.startswith("column ") and labels in counts:
        table.file.note("Skipped the first column, which numbers the rows.")
        return None, labels
    table.file.note(f"Took the inputs' labels from {quoted(best)}.")
    return labels, None


def _draws(table: Table, names: list[str]) -> Floats:
    """Read the draws, without the columns that describe the inputs or sum up the draws."""
    if len(names) == 1 and _cells.kind(table, *names) == "lists":
        cells = _cells.listed(table, *names)
        width = max(map(len, cells))
        rows = [[*own, *[None] * (width - len(own))] for own in cells]
        table.frame = pd.DataFrame(rows, table.frame.index, dtype=object).rename(columns=str)
        return _cells.numbers(table, table.names)
    ends = {*names[:_EDGE], *names[-_EDGE:]} if len(names) > 3 else set()
    if odd := dict.fromkeys(
        [*_strangers(names), *(n for n in names if n in ends and _names.is_summary(n))]
    ):
        table.file.note(
            f"Skipped the columns {quoted_list(odd)}, which are named unlike the draws."
        )
    values = _cells.numbers(table, names := [name for name in names if name not in odd])
    # Without names, a mean may stand last, or before one spread.
    for k in (-2, -1) if len(names) > 4 and len(values) > 3 and not table.file.headed else ():
        draws = pd.DataFrame(values[:50, :k])
        if ((draws.mean(axis=1) - values[:50, k]).abs() < 1e-3 * draws.std(axis=1)).all():
            cause = f"{quoted(names[k])} is the mean of the draws before it"
            raise table.file.error(f"{cause}. Leave it out, with {option('exclude', names[k:])}")
    return values


def read_rows(source: Any, **options: Any) -> Samples:
    """Read a table or a .npy file with one row an input.

    Rows may differ in length. A header, pandas' index and a column of labels are optional.
    """
    if (name := _open.name_of(source)).lower().endswith(".npy"):
        return read_npy(name)
    table = plain_table(source, **options)
    labels, counter = _labels(table, found := _label_columns(table))
    names = [name for name in table.names if name not in found]
    values = _cells.numbers(table, names) if options.get("classes") else _draws(table, names)
    if not (present := ~np.isnan(values)).any():
        raise table.file.error(_NO_NUMBERS)
    last = np.flatnonzero(present.any(axis=0))[-1] + 1
    values, names, lines = values[:, :last], names[:last], table.frame.index
    for row in np.flatnonzero(np.diff(lines) > 1)[:1] if labels is None else ():
        table.file.note(
            f"Found no input in {table.file.step} {lines[row] + 1}, so the rows after it move up. "
            "Write NaN in the row of an input that has no values."
        )
    if gaps := int((present[:, 1:] & ~present[:, :-1]).any(axis=1).sum()):
        table.file.note(f"Values are missing inside {counted(gaps, 'row')}.")
    return Samples(np.ascontiguousarray(values), labels, notes_of(table), counter, tuple(names))


def _read_classes(path: str, classes: list[str], inputs: int, **options: Any) -> Samples:
    """Read a column of classes as text, perhaps after one of the labels of so many `inputs`."""
    table = plain_table(path, as_text=True, classes=classes, **options)
    names = [name for name in table.names if any(table.labels(name).categories)] or table.names
    if len(names) > 2 or (len(names) == 2 and {*table.labels(names[0])} <= {*classes, ""}):
        raise table.file.error(
            f"any of {quoted_list(names)} may hold the outcomes. Keep those, after the inputs' "
            f"labels if any, and leave the others out with {option('exclude')}"
        )
    labels, counter = _labels(table, names[:-1])
    cells = [cell or None for cell in table.labels(names[-1])]
    if len(names) == 1 and names[0] in classes and len(cells) + 1 == inputs:
        cells.insert(0, names[0])  # There is no header.
    return Samples(np.array(cells, object)[:, None], labels, notes_of(table), counter)


def read_pair(
    paths: Sequence[str], outcomes: bool, quantiles: bool, classes: list[str] | None, **options: Any
) -> tuple[list[Any], list[str]]:
    """Return predictions with their references or `outcomes`, and notes on the reading."""
    files = [read_rows(paths[0], unbounded=outcomes and quantiles, classes=classes, **options)]
    if classes:
        files.append(_read_classes(paths[1], classes, len(files[0].values), **options))
    else:
        files.append(read_rows(paths[1], **options))
    if classes and set(named := files[0].columns) == set(classes):
        files[0] = files[0]._replace(values=files[0].values[:, [*map(named.index, classes)]])
    elif classes and list(named) == classes[:1] != ["0"]:  # pandas calls any lone column 0.
        files[0] = files[0]._replace(values=1 - files[0].values)
    if outcomes:
        values = files[1].values
        if len(values) == 1 < values.shape[1]:
            files[1] = files[1]._replace(values=values.T, labels=None, counter=None, notes=())
        elif values.shape[1] > 1:
            raise ValueError(
                f"{paths[1]} has {values.shape[1]:,} columns of numbers, and --outcomes takes one. "
                "Leave the others out with --exclude COLUMN."
            )
    # One file may number its rows in order, and the other shuffle those numbers.
    for own, other in (0, 1), (1, 0):
        if (counter := files[own].counter) and set(counter) <= set(files[other].labels or ()):
            files[own] = files[own]._replace(labels=counter)
    notes = [f"{path}: {note}" for path, f in zip(paths, files, strict=True) for note in f.notes]
    if len(files[1].values) == 1 < len(files[0].values):
        notes.append(f"{paths[1]} has one row, which serves as the reference of every input.")
    elif (files[0].labels is None) != (files[1].labels is None):
        notes.append("Only one file labels its rows, so they are paired by position.")
    elif files[0].labels and files[1].labels:
        ours, theirs = pd.Index(files[0].labels), pd.Index(files[1].labels)
        match_labels(paths[0], ours, paths[1], theirs, "or give both files the same rows in order")
    tables = [
        f.values if f.labels is None else pd.DataFrame(f.values, pd.Index(f.labels), copy=False)
        for f in files
    ]
    return tables, notes
