"""The JSON of pytest-benchmark."""

import re
from typing import Any

from .._file import File
from .._part import Part, choose
from . import _timings
from ._timings import as_written, has_records, timings

TITLE, WHAT = "pytest-benchmark", "pytest-benchmark's JSON"
_MORE = "Save every round with --benchmark-save-data or --benchmark-json"


def recognises(data: Any, file: File) -> bool:
    """Know it by each benchmark's statistics."""
    return has_records(data, "benchmarks", "name", "stats")


def read(data: Any, file: File) -> Part:
    """Read each round's seconds a call; without saved rounds, or if asked, one statistic."""
    wanted = choose(file, ["time", "mean", "median", "min", "max"], file.options.metric or "time")
    runs = []
    with as_written(file, WHAT):
        every = data["benchmarks"]
        short = len({each["name"] for each in every}) == len(every)
        saved = wanted == "time" and all(each["stats"].get("data") for each in every)
        figure = "median" if wanted == "time" else wanted
        for each in every:
            own = {name: str(value) for name, value in (each.get("params") or {}).items()}
            own |= {"group": each.get("group"), "function": each["name"].partition("[")[0]}
            own["benchmark"] = each["name" if short else "fullname"]
            values = each["stats"]["data"] if saved else [each["stats"][figure]]
            runs += [own | {"value": value} for value in values]
    if not saved:
        file.notes.append(f"Read the {figure} of each benchmark's rounds.")
    return timings(runs, file, TITLE, "time", _MORE)


def reconcile(parts: list[Part]) -> None:
    """Drop the counter that --benchmark-save puts before a name, if the names differ without it."""
    _timings.reconcile(parts)
    names = [re.sub(r"^\d{4}_", "", part.table.file.label) for part in parts]
    for part, name in zip(parts, names, strict=True) if len(set(names)) == len(names) else ():
        part.table.file.label = name
