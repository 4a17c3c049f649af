import itertools
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

import deadheat as dh

pytestmark = pytest.mark.lowest


@pytest.fixture(scope="module")
def mixed():
    rng = np.random.default_rng(0)
    y = rng.normal(size=400)
    grades = np.digitize(y + rng.normal(size=400), [-1, 0, 1])
    frame = pd.DataFrame(
        {
            "trend": rng.normal(size=400) - y,
            "noise": rng.normal(size=400),
            "u": np.sqrt(y - y.min() + rng.random(400)) * rng.choice([-1, 1], 400),
            "colour": np.array(["red", "green", "blue", "grey"])[grades],
            "grade": pd.Categorical.from_codes(grades, ["poor", "fair", "good", "best"], True),
            "flag": y + rng.normal(size=400) > 0,
            "gaps": pd.array(np.where(rng.random(400) < 0.3, None, grades), "Int64"),
            "day": pd.Timestamp("2020") + pd.to_timedelta(y + rng.normal(size=400), "D"),
            "constant": 1.0,
        }
    )
    return frame, pd.Series(y)


def test_each_column_gets_its_test(mixed):
    X, y = mixed
    real = ["trend", "u", "colour", "grade", "flag", "gaps", "day"]
    ordered = "class trend", "none"
    for target, kind, tests in (
        (y, "numeric", ["trend", "U shape", "groups", "trend", "trend", "none"]),
        (pd.qcut(y, 6), "numeric", ["trend", "U shape", "groups", "trend", "trend", "none"]),
        (y > 0, "binary", ["trend", "U shape", "table", "trend", "trend", "none"]),
        (
            pd.qcut(y, 3, list("abc")).astype(str),
            "classes",
            [ordered[0], "class U shape", "table", ordered[0], "table", ordered[1]],
        ),
    ):
        result = dh.screen_features(X, target[::-1], fdr=0.01)
        frame = result.to_frame()
        assert (result.selected, result.target_type) == (real, kind)
        assert frame.test[[*real[:5], "constant"]].tolist() == tests
        assert frame.n["gaps"] == X.gaps.count()
        assert (frame.p_matters[real] > 0.99).all()
        assert ((frame.lower < frame.effect) & (frame.effect < frame.upper))[real].all()
        assert "'constant'" in result.notes[0]
        assert pickle.loads(pickle.dumps(result)) == result
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["effect"][-1] is None


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3)), min_size=12, max_size=60))
def test_statistics_equal_their_formulas(pairs):
    x, y = np.array([*pairs, *[(0, 0), (1, 1), (2, 2)] * 2], float).T
    gappy = np.append(x, 1), np.append(y, np.nan)
    own = dh.screen_features(x, y, target_type="numeric")
    ranks, bend = stats.rankdata(x), np.abs(stats.rankdata(x) - (len(x) + 1) / 2)
    if own.test[0] == "U shape":
        ranks = bend - np.polyval(np.polyfit(ranks, bend, 1), ranks)
    elif own.test[0] == "nonzero trend":
        others, second = x != stats.mode(x).mode, np.zeros(len(x))
        second[others] = stats.rankdata(x[others]) - (others.sum() + 1) / 2
        ranks = second - np.polyval(np.polyfit(ranks, second, 1), ranks)
    assert own.effect[0] == pytest.approx(np.corrcoef(ranks, stats.rankdata(y))[0, 1], abs=1e-6)
    groups = dh.screen_features(x, y, target_type="numeric", categorical=True)
    wanted = stats.kruskal(*(y[x == level] for level in set(x))).statistic
    assert groups._evidence.raw[0] == pytest.approx(wanted, abs=1e-9)
    table = dh.screen_features(*gappy, target_type="classes", categorical=True)
    assert table.pvalue[0] == pytest.approx(dh.independence_test(x, y).pvalue())


def test_a_trend_has_the_p_value_of_the_rank_sum_test_at_its_share_of_the_level():
    rng = np.random.default_rng(0)
    y = np.arange(200) < 60
    X = rng.normal(size=(200, 5)) + y[:, None]
    wanted = stats.mannwhitneyu(X[y], X[~y], use_continuity=False).pvalue / 0.8
    result = dh.screen_features(X, y)
    np.testing.assert_allclose(result.pvalue, wanted, rtol=1e-6)
    np.testing.assert_allclose(result.qvalue, stats.false_discovery_control(wanted), rtol=1e-6)


