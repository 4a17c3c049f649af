"""What scripts and libraries commonly write."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from deadheat.tables import ReadError, read_results
from tests.tables.test_designs import crossed
from tests.tables.test_published_tables import direction, names

RUNS = pd.DataFrame(
    {"Dataset": list("xxxxyyyy"), "Method": list("aabb" * 2), "f1": np.arange(8) / 10}
).assign(auc=lambda frame: frame["f1"] + 0.1)
MEANS = pytest.approx({"a x": 0.05, "b x": 0.25, "a y": 0.45, "b y": 0.65})


def test_what_pandas_writes(read, cells):
    described = RUNS.groupby(["Dataset", "Method"])["f1"].describe()
    assert cells(read(described.to_csv())) == MEANS
    pivoted = RUNS.pivot_table(["f1", "auc"], "Dataset", "Method")
    assert cells(read(pivoted.to_csv(), metric="f1")) == MEANS


def test_the_header_that_numpy_writes(read, cells):
    np.savetxt(text := io.StringIO(), [[0.1, 0.2], [0.3, 0.4]], header="a b")
    assert cells(read(text.getvalue())) == {"a 1": 0.1, "b 1": 0.2, "a 2": 0.3, "b 2": 0.4}


def test_metrics_under_each_models_name(read, cells):
    content = "Models,a,,b,\nMetric,MSE,MAE,MSE,MAE\nx,0.1,0.2,0.3,0.4\ny,0.5,0.6,0.7,0.8"
    assert cells(read(content, metric="MAE")) == {"a x": 0.2, "b x": 0.4, "a y": 0.6, "b y": 0.8}


def test_training_scores_are_no_algorithms(read):
    content = crossed("task,a Tra,a Tst,b Tra,b Tst", "x y")
    assert names(read(content)) == ["a Tst", "b Tst"]
    assert names(read(content, columns="a Tra,b Tra")) == ["a Tra", "b Tra"]


@pytest.mark.parametrize(
    ("path", "key"), [("{}_seed{}.csv", "run"), ("{}/run_{}/out.csv", "run"), ("{}-fold{}", "fold")]
)
@pytest.mark.parametrize("label", ["task", "repeat"])
def test_a_file_for_each_run_of_an_algorithm(path, key, label, tmp_path):
    for name, number in ("a", 1), ("a", 2), ("b", 1), ("b", 2):
        (own := tmp_path / path.format(name, number)).parent.mkdir(parents=True, exist_ok=True)
        own.write_text(f"{label},f1\n1,0.{number}\n2,0.5")
    files = sorted(own for own in tmp_path.rglob("*") if own.is_file())
    results = read_results(files)
    assert names(results) == ["a", "b"]
    assert len(names(results, "dataset")) == 1 + (label == "task")
    assert len(names(results, key)) == 2 + 2 * (label == "repeat" and key == "run")
    assert set(results.scores.algorithm) == {"a", "b"}
    assert len(names(read_results(files, algorithm="file"))) == 4


def test_a_file_for_each_run_on_a_data_set(write):
    content = "model,f1\na,0.1\nb,0.2"
    results = read_results([write(content, f"{d}_seed{n}.csv") for d in "xy" for n in (1, 2)])
    assert (names(results, "dataset"), names(results, "run")) == (["x", "y"], ["1", "2"])


def test_files_with_the_same_rows_are_algorithms(write):
    files = [write(f"file,odd,cost\nx,1.5,{n}.5\ny,2.5,4.5", f"{n}.csv") for n in (1, 2)]
    assert names(read_results(files, metric="cost")) == ["1", "2"]
    with pytest.raises(ReadError, match="choose from 'cost', 'odd'"):
        read_results(files)


def test_ids_outrank_the_words_that_describe_them(write):
    def answers(*right):
        records = [
            {"id": n, "subject": "pq"[n // 2], "answer": "AB"[n % 2], "correct": bool(own)}
            for n, own in enumerate(right)
        ]
        return json.dumps(records)

    results = read_results(write(answers(1, 0, 1, 1), "a"), write(answers(0, 0, 1, 1), "b"))
    assert names(results, "dataset") == ["0", "1", "2", "3"]


@pytest.mark.parametrize(
    ("header", "first", "key"),
    [
        ("sample,caller,f1", "HG1 HG2", "dataset"),
        ("utt_id,model_size,wer", "1-2 1-3", "dataset"),
        ("cv_cycle,method,mae", "0 1", "run"),
        (",model,mae", "0 1", "run"),
    ],
)
def test_what_a_first_column_stands_for(header, first, key, read):
    results = read(crossed(header, first, "a b"))
    assert (names(results), names(results, key)) == (["a", "b"], first.split())


def test_steps_of_a_run_are_pointed_out(read):
    content = crossed("task,model,seed,iteration,regret", "x y", "a b", "0 1", "1 2 3")
    assert "each run's last row" in read(content).warnings[0]


def test_a_word_named_as_a_metric_does_not_shield_a_size(read):
    rows = "a,fp16,64.5,82.5,61.5,7.25\nb,bf16,60.5,83.5,56.5,8.5\nc,fp16,59.5,81.5,54.5,6.5"
    results = read(f"Model,Precision,p,q,r,#Params (B)\n{rows}")
    assert names(results, "dataset") == ["p", "q", "r"]


def test_a_short_name_of_a_loss_in_the_files_name_gets_a_warning(write):
    used, warnings = direction(read_results(write(crossed("task,a,b", "x y"), "suite_MAD.csv")))
    assert used.startswith("higher")
    assert "'mad'" in warnings


def test_files_of_folds_keep_algorithms_named_as_metrics(write):
    files = [write(crossed("fold,GD,Adam", "1 2"), f"{name}.csv") for name in "xy"]
    assert names(read_results(files)) == ["GD", "Adam"]


def test_runs_in_json_outrank_their_summary(read):
    runs = [{"model": name, "seed": seed, "f1": seed / 10} for name in "ab" for seed in (1, 2)]
    data = {"note": "", "runs": runs, "summary": {name: {"f1": 0.15} for name in "ab"}}
    assert len(read(json.dumps(data)).scores) == 4


def test_columns_beside_seeds_may_be_metrics(read):
    content = crossed("model,seed,coverage,reach", "a b", "1 2")
    assert "metric='coverage'" in read(content).warnings[0]
    assert read(content, metric="coverage").layout == "long"
    assert not read(content, layout="transposed").warnings


def test_numbered_rows_of_a_file_named_for_folds(write):
    path = write(RUNS[["f1", "auc"]].set_axis(["a", "b"], axis=1).to_json(), "cv_scores.json")
    assert "fold='column 1'" in read_results(path).warnings[0]
    assert read_results(path, fold="column 1").folds == 8


def test_times_outrank_their_speedups(read):
    results = read(crossed("task,a_time,b_time,c_time,speedup_vs_a,speedup_vs_b", "x y"))
    assert names(results) == ["a_time", "b_time", "c_time"]


def test_a_summary_among_the_seeds(read):
    results = read("model,seed,f1\na,1,0.1\na,2,0.3\na,Mean ± Std,0.2 ± 0.1\nb,1,0.4\nb,2,0.5")
    assert names(results, "run") == ["1", "2"]


def test_a_first_row_without_scores_is_no_header(read):
    results = read("| name | a | b |\n|-|-|-|\n| w | - | - |\n| x | 5 ns/op | 7 ns/op |")
    assert results.scores.dropna()["score"].tolist() == pytest.approx([5e-9, 7e-9])
    assert names(results) == ["a", "b"]


def test_zeros_among_large_costs_are_pointed_out(read):
    assert "below 100 are 0" in read("task,a,b\nx,570.4,0.0\ny,505.7,737.1").warnings[0]
    assert not read("task,a,b\nx,570.4,0.0\ny,5.7,737.1").warnings
