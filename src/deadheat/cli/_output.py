"""What the commands share: their common flags, their printing, and the progress display."""

import argparse
import json
import secrets
import shlex
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, TypeAlias

from .._base.progress import Progress, bar
from ..report._document import Document
from ._process import reader_may_leave

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"

_QUIET_SECONDS = 0.7
_STATUS = {"fail": 1, "inconclusive": 3}
_FLAGS = {"only_datasets": "only_dataset", "rng": "seed"}


def as_flag(name: str, value: object) -> str:
    """Spell one of the library's arguments as the command's flag."""
    if name == "greater_is_better" and isinstance(value, bool):
        return f"--{'higher' if value else 'lower'}-is-better"
    flag = f"--{_FLAGS.get(name, name).replace('_', '-')}"
    if isinstance(value, list):
        once = name not in ("exclude", "keep", "lower_is_better_for", "higher_is_better_for")
        return " ".join(as_flag(name, own) for own in ([",".join(value)] if once else value))
    if value is None or value is True:
        return flag
    if value is False:
        return f"--no-{flag[2:]}"
    gap = "=" if str(value).startswith("-") else " "
    return f"{flag}{gap}{'NAME' if value is ... else shlex.quote(str(value))}"


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 up, not {text!r}")
    return int(text)


def rope(text: str) -> float | str:
    """Check a rope, and return it as the library takes it: a number, or a percentage as text."""
    from .._inputs import options

    try:
        options.rope(value := text if text.endswith("%") else float(text))
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(
            "must be a number from 0 up in the scores' own unit, such as 0.01, or a percentage "
            f"such as 5%, not {text!r}"
        ) from None
    return value


def add_reading_flags(
    parser: argparse.ArgumentParser,
    flags: dict[str, tuple[str, str]],
    repeated: dict[str, tuple[str, str]] | None = None,
) -> None:
    """Add a flag that takes text for each `name: (metavar, help)`. The `repeated` give lists."""
    group = parser.add_argument_group("reading, where detection is not enough")
    for name, (metavar, text) in flags.items():
        group.add_argument(f"--{name}", metavar=metavar, help=text)
    for name, (metavar, text) in (repeated or {}).items():
        flag, text = f"--{name.replace('_', '-')}", f"{text}; may be repeated"
        group.add_argument(flag, action="append", default=[], metavar=metavar, help=text)


def add_execution_flags(parser: argparse.ArgumentParser) -> None:
    """Add --workers and --backend."""
    add = parser.add_argument_group("running").add_argument
    add("--workers", type=int, metavar="N", help="the most threads to use (default: every core)")
    add("--backend", choices=("auto", "numpy", "numba"), default="auto", help="default: auto")


def add_output_flags(
    parser: argparse.ArgumentParser, seed: int | None = None
) -> "argparse._ArgumentGroup":
    """Add --seed, which is drawn if it has no default, --json, and --report, which is a list."""
    group = parser.add_argument_group("output")
    group.add_argument(
        "--seed",
        type=_seed,
        default=secrets.randbelow(10**9) if seed is None else seed,
        metavar="N",
        help="makes the run repeatable (default: "
        f"{'draw one, and report it' if seed is None else seed})",
    )
    group.add_argument("--json", action="store_true", help="print JSON in place of text")
    group.add_argument(
        "--report",
        action="append",
        default=[],
        metavar="FILE",
        help="also write a report: .md, .tex, .csv, .html or .txt; may be repeated",
    )
    return group


def gate_status(outcomes: Iterable[str]) -> int:
    """Return the exit status of some gates. A failure outweighs an open question."""
    return min((_STATUS[outcome] for outcome in outcomes if outcome != "pass"), default=0)


def print_json(data: dict[str, Any]) -> None:
    """Print strict JSON, in ASCII so that it survives any terminal."""
    with reader_may_leave():
        print(json.dumps(data, indent=2, allow_nan=False))


def print_document(document: Document) -> None:
    """Print a document's text and tables."""
    from ..report._terminal import show

    with reader_may_leave():
        show(document)


def progress() -> AbstractContextManager[Progress]:
    """Show progress on standard error, if that is a terminal and the work is not over at once."""
    return bar(sys.stderr.isatty(), after=_QUIET_SECONDS)
