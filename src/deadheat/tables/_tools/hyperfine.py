"""The exports of hyperfine."""

from typing import Any

from .._cells import SECONDS
from .._table import File, Table
from ._long import column, has_columns, has_records
from ._timings import timings, told_apart

TITLE = "hyperfine"
_MORE = "Give hyperfine's --export-json, which has every run"


def recognises(data: Any, file: File) -> bool:
    """Know the JSON by its commands, and the summary tables by their columns."""
    page = has_columns(data, "Command", "Relative") and data.names[1].startswith("Mean [")
    fields = "command", "mean", "user", "system"
    return page or has_columns(data, *fields) or has_records(data, "results", *fields[:3])


def _results(table: Table) -> list[dict[str, Any]]:
    """Give a summary table's rows the form that the JSON has."""
    mean = table.names[1]
    figures = {name: column(table, name) for name in ("user", "system") if table.has(name)}
    figures["mean"] = column(table, mean) * SECONDS.get(mean[6:-1], 1)
    params = {n[10:]: table.labels(n) for n in table.names if n.startswith("parameter_")}
    return [
        {"command": command, "parameters": {name: own[row] for name, own in params.items()}}
        | {name: own[row] for name, own in figures.items()}
        for row, command in enumerate(table.labels("command"))
    ]


def read(data: Any, file: File) -> Table:
    """Read each run's wall time in seconds. A run that exited with an error has failed."""
    if file.request["metric"] == "memory":
        raise file.error(
            "hyperfine's memory is the peak of all commands so far, and not each one's own. "
            "Measure each command by itself, and save a plain table"
        )
    results = _results(data) if isinstance(data, Table) else data["results"]
    metric = file.metric(["time", *(n for n in ("user", "system") if n in results[0])], "time")
    params = [result.get("parameters", {}) for result in results]
    runs, names = [], told_apart([result["command"] for result in results], params)
    for result, name, own in zip(results, names, params, strict=True):
        values = result.get("times") or [result["mean"]] if metric == "time" else [result[metric]]
        if len(codes := result.get("exit_codes") or [0]) != len(values):
            codes = [any(code != 0 for code in codes)] * len(values)
        pairs = zip(values, codes, strict=True)
        runs += [own | {"benchmark": name, "score": v if code == 0 else None} for v, code in pairs]
    if failed := sum(run["score"] is None for run in runs):
        file.note(f"Read the runs that exited with an error as failed ({failed:,}).")
    return timings(runs, file, "time" if metric == "time" else f"{metric} time", False, _MORE)
