"""Turn cells as people type them into floats."""

import contextlib
import re
from collections.abc import Callable

import numpy as np

from .._base.words import counted
from ._errors import option, quoted, quoted_list
from ._file import File
from ._labels import Cells, Floats, Labels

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
SECONDS |= dict.fromkeys(("sec", "secs", "seconds"), 1.0)
_UNIT = rf"\s*(?:\\?[%％]|{'|'.join(SECONDS)})(?:/op)?"
_NOTE = r"\s*(?:\([^()]*\)|\[[^\[\]]*\])"
_CELL = re.compile(
    r"[\s*$]*(?:\\cellcolor(?:\[\w+\])?\{[^{}]*\}\s*)?(?:\\textbf\{)?(?P<open>\()?"
    r"(?P<number>[-+−–]?(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3})+(?:[.,]\d+)?"
    r"|\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:,\d{3}){2,}|\d{1,3}(?:\.\d{3}){2,}"
    r"|\d+(?:[.,．]\d*)?|[.,]\d+)(?P<power>[eE][-+−]?\d+)?)"
    rf"(?P<unit>{_UNIT})?[}}*†‡]*"
    r"(?P<spread>\s*\$?(?:±|\+/?[-−]|\\pm)\$?\s*(?P<size>[\d.,]+)(?(open)\))"
    rf"(?P<shared>[eE][-+−]?\d+)?(?P<late>{_UNIT})?)?(?(open)(?(spread)|(?!)))"
    rf"(?P<note>(?:{_NOTE})+(?:\s*[-+−=≈~])?)?(?:[\s}}$*†‡↑↓•◦⭐★🏆✅🥇🥈🥉]|(?<=[\s%*])[⁰¹²³⁴-⁹]+)*"
)
_PLAIN = str.maketrans(
    {"−": "-", "–": "-", ",": ".", "．": "."} | dict.fromkeys(" \xa0\u202f\u2009'’"),
)
Fail = Callable[[int, str], None]  # Takes the place of a distinct cell, and what is wrong with it.


def _match(cell: str) -> re.Match[str] | None:
    return _CELL.fullmatch(cell) if len(cell) < 200 else None


def is_missing(cell: str) -> bool:
    """Tell whether a cell is empty or holds one of the usual marks for a missing value."""
    cell = cell.partition("±")[0].strip().casefold() or cell.strip()  # As in "nan ± nan".
    return cell in _MISSING or (len(cell) < 200 and re.sub(f"(?<=.){_NOTE}$", "", cell) in _MISSING)


def is_number(cell: str) -> bool:
    """Tell whether one cell holds a number."""
    return _match(cell) is not None


def as_count(cell: str) -> str:
    """Spell a whole number such as 01, 1.0 or 1E+00 as 1, and leave other cells as they are."""
    whole = re.fullmatch(r"\d{1,9}([.,]0*)?|\d(\.\d*)?[eE](\+0\d|-01)", cell)
    value = float(cell.replace(",", ".")) if whole else 0.5
    return str(int(value)) if value.is_integer() else cell


def rounding(values: Floats) -> float:
    """Return a little more than one unit in the last decimal that the values were written with."""
    parts = values.flat[:100], values  # The first few rule out most counts of digits.
    fits = (d for d in range(9) if all(np.allclose(own.round(d), own, 0, 1e-12) for own in parts))
    return 1.01 * 10.0 ** -next(fits, 9)


def plain(column: Labels | Cells, decimal: str | None = None) -> Floats | None:
    """Convert a column of plain numbers and empty cells. Give None for any other."""
    if not isinstance(column, Labels):
        return column.astype(np.float64, copy=False)
    with contextlib.suppress(ValueError, TypeError, OverflowError):
        float(next(filter(None, column.names), 0))  # Words fail at once.
        values: Floats = np.where(column.names == "", "nan", column.names).astype(np.float64)
        typed = "".join(map(str, column.names))
        if "_" not in typed and not (decimal == "," and "." in typed):  # Python reads 1_0 as 10.
            return values[column.codes]
    return None


def kind(column: Labels | Cells) -> str:
    """Say what a column holds: "empty", "whole", "real", "truths", "mixed" or "text"."""
    if (values := plain(column)) is not None:
        own = values[~np.isnan(values)]
        return "empty" if not len(own) else "real" if (own != own.round()).any() else "whole"
    assert isinstance(column, Labels)
    counts = zip(map(str, column.names[:300]), np.bincount(column.codes), strict=False)
    filled = {
        cell: count
        for cell, count in counts
        if not (is_missing(cell) or (cell[0] == ">" and _CODE.fullmatch(cell)))
    }
    numbers = [cell for cell in filled if is_number(cell)]
    others = [cell for cell in filled if not is_number(cell)]
    if others and all(cell.strip().lower() in _TRUTHS for cell in others):
        return "truths"
    if sum(map(filled.__getitem__, numbers)) >= (words := sum(map(filled.__getitem__, others))):
        marked = r"[^.,．(\[±]*([.,．]|[%％])(?!\d{3}\1)"
        real = any(re.match(marked, as_count(number.strip())) for number in numbers)
        return "empty" if not numbers else "real" if real else "whole"
    # Such as "0.93a" or "about 0.93": scores that will need a message, rather than labels.
    if not numbers and all(re.match(r"[~≈]?[\d.,]+ ?([kKMGBTx×]|[KMG]i?B)\b", c) for c in others):
        return "text"  # Sizes and factors, such as 3.8B and 1.5x.
    spoilt = (
        filled[c] for c in others if re.fullmatch(r"(\W*|[a-z]+\.? )\d*[.,]\d+([^\d.,].*)?", c)
    )
    return "mixed" if 2 * sum(spoilt) >= words else "text"


