import baycomp
import numpy as np
import pytest
from scipy import stats

import deadheat as dh
from tests.naive import three

pytestmark = pytest.mark.lowest


@pytest.mark.parametrize(("folds", "runs", "rope"), [(10, 10, 0.01), (5, 1, 0.02), (2, 5, 0)])
def test_agrees_with_baycomp(folds, runs, rope):
    x, y = np.random.default_rng(folds).normal(0.8, 0.03, (2, 20, folds * runs))
    found = three(dh.correlated_t_test(x, y, folds=folds, rope=rope))
    wanted = [baycomp.two_on_single(a, b, rope, runs) for a, b in zip(x, y, strict=True)]
    np.testing.assert_allclose(found if rope else found[:, ::2], wanted, atol=1e-12)


@pytest.mark.parametrize(("n", "rho"), [(13, 0.1), (7, 0.3), (9, 0)])
def test_equals_the_formula_for_unfinished_rounds_and_hold_out(n, rho):
    z = np.random.default_rng(n).normal(0.2, 1, n)
    result = dh.correlated_t_test([*z, np.nan], rho=rho, rope=0.3, rng=0, nan_policy="omit")
    law = stats.t(n - 1, z.mean(), np.sqrt(z.var(ddof=1) * (1 / n + rho / (1 - rho))))
    wanted = law.sf(0.3), law.cdf(0.3) - law.cdf(-0.3), law.cdf(-0.3)
    np.testing.assert_allclose(three(result), wanted, atol=1e-12)
    np.testing.assert_allclose(result.interval(0.9), law.interval(0.9))
    assert stats.kstest(result.samples(), law.cdf).pvalue > 0.001
    assert result.pvalue() == pytest.approx(2 * min(law.cdf(0), law.sf(0)))


@pytest.mark.parametrize(
    ("x", "rope", "wanted"),
    [
        (0.9, 0, [0.5, 0, 0.5]),
        (0.91, 0.01, [0, 1, 0]),
        (0.92, 0.01, [1, 0, 0]),
        (0.8, 0, [0, 0, 1]),
    ],
)
def test_zero_variance(x, rope, wanted):
    result = dh.correlated_t_test([x] * 7, [0.9] * 7, folds=10, rope=rope)
    assert three(result).tolist() == wanted
    assert result.pvalue() == (x == 0.9)


@pytest.mark.parametrize(("n", "wanted"), [(2, "undecided"), (6, "undecided"), (7, "equivalent")])
def test_a_few_tied_folds_are_not_a_robust_equivalence(n, wanted):
    scores = np.linspace(0.7, 0.9, n)
    result = dh.correlated_t_test(scores + 0.001, scores, folds=10, rope=0.01)
    assert (result.decision(), result.decision(robust=False)) == (wanted, "equivalent")


@pytest.mark.parametrize("options", [{}, {"folds": 5, "rho": 0.2}])
def test_needs_one_of_folds_and_rho(options):
    with pytest.raises(TypeError, match="exactly one of folds and rho"):
        dh.correlated_t_test([1, 2, 3], **options)


def test_one_fold_is_refused():
    with pytest.raises(ValueError, match=r"1 usable observations in row 1.*at least 2"):
        dh.correlated_t_test([[1, 2], [1, np.nan]], folds=5, nan_policy="omit")
