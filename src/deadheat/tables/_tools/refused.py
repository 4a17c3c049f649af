"""Tables that look like results, and hold nothing that can be compared."""

from typing import Any, NoReturn

from .._names import role
from .._table import KEYS, File, Table

TITLE = "a table with nothing to compare"


def _cause(table: Table) -> str:
    if sum(name.endswith(("__MIN", "__MAX")) for name in table.names) > 1:
        return (
            "this is a chart of Weights & Biases, and one learning curve a run leaves nothing to "
            "test. Export the table of runs, with several seeds or data sets for each algorithm"
        )
    if table.has("model_a", "model_b") and any(name.startswith("winner") for name in table.names):
        return (
            "these are votes between pairs of models, which are not read. Give a score for each "
            "model on each question"
        )
    trial = table.find("number", "trial", "trial number")
    named = any(role(name) in KEYS[:2] for name in table.names if not name.startswith("params"))
    if trial and table.has("value") and not named and table.frame[trial].is_unique:
        return (
            "these are the trials of a search, and one score a trial leaves nothing to test. Score "
            "the best few trials on several folds or data sets, and compare those"
        )
    return ""


def recognises(data: Any, file: File) -> bool:
    """Know each by its columns, unless the user has named the algorithms."""
    return isinstance(data, Table) and not file.request["algorithm"] and bool(_cause(data))


def read(table: Table, file: File) -> NoReturn:
    """Say what it is."""
    raise file.error(_cause(table))
