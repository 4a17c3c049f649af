"""Ask where the labels belong that neither a flag nor a usual name has placed."""

import itertools
import math
import re

import pandas as pd

from . import _names
from ._errors import Arguments, ReadError, quoted, quoted_list
from ._layout import Layout
from ._table import COLUMN, FILE, KEYS, ROW

_FACTORS = 5
"""The most columns whose roles a question leaves open."""


def _crossing(layout: Layout, ways: dict[str, list[str]]) -> float:
    """Return a cost that is low if every algorithm meets every data set, and there are many."""
    rest = [name for key in KEYS[1:] for name in ways[key]]
    sizes = {key: layout.count(*ways[key]) for key in KEYS}
    met = layout.count(*rest, *ways["algorithm"]) / layout.count(*rest)
    fill = met / sizes["algorithm"]
    if layout.axis:
        sizes[layout.axis] *= len(layout.scores)
    if sizes["algorithm"] < 2 or (met < 1.2 and layout.axis != "algorithm"):
        return math.inf
    return (
        4 * (1 - fill)
        + 0.4 * (sizes["algorithm"] > sizes["dataset"])
        + 0.4 * (sizes["dataset"] == 1)
    )


def _oddness(layout: Layout, name: str, key: str, today: str) -> float:
    """Return a cost that is low if a column's name and cells suit this role."""
    if today and name == FILE:
        return 0.0 if key == today else 0.3 if key else 0.1
    if today:
        return 0.0 if key == today else 1.4 if key else 0.9
    like = _names.like_algorithms(layout.table.labels(name).categories)
    hint = "algorithm" if like > 0 else _names.hint(name) or "dataset" * (like < 0)
    return (
        0.0
        if key in ("", hint)
        else 0.3 + 0.3 * bool(hint) + {"run": 0.3, layout.axis: 0.9}.get(key, 0)
    )


def _arrangements(layout: Layout, loose: list[str]) -> list[Arguments]:
    """List the roles of the `loose` columns that tell all rows apart, the likeliest first."""
    request, today = layout.table.file.request, {n: key for key in KEYS for n in layout.labels(key)}
    # In a long table, a column that differs in every row pairs nothing.
    loose = [n for n in loose if layout.axis or layout.count(n) < len(layout.table) or not today]
    loose.sort(key=lambda n: (not _names.hint(n), layout.kinds.get(n) != "text", layout.count(n)))
    usual = [n for n, key in today.items() if key in KEYS[:2] and not request[key] and n != ROW]
    movable = [name for name in (*usual, *loose) if layout.count(name) > 1][:_FACTORS]
    whole, found = layout.count(*{*today, *movable}), list[tuple[float, Arguments]]()
    order = [*layout.table.frame, FILE, ROW]
    for places in itertools.product(("", *KEYS[:3]), repeat=len(movable)):
        placed = today | dict(zip(movable, places, strict=True))
        ways = {key: [name for name in order if placed.get(name) == key] for key in KEYS}
        used = {name for name, key in placed.items() if key}
        spare = (n for n in used & {*movable} if len(ways[placed[n]]) > 1 or placed[n] == "run")
        if layout.count(*used) < whole or any(layout.count(*used - {n}) == whole for n in spare):
            continue
        cost = sum(_oddness(layout, name, placed[name], today.get(name, "")) for name in movable)
        changed = {key: own for key, own in ways.items() if {*own} != {*layout.labels(key)}}
        if (
            changed
            and all(changed.values())
            and (cost := cost + _crossing(layout, ways)) < math.inf
        ):
            axis = {layout.axis: [COLUMN]}
            found.append(
                (cost, {k: layout.flag(*own, *axis.get(k, ())) for k, own in changed.items()})
            )
    return [way for _, way in sorted(found, key=lambda own: own[0])[:6]]


def _loose(layout: Layout) -> list[str]:
    """List the columns with no role that may be labels."""
    table = layout.table

    def may_label(name: str) -> bool:
        if table.tool:
            return name in table.factors
        measured = _names.is_metric(name) or _names.aside(name) in ("times", "spreads", "dates")
        repeats = layout.kinds[name] != "real" or 2 * layout.count(name) <= len(table)
        return layout.kinds[name] == "text" or (
            not measured and (repeats or bool(_names.hint(name)))
        )

    skipped = [name for name, why in layout.skipped.items() if why in ("counts", "descriptions")]
    names = list(filter(may_label, [*layout.free("text", "whole", "real", "truths"), *skipped]))
    names += [FILE] * (FILE not in layout.labels(*KEYS))
    return [name for name in names if layout.count(name) > 1]


