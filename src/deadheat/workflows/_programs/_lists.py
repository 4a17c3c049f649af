"""Candidates and instances, as a request and its files list them."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

_MOST_BYTES = 100_000_000
_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.I)
_SUMMARY = re.compile(r"(sum|mean|average|avg|median|overall|all)\b.*", re.I)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.I)


class Item(NamedTuple):
    """A candidate or an instance: its name, and the text for each placeholder that it fills."""

    name: str
    values: dict[str, str]


def read_text(path: str) -> str:
    """Read a file of UTF-8."""
    if Path(path).stat().st_size > _MOST_BYTES:
        raise ValueError(f"{path} is over {_MOST_BYTES:,} bytes, too long for a list. Shorten it.")
    try:
        text = Path(path).read_text("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def plain(kind: str, texts: Iterable[str]) -> list[Item]:
    """Make items that fill the one placeholder `kind`."""
    return [Item(text, {kind: text}) for text in texts]


def files_in(folder: str) -> list[str]:
    """List the files under a folder, without hidden ones."""
    root = Path(folder)
    found = [
        path.as_posix()
        for path in sorted(path.relative_to(root) for path in root.rglob("*") if path.is_file())
        if not any(part.startswith(".") for part in path.parts)
    ]
    if not found:
        raise ValueError(f"{folder} is not a folder with files in it. Check its name.")
    return found


def read(kind: str, path: str, wanted: Collection[str]) -> list[Item]:
    """Read one item a line, or one a row if it is a table with some of the `wanted` columns."""
    text = read_text(path)
    if Path(path).suffix.lower() in (".csv", ".tsv"):
        items = _table(path, text, wanted)
    else:
        lines = (line.strip() for line in text.split("\n"))
        items = plain(kind, (line for line in lines if line and not line.startswith("#")))
    if not items:
        raise ValueError(f"{path} lists no {kind}. Add one on each line.")
    if len(items) > 2 and _sums_up([list(item.values.values()) for item in items]):
        raise ValueError(
            f"The last {kind} of {path}, {items[-1].name}, looks like a row of totals. Delete it, "
            f"or move it up if it is a {kind} too."
        )
    return items


def _sums_up(rows: list[list[str]]) -> bool:
    """Say whether the last row is labelled a total, or as a summary and is borne out as one."""
    *above, last = rows
    numbers = {
        k: [float(cell) for cell in column]
        for k, column in enumerate(zip(*above, strict=True))
        if all(map(_NUMBER.fullmatch, column))
    }
    labels = [k for k, cell in enumerate(last) if _SUMMARY.fullmatch(cell)]
    summed = any(
        math.isclose(float(last[k]), sum(column) / count, rel_tol=1e-3)
        for k, column in numbers.items()
        for count in (1, len(column))
        if _NUMBER.fullmatch(last[k]) and len(set(column)) > 1
    )
    # "all" and "mean" are also real values of settings that are otherwise numbers.
    among_numbers = any(k in numbers and last[k].lower() in ("sum", "average") for k in labels)
    return any(map(_TOTAL.fullmatch, last)) or among_numbers or bool(labels and summed)


def _table(path: str, text: str, wanted: Collection[str]) -> list[Item]:
    """Read a table. Its delimiter is the one that finds the most wanted columns in its header."""
    spellings = {name.casefold(): name for name in sorted(wanted)}

    def spelled(cells: list[str]) -> list[str]:
        return [c if c in wanted else spellings.get(c.casefold(), c) for c in cells]

    readings = {mark: _rows(text, mark) for mark in ",;\t"}
    mark = max(readings, key=lambda each: len({*spelled(readings[each][0][1])} & {*wanted}))
    (_, typed), *rows = readings[mark]
    header = spelled(typed)
    if not {*header} & {*wanted}:
        raise ValueError(
            f"The first row of {path} names no placeholder of the command. Make it a header, and "
            "write each column's name in braces in the command."
        )
    named = [name for name in header if name]
    if len({*named}) < len(named):
        raise ValueError(f"{path} has two columns with the same name. Rename one.")
    items = []
    for line, cells in rows:
        where = f"Line {line} of {path}"
        if len(cells) != len(header) or any(c for n, c in zip(header, cells, strict=True) if not n):
            raise ValueError(
                f"{where} does not have one cell for each of the header's {len(named)} names. "
                f"Mend it, and quote any cell that holds {mark!r}."
            )
        values = {name: cell for name, cell in zip(header, cells, strict=True) if name}
        if cells == typed:
            raise ValueError(f"{where} repeats the header. Delete that line.")
        for name, cell in values.items():
            if name in wanted and not cell:
                raise ValueError(f"{where} has no value for {name}. Fill it in.")
            if name in wanted and mark != "," and re.fullmatch(r"[-+]?\d+,\d+", cell):
                raise ValueError(
                    f"{where} has {cell}, which may be a number with a decimal comma. Write it "
                    "with a point, or separate the columns by commas to pass it on as it is."
                )
        items.append(Item(" ".join(f"{k}={v}" for k, v in values.items()), values))
    return items


def _rows(text: str, mark: str) -> list[tuple[int, list[str]]]:
    """Return each row that is not empty, with its line. A text without any gets an empty header."""
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise ValueError(f"Line {reader.line_num} is not CSV: {error}. Check its quotes.") from None
    return [row for row in rows if any(row[1])] or [(1, [])]
