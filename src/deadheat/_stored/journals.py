"""Race journals of version 1, which name their race by digests. Those must never change."""

import hashlib
import re
import sys
import types
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_DEPTH = 12
_STAMP = "_sklearn_version"


class Digester:
    """Digests values by their contents, as if under the release `sklearn` of scikit-learn."""

    def __init__(self, sklearn: str | None = None) -> None:
        self._sklearn = sklearn
        self.stamp: str | None = None
        """The release of scikit-learn that an estimator named."""
        self.blind = False
        """Whether it passed over anything by which two values could differ."""

    def __call__(self, value: object, within: tuple[int, ...] = ()) -> str:
        """Digest a value. Functions and classes count by their names."""
        if id(value) in within or len(within) > _DEPTH:
            self.blind |= len(within) > _DEPTH
            return "..."
        total = hashlib.sha256()
        for part in self._parts(value, (*within, id(value))):
            data = part if isinstance(part, bytes) else part.encode(errors="backslashreplace")
            total.update(data + b"\0")
        return total.hexdigest()[:32]

    def _parts(self, value: Any, within: tuple[int, ...]) -> Iterator[str | bytes]:
        pandas = sys.modules.get("pandas")
        if isinstance(value, np.generic) and not isinstance(value.item(), np.generic):
            value = value.item()
        if value is None or isinstance(
            value, str | bytes | int | float | complex | range | PurePath
        ):
            yield repr(value)
        elif isinstance(value, np.ndarray | np.generic):
            yield f"{value.dtype}{value.shape}"
            yield self(value.tolist(), within) if value.dtype.hasobject else value.tobytes()
        elif isinstance(value, list | tuple):
            yield "sequence"
            yield from (self(item, within) for item in value)
        elif isinstance(value, set | frozenset | Mapping):
            yield "unordered"
            if isinstance(value, dict) and _STAMP in value:
                self.stamp = value[_STAMP]
                value = {**value, _STAMP: self._sklearn or self.stamp}
            items = value.items() if isinstance(value, Mapping) else value
            yield from sorted(self(item, within) for item in items)
        elif pandas and isinstance(value, pandas.DataFrame | pandas.Series):
            yield from (self(np.asarray(part), within) for part in (*value.axes, value))
        elif isinstance(value, type | types.FunctionType):
            self.blind |= bool(getattr(value, "__closure__", None)) or value.__name__ == "<lambda>"
            yield value.__qualname__
            yield self(getattr(value, "__defaults__", None), within)
        else:
            yield type(value).__qualname__
            yield self(_state(value), within)


def _state(value: Any) -> object:
    """Return what pickle would store, or else the attributes, or else the repr."""
    try:
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return reduced
        return [list(part) if isinstance(part, Iterator) else part for part in reduced[1:]]
    except Exception:
        return getattr(value, "__dict__", None) or _ADDRESS.sub("", repr(value))


def _matching(values: object, digest: object) -> Digester | None:
    """Return the digester that gives `digest`, trying earlier releases of scikit-learn too."""
    today = Digester()
    try:
        if today(values) == digest:
            return today
    except Exception:  # Users' objects can raise anything, and then no such journal was written.
        return None
    newest = re.match(r"1\.(\d+)", today.stamp or "")
    for minor in range(int(newest[1]), 3, -1) if newest else ():
        for patch in range(4):
            if (earlier := Digester(f"1.{minor}.{patch}"))(values) == digest:
                return earlier
    return None


def match_version_1(
    header: dict[str, Any], rosters: Mapping[str, Sequence[Any]]
) -> tuple[list[str], list[str]]:
    """Return which of the candidates and instances differ from a header's, and any cautions."""
    differing, cautions = [], []
    for kind, items in rosters.items():
        theirs = header.get(kind)
        same_size = isinstance(theirs, dict) and theirs.get("count") == len(items)
        digester = _matching(items, header[kind].get("digest")) if same_size else None
        if digester is None:
            differing.append(kind)
        elif digester.blind:
            cautions.append(
                f"has format version 1, which does not record deep parts of the {kind} "
                "or what their functions hold. If those have changed, pass another path"
            )
    return differing, cautions
