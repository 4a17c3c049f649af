"""rliable's dict from each algorithm to an array of runs by tasks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._errors import quoted_list
from .._nested import from_frame, is_list
from .._table import File, Table
from ._long import scored

TITLE = "rliable"


def recognises(data: Any, file: File) -> bool:
    """Know it by its arrays of several dimensions."""
    if not isinstance(data, Mapping) or not data:
        return False
    firsts = [next(iter(own), None) if is_list(own) else None for own in data.values()]
    return all(is_list(row) and not any(isinstance(cell, str) for cell in row) for row in firsts)  # type: ignore[union-attr]


def read(data: Any, file: File) -> Table:
    """Read the columns as data sets, and the rows as runs that do not pair."""
    shapes = {str(name): (len(own), *{np.shape(row) for row in own}) for name, own in data.items()}
    if {shape[1:] for shape in shapes.values()} != {((len(next(iter(data.values()))[0]),),)}:
        shown = quoted_list(f"{name}: {own[0]} by {own[1]}" for name, own in shapes.items())
        cause = f"the arrays must be runs by the same tasks, but are {shown}"
        raise file.error(f"{cause}. Of learning curves, keep one step, as with [:, :, -1]")
    frames = []
    for name, array in ((str(name), np.asarray(own)) for name, own in data.items()):
        runs, tasks = np.indices(array.shape).reshape(2, -1) + 1
        frames.append(
            pd.DataFrame({"algorithm": name, "dataset": tasks, "run": runs, "score": array.ravel()})
        )
    file.note("Read each array's rows as runs and its columns as data sets.")
    table = from_frame(pd.concat(frames, ignore_index=True), file)
    table.paired, roles = False, {key: key for key in ("algorithm", "dataset", "run")}
    return scored(table, table.frame["score"], file.request["metric"] or "", **roles)
