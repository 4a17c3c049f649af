"""Wording that error messages and reports share."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar


def counted(count: int, noun: str) -> str:
    """Write a number with its noun, such as "1 pair" or "2 pairs"."""
    return f"{count:,} {noun}" + "s" * (count != 1)


def listed(names: Iterable[str], most: int = 8) -> str:
    """Join the first few names as a sentence would, and count the rest."""
    every = list(names)
    if len(every) > most:
        every[most:] = [f"{len(every) - most:,} more"]
    return " and ".join([", ".join(every[:-1]), every[-1]] if len(every) > 1 else every)


def probability(p: float) -> str:
    """Round to three places, but never to certainty."""
    return "above 0.999" if p > 0.9995 else "below 0.001" if p < 0.0005 else f"{p:.3f}"


def percent(share: float) -> str:
    """Write a relative rope."""
    return f"{100 * share:.6g}%"


def _as_argument(name: str, value: object) -> str:
    return name if value is None else f"{name}={'...' if value is ... else value!r}"


spelling: ContextVar[Callable[[str, object], str]] = ContextVar("spelling", default=_as_argument)
"""How the caller writes an option. The command sets this to its flags."""


def option(name: str, value: object = None) -> str:
    """Write an argument as the caller would: bare, with a value, or with `...` for any value."""
    return spelling.get()(name, value)
