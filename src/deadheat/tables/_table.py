"""What passes from step to step: the request, a file, and its table."""

import fnmatch
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _names
from ._errors import (
    MAX_CELLS,
    SMALLER,
    Arguments,
    OpenQuestionError,
    ReadError,
    option,
    quoted,
    quoted_list,
)

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Labels: TypeAlias = "pd.Categorical[str]"
"""Text, with "" for none. The categories are those that occur, in order of first appearance."""
KEYS = "algorithm", "dataset", "run", "fold"
NOUNS = {key: key.replace("dataset", "data set") for key in (*KEYS, "cluster")}
FILE, ROW, COLUMN = "the file's name", "the row's number", "the column's name"
VIRTUAL = {"file": FILE, "row": ROW, "column": COLUMN}
"""What a flag may name beside the table's own columns."""
PER_FILE = 2**32
"""A row's index is its line, plus this many for each file before its own."""


def listing(names: object) -> list[str]:
    """Return an argument that is a name, several or None as a list."""
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [] if names is None else [str(names)]
    return [str(name) for name in names]


def stated(arguments: Arguments) -> Arguments:
    """Keep the arguments that were given, with any collection of names as a list."""
    plain = {
        name: listing(own) if isinstance(own, Iterable) and not isinstance(own, str) else own
        for name, own in arguments.items()
    }
    return {name: own for name, own in plain.items() if own not in (None, [])}


@dataclass
class Request:
    """The arguments of `read_results`, and what is said on the way."""

    given: Arguments
    plain: bool = False
    """The table holds samples, features or settings, so every row counts and no tool is known."""
    as_text: bool = False
    notes: list[tuple[str, str]] = field(default_factory=list)
    matched: set[tuple[str, str]] = field(default_factory=set)

    def __getitem__(self, name: str) -> Any:
        return self.given.get(name)

    def matches(self, flag: str, names: Collection[str]) -> list[str]:
        """Return the names that `exclude` or `keep` lists."""
        found: dict[str, None] = {}
        for text in listing(self[flag]):
            for pattern in [text] if text in names else map(str.strip, text.split(",")):
                own = [pattern] if pattern in names else fnmatch.filter(names, pattern)
                found |= dict.fromkeys(filter(None, own))
                if any(own):
                    self.matched.add((flag, pattern))
        return list(found)


@dataclass
class File:
    """A source, or several that share a header."""

    name: str
    request: Request
    label: str = ""
    """The short name that an algorithm or a data set may take."""
    step: str = "line"
    title: str = ""
    headed: bool = True
    separator: str = ""
    decimal: str = ""
    """A comma, if the plain numbers have shown it."""
    stored: bool = False
    cells: int = 0
    unit: str = ""
    """The metric that the cells' own unit shows."""

    def note(self, text: str) -> None:
        """Say what was skipped or interpreted."""
        self.request.notes.append((self.name, text))

    def error(self, cause: str, line: object = None) -> ReadError:
        """Make the error for a fault in this source."""
        place = self.name if line is None else f"{self.name}, {self.step} {line}"
        return ReadError(f"{place}: {cause}.")

    def ask(self, cause: str, answers: Iterable[Arguments]) -> ReadError:
        """Make a question, with the likeliest answer first."""
        return OpenQuestionError(f"{self.name}: {cause}", answers)

    def metric(self, names: Iterable[str], *usual: str) -> str:
        """Return the metric that was asked for, or a `usual` one, or the only one."""
        every, wanted = list(dict.fromkeys(names)), self.request["metric"]
        for spell in str, _names.key:
            found = [name for name in every if wanted and spell(name) == spell(wanted)]
            if len(found) == 1:
                return found[0]
        default = [name for name in usual if name in every][:1] or every
        if wanted or len(default) != 1:
            cause = (
                f"there is no metric {quoted(wanted)}" if wanted else "there are several metrics"
            )
            raise self.ask(
                cause if every else "there are no scores", ({"metric": n} for n in every)
            )
        if others := quoted_list(name for name in every if name != default[0]):
            self.note(
                f"Read {quoted(default[0])}. With {option('metric')}, there is also {others}."
            )
        return default[0]

    def check_size(self, cells: int) -> None:
        """Refuse a table with more cells than `MAX_CELLS`."""
        self.cells = cells
        if cells > MAX_CELLS:
            raise self.error(f"{cells:,} cells are above the limit of {MAX_CELLS:,}. {SMALLER}")


def categorical(codes: Any, names: Any) -> Labels:
    """Make labels of distinct names."""
    index: Any = names if isinstance(names, pd.Index) else pd.Index(list(names), dtype=object)
    found: Any = pd.Categorical.from_codes(codes, index, validate=False)
    return found  # type: ignore[no-any-return]


def renamed(labels: Labels, names: Iterable[str]) -> Labels:
    """Give each category a new name, which several may share."""
    codes, kept = pd.factorize(np.array(list(names), dtype=object))
    return categorical(codes[labels.codes], kept)


def taken(labels: Labels, rows: Any) -> Labels:
    """Return the labels of some rows."""
    codes, kept = pd.factorize(labels.codes[rows])
    return categorical(codes, labels.categories[kept])


def constant(name: str, size: int) -> Labels:
    """Give all rows one label."""
    return categorical(np.zeros(size, np.int8), [name])


def where(labels: Labels, names: Collection[str]) -> Mask:
    """Mark the rows with one of these labels."""
    return np.asarray(labels.categories.isin(names)).take(labels.codes)


def _codes(labels: Iterable[Labels], size: int) -> tuple[NDArray[np.intp], int]:
    found, most = np.zeros(size, np.intp), 1
    for own in (own for own in labels if len(own.categories) > 1):
        if (most := most * len(own.categories)) > 2**62:
            found, most = pd.factorize(found)[0], size * len(own.categories)
        found *= len(own.categories)
        found += own.codes
    return found, most


