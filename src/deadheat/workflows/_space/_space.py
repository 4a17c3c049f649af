"""Parameters, and configurations as rows of numbers.

A row holds each number itself and each choice's position, or NaN where the parameter is inactive.
Its genes hold a place from 0 to 1 for every parameter, active or not.
"""

import graphlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np

from ..._base.aliases import Array
from ..._base.words import listed
from ._expressions import Columns, Rule

MOST_PARAMETERS, MOST_CHOICES = 500, 3000
_DRAWN, _MOST_DRAWN = 1024, 200_000
_SIGNIFICANT = 6


def _is_number(value: object) -> bool:
    return isinstance(value, Real | np.bool_)


@dataclass(frozen=True)
class Dimension:
    """One parameter. A real one is rounded to `digits` places, or else to 6 significant digits."""

    name: str
    kind: Literal["real", "integer", "ordered", "categorical"]
    choices: tuple[Any, ...] = ()
    ends: tuple[float | Rule, float | Rule] = (0.0, 1.0)
    log: bool = False
    digits: int | None = None
    when: Rule | None = None
    switch: str = ""

    @property
    def textual(self) -> bool:
        """Whether expressions see its values as text."""
        return not all(map(_is_number, self.choices))

    def needs(self) -> set[str]:
        """Return the parameters that it depends on."""
        return {name for r in (self.when, *self.ends) if isinstance(r, Rule) for name in r.names}

    def bounds(self, columns: Columns) -> tuple[Any, Any]:
        """Return the least and the greatest value, given the parameters before it."""
        if self.choices:
            return 0, len(self.choices) - 1
        low, high = (end.value(columns) if isinstance(end, Rule) else end for end in self.ends)
        return (low, high) if self.kind == "real" else (np.ceil(low), np.floor(high))

    def _scale(self, low: Any, high: Any) -> tuple[Any, Any]:
        half = 0 if self.kind == "real" else 0.5
        ends = low - half, high + half
        return (np.log(ends[0]), np.log(ends[1])) if self.log else ends

    def at(self, genes: Array, low: Any, high: Any) -> Array:
        """Return the values at these places."""
        start, stop = self._scale(low, high)
        values = start + genes * (stop - start)
        values = np.exp(values) if self.log else values
        if self.kind != "real" or self.digits is not None:
            return np.asarray(np.clip(values.round(self.digits or 0), low, high) + 0.0)
        size = values if self.log else np.maximum(high - low, 1e-300)
        places = (_SIGNIFICANT - 1 - np.floor(np.log10(size))).clip(-300, 300)
        up, down = 10 ** places.clip(0), 10 ** (-places).clip(0)
        return np.asarray(np.clip((values * up / down).round() * down / up, low, high) + 0.0)

    def place(self, values: Array, low: Any, high: Any) -> Array:
        """Return where these values lie."""
        start, stop = self._scale(low, high)
        apart = (np.log(values) if self.log else values) - start
        return np.asarray(apart / np.maximum(stop - start, 1e-300))

    @cached_property
    def _seen(self) -> Array:
        if self.textual:
            return np.array([*(str(own) for own in self.choices), None], object)
        return np.array([*self.choices, np.nan], np.float64)

    def column(self, values: Array) -> Array:
        """Return a column of rows as expressions see it."""
        return self._seen[np.nan_to_num(values, nan=-1).astype(int)] if self.choices else values

    def value(self, number: float) -> Any:
        """Return an entry of a row as the user's function gets it."""
        if self.choices:
            return self.choices[int(number)]
        return number if self.kind == "real" else int(number)

    def number(self, value: Any) -> float:
        """Return the entry of a row for this value, or NaN if there is none."""
        if not self.choices:
            whole = _is_number(value) and (self.kind == "real" or float(value).is_integer())
            return float(value) if whole else math.nan
        places = [k for k, own in enumerate(self.choices) if own is value or np.all(own == value)]
        places += [k for k, own in enumerate(self.choices) if own == str(value)]
        return places[0] if places else math.nan

    def __str__(self) -> str:
        ends = [end.text if isinstance(end, Rule) else f"{end:.15g}" for end in self.ends]
        scale = " on a log scale" if self.log else ""
        if self.choices:
            return f"one of {listed(map(repr, self.choices), 10)}"
        whole = "whole " if self.kind == "integer" else ""
        return f"a {whole}number from {' to '.join(ends)}{scale}"


