"""Posteriors without draws: their cumulants, their error, and the promises that they keep."""

import pickle

import numpy as np
import pytest
from scipy import stats

import deadheat as dh
from benchmarks.series_rows import TESTS, batch
from deadheat._lanes import series
from tests import naive
from tests.naive import three

each_test = pytest.mark.parametrize("name", TESTS)
pytestmark = pytest.mark.filterwarnings("ignore:A verdict.* was withheld")


def cumulants(result, at, size):
    """The data's own, since the prior is given next to no weight."""
    case = result._posterior.expand(keep_cases=True)[0][0, 1, at : at + 4]
    return case / size ** np.arange(1.0, 5)


@pytest.mark.parametrize("seed", range(4))
def test_cumulants_equal_the_literal_sums(seed, backend):
    x, y = np.random.default_rng(seed).integers(-4, 7, (2, 9))
    call = {"method": "expand", "prior_strength": 1e-9, "backend": backend}
    contests = {series.BETTER: (2, 0, -1), series.WORSE: (0, 2, -1)}
    paired = dh.signed_rank_test(x, rope=1, **call)
    unpaired = dh.rank_sum_test(x, y[:6], rope=1, **call)
    sums, gaps = np.add.outer(x, x) / 2, np.subtract.outer(x, y[:6])
    for at, (a, b, constant) in contests.items():
        wanted = naive.quadratic_form(a * (sums > 1) + b * (sums < -1) + constant)
        assert cumulants(paired, at, 9) == pytest.approx(wanted, rel=1e-5, abs=1e-8)
        wanted = naive.bilinear_form(a * (gaps > 1) + b * (gaps < -1) + constant)
        assert cumulants(unpaired, at, 7.2) == pytest.approx(wanted, rel=1e-5, abs=1e-8)
    found = cumulants(dh.signed_rank_test(x, **call), series.BETTER, 9)
    assert found == pytest.approx(naive.quadratic_form(np.sign(sums)), rel=1e-5, abs=1e-8)
    signs = np.sign(np.subtract.outer(x, x) * np.subtract.outer(y, y))
    found = cumulants(dh.kendall_test(x, y, rope=0.1, variant="a", **call), series.BETTER, 9)
    assert found == pytest.approx(naive.quadratic_form(signs - 0.1), rel=1e-5, abs=1e-8)


@each_test
@pytest.mark.parametrize(("n", "place"), [(12, "worse"), (54, "equivalent"), (150, "better")])
def test_the_stated_error_covers_the_true_one(name, n, place):
    rows = batch(np.random.default_rng(n), name, n, 16 if name == "kendall" else 60)
    call, draws = {"prior_at": place, "rng": 0, "backend": "numba", **rows}, 400_000
    found, wanted = TESTS[name](method="expand", **call), three(TESTS[name](draws=draws, **call))
    noise = 4 * np.sqrt((wanted * (1 - wanted) + 2 / draws) / draws)
    assert (np.abs(three(found) - wanted) <= found.mc_error[:, None] + noise).all()
    auto = TESTS[name](**call)
    assert auto.method.tolist() == np.where(found.mc_error < 0.002, "expand", "sample").tolist()
    assert ((auto.draws == 0) == (auto.method == "expand")).all()
    assert n < 150 or "expand" in auto.method


@pytest.mark.parametrize("test", [*TESTS.values(), dh.mean_test])
def test_short_rows_with_equal_plans_get_their_own_answers(test, backend):
    x, y = np.random.default_rng(6).integers(0, 3, (2, 100, 4))
    call = {"rope": 0.3, "draws": 256, "rng": 0, "backend": backend}
    parts = [three(test(x[k : k + 20], y[k : k + 20], **call)) for k in range(0, 100, 20)]
    assert (three(test(x, y, **call)) == np.vstack(parts)).all()


