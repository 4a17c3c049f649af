"""The tables of benchstat, which sums up the output of `go test -bench`."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from .._table import File, Table
from ._long import Record, from_records, qualify, scored

TITLE = "benchstat"
_HEADER = re.compile(
    r"(?m)^ *│ +[^\s│]+ +(│ +[^\s│]+ +vs base +)*│[ \t]*\n(?! *│)|^,[^,\n]+,CI(,.*)?$"
)
_OLD = re.compile(r"(?m)^name[ ,]+(old \S+.*new \S+|\\ \S+|time/op)")
_FIGURE = re.compile(r"(?<= )(-?[\d.]+|NaN|[-+]Inf)([nµumkMGT]?|[KMGT]i) +±")
_SCALES = dict(zip("nµumkMGT", (1e-9, 1e-6, 1e-6, 1e-3, 1e3, 1e6, 1e9, 1e12), strict=True))
_SCALES |= {f"{prefix}i": 1024.0**power for power, prefix in enumerate("KMGT", 1)}


def recognises(data: Any, file: File) -> bool:
    """Know it by the row of units under the names of its inputs."""
    marked = isinstance(data, str) and any(mark in data[: 2**16] for mark in ("│", ",CI", "/op"))
    return marked and bool(_HEADER.search(data) or _OLD.search(data))


def _figures(line: str, header: str, above: str) -> Iterator[tuple[str, str, float]]:
    """Yield a row's name with each input and its figure, by the column that it stands in."""
    if header.startswith(","):
        cells, units, inputs = csv.reader([line, header, above])
        for k in (k for k, unit in enumerate(units[1:]) if unit == "CI"):
            yield from [(cells[0], inputs[k], float(cells[k]))] if any(cells[k : k + 1]) else ()
        return
    bars, inputs = [bar.start() for bar in re.finditer("│", header)], above.split("│")
    for figure in _FIGURE.finditer(line, bars[0]):
        value = float(f"{float(figure[1]) * _SCALES.get(figure[2], 1):.12g}")
        yield (
            line[: bars[0]].strip(),
            inputs[sum(bar <= figure.start() for bar in bars)].strip(),
            value,
        )


def read(data: str, file: File) -> Table:
    """Read each benchmark's median. An input of benchstat is an algorithm."""
    if not _HEADER.search(data):
        raise file.error("this is the layout of benchstat before 2023. Give the files that it read")
    found: dict[str, list[Record]] = {}
    lines, package, header, above = data.split("\n"), "", "", ""
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        package = line[5:] if line.startswith("pkg: ") else package
        if _HEADER.match(f"{line}\n{after}"):
            header, above = line, before
        elif header := header * bool(line.strip()):
            for name, owner, score in _figures(line, header, above):
                record = {"input": owner, "package": package, "benchmark": name, "score": score}
                unit = re.split("[│,]", header)[1].strip()
                found.setdefault(unit, []).extend([record] * (name != "geomean"))
    records = found[unit := file.metric(found, "sec/op")]
    # benchstat leaves a cell empty whether the benchmark failed or was never run.
    scores = {(own["package"], own["benchmark"], own["input"]): own["score"] for own in records}
    rows, inputs = dict.fromkeys(key[:2] for key in scores), dict.fromkeys(key[2] for key in scores)
    if len(scores) < len(records):
        raise file.error(
            "a benchmark is in several tables of one package. Give the files that it read"
        )
    table = from_records(
        [
            {"package": p, "benchmark": b, "input": i, "score": scores.get((p, b, i))}
            for p, b in rows
            for i in inputs
        ],
        file,
    )
    file.note("Read benchstat's medians. To judge each benchmark, give the files that it read.")
    scored(table, table.frame["score"], unit, algorithm="input", dataset="benchmark")
    qualify(table, "dataset", "package", "{1} / {0}")
    return table
