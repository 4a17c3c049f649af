"""Look for columns and rows that hold no scores. Skip one if its name and values agree, or ask."""

import itertools
import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from . import _names
from ._errors import Arguments, quoted_list
from ._layout import Layout
from ._metrics import mentioned
from ._scores import as_long
from ._table import KEYS, NOUNS, ROW, Floats, Labels, Mask, groups, where

_SAMPLE = 2000
"""The rows that show a column's scale."""


def _off_scale(values: Floats, plain: Mask, by_ratio: bool, settings: bool) -> Mask:
    """Mark the columns whose values are unlike those of the `plain` ones, which have no odd name.

    With `settings`, a column is also marked if it has far fewer distinct values than the others.
    """
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        own = np.nanquantile(np.abs(values), [0.25, 0.5, 0.75, 1], axis=0)
    if not (usual := plain & (own[1] >= 0)).any():
        return np.zeros(len(plain), dtype=bool)
    (lows, sizes, highs, tops), rows = own, len(values)
    # Of two columns, the smaller sets the scale.
    low, size, high, top = np.quantile(own[:, usual], 0.5, axis=1, method="lower")
    whole, enough = ~np.asarray((values % 1 > 0).any(axis=0)), (rows > 3) | ~plain
    beyond = ((top <= 1) & (lows > 1.5)) | ((top <= 100) & (lows > 100) & (sizes > 2 * top))
    apart = ((sizes < size / 5) & (highs < low)) | ((sizes > 5 * size) & (lows > high))
    coarse = whole & (whole[usual].mean() < 0.5)
    counts = np.array([len(np.unique(column)) for column in values.T])
    few = (
        settings
        & (counts > 1)
        & ~np.isnan(values).any(axis=0)
        & (4 * counts <= rows)
        & (2 * np.median(counts[usual]) > rows)
    )
    counting = whole & (rows > 3) & (np.diff(values, axis=0) == 1).all(axis=0)
    # Between two plain columns, neither is the odd one.
    unlike = ((usual.sum() > 2) | ~plain) & (
        (apart & by_ratio & ~(whole & (tops <= 1))) | coarse | few
    )
    far = beyond & (sizes > 20 * top)
    found: Mask = (far | counting | (enough & (beyond | unlike))) & (sizes >= 0)
    return found


def _readings(layout: Layout, doubted: list[str], as_metrics: bool) -> Iterator[Arguments]:
    """Yield the ways to read a table with these columns in doubt, the likeliest first."""
    table, key = layout.table, KEYS[layout.axis == "algorithm"]
    keys = [name for name in layout.labels(key) if name != ROW]
    odd = [name for name in table.names if name in doubted or layout.skipped.get(name) == "counts"]
    factors = [name for name in odd if 2 * layout.count(name) <= len(table)] or odd[:1] * (not keys)
    if as_metrics:
        yield from as_long(layout)
    if factors and (not keys or layout.count(*layout.labels(*KEYS)) < len(table)):
        yield {key: layout.flag(*keys, *factors)}
    if not doubted:
        yield from ({"layout": "transposed"}, {"fold": "column"}, {"run": "column"})
        return
    ways = [{"exclude": doubted}, {"keep": doubted}]
    yield from ways[::-1] if 2 * len(doubted) > len(layout.scores) else ways
    for name in doubted[:4] if len(doubted) > 1 else ():
        yield {"exclude": [name], "keep": [own for own in doubted if own != name]}
        yield {"keep": [name], "exclude": [own for own in doubted if own != name]}


def _may_be_no_datasets(layout: Layout) -> bool:
    """Tell whether the columns of a transposed table may as well be metrics or folds."""
    file, names = layout.table.file, list(layout.scores)
    if any(file.request[flag] for flag in ("layout", "dataset", "metric")):
        return False
    if layout.labels("run", "fold") or all(map(str.isdecimal, names)):
        return True
    series = len({re.sub(r"\d+", "", name) for name in names}) == 1
    return file.stored and not (series or layout.metrics or _names.like_algorithms(names) < 0)


