import json
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import deadheat as dh
from benchmarks import study_leaderboard as study
from deadheat.workflows._plan import Forecast


def scores(n=12, lead=0.02, seed=3):
    rng = np.random.default_rng(seed)
    old = rng.uniform(0.6, 0.8, n)
    return pd.DataFrame({"new": old + rng.normal(lead, 0.03, n), "old": old})


def test_forecasts_come_true():
    found = study.forecasts(90, "normal", "sign", 15, 45, futures=60)
    assert found.forecast.mean() == pytest.approx(found.happened.mean(), abs=0.13)
    likely = found.forecast > found.forecast.median()
    assert found.happened[likely].mean() > found.happened[~likely].mean() + 0.15


@pytest.mark.parametrize(
    ("test", "function", "n", "sd"),
    [
        ("signed-rank", dh.signed_rank_test, 20, 0.03),
        ("sign", dh.sign_test, 25, 0.03),
        ("mean", dh.mean_test, 700, 0.15),
        ("rank-sum", dh.rank_sum_test, 20, 0.03),
    ],
)
def test_a_plan_gives_the_power_of_the_test(test, function, n, sd):
    x, y = np.random.default_rng(0).normal(0, sd, (2, 600, n))
    found = function(x + 0.02, y if test == "rank-sum" else None, rope=0.01, rng=0).decision()
    said = dh.plan(0.02, sd, rope=0.01, test=test, sizes=n, rng=0).curve.iloc[0]
    assert 0.15 < said.p_verdict < 0.85
    assert said.p_better == pytest.approx(np.mean(found == "better"), abs=0.07)


def test_the_shortcut_for_large_means_matches_the_test():
    right = (np.random.default_rng(0).random((300, 2)) < [0.7, 0.66]).astype(float)
    f = dh.compare(pd.DataFrame(right, columns=["x", "y"]), rope=0.01, rng=0)._pairs.forecast(0, 1)
    tested = Forecast._codes(f, np.random.default_rng(0), 600, 900)
    assert f.is_quick(900)
    assert f.chances(900, 500)[0] == pytest.approx(np.mean(tested == 0), abs=0.06)


def test_the_result():
    result = dh.compare(scores(), rope=0.01, rng=0)
    plan = result.plan("new", "old", [4, 200], futures=300)
    assert (plan.needed, plan.curve.total.tolist(), plan.unit) == (200, [16, 212], "data set")
    assert str(plan).startswith("With 200 more data sets, the chance of a verdict on new against")
    assert pickle.loads(pickle.dumps(plan)) == result.plan("new", "old", [200, 4], futures=300)
    assert json.loads(json.dumps(plan.to_dict()))["curve"][1]["more"] == 200
    turned = result.plan("old", "new", 200, futures=300).curve
    assert turned.p_worse[0] == pytest.approx(plan.curve.p_better[1], abs=0.1)
    assert plan.plot(Figure().add_subplot()).lines[0].get_ydata() == pytest.approx(
        plan.curve.p_verdict
    )
    assert dh.plan(0.02, 0.03, futures=100, rng=0).needed in range(12, 30)


def test_ratios_are_forecast_as_their_logarithms():
    times = np.exp(scores())
    ratios = dh.compare(times, rope=0.01, relative=True, greater_is_better=False, rng=0)
    logs = dh.compare(-scores(), rope=np.log(1.01), greater_is_better=True, rng=0)
    found, expected = (r.plan("new", "old", 30, futures=200).curve.iloc[0] for r in (ratios, logs))
    assert found.tolist() == pytest.approx(expected.tolist(), abs=0.02)
    assert found.p_worse > 0.3


def test_clusters_are_counted_and_more_folds_have_a_ceiling():
    long = (
        scores(40).rename_axis("item").reset_index().melt("item", var_name="model", value_name="f1")
    )
    plan = dh.compare(long.assign(passage=long.item // 4), cluster="passage").plan("new", "old", 5)
    assert (plan.unit, plan.n) == ("cluster", 10)
    folds = dh.compare(scores(100, 0.003), test="correlated-t", folds=10, rng=0)
    assert folds.plan("new", "old", 10**6).curve.p_verdict[0] < 0.05


def test_bad_requests():
    result = dh.compare(scores(), rng=0)
    for call, words in (
        (lambda: result.plan("new", "new"), "Name two algorithms"),
        (lambda: result.plan("new", "nwe"), "not among the algorithms"),
        (lambda: result.plan("new", "old", 0), "at least 1"),
        (lambda: result.plan("new", "old", []), "no sizes"),
        (lambda: result.plan("new", "old", 10**8), "past the limit"),
        (lambda: dh.plan(0.1, 0), "sd must be above 0"),
        (lambda: dh.plan(0.1, 1, span=2), "Only the mean test"),
    ):
        with pytest.raises(ValueError, match=words):
            call()
