"""What cannot be known is asked, and every choice is a whole reading."""

import pickle
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from deadheat.cli import main
from deadheat.tables import ReadError, _read_features, _read_observations, read_results
from tests.tables.conftest import names, question

pytestmark = pytest.mark.lowest

FILES = Path(__file__).with_name("files")
AB = "x,a,0.1\nx,b,0.2\ny,a,0.3\ny,b,0.5"

# A table, and a reading that must be among the first three.
QUESTIONS = [
    (
        "trace,policy,hits,misses,rate\nx,a,1,9,0.1\nx,b,2,8,0.2\ny,a,3,7,0.3\ny,b,4,6,0.4",
        {"metric": "hits", "algorithm": "policy", "dataset": "trace"},
    ),
    ("grid,cells,a_ms,b_ms\nx,100,0.1,0.2\ny,400,0.5,0.3", {"metric": "ms", "layout": "wide"}),
    ("task,us,usd,os,osd\nx,.82,.18,.83,.19\ny,.87,.11,.78,.05", {"exclude": ["usd", "osd"]}),
    ("model,reach,novelty\na,0.1,0.2\nb,0.3,0.4", {"layout": "transposed"}),
    (f"task,who,f1\n{AB}", {"algorithm": "who"}),
    (f"test,library,time\n{AB}", {"algorithm": "library", "dataset": "test"}),
    ("model,task,f1,auc\na,x,0.1,0.5\nb,x,0.2,0.6", {"metric": "auc"}),
    ("task,metric,a,b\nx,f1,0.1,0.2\nx,auc,0.7,0.8", {"metric": "auc"}),
    ("task,a_acc,a_f1,b_acc,b_f1\nx,0.1,0.9,0.2,0.8", {"metric": "f1"}),
    ("task,a Tra,a Tst,b Tra,b Tst\nx,0.1,0.9,0.2,0.8", {"keep": "*"}),
    (
        "model,method,task,f1\na,p,x,0.1\na,q,x,0.2\nb,p,x,0.3\nb,q,x,0.4\nb,q,y,0.5",
        {"algorithm": "model,method"},
    ),
    ("task,noise,a,b\nx,lo,0.1,0.2\nx,hi,0.3,0.4", {"dataset": "task,noise"}),
    ("task,horizon,a,b\nx,96,0.1,0.2\nx,192,0.3,0.4", {"dataset": "task,horizon"}),
    ("task,split,a,b\nx,train,0.9,0.9\nx,test,0.3,0.4\ny,test,0.5,0.6", {"exclude": "train"}),
    ("model,task,k,f1\na,x,1,0.1\na,x,5,0.2\nb,x,1,0.3\nb,x,5,0.4", {"dataset": "task,k"}),
    (
        "model,seed,coverage,reach\na,1,0.1,0.2\na,2,0.3,0.4\nb,1,0.5,0.6\nb,2,0.7,0.8",
        {"metric": "reach"},
    ),
    ("model,task,f1,when\na,x,0.1,p\na,x,0.2,q\nb,x,0.3,r\nb,x,0.4,s", {"run": "row"}),
    (",iris,wine\nSVM,0.9,0.8\nOurs,0.7,0.6", {"layout": "transposed"}),
    ("Model,SVM,XGBoost\niris,0.1,0.2\nwine,0.3,0.4", {"layout": "wide", "dataset": "Model"}),
    ("x,0.9,0.8\ny,0.7,0.6", {"layout": "wide"}),
    (
        "model,f1\nsvm_x,0.1\nsvm_y,0.2\nknn_x,0.3\nknn_y,0.4",
        {"algorithm": "model part 1", "dataset": "model part 2"},
    ),
    (
        "task,a,b\nx,0.91,0.8\ny,0.7,0.62\nz,0.5,0.1\nKeskiarvo,0.703,0.507",
        {"exclude": "Keskiarvo"},
    ),
    ("task,a,b\nv,0.1,0.2\nw,0.3,0.4\nx,0.5,0.6\ny,0.7,0.8\nVoitot,3,17", {"exclude": "Voitot"}),
    ("task,a,b\nx,0.1,0.2\n\nF1\ntask,a,b\nx,0.3,0.4", {"dataset": "task,block"}),
    ("dataset;a;b\nx;1,234;2,345", {"decimal": ","}),
    (
        '{"S": {"x": {"svm": {"f1": 0.1}, "knn": {"f1": 0.2}}}, '
        '"L": {"x": {"svm": {"f1": 0.3}, "knn": {"f1": 0.4}}}}',
        {"algorithm": "third key", "dataset": "key"},
    ),
]


@pytest.mark.parametrize(("content", "reading"), QUESTIONS, ids=lambda own: str(own)[:30])
def test_a_question_offers_whole_readings(content, reading, write, capsys):
    asked = question(read_results, path := write(content))
    assert reading in asked.choices[:3]
    assert pickle.loads(pickle.dumps(asked)).choices == asked.choices
    for choice, outcome in zip(asked.choices, asked.outcomes, strict=True):
        assert outcome.startswith(f"{len(names(read_results(path, **choice)))} algorithm")
    assert main(["read", str(path)]) == 2
    lines = re.findall(r"(?m)^ +\d+\. (.*)", capsys.readouterr().err)
    assert len(lines) == len(asked.choices)
    for flags in lines:
        assert main(["read", str(path), *shlex.split(flags), "--lower-is-better"]) == 0


