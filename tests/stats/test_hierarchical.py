import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import deadheat as dh
from deadheat._engine.execution import Execution
from deadheat._methods import diagnostics
from deadheat._methods.hierarchical import TAIL_GRID, Hyperprior, Model
from tests import naive
from tests.naive import three

pytestmark = pytest.mark.lowest

ALGORITHMS = "nbc", "aode", "hnb", "j48", "j48gr"
RNG = np.random.default_rng(0)
Z = RNG.standard_t(3, (15, 1)) + 0.7 + RNG.normal(size=(15, 20)) * RNG.uniform(0.5, 2, (15, 1))


def fit(x=Z, y=None, **options):
    return dh.hierarchical_test(x, y, **{"folds": 10, "rope": 0.6, "rng": 0} | options)


def test_equals_the_posterior_on_a_grid():
    wanted = naive.hierarchical(Z, 0.1, 0.6, np.linspace(-1.5, 3, 61), np.geomspace(0.1, 5, 40))
    np.testing.assert_allclose(three(fit(draws=40_000, rule="largest")), wanted, atol=0.012)


@pytest.mark.parametrize("pair", [",".join(p) for p in itertools.combinations(ALGORITHMS, 2)])
def test_uci54(pair, uci54_folds, expected):
    x, y = (uci54_folds[name] for name in pair.split(","))
    assert min(fit(x, y, rope=1).ess.values()) > 1000
    result = fit(x, y, rope=1, draws=32_000, rule="largest")
    case = expected["uci54"]["hierarchical"]
    np.testing.assert_allclose(three(result), case["pairs"][pair], atol=case["tolerance"])


