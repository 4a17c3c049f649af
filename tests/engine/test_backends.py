"""Every kernel on a job small enough to run without the JIT."""

import warnings

import numpy as np
import pytest

import deadheat as dh

pytestmark = pytest.mark.lowest

X, Y = np.random.default_rng(0).integers(0, 9, (2, 2, 12))
SAMPLED = dh.signed_rank_test, dh.rank_sum_test, dh.kendall_test, dh.mean_test
CALLS = [(test, {"draws": 200, "stop_at": 0.9}) for test in SAMPLED]
CALLS += [(test, {"method": "expand", "rope": 0.5}) for test in SAMPLED]
CALLS += [
    (dh.median_tree_test, {"null": null, "distance": distance})
    for null in ("bootstrap", "permutation")
    for distance in ("relative", "gaps", "combined")
]


@pytest.fixture(autouse=True)
def _small_kernel_jobs_only():
    """Take the place of the suite's limit, so that no kernel is ever skipped here."""


@pytest.mark.parametrize(("test", "settings"), CALLS)
def test_both_backends_give_one_answer(test, settings):
    numba, numpy = (test(X, Y, rng=0, backend=name, **settings) for name in ("numba", "numpy"))
    assert numba == numpy
    if test in SAMPLED:
        assert np.array_equal(numba.samples(200), numpy.samples(200))
        rounding = 1e-12 if test is dh.mean_test else 0
        np.testing.assert_allclose(numba.interval(0.5), numpy.interval(0.5), rtol=rounding)


def test_a_short_chain():
    with warnings.catch_warnings(action="ignore", category=dh.ConvergenceWarning):
        assert dh.hierarchical_test(X, Y, folds=4, draws=40, chains=1, rng=0).draws == 40
