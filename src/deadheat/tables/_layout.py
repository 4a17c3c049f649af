"""Give a table's columns their roles, from flags, usual names and the two conventions."""

import itertools
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from . import _cells, _names
from ._errors import quoted, quoted_list
from ._table import COLUMN, FILE, KEYS, NOUNS, VIRTUAL, Table, distinct, where

LAYOUTS = "long", "wide", "transposed", "per-algorithm"
NUMERIC = "whole", "real", "truths", "lists", "empty"
_AXES = {"wide": "algorithm", "transposed": "dataset"}


@dataclass
class Layout:
    """What each column of a table is for."""

    table: Table
    kinds: dict[str, str]
    """What the cells of each column are, as `_cells.kind` says."""
    roles: dict[str, list[str]]
    """The columns of each key, and of "cluster", "metric" and "direction"."""
    scores: dict[str, str] = field(default_factory=dict)
    """The columns of scores, each with the label that its name gives."""
    axis: str = ""
    """The key of those labels, or "" in a long table."""
    metrics: dict[str, str] = field(default_factory=dict)
    """The metric of each column of scores, where it has a name."""
    skipped: dict[str, str] = field(default_factory=dict)
    _counts: dict[tuple[int, frozenset[str]], int] = field(default_factory=dict)

    def free(self, *kinds: str) -> list[str]:
        """List the columns of these kinds that have no role yet."""
        used = {*self.scores, *self.skipped, *self.labels(*self.roles)}
        used |= {name.rpartition(" part ")[0] for name in used}
        return [name for name, kind in self.kinds.items() if kind in kinds and name not in used]

    def skip(self, names: list[str], what: str) -> None:
        """Set columns aside, with a note."""
        self.skipped |= dict.fromkeys(names, what)
        self.scores = {name: own for name, own in self.scores.items() if name not in self.skipped}
        if names:
            self.table.file.note(f"Skipped the {what}: {quoted_list(names)}.")

    def count(self, *names: str) -> int:
        """Count the rows that differ in these columns."""
        if len(names) == 1:
            return len(self.table.labels(*names).categories)
        if (key := (len(self.table), frozenset(names))) not in self._counts:
            self._counts[key] = distinct(map(self.table.labels, names), key[0])
        return self._counts[key]

    def labels(self, *keys: str) -> list[str]:
        """List the columns with these roles."""
        return [name for key in keys for name in self.roles.get(key, ())]

    def flag(self, *names: str) -> str | list[str]:
        """Write columns as the value of a flag."""
        short = {long: own for own, long in VIRTUAL.items() if not self.table.has(own)}
        every = [short.get(name, name) for name in names]
        return every if len(every) > 1 and "," in "".join(every) else ",".join(every)


def _exclude(table: Table, flagged: list[str]) -> None:
    """Drop the columns that `exclude` names, and the rows with such a label.

    A name counts in the first place that has it, so that a column "winner" takes no row with it.
    """
    request = table.file.request
    own = ("score", "metric", "greater_is_better") if table.tool else ()
    gone = request.matches("exclude", [name for name in table.names if name not in own])
    table.frame = table.frame.drop(columns=gone)
    for name in sorted(table.names, key=lambda own: not (own in flagged or _names.role(own))):
        if _cells.kind(table, name) == "text":
            found = request.matches("exclude", list(table.labels(name).categories))
            table.keep(~where(table.labels(name), found := [n for n in found if n not in gone]))
            gone += found
    if gone:
        table.file.note(f"Left out {quoted_list(dict.fromkeys(gone))}, as asked.")


def _fill_blocks(layout: Layout) -> None:
    """Let a name that is written once for a block of rows count in all of them."""
    table = layout.table
    labels = [n for n, kind in layout.kinds.items() if kind == "text" or _names.role(n)]
    for name, after in itertools.pairwise(labels):
        own, keys = table.labels(name), (labels[0], *layout.labels(*KEYS[:2]))
        if name in keys and "" in own.categories and own[0] and all(table.labels(after).categories):
            cells = pd.Series(np.asarray(own)).where(own != "")
            if not (cells == cells.shift()).any():
                table.put(name, cells.ffill().to_numpy())
                table.file.note(f"Read each empty cell of {quoted(name)} as the name above it.")


