import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import deadheat as dh

WORTH = [0.0, 0.3, 0.0, 0.2, 0.0, 0.1, -0.1]


def scorer(worth, sd=0.05, seed=1):
    def score(subset, instance):
        noise = np.random.default_rng([seed, instance, len(subset), *subset]).normal(0, sd)
        return sum(worth[feature] for feature in subset) + noise

    return score


def select(score=None, features=range(7), instances=range(100), **options):
    return dh.select_features(
        score or scorer(WORTH), features, instances, **{"rope": 0.04, **options}
    )


@pytest.mark.parametrize("options", [{}, {"folds": 10}])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_finds_the_useful_features_and_repeats_no_evaluation(direction, options):
    calls = []

    def score(subset, instance):
        calls.append((*subset, instance))
        return scorer(WORTH)(subset, instance)

    result = select(score, direction=direction, **options)
    assert result.selected == [1, 3, 5] == np.flatnonzero(result.support).tolist()
    assert result.score == pytest.approx(np.nan if options else 0.6, abs=0.04, nan_ok=True)
    assert result.evaluations == len(calls) == len(set(calls))


def test_history():
    result = select()
    steps = [(step.feature, step.action) for step in result.history[:3]]
    assert steps == [(1, "added"), (3, "added"), (5, "added")]
    assert result.history[0].gain is None
    assert result.history[1].gain == pytest.approx(0.2, abs=0.06)
    assert result.stopped == "no gain"
    assert json.loads(json.dumps(result.to_dict()))["selected"] == [1, 3, 5]


def test_losses_order_and_executors_change_nothing():
    expected = select()
    assert select(lambda s, i: -scorer(WORTH)(s, i), greater_is_better=False).selected == [1, 3, 5]
    backwards = select(lambda s, i: scorer(WORTH)(s[::-1], i), range(6, -1, -1))
    assert backwards.history == expected.history
    with ThreadPoolExecutor(2) as pool:
        assert select(executor=pool) == expected


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_limits(direction):
    assert select(direction=direction, max_features=2).selected == [1, 3]
    five = select(direction=direction, min_features=5, max_features=5)
    assert (len(five.selected), five.stopped) == (5, "limit")
    assert {1, 3, 5} < set(five.selected)
    nothing = select(scorer([-0.2] * 3), range(3), direction=direction, min_features=0)
    assert nothing.selected == []


def test_a_single_feature():
    for direction in "forward", "backward":
        assert select(features=[1], direction=direction).score == pytest.approx(0.3, abs=0.05)


def test_undecided_is_not_stop():
    """On ten folds, each gain is likely but short of 0.95."""
    wobble = np.tile([0.03, -0.03], 5)

    def score(subset, fold):
        return len(subset) * (0.02 + wobble[fold])

    assert dh.correlated_t_test(0.02 + wobble, folds=10).p_better < 0.95
    assert select(score, range(4), range(10), folds=10, rope=0).selected == [0, 1, 2, 3]


def test_small_losses_do_not_add_up():
    result = select(scorer([0.03] * 8, sd=0.001), range(8), direction="backward")
    assert (len(result.selected), result.stopped) == (7, "loss")


def test_the_best_of_many_useless_features_seldom_gets_in():
    worth = [1.0] + [0.0] * 40
    runs = [select(scorer(worth, seed=s), range(41), range(20), rope=0) for s in range(10)]
    assert all(0 in result.selected for result in runs)
    assert sum(len(result.selected) - 1 for result in runs) <= 10


def test_useless_features_get_past_a_rope_at_about_the_risk():
    runs = [select(scorer(WORTH, seed=seed)).selected for seed in range(20)]
    assert all({1, 3, 5} <= set(selected) for selected in runs)
    assert sum(len(selected) > 3 for selected in runs) <= 2


def test_failures():
    def score(subset, instance):
        if 3 in subset and instance > 0:
            raise ValueError("singular")
        return scorer(WORTH, sd=0.005)(subset, instance)

    with pytest.warns(UserWarning, match="singular"):
        result = select(score)
    assert result.selected == [1, 5]
    assert all(3 in failure.candidate for failure in result.failures)
    with pytest.warns(UserWarning, match="nan"):
        pairs_fail = select(lambda s, i: np.nan if len(s) > 1 else scorer(WORTH)(s, i))
    assert (pairs_fail.selected, pairs_fail.stopped) == ([1], "failed")
    with pytest.raises(ValueError, match="singular"):
        select(score, on_error="raise")
    for direction in "forward", "backward":
        with pytest.raises(RuntimeError, match="Every set of features failed"):
            select(lambda s, i: 1 / 0, direction=direction)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"direction": "up"}, "direction must be"),
        ({"min_features": 8}, "min_features is 8"),
        ({"min_features": 3, "max_features": 2}, "max_features must be at least 3"),
        ({"features": ["a", "b", "a"]}, "'a' 2 times"),
        ({"features": []}, "features is empty"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        select(**options)


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("unit", [2.0**532, 2.0**1022])
def test_the_unit_of_the_scores_changes_nothing(direction, unit):
    huge = select(lambda s, i: scorer(WORTH)(s, i) * unit, rope=0.04 * unit, direction=direction)
    plain = select(direction=direction)
    assert (huge.selected, huge.evaluations) == (plain.selected, plain.evaluations)
    assert huge.score == plain.score * unit


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_a_screen_limits_the_features_and_a_budget_the_evaluations(direction):
    X = np.random.default_rng(0).normal(size=(500, 200))
    screen, tried = dh.screen_features(X, X[:, [3, 50, 70, 90]].sum(axis=1), fdr=0.001), []

    def score(subset, seed):
        tried.append(subset)
        noise = np.random.default_rng([seed, *subset]).normal(0, 0.01)
        return len({3, 70} & set(subset)) - 0.3 * len(subset) + noise

    def select(**more):
        return dh.select_features(score, range(200), range(30), direction=direction, **more)

    whole = select(screen=screen)
    assert whole.selected == np.flatnonzero(whole.support).tolist() == [3, 70]
    assert set().union(*tried) == {3, 50, 70, 90}
    assert select(screen=screen, budget=whole.evaluations) == whole
    short = select(screen=screen.selected, budget=whole.history[0].evaluations)
    assert (short.stopped, len(short.history)) == ("budget", 1)
    assert short.evaluations == whole.history[0].evaluations
    for wrong, message in ([], "keeps 0"), (["age"], "'age'"), (screen.support, "False"):
        with pytest.raises(ValueError, match=message):
            select(screen=wrong)
