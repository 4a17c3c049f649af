import json
import tracemalloc
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import deadheat as dh
from deadheat._engine.execution import Execution
from deadheat.datasets import dice, formula
from deadheat.workflows._calibrate._ranks import counts_below

calibrate = partial(dh.calibrate, rng=0, workers=1, backend="numba")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def normal(rng):
    return rng.normal(size=(100, 32)), rng.normal(size=(100, 700))


def draw(problem, count, rng, size=700):
    X = problem.inputs(count, rng=rng)
    return problem.sample(X, 32, rng=rng), problem.sample(X, size, rng=rng)


def looks_uniform(pvalues):
    return stats.kstest(pvalues, "uniform").pvalue > 0.001


@pytest.mark.parametrize("size", [100, 700])
def test_each_input_gets_the_published_test(rng, size):
    x, y = rng.normal(5.4, 1, (200, 32)), rng.normal(5, 1, (200, size))
    result, single = calibrate(x, y), dh.median_tree_test(x, y, rng=0)
    assert result.passes.tolist() == single.passed.tolist()
    assert 0 < result.pass_rate == single.passed.mean() < 1
    assert result.mean_relative_distance == pytest.approx(single.statistic.mean())
    interval = stats.binomtest(int(single.passed.sum()), 200).proportion_ci()
    assert result.pass_rate_interval == pytest.approx(tuple(interval))


@pytest.mark.parametrize("distance", ["rank", "gaps"])
def test_each_input_gets_the_permutation_test_on_its_deepest_tree(normal, distance):
    x, y = (side[:20] for side in normal)
    result = calibrate(x, y, distance=distance)
    single = dh.median_tree_test(
        x, y, depth="max", distance=distance, null="permutation", resamples=10_000, rng=1
    )
    assert result.distances == pytest.approx(single.statistic)
    assert result.pvalues == pytest.approx(single.pvalue, abs=0.025)


def test_ties_are_interleaved_uniformly():
    keys = Execution.check(0, 1, "auto").row_keys(np.arange(20_000))
    samples = np.tile([0.0, 1, 1, 1, 2], (len(keys), 1))
    below = counts_below(samples, np.array([[1.0, 1, 2, 3]]), keys)
    counts = Counter(map(tuple, below.tolist()))
    assert len(counts) == 10 * 2  # C(5, 3) orders of the ones, and two of the twos
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


LAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "die": lambda rng, shape: rng.integers(6, size=shape),
    "mostly zeros": lambda rng, shape: rng.random(shape) < 0.05,
}


@pytest.mark.parametrize(
    ("law", "count"), [("normal", 1), ("die", 2), ("mostly zeros", 40), ("die", 150)]
)
def test_the_pooled_pvalue_is_uniform_for_true_samples(rng, law, count):
    pairs = (([LAWS[law](rng, (count, size)) for size in (8, 160)]) for _ in range(200))
    p = np.array([calibrate(*pair, rng=rng).pvalue for pair in pairs])
    assert np.mean(p <= 0.01) <= 0.035
    assert 0.13 < np.mean(p <= 0.2) < 0.28


def test_no_bias_builds_up_over_many_inputs(rng):
    x, y = (rng.integers(6, size=(100_000, size), dtype=np.uint8) for size in (7, 10))
    assert 0.01 < calibrate(x, y).pvalue < 1


@pytest.mark.parametrize("repeated", ["one reference", "tiled references", "samples"])
def test_repeated_rows_do_not_inflate_the_level(rng, repeated):
    rejected = 0
    for _ in range(60):
        x, y = rng.normal(size=(200, 16)), rng.normal(size=(200, 40))
        if repeated == "samples":
            x = np.tile(x[:4], (50, 1))
        else:
            y = y[0] if repeated == "one reference" else np.tile(y[:2], (100, 1))
        rejected += not calibrate(x, y, rng=rng).passed
    assert rejected <= 3


def test_a_shared_reference_still_has_power(rng):
    result = calibrate(rng.normal(0.4, 1, (100, 32)), rng.normal(size=4048))
    assert result.diagnosis == ("shifted",)


def test_constant_data():
    same = calibrate(np.full((50, 32), 0.1, np.float32), np.full((50, 700), 0.1))
    assert (same.pvalue, same.pass_rate, same.diagnosis) == (1, 1, ())
    assert not same.distances.any()
    assert not same.node_bias.any()
    apart = calibrate(np.ones((50, 32)), np.zeros((50, 700)))
    assert (apart.passed, apart.diagnosis) == (False, ("shifted",))
    json.dumps(apart.to_dict(), allow_nan=False)


