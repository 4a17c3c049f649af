"""The instances of irace, and the arguments and the output of its target runners."""

import os
import shlex

from .._space import lines, read_configurations, read_parameters, switches
from . import _lists
from ._lists import Item

TEMPLATE = "{configuration} {number} {seed} {instance...} {bound...} {switches...}"
"""What follows the runner's name."""
REJECTIONS = "printed inf", "printed -inf"
"""irace drops a configuration whose cost is infinite at once."""


def configurations(path: str, parameters_path: str, notes: list[str]) -> list[Item]:
    """Read a file of configurations, and spell each as the switches that irace would pass."""
    space = read_parameters(parameters_path)
    rows = read_configurations(path, space, notes)
    texts = (switches(space, space.configuration(row)) for row in rows)
    return [
        Item(f"{position}: {text}", {"configuration": str(position), "switches": text})
        for position, text in enumerate(texts, 1)
    ]


def instances(path: str | None, folder: str | None) -> list[Item]:
    """Read a file of instances, whose lines may hold further arguments, or list a folder."""
    if path is None:
        listed = [(name, shlex.quote(name)) for name in _lists.files_in(folder or "")]
    elif not (listed := [(line, line) for _, line in lines(path)]):
        raise ValueError(f"{path} lists no instance. Add one on each line.")
    start = shlex.quote(os.path.abspath(folder) + os.sep) if folder else ""
    return [Item(name, {"instance": start + words}) for name, words in listed]


def numbers(output: str) -> tuple[float, float | None]:
    """Return the cost that a runner prints, and its time if it prints that too."""
    try:
        first, *rest = map(float, output.split())
        if len(rest) <= 1:
            return first, rest[0] if rest else None
    except ValueError:
        pass
    raise ValueError(f"printed {output.strip()[-200:]!r}, not a cost and perhaps a time")
