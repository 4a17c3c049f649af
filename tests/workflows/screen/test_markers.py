import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import deadheat as dh

pytestmark = pytest.mark.lowest
VALUES = st.sampled_from([[0, 0, 0, 1, 2, 5], [0, 0, -1.5, 0.25, 2, 900], [-3, -2, 0], [1, 2.5]])


@given(VALUES, st.integers(0, 2**32))
def test_every_figure_equals_its_formula(values, seed):
    y = np.arange(24) % 3
    x = np.random.default_rng(seed).choice(values, 24).astype(float)
    x[:2] = values[0], values[-1]
    result = dh.find_markers(x, y)
    for k in range(3):
        own, rest = x[y == k], x[y != k]
        wins = (own[:, None] > rest) + (own[:, None] == rest) / 2
        delong = wins.mean(axis=1).var(ddof=1) / 8 + wins.mean(axis=0).var(ddof=1) / 16
        wanted = stats.mannwhitneyu(own, rest, use_continuity=False, method="asymptotic").pvalue
        assert result.auc[k, 0] == pytest.approx(wins.mean())
        assert result.pvalue[k, 0] == pytest.approx(wanted)
        assert result._error[k, 0] ** 2 == pytest.approx(delong + 0.36 * (8**-2 + 16**-2))
        assert result.detected[k, 0] == pytest.approx((own != 0).mean())
        assert result.detected_rest[k, 0] == pytest.approx((rest != 0).mean())
        if own.mean() >= 0 < rest.mean():
            assert result.fold_change[k, 0] == pytest.approx(own.mean() / rest.mean())


@pytest.fixture(scope="module")
def counts():
    rng, y = np.random.default_rng(0), np.repeat(["B", "=<T>$", "NK"], [300, 500, 100])
    X = rng.poisson(0.3, (900, 400))
    X[y == "NK", 7] += 1
    X[y == "B", 390] *= 0
    return X, y


def test_every_container_gives_the_same_result(counts):
    import dask.array as da

    X, y = counts
    wanted = dh.find_markers(X, y, fdr=0.001, workers=1)
    assert wanted.selected == {"=<T>$": [390], "B": [], "NK": [7]}
    rows, columns = np.indices(X.shape).reshape(2, -1)
    halves = np.tile(X.ravel(order="F") / 2, (2, 1)).T.ravel()
    doubled = sparse.csc_array(
        (halves, np.tile(np.arange(900).repeat(2), 400), np.arange(401) * 1800)
    )
    for table in (
        sparse.csr_matrix(X),
        sparse.coo_array((X.ravel(), (rows, columns))),
        doubled,
        pd.DataFrame(X),
        da.from_array(X, (300, 150)),
        da.from_array(X, (300, 150)).map_blocks(sparse.csr_matrix),
    ):
        assert dh.find_markers(table, y, fdr=0.001, workers=2) == wanted
    assert doubled.nnz == 2 * X.size


def test_tallied_counts_and_sorted_values_agree_with_groups(counts):
    (X, y), groups = counts, np.arange(900) % 9
    tallied, ordered = (dh.find_markers(own, y, groups=groups) for own in (X, np.log1p(X)))
    np.testing.assert_allclose(tallied.pvalue, ordered.pvalue, rtol=1e-6)
    np.testing.assert_allclose(tallied.auc, dh.find_markers(X, y).auc, atol=0.005)
    assert tallied.selected["NK"][0] == 7


def test_rare_values_in_a_rare_class_are_no_discoveries():
    rng, y = np.random.default_rng(0), np.repeat([0, 1, 2], [10, 40, 1950])
    X = sparse.random_array((2000, 3000), density=0.003, random_state=rng, format="csc")
    results = [dh.find_markers(X, rng.permutation(y)) for _ in range(40)]
    assert sum(r.qvalue.min() <= 0.05 for r in results) <= 4
    assert all(stats.false_discovery_control(r.pvalue.ravel()).min() < 0.05 for r in results)


@pytest.mark.parametrize(("own", "rest"), [(0.5, 0.3), (0.05, 0.3), (6, 0.3)])
def test_the_interval_covers(own, rest):
    y, k = np.arange(400) < 30, np.arange(60)
    X = np.random.default_rng(0).poisson(np.where(y, own, rest)[:, None], (400, 3000))
    auc = stats.poisson.pmf(k, own) @ (stats.poisson.cdf(k, rest) - stats.poisson.pmf(k, rest) / 2)
    lower, upper = dh.find_markers(X, y).interval()
    assert ((lower[1] <= auc) & (auc <= upper[1])).mean() > 0.93


def test_the_frame_the_report_and_the_plot(counts):
    import matplotlib.pyplot as plt

    X, y = counts
    labels = [None, *y[1:]]
    result = dh.find_markers(np.log1p(X), labels, names=[f"g{k}" for k in range(400)], log1p=True)
    best = result.to_frame().set_index(["label", "feature"]).loc["NK", "g7"]
    means = [np.expm1(np.log1p(X[1:][side, 7]).mean()) for side in (y[1:] == "NK", y[1:] != "NK")]
    assert best.fold_change == pytest.approx(means[0] / means[1])
    assert best.lower < best.auc < best.upper
    assert "1 row with no label" in str(result)
    assert "<T>" not in result.report("html")
    assert "'=<T>$,g7," in result.report("csv")
    assert "g7" in [label.get_text() for label in result.plot().get_yticklabels()]
    assert pickle.loads(pickle.dumps(result)) == result
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["selected"][2][0] == "g7"
    plt.close("all")


def test_a_class_of_one_group_is_not_tested(counts):
    result = dh.find_markers(*counts, groups=np.arange(900) // 100)
    assert "'NK' could not be tested" in result.notes[0]
    assert not result.selected["NK"]


@pytest.mark.parametrize(
    ("X", "y", "arguments", "message"),
    [
        ([[0, 1], [1, np.nan]] * 2, [0, 0, 1, 1], {}, "Column 1 of X holds .* missing"),
        (pd.DataFrame({"a": list("abab")}), [0, 0, 1, 1], {}, "categories"),
        (np.eye(6), np.arange(6) / 7, {}, "numeric target"),
        (np.eye(6), [1] * 6, {}, "1 distinct label"),
        (np.eye(6), [0, 1] * 3, {"names": ["a"]}, "one name a column"),
    ],
)
def test_bad_input(X, y, arguments, message):
    with pytest.raises(ValueError, match=message):
        dh.find_markers(X, y, **arguments)
