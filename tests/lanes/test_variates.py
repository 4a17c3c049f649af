import itertools

import numpy as np
import pytest
from scipy import stats

from deadheat._kernels import sweep
from deadheat._lanes import WIDTH, streams, variates
from tests import naive

pytestmark = pytest.mark.lowest

KEY = np.array([1, 2, 3, 4], np.uint32)


def start(lanes):
    return streams.seed(KEY, np.arange(lanes, dtype=np.uint32))


def test_streams_are_xoshiro128plus():
    block = np.empty((50, 3), np.uint32)
    variates.fill_words(block, KEY, 0)
    for lane, state in enumerate(np.array(start(3)).T.tolist()):
        assert block[:, lane].tolist() == list(itertools.islice(naive.xoshiro128plus(*state), 50))


def test_logarithm_is_accurate_and_positive_on_every_uniform():
    odd = np.arange(1, 2**24, 2, dtype=np.float32)
    found = variates.minus_log(odd, 24.0)
    assert found.min() > 0
    np.testing.assert_allclose(found, -np.log(odd.astype(float) / 2**24), rtol=1e-6)


def test_exponential_function():
    t = np.linspace(0, 30, 1000, dtype=np.float32)
    np.testing.assert_allclose(variates.exp_of_minus(t), np.exp(-t.astype(float)), rtol=2e-4)


@pytest.mark.parametrize("shape", [0.2, 0.5, 0.9, 1.5, 4, 30, 3000, 1e6])
def test_gamma_distribution(shape):
    values = variates.gamma(start(200_000), shape)[1]
    assert stats.kstest(values.astype(float), stats.gamma(shape).cdf).pvalue > 0.001


def test_weights_are_independent_exponentials():
    block = np.empty((22, 50_000), np.float32)
    variates.fill(block, KEY, 0, 0.5, np.ones(20))
    weights = np.diff(block[1:], axis=0)
    assert stats.kstest(weights.ravel(), "expon").pvalue > 0.001
    assert stats.kstest(block[-1], stats.gamma(20).cdf).pvalue > 0.001
    with_next_lane = np.vstack([block[:1, :-1], weights[:, :-1], weights[:, 1:]])
    assert np.abs(np.corrcoef(with_next_lane) - np.eye(41)).max() < 4.5 / 50_000**0.5


@pytest.mark.parametrize("prior", [1e-4, 0.3, 0.5, 1.0, 7.0])
def test_the_kernel_makes_the_same_bits(prior):
    shapes = np.array([[1, 1, 2, 0.5, 900, 1, 1e6]])
    plain = np.empty((9, 20 * WIDTH), np.float32)
    variates.fill(plain, KEY, 64, prior, shapes[0])
    block = np.empty((20, 1, 9, WIDTH), np.float32)
    sweep.draw((KEY[None], prior, shapes, np.array([7])), 64, block)
    np.testing.assert_array_equal(np.hstack(block[:, 0]), plain)
