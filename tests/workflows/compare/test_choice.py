import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from tests.workflows.compare.suites import FAST, P, long, only, row, suite


def passages(seed):
    rng = np.random.default_rng(seed)
    ease = np.repeat(rng.normal(0.8, 1.3, (2, 30)), 12, axis=1)
    x, y = rng.random(ease.shape) < 1 / (1 + np.exp(-ease))
    table = long({"x": x, "y": y}, ("algorithm", "question"), "correct")
    return table.assign(passage=[f"p{k // 12}" for k in range(360)] * 2), x, y


def own_seeds(environments):
    rng = np.random.default_rng(4)
    x, y = rng.normal(130, 10, (environments, 9)), rng.normal(100, 10, (environments, 12))
    table = long({"ppo": x, "dqn": y}, ("agent", "env", "seed"), "reward")
    seeds = table.seed.str[1:].astype(int) + 100 * (table.agent == "dqn")
    return table.assign(seed=seeds), x, y


def test_one_data_set_selects_the_correlated_t_test():
    data = suite(folds=10)
    result = dh.compare(data, rope=0.01, only_datasets=["d3"])
    x, y = data[data.dataset == "d3"].accuracy.to_numpy().reshape(4, 10)[:2]
    direct = dh.correlated_t_test(x, y, folds=10, rope=0.01)
    assert (result.test, result.pairs.n[0], result.datasets) == ("correlated-t", 10, ("d3",))
    assert row(result, "m0", "m1") == pytest.approx([getattr(direct, p) for p in P])
    as_rows = dh.compare({"m0": x, "m1": y}, rope=0.01, test="correlated-t", folds=10)
    assert row(as_rows, "m0", "m1") == pytest.approx(row(result, "m0", "m1"))


@pytest.mark.parametrize(
    ("values", "test"),
    [
        ([0, 100], "mean"),
        ([1, 2, 3, 4, 5], "mean"),
        (np.arange(17) / 16, "mean"),
        ([0] * 20 + [1] * 20 + np.linspace(0.1, 0.9, 30).tolist(), "mean"),
        (np.arange(90, 99) / 100, "signed-rank"),
        (np.arange(80, 99), "signed-rank"),
    ],
)
def test_coarse_scores_select_the_mean(values, test):
    x, y = np.random.default_rng(0).choice(values, (2, 60))
    assert dh.compare({"x": x, "y": y}, **FAST).test == test


def test_repeated_samples_of_an_item_are_averaged():
    x, y = np.random.default_rng(1).random((2, 40, 5)) < [[[0.7]], [[0.55]]]
    result = dh.compare(long({"x": x, "y": y}), rope=0.01, **FAST)
    direct = dh.mean_test(x.mean(axis=1), y.mean(axis=1), rope=0.01, **FAST)
    assert (result.test, only(result).n) == ("mean", 40)
    assert only(result)[P].tolist() == pytest.approx([getattr(direct, p) for p in P], abs=1e-3)


def test_questions_of_one_data_set_are_items_but_folds_are_not():
    x, y = np.random.default_rng(2).random((2, 1, 50)) < 0.6
    result = dh.compare(long({"x": x, "y": y}), **FAST)
    assert (result.test, only(result).n, result.datasets) == ("mean", 50, ("d0",))
    assert dh.compare(long({"x": x, "y": y}), folds=50).test == "correlated-t"


def test_clusters_reach_the_test_the_interval_and_the_ranking():
    table, x, y = passages(3)
    result = dh.compare(table, cluster="passage", **FAST)
    direct = dh.mean_test(x, y, groups=np.arange(360) // 12, **FAST)
    pair = only(result)
    assert pair[P].tolist() == pytest.approx([getattr(direct, p) for p in P])
    assert (pair.difference_lower, pair.difference_upper) == pytest.approx(direct.interval())
    p_best = result.ranking.set_index("algorithm").p_best["x"]
    assert p_best == pytest.approx(direct.p_better, abs=0.03)
    assert "360 items in 30 clusters" in result.report()
    with pytest.raises(ValueError, match="Only the mean test allows for clusters"):
        dh.compare(table, cluster="passage", test="sign")
    with pytest.raises(ValueError, match="two clusters in common"):
        dh.compare(table.assign(passage="one"), cluster="passage")


def test_agents_with_their_own_seeds_are_unpaired():
    table, x, y = own_seeds(1)
    direct = dh.rank_sum_test(x[0], y[0], rope=25, **FAST)
    wide = table.pivot(index=["env", "seed"], columns="agent", values="reward")[["ppo", "dqn"]]
    for data in table, table.drop(columns="env"), wide.reset_index():
        result = dh.compare(data, rope=25, **FAST)
        pair = only(result)
        assert (result.test, pair.n, pair.folds_left_out) == ("rank-sum", 21, 0)
        assert pair[P].tolist() == [getattr(direct, p) for p in P]
        assert not any("lacks" in note for note in result.notes)
    z = x[0][:, None] - y[0]
    assert (pair.wins, pair.losses) == ((z > 25).sum(), (z < -25).sum())
    assert pair.mean_difference == pytest.approx(z.mean())
    assert result.ranking.algorithm[0] == "ppo"
    assert "The runs are unpaired" in result.report("html")
    flip = result.rope_flips().iloc[0]
    assert only(dh.compare(table, rope=flip.flips_below * 0.99, **FAST)).decision == "better"


def test_unpaired_runs_on_several_data_sets_are_averaged():
    table, x, y = own_seeds(8)
    result = dh.compare(table, rope=28, **FAST)
    direct = dh.signed_rank_test(x.mean(axis=1), y.mean(axis=1), rope=28, **FAST)
    assert only(result)[P].tolist() == [getattr(direct, p) for p in P]


def test_columns_of_unequal_length_are_runs_when_asked():
    _, x, y = own_seeds(1)
    table = pd.DataFrame({"x": pd.Series(x[0]), "y": pd.Series(y[0])})
    pair = only(dh.compare(table, test="rank-sum", **FAST))
    assert (pair.n, pair.decision) == (21, "better")
