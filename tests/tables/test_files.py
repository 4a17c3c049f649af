"""A file as people save or type it gives the same scores as a clean one."""

import gzip
import io
import json
import os

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadheat.tables import ReadError, _errors, _open, read_results

pytestmark = pytest.mark.lowest

CLEAN = "dataset,svm,knn\ncafé,0.953,0.96\nwine,0.61,0.575\n"
SCORES = {"svm café": 0.953, "knn café": 0.96, "svm wine": 0.61, "knn wine": 0.575}
FRAME = pd.read_csv(io.StringIO(CLEAN))
LONG = FRAME.melt("dataset", var_name="algorithm", value_name="score")
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": 'dataset,svm,knn\ncafé,"0,953" ,"0,96"\nwine, "0,61","0,575"',
    "tabs": EUROPEAN.replace(";", "\t"),
    "aligned": "dataset   svm    knn\n café  0.953   0.96 \n wine  0.61   0.575\n",
    "markdown": "```\n| dataset | svm | knn |\n|---|--:|:-:|\n| café | 0.953 | **0.96** |\n"
    "| wine | 0.61 | 0.575 |\n```",
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "cp1252")},
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "sep line": "sep=;\n" + EUROPEAN,
    "title": "Accuracy, all runs, 2024\n\n" + CLEAN,
    "title with commas above semicolons": "Accuracy, by set, in May\n" + EUROPEAN,
    "padded title": "Accuracy,,\n,,\n" + CLEAN,
    "details": "Exported by,lab\nRows,2\n\n" + CLEAN,
    "comments": "# seed 1, 2\n" + CLEAN.replace("wine", "# second batch\nwine"),
    "units": CLEAN.replace("café", ",(acc),(acc)\ncafé"),
    "a stray null": CLEAN.replace("wine", "wi\0ne"),
    "no units": CLEAN.replace("café", ",-,-\ncafé"),
    "a pivot table": CLEAN.replace("dataset", "Sum of f1,Column Labels,\nRow Labels"),
    "blank rows": CLEAN.replace("\n", "\n \n,,\n"),
    "spaces": CLEAN.replace(",", " ,\xa0"),
    "like a music file": "ID3 and others\n\n" + CLEAN,
    "header case": CLEAN.replace("dataset", "Data Set"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "header again": CLEAN.replace("wine", "dataset,svm,knn\nwine"),
    "footer": CLEAN + "\nSource: our runs,,\n",
    "average": CLEAN + "Average,0.78,0.77\nAvg. rank,1.5,1.5\nW/T/L,1/0/1,-\nMax,0.953,0.96\n",
    "average first": CLEAN.replace("café", "Mean accuracy,0.78,0.77\ncafé"),
    "R row names": '"svm","knn"\n"café",0.953,0.96\n"wine",0.61,0.575\n',
    "spreads": "dataset,svm,knn\ncafé,0.953 ± 0.01,0.96+/-0.1\nwine,0.61 (2),0.575 [n=3]\n",
    "full-width digits": CLEAN.replace("0.953", "０．９５３"),
    "one percentage": CLEAN.replace("0.953", "95.3%"),
    "ids and times": "id,dataset,n,svm,svm_std,Time (s),knn\n"
    "7,café,150,0.953,0.1,15.5,0.96\n9,wine,178,0.61,0.2,7.5,0.575\n",
    "average column": "dataset,svm,knn,Mean\ncafé,0.953,0.96,0.957\nwine,0.61,0.575,0.593\n",
    **{o: FRAME.to_json(orient=o) for o in ("records", "columns", "index", "split", "table")},
    "json lines": LONG.to_json(orient="records", lines=True),
    "json by algorithm": FRAME.set_index("dataset").to_json(),
    "json columns": json.dumps(FRAME.to_dict("list")),
    "json wrapped": json.dumps({"version": 1, "runs": LONG.to_dict("records")}),
    "json rows": json.dumps([list(FRAME), *FRAME.to_numpy().tolist()]),
}


