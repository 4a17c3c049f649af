import json
from pathlib import Path

import pandas as pd
import pytest

import deadheat as dh
from deadheat.cli import main

FILE = Path(__file__).resolve().parents[2] / "examples" / "customers.csv"


def screened(capsys, path, *flags):
    assert main(["screen", str(path), "--target", "left", "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)


def test_it_equals_the_function_however_the_file_is_saved(capsys, tmp_path):
    frame = pd.read_csv(FILE)
    wanted = dh.screen_features(frame.drop(columns="left"), frame.left)
    frame.to_csv(tmp_path / "local.csv", sep=";", decimal=",", encoding="utf-16", na_rep="NA")
    frame.to_parquet(tmp_path / "table.parquet")
    frame.to_excel(tmp_path / "book.xlsx", index=False)
    for path in FILE, *tmp_path.iterdir():
        found = screened(capsys, path)
        assert found["selected"] == ["age", "months", "plan", "complaints", "invoices"]
        assert found["pvalue"] == pytest.approx(wanted.pvalue)


def test_flags(capsys, tmp_path):
    flags = "--given", "months", "--exclude", "age", "--categorical", "complaints"
    found = screened(capsys, FILE, *flags, "--report", str(tmp_path / "all.csv"))
    assert found["selected"] == ["plan", "complaints"]
    assert pd.read_csv(tmp_path / "all.csv", index_col=0).test["complaints"] == "groups"
    assert main(["screen", str(FILE), "--target", "left"]) == 0
    assert "Selected 5 of 7 columns" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("left", "gone", "no column 'left'. With --target"),
        ("region", "plan", "2 columns are named 'plan'"),
        ("\n70,", "\nseventy,", "column 'age': 'seventy' is not a finite number"),
    ],
)
def test_bad_files(capsys, tmp_path, old, new, message):
    (tmp_path / "bad.csv").write_text(FILE.read_text().replace(old, new, 1))
    assert main(["screen", str(tmp_path / "bad.csv"), "--target", "left"]) == 2
    assert message in capsys.readouterr().err


def test_categories_that_look_alike_are_named(capsys, tmp_path):
    (tmp_path / "typed.csv").write_text(FILE.read_text().replace("basic", "Basic.", 1))
    assert (
        "'Basic.', 'basic' apart in 'plan'" in screened(capsys, tmp_path / "typed.csv")["notes"][0]
    )


def test_groups(capsys, tmp_path):
    frame = pd.read_csv(FILE)
    frame["shop"] = [f"{k % 12:0{2 + k % 2}}" for k in range(len(frame))]
    frame.to_csv(path := tmp_path / "shops.csv", index=False)
    wanted = dh.screen_features(frame.drop(columns=["left", "shop"]), frame.left, groups=frame.shop)
    assert screened(capsys, path, "--groups", "shop")["pvalue"] == pytest.approx(wanted.pvalue)
    for name, message in ("plan", "--groups has 3 groups"), ("left", "not the target"):
        assert main(["screen", str(path), "--target", "left", "--groups", name]) == 2
        assert message in capsys.readouterr().err
