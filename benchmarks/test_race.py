"""A race's own overhead, and the wall time of the scikit-learn adapters against the full loops."""

import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

import deadheat as dh
from benchmarks.study_select import CV, GRID, MODEL, ROPE, load
from deadheat.sklearn import RaceFeatureSelector, RaceSearchCV

FIELDS = {
    "close": np.r_[0.2, np.zeros(999)],
    "spread": np.linspace(0, -2, 1000),
    "all out at the first look": np.r_[10, np.zeros(999)],
}
RULES = {}, {"guarantee": "measured"}, {"guarantee": "proven"}, {"bounds": (-7, 15)}


@pytest.mark.parametrize(
    ("field", "options"),
    [*((name, rule) for name in FIELDS for rule in RULES), ("spread", {"folds": 10})],
)
def test_overhead(benchmark, note, field, options):
    table = np.random.default_rng(0).normal(FIELDS[field][:, None], 0.5**0.5, (1000, 100)).tolist()

    def run():
        return dh.race(lambda c, i: table[c][i], range(1000), range(100), workers=1, **options)

    result = benchmark.pedantic(run, rounds=3, warmup_rounds=1)
    if not benchmark.disabled:
        each = benchmark.stats.stats.median / result.evaluations * 1e6
        kind = ", ".join([field, *options])
        note(f"race overhead, 1,000 candidates, {kind}", f"{each:.1f} µs", "50 µs")


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_search(versus, name):
    data = load(name)
    ours, grid = RaceSearchCV(MODEL, GRID, rope=ROPE, cv=CV), GridSearchCV(MODEL, GRID, cv=CV)
    peer = f"RaceSearchCV against GridSearchCV, {name}", lambda: grid.fit(*data), 1, ""
    versus(lambda: ours.fit(*data), peer, rounds=1)


@pytest.mark.parametrize("name", ["wine", "breast_cancer"])
def test_selector(versus, name):
    data, options = load(name), {"n_features_to_select": 4, "cv": CV}
    ours = RaceFeatureSelector(GaussianNB(), rope=ROPE, **options)
    full = SequentialFeatureSelector(GaussianNB(), **options)
    label = f"RaceFeatureSelector against the sequential one, {name}"
    versus(lambda: ours.fit(*data), (label, lambda: full.fit(*data), 1, ""), rounds=1)
