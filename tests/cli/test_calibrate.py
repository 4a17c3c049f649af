import json

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.cli import main


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, means = np.random.default_rng(0), 10.0 * np.arange(20)[:, None]
    x, y = rng.normal(means, size=(20, 32)), rng.normal(means, size=(20, 700))
    np.save("x.npy", x)
    np.save("y.npy", y)
    return x, y


@pytest.fixture
def run(capsys):
    return lambda line: (main(["calibrate", *line.split(), "--seed=3"]), *capsys.readouterr())


def labelled(values):
    return pd.DataFrame(values, [f"site {k}" for k in range(len(values))]).add_prefix("draw")


def test_json_is_the_library_result(data, run):
    status, out, _ = run("x.npy y.npy --json --distance gaps --alpha 0.05")
    expected = dh.calibrate(*data, distance="gaps", alpha=0.05, rng=3).to_dict()
    assert status == 0
    assert expected.items() <= json.loads(out).items()


def test_a_rejected_model_fails_the_gate_and_is_reported(data, run, tmp_path):
    np.savetxt("x.csv", data[0] + 1, delimiter=",")
    status, out, _ = run("x.csv y.npy --report a.html --report a.csv")
    assert status == 1
    assert "shifted up" in out
    assert "--seed 3" in " ".join(out.split())
    assert "shifted up" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert len(pd.read_csv("a.csv")) == 20


def test_rows_pair_by_label_and_may_be_ragged(data, run):
    data[0][4, 20:] = np.nan
    labelled(data[0]).to_csv("x.csv", sep=";", decimal=",", index_label="site")
    labelled(data[1])[::-1].to_csv("y.csv", index_label="site")
    status, out, _ = run("x.csv y.csv --json")
    found = json.loads(out)
    assert (status, found["labels"][4], found["n"][4]) == (0, "site 4", 20)
    assert any("1 of 20 rows" in note for note in found["notes"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x.npy absent.npy", "absent.npy"),
        ("x.npy few.csv", "has 20 rows and references has 19"),
        ("all.csv few.csv", "only all.csv has 'site 19'"),
        ("all.csv y.npy --report all.csv", "would replace the input"),
        ("x.npy y.npy --alpha 2", "alpha must be"),
    ],
)
def test_bad_input(data, run, line, message):
    labelled(data[0]).to_csv("all.csv", index_label="site")
    labelled(data[1][:19]).to_csv("few.csv", index_label="site")
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("prefix", ["draw", None])
def test_labels_and_summaries_are_no_draws(data, run, prefix):
    for name, values in zip("xy", data, strict=True):
        table = pd.DataFrame(values).add_prefix("draw")
        table = table.assign(mean=values.mean(axis=1), sd=values.std(axis=1))
        table.insert(0, "station", 1000 + 7 * np.arange(20))
        table[:: 1 if name == "x" else -1].to_csv(f"{name}.csv", index=False, header=bool(prefix))
    if not prefix:
        assert "--exclude 'column 34' --exclude 'column 35'" in run("x.csv y.csv")[2]
    status, out, _ = run("x.csv y.csv --json" + " --exclude column?3[45]" * (not prefix))
    found = json.loads(out)
    assert (status, found["labels"][1], found["n"][1]) == (0, "1007", 32)


@pytest.mark.parametrize("shuffled", "xy")
def test_an_index_in_order_pairs_with_a_shuffled_one(data, run, shuffled):
    for name, values in zip("xy", data, strict=True):
        pd.DataFrame(values)[:: -1 if name == shuffled else 1].to_csv(f"{name}.csv")
    assert run("x.csv y.csv")[0] == 0
