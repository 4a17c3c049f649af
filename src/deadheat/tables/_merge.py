"""Join the tables' scores into one, with one row for each distinct key."""

from typing import Any

import numpy as np
import pandas as pd

from .._base.words import counted
from . import _names, _summaries
from ._column import Column, titles
from ._errors import ReadError, option, quoted, quoted_list
from ._factors import fewest, offers
from ._file import File
from ._labels import Cells, Floats, Labels, Mask, codes, distinct, firsts, joined, stacked
from ._part import KEYS, NOUNS, Part
from ._results import Results

_ONE_RUN = 10  # More folds than this, known by position alone, may well be several runs.
_ROLES = {"dataset": "data set", "metric": "metric's name", "nothing": "skipped: empty"}


def merge(parts: list[Part], whole: File, **more: Any) -> Results:
    """Make the results of all parts. `whole` takes the notes on them all."""
    clusters, groups = _clusters(parts), _groups(parts)
    labels = {key: stacked([part.key(key) for part in parts]) for key in KEYS}
    scores = np.concatenate([part.scores for part in parts])
    keep = np.ones(len(scores), dtype=bool)
    for key in ("algorithm", "dataset") if whole.options.exclude else ():
        keep &= ~labels[key].where(whole.excludes)
    keep = _first_of_each(parts, labels, scores, keep, whole)
    names = labels["algorithm"]
    if all(part.typed for part in parts) and _names.like_summaries(names.names):
        cells = codes(*map(labels.__getitem__, KEYS[1:]))[keep]
        found = _summaries.summaries(names[keep], "algorithm", scores[keep], cells, whole)
        whole.notes += [f"Skipped {quoted(name)}, a summary of the algorithms." for name in found]
        keep &= ~names.where(found.__contains__)
    if all(part.typed for part in parts):
        _summaries.warn_of_namesakes(names.names[np.bincount(names.codes, keep) > 0], whole)
    if not keep.all():
        labels, scores = {key: own[keep] for key, own in labels.items()}, scores[keep]
    if (missing := int(np.isnan(scores).sum())) == len(scores):
        raise whole.error(
            "every score is missing or left out. Check the column of scores; a workbook with "
            "formulas must have been saved by a spreadsheet program"
        )
    if missing:
        whole.notes.append(f"Missing or failed: {missing:,} of {counted(len(scores), 'score')}.")
    if mark := _mark_of_failure(scores):
        whole.warnings.append(
            f"{mark}, which may mark failed runs. They were read as scores; leave such cells empty "
            "to count them as failed."
        )
    for key in ("algorithm", "dataset"):
        # Among very many, only a name that lacks some scores is likely to be misspelt.
        counts = np.bincount(labels[key].codes)
        suspects = labels[key].names[(counts < counts.max()) | (len(counts) < 2000)]
        if twins := quoted_list(_names.twins(suspects, r"[\s_]|(?<=\w)-|\.(?=\0|$)")):
            whole.notes.append(f"Kept apart {NOUNS[key]}s whose names differ little: {twins}.")
    metrics, greater = _metrics(parts, labels["dataset"])
    by_position = any(part.counted_folds for part in parts)
    folds = _folds(labels, by_position, whole.notes)
    frame = {key: pd.Index(own.names.tolist()).array.take(own.codes) for key, own in labels.items()}
    return Results(
        scores=pd.DataFrame({**frame, "score": scores}, copy=False),
        layout=" and ".join(sorted({part.layout for part in parts})),
        metrics=metrics,
        greater_is_better=greater,
        folds=folds,
        notes=_said(parts, whole, "notes"),
        clusters=clusters,
        paired=all(part.paired for part in parts),
        rounding=_rounding(parts),
        warnings=_said(parts, whole, "warnings"),
        columns=tuple(_role(column) for part in parts for column in part.table.columns),
        title=" ".join(" ".join(dict.fromkeys(p.table.file.caption for p in parts)).split()),
        groups=groups,
        folds_by_position=by_position,
        timed=min(part.timed for part in parts),
        _failed_as=frozenset().union(*(part.table.file.failed_as for part in parts)),
        **more,
    )


def _mark_of_failure(scores: Floats) -> str:
    """Describe the scores that stand apart as -1 or 0 does, where a script met an error."""
    if np.nanmin(scores) > 0 or np.nanmax(scores) <= 1:
        return ""
    below, above = scores[scores < 0], scores[scores > 0]
    if not (len(below) or above.min() > 100):
        return ""
    fractional = (above != above.round()).any()
    if not len(below):
        return "The only scores below 100 are 0" * bool(fractional and (scores == 0).any())
    marked = np.isin(below, (-1, -99, -999, -9999)).all() and (fractional or above.max() > 20)
    return f"The only negative scores are {below[0]:g}" * bool(marked)


