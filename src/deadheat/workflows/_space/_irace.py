"""irace's files of parameters and of configurations."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..._base.aliases import Array
from ._expressions import Rule, parse
from ._space import Dimension, Space

_QUOTED = r""""[^"]*"|'[^']*'"""
_PARAMETER = re.compile(
    rf'([\w.]+)\s+"([^"]*)"\s+([icro])(\s*,\s*log)?\s*\(((?:{_QUOTED}|[^|"])+?)\)\s*(?:\|(.+))?'
)
_ITEM = re.compile(r"""\s*(?:"([^"]*)"|'([^']*)'|([^,]*?))\s*(?:,|$)""")
_CELL = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_KINDS: dict[str, Any] = {"r": "real", "i": "integer", "o": "ordered", "c": "categorical"}
_DIGITS = 4


def lines(path: str) -> Iterator[tuple[str, str]]:
    """Yield the place and the text of each line, without comments."""
    from ...tables import _read_text

    for number, line in enumerate(_read_text(path).split("\n"), 1):
        if line := re.sub(rf"({_QUOTED})|#.*", lambda found: found[1] or "", line).strip():
            yield f"Line {number} of {path}", line


def _items(domain: str) -> list[str]:
    found = (own for own in _ITEM.finditer(domain) if own[0])
    return [own[own.lastindex or 0] for own in found]


def _ends(own: Dimension, domain: str, where: str, rule: Any) -> tuple[Any, Any]:
    ends = [
        float(text) if _NUMBER.fullmatch(text) else rule(text, where) for text in _items(domain)
    ]
    plain = [end for end in ends if not isinstance(end, Rule)]
    whole = own.kind == "real" or all(end.is_integer() for end in plain)
    if (
        len(ends) != 2
        or not whole
        or plain != sorted(set(plain))
        or (own.log and min(plain, default=1) <= 0)
    ):
        raise ValueError(
            f"{where} has the range ({domain}). Give two ends that rise, whole for the type i, and "
            "above 0 on a log scale."
        )
    return ends[0], ends[1]


def read_parameters(path: str, forbidden_path: str | None = None, digits: int = _DIGITS) -> Space:
    """Read a space. Before irace 4, the last two arguments came from the scenario."""
    found, section = dict[str, tuple[str, re.Match[str]]](), ""
    forbidden = list(lines(forbidden_path)) if forbidden_path else []
    for where, line in lines(path):
        if line in ("[forbidden]", "[global]"):
            section = line
        elif section == "[forbidden]":
            forbidden.append((where, line))
        elif section and (setting := re.fullmatch(r"digits\s*=\s*(\d\d?)", line)):
            digits = int(setting[1])
        elif not section and (parts := _PARAMETER.fullmatch(line)) and parts[1] not in found:
            found[parts[1]] = where, parts
        elif section:
            raise ValueError(f"{where} is no setting such as digits = 4. Remove it.")
        else:
            raise ValueError(
                f"{where} is not a new parameter as irace writes one. It needs a name, a switch, a "
                'type and a range, as in: alpha "--alpha " r (0, 5)'
            )
    texts, dimensions = [name for name, (_, parts) in found.items() if parts[3] in "co"], []

    def rule(text: str, where: str) -> Rule:
        return parse(text.strip(), where, found, texts)

    for name, (where, parts) in found.items():
        _, switch, kind, log, domain, condition = parts.groups()
        own = Dimension(
            name, _KINDS[kind], switch=switch, when=rule(condition, where) if condition else None
        )
        if kind in "co":
            own = replace(own, choices=tuple(dict.fromkeys(_items(domain))))
        elif _NUMBER.fullmatch(domain.strip()):
            own = replace(own, choices=((float if kind == "r" else int)(float(domain)),))
        else:
            own = replace(own, log=bool(log), digits=digits if kind == "r" else None)
            own = replace(own, ends=_ends(own, domain, where, rule))
        dimensions.append(own)
    return Space(dimensions, [rule(text, where) for where, text in forbidden])


def read_configurations(path: str, space: Space, notes: list[str]) -> list[Array]:
    """Read a table of configurations, and check each against the space."""
    table = [(at, [c[c.lastindex or 0] for c in _CELL.finditer(line)]) for at, line in lines(path)]
    if len(table) < 2:
        raise ValueError(f"{path} needs a line of names, and then a line for each configuration.")
    (_, header), *rest = table
    known = dict(zip(space.names, space.dimensions, strict=True))
    unknown = [name for name in header if name not in known or header.count(name) > 1]
    absent = [name for name, own in known.items() if name not in header and len(own.choices) != 1]
    if unknown or absent:
        problem = f"has an unknown or repeated {unknown[0]}" if unknown else f"lacks {absent[0]}"
        raise ValueError(
            f"The first line of {path} {problem}. It must name the parameters, with spaces between "
            "them."
        )
    # R takes the first cells for the rows' names if the header is one short.
    width, rows = len(header) + (len(rest[0][1]) == len(header) + 1), []
    for where, cells in rest:
        if len(cells) != width or cells == header:
            raise ValueError(f"{where} needs one value for each name, with NA for an unused one.")
        pairs = zip(header, cells[width - len(header) :], strict=True)
        given = {name: text for name, text in pairs if text not in ("NA", "<NA>")}
        values = {name: value_of(known[name], text, where, notes) for name, text in given.items()}
        rows.append(space.row(values, where, notes))
    return rows


def value_of(own: Dimension, text: str, where: str, notes: list[str]) -> Any:
    """Read a parameter's value, and round it as irace does."""
    if own.kind in ("ordered", "categorical"):
        return text
    if not _NUMBER.fullmatch(text) or not (own.kind == "real" or float(text).is_integer()):
        whole = "" if own.kind == "real" else "whole "
        raise ValueError(f"{where} has {text}. Put a {whole}number there.")
    rounded = float(text) if own.digits is None else round(float(text), own.digits)
    if rounded != float(text):
        notes.append(
            f"{where}: {text} is passed as {as_text(rounded)}, since irace rounds to its digits."
        )
    return rounded


def as_text(value: Any) -> str:
    """Write a value for a command line."""
    return np.format_float_positional(value, trim="-") if isinstance(value, float) else str(value)


def switches(space: Space, configuration: Mapping[str, Any]) -> str:
    """Spell a configuration as the switches that irace would pass."""
    active = (own for own in space.dimensions if own.name in configuration)
    return " ".join(own.switch + as_text(configuration[own.name]) for own in active)
