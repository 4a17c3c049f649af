"""Lay out JSON, dicts and frames as a table."""

import collections
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._inputs.frames import _UNLABELLED
from . import _names
from ._errors import PLAIN, quoted
from ._table import File, Table
from ._text import from_rows, titled

_LEVELS = "key", "inner key", "third key", "fourth key"


def is_json(text: str) -> bool:
    """Tell JSON from a table whose first cell begins with a bracket."""
    start = r'(\s*+(//|#).*\n)*+\s*(\{\s*["}]|\[\s*([{\["\]]|[-\d][^\]\n]*[,\n]))'
    return bool(re.match(start, text[:1000]))


def parsed(text: str, file: File) -> Any:
    """Parse JSON, or JSON Lines as a list."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            name = collections.Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise file.error(f"the key {quoted(name)} is twice in one object. Remove one")
        return found

    decoder, gap = json.JSONDecoder(object_pairs_hook=unique), re.compile(r"\s*")
    documents, at = [], 0
    try:
        while (at := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
    except json.JSONDecodeError as error:
        cause = "it has no comments" if text[error.pos :][:1] in ("/", "#") else error.msg
        raise file.error(f"this is not valid JSON ({cause}). Correct it", error.lineno) from None
    except RecursionError:
        raise file.error(f"it is nested too deeply. {PLAIN}") from None
    return documents[0] if len(documents) == 1 else documents


def is_list(value: object) -> bool:
    """Tell whether a value is a sequence of cells."""
    return isinstance(value, list | tuple | range | pd.Series) or bool(getattr(value, "ndim", 0))


def from_frame(frame: pd.DataFrame, file: File) -> Table:
    """Take a frame's index for columns, unless it only numbers the rows."""
    file.check_size(frame.size)
    if frame.empty:
        raise file.error(f"it is empty. {PLAIN}")
    names = [" ".join(map(_names.text, n if isinstance(n, tuple) else [n])) for n in frame.columns]
    frame, file.step = frame.set_axis(range(len(names)), axis=1), "row"
    if frame.index.name == _UNLABELLED:
        frame = frame.reset_index(drop=True)
    elif any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = [_names.text(name) for name in frame.index.names]
        frame = frame.rename_axis([f"level {k}" for k in range(len(levels))]).reset_index()
        names = [name * (name not in names) for name in levels] + names
    frame = frame.set_axis(titled([name.strip() for name in names], file), axis=1)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    table = Table(frame.infer_objects(), file)
    if (blank := frame.iloc[:, 0].isna()).any() and not file.request.plain:
        table.keep(np.flatnonzero(~blank | frame.notna().any(axis=1)))
    return table


def _records(data: Any, keys: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """Yield each innermost dict, with the keys that lead to it."""
    path = dict(zip(_LEVELS, keys, strict=False))
    if is_list(data) and len(data) and all(isinstance(own, Mapping) for own in data):
        yield from (path | dict(own) for own in data)
    elif not isinstance(data, Mapping):
        yield path | {"score": data}
    elif len(keys) < len(_LEVELS) and all(map(_is_branch, data.values())) and data:
        for key, inner in data.items():
            yield from _records(inner, (*keys, _names.text(key)))
    else:
        yield path | dict(data)


def _is_branch(value: Any) -> bool:
    if isinstance(value, Mapping):
        return True
    return isinstance(value, list) and bool(value) and isinstance(value[0], Mapping)


def from_data(data: Any, file: File) -> Table:
    """Lay out records, rows, columns, or dicts within dicts."""
    if isinstance(data, pd.DataFrame):
        return from_frame(data, file)
    if (
        isinstance(data, Mapping)
        and is_list(data.get("data"))
        and {"columns", "schema"} & set(data)
    ):
        index = data.get("index") if "columns" in data else None
        return from_frame(pd.DataFrame(data["data"], index, data.get("columns")), file)
    if isinstance(data, Mapping):
        keys = [key for key, own in data.items() if _is_branch(own) and is_list(own)]
        if len(keys) == 1 and not all(map(is_list, data.values())):
            if len(data) > 1:
                file.note(f"Read the records under {quoted(str(keys[0]))}.")
            data = data[keys[0]]
    if not isinstance(data, list | Mapping) or not data:
        raise file.error(f"it holds no table. {PLAIN}")
    if isinstance(data, list) and not _is_branch(data):
        rows = [[_names.text(cell) for cell in (own if is_list(own) else [own])] for own in data]
        file.step = "row"
        return from_rows(list(enumerate(rows, 1)), file)
    if isinstance(data, Mapping) and (frame := _columns(data, file)) is not None:
        return from_frame(frame, file)
    records = list(_records(data))
    # The settings of a search stay whole, as its own table has them.
    whole = "mean_fit_time" in records[0]
    return from_frame(pd.DataFrame(records) if whole else pd.json_normalize(records), file)


def _columns(data: Mapping[Any, Any], file: File) -> pd.DataFrame | None:
    """Lay out a dict of columns, or of single scores. Keys above records give None."""
    lists = all(map(is_list, data.values()))
    if not (lists or any(map(_is_branch, data.values()))):
        return pd.DataFrame({"key": list(data), "score": list(data.values())})
    if all(map(_is_branch, data.values())) if lists else not _are_columns(data):
        return None
    if lists and file.request.plain and file.stored:
        raise file.error(
            "a mapping of lists may hold rows or columns. Give a list of rows, or records such as "
            '{"input": "a", "values": [1.5, 2.5]}'
        )
    if lists and len(set(map(len, data.values()))) > 1:
        # Lists of different lengths are runs that do not pair.
        runs = [(key, n, score) for key, own in data.items() for n, score in enumerate(own, 1)]
        return pd.DataFrame(runs, columns=["algorithm", "sample", "score"])
    frame = pd.DataFrame(
        {
            key: pd.Series(list(own) if getattr(own, "ndim", 1) > 1 else own)
            for key, own in data.items()
        }
    )
    counting = list(map(str, frame.index)) == list(map(str, range(len(frame))))
    return frame.reset_index(drop=True) if counting else frame


def _are_columns(data: Mapping[Any, Any]) -> bool:
    """Tell `{algorithm: {data set: score}}` from keys above records of named fields."""
    if not all(isinstance(own, Mapping) for own in data.values()):
        return False
    inner = {key: value for own in data.values() for key, value in own.items()}
    fields = (_names.role(str(key)) or _names.is_metric(str(key)) for key in inner)
    return not any(fields) and not any(map(_is_branch, inner.values()))