def _said(parts: list[Part], whole: File, what: str) -> tuple[str, ...]:
    """Give each note or warning once, with its files unless it holds for all."""
    owners: dict[str, list[str]] = {}
    for file in (part.table.file for part in parts):
        for note in dict.fromkeys(getattr(file, what)):
            owners.setdefault(note, []).append(file.name)
    own = (n if len(by) == len(parts) else f"{quoted_list(by, 3)}: {n}" for n, by in owners.items())
    return tuple(dict.fromkeys([*own, *getattr(whole, what)]))


def _role(column: Column) -> dict[str, str]:
    role = column.role or "not used"
    role = _ROLES.get(role, role if role in (*NOUNS, "scores", "direction") else f"skipped: {role}")
    return {"source": column.file.name, "column": column.title, "role": role}


def _rounding(parts: list[Part]) -> dict[str, float] | None:
    found: dict[str, float] = {}
    for part in parts:
        errors = part.table.file.rounding
        for name in part.labels["algorithm"].names if errors else ():
            found[name] = max(errors.get(name, 0.0), errors.get("", 0.0), found.get(name, 0.0))
    return {name: error for name, error in found.items() if error} or None


def _groups(parts: list[Part]) -> dict[str, dict[str, str]] | None:
    """Find the columns that give several data sets the same value, and each data set only one."""
    groups: dict[str, dict[str, str]] = {}
    asked = parts[0].table.options.grouping
    for part in (part for part in parts if part.layout != "transposed"):
        datasets = part.of_rows("dataset")
        for c in part.table.columns:
            wanted = _names.key(c.title) in asked
            if wanted or (c.role not in (*KEYS, "scores") and c.kind == "text"):
                several = len(c.names) < len(datasets.names) or len(parts) > 1 or wanted
                if several and distinct(datasets, c.labels) == len(datasets.names):
                    values = c.labels.cells()[firsts(datasets.codes)]
                    groups.setdefault(c.title, {}).update(zip(datasets.names, values, strict=True))
    shared = {name for name, own in groups.items() if len(set(own.values())) < len(own)}
    return {n: own for n, own in groups.items() if n in shared or _names.key(n) in asked} or None


def _clusters(parts: list[Part]) -> dict[str, str] | None:
    """Find each item's cluster, and join their names if each cluster numbers its own items."""
    if "cluster" not in parts[0].labels:
        return None
    keys = "algorithm", "dataset", "cluster"
    rows = pd.DataFrame({key: stacked([part.key(key) for part in parts]).cells() for key in keys})
    pairs = rows.drop_duplicates(["dataset", "cluster"])
    shared = pairs["dataset"].duplicated(keep=False)
    if not shared.any():
        return dict(zip(pairs["dataset"], pairs["cluster"], strict=True))
    within = rows.drop_duplicates().duplicated(["algorithm", "dataset"], keep=False).mean()
    if within <= 0.5 or not pairs["dataset"].str.fullmatch(r"\D*\d+").all():
        item = pairs["dataset"][shared].iloc[0]
        raise parts[0].table.error(
            f"{quoted(item)} is in the clusters "
            f"{quoted_list(pairs['cluster'][pairs['dataset'] == item])}. Put it in one, or give "
            "the items different names"
        )
    for part in parts:
        part.labels["dataset"] = joined(part.labels["cluster"], part.labels["dataset"])
        part.table.note("Each cluster numbers its own items, so their names join both.")
    return dict(zip(pairs["cluster"] + " / " + pairs["dataset"], pairs["cluster"], strict=True))


def _first_of_each(
    parts: list[Part], labels: dict[str, Labels], scores: Floats, wanted: Mask, whole: File
) -> Mask:
    """Mark the first row of each key. Its repeats must be missing or agree with it."""
    if distinct(*labels.values()) == len(scores):
        return wanted
    groups = codes(*labels.values())
    if not (again := wanted & ~firsts(groups)).any():
        return wanted
    known = pd.Series(scores).groupby(groups).transform("first").to_numpy()
    for second in np.flatnonzero(again & (scores != known) & ~np.isnan(scores))[:1]:
        first = np.flatnonzero((groups == groups[second]) & (scores == known))[0]
        raise _conflict(parts, labels, int(first), int(second))
    scores[:] = known
    repeats = counted(int(again.sum()), "repeated score")
    whole.notes.append(f"Skipped {repeats}, missing or equal to another with the same labels.")
    return wanted & ~again


