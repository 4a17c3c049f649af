import json

import numpy as np
import pandas as pd
import pytest

import deadheat as dh


def family(rng, n=1000, noise=100):
    grandparent, other, spouse, *e = rng.normal(size=(9, n))
    parent = grandparent + e[0]
    y = parent + other**2 + e[1]
    child = y + 1.5 * spouse + e[2]
    columns = {"parent": parent, "curved": other, "child": child, "spouse": spouse}
    columns |= {"copy": np.exp(parent), "blurred": parent + e[3], "grandparent": grandparent}
    columns |= {"grandchild": child + e[4]}
    return pd.DataFrame(columns | dict(enumerate(rng.normal(size=(noise, n))))), y


def test_it_finds_the_spouse_and_leaves_out_copies_and_relatives():
    rng = np.random.default_rng(0)
    results = [dh.markov_blanket(*family(rng)) for _ in range(20)]
    assert sum(r.selected == ["parent", "curved", "child", "spouse"] for r in results) >= 17
    history = results[0].to_frame()
    assert history.feature.tolist().index("child") < history.feature.tolist().index("spouse")
    assert history.candidates[1] < 25
    assert json.loads(json.dumps(results[0].to_dict()))["stopped"] == "complete"


def test_a_proxy_that_comes_first_is_removed():
    a, b, *e = np.random.default_rng(0).normal(size=(4, 2000))
    result = dh.markov_blanket(np.column_stack([a + b + 0.5 * e[0], a, b]), a + b + e[1])
    assert result.selected == [1, 2]
    assert [(step.feature, step.action) for step in result.history][::3] == [
        (0, "added"),
        (0, "removed"),
    ]


def test_a_discrete_spouse_that_only_interacts():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 2, (1500, 50)), rng.random(1500) < 0.5
    X[:, 1] = rng.integers(0, 4, 1500)
    X[:, 0] = y ^ (X[:, 1] == 2) ^ (rng.random(1500) < 0.1)
    assert dh.markov_blanket(X, y).selected == [0, 1]


def test_alpha_holds_with_a_binary_target():
    rng, wrong = np.random.default_rng(0), 0
    for _ in range(60):
        X = rng.normal(size=(500, 30))
        X[:, 2:10] += X[:, :1] + X[:, 1:2]
        result = dh.markov_blanket(X, 2 * (X[:, 0] + X[:, 1]) + rng.logistic(size=500) > 1)
        wrong += result.selected != [0, 1]
    assert wrong <= 9


def test_limits_are_told():
    X, y = family(np.random.default_rng(0), noise=3)
    X.loc[:99, "child"] = np.nan
    result = dh.markov_blanket(X, y, max_features=2)
    assert (len(result.selected), result.stopped) == (2, "limit")
    assert "max_features=2" in result.notes[0]
    assert dh.markov_blanket(X[[0, 1, 2]], y).to_frame().empty
    with pytest.raises(ValueError, match="at most 100"):
        dh.markov_blanket(X, y, max_features=101)


def test_a_column_that_is_mostly_missing_costs_the_others_no_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1500, 20))
    y = 0.3 * X[:, 1] + rng.normal(size=1500)
    X[y + rng.normal(size=1500) < 2.5, 0] = np.nan
    result = dh.markov_blanket(X, y)
    assert result.selected == [0, 1]
    assert result.history[-1].n == 1500


def test_it_takes_given_columns_and_groups():
    rng, groups = np.random.default_rng(0), np.arange(1200) // 30
    X = rng.normal(size=(1200, 60)) + rng.normal(size=(40, 60))[groups]
    y = X[:, 0] + X[:, 1] + 3 * rng.normal(size=40)[groups] + rng.normal(size=1200)
    assert len(dh.markov_blanket(X, y).selected) > 10
    assert dh.markov_blanket(X, y, groups=groups).selected == [0, 1]
    assert dh.markov_blanket(X, y, groups=groups, given=[0]).selected == [1]
    assert dh.markov_blanket(X, y, given=groups.astype(str).astype(object) + "g").selected == [0, 1]
