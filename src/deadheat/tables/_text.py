"""Split delimited text, find its header, and drop the rows that hold no data."""

import collections
import csv
import functools
import io
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._base.words import counted
from . import _names
from ._cells import is_blank, is_missing, is_number
from ._errors import PLAIN, quoted, quoted_list
from ._latex import Rows
from ._table import File, Table, listing

SINGLE_QUOTES = {"quotechar": "'", "escapechar": "\\", "doublequote": False}
"""As Weka writes them."""
_HEAD = 120
"""The header, and the numbers that show the decimal mark, are among so many rows."""
_QUOTED = re.compile(r'"(?:[^"]++|"")*+"')
_QUOTE = "Give each column one cell, and quote any cell that holds the separator"
_GAPS = re.compile(r"[ \t\xa0]{2,}|\t"), re.compile(r"[ \t\xa0]+")
# From 3.1 on, pandas always gives the nearest float, and warns of this argument.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in re.finditer(r"[^\n]+\n?|\n", text))


def _separator(text: str, file: File) -> str | re.Pattern[str]:
    """Return the first separator that splits the most lines alike.

    `csv.Sniffer` gives up on titles and on rows of different lengths, which these files have.
    """
    head = itertools.islice(filter(str.strip, _lines(_QUOTED.sub("q", text[: 2**18]))), 60)
    lines = [line.strip(" \n") for line in head if not line.startswith("# ")]

    def agreeing(mark: str | re.Pattern[str]) -> int:
        if mark == file.request["decimal"] and not re.search(r"\D,|,\D", "".join(lines)):
            return 0
        counts = (
            own.count(mark) if isinstance(mark, str) else len(mark.findall(own)) for own in lines
        )
        tally = collections.Counter(filter(None, counts))
        return tally.total() if file.request.plain else max(tally.values(), default=0)

    marks: list[str | re.Pattern[str]] = [
        "\t",
        ";",
        "|",
        ",",
        *(() if file.request.as_text else _GAPS),
    ]
    return max(marks, key=lambda mark: own if 3 * (own := agreeing(mark)) >= len(lines) else 0)


def from_text(text: str, file: File) -> Table:
    """Read a table whose separator is not known."""
    if hint := re.match(r'(?i)"?sep=([^\w"\n])"?[,;\t]*(?=\n)', text):
        return delimited(text[hint.end() :], file, delimiter=hint[1])
    if isinstance(mark := _separator(text, file), str):
        weka = text[:20].casefold().startswith("key_") and not re.search('(?m)(^|,)"', text)
        return delimited(text, file, (), delimiter=mark, **SINGLE_QUOTES if weka else {})
    if (
        2 * len(re.findall(r"(?m)^[-\s]*[\w .-]+:(?: \S+)?$", text[:4096]))
        > text.count("\n", 0, 4096)
        > 0
    ):
        raise file.error(
            f"these are keys with values, as in YAML, whose format is unknown. {PLAIN}"
        )
    # NumPy writes its header as a comment.
    text = re.sub(r"(?m)\A# (?=.*\n[-\d.e+ ]+$)|^[ \t]+|[ \t]+$", "", text)
    cell = re.compile(f"({_QUOTED.pattern}|^# .*)|{mark.pattern}", re.M)
    return delimited(cell.sub(lambda found: found[1] or "\t", text), file, delimiter="\t")


def from_rows(rows: Rows, file: File) -> Table:
    """Read the cells of a sheet or of a page's table, each row on its own line."""
    out, width = io.StringIO(), max((len(row) for _, row in rows), default=0)
    cells = [[cell.replace("\n", " ") for cell in row] for _, row in rows]
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(
        row + [""] * (width - len(row)) for row in cells
    )
    return delimited(out.getvalue(), file, [line for line, _ in rows], delimiter="\t")


def _has_words(row: Sequence[str]) -> bool:
    """Tell a row of names from one with a score, or with a mark in a score's place."""
    cells = list(filter(None, row[1:] or row))
    return not any(map(is_number, cells)) and not (cells and all(map(is_blank, cells)))


