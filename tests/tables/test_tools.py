import json

import numpy as np
import pandas as pd
import pytest

from deadheat.tables import ReadError, read_results

pytestmark = pytest.mark.lowest

OLD_AMLB = """id,task,framework,fold,result,utc,duration,acc,auc,logloss
t/1,x,A,0,0.9,2019-04-12T19:41:14,3624.6,0.8,0.9,0.3
t/1,x,B,0,,2019-04-12T19:41:15,3624.6,,,
t/2,y,A,0,0.4,2019-04-12T19:41:16,3624.6,0.7,,0.4
t/2,y,B,0,0.5,2019-04-12T19:41:17,3624.6,0.6,,0.5
"""
NEW_AMLB = """id,task,framework,constraint,fold,type,result,metric,utc,auc,logloss
t/1,x,A,1h,0,binary,0.7,auc,2023-01-01T00:00:00,0.7,0.5
t/1,x,A,1h,0,binary,0.9,auc,2023-01-02T00:00:00,0.9,0.3
t/1,x,A,1h,0,binary,,auc,2023-01-03T00:00:00,,
t/2,y,B,1h,0,multiclass,-0.4,neg_logloss,2023-01-01T00:00:00,,0.4
t/2,y,B,4h,0,multiclass,-0.3,neg_logloss,2023-01-01T00:00:00,,0.3
"""


def test_old_amlb(read, cells):
    results = read(OLD_AMLB)
    assert cells(results) == {"A x 0": 0.9, "B x 0": None, "A y 0": 0.4, "B y 0": 0.5}
    assert results.metrics == {"x": "auc", "y": "logloss"}
    assert results.greater_is_better == {"x": True, "y": False}
    accuracy = read(OLD_AMLB, metric="acc")
    assert (cells(accuracy)["A y 0"], accuracy.greater_is_better["y"]) == (0.7, True)
    with pytest.raises(ReadError, match="unclear which one metric"):
        read(OLD_AMLB.replace(",,0.4", ",,0.2"))


def test_one_bad_row_of_amlb_is_named_and_missing(read, cells):
    results = read(OLD_AMLB + "t/2,y,C,0,0.8,2019-04-12T19:41:18,3624.6,0.8,,\n")
    assert (cells(results)["C y 0"], results.metrics["y"]) == (None, "logloss")
    assert "line 6" in " ".join(results.notes)


def test_new_amlb(read, cells):
    results = read(NEW_AMLB)
    assert cells(results) == {"A x 0": 0.9, "B (1h) y 0": -0.4, "B (4h) y 0": -0.3}
    assert results.greater_is_better == {"x": True, "y": True}
    assert read(NEW_AMLB, metric="logloss").greater_is_better == {"x": False, "y": False}
    assert read(NEW_AMLB, metric="neg_logloss").metrics == {"y": "neg_logloss"}


def test_old_and_new_amlb_have_opposite_signs(write):
    with pytest.raises(ReadError, match="neg_logloss"):
        read_results(write(OLD_AMLB.replace(",A,", ",C,")), write(NEW_AMLB, "new.csv"))


WEKA_NAMES = "Dataset Run Fold Scheme Scheme_options Scheme_version_ID"
WEKA_HEADER = [f"Key_{name}" for name in WEKA_NAMES.split()]
WEKA_HEADER += ["Date_time", "Percent_correct", "Root_mean_squared_error", "Summary"]
WEKA_ROWS = r"""'my iris',1,1,weka.classifiers.trees.J48,'-C 0.25',-2,20240101.12,93.3,0.2,'5\n'
'my iris',1,1,weka.classifiers.trees.J48,'-C 0.5',-2,20240101.12,86.7,0.3,?
'my iris',1,1,weka.classifiers.lazy.IBk,'-A \"Search -R 1,2\"',-308,20240101.12,?,?,?
"""
WEKA_ARFF = "% Saved\n@relation InstanceResultListener\n\n{}\n@data\n".format(
    "".join(f"@attribute {name} string\n" for name in WEKA_HEADER)
)


