import importlib

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import deadheat as dh
from deadheat._methods.mean import Posterior
from tests import naive
from tests.naive import three

RNG = np.random.default_rng(0)
BACKENDS = {"numpy": "_vectorized", "numba": "_kernels"}


@pytest.mark.parametrize("place", ["better", "equivalent", "worse"])
@pytest.mark.parametrize("kind", ["plain", "tied", "clustered"])
def test_equals_the_literal_formula_on_the_same_draws(kind, place, backend):
    rng = np.random.default_rng(1)
    x, y = rng.random((2, 90)) + np.array([[0.3], [0.0]])
    x, y = (x > 0.5, y > 0.5) if kind == "tied" else (x, y)
    groups = rng.integers(0, 14, 90) if kind == "clustered" else None
    result = dh.mean_test(
        x, y, groups=groups, rope=0.3, draws=2000, prior_at=place, rng=3, backend=backend
    )
    means = naive.mean_draws(1.0 * x, 1.0 * y, groups, place, kind == "tied", seed=3, draws=2000)
    assert result.samples() == pytest.approx(means, abs=2e-5)
    sides = [np.mean(means > 0.3), np.mean(np.abs(means) <= 0.3), np.mean(means < -0.3)]
    assert three(result) == pytest.approx(sides, abs=0.0011)
    assert result.mean == pytest.approx(np.mean(1.0 * x - y))


def hard_row(rng, n):
    """Return differences whose sizes lie far apart, which makes the integrand oscillate."""
    kind, rare = rng.integers(5), rng.random(n) < 2 / n
    if kind == 0:
        return rng.standard_t(rng.choice([1, 2, 30]), n)
    if kind == 1:
        return rng.choice([-1.0, 1.0], n) * rare
    if kind == 2:
        return rng.normal(size=n) * rare + rng.normal(size=n) * 10.0 ** -rng.integers(1, 9)
    if kind == 3:
        return rng.choice([-1, 1], n) * np.exp(rng.normal(0, 6, n))
    return 1.0 * (rng.random(n) < 0.8) - (rng.random(n) < 0.8)