def _find_header(rows: list[list[str]], file: File) -> tuple[int, int]:
    """Return the places of the header's first row, and of the row after its last."""
    used = [i for i, row in enumerate(rows) if any(row) and not row[0].startswith("# ")]
    if not used:
        raise file.error("it is empty. Check the step that wrote it")
    sizes = collections.Counter(len(rows[i]) for i in reversed(used))
    width, numeric = sizes.most_common(1)[0][0], [i for i in used if not _has_words(rows[i])]
    several = any(any(rows[i][1:]) for i in used)

    def is_title(at: int, after: int) -> bool:
        row, filled = rows[at], sum(map(bool, rows[at]))
        if file.request.plain and any(map(is_number, row)) and not _has_words(row):
            return False
        short = len(row) < width - (len(rows[after]) == width) and not file.request.plain
        lone = filled == 1 and row[0] != "" and len(rows[after]) > 1 and several
        apart = after > at + 1 and _has_words(rows[after]) and max(numeric, default=0) > after
        return (
            (short and any(len(rows[i]) == width and _has_words(rows[i]) for i in used))
            or lone
            or apart
        )

    while len(used) > 1 and is_title(*used[:2]):
        used.pop(0)
    first, *below = used
    top = rows[first]
    scored = [
        k
        for k in range(min(width, 200))
        if 3 * sum(is_number("".join(rows[i][k : k + 1])) for i in below[-8:]) >= len(below[-8:])
    ]
    counts = list(filter(None, top[1:])) or top
    counting = len(counts) > 1 and counts in (
        [str(k + n) for k in range(len(counts))] for n in (0, 1)
    )
    if counting and file.request.plain and top[0] == "0" and below:
        if all(re.fullmatch(r"\d*", cell) for cell in rows[below[0]]):
            cause = "the first row may be a header or the first input. Name the columns"
            raise file.error(cause, first + 1)
    elif counting and file.request.plain and is_number(top[0]):
        counting = False
    worded = [c for k, c in enumerate(top) if k in scored and not (is_number(c) or is_missing(c))]
    labelled = (not top[0] and len(top) > 1) or _names.role(top[0])
    if scored and not (counting or worded or labelled or file.request.as_text):
        return first, first

    def is_heading(row: list[str]) -> bool:
        cells = [row[k] for k in scored if k < len(row) and not is_missing(row[k])]
        if not any(row[k] for k in scored if k < len(row)):
            # pandas names its index in a row apart.
            units = all(re.fullmatch(r"[(\[].*|", cell) for cell in row)
            return last > first or units or bool(_names.role(row[0]))
        # Beside a label, words are the marks of failed runs, or need a message.
        labelled = row[0] not in ("", top[0]) and row[0][0] not in "([" and not _names.role(row[0])
        complete = top[0] and all(any(top[k : k + 1]) for k in scored)
        marks = labelled and (complete or all(map(is_blank, cells)))
        return (
            bool(cells) and not marks and not any(re.search(r"^\W*\d|\d[.,]\d", c) for c in cells)
        )

    last = first
    for i in itertools.takewhile(lambda i: is_heading(rows[i]), below[:3][: len(below) - 1]):
        last = last if file.request.as_text or not scored else i
    return first, last + 1


def _header(rows: list[list[str]], width: int, file: File) -> list[str]:
    """Join the rows of a header. A name above several columns counts in each."""
    levels = [row + [""] * (width - len(row)) for row in rows if any(row)]
    for units in [
        row for row in levels[1:] if all(re.fullmatch(r"[(\[].*|%|", c) for c in row[1:])
    ]:
        if any(units[1:]):
            file.note(f"Skipped a row of units: {quoted_list(filter(None, units))}.")
            levels.remove(units)
    # pandas names its index in a last row, which is otherwise empty.
    index = levels.pop() if len(levels) > 1 and not levels[-1][-1] else [""] * width
    for upper, lower in itertools.pairwise(levels):
        for k in range(2, width):
            upper[k] = upper[k] or (upper[k - 1] if lower[k] and lower[k - 1] else "")
    spanning = [row for row in levels[:-1] if len(set(row[1:]) - {""}) < 2]
    names = []
    for k, cells in enumerate(zip(*levels, strict=True)):
        own = [cell for row, cell in zip(levels, cells, strict=True) if row not in spanning]
        filled = list(filter(None, own if k else cells[::-1])) or list(filter(None, cells))
        names.append(index[k] or " ".join(dict.fromkeys(filled if k else filled[:1])))
    if len(levels) > 1:
        file.title += " " + " ".join(max(row[1:], default="") for row in spanning)
        file.note(f"Read {len(levels)} rows as the header.")
        if _names.role(names[0]) == "metric":
            names[0] = ""  # Such a corner names the header's own rows.
    return names or [""] * width


def titled(names: Sequence[str], file: File) -> list[str]:
    """Give every column a name, and refuse two of one name."""
    every = [name or f"column {k}" for k, name in enumerate(names, 1)]
    for name, count in collections.Counter(every).most_common(1):
        if count > 1:
            raise file.error(f"{count} columns are named {quoted(name)}. Rename them")
    return every


