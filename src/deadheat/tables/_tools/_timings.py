"""What the timing tools share: named benchmarks, each with runs that do not pair."""

import contextlib
import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from .. import _composite
from .._column import Column, assign, offer, titles
from .._errors import option, quoted_list
from .._file import File
from .._frames import from_records
from .._labels import codes, constant, joined, numbered
from .._metrics import metric_of
from .._part import KEYS, Part, find_keys, key_labels, scores_in
from .._summaries import drop_excluded
from .._table import Sheet


def has_records(data: Any, name: str, *fields: str) -> bool:
    """Tell whether `data[name]` is a list whose first record has these fields."""
    records = data.get(name) if isinstance(data, Mapping) else None
    first = records[0] if isinstance(records, list) and records else None
    return isinstance(first, Mapping) and set(fields) <= first.keys()


@contextlib.contextmanager
def as_written(file: File, what: str) -> Iterator[None]:
    """Report a file that begins as a tool's own, but lacks a part or has one of another type."""
    try:
        yield
    except (KeyError, TypeError, AttributeError, IndexError, OverflowError) as error:
        cause = f"this looks like {what}, but is not as that tool writes it ({error!r})"
        raise file.error(f"{cause}. Run the tool again") from None


def _without(parameter: str, name: str, value: str) -> str:
    """Put a parameter's name for its value, so that a benchmark has one name at all its values."""
    return (
        re.sub(rf"(?<![^\W_]){re.escape(value)}(?![^\W_])", lambda _: f"{{{parameter}}}", name)
        if value
        else name
    )


def _split(table: Sheet, name: Column) -> None:
    """Read names such as quick/1000 and merge/1000 as algorithms on the same inputs."""
    cases = name.labels.map(lambda own: re.sub(r"^[^/\[]*[/\[]?|\]$", "", own))
    families = name.labels.map(lambda own: re.split(r"[/\[]", own)[0])
    sizes = len(families.names), len(cases.names)
    words = [c for c in table.having("") if c.kind == "text" and 1 < len(c.names) < len(name.names)]
    words = [c for c in words if c.name not in ("group", "function")]
    if all(cases.names) and min(sizes) > 1 and sizes[0] * sizes[1] < 2 * len(name.names):
        assign([name], "split into its parts")
        table.add("the name's start", families, "algorithm")
        table.add("the name's argument", cases, "dataset")
        ways = "".join(
            f" If {titles([c])} names the algorithms, use {offer('algorithm', [c])}." for c in words
        )
        table.note(
            f"Took each name for an algorithm, and its argument for a data set.{ways}",
            warn=bool(words),
        )
    else:
        _composite.split(table, name, guess=len(name.names) == len(table))


def timings(runs: list[dict[str, Any]], file: File, title: str, metric: str, more: str) -> Part:
    """Read records with a "benchmark" and a "value". `more` says how to get several runs."""
    if not runs:
        raise file.error("there are no timings. Check the step that wrote it")
    table = from_records(runs, file)
    _composite.as_asked(table)
    find_keys(table, **dict.fromkeys(KEYS, ""))
    name, value = table.named(["benchmark", "value"], "metric")
    if not name.role and not (table.having("algorithm") and table.having("dataset")):
        by_file = file.options.several and not table.having("dataset")
        given = table.having("algorithm", "dataset")
        assign([name], "dataset" if by_file or table.having("algorithm") else "algorithm")
        for c in given:
            name.put(joined(name.labels, c.labels, form=functools.partial(_without, c.name)))
    drop_excluded(table)
    chosen = file.options.given.get("algorithm")
    if table.having(*KEYS) == table.having("algorithm") == [name] and not chosen:
        _split(table, name)
    labels = key_labels(table)
    groups = codes(*labels.values())
    repeated = groups.max() + 1 < len(table)
    if repeated:
        labels["run"] = numbered(groups)
    elif "run" not in labels:
        table.note(f"Each benchmark has one figure, which does not show its noise. {more}.")
    known = metric_of(metric)
    greater = None if known is None else known.greater
    paired = not repeated and "run" not in labels
    scores = scores_in(table, [value])
    return Part(
        table, title, labels, scores, metric, greater, paired=paired, typed=False, timed="runs"
    )


def reconcile(parts: list[Part]) -> None:
    """Pair files of one benchmark each whatever its name, and refuse others that share none."""
    if any(parts[0].table.file.options.given.values()):
        return
    names = [set(part.labels["dataset"].names) for part in parts]
    if len(set().union(*names)) == sum(map(len, names)):
        if max(map(len, names)) > 1:
            raise parts[-1].table.error(
                f"its benchmarks, {quoted_list(sorted(names[-1]), 4)}, are in no other file. Give "
                "them the same names in all files, or compare them with each other, with "
                f"{option('algorithm', 'benchmark')}"
            )
        for part in parts:
            part.labels["dataset"] = constant("", len(part.scores))
            part.table.note(
                "Each file has one benchmark, so they are compared whatever their names."
            )