@pytest.mark.parametrize(("counts", "sd"), [([10] * 8, 1.0), ([1, 2, 3, 5, 30, 30], 6.0)])
def test_simulation_based_calibration(counts, sd):
    """Parameters drawn from the prior take uniform ranks among their posterior's draws."""
    rng, n, rho, ranks = np.random.default_rng(1), np.array(counts), 0.1, []
    limits = np.array([2.0, 2.0, sd, TAIL_GRID[0], TAIL_GRID[1] - TAIL_GRID[0]])
    for seed in range(300):
        centre, spread = rng.uniform(-2, 2), rng.uniform(0, 2)
        nu = 1 + rng.gamma(rng.uniform(1, 2), 1 / rng.uniform(0.01, 0.1))
        deltas, sds = centre + spread * rng.standard_t(nu, len(n)), rng.uniform(0, sd, len(n))
        share = (1 + (n - 1) * rho) / n
        squares = sds**2 * 2 * rng.gamma((n - 1) / 2)
        data = np.array([rng.normal(deltas, sds * share**0.5), squares, n, share])
        model = Model(data, limits, 0.0, 1.0, np.arange(len(n)), False, Hyperprior(width=2))
        tops, draws = model.sample(Execution.check(seed, 1, "numba"), 1, 490)
        thinned = np.column_stack([tops[0], draws[:, [0, -1]]])[::10]
        ranks.append((thinned < [centre, spread, nu, *deltas[[0, -1]]]).sum(axis=0))
    for column in np.array(ranks).T:
        assert stats.chisquare(np.bincount(column // 5, minlength=10)).pvalue > 0.001


@pytest.mark.parametrize("memory", [-0.5, 0, 0.9, 0.995])
def test_diagnostics_agree_with_arviz(memory):
    from scipy.signal import lfilter

    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        import arviz

    chains = lfilter([1], [1, -memory], np.random.default_rng(0).standard_t(5, (4, 1001))).round(1)
    r_hat, size = diagnostics.assess(chains)
    assert r_hat == pytest.approx(arviz.rhat(chains), rel=1e-9)
    assert size == pytest.approx(arviz.ess(chains), rel=0.01)
    assert diagnostics.mean_size(chains) == pytest.approx(
        arviz.ess(chains, method="mean"), rel=0.01
    )


def test_result_replays_its_chains():
    result = fit()
    for name, chains in result.parameters().items():
        assert chains.shape == (4, 2000)
        assert diagnostics.assess(chains) == pytest.approx(
            (result.r_hat[name], result.ess[name]), rel=1e-4
        )
    centre = result.parameters()["delta0"]
    sides = centre > 0.6, np.abs(centre) <= 0.6, centre < -0.6
    np.testing.assert_allclose(np.mean(sides, axis=(1, 2)), three(result))
    np.testing.assert_allclose(naive.largest(result.samples()), three(fit(rule="largest")))
    np.testing.assert_allclose((result.samples() > 0.5).mean(axis=0), three(result.majority()))
    bounds = result.prior_bounds()
    assert bounds.lower.p_better < result.p_better < bounds.upper.p_better
    assert result.pvalue() == pytest.approx(stats.wilcoxon(Z.mean(axis=1)).pvalue)
    assert result.shrunken.std() < result.observed.std()
    assert (result.shrunken_lower < result.shrunken).all()
    assert (result.shrunken < result.shrunken_upper).all()


def test_mc_error_allows_for_autocorrelation():
    results = [fit(Z[:8], draws=4000, rng=seed, rope=0.9) for seed in range(60)]
    spread = np.std([three(r) for r in results], axis=0).max()
    assert spread == pytest.approx(np.mean([r.mc_error for r in results]), rel=0.3)


def test_unit_order_direction_and_workers_do_not_matter():
    result = fit(workers=1)
    assert result == fit(workers=3)
    for scale in 0.01, 1e-300, 1e300:
        assert three(fit(Z * scale, rope=0.6 * scale)).tolist() == three(result).tolist()
    mirrored = fit(Z[::-1, ::-1].T, axis=0, greater_is_better=False)
    assert three(mirrored)[::-1].tolist() == three(result).tolist()
    np.testing.assert_allclose(mirrored.shrunken_lower[::-1], -result.shrunken_upper)


def test_ragged_rows_labels_and_batches():
    rows = [row[: 1 + i] for i, row in enumerate(Z)]
    padded = np.where(np.arange(20) <= np.arange(15)[:, None], Z, np.nan)
    wanted = three(fit(rows)).tolist()
    named = {f"set {i}": row for i, row in enumerate(rows)}
    zeros = {name: 0 * named[name] for name in reversed(named)}
    assert three(fit(named, zeros)).tolist() == three(fit(pd.Series(named))).tolist() == wanted
    other = padded.copy()
    other[3] = np.nan
    batch = fit([padded, other], nan_policy="omit", rope=[0.6, 0.1])
    assert (three(batch)[0].tolist(), batch.n.tolist()) == (wanted, [15, 14])
    assert np.isnan(batch.shrunken[1]).tolist() == [i == 3 for i in range(15)]
    assert three(batch)[1].tolist() == three(fit(rows[:3] + rows[4:], rope=0.1)).tolist()


def test_zero_variance():
    assert three(fit(Z, Z, rope=0)).tolist() == [0.5, 0, 0.5]
    assert fit(Z, Z).decision() == "equivalent"
    assert fit(np.ones((6, 10)), rope=0).decision() == "better"
    assert fit([*Z, [2.0] * 20]).shrunken[-1] == pytest.approx(2, abs=0.1)


def test_deviations_of_any_size():
    assert fit(Z[:3] * [[1e-200], [1], [1]]).converged
    assert fit([*Z, [0.0] * 20], rope=1e300).decision() == "equivalent"
    assert fit(np.ones((3, 5)) * [[1], [2], [3]], rope=1e-200).converged


def test_poor_mixing_warns():
    with pytest.warns(dh.ConvergenceWarning, match="Raise draws"):
        assert not fit(draws=100).converged


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (Z[0], None, "use correlated_t_test"),
        (Z[:1], None, "fewer than two data sets"),
        (Z[:, :1], None, "only one score for each data set"),
        ([[1, 2], [1, 2, np.nan]], None, r"x\[1\]\[2\] is missing"),
        ([[1, 2], [1, 2, 3]], [[1, 2], [1, 2]], r"x\[1\] and y\[1\] have unequal lengths"),
        ({"a": [1, 2], "b": [1, 2]}, {"a": [1, 2], "c": [1, 2]}, "only x has 'b'"),
    ],
)
def test_bad_input(x, y, message):
    with pytest.raises(ValueError, match=message):
        fit(x, y)
