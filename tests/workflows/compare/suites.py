"""Made-up suites that several files compare."""

from pathlib import Path

import numpy as np
import pandas as pd

import deadheat as dh

FILES = Path(__file__).with_name("files")
P = ["p_better", "p_equivalent", "p_worse"]


FAST = {"draws": 4000, "rng": 0}


def suite(algorithms=4, datasets=12, folds=5, step=0.01, seed=0, metric="accuracy"):
    rng = np.random.default_rng(seed)
    scores = rng.uniform(0.6, 0.8, (1, datasets, 1)) + step * np.arange(algorithms)[:, None, None]
    scores = scores + rng.normal(0, 0.01, (algorithms, datasets, 1))
    scores = scores + rng.normal(0, 0.01, (algorithms, datasets, folds))
    labels = [f"m{k}" for k in range(algorithms)], [f"d{k}" for k in range(datasets)], range(folds)
    index = pd.MultiIndex.from_product(labels, names=["algorithm", "dataset", "fold"])
    return pd.DataFrame({metric: scores.ravel()}, index).reset_index()


def row(result, a, b):
    """Return the probabilities of a against b, whichever comes first."""
    pairs = result.pairs.set_index(["a", "b"])[P]
    return pairs.loc[a, b].tolist() if (a, b) in pairs.index else pairs.loc[b, a].tolist()[::-1]


def long(scores, columns=("algorithm", "dataset", "run"), metric="score"):
    """Turn `{name: array}` into a long table, with one column of labels for each axis."""
    rows = [
        (name, *(f"{column[0]}{k}" for column, k in zip(columns[1:], at, strict=True)), value)
        for name, values in scores.items()
        for at, value in np.ndenumerate(np.asarray(values, float))
    ]
    return pd.DataFrame(rows, columns=[*columns, metric])


def listed(scores):
    """Turn a wide table into a long one, which has no row where a cell was empty."""
    stacked = scores.rename_axis(index="dataset", columns="algorithm").stack().dropna()
    return stacked.reset_index(name="accuracy")


def only(result):
    return result.pairs.iloc[0]


def timings(seed, slow, benchmarks=20, runs=1):
    rng = np.random.default_rng(seed)
    base = rng.lognormal(-5, 0.5, (benchmarks, 1))
    old, new = base * rng.lognormal(0, 0.02, (2, benchmarks, runs))
    new[: len(slow)] *= np.reshape(slow, (-1, 1))
    return long({"old": old, "new": new}, metric="time")


TIMES = {"greater_is_better": False, "baseline": "old", "rope": "5%", "metric": "time", **FAST}


def wide(leads, names=None, rows=20, noise=0.003):
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.5, 0.7, (rows, 1)) + rng.normal(leads, noise, (rows, len(leads)))
    return pd.DataFrame(scores, columns=names or [f"m{k}" for k in range(len(leads))])


def opening(data, **settings):
    text = str(dh.compare(data, **{"rope": 0.01, "rng": 0, **settings}))
    return " ".join(text.split("\n\n")[0].split())