def test_single_precision_ties_with_double(rng):
    x, y = (rng.integers(3, size=(200, size)) / 10 + 0.1 for size in (32, 700))
    assert calibrate(x.astype(np.float32), y).pvalue == calibrate(x, y).pvalue > 0.01


@pytest.mark.parametrize("problem", [formula(), dice()], ids=["formula", "dice"])
def test_true_samples_pass_without_a_diagnosis(problem, rng):
    result = calibrate(*draw(problem, 1000, rng))
    assert (result.passed, result.diagnosis) == (True, ())
    assert looks_uniform(result.pvalues)
    assert result.node_bias == pytest.approx(0, abs=0.01)


def test_a_matched_normal_passes_the_published_procedure_and_is_rejected(rng):
    x, y = draw(formula(), 100, rng, 4048)
    for _ in range(10):
        result = calibrate(rng.normal(y.mean(1)[:, None], y.std(1)[:, None], x.shape), y)
        assert result.pass_rate >= 0.95
        assert result.pvalue < 1e-10
        assert result.diagnosis == ("wrong shape",)


SIGNS = np.resize([1, -1], (100, 1))


@pytest.mark.parametrize("problem", [formula(), dice()], ids=["formula", "dice"])
@pytest.mark.parametrize(
    ("shift", "stretch", "terms", "phrase"),
    [
        (0.3, 1, {"shifted"}, "is shifted up."),
        (-3, 1, {"shifted"}, "is shifted down."),
        (0.5 * SIGNS, 1, {"shifted"}, "up at some inputs and down at others"),
        (0, 0.7, {"too narrow"}, "is too narrow."),
        (0, 0, {"too narrow"}, "is too narrow."),
        (0, 1.5, {"too wide"}, "is too wide."),
        (0, 1.7**SIGNS, {"too narrow", "too wide"}, "narrow at some inputs and too wide"),
        (0.65, 0.5, {"shifted", "too narrow"}, ", and "),
    ],
)
def test_diagnosis(problem, rng, shift, stretch, terms, phrase):
    x, y = draw(problem, 100, rng)
    mean, sd = y.mean(1)[:, None], y.std(1)[:, None]
    result = calibrate(mean + stretch * (x - mean) + shift * sd, y)
    assert set(result.diagnosis) == terms
    assert phrase in result.summary


def test_diagnosis_with_heavy_tails(rng):
    x, y = rng.standard_cauchy((100, 32)), rng.standard_cauchy((100, 700))
    assert "up at some inputs and down" in calibrate(x + SIGNS, y).summary
    laplace = rng.laplace(0, 0.5**0.5, (300, 32))
    assert calibrate(laplace, rng.normal(size=(300, 700))).diagnosis == ("wrong shape",)


@pytest.mark.parametrize(("scale", "origin"), [(1e300, 0), (1e-300, 0), (1, 1e8)])
def test_the_verdict_does_not_depend_on_the_unit(normal, scale, origin):
    x, y = 0.7 * normal[0], normal[1]
    plain, moved = calibrate(x, y), calibrate(origin + scale * x, origin + scale * y)
    assert moved.pvalue == pytest.approx(plain.pvalue)
    assert moved.diagnosis == plain.diagnosis == ("too narrow",)
    assert np.median(moved.spreads) == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize(("count", "ragged"), [(100, False), (1000, False), (100, True)])
def test_one_gross_error_is_found(rng, count, ragged):
    x = [rng.normal(size=20 + k * ragged) for k in range(count)]
    x[37] += 3
    result = calibrate(x, rng.normal(size=(count, 700)))
    assert (result.passed, result.worst[0], result.diagnosis) == (False, 37, ("shifted",))
    assert result.shifts[37] == pytest.approx(3, abs=0.7)


def test_gaps_see_two_humps(rng, normal):
    x, y = rng.normal(rng.choice([-0.95, 0.95], (100, 32)), 0.31), normal[1]
    rank, gaps = (np.mean(calibrate(x, y, distance=d).pvalues <= 0.01) for d in ("rank", "gaps"))
    assert rank < 0.1 < 0.6 < gaps


def test_one_seed_gives_one_answer_streamed_or_not(rng):
    x, y = draw(dice(), 300, rng)
    rows, whole = np.arange(300), calibrate(x, y)
    assert calibrate(x, y, workers=2) == whole
    assert calibrate(x.__getitem__, y.__getitem__, rows, chunk_size=23) == whole
    assert calibrate(x, y.__getitem__, rows, chunk_size=299) == whole
    assert calibrate(x, y, rng=1) != whole


