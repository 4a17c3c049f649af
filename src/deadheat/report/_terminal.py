"""Documents on a terminal, or as plain text."""

import io
import sys
from typing import IO

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from ._document import Block, Bullets, Code, Document, Heading, Paragraph, Table, visible

_WIDTH = 100
_LEAST_NAME = 12
"""A table whose names would wrap to less than this runs past the terminal's edge instead."""


def _unwrapped(
    console: Console, rows: list[list[str]], widths: list[int], right: list[bool]
) -> None:
    """Print a header and rows that fit, in a small share of the time that a grid takes."""
    lines = []
    for row in rows:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (pad + c if r else c + pad for c, pad, r in zip(row, pads, right, strict=True))
        lines.append("  ".join(cells).rstrip())
    lines[1:1] = ["─" * (sum(widths) + 2 * len(widths) - 2)] * console.encoding.startswith("utf")
    console.print(Text(lines[0], "bold"), soft_wrap=True)
    if lines[1:]:
        console.print(Text("\n".join(lines[1:])), soft_wrap=True)


def _table(console: Console, table: Table) -> None:
    """Print a table so that no cell is cut, and so that in a file or pipe none wraps."""
    rows, numeric = table.texts(), table.numeric()
    header = [visible(name) for name in table.header]
    widths = [max(map(cell_len, column)) for column in zip(header, *rows, strict=True)]
    limit, gaps = max(widths), 2 * len(widths) - 2
    while True:
        fitted = [w if right else min(w, limit) for w, right in zip(widths, numeric, strict=True)]
        if not console.is_terminal or limit <= _LEAST_NAME or sum(fitted) + gaps <= console.width:
            break
        limit -= 1
    if fitted == widths:
        _unwrapped(console, [header, *rows], widths, numeric)
        return
    grid = Grid(
        box=box.SIMPLE_HEAD if console.encoding.startswith("utf") else None,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1 if console.encoding.startswith("utf") else 2, 0, 0),
        width=sum(fitted) + gaps,
    )
    for name, width, right in zip(header, fitted, numeric, strict=True):
        grid.add_column(
            Text(name), width=width, justify="right" if right else "left", overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(Text, row))
    _print(console, grid)


def _words(console: Console, text: Text, lead: str = "") -> None:
    for k, line in enumerate(text.wrap(console, max(min(console.width, _WIDTH) - len(lead), 10))):
        line.rstrip()
        console.print(Text(" " * len(lead) if k else lead) + line, soft_wrap=True)


def _print(console: Console, grid: Grid) -> None:
    options = console.options.update(width=grid.width or console.width)
    for segments in console.render_lines(grid, options, pad=False):
        line = Text.assemble(*((part.text, part.style or "") for part in segments))
        line.rstrip()
        console.print(line, soft_wrap=True)


def _block(console: Console, block: Block) -> None:
    match block:
        case Heading(text, figures_only=False):
            _words(console, Text(visible(text), "bold underline"))
        case Paragraph(text, warning):
            _words(console, Text.assemble(("Warning: " * warning, "bold yellow"), visible(text)))
        case Code(text):
            console.print(Text(visible(text), "bold"), soft_wrap=True)
        case Bullets(items):
            for item in items:
                _words(console, Text(visible(item)), "- ")
        case Table():
            for k, panel in enumerate(block.panels(console.width, _LEAST_NAME)):
                console.print(end="\n" * bool(k))
                _table(console, panel)
            if block.caption:
                _words(console, Text(visible(block.caption), "dim"))
        case _:
            return
    console.print()


def _render(document: Document, console: Console) -> str:
    with console.capture() as captured:
        for block in document.blocks:
            _block(console, block)
    return captured.get().rstrip("\n") + "\n"


def show(document: Document, file: IO[str] | None = None) -> None:
    """Print everything but the title and the figures, in colour on a terminal."""
    file = file or sys.stdout
    console = Console(file=file, width=None if file.isatty() else _WIDTH, force_jupyter=False)
    file.write(_render(document, console))


def text(document: Document) -> str:
    """Return what `show` would send to a file."""
    console = Console(file=io.StringIO(), width=_WIDTH, force_terminal=False, force_jupyter=False)
    return _render(document, console)
