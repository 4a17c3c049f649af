import json
import pickle
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from benchmarks import study_race
from deadheat.workflows._race import MeasuredRule, PooledRule, Settings
from deadheat.workflows._race._measured import look_level


def noisy(means, instances=100, sd=1.0, seed=0):
    noise = np.random.default_rng(seed).normal(0, sd, (len(means), instances))
    return np.asarray(means, float)[:, None] + noise


def run(table, order=None, **options):
    candidates = range(len(table)) if order is None else order
    return dh.race(lambda c, i: table[c][i], candidates, range(len(table[0])), **options)


def test_finds_the_best_and_counts_what_it_spent():
    table, calls = noisy([0, 0, 2, 0, 0.5]), []
    result = dh.race(lambda c, i: calls.append((c, i)) or table[c, i], range(5), range(100))
    assert (result.best, result.survivors, result.stopped) == (2, [2], "one survivor")
    assert result.evaluations == len(calls) == len(set(calls)) < 150
    seen = ~np.isnan(result.scores)
    assert seen.sum() == len(calls)
    assert (result.scores[seen] == table[:, : seen.shape[1]][seen]).all()
    assert result.best_score == pytest.approx(result.scores[2].mean())
    assert sorted(drop.candidate for drop in result.history) == [0, 1, 3, 4]
    for drop in result.history:
        assert (drop.reason, drop.by, drop.instances) == ("worse", 2, seen[drop.index].sum())
        assert 0.95 < drop.probability <= 1


def test_losses_are_the_mirror_of_scores():
    table = noisy([0, 1, 0.5, 0.9])
    up, down = run(table), run(-table, greater_is_better=False)
    assert (down.history, down.survivors) == (up.history, up.survivors)
    assert down.best_score == -up.best_score


@pytest.mark.parametrize(
    ("options", "most"), [({}, 200), ({"guarantee": "measured"}, 60), ({"folds": 10}, 60)]
)
def test_stops_when_the_survivors_are_equivalent(options, most):
    result = run(noisy([1, 1, 0, 1], sd=0.01), rope=0.1, **options)
    assert (result.stopped, sorted(result.survivors)) == ("equivalent", [0, 1, 3])
    assert [drop.candidate for drop in result.history] == [2]
    assert result.evaluations < most


def test_stops_at_the_end_of_the_instances():
    result = run(noisy([0, 0, 0], 30))
    assert (result.stopped, result.evaluations) == ("instances", 90)
    assert result.best == result.scores.mean(axis=1).argmax()


@pytest.mark.parametrize("budget", [6, 7, 50, 200])
def test_keeps_to_the_budget(budget):
    result = run(noisy([0] * 6), budget=budget)
    assert result.stopped == "budget"
    assert budget - 6 < result.evaluations <= budget


def test_a_budget_bounds_a_race_on_endless_instances():
    result = dh.race(lambda c, i: (c * i) % 7 and i % 3, [1, 2], range(10**12), budget=40)
    assert (result.stopped, result.evaluations) == ("budget", 40)


@pytest.mark.parametrize("options", [{}, {"guarantee": "measured"}, {"folds": 10}])
@pytest.mark.parametrize("rope", [0, 0.01])
@pytest.mark.parametrize("early", [np.ones(30), np.arange(30) % 2])
def test_early_ties_decide_nothing(options, rope, early):
    table = np.array([np.r_[early, np.zeros(70)], np.r_[early, np.ones(70)]])
    assert run(table, rope=rope, **options).best == 1
    assert run(table[::-1], rope=rope, **options).best == 0


@pytest.mark.parametrize("options", [{}, {"folds": 10}])
def test_zero_variance(options):
    apart = run(np.repeat([[0.5], [0.9], [0.7]], 100, axis=1), rope=0.01, **options)
    assert apart.survivors == [1]
    assert min(drop.instances for drop in apart.history) >= 5
    same = run(np.ones((3, 20)), rope=0.01, **options)
    assert (same.stopped, len(same.survivors)) == ("equivalent", 3)


@pytest.mark.parametrize("instances", [5, 10, 100])
@pytest.mark.parametrize("options", [{"folds": 5}, {"folds": 10, "rope": 0.01}])
def test_noiseless_folds(instances, options):
    result = dh.race(lambda c, i: 0.5 + c / 10, range(6), range(instances), **options)
    assert result.survivors == [5]
    assert {drop.reason for drop in result.history} == {"worse"}


def test_a_steady_gap_over_folds_that_differ():
    assert dh.race(lambda c, i: i % 5 / 7 + c / 10, range(6), range(50), folds=5).survivors == [5]


def test_a_few_losses_among_ties_decide_nothing():
    table = np.ones((2, 12))
    table[0, :5] = 0  # five tails in a row come once in 32
    assert run(table).survivors == [1, 0]


