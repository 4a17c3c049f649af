"""One outcome an input; quantiles; the rope; and the combined distance."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
import scoringrules
from scipy import integrate, stats

import deadheat as dh
from benchmarks.study_outcomes import LEVELS, true_models, wrong_models
from deadheat.cli import main
from deadheat.plots._outcomes import band

pytestmark = pytest.mark.lowest


def normal(count, scale=1.0, shift=0.0, seed=0):
    rng = np.random.default_rng(seed)
    means = rng.normal(0, 3, count)
    return rng.normal(means[:, None] + shift, scale, (count, 32)), rng.normal(means, 1), means


def test_true_models_hold_the_level():
    rng, found = np.random.default_rng(0), {}
    for _ in range(120):
        for name, data, settings in true_models(rng, 100):
            result = dh.calibrate_outcomes(*data, **settings, rng=rng, backend="numba")
            found.setdefault(name, []).append(result.pvalue <= 0.05)
    rates = np.mean(list(found.values()), axis=1)
    assert rates.max() < 0.11
    assert 0.015 < rates.mean() < 0.06


def test_the_samples_own_centre_does_not_raise_false_alarms():
    rng = np.random.default_rng(1)
    for values in rng.normal(size=(50_000, 4)), rng.integers(1, 4, (50_000, 6)) / 10:
        assert dh.calibrate_outcomes(values[:, 1:], values[:, 0], rng=0).passed


def test_wrong_models_are_rejected_and_named():
    rng = np.random.default_rng(2)
    for _ in range(8):
        for name, samples, y, X, word in wrong_models(rng, 300):
            result = dh.calibrate_outcomes(samples, y, features=X, rng=rng, backend="numba")
            assert (result.passed, result.diagnosis[0]) == (False, word), name
    assert "depending on feature 0" in result.summary
    assert result.where.diagnosis.iloc[[0, 4]].str.contains("shifted").all()


@pytest.mark.parametrize("kind", ["category", "number", "date", "missing"])
def test_says_where_the_model_is_wrong(kind):
    _, y, means = normal(2000)
    odd = np.arange(2000) >= 1600
    column, group = {
        "category": (np.where(odd, "<night>", "day"), "'<night>'"),
        "number": (1 * odd, "1 or more"),
        "date": (pd.date_range("2020-01-01", periods=2000), "2024-05-19 00:00:00 or more"),
        "missing": (np.where(odd, np.nan, means), "missing"),
    }[kind]
    features = pd.DataFrame({"idle": np.arange(2000) % 7, "shift": column}).sample(
        frac=1, random_state=0
    )
    model = stats.norm(means, np.where(odd, 0.5, 1))
    result = dh.calibrate_outcomes(model, pd.Series(y), features=features, rng=0)
    own = result.where[result.where.feature == "shift"].set_index("group").diagnosis
    assert own[group] == "too narrow"
    assert np.mean(own.drop(group) == "") >= 0.75
    assert "idle" not in set(result.where.feature)
    assert "<night>" not in result.report("html")


def test_crps_is_that_of_scoringrules(backend):
    samples, y, means = normal(200)
    samples = samples.round(1)
    found = dh.calibrate_outcomes(samples, y.round(1), rng=0, backend=backend)
    assert found.crps == pytest.approx(
        scoringrules.crps_ensemble(y.round(1), samples, estimator="fair")
    )
    assert found.pvalue == dh.calibrate_outcomes(samples, y.round(1), rng=0, backend="numpy").pvalue
    ragged = [row[: 1 + k % 32] for k, row in enumerate(samples)]
    wanted = [
        np.abs(r - v).mean() - np.abs(r[:, None] - r).sum() / max(2 * len(r) * (len(r) - 1), 1)
        for r, v in zip(ragged, y, strict=True)
    ]
    assert dh.calibrate_outcomes(ragged, y, rng=0, backend=backend).crps == pytest.approx(wanted)
    quantiles = stats.norm(means).ppf(np.c_[LEVELS]).T
    found = dh.calibrate_outcomes(quantiles[:, ::-1], y, levels=LEVELS[::-1])
    assert found.crps == pytest.approx(scoringrules.crps_quantile(y, quantiles, np.array(LEVELS)))


def test_crps_of_distributions():
    _, y, means = normal(30, seed=3)
    y[0], counts = 60, np.arange(30)
    found = dh.calibrate_outcomes(stats.norm(means, 2), y, rng=0)
    assert found.crps == pytest.approx(scoringrules.crps_normal(y, means, 2.0), rel=1e-4)
    assert dh.calibrate_outcomes([stats.norm(m, 2) for m in means], y, rng=0) == found
    if hasattr(stats, "Normal"):
        modern = dh.calibrate_outcomes(stats.Normal(mu=means, sigma=2), y, rng=0)
        assert (modern.crps, modern.pvalue) == (pytest.approx(found.crps), found.pvalue)
    found = dh.calibrate_outcomes(stats.poisson(6.5), counts, rng=0)
    steps = np.arange(100)
    wanted = ((stats.poisson.cdf(steps, 6.5) - (steps >= counts[:, None])) ** 2).sum(axis=1)
    assert found.crps == pytest.approx(wanted, abs=1e-6)
    skewed = stats.lognorm(1)
    wanted = integrate.quad(lambda v: skewed.cdf(v) ** 2, 0, 2)[0]
    wanted += integrate.quad(lambda v: skewed.sf(v) ** 2, 2, np.inf)[0]
    assert dh.calibrate_outcomes(skewed, [2, 1], rng=0).crps[0] == pytest.approx(wanted, rel=1e-4)


def test_coverage_counts_what_intervals_hold():
    _, y, means = normal(400)
    ends = means[:, None] + [-1, 1]
    row = dh.calibrate_outcomes(ends, y, levels=[0.05, 0.95]).coverage.iloc[0]
    inside = int((np.abs(y - means) <= 1).sum())
    assert row.tolist() == pytest.approx(
        [0.9, inside / 400, *stats.binomtest(inside, 400).proportion_ci()]
    )
    lone = dh.calibrate_outcomes(means + 1, y, levels=[0.99])
    assert (lone.coverage.coverage[0], lone.diagnosis) == (np.mean(y <= means + 1), ("shifted",))
    with pytest.warns(UserWarning, match="400 inputs of 400 cross"):
        dh.calibrate_outcomes(ends, y, levels=[0.95, 0.05])


def test_labels_pair_and_missing_inputs_are_counted():
    samples, y, _ = normal(60)
    table, outcomes = pd.DataFrame(samples).add_prefix("i", axis=0), pd.Series(y).add_prefix("i")
    result = dh.calibrate_outcomes(table, outcomes[::-1].to_frame(), rng=0)
    assert result == dh.calibrate_outcomes(table, y, rng=0) == pickle.loads(pickle.dumps(result))
    outcomes["i3"], table.loc["i5"], table.loc["i6", 2:] = np.nan, np.nan, np.nan
    result = dh.calibrate_outcomes(table, outcomes, nan_policy="omit", rng=0)
    assert result.to_frame().crps.isna().pipe(lambda s: s[s].index.tolist()) == ["i3", "i5"]
    assert (result.n_inputs, "2 inputs" in str(result)) == (58, True)
    json.dumps(result.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("predictions", "outcomes", "settings", "message"),
    [
        (np.ones((3, 4)), np.ones(4), {}, "3 rows of 4 and there are 4 outcomes"),
        (np.ones((3, 4)), np.ones((3, 9)), {}, "use calibrate"),
        (np.ones((2, 4)), [1, np.nan], {}, r"outcomes\[1\] is missing"),
        ([[1, np.nan], [1, 2]], [1, 2], {}, r"predictions\[0, 1\] is missing"),
        ([[1, np.inf], [1, 2]], [1, 2], {"nan_policy": "omit"}, "is infinite"),
        (np.ones((2, 2)), [1, 2], {"levels": [5, 95]}, "a share"),
        (np.ones((2, 2)), [1, 2], {"levels": [0.5]}, "1 levels for 2 columns"),
        (np.ones((2, 2)), [1, 2], {"levels": [0.5, 0.5]}, "repeated"),
        (np.ones((2, 2)), [1, 2], {"features": [1, 2, 3]}, "one row an input"),
        (np.ones((2, 2)), [1, 2], {"rope": 2}, "a share"),
        (stats.norm([0, 0, 0]), [1, 2], {}, "one value an outcome"),
        (stats.norm(0, [1, 0]), [1, 2], {}, "input 1 is not defined"),
        (stats.gamma, [1, 2], {}, "no parameters"),
        (stats.norm, [1, 2], {}, "no parameters"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_bad_input(predictions, outcomes, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dh.calibrate_outcomes(predictions, outcomes, **settings)


@pytest.mark.parametrize(
    ("count", "shift", "decision"),
    [(40_000, 0.04, "close enough"), (40_000, 0.2, "not close enough"), (100, 0, "undecided")],
)
def test_close_enough(count, shift, decision):
    samples, y, means = normal(count, shift=shift)
    result = dh.calibrate_outcomes(samples, y, rope=0.04, rng=0)
    assert (result.decision(), result.passed) == (decision, not shift)
    some = min(count // 20, 2000) + 5
    truth = np.random.default_rng(1).normal(means[:some, None], 1, (some, 500))
    result = dh.calibrate(samples[:some], truth, rope=0.04, rng=0)
    assert (result.decision(), decision.capitalize() in result.summary) == (decision, True)
    with pytest.raises(ValueError, match="needs a rope"):
        dh.calibrate(samples[:5], truth[:5]).decision()


def test_errors_that_cancel_are_not_close_enough():
    _, y, means = normal(20_000)
    rng = np.random.default_rng(5)
    overall = rng.normal(0, 10**0.5, (20_000, 32))
    assert (
        dh.calibrate_outcomes(overall, y, features=means, rope=0.05).decision()
        == "not close enough"
    )
    truth = rng.normal(means[:300, None], 1, (300, 500))
    assert dh.calibrate(overall[:300], truth, rope=0.05).decision() == "not close enough"


def test_on_the_ropes_edge_either_verdict_is_rare():
    rng, shift = np.random.default_rng(6), 2 * stats.norm.ppf(0.515)
    model = np.tile(stats.norm(shift).ppf(LEVELS), (4000, 1))
    found = [
        dh.calibrate_outcomes(model, rng.normal(size=4000), levels=LEVELS, rope=0.03).decision()
        for _ in range(200)
    ]
    assert found.count("undecided") > 180


def test_outcomes_given_to_calibrate_are_refused():
    samples, y, _ = normal(200)
    for references in y, y[None]:
        with pytest.raises(ValueError, match=r"calibrate_outcomes.*shared_reference=True"):
            dh.calibrate(samples, references, rng=0)
    assert dh.calibrate(samples, y, shared_reference=True, rng=0).summary
    assert dh.calibrate(samples, y[:-1], rng=0).summary


@pytest.mark.parametrize("truth", [stats.norm, stats.poisson])
def test_true_quantiles_pass_calibrate(truth):
    rng, rejected = np.random.default_rng(7), 0
    for _ in range(60):
        each = truth(rng.uniform(1, 9, (40, 1)))
        result = dh.calibrate(
            each.ppf(LEVELS), each.rvs((40, 500), random_state=rng), levels=LEVELS
        )
        rejected += result.pvalue <= 0.05
    assert rejected <= 5
    assert "11 quantiles" in result.report("html")


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (stats.norm(0.05, 1), ("shifted",)),
        (stats.norm(0, 0.6), ("too narrow",)),
        (stats.norm(0, 1.1), ("too wide",)),
        (stats.t(1.5, 0, 0.55), ("wrong shape",)),
    ],
)
def test_wrong_quantiles_are_named(model, words):
    references = np.random.default_rng(8).normal(size=(50, 1000))
    result = dh.calibrate(np.tile(model.ppf(LEVELS), (50, 1)), references, levels=LEVELS)
    assert set(words) <= set(result.diagnosis)
    assert words == ("wrong shape",) or result.diagnosis == words


@pytest.mark.parametrize("null", ["bootstrap", "permutation"])
def test_the_combined_distance_holds_its_level_and_sees_humps_and_shifts(null):
    rng = np.random.default_rng(9)
    call = {"depth": "max", "distance": "combined", "null": null, "rng": 0, "backend": "numba"}
    humps = rng.normal(rng.choice([-0.95, 0.95], (300, 32)), 0.312)
    true, shifted = rng.normal(size=(3000, 32)), rng.normal(0.8, 1, (300, 32))
    level, *powers = (
        1 - dh.median_tree_test(x, rng.normal(size=(len(x), 2000)), **call).passed.mean()
        for x in (true, humps, shifted)
    )
    assert 0.004 < level < 0.017
    assert min(powers) > 0.75


def test_the_band_is_simultaneous():
    levels = np.arange(1, 100) / 100
    shares = (np.random.default_rng(1).random((2000, 300, 1)) < levels).mean(axis=1)
    lower, upper = band(levels, 300)
    assert 0.93 < ((lower <= shares) & (shares <= upper)).all(axis=1).mean() < 0.975


def test_the_command(tmp_path, capsys):
    _, y, means = normal(3000)
    names, late = pd.Index([f"s{k}" for k in range(3000)], name="station"), np.arange(3000) >= 1500
    ends = means[:, None] + np.outer(np.where(late, 0.8, 1), [-1.645, 0, 1.645])
    pd.DataFrame(ends, names, ["q5", "q50", "q95"]).to_csv(tmp_path / "q.csv")
    pd.Series(y, names, name="observed")[::-1].to_csv(tmp_path / "y.csv")
    pd.DataFrame({"season": np.where(late, "wet", "dry")}, names)[::-1].to_csv(tmp_path / "x.csv")
    np.save(tmp_path / "y.npy", y)

    def command(outcomes, *flags):
        files = (str(tmp_path / name) for name in ("q.csv", outcomes))
        status = main(["calibrate", *files, "--levels", "0.05,0.5,0.95", "--json", *flags])
        out, err = capsys.readouterr()
        return status, out and json.loads(out), err

    status, found, _ = command("y.csv", "--outcomes", "--features", str(tmp_path / "x.csv"))
    assert (status, found["diagnosis"], found["where"][1]["group"]) == (1, ["too narrow"], "'wet'")
    assert command("y.npy", "--outcomes")[1]["crps"] == found["crps"]
    assert [command("y.csv", "--outcomes", "--rope", r)[0] for r in ("0.01", "0.15")] == [1, 0]
    assert "use --outcomes. If they are shared, pass --shared-reference" in command("y.npy")[2]
    assert command("q.csv", "--outcomes")[0] == 2
