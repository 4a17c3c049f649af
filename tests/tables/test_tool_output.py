"""What the tools themselves wrote; tools/README.md says how."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from deadheat.cli import main
from deadheat.tables import ReadError, read_results

pytestmark = pytest.mark.lowest

TOOLS = Path(__file__).with_name("tools")


def loaded(name):
    return json.loads((TOOLS / name).read_text())


def scores_of(results, algorithm):
    return results.scores.query("algorithm == @algorithm").score.to_numpy()


@pytest.mark.parametrize(
    "tool",
    [
        "hyperfine",
        "pytest_benchmark",
        "pytest_summary",
        "google",
        "pyperf",
        "go",
        "asv",
        "cargo",
        "criterion",
    ],
)
def test_a_slower_benchmark_fails_the_gate(tool, capsys):
    def gate(name, baseline):
        files = [str(TOOLS / tool / f"*{side}.[jt]*") for side in ("old", "new")]
        files += ["--exclude", "*broken"] * (tool == "asv")
        flags = (
            f"--rope 40% --baseline {baseline} --require-not-worse {name} --each --json --seed 0"
        )
        status = main(["compare", *files, *flags.split(), "--backend", "numpy"])
        (found,) = json.loads(capsys.readouterr().out)["gates"]
        return status, " ".join(found["failed_on"] + found["open_on"]).lower()

    # "order" does a third of the work in the new files, and "total" the same.
    status, blamed = gate("old", "new")
    # One figure does not show its noise.
    assert status == (3 if tool in ("pytest_summary", "cargo", "criterion") else 1)
    assert "order" in blamed
    assert gate("new", "old")[0] != 1


def test_each_tool_gives_its_own_figures():
    def second(name, **options):
        results = read_results(TOOLS / name, **options)
        return scores_of(results, results.scores.algorithm.unique()[1])

    result = loaded("hyperfine/old.json")["results"][1]
    assert second("hyperfine/old.json").tolist() == result["times"]
    assert second("hyperfine/old.csv") == pytest.approx([result["mean"]])
    stats = loaded("pytest_benchmark/old.json")["benchmarks"][1]["stats"]
    assert second("pytest_benchmark/old.json").mean() == pytest.approx(stats["mean"])
    assert second("pytest_summary/0001_old.json").tolist() == [stats["median"]]
    rows = {row["name"]: row for row in loaded("google/old.json")["benchmarks"]}
    for clock in "real_time", "cpu_time":
        times = second("google/old.json", metric=clock)
        assert (len(times), times.mean()) == (
            8,
            pytest.approx(rows["order/4096_mean"][clock] / 1e6),
        )
    workers = [run["values"] for run in loaded("pyperf/old.json")["benchmarks"][1]["runs"]]
    assert second("pyperf/old.json") == pytest.approx(np.mean(workers, axis=1))
    lines = [line.split() for line in (TOOLS / "go/old.txt").open() if "Order" in line]
    assert second("go/old.txt") == pytest.approx([float(line[2]) / 1e9 for line in lines])
    assert second("go/old.txt", metric="allocs/op").tolist() == [0] * 8


@pytest.mark.parametrize(
    ("name", "broken"),
    [
        ("google/broken.json", "broken"),
        ("google/broken.csv", "broken"),
        ("go/events.json", "Broken"),
        ("hyperfine/scan.json", "false 0.01"),
    ],
)
def test_a_benchmark_that_failed_is_not_fast(name, broken):
    results = read_results(TOOLS / name)
    assert np.isnan(scores_of(results, broken)).all()
    assert results.scores.score.min() > 0


def test_names_and_parameters_of_benchmarks(read, write, cells):
    scan = read_results(TOOLS / "hyperfine/scan.json", algorithm="tool", dataset="n")
    assert "sleep 0.02 3" in cells(scan)
    lines = [f"Benchmark{a}/{n}-8 \t 100\t {n} ns/op\n" for a in "AB" for n in (10, 20)]
    assert cells(read("".join(lines))) == {"A 10": 1e-8, "A 20": 2e-8, "B 10": 1e-8, "B 20": 2e-8}
    old, new = write(lines[0], "old.txt"), write(lines[3].replace("-8", "-2"), "new.txt")
    assert cells(read_results(old, new)) == {"old data": 1e-8, "new data": 2e-8}
    apart = write("".join(lines[:2]), "old.txt"), new
    with pytest.raises(ReadError, match="algorithm='benchmark'"):
        read_results(*apart)
    assert read_results(*apart, algorithm="benchmark").scores.algorithm.nunique() == 3


def test_damaged_output_is_refused(read):
    data = loaded("pyperf/old.json")
    data["benchmarks"][1]["runs"] = None
    with pytest.raises(ReadError, match="not as that tool writes it"):
        read(json.dumps(data))


def test_the_markdown_of_hyperfine_has_its_rounded_means(cells):
    table, exact = (read_results(TOOLS / f"hyperfine/old.{end}") for end in ("md", "csv"))
    assert cells(table) == pytest.approx(cells(exact), abs=5e-5)
    assert "--export-json" in " ".join(table.notes)


@pytest.mark.parametrize("metric", [None, "acc_norm"])
def test_the_samples_of_the_harness_average_to_its_summary(metric, cells):
    summary = read_results(TOOLS / "lm_eval/*/results_*", metric=metric)
    samples = read_results(TOOLS / "lm_eval/*/samples_*", metric=metric, cluster="task")
    means = samples.scores.groupby(["algorithm", samples.scores.dataset.map(samples.clusters)])
    assert cells(summary) == {" ".join(key): pytest.approx(own.score.mean()) for key, own in means}
    assert list(cells(summary))[:2] == ["lab/keen sums", "lab/keen words"]
    assert set(summary.metrics.values()) == set(samples.metrics.values()) == {metric or "acc"}


def test_two_runs_of_one_model_take_their_files_names(write):
    text = next(TOOLS.glob("lm_eval/*/results_*")).read_text()
    results = read_results(write(text, "old.json"), write(text, "new.json"))
    assert list(results.scores.algorithm.unique()) == ["old", "new"]


def test_mlflow(cells):
    nested = read_results(TOOLS / "mlflow/nested.csv")
    assert (cells(nested)["knn data 2"], nested.folds, len(nested.scores)) == (0.7627, 3, 6)
    auto = read_results(TOOLS / "mlflow/autolog.csv", metric="training_accuracy_score")
    assert (cells(auto)["RidgeClassifier wine"], len(auto.scores)) == (1, 6)


def test_mlflow_download_does_not_reward_a_failed_run(cells):
    results = read_results(TOOLS / "mlflow/download.csv")
    assert cells(results) == {
        "knn digits": None,  # It logged an error of 0 before it failed.
        "knn iris": 0.02,
        "knn wine": 0.3368,
        "ridge iris": 0.1867,
        "ridge wine": 0.0335,
    }
    assert set(results.metrics.values()) == {"error"}


def test_aslib_charges_a_timeout_and_does_not_reward_a_crash(read, cells):
    names = "instance_id", "repetition", "algorithm", "runtime", "runstatus"
    head = "".join(f"@attribute {name} x\n" for name in names)
    rows = "'x, 1', 1, a, 5.5, ok\n'x, 1', 1, b, 900, timeout\ny,1,a,0.1,crash\ny,1,b,7,ok"
    expected = {"a x, 1 1": 5.5, "b x, 1 1": 900, "a y 1": None, "b y 1": 7}
    assert cells(read(f"@relation runs\n{head}@data\n{rows}")) == expected


def test_rliable(tmp_path, cells):
    tasks = np.array([0.1, 0.5, 0.9]) + np.array([[0], [0.01]])
    np.savez(tmp_path / "a.npz", a=tasks, b=tasks)
    for source in {"a": tasks, "b": tasks[:1]}, {"a": tasks.tolist()}, tmp_path / "a.npz":
        results = read_results(source)
        assert (cells(results)["a 3 2"], results.paired) == (0.91, False)
    with pytest.raises(ReadError, match="keep one step"):
        read_results({"a": np.ones((2, 3, 4))})


@pytest.mark.parametrize(
    ("name", "metric", "glass"),
    [
        ("accuracy", "Percent_correct", [54.68, 64.97, 64.51]),
        ("rmse", "Root_mean_squared_error", [0.36, 0.30, 0.30]),
    ],
)
def test_the_table_of_wekas_tester(name, metric, glass, read):
    content = (TOOLS / "weka" / f"{name}.txt").read_text()
    results = read(content)
    means = results.scores.set_index(["dataset", "algorithm"])["score"]
    schemes = ["rules.OneR '-B 6'", "trees.J48 '-C 0.25 -M 2'", "trees.J48 '-U -M 2'"]
    assert (means["Glass"][schemes].tolist(), len(means)) == (glass, 12)
    assert results.metrics["iris"] == metric
    for spoilt, words in (content * 2, "a second test"), (content.split("Key:")[0], "its key"):
        with pytest.raises(ReadError, match=words):
            read(spoilt)


@pytest.mark.parametrize("ending", ["eval", "json"])
def test_inspect_gives_the_accuracy_that_it_logged(ending):
    results = read_results(TOOLS / f"inspect/*.{ending}", cluster="topic")
    for name in "keen", "plain":
        logged = loaded(f"inspect/{name}.json")["results"]["scores"][0]["metrics"]["accuracy"]
        assert scores_of(results, f"mockllm/{name}").mean() == pytest.approx(logged["value"])
    assert results.scores[["dataset", "run"]].nunique().tolist() == [6, 2]
    assert results.clusters == {f"sums / {n}": "ab"[n % 2] for n in range(1, 7)}


def test_mteb_averages_a_tasks_subsets(write, cells):
    (path,) = TOOLS.glob("mteb/*/*/ToyLanguages.json")
    data = json.loads(path.read_text())
    mean = np.mean([own["cosine_spearman"] for own in data["scores"]["test"]])
    found = cells(read_results(TOOLS / "mteb/*/*/*"))
    assert (len(found), found[f"{path.parts[-3]} ToyLanguages"]) == (2, pytest.approx(mean))
    del data["scores"]["test"][1]
    with pytest.raises(ReadError, match="different splits or subsets"):
        read_results(path, write(json.dumps(data), "1/ToyLanguages.json"))


def test_asv_cargo_and_criterion_give_their_own_figures():
    results, data = read_results(TOOLS / "asv/old.json"), loaded("asv/old.json")
    samples = data["results"]["toy.time_total"][data["result_columns"].index("samples")]
    assert scores_of(results, "toy.time_total(1000, 'a')").tolist() == samples[1]
    assert np.isnan(scores_of(results, "toy.time_broken")).all()
    for tool, pattern, unit in (
        ("cargo", r"order \S+ bench: +(\S+)", 1e-9),
        ("criterion", r"order +time: +\S+ µs (\S+)", 1e-6),
    ):
        printed = re.search(pattern, (TOOLS / tool / "new.txt").read_text("utf-8"))[1]
        found = scores_of(read_results(TOOLS / tool / "new.txt"), "order")
        assert found == pytest.approx([float(printed.replace(",", "")) * unit])


def test_go_with_units_of_its_own_and_a_benchmark_that_prints(cells):
    hops = read_results(TOOLS / "go/custom.txt", metric="hops")
    assert cells(hops) == {
        f"{n} {k}": v for n, v in [("Queue", 3), ("Empty", None), ("Loud", 1)] for k in "12"
    }
    rate = read_results(TOOLS / "go/custom.txt", metric="msgs/sec")
    assert (hops.greater_is_better, rate.greater_is_better) == ({"": False}, {})
    assert np.isnan(scores_of(rate, "Empty")).all()
