import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import signal, special, stats
from sklearn.metrics import brier_score_loss

import deadheat as dh

pytestmark = pytest.mark.lowest


def drawn(rng, count, k, scale=1.5, base=0):
    logits = scale * rng.normal(size=(count, k)) + base * (np.arange(k) == 0)
    return logits, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)


def check(logits, y, **settings):
    p = special.softmax(logits, axis=1)
    return dh.calibrate_outcomes(p, y, classes=range(p.shape[1]), **settings)


@pytest.mark.parametrize(("count", "k", "base"), [(40, 2, 0), (1000, 2, 7), (500, 30, 0)])
def test_true_classifiers_pass(count, k, base):
    rng = np.random.default_rng(0)
    cases = (drawn(rng, count, k, base=base) for _ in range(200))
    assert sum(check(z, y, features=z[:, 0]).pvalue <= 0.05 for z, y in cases) <= 14


@pytest.mark.parametrize("k", [2, 5])
def test_each_fault_is_named_also_in_rows_sorted_by_class(k):
    logits, y = drawn(np.random.default_rng(0), 3000, k)
    logits, y = logits[y.argsort()], np.sort(y)
    assert check(logits, y).passed
    assert check(1.4 * logits, y).diagnosis == ("overconfident",)
    assert check(logits / 1.4, y).diagnosis == ("underconfident",)
    assert "biased towards 1" in check(logits + 0.7 * (np.arange(k) == 1), y).summary


def test_an_ignored_feature_is_found():
    rng = np.random.default_rng(0)
    logits, night = drawn(rng, 3000, 2)[0], rng.random(3000) < 0.5
    y = logits[:, 1] - logits[:, 0] + night - 0.5 > rng.logistic(size=3000)
    result = check(logits, y, features=pd.DataFrame({"night": night}))
    assert "depending on night" in result.summary
    assert result.where.set_index("group").diagnosis["'True'"] == "biased against 1"


def test_series_and_clusters_hold_the_level():
    rng, groups, rejected = np.random.default_rng(0), np.arange(600) % 20, 0
    for _ in range(100):
        p = special.expit(rng.normal(size=600))
        series = signal.lfilter([0.6], [1, -0.8], rng.normal(size=700))[100:]
        clusters = 0.6 * rng.normal(size=20)[groups] + 0.8 * rng.normal(size=600)
        for noise, own in (series, None), (clusters, groups):
            y = stats.norm.cdf(noise) < p
            rejected += not dh.calibrate_outcomes(p, y, classes=[False, True], groups=own).passed
    assert rejected <= 5


def test_scores_tables_labels_and_the_rope():
    import matplotlib.pyplot as plt

    logits, codes = drawn(np.random.default_rng(0), 20_000, 2)
    p, names = special.softmax(logits, axis=1), np.array(["no", "$<yes>_$"])
    result = dh.calibrate_outcomes(p, names[codes], classes=names, rope=0.05)
    assert result.mean_brier == pytest.approx(brier_score_loss(codes, p[:, 1]))
    first = p[:, 1].argsort()[:2000]
    assert result.reliability.iloc[0][["level", "coverage", "n"]].tolist() == pytest.approx(
        [p[first, 1].mean(), codes[first].mean(), 2000]
    )
    assert result.decision() == "close enough"
    assert check(2 * logits, codes, rope=0.05).decision() == "not close enough"
    frame, y = pd.DataFrame(p[:, ::-1], columns=names[::-1]), pd.Series(names[codes])[::-1]
    for model in frame, frame[names[1]]:
        assert dh.calibrate_outcomes(model, y, classes=names).brier == pytest.approx(result.brier)
    assert "<yes>" not in result.report("html")
    assert result.report("csv").startswith("input,brier")
    assert pickle.loads(pickle.dumps(result)) == result
    assert json.loads(json.dumps(result.to_dict()))["classes"] == names.tolist()
    plt.close("all")


P = np.tile([0.2, 0.8], (6, 1))


@pytest.mark.parametrize(
    ("p", "y", "classes", "message"),
    [
        (P, list("ababab"), None, "Name their classes with classes"),
        (P[:, 1], [0, 1] * 3, None, "Name their classes with classes"),
        (P, [1, 2] * 3, [0, 1], "outcomes has 2, and the classes are 0 and 1"),
        (P, [0, 1] * 3, [0, 1, 2], "one column a class"),
        (P, [0, 1] * 3, 2, "two or more different"),
        (np.log(P), [0, 1] * 3, [0, 1], "softmax"),
        (P, [0, 1, None] * 2, [0, 1], "missing in row 2"),
        (P, [0, 1], [0, 1], "6 predictions"),
    ],
)
def test_bad_input(p, y, classes, message):
    with pytest.raises(ValueError, match=message):
        dh.calibrate_outcomes(p, y, classes=classes)
