import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.workflows.compare.suites import opening, wide

SCORES = Path(__file__).resolve().parents[3] / "examples" / "scores.csv"


def test_the_first_screen_gives_the_answer():
    scores = wide([0, 0.05, 0.052, 0.042], noise=[0.003, 0.003, 0.001, 0.004])
    lead = (scores.m2 - scores.m1).mean()
    text = opening(scores)
    assert text.startswith("Over 20 data sets (higher is better), m2 ranks first of 4, and on")
    assert f"leads m1 by {lead:.3g} (" in text
    assert "told from m3; it is practically equivalent to m1; it is better than m0." in text
    assert re.search(
        r"more data sets, the chance of a verdict on m2 against m3 is \w+ \d+%.$", text
    )
    assert "0.01, the baseline m0 is worse than m2, m1 and m3." in opening(scores, baseline="m0")
    assert "m0 and m1 share first place" in opening(scores[["m0"]].assign(m1=scores.m0))


@pytest.mark.filterwarnings("ignore:The verdict on")
def test_the_first_screen_owns_up_to_a_withheld_verdict():
    scores = wide([0, 0.05], rows=60)
    assert "Failed runs leave m0 against m1 open" in opening(scores.assign(m1=scores.m1[:25]))
    scores.loc[:11, "m1"] -= 0.55
    text = opening(scores, rope=0)
    assert "m1 ranks first" in text
    assert "but on average m0 leads by" in text
    assert "the typical and the mean difference disagree" in text


def test_the_terminal_report_imports_nothing_heavy():
    code = (
        "import sys; from deadheat.cli import main; main(sys.argv[1:]); "
        "assert not {'scipy.stats', 'matplotlib', 'numba'} & set(sys.modules)"
    )
    flags = "compare", SCORES, "--rope=0.01", "--backend=numpy"
    done = subprocess.run([sys.executable, "-c", code, *flags], capture_output=True, check=True)
    assert b"The ropes at which verdicts flip" in done.stdout
