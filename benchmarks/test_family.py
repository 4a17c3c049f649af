"""The other tests against the plain NumPy or SciPy that one would write instead."""

import csv
import importlib.util
import itertools
import os
import time
from collections import defaultdict
from pathlib import Path

import baycomp
import numpy as np
import pytest
from scipy import stats

import deadheat as dh

ONE = {"rng": 0, "workers": 1, "backend": "numba"}
RNG = np.random.default_rng(0)


def dirichlet(n):
    return RNG.dirichlet([0.5, *[1] * n], 50_000)[:, 1:].astype(np.float32)


def test_rank_sum(versus):
    x, y = RNG.normal(size=(2, 1000, 50))
    w, v = dirichlet(50), dirichlet(50)

    def matrix_product():
        for a, b in zip(x[:20], y, strict=False):
            z = np.subtract.outer(a, b)
            better, worse = (
                np.einsum("ij,ij->i", w @ m.astype(np.float32), v) for m in (z > 0.2, z < -0.2)
            )
            np.bincount(np.argmax([better, 1 - better - worse, worse], axis=0), minlength=3)

    label = "rank-sum, 1,000 rows of 50 and 50 / float32 matrix product"
    versus(
        lambda: dh.rank_sum_test(x, y, rope=0.2, method="sample", **ONE),
        (label, matrix_product, 50, "20x"),
    )


@pytest.mark.parametrize("columns", [1, 20])
def test_kendall(versus, columns):
    x, y, w = RNG.normal(size=(columns, 1000)), RNG.normal(size=1000), dirichlet(1000)

    def matrix_product():
        signs = np.sign(np.subtract.outer(x[0], x[0]) * np.subtract.outer(y, y))
        tau = np.einsum("ij,ij->i", w @ signs.astype(np.float32), w)
        return np.mean(tau > 0.05), np.mean(tau < -0.05)

    label = f"Kendall, n=1,000, {columns} columns / float32 matrix product"
    versus(
        lambda: dh.kendall_test(x, y, rope=0.05, method="sample", **ONE),
        (label, matrix_product, columns, "10x"),
        rounds=3,
    )


def test_independence(versus):
    x, y = RNG.integers(0, 4, (200, 10_000)), RNG.integers(0, 3, 200)

    def loop():
        for column in x.T[:500]:
            stats.chi2_contingency(stats.contingency.crosstab(column, y).count)

    label = "independence, 10,000 columns of 200 / SciPy loop"
    versus(lambda: dh.independence_test(x, y, axis=0, **ONE), (label, loop, 20, "50x"))


def test_correlated_t(versus):
    x, y = RNG.normal(size=(2, 100_000, 100))

    def loop():
        for a, b in zip(x[:500], y, strict=False):
            baycomp.two_on_single(a, b, 0.1, 10)

    label = "correlated t, 100,000 rows of 100 / baycomp"
    versus(lambda: dh.correlated_t_test(x, y, folds=10, rope=0.1, **ONE), (label, loop, 200, ""))


def test_friedman(versus):
    scores = RNG.normal(size=(54, 20))

    def plain():
        ranks = np.vstack([np.full(20, 10.5), stats.rankdata(-scores, axis=1)])
        means = RNG.dirichlet(np.ones(55), 50_000) @ ranks
        return np.bincount(means.argmin(axis=1)), np.quantile(means, [0.025, 0.975], axis=0)

    versus(
        lambda: dh.friedman_test(scores, **ONE), ("Friedman, 54 by 20 / plain NumPy", plain, 1, "")
    )


def _tree(ordered):
    """The depth-3 medians of sorted rows whose length is a multiple of 8."""
    at = np.arange(1, 8) * ordered.shape[-1] // 8
    return (ordered[..., at - 1] + ordered[..., at]) / 2


@pytest.mark.parametrize(("references", "target"), [(1000, "3.5x"), (1, "")])
def test_median_tree(versus, references, target):
    samples, truth = RNG.normal(5, 1, (1000, 32)), RNG.normal(5, 1, (references, 4048))

    def loop():
        wanted_trees = itertools.cycle(_tree(np.sort(truth)))
        for sample, reference, wanted in zip(samples, itertools.cycle(truth), wanted_trees):
            trees = _tree(np.sort(np.vstack([sample, RNG.choice(reference, (100, 32))])))
            norms = np.linalg.norm(trees, axis=1) + np.linalg.norm(wanted)
            distances = 2 * np.linalg.norm(trees - wanted, axis=1) / norms
            np.mean(distances >= distances[0])

    label = f"median tree, 1,000 rows, {references:,} references / NumPy loop"
    peers = [(label, loop, 1, target)]
    if references > 1:
        ordered = np.sort(truth)
        peers += [
            ("the same / sorting the references alone", lambda: np.sort(truth), 1, ""),
            (
                "the same / ours on sorted references",
                lambda: dh.median_tree_test(samples, ordered, **ONE),
                1,
                "",
            ),
        ]
    versus(lambda: dh.median_tree_test(samples, truth, **ONE), *peers, rounds=9)


def test_median_trees_one_by_one(versus):
    rows = RNG.normal(5, 1, (1000, 32)), RNG.normal(5, 1, (1000, 4048))
    label = "median tree, 1,000 calls / one batch"
    versus(
        lambda: [dh.median_tree_test(*row, **ONE) for row in zip(*rows, strict=True)],
        (label, lambda: dh.median_tree_test(*rows, **ONE), 1, "0.25x"),
    )


def test_hierarchical(note, tmp_path, monkeypatch):
    path = Path(__file__).resolve().parents[2] / "shared" / "data" / "uci54.csv"
    if not path.exists():
        pytest.skip("the public data sets are not in ../shared/data")
    table = defaultdict(lambda: defaultdict(list))
    with path.open() as file:
        for row in csv.DictReader(file):
            table[row["algorithm"]][row["dataset"]].append(float(row["percent_correct"]))
    scores = [np.array([own[name] for name in table["nbc"]]) for own in table.values()]
    options = {"folds": 10, "rope": 1, "rng": 0, "workers": 2}
    dh.hierarchical_test(*scores[:2], **options)
    times, sizes = [], []
    for pair in itertools.combinations(scores, 2):
        start = time.perf_counter()
        sizes += dh.hierarchical_test(*pair, **options).ess.values()
        times.append(time.perf_counter() - start)
    note("hierarchical, least effective sample size of ten pairs", f"{min(sizes):,.0f}", "1,000")
    note("hierarchical, slowest of ten pairs, two threads", f"{max(times):.2f} s")
    if importlib.util.find_spec("stan"):
        monkeypatch.chdir(tmp_path)  # baycomp caches its last sample in the working directory.
        baycomp.HierarchicalTest.probs(
            scores[0][:3], scores[1][:3], 1, runs=10, chains=1, nsamples=10
        )
        os.remove("last-sample.pickle")
        start = time.perf_counter()
        baycomp.HierarchicalTest.probs(*scores[:2], 1, runs=10, chains=2, nsamples=1000)
        seconds = time.perf_counter() - start
        note(
            f"hierarchical, slowest pair / baycomp's {seconds:.0f} s",
            f"{seconds / max(times):.0f}x",
            "300x",
        )
