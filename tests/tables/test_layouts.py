import json
import pickle

import numpy as np
import pandas as pd
import pytest

from deadheat import signed_rank_test
from deadheat.tables import ReadError, read_results
from tests.tables.conftest import question

pytestmark = pytest.mark.lowest

PLAIN = {"a x": 0.1, "b x": 0.2, "a y": 0.3, "b y": 0.4}
FOLDS = {"a x 1": 0.1, "b x 1": 0.2, "a x 2": 0.3, "b x 2": 0.4}
ONE_SET = {name.replace("x", "data"): score for name, score in FOLDS.items()}


def long(header, extra=("",) * 4):
    rows = ["a,x,0.1", "b,x,0.2", "a,y,0.3", "b,y,0.4"]
    return "\n".join([header, *(row + more for row, more in zip(rows, extra, strict=True))])


CASES = [
    ("wide", "dataset,a,b,c\nx,0.1,0.2,0.9\ny,0.3,0.4,0.9", {"columns": "a,b"}, PLAIN),
    ("wide", "task,a_acc,a_f1,b_acc,b_f1\nx,0.1,1,0.2,1\ny,0.3,0.5,0.4,0.5",
     {"metric": "acc"}, PLAIN),
    ("wide", "task,metric,a,b\nx,f1,0.1,0.2\nx,auc,0.7,0.7\ny,f1,0.3,0.4", {"metric": "F1"}, PLAIN),
    ("wide", "dataset,fold,a,b\nx,1,0.1,0.2\nx,2.0,0.3,0.4\nx,mean,0.2,0.3", {}, FOLDS),
    ("wide", "fold,a,b\n1,0.1,0.2\n2,0.3,0.4", {}, ONE_SET),
    ("wide", "dataset,model,ID3\nNA,0.5,0.6", {}, {"model NA": 0.5, "ID3 NA": 0.6}),
    ("wide", "task,noise,a\nx,lo,0.1\nx,hi,0.2",
     {"dataset": "task,noise"}, {"a x / lo": 0.1, "a x / hi": 0.2}),
    ("wide", "dataset,SE-Net\n1.5,0.1\n2.5,0.2", {}, {"SE-Net 1.5": 0.1, "SE-Net 2.5": 0.2}),
    ("transposed", "Method,x,y,Avg\na,0.1,0.3,0.2\nb,0.2,0.4,0.3", {"dataset": "column"}, PLAIN),
    ("transposed", "who,x,y\na,0.1,0.3\nb,0.2,0.4", {"layout": "transposed"}, PLAIN),
    ("long", long("Model,Data set,Accuracy"), {}, PLAIN),
    ("long", long("clf,task,bleurt,fit_time,id", [",1.5,7", ",2.5,8", ",3.5,9", ",4.5,3"]),
     {"metric": "bleurt"}, PLAIN),
    ("long", long("model,task,acc,lr,seed", [",0.1,5", ",0.01,6"] * 2), {}, PLAIN),
    ("long", long("model,task,f1,auc", [",0.5", ",0.6", ",0.7", ",0.8"]), {"metric": "f1"}, PLAIN),
    ("long", long("model,task,value,metric", [",f1"] * 4) + "\na,x,9,auc", {"metric": "f1"}, PLAIN),
    ("long", long("who,where,what"), {"algorithm": "who", "dataset": "where"}, PLAIN),
    ("long", long("model,task,time"), {"metric": "time"}, PLAIN),
    ("long", long("model,task,score") + "\nTotal,,1.0\na,x,0.1\nb,y,", {}, PLAIN),
    ("long", "model,task,seed,score\na,x,1,0.1\nb,x,1,0.2\na,x,2,0.3\nb,x,2,0.4", {}, FOLDS),
    ("long", "model,task,fold1,fold2,mean\na,x,0.1,0.3,0.2\nb,x,0.2,0.4,0.3", {}, FOLDS),
    ("long", 'model,task,scores\na,x,"[0.1, 0.3]"\nb,x,[0.2 0.4]', {}, FOLDS),
    ("long", "model,fold,auc\na,1,0.1\nb,1,0.2\na,2,0.3\nb,2,0.4", {}, ONE_SET),
    ("long", "model,task,f1\na,x,0.25\na,x,0.75\nb,x,0.5\nb,x,1", {}, {"a x": 0.5, "b x": 0.75}),
]  # fmt: skip


@pytest.mark.parametrize(("layout", "content", "options", "scores"), CASES)
def test_layouts_in_any_order(layout, content, options, scores, read, cells, write):
    results = read(content, **options)
    assert (results.layout, cells(results)) == (layout, scores)
    frame = pd.read_csv(write(content), dtype=str, keep_default_na=False)
    rng = np.random.default_rng(0)
    for _ in range(4):
        shuffled = frame.iloc[rng.permutation(len(frame)), rng.permutation(frame.shape[1])]
        assert cells(read(shuffled.to_csv(index=False), **options)) == scores


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (long("model,task,f1"), {"metric": "auc"}, "no metric 'auc'"),
        (long("model,task,f1"), {"fold": "k"}, "no column 'k'.*fold="),
        (long("model,task,f1"), {"layout": "tall"}, "'tall' is unknown"),
        (long("model,task,f1"), {"layout": "weka"}, "not as Weka"),
        (long("model,task,f1") + "\na,x,0.9", {}, r"line 6: .*another score.*line 2"),
        ("dataset,a,b\n,0.1,0.2\n,0.3,0.4", {}, "no name"),
        ("name: x\nresults:\n  a: 0.5\n  b: 0.6\n", {}, "YAML.*unknown.*plain table"),
        ("who,where\np,x\nq,y", {}, "format is unknown.*plain table"),
        ("<html><body>\n<p>Results</p>\n</body></html>", {}, "plain table"),
    ],
)
def test_faults_are_refused(content, options, message, read):
    with pytest.raises(ReadError, match=message):
        read(content, **options)


