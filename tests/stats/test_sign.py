import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import deadheat as dh
from tests import naive
from tests.naive import three

counts = st.tuples(*[st.integers(0, 4) | st.integers(0, 80)] * 3).filter(sum)


@given(counts, st.sampled_from([1e-3, 0.5, 1, 2.7]), st.integers(0, 2))
def test_equals_the_integral(counts, strength, part):
    at = ("better", "equivalent", "worse")[part]
    z, prior = np.repeat([2, 1, -2], counts), {"prior_strength": strength, "prior_at": at}
    result = dh.sign_test(z, rope=1, rule="largest", **prior)
    shapes = np.add(counts, strength * np.eye(3)[part])
    np.testing.assert_allclose(three(result), naive.dirichlet_largest(shapes), atol=1e-8)
    sides = [
        stats.beta.sf(0.5, own, shapes.sum() - own) if 0 < own < shapes.sum() else own > 0
        for own in shapes[::2]
    ]
    wanted = sides[0], 1 - sum(sides), sides[1]
    np.testing.assert_allclose(three(dh.sign_test(z, rope=1, **prior)), wanted, atol=1e-10)
    assert (result.draws, result.mc_error) == (0, 0)


def test_large_counts():
    counts = [300_000, 299_500, 300_400]
    result = dh.sign_test(np.repeat([2, 0, -2], counts), rope=1, rule="largest")
    np.testing.assert_allclose(
        three(result), naive.dirichlet_largest(np.add(counts, [0, 1, 0])), atol=1e-7
    )


@pytest.mark.parametrize("rope", [0, 0.5])
@pytest.mark.parametrize("rule", naive.RULES)
def test_samples_agree_with_the_exact_answers(rope, rule):
    result = dh.sign_test([1, 1, 1, 0, 0, -1, 0.3, -2], rope=rope, rule=rule, rng=0)
    theta = result.samples()
    np.testing.assert_allclose(theta.sum(axis=1), 1)
    np.testing.assert_allclose(naive.RULES[rule](theta), three(result), atol=0.008)
    np.testing.assert_allclose((theta > 0.5).mean(axis=0), three(result.majority()), atol=0.008)


def test_batch_rows_equal_single_calls_and_swap_exactly():
    z = np.random.default_rng(0).integers(-3, 4, (3000, 25))
    ropes = np.arange(3000) % 3
    batch = dh.sign_test(z, rope=ropes)
    np.testing.assert_array_equal(three(batch), three(dh.sign_test(-z, rope=ropes))[:, ::-1])
    for row in 0, 1, 2999:
        assert three(dh.sign_test(z[row], rope=ropes[row])).tolist() == three(batch)[row].tolist()
        wanted = stats.binomtest(int((z[row] > 0).sum()), int((z[row] != 0).sum())).pvalue
        assert batch.pvalue()[row] == pytest.approx(wanted)


def test_identical_inputs():
    assert three(dh.sign_test([1, 2], [1, 2])).tolist() == [0.5, 0, 0.5]
    assert dh.sign_test([1, 2], [1, 2]).pvalue() == 1


def test_published_values(uci54_folds, expected):
    case = expected["uci54"]["sign"]
    for pair, wanted in case["pairs"].items():
        x, y = (uci54_folds[name].mean(axis=1) for name in pair.split(","))
        np.testing.assert_allclose(
            three(dh.sign_test(x, y, rope=1, rule="largest")), wanted, atol=case["tolerance"]
        )
    case = expected["sign_prior_bounds"]
    bounds = dh.sign_test(case["differences"]).prior_bounds()
    assert bounds.lower.p_better == pytest.approx(case["p_better_lower"], abs=1e-12)
    assert bounds.upper.p_better == pytest.approx(case["p_better_upper"], abs=1e-12)