def test_the_published_rule_samples():
    z = np.random.default_rng(0).normal(size=500)
    assert dh.signed_rank_test(z, rope=0.1, rule="largest").method == "sample"
    with pytest.raises(ValueError, match="rule='largest' has no series"):
        dh.rank_sum_test(z, z, rule="largest", method="expand")
    with pytest.raises(ValueError, match="rule must be one of 'shift', 'largest'"):
        dh.sign_test(z, rule="median")


def test_the_effective_size_decides():
    z = np.random.default_rng(0).normal(size=5000)
    assert dh.signed_rank_test(z).method == dh.kendall_test(z, z[::-1]).method == "expand"
    few = np.append(z[:5], np.zeros(4995))
    assert dh.signed_rank_test(few).method == "sample"
    assert dh.kendall_test(z, np.arange(5000) < 5).method == "sample"


@each_test
def test_the_promises_hold(name):
    rows, test = (
        batch(np.random.default_rng(1), name, 45 if name == "signed-rank" else 60, 12),
        TESTS[name],
    )
    result = test(**rows, rng=0, backend="numba", workers=2)
    assert set(result.method) == {"expand", "sample"}
    for k in range(12):
        own = {key: rows[key][k] for key in ("x", "y", "rope")}
        alone = test(**own, nan_policy="omit", rng=0, backend="numpy")
        assert (*three(alone), alone.mc_error) == (*three(result)[k], result.mc_error[k])
    expanded, mirrored = (test(**rows, method="expand", greater_is_better=g) for g in (True, False))
    assert (three(mirrored) == three(expanded)[:, ::-1]).all()
    assert three(expanded).sum(axis=1) == pytest.approx(1, abs=1e-15)
    assert pickle.loads(pickle.dumps(result)).decision().tolist() == result.decision().tolist()


@each_test
def test_an_expanded_result_has_bounds_intervals_samples_and_plots(name):
    import matplotlib.pyplot as plt

    x, y = np.random.default_rng(2).normal(size=(2, 400))
    call = {"rope": 0.5 if name.endswith(("rank", "sum")) else 0.03, "rng": 0, "backend": "numba"}
    found, wanted = TESTS[name](x, y, **call), TESTS[name](x, y, draws=100_000, **call)
    assert (found.method, found.to_dict()["method"], wanted.method) == (
        "expand",
        "expand",
        "sample",
    )
    for side in "lower", "upper":
        ours, theirs = (three(getattr(each.prior_bounds(), side)) for each in (found, wanted))
        assert ours == pytest.approx(theirs, abs=0.006)
    assert found.interval() == pytest.approx(
        wanted.interval(), abs=0.02 * np.ptp(wanted.interval())
    )
    assert (found.samples() == wanted.samples(50_000)).all()
    plt.close(found.plot().figure)


def test_stop_at_changes_no_verdict_that_is_clear():
    rng = np.random.default_rng(3)
    z = rng.normal(0, 1, (3000, 1)) + rng.standard_t(4, (3000, 54)) * 2
    call = {"rope": 1, "rng": 0, "backend": "numba"}
    quick, full = (
        dh.signed_rank_test(z, stop_at=0.95, **call),
        dh.signed_rank_test(z, draws=100_000, **call),
    )
    tops = [three(each).max(axis=1) for each in (full, full.prior_bounds().lower)]
    clear = np.abs(np.array(tops) - 0.95).min(axis=0) >= 0.005
    assert (quick.decision() == full.decision())[clear].all()
    assert np.mean(quick.method == "expand") > 0.9


def test_far_tails_stay_sampled():
    z = np.random.default_rng(4).normal(0.12, 1, 1000)
    assert dh.signed_rank_test(z, stop_at=0.999).method == "sample"
    auto, drawn = (dh.signed_rank_test(z, method=m, rng=0) for m in ("auto", "sample"))
    for threshold in 1 - np.geomspace(1e-5, 5e-3, 12):
        assert auto.decision(threshold) == drawn.decision(threshold)


