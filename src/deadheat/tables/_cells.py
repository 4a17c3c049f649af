"""Turn cells as people type them into floats."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ._errors import quoted, quoted_list
from ._table import File, Floats, Mask, Table, as_labels

_MARKS = (
    "|na|n/a|n.a.|n.a|nan|-nan|<na>|null|none|nil|missing|-|--|---|–|—|−|?|.|/|\\n|tbd|failed"
    "|fail|error|crash|crashed|timeout|time out|timed out|t/o|oom|oot|dnf|#n/a|#na|#nv|#div/0!"
    "|#value!|#num!|#ref!|#name?|#null!|memout|t.o.|tle|mle|to|mo|aborted|killed|skipped|--.-"
)
_MISSING = frozenset(_MARKS.split("|"))
# As papers mark failed runs, and those that were stopped.
_CODE = re.compile(
    r"[FMTXx×✗✘❌]|ERR|FAIL(URE)?|OOR|OOB|MEM|N/?[CSR]|> ?(\d+ ?(s|sec|min|h)|[2-9]\d\d|\d{4,})"
)
_TRUTHS = {"true": 1.0, "false": 0.0}
SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0}
SECONDS |= dict.fromkeys(("sec", "secs", "seconds"), 1.0) | {"ps": 1e-12, "hr": 3600.0}
SECONDS["day"] = 86400.0
_UNIT = rf"\s*(?:\\?[%％]|{'|'.join(SECONDS)})(?:/op)?"
_NOTE = r"\s*(?:\([^()]*\)|\[[^\[\]]*\])"
_CELL = re.compile(
    r"[\s*$]*(?:\\cellcolor(?:\[\w+\])?\{[^{}]*\}\s*)?(?:\\textbf\{)?(?P<open>\()?"
    r"(?P<number>[-+−–]?(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3})+(?:[.,]\d+)?"
    r"|\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:,\d{3}){2,}|\d{1,3}(?:\.\d{3}){2,}"
    r"|\d+(?:[.,．]\d*)?|[.,]\d+)(?P<power>[eE][-+−]?\d+)?)"
    rf"(?P<unit>{_UNIT})?[}}*†‡]*"
    r"(?P<spread>\s*\$?(?:±|\+/?[-−]|\\pm|\+(?=\d*[.,]\d))\$?\s*(?P<size>[\d.,]+)(?(open)\))"
    rf"(?P<shared>[eE][-+−]?\d+)?(?P<late>{_UNIT})?)?(?(open)(?(spread)|(?!)))"
    rf"(?P<note>(?:{_NOTE})+(?:\s*[-+−=≈~])?)?(?:[\s}}$*†‡↑↓•◦⭐★🏆✅🥇🥈🥉]|(?<=[\s%*])[⁰¹²³⁴-⁹]+)*"
)
_PLAIN = str.maketrans(
    {"−": "-", "–": "-", ",": ".", "．": "."} | dict.fromkeys(" \xa0\u202f\u2009'’"),
)
_INFINITE = re.compile(r"(?i)[-+]?(inf|infinity|∞)")
Fail = Callable[[int, str], None]
"""Takes the place of a distinct cell, and what is wrong with it."""


def _match(cell: str) -> re.Match[str] | None:
    return _CELL.fullmatch(cell) if len(cell) < 200 else None


def is_missing(cell: str) -> bool:
    """Tell whether a cell is empty or holds one of the usual marks for a missing value."""
    cell = cell.partition("±")[0].strip().casefold() or cell.strip()  # As in "nan ± nan".
    return cell in _MISSING or (len(cell) < 200 and re.sub(f"(?<=.){_NOTE}$", "", cell) in _MISSING)


def is_number(cell: str) -> bool:
    """Tell whether one cell holds a number."""
    return _match(cell) is not None


def is_blank(cell: str) -> bool:
    """Tell whether a cell stands for no score: missing, infinite, or the mark of a failed run."""
    return is_missing(cell) or bool(_CODE.fullmatch(cell) or _INFINITE.fullmatch(cell))


def listed(table: Table, name: str) -> list[list[str]]:
    """Split each cell of a column of lists into its entries."""
    return [re.findall(r"[^\[\],\s]+", cell) for cell in table.labels(name)]


def kind(table: Table, name: str) -> str:
    """Say what a column holds: "empty", "whole", "real", "truths", "lists" or "text"."""
    if (column := table.frame[name]).dtype.kind in "biu":
        return "truths" if column.dtype.kind == "b" else "whole"
    if column.dtype.kind == "f":
        values = column.to_numpy(np.float64, na_value=np.nan)
        real = any((np.floor(own) < own).any() for own in (values[:50], values))
        return "real" if real else "empty" if np.isnan(values).all() else "whole"
    cells = [cell for cell in table.labels(name).categories[:100] if not is_missing(cell)]
    filled = [cell for cell in cells if not is_blank(cell)]
    if not filled:
        return "text" if cells and not any(map(_INFINITE.fullmatch, cells)) else "empty"
    if all(cell.lower() in _TRUTHS for cell in filled):
        return "truths"
    if all(re.fullmatch(r"\[[-+\d.,e\sna]*\d[-+\d.,e\sna]*\]", cell) for cell in filled):
        return "lists"
    found = [match["number"] for cell in filled if (match := _match(cell))]
    # Cells such as "0.93a" are scores that need a message, but "3.8B" and "1.5x" are labels.
    spoilt = r"(\W*|[a-z]+\.? )\d*[.,]\d+(?! ?([kKMGBTx×]|[KMG]i?B)\b)([^\d.,].*)?"
    found += [cell for cell in filled if not _match(cell) and re.fullmatch(spoilt, cell)]
    if 2 * len(found) < len(filled):
        return "text"
    return "real" if any(re.search(r"[.,．]\d*[1-9]|[eE]-", cell) for cell in found) else "whole"


def numbers(table: Table, names: Sequence[str], lenient: Mask | bool = False) -> Floats:
    """Read columns with one decimal mark and one scale. What is missing is NaN.

    So is a failed run among scores, and whatever cannot be read in a `lenient` row.
    """
    block, file = table.frame[list(names)], table.file
    values = np.empty(block.shape)
    typed = np.array([dtype.kind not in "biuf" for dtype in block.dtypes], dtype=bool)
    values[:, ~typed] = block.loc[:, ~typed].to_numpy(np.float64, na_value=np.nan)
    if typed.any():
        cells = as_labels(pd.Series(block.loc[:, typed].to_numpy(object).ravel(), dtype=object))
        codes, strict = cells.codes.reshape(len(block), -1), ~np.reshape(lenient, (-1, 1))

        def fail(cell: int, cause: str) -> None:
            for row, column in np.argwhere((codes == cell) & strict)[:1]:
                raise table.error(cause, row, block.columns[typed][column])

        values[:, typed] = _parse(list(cells.categories), values[:, ~typed], file, fail)[codes]
    if (infinite := np.isinf(values)).any() and not file.request["unbounded"]:
        for row, column in np.argwhere(infinite)[:1] if file.request.plain else ():
            raise table.error(_unreadable(str(values[row, column])), row, names[column])
        file.note(f"Read the infinite scores as failed runs ({infinite.sum():,}).")
        values[infinite] = np.nan
    return values


def _unreadable(cell: str) -> str:
    return (
        f"{quoted(cell)} is not a finite number. Correct it, or leave the cell empty if the value "
        "is missing"
    )


def _parse(cells: list[str], beside: Floats, file: File, fail: Fail) -> Floats:
    """Read distinct cells of text, which stand `beside` columns of plain numbers."""
    values, found, marks, ends = np.full(len(cells), np.nan), {}, set(), {}
    for i, cell in enumerate(cells):
        if match := _match(cell):
            found[i] = match
        elif file.request["unbounded"] and _INFINITE.fullmatch(cell.replace("−", "-")):
            ends[i] = -np.inf if cell[0] in "-−" else np.inf
        elif cell.lower() in _TRUTHS:
            values[i] = _TRUTHS[cell.lower()]
        elif is_missing(cell) or (is_blank(cell) and not file.request.plain):
            marks.add(cell)
        else:
            fail(i, _unreadable(cell))
    digits = _without_thousands({i: match["number"] for i, match in found.items()}, file)
    for i in _sharing_a_power(found, file, fail):
        digits[i] += found[i]["shared"]
    values[list(digits)] = [float(number.translate(_PLAIN)) for number in digits.values()]
    for i in np.flatnonzero(np.isinf(values)).tolist():
        fail(i, _unreadable(cells[i]))
    values[list(ends)] = list(ends.values())
    if noted := [cells[i] for i, match in found.items() if match["spread"] or match["note"]]:
        file.note(f"Read only the first number of cells such as {quoted(noted[0])}.")
    if marks - {""}:
        file.note(f"Read {quoted_list(sorted(marks - {''}))} as missing.")
    units = {i: match["unit"] or match["late"] for i, match in found.items()}
    if units := {i: unit.strip().removesuffix("/op") for i, unit in units.items() if unit}:
        _settle_units(cells, values, beside, units, file, fail)
    return values


def _without_thousands(numbers: dict[int, str], file: File) -> dict[int, str]:
    """Tell the marks between thousands from the decimal marks, by the cells that leave no doubt."""
    decimal = file.request["decimal"]
    if "," not in (decimal, file.decimal) and not re.search(
        r",|\.\d*\.", " ".join(numbers.values())
    ):
        return numbers
    marks = {i: re.findall("[.,]", number) for i, number in numbers.items()}
    doubtful = [i for i, n in numbers.items() if re.fullmatch(r"\D?[1-9]\d{0,2}[.,]\d{3}", n)]
    groups = {i: own[0] for i, own in marks.items() if len(own) > 1}
    certain = {
        marks[i][-1] for i in marks.keys() - doubtful if marks[i][-1:] not in ([], [groups.get(i)])
    }
    certain |= set(file.decimal)
    grouping = set(groups.values()) - certain
    for i in doubtful:
        mark, other = (".", ",") if "." in numbers[i] else (",", ".")
        if decimal == other or (decimal is None and mark in grouping):
            groups[i] = mark
        elif decimal is None and (other in certain or (mark == "," and mark not in certain)):
            cause = (
                f"in {quoted(numbers[i])}, {mark!r} may be the decimal mark or separate thousands"
            )
            raise file.ask(cause, [{"decimal": other}, {"decimal": mark}])
    for mark, i in {mark: i for i, mark in reversed(groups.items())}.items():
        file.note(f"Read {mark!r} as separating thousands, as in {quoted(numbers[i])}.")
    numbers |= {i: numbers[i].replace(mark, "") for i, mark in groups.items()}
    if any("," in number for number in numbers.values()):
        file.note("Read ',' as a decimal mark.")
    return numbers


def _sharing_a_power(found: dict[int, re.Match[str]], file: File, fail: Fail) -> list[int]:
    """Find the cells such as 9.0±0.2e-4, whose power of ten is also the first number's."""
    late = {i: match for i, match in found.items() if match["shared"] and not match["power"]}
    first = next(iter(late), 0)

    def shared(match: re.Match[str]) -> bool:
        """Go by the spread, which in its own powers would begin with 1 to 9, or be zero."""
        decimals = {len(re.split("[.,]", f"{match[part]}.")[1]) for part in ("number", "size")}
        small = re.match("0[.,]0*[1-9]", match["size"])
        return bool(match["open"] or (small and len(decimals) < 2))

    if any(map(shared, late.values())):
        file.note(f"Read the power of ten in {quoted(late[first][0])} as both numbers'.")
        return list(late)
    if late and all(re.fullmatch(r"-?[1-9][.,]\d\d?", match["number"]) for match in late.values()):
        cause = f"in {quoted(late[first][0])}, the power of ten may belong to both numbers"
        fail(first, f"{cause}. Give the first number its own, as in 9.0e-4 or 9.0e0")
    return []


