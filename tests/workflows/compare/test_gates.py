import json
import warnings

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from benchmarks import verdict_cases as cases
from deadheat.cli import main
from tests.workflows.compare.suites import FAST, FILES, TIMES, long, only, suite, timings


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
    assert forced.gate("new") == "fail"


@pytest.mark.parametrize(
    ("lead", "outcome"), [(0.02, "pass"), (-0.05, "fail"), (-0.01, "inconclusive")]
)
def test_three_outcomes_and_their_exit_statuses(lead, outcome, tmp_path, capsys):
    old, noise = np.random.default_rng(0).normal([[0.7], [0]], 0.02, (2, 20))
    scores = pd.DataFrame({"old": old, "new": old + noise - noise.mean() + lead})
    found = dh.compare(scores, rope=0.01, baseline="old", rng=0).gate("new")
    assert (found, bool(found)) == (outcome, outcome == "pass")
    assert ("the chance of a verdict" in found.sentence) == (outcome == "inconclusive")

    scores.to_csv(path := tmp_path / "scores.csv", index=False)
    flags = [
        "compare",
        str(path),
        "--rope",
        "0.01",
        "--baseline",
        "old",
        "--require-not-worse",
        "new",
    ]
    assert main(flags) == 2
    assert "Add --higher-is-better or --lower-is-better" in capsys.readouterr().err
    status = main([*flags, "--higher-is-better", "--json"])
    (said,) = json.loads(capsys.readouterr().out)["gates"]
    assert (said["outcome"], said["passed"]) == (outcome, outcome == "pass")
    assert status == {"pass": 0, "fail": 1, "inconclusive": 3}[outcome]


def test_two_benchmarks_ten_times_slower_fail_the_gate_by_name():
    with pytest.warns(UserWarning, match="mean difference surely says otherwise"):
        result = dh.compare(timings(0, [10, 10]), **TIMES)
    assert (result.gate("new"), sorted(result.gate("new").failed_on)) == ("fail", ["d0", "d1"])
    whole = result.gate("new", each=False)
    assert (whole, sorted(whole.failed_on)) == ("fail", ["d0", "d1"])
    assert dh.compare(timings(0, []), **TIMES).not_worse("new", each=False)


def test_one_slow_benchmark_is_named_alone():
    found = cases.gate(FILES / "one_slow.csv")
    assert (found, found.failed_on) == ("fail", ("b3",))


def test_drift_fails_no_unchanged_suite_and_hides_no_slower_benchmark():
    rng = np.random.default_rng(0)
    assert sum(cases.gate(cases.timings(rng)) == "fail" for _ in range(60)) <= 3
    assert (
        sum("b0" in cases.gate(cases.timings(rng, slower=1.3)).failed_on for _ in range(60)) >= 57
    )


def test_an_inconclusive_gate_names_the_rope_at_which_it_passes():
    table = cases.timings(np.random.default_rng(1))
    found = cases.gate(table)
    rope = found.sentence.split("pass at a rope of ")[1].split("%")[0]
    assert (found, cases.gate(table, f"{rope}%")) == ("inconclusive", "pass")
    assert cases.gate(table, f"{float(rope) - 1}%") == "inconclusive"
    assert "drift" in found.sentence
    assert "drift" not in cases.gate(table, rho=0).sentence


@pytest.mark.parametrize("metric", ["time", "loss"])
def test_one_run_a_side_needs_the_noise_from_many_data_sets(metric):
    def gate(slow, count):
        table = timings(0, slow, count).rename(columns={"time": metric})
        with warnings.catch_warnings(action="ignore"):
            result = dh.compare(table, **TIMES | {"rope": "20%", "metric": metric})
        return result.gate("new", each=True)

    for slow in [], [1.08], [100]:
        assert gate(slow, 3) == "inconclusive"
        assert "One run a side does not show the noise" in gate(slow, 3).sentence
    assert (gate([], 40), gate([2], 40).failed_on) == ("pass", ("d0",))


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize("metric", ["time", "loss"])
def test_each_passes_unchanged_data_sets_and_fails_one_that_is_worse(paired, metric):
    found = {(): [], (1.2,): []}
    for seed in range(10):
        for slow, outcomes in found.items():
            table = timings(seed, slow, benchmarks=100, runs=20).rename(columns={"time": metric})
            table["run"] += "" if paired else table["algorithm"]
            result = dh.compare(table, **TIMES | {"draws": 1000, "metric": metric})
            outcomes.append(result.gate("new", each=True))
    assert found[()].count("pass") >= 9
    assert {each.failed_on for each in found[1.2,]} == {("d0",)}


@pytest.mark.parametrize("rope", ["10%", 0.001])
def test_each_with_few_runs(rope):
    assert dh.compare(timings(0, [], 6, 6), **TIMES | {"rope": rope}).not_worse("new")
    result = dh.compare(timings(0, [1.5], 6, 6), **TIMES | {"rope": rope, "test": "sign"})
    with pytest.warns(UserWarning, match=r"on 1 of 6 benchmarks: d0 \("):
        assert not result.not_worse("new")


