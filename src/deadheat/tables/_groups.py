"""Find the data sets that a name, a pattern or a group stands for."""

import fnmatch
from collections.abc import Collection
from typing import TypeAlias

from . import _names
from ._errors import quoted, quoted_list
from ._results import Results

Groups: TypeAlias = dict[str, dict[str, str]]
"""For each way of grouping, each data set's group."""


def grouped(results: Results) -> Groups:
    """Return every way in which the data sets fall into groups."""
    return {"metric": results.metrics} | (results.groups or {})


def select(datasets: Collection[str], groups: Groups, given: str) -> list[str]:
    """Match "column=value", or else names, or else the value of any group."""
    column, _, patterns = given.partition("=")
    found = [own for name, own in groups.items() if _names.key(name) == _names.key(column)]
    if not (patterns and found):
        found, patterns = [{name: name for name in datasets}, *groups.values()], given
    chosen: list[str] = []
    for pattern in [patterns] if patterns in found[0].values() else patterns.split(","):
        matches = (
            [
                n
                for n, v in values.items()
                if v == pattern or fnmatch.fnmatchcase(v, pattern.strip())
            ]
            for values in found
        )
        if not (own := next(filter(None, matches), None)):
            pairs = (f"{name}={value}" for name, each in groups.items() for value in each.values())
            choices = quoted_list(dict.fromkeys([*pairs, *datasets]))
            raise ValueError(f"{quoted(given)} names no data set or group. Choose from {choices}.")
        chosen += own
    return chosen
