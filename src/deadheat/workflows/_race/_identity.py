"""Users' candidates and instances as text: for people, for breaking ties, and for a journal.

A journal spells out numbers, text, paths, lists, sets and dicts at any depth. An array or a frame
is its shape and a digest. An estimator is its class and the parameters that are not defaults, with
a digest of its state if it is fitted. A function is its name, its defaults and its closure, and
for a lambda a digest of its code. Any other object is its class and what `pickle` would store, and
the race warns of parts that it cannot read. Long text is cut and ends in a digest, and a list of
over 10,000 items is stored as one digest.
"""

import contextlib
import functools
import hashlib
import inspect
import re
import sys
import types
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

import numpy as np

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_PLAIN = type(None), str, bytes, int, float, complex, range, PurePath, np.number, np.bool_
_MOST_PARTS, _DEEPEST = 1000, 12
_LONGEST = 400
_ROUTINES = types.BuiltinFunctionType, types.MethodType


def describe(value: object) -> str:
    """Return text as it is, and anything else as its repr on one line, without addresses."""
    return value if isinstance(value, str) else " ".join(ADDRESS.sub("", repr(value)).split())


def label(value: object) -> str:
    """Return a short text that names a value."""
    text = describe(value)
    return text if len(text) <= 60 else f"{text[:59]}…"


def given_names(argument: str, names: Any, count: int) -> list[str] | None:
    """Check the names that a user gives to so many items."""
    if names is None:
        return None
    found = [] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if len(found) != count or not all(isinstance(name, str) for name in found):
        raise ValueError(f"{argument} must be a list of {count:,} strings, one for each, in order.")
    repeated, times = Counter(found).most_common(1)[0]
    if times > 1:
        raise ValueError(f"{argument} has {label(repeated)!r} {times} times. Make each differ.")
    return [str(name) for name in found]


def fingerprint(data: bytes | str) -> str:
    """Return a short digest."""
    raw = data if isinstance(data, bytes) else data.encode(errors="backslashreplace")
    return hashlib.sha256(raw).hexdigest()[:32]


def tie_key(value: object) -> str:
    """Order plain data by their contents. Other objects are not looked into, and come last."""
    parts: list[tuple[Any, int]] = [(value, 0)]
    for part, depth in parts:
        if type(part) in (list, tuple, set, frozenset, dict):
            if len(parts) + len(part) > _MOST_PARTS or depth > _DEEPEST:
                return "~"
            parts += [(item, depth + 1) for item in (part.items() if type(part) is dict else part)]
        elif not isinstance(part, _PLAIN):
            return "~"
    return _plain_digest(value)


def _plain_digest(value: Any) -> str:
    if isinstance(value, list | tuple):
        parts = ["sequence", *map(_plain_digest, value)]
    elif isinstance(value, set | frozenset | dict):
        items = value.items() if isinstance(value, dict) else value
        parts = ["unordered", *sorted(map(_plain_digest, items))]
    else:
        parts = [repr(value.item() if isinstance(value, np.generic) else value)]
    return fingerprint("".join(f"{part}\0" for part in parts))


def _qualified(value: Any, public: bool = False) -> str:
    """Name a class or a function. Libraries move classes among modules that are not `public`."""
    module = getattr(value, "__module__", None) or ""
    path = [] if module in ("builtins", "__main__", "__mp_main__") else module.split(".")
    kept = [part for part in path if part and not (public and part.startswith("_"))]
    return ".".join([*kept, value.__qualname__])