def _conflict(parts: list[Part], labels: dict[str, Labels], first: int, at: int) -> ReadError:
    def locate(position: int) -> tuple[Part, int]:
        for part in parts:
            if position < len(part.scores):
                break
            position -= len(part.scores)
        return part, position * len(part.table) // len(part.scores)

    (earlier, above), (part, row) = locate(first), locate(at)
    table, within = part.table, earlier is part
    free = [c for c in table.columns if c.role not in ("scores", "times", "spreads", "statistics")]
    free = [c for c in free if within and not c.is_metric and c.role not in NOUNS]
    differ = [c for c in free if c.labels.at(row) != c.labels.at(above)]
    # The columns that leave the fewest rows alike with the fewest values of their own.
    free = [c for c in free if c in differ or (differ and 2 * len(c.names) <= len(table))]
    free.sort(
        key=lambda c: (
            2 * len(c.names) > len(table),
            c.kind == "real",
            c not in differ,
            len(c.names),
        )
    )
    keys = table.labels(*NOUNS)
    extra = fewest(free, keys) if within else table.named("file", "run")
    what = ", ".join(f"{NOUNS[k]} {quoted(v.at(at))}" for k, v in labels.items() if v.at(at))
    cause = (
        f"{what} already has another score ({earlier.table.file.place(earlier.table.lines[above])})"
    )
    cause += f". The rows differ in {titles(sorted(differ))}" * bool(differ)
    if not extra:
        return table.error(f"{cause}. Remove one, or add a column 'run' that tells them apart", row)
    # Files with no labels may hold a column for each data set.
    across = {"wide": "algorithm", "transposed": "dataset"}.get(part.layout, "") * bool(
        keys or within
    )
    return table.offer(f"{cause}. Remove one if it is stale", offers(table, extra, across), row)


def _metrics(parts: list[Part], datasets: Labels) -> tuple[dict[str, str], dict[str, bool]]:
    """Give each data set its metric and direction, on which all files must agree."""
    metrics: dict[str, str] = {}
    greater: dict[str, bool] = {}
    for part in parts:
        own = part.labels["dataset"].names
        own = own if own is datasets.names else own[pd.Index(own).isin(datasets.names)]
        names, ways = _for_each(own, part.metric), _for_each(own, part.greater)
        for dataset in own if metrics or greater else ():
            name, other = names.get(dataset, ""), metrics.get(dataset, "")
            renamed = name and other and _names.key(name) != _names.key(other)
            if renamed or {ways.get(dataset), greater.get(dataset)} >= {True, False}:
                raise part.table.error(
                    f"the scores on {quoted(dataset)} are {quoted(name)}, but another file has "
                    f"{quoted(other or name)} or the opposite sign. Choose one with "
                    f"{option('metric')}, or give it one name in all files"
                )
        metrics, greater = metrics | names | metrics if metrics else names, greater | ways
    return metrics, greater


def _for_each(datasets: Cells, value: Any) -> dict[str, Any]:
    """Spread what a part says of all its data sets or of each, and leave out what is unknown."""
    if isinstance(value, dict):
        return {name: value[name] for name in datasets if value.get(name, "") != ""}
    return {} if value in ("", None) else dict.fromkeys(datasets, value)


def _folds(labels: dict[str, Labels], counted_folds: bool, notes: list[str]) -> int | None:
    """Count the folds of a run, if that is one number."""
    datasets, runs, folds = (labels[key] for key in KEYS[1:])
    if not any(folds.names):
        return None
    least = most = len(folds.names)
    if "" in folds.names or distinct(datasets, runs, folds) < most * distinct(datasets, runs):
        rows = pd.DataFrame({key: labels[key].codes for key in KEYS[1:]})[~folds.blank()]
        counts = rows.groupby(["dataset", "run"])["fold"].nunique().groupby("dataset").max()
        least, most = int(counts.min()), int(counts.max())
    if least < most:
        notes.append(f"The data sets have from {least} to {most} folds a run.")
    elif counted_folds and most > _ONE_RUN:
        notes.append(
            f"The {most} folds may come from several runs, so the folds a run are unknown."
        )
    elif most > 1:
        return most
    return None
