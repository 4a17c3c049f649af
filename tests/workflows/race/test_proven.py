"""The rule with a proof."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deadheat as dh
from benchmarks import race_fields
from benchmarks.study_race_fields import measure
from deadheat._engine.execution import Execution, load_kernels
from deadheat._methods.betting import Game
from deadheat._vectorized import betting
from tests.workflows.race.test_race import noisy, run

RULES = [{"bounds": (-4, 6)}, {"guarantee": "proven"}]


def game(margin, width, backend="numpy"):
    return Game(margin, width, Execution.check(0, 1, backend))


@pytest.mark.parametrize("top", [1.0, math.inf])
def test_the_kernels_follow_the_literal_formula(backend, top):
    rng = np.random.default_rng(0)
    own, rivals, slopes = rng.normal(size=(3, 7)), rng.normal(size=(4, 7)), rng.random(3)
    bets, sums, wealth = (
        rng.random((2, 3, 4)) / [[[1]], [[4]]],
        np.empty((2, 3, 4)),
        np.full(3, 2.0),
    )
    module = load_kernels("betting") if backend == "numba" else betting
    module.moments(own, rivals, 0.1, slopes, top, sums)
    module.settle(own, rivals, 0.1, bets, top, wealth)

    def payoff(c, j, t, slope):
        return sorted([-1, slope * (rivals[j, t] - own[c, t] + 0.1), top])[1]

    for c in range(3):
        for j, power in itertools.product(range(4), (1, 2)):
            literal = sum(payoff(c, j, t, slopes[c]) ** power for t in range(7))
            assert sums[power - 1, c, j] == pytest.approx(literal)
        returns = [
            1 + sum(bets[1, c, j] * payoff(c, j, t, bets[0, c, j]) for j in range(4))
            for t in range(7)
        ]
        assert wealth[c] == pytest.approx(2 * math.prod(returns))


@pytest.mark.parametrize("width", [None, 12.0])
def test_both_backends_give_the_same_bits(width, monkeypatch):
    table = noisy(np.linspace(0, 1, 20), 80)
    wealth = game(0.1, width).play(table)
    assert wealth[0] > 1 > wealth[-1]
    monkeypatch.setattr("deadheat._engine.costs.BATCH_VALUES", 500)
    assert (game(0.1, width, "numba").play(table) == wealth).all()


@given(st.integers(0, 999), st.integers(2, 90), st.floats(-0.5, 0.9), st.booleans())
def test_every_bet_is_fair_where_the_claim_only_just_holds(seed, seen, margin, bounded):
    """The step on which the proof rests, exactly: over the next instance, no gain is expected."""
    rng = np.random.default_rng(seed)
    past = rng.random((3, seen)) ** [[3], [1], [0.5]]
    if bounded:  # All or nothing, with means that are one margin apart.
        chances = (1 + margin) / 2, (1 - margin) / 2, (1 - margin) / 2
        columns = list(itertools.product((0.0, 1.0), repeat=3))
        weights = [np.abs(1 - np.array(column) - chances).prod() for column in columns]
    else:
        swing = rng.standard_cauchy(3) * [0, 1, 1]
        columns, weights = [[margin, 0, 0] + side * swing for side in (-1, 1)], [0.5, 0.5]
    bettor = game(margin, 1.0 if bounded else None)
    returns = [bettor.play(np.column_stack([past, column]), seen)[0] for column in columns]
    assert min(returns) > 0
    assert np.dot(weights, returns) == pytest.approx(1)


def test_a_bet_that_stands_for_several_instances_sees_none_of_them():
    past, bettor = noisy([0, 0.5, 0.2], 100), game(0.0, None)
    a, b = np.random.default_rng(1).normal(size=(2, 3))
    alone = [bettor.play(np.column_stack([past, column]), 100) for column in (a, b)]
    assert bettor.play(np.column_stack([past, a, b]), 100) == pytest.approx(alone[0] * alone[1])


@pytest.mark.parametrize("bounds", [(0, 1), None])
def test_the_risk_is_kept_in_the_least_favourable_case(bounds):
    def draw(rng):
        if bounds:  # The best usually loses.
            return np.vstack([rng.random(30) < 0.3, np.full((2, 30), 0.25)])
        return np.array([[0.05], [0], [0]]) + rng.standard_cauchy((3, 30))

    rng, options = np.random.default_rng(0), {"bounds": bounds, "guarantee": "proven", "risk": 0.2}
    lost = sum(0 not in run(draw(rng), rope=0.0499, **options).survivors for _ in range(150))
    assert 0 < lost <= 30


def test_solvers_with_time_outs():
    solvers = race_fields.solvers()
    lost, _, cost = measure("proven", solvers, 20)
    assert lost == 0
    assert cost < 0.6


@pytest.mark.parametrize(
    ("options", "guarantee"),
    [
        ({}, "range seen"),
        ({"rho": 0}, "range seen"),
        ({"folds": 10}, "measured"),
        ({"bounds": (-9, 9)}, "proven"),
        ({"bounds": np.array([-9, 9]), "rho": 0}, "proven"),
        ({"guarantee": "proven"}, "proven if symmetric"),
        ({"bounds": (-9, 9), "guarantee": "measured"}, "measured"),
        ({"bounds": (-9, 9), "folds": 10}, "measured"),
    ],
)
def test_the_result_names_its_guarantee(options, guarantee):
    result = run(noisy([0, 3]), **options)
    assert (result.survivors, result.guarantee) == ([1], guarantee)
    assert result.history[0].probability >= 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": (0, 1)}, r"score of \d on \d is .* outside the bounds of 0 and 1"),
        ({"bounds": (0, 1), "guarantee": "measured"}, "outside the bounds"),
        ({"bounds": (1, 0)}, "from the lowest score"),
        ({"bounds": (0, 1), "rope": 1}, "further apart than the rope"),
        ({"bounds": (0, np.inf)}, "two finite numbers"),
        ({"bounds": 600}, "two finite numbers"),
        ({"bounds": (-9, 9), "penalty": -10}, "penalty is -10.0, outside"),
        ({"guarantee": "proven", "folds": 5}, "independent instances"),
        ({"guarantee": True}, "guarantee must be"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        run(noisy([0, 3]), **options)


def test_a_refused_score_may_be_told_again():
    contest = dh.Race([1, 2], range(9), bounds=(0, 1))
    (task,) = contest.ask(1)
    with pytest.raises(ValueError, match="outside"):
        contest.tell(task, 2)
    contest.tell(task, 1)
    assert task.key not in [each.key for each in contest.pending]


@pytest.mark.parametrize("options", RULES)
def test_direction_unit_and_order_change_nothing(options):
    table = noisy([0, 1, 0.5, 2], 200).clip(-4, 6)
    plain = run(table, rope=0.125, **options)
    assert plain.survivors == [3]
    for unit in -1, 2.0**-600, 2.0**1020:
        bounds = {"bounds": sorted([-4 * unit, 6 * unit])} if "bounds" in options else {}
        other = run(
            table * unit,
            [2, 0, 3, 1],
            rope=abs(unit) / 8,
            greater_is_better=unit > 0,
            **options | bounds,
        )
        assert (other.survivors, other.evaluations) == ([3], plain.evaluations)


@pytest.mark.parametrize("options", RULES)
def test_equivalents_ties_and_tiny_races(options):
    result = run(noisy([1, 1, -2], 300, sd=0.01), rope=0.5, **options)
    assert (result.stopped, sorted(result.survivors)) == ("equivalent", [0, 1])
    assert run(np.ones((3, 30)), **options).history == []
    for shape in (1, 20), (3, 1), (3, 3):
        assert run(noisy(np.arange(shape[0]), shape[1], 0.1), **options).best == shape[0] - 1


@pytest.mark.parametrize("options", RULES)
def test_what_was_won_on_a_leader_that_fails_is_forgotten(options):
    table = noisy([5, 5, 1, 1, -3], 200, sd=0.2)
    table[0, 30] = table[1, 31] = table[:, 4] = np.nan
    with pytest.warns(UserWarning, match="failed"):
        result = run(table, **options)
    assert sorted(result.survivors) == [2, 3]


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("options", [{"bounds": (-0.2, 0.7)}, {"guarantee": "proven"}])
def test_selection(direction, options):
    worth = {"age": 0.3, "height": 0.0, "weight": 0.2, "shoe": 0.0}

    def score(subset, seed):
        noise = np.random.default_rng([seed, *"".join(subset).encode()]).normal(0, 0.02)
        return sum(worth[name] for name in subset) + noise

    found = dh.select_features(score, worth, range(150), rope=0.05, direction=direction, **options)
    assert (found.selected, found.guarantee[:6]) == (["age", "weight"], "proven")
    assert found.stopped in ("no gain", "loss")
    with pytest.raises(ValueError, match=r"score of \[.* outside the bounds"):
        dh.select_features(score, worth, range(9), bounds=(0, 0.1), direction=direction)
