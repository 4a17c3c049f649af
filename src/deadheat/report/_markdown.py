"""Documents as GitHub-flavoured Markdown."""

import re

from ._document import Block, Bullets, Code, Document, Heading, Paragraph, Table, visible

# Markup anywhere, an underscore that is not inside a word, and what would start a list or a rule.
_MARKUP = re.compile(r"[\\`*\[\]<>&|$~#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARK = re.compile(r"^(\d*)([-+=](?!\d)|[.)](?= |$))")
_MARKS = {"": "{}", "best": "**{}**", "near": "<ins>{}</ins>"}


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _line(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _escape(visible(text).strip()))


def _table(table: Table) -> str:
    numeric = table.numeric()
    rows = [[_escape(cell) for cell in row] for row in (map(visible, table.header), *table.texts())]
    for row, marks in zip(rows[1:], table.marks(), strict=True):
        row[:] = (_MARKS[mark].format(cell) for cell, mark in zip(row, marks, strict=True))
    widths = [min(40, max(3, *map(len, column))) for column in zip(*rows, strict=True)]
    layout = list(zip(widths, numeric, strict=True))
    rows.insert(1, ["-" * (width - 1) + (":" if right else "-") for width, right in layout])
    line = "| " + " | ".join(f"{{:{'>' if right else '<'}{w}}}" for w, right in layout) + " |"
    body = "\n".join(line.format(*row) for row in rows)
    return f"{body}\n\n{_line(table.caption)}" if table.caption else body


def _block(block: Block) -> str:
    match block:
        case Heading(text, figures_only=False):
            return f"## {_line(text)}"
        case Paragraph(text, warning):
            return "> **Warning.** " * warning + _line(text)
        case Code(text):
            return f"    {visible(text)}"
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Table():
            return _table(block)
    return ""


def markdown(document: Document) -> str:
    """Write everything but the figures."""
    blocks = filter(None, map(_block, document.blocks))
    return "\n\n".join([f"# {_line(document.title)}", *blocks]) + "\n"
