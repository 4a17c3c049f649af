"""A race's scores in a JSON Lines file: a header, then one line an evaluation."""

import json
import math
import os
import sys
import time
import warnings
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from io import FileIO
from typing import Any, NamedTuple, TypeAlias

from ..._stored import journals
from ._identity import Speller, fingerprint

Key: TypeAlias = tuple[int, int]
"""The positions of a candidate and an instance."""
Outcome: TypeAlias = float | str
"""A finite score, or the cause of a failure."""

_MOST_LISTED = 10_000
_ARGUMENTS = {"candidates": "names", "instances": "instance_names"}
_SYNC_SECONDS = 1.0
_INTACT = "It was left as it is."
_open_files: "weakref.WeakSet[FileIO]" = weakref.WeakSet()


def _close_inherited() -> None:
    """Keep a forked worker from holding the lock after its parent is killed."""
    for file in list(_open_files):
        file.close()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_close_inherited)


def _parse(line: bytes) -> Any:
    try:
        return json.loads(line)
    except ValueError:
        return None


class Roster(NamedTuple):
    """The candidates or the instances, and the names that the user gave them."""

    items: Sequence[Any]
    names: list[str] | None


class Header:
    """A journal's first line. `cautions` says where a match with it proves less than it should."""

    KIND, VERSION = "race", 2

    def __init__(self, candidates: Roster, instances: Roster, settings: dict[str, Any]) -> None:
        self._rosters = {"candidates": candidates, "instances": instances}
        self._settings = settings
        self.sizes = len(candidates.items), len(instances.items)
        self.cautions: list[str] = []
        entries = {kind: self._entry(kind) for kind in self._rosters}
        self.data = {
            "format": f"deadheat {self.KIND} journal",
            "version": self.VERSION,
            **settings,
            **entries,
        }

    def objection(self, found: Any) -> str | None:
        """Say why a file that begins with `found` is not this race's journal."""
        if not isinstance(found, dict) or found.get("format") != self.data["format"]:
            return f"is not a {self.KIND} journal"
        if (version := found.get("version")) not in (1, self.VERSION):
            return f"has format version {version!r}; this deadheat reads up to {self.VERSION}"
        if version == self.VERSION:
            differing = list(self._named(found))
        else:
            items = {kind: roster.items for kind, roster in self._rosters.items()}
            differing, self.cautions = journals.match_version_1(found, items)
        settings = dict.fromkeys([*self._settings, *found.keys() - self.data.keys()])
        differing += [
            f"{key} ({found.get(key)!r} there, {self._settings.get(key)!r} here)"
            for key in settings
            if found.get(key) != self._settings.get(key)
        ]
        if differing:
            return f"belongs to another {self.KIND}, with other {' and '.join(differing)}"
        return None

    def _entry(self, kind: str) -> dict[str, Any]:
        (items, names), spell = self._rosters[kind], Speller()
        if names is None and isinstance(items, range):
            return {"count": len(items), "range": [items.start, items.stop, items.step]}
        remedy = f"Pass {_ARGUMENTS[kind]}=, and the journal goes by those"
        try:
            names = names or [spell(item) for item in items]
        except RecursionError:
            raise ValueError(f"The {kind} are nested too deeply to record. {remedy}.") from None
        if spell.opaque:
            self.cautions.append(
                f"cannot see into the {kind}' {' and '.join(sorted(spell.opaque))}, so it would "
                f"not notice a change there. {remedy}"
            )
        if len(names) > _MOST_LISTED:
            return {"count": len(names), "digest": fingerprint(repr(names))}
        return {"count": len(names), "names": names}

    def _named(self, found: dict[str, Any]) -> Iterator[str]:
        for kind in self._rosters:
            theirs, ours = found.get(kind), self.data[kind]
            if theirs == ours:
                continue
            theirs = theirs if isinstance(theirs, dict) else {}
            listed = theirs.get("names")
            pairs = zip(
                listed if isinstance(listed, list) else (), ours.get("names", ()), strict=False
            )
            changes = [
                f"position {k} is {a} there, {b} here" for k, (a, b) in enumerate(pairs) if a != b
            ]
            if theirs.get("count") != ours["count"]:
                changes = [f"{theirs.get('count')} there, {ours['count']} here"]
            yield f"{kind} ({changes[0]})" if changes else kind