def test_repeated_names_are_folds(read, cells):
    results = read("dataset,a,b\nx,0.1,0.2\nx,0.3,0.4")
    assert (cells(results), results.folds) == (FOLDS, 2)
    assert read("dataset,a,b\n" + "x,0.1,0.2\n" * 100).folds is None


def test_rows_without_names(cells):
    results = read_results(pd.DataFrame({"a": [0.1, 0.3], "b": [0.2, 0.4]}))
    assert cells(results) == {"a 1": 0.1, "b 1": 0.2, "a 2": 0.3, "b 2": 0.4}
    assert "numbered by position" in results.notes[0]


def test_nested_folds(cells):
    assert cells(read_results({"a": {"x": [0.1, 0.3]}, "b": {"x": np.array([0.2, 0.4])}})) == FOLDS


@pytest.mark.parametrize("header", ["dataset,accuracy\n", "dataset,bleurt\n", ""])
@pytest.mark.parametrize("name", ["{}.csv", "{}_results.csv", "{}/scores.csv"])
def test_one_file_an_algorithm(header, name, write, cells):
    a = write(header + "x,0.1\ny,0.3", name.format("a"))
    b = write(header + "y,0.4\nx,0.2", name.format("b"))
    results = read_results(a, b)
    assert (results.layout, cells(results)) == ("one file an algorithm", PLAIN)


def test_files_of_several_metrics(write, cells):
    paths = [
        write(f"Resamples:,0,1\nx,{score},0.5", f"{name}.csv")
        for name, score in [("a_accuracy", 0.1), ("b_accuracy", 0.2), ("a_logloss", 3)]
    ]
    assert question(read_results, *paths).choices[0] == {"metric": "accuracy"}
    results = read_results(*paths, metric="accuracy")
    assert cells(results) == {"a x 0": 0.1, "a x 1": 0.5, "b x 0": 0.2, "b x 1": 0.5}
    assert results.metrics == {"x": "accuracy"}


def test_several_tables(write, cells):
    a, b = write("task,a\nx,0.1\ny,0.3", "1.csv"), write("task,b\ny,0.4\nx,0.2", "2.csv")
    assert cells(read_results(a, b)) == PLAIN
    frames = {
        "x": pd.DataFrame({"model": ["a", "b"], "f1": [0.1, 0.2]}),
        "y": pd.DataFrame({"model": ["b", "a"], "f1": [0.4, 0.3]}),
    }
    assert cells(read_results(frames)) == PLAIN
    with pytest.raises(ReadError, match="both 'f1' and 'auc'"):
        read_results(write("model,task,f1\na,x,0.1"), write("model,task,auc\nb,x,0.2", "2.csv"))


def test_results(read):
    results = read("model,task,f1\nb,y,0.4\na,y,\nA,x,0.1")
    assert list(results.scores) == ["algorithm", "dataset", "run", "fold", "score"]
    assert json.loads(json.dumps(results.to_dict()))["scores"]["score"] == [0.4, None, 0.1]
    assert (results.metrics, results.greater_is_better) == ({"y": "f1", "x": "f1"}, {})
    assert pickle.loads(pickle.dumps(results)) == results
    assert repr(results).startswith("Results(3 algorithms, 2 data sets, 2 scores, 1 missing;")
    assert "differ little: 'A', 'a'" in repr(results)


def test_two_hundred_thousand_rows(tmp_path):
    names = [[f"a{i}" for i in range(200)], [f"d{i}" for i in range(100)], range(10)]
    frame = pd.MultiIndex.from_product(names, names=["model", "task", "fold"]).to_frame(index=False)
    frame["auc"] = np.random.default_rng(0).random(len(frame))
    frame.to_csv(tmp_path / "a.csv", index=False, sep=";", decimal=",")
    results = read_results(tmp_path / "a.csv")
    np.testing.assert_array_equal(results.scores["score"], frame["auc"])
    assert results.folds == 10


def test_uci54(shared_data):
    results = read_results(shared_data / "uci54.csv")
    frame = pd.read_csv(shared_data / "uci54.csv")
    np.testing.assert_allclose(results.scores["score"], frame["percent_correct"], rtol=1e-14)
    assert (results.folds, results.scores["run"].nunique(), results.notes) == (10, 10, ())


@pytest.mark.parametrize(("entry", "files"), [("aeon", "aeon/*"), ("amlb_small", "amlb*")])
def test_published_answers(entry, files, shared_data, expected):
    results, want = read_results(*shared_data.glob(files)), expected[entry]
    table = results.scores.pivot(
        index=["dataset", "run", "fold"], columns="algorithm", values="score"
    )
    means = table[want["pair"].split(",")].dropna().groupby("dataset").mean()
    signs = [1 if results.greater_is_better.get(name, True) else -1 for name in means.index]
    x, y = means.to_numpy().T * signs
    found = signed_rank_test(x, y, rope=want["rope"], rule="largest", rng=0, backend="numpy")
    assert len(x) == want["n"]
    assert found.p_better == pytest.approx(want["signed_rank"][0], abs=want["tolerance"])