@pytest.mark.parametrize("head", [",".join(WEKA_HEADER) + "\n", WEKA_ARFF])
def test_weka(head, read, cells):
    results = read(head + WEKA_ROWS)
    assert cells(results) == {
        "J48 -C 0.25 my iris 1 1": 93.3,
        "J48 -C 0.5 my iris 1 1": 86.7,
        "IBk my iris 1 1": None,
    }
    error = read(head + WEKA_ROWS, metric="root mean squared error")
    assert (error.scores["score"][0], error.greater_is_better) == (0.2, {"my iris": False})


def test_openml(read, cells):
    frame = pd.DataFrame(
        {
            "run_id": [11, 12, 13, 14],
            "task_id": 59,
            "setup_id": [1, 1, 2, 3],
            "flow_name": ["a(1)", "a(1)", "b(2)", "b(2)"],
            "data_name": "iris",
            "function": "predictive_accuracy",
            "value": [0.25, 0.75, 0.6, 0.7],
            "values": None,
        }
    )
    scores = {"a(1) iris": 0.5, "b(2) (setup 2) iris": 0.6, "b(2) (setup 3) iris": 0.7}
    assert cells(read_results(frame)) == scores
    assert (
        cells(read(json.dumps({"evaluations": {"evaluation": frame.to_dict("records")}}))) == scores
    )
    per_fold = frame[1:3].assign(value=None, values=[[0.1, 0.2], [0.3, 0.4]])
    for results in (read_results(per_fold), read(per_fold.to_csv())):
        assert (cells(results)["b(2) iris 2"], results.folds) == (0.4, 2)


def test_mlflow(cells):
    frame = pd.DataFrame(
        {
            "run_id": ["f1", "f2", "f3", "f4"],
            "experiment_id": "0",
            "status": ["FINISHED", "FINISHED", "FAILED", "FINISHED"],
            "start_time": pd.Timestamp("2024-01-01", tz="UTC"),
            "metrics.f1": [0.1, 0.2, 0.3, None],
            "metrics.loss": [1.5, 2.5, 3.5, None],
            "params.model": ["a", "b", "a", None],
            "params.dataset": ["x", "x", "y", None],
            "params.alpha": ["0.1", "0.2", "0.3", None],
            "tags.mlflow.runName": ["p", "q", "r", "parent"],
        }
    )
    with pytest.raises(ReadError, match=r"(?s)metric='f1'.*metric='loss'"):
        read_results(frame)
    assert cells(read_results(frame, metric="f1")) == {"a x": 0.1, "b x": 0.2, "a y": None}
    by_name = read_results(frame.drop(columns="params.model"), metric="metrics.loss")
    assert cells(by_name) == {"p x": 1.5, "q x": 2.5, "r y": None}


def test_cv_results(read, cells, tmp_path):
    from sklearn.datasets import load_iris
    from sklearn.model_selection import GridSearchCV
    from sklearn.tree import DecisionTreeClassifier

    grid = [{"max_depth": [1, None]}, {"ccp_alpha": np.array([0.1]), "criterion": ["entropy"]}]
    scoring = ["accuracy", "neg_log_loss"]
    search = GridSearchCV(
        DecisionTreeClassifier(random_state=0), grid, cv=3, scoring=scoring, refit=False
    )
    found = search.fit(*load_iris(return_X_y=True)).cv_results_
    with pytest.raises(ReadError, match=r"(?s)'accuracy'.*'neg_log_loss'"):
        read_results(found)
    names = ["max_depth=1", "max_depth=None", "ccp_alpha=0.1, criterion=entropy"]
    scores = {
        f"{name} data {fold}": found[f"split{fold}_test_neg_log_loss"][i]
        for i, name in enumerate(names)
        for fold in range(3)
    }
    frame, metric = pd.DataFrame(found), {"metric": "neg_log_loss"}
    for results in (
        read_results(found, **metric),
        read_results(frame.sort_values("rank_test_accuracy"), **metric),
        read(frame.to_csv(), **metric),
        read(frame.to_json(orient="records", double_precision=15), **metric),
        read(frame.to_json(double_precision=15), **metric),
    ):
        assert cells(results) == pytest.approx(scores)
        assert (results.folds, results.greater_is_better) == (3, {"data": True})
    assert results.folds_by_position
    both = read_results({"x": frame, "y": frame}, **metric)
    assert list(both.metrics) == ["x", "y"]


