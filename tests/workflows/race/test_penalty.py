import numpy as np
import pytest

from tests.workflows.race.test_race import noisy, run

pytestmark = pytest.mark.filterwarnings("error", r"ignore:1 of \d+ evaluations failed")


def test_a_penalty_scores_a_failure(tmp_path):
    table = noisy([1, 0, 3], 200, sd=0.1)
    table[2, ::10] = np.nan
    options = {"bounds": (-5, 5), "journal": tmp_path / "race.jsonl"}
    result = run(table, penalty=-5, **options)
    assert result.survivors == [2]
    assert result.history == run(np.nan_to_num(table, nan=-5), bounds=(-5, 5)).history
    assert [failure.instance for failure in result.failures[:2]] == [0, 10]
    assert run(table, penalty=-4, **options).scores[2, 0] == -4


def test_a_penalty_hides_no_fault():
    table = noisy([0, 1, 2], sd=0.1)
    table[0] = np.nan
    with pytest.warns(UserWarning, match="Every evaluation of 0 failed"):
        run(table, penalty=-1, bounds=(-1, 3))
    table[0, 1:] = 0
    with pytest.warns(UserWarning, match="a failure helps.*greater_is_better=False"):
        run(table, penalty=3, bounds=(-1, 3))
    with pytest.raises(RuntimeError, match="Every candidate failed"):
        run(table * np.nan, penalty=0)
    with pytest.raises(ValueError, match="Pass only one"):
        run(table, penalty=0, on_error="raise")
