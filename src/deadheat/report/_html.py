"""Documents as one self-contained HTML page, or as a fragment for a notebook."""

import base64
import html
import itertools
from collections.abc import Iterator, Sequence

from ._document import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    visible,
)
from ._pictures import picture

_STYLE = """\
.deadheat { line-height: 1.5; overflow-wrap: break-word; }
.deadheat pre { white-space: pre-wrap; background: #8881; padding: .6em .9em; }
.deadheat .scroll { overflow-x: auto; }
.deadheat table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin: .6em 0; }
.deadheat th, .deadheat td { padding: .2em .65em; text-align: left; white-space: nowrap; }
.deadheat .long { white-space: normal; overflow-wrap: anywhere; min-width: 9em; max-width: 24em; }
.deadheat th { white-space: normal; }
.deadheat .number { text-align: right; }
.deadheat thead th { border-top: 2px solid; border-bottom: 1px solid; }
.deadheat tbody { border-bottom: 2px solid; }
.deadheat tbody tr:nth-child(even) { background: #8881; }
.deadheat .warning { border-left: 4px solid #d55e00; background: #d55e0014; padding: .5em .9em; }
.deadheat .caption, .deadheat figcaption { font-size: .9em; opacity: .8; margin-top: 0; }"""
_PAGE_STYLE = """\
body { font-family: system-ui, sans-serif; color: #1c1c1c; background: #fff; }
main { max-width: 76em; margin: 1.2em auto; padding: 0 1em; }
h1 { font-size: 1.5em; margin: 0; }
h2 { margin-top: 1.6em; border-bottom: 1px solid #ddd; }
summary { cursor: pointer; padding: .4em 0; border-top: 1px solid #ddd; font-weight: 600; }
nav { margin: 1em 0; } nav a { margin-right: .8em; display: inline-block; }
figure { display: inline-block; width: min-content; max-width: 100%; margin: .8em 1em .8em 0;
  vertical-align: top; break-inside: avoid; }
img { max-width: min(74em, 100vw - 3em); height: auto; }
.first { display: flex; flex-wrap: wrap; gap: 0 1.5em; align-items: flex-start; }
.first > div { flex: 0 1 min-content; max-width: 100%; font-size: .85em; }
.deadheat .first th, .deadheat .first td { padding: .15em .5em; }
.first figure { flex: 1 1 19em; margin: 0; }
.first img { width: 100%; max-width: 34em; }
@media (min-width: 50em) { .deadheat .first .long { min-width: 15em; } }
@media (max-width: 50em) {
  .deadheat .first > div { flex-basis: 100%; } figure { margin-right: 0; }
  .deadheat table { font-size: .8em; } .first > div { font-size: 1em; }
  main.deadheat table th, main.deadheat table td, main.deadheat .long { white-space: normal;
    min-width: 0; padding: .1em .3em; overflow-wrap: anywhere; }
  .cards thead { display: none; } .cards, .cards tbody { display: block; }
  .cards tr { display: flex; flex-wrap: wrap; padding: .3em 0; }
  .cards td:empty { display: none; }
  .cards td:first-child { flex-basis: 100%; max-width: none; font-weight: 600; }
  .cards td + td::before { content: attr(data-name) " "; opacity: .6; }
}"""
_ROOM, _MOST_BESIDE, _MOST_CARDED = 125, 4, 100
"""The letters across a page, the columns that a phone shows, and the longest title of a card."""
_LONG_CELL = 24
_MARKS = {"": "{}", "best": "<strong>{}</strong>", "near": "<u>{}</u>"}
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def _escape(text: str) -> str:
    return html.escape(visible(text))


def _figure(figure: Figure) -> str:
    caption, data = (
        _escape(figure.caption),
        base64.b64encode(picture(figure, "svg", False)).decode(),
    )
    image = f'<img alt="{caption}" src="data:image/svg+xml;base64,{data}">'
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


