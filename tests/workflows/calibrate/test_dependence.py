"""Series, clusters, forecasts of several steps, and the pairing of their rows."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

import deadheat as dh
from benchmarks.study_outcomes import errors, forecasts
from deadheat._methods.dependence import Dependence


@pytest.mark.parametrize("kind", ["AR 0.5", "AR 0.8", "12 steps", "25 clusters", "3 series"])
def test_true_forecasters_pass_and_their_intervals_cover(kind):
    rng, found = np.random.default_rng(1), []
    for _ in range(100):
        own, means, groups = errors(kind, rng, 250)
        for model, levels in forecasts(rng, 1.0 * means):
            result = dh.calibrate_outcomes(
                model, means + own, levels=levels, groups=groups, features=np.arange(250), rng=rng
            )
            table = result.coverage
            found.append([result.passed, table.level.between(table.lower, table.upper).mean()])
    assert (np.mean(found, axis=0) > [0.97, 0.93]).all()


def test_the_effects_equal_their_formulas():
    rng = np.random.default_rng(0)
    series = signal.lfilter([1], [1, -0.6], rng.normal(size=200_000))
    assert Dependence(slice(None), None).effect(series).factor == pytest.approx(4, rel=0.08)
    clusters = np.arange(400) % 20
    scores = rng.normal(size=20)[clusters] + rng.normal(size=400)
    means = scores.reshape(20, 20).mean(axis=0)
    wanted = 20 * means.var(ddof=1) / scores.var()
    assert Dependence(None, clusters).effect(scores) == pytest.approx((wanted, 19))
    assert Dependence(None, clusters).together(clusters % 4) == pytest.approx(1)
    assert Dependence(slice(None), None).together(rng.integers(0, 4, 9000)) < 0.05


def test_a_wrong_forecaster_is_still_found_and_a_rope_needs_more_days():
    rng = np.random.default_rng(0)
    own = errors("AR 0.8", rng, 3000)[0]
    result = dh.calibrate_outcomes(stats.norm(0, 0.7), own, rng=0)
    assert result.diagnosis == ("too narrow",)
    assert 250 < result.effective_inputs < 450
    assert f"about {result.effective_inputs} independent" in str(result)
    own = stats.norm.ppf(stats.rankdata(own) / 3001)
    verdicts = [
        dh.calibrate_outcomes(stats.norm(), y, rope=0.03) for y in (own, rng.permutation(own))
    ]
    assert [result.decision() for result in verdicts] == ["undecided", "close enough"]


@pytest.mark.parametrize(("count", "slope"), [(300, 1.5), (20_000, 4)])
def test_rows_sorted_by_a_feature_show_its_error(count, slope):
    rng, x = np.random.default_rng(0), np.linspace(-0.5, 0.5, count)
    for _ in range(10):
        result = dh.calibrate_outcomes(
            stats.norm(), rng.normal(slope * x), features={"x": x}, rng=0
        )
        assert "depending on x" in result.summary


def test_rows_sorted_by_their_outcomes_are_no_series():
    rng = np.random.default_rng(0)
    means = rng.normal(size=400)
    order = (y := rng.normal(means + 0.3)).argsort()
    assert dh.calibrate_outcomes(stats.norm(means[order]), y[order], rng=0).diagnosis == (
        "shifted",
    )


def test_dates_give_the_order():
    own = pd.Series(
        errors("AR 0.8", np.random.default_rng(0), 400)[0], pd.date_range("2020", periods=400)
    )
    found = [
        dh.calibrate_outcomes(stats.norm(), y, rng=0)
        for y in (own, own.sample(frac=1, random_state=0))
    ]
    assert found[0].pvalue == found[1].pvalue
    assert found[1].effective_inputs < 80


def walks(rng, count=300, steps=6):
    walk = rng.normal(size=count + steps).cumsum()
    ahead = np.arange(1, steps + 1)
    return walk[:count, None], np.sqrt(ahead), walk[np.arange(count)[:, None] + ahead]


def test_forecasts_of_several_steps_get_one_verdict():
    import matplotlib.pyplot as plt

    rng, passed = np.random.default_rng(0), []
    for _ in range(30):
        last, sd, y = walks(rng)
        samples = rng.normal(last[..., None], sd[:, None], (*y.shape, 40))
        quantiles = stats.norm(last[..., None], sd[:, None]).ppf([0.1, 0.5, 0.9])
        for model, levels in (
            (samples, None),
            (quantiles, [0.1, 0.5, 0.9]),
            (stats.norm(last, sd), None),
        ):
            passed.append(dh.calibrate_outcomes(model, y, levels=levels, rng=rng).passed)
    assert np.mean(passed) > 0.95
    flat = dh.calibrate_outcomes(rng.normal(last[..., None], 1, samples.shape), y, rng=0)
    covered = flat.coverage_by_step.query("level == 0.9").set_index("step").coverage
    assert flat.diagnosis == ("too narrow",)
    assert covered[1] > 0.85 > 0.6 > covered[6]
    assert flat.where.query("feature == 'the step'").diagnosis.iloc[[0, -1]].tolist() == [
        "",
        "too narrow",
    ]
    assert flat.crps.shape == (300,)
    assert "Coverage by step" in flat.report("html")
    assert len(json.loads(json.dumps(flat.to_dict()))["coverage_by_step"]) == 42
    plt.close("all")
    y[-3:, -1] = np.nan
    assert dh.calibrate_outcomes(samples, y, nan_policy="omit", rng=0).n_inputs == 300
    with pytest.raises(ValueError, match="300 by 6 rows of 40 and there are 6 by 300 outcomes"):
        dh.calibrate_outcomes(samples[:, :, :], np.nan_to_num(y.T))


def test_a_distribution_pairs_by_its_parameters_labels():
    rng, names = np.random.default_rng(0), [f"shop{k}" for k in range(300)]
    means, sds = pd.Series(rng.normal(0, 3, 300), names), pd.Series(rng.uniform(1, 2, 300), names)
    y = pd.Series(rng.normal(means, sds), names)
    wanted = dh.calibrate_outcomes(stats.norm(means, sds), y, rng=0)
    models = [stats.norm(means, scale=sds.sort_values()), means.combine(sds, stats.norm)]
    if hasattr(stats, "Normal"):
        with pytest.raises(ValueError, match="keeps none"):
            dh.calibrate_outcomes(stats.Normal(mu=means, sigma=sds), y)
    for model in models:
        assert dh.calibrate_outcomes(model, y.sort_values(), rng=0).pvalue == wanted.pvalue > 0.01
    with pytest.raises(ValueError, match="only outcomes has 'shop'"):
        dh.calibrate_outcomes(models[0], y.rename({"shop7": "shop"}))
    with pytest.raises(ValueError, match="features has no labels"):
        dh.calibrate_outcomes(models[0], y.sort_values(), features=np.arange(300))


def test_the_score_of_samples_does_not_favour_more_of_them():
    rng = np.random.default_rng(0)
    y = rng.normal(size=20_000)
    for size in 2, 5, 50:
        found = dh.calibrate_outcomes(rng.normal(size=(20_000, size)), y, rng=0).mean_crps
        assert found == pytest.approx(np.pi**-0.5, abs=0.012)


def test_infinite_ends_huge_counts_and_ties():
    rng = np.random.default_rng(0)
    ends = np.where(np.arange(2000)[:, None] % 10, [-1.6, 1.6], [-np.inf, np.inf])
    y = rng.normal(size=2000)
    result = dh.calibrate_outcomes(ends, y, levels=[0.05, 0.95])
    assert result.coverage.coverage[0] == (np.abs(y) <= ends[:, 1]).mean()
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["mean_crps"] is None
    for rates in np.full(500, 3e10), np.repeat([3, 3e10], 250):
        result = dh.calibrate_outcomes(stats.poisson(rates), rng.poisson(rates), rng=0)
        assert result.passed
        assert result.crps[250:].mean() == pytest.approx((3e10 / np.pi) ** 0.5, rel=0.15)
    quartiles = np.tile(stats.poisson(2).ppf([0.25, 0.75]), (50_000, 1))
    result = dh.calibrate_outcomes(quartiles, rng.poisson(2, 50_000), levels=[0.25, 0.75])
    row = result.coverage.iloc[0]
    assert row.upper - row.lower < 0.01
    assert row.on_an_end == pytest.approx(stats.poisson(2).pmf([1, 3]).sum(), abs=0.01)
    assert "ties with an end" in " ".join(str(result).split())
