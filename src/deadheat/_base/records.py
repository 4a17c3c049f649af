"""What every result has: a readable repr, equality, plain data, and a pickle that lasts."""

import dataclasses
import itertools
import math
from typing import Any, ClassVar

import numpy as np

from .._stored import pickles

_NOTEBOOK_ROWS = 10


def plain(value: Any) -> Any:
    """Convert to the types that `json` writes. NaN becomes None."""
    if isinstance(value, Record):
        return value.to_dict()
    if isinstance(value, np.ndarray | np.generic):
        exact = value.dtype.kind != "O" and (value.dtype.kind != "f" or not np.isnan(value).any())
        return value.tolist() if exact else plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def _shown(value: object) -> str:
    if isinstance(value, np.ndarray):
        text = np.array2string(value, precision=4, threshold=8, edgeitems=2, separator=", ")
        return " ".join(text.split())
    return f"{value:.4g}" if isinstance(value, float) else repr(value)


def _cell(value: object) -> str:
    value = value.item() if isinstance(value, np.generic) else value
    return "" if value is None else value if isinstance(value, str) else _shown(value)


class Versioned:
    """An object whose pickles carry the number of their format, and open in later releases."""

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return pickles.stamped(state or {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(pickles.upgraded(type(self), state))


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Record(Versioned):
    """A frozen result. Fields that begin with an underscore are private."""

    _DERIVED: ClassVar[tuple[str, ...]] = ()
    """Properties that count as fields."""

    def _names(self, shown: bool = False) -> list[str]:
        """Return the public fields, or only those that the repr shows."""
        public = (f for f in dataclasses.fields(self) if not f.name.startswith("_"))
        return [*(f.name for f in public if f.repr or not shown), *self._DERIVED]

    def to_dict(self) -> dict[str, Any]:
        """Return the fields as numbers, text and lists, ready for `json.dumps`."""
        return {name: plain(getattr(self, name)) for name in self._names()}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record) or type(other) is not type(self):
            return NotImplemented
        return self.to_dict() == other.to_dict()

    def _verdict(self) -> dict[str, Any]:
        """Return what a repr says before the fields."""
        return {}

    def _brief(self) -> dict[str, Any]:
        return self._verdict() | {name: getattr(self, name) for name in self._names(shown=True)}

    def __repr__(self) -> str:
        fields = [f"{name}={_shown(value)}" for name, value in self._brief().items()]
        return f"{type(self).__name__}({', '.join(fields)})"

    def _in_a_table(self) -> tuple[str, Any]:
        """Return a sentence, and a frame or a dict of columns. A batch has a row for each test."""
        brief = self._brief()
        shapes = {v.shape for v in brief.values() if isinstance(v, np.ndarray)}
        shape = shapes.pop() if len(shapes) == 1 else ()
        return type(self).__name__, {
            name: np.ravel(v) if getattr(v, "shape", None) == shape else [v] * math.prod(shape)
            for name, v in brief.items()
        }

    def _repr_html_(self) -> str:
        import html

        sentence, table = self._in_a_table()
        columns = [own for _, own in table.items()]
        count = len(columns[0]) if columns else 0
        rows = itertools.islice(zip(*columns, strict=True), _NOTEBOOK_ROWS)

        def line(tag: str, cells: Any) -> str:
            texts = map(_cell, cells)
            return f"<tr>{''.join(f'<{tag}>{html.escape(text)}</{tag}>' for text in texts)}</tr>"

        more = (
            f"<p>These are {_NOTEBOOK_ROWS} of {count:,} rows.</p>"
            if count > _NOTEBOOK_ROWS
            else ""
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(sentence)}</p><table>'
            f"<thead>{line('th', table)}</thead>"
            f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>{more}</div>"
        )
