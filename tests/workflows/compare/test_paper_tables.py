import json
import re
import shutil
import subprocess

import pandas as pd
import pytest

import deadheat as dh
from deadheat.cli import main
from tests.workflows.compare.suites import (
    wide,
)

NAMES = ["SVM&rbf_1%", "$a_1$ {x}", "模型-β", "\\end{tabular}"]


@pytest.mark.filterwarnings("ignore:No pair has more")
def test_the_table_of_scores_marks_the_best_and_the_rope(tmp_path):
    scores = pd.DataFrame({"x": [0.30, 0.5], "y": [0.31, 0.2], "z": [0.32, 0.2]}, ["p", "q"])
    dh.compare(scores, rope=0.01, greater_is_better=False).save_tables(tmp_path)
    text = (tmp_path / "scores.tex").read_text()
    assert "data set & y & x & z" in text
    assert r"p & \underline{0.310} & \textbf{0.300} & 0.320" in text
    assert r"q & \textbf{0.200} & 0.500 & \textbf{0.200}" in text


def test_the_command_writes_a_paper(tmp_path, capsys):
    wide([0, 0.004, 0.02, 0.05], NAMES).to_csv(source := tmp_path / "s.csv", index=False)
    flags = "--figures", tmp_path / "f", "--tables", tmp_path / "t", "--report", tmp_path / "r.tex"
    more = "--json", "--leaderboard", "--plan", *NAMES[:2], "--draws=500"
    assert main(["compare", str(source), "--rope=0.01", *map(str, flags), *more]) == 0
    data = json.loads(capsys.readouterr().out)
    assert data["leaderboard"][0]["algorithm"] == NAMES[3]
    assert f"{NAMES[3]} ranks first" in data["summary"]
    assert data["plans"][0]["n"] == 20
    assert b"/MediaBox [ 0 0 244.8 " in (tmp_path / "f" / "scatter.pdf").read_bytes()
    included = re.findall(r"IfFileExists\{(.*?)\}", (tmp_path / "r.tex").read_text("utf-8"))
    assert len(included) == len(list(tmp_path.glob("f/*.pdf"))) == 6
    assert all((tmp_path / name).exists() for name in included)
    if shutil.which("pdflatex"):
        inputs = "".join(rf"\input{{t/{name}}}" for name in ("scores", "leaderboard", "pairs"))
        start = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,booktabs}"
        (tmp_path / "p.tex").write_text(rf"{start}\begin{{document}}{inputs}\end{{document}}")
        for name in "rp":
            subprocess.run(["pdflatex", "-interaction=batchmode", name], cwd=tmp_path, check=True)


@pytest.mark.filterwarnings("ignore:Read 'd4' as a data set")
def test_no_table_replaces_an_input(tmp_path):
    rows = "".join(rf"d{k} & 0.{k}1 & 0.{k}5 \\ " for k in range(1, 8))
    page = rf"\begin{{tabular}}{{lrr}} data set & x & y \\ {rows} \end{{tabular}}"
    (source := tmp_path / "scores.tex").write_text(page)
    with pytest.raises(ValueError, match="would replace the input"):
        dh.compare(source).save_tables(tmp_path)
    with pytest.raises(ValueError, match="is not a folder"):
        dh.compare(source).save_figures(source)
    assert [path.read_text() for path in tmp_path.iterdir()] == [page]
