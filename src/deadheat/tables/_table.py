"""A table: its columns, and the place of each row in the file."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import numpy as np

from .._base.words import counted
from . import _names, _numbers
from ._column import Column, assign, text, titles
from ._errors import Arguments, ReadError, Unsettled, option, quoted, quoted_list
from ._file import File
from ._labels import Cells, Floats, Labels, Mask, constant, labelled, numbered


class Sheet:
    """Named columns, with the line of each row."""

    def __init__(
        self, file: File, header: Iterable[str], columns: Iterable[Labels | Cells], lines: Cells
    ) -> None:
        self.file, self.options, self.lines = file, file.options, lines
        named = enumerate(zip(header, columns, strict=True))
        self.columns = [Column(file, at, name, cells) for at, (name, cells) in named]

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def header(self) -> list[str]:
        """The columns' names."""
        return [column.name for column in self.columns]

    def error(self, cause: str, row: Any = None) -> ReadError:
        """Make the error for a fault in this table."""
        return self.file.error(cause, None if row is None else self.lines[row])

    def offer(self, cause: str, offers: dict[str, Arguments], row: Any = None) -> ReadError:
        """Make the error for what each of these options would settle in its own way."""
        return Unsettled(self.file.place(None if row is None else self.lines[row]), cause, offers)

    def note(self, sentence: str, *, warn: bool = False) -> None:
        """Say what was skipped or interpreted, or what looks wrong."""
        (self.file.warnings if warn else self.file.notes).append(sentence)

    def having(self, *roles: str) -> list[Column]:
        """Return the columns with one of these roles, in the order in which they got them."""
        return sorted((c for c in self.columns if c.role in roles), key=lambda c: c.turn)

    def labels(self, *roles: str) -> list[Labels]:
        """Return the columns with one of these roles as tidy text."""
        return [column.labels for column in self.having(*roles)]

    def has(self, *names: str) -> bool:
        """Tell whether there are all these columns, whatever their case and punctuation."""
        return set(map(_names.key, names)) <= {column.key for column in self.columns}

    def column(self, name: str) -> Labels:
        """Return a column as tidy text, or blanks if there is none of this name."""
        return found.labels if (found := self.find(name)) else constant("", len(self))

    def add(self, name: str, cells: Labels, role: str = "") -> Column:
        """Append a column."""
        self.columns.append(column := Column(self.file, len(self.columns), name, cells))
        assign([column], role)
        return column

    def leave_out(self, columns: Iterable[Column]) -> None:
        """Mark those of the columns that the user excludes, and say if there are none."""
        assign((c for c in columns if self.file.excludes(c.title)), "left out")
        if self.options.exclude and not self.file.excluded:
            names = quoted_list(self.options.exclude)
            self.note(f"No column is named {names}, so none was left out.")

    def keep(self, rows: Mask | Cells) -> None:
        """Keep these rows."""
        if rows.dtype != bool or not rows.all():
            self.lines = self.lines[rows]
            for column in self.columns:
                column.put(column.cells[rows])
        if not len(self):
            raise self.error("there are no rows of scores")

    def find(self, name: str) -> Column | None:
        """Find a column by its exact name, or else whatever its case and punctuation."""
        for spell in (str, _names.key, lambda title: _names.key(_names.bare(title))):
            wanted = spell(_names.tidy(name))
            found = [c for c in self.columns if wanted and spell(c.title) == wanted]
            if len(found) > 1:
                raise self.error(f"{len(found)} columns are named {quoted(name)}. Rename them")
            if found:
                return found[0]
        return None

    def named(self, names: str | Sequence[str], flag: str) -> list[Column]:
        """Find the columns that an option names. "file" and "row" need not be in the table."""
        if isinstance(names, str):
            names = [names] if names in self.header else names.split(",")
        found = []
        for name in map(str, names):
            column = self.find(name)
            if column is None and name == "file":
                column = self.add(name, constant(self.file.label, len(self)))
            if column is None and name == "row":
                column = self.add(name, numbered(np.zeros(len(self), np.intp)))
            if column is None:
                choices = f"With {option(flag)}, choose from {titles(self.columns)}"
                raise self.error(f"there is no column {quoted(name)}. {choices}")
            found.append(column)
        return list(dict.fromkeys(found))

    def numbers(self, columns: Sequence[Column], *, failures: bool = False) -> Floats:
        """Read columns as an array of rows by columns. With `failures`, "inf" or "F" is missing."""

        def fail(position: Any, cause: str) -> NoReturn:
            row, at = divmod(int(position), len(columns))
            name = quoted(columns[at].name) if columns[at].name else columns[at].at + 1
            raise ReadError(f"{self.file.place(self.lines[row])}, column {name}: {cause}.")

        parts = [_numbers.plain(c.cells, self.file.options.decimal) for c in columns]
        if all(part is not None for part in parts):
            values = np.array(parts, np.float64).reshape(len(columns), len(self)).T
        else:
            cells = labelled(np.stack([c.coded.cells().astype(object) for c in columns], 1).ravel())
            values = _numbers.parse(
                cells,
                self.file,
                lambda i, cause: fail((cells.codes == i).argmax(), cause),
                failures=failures,
            ).reshape(len(self), -1)
        for position in np.flatnonzero(infinite := np.isinf(values)):
            row, at = divmod(int(position), len(columns))
            typed = columns[at].cell_in(row)
            if not failures or any(map(str.isdigit, str(typed))):
                fail(position, _numbers.unreadable(typed))
        if infinite.any():
            values[infinite] = np.nan
            self.file.failed_as.add("inf")
            self.note(
                f"Read 'inf' as a failed run in {counted(int(infinite.sum()), 'cell')}. If it is "
                "the best score, write a number in its place.",
                warn=True,
            )
        return values

    def spread_lists(self, columns: Sequence[Column]) -> Labels:
        """Give each item of cells such as "[0.9, 0.8]" its own row, and return the positions."""

        def split(value: Any) -> Any:
            listed = isinstance(value, tuple)
            return value if listed else text(value).strip("[]").replace(",", " ").split()

        items = {c: [split(value) for value in c.coded.cells()] for c in columns}
        sizes = np.array([[len(own) for own in cells] for cells in items.values()])
        longest = np.maximum(sizes.max(axis=0), 1)
        for row in np.flatnonzero(((sizes > 0) & (sizes != longest)).any(axis=0))[:1]:
            cause = "the lists of scores differ in length, so their folds cannot be paired"
            raise self.error(f"{cause}. Write null for a missing fold", row)
        self.keep(rows := np.arange(len(self)).repeat(longest))
        for column, cells in items.items():
            flat = [x for own, n in zip(cells, longest, strict=True) for x in own or [""] * n]
            narrow = all(isinstance(x, np.float32 | np.float16) for x in flat)
            column.put(np.array(flat) if narrow else labelled(flat))
        return numbered(rows)
