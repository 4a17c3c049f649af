"""Read a space from a dict or from ConfigSpace."""

import importlib
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..._base.aliases import Array
from .._race import spell
from ._expressions import Columns, Rule, parse
from ._irace import read_parameters
from ._space import MOST_CHOICES, Dimension, Space


@dataclass(frozen=True)
class Parameter:
    """A parameter of `tune` that needs more than a range or a list.

    Parameters
    ----------
    values
        A range `(low, high)`, which is of integers if both ends are, or a list of choices.
    log
        Whether a range is searched on a logarithmic scale.
    ordered
        Whether neighbours in a list of choices are alike.
    when
        The condition under which it is active: a dict from parameters to a value or a list of
        values, or an expression such as `'mode == "fast" and depth > 2'`.

    Examples
    --------
    >>> space = {"kernel": ["linear", "rbf"]}
    >>> space["gamma"] = Parameter((1e-5, 1.0), log=True, when={"kernel": "rbf"})
    """

    values: Any
    log: bool = field(default=False, kw_only=True)
    ordered: bool = field(default=False, kw_only=True)
    when: Any = field(default=None, kw_only=True)


def _dimension(name: Any, given: Parameter) -> Dimension:
    if not isinstance(name, str):
        raise TypeError(f"The names of parameters must be text, not {name!r}.")
    values, log = given.values, given.log
    if isinstance(values, range) and values.step == 1 and len(values) > 1:
        values = values[0], values[-1]
    if isinstance(values, list | range | np.ndarray):
        if log or not 0 < len(values) <= MOST_CHOICES:
            raise ValueError(f"{name} needs from 1 to {MOST_CHOICES:,} choices and no log scale.")
        choices = values.tolist() if isinstance(values, np.ndarray) else values
        ordered = given.ordered or isinstance(values, range)
        return Dimension(name, "ordered" if ordered else "categorical", tuple(choices))
    if not isinstance(values, tuple):
        if isinstance(values, set | dict) or type(values).__module__.startswith(
            ("scipy.stats", "optuna")
        ):
            raise TypeError(f"{name} must be a range (low, high) or a list of choices.")
        return Dimension(name, "categorical", (values,))
    if values[2:] == ("log",):
        values, log = values[:2], True
    numbers = all(isinstance(end, Real) and not isinstance(end, bool) for end in values)
    if (
        len(values) != 2
        or not numbers
        or not (0 if log else -math.inf) < values[0] < values[1] < math.inf
    ):
        raise ValueError(
            f"{name} is {given.values!r}, but a range is (low, high) or (low, high, 'log'), with "
            "finite ends that rise, and above 0 on a log scale. Write choices as a list."
        )
    whole = all(isinstance(end, Integral) for end in values)
    return Dimension(name, "integer" if whole else "real", ends=(values[0], values[1]), log=log)


def _each(text: str, known: Mapping[str, Dimension], test: Callable[[dict[str, Any]], Any]) -> Rule:
    """Make a rule of a function that takes the active ones of the `known` parameters."""
    choices = {
        name: dict(zip(own.column(np.arange(len(own.choices))).tolist(), own.choices, strict=True))
        for name, own in known.items()
    }

    def value(columns: Columns) -> Array:
        rows, answers = list(zip(*(columns[name].tolist() for name in known), strict=True)), {}
        for row in dict.fromkeys(rows):
            active = ((n, v) for n, v in zip(known, row, strict=True) if v is not None and v == v)
            answers[row] = bool(
                test({n: choices[n][v] if choices[n] else known[n].value(v) for n, v in active})
            )
        return np.array([answers[row] for row in rows], np.float64)

    return Rule(text, frozenset(known), value)


def _rule(given: Any, where: str, known: Mapping[str, Dimension]) -> Rule:
    if isinstance(given, str):
        return parse(given, where, known, [name for name, own in known.items() if own.textual])
    if not isinstance(given, Mapping) or not given:
        raise TypeError(f"{where} must be a dict of values or an expression, not {given!r}.")
    wanted = {}
    for name, values in given.items():
        listed = values if isinstance(values, list) else [values]
        numbers = np.array([known[name].number(v) if name in known else np.nan for v in listed])
        if np.isnan(numbers).any():
            allowed = f"It must be {known[name]}" if name in known else "There is no such parameter"
            raise ValueError(f"{where} asks for {name} = {values!r}. {allowed}.")
        wanted[name] = known[name].column(numbers).tolist()

    def value(columns: Columns) -> Array:
        found = [np.any([columns[name] == v for v in own], axis=0) for name, own in wanted.items()]
        return np.asarray(np.all(found, axis=0), np.float64)

    return Rule(spell(dict(given)), frozenset(wanted), value)


def _of_dict(space: Mapping[Any, Any]) -> list[Dimension]:
    given = {name: v if isinstance(v, Parameter) else Parameter(v) for name, v in space.items()}
    known = {name: _dimension(name, own) for name, own in given.items()}
    return [
        replace(known[name], when=_rule(own.when, f"The condition of {name}", known))
        if own.when is not None
        else known[name]
        for name, own in given.items()
    ]


def _of_configspace(space: Any) -> tuple[list[Dimension], list[Rule]]:
    """Take its ranges and choices, and ask its own conditions. Its priors are not used."""
    unset, known = importlib.import_module("ConfigSpace.types").NotSet, {}
    for name, own in space.items():
        if hasattr(own, "lower"):
            values = Parameter((own.lower, own.upper), log=own.log)
        elif hasattr(own, "sequence"):
            values = Parameter(list(own.sequence), ordered=True)
        else:
            values = Parameter(list(own.choices) if hasattr(own, "choices") else [own.value])
        known[name] = _dimension(name, values)

    def rule(clause: Any, method: str, blank: bool) -> Rule:
        parts = getattr(clause, "dlcs", [clause])
        roles = "parent", "hyperparameter", "left", "right"
        names = [getattr(p, role).name for p in parts for role in roles if hasattr(p, role)]
        absent, ask = dict.fromkeys(names if blank else (), unset), getattr(clause, method)
        return _each(str(clause), {n: known[n] for n in names}, lambda own: ask(absent | own))

    for condition in space.conditions:
        name = condition.child.name
        known[name] = replace(known[name], when=rule(condition, "satisfied_by_value", True))
    return [*known.values()], [
        rule(c, "is_forbidden_value", False) for c in space.forbidden_clauses
    ]


def read_space(space: Any, forbidden: Any = ()) -> Space:
    """Read any of the three forms, and add combinations that are forbidden."""
    rules: Sequence[Rule] = []
    if isinstance(space, str | os.PathLike):
        read = read_parameters(os.fspath(space))
        dimensions, rules = read.dimensions, read.forbidden
    elif hasattr(space, "forbidden_clauses"):
        dimensions, rules = _of_configspace(space)
    elif isinstance(space, Mapping):
        dimensions = _of_dict(space)
    else:
        raise TypeError(
            "space must be a dict, a ConfigurationSpace or the path of irace's parameter file, not "
            f"{type(space).__name__}."
        )
    known = {own.name: own for own in dimensions}
    more = [
        _each(spell(own), known, own) if callable(own) else _rule(own, "forbidden", known)
        for own in (forbidden if isinstance(forbidden, list | tuple) else [forbidden])
    ]
    return Space(dimensions, [*rules, *more])
