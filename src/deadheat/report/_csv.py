"""A document's data as CSV."""

import csv
import io
import re

from ._document import Cell, Document, Table, visible


def _cell(cell: Cell) -> Cell:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    Control characters are spelled out, but for the tabs and line ends that CSV can quote.
    """
    if isinstance(cell, str):
        cell = cell if cell.isprintable() else re.sub(r"[^\t\r\n]+", lambda m: visible(m[0]), cell)
        return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
    return cell if cell == cell else None


def comma_separated(document: Document) -> str:
    """Write the document's data, with numbers at full precision."""
    table = document.data or next(block for block in document.blocks if isinstance(block, Table))
    out = io.StringIO()
    csv.writer(out).writerows(map(_cell, row) for row in (table.header, *table.rows))
    return out.getvalue()
