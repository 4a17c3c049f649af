import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import deadheat as dh
from deadheat.cli import main
from tests.workflows.compare.suites import listed, opening, wide

SCORES = Path(__file__).resolve().parents[3] / "examples" / "scores.csv"


def screen(data, **settings):
    return " ".join(str(dh.compare(data, **{"rope": 0.01, "rng": 0, **settings})).split())


def test_the_first_screen_gives_the_answer():
    scores = wide([0, 0.05, 0.052, 0.042], noise=[0.003, 0.003, 0.001, 0.004])
    assert opening(scores) == (
        "m2 ranks first of 4 over 20 data sets. At a rope of 0.01, it is better than m0; better "
        "than or equivalent to m3; practically equivalent to m1."
    )
    assert re.search(r"data sets, the chance of a verdict on m2 against m3 is \w", screen(scores))
    assert "0.01, the baseline m0 is worse than m2, m1 and m3." in opening(scores, baseline="m0")
    assert "m0 and m1 share first place" in opening(scores[["m0"]].assign(m1=scores.m0))


@pytest.mark.filterwarnings("ignore:The verdict on")
def test_the_first_screen_owns_up_to_a_withheld_verdict():
    scores = wide([0, 0.05], rows=60)
    text = screen(scores.assign(m1=scores.m1[:25]))
    assert "25 undecided (failures)" in text
    assert "Failed runs leave m0 against m1 open" in text
    scores.loc[:11, "m1"] -= 0.55
    text = screen(scores, rope=0)
    assert f"m1 {scores.m1.mean():.3f} leader m0 {scores.m0.mean():.3f}" in text
    assert "the mean does not bear out the typical difference" in text


def test_the_demo_fits_in_24_lines(capsys):
    assert main(["compare", str(SCORES), "--rope=0.01", "--seed=0"]) == 0
    assert len(capsys.readouterr().out.splitlines()) <= 24


@pytest.mark.filterwarnings("ignore:The verdict")
@pytest.mark.parametrize(("algorithms", "groups"), [(2, 2), (30, 4), (60, 25), (200, 1)])
def test_any_suite_fits_in_40_lines(algorithms, groups):
    names = [f"an-organisation/a-model-with-a-long-name-{k}" for k in range(algorithms)]
    table = listed(wide(np.arange(algorithms) / 200, names, rows=50, noise=0.02))
    table = table.assign(kind=table.dataset % groups, host="one").drop(index=[3, 11])
    result = dh.compare(table, rope=0.01, draws=1000, rng=0)
    assert len(str(result).splitlines()) <= 40
    assert result.table().algorithm[0] in str(result)


def test_the_terminal_report_imports_nothing_heavy():
    code = (
        "import sys; from deadheat.cli import main; main(sys.argv[1:]); "
        "assert not {'scipy.stats', 'matplotlib', 'numba'} & set(sys.modules)"
    )
    flags = "compare", SCORES, "--rope=0.01", "--backend=numpy", "--full"
    done = subprocess.run([sys.executable, "-c", code, *flags], capture_output=True, check=True)
    assert b"The ropes at which verdicts flip" in done.stdout
