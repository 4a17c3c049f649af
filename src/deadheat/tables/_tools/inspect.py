"""The logs of inspect_ai, as JSON or as an .eval archive."""

import io
import json
import sys
import zipfile
from collections.abc import Mapping
from typing import Any

from ..._base.extras import require
from .._errors import quoted
from .._names import text
from .._open import Archive, damaged
from .._table import File, Table
from ._long import Record, from_records, scored
from .lm_eval import finish

__all__ = ["finish"]
TITLE = "inspect_ai"
_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0, "yes": 1, "true": 1, "no": 0, "false": 0}
_HEADERS = "header.json", "_journal/start.json"
_ZSTANDARD = 93


def recognises(data: Any, file: File) -> bool:
    """Know an archive by its header, and JSON by its task and model."""
    if isinstance(data, Archive):
        return not {*_HEADERS}.isdisjoint(zipfile.ZipFile(io.BytesIO(data)).namelist())
    about = data.get("eval") if isinstance(data, Mapping) else None
    return isinstance(about, Mapping) and {"task", "model"} <= about.keys()


def _unpacked(data: Archive, file: File) -> Any:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sys.version_info < (3, 14) and any(m.compress_type == _ZSTANDARD for m in archive.filelist):
        archive = require("backports.zstd.zipfile", "inspect").ZipFile(io.BytesIO(data))
    # A sample that was run again is stored again under its name, and the last counts.
    names = dict.fromkeys(archive.namelist())
    with damaged(file, "log of inspect_ai"):
        header = json.loads(archive.read(next(filter(names.__contains__, _HEADERS))))
        samples = (json.loads(archive.read(n)) for n in names if n.startswith("samples/"))
        kept = "id", "epoch", "scores", "metadata"
        return header | {"samples": [{key: own.get(key) for key in kept} for own in samples]}


def _values(sample: Record) -> Record:
    """Give each scorer's value, or each field of one that scores several things."""
    found = Record()
    for scorer, score in (sample.get("scores") or {}).items():
        own = score["value"]
        found |= (
            {f"{scorer}.{k}": v for k, v in own.items()}
            if isinstance(own, Mapping)
            else {scorer: own}
        )
    return found


def read(data: Any, file: File) -> Table:
    """Read a score for each question and epoch. A sample that ended in an error has none."""
    log = _unpacked(data, file) if isinstance(data, Archive) else data
    samples, about = log.get("samples") or [], log["eval"]
    if not samples:
        raise file.error("this log has no samples. Run inspect without --no-log-samples")
    if (status := log.get("status", "started")) != "success":
        file.note(f"The log's status is {quoted(status)}, so questions may be missing.")
    values = list(map(_values, samples))
    scorers = [name for own in values for name in own]
    metric, records, graded = file.metric(scorers, *scorers[:1]), [], True
    for sample, value in zip(samples, (own.get(metric) for own in values), strict=True):
        grade = _GRADES.get(value, _GRADES.get(value.lower())) if isinstance(value, str) else None
        graded &= value is None or grade is not None or isinstance(value, bool)
        own: Record = {
            k: v for k, v in (sample.get("metadata") or {}).items() if isinstance(v, str | int)
        }
        own |= {"the model": about["model"], "task": about["task"], "epoch": sample["epoch"]}
        own |= {
            "name": f"{about['task']} / {text(sample['id'])}",
            "score": value if grade is None else grade,
        }
        records.append(own)
    table = from_records(records, file)
    roles = {"algorithm": "the model", "dataset": "name", "run": "epoch"}
    scored(table, table.frame["score"], metric, True if graded else None, **roles)
    if table.frame["epoch"].nunique() == 1:
        del table.roles["run"]
    return table
