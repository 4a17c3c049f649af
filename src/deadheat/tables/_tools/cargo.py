"""What `cargo bench` prints, with Rust's own harness or with criterion."""

import re
from typing import Any

from .._cells import SECONDS
from .._errors import quoted
from .._table import File, Table
from ._long import Record
from ._timings import timings, told_apart

TITLE = "cargo bench"
_PLAIN = r"^test (?P<test>.+?) +\.\.\. (?:bench: +(?P<ns>[\d,.]+) ns/iter|(?P<failed>FAILED))"
# criterion puts a long name on a line of its own.
_CRITERION = r"^(?P<name>\S.*?)\s+time: +\[\S+ \S+ (?P<value>[\d.]+) (?P<unit>[pnµum]?s) "
_LINE = re.compile(f"(?m){_PLAIN}|{_CRITERION}")
_SIGN = re.compile(r"(?m)\bbench: +[\d,.]+ ns/iter|(?<=\s)time: +\[[\d.]+ \S*s ")


def recognises(data: Any, file: File) -> bool:
    """Know it by a line with a time."""
    return (
        isinstance(data, str)
        and ("ns/iter" in data or "time:" in data)
        and bool(_SIGN.search(data))
    )


def read(data: str, file: File) -> Table:
    """Read each benchmark's estimate in seconds. Of criterion's three, it is the middle one."""
    found = list(_LINE.finditer(data))
    ends = [line.end() for line in found]
    for sign in _SIGN.finditer(data):
        if not any(sign.start() < end <= sign.end() + 80 for end in ends):
            cause = f"{quoted(sign[0])} follows no name. Keep what the benchmarks print out of it"
            raise file.error(cause, data.count("\n", 0, sign.start()) + 1)
    runs: list[Record] = []
    names = told_apart([line["test"] or line["name"] for line in found], [{}] * len(found))
    for name, line in zip(names, found, strict=True):
        value = float((line["ns"] or line["value"] or "nan").replace(",", ""))
        runs.append({"benchmark": name, "score": value * SECONDS[line["unit"] or "ns"]})
    return timings(runs, file, "time", False, "Run it several times, into a folder for each side")