class Speller:
    """Writes values out at any depth, in text that every process agrees on.

    Text that grows long keeps its start and gains a digest.
    """

    def __init__(self) -> None:
        self.opaque: set[str] = set()
        """The types whose contents could not be read."""
        self._done: dict[int, tuple[object, str]] = {}
        self._open: dict[int, int] = {}

    def __call__(self, value: Any) -> str:
        """Spell one value."""
        if isinstance(value, np.generic) and not isinstance(value.item(), np.generic):
            value = value.item()
        if value is None or isinstance(value, str | bytes | int | float | complex | range):
            return self._short(repr(value))
        if id(value) in self._open:
            return f"<{len(self._open) - self._open[id(value)]} up>"
        if id(value) not in self._done:
            self._open[id(value)] = len(self._open)
            # Holding on to the value keeps its id from being used again.
            self._done[id(value)] = value, self._short(self._spell(value))
            del self._open[id(value)]
        return self._done[id(value)][1]

    @staticmethod
    def _short(text: str) -> str:
        return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 40]}… #{fingerprint(text)}"

    def _call(self, name: str, values: Iterable[Any], named: Mapping[str, Any]) -> str:
        parts = [*map(self, values), *(f"{key}={self(named[key])}" for key in sorted(named))]
        return f"{name}({', '.join(parts)})"

    def _spell(self, value: Any) -> str:
        kind, pandas = type(value), sys.modules.get("pandas")
        if isinstance(value, PurePath):
            return f"Path({value.as_posix()!r})"
        if kind in (list, tuple):
            return f"[{', '.join(map(self, value))}]"
        if kind in (set, frozenset):
            return f"{{{', '.join(sorted(map(self, value)))}}}"
        if kind is dict:
            return f"{{{', '.join(sorted(f'{self(k)}: {self(v)}' for k, v in value.items()))}}}"
        if kind is np.ndarray or isinstance(value, np.generic | np.memmap):
            if value.dtype.hasobject or value.size <= 16:
                return f"array({self(value.tolist())}, {value.dtype})"
            return f"array({value.shape}, {value.dtype}, #{fingerprint(value.tobytes())})"
        if pandas and isinstance(value, pandas.DataFrame | pandas.Series):
            return self._call(kind.__name__, map(np.asarray, (*value.axes, value)), {})
        if isinstance(value, types.ModuleType):
            return f"module {value.__name__}"
        if isinstance(value, type) and "<locals>" not in value.__qualname__:
            return _qualified(value, hasattr(value, "get_params"))
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k[0] != "_" or k == "__call__"}
            return self._call(_qualified(value), (), members)
        if isinstance(value, types.FunctionType):
            return self._function(value)
        if isinstance(value, _ROUTINES):
            return f"{self(value.__self__)}.{value.__name__}".removeprefix("module ")
        if isinstance(value, functools.partial):
            return self._call("partial", (value.func, *value.args), value.keywords)
        if callable(getattr(kind, "get_params", None)):
            with contextlib.suppress(AttributeError, TypeError, ValueError):  # another kind of it
                return self._estimator(value)
        return self._object(value)

    def _function(self, function: types.FunctionType) -> str:
        """Spell a function by its name, defaults and closure, and a lambda by its code too."""
        code, held = function.__code__, dict(function.__kwdefaults__ or {})
        arguments = reversed(code.co_varnames[: code.co_argcount])
        held |= zip(arguments, reversed(function.__defaults__ or ()), strict=False)
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if cell != types.CellType():
                held[name] = cell.cell_contents
        name = _qualified(function)
        if function.__name__ == "<lambda>":
            name += f" #{fingerprint(self._code(code))}"
        return self._call(name, (), held) if held else name

    def _code(self, code: types.CodeType) -> str:
        constants = (self._code(c) if inspect.iscode(c) else self(c) for c in code.co_consts)
        return f"{code.co_code.hex()} {code.co_names} {list(constants)}"

    def _estimator(self, estimator: Any) -> str:
        """Spell an estimator by the parameters that are not defaults, since upgrades add others."""
        kind, every = type(estimator), estimator.get_params
        given = every(deep=False) if "deep" in inspect.signature(every).parameters else every()
        defaults = {name: p.default for name, p in inspect.signature(kind).parameters.items()}
        named = {
            name: value
            for name, value in given.items()
            if name not in defaults or self(value) != self(defaults[name])
        }
        state = {k: v for k, v in getattr(estimator, "__dict__", {}).items() if k not in given}
        fitted = getattr(estimator, "__sklearn_is_fitted__", None)
        if any(name.endswith("_") and name[0] != "_" for name in state) or (fitted and fitted()):
            named["fitted"] = fingerprint(self(state))
        return self._call(_qualified(kind, public=True), (), named)

    def _object(self, value: Any) -> str:
        """Spell an object by what pickle would store of it."""
        name = _qualified(type(value))
        try:
            reduced: Any = value.__reduce_ex__(4)
        except Exception:  # Users' objects can raise anything.
            self.opaque.add(name)
            return self._call(ADDRESS.sub("", repr(value)), (), getattr(value, "__dict__", {}))
        if isinstance(reduced, str):
            return f"{name} {reduced}"
        arguments, state, items = reduced[1], [*reduced, None][2], reduced[3:]
        parts = [part for part in arguments if part is not type(value) or "<locals>" in name]
        parts += [list(part) for part in items if isinstance(part, Iterator)]
        if type(state) is dict and all(isinstance(key, str) for key in state):
            return self._call(name, parts, state)
        return self._call(name, parts if state is None else [*parts, state], {})


def spell(value: object) -> str:
    """Spell one value out, as a journal does."""
    return Speller()(value)