def _usual(layout: Layout, key: str) -> list[str]:
    """Return the column with a usual name for this role, and ask if there are two."""
    table = layout.table

    def holds_labels(name: str) -> bool:
        if key == "metric":
            return layout.kinds[name] == "text" and all(table.labels(name).categories)
        if _names.key(name) == "sample" and layout.kinds[name] == "text":
            return False  # Samples with names may be data sets.
        # Fractions under a name such as "model" may be an algorithm's scores.
        labelled = key == "dataset" or layout.count(name) < len(table) or not layout.free("text")
        return layout.kinds[name] != "real" or (
            labelled and (key != "algorithm" or layout.count(name) < len(table))
        )

    names = [n for n in layout.free("text", *NUMERIC) if _names.role(n) == key and holds_labels(n)]
    if key == "metric" and not names:
        names = [name for name in layout.free("text") if _names_metrics(table, name)][:1]
    names.sort(key=lambda name: (layout.kinds[name] != "text", len(name)))
    varied = [name for name in names if layout.count(name) > 1] or names[:1]
    if len(varied) > 1 and key in KEYS and layout.count(*varied) > min(map(layout.count, varied)):
        ways = [[name] for name in sorted(varied, key=layout.count, reverse=key in KEYS[:2])]
        ways.insert(0 if key == "algorithm" else len(ways), varied)
        cause = f"each of {quoted_list(varied)} may name the {NOUNS[key]}s"
        raise table.file.ask(cause, ({key: layout.flag(*own)} for own in ways))
    layout.skipped |= dict.fromkeys(set(names) - set(varied[:1]), "other names")
    return varied[:1]


def _names_metrics(table: Table, name: str) -> bool:
    cells = table.labels(name).categories
    known = [
        _names.is_metric(c) or _names.key(c) in (*_names.STATISTICS, "std") for c in cells[:30]
    ]
    return len(cells) <= 30 and 2 * sum(known) > len(cells) > 1


def _keep_metric(layout: Layout) -> None:
    """Keep one metric's rows, unless each data set has a metric of its own."""
    table, (column,) = layout.table, layout.roles["metric"]
    names, wanted = table.labels(column), table.file.request["metric"]
    datasets = layout.labels("dataset")
    if wanted and table.find(wanted) in layout.free(*NUMERIC):
        del layout.roles["metric"]
    elif wanted or not datasets or layout.count(*datasets, column) > layout.count(*datasets):
        every = [name for name in names.categories if wanted or _names.aside(name) != "spreads"]
        metric = table.file.metric(every or names.categories)
        if others := quoted_list(name for name in names.categories if name != metric):
            table.file.note(f"Read the rows of {quoted(metric)}, and skipped {others}.")
            table.keep(where(names, [metric]))


def _index(layout: Layout) -> None:
    """Tell the index that pandas writes from a column of labels."""
    table, first = layout.table, layout.table.names[0]
    unnamed = table.file.headed and re.fullmatch(r"column 1|Unnamed: 0|index|key", first)
    if unnamed and first in layout.free("whole"):
        labelled = layout.labels(*KEYS) or layout.free("text")
        if labelled and (
            layout.count(FILE, first) == len(table)
            or table.labels(first)[0] == table.labels(first)[1] != "0"
        ):
            layout.skipped[first] = "the rows' numbers"
        else:
            layout.kinds[first] = "text"


def is_spare(table: Table, runs: list[str], others: list[str]) -> bool:
    """Tell whether the column of runs is a seed, and each row has other labels of its own."""
    seeded = any(word in _names.key("".join(runs)) for word in ("seed", "randomstate"))
    return seeded and distinct(map(table.labels, others), len(table)) == len(table)


def lay_out(table: Table) -> Layout:
    """Find the columns of labels that flags, a tool or usual names give."""
    request = table.file.request
    roles = {key: table.named(key, request[key]) for key in NOUNS if request[key] is not None}
    if request["exclude"]:
        _exclude(table, [name for names in (table.roles | roles).values() for name in names])
    layout = Layout(table, {name: _cells.kind(table, name) for name in table.names}, roles)
    flagged = layout.labels(*KEYS)
    if table.tool:
        own = {key: [n for n in names if n not in flagged] for key, names in table.roles.items()}
        layout.roles = own | roles | {"metric": ["metric"], "direction": ["greater_is_better"]}
        layout.scores = {"score": ""}
    if gone := [n for n in layout.labels(*NOUNS) if n not in (*table.frame, *VIRTUAL.values())]:
        raise table.file.error(f"{quoted(gone[0])} holds labels, so it cannot be left out. Keep it")
    if table.tool:
        return layout
    axes = (key for key in KEYS if COLUMN in roles.get(key, ()))
    layout.axis = next(axes, _AXES.get(request["layout"], ""))
    roles |= {key: [name for name in names if name != COLUMN] for key, names in roles.items()}
    layout.scores = {name: name for name in table.named("columns", request["columns"])}
    layout.skipped = {n: "empty" for n in layout.free("empty") if n.startswith("column ")}
    for key in *KEYS, "metric", "direction":
        if key not in roles and key != layout.axis:
            roles[key] = _usual(layout, key)
    if (
        not request["run"]
        and roles.get("dataset")
        and is_spare(table, layout.labels("run"), layout.labels("algorithm", "dataset", "fold"))
    ):
        roles["run"] = []
    if [_names.key(name) for name in layout.labels("run")] == ["sample"]:
        table.paired = False
    _fill_blocks(layout)
    if roles.get("metric"):
        _keep_metric(layout)
    _index(layout)
    return layout
