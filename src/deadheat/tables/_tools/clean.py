"""The table that `deadheat read --output` writes, whose labels are read as they stand."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from .._results import Results
from .._table import KEYS, NOUNS, File, Table
from ._long import has_columns, scored

TITLE = "deadheat's clean table"
VERSION = 2
"""Version 1 has no column "format", and is read as any long table."""


def written(results: Results, greater: Mapping[str, bool]) -> pd.DataFrame:
    """Lay out one score a row, with all that is known of it."""
    scores = results.scores
    table = scores[[key for key in KEYS if key == "algorithm" or (scores[key] != "").any()]]
    known = {"cluster": results.clusters, "metric": results.metrics, "greater_is_better": greater}
    facts = {"unpaired": not results.paired, "positions": results.folds_by_position}
    words = [f"deadheat {VERSION}", *filter(facts.__getitem__, facts), results.timed]
    more = {name: scores["dataset"].map(own) for name, own in known.items() if own}
    return table.assign(**more, format=" ".join(words).strip(), score=scores["score"])


def recognises(data: Any, file: File) -> bool:
    """Know it by its column "format"."""
    return has_columns(data, "algorithm", "format", "score") and data.labels("format")[
        0
    ].startswith("deadheat ")


def read(table: Table, file: File) -> Table:
    """Give back the results that were written."""
    _, version, *facts = str(table.labels("format")[0]).split()
    if version != str(VERSION):
        raise file.error(f"this table is of version {version}. Upgrade deadheat")
    table.paired, table.by_position = "unpaired" not in facts, "positions" in facts
    table.timed = next((own for own in ("runs", "processes") if own in facts), "")
    metric = table.labels("metric")
    if file.request["metric"]:
        table.keep(metric == file.metric(metric.categories))
    cells = (
        table.frame[table.find("score")],
        table.labels("metric"),
        table.labels("greater_is_better"),
    )
    return scored(table, *cells, **{key: key for key in NOUNS})
