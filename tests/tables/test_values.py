"""Values outrank names, and the user outranks both."""

import functools

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from deadheat.tables import ReadError, _text, read_results

pytestmark = pytest.mark.lowest

BASE = np.array([0.61, 0.93, 0.72, 0.85, 0.66, 0.78, 0.90, 0.70])
WIDE = pd.DataFrame({"dataset": list("stuvwxyz"), "a": BASE, "b": (BASE - 0.03).round(2)})
NOISE = np.array([0.9, 0.4, 0.7, 0.5, 0.8, 0.9, 0.6, 0.3])


def names(results, key="algorithm"):
    return list(results.scores[key].unique())


@pytest.mark.parametrize("name", ["Time-CNN", "SVM-Rank", "SD", "Diff", "Latency", "Size-Net"])
def test_a_column_is_judged_by_its_values(name):
    assert names(read_results(WIDE.assign(**{name: BASE - 0.051}))) == ["a", "b", name]
    assert names(read_results(WIDE.assign(**{name: NOISE * 99}))) == ["a", "b"]


@pytest.mark.parametrize(
    "extra",
    [
        {"fit_time": NOISE},
        {"a_std": BASE / 20},
        {"converged": NOISE > 0.5},
        {"Outlier Perc": 9 * BASE},
    ],
)
def test_columns_that_are_no_scores(extra):
    results = read_results(WIDE.assign(**extra))
    assert names(results) == ["a", "b"]
    assert results.columns[-1]["role"].startswith("skipped")
    assert results.columns[-1]["column"] in results.notes[0]


def test_a_column_on_another_scale_is_never_kept_in_silence():
    table = WIDE.assign(load=NOISE * 9)
    assert "exclude='load'" in read_results(table).warnings[0]
    assert read_results(table, exclude="load").warnings == ()


@pytest.mark.parametrize(
    ("name", "how"), [("Sum", "sum"), ("Max", "max"), ("SD", "std"), ("Total", "mean")]
)
@pytest.mark.parametrize("shape", [lambda t: t, lambda t: t.melt("dataset", var_name="model")])
def test_a_row_is_judged_by_its_values(name, how, shape):
    for values, count in (WIDE[["a", "b"]].agg(how).round(3), 8), ({"a": 0.63, "b": 0.62}, 9):
        table = pd.concat([WIDE, pd.DataFrame([{"dataset": name, **values}])], ignore_index=True)
        assert len(names(read_results(shape(table)), "dataset")) == count


def test_a_data_set_named_like_a_resource(read):
    table = "Model,Reading,{},Planning\na,61.2,{},70.3\nb,65.0,{},72.8".format
    results = read(table("Memory Usage", 55.1, 52.4))
    assert names(results, "dataset") == ["Reading", "Memory Usage", "Planning"]
    assert "exclude='Memory Usage'" in results.warnings[0]
    for other in ("Memory Usage", 2.5, 7.5), ("Memory (GB)", 55.1, 52.4), ("GPU time", 55.1, 52.4):
        assert names(read(table(*other)), "dataset") == ["Reading", "Planning"]


@pytest.mark.parametrize("name", ["time", "render time", "update_time"])
def test_a_long_table_of_times_alone(name, read, cells):
    results = read(f"solver,instance,start_time,{name}\na,x,100.5,15\nb,x,115.5,2.5")
    assert cells(results) == {"a x": 15, "b x": 2.5}


def test_times_are_the_scores_where_there_are_no_others(read, cells):
    results = read("solver,instance,vars,time\na,x,50,1.5\nb,x,50,2.5\na,y,70,3.5\nb,y,70,4.5")
    assert (cells(results)["b y"], results.metrics["y"]) == (4.5, "time")
    wide = "task,a_acc,a_time,b_acc,b_time\nx,0.9,1.5,0.8,2.5"
    assert cells(read(wide, metric="time")) == {"a x": 1.5, "b x": 2.5}
    assert cells(read("task,a,b\nx,15 ms,1.5 s")) == {"a x": 0.015, "b x": 1.5}


