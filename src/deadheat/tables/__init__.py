"""From the result files people have to labelled scores."""

from ._errors import ReadError
from ._features import _read_columns, _read_observations, _read_references
from ._groups import grouped as _grouped
from ._groups import select as _select
from ._metrics import metric_of as _metric_of
from ._read import read_results
from ._results import Results
from ._results import failure_marks as _failure_marks
from ._rows import _read_rows
from ._sources import expanded as _expanded

__all__ = [
    "ReadError",
    "Results",
    "_expanded",
    "_failure_marks",
    "_grouped",
    "_metric_of",
    "_read_columns",
    "_read_observations",
    "_read_references",
    "_read_rows",
    "_select",
    "read_results",
]
