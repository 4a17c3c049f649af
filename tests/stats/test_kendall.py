import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import deadheat as dh
from tests import naive
from tests.naive import three

PLACES = {"better": 1, "equivalent": 0, "worse": -1}
value = st.integers(0, 3) | st.integers(0, 1000)


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@given(
    pairs=st.lists(st.tuples(value, value), min_size=2, max_size=30), at=st.sampled_from([*PLACES])
)
def test_equals_the_double_sum_on_the_same_draws(backend, pairs, at):
    x, y = np.array(pairs).T
    result = dh.kendall_test(
        x, y, rope=0.15, variant="a", draws=70, prior_at=at, rng=3, backend=backend
    )
    tau = naive.kendall_tau(
        *np.array(sorted(pairs)).T, naive.weights(3, len(x), 70, 0.5), PLACES[at]
    )
    np.testing.assert_allclose(result.samples(), tau, atol=5e-6)
    assert (result.p_positive, result.p_negative) == (np.mean(tau > 0.15), np.mean(tau < -0.15))
    assert result.p_negligible == np.mean(np.abs(tau) <= 0.15)


@pytest.mark.parametrize("at", [*PLACES])
def test_tau_is_the_posterior_mean(at):
    result = dh.kendall_test([1, 2, 2, 4, 5], [1, 3, 2, 2, 9], variant="a", prior_at=at, rng=0)
    assert result.tau == pytest.approx(result.samples().mean(), abs=0.004)


def test_a_target_against_columns():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 3)).round(1), columns=list("abc"))
    target = (table.a + rng.normal(size=60)).round()
    table.loc[3, "b"] = np.nan
    options = {"rope": 0.1, "draws": 2000, "rng": 0, "nan_policy": "omit"}
    batch = dh.kendall_test(table, target[::-1], axis=0, backend="numba", **options)
    assert batch.n.tolist() == [60, 59, 60]
    for row, name in enumerate(table):
        alone = dh.kendall_test(table[name], target, backend="numpy", **options)
        assert (three(alone).tolist(), alone.tau) == (three(batch)[row].tolist(), batch.tau[row])
        assert alone.pvalue() == pytest.approx(
            stats.kendalltau(table[name], target, nan_policy="omit").pvalue
        )
    lower = dh.kendall_test(table.a, target, greater_is_better=False, **options)
    assert lower.tau == pytest.approx(-batch.tau[0], abs=1e-6)


@pytest.mark.parametrize("constant_first", [True, False])
def test_a_constant_has_no_correlation(constant_first):
    pair = ([0.3, 0.1 + 0.2, 0.3, 0.3], [1, 2, 3, 4])[:: 1 if constant_first else -1]
    assert three(dh.kendall_test(*pair)).tolist() == [0.5, 0, 0.5]
    assert dh.kendall_test(*pair, rope=0.1).p_negligible == 1


@pytest.mark.parametrize("scale", [1e-310, 1e-200, 1.0, 1e307])
@pytest.mark.parametrize("gap", [0, 2.0**-52, 2.0**-47, 2.0**-45, 2.0**-43, 0.01])
def test_values_tie_only_within_rounding_in_any_row(scale, gap):
    spread = np.array([0.7, -0.3, 0.1, 0.2, 1.0, 0.9, -1.0, 0.0])
    close = np.array([0.7, -0.3, 0.1, 0.2, 1.0, 1.0 - gap, -1.0, 0.0])
    zeros, y = np.where(spread == 0.1, -0.0, spread), np.arange(8)
    ranks = stats.rankdata(
        [spread, close * scale if gap > 1e-15 else close.round(3), zeros], axis=1
    )
    found = dh.kendall_test(np.array([spread, close, zeros]) * scale, y, draws=1).tau
    assert found.tolist() == dh.kendall_test(ranks, y, draws=1).tau.tolist()
    assert found[1] == dh.kendall_test(close * scale, y, draws=1).tau


def test_rope_is_on_tau():
    with pytest.raises(ValueError, match="rope is on τ"):
        dh.kendall_test([1, 2], [1, 2], rope=1)


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@given(
    pairs=st.lists(st.tuples(value, value), min_size=2, max_size=30), at=st.sampled_from([*PLACES])
)
def test_tau_b_equals_the_ratio_of_double_sums_on_the_same_draws(backend, pairs, at):
    x, y = np.array(pairs).T
    result = dh.kendall_test(x, y, variant="b", draws=40, prior_at=at, rng=3, backend=backend)
    weights = naive.weights(3, len(x), 40, 0.5)
    wanted = naive.kendall_tau_b(*np.array(sorted(pairs)).T, weights, PLACES[at])
    np.testing.assert_allclose(result.samples(), wanted, atol=2e-3)


def test_tau_b_by_series_agrees_with_its_draws_and_with_scipy():
    rng = np.random.default_rng(0)
    y = rng.normal(size=300)
    x = rng.normal(size=(8, 300)) + y * np.linspace(0, 0.5, 8)[:, None]
    x[0, :20] = np.nan
    methods = set()
    for table, target in (x, y), (x.round(), y.round()), (x.round(1), y > 1.5):
        arguments = {"variant": "b", "rope": 0.1, "rng": 0, "nan_policy": "omit"}
        found = dh.kendall_test(table, target, **arguments)
        drawn = dh.kendall_test(table, target, draws=40_000, **arguments)
        np.testing.assert_allclose(three(found), three(drawn), atol=0.01)
        wanted = [stats.kendalltau(row[row == row], target[row == row]) for row in table]
        np.testing.assert_allclose(found.tau, [each.statistic for each in wanted], atol=0.006)
        np.testing.assert_allclose(found.pvalue(), [each.pvalue for each in wanted], rtol=1e-6)
        np.testing.assert_allclose(found.interval(), drawn.interval(), atol=0.006)
        methods |= set(found.method)
    assert methods == {"expand", "sample"}


def test_ties_force_no_equivalence():
    rng = np.random.default_rng(0)
    score = rng.normal(size=2000)
    label = score > np.quantile(score, 0.97)
    for column in label, score:
        assert dh.kendall_test(column, label, rope=0.1, rng=0).decision() == "better"
        assert dh.kendall_test(column, label, rope=0.1, variant="a", rng=0).p_negligible > 0.99
    noise = rng.normal(size=2000)
    assert dh.kendall_test(noise, label, rope=0.1, rng=0).decision() == "equivalent"
    with pytest.raises(ValueError, match="variant must be one of 'a', 'b'"):
        dh.kendall_test(noise, score, variant="c")
