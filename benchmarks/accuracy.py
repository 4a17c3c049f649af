"""Draw docs/accuracy.png: the signed-rank test's error against its time, by draws and by series.

Run it with `python -m benchmarks.accuracy`.
"""

import timeit
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import deadheat as dh
from benchmarks.study_series import three

DRAWS = 500, 5000, 50_000, 500_000
ROWS = 40


def point(z, rope, truth, **settings):
    """Return the microseconds a row in a batch, and the mean over rows of the largest error."""

    def call(seed=0):
        running = {"rng": seed, "workers": 1, "backend": "numba"}
        return three(dh.signed_rank_test(z, rope=rope, **running, **settings))

    errors = [np.abs(call(seed) - truth).max(axis=1).mean() for seed in range(1, 6)]
    return min(timeit.repeat(call, number=1, repeat=5)) / ROWS * 1e6, np.mean(errors)


def main():
    rng = np.random.default_rng(0)
    figure, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for n, colour in (20, "C0"), (54, "C1"), (200, "C2"), (1000, "C3"):
        z = rng.normal(0, 1, (ROWS, n)) + rng.normal(0, 1 / n**0.5, (ROWS, 1))
        rope = 1 / n**0.5  # Both edges are then in doubt, which is the hardest case.
        truth = three(dh.signed_rank_test(z, rope=rope, draws=20_000_000, rng=0))
        sampled = np.array([point(z, rope, truth, draws=draws) for draws in DRAWS])
        ax.loglog(*sampled.T, "o-", color=colour, markersize=4, label=f"n = {n:,}")
        ax.loglog(*point(z, rope, truth, method="expand"), "*", color=colour, markersize=13)
    ax.plot([], [], "k*", markersize=11, label="the series")
    ax.plot([], [], "ko-", markersize=4, label="500 to 500,000 draws")
    ax.set(xlabel=f"microseconds a row, in a batch of {ROWS}", ylabel="mean error of a row")
    ax.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(Path(__file__).parents[1] / "docs" / "accuracy.png", dpi=110)


if __name__ == "__main__":
    main()