def _table(table: Table) -> str:
    return "\n".join(map(_panel, table.panels(_ROOM, _LONG_CELL)))


def _panel(table: Table) -> str:
    rows = table.texts()
    long = [max(map(len, column)) > _LONG_CELL for column in zip(table.header, *rows, strict=True)]
    kinds = zip(table.numeric(), long, strict=True)
    classes = [' class="number"' if right else ' class="long"' * wraps for right, wraps in kinds]
    cards = len(table.header) > _MOST_BESIDE or bool(table.keys)
    if cards:
        names = (f' data-name="{_escape(name[:_MOST_CARDED])}"' for name in table.header)
        classes = [kind + name for kind, name in zip(classes, names, strict=True)]

    def row(tag: str, cells: list[str], marks: list[str]) -> str:
        texts = (_MARKS[mark].format(_escape(c)) for c, mark in zip(cells, marks, strict=True))
        both = zip(classes, texts, strict=True)
        return "<tr>" + "".join(f"<{tag}{kind}>{text}</{tag}>" for kind, text in both) + "</tr>"

    titles = row("th", list(table.header), [""] * len(table.header))
    start = '<table class="cards">' if cards else "<table>"
    head = f'<div class="scroll">{start}<thead>{titles}</thead><tbody>'
    caption = f'<p class="caption">{_escape(table.caption)}</p>' if table.caption else ""
    body = (row("td", *both) for both in zip(rows, table.marks(), strict=True))
    return "\n".join([head, *body, f"</tbody></table></div>{caption}"])


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{_escape(text)}</h2>"
        case Paragraph(text, warning):
            start = '<p class="warning"><strong>Warning.</strong> ' if warning else "<p>"
            return f"{start}{_escape(text)}</p>"
        case Code(text):
            return f"<pre>{_escape(text)}</pre>"
        case Bullets(items):
            return "\n".join(["<ul>", *(f"<li>{_escape(item)}</li>" for item in items), "</ul>"])
        case Table():
            return _table(block)
        case Figure():
            return _figure(block)


def fragment(document: Document) -> str:
    """Write everything but the title and the figures. The classes keep MathJax off `$a_1$`."""
    blocks = (_block(block) for block in document.blocks if not isinstance(block, Figure))
    start = f'<div class="deadheat tex2jax_ignore mathjax_ignore"><style>\n{_STYLE}\n</style>'
    return "\n".join([start, *blocks, "</div>"])


def _folded(blocks: Sequence[Block]) -> Iterator[str]:
    """Write what comes first, with its table and figure side by side, and fold each section."""
    starts = [k for k, block in enumerate(blocks) if isinstance(block, Heading)]
    opening = list(map(_block, blocks[: min(starts, default=len(blocks))]))
    if len(opening) > 2 and isinstance(blocks[2], Figure):
        opening[1:3] = [f'<div class="first"><div>{opening[1]}</div>{opening[2]}</div>']
    yield from opening
    spans = [(a, b) for a, b in itertools.pairwise([*starts, len(blocks)]) if b > a + 1]
    titles = {k: _escape(getattr(blocks[k], "text", "")) for k, _ in spans}
    yield f"<nav>{' '.join(f'<a href=#s{k}>{title}</a>' for k, title in titles.items())}</nav>"
    for start, stop in spans:
        yield f'<details><summary>{titles[start]}</summary><div id="s{start}">'
        yield from map(_block, blocks[start + 1 : stop])
        yield "</div></details>"


def page(document: Document) -> str:
    """Write a page that runs no script and loads nothing."""
    title = _escape(document.title)
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>\n{_PAGE_STYLE}\n{_STYLE}\n</style>\n</head>",
        f'<body>\n<main class="deadheat">\n<h1>{title}</h1>',
        *(_folded(document.blocks) if document.folded else map(_block, document.blocks)),
        "</main>\n</body>\n</html>\n",
    ]
    return "\n".join(lines)
