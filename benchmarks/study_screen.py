"""Measure screening by simulation. Prints Markdown.

python -m benchmarks.study_screen [fdr] [designs] [peers] [fits]

`peers` needs the extra of that name.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.signal import lfilter
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFdr
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

import deadheat as dh
from benchmarks.study_race import header, row
from deadheat.sklearn import RaceFeatureSelector

ROWS, REAL = 400, 5
REPEATS = {100: 500, 3000: 100, 100_000: 10}


def columns(kind, rng, count):
    shape = count, ROWS
    if kind in ("discrete", "categories"):
        return rng.geometric(0.4, shape).astype(np.int8).T
    if kind.startswith("sparse"):
        kept = rng.random(shape, np.float32) < np.where(np.arange(count) < REAL, 0.1, 0.02)[:, None]
        return sparse.csc_array((kept * rng.integers(1, 4, shape, np.int8)).T)
    X = rng.standard_normal(shape, np.float32)
    if kind == "correlated":
        X[REAL:] += rng.standard_normal((count // 20, ROWS), np.float32).repeat(20, axis=0)[REAL:]
    return X.T


def target(kind, rng, real):
    y = (real / real.std(axis=0)).sum(axis=1) + rng.normal(size=ROWS)
    if kind in ("discrete", "categories"):
        return np.digitize(y, np.quantile(y, [0.6, 0.9]))
    return y > np.quantile(y, 0.97) if kind.endswith("3% positives") else y


def fdr():
    """Each cell has the rate with no real column, and the rate and the recall with five."""
    header(
        "columns", *(f"{count:,} columns, {repeats:,} runs" for count, repeats in REPEATS.items())
    )
    kinds = "normal", "correlated", "discrete", "categories", "3% positives", "sparse, 3% positives"
    for kind in kinds:
        rng, cells = np.random.default_rng(0), []
        for count, repeats in REPEATS.items():
            found = []
            for k in range(repeats):
                if k % (repeats // 25 if count < 100_000 else repeats) == 0:
                    X = columns(kind, rng, count)
                    real = X[:, :REAL].toarray() if sparse.issparse(X) else X[:, :REAL]
                y = target(kind, rng, real)
                null, kept = (
                    dh.screen_features(X, each, categorical=kind == "categories", workers=1).support
                    for each in (rng.permutation(y), y)
                )
                found.append(
                    [null.any(), kept[REAL:].sum() / max(kept.sum(), 1), kept[:REAL].mean()]
                )
            cells.append("{:.1%}; {:.1%}, {:.0%}".format(*np.mean(found, axis=0)))
        row(kind, *cells)
        sys.stdout.flush()


def design(kind, rng, count=500):
    """Return null columns, a target, and what the screen must be told about them."""
    if kind == "a sum and a ratio of the given, with noise":
        a, b = rng.gamma(3, size=(2, 800, 1))
        X = np.hstack([a + b, a / b]).repeat(count // 2, axis=1)
        X += rng.normal(size=X.shape) * np.tile([0, 0.01, 0.03, 0.1, 0.3], count // 5)
        return X, (a + b)[:, 0] + rng.normal(size=800), {"given": np.c_[a, b]}
    if kind == "series with a correlation of 0.9, in 10 blocks":
        X = lfilter([1], [1, -0.9], rng.normal(size=(1000, count + 1)), axis=0)
        return X[:, 1:], X[:, 0], {"groups": np.arange(1000) // 100}
    units = int(kind.split()[0])
    groups = rng.choice(units, 1200, p=rng.dirichlet(np.full(units, 4)))
    levels, slopes = 0.6 * rng.normal(size=(2, units, count))[:, groups]
    if "strata" in kind:
        X, y = levels + levels[:, :1] + rng.normal(size=levels.shape), levels[:, 0]
        return X, y + rng.normal(size=1200), {"given": pd.Categorical(groups)}
    y = groups % 2 if "between" in kind else rng.integers(0, 2, 1200)
    own = slopes * (y[:, None] - 0.5) if "within" in kind else 0
    return rng.poisson(0.5 * np.exp(levels + own)), y, {"groups": groups}


def designs(repeats=200):
    """Give the share of runs that select any of 500 null columns, told the design or not."""
    header("design", "told", "not told")
    kinds = ["300 strata", "a sum and a ratio of the given, with noise"]
    kinds += [f"{n} donors, target {at}" for at in ("between", "within") for n in (6, 20)]
    for kind in *kinds, "series with a correlation of 0.9, in 10 blocks":
        rng, found = np.random.default_rng(0), []
        for _ in range(repeats):
            X, y, told = design(kind, rng)
            found.append([dh.screen_features(X, y, **own).support.any() for own in (told, {})])
        row(kind, *(f"{share:.1%}" for share in np.mean(found, axis=0)))


def problem(kind, rng, rows=2500, count=200):
    """Return the columns, the target, and how many of the first columns depend on it."""
    X = rng.normal(size=(rows, count))
    odds = {
        "weak and linear": 0.4 * X[:, :10].sum(axis=1),
        "U shapes": (X[:, :4] ** 2 - 1).sum(axis=1),
        "heavy tails": 0.8 * X[:, :6].sum(axis=1),
        "a pure interaction": 4 * X[:, 0] * X[:, 1],
        "copies": X[:, :3] @ [2, 1, 0.7],
    }[kind]
    if kind == "copies":
        X[:, 3:13] = X[:, :1] + 0.5 * X[:, 3:13]
    real = {"weak and linear": 10, "U shapes": 4, "heavy tails": 6, "a pure interaction": 2}
    y = odds > rng.logistic(size=rows)
    return np.exp(2.5 * X) if kind == "heavy tails" else X, y.astype(int), real.get(kind, 3)


def boruta(X, y, **settings):
    from boruta import BorutaPy

    forest = RandomForestClassifier(max_depth=5, class_weight="balanced")
    return BorutaPy(forest, random_state=0, **settings).fit(X, y).support_


def mrmr(X, y, count):
    from mrmr import mrmr_classif

    chosen = mrmr_classif(pd.DataFrame(X), pd.Series(y), count, n_jobs=1, show_progress=False)
    return np.isin(np.arange(X.shape[1]), chosen)


def peers(repeats=3, train=500):
    """Each cell has the recall, the other columns chosen, and a forest's held-out AUC."""
    methods = {
        "screen": lambda X, y, _: dh.screen_features(X, y).support,
        "blanket": lambda X, y, _: dh.markov_blanket(X, y).support,
        "SelectFdr": lambda X, y, _: SelectFdr().fit(X, y).get_support(),
        "mRMR": mrmr,
        "Boruta": lambda X, y, _: boruta(X, y, n_estimators=100, max_iter=50),
    }
    header("problem", *methods)
    for kind in "weak and linear", "U shapes", "heavy tails", "a pure interaction", "copies":
        rng, found = np.random.default_rng(0), {name: [] for name in methods}
        for _ in range(repeats):
            X, y, real = problem(kind, rng)
            for name, method in methods.items():
                kept, auc = method(X[:train], y[:train], real), 0.5
                if kept.any():
                    forest = RandomForestClassifier(min_samples_leaf=5, random_state=0)
                    forest.fit(X[:train, kept], y[:train])
                    auc = roc_auc_score(y[train:], forest.predict_proba(X[train:, kept])[:, 1])
                found[name].append([kept[:real].mean(), kept[real:].sum(), auc])
        row(kind, *("{:.0%}, {:.1f}, {:.3f}".format(*np.mean(f, axis=0)) for f in found.values()))
        sys.stdout.flush()


def fits():
    header("seed", "selected", "fits")
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=(500, 5001))
        y = X[:, 0] + X[:, 1] + 0.5 * X[:, -1] > 0
        selector = RaceFeatureSelector(GaussianNB(), screen=0.05, rope=0.01).fit(X[:, :-1], y)
        row(seed, selector.selection_.selected, selector.n_fits_)


if __name__ == "__main__":
    warnings.simplefilter("ignore", FutureWarning)
    for name in sys.argv[1:] or ["fdr", "designs", "peers", "fits"]:
        {"fdr": fdr, "designs": designs, "peers": peers, "fits": fits}[name]()
