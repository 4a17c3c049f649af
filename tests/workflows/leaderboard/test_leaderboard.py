import json
import warnings

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from benchmarks import study_leaderboard as study
from deadheat._methods import aggregates, duels
from tests import naive
from tests.workflows.compare.suites import listed
from tests.workflows.leaderboard import make_peers

pytestmark = pytest.mark.lowest

PEERS = json.loads(make_peers.FILE.read_text())


def board(data, **settings):
    result = dh.compare(data, **{"draws": 1000, "rng": 0, **settings})
    return result.leaderboard.set_index("algorithm").sort_index()


def wide(rows=30, leads=(0, 0.02, 0.04)):
    rng = np.random.default_rng(0)
    scores = rng.uniform(0.5, 0.8, (rows, 1)) + rng.normal(leads, 0.02, (rows, len(leads)))
    return pd.DataFrame(scores).add_prefix("m")


@pytest.mark.filterwarnings("ignore:The verdict on")
def test_point_values_are_those_of_rliable_bencheval_and_choix():
    found = board(make_peers.table())
    for name in "mean", "iqm", "mean_rank", "win_rate":
        assert found[name].tolist() == pytest.approx(PEERS[name], rel=1e-12)
    assert found.elo.tolist() == pytest.approx(PEERS["elo"], abs=0.01)
    assert found.elo.tolist() == pytest.approx(PEERS["elo_choix"], abs=1e-4)
    gaps = board(make_peers.with_gaps(make_peers.table()))
    assert gaps.elo.tolist() == pytest.approx(PEERS["elo_with_gaps"], abs=1e-4)


@pytest.mark.parametrize("draws", [3, 200])
@pytest.mark.parametrize("n", [1, 2, 7, 40])
def test_interquartile_means_are_the_literal_ones(n, draws):
    rng = np.random.default_rng(n)
    values, weights = rng.normal(size=n).round(1), rng.dirichlet(np.ones(n), draws).T
    order = values.argsort()
    expected = [naive.interquartile_mean(values, own) for own in weights.T]
    assert aggregates.interquartile_means(values[order], order, weights) == pytest.approx(expected)


@pytest.mark.parametrize("gaps", [0, 0.3])
def test_refitted_strengths_are_the_literal_ones(gaps):
    rng = np.random.default_rng(0)
    scores = rng.normal([0, 0.5, 1, 2], size=(16, 4))
    scores[rng.random(scores.shape) < gaps] = np.nan
    won, met = duels.outcomes(scores, scores)
    weights = np.vstack([np.ones(16), rng.exponential(size=(20, 16))])
    games = np.tensordot(weights, met, 1) if gaps else weights.sum(axis=1)[:, None, None]
    every = duels.Duels(weights @ duels.points(scores, scores), games)
    found = duels.Refit(duels.Duels(every.wins[:1], games[:1]))(every)
    expected = [naive.bradley_terry(np.tensordot(own, won, 1)) for own in weights]
    assert found == pytest.approx(np.array(expected), abs=2e-3)


def test_intervals_cover():
    rates = study.coverage(40, 15, [0, 0.5, 1, 2], truth_size=3000)
    assert rates.min() > 0.88
    assert rates[["mean_rank", "elo", "skill"]].mean() < 0.99


def test_it_agrees_with_the_ranking_and_the_pairs():
    times = np.exp(5 * wide())
    result = dh.compare(times, rope="5%", greater_is_better=False, baseline="m1", rng=0)
    found = result.leaderboard.set_index("algorithm")
    assert found.index.tolist() == result.ranking.algorithm.tolist()
    assert found.mean_rank.tolist() == pytest.approx(result.ranking.observed_rank.tolist())
    assert found["mean"].to_dict() == pytest.approx(np.exp(np.log(times).mean()).to_dict())
    own = found.loc[result.pairs.a]
    assert (1 / own.skill).tolist() == pytest.approx(result.pairs.ratio.tolist())
    assert (1 / own.skill_upper).tolist() == pytest.approx(list(result.pairs.ratio_lower), rel=0.01)
    assert (found.mean_lower < found["mean"]).all()


@pytest.mark.parametrize("greater", [True, False])
def test_skill_is_the_geometric_mean_of_ratios(greater):
    means = make_peers.means(long := make_peers.table())
    ratios = np.exp(np.log(means.div(means.c, axis=0)).mean())
    found = board(long.rename(columns={"reward": "score"}), baseline="c", greater_is_better=greater)
    assert found.skill.tolist() == pytest.approx((ratios if greater else 1 / ratios).tolist())
    assert board(wide() - 0.6, baseline="m0").skill.isna().all()


@pytest.mark.filterwarnings("ignore:No pair has more")
def test_an_algorithm_that_always_wins():
    result = dh.compare(wide(leads=(0, 0.01, 0.19)), rng=0)
    first, *rest = result.leaderboard.itertuples()
    assert (first.algorithm, first.win_rate, first.place_upper) == ("m2", 1, 1)
    assert max(other.elo_upper for other in rest) < first.elo_lower < first.elo < first.elo_upper
    assert 0.85 < first.win_rate_lower < 0.97
    assert not any(other.may_be_best for other in rest)
    assert "no finite Elo fits" in result.leaderboard.attrs["method"]
    assert board(wide(3, (0, 0.01, 0.19))).may_be_best.all()


