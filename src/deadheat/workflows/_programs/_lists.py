"""Candidates and instances, as a request and its files list them."""

import math
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

_TOTAL = re.compile(r"(grand |sub)?totals?:?", re.I)
_SUMMARY = re.compile(r"(sum|mean|average|avg|median|overall|all)\b.*", re.I)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.I)


class Item(NamedTuple):
    """A candidate or an instance: its name, and the text for each placeholder that it fills."""

    name: str
    values: dict[str, str]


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
    if Path(path).suffix.lower() in (".csv", ".tsv", ".xlsx"):
        items = _table(path, wanted)
    else:
        from ...tables import _read_text

        lines = (line.strip() for line in _read_text(path).split("\n"))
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


def _table(path: str, wanted: Collection[str]) -> list[Item]:
    """Read a table whose header names some of the `wanted` placeholders."""
    from ...tables import _plain_table

    table = _plain_table(path, as_text=True)
    spellings = {name.casefold(): name for name in sorted(wanted)}
    columns = {
        name if name in wanted else spellings.get(name.casefold(), name): list(table.labels(name))
        for name in table.names
        if not name.startswith("column ")
    }
    if not {*columns} & {*wanted}:
        raise ValueError(
            f"The header of {path} names no placeholder of the command. Give it a header, and "
            "write each column's name in braces in the command."
        )
    if len(columns) < sum(any(table.labels(name).categories) for name in table.names):
        raise ValueError(f"{path} has a column with no name, or with another's. Give it its own.")
    items = []
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        values = dict(zip(columns, cells, strict=True))
        for name, cell in ((name, cell) for name, cell in values.items() if name in wanted):
            if not cell:
                raise table.error(f"there is no value for {name}. Fill it in", row)
            if table.file.separator != "," and re.fullmatch(r"[-+]?\d+,\d+", cell):
                raise table.error(
                    f"{cell} may be a number with a decimal comma. Write it with a point, or "
                    "separate the columns by commas to pass it on as it is",
                    row,
                )
        items.append(Item(" ".join(f"{k}={v}" for k, v in values.items()), values))
    return items
