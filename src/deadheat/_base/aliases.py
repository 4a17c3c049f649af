"""The type aliases that every layer shares."""

from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = Any
"""Numbers as a NumPy array, nested lists or a pandas object."""
Method: TypeAlias = Literal["auto", "sample", "expand"]
Rule: TypeAlias = Literal["shift", "largest"]
NanPolicy: TypeAlias = Literal["raise", "omit"]
Backend: TypeAlias = Literal["auto", "numpy", "numba"]
Seed: TypeAlias = Any
"""Anything that `numpy.random.default_rng` takes."""
Number: TypeAlias = Any
"""A Python scalar for one test, and a read-only array for a batch."""
Row: TypeAlias = int | tuple[int, ...] | None
"""One test of a batch."""
