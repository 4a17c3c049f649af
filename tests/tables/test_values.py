"""What names and values agree on is read, and the user outranks both."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from deadheat.tables import ReadError, read_results
from tests.tables.conftest import names, question

pytestmark = pytest.mark.lowest

BASE = np.array([0.61, 0.93, 0.72, 0.85, 0.66, 0.78, 0.90, 0.70])
WIDE = pd.DataFrame({"dataset": list("stuvwxyz"), "a": BASE, "b": (BASE - 0.03).round(2)})
NOISE = np.array([0.9, 0.4, 0.7, 0.5, 0.8, 0.9, 0.6, 0.3])


@pytest.mark.parametrize("name", ["Time-CNN", "SVM-Rank", "SD", "Diff", "Latency", "Size-Net"])
def test_a_column_is_judged_by_its_values(name):
    table = WIDE.assign(**{name: BASE - 0.051})
    assert question(read_results, table).choices[:2] == ({"exclude": name}, {"keep": name})
    assert names(read_results(table, keep=name)) == ["a", "b", name]
    assert names(read_results(WIDE.assign(**{name: NOISE * 99}))) == ["a", "b"]


@pytest.mark.parametrize(
    "extra",
    [
        {"fit_time": 60 * NOISE},
        {"a_std": BASE / 20},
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
    assert question(read_results, table).choices[0] == {"exclude": "load"}
    assert names(read_results(table, exclude="load")) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "how"), [("Sum", "sum"), ("Max", "max"), ("SD", "std"), ("Total", "mean")]
)
@pytest.mark.parametrize("shape", [lambda t: t, lambda t: t.melt("dataset", var_name="model")])
def test_a_row_is_judged_by_its_values(name, how, shape):
    def table(values):
        return shape(
            pd.concat([WIDE, pd.DataFrame([{"dataset": name, **values}])], ignore_index=True)
        )

    assert len(names(read_results(table(WIDE[["a", "b"]].agg(how).round(3))), "dataset")) == 8
    other = table({"a": 0.63, "b": 0.62})
    assert question(read_results, other).choices == ({"exclude": name}, {"keep": name})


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


def test_an_excluded_name_takes_no_row_that_only_mentions_it(read, cells):
    wide = "task,a,b,winner\nx,0.5,0.1,a\ny,0.2,0.6,b"
    long = "winner,model,task,f1\na,a,x,0.5\na,b,x,0.1\nb,a,y,0.2\nb,b,y,0.6"
    assert (
        cells(read(wide, exclude="a")) == cells(read(long, exclude="a")) == {"b x": 0.1, "b y": 0.6}
    )


def test_names_may_come_in_an_index():
    assert names(read_results(WIDE, columns=WIDE.columns[1:])) == ["a", "b"]


def test_wildcards_and_the_names_of_aeon(write, tmp_path):
    for name in "A_TESTFOLDS", "B_TESTFOLDS", "A_fittime", "B_fittime", "[x]":
        write("folds:,0,1\nx,0.5,0.6", f"{name}.csv")
    folds, times = (read_results(tmp_path / f"*_{end}.csv") for end in ("TESTFOLDS", "fittime"))
    assert names(folds) == names(times) == ["A", "B"]
    assert (folds.scores.algorithm[0], times.metrics) == ("A", {"x": "fittime"})
    assert names(read_results(tmp_path / "[x].csv", layout="per-algorithm")) == ["[x]"]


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


@pytest.mark.parametrize("name", ["é", "0.9 ± 0.1", "–", "−1", "x↑", "µs €", "ирис", "数据"])
def test_encodings_in_tiny_files(name, read):
    marked = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-32-be"]
    for encoding in marked + ["cp1252"] * (name not in ("ирис", "数据", "−1", "x↑")):
        assert names(read(f"task;a\n{name};1\n".encode(encoding)), "dataset") == [name]


def test_a_run_that_crashed_is_not_fast(read, cells):
    rows = "a,x,SAT,5.5\nb,x,TIMEOUT,60\na,y,crashed,0.1\nb,y,UNSAT,7"
    found = cells(read(f"solver,instance,status,time\n{rows}"))
    assert found == {"a x": 5.5, "b x": 60, "a y": None, "b y": 7}
    marked = "instance,a,b\nx,5.5,-1\ny,3.5,7"
    assert cells(read(marked, **question(read, marked).choices[0]))["b x"] is None


def test_a_first_row_without_numbers_is_no_row_of_units(read, cells):
    assert cells(read("note,model,task,f1\n,a,x,\n,b,x,0.5")) == {"a x": None, "b x": 0.5}


def test_a_column_of_truths_does_not_hide_the_times(read):
    content = "solver,instance,optimal,time\na,x,True,1.5\nb,x,False,9\na,y,False,9\nb,y,True,2"
    assert question(read, content).choices == ({"metric": "time"}, {"metric": "optimal"})
