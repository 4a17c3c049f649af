import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.workflows._compare import gate
from tests.workflows.compare.suites import FAST, TIMES, only, timings


def test_the_gate_rarely_passes_a_candidate_that_is_worse():
    rng = np.random.default_rng(0)
    passed = 0
    for _ in range(150):
        old = rng.uniform(0.6, 0.9, 15)
        scores = pd.DataFrame({"old": old, "new": old + rng.normal(-0.01, 0.02, 15)})
        passed += dh.compare(scores, rope=0.01, baseline="old", **FAST).not_worse("new")
    assert passed <= 150 * 0.05


def test_a_fall_in_accuracy_is_worse_and_fails_the_gate():
    old, new = np.arange(1000) < 800, np.arange(1000) < 560
    result = dh.compare({"new": new, "old": old}, rope=0.01, baseline="old", **FAST)
    pair = only(result)
    assert (result.test, pair.decision, result.not_worse("new")) == ("mean", "worse", False)
    assert (pair.wins, pair.ties, pair.losses) == (0, 760, 240)
    assert pair.mean_difference == pytest.approx(-0.24)
    assert (pair.difference_lower, pair.difference_upper) == pytest.approx((-0.267, -0.214), 0.01)
    assert "Every score is 0 or 1" in result.notes[-1]
    assert result.ranking.algorithm.tolist() == ["old", "new"]

    with pytest.warns(UserWarning, match="mean difference surely says otherwise"):
        forced = dh.compare(
            {"new": new, "old": old}, rope=0.01, baseline="old", test="signed-rank", **FAST
        )
    pair = only(forced)
    assert (pair.decision, pair.withheld, pair.prior_dependent) == ("undecided", "mean", False)
    assert pair.p_equivalent > 0.99
    assert not forced.not_worse("new")


def test_two_benchmarks_ten_times_slower_fail_the_gate_by_name():
    with pytest.warns(UserWarning, match="mean difference surely says otherwise"):
        found = gate(dh.compare(timings(0, [10, 10]), **TIMES), "new")
    assert (found.passed, sorted(found.failed_on)) == (False, ["d0", "d1"])
    assert "mean is more likely worse than not" in found.sentence
    assert dh.compare(timings(0, []), **TIMES).not_worse("new")


@pytest.mark.parametrize("paired", [True, False])
def test_each_passes_unchanged_benchmarks_and_fails_one_that_is_slower(paired):
    passed = {(): 0, (1.2,): 0}
    for seed in range(20):
        for slow in passed:
            table = timings(seed, slow, benchmarks=100, runs=20)
            table["run"] += "" if paired else table["algorithm"]
            found = gate(dh.compare(table, **TIMES | {"draws": 1000}), "new", each=True)
            passed[slow] += found.passed
            assert found.passed or not slow or "d0" in found.failed_on
    assert passed[()] >= 19
    assert passed[1.2,] <= 1


@pytest.mark.parametrize("runs", [1, 6])
def test_each_with_few_runs(runs):
    assert dh.compare(timings(0, [], 6, runs), **TIMES | {"rope": "10%"}).not_worse("new", True)
    result = dh.compare(timings(0, [1.5], 6, runs), **TIMES | {"rope": "10%"})
    with pytest.warns(UserWarning, match=r"on 1 of 6 data sets: d0 \(1\.\d+ times as slow\)"):
        assert not result.not_worse("new", each=True)
    assert ("without a test" in gate(result, "new", each=True).sentence) == (runs == 1)


def test_each_fails_a_benchmark_that_is_gone_and_skips_one_that_is_new():
    table = timings(0, [], runs=12)
    gone, new = (
        gate(
            dh.compare(table[(table.algorithm != name) | (table.dataset != "d3")], **TIMES),
            "new",
            True,
        )
        for name in ("new", "old")
    )
    assert (gone.passed, gone.failed_on, "d3 (no score)" in gone.sentence) == (False, ("d3",), True)
    assert (new.passed, "leaves out 1 data set that old lacks" in new.sentence) == (True, True)


@pytest.mark.filterwarnings("ignore:No pair has more")
def test_a_gate_words_a_faster_run_and_keeps_its_warning_to_the_suite():
    rows = [
        (n, d, k, t * (1 + 0.4 * (k == 0)) ** (n == "new"))
        for d in "xy"
        for k in range(2)
        for n, t in (("new", 0.7), ("old", 1.0))
    ]
    table = pd.DataFrame(rows, columns=["algorithm", "dataset", "run", "seconds"])
    result = dh.compare(table, rope="1%", baseline="old", rng=0)
    with pytest.warns(UserWarning, match=r"x \(1.21 times as fast\)"):
        assert not result.not_worse("new", each=True)
    assert "A gate with each=True is not affected" in " ".join(result.warnings)