@pytest.mark.parametrize(
    ("name", "given", "reading", "counts"),
    [
        ("named_like_models.csv", {}, {"layout": "wide"}, [3, 4]),
        ("descriptors_auc.csv", {}, {"exclude": ["avg_event_len", "has_spike"]}, [5, 30]),
        ("settings_wide.csv", {}, {"dataset": "Size,Reach"}, [4, 30]),
        ("two_names.csv", {}, {"algorithm": "name,pretrained"}, [12, 6]),
        ("engine/*", {"metric": "median"}, {"algorithm": "engine", "dataset": "name"}, [2, 8]),
    ],
)
def test_the_right_reading_is_offered_first(name, given, reading, counts):
    assert question(read_results, FILES / name, **given).choices[0] == given | reading
    scores = read_results(FILES / name, **given, **reading).scores
    assert scores[["algorithm", "dataset"]].nunique().tolist() == counts


@pytest.mark.parametrize(
    ("line", "counts", "winner"),
    [
        ("tokens.csv", [2, 12, 1], "fast"),
        ("repeats.csv --algorithm name --metric duration", [2, 8, 1], "swift"),
        ("plus_spread.md --lower-is-better", [3, 8, 1], "boost"),
        ("go_rates/* --metric msgs/sec", [2, 8, 10], "old"),
        ("go_nan/*", [2, 9, 10], "old"),
        ("go_commits.txt", [2, 2, 10], "aaa"),
        ("jmh_modes/[on]*", [2, 6, 5], "old"),
        ("jmh_sample/*", [2, 3, 5], "old"),
        ("hyperfine_parameters.json", [4, 1, 10], "sleep 0.02"),
        ("harness_aliases.txt", [1, 4, 1], "org/m1"),
        ("weka_cut_names.txt", [2, 3, 1], "trees.J48"),
        ("mlflow_folds.csv", [4, 1, 4], "try_3"),
    ],
)
def test_files_that_need_no_question(line, counts, winner, tmp_path, monkeypatch):
    monkeypatch.chdir(FILES)
    assert main(["read", *line.split(), "--output", str(tmp_path / "clean.csv")]) == 0
    results = read_results(tmp_path / "clean.csv")
    scores = results.scores.assign(repeat=lambda own: own.run + own.fold)
    assert scores[["algorithm", "dataset", "repeat"]].nunique().tolist() == counts
    means = scores.groupby("algorithm").score.mean()
    assert (
        means.idxmax() if all(results.greater_is_better.values()) else means.idxmin()
    ).startswith(winner)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("wandb_chart.csv", {}, "one learning curve a run"),
        ("battles.csv", {}, "votes between pairs"),
        ("hyperfine_parameters.json", {"metric": "memory"}, "peak of all commands"),
    ],
)
def test_what_is_refused_by_name(name, options, words):
    with pytest.raises(ReadError, match=words):
        read_results(FILES / name, **options)


def test_a_package_that_one_side_lacks_fails_the_gate():
    gate = "--rope 5% --baseline old.txt --require-not-worse new.txt --backend numpy"
    assert main(["compare", str(FILES / "benchstat_missing.txt"), *gate.split()]) == 1


@pytest.mark.parametrize("kind", ["accuracies", "times", "right or wrong", "normal"])
def test_ordinary_scores_raise_no_question(kind):
    rng = np.random.default_rng(0)
    for _ in range(100):
        shape = rng.integers(2, 40), rng.integers(2, 8)
        scores = {
            "accuracies": rng.uniform(0.5, 0.95, (shape[0], 1)) + rng.normal(0, 0.02, shape),
            "times": rng.lognormal(0, 2, (shape[0], 1)) * rng.lognormal(0, 0.3, shape),
            "right or wrong": rng.random(shape) < rng.uniform(0.05, 0.95, shape[1]),
            "normal": rng.normal(size=shape),
        }[kind]
        table = pd.DataFrame(scores.astype(float).round(3)).add_prefix("m")
        assert len(read_results(table).scores) == scores.size


def test_frames_pair_by_an_index_of_numbers():
    one = pd.DataFrame({"f1": [0.1, 0.2]}, [31, 44])
    scores = read_results({"a": one, "b": one[::-1]}).scores
    assert scores.groupby("dataset").score.agg(set).to_dict() == {"31": {0.1}, "44": {0.2}}


def test_names_never_pick_the_side():
    table = pd.DataFrame({"a": [0.8, 0.7, 0.9], "b": [0.7, 0.6, 0.8]}, ["north", "south", "east"])
    assert names(read_results(table)) == ["a", "b"]
    assert {"layout": "wide"} in question(
        read_results, table.set_axis(["north", "ridge", "baseline"])
    ).choices


@pytest.mark.parametrize("form", ["2024-{1}-{0}", "{0}.{1}.2024", "{1}/{0}/24 00:00"])
def test_dates_stay_dates(form, write):
    days = [("13", "02"), ("01", "10"), ("05", "01")]
    path = str(
        write("day,y\n" + "".join(f"{form.format(*day)},{k}.5\n" for k, day in enumerate(days)))
    )
    wanted = list(pd.to_datetime(["2024-02-13", "2024-10-01", "2024-01-05"]))
    assert _read_features(path, [])[0]["day"].tolist() == wanted
    assert _read_observations(path, "y", [], None, []).features["day"].tolist() == wanted
    assert _read_features(str(write("day,y\n13 Feb 2024,0.5")), [])[0]["day"][0] == wanted[0]
    with pytest.raises(ReadError, match="day or the month"):
        _read_features(str(write("day,y\n01/02/2024,0.5\n03/04/2024,1.5")), [])


def test_units_and_a_total_are_no_observations(write):
    path = write("site,x,y\n,-,-\np,1.5,0.25\nq,2.5,0.5\nTotal,4,0.75")
    assert _read_observations(str(path), "y", [], None, []).target.tolist() == [0.25, 0.5]
