"""One source: how it is to be read, and what is learnt on the way."""

import dataclasses
import fnmatch
from collections.abc import Sequence

from ._errors import MAX_CELLS, SMALLER, ReadError, Unsettled, option, quoted, quoted_list

Names = str | Sequence[str] | None


@dataclasses.dataclass(frozen=True)
class Options:
    """The arguments of `read_results`. `given` has those that name columns of labels."""

    layout: str | None = None
    given: dict[str, Names] = dataclasses.field(default_factory=dict)
    metric: str | None = None
    columns: Names = None
    exclude: Sequence[str] = ()
    table: int | str | None = None
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    grouping: Sequence[str] = ()  # The columns by which a direction is given.
    several: bool = False  # There are other sources.
    samples: bool = False  # The rows are samples, which may differ in length.
    piped: dict[str, bytes] = dataclasses.field(default_factory=dict)  # What can be read but once.

    @property
    def told(self) -> bool:
        """Whether an option says how the table is laid out."""
        return bool(self.layout or self.columns or any(self.given.values()))


@dataclasses.dataclass
class File:
    """A source's names, and the notes made on reading it."""

    name: str
    options: Options
    label: str = ""  # The short name that an algorithm or data set may take.
    step: str = "line"  # What is counted to give a place in it.
    caption: str = ""
    cells: int = 0
    headed: bool = True  # The table has a header.
    paged: bool = False  # A page, which may hold several tables.
    stored: bool = False  # A file, whose layout its reader may never have seen.
    timed: bool = False  # The cells were typed with units of time.
    notes: list[str] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)
    failed_as: set[str] = dataclasses.field(default_factory=set)  # The words for failed runs.
    doubted: list[str] = dataclasses.field(default_factory=list)
    excluded: set[str] = dataclasses.field(default_factory=set)
    rounding: dict[str, float] = dataclasses.field(default_factory=dict)  # By algorithm; "" is all.

    def place(self, line: object = None) -> str:
        """Name the file, and a line in it."""
        return self.name if line is None else f"{self.name}, {self.step} {line}"

    def error(self, cause: str, line: object = None) -> ReadError:
        """Make the error for a fault in this source."""
        return ReadError(f"{self.place(line)}: {cause}.")

    def choice(self, cause: str, name: str, choices: Sequence[str]) -> ReadError:
        """Make the error that asks for one of the choices as the value of an option."""
        cause = f"{cause}. With {option(name)}, choose from {quoted_list(choices, 60)}"
        return Unsettled(self.name, cause, {}, ({name: own} for own in choices[:60]))

    def doubt(self, name: str, cause: str, *, warn: bool = True) -> None:
        """Point out a column or a row that was read, though it may hold no scores."""
        remedy = f"To leave it out, use {option('exclude', name)}"
        self.doubted.append(name)
        (self.warnings if warn else self.notes).append(f"{cause}. {remedy}.")

    def excludes(self, name: str) -> bool:
        """Tell whether a column, an algorithm or a data set is to be left out."""
        found = {
            pattern
            for given in self.options.exclude
            for pattern in ([given] if given == name else map(str.strip, given.split(",")))
            if name and (pattern == name or fnmatch.fnmatchcase(name, pattern))
        }
        self.excluded |= found
        if found:
            self.notes.append(f"Left out {quoted(name)}, as asked.")
        return bool(found)

    def check_size(self, cells: int) -> None:
        """Refuse a table with more cells than `MAX_CELLS`."""
        self.cells = cells
        if cells > MAX_CELLS:
            raise self.error(
                f"about {cells:,} cells are above the limit of {MAX_CELLS:,}. {SMALLER}"
            )
