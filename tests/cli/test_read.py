import io
import json
from pathlib import Path

import pytest

from deadheat.cli import main
from deadheat.tables import read_results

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
        "toy_runtimes.csv --layout wide --lower-is-better",
        "hyperfine.json",
        "mlflow_nested.csv",
        "weka_false_positives.csv --metric False_positive_rate",
        "mixed_direction.csv --lower-is-better-for type=multiclass --keep constant",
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
            [
                data["direction"].split(",")[0],
                *map(data.get, ("scores", "folds", "paired", "timed", "folds_by_position")),
            ]
        )
    assert found[0] == found[1]


def test_no_input_is_replaced_even_behind_a_wildcard(tmp_path, capsys):
    (path := tmp_path / "a.csv").write_text("task,a,b\nx,0.1,0.2")
    assert main(["read", str(tmp_path / "*.csv"), "--output", str(path)]) == 2
    assert "would replace the input" in capsys.readouterr().err


def test_awkward_names_read_back_the_same(tmp_path):
    names = ["-O2", "=x", "Average", "a_seed1", "3.10", "NA"]
    source, clean = tmp_path / "a.json", tmp_path / "clean.csv"
    rows = [
        {"model": n, "task": t, "score": 5.5 + k}
        for k, n in enumerate(names)
        for t in ("01", "1", "# 2")
    ]
    source.write_text(json.dumps(rows))
    assert (
        main(["read", str(source), "--keep", "Average", "--lower-is-better", "-o", str(clean)]) == 0
    )
    back = read_results(clean)
    assert back.scores.equals(read_results(source, keep="Average").scores)
    assert (list(back.scores.algorithm.unique()), set(back.greater_is_better.values())) == (
        names,
        {False},
    )
    clean.write_text(clean.read_text().replace("deadheat 2", "deadheat 3"))
    with pytest.raises(ValueError, match=r"version 3\. Upgrade"):
        read_results(clean)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("command", [["read"], ["compare", "--rope", "1", "--backend", "numpy"]])
def test_on_a_terminal_the_user_picks_a_reading(command, monkeypatch, capsys):
    command = [*command, str(FILES / "toy_runtimes.csv")]
    assert main(command) == 2
    assert "1. --layout wide" in capsys.readouterr().err
    for typed, status in ("\n", 2), ("0\n1\n1\n", 0):
        monkeypatch.setattr("sys.stdin", Terminal(typed))
        monkeypatch.setattr("sys.stderr", said := Terminal())
        assert main(command) == status
    assert "next time, use --layout wide --lower-is-better\n" in said.getvalue()
    assert "lower is better" in " ".join(capsys.readouterr().out.split())