def delimited(text: str, file: File, lines: Sequence[int] = (), **dialect: Any) -> Table:
    """Read a table whose separator and quotes are known. `lines` has each row's own number."""
    mark = file.separator = dialect["delimiter"]
    request = file.request
    file.check_size(text.count(mark) + (breaks := text.count("\n")))
    reader, head, ends = csv.reader(_lines(text), skipinitialspace=True, **dialect), [], [0]
    try:
        for row in itertools.islice(reader, _HEAD if file.cells < 100 * breaks else 12):
            head.append([_names.text(cell) for cell in row])
            ends.append(reader.line_num)
    except csv.Error as error:
        raise file.error(f"a quote is not closed ({error}). Close it", ends[-1] + 1) from None
    first, start = _find_header(head, file)
    file.headed, body = start > first, [row for row in head[start:] if any(row)]
    if above := [" ".join(filter(None, row)) for row in head[:first] if any(row)]:
        file.title += " " + " ".join(above)
        file.note(f"Skipped {counted(len(above), 'line')} above the table: {quoted(above[0])}.")
    if not body:
        raise file.error(
            f"there is a header but no rows. {'Add some' if request.plain else PLAIN}", first + 1
        )
    size = max(map(len, head[first:start] or body))
    # Between commas, an extra cell is more often half of a number such as 0,95.
    indexed = mark != "," or text.startswith('"')
    if indexed and file.headed and all(len(row) == size + 1 and row[-1] for row in body):
        head[first], size = ["", *head[first]], size + 1  # R gives its row names no title.
    names = _header(head[first:start], size, file)
    text = text[sum(map(len, itertools.islice(_lines(text), ends[start]))) :]
    if request.plain:
        width = max(size, *(line.count(mark) + 1 for line in text.split("\n")))
    else:
        width = max(size, *map(len, body))
    file.check_size(width * (breaks - ends[start]))
    titles = titled(names + [""] * (width - size), file)
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            names=titles,
            index_col=False,
            dtype=dict.fromkeys(_as_typed(titles, body, file), str),
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            low_memory=False,
            skipinitialspace=True,
            decimal=_decimal(body, mark, file),
            **dialect | _EXACT,
        )
    except pd.errors.ParserError as error:
        line = ends[start] + int([*re.findall(r"(?:line|row) (\d+)", str(error)), 1][0])
        if "EOF inside string" in str(error):
            raise file.error("a quote is not closed. Close it", line + 1) from None
        raise file.error(f"there are more cells than the header's {size}. {_QUOTE}", line) from None
    starts = np.arange(len(frame))
    if len(frame) < breaks - ends[start]:  # Some cells have several lines.
        inner = frame.select_dtypes(exclude="number").map(lambda cell: str(cell).count("\n"))
        starts[1:] += inner.sum(axis=1).cumsum().to_numpy(np.intp)[:-1]
    frame.index = pd.Index(np.take(lines, starts + start) if lines else starts + ends[start] + 1)
    table = Table(frame, file)

    @functools.cache
    def typed() -> list[str]:
        return [""] * (ends[start] + 1) + text.split("\n")

    def length(row: int) -> int:
        rest = map(typed().__getitem__, range(table.frame.index[row], len(typed())))
        return size if lines else len(next(csv.reader(rest, skipinitialspace=True, **dialect), []))

    _drop_rows(table, head[first], length)
    if request.as_text or not request.plain:
        _check_lengths(table, titles, size, length)
    return _split_cells(table)


def _as_typed(titles: list[str], body: list[list[str]], file: File) -> list[str]:
    """List the columns that may hold labels, such as 3.10, or numbers that need a second look.

    A column with a word in it stays text by itself, and pandas reads it faster with no dtype.
    """
    flags = "algorithm", "dataset", "run", "fold", "cluster", "categorical"
    given = _names.key(" ".join(text for flag in flags for text in listing(file.request[flag])))
    doubtful = (
        r"0\d.*|.*[^\d.eE+-].*"
        if "," not in "".join(body[0])
        else r"0\d.*|-?\d+\.\d*|.*[^\d,eE+-].*"
    )
    return [
        name
        for k, (name, *cells) in enumerate(itertools.zip_longest(titles, *body[:20], fillvalue=""))
        if not any(
            re.search(r"[a-df-zA-DF-Z]", c)
            and not is_blank(c)
            and c.lower() not in ("true", "false")
            for c in cells
        )
        if file.request.as_text
        or (k == 0 and (not file.request.plain or file.request["labelled"]))
        or (_names.role(name) and _names.role(name) not in ("run", "fold"))
        or (given and _names.key(name) in given)
        or any(re.fullmatch(doubtful, cell) for cell in cells if not is_blank(cell))
    ]