@pytest.mark.parametrize("n", [2, 3, 5, 10, 30, 100, 400])
def test_the_inversion_equals_a_literal_race_of_exponentials(n, backend):
    rng = np.random.default_rng(n)
    for _ in range(min(60, 6000 // n)):
        c = hard_row(rng, n)
        c = np.append(c[0] * rng.choice([1, 30]) + 1e-3, c) - c.mean()
        c -= rng.normal(0, 3) * c.std() / n**0.5
        # Two halves at one place are one exponential.
        terms = np.append(c[0], c), np.ones(n + 2), np.append([0.5, 0.5], np.ones(n))
        posterior = Posterior(*(part[None] for part in terms), np.zeros(1), np.ones(1))
        module = importlib.import_module(f"deadheat.{BACKENDS[backend]}.mean")
        found = posterior.chances(module, np.zeros(1))[0, 0]
        assert found == pytest.approx(naive.outlasts(c), abs=3e-8)


@pytest.mark.parametrize("strength", [1e-3, 0.5, 3])
@pytest.mark.parametrize("place", ["better", "equivalent"])
@pytest.mark.parametrize("groups", [None, np.arange(40) // 3])
def test_the_exact_probabilities_are_those_of_many_draws(groups, place, strength):
    rng = np.random.default_rng(7)
    z = np.array([*(hard_row(rng, 40) for _ in range(11)), np.zeros(40)])
    z[0, :5] = np.nan
    call = {"groups": groups, "prior_at": place, "prior_strength": strength, "nan_policy": "omit"}
    call["rope"] = (np.nanstd(z, axis=1) + 0.01) / 8
    exact, drawn = (dh.mean_test(z, **call, backend="numba", draws=k, rng=0) for k in (None, 10**6))
    assert (exact.method == "exact").all()
    assert not np.any([exact.draws, exact.mc_error])
    assert three(exact) == pytest.approx(three(drawn), abs=0.002)
    assert exact == dh.mean_test(z, **call, backend="numpy")
    assert (
        three(dh.mean_test(-z, **call | {"prior_at": "equivalent"}))[:, ::-1] == three(exact)
    ).all() == (place == "equivalent")


def test_an_interval_ends_where_the_probability_is_its_level(backend):
    z = np.random.default_rng(8).pareto(1.5, (20, 12)) + 9
    lower, upper = dh.mean_test(z, backend=backend).interval(0.9)
    assert dh.mean_test(z, rope=upper).p_better == pytest.approx(0.05, abs=2e-4)
    assert dh.mean_test(z, rope=lower).p_better == pytest.approx(0.95, abs=2e-4)


def test_an_exact_result_has_bounds_and_samples():
    x, y = np.random.default_rng(2).normal(size=(2, 40))
    found, wanted = (dh.mean_test(x, y, rope=0.2, rng=0, draws=k) for k in (None, 100_000))
    for side in "lower", "upper":
        ours, theirs = (three(getattr(each.prior_bounds(), side)) for each in (found, wanted))
        assert ours == pytest.approx(theirs, abs=0.006)
    assert (found.samples() == wanted.samples(50_000)).all()


def test_a_large_sample_is_rubins_bootstrap():
    z = np.random.default_rng(2).exponential(1, 400) - 0.9
    means = np.random.default_rng(3).dirichlet(np.ones(400), 40_000) @ z
    result = dh.mean_test(z, rope=0.1, rng=0)
    assert result.p_better == pytest.approx(np.mean(means > 0.1), abs=0.015)
    assert result.interval() == pytest.approx(np.quantile(means, [0.025, 0.975]), abs=0.01)


@pytest.mark.parametrize(("level", "error"), [(0.5, 0.01), (0.95, 0.01), (0.99, 0.02)])
@pytest.mark.parametrize("z", [RNG.normal(size=8), RNG.pareto(1.5, 60), np.arange(300) < 2])
def test_the_interval_is_that_of_the_samples(z, level, error, backend):
    result = dh.mean_test(z, rng=0, backend=backend)
    ends = np.quantile(result.samples(200_000), [(1 - level) / 2, (1 + level) / 2])
    assert result.interval(level) == pytest.approx(ends, abs=error * np.ptp(ends))


def covered(result, truth):
    lower, upper = result.interval()
    return np.mean((lower <= truth) & (truth <= upper))


def clustered(rng, runs, clusters):
    """Two equal models, each of which finds some passages easier than the other does."""
    groups = np.repeat(np.arange(clusters), rng.integers(4, 25, clusters))
    ease = rng.normal(1, 1.2, (2, runs, clusters))[..., groups]
    return *(rng.random(ease.shape) < 1 / (1 + np.exp(-ease))), groups


@pytest.mark.parametrize("clusters", [30, 80])
def test_intervals_cover_with_clusters(clusters):
    x, y, groups = clustered(np.random.default_rng(clusters), 2500, clusters)
    assert 0.93 <= covered(dh.mean_test(x, y, groups=groups, draws=32, rng=0), 0) <= 0.97
    assert covered(dh.mean_test(x, y, draws=32, rng=0), 0) < 0.8


@pytest.mark.parametrize(("n", "p", "q"), [(60, 0.7, 0.5), (250, 0.95, 0.9), (1000, 0.8, 0.56)])
def test_intervals_cover_on_scores_of_0_or_1(n, p, q):
    x, y = np.random.default_rng(n).random((2, 2500, n)) < [[[p]], [[q]]]
    assert 0.93 <= covered(dh.mean_test(x, y, draws=32, rng=0), p - q) <= 0.97


def test_five_clusters_are_not_sure():
    x, y, groups = clustered(np.random.default_rng(5), 1500, 5)
    result = dh.mean_test(x, y, groups=groups, rope=0.01, stop_at=0.95, rng=0)
    assert covered(result, 0) > 0.92
    assert np.mean(result.decision() != "undecided") < 0.03


@pytest.mark.parametrize("score", [0, 1, 100])
def test_no_failure_seen_is_not_none_possible(score):
    rope = 0.01 * max(score, 1)
    few, many = (dh.mean_test([score] * n, [score] * n, rope=rope, rng=0) for n in (30, 2000))
    assert (few.decision(), many.decision()) == ("undecided", "equivalent")
    assert few.p_equivalent < 0.7
    assert few.interval()[0] < -rope


def test_bounds_move_the_prior_and_hold_the_interval():
    failures = dh.mean_test(np.zeros(50), bounds=(0, 1), rng=0)
    assert 0 <= failures.interval()[0] < 1e-4 < 0.02 < failures.interval()[1] < 0.06
    x = np.random.default_rng(0).normal(0.52, 0.01, 30)
    assert dh.mean_test(x, 0 * x + 0.5, rope=0.01, rng=0).decision() == "better"
    assert dh.mean_test(x, 0 * x + 0.5, rope=0.01, bounds=(0, 1), rng=0).decision() == "undecided"


@pytest.mark.parametrize("groups", [None, np.arange(64) // 3])
@pytest.mark.parametrize("draws", [None, 500, 50_000])
def test_one_seed_gives_one_answer(groups, draws):
    x, y = np.random.default_rng(4).normal(size=(2, 6, 64))
    x[:3], y[:3], x[4, :9] = x[:3] > 0, y[:3] > 0, np.nan
    call = {"groups": groups, "rope": 0.1, "draws": draws, "nan_policy": "omit", "rng": 0}
    batch = dh.mean_test(x, y, **call, backend="numba", workers=2)
    for row in range(6):
        alone = dh.mean_test(x[row], y[row], **call, backend="numpy")
        assert (three(alone) == three(batch)[row]).all()
        assert alone.interval() == pytest.approx([end[row] for end in batch.interval()])
    assert (three(dh.mean_test(y, x, **call)) == three(batch)[:, ::-1]).all()
    assert dh.mean_test(y, x, **call).samples(64) == pytest.approx(-batch.samples(64), abs=1e-6)
    assert dh.mean_test(-x, -y, greater_is_better=False, **call) == batch


@pytest.mark.parametrize("unit", [1e-300, 1e307])
def test_the_unit_does_not_matter(unit):
    x, y = np.random.default_rng(5).uniform(-9, 9, (2, 20))
    plain, scaled = (dh.mean_test(x * k, y * k, rope=k, rng=0) for k in (1, unit))
    assert three(scaled) == pytest.approx(three(plain), abs=1e-3)
    assert np.divide(scaled.interval(), unit) == pytest.approx(plain.interval())


def test_groups_pair_by_label_and_the_pvalue_is_students():
    x, y = (pd.Series(v) for v in np.random.default_rng(6).normal(size=(2, 24)))
    groups = pd.Series(list("abcdef") * 4)
    result = dh.mean_test(x, y, groups=groups[::-1].sample(frac=1, random_state=0), rng=0)
    assert result == dh.mean_test(x, y, groups=groups.tolist(), rng=0)
    means = (x - y).groupby(groups).mean()
    assert result.pvalue() == pytest.approx(stats.ttest_1samp(means, 0).pvalue)
    assert dh.mean_test(x, y).pvalue() == pytest.approx(stats.ttest_rel(x, y).pvalue)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"groups": [1, 1, 1]}, "all lie in one cluster"),
        ({"groups": [1, 2]}, "unequal lengths"),
        ({"groups": ["a", None, "b"]}, r"groups\[1\] is missing"),
        ({"groups": [[1, 2, 3]] * 2}, "one label for each observation"),
        ({"bounds": (0, 1)}, r"x\[2\] is 2, outside bounds"),
        ({"bounds": (1, 0)}, "upper bound must be above 1"),
        ({"bounds": 1}, "must be a pair"),
    ],
)
def test_bad_input(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dh.mean_test([0, 1, 2], [0, 0, 1], **settings)
