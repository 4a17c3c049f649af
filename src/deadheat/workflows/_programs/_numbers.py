"""The score in a program's output."""

import math
import re
import unicodedata

from .._race import TroubleError

_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?|(?:nan|inf|infinity|na)\b)", re.I
)
_TIME = r"(?:[nuμm]?s|(?:nano|micro|milli|m)?sec(?:ond)?|m|min(?:ute)?|h|hr|hour|d|day)"
_UNIT = re.compile(rf" ?({_TIME}|[kKMGT](?:i?B)?|B|%)s?(?!\w| ?[=:])")
_COMPOUND = re.compile(
    r"\d,(?:\d+(?:e[-+]?\d+)?|\d{3}\.\d*)$"  # 0,5 and 1,234.5
    r"|\d[:/'’][\d.]+$"  # 1:02, 3/4 and 1'234
    r"|(?<![\w.])[1-9]\d{0,2}(?: \d{3})+(?:\.\d*)?$"  # 1 234 567
    rf"|\d ?(?:m|min(?:ute)?|h|hr|hour|d|day)s?(?:,| and)? [\d.]+(?= ?{_TIME}s?\b)",  # 1m 30s
    re.I,
)
_GOES_ON = re.compile(r"\.\d|x[a-f]|[^\W\d]+\d", re.I)  # 1.2.3, 0xff, 1m30s and 1_000


def last_number(output: str) -> tuple[float, str]:
    """Return the last number that is no part of a word, and its unit if it has a known one.

    Raise if it could be read in two ways.
    """
    text = unicodedata.normalize("NFKC", _COLOUR.sub("", output)).replace("−", "-")
    found = list(_NUMBER.finditer(text))
    if not found:
        raise ValueError(f"printed no number: {text.strip()[-200:]!r}")
    last = found[-1]
    start, end = max(last.start() - 30, text.rfind("\n", 0, last.start()) + 1), last.end()
    unit = _UNIT.match(text, end)
    reaches = (end, unit.end()) if unit else (end,)
    compounds = (each for stop in reaches for each in _COMPOUND.finditer(text, start, stop))
    if any(each.end() == end for each in compounds) or _GOES_ON.match(text, end):
        line = text[start : end + 20].partition("\n")[0].strip()
        raise ValueError(f"printed {line!r} last, which is not one plain number such as 1234.5")
    digits = "nan" if last[0].lower().endswith("na") else last[0].lower().replace("d", "e")
    return float(digits), unit[1] if unit else ""


class Reader:
    """Reads the scores of one race, which must all be in one unit."""

    def __init__(self) -> None:
        self._first: dict[None, tuple[float, str]] = {}

    def __call__(self, output: str) -> float:
        number, unit = last_number(output)
        if not math.isfinite(number):
            return number
        earlier, usual = self._first.setdefault(None, (number, unit))  # One step for all threads.
        if unit != usual:
            raise TroubleError(
                f"One run printed {earlier:g}{usual} and another {number:g}{unit}, which do not "
                "compare. Let the program print every score in one unit."
            )
        return number
