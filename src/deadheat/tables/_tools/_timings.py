"""What the timing tools share: named benchmarks, each with runs that do not pair."""

import collections
import os
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from .. import _names
from .._errors import option, quoted_list
from .._table import FILE, KEYS, File, Table, distinct, renamed
from ._long import Record, from_records, scored


def timings(runs: list[Record], file: File, metric: str, greater: bool | None, more: str) -> Table:
    """Read records with a "benchmark" and a "score". `more` says how to get several runs."""
    table = from_records(runs, file)
    if len(table.labels("benchmark").categories) == len(table):
        file.note(f"Each benchmark has one figure, which does not show its noise. {more}.")
    table.timed = "runs"
    return scored(table, table.frame["score"], metric, greater)


def told_apart(names: list[str], details: list[Mapping[str, object]]) -> list[str]:
    """Tell apart benchmarks of one name by their details, or else by their order."""
    counts = collections.Counter(names)
    names = [
        f"{name} ({', '.join(f'{k}={v}' for k, v in own.items())})"
        if counts[name] > 1 and own
        else name
        for name, own in zip(names, details, strict=True)
    ]
    counts = collections.Counter(names)
    return [f"{n} #{names[: k + 1].count(n)}" if counts[n] > 1 else n for k, n in enumerate(names)]


def _by_file(table: Table) -> None:
    """Take each file for an algorithm, or for one process of its folder or of old_run1's "old"."""
    files, labels = table.labels(FILE), [file.label for file in table.files]
    folders = [Path(os.path.abspath(file.name)).parent for file in table.files]
    stems = [match and match[1] for match in map(_names.NUMBERED.fullmatch, labels)]
    if all(stems) and 1 < len(set(stems)) < len(stems):
        owners = list(map(str, stems))
    elif 1 < len(set(folders)) < len(folders):
        short = len({folder.name for folder in folders}) == len(set(folders))
        root = os.path.commonpath(folders)
        owners = [own.name if short else os.path.relpath(own, root) for own in folders]
        table.file.note(
            f"Took each folder for an algorithm. For the files, use {option('algorithm', 'file')}."
        )
    else:
        table.roles["algorithm"] = [FILE]
        return
    table.put("the algorithm's name", renamed(files, owners))
    table.put(
        "the process", renamed(files, (str(owners[: k + 1].count(o)) for k, o in enumerate(owners)))
    )
    table.roles |= {"algorithm": ["the algorithm's name"], "run": ["the process"]}
    cells = [table.labels("the algorithm's name"), table.labels("benchmark")]
    table.paired = False
    if distinct([*cells, files], len(table)) > distinct(cells, len(table)):
        table.timed = "processes"


def _split(table: Table) -> None:
    """Read names such as quick/1000 and merge/1000 as algorithms on the same inputs."""
    names = table.labels("benchmark")
    families = renamed(names, (re.split(r"[/\[]", own)[0] for own in names.categories))
    cases = renamed(names, (re.sub(r"^[^/\[]*[/\[]?|\]$", "", own) for own in names.categories))
    sizes = len(families.categories), len(cases.categories)
    if all(cases.categories) and min(sizes) > 1 and sizes[0] * sizes[1] < 2 * len(names.categories):
        table.put("the name's start", families)
        table.put("the name's argument", cases)
        table.roles = {"algorithm": ["the name's start"], "dataset": ["the name's argument"]}
        words = [
            n
            for n in table.factors[1:]
            if len(own := table.labels(n).categories) > 1 and not any(map(str.isdecimal, own))
        ]
        if words:
            ways = [{"algorithm": name} for name in words]
            ways += [{"algorithm": "benchmark part 1", "dataset": "benchmark part 2"}]
            raise table.file.ask(
                f"the benchmarks or {quoted_list(words)} may be the algorithms", ways
            )
        table.file.note("Took each name for an algorithm, and its argument for a data set.")


def assign(table: Table) -> None:
    """With several files each is an algorithm, and in a single file each benchmark is."""
    request, own = table.file.request, ("score", "metric", "greater_is_better", "group", "function")
    table.factors = [
        "benchmark",
        *(name for name in table.names if name not in (*own, "benchmark")),
    ]
    given = {key: table.named(key, request[key]) for key in KEYS if request[key]}
    flagged, names = [name for own in given.values() for name in own], table.labels("benchmark")
    for name in set(flagged) & set(table.factors[1:]):
        # A parameter's name stands for its value, so that a benchmark has one name at all values.
        pairs = zip(names, table.labels(name), strict=True)
        place = "{" + name.replace("\\", "") + "}"
        plain = [
            re.sub(rf"(?<![^\W_]){re.escape(v)}(?![^\W_])", place, n) if v else n for n, v in pairs
        ]
        table.put("benchmark", np.array(plain, dtype=object))
        names = table.labels("benchmark")
    if "algorithm" in given or "algorithm" in table.roles:
        table.roles |= (
            {} if any(n.startswith("benchmark") for n in flagged) else {"dataset": ["benchmark"]}
        )
        if len(table.files) > 1 and "algorithm" not in given:
            table.roles["algorithm"] = [FILE, *table.roles["algorithm"]]
    elif not table.alone:
        _by_file(table)
        shared = distinct([names, table.labels(FILE)], len(table)) > len(names.categories)
        if shared or len(table.files) < 2 or given:
            table.roles["dataset"] = ["benchmark"]
        elif len(names.categories) > len(table.files):
            cause = f"no benchmark is in two files: {quoted_list(names.categories, 4)}"
            raise table.file.ask(cause, [{"algorithm": "benchmark"}])
        else:
            table.factors = []
            table.file.note(
                "Each file has one benchmark, so they are compared whatever their names."
            )
    else:
        table.roles["algorithm"] = ["benchmark"]
        if not given:
            _split(table)
