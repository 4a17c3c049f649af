"""The verdict is about the shift, and "equivalent" needs the mean."""

import numpy as np
import pytest
from scipy import stats

import deadheat as dh
from benchmarks import verdict_cases as cases
from deadheat import jit
from deadheat._lanes import summary as layout
from deadheat._methods import summary

each_test = pytest.mark.parametrize("test", cases.TESTS)
pytestmark = pytest.mark.filterwarnings("ignore:A verdict was withheld")


@each_test
@pytest.mark.parametrize("kind", cases.SMOOTH)
@pytest.mark.parametrize("n", [5, 20, 54, 2000])
def test_a_shift_on_the_edge_seldom_gets_a_verdict(test, kind, n):
    x, y = cases.pair(np.random.default_rng(n), kind, test, (1500 if n > 54 else 2500, n), 1)
    assert max(cases.shares(test, x, y, backend="numba").values()) <= 0.07


@each_test
@pytest.mark.parametrize("kind", ["0/1", "mostly tied"])
@pytest.mark.parametrize("n", [5, 20, 100, 2000])
def test_a_mean_loss_of_two_ropes_is_not_equivalent(test, kind, n):
    x, y = cases.pair(np.random.default_rng(n), kind, test, (300, n), -2)
    shows = (x < y).any(axis=1)
    assert cases.shares(test, x[shows], y[shows], backend="numba")["equivalent"] <= 0.05


@each_test
def test_noise_does_not_drown_the_rope(test):
    x, y = cases.pair(np.random.default_rng(0), "normal", test, (200, 1500), 0.5)
    shift, largest = (cases.shares(test, x, y, rule=rule) for rule in ("shift", "largest"))
    assert (shift["better"], shift["equivalent"] > 0.95, largest["better"] > 0.5) == (0, True, True)


@each_test
def test_a_verdict_agrees_with_its_interval(test):
    rng = np.random.default_rng(1)
    x, y = cases.pair(rng, "normal", test, (200, 100), rng.uniform(-2, 2, (200, 1)))
    result = cases.TESTS[test](x, y, rope=cases.ROPE, rng=0)
    (lower, upper), found = result.interval(0.95), result.decision(robust=False)
    assert set(found[lower > cases.ROPE]) == {"better"}
    assert set(found[upper < -cases.ROPE]) == {"worse"}
    assert "better" not in found[upper < cases.ROPE]


def test_the_hierarchical_test_asks_where_the_centre_is():
    rng = np.random.default_rng(0)
    z = rng.normal(0.005, 0.03, (300, 1)) + rng.normal(0, 0.005, (300, 5))
    z += 0.005 - z.mean()
    call = {"rho": 0, "rope": 0.01, "draws": 2000, "rng": 0}
    assert dh.hierarchical_test(z, **call).decision() == "equivalent"
    assert dh.hierarchical_test(z, rule="largest", **call).decision() == "better"
    z[:10] -= 1
    result = dh.hierarchical_test(z, **call)
    assert (result.decision(robust=False), result.decision()) == ("equivalent", "undecided")


@pytest.mark.parametrize("seed", range(4))
def test_the_means_support_is_near_its_draws(seed):
    rng = np.random.default_rng(seed)
    u = rng.standard_t(2, 60) * 3 if seed % 2 else rng.choice([0.0, 20], 60, p=[0.96, 0.04])
    farthest = np.abs(u).max()
    drawn = rng.dirichlet(np.ones(61), 100_000) @ np.append(u, farthest)
    score = layout._below(summary.of_differences(u[None], 0 * u, np.ones(1))[:, 0], 1.0, 2.0)
    assert stats.norm.cdf(score) == pytest.approx(np.mean(drawn < 2), abs=0.015)


@pytest.mark.parametrize("name", ["sign_test", "signed_rank_test"])
@pytest.mark.parametrize("kind", ["heavy-tailed", "0/1", "mostly tied"])
def test_compiled_code_withholds_the_same(name, kind):
    x, y = cases.pair(np.random.default_rng(0), kind, "sign", (150, 200), 0.3)
    result, work = getattr(dh, name)(x, y, rope=cases.ROPE, rng=0), jit.workspace(200, rng=0)
    found = [getattr(jit, name)(*row, cases.ROPE, work).decision for row in zip(x, y, strict=True)]
    assert np.mean(np.take(jit.DECISIONS, found) == result.decision()) > 0.98
    assert ((result.p_equivalent > 0.99) & (result.decision() == "undecided")).any()


@pytest.mark.parametrize("rope", [0, 0.01])
@pytest.mark.parametrize("ready_made", [False, True])
def test_a_grid_keeps_its_ties_as_float32(rope, ready_made):
    rng = np.random.default_rng(0)
    y = rng.integers(60, 95, (300, 30))
    wide = np.array([y + rng.integers(-2, 4, y.shape), y]) / 100
    narrow = wide.astype(np.float32)
    given = [(x - y,) if ready_made else (x, y) for x, y in (wide, narrow)]
    first, second = (dh.signed_rank_test(*each, rope=rope, stop_at=0.95, rng=0) for each in given)
    assert first == second
    assert first.pvalue().tolist() == second.pvalue().tolist()