def test_rare_wins_on_a_coarse_grid_are_not_equivalence():
    table = np.ones((2, 400))
    table[0, 9::10] = 0
    table[1, 0] = 0
    result = run(table, rope=0.01)
    assert (result.survivors, result.history[0].reason) == ([1], "worse")


@pytest.mark.parametrize("options", [{}, {"rope": 0.1}, {"folds": 5}])
def test_the_order_of_candidates_does_not_matter(options):
    table = noisy(np.linspace(0, 1, 12)).round()
    table[10] = table[11]

    def story(order):
        result = run(table, order, **options)
        drops = {d.candidate: (d.instances, d.by, round(d.probability, 12)) for d in result.history}
        return result.survivors, result.evaluations, drops

    assert story(range(12)) == story(range(11, -1, -1)) == story([*range(1, 12), 0])


def test_a_huge_penalty_is_one_bad_score():
    table = noisy([0, 3, 0])
    table[0, :3] = -sys.float_info.max
    assert run(table, guarantee="measured").survivors == [1]
    by_means = run(table)
    assert by_means.best == 1
    assert "guarantee='measured'" in by_means.advice


def test_folds_that_cannot_change_the_winner_are_saved_but_drop_nobody():
    table = noisy([0, 0.6])
    folds, independent = run(table, folds=10), run(table)
    assert (folds.survivors, folds.stopped, folds.history) == ([1, 0], "instances", [])
    assert folds.evaluations < 170
    assert independent.survivors == [1]


def test_ask_and_tell_in_any_order():
    table, rng = noisy([0, 0.5, 1, 0.2]), np.random.default_rng(0)
    contest = dh.Race(range(4), range(100))
    with pytest.raises(RuntimeError, match="not done"):
        contest.result()
    while not contest.done:
        tasks = contest.ask(3) + contest.ask()
        assert contest.ask() == []
        assert [task.key for task in contest.pending] == [task.key for task in tasks]
        for position in rng.permutation(len(tasks)):
            task = pickle.loads(pickle.dumps(tasks[position]))
            contest.tell(task if position % 2 else list(task.key), table[task.key])
    assert contest.result() == run(table)
    with pytest.raises(ValueError, match="not pending"):
        contest.tell(task, 1.0)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (lambda: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda: np.nan, "returned nan"),
        (lambda: np.inf, "returned inf"),
        (lambda: None, "returned None, which is not a number"),
        (lambda: "0.5", "returned '0.5', which is not a number"),
    ],
)
def test_a_failure_is_recorded_and_never_wins(bad, cause):
    table = noisy([0, 9, 2])

    def evaluate(c, i):
        return bad() if (c, i) == (1, 3) else table[c, i]

    with pytest.warns(UserWarning, match="1 of .* failed"):
        result = dh.race(evaluate, range(3), range(100))
    assert result.survivors == [2]
    assert [f.to_dict() for f in result.failures] == [
        {"candidate": 1, "instance": 3, "cause": cause}
    ]
    assert (result.history[0].candidate, result.history[0].reason) == (1, "failed")
    with pytest.raises((ZeroDivisionError, ValueError)):
        dh.race(evaluate, range(3), range(100), on_error="raise")


def test_those_dropped_by_a_leader_that_fails_come_back():
    table = noisy([9, 9, 5, 0], sd=0.5)
    table[0, 20] = table[1, 21] = np.nan
    with pytest.warns(UserWarning, match="2 of"):
        result = run(table, guarantee="measured")
    assert result.survivors == [2]
    assert [(d.candidate, d.by) for d in result.history] == [(0, None), (1, None), (3, 2)]


def test_an_instance_that_fails_for_all_is_skipped():
    table = noisy([0, 2, 0])
    table[:, 4] = np.nan
    with pytest.warns(UserWarning, match="3 of"):
        assert run(table).survivors == [1]