@pytest.mark.parametrize("name", SAME)
def test_same_as_clean(name, read, cells):
    assert cells(read(SAME[name])) == SCORES


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cp1252", "Windows-1252"),
        ("title", "1 line above"),
        ("footer", "Source: our runs"),
        ("average", "'Average', 'Avg. rank', 'W/T/L', 'Max'"),
        ("spreads", "only the first number"),
        ("decimal commas", "decimal mark"),
        ("one percentage", "fractions"),
        ("ids and times", "'id', 'n'"),
        ("ids and times", "Time (s)"),
        ("average column", "'Mean'"),
    ],
)
def test_what_is_skipped_or_interpreted_is_noted(name, words, read):
    assert words in " ".join(read(SAME[name]).notes)


@pytest.mark.parametrize(
    ("cell", "value"),
    [("93.1%", 93.1), ("93.1 ± 0.2 %", 93.1), ("−1.5e-3", -0.0015), ("1,234.5", 1234.5),
     ("1.234,5", 1234.5), ("1\xa0234,5", 1234.5), ("93.1(2)", 93.1), ("93.1*", 93.1),
     ("$93.1 \\pm 0.2$", 93.1), ("n/a", None), ("—", None), ("#DIV/0!", None), ("", None),
     ("failed (oom)", None), ("?", None), ("NaN", None)],
)  # fmt: skip
def test_cells(cell, value, read, cells):
    assert cells(read(f"dataset;a;b\nx;{cell};80\ny;70;60\n", columns="a,b"))["a x"] == value


@pytest.mark.parametrize("cell", ["about 0.9", "0.9a", "1_0", "<0.01", "0.9²"])
def test_a_spoilt_cell_is_placed(cell, read):
    with pytest.raises(ReadError, match=r"scores\.csv, line 6, column 'knn': .* not a finite"):
        read(f'Title\n\ndataset,svm,knn\n"two\nlines",0.9,0.8\nwine,0.6,{cell}\n')


def test_a_comma_that_may_separate_thousands(read, cells):
    content = "dataset;a;b\nx;1,234;2,345\n"
    with pytest.raises(ReadError, match="decimal=','"):
        read(content)
    assert cells(read(content, decimal=",")) == {"a x": 1.234, "b x": 2.345}
    assert cells(read(content, decimal=".")) == {"a x": 1234, "b x": 2345}
    assert cells(read("dataset;a;b\nx;1,234;2,5\n")) == {"a x": 1.234, "b x": 2.5}
    assert cells(read("dataset;a;b\nx;1.234;987\n", decimal=",")) == {"a x": 1234, "b x": 987}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("dataset,a,b\nx,infeasible,unknown\ny,0.1,0.2\nz,0.3,0.4", "line 2.*'infeasible'"),
        ("dataset,a,b\n", "line 1: there is a header but no rows"),
        ("iris,0.9,0.8\nwine,0.7,0.6\n", "no header"),
        (
            "algorithm,dataset,score\na,x,0,95\nb,y,0,93\n",
            "line 2: this row has 4 cells, but the header has 3",
        ),
        (CLEAN + "iris,0.5\n", "line 4: this row has 2 cells, but the header has 3"),
        (CLEAN + '"iris,0.5,0.4\nzoo,0.3,0.2\n', "line 4: a quote is not closed"),
        (CLEAN + ",0.78,0.77\n", "line 4: the data set has no name"),
        (CLEAN.replace("knn", "svm"), "2 columns are named 'svm'"),
        ("dataset;a;b\nx;1.234;987,5\n", "or separate thousands"),
        ("dataset,a,b\nx,0.5%,0.4\n", "percent sign"),
        ('{"a": {"x": 1, "x": 2}}', "'x' is twice"),
        ('// exported\n{"a": 0.5}', "line 1: .*it has no comments"),
        ('{"a": 0.5}\n\n{"a": }', "line 3: this is not valid JSON"),
        ('{"dataset": "x", "a": 0.5}\n\n{"dataset": "y", "a": "no"}', "row 2, column 'a'"),
        ("[" * 100_000, "nested too deeply"),
        (b"\x80\x04\x95\x01\x02", "not a text file"),
        (b"\xd0\xcf\x11\xe0", r"\.xls"),
        (b"PK\x03\x04", "not a readable workbook"),
        (b"PAR1", "not a readable Parquet"),
        (b"\x1f\x8b\x08", "not a readable gzip"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals(content, message, read):
    with pytest.raises(ReadError, match=message):
        read(content)


def test_encoding(read, cells):
    content = CLEAN.replace("café", "ирис").encode("cp1251")
    assert cells(read(content, encoding="cp1251"))["svm ирис"] == 0.953
    with pytest.raises(ReadError, match=r"line 2.*encoding="):
        read(content, encoding="utf-8")
    with pytest.raises(ReadError, match="unknown"):
        read(content, encoding="runes")


def test_paths(tmp_path):
    for source, message in [(tmp_path, "folder"), (tmp_path / "no.csv", "Check the path")]:
        with pytest.raises(ReadError, match=message):
            read_results(source)
    with pytest.raises(ReadError, match="not fetched"):
        read_results((tmp_path / "scores.csv").as_uri())


def test_standard_input(monkeypatch, cells):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(EUROPEAN.encode("utf-16"))))
    results = read_results("-")
    assert (cells(results), results.sources) == (SCORES, ("standard input",))


