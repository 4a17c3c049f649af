import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import deadheat as dh
from tests import naive

pytestmark = pytest.mark.lowest


@pytest.fixture
def scores():
    return np.random.default_rng(0).normal([0, 0.3, 1, 1.2], size=(25, 4)).round(1)


def test_omnibus_equals_the_formula(scores):
    result = dh.friedman_test(scores[:12], draws=1)
    mean, level = naive.friedman_level(scores[:12])
    np.testing.assert_allclose(result.mean_rank, mean)
    assert result.p_differ == pytest.approx(level, abs=1e-10)
    assert result.pvalue() == pytest.approx(stats.friedmanchisquare(*scores[:12].T).pvalue)


def test_ranks_follow_dirichlet_weights(scores):
    result = dh.friedman_test(scores, rng=0)
    w = np.random.default_rng(1).dirichlet(np.ones(26), 50_000)
    ranks = w @ np.vstack([[2.5] * 4, stats.rankdata(-scores, axis=1)])
    np.testing.assert_allclose(result.p_best, naive.largest(-ranks), atol=0.012)
    ends = np.quantile(ranks, [0.025, 0.975], axis=0)
    np.testing.assert_allclose([result.rank_lower, result.rank_upper], ends, atol=0.02)
    np.testing.assert_allclose(naive.largest(-result.samples()), result.p_best)


@pytest.mark.parametrize("robust", [False, True])
def test_joint_statements_follow_the_definition(scores, robust):
    w = np.random.default_rng(1).dirichlet(np.ones(26), 100_000)
    holds = {
        (a, b): w @ np.append(0.5 * (not robust), np.heaviside(scores[:, a] - scores[:, b], 0.5))
        > 0.5
        for a, b in itertools.permutations(range(4), 2)
    }
    order = sorted(holds, key=lambda pair: -holds[pair].mean())
    joint = np.logical_and.accumulate([holds[pair] for pair in order]).mean(axis=1)
    found = dh.friedman_test(scores, rng=0).statements(0.8, robust)
    assert {(s.better, s.worse) for s in found} == set(order[: (joint > 0.8).sum()])
    np.testing.assert_allclose(
        [s.joint_probability for s in found], joint[: len(found)], atol=0.006
    )


@pytest.mark.parametrize(("n", "m"), [(10, 3), (30, 5), (54, 10)])
def test_false_alarms(n, m):
    result = dh.friedman_test(np.random.default_rng(0).normal(size=(1500, n, m)), draws=1)
    assert 0.02 < result.differ.mean() < 0.09


def test_equal_algorithms_rarely_get_a_statement():
    result = dh.friedman_test(np.random.default_rng(0).normal(size=(300, 30, 6)), draws=1000, rng=0)
    assert np.mean([bool(result.statements(row=row)) for row in range(300)]) < 0.09


def test_identical_rankings_ties_and_few_data_sets():
    assert dh.friedman_test(np.tile([1, 2, 3], (12, 1))).decision() == "different"
    tied = dh.friedman_test(np.ones((9, 3)))
    assert (tied.differ, tied.pvalue(), tied.statements()) == (False, 1, ())
    np.testing.assert_allclose(tied.p_best, 1 / 3)
    few = dh.friedman_test(np.tile([1, 2, 3, 4], (3, 1)))
    assert (few.differ, few.decision(), few.statements()) == (None, "undecided", ())
    assert json.loads(json.dumps(few.to_dict(), allow_nan=False))["p_differ"] is None


def test_labels_direction_rope_and_missing_scores(scores):
    table = pd.DataFrame(scores, columns=list("abcd"))
    table.iloc[0, 0] = np.nan
    with pytest.raises(ValueError, match=r"scores\[0, 'a'\] is missing"):
        dh.friedman_test(table)
    result = dh.friedman_test(table, nan_policy="omit", rng=0)
    assert (result.n, result.algorithms, {s.worse for s in result.statements()}) == (
        24,
        tuple("abcd"),
        {"a", "b"},
    )
    assert result == dh.friedman_test(
        -table.T, axis=0, greater_is_better=False, nan_policy="omit", rng=0
    )
    assert dh.friedman_test([[0.9, 0.91, 0.93]], rope=0.01).mean_rank.tolist() == [2.25, 2.25, 1.5]
    wide = np.array([[-(2**62), -(2**62) + 1, -(2**62) - 1]])
    assert dh.friedman_test(wide).mean_rank.tolist() == [2, 1.5, 2.5]
    with pytest.raises(ValueError, match="data sets by at least two algorithms"):
        dh.friedman_test([1, 2, 3])
