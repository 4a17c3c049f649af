"""Join the scores of all tables, with one row for each distinct key."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from .._base.words import counted
from .._inputs.precision import FINE, rounding_of
from . import _names
from ._errors import option, quoted, quoted_list
from ._layout import Layout
from ._melt import Part
from ._results import Results
from ._table import (
    FILE,
    KEYS,
    NOUNS,
    Floats,
    Labels,
    Request,
    distinct,
    groups,
    joined,
    renamed,
    taken,
)

_ONE_RUN = 10
"""More folds than this, known by position alone, may well be several runs."""
_SHAPES = {"algorithm": "wide", "dataset": "transposed"}


def _conflict(parts: list[Part], labels: dict[str, Labels], scores: Floats, cells: Any) -> Any:
    """Return the first of each key's scores, and refuse two that differ."""
    known = pd.Series(scores).groupby(cells).transform("first").to_numpy()
    for at in np.flatnonzero((scores != known) & ~np.isnan(scores))[:1]:
        owners = [(part.layout.table, row) for part in parts for row in part.rows]
        earlier = np.flatnonzero((cells == cells[at]) & (scores == known))[0]
        (table, row), (other, above) = owners[at], owners[earlier]
        what = ", ".join(
            f"{NOUNS[key]} {quoted(labels[key][at])}" for key in KEYS if labels[key][at]
        )
        place = str(other.error("", above)).removesuffix(": .")
        cause = f"{what} already has another score ({place}). Remove one, or add a column 'run'"
        raise table.error(
            cause + f"; {option('run', 'file')} tells files apart" * (other is not table), row
        )
    scores[:] = known
    return np.unique(cells, return_index=True)[1]


def _each_dataset(labels: dict[str, Labels], key: str, parts: list[Part]) -> dict[str, str]:
    """Return each data set's metric, direction or cluster, of which it may have only one."""
    datasets, own = labels["dataset"], labels[key]
    if len(own.categories) == 1:
        return dict.fromkeys(datasets.categories.tolist() if own[0] else (), str(own[0]))
    first = np.unique(groups([datasets, own], len(own)), return_index=True)[1]
    found: dict[str, str] = {}
    for name, value in zip(datasets[first], own[first], strict=True):
        if value and _names.key(found.setdefault(name, value)) != _names.key(value):
            remedy = f", or choose one with {option('metric')}" * (key != "cluster")
            raise parts[-1].layout.table.file.error(
                f"the {key} of {quoted(name)} is both {quoted(found[name])} and {quoted(value)}. "
                f"Give it the same one everywhere{remedy}"
            )
    return found


def _directions(part: Part) -> Labels:
    (name,) = part.layout.labels("direction") or [""]
    words = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
    own, flipped = part.labels["direction"], _names.key(name).startswith("lower")
    if odd := [cell for cell in own.categories if cell and cell.lower() not in words]:
        raise part.layout.table.file.error(
            f"{quoted(name)} holds {quoted(odd[0])}. Write True or False"
        )
    return renamed(
        own, (c and ("higher" if words[c.lower()] != flipped else "lower") for c in own.categories)
    )


def _folds(labels: dict[str, Labels], by_position: bool, notes: list[str]) -> int | None:
    """Count the folds of a run, if that is one number."""
    if not any(labels["fold"].categories):
        return None
    size, every = len(labels["fold"]), labels["fold"].categories
    first = np.unique(groups((labels[key] for key in KEYS[1:]), size), return_index=True)[1]
    rows = pd.DataFrame({key: labels[key].codes[first] for key in KEYS[1:]})[
        every[labels["fold"].codes[first]] != ""
    ]
    counts = rows.groupby(["dataset", "run"]).size().groupby("dataset").max()
    least, most = int(counts.min()), int(counts.max())
    if least < most:
        notes.append(f"The data sets have from {least} to {most} folds a run.")
    elif by_position and most > _ONE_RUN:
        notes.append(
            f"The {most} folds may come from several runs, so the folds a run are unknown."
        )
    elif most > 1:
        return most
    return None


def _groups(parts: list[Part], request: Request) -> dict[str, dict[str, str]] | None:
    """Find the columns that give several data sets the same value, and each data set only one."""
    found: dict[str, dict[str, str]] = {}
    asked = _names.key(str([request["lower_is_better_for"], request["higher_is_better_for"]]))
    for part in (part for part in parts if part.layout.axis != "dataset"):
        layout, datasets = part.layout, part.labels["dataset"]
        numbers = [n for n in layout.free("whole", "truths") if _names.key(n) in asked]
        for name in layout.free("text") + numbers + layout.labels("cluster"):
            own = taken(layout.table.labels(name), part.rows)
            codes, first = np.unique(groups([datasets, own], len(own)), return_index=True)
            if len(codes) == len(datasets.categories):
                found.setdefault(name, {}).update(zip(datasets[first], own[first], strict=True))
    shared = {
        n: own
        for n, own in found.items()
        if len(set(own.values())) < len(own) or _names.key(n) in asked
    }
    return shared or None