@pytest.mark.parametrize(
    ("cell", "value"),
    [("9.0±0.2e-4", 9e-4), ("(9.0±1.2)e-4", 9e-4), ("0.93±1.2e-4", 0.93), ("0.93±0.00e+00", 0.93)],
)
def test_a_power_of_ten_after_a_spread(cell, value, read, cells):
    assert cells(read(f"task,a,b\nx,{cell},0.5"))["a x"] == value
    with pytest.raises(ReadError, match=r"line 2.*may belong to both"):
        read("task,a,b\nx,9.0±1.2e-4,0.5")


def test_exclude(read, cells):
    content = "model,task,f1,auc\na,x,0.1,0.5\nb,x,0.2,0.5\nb2,x,oops,0.5\na,y,0.3,0.5"
    for exclude in ["auc", "b?", "y"], "auc,b2, y":
        assert cells(read(content, exclude=exclude)) == {"a x": 0.1, "b x": 0.2}
    with pytest.raises(ReadError, match="is named 'c'"):
        read(content, exclude="auc,b2,c")


def test_wildcards_and_the_names_of_aeon(write, tmp_path):
    for name in "A_TESTFOLDS", "B_TESTFOLDS", "A_fittime", "B_fittime", "[x]":
        write("folds:,0,1\nx,0.5,0.6", f"{name}.csv")
    folds, times = (read_results(tmp_path / f"*_{end}.csv") for end in ("TESTFOLDS", "fittime"))
    assert names(folds) == names(times) == ["A", "B"]
    assert (folds.scores.algorithm[0], times.metrics) == ("A", {"x": "fittime"})
    assert names(read_results(tmp_path / "[x].csv")) == ["[x]"]


def test_files_that_differ_only_in_their_names(write, cells):
    paths = [write(f"task,a,b\nx,0.{n},0.9", f"{n}.csv") for n in (1, 2)]
    with pytest.raises(ReadError, match="run='file'"):
        read_results(*paths)
    assert cells(read_results(*paths, run="file"))["a x 2"] == 0.2


@pytest.mark.parametrize("make", [pl.DataFrame, pl.LazyFrame, pa.table, pd.DataFrame])
def test_frames_of_every_library(make, read, cells):
    columns = {"task": ["x", None, "y"], "a": [0.5, None, None], "b": [1, None, 0]}
    expected = cells(read("task,a,b\nx,0.5,1\n,,\ny,,0"))
    assert cells(read_results(make(columns))) == expected
    assert cells(read_results([make(columns)])) == cells(read_results({"t": make(columns)}))
    narrow = {"a": np.float32([0.91, 0.8]), "b": np.array([0.9, 0.7])}
    assert read_results(make(narrow)).rounding == {"a": 2.0**-24}


@pytest.mark.parametrize("name", ["é", "0.9 ± 0.1", "–", "µs €", "ирис", "数据"])
def test_encodings_in_tiny_files(name, read):
    marked = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-32-be"]
    for encoding in marked + ["cp1252"] * (name[0] not in "и数"):
        assert names(read(f"task;a\n{name};1\n".encode(encoding)), "dataset") == [name]


@pytest.mark.parametrize(
    "line",
    ["", "m1,01,1,0.5", "m1,x,1,", "m1,x,1,n/a", "m1,x,1", "m1,x,1,0,5", "# remark", ",,,",
     "m1,x,1,inf", "model,task,fold,f1", '"m,1",x,1,0.5', '"m1,x,1,0.5', "m1,Average,,0.5",
     "m1,x,1,1_0", "m1,x,1,50%"],
)  # fmt: skip
def test_a_long_file_reads_as_a_short_one(line, read, monkeypatch):
    rows = [f"m{i % 2},{i // 10:02}.10,{i // 2 % 5},0.{i * 7919 % 1000}" for i in range(200)]
    content, found = "\n".join(["model,task,fold,f1", *rows[:150], line, *rows[150:]]), []
    for head in 2**8, 2**20:
        monkeypatch.setattr(_text, "_HEAD", head)
        try:
            found.append(read(content))
        except ReadError as error:
            found.append(str(error))
    assert found[0] == found[1]


