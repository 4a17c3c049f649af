"""Time the plain call against SciPy at every size: `python -m benchmarks.grid [WORK ...]`.

Each figure is SciPy's median time over deadheat's, in alternating rounds on one thread. The first
of a cell is for rows whose effects vary widely, and the second for rows near the threshold. With
`threads` for the work, it gives the speed of two threads over that of one, on larger batches.
"""

import statistics
import sys
import time
import warnings
from unittest import mock

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

import deadheat as dh

SIZES = 10, 20, 54, 200, 2000, 100_000
VALUES = 400_000
"""In a batch."""
PEER_SECONDS = 0.2
"""A slower peer runs some of the rows, and its time is scaled to all."""
ROPE, NOISE, TAU_ROPE = 0.01, 0.03, 0.1
OURS = {"workers": 1, "rng": 0}


def _effects(rng, rows, rope, error, near):
    """Return true effects. Those that are `near` give a verdict in about half of the rows."""
    if near:
        return np.full((rows, 1), rope + 1.65 * error)
    return rng.normal(0, 2 * rope, (rows, 1))


def paired(rng, rows, n, near):
    y = rng.uniform(0.6, 0.9, (rows, n))
    return y + rng.normal(_effects(rng, rows, ROPE, NOISE / n**0.5, near), NOISE, y.shape), y


def unpaired(rng, rows, n, near):
    x, y = rng.normal(0.8, NOISE, (2, rows, n))
    return x + _effects(rng, rows, ROPE, NOISE * (2 / n) ** 0.5, near), y


def binary(rng, rows, n, near):
    lead = _effects(rng, rows, ROPE, (0.3 / n) ** 0.5, near)
    return 1.0 * (rng.random((rows, n)) < 0.8 + lead), 1.0 * (rng.random((rows, n)) < 0.8)


def correlated(rng, rows, n, near):
    target = rng.normal(size=n)
    slope = np.sin(np.pi / 2 * _effects(rng, rows, TAU_ROPE, 0.67 / n**0.5, near)).clip(-0.95, 0.95)
    return slope * target + np.sqrt(1 - slope**2) * rng.normal(size=(rows, n)), target


def tied(*arguments):
    return tuple(np.round(2 * side) for side in correlated(*arguments))


def labelled(*arguments):
    table, target = correlated(*arguments)
    return table, 1.0 * (target > np.quantile(target, 0.8))


def verdicts(test, rope=ROPE):
    return lambda x, y: test(x, y, rope=rope, **OURS).decision()


def wilcoxon(x, y):
    return stats.wilcoxon(x, y, axis=-1)


def kendalltau(x, y):
    return stats.kendalltau(x, y, axis=-1)


def t_test(x, y):
    return stats.ttest_rel(x, y, axis=-1)


def counting(x, y):
    return stats.binom.sf((x > y).sum(axis=-1) - 1, (x != y).sum(axis=-1), 0.5)


def one_by_one(function):
    return lambda x, y: [function(*row) for row in zip(x[:100], y[:100], strict=True)]


WORK = {
    "signed-rank": (paired, verdicts(dh.signed_rank_test), wilcoxon),
    "rank-sum": (
        unpaired,
        verdicts(dh.rank_sum_test),
        lambda x, y: stats.mannwhitneyu(x, y, axis=-1),
    ),
    "Kendall": (correlated, verdicts(dh.kendall_test, TAU_ROPE), kendalltau),
    "Kendall, tied": (tied, verdicts(dh.kendall_test, TAU_ROPE), kendalltau),
    "Kendall, a binary label": (labelled, verdicts(dh.kendall_test, TAU_ROPE), kendalltau),
    "mean": (paired, verdicts(dh.mean_test), t_test),
    "mean, 0 or 1": (binary, verdicts(dh.mean_test), t_test),
    "sign": (paired, verdicts(dh.sign_test), counting),
    "one signed-rank call": (
        paired,
        one_by_one(verdicts(dh.signed_rank_test)),
        one_by_one(wilcoxon),
    ),
    "signed-rank probabilities": (
        paired,
        lambda x, y: dh.signed_rank_test(x, y, rope=ROPE, **OURS).p_better,
        wilcoxon,
    ),
    "signed-rank intervals": (
        paired,
        lambda x, y: dh.signed_rank_test(x, y, rope=ROPE, **OURS).interval(),
        wilcoxon,
    ),
}


def _seconds(function, x, y, rows):
    start = time.perf_counter()
    function(x[:rows], y if y.ndim == 1 else y[:rows])
    return time.perf_counter() - start


def _share(function, x, y):
    """Return how many rows to time, so that one round stays short."""
    rows = min(len(x), 128)
    _seconds(function, x, y, rows)
    while rows < len(x) and _seconds(function, x, y, rows) < PEER_SECONDS / 4:
        rows = min(4 * rows, len(x))
    return rows


def ratio(name, n, near, rounds=3):
    make, *both = WORK[name]
    x, y = make(np.random.default_rng(n), max(2, VALUES // n), n, near)
    x = x[:100] if name.startswith("one") else x
    rows = [_share(function, x, y) for function in both]
    times = [
        [_seconds(f, x, y, k) / k for f, k in zip(both, rows, strict=True)] for _ in range(rounds)
    ]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    return theirs / ours


def gain_of_a_second_thread(name, n, rounds=5):
    make, ours, _ = WORK[name]
    x, y = make(np.random.default_rng(n), 10 * VALUES // n, n, False)
    times = {1: [], 2: []}
    for workers in [*times] * rounds:
        with mock.patch.dict(OURS, workers=workers):
            times[workers].append(_seconds(ours, x, y, len(x)))
    return statistics.median(times[1]) / statistics.median(times[2])


def main(names):
    x, y = paired(np.random.default_rng(0), 2, 20, False)
    for test in dh.signed_rank_test, dh.rank_sum_test, dh.kendall_test, dh.mean_test, dh.sign_test:
        for settings in {}, {} if test is dh.sign_test else {"draws": 9}:
            test(x, y, rope=ROPE, backend="numba", **settings).decision()
    if names == ["threads"]:
        for name in "signed-rank", "rank-sum", "Kendall", "mean", "sign":
            print(name, {n: round(gain_of_a_second_thread(name, n), 2) for n in (54, 200, 2000)})
        return
    print(f"| work | n = {' | '.join(f'{n:,}' for n in SIZES)} |\n| --- |{' ---: |' * len(SIZES)}")
    for name in names:
        cells = (
            ", ".join(f"{float(f'{ratio(name, n, near):.2g}'):g}" for near in (0, 1)) for n in SIZES
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main(sys.argv[1:] or WORK)
