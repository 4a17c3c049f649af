"""Inputs on which a plain call could easily give a confident wrong answer."""

import warnings

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from benchmarks import verdict_cases as cases
from tests.workflows.compare.suites import FAST, FILES, listed, long, only, suite, wide


def test_a_lead_inside_the_rope_is_equivalent():
    result = dh.compare(FILES / "inside_the_rope_accuracy.csv", rope=0.01, rng=0)
    assert only(result).decision == "equivalent"
    lower, upper = result.pair("new", "old").interval()
    assert f"({lower:.3g} to {upper:.3g})" in result.report().split("Typically new leads")[1]
    published = dh.compare(FILES / "inside_the_rope_accuracy.csv", rope=0.01, rule="largest", rng=0)
    assert only(published).decision == "worse"


@pytest.mark.parametrize("test", [None, "mean"])
def test_unpaired_episodes_are_compared_by_their_means(test):
    result = dh.compare(FILES / "episodes.csv", rope=0.02, test=test, rng=0)
    pair = only(result)
    assert (result.test, pair.decision, pair.mean_difference) == (
        "mean",
        "undecided",
        pytest.approx(0.1),
    )
    assert result.pair("old", "new").interval() == (pair.difference_lower, pair.difference_upper)
    assert result.plan("old", "new", [20, 2000], futures=100).needed == 2000


@pytest.mark.parametrize("sizes", [(20, 20), (30, 300), (500, 500)])
def test_unpaired_rates_on_the_edge_seldom_get_a_verdict(sizes):
    rng, found = np.random.default_rng(0), []
    for _ in range(60):
        rates = {"base": 0.8} | {f"m{k}": 0.85 for k in range(3)}
        runs = {name: rng.random(sizes[name == "base"]) < rate for name, rate in rates.items()}
        table = long(runs, ("algorithm", "run"), "success")
        table["run"] += table["algorithm"]
        result = dh.compare(table, rope=0.05, baseline="base", simultaneous=False, **FAST)
        found += list(result.pairs.decision)
    assert max(map(found.count, ("better", "equivalent"))) <= 0.1 * len(found)


def test_a_model_that_skips_the_hard_questions_ranks_last():
    table = pd.read_csv(FILES / "partial.csv")
    for data in table, table.pivot(index="question", columns="model", values="correct"):
        with warnings.catch_warnings(action="ignore"):
            result = dh.compare(data, rope=0.01, rng=0)
        for ranked in result.ranking, result.leaderboard:
            assert ranked.algorithm.tolist() == ["strong", "mid", "weak"]
        assert result.leaderboard["mean"].is_monotonic_decreasing


def test_places_on_items_with_gaps_are_covered():
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        scores = pd.DataFrame(1.0 * (rng.normal(size=(300, 1)) + rng.normal(size=(300, 4)) > 0))
        scores = scores.add_prefix("m").mask(rng.random((300, 4)) < 0.4)
        ranking = dh.compare(listed(scores), **FAST).ranking
        covered += list((ranking.place_lower == 1) & (ranking.place_upper == 4))
        assert ranking.p_best.sum() == pytest.approx(1)
    assert np.mean(covered) > 0.92


def test_a_data_set_that_was_never_run_is_no_failure(shared_data):
    result = dh.compare(sorted(shared_data.glob("aeon/*")), rng=0)
    pair = only(result)
    assert (pair.decision, pair.withheld, pair.wins, pair.losses) == ("better", "", 82, 27)


def test_absent_is_told_from_failed():
    scores = wide([0, 0.05], rows=60)
    scores.loc[25:, "m1"] = np.nan
    absent = dh.compare(listed(scores), **FAST)
    with pytest.warns(UserWarning, match="counting failed runs as losses"):
        failed = dh.compare(scores, **FAST)
    assert [only(each).withheld for each in (absent, failed)] == ["", "failures"]
    assert [each.ranking.algorithm[0] for each in (absent, failed)] == ["m1", "m0"]
    assert "m1 lacks 35" in absent.notes[-1]


@pytest.mark.filterwarnings("ignore:The verdict on")
def test_fewer_seeds_neither_cost_nor_earn_a_rank():
    table = suite(3, 12, 10, step=0.03)
    table.loc[table.fold >= 3, "accuracy"] += 0.15
    table = table[(table.algorithm != "m2") | (table.fold < 3)]
    result = dh.compare(table, **FAST)
    assert result.ranking.algorithm.tolist() == ["m2", "m1", "m0"]
    common = table[table.fold < 3].groupby("algorithm").accuracy.mean()
    assert result.leaderboard["mean"].tolist() == pytest.approx(common[::-1].tolist())


def test_common_uses_only_what_all_have():
    scores = wide([0, 0.02, 0.04], rows=30)
    scores.loc[:4, "m0"] = scores.loc[3:9, "m2"] = np.nan
    found, wanted = (
        dh.compare(scores, missing="common", **FAST),
        dh.compare(scores.dropna(), **FAST),
    )
    assert found.pairs.equals(wanted.pairs)
    assert found.ranking.equals(wanted.ranking)
    assert "60 of 78 scores, on 20 of 30 data sets" in found.notes[-1]
    with pytest.raises(ValueError, match=r"nothing is left.*exclude='m1'"):
        dh.compare(scores.assign(m1=scores.m1[:3]), missing="common")


def test_folds_that_are_numbered_through_give_no_false_winner():
    rng = np.random.default_rng(0)
    tables = [cases.cross_validated(rng) for _ in range(30)]
    assert sum(cases.winners(table, folds=100).any() for table in tables) >= 10
    assert not any(cases.winners(table).any() for table in tables)


@pytest.mark.parametrize("folds", [5, 100])
def test_a_verdict_that_depends_on_the_overlap_is_withheld(folds):
    old, noise = np.random.default_rng(0).normal([[0.7], [0]], 0.01, (2, folds))
    noise = (noise - noise.mean()) / noise.std(ddof=1) * 0.01

    def lists(lead):
        return {"new": {"d": list(old + noise + lead)}, "old": {"d": list(old)}}

    with pytest.warns(UserWarning, match="depends on how the training sets overlap.*folds=10.*rho"):
        result = dh.compare(lists(0.016), baseline="new", rng=0)
    assert (only(result).decision, only(result).withheld) == ("undecided", "overlap")
    assert (result.gate("old"), "folds=10" in result.gate("old").sentence) == ("inconclusive", True)
    assert only(dh.compare(lists(0.016), folds=5, rng=0)).decision == "better"
    assert only(dh.compare(lists(0.05), rng=0)).decision == "better"


def test_rows_without_names_are_folds_if_the_folds_are_given():
    scores = wide([0, 0.01])
    result = dh.compare(scores, folds=10, rng=0)
    wanted = dh.correlated_t_test(scores.m0, scores.m1, folds=10)
    assert (result.test, only(result).p_worse) == ("correlated-t", pytest.approx(wanted.p_worse))


def test_means_of_float32_folds_keep_their_ties():
    table = suite(3, 40, 3, step=0.002).round(2)
    wide, narrow = (dh.compare(table.astype({"accuracy": t}), **FAST) for t in (float, np.float32))
    columns = ["p_better", "wins", "ties", "losses", "decision"]
    assert wide.pairs[columns].equals(narrow.pairs[columns])
    assert wide.ranking.observed_rank.equals(narrow.ranking.observed_rank)
