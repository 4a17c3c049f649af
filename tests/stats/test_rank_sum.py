import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import deadheat as dh
from tests import naive
from tests.naive import three

PLACES = {"better": 1, "equivalent": 0, "worse": -1}
values = st.lists(st.integers(-4, 4).map(lambda k: k / 4), min_size=1, max_size=12).map(sorted)
ropes = st.sampled_from([0, 0.25, 1])


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@given(x=values, y=values, rope=ropes, at=st.sampled_from([*PLACES]))
def test_equals_the_double_sum_on_the_same_draws(backend, x, y, rope, at):
    theta = dh.rank_sum_test(
        x, y, rope=rope, draws=70, prior_at=at, rng=3, backend=backend
    ).samples()
    # The first stream weighs one sample from its least, the second the other from its greatest.
    literal = [
        naive.rank_sum_theta(
            x[::step], y[::-step], rope, naive.weights(3, len(x), 70, 0.5, side),
            naive.weights(3, len(y), 70, 0.5, 1 - side), PLACES[at],
        )
        for side, step in ((0, 1), (1, -1))
    ]  # fmt: skip
    assert min(np.abs(theta - each).max() for each in literal) < 5e-6


@given(x=values, y=values, rope=ropes)
def test_swapping_swaps_exactly(x, y, rope):
    options = {"rope": rope, "draws": 500, "rng": 0}
    ours = dh.rank_sum_test(x, y, backend="numba", **options)
    lower = dh.rank_sum_test(x, y, greater_is_better=False, backend="numpy", **options)
    assert three(ours)[::-1].tolist() == three(dh.rank_sum_test(y, x, **options)).tolist()
    assert three(ours)[::-1].tolist() == three(lower).tolist()
    assert ours.prior_bounds().lower.p_better == lower.prior_bounds().lower.p_worse


def test_batch_with_missing_values():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(4, 9)), rng.normal(size=7)
    x[1, :5] = np.nan
    batch = dh.rank_sum_test(x, y, rope=0.2, rng=0, draws=999, nan_policy="omit")
    assert (batch.n_x.tolist(), batch.n.tolist()) == ([9, 4, 9, 9], [16, 11, 16, 16])
    alone = dh.rank_sum_test(x[1, 5:], y, rope=0.2, rng=0, draws=999)
    assert three(alone).tolist() == three(batch)[1].tolist()


def test_merged_ties_have_the_posterior_of_their_counts():
    result = dh.rank_sum_test(np.repeat([0, 1], [500, 520]), np.repeat([0, 1], [400, 380]), rng=0)
    rng = np.random.default_rng(0)
    w, v = rng.dirichlet([0.5, 500, 520], 50_000), rng.dirichlet([0.5, 400, 380], 50_000)
    wanted = naive.shift(naive.rank_sum_theta([0, 1], [0, 1], 0, w, v))
    np.testing.assert_allclose(three(result), wanted, atol=0.01)


@pytest.mark.parametrize(
    ("n", "m", "method"), [(3, 9, "exact"), (20, 15, "exact"), (40, 30, "asymptotic")]
)
def test_pvalue_is_mann_whitneys(n, m, method):
    rng = np.random.default_rng(n)
    x, y = rng.normal(0.5, 1, n), rng.normal(0, 1, m)
    x, y = (x, y) if method == "exact" else (x.round(), y.round())
    wanted = stats.mannwhitneyu(x, y, method=method).pvalue
    assert dh.rank_sum_test(x, y, draws=1).pvalue() == pytest.approx(wanted, rel=1e-9)