def test_draws_mean_sampling():
    z = np.arange(1000)
    assert dh.signed_rank_test(z, draws=50_000).method == "sample"
    assert dh.sign_test(z).method == "exact"
    with pytest.raises(ValueError, match="takes no draws"):
        dh.signed_rank_test(z, method="expand", draws=10)
    with pytest.raises(ValueError, match="method must be one of"):
        dh.signed_rank_test(z, method="series")


@pytest.mark.parametrize("n", [5, 33, 34, 70, 1100])
@pytest.mark.parametrize("levels", [3, 10**9])
def test_batches_of_pvalues_are_scipys(n, levels):
    x, y = np.random.default_rng(n).integers(levels, size=(2, 8, n))
    x[0], y[0] = np.arange(n), np.arange(n)
    wanted = [stats.kendalltau(a, b).pvalue for a, b in zip(x, y, strict=True)]
    found = dh.kendall_test(x, y, method="expand").pvalue()
    assert found == pytest.approx(np.nan_to_num(wanted, nan=1), rel=1e-6)
    if n > 50:
        call = {"method": "asymptotic", "axis": 1}
        wanted = stats.mannwhitneyu(x, y[:, 3:], **call).pvalue
        assert dh.rank_sum_test(x, y[:, 3:], method="expand").pvalue() == pytest.approx(wanted)
    if n > 100:
        wanted = stats.wilcoxon(x[1:] - y[1:], correction=True, axis=1).pvalue
        assert dh.signed_rank_test(x[1:], y[1:], method="expand").pvalue() == pytest.approx(wanted)


@pytest.mark.parametrize("name", [*TESTS, "sign", "mean"])
@pytest.mark.parametrize("threshold", [0.8, 0.95])
def test_a_verdict_alone_is_the_one_that_the_probabilities_imply(name, threshold):
    rows = batch(np.random.default_rng(5), name if name in TESTS else "signed-rank", 16, 150)
    test = (TESTS | {"sign": dh.sign_test, "mean": dh.mean_test})[name]
    alone, read = (test(**rows, rng=0, backend="numba") for _ in range(2))
    found, p = alone.decision(threshold, robust=False), three(read)
    words = np.array(["better", "equivalent", "worse"])[p.argmax(axis=1)]
    assert found.tolist() == np.where(p.max(axis=1) > threshold, words, "undecided").tolist()
    assert alone.decision(threshold).tolist() == read.decision(threshold).tolist()
    assert "p_better" not in vars(alone)
    assert "p_better" in vars(pickle.loads(pickle.dumps(alone)))
    assert alone == read


def test_a_result_keeps_its_scores_until_it_is_read():
    x = np.random.default_rng(0).normal(1, 1, (2, 40))
    results = [test(x[0], x[1] - 1, rng=0) for test in (dh.sign_test, dh.signed_rank_test)]
    x *= -1
    assert all(result.p_better > 0.9 for result in results)


@pytest.mark.parametrize("seed", range(3))
def test_the_cumulants_of_tau_b_equal_the_literal_sums(seed, backend):
    x, y = np.random.default_rng(seed).integers(0, [[5], [2]], (2, 12))
    result = dh.kendall_test(x, y, rope=0.3, method="expand", prior_strength=1e-9, backend=backend)
    signs = np.sign(np.subtract.outer(x, x) * np.subtract.outer(y, y))
    untied = [1.0 * np.not_equal.outer(side, side) for side in (x, y)]
    means = [naive.quadratic_form(each)[0] for each in untied]
    divisor = np.sqrt(means[0] * means[1]) * (untied[0] / means[0] + untied[1] / means[1]) / 2
    for at, sign in (series.BETTER, 1), (series.WORSE, -1):
        wanted = naive.quadratic_form(sign * signs - 0.3 * divisor)
        assert cumulants(result, at, 12)[1:] == pytest.approx(wanted[1:], rel=1e-4, abs=1e-8)
        assert cumulants(result, at, 12)[0] == pytest.approx(wanted[0], abs=0.02)
