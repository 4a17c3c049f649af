"""Scores whose true verdict is known, and how often each verdict comes. The tests use them too."""

import functools
import itertools
import warnings

import numpy as np
import pandas as pd
from scipy import stats

import deadheat as dh

ROPE = 0.05
SMOOTH = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.lognormal(0, 1, shape) / 2,
    "heavy-tailed": lambda rng, shape: rng.standard_t(2, shape),
}
KINDS = *SMOOTH, "0/1", "mostly tied"
TESTS = {"sign": dh.sign_test, "signed-rank": dh.signed_rank_test, "rank-sum": dh.rank_sum_test}


@functools.cache
def _centre(kind, test):
    """Return the shift of this noise, as the test defines it."""
    first, second = SMOOTH[kind](np.random.default_rng(0), (2, 4_000_000))
    return {"sign": np.median(first), "signed-rank": np.median(first + second) / 2}.get(test, 0)


def pair(rng, kind, test, shape, lead, noise=3.0):
    """Return `x` and `y`, of which `x` leads by `lead` ropes.

    On smooth scores that is the test's shift, under `noise` ropes of noise. Where most scores tie
    the shift is 0, and it is the mean.
    """
    lead, unpaired = lead * ROPE, test == "rank-sum"
    if kind in SMOOTH:
        draw = functools.partial(SMOOTH[kind], rng, shape)
        x = (draw() - _centre(kind, test)) * noise * ROPE + lead
        return x, draw() * noise * ROPE * unpaired
    if kind == "0/1":
        if unpaired:
            return 1.0 * (rng.random(shape) < 0.7 + lead), 1.0 * (rng.random(shape) < 0.7)
        u = rng.random(shape)
        return 1.0 * (u < 0.7 + lead), 1.0 * ((u > 0.03) & (u < 0.73))
    changes = (rng.normal(mean / 0.2, 4 * ROPE, shape) for mean in (lead, 0))
    x, y = (change * (rng.random(shape) < 0.2) for change in changes)
    return x, y * unpaired


def shares(test, x, y, rope=ROPE, **settings):
    """Return the share of rows with each verdict."""
    with warnings.catch_warnings(action="ignore"):
        quick = {} if test == "sign" else {"stop_at": 0.95}
        found = TESTS[test](x, y, rope=rope, rng=0, **quick | settings).decision()
    return {word: np.mean(found == word) for word in ("better", "equivalent", "worse")}


def suite(rng, kind, leads, n):
    """Return a table of `n` data sets, on which each algorithm leads by so many deviations."""
    shape = n, len(leads)
    if kind == "0/1":
        scores = rng.normal(size=(n, 1)) + rng.normal(size=shape) + leads > 0
    elif kind == "mostly tied":
        scores = (rng.normal(size=shape) + leads) * (rng.random((n, 1)) < 0.3)
    else:
        scores = SMOOTH[kind](rng, shape) + leads
    scores = 1.0 * scores if kind == "0/1" else rng.uniform(40, 60, (n, 1)) + scores
    return pd.DataFrame(scores, [f"d{k}" for k in range(n)], [f"a{k}" for k in range(len(leads))])


def winners(table, **settings):
    """Return each pair's decision, as 1 if `a` wins, -1 if `b` wins, and otherwise 0."""
    with warnings.catch_warnings(action="ignore"):
        found = dh.compare(table, greater_is_better=True, rng=0, **settings).pairs["decision"]
    return 1 * (found == "better").to_numpy() - (found == "worse").to_numpy()


def wilcoxon_holm(table, rope):
    """Do the same by SciPy's Wilcoxon test at the rope's edge, two-sided, with Holm's steps."""
    scores, p, sides = table.to_numpy(), [], []
    for a, b in itertools.combinations(range(scores.shape[1]), 2):
        z = scores[:, a] - scores[:, b]
        edges = (side * z - rope for side in (1, -1))
        tails = [stats.wilcoxon(e, alternative="greater").pvalue if e.any() else 1 for e in edges]
        p.append(2 * min(tails))
        sides.append(1 - 2 * np.argmin(tails))
    order, found = np.argsort(p), np.zeros(len(p), int)
    for step, k in enumerate(order):
        if p[k] > 0.05 / (len(p) - step):
            break
        found[k] = sides[k]
    return found


def cross_validated(rng, runs=10, folds=10, size=200):
    """Return the accuracies of two equally good learners, with the folds numbered through.

    Each is the nearest centroid on its own half of the features.
    """
    labels = np.arange(size) % 2
    features = rng.normal(size=(2, size, 5)) + 0.5 * labels[:, None]
    scores = np.empty((runs * folds, 2))
    for run in range(runs):
        for fold, held in enumerate(np.array_split(rng.permutation(size), folds)):
            kept = np.setdiff1d(np.arange(size), held)
            means = np.array([features[:, kept[labels[kept] == k]].mean(axis=1) for k in (0, 1)])
            distances = ((features[:, held] - means[:, :, None]) ** 2).sum(axis=-1)
            scores[run * folds + fold] = (distances.argmin(axis=0) == labels[held]).mean(axis=1)
    return pd.DataFrame(scores, columns=["a", "b"]).rename_axis("fold").reset_index()


def timings(rng, benchmarks=200, runs=10, drift=0.02, noise=0.02, slower=1.0):
    """Return one process a side, in which the first benchmark of "new" is so much `slower`."""
    logs = rng.normal(size=(1, benchmarks, 1)) + rng.normal(0, drift, (2, benchmarks, 1))
    logs = logs + rng.normal(0, noise, (2, benchmarks, runs))
    logs[1, 0] += np.log(slower)
    keys = ["old", "new"], [f"b{k}" for k in range(benchmarks)], range(runs)
    index = pd.MultiIndex.from_product(keys, names=["algorithm", "benchmark", "run"])
    return pd.DataFrame({"seconds": np.exp(logs).ravel()}, index).reset_index()


def gate(data, rope="5%", **settings):
    """Gate "new" against "old"."""
    with warnings.catch_warnings(action="ignore"):
        return dh.compare(data, rope=rope, baseline="old", rng=0, **settings).gate("new")
