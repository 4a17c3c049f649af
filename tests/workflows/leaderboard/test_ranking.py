import itertools
import warnings

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.workflows._leaderboard._standings import WinRates
from tests.workflows.compare.suites import listed


def wide(rows=30, columns=5, step=0.005, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.uniform(0.6, 0.8, (rows, 1)) + rng.normal(0, 0.01, (rows, columns))
    return pd.DataFrame(scores + step * np.arange(columns)).add_prefix("m")


@pytest.mark.parametrize("columns", [5, 60])
def test_ranks_and_the_chance_of_being_best_are_friedmans(columns):
    scores = wide(columns=columns, step=0.002).round(2)
    result = dh.compare(scores, test="sign", baseline="m0", rng=1)
    ranking = result.ranking.set_index("algorithm").loc[scores.columns]
    direct = dh.friedman_test(scores, rng=0)
    plain = scores.rank(axis=1, ascending=False).mean().to_numpy()
    assert ranking.observed_rank.tolist() == pytest.approx(plain)
    assert direct.observed_rank == pytest.approx(plain)
    assert ranking.mean_rank.tolist() == pytest.approx(direct.mean_rank)
    for name in "p_best", "p_best_lower", "p_best_upper":
        assert ranking[name].tolist() == pytest.approx(getattr(direct, name), abs=0.015)


@pytest.mark.filterwarnings("ignore:The verdict on")
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_win_rates_and_their_influences_are_the_literal_ones(gaps):
    rng = np.random.default_rng(0)
    scores = wide(20, 4).round(2).mask(rng.random((20, 4)) < gaps)
    suite = dh.compare(scores, test="sign", rng=0)._pairs.suite

    def literal(weights, tie=0.0):
        found = np.zeros(4)
        for a, b in itertools.permutations(range(4), 2):
            met = ~np.isnan(lead := suite.means[a] - suite.means[b])
            won = weights[met] @ (1 + np.sign(lead[met])) / 2
            found[a] += (won + tie / 2) / (weights[met].sum() + tie) / 3
        return found

    rates, weights = WinRates(suite, np.ones(20, bool)), rng.exponential(size=20)
    assert rates(weights[:, None], np.array([[0.7]]))[0, :, 0] == pytest.approx(
        literal(weights, 0.7)
    )
    slopes = [(literal(1 + 1e-6 * step) - literal(np.ones(20))) / 1e-6 for step in np.eye(20)]
    assert rates.influences() == pytest.approx(np.transpose(slopes), abs=1e-6)


@pytest.mark.filterwarnings("ignore:The verdict on")
@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("test", ["signed-rank", "sign", "mean", "rank-sum", "correlated-t"])
def test_the_leaderboard_has_the_rankings_order_ranks_and_places(test, gaps):
    scores = wide().mask(np.random.default_rng(1).random((30, 5)) < gaps)
    result = dh.compare(scores, test=test, rng=0, **{"folds": 10} if test == "correlated-t" else {})
    ranking, board = result.ranking.query("n > 0"), result.leaderboard
    assert board.mean_rank.tolist() == ranking.observed_rank.tolist()
    for name in "algorithm", "rank_lower", "rank_upper", "place_lower", "place_upper":
        assert board[name].tolist() == ranking[name].tolist()
    assert ranking.observed_rank.between(ranking.rank_lower, ranking.rank_upper).all()


@pytest.mark.parametrize("test", ["sign", "mean", "rank-sum", "correlated-t"])
def test_one_of_equal_algorithms_is_seldom_put_out_of_first_place(test):
    rng, settings = np.random.default_rng(0), {"rho": 0.1} if test == "correlated-t" else {}
    out = []
    for seed in range(60):
        scores = rng.normal(size=(25, 6)) * 0.9**0.5 + bool(settings) * rng.normal(0, 0.1**0.5, 6)
        table = pd.DataFrame(0.5 + scores / 20).add_prefix("m")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The verdict on")
            result = dh.compare(table, test=test, baseline="m0", draws=200, rng=seed, **settings)
        out += (result.ranking.place_lower > 1).tolist()
    assert np.mean(out) <= 0.05


@pytest.mark.filterwarnings("ignore:The verdict on")
def test_skipping_the_hard_data_sets_earns_no_rank():
    scores = wide(60, 4, step=0.02)
    hardness = scores.mean(axis=1).rank()
    scores.loc[hardness <= 40, "m0"] = np.nan
    scores.loc[hardness > 40, "m3"] = np.nan
    with pytest.warns(UserWarning, match="Too few scores in common"):
        result = dh.compare(listed(scores), draws=2000, rng=0)
    assert result.ranking.algorithm.tolist() == ["m3", "m2", "m1", "m0"]
    assert result.ranking.n.tolist() == [40, 60, 60, 20]
    assert "Few data sets have every algorithm" in result.report()


def test_an_algorithm_without_scores_is_listed_but_not_ranked():
    results = dh.read_results(wide(columns=3))
    results.scores.loc[results.scores.algorithm == "m2", "score"] = np.nan
    with pytest.warns(UserWarning, match="Too few scores in common"):
        result = dh.compare(results, rope=0.01, draws=2000, rng=0)
    assert result.ranking.algorithm.tolist() == ["m1", "m0", "m2"]
    assert result.ranking.n.tolist() == [30, 30, 0]
    assert "Too few scores to rank: m2." in result.report("html")


def test_one_data_set_is_ranked_as_the_correlated_t_test_says():
    scores = wide(50, 2)
    result = dh.compare(scores, test="correlated-t", folds=10, rng=0)
    best = result.ranking.set_index("algorithm").p_best
    assert best["m0"] == pytest.approx(result.pairs.p_better[0], abs=0.008)
    assert 0.02 < best["m0"] < 0.5


@pytest.mark.filterwarnings("ignore:The verdict on")
@pytest.mark.parametrize("kind", ["gaps", "folds"])
def test_equal_algorithms_seldom_get_a_sure_winner(kind):
    rng, sure = np.random.default_rng(0), 0
    for seed in range(300):
        scores, settings = rng.normal(size=(5, 30)), {"test": "sign"}
        if kind == "gaps":
            scores[rng.random(scores.shape) < 0.3] = np.nan
        else:
            scores = 0.9**0.5 * scores + 0.1**0.5 * rng.normal(size=(5, 1))
            settings = {"test": "correlated-t", "rho": 0.1}
        table = pd.DataFrame(0.5 + scores.T / 20).add_prefix("m")
        result = dh.compare(table, baseline="m0", draws=1000, rng=seed, **settings)
        sure += result.ranking.p_best.max() > 0.95
    assert sure <= 300 * 0.05


def test_an_algorithm_that_shares_no_folds_is_not_ranked_best_by_default():
    rng = np.random.default_rng(0)
    folds = {"alone": range(5), "x": range(5, 9), "y": range(5, 9)}
    rows = [(name, k, rng.uniform(0.8, 0.9)) for name in folds for k in folds[name]]
    scores = pd.DataFrame(rows, columns=["algorithm", "fold", "accuracy"])
    with pytest.warns(UserWarning, match="Too few scores in common"):
        ranking = dh.compare(scores, folds=9, rng=0).ranking
    assert dict(zip(ranking.algorithm, ranking.n, strict=True)) == {"x": 4, "y": 4, "alone": 0}


def test_the_plain_mean_rank_is_that_of_pandas():
    scores = wide(8).round(2)
    ranking = dh.compare(scores, rng=0).ranking.set_index("algorithm").loc[scores.columns]
    plain = scores.rank(axis=1, ascending=False).mean()
    assert ranking.observed_rank.tolist() == pytest.approx(plain.tolist())
    assert np.ptp(ranking.mean_rank) < np.ptp(plain)


@pytest.mark.filterwarnings("ignore:No pair has more")
@pytest.mark.parametrize("test", ["signed-rank", "mean", "rank-sum", "correlated-t"])
def test_two_wins_of_two_are_not_certainty(test):
    folds = {"folds": 2} if test == "correlated-t" else {}
    result = dh.compare({"x": [0.875, 0.75], "y": [0.625, 0.5]}, test=test, rng=0, **folds)
    first, second = result.ranking.itertuples()
    assert first.p_best_lower < min(0.9, first.p_best) <= first.p_best <= first.p_best_upper
    assert first.p_best_lower + second.p_best_upper == pytest.approx(1)
    if test == "signed-rank":  # The prior outweighs two data sets with probability 1/4.
        assert first.p_best_lower == pytest.approx(0.75, abs=0.01)