def test_halving_and_repeated_candidates(cells):
    found = {
        "iter": [0, 1, 1],
        "n_resources": [10, 30, 30],
        "params": [{"C": 1}] * 3,
        "split0_test_score": [0.1, 0.3, 0.2],
    }
    assert cells(read_results(found)) == {"C=1 #1 data 0": 0.2, "C=1 #2 data 0": 0.3}


def test_the_slow_units_of_jmh(read, cells):
    metrics = [{"score": 2, "scoreUnit": f"{unit}/op"} for unit in ("hr", "day")]
    data = [
        {"benchmark": n, "mode": "ss", "primaryMetric": m}
        for n, m in zip("ab", metrics, strict=True)
    ]
    assert cells(read(json.dumps(data))) == {"a data": 7200, "b data": 172800}
    with pytest.raises(ReadError, match="'week/op' of 'b' is unknown"):
        read(json.dumps(data).replace("day", "week"))


def test_a_custom_statistic_of_google_benchmark_is_no_benchmark(read, cells):
    names = "a", "a", "a_mean", "a_median", "a_stddev", "a_max", "a_large", "a_large"
    rows = "".join(f"{name},5,{k},{k},s\n" for k, name in enumerate(names, 1))
    found = cells(read(f"name,iterations,real_time,cpu_time,time_unit\n{rows}"))
    assert found == {"a 1": 1, "a 2": 2, "a_large 1": 7, "a_large 2": 8}


def test_the_csv_and_the_old_layout_of_benchstat(read, cells):
    content = (
        "pkg: p\n,old,,new\n,sec/op,CI,sec/op,CI,vs base,P\n"
        "A-8,2e-06,1%,1e-06,1%,-50%,p=0.000 n=10\n"
        "B-8,,,3e-06,2%\ngeomean,2e-06,,1.7e-06,,-50%\n"
    )
    assert cells(read(content)) == {
        "old A-8": 2e-6,
        "new A-8": 1e-6,
        "old B-8": None,
        "new B-8": 3e-6,
    }
    with pytest.raises(ReadError, match="benchstat before 2023"):
        read("name  old time/op  new time/op  delta\nA-8  2.0µs ± 1%  1.0µs ± 1%  -50.00%\n")


@pytest.mark.parametrize(
    "text",
    [
        ": utility\nmaximize: true\nperformance_type: x",
        ":\n  - utility\nmaximize:\n  - yes\nperformance_type:\n  - x",
    ],
)
def test_the_description_of_aslib_gives_the_direction(text, read, write):
    write(f"scenario_id: s\nperformance_measures{text}\n", "description.txt")
    content = "instance_id,repetition,algorithm,utility,runstatus\nx,1,a,5,ok\nx,1,b,7,ok"
    assert read(content).greater_is_better == {"x": True}


def test_the_perplexity_of_a_sample_is_no_log_likelihood(read, cells):
    figures = {"perplexity": -2.0, "word_perplexity": [-6.0, 2], "bits_per_byte": [-6.0, 3]}
    line = json.dumps({"doc_id": 0, "filtered_resps": [], "metrics": list(figures), **figures})
    for metric, wanted in zip(figures, (np.exp(2), np.exp(3), 2 / np.log(2)), strict=True):
        assert cells(read(f"{line}\n", metric=metric)) == {"scores 0": pytest.approx(wanted)}