def _decimal(body: list[list[str]], mark: str, file: File) -> str:
    """Return the decimal mark of the plain numbers. Any other number is read cell by cell."""
    cells = " ".join(cell for row in body for cell in row[:200])
    sure = re.search(r"(?<!\S)-?(0,\d+|\d+,(\d\d?|\d{4,}))(?!\S)", cells)
    if mark == "," or (file.request["decimal"] or ("," if sure else ".")) == ".":
        return "," * (file.request["decimal"] == "," != mark) or "."
    file.note("Read ',' as a decimal mark.")
    file.decimal = ","
    return ","


def _drop_rows(table: Table, header: list[str], length: Callable[[int], int]) -> None:
    """Drop blank rows, comments and repeated headers. A row with one name titles a block."""
    frame, file = table.frame, table.file
    first = table.labels(frame.columns[0]) if frame.dtypes.iloc[0].kind not in "biuf" else None
    # Only the rows that lack their last cell, or that begin as a header or a comment, are in doubt.
    suspect = frame.iloc[:, -1].isna().to_numpy().copy()
    if first is not None:
        starts = [n in ("", header[0]) or n[:2] == "# " for n in first.categories.tolist()]
        suspect |= np.take(starts, first.codes)
    suspect[:1] = True
    dropped, said, titles = [], [], dict[int, str]()
    for at, cells in zip(
        np.flatnonzero(suspect).tolist(), frame[suspect].to_numpy(object), strict=True
    ):
        row = [_names.text(cell) for cell in cells]
        lone = (
            not (any(row[1:]) or file.request.plain)
            and len(row) > 1
            and (len(row) > 2 or length(at) < 2)
        )
        # Among samples, such a row is an input with no values, unless it stands for the units.
        units = at == 0 and file.headed and set(row) == {"", "-"}
        empty = not row[0] and all(map(is_missing, row)) and (units or not file.request.plain)
        empty = empty or not any(row)
        if empty or lone or row[0].startswith("# "):
            dropped.append(at)
            said += [row[0]] * bool(row[0])
            titles |= {at: row[0]} if lone and any(row) else {}
        elif (
            file.headed
            and row[0] not in listing(file.request["classes"])
            and _has_words(row)
            and list(filter(None, row)) == list(filter(None, header))
        ):
            if file.request.as_text:
                raise table.error("this row repeats the header. Delete it", at)
            dropped.append(at)
            said.append("the header again")
    if said:
        file.note(f"Skipped the rows that hold no scores: {quoted_list(dict.fromkeys(said))}.")
    if dropped:
        kept = np.delete(np.arange(len(frame)), dropped)
        if titles and min(titles) < kept.max(initial=0) and "block" not in frame:
            blocks = pd.Series(titles).reindex(range(len(frame))).ffill()
            table.put(
                "block", blocks.where(blocks.notna(), file.title.strip() or "first").to_numpy()
            )
        table.keep(kept)


def _check_lengths(
    table: Table, titles: list[str], size: int, length: Callable[[int], int]
) -> None:
    """Refuse a row with more or fewer cells than the header, since its scores may have moved."""
    extra = table.frame[titles[size:]].notna().any(axis=1).to_numpy()
    for at in np.flatnonzero(extra | table.frame[titles[size - 1]].isna().to_numpy()).tolist():
        if (count := length(at)) < size or extra[at]:
            raise table.error(
                f"this row has {counted(count, 'cell')}, but the header has {size}. {_QUOTE}", at
            )


def _split_cells(table: Table) -> Table:
    """Give each metric a column, in cells such as `{"f1": 0.9}` or "0.39 / 0.41"."""
    typed = table.frame.select_dtypes(exclude="number").columns.tolist()
    for name in () if table.file.request.plain else typed:
        if not re.fullmatch(r"\{.*\d\)?\}|[\d.]*\.\d+ ?/ ?[\d.]+", str(table.frame[name].iloc[0])):
            continue
        pair = re.search(r"([\w@-]+) ?/ ?([\w@-]+)", f"{name} {table.file.title}")
        cells = table.labels(name)
        if pair and all(map(_names.is_metric, pair.groups())):
            parts = [
                dict(zip(pair.groups(), c.split("/", 1), strict=False)) for c in cells.categories
            ]
        else:
            parts = [
                dict(re.findall(r"""['"]([^'"]+)['"]: (?:np\.\w+\()?([-\d.e]+)""", c))
                for c in cells.categories
            ]
        if any(map(_names.is_metric, parts[0])):
            owner = name.replace(pair[0], "").strip(" ()") if pair else name
            for metric, column in pd.DataFrame(parts).iloc[cells.codes].items():
                table.put(f"{owner} {metric}".strip(), column.to_numpy(object))
            del table.frame[name]
    return table
