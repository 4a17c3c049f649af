"""How often the default verdicts are wrong: `python -m benchmarks.study_verdicts [PART ...]`."""

import sys
import warnings

import numpy as np
import pandas as pd

import deadheat as dh

from . import verdict_cases as cases

SIZES = 5, 10, 20, 54, 200, 500, 2000
RUNS = 4000


def _worst(rng, kind, test, lead, words, **settings):
    """Return the largest share of these verdicts over the sizes and the noises, and its size."""
    found = []
    for n in SIZES:
        for noise in (0.3, 3.0) if kind in cases.SMOOTH else (None,):
            x, y = cases.pair(rng, kind, test, (RUNS, n), lead, noise)
            if kind not in cases.SMOOTH:  # Scores that never differ show nothing.
                shows = (x < y if lead < 0 else x != y).any(axis=1)
                x, y = x[shows], y[shows]
            shares = cases.shares(test, x, y, **settings)
            found.append((max(shares[word] for word in words), n))
    return "{:.1%} (n = {})".format(*max(found))


def edge(rng):
    """The most of "better" or "equivalent" on the rope's edge, and of "equivalent" at two ropes."""
    for title, lead, words in (
        ("on the edge", 1, ("better", "equivalent")),
        ("a loss of two ropes", -2, ("equivalent",)),
    ):
        table = {t: {k: _worst(rng, k, t, lead, words) for k in cases.KINDS} for t in cases.TESTS}
        print(title, pd.DataFrame(table), sep="\n")
    for lead, n in (0, 54), (0, 500), (0.5, 500), (1, 54), (2, 54):
        x, y = cases.pair(rng, "normal", "signed-rank", (RUNS, n), lead)
        print(lead, n, {r: cases.shares("signed-rank", x, y, rule=r) for r in ("shift", "largest")})


def hierarchical(rng):
    """The same on the edge, for the hierarchical test."""
    for kind in cases.SMOOTH:
        for n in 5, 20, 54:
            z = cases.pair(rng, kind, "signed-rank", (300, n, 1), 1)[0]
            z = z + rng.normal(0, cases.ROPE, (300, n, 10))
            with warnings.catch_warnings(action="ignore"):
                found = dh.hierarchical_test(
                    z, rho=0, rope=cases.ROPE, draws=2000, rng=0
                ).decision()
            print(kind, n, [f"{np.mean(found == word):.1%}" for word in ("better", "equivalent")])


def many(rng):
    """Suites of equal algorithms with any winner, and the true winners beside Wilcoxon and Holm."""
    for m, n, runs in (5, 10, 1000), (5, 54, 1000), (5, 2000, 400), (20, 54, 400), (200, 54, 100):
        found = {}
        for kind in cases.KINDS:
            tables = (cases.suite(rng, kind, np.zeros(m), n) for _ in range(runs))
            found[kind] = f"{np.mean([cases.winners(t, draws=500).any() for t in tables]):.1%}"
        print(m, n, found)
    for m, n, spread in (3, 10, 3), (5, 10, 4), (5, 54, 1.5), (10, 20, 3), (5, 500, 0.6):
        found = {}
        for kind in cases.KINDS:
            rope = 0.01 if kind == "0/1" else 0.1
            tables = [cases.suite(rng, kind, -np.linspace(0, spread, m), n) for _ in range(40)]
            ours = sum((cases.winners(t, rope=rope) > 0).sum() for t in tables)
            found[kind] = (
                int(ours),
                int(sum((cases.wilcoxon_holm(t, rope) > 0).sum() for t in tables)),
            )
        print(m, n, found)


def folds(rng):
    """Equal learners with a winner, in 10×10 cross-validations whose folds are numbered through."""
    tables = [cases.cross_validated(rng) for _ in range(500)]
    for title, settings in (
        ("by position", {}),
        ("folds=10", {"folds": 10}),
        ("100", {"folds": 100}),
    ):
        print(title, np.mean([cases.winners(table, **settings).any() for table in tables]))


def lognormal(rng):
    """The coverage of the leaderboard's interval for a mean of lognormal times."""
    for sigma in 0.5, 1, 1.5, 2:
        found = {}
        for n in 20, 54, 200, 2000:
            covered = []
            for _ in range(50):
                times = pd.DataFrame(rng.lognormal(0, sigma, (n, 20))).add_prefix("a")
                settings = {"greater_is_better": False, "baseline": "a0", "draws": 2000, "rng": 0}
                board, true = dh.compare(times, **settings).leaderboard, np.exp(sigma**2 / 2)
                covered += list((board["mean_lower"] <= true) & (true <= board["mean_upper"]))
            found[n] = f"{np.mean(covered):.1%}"
        print(sigma, found)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("edge", "hierarchical", "many", "folds", "lognormal"):
        print(f"\n{globals()[name].__doc__}")
        globals()[name](np.random.default_rng(2027))