def unreadable(cell: object) -> str:
    """Say that a cell is no score."""
    return (
        f"{quoted(str(cell).strip())} is not a finite number. Correct it, or leave the cell empty "
        "if the value is missing"
    )


def parse(cells: Labels, file: File, fail: Fail, *, failures: bool = False) -> Floats:
    """Read cells with one decimal mark and one scale. What is missing is NaN.

    With `failures`, a mark such as "F" is a failed run.
    """
    names, values, found, marks = cells.names, np.full(len(cells.names), np.nan), {}, set()
    codes = set()
    for i, cell in enumerate(names):
        if isinstance(cell, int | float | np.number):
            values[i] = cell
        elif match := _match(str(cell)):
            found[i] = match
        elif (word := str(cell).strip()).lower() in _TRUTHS:
            values[i] = _TRUTHS[word.lower()]
        elif re.fullmatch(r"(?i)[-+]?(inf|infinity|∞)", word):
            values[i] = -np.inf if word[0] == "-" else np.inf
        elif is_missing(word):
            marks.add(word)
        elif failures and _CODE.fullmatch(word):
            codes.add(word)
        else:
            fail(i, unreadable(cell))
    numbers = _without_thousands({i: match["number"] for i, match in found.items()}, file, fail)
    for i in _sharing_a_power(found, file, fail):
        numbers[i] += found[i]["shared"]
    values[list(numbers)] = [float(number.translate(_PLAIN)) for number in numbers.values()]
    if noted := [i for i, match in found.items() if match["spread"] or match["note"]]:
        count = counted(int(np.bincount(cells.codes)[noted].sum()), "cell")
        file.notes.append(
            f"Read only the first number in {count} with a spread or a note in brackets, such as "
            f"{quoted(names[noted[0]].strip())}."
        )
    if marks - {""}:
        file.failed_as |= marks - {""}
        file.notes.append(f"Read {quoted_list(sorted(marks - {''}))} as missing.")
    if codes:
        file.warnings.append(f"Read {quoted_list(sorted(codes))} as the marks of failed runs.")
    units = {
        i: u.strip().removesuffix("/op")
        for i, match in found.items()
        if (u := match["unit"] or match["late"])
    }
    if units:
        _settle_units(names, values, units, file, fail)
    return values[cells.codes]


def _without_thousands(numbers: dict[int, str], file: File, fail: Fail) -> dict[int, str]:
    """Tell the marks between thousands from the decimal marks, by the cells that leave no doubt."""
    decimal = file.options.decimal
    if decimal != "," and not re.search(r",|\.\d*\.", " ".join(numbers.values())):
        return numbers
    marks = {i: re.findall("[.,]", number) for i, number in numbers.items()}
    doubtful = [i for i, n in numbers.items() if re.fullmatch(r"\D?[1-9]\d{0,2}[.,]\d{3}", n)]
    groups = {i: own[0] for i, own in marks.items() if len(own) > 1}
    certain = {
        marks[i][-1] for i in marks.keys() - doubtful if marks[i][-1:] not in ([], [groups.get(i)])
    }
    grouping = set(groups.values()) - certain
    for i in doubtful:
        mark, other = (".", ",") if "." in numbers[i] else (",", ".")
        if decimal == other or (decimal is None and mark in grouping):
            groups[i] = mark
        elif decimal is None and (other in certain or (mark == "," and mark not in certain)):
            fail(
                i,
                f"in {quoted(numbers[i])}, {mark!r} may be the decimal mark or may separate "
                f"thousands. Name the decimal mark with {option('decimal', mark)} or "
                f"{option('decimal', other)}",
            )
    for mark, i in {mark: i for i, mark in reversed(groups.items())}.items():
        file.notes.append(f"Read {mark!r} as separating thousands, as in {quoted(numbers[i])}.")
    numbers |= {i: numbers[i].replace(mark, "") for i, mark in groups.items()}
    if any("," in number for number in numbers.values()):
        file.notes.append("Read ',' as a decimal mark.")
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
        file.notes.append(f"Read the power of ten in {quoted(late[first][0])} as both numbers'.")
        return list(late)
    if late and all(re.fullmatch(r"-?[1-9][.,]\d\d?", match["number"]) for match in late.values()):
        cause = f"in {quoted(late[first][0])}, the power of ten may belong to both numbers"
        fail(first, f"{cause}. Give the first number its own, as in 9.0e-4 or 9.0e0")
    return []


def _settle_units(
    names: Cells, values: Floats, units: dict[int, str], file: File, fail: Fail
) -> None:
    """Bring times to seconds. Keep 93.1% as 93.1, unless the other cells are plainly fractions."""
    rows, first = list(units), next(iter(units))
    example, others = quoted(names[first].strip()), np.abs(np.delete(values, rows))
    others = others[others > 0]
    if any(unit in SECONDS for unit in units.values()):
        if len(others) or not set(units.values()) <= SECONDS.keys():
            fail(first, f"{example} has a unit that other cells lack. Write all in one way")
        values[rows] *= [SECONDS.get(unit, 1) for unit in units.values()]
        file.timed, told = True, "Read times in seconds"
    elif not len(others) or others.max() > 1:
        told = "Dropped percent signs, so a rope of 1 is one point"
    else:
        if not 0.5 <= np.median(np.abs(values[rows])) / 100 / others.mean() <= 2:
            cause = f"{example} has a percent sign, but other cells have none and may be fractions"
            fail(first, f"{cause} or percentages. Write all of them in one way")
        values[rows] = [float(f"{value / 100:.15g}") for value in values[rows]]
        told = "Read percentages as fractions, like the other cells"
    file.notes.append(f"{told}: {example} is {values[first]:g}.")
