import json
from pathlib import Path

import pytest

from deadheat.cli import main

pytestmark = pytest.mark.lowest

FILES = Path(__file__).parents[1] / "tables" / "files"


def test_each_column_has_its_role(capsys):
    assert main(["read", str(FILES / "descriptor_column.csv")]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert "higher is better, by default" in out
    assert "data set Data" in out
    assert "skipped: descriptions Rare Perc scores keen and plain" in out


@pytest.mark.parametrize(
    "line",
    [
        "par10.arff",
        "toy_runtimes.csv",
        "hyperfine.json",
        "mlflow_nested.csv",
        "weka_false_positives.csv --metric False_positive_rate",
        "mixed_direction.csv --lower-is-better-for type=multiclass",
    ],
)
def test_the_clean_table_reads_back_the_same(line, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(FILES)
    clean, found = str(tmp_path / "clean.csv"), []
    for arguments in [*line.split(), "--output", clean], [clean]:
        assert main(["read", *arguments, "--json"]) == 0
        data = json.loads(capsys.readouterr().out)
        data["scores"]["dataset"] = [name or "data" for name in data["scores"]["dataset"]]
        found.append(
            [data["direction"].split(",")[0], *map(data.get, ("scores", "folds", "paired"))]
        )
    assert found[0] == found[1]


def test_no_input_is_replaced_even_behind_a_wildcard(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("task,a,b\nx,0.1,0.2")
    assert main(["read", str(tmp_path / "*.csv"), "--output", str(path)]) == 2
    assert "would replace the input" in capsys.readouterr().err
