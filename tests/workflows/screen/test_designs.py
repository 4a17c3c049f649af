"""Strata, columns that are computed from the given ones, and rows that come in groups."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import deadheat as dh
from deadheat._engine import costs
from deadheat._methods.design import Design, Terms
from deadheat.causal import ConditionalTest


@pytest.mark.parametrize("room", [2**21, 500])
@pytest.mark.parametrize("absorbed", [False, True])
def test_a_design_is_least_squares(monkeypatch, room, absorbed):
    monkeypatch.setattr(costs, "DESIGN_VALUES", room)
    rng = np.random.default_rng(0)
    (z, *rows), (a, b) = rng.normal(size=(4, 300)), rng.integers(0, [[5], [90]], (2, 300))
    line, strata = Terms.line(z), Terms.factor(b)
    knots = [z[line.cell == k].min() for k in range(line.width - 1)]
    dense = np.vstack([np.eye(5)[a].T, np.eye(90)[b].T, *(np.maximum(z - k, 0) for k in knots)]).T
    terms = [line, Terms.factor(a)]
    design = Design(terms, strata, 300) if absorbed else Design([*terms, strata], None, 300)
    wanted = rows - (dense @ np.linalg.lstsq(dense, np.transpose(rows))[0]).T
    np.testing.assert_allclose(design.less(np.array(rows)), wanted, atol=1e-9)
    assert design.free == 300 - np.linalg.matrix_rank(dense)


@pytest.mark.parametrize("levels", [(120,), (3000,), (150, 90), (2500, 2200)])
def test_any_number_of_strata_holds_the_level(levels):
    rng, n = np.random.default_rng(0), 30_000 if len(levels) > 1 and levels[0] > 1000 else 6000
    codes = [rng.integers(0, count, n) for count in levels]
    if levels[0] == 2500:
        codes[1] = codes[0] * 7 % 2200
    shared = sum(rng.normal(size=count)[own] for count, own in zip(levels, codes, strict=True))
    X, y = rng.normal(size=(n, 300)) + shared[:, None], shared + rng.normal(size=n)
    y += 0.3 * (X[:, 0] - shared)
    given = pd.DataFrame(dict(enumerate(map(pd.Categorical, codes))))
    result = dh.screen_features(X, y, given=given, fdr=0.01)
    assert result.selected == [0]
    assert 0.015 < (result.pvalue < 0.05).mean() < 0.085
    test = ConditionalTest(given.assign(y=y, real=X[:, 0], null=X[:, 1]))
    assert (
        test.pvalue("real", "y", list(given)) < 1e-9 < 0.01 < test.pvalue("null", "y", list(given))
    )


@pytest.mark.parametrize("law", [stats.norm(), stats.gamma(1.5), stats.t(3), stats.poisson(9, 1)])
def test_what_is_computed_from_the_given_columns_adds_nothing(law):
    rng, found = np.random.default_rng(0), []
    for _ in range(15):
        a, b = law.rvs((2, 1000), rng)
        exact = np.column_stack([a + b, 3 * a - b, a / b, a * b, 2.54 * a])
        near = exact + stats.iqr(exact, axis=0) * rng.normal(size=(2, 1000, 5)) * [
            [[0.02]],
            [[0.2]],
        ]
        for y in a + b + 0.3 * rng.normal(size=1000), a * b + rng.logistic(size=1000):
            result = dh.screen_features(np.hstack([exact, *near]), y, given=np.c_[a, b])
            assert (result.test[:5] == "none").all()
            found.append(result.pvalue[5:])
    assert (np.array(found) < 0.05).mean() < 0.075
    assert (np.array(found) < 0.001).sum() <= 4


def test_the_little_that_a_near_copy_adds_is_seen():
    a, b, extra, noise = np.random.default_rng(0).normal(size=(4, 500))
    X = np.column_stack([a + b + 0.001 * extra, np.sign(extra) * np.abs(a * b)])
    assert dh.screen_features(X, a + extra + noise, given=np.c_[a, b]).selected == [0, 1]


def cells(rng, kind, groups, y, columns=1500):
    effects, noise = rng.normal(size=(2, groups.max() + 1, columns))[:, groups], (len(y), columns)
    if kind == "counts":
        return rng.poisson(0.2 * np.exp(effects[0]))
    if kind == "of the group":
        return effects[0] > 0
    own = y - (np.bincount(groups, y) / np.bincount(groups))[groups]
    return effects[0] + rng.normal(size=noise) + 0.5 * effects[1] * own[:, None]


@pytest.mark.parametrize("count", [6, 25])
@pytest.mark.parametrize("kind", ["slopes", "counts", "of the group"])
def test_groups_hold_the_level(count, kind):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(count), rng.integers(5, 900 // count, count))
    n = len(groups)
    both = rng.normal(size=count)[groups] + rng.normal(size=n)
    for y in groups % 2, groups % 3, 1 * (rng.random(n) < 0.3), both:
        X = cells(rng, kind, groups, y)
        found = [dh.screen_features(X, y, groups=groups).pvalue]
        if y is not both:
            found.append(dh.find_markers(X, y, groups=groups).pvalue)
        for p in found:
            assert (p < 0.05).mean() < 0.075
            assert (p < 0.002).mean() < 0.006
    assert dh.screen_features(X, groups % 2).support.mean() > 0.3


@pytest.mark.parametrize("place", ["between", "within"])
def test_groups_find_what_all_of_them_share(place):
    rng, groups = np.random.default_rng(0), np.arange(1200) // 100
    y = groups % 2 if place == "between" else np.arange(1200) % 2
    X = pd.DataFrame(rng.normal(size=(1200, 200)) + 0.3 * rng.normal(size=(12, 200))[groups])
    X[0], X[1] = X[0] - 2 * y, np.array(list("abc"))[np.digitize(X[1] + 2 * y, [0, 1])]
    X["donor"] = groups + 2**60
    result = dh.screen_features(X, y, groups="donor", fdr=0.01)
    assert result.selected == [0, 1]
    assert result.test[[0, 1, -1]].tolist() == [
        f"trend {place} groups",
        f"groups {place} groups",
        "grouping",
    ]
    assert result.effect[0] == pytest.approx(np.corrcoef(X[0], y)[0, 1], abs=0.05)
    lower, upper = result.interval(0.9)
    assert np.mean((lower < 0) & (upper > 0)) > 0.85


def test_groups_with_given_columns_of_the_rows_and_of_the_groups():
    rng, groups = np.random.default_rng(0), np.arange(1600) // 40
    age, kind = rng.normal(size=40)[groups], rng.random(1600) < rng.random(40)[groups]
    y = age + 3 * (np.bincount(groups, kind) / 40)[groups] + 0.5 * rng.normal(size=40)[groups]
    X = rng.normal(size=(1600, 600)) + 0.3 * rng.normal(size=(40, 600))[groups]
    X += (age + 2 * kind)[:, None] * np.repeat([0.5, 1], 300)
    X[:, 0] += y
    for given in age, kind:
        assert dh.screen_features(X, y, given=given, groups=groups).support.mean() > 0.5
    result = dh.screen_features(X, y, given=np.c_[age, kind], groups=groups)
    assert result.selected == [0]
    assert (result.pvalue < 0.05).mean() < 0.08


def test_blocks_of_time_serve_for_series():
    from scipy.signal import lfilter

    X = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=(1000, 1001)), axis=0)
    assert dh.screen_features(X[:, 1:], X[:, 0]).support.mean() > 0.3
    p = dh.screen_features(X[:, 1:], X[:, 0], groups=np.arange(1000) // 100).pvalue
    assert (p < 0.05).mean() < 0.065
