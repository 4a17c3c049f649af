"""Fields of candidates whose true means are known. More is better in all of them."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


class Field(NamedTuple):
    draw: Callable  # from a generator to a table of candidates by instances
    means: np.ndarray
    rope: float = 0.0
    bounds: tuple | None = None

    def race(self, seed):
        """Return one race's table and true means, with the candidates in a random order."""
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(self.means))
        return self.draw(rng)[order], self.means[order]


def _simulated(draw, instances, rope, bounds):
    """Take the true means from 200,000 instances."""
    means = draw(np.random.default_rng(0), 200_000).mean(axis=1)
    return Field(lambda rng: draw(rng, instances), means, rope, bounds)


def solvers(count=10, instances=200, rare=0.01, often=0.12, penalty=600):
    """The best solver is 30% slower than the others, but seldom times out."""
    slowness, timeouts = (
        np.r_[a, [b] * (count - 1)][:, None] for a, b in [(1.3, 1), (rare, often)]
    )

    def draw(rng, n):
        hardness = np.minimum(rng.lognormal(1, 1, n), 55)
        times = np.minimum(slowness * hardness * rng.lognormal(0, 0.15, (count, n)), 60)
        return -np.where(rng.random((count, n)) < timeouts, penalty, times)

    return _simulated(draw, instances, 1.0, (-penalty, 0))


def questions():
    abilities = np.r_[0.25, np.linspace(0, -1, 19)][:, None]

    def draw(rng, n):
        return 1.0 * (rng.random((20, n)) < expit(abilities - rng.normal(0, 1.5, n)))

    return _simulated(draw, 1000, 0.01, (0, 1))


def normal(means, rope=0.0, sd=0.5**0.5, instances=100):
    means, sd = np.asarray(means, float), np.reshape(sd, (-1, 1))
    return Field(lambda rng: rng.normal(means[:, None], sd, (len(means), instances)), means, rope)


def lead(size, count=50):
    return np.r_[size, np.zeros(count - 1)]


def jackpots():
    """The best wins 1 on 6% of the instances, and its rivals always win about 0.05."""

    def draw(rng):
        return np.vstack([rng.random(500) < 0.06, rng.uniform(0.04, 0.06, (4, 500))])

    return Field(draw, np.r_[0.06, [0.05] * 4], 0.0099, (0, 1))


def coins():
    means = 0.4 + lead(0.0501, 8)
    return Field(lambda rng: 1.0 * (rng.random((8, 400)) < means[:, None]), means, 0.05, (0, 1))


def heavy_tails():
    means = -0.1 * np.arange(20)
    return Field(lambda rng: means[:, None] + rng.standard_t(2, (20, 200)) / 2, means)


def families():
    """Six families of five close relatives, which share most of their noise."""
    means = (-0.15 * np.arange(6)[:, None] - 0.03 * np.arange(5)).ravel()

    def draw(rng):
        shared = rng.normal(0, 0.7, (6, 150)).repeat(5, axis=0) + rng.normal(0, 3, 150)
        return means[:, None] + shared + rng.normal(0, 0.05, (30, 150))

    return Field(draw, means)


def _resampled(table, instances, rope, bounds):
    """Draw a table's rows with replacement, so that its own means are the truth."""
    scores = table.to_numpy(float).T

    def draw(rng):
        return scores[:, rng.integers(scores.shape[1], size=instances)]

    return Field(draw, scores.mean(axis=1), rope, bounds)


def uci54():
    long = pd.read_csv(DATA / "uci54.csv")
    rows = ["dataset", "run", "fold"]
    table = long.pivot(index=rows, columns="algorithm", values="percent_correct")
    return _resampled(table, 1000, 0.25, (0, 100))


def automl():
    """Accuracy, with 0 for a run that failed."""
    long = pd.read_csv(DATA / "amlb_small.csv")
    table = long.pivot_table(index=["task", "fold"], columns="framework", values="acc")
    return _resampled(table.fillna(0), 500, 0.002, (0, 1))


def aeon():
    files = sorted(DATA.glob("aeon/*.csv"))
    table = pd.concat([pd.read_csv(f, index_col=0).stack() for f in files], axis=1).dropna()
    return _resampled(table, 500, 0.002, (0, 1))


def aslib(name):
    """Solvers' seconds, with ten times the cut-off for a time-out. The race is told neither."""
    seconds = pd.read_csv(DATA / "aslib" / f"{name}_par10.csv", index_col=0)
    return _resampled(-seconds, 300, 0.0, (-seconds.max(axis=None), 0))


TUNED = {
    "solvers": solvers,
    "0/1 scores": questions,
    "lead 0.0001": lambda: normal(lead(0.0001)),
    "lead 0.3001, rope 0.3": lambda: normal(lead(0.3001), 0.3),
    "steps of 0.05": lambda: normal(-0.05 * np.arange(50)),
    "lead 0.5": lambda: normal(lead(0.5)),
}
"""The bets were tuned on these, with other seeds than the study's."""
FRESH = {
    "three solvers": lambda: solvers(3, 300, 0.02, 0.08, 120),
    "two solvers": lambda: solvers(2),
    "jackpots": jackpots,
    "coins": coins,
    "heavy tails": heavy_tails,
    "noisy best": lambda: normal(lead(0.2001, 10), 0.2, np.r_[2, np.full(9, 0.3)], 200),
    "families": families,
}
PUBLIC = {"UCI": uci54, "AutoML": automl, "time series": aeon}
for _name in "ASP-POTASSCO", "QBF-2016", "SAT16-MAIN", "TSP-LION2015":
    PUBLIC[_name] = functools.partial(aslib, _name)
FIELDS = TUNED | FRESH | (PUBLIC if DATA.is_dir() else {})
