"""OpenML's lists of evaluations."""

from typing import Any

import pandas as pd

from .. import _names
from .._cells import kind
from .._table import File, Table, groups, where
from ._long import column, has_columns, qualify, scored

TITLE = "OpenML"


def recognises(data: Any, file: File) -> bool:
    """Know it by its flows and tasks."""
    return has_columns(data, "flow_name") and bool(data.find("data_name", "task_id"))


def read(table: Table, file: File) -> Table:
    """Read each setup of a flow as an algorithm, and each task as a data set."""
    if table.has("function"):
        metric = file.metric((functions := table.labels("function")).categories)
        table.keep(where(functions, [metric]))
        folds = table.has("values") and kind(table, table.find("values")) == "lists"
        name = table.find("values" if folds else "value")
    else:  # The R client gives each measure a column.
        real = (name for name in table.names if kind(table, name) == "real")
        name = metric = file.metric(n for n in real if _names.aside(n) != "counts")
    dataset = table.find("data_name", "task_id")
    scored(table, table.frame[name], metric, algorithm="flow_name", dataset=dataset, run="repeat")
    qualify(table, "algorithm", "setup_id", "{} (setup {})")
    qualify(table, "dataset", "task_id", "{} (task {})")
    if kind(table, "score") != "lists":
        setups = groups(
            map(table.labels, ("setup_id", "flow_name", "task_id", dataset, "repeat")), len(table)
        )
        if setups.max() + 1 < len(table):
            table.put(
                "score",
                pd.Series(column(table, "score")).groupby(setups).transform("mean").to_numpy(),
            )
            file.note("Averaged the uploads of one setup on one task.")
    return table
