"""A report before it has a format. All its text is plain: each writer escapes it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Marked(NamedTuple):
    """A number that is written out already. It is bold if "best", and underlined if "near"."""

    text: str
    mark: str = ""


Cell: TypeAlias = str | bool | int | float | Marked | None
"""None and NaN are empty cells."""

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """Spell out control characters, which would otherwise break a row or steer a terminal."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


@dataclass(frozen=True)
class Heading:
    """The title of a section. One that has `figures_only` appears only where figures do."""

    text: str
    figures_only: bool = False


@dataclass(frozen=True)
class Paragraph:
    """Running text. A `warning` stands out."""

    text: str
    warning: bool = False


@dataclass(frozen=True)
class Code:
    """One line to copy, which is never broken."""

    text: str


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    """Rows of cells. `formats` maps a column's name to its floats' format, by default ".4g"."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    formats: Mapping[str, str] = field(default_factory=dict)
    caption: str = ""
    keys: int = 0
    """If not 0, a table that is too wide is cut into panels, which repeat this many columns."""

    def marks(self) -> list[list[str]]:
        """Return each cell's mark."""
        return [[cell.mark if isinstance(cell, Marked) else "" for cell in r] for r in self.rows]

    def panels(self, room: float, longest: int) -> list["Table"]:
        """Cut into the fewest even panels of `room` letters, with names wrapped to `longest`."""
        if not self.keys:
            return [self]
        columns = zip(self.header, *self.texts(), strict=True)
        widths = [max(min(len(name), longest), *map(len, rest)) + 2 for name, *rest in columns]
        room -= sum(min(width, 2 * longest) for width in widths[: self.keys])
        own, keys = range(self.keys, len(widths)), list(range(self.keys))
        for count in range(1, len(own) + 1):
            size = -(-len(own) // count)
            parts = [own[start : start + size] for start in range(0, len(own), size)]
            if all(sum(widths[k] for k in part) <= room for part in parts):
                break
        return [
            Table(
                [self.header[k] for k in (*keys, *part)],
                [[row[k] for k in (*keys, *part)] for row in self.rows],
                self.formats,
                self.caption * (part is parts[-1]),
            )
            for part in parts
        ]

    def numeric(self) -> list[bool]:
        """Say which columns hold no words, and so align to the right."""
        columns = range(len(self.header))
        return [not any(isinstance(row[k], str | bool) for row in self.rows) for k in columns]

    def texts(self) -> list[list[str]]:
        """Return the cells as they are shown."""
        specs = [self.formats.get(name, ".4g") for name in self.header]
        return [[_shown(*both) for both in zip(row, specs, strict=True)] for row in self.rows]


def _shown(cell: Cell, spec: str) -> str:
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, Marked):
        return cell.text
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return format(cell, spec) if isinstance(cell, float) else visible(str(cell))


@dataclass(frozen=True)
class Figure:
    """A picture that `draw` puts on Axes of `size` inches. The HTML page shows them all."""

    draw: Callable[["Axes"], object]
    caption: str
    size: tuple[float, float] = (6.4, 4.0)
    name: str = ""
    """The stem of its file. LaTeX includes the figures that have one."""
    printed: tuple[float, float] | None = None
    """Its size in a paper, where the text is smaller."""


Block: TypeAlias = Heading | Paragraph | Code | Bullets | Table | Figure


@dataclass(frozen=True)
class Document:
    """A titled run of blocks."""

    title: str
    blocks: Sequence[Block]
    data: Table | None = None
    """What the CSV format holds, at full precision. By default, the first table."""
    folded: bool = False
    """Whether a page folds each section away, and shows only what comes before them."""
