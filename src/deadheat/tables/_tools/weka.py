"""The results of Weka's Experimenter, and the table of means that its Analyse panel prints."""

import re
from typing import Any

from .._cells import kind
from .._metrics import metric_of
from .._table import File, Table, renamed
from ._long import Record, column, from_records, has_columns, qualify, scored
from ._timings import told_apart

TITLE = "Weka Experimenter"
_START = re.compile(r"(?m)^Tester: +weka\.[^\n]*\nAnalysing: +(\w+)")
_ROW = re.compile(r"(.+?) *\( *\d+\) +([^|()]*(?:\([^()]*\))?) *\|(.*)")
_MEAN = re.compile(r"(-?[\d.,]+|NaN)(?:\([^()]*\))?")


def recognises(data: Any, file: File) -> bool:
    """Know the results by their keys, and the tester's table by its first two lines."""
    printed = isinstance(data, str) and bool(_START.search(data, 0, 2**16))
    return printed or has_columns(data, "Key_Dataset", "Key_Scheme")


def _printed(text: str, file: File) -> Table:
    """Give a row to each mean, under its scheme's whole name from the key."""
    first, *more = _START.finditer(text)
    if more:
        number = text.count("\n", 0, more[0].start()) + 1
        raise file.error("a second test begins here. Keep one in a file", number)
    # A scheme's version follows its options, and the header cuts its name short.
    key = dict(re.findall(r"(?m)^\((\d+)\) (.+?)(?: '')?(?: -?\d+)? *$", text))
    header = next(iter(re.findall(r"(?m)^Dataset +\(\d+\).*", text)), "")
    schemes = [key.get(n) for n in re.findall(r"\((\d+)\)", header)]
    remedy = "Save the whole output, or the experiment's own CSV or ARFF file"
    if not (header and all(schemes)):
        raise file.error(f"the table of Weka's tester, or its key, is missing. {remedy}")
    rows = [
        found for line in text.split("\n") if line != header and (found := _ROW.fullmatch(line))
    ]
    records: list[Record] = []
    for name, row in zip(told_apart([row[1] for row in rows], [{}] * len(rows)), rows, strict=True):
        if len(means := _MEAN.findall(f"{row[2]} {row[3]}")) != len(schemes):
            raise file.error(f"the row of {name!r} lacks a scheme's mean. {remedy}")
        records += [
            {"dataset": name, "scheme": s, "score": m} for s, m in zip(schemes, means, strict=True)
        ]
    file.note("Read the means that Weka's tester printed. Its CSV file has the folds too.")
    table = from_records(records, file)
    return scored(table, column(table, "score"), first[1], algorithm="scheme", dataset="dataset")


def read(table: Any, file: File) -> Table:
    """Read one measure, and name each scheme by its class and what options tell it apart."""
    if isinstance(table, str):
        return _printed(table, file)
    measures = [n for n in table.names if n[:4].lower() != "key_" and kind(table, n) != "text"]
    metric, schemes = file.metric(measures, "Percent_correct"), table.labels("Key_Scheme")
    short = renamed(schemes, (name.rpartition(".")[2] or name for name in schemes.categories))
    table.put("scheme", short if len(short.categories) == len(schemes.categories) else schemes)
    roles = {key: f"Key_{key}" for key in ("dataset", "run", "fold")}
    greater = known.greater if (known := metric_of(metric)) else None
    scored(table, column(table, metric), metric, greater, algorithm="scheme", **roles)
    qualify(table, "algorithm", "Key_Scheme_options", "{} {}")
    return table  # type: ignore[no-any-return]
