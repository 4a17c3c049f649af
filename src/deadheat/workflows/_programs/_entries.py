"""From a request to its candidates, its runs, and the words that start each pair."""

import contextlib
import os
import re
import shlex
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from ..._base.words import listed, option
from ..._inputs import options
from . import _irace, _lists
from ._lists import Item
from ._request import Request
from ._template import Template

_TIMING_RUNS, _MOST_RUNS = 1000, 1_000_000
_MOST_CHECKED = 100_000


@dataclass
class Entries:
    """The candidates and the runs, by their unique names, in the order of the race."""

    candidates: dict[str, tuple[Template, dict[str, str]]]
    runs: dict[str, dict[str, str]]
    notes: list[str]
    prepare: Template | None

    def command(self, candidate: str, run: str, template: Template | None = None) -> list[str]:
        """Return the program and its arguments, or those of another template for that run."""
        own, values = self.candidates[candidate]
        return (template or own).fill(self.runs[run] | values)

    def words(self) -> Iterator[str]:
        """Go through all that may name a file. Of very many pairs, take each part once."""
        names, runs = list(self.candidates), list(self.runs)
        pairs: Iterable[tuple[str, str]] = product(names, runs)
        if len(names) * len(runs) > _MOST_CHECKED:
            pairs = chain(product(names, runs[:1]), product(names[:1], runs))
        filled = (self.command(*pair, each) for pair in pairs for each in {None, self.prepare})
        for word in set(chain.from_iterable(filled)):
            yield from {word, word.partition("=")[2], *re.split(r"[\s=@<>'\";|]+", word)}


def entries_of(request: Request) -> Entries:
    """Read the lists, and check all that can be checked before a program runs."""
    notes: list[str] = []
    reader = _for_irace if request.target_runner else _for_commands
    entrants, instances = reader(request, notes)
    if len(entrants) < 2:
        raise ValueError(
            "A race needs two candidates. Give several commands, each in quotes, or one command "
            f"and {option('candidates')}."
        )
    names = _unique([item.name for _, item in entrants])
    candidates = {n: (t, item.values) for n, (t, item) in zip(names, entrants, strict=True)}
    runs = _runs(request, instances)
    prepare = None if request.prepare is None else Template(request.prepare)
    entries, first = Entries(candidates, runs, notes, prepare), next(iter(runs))
    if prepare:
        prepare.check({*runs[first], *entrants[0][1].values})
    for template in filter(None, {prepare, *(own for own, _ in entrants)}):
        template.admit(item.values for item in (*instances, *(item for _, item in entrants)))
    commands = (entries.command(name, first, each) for name in names for each in {None, prepare})
    for program in sorted({(words or [""])[0] for words in commands}):
        check_program(program)
    return entries


def check_program(program: str) -> None:
    """Refuse a program that cannot be started."""
    if not (path := shutil.which(program)):
        raise ValueError(
            f"Cannot run {program!r}: it is not an executable file or on the PATH. A program "
            "in this folder needs ./ before its name."
        )
    # A program may be executable and not readable.
    with contextlib.suppress(PermissionError), open(path, "rb") as file:
        if os.name == "posix" and re.fullmatch(rb"#!.*\r\n", file.readline(512)):
            raise ValueError(
                f"Cannot run {program!r}: its lines end in CRLF, as on Windows. Save it with LF "
                "line ends, as dos2unix does."
            )


def _for_irace(
    request: Request, notes: list[str]
) -> tuple[list[tuple[Template, Item]], list[Item]]:
    if request.commands or request.candidates or request.candidates_file:
        raise ValueError(
            f"{option('target_runner')} takes {option('configurations')}, and no command or "
            f"{option('candidates')}."
        )
    if not (request.parameters and request.configurations):
        raise ValueError(
            f"{option('target_runner')} needs irace's {option('parameters')} and "
            f"{option('configurations')}."
        )
    instances = irace_instances(request)
    runner = os.path.abspath(request.target_runner or "")
    template = Template(f"{shlex.quote(runner)} {_irace.TEMPLATE}", escapes=False)
    bound = (
        "" if request.bound_max is None else np.format_float_positional(request.bound_max, trim="-")
    )
    found = _irace.configurations(request.configurations, request.parameters, notes)
    return [(template, Item(name, values | {"bound": bound})) for name, values in found], instances


