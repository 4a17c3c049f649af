"""The default rule, which bets over the range seen so far, and what an open race says."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import deadheat as dh
from benchmarks import race_fields
from benchmarks.study_lookahead import simulate
from benchmarks.study_race_fields import measure
from tests.workflows.race.test_race import noisy, run


@pytest.mark.parametrize(
    ("name", "races", "most_lost", "most_cost"),
    [("solvers", 40, 0.1, 0.6), ("two solvers", 100, 0.1, 0.45), ("jackpots", 60, 0.15, 1)],
)
def test_rare_scores_do_not_lose_the_best(name, races, most_lost, most_cost):
    field = race_fields.FIELDS[name]()
    lost, _, cost = measure("default", field, races)
    assert lost <= most_lost
    assert cost <= most_cost
    assert measure("measured", field, 20)[0] > 0.25


def late_surprise():
    """The last is best but looks worst, until the others' time-outs begin."""
    table = noisy([0, 0, -1], 160, sd=0.1)
    table[0, 40::4] = table[1, 42::4] = -30
    return table


def test_a_candidate_comes_back_when_the_range_grows():
    table, calls = late_surprise(), []
    assert run(table[:, :39]).survivors in ([0, 1], [1, 0])
    result = dh.race(lambda c, i: calls.append((c, i)) or table[c, i], range(3), range(160))
    assert result.best == 2
    assert result.evaluations == len(calls) == len(set(calls))


@given(st.integers(0, 10**6), st.sampled_from([0, 0.3]))
def test_every_exit_holds_over_the_range_that_was_seen_in_the_end(seed, rope):
    rng = np.random.default_rng(seed)
    table = rng.normal(0, 1, (4, 1)) + rng.standard_t(3, (4, 70))
    result = run(table, rope=rope)
    lowest = np.nanmin(result.scores, axis=0)
    width = np.nanmax(result.scores - lowest)
    for drop in result.history:
        assert drop.instances >= 20
        # Whatever its rivals were, a wealth cannot have grown faster than on the best of them.
        seen = result.scores[:, : drop.instances]
        best_payoffs = (np.nanmax(seen, axis=0) - seen[drop.index] + rope) / (width - rope)
        assert np.log1p(0.65 * best_payoffs).sum() >= np.log(20)


@pytest.mark.parametrize("budget", range(100, 400, 37))
@pytest.mark.parametrize("ahead", [False, True])
def test_one_that_cannot_catch_up_survives_within_the_budget(budget, ahead):
    table = np.vstack([late_surprise(), noisy([-1] * 2, 160, sd=0.1)])
    result, _, started = simulate(table, 8, ahead, 0, budget=budget)
    assert started == result.evaluations + result.extra_evaluations <= budget
    assert np.count_nonzero(~np.isnan(result.scores)) == result.evaluations
    assert np.nanmin(result.scores) > -30 or 2 in result.survivors
    assert not np.isnan(result.scores[result.best]).any()


def test_time_may_run_out_while_one_catches_up(monkeypatch):
    table, now = late_surprise(), [0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])

    def evaluate(c, i):
        now[0] += 99 * ((c, i) == (2, 30))
        return table[c, i]

    result = dh.race(evaluate, range(3), range(160), max_time=9)
    assert (result.stopped, sorted(result.survivors)) == ("time", [0, 1, 2])
    assert result.best != 2


def test_a_penalty_counts_as_seen():
    table = noisy([1, 2], 100, sd=0.1)
    assert run(table, greater_is_better=False).survivors == [0]
    wary = run(table, greater_is_better=False, penalty=600)
    assert (wary.survivors, wary.unseen_rate) == ([0, 1], None)
    assert "a milder penalty" in wary.advice


@pytest.mark.parametrize(("instances", "watched"), [(100, 20), (320, 40), (10**6, 59)])
def test_the_result_says_how_rare_an_unseen_score_can_be(instances, watched):
    result = dh.race(lambda c, i: c + i % 3, range(2), range(instances))
    assert (result.history[0].instances, result.advice) == (watched, None)
    assert (1 - result.unseen_rate) ** watched == pytest.approx(0.05)
    assert f"rarer than {result.unseen_rate:.1%}" in repr(result)


@pytest.mark.parametrize(
    ("table", "options", "advice"),
    [
        (noisy(range(100)), {"budget": 1000}, "had 10 instances.*budget well above 2,000"),
        (noisy(range(3), 12), {}, "takes at least 20 to drop one. Pass more instances"),
        (noisy([0, 0]), {}, "too close to tell apart on 100 instances"),
        (noisy([0, 1], sd=0.1), {"bounds": (-999, 999)}, "narrower bounds"),
    ],
)
def test_a_race_that_drops_nobody_says_why(table, options, advice):
    result = run(table, **options)
    assert result.history == []
    assert re.search(advice, result.advice)
    assert result.advice in repr(result)


def test_a_budget_leaves_room_to_drop():
    assert len(run(noisy(range(100), 1000, 0.1), budget=3000).survivors) < 90


def test_a_selection_goes_by_means():
    def score(subset, seed):
        return 1.0 if subset == ["steady"] else 2.0 - 30 * (seed % 8 == 7)

    found = dh.select_features(score, ["quick", "steady"], range(200), max_features=1)
    assert (found.selected, found.guarantee) == (["steady"], "range seen")
