"""The text of `go test -bench`, and the events that `-json` wraps it in."""

import re
from typing import Any

from .._errors import quoted, quoted_list
from .._nested import parsed
from .._table import PER_FILE, File, Table
from ._long import Record
from ._timings import timings

TITLE = "Go benchmarks"
_FIGURES = r"[ \t]*\d+(?P<figures>(?:[ \t]+[-+]?(?:\d[\d.e+-]*|NaN|Inf)[ \t]+\S+)+)[ \t]*"
_RESULT = re.compile(rf"(?m)^Benchmark(?![a-z])\S*[ \t]{_FIGURES}$")
_EVENT = re.compile(r'\{("Time":"[^"]*",|"ImportPath":"[^"]*",)?"Action":')
_STATED = {"ns/op": False, "B/op": False, "allocs/op": False, "MB/s": True}


def recognises(data: Any, file: File) -> bool:
    """Know it by a line of results."""
    return isinstance(data, str) and bool(
        _EVENT.match(data) or ("Benchmark" in data and _RESULT.search(data))
    )


def _lines(
    text: str, file: File, ways: dict[str, bool]
) -> list[tuple[Record, str, dict[str, str]]]:
    """Return each result's configuration, name and figures, and add the units' directions."""
    config, found, waiting = Record(), list[tuple[Record, str, dict[str, str]]](), ""
    for number, line in enumerate(text.split("\n"), 1):
        if named := re.match(
            r"Benchmark(?![a-z])(\S*)[ \t]*\t|Benchmark(?![a-z])(\S*) +(?=\d)", line
        ):
            if waiting:
                raise file.error(f"{quoted(waiting)} has no figures. Run it again", number - 1)
            # What a benchmark prints comes between its name and its figures.
            waiting, line = (
                (named[1] or named[2] or "").lstrip("_") or "Benchmark",
                line[named.end() :],
            )
        if failed := re.search(r"--- (?:FAIL|SKIP): Benchmark_*(\S+)", line):
            found += [(config, failed[1], {})] * ("FAIL" in line)
            waiting = ""
        elif waiting and (match := re.fullmatch(_FIGURES, line)):
            words = match["figures"].split()
            found.append((config, waiting, dict(zip(words[1::2], words[::2], strict=True))))
            waiting = ""
        elif waiting and re.match(r"panic: |FAIL\b|exit status ", line):
            found, waiting = [*found, (config, waiting, {})], ""
        elif unit := re.match(r"Unit\s+(\S+)\s.*\bbetter=(higher|lower)", line):
            ways[unit[1]] = unit[2] == "higher"
        elif not waiting and (setting := re.fullmatch(r"([a-z][^\sA-Z:]*):(?:\s+(.*))?", line)):
            config = config | {setting[1]: (setting[2] or "").strip()}
    return found + [(config, waiting, {})] * bool(waiting)


def read(data: str, file: File) -> Table:
    """Read each line's time an operation, in seconds, or its figure in another unit."""
    if _EVENT.match(data):
        events = sorted(parsed(data, file), key=lambda event: event.get("Package", ""))
        data = "".join(event.get("Output", "") for event in events)
    lines = _lines(data, file, ways := dict(_STATED))
    unit = file.metric((unit for *_, figures in lines for unit in figures), "ns/op")
    # The count of processors ends each name, and may differ between machines.
    ends = {re.sub(r"^.*?(-\d+)?$", r"\1", name) for _, name, figures in lines if figures}
    end, runs, lacking = ends.pop() if len(ends) == 1 else "", [], set()
    varied = {k for own, *_ in lines for k in own if own[k] != lines[0][0].get(k)} - {"pkg"}
    for config, name, figures in lines:
        if figures and unit not in figures:
            lacking.add(name)
            continue
        record = {key: config.get(key, "") for key in sorted(varied)} | {"pkg": config.get("pkg")}
        record |= dict(re.findall(r"/([^/=]+)=([^/]*)", name := name.removesuffix(end)))
        score = float(figures.get(unit, "nan")) / (1e9 if unit == "ns/op" else 1)
        runs.append(record | {"benchmark": name, "score": score})
    if lacking:
        file.note(f"Skipped the benchmarks with no {quoted(unit)}: {quoted_list(sorted(lacking))}.")
    metric = "time" if unit == "ns/op" else unit
    table = timings(runs, file, metric, ways.get(unit), "Run go test with -count 10")
    table.roles = {"algorithm": ["commit"]} if "commit" in varied else {}
    return table


def finish(table: Table) -> None:
    """Put the package before the names, if two packages of one file share a name."""
    frame = table.frame.assign(origin=table.frame.index // PER_FILE)
    if (frame.groupby(["origin", "benchmark"])["pkg"].nunique() > 1).any():
        table.put("benchmark", frame["pkg"].fillna("") + "." + frame["benchmark"])
    del table.frame["pkg"]
