import numpy as np
import pandas as pd
import pytest

from deadheat.tables import ReadError, _read_rows

RAGGED = [[1.5, 2.5, 3.5], [4.5, 5.5, np.nan]]
XY = ("x", "y")


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("1.5,2.5,3.5\n4.5,5.5", None),
        ("1.5 2.5  3.5\n4.5 5.5", None),
        ("Samples\n\n1,5;2,5;3,5\n4,5;5,5;n/a", None),
        ("# drawn twice\n1.5,2.5,3.5,\n4.5,5.5,", None),
        ("0,1,2\n1.5,2.5,3.5\n4.5,5.5,", None),
        (",0,1,2\n0,1.5,2.5,3.5\n1,4.5,5.5,", None),
        ("s1,s2,s3\n1.5,2.5,3.5\n4.5,5.5", None),
        ("x,1.5,2.5,3.5\ny,4.5,5.5", XY),
        (",0,1,2\nx,1.5,2.5,3.5\ny,4.5,5.5,", XY),
        ("input,samples\nx,1.5,2.5,3.5\ny,4.5,5.5", XY),
        (",input,a,b,c\n0,x,1.5,2.5,3.5\n1,y,4.5,5.5,\n2,Mean,3,4,3.5", XY),
        ("id,a,b,c\n17,1.5,2.5,3.5\n4,4.5,5.5,", ("17", "4")),
        ("[[1.5, 2.5, 3.5], [4.5, 5.5]]", None),
        ("[1.5, 2.5, 3.5]\n[4.5, 5.5]", None),
        ('{"input": "x", "v": [1.5, 2.5, 3.5]}\n{"input": "y", "v": [4.5, 5.5]}', XY),
    ],
)
def test_forms(content, labels, write):
    rows = _read_rows(write(content))
    np.testing.assert_array_equal(rows.values, RAGGED)
    assert rows.labels == labels


def test_whole_numbers_are_values(write):
    assert _read_rows(write("3,1,2\n1,2,3\n2,2,5")).values.tolist() == [
        [3, 1, 2],
        [1, 2, 3],
        [2, 2, 5],
    ]
    with pytest.raises(ReadError, match="header or the first input"):
        _read_rows(write("0,1,2\n1,2,3"))


@pytest.mark.parametrize("empty", ["x,n/a,n/a", "x,,", "x,-,-"])
def test_an_input_without_values_keeps_its_place(empty, write):
    for content in (f"input,a,b\n{empty}\ny,1.5,2.5", f"input,a,b\ny,1.5,2.5\n{empty}"):
        assert sorted(_read_rows(write(content)).labels) == ["x", "y"]


def test_an_unlabelled_row_of_empty_cells_is_noted(write):
    assert "line 2" in " ".join(_read_rows(write("1.5,2.5\n,\n3.5,4.5")).notes)


def test_a_spoilt_cell_is_placed(write):
    with pytest.raises(ReadError, match="line 2, column 'column 1'"):
        _read_rows(write("1.5,2.5\noops,3.5\n4.5,5.5"))
    with pytest.raises(ReadError, match="line 3, column 'column 40'"):
        _read_rows(write(("1.5," * 39 + "2.5\n") * 2 + "1.5," * 39 + "inf"))


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [None, range(30), [f"q{i}" for i in range(30)]])
def test_what_pandas_writes(header, index, write):
    values = np.random.default_rng(0).normal(size=(30, 150))
    content = pd.DataFrame(values, index).to_csv(header=header, index=index is not None)
    rows = _read_rows(write(content))
    np.testing.assert_array_equal(rows.values, values)
    assert rows.labels == (tuple(index) if isinstance(index, list) else None)


def test_other_formats(tmp_path):
    frame = pd.DataFrame(RAGGED, index=XY).rename(columns=str)
    frame.to_excel(tmp_path / "a.xlsx")
    frame.to_parquet(tmp_path / "a.parquet")
    for source in (frame, *tmp_path.iterdir()):
        rows = _read_rows(source)
        np.testing.assert_array_equal(rows.values, RAGGED)
        assert rows.labels == XY


def test_npy(tmp_path):
    np.save(tmp_path / "a.npy", RAGGED)
    values = _read_rows(tmp_path / "a.npy").values
    assert isinstance(values, np.memmap)
    np.testing.assert_array_equal(values, RAGGED)
    for i, array in enumerate([np.array([{}]), np.zeros((2, 2, 2)), np.array([["a"]])]):
        np.save(tmp_path / f"{i}.npy", array)
        with pytest.raises(ReadError, match=rf"{i}\.npy"):
            _read_rows(tmp_path / f"{i}.npy")


def test_columns_outside_the_series_of_draws(write):
    rows = _read_rows(write("x,draw,draw.1,draw.2,draw.3,draw.4,q95\n0.5,1.5,2.5,3.5,4.5,5.5,5.3"))
    assert rows.values.tolist() == [[1.5, 2.5, 3.5, 4.5, 5.5]]
    assert "'x', 'q95'" in rows.notes[0]
    assert _read_rows(write("a,b\n1.5,2.5"), exclude=["a"]).values.tolist() == [[2.5]]
