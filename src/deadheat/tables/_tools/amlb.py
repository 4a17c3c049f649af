"""The results of AutoML Benchmark."""

from typing import Any

import numpy as np
import pandas as pd

from ..._base.words import counted
from .. import _names
from .._errors import quoted
from .._table import KEYS, File, Floats, Table, groups, where
from ._long import column, has_columns, qualify, scored

TITLE = "AutoML Benchmark"
_GAINS = "acc", "auc", "aucovo", "aucovr", "balacc", "f05", "f1", "f2", "prauc", "r2"
_LOSSES = "logloss", "mae", "mse", "msle", "rmse", "rmsle", "meanpce", "maxpce"
_METRICS = dict.fromkeys(_GAINS, True) | dict.fromkeys(_LOSSES, False)


def recognises(data: Any, file: File) -> bool:
    """Know it by its columns."""
    if not has_columns(data, "framework", "task", "fold", "result"):
        return False
    return bool(file.request["layout"] or data.find("metric", *_METRICS))


def _keep_latest(table: Table) -> None:
    """Keep one row of each job, since a job that is run again is appended to the file."""
    given = (name for key in KEYS for name in table.named(key, table.file.request[key]))
    jobs = groups(
        map(table.labels, ("framework", "constraint", "task", "fold", *given)), len(table)
    )
    done = ~np.isnan(column(table, "result"))
    age = pd.Series(pd.factorize(np.asarray(table.labels("utc")), sort=True)[0] + len(table) * done)
    if not (latest := (age == age.groupby(jobs).transform("max")).to_numpy()).all():
        older = counted(int((~latest).sum()), "row")
        table.file.note(f"Skipped {older} of repeated jobs, and kept the latest result.")
        table.keep(latest)


def _metric(table: Table, own: dict[str, Floats], rows: Any, scores: Floats) -> str:
    """Find the metric that most of a task's results are in, and take the others as missing."""
    task, stated = quoted(table.labels("task")[rows[0]]), np.asarray(table.labels("metric")[rows])
    if table.has("metric"):
        fits = {name: stated == name for name in set(stated)}
    else:
        fits = {name: np.isclose(values[rows], scores[rows], 1e-4) for name, values in own.items()}
    name = max(fits, key=lambda name: (fits[name].sum(), name), default="")
    odd = rows[~fits[name]] if fits else rows
    ways = {_METRICS.get(_names.key(n)) for n in fits if fits[n].sum() == fits[name].sum()}
    if 2 * len(odd) >= len(rows) or len(ways) > 1:
        cause = f"it is unclear which one metric 'result' is on the task {task}"
        raise table.file.ask(cause, ({"metric": name} for name in own))
    scores[odd] = np.nan
    for line in table.frame.index[odd]:
        table.file.note(
            f"Read line {line} as missing: the other results on {task} are in {quoted(name)}."
        )
    return str(name)


def read(table: Table, file: File) -> Table:
    """Read each task's own metric, with its direction."""
    _keep_latest(table)
    wanted, names = file.request["metric"], [n for n in table.names if _names.key(n) in _METRICS]
    if wanted and not table.has(wanted):
        stated, tasks = table.labels("metric"), table.labels("task")
        metric = file.metric(filter(None, ["result", *names, *stated.categories]))
        table.keep(where(tasks, tasks[stated == metric]))
        file.note(f"Skipped the tasks whose metric is not {quoted(metric)}.")
    chosen = table.find(wanted or "", "result")
    scores, own = column(table, chosen), {name: column(table, name) for name in names}
    metrics, greater = np.full(len(table), "", object), np.full(len(table), None, object)
    for code in range(len((tasks := table.labels("task")).categories)):
        if len(rows := np.flatnonzero((every := tasks.codes == code) & ~np.isnan(scores))):
            name = _metric(table, own, rows, scores) if chosen == table.find("result") else chosen
            metrics[every], plain = name, _names.key(name)
            if plain.startswith("neg") or plain in _METRICS:
                # A loss is never negative, so one that is has been negated.
                greater[every] = _METRICS.get(plain, True) or bool(np.nanmedian(scores[rows]) < 0)
    scored(table, scores, metrics, greater, algorithm="framework", dataset="task", fold="fold")
    qualify(table, "algorithm", "constraint", "{} ({})")
    return table
