"""The JSON and CSV of Google Benchmark."""

import re
from typing import Any

import numpy as np

from .._cells import SECONDS, kind
from .._errors import quoted
from .._table import File, Table
from ._long import column, from_records, has_columns, has_records
from ._timings import timings

TITLE = "Google Benchmark"
_FIELDS = "name", "real_time", "cpu_time", "time_unit"
_COUNTS = re.compile(r".*index|repetitions|threads|iterations")


def recognises(data: Any, file: File) -> bool:
    """Know it by its two clocks."""
    return has_columns(data, *_FIELDS) or has_records(data, "benchmarks", *_FIELDS)


def read(data: Any, file: File) -> Table:
    """Read each repetition's real time in seconds, and leave out the rows that sum them up."""
    table = data if isinstance(data, Table) else from_records(data["benchmarks"], file)
    names = list(table.labels("name"))
    if table.has("run_type"):
        summary = np.asarray(table.labels("run_type") == "aggregate")
    else:
        # The CSV does not mark them, but a custom statistic always stands beside the usual ones.
        every = set(names)
        owners = tuple(n[:-4] for n in every if n.endswith("_mean") and f"{n[:-4]}stddev" in every)
        once = {name for name in every if names.count(name) == 1 and f"{name}_mean" not in every}
        summary = np.array(
            [(n in once and n.startswith(owners)) or n.endswith(("_BigO", "_RMS")) for n in names]
        )
    # With --benchmark_report_aggregates_only, the median stands for the repetitions.
    timed = {name for name, own in zip(names, summary, strict=True) if not own}
    medians = summary & [name.endswith("_median") and name[:-7] not in timed for name in names]
    if skipped := int((summary & ~medians).sum()):
        file.note(f"Skipped the aggregate rows ({skipped:,}).")
    if medians.any():
        file.note("Read the median of the benchmarks that have only aggregate rows.")
    table.put("name", [n[:-7] if own else n for n, own in zip(names, medians, strict=True)])
    table.keep(~summary | medians)
    numeric = (name for name in table.names if kind(table, name) in ("whole", "real"))
    metric = file.metric(
        ["real_time", *(n for n in numeric if not _COUNTS.fullmatch(n))], "real_time"
    )
    values, clock = column(table, metric), metric in _FIELDS
    for flag in "error_occurred", "skipped":
        values[[cell.lower() == "true" for cell in table.labels(flag)]] = np.nan
    for row, unit in enumerate(table.labels("time_unit") if clock else ()):
        if unit not in SECONDS and not np.isnan(values[row]):
            raise table.error(f"the unit {quoted(unit)} is unknown. Write ns, us, ms or s", row)
        values[row] *= SECONDS.get(unit, 1)
    runs = [{"benchmark": n, "score": v} for n, v in zip(table.labels("name"), values, strict=True)]
    more = "Run it with --benchmark_repetitions=10, and report every repetition"
    return timings(runs, file, metric, False if clock else None, more)
