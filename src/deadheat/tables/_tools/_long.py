"""What the readers of all tools share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._cells import numbers
from .._errors import quoted
from .._nested import from_frame
from .._table import File, Floats, Table, groups, joined, where

Record = dict[str, Any]


def has_records(data: Any, name: str, *fields: str) -> bool:
    """Tell whether `data[name]` is a list whose first record has these fields."""
    records = data.get(name) if isinstance(data, Mapping) else None
    first = records[0] if isinstance(records, list) and records else None
    return isinstance(first, Mapping) and set(fields) <= first.keys()


def has_columns(data: Any, *names: str) -> bool:
    """Tell whether this is a table with these columns."""
    return isinstance(data, Table) and data.has(*names)


def from_records(records: list[Record], file: File) -> Table:
    """Make a table of a tool's records."""
    if not records:
        raise file.error("it holds no scores. Check the step that wrote it")
    return from_frame(pd.DataFrame(records), file)


def column(table: Table, name: str) -> Floats:
    """Read one column of numbers."""
    return numbers(table, [table.find(name)])[:, 0]


def scored(table: Table, scores: Any, metric: Any, greater: Any = None, **roles: str) -> Table:
    """Set the scores, their metric, a direction that the format states, and the labels' columns."""
    table.roles = {key: [own] for key, name in roles.items() if (own := table.find(name))}
    for name, cells in ("score", scores), ("metric", metric), ("greater_is_better", greater):
        table.put(name, cells)
    return table


def qualify(table: Table, key: str, details: str, form: str) -> None:
    """Add the details to each name that occurs with several, unless the user chose the names."""
    if table.file.request[key] or key not in table.roles:
        return
    names, more = joined([*map(table.labels, table.roles[key])], len(table)), table.labels(details)
    first = np.unique(groups([names, more], len(table)), return_index=True)[1]
    if (several := where(names, names.categories[np.bincount(names.codes[first]) > 1])).any():
        longer = [form.format(*pair).strip() for pair in zip(names, more, strict=True)]
        table.put(f"the {key}'s name", np.where(several, longer, names).astype(object))
        table.roles[key] = [f"the {key}'s name"]
        table.file.note(f"Added {quoted(details)} to the names that have several.")
