import inspect
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import deadheat as dh
from deadheat.cli import _compare, _reading, main

pytestmark = pytest.mark.lowest

SCORES = Path(__file__).resolve().parents[2] / "examples" / "scores.csv"


@pytest.fixture
def command(capsys):
    def run(*flags, file=SCORES):
        status = main(["compare", str(file), "--rope", "0.01", "--draws", "2000", *map(str, flags)])
        return status, *capsys.readouterr()

    return run


def test_the_published_table(shared_data, expected, capsys):
    flags = "--rope 1 --rule largest --no-simultaneous --seed 0 --full"
    assert main(["compare", str(shared_data / "uci54.csv"), *flags.split()]) == 0
    out, err = capsys.readouterr()
    rows = re.findall(r"(?m)^(\w+) +(\w+) +54 +([\d.]+) +([\d.]+) +([\d.]+) ", out)
    entry = expected["uci54"]["signed_rank"]
    assert ([f"{a},{b}" for a, b, *_ in rows], err) == (list(entry["pairs"]), "")
    for (_, _, *shown), p in zip(rows, entry["pairs"].values(), strict=True):
        assert list(map(float, shown)) == pytest.approx(p, abs=entry["tolerance"])


def test_text_and_reports_are_those_of_the_library(command, tmp_path):
    result = dh.compare(SCORES, rope=0.01, draws=2000, rng=3)
    reports = ["--report", tmp_path / "r.md", "--report", tmp_path / "r.tex"]
    assert command("--seed", 3, *reports) == (0, str(result), "")
    assert (tmp_path / "r.md").read_text("utf-8") == result.report()
    assert (tmp_path / "r.tex").read_text("utf-8") == result.report("latex")
    assert "svm is better than bayes" in command("--full")[1]


def test_json_and_the_seed_that_was_drawn(command):
    first = json.loads(command("--json")[1])
    keys = {"a", "b", "n", "p_better", "p_equivalent", "p_worse", "decision", "flips_above"}
    assert (first["schema"], len(first["pairs"])) == (1, 10)
    assert keys <= set(first["pairs"][0])
    assert json.loads(command("--json", "--seed", first["seed"])[1]) == first


@pytest.mark.parametrize(("flags", "status"), [((), 0), (("--lower-is-better",), 1)])
def test_the_gate_sets_the_exit_status(command, flags, status):
    gate = ("--baseline", "bayes", "--require-not-worse", "svm", "--seed", 0, *flags)
    found, out, _ = command(*gate)
    assert (found, "Gate failed" in out) == (status, status == 1)
    found, out, _ = command(*gate, "--json")
    assert (found, json.loads(out)["gates"][0]["passed"]) == (status, status == 0)


def test_an_unknown_metric_is_a_question(command, tmp_path):
    pd.read_csv(SCORES).rename(columns={"accuracy": "zest"}).to_csv(tmp_path / "s.csv", index=False)
    status, out, err = command(file=tmp_path / "s.csv")
    assert (status, out, "'zest' is not known" in err, "2. --lower-is-better" in err) == (
        2,
        "",
        True,
        True,
    )
    status, out, err = command("--higher-is-better", "--full", file=tmp_path / "s.csv")
    assert (status, err, "Layout: long, with svm" in " ".join(out.split())) == (0, "", True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--rope -1", "from 0 up"),
        ("--rope nan", "from 0 up"),
        ("--rope 1%", "For points pass --rope 0.01. For ratios add --relative."),
        ("--rope 1,5", "own unit"),
        ("--missing none", "omit, worst, common or a finite number"),
        ("--each", "Add --require-not-worse"),
        ("--seed -1", "whole number"),
        ("--threshold 95", "threshold must be"),
        ("--workers 0", "workers must be"),
        ("--folds 1", "folds must be"),
        ("--baseline nope", "svm, forest"),
        ("--metric nope", "accuracy"),
        ("--require-not-worse svm", "needs --baseline"),
        ("--require-not-worse svm --baseline svm", "names the baseline"),
        ("--require-not-worse nope --baseline svm", "svm, forest"),
        ("--report r.pdf", "End it in"),
    ],
)
def test_bad_input_gives_status_2(command, flags, message):
    status, out, err = command(*flags.split())
    assert (status, out, message in err, "Traceback" in err) == (2, "", True, False)


def test_a_report_never_replaces_its_input(command, tmp_path):
    (path := tmp_path / "s.csv").write_bytes(SCORES.read_bytes())
    assert command("--report", path, file=path)[0] == 2
    with pytest.raises(ValueError, match="replace the input"):
        dh.compare(path, draws=100).save(path)
    assert path.read_bytes() == SCORES.read_bytes()


def test_every_argument_has_a_flag():
    def keywords(function):
        parameters = inspect.signature(function).parameters.values()
        return {p.name for p in parameters if p.kind is p.KEYWORD_ONLY}

    assert {*_reading._READING, *_reading._REPEATED, "greater_is_better"} == keywords(
        dh.read_results
    )
    own = "rope", "missing", "greater_is_better", "normalize", "cluster", "rng", "progress"
    assert {*_compare._COMPARING, *own} == keywords(dh.compare)


def test_the_command_offers_every_test():
    from deadheat.workflows._compare._tests import TESTS

    assert tuple(TESTS) == _compare._TESTS


def test_a_remedy_is_a_flag_for_the_command_and_an_argument_for_python(tmp_path, capsys):
    path = tmp_path / "scores.csv"
    path.write_text("algorithm,run,score\na,1,0.1\na,2,0.2\nb,1,0.3\nb,2,0.5\n")
    assert main(["compare", str(path), "--rope", "0.01"]) == 2
    assert "--rho 0 for independent runs" in capsys.readouterr().err
    with pytest.raises(ValueError, match="rho=0 for independent runs") as raised:
        dh.compare(path)
    assert "--" not in str(raised.value)
