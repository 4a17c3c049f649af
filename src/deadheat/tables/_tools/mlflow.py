"""MLflow's runs, from `search_runs` or from "Download CSV" in its web pages."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..._base.words import counted
from .. import _names
from .._cells import kind, numbers
from .._layout import is_spare
from .._table import KEYS, File, Table, distinct
from ._long import has_columns, scored

TITLE = "MLflow"
_OWN = r"(?i)start.time|end.time|duration|run.id|experiment.id|source.\w+|user|status|artifact.uri"
_OWN += r"|tags\.mlflow\..*|(run )?name|parent run id"
_NAMES = "tags.mlflow.runName", "Run Name", "Name"
_FOLD = re.compile(r"(?i)(?:^|(?<=[_.]))(?:fold|split)_?(\d+)(?:_|$)")


def recognises(data: Any, file: File) -> bool:
    """Know it by its runs' ids, beside metrics or the web page's own columns."""
    if not has_columns(data, "run_id"):
        return False
    return data.has("Source Type", "Status") or any(n.startswith("metrics.") for n in data.names)


def _usual(table: Table, settings: list[str], role: str) -> str:
    """Name the column for a role. Autologged parameters such as `solver` are one estimator's."""
    found = [n for n in settings if _names.role(n) == role and any(table.labels(n).categories)]
    return min(found, key=lambda name: (table.labels(name) == "").sum(), default="")


def _parents(table: Table, owner: str, repeat: str) -> Any:
    """Return each run's parent, or -1. A download names none, but lists it beside its children."""
    if name := table.find("tags.mlflow.parentRunId", "Parent Run ID"):
        return pd.Index(list(table.labels("run_id"))).get_indexer(
            pd.Index(list(table.labels(name)))
        )
    child = np.asarray(table.labels(owner) == "")
    if child.all() or not child.any() or (child == (table.labels(repeat) == "")).any():
        return np.full(len(table), -1)
    places = pd.Series(np.arange(len(table))).mask(child)
    parents = (places.bfill() if child[0] else places.ffill()).fillna(-1).to_numpy(np.intp)
    if child[0] == child[-1] or len({*zip(parents, table.labels(repeat), strict=True)}) < len(
        table
    ):
        raise table.file.error(
            "the runs are nested, and this table does not name their parents. Save the table that "
            "mlflow.search_runs gives"
        )
    table.file.note("The table names no parents, so each child run is taken for its neighbour's.")
    return np.where(child, parents, -1)


def _flatten(table: Table, settings: list[str], name: str, scored: Any) -> None:
    """Read the children with their parents' labels, or the parents if the children have none."""
    usual = {key: _usual(table, settings, key) for key in KEYS}
    parents = _parents(table, usual["algorithm"], usual["fold"] or usual["run"])
    child, parent = parents >= 0, np.isin(np.arange(len(table)), parents)
    if not (child & scored).any():
        return
    repeats = [_names.REPEAT.fullmatch(own) for own in table.labels(name)]
    if all(repeats[k] for k in np.flatnonzero(child & ~parent)):
        key = "fold" if "fold" in table.labels(name)[child][0].lower() else "run"
        table.put(name, np.where(child & ~parent, "", table.labels(name)))
        if not usual[key]:
            table.put(key, [own[2] if own else "" for own in repeats])
            settings.append(key)
            usual[key] = key
    if (parent & scored).any() and not any(
        (table.labels(n)[child] != "").any() for n in usual.values()
    ):
        table.file.note(
            f"Skipped {counted(int(child.sum()), 'child run')}, and read their parents."
        )
        return table.keep(~child)
    for column in filter(None, (*settings, name)):
        cells = np.asarray(table.labels(column))
        for _ in range(8):  # The depth of nesting.
            cells = np.where(child & (cells == ""), cells[parents], cells)
        table.put(column, cells)
    table.file.note(
        f"Skipped {counted(int(parent.sum()), 'parent run')}, whose children take their labels."
    )
    table.keep(~parent)


def read(table: Table, file: File) -> Table:
    """Label the runs by their parameters and tags of usual names, or else by their own names."""
    rest = [name for name in table.names if not re.fullmatch(_OWN, name)]
    if not (logged := [name for name in rest if name.startswith("metrics.")]):
        # The web page does not tell metrics from parameters.
        logged = [n for n in rest if kind(table, n) in ("real", "whole") and not _names.role(n)]
        named = [
            n for n in logged if _names.is_metric(_FOLD.sub("", n)) or n == file.request["metric"]
        ]
        logged = named or logged
    metrics: dict[str, list[str]] = {}
    for name in logged:
        metrics.setdefault(_FOLD.sub("", _names.bare(name)).strip("_"), []).append(name)
    folded = [name for name, own in metrics.items() if len(own) > 1]
    usual = [
        n for n in metrics if not _names.aside(n) and not any(n != f and f in n for f in folded)
    ]
    wanted = table.find(file.request["metric"] or "")
    metric = (
        _names.bare(wanted)
        if wanted in logged
        else file.metric(usual + list(metrics), *usual * (len(usual) == 1))
    )
    columns = [wanted] if wanted in logged and metric not in folded else metrics[metric]
    columns = [name for name in columns if _FOLD.search(name)] or columns
    settings = [n for n in rest if n not in logged and _names.aside(n) != "spreads"]
    _flatten(
        table, settings, name := table.find(*_NAMES), ~np.isnan(numbers(table, columns)).all(axis=1)
    )
    roles = {key: _usual(table, settings, key) for key in KEYS}
    roles["algorithm"] = roles["algorithm"] or name
    needed = [
        roles[key]
        for key in ("algorithm", "dataset", "fold")
        if roles[key] and not file.request[key]
    ]
    if (lacking := np.any([table.labels(own) == "" for own in needed], axis=0)).any():
        file.note(f"Skipped {counted(int(lacking.sum()), 'run')} with no value in one of {needed}.")
        table.keep(~lacking)
    if is_spare(table, [roles["run"]], [roles[key] for key in ("algorithm", "dataset", "fold")]):
        roles["run"] = ""
    scores = numbers(table, columns)
    if (unfinished := ~table.labels("status").isin(["FINISHED", "Finished", ""])).any():
        scores[unfinished] = np.nan
        file.note(f"Read {counted(int(unfinished.sum()), 'unfinished run')} as missing.")
    if len(columns) > 1:
        table.keep(np.repeat(np.arange(len(table)), len(columns)))
        table.put("the fold", [_FOLD.findall(own)[0] for own in columns] * len(scores))
        roles["fold"] = "the fold"
    scored(table, scores.ravel(), metric, **{key: own for key, own in roles.items() if own})
    table.factors = [name for name in settings if not name.startswith("tags.")]
    given = [
        table.labels(n)
        for k in KEYS
        for n in table.named(k, file.request[k]) or table.roles.get(k, [])
    ]
    table.paired = bool(roles["run"] or roles["fold"]) or distinct(given, len(table)) == len(table)
    return table
