"""The JSON of pyperf."""

import statistics
from typing import Any

from .._table import File, Table
from ._long import Record, has_records
from ._timings import timings

TITLE = "pyperf"
_UNITS = {"second": "time", "byte": "memory", "integer": "count"}


def recognises(data: Any, file: File) -> bool:
    """Know it by each benchmark's runs."""
    return has_records(data, "benchmarks", "runs") and "version" in data


def read(data: Any, file: File) -> Table:
    """Read one mean a worker process, since the values of one process are not independent."""
    found: dict[str, list[Record]] = {}
    for each in data["benchmarks"]:
        about = data.get("metadata", {}) | each.get("metadata", {})
        workers = [run["values"] for run in each["runs"] if run.get("values")]
        values = workers[0] if len(workers) == 1 else map(statistics.fmean, workers)
        runs = found.setdefault(_UNITS[about.get("unit", "second")], [])
        runs += [{"benchmark": about["name"], "score": value} for value in values or [None]]
        if len(workers) > 1:
            file.note("Read the mean of each worker process as one run.")
    metric, more = file.metric(found), "Run several processes, with pyperf's --processes"
    return timings(found[metric], file, metric, None if metric == "count" else False, more)
