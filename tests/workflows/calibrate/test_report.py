import io

import numpy as np
import pandas as pd
import pytest

import deadheat as dh


@pytest.fixture(scope="module")
def result():
    rng = np.random.default_rng(0)
    samples = pd.DataFrame(rng.normal(0, 0.5, (12, 32)), [f"<b>_{k}" for k in range(12)])
    return dh.calibrate(samples, rng.normal(size=(12, 700)), rng=0)


@pytest.mark.parametrize(
    ("format", "name"), [("text", "<b>_"), ("markdown", r"\<b\>\_"), ("html", "&lt;b&gt;_")]
)
def test_reports_give_the_verdict_and_the_worst_input(result, format, name):
    text = result.report(format)
    assert "too narrow" in text
    assert f"{name}{result.worst[0]}" in text


def test_csv_holds_every_input(result):
    table = pd.read_csv(io.StringIO(result.report("csv")), index_col="input")
    pd.testing.assert_frame_equal(table, result.to_frame())


def test_save_follows_the_suffix(result, tmp_path):
    result.save(tmp_path / "report.tex")
    assert (tmp_path / "report.tex").read_text() == result.report("latex")