def test_backends_agree(normal):
    x, y = normal[0][:5, :8], normal[1][:5, :50]
    assert calibrate(x, y, backend="numpy") == calibrate(x, y)


def test_functions_get_a_generator_and_their_draws_are_not_kept():
    def model(X, rng):
        return rng.random((len(X), 32))

    def simulator(X, *, rng=None):
        return rng.random((len(X), 4048))

    first = calibrate(model, simulator, range(300))
    assert first == calibrate(model, simulator, range(300))
    tracemalloc.start()
    result = calibrate(model, simulator, range(5000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.passed
    assert peak < 5000 * 4048 * 8 / 4


def test_ragged_rows_in_every_form(rng):
    x = [rng.normal(size=size) for size in rng.integers(7, 40, 60)]
    y = [rng.normal(size=size) for size in rng.integers(10, 900, 60)]
    result = calibrate(x, y)
    assert result.passed
    assert (result.n.tolist(), result.n_reference.tolist()) == ([*map(len, x)], [*map(len, y)])
    assert calibrate(pd.DataFrame(map(pd.Series, x)), y, nan_policy="omit").pvalue == result.pvalue
    streamed = calibrate(lambda rows: [x[k] for k in rows], y, range(60), chunk_size=7)
    assert streamed.pvalue == result.pvalue
    names = [f"input {k}" for k in range(60)]
    named = calibrate(dict(zip(names, x, strict=True)), pd.Series(y, names)[::-1])
    assert (named.pvalue, named.labels) == (result.pvalue, tuple(names))


def test_labels_pair_by_name(normal):
    days = pd.date_range("2020-01-01", periods=100)
    x, y = (pd.DataFrame(side + np.arange(100)[:, None], days) for side in normal)
    result = calibrate(x, y[::-1])
    assert result.passed
    assert result.to_frame().index.tolist() == days.tolist()
    assert json.loads(json.dumps(result.to_dict()))["labels"][0].startswith("2020-01-01")
    assert calibrate(lambda X: x.loc[X.index], y[::-1], pd.DataFrame({"a": 0}, days)) == result


def test_distances_compare_two_models(normal):
    x, y = normal
    true, narrow = calibrate(x, y), calibrate(0.5 * x, y)
    test = dh.signed_rank_test(true.distances, narrow.distances, greater_is_better=False, rng=0)
    assert test.decision() == "better"


def holed(x, value):
    x = x.copy()
    x[70, 3] = value
    return x


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, y: calibrate(x, y[:99]), "samples has 100 rows and references has 99"),
        (lambda x, y: calibrate(x[0], y), "samples has 1 rows? and references has 100"),
        (lambda x, y: calibrate(x[:, :6], y), r"samples\[0\] has only 6 of the 7"),
        (lambda x, y: calibrate(x[None], y), "has 3 axes"),
        (lambda x, y: calibrate([], y), "samples is empty"),
        (lambda x, y: calibrate(holed(x, np.nan), y), r"samples\[70, 3\] is missing"),
        (lambda x, y: calibrate(x, holed(y, np.inf)), r"references\[70, 3\] is infinite"),
        (lambda x, y: calibrate([x[0], [*x[1], np.nan]], y[:2]), r"samples\[1\]\[32\] is missing"),
        (lambda x, y: calibrate([x[0], [*x[1], "a"]], y[:2]), "is text"),
        (lambda x, y: calibrate({"a": x[0]}, {"b": y[0]}), "only samples has 'a'"),
        (lambda x, y: calibrate(x.__getitem__, y), "pass the inputs"),
        (lambda x, y: calibrate(x, y, x), "only for functions"),
        (lambda x, y: calibrate(x.__getitem__, y, 100), "inputs must be an array"),
        (lambda x, y: calibrate(x.__getitem__, y, range(5)), "inputs has 5 rows"),
        (lambda x, y: calibrate(lambda X: x.T, y, x), "given 100 inputs and returned 32 by 100"),
        (lambda x, y: calibrate(lambda X: None, y, x), "returned None"),
        (
            lambda x, y: calibrate(np.asarray, y, holed(x, np.nan), chunk_size=16),
            r"samples\[70, 3\] is missing",
        ),
        (lambda x, y: calibrate(x, y, distance="relative"), "one of 'rank', 'gaps'"),
        (lambda x, y: calibrate(x, y, alpha=0), "alpha must be"),
    ],
)
def test_bad_input(normal, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(*normal)
