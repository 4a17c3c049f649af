import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.cli import main

NAMES = pd.Index([f"day{k}" for k in range(200)], name="day")


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*flags):
        status = main(
            ["calibrate", "p.csv", "y.csv", "--outcomes", "--json", "--seed", "0", *flags]
        )
        printed = capsys.readouterr()
        return printed.err if status == 2 else json.loads(printed.out)

    return call


def test_infinite_ends_groups_and_mistyped_labels(run):
    rng = np.random.default_rng(0)
    ends = pd.DataFrame({"lower": [-np.inf, -1.5] * 100, "upper": [np.inf, 1.5] * 100}, NAMES)
    y = pd.Series(rng.normal(size=200), NAMES, name="y")
    about = pd.DataFrame({"shop": np.arange(200) % 20, "size": rng.random(200)}, NAMES)
    y.to_csv("y.csv")
    about[::-1].to_csv("f.csv")
    flags = "--levels", "0.05,0.95", "--features", "f.csv", "--groups", "shop"
    wanted = dh.calibrate_outcomes(
        ends, y, levels=[0.05, 0.95], features=about[["size"]], groups=about.shop
    )
    for table in ends, ends.replace({np.inf: "∞", -np.inf: "-Infinity"}):
        table.to_csv("p.csv")
        assert run(*flags)["pvalue"] == pytest.approx(wanted.pvalue)
    assert "no column of the --features" in run(*flags[:2], "--groups", "ward")
    for wrong in 1, 150:
        about.rename({name: name.upper() for name in NAMES[:wrong]}).to_csv("f.csv")
        assert "only features has 'DAY0'" in run(*flags)


@pytest.mark.parametrize("names", [["cat", "dog"], ["0", "1"]])
def test_classes(run, names):
    rng = np.random.default_rng(0)
    p = pd.Series(rng.random(200), NAMES)
    y = pd.Series(np.array(names)[1 * (rng.random(200) < p)], NAMES, name="kind")
    wanted = dh.calibrate_outcomes(p, y, classes=names)
    table = pd.DataFrame({names[1]: p, names[0]: 1 - p})
    y[::-1].to_csv("y.csv")
    named = [table, table[names[:1]], table[names[1:]]] if names[0] == "cat" else []
    for columns in table[names], p.rename("p"), *named:
        columns.to_csv("p.csv")
        assert run("--classes", ",".join(names))["crps"] == pytest.approx(wanted.brier)


@pytest.mark.parametrize("names", [["cat", "dog", "fox"], ["0", "1", "2"]])
def test_files_of_classes_as_people_save_them(run, names):
    rng = np.random.default_rng(0)
    p, y = pd.DataFrame(rng.dirichlet([2] * 3, 50), columns=list("abc")), rng.choice(names, 50)
    wanted, flags = (
        dh.calibrate_outcomes(p.values, y, classes=names),
        ("--classes", ",".join(names)),
    )
    p.to_csv("p.csv", index=False)
    for lines, end in (y, "\n"), (["kind", *y], "\n"), (["kind", *y], ",\n"):
        Path("y.csv").write_text(end.join(lines) + end)
        assert run(*flags)["crps"] == pytest.approx(wanted.brier)
    pd.DataFrame({"true": y, "predicted": y[::-1]}).to_csv("y.csv", index=False)
    assert "any of 'true', 'predicted' may hold" in run(*flags)
    assert run(*flags, "--exclude", "predicted")["crps"] == pytest.approx(wanted.brier)
    p.assign(c=np.nan).set_axis(["cat", "dog", "fox"], axis=1).to_csv("p.csv", index=False)
    assert "there are 3 classes" in run("--classes", "cat,dog,fox", "--exclude", "predicted")
