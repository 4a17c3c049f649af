"""Documents as LaTeX that compiles as it is, and whose tables need only booktabs and longtable."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from ._document import Block, Bullets, Code, Document, Figure, Heading, Paragraph, Table, visible

_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\setlength{\emergencystretch}{4em}"""

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega "
    "leq geq approx infty ell"
)
_SYMBOLS = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ≤≥≈∞ℓ", _GREEK.split(), strict=True))
_WORDS = {
    "\\": "backslash",
    "~": "asciitilde",
    "^": "asciicircum",
    "<": "less",
    ">": "greater",
    "|": "bar",
    '"': "quotedbl",
    "`": "asciigrave",
    "'": "quotesingle",
}
_ESCAPES = str.maketrans(
    {mark: "\\" + mark for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # after \\ or \item these would be arguments
    | {mark: rf"\text{word}{{}}" for mark, word in _WORDS.items()}
    | {mark: rf"\ensuremath{{\{word}}}" for mark, word in _SYMBOLS.items()}
    | {"▲": r"\ensuremath{\uparrow}", "▼": r"\ensuremath{\downarrow}"}
    | {"\0": r"\allowbreak{}"}
)
_LIGATURE = re.compile(r"([-,])(?=\1)")
_NO_GLYPH = re.compile("[^\0-\u017f–—‘’“”…€]|[ĦħĸĿŀŉŦŧſ]")
"""The characters that pdfLaTeX's Latin fonts lack."""

FIGURES = "deadheat-figures"
"""The folder beside a document that holds its figures."""
_MARKS = {"": "{}", "best": r"\textbf{{{}}}", "near": r"\underline{{{}}}"}
_MINUS = re.compile(r"(?<![^ \[{}])-(?=\d)")
_FLOATING_ROWS = 45
"""A fragment with more lines than this would not fit one page."""
_LONGEST_TITLE = 12
_ROOM = r"\par\ifdim\dimexpr\pagegoal-\pagetotal\relax<9\baselineskip\newpage\fi" + "\n"
"""A longtable would leave its heading behind at the foot of a page."""

_LINE = 480.0  # points, as are the next four
_LETTER = 5.2
_GAP = 8.0
_COLUMN, _SMALL_LETTER = 215.0, 4.6
_DIGIT = 0.85  # of a letter, with the points and spaces among the digits
_ROWS_A_TABLE = 2000
"""TeX holds a longtable's pending pages in a memory of fixed size."""


def _breakable(word: re.Match[str]) -> str:
    """Allow a break after each slash, hyphen or underscore, and within long stretches without."""
    parts = re.findall(r"[^/_-]{1,12}(?:[/_-]{1,2}|$)|.{1,6}", word[0])
    return "\0".join(parts)


def _escape(text: str, longest: int = 18) -> str:
    """Escape text, and let a word break if it has more than the `longest` letters."""
    plain = unicodedata.normalize("NFC", visible(text))
    marked = re.sub(rf"\S{{{longest + 1},}}", _breakable, plain)
    return _LIGATURE.sub(r"\1{}", marked.translate(_ESCAPES))


@functools.lru_cache(maxsize=4096)
def _length(text: str) -> float:
    """Estimate a width in letters. Capitals are wide, and a character without a glyph is a code."""
    wide = sum(mark.isupper() or mark in "&%_@#" for mark in text)
    return len(text) + 0.4 * wide + 7.5 * len(_NO_GLYPH.findall(text))


def _limit(widths: list[float], fixed: list[bool]) -> float:
    """Return the width at which columns of text must wrap for the table to fit the line."""
    limit = min(max(widths), _LINE)
    room = _LINE - _GAP * len(widths)
    while limit > 50:
        if sum(w if n else min(w, limit) for w, n in zip(widths, fixed, strict=True)) <= room:
            break
        limit -= 2
    return limit


def _lines(table: Table, narrow_titles: bool) -> tuple[str, str, list[str]]:
    """Return a table's columns, its header and its rows."""
    numeric, rows = table.numeric(), table.texts()
    most = _LONGEST_TITLE if narrow_titles else math.inf
    titles = [min(_length(name), most) for name in table.header]
    widths = [
        _LETTER * max([title, *(_length(row[k]) * (_DIGIT if numeric[k] else 1) for row in rows)])
        for k, title in enumerate(titles)
    ]
    limit = _limit(widths, numeric)
    wrapped = [w > limit and not n for w, n in zip(widths, numeric, strict=True)]
    columns = "".join(
        f"p{{{limit:.0f}pt}}" if wraps else "lr"[right]
        for wraps, right in zip(wrapped, numeric, strict=True)
    )

    def line(cells: list[str]) -> str:
        cells = [r"\raggedright " * w + c for c, w in zip(cells, wrapped, strict=True)]
        return " & ".join(cells) + (r" \tabularnewline" if wrapped[-1] else r" \\")

    def cell(text: str, mark: str, number: bool) -> str:
        return _MARKS[mark].format(_MINUS.sub("$-$", _escape(text)) if number else _escape(text))

    head = [
        rf"\parbox[b]{{{width:.0f}pt}}{{\raggedleft {_escape(name, _LONGEST_TITLE - 2)}}}"
        if _length(name) > title
        else _escape(name)
        for name, title, width in zip(table.header, titles, widths, strict=True)
    ]
    body = [line(list(map(cell, *both, numeric))) for both in zip(rows, table.marks(), strict=True)]
    return columns, line(head), body


def _environments(table: Table, floating: bool) -> Iterator[str]:
    """Write each panel: as a tabular if all may be `floating` on one page, else a longtable."""
    panels = table.panels(_LINE / _LETTER / 0.9, _LONGEST_TITLE)
    floating &= len(panels) * (len(table.rows) + 3) <= _FLOATING_ROWS
    for panel in panels:
        columns, head, rows = _lines(panel, bool(table.keys))
        top = [r"\toprule", head, r"\midrule"]
        if floating:
            yield from [rf"\begin{{tabular}}{{{columns}}}", *top, *rows, r"\bottomrule"]
            yield r"\end{tabular}\par" + r"\medskip" * (panel is not panels[-1])
            continue
        for start in range(0, max(len(rows), 1), _ROWS_A_TABLE):
            yield from [rf"\begin{{longtable}}[l]{{{columns}}}", *top, r"\endhead", r"\bottomrule"]
            yield from [r"\endfoot", *rows[start : start + _ROWS_A_TABLE], r"\end{longtable}"]
        yield from [r"\medskip"] * (panel is not panels[-1])


def _table(table: Table) -> str:
    start = r"{\small\setlength{\tabcolsep}{4pt}\setlength{\LTpre}{5pt}\setlength{\LTpost}{0pt}"
    return "\n".join([start, *_environments(table, False), _escape(table.caption) + r"\par}"])


def fragment(table: Table) -> str:
    r"""Write one table for a paper's `\input`, with a caption to copy in a comment."""
    body = "\n".join([r"{\small\setlength{\tabcolsep}{4pt}", *_environments(table, True), "}\n"])
    use = "Needs booktabs. Put it inside a table or table* environment."
    if r"\begin{longtable}" in body:
        use = "Needs booktabs and longtable. It spans pages, so put it outside any float."
    return _for_input(body, use, table.caption)


def column(table: Table) -> str:
    """Write one tabular that fits a paper's column. Too wide a one is scaled down to the line.

    Names wrap only where the print would else be smaller than two thirds.
    """
    numeric, rows = table.numeric(), table.texts()
    lengths = [max(map(_length, own)) for own in zip(table.header, *rows, strict=True)]
    others = sum(own * _DIGIT * _SMALL_LETTER + 6 for own in lengths[1:])
    names, room = lengths[0] * _SMALL_LETTER, max(1.5 * _COLUMN - others, 90)
    first, ragged = ("l", "") if names <= room else (rf"p{{{room:.0f}pt}}", r"\raggedright ")

    def line(cells: Sequence[str]) -> str:
        rest = (_MINUS.sub("$-$", _escape(cell, 40)) for cell in cells[1:])
        return ragged + " & ".join([_escape(cells[0]), *rest]) + r" \tabularnewline"

    kinds = "".join("r" if right else "c" for right in numeric[1:])
    lines = [rf"\begin{{tabular}}{{@{{}}{first}{kinds}@{{}}}}", r"\toprule", line(table.header)]
    lines += [r"\midrule", *map(line, rows), r"\bottomrule", r"\end{tabular}"]
    body, needs = "\n".join(lines), "booktabs"
    if names + others > _COLUMN:
        width = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
        body, needs = rf"\resizebox{{{width}}}{{!}}{{{body}}}", "booktabs and graphicx"
    body = rf"{{\footnotesize\setlength{{\tabcolsep}}{{3pt}}{body}}}" + "\n"
    return _for_input(body, f"Needs {needs}. Put it inside a table environment.", table.caption)


def _for_input(body: str, use: str, caption: str) -> str:
    # Only a preamble can declare characters, so each one tests the engine where it stands.
    body = _NO_GLYPH.sub(
        lambda m: rf"\ifdefined\Umathchar {m[0]}\else{{[}}U+{ord(m[0]):04X}]\allowbreak\fi{{}}",
        body,
    )
    return f"% {use}\n% \\caption{{{_escape(caption)}}}\n{body}"


def _figure(figure: Figure) -> str:
    path, (width, height) = f"{FIGURES}/{figure.name}.pdf", figure.printed or figure.size
    box = f"width={min(72 * width, _LINE):.0f}pt,height={min(72 * height, 620):.0f}pt"
    return "\n".join(
        [
            rf"\IfFileExists{{{path}}}{{\begin{{minipage}}{{\linewidth}}",
            rf"\includegraphics[{box},keepaspectratio]{{{path}}}\par",
            rf"\small {_escape(figure.caption)}\end{{minipage}}}}{{}}",
        ]
    )


def _block(block: Block) -> str:
    match block:
        case Heading(text, figures_only=False):
            return rf"{_ROOM}\subsection*{{{_escape(text)}}}"
        case Paragraph(text, warning):
            return r"\textbf{Warning.} " * warning + _escape(text)
        case Code(text):
            return rf"{{\raggedright\ttfamily {_escape(text)}\par}}"
        case Bullets(items) if items:
            lines = (rf"\item {_escape(item)}" for item in items)
            start = r"\begin{itemize}\setlength{\itemsep}{0pt}\setlength{\parskip}{0pt}"
            return "\n".join([start, *lines, r"\end{itemize}"])
        case Table():
            return _table(block)
        case Figure(name=name) if name:
            return _figure(block)
    return ""


def _stand_ins(body: str) -> list[str]:
    """Let pdfLaTeX print the code of a character that it has no glyph for, and not stop."""
    codes = sorted({f"{ord(mark):04X}" for mark in _NO_GLYPH.findall(body)})
    lines = [rf"\DeclareUnicodeCharacter{{{c}}}{{{{[}}U+{c}]\allowbreak}}" for c in codes]
    return [r"\ifdefined\DeclareUnicodeCharacter", *lines, r"\fi"] if lines else []


def latex(document: Document) -> str:
    """Write a whole document. It shows each figure whose file is there, and compiles without."""
    blocks = filter(None, map(_block, document.blocks))
    body = "\n\n".join([rf"\section*{{{_escape(document.title)}}}", *blocks])
    return "\n".join([_PREAMBLE, *_stand_ins(body), r"\begin{document}", body, "\\end{document}\n"])
