"""From the result files people have to labelled scores."""

from ._direction import directions as _directions
from ._direction import quantity as _quantity
from ._errors import ReadError
from ._features import read_features as _read_features
from ._features import read_observations as _read_observations
from ._features import read_references as _read_references
from ._groups import grouped as _grouped
from ._groups import select as _select
from ._open import expanded as _expanded
from ._open import read_text as _read_text
from ._read import read_results
from ._results import Results
from ._samples import plain_table as _plain_table
from ._samples import read_pair as _read_pair
from ._samples import read_rows as _read_rows
from ._tools.clean import written as _written

__all__ = [
    "ReadError",
    "Results",
    "_directions",
    "_expanded",
    "_grouped",
    "_plain_table",
    "_quantity",
    "_read_features",
    "_read_observations",
    "_read_pair",
    "_read_references",
    "_read_rows",
    "_read_text",
    "_select",
    "_written",
    "read_results",
]