@pytest.mark.parametrize(("ones", "hits"), [(1, 1), (5, 2), (10, 8), (30, 5), (200, 15)])
def test_rare_ones_against_a_rare_label_are_near_the_exact_tail(ones, hits):
    y, x = np.arange(1000) < 30, np.zeros(1000)
    x[30 - hits : 30 - hits + ones] = 1
    exact = stats.hypergeom.sf(hits - 1, 1000, 30, ones)
    assert exact <= dh.screen_features(x, y).pvalue[0] <= 30 * exact


COLUMNS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "counts": lambda rng, shape: rng.poisson(0.1, shape),
    "rare": lambda rng, shape: rng.random(shape) < 0.02,
    "categories": lambda rng, shape: rng.geometric(0.3, shape),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_p_values_hold_into_the_tail(kind):
    rng = np.random.default_rng(0)
    X, rare = COLUMNS[kind](rng, (300, 10_000)), np.arange(300) < 9
    for y in rng.normal(size=300), rare, rng.geometric(0.5, 300), rare * rng.random(300):
        p = dh.screen_features(X, y, categorical=kind == "categories").pvalue
        assert (p < 0.05).mean() < 0.057
        assert (p < 0.002).mean() < 0.0035


def test_the_false_discovery_rate_holds_among_correlated_columns():
    rng, shares, found = np.random.default_rng(0), [], []
    for _ in range(150):
        X = rng.normal(size=(200, 100))
        X[:, 10:] += rng.normal(size=(200, 9)).repeat(10, axis=1)
        support = dh.screen_features(X, X[:, :10].sum(axis=1), fdr=0.1).support
        shares.append(support[10:].sum() / max(support.sum(), 1))
        found.append(support[:10].mean())
    assert 0.03 < np.mean(shares) < 0.115
    assert np.mean(found) > 0.85


def test_intervals_cover():
    rng = np.random.default_rng(0)
    y, codes = rng.normal(size=300), rng.integers(0, 4, 300)
    lower, upper = dh.screen_features(rng.normal(size=(300, 2000)) + y[:, None], y).interval(0.9)
    rho = 6 / np.pi * np.arcsin(0.5**0.5 / 2)
    assert np.mean((lower < rho) & (rho < upper)) > 0.88
    X = rng.normal(size=(300, 2000)) + codes[:, None] % 2
    result = dh.screen_features(X, codes)
    lower, upper = result.interval(0.9)
    eta = stats.spearmanr(X.ravel(), (codes % 2).repeat(2000)).statistic
    assert 0.88 < np.mean((lower < eta) & (eta < upper)) < 0.99


def test_every_container_gives_the_same_result(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.5, (300, 900)).astype(np.float32)
    y, X[::7, 5] = X[:, 5] + X[:, 880] + rng.normal(size=300), np.nan
    np.save(tmp_path / "X.npy", X)
    wanted = dh.screen_features(X, y, fdr=0.001, workers=1)
    assert wanted.selected == [5, 880]
    for table in (
        np.asfortranarray(X),
        np.load(tmp_path / "X.npy", mmap_mode="r"),
        np.ma.masked_array(np.nan_to_num(X), np.isnan(X)),
        sparse.csr_matrix(X),
        sparse.coo_array(X),
        pd.DataFrame(X),
        X.tolist(),
    ):
        assert dh.screen_features(table, y, fdr=0.001, workers=2) == wanted
    named = dh.screen_features(pl.DataFrame(X).fill_nan(None), pl.Series(y), fdr=0.001)
    assert named.selected == ["column_5", "column_880"]
    np.testing.assert_array_equal(named.pvalue, wanted.pvalue)


def test_a_dask_cluster_gives_the_same_result():
    import dask.array as da
    from distributed import Client

    X = np.random.default_rng(0).normal(size=(200, 300))
    y, chunked = X[:, 7] + X[:, 250], da.from_array(X, (64, 70))
    with Client(processes=False, n_workers=2, threads_per_worker=1, dashboard_address=None):
        assert dh.screen_features(chunked, da.from_array(y)) == dh.screen_features(X, y)
        found = dh.screen_features(chunked, y, given=[7])
        assert dh.markov_blanket(chunked, y).selected == [7, 250]
    np.testing.assert_allclose(found.pvalue, dh.screen_features(X, y, given=[7]).pvalue)