def _halves(layout: Layout, name: str) -> list[Arguments]:
    """Offer the parts of names such as svm_iris, if each of one part occurs with several."""
    names = list(layout.table.labels(name).categories)
    plain = len(names) < 5000 and not _names.NUMBERED.fullmatch(names[0])
    sizes = [len(set(part)) for part in _names.two_parts(names * plain)]
    if not sizes or min(sizes) < 2 or math.prod(sizes) > 1.5 * len(names):
        return []
    one, two = (f"{layout.flag(name)} part {number}" for number in (1, 2))
    ways = [{"algorithm": one, "dataset": two}, {"algorithm": two, "dataset": one}]
    return ways if sizes[0] <= sizes[1] else ways[::-1]


def _unplaced(layout: Layout, names: list[str]) -> ReadError:
    """Make the question about columns that tell apart rows with the same labels."""
    texts = [name for name in _loose(layout) if layout.kinds.get(name) == "text"]
    ways = _arrangements(layout, list(dict.fromkeys(names + texts)))
    if (
        layout.axis == "algorithm"
        and not layout.labels("dataset")
        and not layout.table.file.request["layout"]
    ):
        turned: list[Arguments] = [{"algorithm": layout.flag(*names)}]
        turned += [{"algorithm": layout.flag(name)} for name in names[:3]]
        likelier = _names.like_algorithms(layout.scores) < 0 or "algorithm" in map(
            _names.hint, names
        )
        ways = turned[:1] + ways + turned[1:] if likelier else ways + turned
    for cells in (list(layout.table.labels(name).categories) for name in names):
        if all(
            re.fullmatch(r"(?i)train(ing)?|val(id\w*)?|dev|test(ing)?|eval", cell) for cell in cells
        ):
            order = sorted(cells, key=lambda cell: not cell.lower().startswith("test"))
            ways = [{"exclude": [c for c in cells if c != own]} for own in order] + ways
    if FILE in names and layout.axis:
        ways += [{"algorithm": layout.flag(FILE), "layout": "transposed"}]
    ways += [{"run": layout.flag(*layout.labels("run"), ROW)}]
    if not layout.axis:
        ways += [{"algorithm": layout.flag(*layout.labels("algorithm"), n)} for n in names[:2]]
    shown = quoted_list(str(layout.flag(name)) for name in names)
    return layout.table.file.ask(f"rows repeat their labels, and differ in {shown}", ways)


def check_repeats(layout: Layout) -> None:
    """Ask where the columns belong that tell apart rows with the same labels."""
    keys = layout.labels(*KEYS, "cluster")
    distinct = layout.count(*keys)
    loose = _loose(layout) if distinct < len(layout.table) else []
    counts = {name: layout.count(*keys, name) for name in loose}
    # A column such as a command only spells out the labels, even if a few runs spell it otherwise.
    spelt = [
        n
        for n in loose
        if layout.count(n) == counts[n] < min(1.1 * distinct, len(layout.table) / 2)
    ]
    if names := [name for name in loose if counts[name] > distinct and name not in spelt]:
        raise _unplaced(layout, names)


def _check_side(layout: Layout, name: str) -> None:
    """Ask if a table's names speak against its corner, or if nothing shows its algorithms."""
    table, columns = layout.table, list(layout.scores.values())
    rows = table.labels(name).categories
    across, down = _names.like_algorithms(columns), _names.like_algorithms(rows)
    ways: list[Arguments] = [{"layout": "wide"}, {"layout": "transposed"}]
    if _names.role(name):
        sign = 1 if layout.axis == "algorithm" else -1
        unclear, turned = (
            sign * (across - down) < -1 and sign * across < 0,
            layout.axis == "algorithm",
        )
        ways = [way | {KEYS[k]: layout.flag(name)} for k, way in zip((1, 0), ways, strict=True)]
    else:
        hint = _names.hint(name)
        lean = across - down + 3 * (hint == "dataset") - 3 * (hint == "algorithm")
        means = table.frame[list(layout.scores)].head(2000).apply(pd.to_numeric, errors="coerce")
        by_rows, by_columns = (
            means.where(means.abs() < math.inf).mean(axis=k).std() for k in (1, 0)
        )
        # Data sets tend to be more than algorithms, and to differ more.
        shaped = len(rows) >= 2 * len(columns) and not by_columns > by_rows
        unclear = down > 0 or across < 0 or lean < 0 or (table.file.stored and not (lean or shaped))
        turned = -2 * lean > min(len(rows), 4) or (
            not lean and by_columns > by_rows and len(columns) > 2
        )
    if unclear and len(columns) > 1:
        ways = ways[::-1] if turned else ways
        cause = "nothing shows whether the algorithms are its columns or its rows"
        raise table.file.ask(cause, ways)


