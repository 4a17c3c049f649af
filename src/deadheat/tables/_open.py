"""Name the sources, and open each as text, a table or nested data."""

import collections
import contextlib
import glob
import gzip
import io
import os
import re
import sys
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from .._base.extras import require
from .._inputs.frames import as_pandas
from . import _names
from ._cells import is_number
from ._errors import MAX_BYTES, PLAIN, SMALLER, ReadError, option, quoted
from ._table import File, Request, Table
from ._text import from_rows

_MOST_LISTED = 100_000_000  # bytes
_SUFFIX = r"(?i)(\.(csv|tsv|txt|tab|dat|xls[xm]|parquet|pq|jsonl?"
_SUFFIX += r"|ndjson|arff|md|tex|npz|log|out|eval))?(\.gz)?$"
_ENCODINGS = ["utf_8", "cp1252"]
_ENCODINGS += [f"utf_{bits}{order}" for bits in (16, 32) for order in ("", "_le", "_be")]
_UNKNOWN = f"this is not a text file, and its format is unknown. {PLAIN}"


class Archive(bytes):
    """A zip file that is no workbook, and that a tool may know."""


def expanded(path: Any) -> list[Any]:
    """Expand wildcards, as the shells of Windows do not."""
    if not isinstance(path, str | os.PathLike) or os.path.lexists(
        name := os.path.expanduser(os.fsdecode(path))
    ):
        return [path]
    return sorted(glob.glob(name, recursive=True)) or [path]


def name_of(source: Any) -> str:
    """Name a source in messages."""
    if not isinstance(source, str | os.PathLike):
        return type(source).__name__
    return "standard input" if source == "-" else os.fsdecode(source)


def _unpacked(source: Any) -> list[tuple[str, Any]]:
    """Take apart a list of paths or frames, or a dict of frames, and name each."""
    keyed = isinstance(source, Mapping)
    items = source.values() if keyed else source if isinstance(source, list | tuple) else [source]
    items = [as_pandas(item.collect() if hasattr(item, "collect") else item) for item in items]
    if keyed and items and all(isinstance(item, pd.DataFrame) for item in items):
        return [*zip(map(str, source), items, strict=True)]
    if keyed or not all(isinstance(item, str | os.PathLike | pd.DataFrame) for item in items):
        return [(name_of(source), source)]
    return [(name_of(own), own) for item in items for own in expanded(item)]


def named(sources: Sequence[Any]) -> list[tuple[str, str, Any]]:
    """Give each source a name, and a short one that differs."""
    found = [own for source in sources for own in _unpacked(source)]
    seen = collections.Counter(name for name, _ in found)
    names = [
        f"{name} {number}" if seen[name] > 1 and name in ("DataFrame", "dict", "list") else name
        for number, (name, _) in enumerate(found, 1)
    ]
    paths = [Path(os.path.abspath(name)) for name in names]
    labels = [_names.text(re.sub(_SUFFIX, "", path.name)) for path in paths]
    shared = len(set(labels)) == 1
    for depth in range(2, min((len(path.parts) for path in paths), default=0) + 1):
        folders = [path.parts[-depth] for path in paths]
        if len({*zip(folders, labels, strict=True)}) > len(set(labels)):
            labels = [a if shared else f"{a}/{b}" for a, b in zip(folders, labels, strict=True)]
            shared = False
    return [*zip(names, labels, (source for _, source in found), strict=True)]


def fetch(source: Any, file: File) -> Any:
    """Return a file's bytes, or else the frame, dict or list that was given."""
    if isinstance(source, pd.DataFrame | Mapping | list):
        return source
    if not isinstance(source, str | os.PathLike):
        kinds = 'a path, "-", a pandas, polars or Arrow frame, or a dict'
        raise TypeError(f"A source is {kinds}, not {type(source).__name__}.")
    if source == "-":
        data = _drain(getattr(sys.stdin, "buffer", sys.stdin), file)
    elif re.match(r"[A-Za-z][\w+]+://", file.name):
        raise file.error("addresses are not fetched. Download the file and give its path")
    elif os.path.isdir(path := os.path.expanduser(file.name)):
        raise file.error(f"this is a folder. Name its files, as in {Path(file.name, '*.csv')}")
    else:
        try:
            with open(path, "rb") as stream:
                _check_bytes(os.fstat(stream.fileno()).st_size, file)
                data = _drain(stream, file)
        except OSError as error:
            raise file.error(f"{error.strerror}. Check the path") from None
    if data.startswith(b"\x1f\x8b"):
        with damaged(file, "gzip file"), gzip.open(io.BytesIO(data)) as unpacked:
            return _drain(unpacked, file)
    return data


