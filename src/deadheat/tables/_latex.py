"""A LaTeX `tabular`, alone or within a document."""

import re

Rows = list[tuple[int, list[str]]]
"""Each row's line and cells."""
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_OPTION = r"(?:\[[^\[\]]*\])?"
_BEGIN = rf"\\begin\{{(?:(?:tabular[*xy])\}}\s*{_GROUP}|(?:tabular|longtable|tblr)\}})"
_BEGIN += rf"\s*{_OPTION}\s*{_GROUP}"
_TABLE = re.compile(rf"(?s){_BEGIN}(.*?)(?:\\end\{{(?:tabular|longtable|tblr)|\Z)")
# A cell of several lines is often a small tabular of its own.
_INNER = re.compile(
    rf"\\begin\{{tabular\}}{_OPTION}\{{(?:@\{{\}})?[clr](?:@\{{\}})?\}}([^&]*?)\\end\{{tabular\}}|\\(?:makecell|shortstack|thead){_OPTION}({_GROUP})"
)
_SPAN = re.compile(rf"\\multi(column|row)\s*{_OPTION}\{{(-?\d{{1,3}})\}}\s*(?:{_GROUP}|\*)")
_SYMBOLS = {
    "pm": "±",
    "uparrow": "↑",
    "downarrow": "↓",
    "dagger": "†",
    "ddagger": "‡",
    "ast": "*",
    "star": "*",
    "approx": "≈",
    "sim": "~",
    "times": "×",
    "cdot": "×",
    "textpm": "±",
    "bullet": "•",
    "circ": "◦",
}
_KNOWN = (
    r"text\w*|math\w*|emph|bf\w*|it\w*|em|sc|tt|rm|bm|bold\w*|u\w*line|ul|num|tiny|\w*size|small"
    r"|[lL]arge|centering|quad|hfill|left|right|\w*rule|h\w*line|addlinespace|end\w*(?:head|foot)"
)
_MARKUP = (
    (r"\\verb\*?([^\w\s])(.*?)\1", r"\2"),
    (
        rf"\\(?:c(?:mid)?(?:line|rule)|specialrule|Xhline|hhline)\s*{_OPTION}(?:\(\w*\))?(?:{_GROUP})+",
        "",
    ),
    (
        rf"\\(?:cellcolor|rowcolor|textcolor|color|colorbox|[hv]space\*?|[hv]?phantom|cite\w*|label|caption|footnote|tnote|noalign|rotatebox|textsuperscript)\s*{_OPTION}{_GROUP}",
        "",
    ),
    (rf"\\(?:{_KNOWN})(?<!textpm)(?![A-Za-z])(?:\[[\d.]+\w\w\])?|(?<!\\)\$|\\[!,;:]|\\[()]", ""),
    (r"\s*\\(?:times|cdot)\s*10\^\{?([-+−]?\d+)\}?", r"e\1"),
    (r"(?<=[\d}])\s*[_^]\{\s*(?:\\pm)?\s*([\d.]+(?:[eE][-+]?\d+)?)\s*\}", r" ± \1"),
    (r"(?<!\\)[{}^]|(?<!\\)_(?=\{)", ""),
    (r"~|\\ |\s+", " "),
    (r"\\([%&_#${}])", r"\1"),
)


def start(data: str) -> re.Match[str] | None:
    """Find a table by its environment, or by rows that end as a tabular's do."""
    if "&" not in data:
        return None
    bare = re.match(
        r"(?:\s*\\[^\n&]+\n)*(?:[^\n]*&[^\n&]*\\\\[^\n]*\n(?:\s*\\\w+\n)*){2}", data[:9999]
    )
    return bare or re.search(r"(?m)^[ \t]*+[^,;\t\n]*\\begin\{(tabular|longtable|tblr)", data)


def plain(cell: str) -> str:
    """Drop the markup from a cell. A command that is not known stays as its name."""
    for pattern, replacement in _MARKUP if len(cell) < 2000 else ():
        cell = re.sub(pattern, replacement, cell)
        if pattern.startswith(r"(?<=[\d}])"):  # The user's own commands, such as \first{0.9}.
            cell = re.sub(r"\\(?!pm)[A-Za-z]+(?=\{[^{}])", "", cell)
    return re.sub(r"\\([A-Za-z]+)", lambda found: _SYMBOLS.get(found[1], found[1]), cell).strip()


def _rows(body: str, line: int) -> Rows:
    """Split a tabular. A cell of several rows counts in each, and one of several columns once."""
    rows, spanning = Rows(), dict[int, tuple[int, str]]()
    for text in re.split(r"\\\\(?:\[[^\[\]\n]*\])?|\\tabularnewline", body):
        cells: list[str] = []
        for cell in re.split(r"(?<!\\)&", text):
            spans = {kind: int(count) for kind, count in _SPAN.findall(cell)}
            left, above = spanning.pop(len(cells), (0, ""))
            own = plain(_SPAN.sub("", cell))
            left, own = (spans.get("row", 1), own) if own else (left, above)
            if left > 1 and rows:
                spanning[len(cells)] = left - 1, own
            cells += [own] + [""] * (spans.get("column", 1) - 1)
        if any(cells):
            rows.append((line + text[: max(text.find("&"), 0)].count("\n"), cells))
        line += text.count("\n")
    return rows


def tables(data: str) -> list[tuple[str, Rows]]:
    """Find each tabular, with the caption of its float."""
    text = re.sub(r"(?<!\\)%.*", "", data)
    text = _INNER.sub(lambda found: (found[1] or found[2] or "").replace("\\\\", " "), text)
    every = []
    for found in _TABLE.finditer(text):
        start = text.rfind("\\begin{table", 0, found.start())
        floating = start >= 0 and "\\end{table" not in text[start : found.start()]
        around = text[start : text.find("\\end{table", found.end())] if floating else found[1]
        caption = re.search(rf"\\caption{_OPTION}({_GROUP})", around)
        rows = _rows(found[1], text.count("\n", 0, found.start(1)) + 1)
        if rows:
            every.append((plain(caption[1]) if caption else "", rows))
    return every or [("", _rows(text, 1))]