@pytest.mark.parametrize("kind", ["curved", "heavy", "binary", "categories", "gaps"])
def test_given_removes_a_common_cause_and_keeps_a_direct_one(kind):
    rng, shape = np.random.default_rng(0), (600, 300 if kind in ("gaps", "categories") else 1500)
    z = rng.standard_t(2, 600) if kind == "heavy" else rng.normal(size=600)
    cause = z * z if kind == "curved" else z
    X = cause[:, None] + rng.normal(size=shape)
    y = cause + rng.normal(size=600) + (X[:, 0] - cause)
    y = y > 0 if kind == "binary" else y
    X = np.digitize(X, [-1, 0, 1]) if kind == "categories" else X
    X = np.where(rng.random(shape) < 0.2, np.nan, X) if kind == "gaps" else X
    assert dh.screen_features(X, y).support.mean() > 0.9
    result = dh.screen_features(X, y, given=z, fdr=0.01, categorical=kind == "categories")
    assert result.selected == [0]
    assert result.p_matters[0] > 0.99
    assert (result.pvalue < 0.05).mean() < 0.08


def test_given_by_name(mixed):
    X, y = mixed
    by_name = dh.screen_features(X, y, given=["trend", "colour"]).to_frame()
    by_value = dh.screen_features(X, y, given=X[["trend", "colour"]][::-1]).to_frame()
    assert by_name.test[["trend", "colour"]].tolist() == ["given", "given"]
    np.testing.assert_allclose(by_name.pvalue, by_value.pvalue)
    assert by_name.test["grade"] == "none"


def test_plot_report_and_progress(mixed, capsys):
    import matplotlib.pyplot as plt

    X, y = mixed
    result = dh.screen_features(X.rename(columns={"u": "=$<b>_$"}), y, progress=True)
    assert "9/9" in capsys.readouterr().err
    labels = [label.get_text() for label in result.plot(top=7).get_yticklabels()]
    assert "=$<b>_$ (U shape)" in labels
    assert "<b>" not in result.report("html")
    assert "'=$<b>_$" in result.report("csv")
    plt.close("all")


@pytest.mark.parametrize("offset", [0, 1e9, 1e15])
def test_values_that_differ_only_in_their_last_bits_keep_their_order(offset):
    rng = np.random.default_rng(0)
    y = rng.normal(size=3000)
    x = offset + y + rng.normal(size=3000)
    x[:6] = 0.0, -0.0, np.inf, -np.inf, 5e-324, -5e-324
    wanted = stats.spearmanr(np.unique(x, return_inverse=True)[1], y).statistic
    assert dh.screen_features(x, y).effect[0] == pytest.approx(wanted, abs=1e-12)


@pytest.mark.parametrize(("m", "n"), [(12, 24), (3, 40), (50, 101), (7, 900)])
def test_two_small_classes_get_the_exact_tail(m, n):
    y = np.arange(n) < m
    X = np.random.default_rng(0).normal(size=(n, 12)) + y[:, None] * np.arange(12) / 2
    wanted = stats.mannwhitneyu(X[y], X[~y], method="exact").pvalue / 0.8
    found = dh.screen_features(X, y).pvalue
    np.testing.assert_allclose(found[wanted < 0.05], wanted[wanted < 0.05], rtol=1e-6)


