"""The results of airspeed velocity, one file a commit."""

import itertools
from collections.abc import Mapping
from typing import Any

from .._table import File, Table
from ._long import Record
from ._timings import timings

TITLE = "asv"
_KINDS = {"time": "time", "timeraw": "time", "mem": "memory", "peakmem": "peak memory"}


def recognises(data: Any, file: File) -> bool:
    """Know it by its commit, and the machine's description beside it by its own fields."""
    fields = {"commit_hash", "results"}, {"machine", "arch", "version"}
    return isinstance(data, Mapping) and any(own <= data.keys() for own in fields)


def read(data: Any, file: File) -> Table | None:
    """Read each benchmark's samples at each of its parameters, or else its median."""
    if "results" not in data:
        return None
    found: dict[str, list[Record]] = {}
    for name, entry in data["results"].items():
        if "result_columns" in data:
            entry = dict(zip(data["result_columns"], entry, strict=False))
        elif not isinstance(entry, Mapping):
            entry = {"result": entry}
        cases = list(itertools.product(*entry.get("params") or ()))
        results, samples = entry["result"], entry.get("samples") or [None] * len(cases)
        results = results if isinstance(results, list) else [results] * len(cases)
        kind = name.rpartition(".")[2].partition("_")[0].lower()
        kind = next((own for start, own in _KINDS.items() if kind.startswith(start)), "tracked")
        for case, result, values in zip(cases, results, samples, strict=True):
            own = f"{name}({', '.join(case)})" if case else name
            if result != result:  # A benchmark that was skipped is NaN, and a failed one is null.
                file.note(f"Skipped {own!r}, which asv did not run.")
            else:
                found.setdefault(kind, []).extend(
                    {"benchmark": own, "score": v} for v in values or [result]
                )
    metric = file.metric(found, "time")
    greater = None if metric == "tracked" else False
    return timings(found[metric], file, metric, greater, "Run asv with --record-samples")
