"""A table of features of any kind, served as floats a block of columns at a time."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .._base.aliases import Array, Values
from .._base.words import option
from . import frames
from .matching import match_labels

MAX_ROWS = 10_000_000
_MANY_TEXTS = 20
"""Past this many distinct texts, a column that is mostly numbers was not meant as categories."""
_NUMBERS = "fiub"


class Block(NamedTuple):
    """`values[column, row]`, with NaN where missing, and which columns hold unordered codes."""

    values: Array
    nominal: Array


def _is_sparse(value: object) -> bool:
    module = sys.modules.get("scipy.sparse")
    return bool(module and module.issparse(value))


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def _refuse_numbers_as_text(levels: Any, place: str) -> None:
    import pandas as pd

    if len(levels) > _MANY_TEXTS:
        words = pd.to_numeric(pd.Series(levels, dtype=object), errors="coerce").isna().to_numpy()
        if 10 * words.sum() < len(levels):
            example = levels[int(words.argmax())]
            raise ValueError(
                f"{place} holds numbers as text, such as {example!r}. Convert it with "
                "pandas.to_numeric, or give it the dtype 'category' if the numbers are codes."
            )


def encode(column: Any, place: str) -> tuple[Array, bool]:
    """Return a pandas series as floats, and whether those are the codes of unordered categories."""
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        codes, nominal = column.cat.codes.to_numpy(), not dtype.ordered
    elif dtype.kind in _NUMBERS:
        return column.to_numpy(np.float64, na_value=np.nan), False
    elif dtype.kind == "c":
        raise TypeError(f"{place} holds complex numbers, which have no order. Pass their parts.")
    else:
        kind = pd.api.types.infer_dtype(column.dropna().to_numpy(object))
        nominal = kind in ("string", "bytes", "mixed", "mixed-integer")
        try:
            codes, levels = pd.factorize(column, sort=not nominal or kind == "string")
        except TypeError as error:
            raise TypeError(
                f"{place} holds values that are neither numbers nor categories ({error}). "
                "Give each number a column of its own."
            ) from None
        if nominal:
            _refuse_numbers_as_text(levels, place)
    return np.where(codes < 0, np.nan, codes), nominal


def _as_table(name: str, value: Values) -> Any:
    """Return a frame, a CSC matrix, or a NumPy or Dask array of numbers, with two axes."""
    if frames.pandas_labels(value) is not None:
        return value.to_frame() if value.ndim == 1 else value
    if hasattr(getattr(value, "dtype", None), "na_value"):  # One of pandas' own arrays.
        return sys.modules["pandas"].Series(value).to_frame()
    if not (_is_sparse(value) or is_dask(value) or isinstance(value, np.ma.MaskedArray)):
        given, value = value, np.asarray(value, None if hasattr(value, "dtype") else object)
        if not value.ndim:
            raise TypeError(
                f"{name} must be an array or a data frame, not {type(given).__name__}. If it is "
                "lazy, collect it first."
            )
        if value.ndim == 1 and value.dtype == object and any(map(_is_row, value)):
            raise ValueError(f"The rows of {name} differ in length. Write NaN for a missing value.")
        if value.dtype.kind not in _NUMBERS and value.ndim in (1, 2):
            import pandas as pd

            frame = pd.DataFrame(value if hasattr(given, "dtype") else value.tolist())
            return frame.infer_objects()
    if value.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have one row an observation and one column a variable, but has "
            f"{value.ndim} axes."
        )
    if value.dtype.kind not in _NUMBERS:
        raise TypeError(f"{name} must hold real numbers, not {value.dtype}. Pass a data frame.")
    if any(length != length for length in value.shape):
        raise ValueError(f"{name} has chunks of unknown size. Call {name}.compute_chunk_sizes().")
    value = value.reshape((-1, 1)) if value.ndim == 1 else value
    return value.tocsc() if _is_sparse(value) else value


def is_dask(value: object) -> bool:
    """Say whether this is a Dask array."""
    return type(value).__module__.startswith("dask.array")


@dataclass(frozen=True)
class Features:
    """An argument with one row an observation. It is never modified, nor copied whole."""

    argument: str
    data: Any
    labels: Any
    """The pandas index of the columns, or their positions."""
    index: Any
    """The pandas index of the rows, or None."""
    declared: Array
    """Which columns the caller said are categories."""
    omit: bool

    @classmethod
    def of(cls, name: str, value: Values, omit: bool, categorical: Any = None) -> "Features":
        """Check a table, or one column."""
        import pandas as pd

        value = frames.as_pandas(value)
        data, axes = _as_table(name, value), frames.pandas_labels(value)
        rows, count = data.shape
        if not count or not 2 <= rows <= MAX_ROWS:
            raise ValueError(
                f"{name} has the shape {data.shape}, but needs a column and from 2 to "
                f"{MAX_ROWS:,} rows. Pass one row an observation, or a sample of the rows."
            )
        labels = data.columns if axes else pd.RangeIndex(count)
        if not labels.is_unique:
            twin = labels[labels.duplicated()].tolist()[0]
            raise ValueError(f"{name} has several columns named {twin!r}. Rename them.")
        table = cls(name, data, labels, axes[0] if axes else None, np.zeros(count, bool), omit)
        if categorical is True:
            table.declared[:] = True
        elif categorical is not None and categorical is not False:
            table.declared[table.find("categorical", categorical)] = True
        return table

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns."""
        return self.data.shape[0], self.data.shape[1]

    @property
    def filled(self) -> int:
        """The values that are stored of an average column."""
        return int(self.data.nnz // self.shape[1] if _is_sparse(self.data) else self.shape[0])

    def named(self, names: Any) -> "Features":
        """Give the columns these labels."""
        import pandas as pd

        labels = pd.Index([names] if isinstance(names, str) else list(names), tupleize_cols=False)
        if len(labels) != self.shape[1]:
            raise ValueError(
                f"names has {len(labels):,} entries and {self.argument} has {self.shape[1]:,} "
                "columns. Give one name a column."
            )
        return replace(self, labels=labels)

    def find(self, what: str, wanted: Any) -> list[int]:
        """Return the positions of the columns with these labels, or else at these positions."""
        single = isinstance(wanted, str) or not isinstance(wanted, Iterable)
        found, numbered = [], self.labels.dtype.kind in "iu"
        for label in [wanted] if single else wanted:
            whole = isinstance(label, Integral) and not isinstance(label, bool)
            known = (
                not isinstance(label, bool | np.bool_ | list | np.ndarray) and label in self.labels
            )
            if known and isinstance(place := self.labels.get_loc(label), Integral):
                found.append(int(place))
            elif whole and not numbered and 0 <= label < len(self.labels):
                found.append(int(label))
            else:
                raise ValueError(
                    f"{option(what)} names {label!r}, which is no column of {self.argument}. Give "
                    f"the names of columns, such as {self.labels[:1].tolist()[0]!r}."
                )
        return found

    def place(self, column: int) -> str:
        """Name a column in a message."""
        label = self.labels[column : column + 1].tolist()[0]
        return self.argument if self.shape[1] == 1 else f"Column {label!r} of {self.argument}"

    def part(self, columns: slice | Array, data: Any) -> "Features":
        """Describe some of the columns, whose values are `data`."""
        return replace(
            self, data=data, labels=self.labels[columns], declared=self.declared[columns]
        )

    def block(self, columns: slice | Array) -> Block:
        """Read these columns."""
        data, nominal = self.data, self.declared[columns].copy()
        places = range(self.shape[1])[columns] if isinstance(columns, slice) else columns
        if hasattr(data, "iloc"):
            part = data.iloc[:, columns]
            if all(isinstance(t, np.dtype) and t.kind in _NUMBERS for t in set(part.dtypes)):
                values = part.to_numpy(np.float64).T
            else:
                values = np.empty(part.shape[::-1])
                for k, (_, column) in enumerate(part.items()):
                    values[k], coded = encode(column, self.place(places[k]))
                    nominal[k] |= coded
        elif _is_sparse(data):
            values = data[:, columns].T.toarray()
        else:
            part = data[:, columns].compute() if is_dask(data) else data[:, columns]
            # Gathering the rows first keeps the transposition in cache.
            values = np.ma.filled(part.astype(np.float64), np.nan).T
        values = np.require(np.asarray(values), np.float64, ["C", "W"])
        if not self.omit and (gaps := np.argwhere(np.isnan(values))).size:
            raise ValueError(
                f"{self.place(places[gaps[0, 0]])} is missing a value in row {gaps[0, 1]}. "
                "Fill it, or pass nan_policy='omit'."
            )
        return Block(values, nominal)

    def nonzeros(self, columns: slice | Array) -> Any:
        """Read these columns of numbers without gaps, as a CSC matrix that stores no zero."""
        from scipy.sparse import csc_array

        if _is_sparse(self.data):
            part = self.data[:, columns]
            if not self.data.has_canonical_format:
                part.sum_duplicates()
            part.data = part.data.astype(np.float64, copy=False)
            if (part.data == 0).any():
                part.eliminate_zeros()
            nominal = np.zeros(part.shape[1], bool)
        else:
            values, nominal = self.block(columns)
            kept = np.flatnonzero(values != 0)
            starts = kept.searchsorted(np.arange(len(values) + 1) * self.shape[0])
            rows = kept - (np.arange(len(values)) * self.shape[0]).repeat(np.diff(starts))
            part = csc_array((values.take(kept), rows, starts), values.shape[::-1])
        nominal[part.indptr.searchsorted(np.flatnonzero(np.isnan(part.data)), "right") - 1] = True
        if nominal.any():
            raise ValueError(
                f"{self.place(np.arange(self.shape[1])[columns][nominal][0])} holds categories or "
                "missing values. Leave it out, fill it, or use screen_features, which takes both."
            )
        return part

    def _paired(self, name: str, value: Values) -> tuple["Features", slice | Array]:
        """Check a small table, and return the order in which its rows pair with these."""
        other = Features.of(name, value, self.omit)
        if other.shape[0] != self.shape[0]:
            raise ValueError(
                f"{self.argument} has {self.shape[0]:,} rows and {name} has {other.shape[0]:,}, "
                "but they are paired one to one. Pass one row an observation in both."
            )
        order = None
        if self.index is not None and other.index is not None:
            remedy = f"or pass {name}.to_numpy() to pair by position"
            order = match_labels(self.argument, self.index, name, other.index, remedy)
        return other, slice(None) if order is None else order

    def beside(self, name: str, value: Values) -> Block:
        """Read a small table whose rows pair with these, by label if both have labels."""
        other, order = self._paired(name, value)
        values, nominal = other.block(slice(None))
        return Block(np.ascontiguousarray(values[:, order]), nominal)

    def labelled(self, column: int) -> Any:
        """Return one column as it was given, so that long identifiers stay apart."""
        if hasattr(self.data, "iloc"):
            return self.data.iloc[:, column].array
        if _is_sparse(self.data) or isinstance(self.data, np.ma.MaskedArray):
            return self.block(slice(column, column + 1)).values[0]
        return np.asarray(self.data[:, column])

    def codes(self, name: str, value: Values) -> tuple[Array, list[Any]]:
        """Read a label for each row. Return its code, which is -1 where missing, and the labels."""
        import pandas as pd

        other, order = self._paired(name, value)
        if other.shape[1] != 1:
            raise ValueError(f"{name} has {other.shape[1]} columns. Give each row one label.")
        codes, labels = pd.Series(other.labelled(0)).factorize(sort=True)
        return codes[order], labels.tolist()
