"""The tests on typical differences: their intervals, and their check against the mean."""

import warnings

import numpy as np
import pytest
from scipy import stats

import deadheat as dh

RANKED = [dh.sign_test, dh.signed_rank_test, dh.rank_sum_test]
OLD, NEW = np.arange(1000) < 800, np.arange(1000) < 560


@pytest.mark.parametrize("test", RANKED)
def test_equivalent_is_withheld_when_accuracy_falls(test):
    result = test(NEW, OLD, rope=0.01, rng=0)
    assert result.p_equivalent > 0.99
    assert result.decision(robust=False) == "equivalent"
    with pytest.warns(UserWarning, match="see mean_test"):
        assert result.decision() == "undecided"
    assert dh.mean_test(NEW, OLD, rope=0.01, rng=0).decision() == "worse"


@pytest.mark.parametrize("test", RANKED)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_win_is_withheld_only_in_the_rows_whose_mean_is_a_loss(test, sign):
    x, y = np.random.default_rng(0).normal(0, 0.1, (2, 3, 100))
    x += 1
    x[1, :12], x[2, :12], x[0, 0] = -50, 50, np.nan
    result = test(sign * x, sign * y, greater_is_better=sign > 0, nan_policy="omit", rng=0)
    with pytest.warns(UserWarning, match="mean_test"):
        assert result.decision().tolist() == ["better", "undecided", "better"]


@pytest.mark.parametrize("test", RANKED)
def test_equivalence_needs_a_mean_that_is_sure_but_may_be_on_the_edge(test):
    x = np.random.default_rng(0).normal(0, 0.01, 60)
    x[:2] = 30, -20
    with warnings.catch_warnings(action="error"):
        assert test(x, 0 * x, rope=0.1, rng=0).decision() == "undecided"
        assert test(x, 0 * x, rope=0.1, rule="largest", rng=0).decision() == "equivalent"
        assert test(x[2:], 0 * x[2:], rope=0.1, rng=0).decision() == "equivalent"
        assert test(x, x, rope=0.1, rng=0).p_equivalent > 0.99
        assert test([0.91] * 20, [0.90] * 20, rope=0.01, rng=0).decision() == "equivalent"


@pytest.mark.parametrize("test", RANKED)
def test_intervals_cover_the_shift_despite_heavy_tails(test):
    x, y = np.random.default_rng(1).standard_t(2, (2, 800, 25))
    lower, upper = test(
        x + 3, y, rng=0, **{} if test is dh.sign_test else {"draws": 2000}
    ).interval()
    assert 0.93 < np.mean((lower < 3) & (upper > 3)) < 0.985
    assert np.median(upper - lower) < 2.2


@pytest.mark.parametrize("test", RANKED)
def test_intervals_mirror_and_ignore_gaps(test):
    x, y = np.random.default_rng(2).normal(size=(2, 200))
    lower, upper = test(x, y, rng=0).interval(0.9)
    assert test(y, x, rng=0).interval(0.9) == (-upper, -lower)
    assert test(x, y, greater_is_better=False, rng=0).interval(0.9) == (-upper, -lower)
    gaps = test(np.append(x, np.nan), np.append(y, np.nan), nan_policy="omit", rng=0)
    assert gaps.interval(0.9) == (lower, upper)
    assert test([1, 2], [0, 0], rng=0).interval() == (-np.inf, np.inf)


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize(("n", "step"), [(9, 1e-9), (14, 0.5), (60, 1e-9), (60, 0.5)])
def test_an_end_is_the_last_pair_that_the_test_still_beats(paired, n, step):
    test = dh.signed_rank_test if paired else dh.rank_sum_test
    x, y = np.round(np.random.default_rng(n).standard_t(3, (2, 70, n)) / step) * step
    y *= not paired
    lower = test(x, y, rng=0, backend="numba").interval(0.9)[0]
    for k in range(0, 70, 10):
        pairs = np.add.outer(x[k], x[k]) / 2 if paired else np.subtract.outer(x[k], y[k])
        values = np.unique(pairs)
        (at,) = np.flatnonzero(values == lower[k])
        beside = (values[at] + values[[at - 1, at + 1], None]) / 2
        leaning = {"prior_at": "worse", "prior_strength": 0.25, "rng": 0, "backend": "numba"}
        below, above = test(x[k] - beside, y[k], **leaning).p_better
        assert below > 0.95 >= above


def test_the_sign_tests_interval_is_the_classical_one():
    z = np.random.default_rng(3).normal(size=41)
    assert dh.sign_test(z).interval() == tuple(stats.quantile_test(z).confidence_interval())


def test_the_other_intervals_are_quantiles_of_the_draws():
    x, y = np.random.default_rng(4).normal(size=(2, 6, 30))
    tau = dh.kendall_test(x, x + y, draws=2000, rng=0)
    assert np.allclose(tau.interval(0.8), np.quantile(tau.samples(), [0.1, 0.9], axis=1))
    fitted = dh.hierarchical_test(x, y, folds=10, rng=0)
    assert np.allclose(
        fitted.interval(), np.quantile(fitted.parameters()["delta0"], [0.025, 0.975])
    )