def groups(labels: Iterable[Labels], size: int) -> NDArray[np.intp]:
    """Give the rows with the same labels the same number, in order of first appearance."""
    return pd.factorize(_codes(labels, size)[0])[0]


def distinct(labels: Iterable[Labels], size: int) -> int:
    """Count the rows that differ in these labels."""
    found, most = _codes(labels, size)
    return int(np.count_nonzero(np.bincount(found)) if most <= 4 * size else len(pd.unique(found)))


def joined(labels: Sequence[Labels], size: int) -> Labels:
    """Join the labels of each row."""
    if len(labels) < 2:
        return labels[0] if labels else constant("", size)
    first, codes = np.unique(groups(labels, size), return_index=True, return_inverse=True)[1:]
    names = (
        " / ".join(filter(None, row)) for row in zip(*(own[first] for own in labels), strict=True)
    )
    return renamed(categorical(codes, list(map(str, first))), names)


def numbered(cells: NDArray[np.intp]) -> Labels:
    """Count the rows of each group from 1."""
    counts = pd.Series(cells).groupby(cells).cumcount().to_numpy()
    return categorical(counts, [str(n + 1) for n in range(counts.max(initial=0) + 1)])


def as_labels(column: Any) -> Labels:
    """Spell each cell as tidy text."""
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = column.map(_names.text)  # Lists have no hash, and 1 equals True.
    codes, cells = pd.factorize(column)
    names = cells.tolist()
    if (codes < 0).any():
        codes, names = np.where(codes < 0, len(names), codes), [*names, ""]
    elif cells.inferred_type == "string" and _names.are_tidy(names):
        return categorical(codes, names)
    return renamed(categorical(codes, list(map(str, range(len(names))))), map(_names.text, names))


@dataclass
class Table:
    """Named columns. A tool's reader also says what they hold."""

    frame: pd.DataFrame
    file: File
    tool: str = ""
    roles: dict[str, list[str]] = field(default_factory=dict)
    """A tool's columns of labels. Its others are "score", "metric" and "greater_is_better"."""
    paired: bool = True
    timed: str = ""
    by_position: bool = False
    factors: list[str] = field(default_factory=list)
    """A tool's columns that need a place, if they tell apart rows with the same labels."""
    alone: bool = True
    """No other source is read beside it."""
    files: list[File] = field(default_factory=list)
    _labels: dict[str, Labels] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        return self.frame.columns.tolist()

    def find(self, *names: str) -> str:
        """Return the column with the first of these names, whatever its case, or else ""."""
        spellings = {_names.key(name): name for name in self.names[::-1]} | {"": ""}
        found = (n if n in self.frame else spellings.get(_names.key(n), "") for n in names)
        return next(filter(None, found), "")

    def has(self, *names: str) -> bool:
        """Tell whether there is a column for each name."""
        return all(map(self.find, names))

    def named(self, flag: str, names: object) -> list[str]:
        """Return the columns that an argument names, in a list or separated by commas."""
        found = []
        for text in listing(names):
            for name in [text] if text in self.frame else map(str.strip, text.split(",")):
                own = self.find(name) or VIRTUAL.get(name) or self.part(name)
                own = own or (name if name in VIRTUAL.values() else "")
                own = own or next((c for c in self.names if _names.bare(c) == name), "")
                if not own:
                    choices = f"With {option(flag)}, choose from {quoted_list(self.names, 40)}"
                    raise self.file.error(f"there is no column {quoted(name)}. {choices}")
                found.append(own)
        return found

    def part(self, name: str) -> str:
        """Add a column such as "name part 1", if the names in "name" have two parts."""
        whole, _, number = name.rpartition(" part ")
        if not (number in ("1", "2") and (column := self.find(whole) or VIRTUAL.get(whole))):
            return ""
        labels = self.labels(column)
        if not (halves := _names.two_parts(list(labels.categories))):
            return ""
        self.put(name, renamed(labels, halves[int(number) - 1]))
        return name

    def labels(self, name: str) -> Labels:
        """Return a column as text, which is blank if there is no such column."""
        if name not in self._labels:
            if name == FILE:
                codes, used = pd.factorize(self.frame.index // PER_FILE)
                found = categorical(codes, list(map(str, used)))
                self._labels[name] = renamed(found, (self.origin(k).label for k in used))
            elif name == ROW:
                self._labels[name] = numbered(self.labels(FILE).codes.astype(np.intp))
            else:
                own = self.find(name)
                self._labels[name] = as_labels(self.frame[own]) if own else constant("", len(self))
        return self._labels[name]

    def origin(self, number: int) -> File:
        """Return one of the files that the rows come from."""
        return (self.files or [self.file])[number]

    def put(self, name: str, cells: Any) -> None:
        """Set a column."""
        self.frame[name] = np.asarray(cells) if isinstance(cells, pd.Categorical) else cells
        self._labels.pop(name, None)

    def keep(self, rows: Any) -> None:
        """Keep the rows that a mask or a list of positions gives."""
        self.frame = self.frame.iloc[rows].copy()
        self._labels = {name: taken(own, rows) for name, own in self._labels.items()}
        if not len(self):
            raise self.file.error("no row is left. Leave out fewer")

    def error(self, cause: str, row: int, column: str = "") -> ReadError:
        """Make the error for a fault in a row, or in one of its cells."""
        number, line = divmod(int(self.frame.index[row]), PER_FILE)
        return self.origin(number).error(
            cause, f"{line}, column {quoted(column)}" if column else line
        )
