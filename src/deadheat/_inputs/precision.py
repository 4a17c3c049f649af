"""How exactly an argument's numbers were stored, which converting them to one array hides.

A float64 carries a relative allowance of `2ε`, a ready-made difference one of `1024ε`, and an
integer none, however wide it is. The allowance decides the rope's edge, zeros and ties. Neighbours
within it tie, unless they form a chain whose ends are clearly apart.

A float32 or float16 also carries the error of storing it, `ε/2` of its own dtype, column by
column. That counts at the edge of a rope above 0, and against a value of another dtype. Elsewhere
values that differ as stored do differ. But if every difference of a row is 0 or over 16 times that
error, as on a grid, two differences within it tie. The allowance never passes half of the rope,
and a warning says when the error itself exceeds the rope.
"""

from numbers import Integral
from typing import Any

import numpy as np

from .._base.aliases import Array

EPSILON = 2.0**-52
FINE = 2 * EPSILON
"""The relative error of a float64: that of a few operations."""
_WIDE = 2.0**49
"""From here on, that error could hide a difference of 1."""


def rounding_of(dtype: Any) -> float:
    """Return a dtype's relative error. A narrow float gets only that of storing."""
    dtype = getattr(dtype, "numpy_dtype", dtype)
    if not isinstance(dtype, np.dtype) or dtype.kind == "O":
        return FINE
    return {2: 2.0**-11, 4: 2.0**-24}.get(dtype.itemsize, FINE) if dtype.kind == "f" else 0.0


def as_stored(values: Array, rounding: float) -> Array:
    """Round values to the narrow float with this error, if any, so that 0.1 ties with its 0.1."""
    if rounding < 2.0**-24:
        return values
    with np.errstate(over="ignore"):
        return values.astype(np.float32 if rounding < 2.0**-11 else np.float16).astype(np.float64)


def _of_item(item: object) -> float:
    if isinstance(item, np.ndarray | np.generic) or hasattr(item, "iloc"):
        return rounding_of(getattr(item, "dtype", None))
    return 0.0 if isinstance(item, int) else FINE


def _of_list(value: Any, shape: tuple[int, ...]) -> Array | float:
    """Return the errors of a list's items, if some are narrow floats."""
    kinds = set(map(type, value))
    if kinds <= {float, int, bool, np.float64, type(None)}:
        return FINE
    if not any(issubclass(kind, list | tuple) for kind in kinds):
        return np.array([_of_item(item) for item in value]).reshape(-1, *[1] * (len(shape) - 1))
    rows = [_of_list(v, shape[1:]) if isinstance(v, list | tuple) else _of_item(v) for v in value]
    if all(np.ndim(row) == 0 and row == rows[0] for row in rows):
        return rows[0]
    return np.array([np.broadcast_to(row, shape[1:]) for row in rows])


def _objects(value: Any) -> Array:
    if isinstance(value, list | tuple) and np.ndim(value[0]):
        return np.array([_objects(row) for row in value])
    return np.array(value.astype(object) if hasattr(value, "astype") else value, object)


def measure(value: Any, numbers: Array) -> tuple[Array | float, Array | None]:
    """Return the errors of `value`, which became `numbers`, and what wide integers lost by that.

    Both are laid out as the caller's value is.
    """
    if numbers.dtype.kind != "f" or (type(value) is np.ndarray and value.dtype.kind != "O"):
        return rounding_of(numbers.dtype), None
    errors: Array | float
    if isinstance(value, list | tuple):
        errors = _of_list(value, numbers.shape)
    elif hasattr(value, "columns"):
        errors = np.array([[rounding_of(dtype) for dtype in value.dtypes]])
    else:
        errors = rounding_of(getattr(value, "dtype", numbers.dtype))
    kinds = (
        [getattr(value, "dtype", None)] if numbers.ndim == 1 else getattr(value, "dtypes", [None])
    )
    if all(getattr(kind, "kind", "") == "f" for kind in kinds):
        return errors, None
    if not (wide := np.abs(numbers) >= np.float64(_WIDE)).any():
        return errors, None
    errors, lost = np.array(np.broadcast_to(errors, wide.shape)), np.zeros(wide.shape)
    items, rounded = _objects(value)[wide], numbers[wide]
    whole = np.array([isinstance(item, Integral) for item in items]) & np.isfinite(rounded)
    wide[wide] = whole
    errors[wide] = 0
    lost[wide] = [
        int(item) - int(near) for item, near in zip(items[whole], rounded[whole], strict=True)
    ]
    return errors, lost if whole.any() else None