def _roles(layout: Layout) -> dict[str, str]:
    roles = {name: f"skipped: {why}" for name, why in layout.skipped.items()}
    roles |= {name: NOUNS.get(key, key) for key, names in layout.roles.items() for name in names}
    roles |= dict.fromkeys(layout.scores, "scores")
    return {name: roles.get(name, "not used") for name in layout.table.names}


def _shape(layout: Layout) -> str:
    by_file = "one file an algorithm" if layout.labels("algorithm") == [FILE] else "long"
    return layout.table.tool or _SHAPES.get(layout.axis, by_file)


def merge(parts: list[Part], request: Request, files: list[Any]) -> Results:
    """Make the results of all parts, with one row for each distinct key."""
    for part in parts:
        part.labels["direction"] = _directions(part)
    labels, scores, notes = parts[0].labels, parts[0].scores, []
    if len(parts) > 1:
        labels = {key: union_categoricals([part.labels[key] for part in parts]) for key in labels}
        scores = np.concatenate([part.scores for part in parts])
    size, tables = len(scores), [part.layout.table for part in parts]
    if np.isnan(scores).all():
        raise tables[0].file.error(
            "every score is missing or left out. Check the column of scores; a workbook with "
            "formulas must have been saved by a spreadsheet program"
        )
    items, clusters = labels["dataset"], labels["cluster"]
    if (
        any(clusters.categories)
        and groups([labels["algorithm"], items, clusters], size).max()
        > 1.5 * groups([labels["algorithm"], items], size).max()
    ):
        labels = labels | {"dataset": joined([clusters, items], size)}
        notes.append("Each cluster numbers its own items, so their names join both.")
    facts = {key: _each_dataset(labels, key, parts) for key in ("metric", "direction", "cluster")}
    if distinct((labels[key] for key in KEYS), size) < size:
        cells = groups((labels[key] for key in KEYS), size)
        first = _conflict(parts, labels, scores := scores.copy(), cells)
        labels, scores = {key: taken(own, first) for key, own in labels.items()}, scores[first]
        notes.append(
            f"Skipped {counted(size - len(first), 'repeated score')}, missing or equal to another."
        )
    if missing := int(np.isnan(scores).sum()):
        notes.append(f"Missing or failed: {missing:,} of {counted(len(scores), 'score')}.")
    for key in KEYS[:2]:
        # Among very many, only a name that lacks some scores is likely to be misspelt.
        counts = np.bincount(labels[key].codes)
        suspects = labels[key].categories[(counts < counts.max()) | (len(counts) < 2000)]
        if twins := quoted_list(_names.twins(suspects, r"[\s_]|(?<=\w)-|\.(?=\0|$)")):
            notes.append(f"Kept apart {NOUNS[key]}s whose names differ little: {twins}.")
    by_position = any(table.by_position for table in tables)
    folds = _folds(labels, by_position, notes)
    rounding = {
        name: error
        for part in parts
        for column, own in part.layout.scores.items()
        if (error := rounding_of(part.layout.table.frame[column].dtype)) > FINE
        for name in (
            [own] if part.layout.axis == "algorithm" else part.labels["algorithm"].categories
        )
    }
    said: dict[str, list[str]] = {}
    for name, note in dict.fromkeys(request.notes):
        said.setdefault(note, []).append(name)
    shared = {table.file.name for table in tables} if len(tables) == 1 else set()
    own = [
        n if len(by) >= len(files) or shared & {*by} else f"{quoted_list(by, 3)}: {n}"
        for n, by in said.items()
    ]
    frame = {k: labels[k].categories.astype(str).array.take(labels[k].codes) for k in KEYS}
    return Results(
        scores=pd.DataFrame({**frame, "score": scores}, copy=False),
        layout=" and ".join(sorted({_shape(part.layout) for part in parts})),
        metrics=facts["metric"],
        greater_is_better={name: way == "higher" for name, way in facts["direction"].items()},
        folds=folds,
        notes=tuple(own + notes),
        sources=tuple(file.name for file in files),
        clusters=facts["cluster"] or None,
        paired=all(table.paired for table in tables),
        rounding=rounding or None,
        columns=tuple(
            {"source": part.layout.table.file.name, "column": name, "role": role}
            for part in parts
            for name, role in _roles(part.layout).items()
        ),
        title=" ".join(" ".join(dict.fromkeys(file.title for file in files)).split()),
        groups=_groups(parts, request),
        folds_by_position=by_position,
        timed=min(table.timed for table in tables),
        _stored=any(file.stored for file in files),
    )
