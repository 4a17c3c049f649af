"""The `algorithm_runs` of an ASlib scenario."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from .._cells import kind
from .._melt import settle_failures
from .._metrics import metric_of
from .._table import File, Table
from ._long import column, has_columns, scored

TITLE = "ASlib"


def recognises(data: Any, file: File) -> bool:
    """Know it by its columns."""
    return has_columns(data, "algorithm", "repetition", "runstatus")


def _described(file: File) -> dict[str, tuple[bool, bool]]:
    """Return whether each measure is maximised and is a run time, from description.txt."""
    if not (
        file.stored
        and (path := Path(file.name).expanduser().with_name("description.txt")).is_file()
    ):
        return {}
    text, lists = path.read_text("utf-8-sig", "replace"), []
    for key in "performance_measures", "maximize", "performance_type":
        value = re.search(rf"(?m)^{key}:(.*(?:\n\s*- .*)*)", text)
        lists.append(re.findall(r"\w[^,\n\]'\"]*(?<! )", value[1]) if value else [])
    each = zip(*lists, strict=False)
    return {name: (up.lower() in ("true", "yes"), own == "runtime") for name, up, own in each}


def read(table: Table, file: File) -> Table:
    """Read the first measure. A run that is not "ok" keeps only a cost as high as any success."""
    dataset = table.find("instance_id") or table.names[0]
    labels = dataset, table.find("repetition"), table.find("algorithm")
    measures = [n for n in table.names if n not in labels and kind(table, n) in ("real", "whole")]
    scores, known = column(table, metric := file.metric(measures, *measures[:1])), metric_of(metric)
    greater, timed = _described(file).get(
        metric, (None, known is not None and known.kind == "time")
    )
    failed = np.array([status.lower() != "ok" for status in table.labels("runstatus")])
    settle_failures(table, scores, "runstatus", failed, timed)
    return scored(
        table, scores, metric, greater, algorithm="algorithm", dataset=dataset, run="repetition"
    )
