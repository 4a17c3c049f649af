import io
import json

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.cli import main

ROPES = {"accuracy": 0.01, "seconds": "5%"}


@pytest.fixture
def file(tmp_path):
    rng = np.random.default_rng(0)
    kinds = {"big": (0.9, 80), "small": (0.8, 20), "lean": (0.9, 20)}
    rows = [
        (name, f"d{k}", score + rng.normal(0, 0.001), time * rng.uniform(0.99, 1.01))
        for k in range(10)
        for name, (score, time) in kinds.items()
    ]
    pd.DataFrame(rows, columns=["algorithm", "dataset", *ROPES]).to_csv(
        tmp_path / "s.csv", index=False
    )
    return tmp_path / "s.csv"


def test_each_metric_has_its_own_rope_and_direction(file):
    found = dh.compare_metrics(file, ROPES, rng=0)
    for metric, rope in ROPES.items():
        assert found.results[metric] == dh.compare(file, metric=metric, rope=rope, rng=0)
    assert found.pairs.agreement.tolist() == ["conflict", "partial", "partial"]
    assert "big is better on accuracy, but small on seconds." in str(found)
    assert pd.read_csv(io.StringIO(found.report("csv"))).metric.tolist() == sorted([*ROPES] * 3)
    turned = dh.compare_metrics(file, ROPES, greater_is_better={"seconds": True}, rng=0)
    assert turned.pairs.agreement[0] == "agree"


def test_pairs_line_up_whatever_their_order(file):
    table = pd.read_csv(file)
    read = {"accuracy": dh.read_results(table, metric="accuracy")}
    read["seconds"] = dh.read_results(table[::-1], metric="seconds")
    expected = dh.compare_metrics(file, ROPES, rng=0).pairs
    pd.testing.assert_frame_equal(dh.compare_metrics(read, ROPES, rng=0).pairs, expected)


@pytest.mark.parametrize(
    "ropes", [("0.01", "5%"), ("seconds=5%", "accuracy=0.01"), ("0.01", "seconds=5%")]
)
def test_the_command(file, ropes, capsys):
    flags = ["compare", str(file), "--metric=accuracy", "--metric=seconds", "--seed=0"]
    assert main(flags := flags + [f"--rope={rope}" for rope in ropes]) == 0
    out, text = capsys.readouterr().out, str(dh.compare_metrics(file, ROPES, rng=0))
    assert out == text
    assert main([*flags, "--full"]) == 0
    assert "rope 0.01, threshold" in (out := " ".join(capsys.readouterr().out.split()))
    assert "rope 5%, threshold" in out
    assert main([*flags, "--baseline=lean", "--require-not-worse=big", "--json"]) == 1
    results = json.loads(capsys.readouterr().out)["results"]
    assert [results[metric]["gates"][0]["passed"] for metric in ROPES] == [True, False]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("compare --rope=accuracy=0.01", "Add --rope seconds=VALUE"),
        ("compare --rope=1 --rope=2 --rope=3", "3 of --rope for 2 metrics"),
        ("compare --rope=0 --direction=secs=lower", "--direction names secs"),
        ("compare --rope=5%", "accuracy: On these scores a rope of 5%"),
        ("compare --rope=0 --normalize=rnage", "There is no file rnage"),
        ("read", "one metric at a time"),
    ],
)
def test_bad_flags(file, flags, words, capsys):
    assert main([*flags.split(), str(file), "--metric=accuracy", "--metric=seconds"]) == 2
    assert words in " ".join(capsys.readouterr().err.split())


def test_reference_scores_from_a_file(file, capsys):
    (ends := file.with_name("ends.csv")).write_text(
        "task,poor,good\n" + "".join(f"d{k},100,0\n" for k in range(10))
    )
    flags = "--metric=seconds", "--rope=0.05", f"--normalize={ends}", "--json"
    assert main(["compare", str(file), *flags]) == 0
    pair = json.loads(capsys.readouterr().out)["pairs"][0]
    assert pair["mean_difference"] == pytest.approx(-0.6, abs=0.01)


@pytest.mark.parametrize(
    ("encoding", "flags"), [("cp1252", []), ("utf-16", []), ("cp1250", ["--encoding=cp1250"])]
)
def test_reference_scores_as_a_spreadsheet_saves_them(encoding, flags, tmp_path, capsys):
    games = [f"Düne {k}" for k in range(8)]
    scores, ends = tmp_path / "scores.csv", tmp_path / "ends.csv"
    scores.write_text("game;a;b\n" + "".join(f"{g};3,5;1,5\n" for g in games), encoding)
    ends.write_text("game;random;human\n" + "".join(f"{g};0,5;8,5\n" for g in games), encoding)
    assert (
        main(
            [
                "compare",
                str(scores),
                "--rope=0",
                f"--normalize={ends}",
                "--json",
                "--higher-is-better",
                *flags,
            ]
        )
        == 0
    )
    assert json.loads(capsys.readouterr().out)["pairs"][0]["mean_difference"] == 0.25


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("task,good\nd0,1.5\n", "there are 2 columns, not 3"),
        ("task,poor,good\nd0,9,2\nd0,8,2\n", "line 3: 'd0' repeats"),
        ("task,poor,good\nd0,9,2\nd1,,2\n", "line 3: 'd1' repeats or lacks a score"),
    ],
)
def test_bad_reference_scores(content, words, file, capsys):
    (ends := file.with_name("ends.csv")).write_text(content)
    assert main(["compare", str(file), "--metric=seconds", "--rope=0", f"--normalize={ends}"]) == 2
    assert words in " ".join(capsys.readouterr().err.split())
