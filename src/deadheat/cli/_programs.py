"""What `deadheat race` and `deadheat tune` share: flags for running programs, and their outputs."""

import argparse
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

_PICTURES = ".png", ".pdf", ".svg"


def add_list_flags(group: Any, kinds: Sequence[str]) -> Any:
    """Add the flags that list these kinds of item. Return the function that adds more."""
    for kind in kinds:
        add = group.add_mutually_exclusive_group().add_argument
        add(
            f"--{kind}",
            nargs="+",
            action="extend",
            default=[],
            metavar="TEXT",
            help=f"for {{{kind[:-1]}}}",
        )
        add(f"--{kind}-file", metavar="FILE", help="one a line, or a .csv or .tsv with a header")
    add = group.add_argument
    add("--instances-dir", metavar="DIR", help="where the instances are; alone, all its files")
    return add


def add_scoring_flags(parser: argparse.ArgumentParser) -> Any:
    """Add the flags that score a run. Return the function that adds more."""
    add = parser.add_argument_group("scoring").add_argument
    add("--score", choices=("output", "time", "cpu"), help="the last number printed, or seconds")
    for name, higher in ("lower", False), ("higher", True):
        add(f"--{name}-is-better", dest="greater_is_better", action="store_const", const=higher)
    add("--timeout", type=float, metavar="SECONDS", help="end a run, which then counts as failed")
    add("--penalty", type=float, metavar="SCORE", help="the score of a run that fails")
    add("--ok-status", type=int, nargs="+", default=[0], metavar="N", help="of a run (default: 0)")
    return add


def check_destinations(a: argparse.Namespace) -> list[str]:
    """Return the files to write. Raise now whatever would stop that after many runs."""
    from .._base.extras import require
    from ..report._files import check_destination

    for path in a.report:
        check_destination(path)
    if a.plot:
        require("matplotlib", "plot")
        if Path(a.plot).suffix.lower() not in _PICTURES:
            raise ValueError("--plot needs a .png, .pdf or .svg file.")
    outputs = [*a.report, *filter(None, [a.plot])]
    resolved = (Path(path).expanduser().resolve() for path in outputs)
    if a.journal and Path(a.journal).resolve() in resolved:
        raise ValueError(f"A report would replace the journal {a.journal}. Choose another name.")
    return outputs


def save_plot(result: Any, path: str | None) -> None:
    """Draw a result into a file, if one is named."""
    if not path:
        return
    from matplotlib.figure import Figure

    from ..report._files import write_atomically

    figure = Figure(figsize=(6.4, 4.0), layout="constrained")
    result.plot(figure.subplots())
    figure.savefig(drawn := io.BytesIO(), dpi=150, format=Path(path).suffix[1:].lower())
    write_atomically(path, drawn.getvalue())
