"""The files of irace, and the arguments and the output of its target runners."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from . import _lists
from ._lists import Item

_PARAMETER = re.compile(r'([\w.]+)\s+"([^"]*)"\s+([icro])(?:,log)?\s*\(([^|]+)\)\s*(\|.+)?')
_CELL = re.compile(r"""#.*|"([^"]*)"|'([^']*)'|([^\s#]+)""")
_DIGITS = 4

TEMPLATE = "{configuration} {number} {seed} {instance...} {bound...} {switches...}"
"""What follows the runner's name."""
REJECTIONS = "printed inf", "printed -inf"
"""irace drops a configuration whose cost is infinite at once."""


class _Parameter(NamedTuple):
    switch: str
    kind: str
    fixed: str | None
    """Its only value, if it has one and no condition."""


def _lines(path: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(_lists.read_text(path).split("\n"), 1):
        if line := line.partition("#")[0].strip():
            yield number, line


def _parameters(path: str) -> tuple[dict[str, _Parameter], int]:
    """Return the parameters, and the decimal places to which real ones are rounded."""
    found, digits, in_section = {}, _DIGITS, False
    for number, line in _lines(path):
        in_section = in_section or line in ("[forbidden]", "[global]")
        if in_section:
            setting = re.fullmatch(r"digits\s*=\s*(\d+)", line)
            digits = int(setting[1]) if setting else digits
        elif (parts := _PARAMETER.fullmatch(line)) and parts[1] not in found:
            name, switch, kind, domain, condition = parts.groups()
            only = None if condition else re.fullmatch(r'"([^"]*)"|([^,]+)', domain.strip())
            found[name] = _Parameter(switch, kind, only and (only[1] or only[2] or ""))
        else:
            raise ValueError(
                f"Line {number} of {path} is not a new parameter as irace writes one. It needs a "
                'name, a switch, a type and a range, as in: alpha "--alpha " r (0, 5)'
            )
    return found, digits


def configurations(path: str, parameters_path: str, notes: list[str]) -> list[Item]:
    """Read a file of configurations, and spell each as the switches that irace would pass."""
    parameters, digits = _parameters(parameters_path)
    table = [
        (number, cells)
        for number, line in enumerate(_lists.read_text(path).split("\n"), 1)
        if (cells := [cell[cell.lastindex] for cell in _CELL.finditer(line) if cell.lastindex])
    ]
    if len(table) < 2:
        raise ValueError(f"{path} needs a line of names, and then a line for each configuration.")
    (_, header), *rows = table
    unknown = [name for name in header if name not in parameters or header.count(name) > 1]
    absent = [name for name, p in parameters.items() if name not in header and p.fixed is None]
    if unknown or absent:
        problem = f"has an unknown or repeated {unknown[0]}" if unknown else f"lacks {absent[0]}"
        raise ValueError(
            f"The first line of {path} {problem}. It must name the parameters of "
            f"{parameters_path}, with spaces between them."
        )
    # R takes the first cells for the rows' names if the header is one short.
    width = len(header) + (len(rows[0][1]) == len(header) + 1)
    items = []
    for position, (number, cells) in enumerate(rows, 1):
        where = f"Line {number} of {path}"
        if len(cells) != width or cells == header:
            raise ValueError(f"{where} needs one value for each name, with NA for an unused one.")
        given, switches = dict(zip(header, cells[width - len(header) :], strict=True)), []
        for name, (switch, kind, fixed) in parameters.items():
            if (value := given.get(name, fixed or "")) not in ("NA", "<NA>"):
                if kind in "ir":
                    value = _number(value, 0 if kind == "i" else digits, where, notes)
                switches.append(switch + value)
        text = " ".join(switches)
        items.append(
            Item(f"{position}: {text}", {"configuration": str(position), "switches": text})
        )
    return items


def _number(text: str, digits: int, where: str, notes: list[str]) -> str:
    pattern = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
    if not re.fullmatch(pattern, text) or not (digits or float(text).is_integer()):
        raise ValueError(f"{where} has {text}. Put a {'' if digits else 'whole '}number there.")
    rounded = np.format_float_positional(round(float(text), digits), trim="-")
    if float(rounded) != float(text):
        notes.append(f"{where}: {text} is passed as {rounded}, since irace rounds to its digits.")
    return rounded


def instances(path: str | None, folder: str | None) -> list[Item]:
    """Read a file of instances, whose lines may hold further arguments, or list a folder."""
    if path is None:
        listed = [(name, shlex.quote(name)) for name in _lists.files_in(folder or "")]
    elif not (listed := [(line, line) for _, line in _lines(path)]):
        raise ValueError(f"{path} lists no instance. Add one on each line.")
    start = shlex.quote(os.path.abspath(folder) + os.sep) if folder else ""
    return [Item(name, {"instance": start + words}) for name, words in listed]


def cost(output: str) -> float:
    """Return the first of the one or two numbers that a runner prints. The second is its time."""
    try:
        first, *rest = map(float, output.split())
        if len(rest) <= 1:
            return first
    except ValueError:
        pass
    raise ValueError(f"printed {output.strip()[-200:]!r}, not a cost and perhaps a time")