def test_scores_that_never_vary_are_held_against_the_rope():
    sizes = np.array([[100.0], [200.0]]).repeat(3, axis=1)
    for factor, outcome in (1.05, "pass"), (1.06, "fail"):
        table = long({"old": sizes, "new": sizes * [[factor], [1]]}, metric="time")
        assert cases.gate(table) == outcome


@pytest.mark.filterwarnings("ignore:The verdict on")
def test_a_benchmark_that_crashed_fails_one_that_is_gone_is_open_and_a_new_one_is_skipped():
    table = timings(0, [], runs=12)
    own = {name: (table.algorithm == name) & (table.dataset == "d3") for name in ("new", "old")}
    crashed = cases.gate(table.assign(time=table.time.mask(own["new"])))
    gone, added = (cases.gate(table[~own[name]]) for name in ("new", "old"))
    assert (crashed, crashed.failed_on, "d3 (no score)" in crashed.sentence) == (
        "fail",
        ("d3",),
        True,
    )
    assert (gone, gone.open_on, "Run it on the 1" in gone.sentence) == (
        "inconclusive",
        ("d3",),
        True,
    )
    assert (added, "leaves out 1 data set that old lacks" in added.sentence) == ("pass", True)


def test_a_challenger_that_was_not_run_on_much_of_the_suite_does_not_pass():
    table = suite(2, 30, step=0.02)
    table = table[(table.algorithm == "m0") | table.dataset.str.fullmatch("d.")]
    result = dh.compare(table, baseline="m0", **FAST)
    found = result.gate("m1")
    assert (only(result).decision, found, len(found.open_on)) == ("better", "inconclusive", 20)


def test_a_group_has_its_own_rope(capsys):
    files = [str(FILES / "groups" / name) for name in ("old.json", "new.json")]
    result = dh.compare(files, rope="5%", baseline="old", rng=0)
    assert result.gate("new").open_on == ("test_b4", "test_b5")
    for pattern in "io", "group=io", "test_b[45]":
        found = result.gate("new", rope_for={pattern: "30%"})
        assert (found.failed_on, found.open_on) == (("test_b0",), ())
    assert result.gate("new", rope_for={"*": "30%"}) == "pass"
    for rope_for, each, message in (
        ({"gpu": "5%"}, None, "names no data set or group"),
        ({"io": 30}, None, "in one way"),
        ({"io": "30%"}, False, "Add each=True"),
    ):
        with pytest.raises(ValueError, match=message):
            result.gate("new", each, rope_for=rope_for)
    flags = "--rope 5% --baseline old --require-not-worse new --rope-for io=30% --json"
    assert main(["compare", *files, *flags.split()]) == 1
    assert json.loads(capsys.readouterr().out)["gates"][0]["failed_on"] == ["test_b0"]


def _write_processes(folder, rng, form, count, slower):
    """Each process is slow or fast as a whole, by far more than its runs differ."""
    paths = []
    for side, factor in ("old", 1), ("new", slower):
        for k in range(count):
            times = rng.lognormal(rng.normal(0, 0.04), 0.002, (3, 30)) * [[factor], [1], [1]]
            results = [
                {"command": f"c{j}", "mean": t.mean(), "user": 0, "times": list(t)}
                for j, t in enumerate(times)
            ]
            (path := folder / form.format(side, k)).parent.mkdir(exist_ok=True)
            path.write_text(json.dumps({"results": results}))
            paths.append(path)
    return paths


@pytest.mark.parametrize("form", ["{}/{}.json", "{}_run{}.json"])
def test_several_files_a_side_are_processes(form, tmp_path):
    rng = np.random.default_rng(0)
    found = [cases.gate(_write_processes(tmp_path, rng, form, 4, 1), "1%") for _ in range(30)]
    assert found.count("fail") <= 2
    assert "More processes would settle it" in max(found, key="inconclusive".__eq__).sentence
    paths = _write_processes(tmp_path, rng, form, 4, 1.5)
    assert cases.gate(paths).failed_on == ("c0",)
    read = dh.read_results(paths)
    assert (read.timed, len(read.scores), set(read.scores.algorithm)) == (
        "processes",
        720,
        {"old", "new"},
    )
    assert dh.read_results(paths, algorithm="file").scores.algorithm.nunique() == 8


@pytest.mark.filterwarnings("ignore:No pair has more")
def test_a_gate_words_a_faster_run():
    rows = [
        (n, d, k, t * (1 + 0.4 * (k == 0)) ** (n == "new"))
        for d in "xy"
        for k in range(2)
        for n, t in (("new", 0.7), ("old", 1.0))
    ]
    table = pd.DataFrame(rows, columns=["algorithm", "dataset", "run", "seconds"])
    assert "x (1.21 times as fast)" in cases.gate(table, "1%").sentence