def test_skipping_hard_data_sets_earns_no_mean():
    scores = wide()
    scores.loc[scores.m1 < scores.m1.quantile(0.3), "m0"] = np.nan
    found = board(listed(scores))
    assert found["mean"].tolist() == pytest.approx(scores.dropna().mean().tolist())
    assert found.n.tolist() == [21] * 3
    # An empty cell is a failure, which counts as the worst score.
    failed = scores.fillna(scores.min(axis=None))
    assert board(scores)["mean"].tolist() == pytest.approx(failed.mean().tolist())


@pytest.mark.filterwarnings("ignore:Too few scores in common")
def test_no_mean_is_over_an_algorithms_own_data_sets():
    scores = wide()
    for k in range(3):
        scores.iloc[10 * k : 10 * k + 10, k] = np.nan
    found = board(listed(scores))
    assert found[["mean", "iqm"]].isna().all(axis=None)
    assert found.elo.is_monotonic_increasing


@pytest.mark.parametrize("sigma", [1, 2])
def test_the_mean_of_lognormal_times_is_covered(sigma):
    rng, true, covered = np.random.default_rng(sigma), np.exp(sigma**2 / 2), []
    for _ in range(8):
        times = pd.DataFrame(rng.lognormal(0, sigma, (20, 50))).add_prefix("m")
        with warnings.catch_warnings(action="ignore"):
            found = board(times, greater_is_better=False, baseline="m0")
        covered += list((found.mean_lower <= true) & (true <= found.mean_upper))
    assert 0.92 < np.mean(covered) < 0.995


@pytest.mark.filterwarnings("ignore:Too few scores in common", "ignore:The verdict on")
def test_groups_that_never_meet_are_not_placed():
    scores = wide(leads=(0, 0.02, 0.04, 0.06))
    scores.iloc[:15, :2] = scores.iloc[15:, 2:] = np.nan
    result = dh.compare(listed(scores), rng=0)
    assert result.leaderboard.algorithm.tolist() == ["m1", "m0"]
    assert result.ranking.n.tolist() == [15, 15, 0, 0]


def test_runs_and_clusters_widen_the_intervals():
    def width(data, **settings):
        found = board(data, **settings)
        return (found.mean_upper - found.mean_lower).mean()

    rng = np.random.default_rng(0)
    calm = study.suite(rng, 12, [0, 1]).merge(pd.DataFrame({"seed": [-1, 1]}), how="cross")
    calm = calm.drop(columns="run").assign(reward=calm.reward + 5)
    assert width(calm.assign(reward=calm.reward + calm.seed)) > 1.5 * width(calm)
    copies = calm.assign(passage=calm.dataset, dataset=calm.dataset * 3 + calm.seed, seed=0)
    assert width(copies, cluster="passage") == pytest.approx(width(calm), rel=0.1)


def test_one_data_set():
    scores = wide(20)
    found = board(scores, test="rank-sum")
    assert found.win_rate.m2 == pytest.approx(
        np.mean(scores.m2.to_numpy()[:, None, None] > scores[["m0", "m1"]].to_numpy())
    )
    folds, plain = (board(scores, test="correlated-t", rho=rho) for rho in (0.1, 0))
    ratio = (folds.mean_upper - folds.mean_lower) / (plain.mean_upper - plain.mean_lower)
    assert ratio.mean() == pytest.approx((1 + 20 / 9) ** 0.5, rel=0.15)


def test_the_order_of_rows_and_columns_does_not_matter():
    pd.testing.assert_frame_equal(board(wide()), board(wide().iloc[::-1, ::-1]))


def test_normalised_scores():
    means = make_peers.means(long := make_peers.table())
    scaled = means.sub(means.min(axis=1), axis=0).div(np.ptp(means.to_numpy(), axis=1), axis=0)
    assert board(long, normalize="range")["mean"].tolist() == pytest.approx(list(scaled.mean()))
    ends = dict.fromkeys(range(21), (25, 5))
    found = board(long.rename(columns={"reward": "loss"}), normalize=ends)
    assert found["mean"].tolist() == pytest.approx(list((25 - means.mean()) / 20))
    for settings, words in (
        ({"normalize": ends}, "a poor score and then a good one; higher is better"),
        ({"normalize": {"0": (0, 1)}}, "no reference scores for '1'"),
        ({"normalize": "z"}, "must be 'range'"),
        ({"normalize": "range", "rope": 0.05, "relative": True}, "Ratios need no"),
    ):
        with pytest.raises(ValueError, match=words):
            dh.compare(long, **settings)


@pytest.mark.filterwarnings("ignore:No pair has more")
def test_too_many_algorithms_are_refused():
    result = dh.compare(wide(3, [0] * 501), baseline="m0", test="sign", draws=100, rng=0)
    with pytest.raises(ValueError, match="limit of 500"):
        _ = result.leaderboard
