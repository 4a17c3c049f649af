"""A Bayesian answer against SciPy's p-value, which gets its batch form wherever it has one."""

import numba
import numpy as np
import pytest
from scipy import stats

import deadheat as dh
from benchmarks.test_signed_rank import scores
from deadheat import jit

ONE = {"rng": 0, "workers": 1, "backend": "numba"}
RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("rows", "n", "target"), [(1, 100_000, "3x"), (1, 1000, "1x"), (1000, 1000, "3x")]
)
def test_signed_rank(versus, rows, n, target):
    x, y = (side.squeeze() for side in scores(rows, n))
    label = f"signed-rank, {rows:,} by {n:,} / wilcoxon"
    peer = label, lambda: stats.wilcoxon(x, y, axis=-1), 1, target
    versus(lambda: dh.signed_rank_test(x, y, rope=1.0, **ONE), peer, rounds=15 if rows > 1 else 101)


def test_kendall(versus):
    table, target = RNG.normal(size=(1000, 1000)), RNG.normal(size=1000)

    def loop():
        return [stats.kendalltau(column, target) for column in table.T]

    versus(
        lambda: dh.kendall_test(table, target, rope=0.05, axis=0, **ONE),
        ("Kendall, 1,000 columns of 1,000 / kendalltau", loop, 1, "5x"),
        (
            "the same / its batch form",
            lambda: stats.kendalltau(table, target[:, None], axis=0),
            1,
            "5x",
        ),
    )


def test_rank_sum(versus):
    x, y = RNG.normal(size=(2, 1000, 500))
    peer = (
        "rank-sum, 1,000 rows of 500 and 500 / mannwhitneyu",
        lambda: stats.mannwhitneyu(x, y, axis=1),
    )
    versus(lambda: dh.rank_sum_test(x, y, rope=0.6, **ONE), (*peer, 1, "3x"), rounds=15)


@pytest.mark.parametrize("what", ["robust verdicts", "pvalue()"])
def test_short_rows(versus, what):
    x, y = scores(100_000)

    def result():
        return dh.signed_rank_test(x, y, rope=1.0, stop_at=0.95, **ONE)

    ours = result().pvalue if what == "pvalue()" else lambda: result().decision()
    label = f"{what}, 100,000 rows of 54 / wilcoxon"
    versus(ours, (label, lambda: stats.wilcoxon(x, y, axis=1), 1, "1x"), rounds=9)


def test_mean_of_scores_of_0_or_1(versus):
    x, y = 1.0 * (RNG.random((2, 1000, 10_000)) < 0.7)

    def bootstrap():
        return stats.bootstrap((x[0] - y[0],), np.mean, method="percentile", batch=100, rng=0)

    def ours():
        result = dh.mean_test(x, y, rope=0.01, **ONE)
        return result.decision(), result.interval()

    label = "mean, 1,000 rows of 10,000, with intervals / bootstrap"
    versus(ours, (label, bootstrap, 1000, "1,000x"))


@numba.njit
def _compiled_loop(x, y, work):
    return sum([jit.signed_rank_test(x[k], y[k], 1.0, work).decision for k in range(len(x))])


@pytest.mark.parametrize(("kind", "rows"), [("Python", 2000), ("compiled", 50_000)])
def test_loops(versus, benchmark, note, kind, rows):
    (x, y), work = scores(rows), jit.workspace(54, rng=0)

    def python():
        for a, b in zip(x, y, strict=True):
            dh.signed_rank_test(a, b, rope=1.0, stop_at=0.95, **ONE).decision()

    def scipy():
        return [stats.wilcoxon(a, b) for a, b in zip(x[:500], y, strict=False)]

    label = f"a {kind} loop of robust verdicts, n=54 / wilcoxon's loop"
    ours = python if kind == "Python" else lambda: _compiled_loop(x, y, work)
    versus(ours, (label, scipy, rows / 500, ""), rounds=9)
    target = "73 us" if kind == "Python" else "2 us"
    note("the same, a verdict", f"{benchmark.stats.stats.median / rows * 1e6:.1f} us", target)
