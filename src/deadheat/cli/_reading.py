"""The flags that say how to read result files."""

import argparse
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from . import _output
from ._process import say

if TYPE_CHECKING:
    from ..tables import ReadError, Results

T = TypeVar("T")
_READING = {
    "layout": ("NAME", "long, wide, transposed, per-algorithm, or a tool such as amlb or rliable"),
    "algorithm": ("COLUMN", "the column that names the algorithms"),
    "dataset": ("COLUMN", "the column that names the data sets"),
    "run": ("COLUMN", "the column that numbers the repetitions"),
    "fold": ("COLUMN", "the column that numbers the folds"),
    "cluster": ("COLUMN", "the column that groups related questions or data sets"),
    "columns": ("A,B,...", "the columns of a wide table that hold scores"),
    "sheet": ("NAME", "the sheet of a workbook"),
    "table": ("N", "the table of a Markdown or LaTeX page, from 1, or all"),
    "decimal": ("MARK", "the decimal mark: . or ,"),
    "encoding": ("NAME", "the text encoding, such as cp1250"),
}
FILE_FLAGS = {name: _READING[name] for name in ("sheet", "decimal", "encoding")}
"""Those that any table needs, whatever it holds."""
_REPEATED = {
    "metric": ("NAME", "the metric, or the column of scores"),
    "exclude": ("NAME", "leave out this column, or the rows with this label"),
    "keep": ("NAME", "read this column or row as scores, whatever it looks like"),
    "lower_is_better_for": ("GROUP", "lower is better on a data set, or where COLUMN=VALUE"),
    "higher_is_better_for": ("GROUP", "higher is better on a data set, or where COLUMN=VALUE"),
}


class _Expand(argparse.Action):
    """Expand wildcards at once, so that no report can replace a file that one stands for."""

    def __call__(self, parser: object, namespace: object, values: Any, flag: object = None) -> None:
        from ..tables import _expanded

        setattr(namespace, self.dest, [path for value in values for path in _expanded(value)])


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the files, and a flag for each argument of `read_results`."""
    kinds = "CSV, Excel, Parquet, JSON, Markdown, LaTeX, a tool's own output, or -"
    parser.add_argument("files", nargs="+", metavar="FILE", action=_Expand, help=kinds)
    _output.add_reading_flags(parser, _READING, _REPEATED)


def add_direction_flags(group: "argparse._ArgumentGroup") -> None:
    """Add the flags that set `greater_is_better`."""
    direction = group.add_mutually_exclusive_group()
    for word, greater in ("lower", False), ("higher", True):
        direction.add_argument(
            f"--{word}-is-better",
            dest="greater_is_better",
            action="store_const",
            const=greater,
            help=f"{word} scores are better (default: as the metric says)",
        )


def given(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the flags on reading as the arguments of `read_results`."""
    options = {key: getattr(arguments, key) for key in (*_READING, *_REPEATED)}
    return options | {"metric": next(iter(arguments.metric), None)}


def read(arguments: argparse.Namespace, metric: str | None = None) -> "Results":
    """Read the files as the flags say, for this one of the metrics or for the only one."""
    from ..tables import read_results

    if metric is None and len(set(arguments.metric)) > 1:
        raise ValueError("This command reads one metric at a time. Pass --metric once.")
    options = given(arguments)
    options["metric"] = metric or options["metric"]
    return read_results(*arguments.files, **options)


def asking(arguments: argparse.Namespace, work: Callable[[], T]) -> T:
    """Do work that reads the files. On a terminal, let the user answer its questions."""
    from ..tables import ReadError

    while True:
        try:
            return work()
        except ReadError as question:
            # A pipe cannot be read again, and several metrics would each need their own answer.
            again = all(os.path.isfile(os.path.expanduser(name)) for name in arguments.files)
            terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
            if not (question.choices and terminal and again) or len(set(arguments.metric)) > 1:
                raise
            for name, value in _picked(question).items():
                repeated = name in _REPEATED and not isinstance(value, list)
                setattr(arguments, name, [value] if repeated else value)


def _picked(question: "ReadError") -> dict[str, Any]:
    say(question)
    numbers = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    while True:
        print(
            f"Which reading? 1 to {len(numbers)}, or Enter to stop: ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        if not (answer := sys.stdin.readline().strip()):
            raise ValueError("No reading was chosen.")
        if choice := numbers.get(answer):
            say(f"next time, use {' '.join(_output.as_flag(*each) for each in choice.items())}")
            return choice
