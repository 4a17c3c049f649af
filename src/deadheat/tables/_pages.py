"""The tables within a Markdown or LaTeX page, and ARFF."""

import itertools
import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from . import _latex, _names
from ._cells import is_number
from ._errors import option, quoted
from ._latex import Rows
from ._table import File, Table
from ._text import SINGLE_QUOTES, delimited, from_rows

_MARKDOWN = re.compile(r"(?m)^[^\n|]*\|.*\n(?=[^\n]*\|)(?=[^\n]*-)[-|: \t>]+$|^```\w*[ \t]*$")
Found = tuple[str, Rows | str]
"""A caption, and a table's rows or the text of a block of code."""


def _plain(inline: Token) -> str:
    """Drop a cell's links, emphasis, footnotes and mathematics."""
    pieces, raised = [], False
    for token in inline.children or ():
        if token.type == "html_inline":
            raised = token.content == "<sup>"
            pieces.append(" " if token.content.startswith("<br") else "")
        elif token.type in ("text", "code_inline", "softbreak") and not raised:
            pieces.append(token.content or " " * (token.type == "softbreak"))
    text = re.sub(r"\[\^\w+\]|\*\*", "", "".join(pieces)).strip()
    return _latex.plain(text) if text.count("$") > 1 else text


def _markdown(text: str, file: File) -> list[Found]:
    """Find each table, with the heading and the paragraph above it as its caption."""
    file.check_size(text.count("|"))
    tokens, lines = MarkdownIt().enable("table").parse(text), text.split("\n")
    tables, blocks, heading, above, rows = list[Found](), list[Found](), "", "", Rows()
    for before, token in itertools.pairwise([Token("", "", 0), *tokens]):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "table_open":
            tables.append((f"{heading} {above}".strip(), rows := []))
            above = ""
        elif token.type == "tr_open":
            if rows and len(re.split(r"(?<!\\)\|", lines[line - 1].strip(" \t>|"))) > len(
                rows[0][1]
            ):
                raise file.error("there are more cells than the header has. Remove some", line)
            rows.append((line, []))
        elif token.type == "fence":
            blocks.append((f"{heading} {above}".strip(), "\n" * line + token.content))
        elif before.type in ("th_open", "td_open"):
            rows[-1][1].append(_plain(token))
        elif before.type == "heading_open":
            heading, above = _plain(token), ""
        elif token.type == "inline":
            above = _plain(token)
            if "is better" in above and rows and line < rows[-1][0] + 3:  # A legend below a table.
                tables[-1] = f"{tables[-1][0]} {above}", rows
    return _with_numbers(tables) or _with_numbers(blocks) or tables[:1] or blocks[:1]


def _with_numbers(every: list[Found]) -> list[Found]:
    def count(own: Rows | str) -> float:
        if isinstance(own, str):
            lines = (re.split(r"[\s,;|]+", line)[1:20] for line in own.strip().split("\n", 200))
            return sum(any(map(is_number, cells)) for cells in lines)
        return sum(is_number(cell.partition("/")[0].strip()) for _, row in own for cell in row)

    return [found for found in every if count(found[1]) > 1]


def _is_own(start: re.Match[str] | None) -> bool:
    """Tell whether a table that begins here is the file's own, and no text in a quoted cell."""
    before = start.string[: start.end()] if start else ""
    return bool(start) and not (before.count('"') % 2 and re.search(r'[,;\t]"', before))


def _arff(text: str, file: File) -> Table:
    """Put the attributes' names in place of the @data line, and keep the line numbers."""
    if (start := re.search(r"(?im)^[ \t]*@data[ \t]*$", text)) is None:
        raise file.error("this ARFF file has no @data line. Check the step that wrote it")
    head, body = text[: start.start()], re.sub("(?m)^%.*", "", text[start.end() :])
    names = re.findall(r"""(?im)^[ \t]*@attribute\s+(?:'([^']*)'|"([^"]*)"|(\S+))""", head)
    quote = '"' if re.search('(?m)(^|, ?)"', body) and not re.search("(?m)(^|, ?)'", body) else "'"
    header = ",".join(quote + "".join(name) + quote for name in names)
    dialect = SINGLE_QUOTES | {"delimiter": ",", "quotechar": quote}
    return delimited("\n" * head.count("\n") + header + body, file, (), **dialect)


def from_page(text: str, file: File) -> Table | str | None:
    """Return the page's table that was asked for, or its only one. Other text gives None."""
    if re.match(r"(?i)(?:\s|%[^\n]*\n)*+@relation", text):
        return _arff(text, file)
    if _is_own(_latex.start(text)):
        file.check_size(text.count("&"))
        tables = _with_numbers(every := list[Found](_latex.tables(text))) or every[:1]
    elif ("|" in text or "`" in text) and _is_own(_MARKDOWN.search(text)):
        if not (tables := _markdown(text, file)):
            raise file.error("a table's header and its rule differ in their cells. Mend them")
    else:
        return None
    headers = {() if isinstance(own, str) else tuple(own[0][1]) for _, own in tables if own}
    choices = [*range(1, len(tables) + 1), *["all"] * (len(headers) == 1 and all(headers))]
    wanted = str(file.request["table"] or (1 if len(tables) == 1 else ""))
    if wanted not in map(str, choices):
        captions = ", ".join(quoted(caption[-60:]) for caption, _ in tables[:12] if caption)
        cause = (
            f"there is no {option('table', wanted)}"
            if wanted
            else f"there are {len(tables)} tables"
        )
        raise file.ask(
            cause + f", under {captions}" * bool(captions), ({"table": n} for n in choices)
        )
    if wanted == "all":
        rows = Rows()
        for number, (caption, own) in enumerate(tables, 1):
            assert not isinstance(own, str)
            rows += [] if rows else [(own[0][0], [*own[0][1], "block"])]
            name = (
                caption if len({caption for caption, _ in tables}) == len(tables) else str(number)
            )
            rows += [(line, [*row, _names.text(name) or str(number)]) for line, row in own[1:]]
        return from_rows(rows, file)
    file.title, own = tables[int(wanted) - 1]
    return own if isinstance(own, str) else from_rows(own, file)
