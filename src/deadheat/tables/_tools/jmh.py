"""The JSON, the CSV and the printed table of JMH, the Java Microbenchmark Harness."""

import itertools
import re
import statistics
from collections.abc import Iterator
from typing import Any

from .._cells import SECONDS
from .._errors import quoted
from .._table import File, Table
from ._long import Record, column, has_columns, has_records
from ._timings import timings

TITLE = "JMH"
_MORE = "Run it with -rf json and several forks"
_HEADER = re.compile(r"(?m)^ *Benchmark +(\(\w+\) +)*Mode +Cnt +Score +Error +Units *$")
_MODE = re.compile(r" (thrpt|avgt|sample|ss) ")
_ROW = re.compile(
    r" *(?P<name>[^\s:]+) (.* )?(?P<mode>[a-z]+) +(\d+ +)?(?P<score>\d+[.,]\d+)"
    r"( +\S+ +\S+)? +(?P<unit>\w+/\w+) *"
)
Runs = Iterator[tuple[str, dict[str, str], str, str, str, float]]
"""Each run's name, parameters, mode, threads, unit and score."""


def recognises(data: Any, file: File) -> bool:
    """Know it by each benchmark's mode and score."""
    if isinstance(data, str):
        return "Units" in data and bool(_HEADER.search(data))
    fields = "benchmark", "mode", "primaryMetric"
    return has_columns(data, "Benchmark", "Mode", "Score", "Unit") or has_records(
        {"": data}, "", *fields
    )


def _from_table(table: Table) -> Runs:
    params = {name[7:]: table.labels(name) for name in table.names if name.startswith("Param: ")}
    about = map(table.labels, ("Benchmark", "Mode", "Threads", "Unit"))
    for row, (name, mode, threads, unit, score) in enumerate(
        zip(*about, column(table, "Score"), strict=True)
    ):
        if ":" not in name:  # A profiler's figure, or a percentile.
            yield (
                name,
                {k: str(v[row]) for k, v in params.items() if v[row]},
                mode,
                threads,
                unit,
                score,
            )


def _from_text(text: str, file: File) -> Runs:
    """Read the tables that end each run. A parameter's value stands under its name's end."""
    for header in _HEADER.finditer(text):
        names = list(re.finditer(r"\((\w+)\)", header[0]))
        for line in itertools.takewhile(_MODE.search, text[header.end() :].split("\n")[1:]):
            if ":" in line.split()[0]:
                continue
            if not (row := _ROW.fullmatch(line)):
                raise file.error(f"{quoted(line.strip())} has no score to read. {_MORE}")
            edges = [row.end("name"), *(name.end() for name in names)]
            values = (line[start:end].strip() for start, end in itertools.pairwise(edges))
            params = {n[1]: own for n, own in zip(names, values, strict=True) if own != "N/A"}
            yield (
                row["name"],
                params,
                row["mode"],
                "",
                row["unit"],
                float(row["score"].replace(",", ".")),
            )


def _from_json(data: Any) -> Runs:
    """Read one mean a fork, since the iterations of one process are not independent."""
    for each in data:
        metric = each["primaryMetric"]
        sampled = [
            [statistics.fmean(*zip(*bins, strict=True)) for bins in fork if bins]
            for fork in metric.get("rawDataHistogram", ())
        ]
        forks = metric.get("rawData") or sampled or [[metric["score"]]]
        about = (
            each["benchmark"],
            each.get("params", {}),
            each["mode"],
            str(each.get("threads", "")),
        )
        for value in forks[0] if len(forks) == 1 else map(statistics.fmean, forks):
            yield *about, metric["scoreUnit"], float(value)


def read(data: Any, file: File) -> Table:
    """Read operations a second, or seconds an operation. Parameters end a benchmark's name."""
    if isinstance(data, str):
        runs = _from_text(data, file)
    else:
        runs = _from_table(data) if isinstance(data, Table) else _from_json(data)
    found: dict[str, list[Record]] = {}
    for name, params, mode, threads, unit, value in runs:
        above, _, below = unit.partition("/")
        if (below if above == "ops" else above) not in SECONDS:
            raise file.error(
                f"the unit {quoted(unit)} of {quoted(name)} is unknown. Run it with -tu ms"
            )
        score = value / SECONDS[below] if above == "ops" else value * SECONDS[above]
        case = "/".join([name, *(f"{key}={own}" for key, own in params.items())])
        record = {
            **params,
            "benchmark": case,
            "the mode": mode,
            "the threads": threads,
            "score": score,
        }
        found.setdefault("throughput" if above == "ops" else "time", []).append(record)
    metric = file.metric(found)
    return timings(found[metric], file, metric, metric == "throughput", _MORE)


def finish(table: Table) -> None:
    """End each name in its mode and its threads, if those differ."""
    for name in "mode", "threads":
        if (own := table.frame.pop(f"the {name}")).nunique() > 1:
            table.put("benchmark", table.frame["benchmark"] + f"/{name}=" + own)
