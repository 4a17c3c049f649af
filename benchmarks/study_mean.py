"""The coverage of the mean test's intervals, and its false winners.

Run it with `python -m benchmarks.study_mean`.
"""

import numpy as np

import deadheat as dh

RUNS = 4000


def clustered(rng, sizes):
    """Two equal models, each of which finds some passages easier than the other does."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    ease = rng.normal(0.5, 1.0, (2, RUNS, len(sizes)))[..., groups]
    return *(rng.random(ease.shape) < 1 / (1 + np.exp(-ease))), groups


def report(label, x, y, groups, truth):
    result = dh.mean_test(x, y, groups=groups, rope=0.01, stop_at=0.95, rng=0)
    lower, upper = result.interval()
    cells = [f"{np.mean((lower <= truth) & (truth <= upper)):.1%}", "", ""]
    if truth == 0:
        results = result, dh.mean_test(x, y, rope=0.01, stop_at=0.95, rng=0)
        for k, each in enumerate(results[: 1 + (groups is not None)], 1):
            cells[k] = f"{np.isin(each.decision(), ['better', 'worse']).mean():.1%}"
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def means():
    rng = np.random.default_rng(2026)
    print("| scores of 0 or 1 | covered | a winner | a winner if clusters are ignored |")
    print("| --- | ---: | ---: | ---: |")
    for n, p, q in (50, 0.6, 0.6), (200, 0.9, 0.85), (100, 0.98, 0.97), (2000, 0.75, 0.7):
        x, y = rng.random((2, RUNS, n)) < [[[p]], [[q]]]
        report(f"{n:,} questions, accuracies {p} and {q}", x, y, None, p - q)
    for label, sizes in (
        ("5 clusters of 20", [20] * 5),
        ("30 clusters of 12", [12] * 30),
        ("30 clusters of 2 to 50", rng.integers(2, 51, 30)),
        ("40 clusters of lognormal sizes", np.ceil(rng.lognormal(2, 1, 40)).astype(int)),
        ("100 clusters of 2 to 20", rng.integers(2, 21, 100)),
    ):
        report(f"{label}, equal models", *clustered(rng, sizes), 0)


if __name__ == "__main__":
    means()
