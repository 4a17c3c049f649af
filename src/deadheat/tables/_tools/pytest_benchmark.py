"""The JSON of pytest-benchmark."""

import re
from typing import Any

from .._table import File, Table
from ._long import has_records
from ._timings import timings

TITLE = "pytest-benchmark"
_MORE = "Save every round with --benchmark-save-data or --benchmark-json"


def recognises(data: Any, file: File) -> bool:
    """Know it by each benchmark's statistics."""
    return has_records(data, "benchmarks", "name", "stats")


def read(data: Any, file: File) -> Table:
    """Read each round's seconds a call; without saved rounds, or if asked, one statistic."""
    wanted, every = (
        file.metric(["time", "mean", "median", "min", "max"], "time"),
        data["benchmarks"],
    )
    short = len({each["name"] for each in every}) == len(every)
    saved = wanted == "time" and all(each["stats"].get("data") for each in every)
    figure, runs = "median" if wanted == "time" else wanted, []
    for each in every:
        own = {name: str(value) for name, value in (each.get("params") or {}).items()}
        own |= {"group": each.get("group"), "function": each["name"].partition("[")[0]}
        own["benchmark"] = each["name" if short else "fullname"]
        values = each["stats"]["data"] if saved else [each["stats"][figure]]
        runs += [own | {"score": value} for value in values]
    if not saved:
        file.note(f"Read the {figure} of each benchmark's rounds.")
    return timings(runs, file, "time", False, _MORE)


def finish(table: Table) -> None:
    """Drop the counter that --benchmark-save puts before a name, if the names differ without it."""
    names = [re.sub(r"^\d{4}_", "", file.label) for file in table.files]
    for file, name in zip(table.files, names, strict=True) if len({*names}) == len(names) else ():
        file.label = name
