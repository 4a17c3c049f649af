import json
import pickle
import subprocess
import sys
import threading
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import deadheat as dh
from benchmarks.study_tune import ours, regret
from benchmarks.tune_targets import Target
from deadheat._methods.surrogate import _Instances, _Ridge

SPACE = {"x": (0.0, 1.0), "kind": ["a", "=<b>$"], "depth": dh.Parameter((1, 9), when={"kind": "a"})}
DEFAULT = {"x": 0.9, "kind": "=<b>$"}


def noise(*parts):
    return np.random.default_rng(zlib.crc32(repr(parts).encode()))


def evaluate(c, instance):
    loss = 8 * (c["x"] - 0.3) ** 2 + (0.03 * (c["depth"] - 6) ** 2 if "depth" in c else 0.7)
    return 3 * noise(instance).normal() - loss + 0.2 * noise(c, instance).normal()


def tuned(function=evaluate, **settings):
    return dh.tune(function, SPACE, range(300), **{"budget": 300, "default": DEFAULT} | settings)


def test_the_fit_with_offsets_equals_generalised_least_squares():
    rng, where = np.random.default_rng(0), np.arange(60) % 7
    x, y, weights = rng.normal(size=(60, 4)), rng.normal(size=(60, 1)), rng.uniform(0.2, 1, 60)
    runs, ridge = _Instances(where, weights, 2.0), _Ridge(np.zeros(1, int), np.array([0.5]))
    white = runs.whitened(x)
    ridge.factor(white.T @ white, np.zeros(4, int))
    ridge.solve(white, runs.whitened(y), 59)
    every = np.c_[x, np.eye(7)[where], np.ones(60)]
    prior = np.diag([*[2] * 4, *[0.5] * 7, 0])
    wanted = np.linalg.solve(every.T * weights @ every + prior, every.T * weights @ y)[:, 0]
    np.testing.assert_allclose(ridge.mean, wanted[:4], atol=1e-4)
    offsets = runs.offsets(y[:, 0] - x @ ridge.mean)
    np.testing.assert_allclose(offsets, wanted[4:11] + wanted[11], atol=1e-4)


@pytest.mark.lowest
def test_it_finds_the_best_and_certifies_it_on_fresh_instances(capsys):
    import matplotlib.pyplot as plt

    result = tuned(progress=True)
    assert "300/300" in capsys.readouterr().err
    assert result.best == {
        "x": pytest.approx(0.3, abs=0.06),
        "kind": "a",
        "depth": pytest.approx(6, abs=1),
    }
    assert (result.verdict, result.evaluations) == ("better", 300)
    assert result.interval()[0] < 3.5 < result.interval()[1]
    seen = result.history.groupby("stage").instance.agg(set)
    assert not seen["check"] & (seen["search"] | seen["race"])
    assert result.changes.set_index("parameter").loss.to_dict() == pytest.approx(
        {"x": 2.88, "kind": 0.7}, abs=0.3
    )
    assert repr(result.best) in str(result)
    assert "<b>" not in result.report("html")
    assert "'=<b>$" in result.report("csv")
    assert "depth" in result.report("latex")
    assert pickle.loads(pickle.dumps(result)) == result != tuned(rng=1)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["best"] == result.best
    plt.close("all")


@pytest.mark.parametrize(
    ("target", "most"),
    [
        (Target("valley", 8, "quality", 600, 11), 0.1),
        (Target("trap", 6, "PAR10", 1000, 12), 1),
        (Target("smooth", 8, "capped", 8000, 13), 0.1),
    ],
    ids=str,
)
def test_regret(target, most):
    assert np.median([regret(ours, target, seed) for seed in range(3)]) < most


@pytest.mark.parametrize("kind", ["noise", "rare time-outs"])
def test_it_seldom_claims_a_gain_where_there_is_none(kind):
    def run(c, instance):
        rng = noise(c, instance)
        if kind == "noise" or c["x"] == 0:
            return rng.exponential(3)
        return 100 if rng.random() < 0.02 else rng.exponential(1 / 0.98)

    settings = {"budget": 200, "default": {"x": 0}, "timeout": 100}
    found = [
        dh.tune(run, {"x": (0.0, 1.0)}, range(k * 99, k * 99 + 99), **settings) for k in range(80)
    ]
    assert sum(result.verdict == "better" for result in found) <= 6


def test_a_default_that_cannot_be_beaten_stays():
    result = dh.tune(
        lambda c, i: -abs(c["n"] - 3), {"n": (1, 5)}, range(60), budget=200, default={"n": 3}
    )
    assert (result.best, result.verdict, result.gain) == ({"n": 3}, "worse", -1)
    assert "Keep the default" in result.summary