def test_a_run_that_crashed_is_not_fast(read, cells):
    rows = "a,x,SAT,5.5\nb,x,TIMEOUT,60\na,y,crashed,0.1\nb,y,UNSAT,7"
    found = cells(read(f"solver,instance,status,time\n{rows}"))
    assert found == {"a x": 5.5, "b x": 60, "a y": None, "b y": 7}
    assert "may mark failed runs" in read("instance,a,b\nx,5.5,-1\ny,3.5,7").warnings[0]


def test_rows_with_the_names_of_algorithms(read):
    content = ",iris,wine\nSVM,0.9,0.8\nOurs (large),0.7,0.6"
    assert names(read(content)) == ["SVM", "Ours (large)"]
    assert names(read(content, layout="wide")) == ["iris", "wine"]
    assert "layout='transposed'" in read(",100,200,400\nx,0.1,0.2,0.4").warnings[0]


def test_a_first_row_without_numbers_is_no_row_of_units(read, cells):
    assert cells(read("note,model,task,f1\n,a,x,\n,b,x,0.5")) == {"a x": None, "b x": 0.5}


def test_ids_that_number_the_runs(read, cells):
    rows = "a,x,0,0.1\na,x,1,0.2\nb,x,0,0.3\nb,x,1,0.4"
    assert cells(read(f"Algorithm,Problem,Id,MetricValue\n{rows}"))["b x 1"] == 0.4


def test_a_column_of_truths_does_not_hide_the_times(read):
    with pytest.raises(ReadError, match="'optimal', 'time'"):
        read("solver,instance,optimal,time\na,x,True,1.5\nb,x,False,9\na,y,False,9\nb,y,True,2")


def test_a_mean_that_includes_a_score_since_removed():
    table = WIDE.assign(Mean=BASE - 0.015, a=[None, *BASE[1:]])
    assert names(read_results(table)) == ["a", "b"]
    baseline = read_results(WIDE.assign(Mean=BASE - 0.3))
    assert "Kept the algorithm 'Mean'" in baseline.notes[0]


@pytest.mark.parametrize("mark", [".", ","])
@pytest.mark.parametrize("code", ["{}", "{:04}", "q{}", "9007199254740{:03}"])
def test_a_clean_long_file_takes_the_quick_way_to_the_same_reading(code, mark, read, monkeypatch):
    rows = (
        f"{name};{code.format(k)};{fold};{k * 7 + fold};{k % 2 == 0};0{mark}{k}{fold}"
        for k in range(800)
        for fold in (1, 2)
        for name in ("3.10", "b")
    )
    content, regular = "\n".join(["model;shop;fold;nodes;solved;f1", *rows]), _text._read_regular
    monkeypatch.setattr(_text, "_HEAD", 2**10)
    for metric in "f1", "nodes":
        monkeypatch.setattr(_text, "_read_regular", lambda *a: regular(*a) or pytest.fail("slow"))
        with monkeypatch.context() as patch:
            patch.setattr(_text, "from_rows", functools.partial(short_only, _text.from_rows))
            quick = read(content, metric=metric, dataset="shop")
        monkeypatch.setattr(_text, "_read_regular", lambda *given: None)
        pd.testing.assert_frame_equal(
            quick.scores, read(content, metric=metric, dataset="shop").scores
        )
        assert quick.scores["dataset"].iloc[-1] == code.format(799)


def short_only(split, rows, file):
    rows = list(rows)
    assert len(rows) < 200
    return split(rows, file)