def test_small_samples_find_what_is_perfect_among_many_columns():
    rng = np.random.default_rng(0)
    for y in np.arange(24) % 2, np.arange(18) % 3, rng.normal(size=12):
        X = rng.normal(size=(len(y), 20_000))
        X[:, :5] = 0.001 * X[:, :5] + y[:, None]
        assert dh.screen_features(X, y).selected[:5] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("y", [np.arange(8) + 0.5, np.arange(9) % 3, np.arange(9) // 2 + 0.5])
@pytest.mark.parametrize("ties", [1, 2])
def test_small_tails_hold_over_every_order(y, ties):
    X = np.array(list(itertools.permutations(range(len(y)))), np.int8).T // ties
    p = np.sort(dh.screen_features(X, y).pvalue)
    chance = np.searchsorted(p, p, "right") / len(p)
    assert (chance <= 1.05 * p)[p < 0.02].all()
    assert ties > 1 or p[0] < 7 * chance[0]


def test_it_says_when_no_column_could_be_selected():
    X = np.random.default_rng(0).normal(size=(200, 500))
    assert "p-value of 0.036" in dh.screen_features(X[:8], np.arange(8) % 2).notes[0]
    assert "so few rows" in dh.markov_blanket(X[:8], np.arange(8) % 2).notes[0]
    assert not dh.screen_features(X, np.arange(200) % 2).notes


def test_a_difference_among_the_nonzero_values_is_seen():
    rng, y = np.random.default_rng(0), np.arange(2000) % 2
    x = (np.arange(2000) < 300) * rng.lognormal(2 * y)
    plain = dh.screen_features(x, y)
    assert (plain.test[0], plain.pvalue[0] < 1e-20) == ("nonzero trend", True)
    assert dh.screen_features(x, y, given=np.ones(2000)) == plain
    beside = dh.screen_features(x, y, given=rng.normal(size=2000))
    assert (beside.test[0], beside.pvalue[0] < 1e-20) == ("nonzero trend", True)


@pytest.mark.parametrize("more", [{}, {"given": [9]}, {"groups": np.arange(600) % 30}])
def test_gaps_that_depend_on_the_target_are_seen(more):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 200)), rng.random(600) < 0.3
    X[:, 10:][rng.random((600, 190)) < 0.2] = np.nan
    X[y, 0], X[:, 1] = np.nan, np.where(rng.random(600) < 0.2 + 0.4 * y, np.nan, 1)
    result = dh.screen_features(X, y, fdr=0.01, **more)
    assert result.selected == [0, 1]
    assert all(name.startswith("missing") for name in result.test[:2])
    assert result.n[:2].tolist() == [600, 600]


ROWS = np.random.default_rng(0).normal(size=(30, 3))
TEXT = pd.DataFrame({"a": [*map(str, range(29)), "oops"]})


@pytest.mark.parametrize(
    ("X", "y", "arguments", "message"),
    [
        (ROWS, ROWS[1:, 0], {}, "X has 30 rows and y has 29"),
        (ROWS, ROWS, {}, "one target at a time"),
        (ROWS, np.ones(30), {}, "1 distinct value"),
        (ROWS, [f"id{k}" for k in range(30)], {}, "30 classes in 30 rows"),
        (ROWS, list("abc") * 10, {"target_type": "numeric"}, "without an order"),
        ([[1, 2], [1], [3, 4]], [1, 2, 3], {}, "differ in length"),
        (pl.DataFrame(ROWS).lazy(), ROWS[:, 0], {}, "collect it first"),
        (ROWS[None], ROWS[:, 0], {}, "3 axes"),
        (ROWS[:, :0], ROWS[:, 0], {}, "needs a column"),
        (ROWS * 1j, ROWS[:, 0], {}, "complex"),
        (TEXT, ROWS[:, 0], {}, "numbers as text, such as 'oops'"),
        (pd.DataFrame(ROWS, columns=list("aab")), ROWS[:, 0], {}, "several columns named 'a'"),
        (pd.DataFrame(ROWS), pd.Series(ROWS[:, 0], range(1, 31)), {}, "labels of X and y"),
        (np.where(ROWS > 1, np.nan, ROWS), ROWS[:, 0], {"nan_policy": "raise"}, "missing a value"),
        (ROWS, ROWS[:, 0], {"given": "age"}, "names 'age', which is no column"),
        (ROWS, ROWS[:, 0], {"given": [0, 1] * 15}, "pass them as an array"),
        (ROWS, ROWS[:, 0], {"groups": np.arange(30) % 5}, "5 groups, but .* needs 6"),
        (ROWS, ROWS[:, 0], {"groups": [*range(29), None]}, "missing in row 29"),
        (ROWS, ROWS[:, 0], {"groups": ROWS}, "one label"),
        (ROWS, ROWS[:, 0], {"groups": "ward"}, "names 'ward', which is no column"),
        (ROWS, ROWS[:, 0], {"fdr": 5}, "below 1"),
        (ROWS, ROWS[:, 0], {"backend": "numpy"}, "no NumPy backend"),
    ],
)
def test_bad_input(X, y, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        dh.screen_features(X, y, **arguments)