class Space:
    """Parameters in the user's order, and the combinations that are `forbidden`."""

    def __init__(self, dimensions: Sequence[Dimension], forbidden: Sequence[Rule]) -> None:
        self.dimensions, self.forbidden = list(dimensions), list(forbidden)
        self.names = [own.name for own in dimensions]
        choices = sum(len(own.choices) for own in dimensions)
        if not 0 < len(dimensions) <= MOST_PARAMETERS or choices > MOST_CHOICES:
            raise ValueError(
                f"The space has {len(dimensions):,} parameters with {choices:,} choices. Give from "
                f"1 to {MOST_PARAMETERS} parameters with at most {MOST_CHOICES:,} choices, and "
                "write a long list of numbers as a range."
            )
        graph = {own.name: sorted(own.needs()) for own in dimensions}
        try:
            self._order = [*map(self.names.index, graphlib.TopologicalSorter(graph).static_order())]
        except graphlib.CycleError as error:
            circle = " → ".join(error.args[1])
            raise ValueError(
                f"These parameters depend on each other: {circle}. Break that."
            ) from None
        rules = [*forbidden, *(own.when for own in dimensions if own.when)]
        self._named = {name for rule in rules for name in rule.names}.union(*graph.values())

    def _walk(self, rows: Array, columns: dict[str, Array]) -> Iterator[tuple[int, Any, Any, Any]]:
        """Yield each parameter, where it is active, and its bounds. The caller fills it in."""
        with np.errstate(all="ignore"):
            for k in self._order:
                own = self.dimensions[k]
                low, high = own.bounds(columns)
                active = np.abs(own.when.value(columns)) > 0 if own.when else True
                yield k, active & ~np.isnan(low + high), low, high
                if own.name in self._named:
                    columns[own.name] = own.column(rows[:, k])

    def realise(self, genes: Array) -> tuple[Array, Array, Array]:
        """Return the rows of these genes, the places of their values, and which are allowed."""
        rows, places = np.empty(genes.shape, order="F"), np.empty(genes.shape, order="F")
        columns, allowed = dict[str, Array](), np.ones(len(genes), bool)
        for k, active, low, high in self._walk(rows, columns):
            own = self.dimensions[k]
            rows[:, k] = np.where(active, own.at(genes[:, k], low, high), np.nan)
            places[:, k] = own.place(rows[:, k], low, high)
            allowed &= np.logical_not(active) | ((low <= high) & np.isfinite(places[:, k]))
        for rule in self.forbidden:
            allowed &= ~(np.abs(rule.value(columns)) > 0)
        return rows, places, allowed

    def places(self, rows: Array) -> Array:
        """Return where the values of these rows lie."""
        places = np.empty(rows.shape)
        for k, _, low, high in self._walk(rows, {}):
            places[:, k] = self.dimensions[k].place(rows[:, k], low, high)
        return places

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Return the genes of so many allowed configurations, which repeat if those are rare."""
        found, size = np.empty((0, len(self.names))), max(2 * count, _DRAWN)
        for _ in range(-(-_MOST_DRAWN // size)):
            genes = rng.random((size, len(self.names)))
            if len(found := np.vstack([found, genes[self.realise(genes)[2]]])) >= count:
                break
        if not len(found):
            raise ValueError(
                f"All of {_MOST_DRAWN:,} random configurations are forbidden. Narrow the ranges, "
                "or turn the forbidden combinations into conditions."
            )
        return found[np.arange(count) % len(found)]

    def configuration(self, row: Array) -> dict[str, Any]:
        """Return the active parameters of a row."""
        pairs = zip(self.dimensions, row.tolist(), strict=True)
        return {own.name: own.value(number) for own, number in pairs if number == number}

    def row(self, given: Any, where: str, notes: list[str]) -> Array:
        """Check a configuration. It may lack a fixed parameter, and loses an inactive one."""
        if not isinstance(given, Mapping):
            raise TypeError(f"{where} must be a dict of parameters, not {type(given).__name__}.")
        if unknown := [name for name in given if name not in self.names]:
            raise ValueError(
                f"{where} has {unknown[0]!r}, which is no parameter. They are "
                f"{listed(self.names, 20)}."
            )
        rows, columns = np.full((1, len(self.names)), np.nan), dict[str, Array]()
        for k, active, low, high in self._walk(rows, columns):
            own = self.dimensions[k]
            if not np.all(active):
                if given.get(own.name) is not None and len(own.choices) != 1:
                    notes.append(f"{where}: {own.name} is left out, since its condition is false.")
                continue
            if own.name not in given and len(own.choices) != 1:
                raise ValueError(f"{where} lacks {own.name}, which is active. Give it {own}.")
            rows[0, k] = own.number(given[own.name]) if own.name in given else 0
            if not np.all((low <= rows[0, k]) & (rows[0, k] <= high)):
                raise ValueError(
                    f"{where} has {own.name} = {given[own.name]!r}, but that must be {own}. "
                    "Correct it, or widen the space."
                )
        for rule in self.forbidden:
            if (np.abs(rule.value(columns)) > 0).any():
                raise ValueError(f"{where} is forbidden by {rule.text}. Correct one of them.")
        return np.asarray(rows[0])