class JournalFile(ABC):
    """An open, locked journal, whose lines a subclass reads."""

    def __init__(self, path: str | os.PathLike[str], header: Header) -> None:
        if not isinstance(path, str | os.PathLike):
            raise TypeError(f"journal must be a path, not {path!r}.")
        self._name = f"The journal {os.fspath(path)!r}"
        if os.path.exists(path) and not os.path.isfile(path):
            raise ValueError(f"{self._name} is not a regular file. Pass another path.")
        self._synced = time.monotonic()
        self._file = FileIO(path, "a+")
        _open_files.add(self._file)
        try:
            self._lock()
            self._resume(header)
            for caution in header.cautions:
                self._warn(caution)
        except BaseException:
            self._file.close()
            raise

    def add_line(self, line: str) -> None:
        """Hand one line to the system at once, and to the disk about once a second."""
        self._write(f"{line}\n".encode())
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file)
            self._synced = time.monotonic()

    def close(self) -> None:
        """Write through to the disk and release the lock."""
        if not self._file.closed:
            with self._file:
                os.fsync(self._file)

    def _warn(self, caution: str) -> None:
        warnings.warn(f"{self._name} {caution}.", stacklevel=6)

    def _lock(self) -> None:
        from filelock import lock_descriptor

        try:
            free = lock_descriptor(self._file.fileno(), blocking=False)
        except OSError as error:
            self._warn(f"cannot be locked here ({error}). Let only one race use it at a time")
            return
        if not free:
            raise BlockingIOError(
                f"{self._name} is in use by another race. {_INTACT} Wait for that race, close it, "
                "or pass another path."
            )

    def _write(self, data: bytes) -> None:
        done = 0
        try:
            while done < len(data):
                done += self._file.write(data[done:])
        except OSError as error:
            # Half a line would spoil the next one, if the caller frees some space and goes on.
            self._file.truncate(self._file.seek(0, os.SEEK_END) - done)
            raise type(error)(
                f"{self._name} cannot be written: {error.strerror or error}. It keeps the scores "
                "so far, so make room for it and start the same race again."
            ) from error

    def _resume(self, header: Header) -> None:
        """Check the whole file before changing any of it."""
        self._file.seek(0)
        content, first = self._file.readall(), json.dumps(header.data).encode() + b"\n"
        if first.startswith(content):
            self._write(first[len(content) :])
            return
        lines = content.split(b"\n")
        if problem := header.objection(_parse(lines[0])):
            raise ValueError(f"{self._name} {problem}. {_INTACT} Pass another path.")
        for number, line in enumerate(lines[1:-1], 2):
            if line.strip() and not self._read(_parse(line)):
                raise ValueError(
                    f"{self._name} is damaged at line {number}. {_INTACT} Delete that line to "
                    "evaluate it again, or pass another path."
                )
        if len(lines) == 1 or self._read(_parse(lines[-1])):
            self._write(b"\n")
        elif lines[-1]:
            self._file.truncate(len(content) - len(lines[-1]))

    @abstractmethod
    def _read(self, entry: Any) -> bool:
        """Take what a line holds, or say that it is no record."""


class Journal(JournalFile):
    """A race's journal. `recorded` holds what earlier runs wrote, by position."""

    def __init__(self, path: str | os.PathLike[str], header: Header) -> None:
        self.recorded: dict[Key, Outcome] = {}
        self._sizes = header.sizes
        super().__init__(path, header)

    def append(self, candidate: int, instance: int, outcome: Outcome) -> None:
        """Record one evaluation."""
        value = (
            f'"error":{json.dumps(outcome)}' if isinstance(outcome, str) else f'"score":{outcome}'
        )
        self.add_line(f'{{"candidate":{candidate},"instance":{instance},{value}}}')

    def _read(self, entry: Any) -> bool:
        if not isinstance(entry, dict):
            return False
        key: Any = entry.get("candidate"), entry.get("instance")
        if not all(
            type(at) is int and 0 <= at < size for at, size in zip(key, self._sizes, strict=True)
        ):
            return False
        score, error = entry.get("score"), entry.get("error")
        if isinstance(score, int | float) and math.isfinite(score):
            self.recorded.setdefault(key, float(score))
        elif isinstance(error, str):
            self.recorded.setdefault(key, error)
        else:
            return False
        return True