def unpack(data: Any, file: File) -> Any:
    """Turn bytes into text, a workbook's table, a frame, a dict of arrays or an `Archive`."""
    if (mark := file.request["decimal"]) not in (None, ".", ","):
        choices = f"Use {option('decimal', '.')} or {option('decimal', ',')}"
        raise ReadError(f"The decimal mark cannot be {mark!r}. {choices}.")
    if not isinstance(data, bytes):
        return data
    file.stored = True
    if data.startswith(b"PAR1"):
        parquet = require("pyarrow.parquet", "parquet")
        with damaged(file, "Parquet file"):
            stored = parquet.ParquetFile(io.BytesIO(data))
            file.check_size(stored.metadata.num_rows * stored.metadata.num_columns)
            return stored.read(use_threads=False).to_pandas(use_threads=False)
    if data.startswith(b"PK\x03\x04"):
        with damaged(file, "workbook or archive"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_bytes(sum(member.file_size for member in archive.infolist()), file)
            if all(name.endswith(".npy") for name in archive.namelist()):
                return dict(np.load(io.BytesIO(data), allow_pickle=False))
        return _excel(data, file) if "xl/workbook.xml" in archive.namelist() else Archive(data)
    if data.startswith(b"\x93NUMPY"):
        raise file.error(
            "this is a NumPy array. For samples, give it unpacked, under a name that ends in .npy. "
            "For scores, save an array for each algorithm in a .npz file"
        )
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise file.error("this is an old .xls workbook, or has a password. Save it as .xlsx or CSV")
    return _text(data, file)


def read_text(path: str) -> str:
    """Read a file of text, such as a list with one name a line."""
    if os.stat(path).st_size > _MOST_LISTED:
        raise ValueError(f"{path} is over {_MOST_LISTED:,} bytes, too long for a list. Shorten it.")
    return _text(fetch(path, file := File(path, Request({}))), file)


def _oddness(match: charset_normalizer.CharsetMatch) -> tuple[bool, ...]:
    head = str(match)[:4096].rstrip("\0")
    return (
        "\n" not in head and "\r" not in head,
        head.count("\0") > len(head) / 4,
        "utf_8" not in match.could_be_from_charset,
    )


def _text(data: bytes, file: File) -> str:
    if not (encoding := file.request["encoding"]):
        fitting = charset_normalizer.from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
        )
        # Its own order may put Windows-1252 before UTF-8 on a short text with signs such as −.
        found = min(fitting, key=_oddness, default=None)
        if (encoding := found.encoding if found else "utf-8") == "cp1252" and not data.isascii():
            file.note(f"Read as Windows-1252. If names look wrong, use {option('encoding')}.")
    remedy = f"Save the table as UTF-8, or name its encoding with {option('encoding')}"
    try:
        text = data.decode(encoding)
    except LookupError:
        raise file.error(f"the encoding {encoding!r} is unknown. {remedy}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise file.error(f"this is not {encoding} text. {remedy}", line) from None
    text = text.replace("\0", "").replace("\ufeff", "").removesuffix("\x1a")
    if re.search("[\x01-\x08\x0e-\x19]", text[:4096]):
        raise file.error(_UNKNOWN)
    text = re.sub("\x1b\\[[0-9;]*m", "", text) if "\x1b" in text else text  # Colours.
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _check_bytes(size: int, file: File) -> None:
    if size > MAX_BYTES:
        raise file.error(f"its content is above the limit of {MAX_BYTES // 2**20} MB. {SMALLER}")


def _drain(stream: Any, file: File) -> bytes:
    data = io.BytesIO()
    while chunk := stream.read(2**20):
        _check_bytes(data.tell() + len(chunk), file)
        data.write(chunk.encode() if isinstance(chunk, str) else chunk)
    return data.getvalue()


@contextlib.contextmanager
def damaged(file: File, what: str) -> Iterator[None]:
    """Report whatever a format's library raises on a broken file."""
    try:
        yield
    except (ReadError, MemoryError):
        raise
    except Exception as error:
        remedy = "Save it again, or as CSV"
        raise file.error(f"this is not a readable {what} ({error}). {remedy}") from error


def _excel(data: bytes, file: File) -> Table:
    openpyxl = require("openpyxl", "excel")
    with damaged(file, ".xlsx workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and extensions, which hold no scores.
        sheets = openpyxl.load_workbook(io.BytesIO(data), data_only=True).worksheets
    if (wanted := file.request["sheet"]) is None:
        found = [s for s in sheets if s.sheet_state == "visible" and _has_numbers(s)] or sheets[:1]
        cause = "several sheets hold numbers"
    else:
        found = [s for s in sheets if s.title.strip().casefold() == str(wanted).strip().casefold()]
        cause = f"no sheet is named {quoted(str(wanted))}"
    if len(found) != 1:
        raise file.ask(cause, ({"sheet": sheet.title} for sheet in found or sheets))
    (sheet,) = found
    file.check_size(sheet.max_row * sheet.max_column)
    rows = [[_shown(each) for each in row] for row in sheet.iter_rows()]
    for merged in sheet.merged_cells.ranges:
        for row in rows[merged.min_row : merged.max_row]:
            row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
    file.step, file.title = "row", sheet.title
    if len(sheets) > 1:
        file.note(f"Read the sheet {quoted(sheet.title)}.")
    if hidden := sum(bool(row.hidden) for row in sheet.row_dimensions.values()):
        file.note(f"Read the sheet's hidden rows too ({hidden:,}).")
    return from_rows(list(enumerate(rows, 1)), file)


def _shown(own: Any) -> str:
    """Give a cell shown as 93.1% as the CSV file saved from the sheet would have it."""
    text = _names.text(own.value)
    if type(own.value) in (int, float) and "%" in re.sub(r'"[^"]*"|\\.', "", own.number_format):
        # A fourth decimal keeps 1.234% from being taken for thousands.
        return re.sub(r"(\.\d{3})%", r"\g<1>0%", f"{100 * own.value:.15g}%")
    return re.sub(r"^\d+\.\d{3}$", r"\g<0>0", text) if type(own.value) is float else text


def _has_numbers(sheet: Any) -> bool:
    rows = sheet.iter_rows(1, min(sheet.max_row, 200), 1, min(sheet.max_column, 200), True)
    return sum(is_number(_names.text(value)) for row in rows for value in row) > 1
