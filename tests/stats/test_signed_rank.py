import dataclasses
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import deadheat as dh
from tests import naive
from tests.naive import three

pytestmark = pytest.mark.lowest

PLACES = {"better": 1, "equivalent": 0, "worse": -1}
MIRROR = {"better": "worse", "equivalent": "equivalent", "worse": "better"}
# Quarters are exact, so ties, zeros and sums on the rope's edge are common.
quarters = st.lists(st.integers(-8, 8).map(lambda k: k / 4), min_size=1, max_size=40)
ropes = st.sampled_from([0, 0.25, 0.5, 1])


@pytest.mark.parametrize("backend", ["numpy", "numba"])
@pytest.mark.parametrize("rule", naive.RULES)
@given(z=quarters, rope=ropes, at=st.sampled_from([*PLACES]), s=st.sampled_from([0.5, 1, 0.2, 3]))
def test_equals_the_double_sum_on_the_same_draws(backend, rule, z, rope, at, s):
    result = dh.signed_rank_test(
        z, rope=rope, rule=rule, draws=100, prior_at=at, prior_strength=s, rng=3, backend=backend
    )
    w, theta = naive.weights(3, len(z), 100, s), result.samples()
    # Weights belong to sorted positions, counted from one end or the other.
    literal = [
        naive.signed_rank_theta(v, rope, w, PLACES[at]) for v in (sorted(z), sorted(z)[::-1])
    ]
    assert min(np.abs(theta - each).max() for each in literal) < 5e-6
    counted = naive.RULES[rule](theta)
    if result.p_better == result.p_worse:
        counted = (counted + counted[::-1]) / 2
    np.testing.assert_allclose(three(result), counted, atol=1e-12)


@given(z=quarters, rope=ropes, at=st.sampled_from([*PLACES]), stop_at=st.sampled_from([None, 0.9]))
def test_swapping_swaps_exactly_on_either_backend(z, rope, at, stop_at):
    options = {"rope": rope, "draws": 700, "rng": 1, "stop_at": stop_at}
    ours = dh.signed_rank_test(z, prior_at=at, backend="numba", **options)
    assert ours == dh.signed_rank_test(z, prior_at=at, backend="numpy", **options)
    swapped = dh.signed_rank_test([0] * len(z), z, prior_at=MIRROR[at], **options)
    lower = dh.signed_rank_test(z, prior_at=MIRROR[at], greater_is_better=False, **options)
    assert three(ours).tolist() == three(swapped)[::-1].tolist() == three(lower)[::-1].tolist()


@pytest.mark.parametrize("stop_at", [None, 0.95])
def test_a_row_does_not_depend_on_its_batch_or_the_workers(stop_at):
    z = np.random.default_rng(0).normal(0.3, 1, (1500, 300))
    z[np.arange(300) >= np.arange(1500)[:, None] % 300 + 1] = np.nan
    z[7], z[8] = 5, np.arange(300) % 2  # These draw merged weights.
    options = {"rope": 0.1, "draws": 3001, "rng": 5, "stop_at": stop_at, "nan_policy": "omit"}
    batch = dh.signed_rank_test(z, workers=1, backend="numba", **options)
    assert batch == dh.signed_rank_test(z, workers=3, backend="numba", **options)
    for row in 0, 7, 8, 40, 1499:
        alone = dh.signed_rank_test(z[row][~np.isnan(z[row])], backend="numpy", **options)
        assert (three(alone).tolist(), alone.draws) == (
            three(batch)[row].tolist(),
            batch.draws[row],
        )
        np.testing.assert_array_equal(alone.samples(50), batch.samples(50, row=row))


@pytest.mark.parametrize("rope", [0, 0.2])
def test_merged_ties_have_the_posterior_of_their_counts(rope, backend):
    counts = [1480, 2000, 1520]
    result = dh.signed_rank_test(np.repeat([-1, 0, 1], counts), rope=rope, rng=0, backend=backend)
    w = np.random.default_rng(0).dirichlet([0.5, *counts], 50_000)
    literal = naive.signed_rank_theta([-1, 0, 1], rope, w)
    np.testing.assert_allclose(three(result), naive.shift(literal), atol=0.01)
    assert stats.ks_2samp(result.samples()[:, 0], literal[:, 0]).pvalue > 0.001


def test_float32_sums_stay_accurate_for_long_rows():
    z = np.random.default_rng(0).normal(size=100_000)
    theta = dh.signed_rank_test(z, draws=640, rng=0, backend="numba").samples()[:, 0]
    ordered = np.sort(z)
    share_above = 1 - ordered.searchsorted(-ordered) / len(z)
    sd = 2 * share_above.std() / len(z) ** 0.5
    assert stats.kstest(theta, stats.norm(share_above.mean(), sd).cdf).pvalue > 0.001


