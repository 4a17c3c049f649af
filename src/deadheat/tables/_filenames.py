"""Take from the files' names what their tables leave unnamed."""

import os
import re
from pathlib import Path

from . import _names
from ._errors import option, quoted_list
from ._labels import constant, distinct, joined, stacked
from ._part import Part, choose


def name_by_file(parts: list[Part], wanted: str | None) -> list[Part]:
    """Name the algorithms and data sets. Return the parts to keep."""
    unnamed = [part for part in parts if "algorithm" not in part.labels]
    for part in unnamed:
        name = part.table.file.label
        stem = re.sub(r"(?i)(?<=.)_(TEST|TRAIN)(FOLDS?|RESAMPLES?)\w*$", "", name)  # aeon's
        owner, metric = _names.split_metric(stem, times=not part.metric)
        part.labels["algorithm"] = constant(
            owner if part.greater is None else name, len(part.scores)
        )
        part.metric = part.metric or ("" if _names.is_generic(metric) else metric)
    runs = _split_runs(unnamed, "algorithm")
    if unnamed and all(part.timed for part in parts) and (runs or _split_folders(unnamed)):
        _as_processes(unnamed)
    if others := _of_other_metrics(unnamed, wanted):
        parts = [part for part in parts if part not in others]
        skipped = quoted_list(part.table.file.name for part in others)
        parts[0].table.note(f"Skipped the files of other metrics: {skipped}.")
    if unnamed := [part for part in parts if "dataset" not in part.labels]:
        _name_datasets(unnamed, runs)
    return parts


def _of_other_metrics(parts: list[Part], wanted: str | None) -> list[Part]:
    metrics = {
        _names.key(p.metric): p.metric for p in parts if p.metric and isinstance(p.metric, str)
    }
    by_name = wanted is not None and all(p.table.find(wanted) is None for p in parts)
    if len(metrics) < 2 and not (metrics and by_name and all(p.greater is None for p in parts)):
        return []
    chosen = _names.key(choose(parts[0].table.file, metrics.values(), wanted))
    return [p for p in parts if p.metric and _names.key(str(p.metric)) != chosen]


def _name_datasets(parts: list[Part], runs: bool) -> None:
    """Take each file for a data set if they share algorithms, unless they are their `runs`."""
    who, run, fold = (stacked([p.key(k) for p in parts]) for k in ("algorithm", "run", "fold"))
    apart = not runs and len(who.names) < sum(len(p.labels["algorithm"].names) for p in parts)
    alone = 1 < distinct(who) < distinct(run, fold) == distinct(who, run, fold)
    alone |= not all(part.paired for part in parts)
    for part in parts:
        name = part.table.file.label if apart else "" if alone else "data"
        part.labels["dataset"] = constant(name, len(part.scores))
        if apart or not alone:
            how = "each file is taken for one." if apart else "all scores are from one, 'data'."
            part.table.note(f"No column names the data sets, so {how}")
    _split_runs(parts, "dataset")


def _split_runs(parts: list[Part], named: str) -> bool:
    """Read files such as `svm_seed3` as a run of the algorithm or data set that they name."""
    found = [m for part in parts if (m := _names.NUMBERED.fullmatch(part.key(named).at(0)))]
    if len(found) < len(parts) or not 1 < len({m[1] for m in found}) < len(parts):
        return False
    for part, (name, word, number) in zip(parts, (m.groups() for m in found), strict=True):
        key, size = "fold" if word.lower() == "fold" else "run", len(part.scores)
        part.labels[named] = constant(name, size)
        part.labels[key] = joined(constant(str(int(number)), size), part.key(key))
        part.table.note(
            f"Took the last number in each file's name for the {key}. To keep the names whole, "
            f"use {option(named, 'file')}."
        )
    return True


def _split_folders(parts: list[Part]) -> bool:
    """Read timings such as `old/*.json new/*.json` as one algorithm a folder."""
    folders = [Path(os.path.abspath(part.table.file.name)).parent for part in parts]
    if not 1 < len(set(folders)) < len(parts):
        return False
    names = {folder: folder.name for folder in folders}
    if len(set(names.values())) < len(names):
        names = {folder: os.path.relpath(folder, os.path.commonpath(folders)) for folder in names}
    for k, (part, folder) in enumerate(zip(parts, folders, strict=True)):
        number, size = str(folders[:k].count(folder) + 1), len(part.scores)
        part.labels["algorithm"] = constant(names[folder], size)
        part.labels["run"] = joined(constant(number, size), part.key("run"))
        part.table.note(
            "Took each folder for an algorithm. To compare the files with each other, use "
            f"{option('algorithm', 'file')}."
        )
    return True


def _as_processes(parts: list[Part]) -> None:
    """Mark the files as repeated processes, if any benchmark is in several of an algorithm's."""
    timed = [
        (part.key("algorithm").at(0), name) for part in parts for name in part.key("dataset").names
    ]
    for part in parts:
        part.paired = False
        part.timed = "processes" if len(set(timed)) < len(timed) else part.timed