def test_all_failing_is_an_error_with_the_cause():
    with pytest.raises(RuntimeError, match=r"Every candidate failed.*KeyError"):
        dh.race(lambda c, i: {}[c], ["a", "b"], range(1000))


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (3, 1), (3, 2)])
@pytest.mark.parametrize("options", [{}, {"folds": 5, "rope": 0.1}])
def test_tiny_races(shape, options):
    assert run(noisy(5 * np.arange(shape[0]), shape[1]), **options).best == shape[0] - 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"candidates": []}, "candidates is empty"),
        ({"candidates": "abc"}, "must be a collection"),
        ({"instances": 100}, r"Pass range\(100\)"),
        ({"instances": pd.DataFrame({"a": [1]})}, "is a table"),
        ({"evaluate": None}, "must be a function"),
        ({"risk": 0}, "risk must be"),
        ({"risk": 0.95}, "risk must be"),
        ({"rope": -1}, "rope must be"),
        ({"budget": 1}, "cannot evaluate each"),
        ({"folds": 10, "rho": 0.1}, "exactly one"),
        ({"executor": 4}, "concurrent.futures.Executor"),
        ({"on_error": "skip"}, "on_error must be"),
        ({"journal": 3}, "must be a path"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        dh.race(**{"evaluate": max, "candidates": [1, 2], "instances": [1, 2], **arguments})


def test_result_is_plain_data_and_plots_names_as_text():
    import matplotlib.pyplot as plt

    candidates = [{"name": "$_a^$", "f": len, "level": level} for level in range(3)]
    result = dh.race(lambda c, i: c["level"] + i % 3, candidates, range(50))
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["best"]["level"] == 2
    assert "1 of 3 survive" in repr(result)
    ax = result.plot()
    ax.figure.canvas.draw()
    texts = [text.get_text() for text in ax.get_legend().get_texts()]
    assert "$_a^$" in texts[0]
    assert texts[1] == "dropped (2)"
    plt.close(ax.figure)


def test_progress_goes_to_standard_error(capsys):
    result = run(noisy([0, 5]), progress=True)
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "1 of 2 racing" in shown.err
    assert f"{result.evaluations}/{result.evaluations}" in shown.err


@pytest.mark.parametrize("rho", [0.0, 0.1])
def test_the_looks_together_spend_the_risk(rho):
    from scipy.special import ndtri

    rng, looks = (
        np.random.default_rng(0),
        np.array(MeasuredRule(Settings.check(0, 0.05)).looks(1, 100)),
    )
    shared = rho / (1 - rho)
    z = rng.normal(size=(20_000, 100)) + rng.normal(size=(20_000, 1)) * shared**0.5
    statistics = z.cumsum(axis=1)[:, looks - 1] / looks / np.sqrt(1 / looks + shared)
    crossed = (statistics < ndtri(look_level(tuple(looks), 0.05, rho))).any(axis=1)
    assert 0.035 < crossed.mean() < 0.053


@pytest.mark.parametrize(
    ("kind", "size"), [("normal", 2), ("normal", 10), ("heavy-tailed", 4), ("0/1", 4), ("folds", 4)]
)
def test_risk_in_the_least_favourable_case(kind, size):
    rng, lead = np.random.default_rng(size), np.r_[0.4, np.zeros(size - 1)]
    options = {"rope": 0.2 if kind == "0/1" else 0.4, "rho": 0.1 if kind == "folds" else None}
    races = (study_race.race(study_race.draw(kind, lead, rng), **options) for _ in range(100))
    # At a true rate of 5%, more than 10 losses in 100 happen once in a hundred seeds.
    assert sum(0 not in survivors for survivors, _ in races) <= 10


@pytest.mark.parametrize(
    ("scenario", "cost"), list(zip(study_race.SCENARIOS, [3800, 1900, 1500], strict=True))
)
def test_cost_of_the_three_scenarios(scenario, cost):
    rng, means = np.random.default_rng(0), study_race.SCENARIOS[scenario]
    races = [study_race.race(study_race.draw("normal", means, rng)) for _ in range(40)]
    assert np.mean([evaluations for _, evaluations in races]) <= cost
    assert sum(0 not in survivors for survivors, _ in races) <= 4


@pytest.mark.parametrize("noise", [1, 3])
def test_pooled_folds_keep_a_best_that_is_noisier_than_the_field(noise):
    rng = np.random.default_rng(noise)
    tables = (study_race.folds(rng, 30, noise) for _ in range(150))
    assert sum(0 not in study_race.race(t, 0.3, 0.2, rule=PooledRule)[0] for t in tables) <= 14


@pytest.mark.parametrize("power", [-600, 532, 1015])
@pytest.mark.parametrize("options", [{}, {"guarantee": "measured"}, {"folds": 10}])
@pytest.mark.parametrize("rope", [0, 0.125])
def test_the_unit_of_the_scores_changes_nothing(power, options, rope):
    table, unit = noisy([5, 7, 5.5, 6.8]), 2.0**power
    plain, scaled = run(table, rope=rope, **options), run(table * unit, rope=rope * unit, **options)
    assert (scaled.survivors, scaled.evaluations) == (plain.survivors, plain.evaluations)
    assert scaled.best_score == plain.best_score * unit
    assert [drop.margin for drop in scaled.history] == [d.margin * unit for d in plain.history]


def test_a_huge_race_is_refused_or_set_up_cheaply(monkeypatch):
    with pytest.raises(ValueError, match="over 500,000 items"):
        dh.Race(range(10**6), range(10**6))
    tracemalloc.start()
    contest = dh.Race(range(50_000), range(10**6))
    assert [task.key for task in contest.ask(2)] == [(0, 0), (1, 0)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 8 * 50_000 * 59  # twice the table of the first round's scores
    monkeypatch.setattr("deadheat.workflows._race._field.MOST_SCORES", 100)
    result = run(noisy([0, 0, 0]))
    assert (result.stopped, len(result.survivors)) == ("limit", 3)
    assert 70 < result.scores.size <= 100
