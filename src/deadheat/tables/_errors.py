"""The one error of reading, the size limits, and the phrases that messages share."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from .._base import words

MAX_BYTES = 512 * 2**20
MAX_CELLS = 25_000_000
SMALLER = "Keep only the columns and rows to compare, or save samples as a .npy file"
PLAIN = (
    "Save a plain table with a header: a row for each score, under 'algorithm', 'dataset' and the "
    "metric's name"
)
Arguments = dict[str, Any]
"""Some of those of `read_results`."""


class ReadError(ValueError):
    """A source cannot be read, or can be read in several ways. The message says where and why.

    Attributes
    ----------
    choices : tuple of dict
        If the error is a question, the arguments of `read_results` for each possible reading, the
        likeliest first. Otherwise it is empty.
    outcomes : tuple of str
        What each choice gives.
    """

    __module__ = "deadheat.tables"
    choices: tuple[Arguments, ...] = ()
    outcomes: tuple[str, ...] = ()

    @classmethod
    def _asking(
        cls, cause: str, readings: Iterable[tuple[Arguments, str]], more: Iterable[str] = ()
    ) -> Self:
        choices, outcomes = zip(*readings, strict=True)
        lines = [f"{cause}. Choose a reading:"]
        for number, (choice, outcome) in enumerate(zip(choices, outcomes, strict=True), 1):
            lines += [f"  {number}. {spelt(choice)}", f"     {outcome}"]
        error = cls("\n".join([*lines, *more]))
        error.choices, error.outcomes = choices, outcomes
        return error


class OpenQuestionError(ReadError):
    """A question whose `answers` have not been tried yet. Each may lead to another question."""

    def __init__(self, cause: str, answers: Iterable[Arguments] = ()) -> None:
        self.cause, self.answers = cause, list(answers)
        shown = "; or ".join(map(spelt, self.answers[:30]))
        super().__init__(f"{cause}. Use {shown}." if shown else f"{cause}.")


def option(name: str, value: object = ...) -> str:
    """Spell an option as the caller would, with this value or with any."""
    return words.option(name, value)


def spelt(arguments: Mapping[str, Any]) -> str:
    """Spell several options as the caller would."""
    every = [option(name, value) for name, value in arguments.items()]
    return (" " if every[0].startswith("-") else ", ").join(every)


def quoted(text: str) -> str:
    """Quote a user's text, short and free of control characters."""
    return repr(text if len(text) <= 80 else f"{text[:77]}...")


def quoted_list(names: Iterable[str], most: int = 12) -> str:
    """Quote the first few names, and count the rest."""
    every = list(names)
    shown = ", ".join(map(quoted, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"