def check_columns(layout: Layout, values: Floats) -> None:
    """Settle which columns of a wide or transposed table hold scores."""
    table, file, request = layout.table, layout.table.file, layout.table.file.request
    if layout.axis not in KEYS[:2] or request["columns"]:
        return
    # Summaries are judged with the rows, once the other columns are settled.
    places = {n: k for k, n in enumerate(layout.scores) if not _names.is_summary(n)}
    if not places:
        return
    kinds = {name: _names.aside(layout.scores[name]) for name in places}
    kinds = {
        n: "" if n.startswith("column ") or all(kinds.values()) else own for n, own in kinds.items()
    }
    measured = layout.axis == "algorithm" and bool(file.unit or layout.metrics)
    sample = values[:: max(1, len(values) // _SAMPLE), list(places.values())]
    keys = [name for name in layout.labels(*KEYS) if name != ROW]
    plain = np.array([not kind for kind in kinds.values()], dtype=bool)
    marks = _off_scale(sample, plain, not measured, layout.count(*keys) < len(table))
    kept = request.matches("keep", list(places))
    odd = [name for name, mark in zip(places, marks, strict=True) if mark and name not in kept]
    for kind in sorted(set(kinds.values()) - {""}):
        if [*kinds.values()].count(kind) <= [*kinds.values()].count("") or kind == "counts":
            layout.skip([name for name in odd if kinds[name] == kind], kind)
    rest = [name for name in places if name in layout.scores and name not in kept]
    metrics = [n for n in rest if _names.is_metric(layout.scores[n])]
    if layout.axis == "dataset":
        metrics = [n for n in rest if n in metrics or (n not in layout.metrics and mentioned(n))]
    unnamed = [name for name in rest if name.startswith("column ") and file.headed]
    totals = dict(zip(places, np.nansum(np.abs(sample), axis=0), strict=True))
    # A column such as "osd" after "os" may hold its deviations.
    pairs = itertools.pairwise(places)
    odd += [b for a, b in pairs if b.startswith(a) and 0 < 3 * totals[b] < totals[a]]
    doubted = [name for name in rest if kinds[name] or name in (*odd, *metrics, *unnamed)]
    open_ = layout.axis == "dataset" and not kept and _may_be_no_datasets(layout)
    if doubted or open_:
        beside = bool(open_ and layout.labels("run", "fold"))
        as_metrics = layout.axis == "dataset" and (beside or 3 * len(doubted) > len(places))
        shown = quoted_list(doubted or layout.scores)
        cause = f"it is unclear whether the scores of {NOUNS[layout.axis]}s are in {shown}"
        raise file.ask(cause, _readings(layout, doubted, as_metrics))
    ids = [name for name, why in layout.skipped.items() if why == "counts"]
    if ids and layout.labels("dataset") == [ROW] and not request["dataset"]:
        if layout.count(ids[0]) < len(table):
            ways = [{"dataset": layout.flag(*own)} for own in (ids, [ROW])]
            raise file.ask(f"{quoted_list(ids)} may name the data sets", ways)
        layout.roles["dataset"] = ids[:1]


def _equals(own: "pd.Series[float]", others: "pd.Series[float]", *statistics: str) -> bool:
    """Tell whether scores equal a statistic of the others, as far as their rounding shows."""
    digits = next((d for d in range(9) if np.allclose(own.round(d), own, 0, 1e-12)), 9)
    wanted = (others.groupby(level=0).agg(how).reindex(own.index) for how in statistics)
    return any(np.isclose(own, each, 1e-3, 1.01 * 10.0**-digits).mean() >= 0.75 for each in wanted)


def _sums_up(
    name: str, heading: bool, own: "pd.Series[float]", others: "pd.Series[float]"
) -> bool | None:
    """Tell whether a label is a summary of the others, or give None if that is in doubt.

    In a `heading` above a data set's column, any word such as "mean" or "worst" raises the doubt.
    """
    if not _names.is_summary(name):
        if heading or re.search(r"(?i)(\b|_)(avg|average|overall|total)(\b|_)", name):
            return _equals(own, others, "mean", "sum") or None
        cells = others.groupby(level=0)
        gap = (own - cells.mean().reindex(own.index)).abs().mean()
        close = own.nunique() > 1 and (own % 1 > 0).any() and 50 * gap < cells.std().mean()
        return None if close and _equals(own, others, "mean") else False
    low, high = others.min(), others.max()
    off = (own < 2 * low - high) | (own > 2 * high - low) | ((own < low / 3) & (low > 0))
    if not len(own) or off.mean() > 0.5 or re.search(r"(?i)rank|win|w\W*t\W*l|p.?value", name):
        return True
    return _equals(own, others, "mean", "median", "sum", "min", "max", "std", "count") or None


def summaries(layout: Layout, labels: dict[str, Labels], scores: Floats, key: str) -> list[str]:
    """Return the labels whose names and scores both show a summary of the others, or ask."""
    file, own = layout.table.file, labels[key]
    if len(own.categories) < 2 or (key == layout.axis and file.request["columns"]):
        return []
    # The last data set may be the mean under a name that is not known.
    last = own.categories[-1:] if key == "dataset" and 3 < len(own.categories) < 100 else ()
    names = list(dict.fromkeys([*(named := _names.summaries(own.categories)), *last]))
    names = [name for name in names if name not in file.request.matches("keep", names)]
    sure = [name for name in names if _names.is_summary(name)]
    if key in KEYS[2:] or not names or len(sure) == len(own.categories):
        return sure if key in KEYS[2:] else []
    series = pd.Series(scores, groups((labels[k] for k in KEYS if k != key), len(scores)))
    found = {
        name: _sums_up(
            name,
            key == layout.axis == "dataset" and name in named,
            series[where(own, [name])].dropna(),
            series[~where(own, [name, *sure])].dropna(),
        )
        for name in names
    }
    if doubted := [name for name in names if found[name] is None]:
        cause = f"{quoted_list(doubted)} may sum up the other {NOUNS[key]}s, or may be one"
        raise file.ask(cause, [{"exclude": doubted}, {"keep": doubted}])
    return [name for name in names if found[name]]


def check_values(layout: Layout, rows: Labels, scores: Floats) -> None:
    """Ask about a few rows or cells that lie off the scale of all the others."""
    file, request = layout.table.file, layout.table.file.request
    unnamed = layout.axis == "algorithm" and not (
        file.unit or layout.metrics or layout.labels("metric")
    )
    if unnamed and 0 < (large := scores > 1).mean() <= 0.2:
        # Times may pass 1 by chance, but not as far as percentages, and not by whole numbers.
        odd = scores[large].min() > 20 or not (scores[large] % 1).any()
        names = list(rows[large].unique())
        if (
            odd
            and not (scores[where(rows, names)] <= 1).any()
            and not request.matches("keep", names)
        ):
            cause = f"the scores of {quoted_list(names)} lie off the scale of the other rows"
            raise file.ask(cause, [{"exclude": names}, {"keep": names}])
    below = np.unique(scores[scores < 0])
    if len(below) == 1 and below[0] in (-1, -99, -999, -9999) and np.nanmax(np.abs(scores)) > 1:
        if request.matches("exclude", mark := [f"{below[0]:g}"]):
            file.note(f"Read {mark[0]} as a failed run.")
            scores[scores < 0] = np.nan
        elif not request.matches("keep", mark):
            cause = f"the only scores below 0 are {mark[0]}, which may mark failed runs"
            raise file.ask(cause, [{"exclude": mark}, {"keep": mark}])