@pytest.mark.parametrize(
    "frame",
    [FRAME, FRAME.set_index("dataset"), FRAME.set_index("dataset").rename_axis(None), LONG[::-1],
     LONG.set_index(["algorithm", "dataset"]), LONG.convert_dtypes(), LONG.iloc[[2, 0, 3, 1]],
     LONG.astype({"algorithm": "category"})],
)  # fmt: skip
def test_frames_parquet_and_excel(frame, tmp_path, cells):
    before = frame.copy()
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx")  # Merges the cells of a repeated index.
    frame.to_csv(tmp_path / "a.csv")
    for source in (frame, *tmp_path.iterdir()):
        assert cells(read_results(source)) == SCORES
    pd.testing.assert_frame_equal(frame, before)


def test_workbook(tmp_path, cells):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Accuracy")
    for row in (["Title"], [], ["dataset", "a", "b"], ["x", 0.931, "92,5%"], ["y", 1.234, "n/a"]):
        sheet.append(row)
    sheet["B4"].number_format = "0.0%"
    book.save(path)
    assert cells(read_results(path)) == {"a x": 93.1, "b x": 92.5, "a y": 1.234, "b y": None}
    book.copy_worksheet(sheet)["C4"] = "oops 0.9"
    book.save(path)
    with pytest.raises(ReadError, match=r"(?s)sheet='Accuracy'.*sheet='Accuracy Copy'.*oops"):
        read_results(path)
    with pytest.raises(ReadError, match="row 4, column 'b'"):
        read_results(path, sheet="accuracy copy")


def test_limits(write, monkeypatch):
    path = write("")
    os.truncate(path, _errors.MAX_BYTES + 1)
    with pytest.raises(ReadError, match="512 MB"):
        read_results(path)
    with pytest.raises(ReadError, match="25,000,000"):
        read_results(write("a" + ",b" * 6000 + "\n" + "a,1\n" * 6000))
    monkeypatch.setattr(_open, "MAX_BYTES", 10_000)
    with pytest.raises(ReadError, match="above the limit"):
        read_results(write(gzip.compress(b"0" * 20_000)))


WORDS = ["", "dataset", "model", "fold", "metric", "score", "id", "Mean", "x", "y", "0", "1", "2",
         "0.5", "1,234", "9%", "n/a", '"', "# a", "[0.1 0.2]", "seed", "time"]  # fmt: skip


@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=4), max_size=5))
def test_any_table_is_read_or_refused(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("\n".join(map(";".join, rows)))
    try:
        scores = read_results(path).scores
    except ReadError as error:
        scores, message = None, str(error)
    if scores is None:
        assert message.startswith(str(path))
    else:
        assert not scores.duplicated(["algorithm", "dataset", "run", "fold"]).any()