def test_identical_inputs(backend):
    x = [0.3, 0.1 + 0.2, 0.9]
    assert three(dh.signed_rank_test(x, [0.3, 0.3, 0.9], backend=backend)).tolist() == [0.5, 0, 0.5]
    assert three(dh.signed_rank_test(x, x, rope=0.01, backend=backend)).tolist() == [0, 1, 0]


def test_published_table(uci54_folds, expected):
    case = expected["uci54"]["signed_rank"]
    for pair, wanted in case["pairs"].items():
        x, y = (uci54_folds[name].mean(axis=1) for name in pair.split(","))
        result = dh.signed_rank_test(x, y, rope=1, rule="largest", rng=0)
        np.testing.assert_allclose(three(result), wanted, atol=case["tolerance"])


def test_published_pvalues(uci54_folds, expected):
    for label, wanted in expected["uci54"]["pvalues"].items():
        if label != "source":
            rows = slice(19, 50) if "20 to 50" in label else slice(None)
            x, y = (uci54_folds[n].mean(axis=1)[rows] for n in label.split()[0].split(","))
            for name, printed in wanted.items():
                digits = len(f"{printed:e}".split("e")[0].rstrip("0").replace(".", ""))
                found = getattr(dh, f"{name}_test")(x, y).pvalue()
                assert float(f"{found:.{digits}g}") == printed


@pytest.mark.parametrize(
    ("n", "method"), [(1, "exact"), (12, "exact"), (50, "exact"), (51, "approx")]
)
def test_pvalue_is_wilcoxons(n, method):
    z = np.random.default_rng(n).normal(0.3, 1, (3, n))
    wanted = stats.wilcoxon(z, axis=1, method=method, correction=True).pvalue
    np.testing.assert_allclose(dh.signed_rank_test(z, draws=1).pvalue(), wanted, rtol=1e-9)


def test_pvalue_with_ties_matches_enumeration():
    z = np.array([1, 1, -1, 2, 2, 3, -3, 3, 4, 0])
    ranks = stats.rankdata(np.abs(z[:-1]))
    sums = (np.arange(512)[:, None] >> np.arange(9) & 1) @ ranks
    wanted = np.mean(np.abs(sums - 22.5) >= abs(ranks[z[:-1] > 0].sum() - 22.5))
    assert dh.signed_rank_test(0.9 + z / 100, [0.9] * 10, draws=1).pvalue() == pytest.approx(wanted)


def test_two_wins_are_not_certainty():
    result = dh.signed_rank_test([1, 2], rng=0)
    assert (result.decision(robust=False), result.decision()) == ("better", "undecided")
    bounds = result.prior_bounds()
    assert bounds.upper.p_better == 1
    # With the prior at minus infinity, θ_better is (1 - w_0)².
    assert bounds.lower.p_better == pytest.approx(stats.beta.cdf(1 - 0.5**0.5, 0.5, 2), abs=0.006)
    assert result.mc_error > 0


def test_stopping_keeps_the_verdict_and_saves_draws():
    z = np.random.default_rng(0).normal(0.45, 1, (1500, 30))
    full, early = (
        dh.signed_rank_test(z, rope=0.1, rng=0, stop_at=s, backend="numba") for s in (None, 0.95)
    )
    for threshold in 0.95, 0.99:
        clear = (np.abs(three(full) - threshold) > 0.005).all(axis=1)
        same = full.decision(threshold, robust=False) == early.decision(threshold, robust=False)
        assert same[clear].all()
    assert early.draws.mean() < full.draws.mean() / 10
    assert (np.abs(three(early) - three(full)).max(axis=1) < 5 * early.mc_error).all()


def test_mc_error_is_the_spread_over_seeds():
    z = np.random.default_rng(0).normal(0.2, 1, 20)
    results = [dh.signed_rank_test(z, draws=500, rng=s, backend="numba") for s in range(400)]
    assert np.std([r.p_better for r in results]) == pytest.approx(results[0].mc_error, rel=0.15)


def test_majority_counts_the_samples(backend):
    result = dh.signed_rank_test([1, -2, 3, 0.2, 2], rope=0.6, draws=999, rng=0, backend=backend)
    np.testing.assert_allclose(three(result.majority()), (result.samples() > 0.5).mean(axis=0))


def test_result_is_frozen_plain_data_that_replays():
    z = np.random.default_rng(0).normal(size=(2, 3, 9))
    result = dh.signed_rank_test(z, rope=0.1, draws=200)
    before = result.samples()
    z[:] = 0
    assert before.shape == (2, 3, 200, 3)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(result)).samples(), before)
    assert json.loads(json.dumps(result.to_dict()))["n"] == [[9] * 3] * 2
    assert repr(result).startswith("SignedRankResult(decision=[[")
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.p_better = 1
    with pytest.raises(TypeError):
        _, _, _ = result
    with pytest.raises(ValueError, match="read-only"):
        result.p_better[0] = 1
