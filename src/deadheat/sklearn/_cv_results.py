"""A race's fits, laid out as the `cv_results_` of a search."""

from numbers import Real
from typing import Any

import numpy as np

from .._base.aliases import Array
from ..workflows._race import RaceResult

Records = dict[tuple[int, int], dict[str, Any]]


def cv_results(
    candidates: list[dict[str, Any]], splits: int, records: Records, race: RaceResult, metric: str
) -> dict[str, Any]:
    """Summarise each candidate over the splits that it saw. The others' cells hold NaN."""
    ran = np.zeros((len(candidates), splits), bool)
    tables: dict[str, Array] = {}
    scored = (record["test_scores"] for record in records.values())
    metrics = next((list(scores) for scores in scored if isinstance(scores, dict)), [metric])
    for cell, record in records.items():
        ran[cell] = True
        for name, value in _measures(record, metrics).items():
            if name not in tables:
                tables[name] = np.full(ran.shape, np.nan)
            tables[name][cell] = value
    status = np.full(len(candidates), "survivor", object)
    for drop in race.history:
        status[drop.index] = drop.reason
    results = {**_parameters(candidates), "params": candidates}
    results |= {"n_splits": ran.sum(axis=1), "status": status}
    for name, table in tables.items():
        used = ran & ~(np.isnan(table) & (status != "failed")[:, None])
        counts = np.where(used.any(axis=1), used.sum(axis=1), np.nan)
        with np.errstate(invalid="ignore"):
            mean = table.sum(axis=1, where=used) / counts
            variance = ((table - mean[:, None]) ** 2).sum(axis=1, where=used) / counts
        if name.startswith(("test_", "train_")):
            results |= {f"split{j}_{name}": table[:, j] for j in range(splits)}
        results |= {f"mean_{name}": mean, f"std_{name}": np.sqrt(variance)}
        if name.startswith("test_"):
            raced = name == f"test_{metric}"
            results[f"rank_{name}"] = _ranks(table, status == "failed", race.best_index, raced)
    return results


def _measures(record: dict[str, Any], metrics: list[str]) -> dict[str, float]:
    found = {name: record[name] for name in ("fit_time", "score_time")}
    for part in "test", "train":
        scores = record.get(f"{part}_scores", {})
        named = scores if isinstance(scores, dict) else dict.fromkeys(metrics, scores)
        found |= {f"{part}_{name}": score for name, score in named.items()}
    return found


def _ranks(table: Array, failed: Array, winner: int, raced: bool) -> Array:
    """Rank by the gap to the winner on shared splits. Means over different ones do not compare.

    Equal candidates share a rank. On the metric that was `raced`, none ranks above the winner.
    """
    gaps = table[winner] - table
    shared = ~np.isnan(gaps)
    behind = gaps.sum(axis=1, where=shared) / np.maximum(shared.sum(axis=1), 1)
    if raced:  # One that was ahead on its few splits, but within the rope, comes next.
        behind[behind < 0] = np.finfo(float).tiny
    behind[failed | ~shared.any(axis=1)] = np.inf
    ranks: Array = np.searchsorted(np.sort(behind), behind).astype(np.int32) + 1
    return ranks


def _parameters(candidates: list[dict[str, Any]]) -> dict[str, Any]:
    columns = {}
    for name in dict.fromkeys(name for candidate in candidates for name in candidate):
        given = {row: entry[name] for row, entry in enumerate(candidates) if name in entry}
        numeric = all(isinstance(value, Real) for value in given.values())
        dtype = np.array(list(given.values())).dtype if numeric else object
        column = np.ma.MaskedArray(np.zeros(len(candidates), dtype), mask=True)
        for row, value in given.items():
            column[row] = value
        columns[f"param_{name}"] = column
    return columns
