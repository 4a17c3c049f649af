"""The flags that give each metric its own setting, and the file of reference scores."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .._base.words import listed
from . import _output


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _missing(text: str) -> float | str:
    if text in ("omit", "worst", "common"):
        return text
    if not math.isfinite(score := _number(text)):
        raise argparse.ArgumentTypeError(
            f"must be omit, worst, common or a finite number, not {text!r}"
        )
    return score


def _direction(text: str) -> bool:
    if text not in ("higher", "lower"):
        raise argparse.ArgumentTypeError(f"must be METRIC=higher or METRIC=lower, not {text!r}")
    return text == "higher"


def _for_a_metric(parse: Callable[[str], Any]) -> Callable[[str], tuple[str, Any]]:
    """Let a value have `METRIC=` before it."""
    return lambda text: (text.rpartition("=")[0], parse(text.rpartition("=")[2]))


rope, missing, direction = map(_for_a_metric, (_output.rope, _missing, _direction))


def rope_for(text: str) -> tuple[str, Any]:
    """Read `PATTERN=R`."""
    if not text.rpartition("=")[0]:
        raise argparse.ArgumentTypeError(f"must be PATTERN=R, such as io=30%, not {text!r}")
    return rope(text)


def spread(flag: str, given: list[tuple[str, Any]], metrics: list[str], default: Any) -> list[Any]:
    """Return a flag's value for each metric, or one value if none is named. `...` is no default."""
    named, bare = {name: v for name, v in given if name}, [v for name, v in given if not name]
    if unknown := [name for name in named if name not in metrics]:
        raise ValueError(f"{flag} names {listed(unknown)}. Add --metric {unknown[0]}, or mend it.")
    if len(metrics) > 1 and len(bare) > 1:
        if named or len(bare) != len(metrics):
            raise ValueError(
                f"There are {len(bare)} of {flag} for {len(metrics)} metrics. Name the metric of "
                f"each, as in {flag} {metrics[0]}=VALUE."
            )
        return bare
    values = [named.get(metric, bare[-1] if bare else default) for metric in metrics or [""]]
    if ... in values:
        lacking = metrics[values.index(...)]
        raise ValueError(f"{lacking} has no value of {flag}. Add {flag} {lacking}=VALUE.")
    return values


def references(arguments: argparse.Namespace) -> str | dict[str, tuple[float, float]] | None:
    """Return "range", or read the file of a poor and a good score for each data set."""
    from ..tables import _read_references

    if (path := arguments.normalize) in (None, "range"):
        return None if path is None else "range"
    if not Path(path).expanduser().is_file():
        raise ValueError(f"--normalize takes range, or a file of scores. There is no file {path}.")
    return _read_references(path, decimal=arguments.decimal, encoding=arguments.encoding)