def _place_rows(layout: Layout, texts: list[str]) -> None:
    """Take the one column of words for the side that the columns of scores do not hold."""
    table, request = layout.table, layout.table.file.request
    key, repeats = KEYS[layout.axis == "algorithm"], layout.labels("run", "fold")
    if not layout.labels(key):
        texts = [
            n for n in texts if key == "algorithm" or not repeats or layout.count(n) < len(table)
        ]
        if texts and layout.count(*texts) > max(map(layout.count, texts)):
            raise _unplaced(layout, texts)
        layout.roles[key] = sorted(texts, key=layout.count)[-1:]
    told = any(request[flag] for flag in ("layout", "columns", *KEYS[:2]))
    if layout.labels(key) and not told:
        _check_side(layout, *layout.labels(key))
    elif key == "dataset" and not (layout.labels(key) or repeats or len(table.files) > 1):
        layout.roles[key] = [ROW]


def _place_datasets(layout: Layout) -> None:
    """Go by the conventions for files, or ask about a column that may name the data sets."""
    table, algorithms, repeats = (
        layout.table,
        layout.labels("algorithm"),
        layout.labels("run", "fold"),
    )
    size, files = len(table), layout.count(FILE)
    if algorithms == [FILE] and not (repeats or table.tool):
        # In the file of one algorithm, a row is a data set.
        ids = [n for n in layout.free("whole") if _names.key(n) in ("id", "idx", "index")]
        names = [n for n in layout.free("text") + ids if layout.count(n, FILE) == size]
        if names or not _loose(layout):
            layout.roles["dataset"] = sorted(names, key=layout.count)[:1] or [ROW]
    elif FILE not in layout.labels(*KEYS) and files > 1:
        if not algorithms or layout.count(*algorithms, FILE) > layout.count(*algorithms):
            layout.roles["dataset"] = [FILE]
    elif table.tool or layout.count(*layout.labels(*KEYS)) < size:
        return
    elif repeats:
        each = layout.count(*algorithms)
        crossed = [
            n for n in _loose(layout) if layout.count(*algorithms, n) == each * layout.count(n)
        ]
        if names := [
            n
            for n in crossed
            if layout.kinds[n] == "text" and layout.count(n) < layout.count(*repeats)
        ]:
            cause = f"{quoted_list(names)} may name the data sets"
            raise table.file.ask(cause, ({"dataset": layout.flag(n)} for n in (*names, FILE)))
    elif not table.file.request["algorithm"] and (
        ways := _halves(layout, algorithms[0]) if algorithms else []
    ):
        ways.append({"algorithm": layout.flag(*algorithms)})
        raise table.file.ask(f"the names in {quoted(algorithms[0])} have two parts", ways)


def place_labels(layout: Layout) -> None:
    """Name the algorithms and the data sets by convention, or ask which columns do."""
    table, file = layout.table, layout.table.file
    texts = [n for n in layout.free("text") if layout.count(n) > 1] or layout.free("text")[:1]
    if not (file.headed or file.request["layout"] or layout.labels("algorithm")):
        ways: list[Arguments] = [{"layout": "wide"}, {"layout": "transposed"}]
        raise file.ask("the table has no header", ways)
    if layout.axis in KEYS[:2]:
        _place_rows(layout, texts)
    if layout.axis != "algorithm" and not layout.labels("algorithm"):
        # Each of several files may be one algorithm's.
        if table.alone and (loose := _loose(layout)):
            ways = [way for name in texts for way in _halves(layout, name)]
            ways += _arrangements(layout, loose) or [{"algorithm": layout.flag(n)} for n in loose]
            raise file.ask("no column has a usual name for algorithms", ways)
        layout.roles["algorithm"] = [FILE]
    if layout.axis != "dataset" and not layout.labels("dataset"):
        _place_datasets(layout)
