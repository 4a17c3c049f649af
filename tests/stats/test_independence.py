import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import deadheat as dh
from tests import naive

pytestmark = pytest.mark.lowest

small = st.integers(-1, 2)


@given(
    st.lists(st.tuples(small, small, small, small), min_size=5, max_size=40),
    st.sampled_from([1, 0.3]),
)
def test_equals_the_urn(rows, strength):
    x, y, *rest = np.array(rows).T
    for conditions in None, rest[0], np.array(rest), np.array(rest).T:
        strata = (
            [0] * len(x)
            if conditions is None
            else rest[0]
            if conditions.ndim == 1
            else [*zip(*rest, strict=True)]
        )
        found = dh.independence_test(x, y, conditions, prior="flat", prior_strength=strength)
        wanted = naive.log_bayes_factor(x, y, strata, strength)
        assert found.log_bayes_factor == pytest.approx(wanted, abs=1e-9)
        assert found.p_dependent == pytest.approx(1 / (1 + np.exp(-wanted)))


def test_columns_of_any_type_against_a_target():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, (80, 4))
    target = pd.Series(np.where(rng.random(80) < 0.7, codes[:, 0], 0))
    table = pd.DataFrame({
        "text": np.array(["a", "b", "c"])[codes[:, 0]], "wide": codes[:, 1] * 10**12,
        "half": codes[:, 2] / 2, "kind": pd.Categorical(codes[:, 3]),
    })  # fmt: skip
    table.loc[5, "text"] = None
    with pytest.raises(ValueError, match=r"x\[5, 'text'\] is missing"):
        dh.independence_test(table, target, axis=0)
    batch = dh.independence_test(table, target[::-1], axis=0, nan_policy="omit")
    assert batch.n.tolist() == [79, 80, 80, 80]
    assert batch.decision()[0] == "dependent"
    for column in range(4):
        kept = (np.arange(80) != 5) | (column > 0)
        x, y = codes[kept, column], target[kept].to_numpy()
        assert batch.log_bayes_factor[column] == pytest.approx(
            naive.centred_log_bayes_factor(x, y, 0 * x, 1)
        )
        assert batch.pvalue()[column] == pytest.approx(dh.independence_test(x, y).pvalue())


def test_ample_counts_get_the_plain_g_test():
    x, y = np.random.default_rng(0).integers(0, 3, (2, 300))
    g = stats.chi2_contingency(pd.crosstab(x, y), correction=False, lambda_="log-likelihood")
    assert dh.independence_test(x, y).pvalue() == pytest.approx(g.pvalue)


def test_conditioning_removes_a_common_cause():
    rng = np.random.default_rng(0)
    cause = rng.integers(0, 3, 5000)
    x, y = np.where(rng.random((2, 5000)) < 0.6, cause, rng.integers(0, 3, (2, 5000)))
    assert dh.independence_test(x, y).decision() == "dependent"
    assert dh.independence_test(x, y, cause).decision() == "independent"


def test_only_strata_that_occur_are_counted():
    rng = np.random.default_rng(0)
    x = rng.integers(0, 50, 300)
    assert dh.independence_test(x, x, rng.integers(0, 100, (60, 300))).p_dependent == pytest.approx(
        0.5
    )


@pytest.mark.parametrize("p", [[0.5, 0.5], [0.9, 0.05, 0.03, 0.02], [0.1] * 10])
@pytest.mark.filterwarnings("ignore:A verdict was withheld")
def test_false_alarms(p):
    x, y = np.random.default_rng(0).choice(len(p), (2, 3000, 200), p=p)
    assert (dh.independence_test(x, y).decision() == "dependent").mean() < 0.02


def test_measurements_and_infinity_are_refused():
    with pytest.raises(ValueError, match=r"x\[0\].*not categories"):
        dh.independence_test(np.random.default_rng(0).normal(size=30), [0, 1] * 15)
    with pytest.raises(ValueError, match=r"y\[1\] is infinite"):
        dh.independence_test([0, 1], [0, np.inf])


@given(st.lists(st.tuples(small, small, small), min_size=2, max_size=40), st.sampled_from([1, 0.3]))
def test_the_margins_prior_equals_its_urns(rows, strength):
    x, y, z = np.array(rows).T
    found = dh.independence_test([x, x[::-1]], y, z, prior="margins", prior_strength=strength)
    wanted = [naive.centred_log_bayes_factor(each, y, z, strength) for each in (x, x[::-1])]
    assert found.log_bayes_factor == pytest.approx(wanted, abs=1e-9)


def test_a_sparse_table_of_dependent_columns_is_not_called_independent():
    x, y = (
        np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 500).T.round(1)
    )
    flat = dh.independence_test(x, y, prior="flat")
    assert (flat.decision(), dh.independence_test(x, y).decision()) == ("independent", "dependent")
    assert flat.pvalue() < 1e-6
    with pytest.raises(ValueError, match="prior must be one of 'flat', 'margins'"):
        dh.independence_test(x, y, prior="jeffreys")


@pytest.mark.parametrize(
    ("p", "q", "strata"),
    [
        ([0.1] * 10, [0.1] * 10, 1),
        ([1 / 30] * 30, [0.5, 0.5], 1),
        ([0.97, 0.03], [0.97, 0.03], 1),
        ([1 / 3] * 3, [1 / 3] * 3, 12),
        ([0.5, 0.5], [0.5, 0.5], 40),
    ],
)
def test_the_level_holds_in_sparse_tables(p, q, strata):
    rng = np.random.default_rng(0)
    x, y = (rng.choice(len(each), (4000, 200), p=each) for each in (p, q))
    result = dh.independence_test(x, y, rng.integers(0, strata, 200))
    pvalues = result.pvalue()
    assert (pvalues < 0.05).mean() < 0.06
    assert (pvalues < 0.005).mean() < 0.008
    assert (pvalues < 0.05).mean() > 0.003


def test_the_margins_prior_keeps_its_level_in_tiny_strata():
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 2, (2, 3000, 100))
    result = dh.independence_test(x, y, np.arange(100) // 4, prior="margins")
    assert (result.decision(robust=False) == "dependent").mean() > 0.08
    assert (result.decision() == "dependent").mean() < 0.06