def _settle_units(
    names: list[str], values: Floats, beside: Floats, units: dict[int, str], file: File, fail: Fail
) -> None:
    """Bring times to seconds. Keep 93.1% as 93.1, unless the other cells are plainly fractions."""
    rows, first = list(units), next(iter(units))
    example, others = quoted(names[first]), np.abs(np.append(np.delete(values, rows), beside))
    others = others[others > 0]
    if any(unit in SECONDS for unit in units.values()):
        if len(others) or not set(units.values()) <= SECONDS.keys():
            fail(first, f"{example} has a unit that other cells lack. Write all in one way")
        values[rows] *= [SECONDS.get(unit, 1) for unit in units.values()]
        file.unit, told = "time", "Read times in seconds"
    elif not len(others) or others.max() > 1:
        told = "Dropped percent signs, so a rope of 1 is one point"
    else:
        if not 0.5 <= np.median(np.abs(values[rows])) / 100 / others.mean() <= 2:
            cause = f"{example} has a percent sign, but other cells have none and may be fractions"
            fail(first, f"{cause} or percentages. Write all of them in one way")
        values[rows] = [float(f"{value / 100:.15g}") for value in values[rows]]
        told = "Read percentages as fractions, like the other cells"
    file.note(f"{told}: {example} is {values[first]:g}.")
