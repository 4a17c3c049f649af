"""The `deadheat` command.

Each command is a module with `register(commands) -> ArgumentParser`, which adds its parser, and
`run(arguments) -> int`, which returns 0, or 1 for a failed gate. `run` raises ValueError or OSError
for bad input, and imports what is heavy itself, so that `--help` is quick.
"""

import argparse as _argparse
import contextvars as _contextvars
import sys as _sys
from collections.abc import Sequence as _Sequence

from .. import __version__
from .._base import words as _words
from . import _calibrate, _compare, _output, _process, _race, _read, _screen, _tune

__all__ = ["main"]


def _parser() -> _argparse.ArgumentParser:
    parser = _argparse.ArgumentParser(
        prog="deadheat",
        description="Is A really better than B, or is it a dead heat?",
        epilog="Exit status: 0, 1 for a failed gate, 2 for bad input, 3 for an open gate.",
    )
    parser.add_argument("--version", action="version", version=f"deadheat {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _compare, _read, _race, _tune, _screen, _calibrate:
        module.register(commands).set_defaults(_run=module.run)
    return parser


def main(argv: _Sequence[str] | None = None) -> int:
    """Run the command with these arguments, by default the process's, and return its status."""

    def command() -> int:
        _words.spelling.set(_output.as_flag)
        arguments = _parser().parse_args(list(_sys.argv[1:] if argv is None else argv) or ["-h"])
        return int(arguments._run(arguments))

    return _contextvars.copy_context().run(_process.guarded, command)