def _for_commands(
    request: Request, notes: list[str]
) -> tuple[list[tuple[Template, Item]], list[Item]]:
    if request.parameters or request.configurations or request.bound_max is not None:
        raise ValueError(
            f"{option('parameters')}, {option('configurations')} and {option('bound_max')} need "
            f"{option('target_runner')}."
        )
    templates = [Template(text) for text in request.commands]
    wanted = {name for template in templates for name in template.names}
    candidates = _items("candidate", request.candidates, request.candidates_file, wanted)
    instances = listed_instances(request, wanted)
    if candidates and len(templates) != 1:
        raise ValueError(f"With {option('candidates')}, give exactly one command, in quotes.")
    ours, theirs = (set(items[0].values if items else ()) for items in (candidates, instances))
    if both := sorted(ours & theirs & wanted):
        raise ValueError(f"Candidates and instances both have a column {both[0]}. Rename one.")
    for kind, columns in ("candidates", ours), ("instances", theirs):
        if columns and not columns & wanted:
            placeholders = listed(f"{{{name}}}" for name in sorted(columns))
            raise ValueError(f"The command does not use the {kind}. Put {placeholders} in it.")
        if unused := sorted(columns - wanted):
            notes.append(f"The command does not use the {kind}' {listed(unused)}.")
    known = {*ours, *theirs, "seed", "number"}
    for template in templates:
        template.check(known)
    notes += [
        f"Nothing fills {{{name}}}, so it is passed as it is." for name in sorted(wanted - known)
    ]
    if candidates:
        return [(templates[0], item) for item in candidates], instances
    return [
        (t, Item(text, {})) for t, text in zip(templates, request.commands, strict=True)
    ], instances


def irace_instances(request: Request) -> list[Item]:
    """Return the instances of a target runner."""
    if request.instances:
        instances = [
            Item(text, {"instance": shlex.quote(text)})
            for text in _paths(request, request.instances)
        ]
    elif request.instances_file or request.instances_dir:
        instances = _irace.instances(request.instances_file, request.instances_dir)
    else:
        raise ValueError(
            f"{option('target_runner')} needs {option('instances_file')}, "
            f"{option('instances_dir')} or {option('instances')}."
        )
    return instances


def listed_instances(request: Request, wanted: set[str]) -> list[Item]:
    """Return the instances of a command with these placeholders."""
    instances = _items("instance", request.instances, request.instances_file, wanted)
    if request.instances_dir:
        instances = instances or _lists.plain("instance", _lists.files_in(request.instances_dir))
        if "instance" not in instances[0].values:
            raise ValueError(
                f"{option('instances_dir')} goes before {{instance}}, so name a column instance."
            )
        for item in instances:
            item.values["instance"] = _paths(request, [item.values["instance"]])[0]
    return instances


def _paths(request: Request, names: Sequence[str]) -> list[str]:
    return [os.path.join(request.instances_dir or "", name) for name in names]


def _items(kind: str, texts: Sequence[str], path: str | None, wanted: set[str]) -> list[Item]:
    return _lists.read(kind, path, wanted) if path else _lists.plain(kind, texts)


def _unique(names: list[str]) -> list[str]:
    """Tell repeats apart by a number."""
    taken, counts, unique = set(names), Counter[str](), []
    for name in names:
        counts[name] += 1
        if counts[name] > 1:
            while f"{name} ({counts[name]})" in taken:
                counts[name] += 1
            name = f"{name} ({counts[name]})"
        unique.append(name)
    return unique


def _runs(request: Request, instances: list[Item]) -> dict[str, dict[str, str]]:
    """Put the instances in a random order, or draw `runs` of them, and give each a seed."""
    rng, count = np.random.default_rng(request.seed), request.runs
    if count is None and not instances:
        if not request.only_commands:
            raise ValueError(
                f"Give {option('instances')}, or {option('runs')} for runs that differ only in "
                f"{{seed}}."
            )
        count = _TIMING_RUNS
    if count is None:
        order = rng.permutation(len(instances))
    else:
        count = options.whole(option("runs"), count, 1, _MOST_RUNS)
        order = rng.integers(len(instances), size=count) if instances else np.arange(count)
    seeds, runs = rng.choice(2**31 - 1, len(order), replace=False) + 1, {}
    for position, seed in zip(order.tolist(), seeds.tolist(), strict=True):
        name, values = instances[position] if instances else (f"run {position + 1}", {})
        runs[f"{name}, seed {seed}"] = {"seed": str(seed), "number": str(position + 1)} | values
    return runs
