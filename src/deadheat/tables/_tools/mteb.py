"""The results of MTEB: a file for each task, in a folder for each model and revision."""

import os
import statistics
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._errors import quoted_list
from .._table import File, Table
from ._long import from_records, qualify, scored

TITLE = "MTEB"


def recognises(data: Any, file: File) -> bool:
    """Know it by its task's name, and the files beside the results by their own."""
    if Path(file.name).name in ("model_meta.json", "run_settings.jsonl"):
        return True
    return isinstance(data, Mapping) and {"task_name", "scores", "dataset_revision"} <= data.keys()


def read(data: Any, file: File) -> Table | None:
    """Read the mean over a task's subsets, on its test split if it has one."""
    if isinstance(data, str):
        return None
    splits = {"test": data["scores"]["test"]} if "test" in data["scores"] else data["scores"]
    subsets = [own | {"the split": split} for split, every in splits.items() for own in every]
    metric = file.request["metric"] or "main_score"
    if not all(metric in own for own in subsets):
        file.note(f"Skipped the tasks that lack {metric!r}.")
        return None
    if len(splits) < len(data["scores"]):
        file.note(f"Read the test split, of {quoted_list(sorted(data['scores']))}.")
    if len(subsets) > 1:
        file.note("Read the mean over a task's subsets.")
    folder = Path(os.path.abspath(file.name)).parent
    record = {"model": folder.parent.name, "revision": folder.name, "task": data["task_name"]}
    parts = sorted(f"{own['the split']}/{own['hf_subset']}" for own in subsets)
    table = from_records([record | {"subsets": " ".join(parts)}], file)
    score, greater = (
        statistics.fmean(own[metric] for own in subsets),
        metric == "main_score" or None,
    )
    return scored(table, score, metric, greater, algorithm="model", dataset="task")


def finish(table: Table) -> None:
    """Keep a model's revisions apart, and refuse means over different subsets."""
    qualify(table, "algorithm", "revision", "{} ({})")
    kinds = table.frame.groupby("task")["subsets"].nunique()
    if uneven := list(
        kinds.index[kinds > 1].difference(table.file.request.matches("exclude", kinds.index))
    ):
        cause = f"the models ran different splits or subsets of {quoted_list(uneven)}"
        raise table.file.ask(cause, [{"exclude": uneven}])
    del table.frame["subsets"]