def test_few_instances_need_seeds_for_a_check():
    unchecked = dh.tune(evaluate, SPACE, range(4), budget=100, default=DEFAULT)
    assert (unchecked.verdict, unchecked.gain) == (None, None)
    seeded = dh.tune(
        lambda c, i, seed: evaluate(c, seed), SPACE, range(4), budget=300, default=DEFAULT
    )
    seeds = seeded.history.groupby("stage").seed.agg(set)
    assert not seeds["check"] & (seeds["search"] | seeds["race"])
    assert "fresh seeds" in seeded.summary
    tested = dh.tune(
        evaluate, SPACE, range(4), budget=200, default=DEFAULT, test_instances=range(9, 19)
    )
    assert set(tested.history.query("stage == 'check'").instance) == set(range(4, 14))


def test_a_budget_in_seconds_caps_the_runs_that_cannot_win():
    spent = []

    def run(c, instance, cutoff=50):
        spent.append(min(np.exp(-evaluate(c, instance) / 3 + 2 * abs(c["x"] - 0.3)), cutoff))
        return spent[-1]

    capped = tuned(run, budget=None, seconds=1500, timeout=50, penalty=500)
    assert 1300 < capped.seconds == pytest.approx(sum(spent))
    assert capped.seconds < 1560
    assert capped.best["x"] == pytest.approx(0.3, abs=0.1)
    assert len(capped.history.query("censored and score < 50")) >= 3
    assert (capped.history.query("censored and stage != 'search'").score == 50).all()


@pytest.mark.parametrize("scale", [1e-12, 1e12, 0])
def test_any_scale_and_any_small_space(scale):
    result = dh.tune(
        lambda c, i: scale * evaluate(c, i), SPACE, range(300), budget=200, default=DEFAULT
    )
    assert result.verdict == ("better" if scale else "equivalent")
    for space in {"only": 1}, {"flag": [True, None]}:
        best = dh.tune(lambda c, i: c.get("flag") is None, space, [0], budget=20).best
        assert best.get("flag") is None


def test_failures_are_avoided_and_told():
    def fragile(c, instance):
        return 1 / (c["x"] > 0.4) * evaluate(c, instance)

    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        assert 0.4 < tuned(fragile).best["x"] < 0.6
    with pytest.raises(ZeroDivisionError):
        tuned(fragile, on_error="raise")
    with pytest.raises(RuntimeError, match=r"Every configuration failed.*KeyError"):
        tuned(lambda c, i: c["typo"])


def test_pools_and_dask_give_the_serial_result():
    from distributed import Client

    def uneven(c, instance):
        time.sleep(0.003 * noise(c).random())
        return evaluate(c, instance)

    wanted = tuned(budget=120)
    with ThreadPoolExecutor(6) as pool:
        assert tuned(uneven, budget=120, executor=pool) == wanted
    with Client(
        processes=False, n_workers=2, threads_per_worker=1, dashboard_address=None
    ) as client:
        assert tuned(budget=120, executor=client.get_executor(pure=False)) == wanted


def test_a_slow_run_holds_no_other_worker_back():
    calls, later = [], threading.Event()

    def run(c, instance):
        calls.append(c)
        if len(calls) == 70:
            later.set()
        assert len(calls) != 56 or later.wait(30)
        return evaluate(c, instance)

    with ThreadPoolExecutor(16) as pool:
        assert not tuned(run, executor=pool, on_error="raise").failures


KILLED = """
import os, sys
from tests.workflows.tune.test_tune import evaluate, tuned

def run(c, instance, calls=[]):
    calls.append(c)
    if len(calls) > int(sys.argv[2]):
        os._exit(9)
    return evaluate(c, instance)

tuned(run, journal=sys.argv[1])
"""


@pytest.mark.parametrize("paid", [77, 250, 290])
def test_a_killed_search_resumes_and_pays_for_no_run_twice(tmp_path, paid):
    path, calls = tmp_path / "tune.jsonl", []
    assert subprocess.run([sys.executable, "-c", KILLED, path, str(paid)]).returncode == 9
    path.write_bytes(path.read_bytes() + b'{"run":')
    result = tuned(lambda c, i: calls.append(c) or evaluate(c, i), journal=path)
    assert (len(calls), result) == (300 - paid, tuned())
    with pytest.raises(ValueError, match="belongs to another tuning, with other budget"):
        tuned(journal=path, budget=200)
    with pytest.raises(ValueError, match="is not a race journal"):
        dh.race(evaluate, [1, 2], range(3), journal=path)
