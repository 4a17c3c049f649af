import pytest

from deadheat.workflows._programs import Request, race_programs

pytestmark = pytest.mark.lowest

ECHO = {"commands": ["echo {candidate}"], "candidates": ["3", "1", "2"], "runs": 40}


def test_python_races_programs_without_the_command(tmp_path):
    result = race_programs(Request(**ECHO, greater_is_better=False, rope="5%"))
    assert (result.race.survivors, result.to_dict()["winner"]) == (["1"], "1")
    result.save(tmp_path / "race.md")
    assert "no other candidate is better by more than 5%" in (tmp_path / "race.md").read_text()


def test_a_remedy_is_an_argument():
    with pytest.raises(ValueError, match="with greater_is_better=False or greater_is_better=True"):
        race_programs(Request(**ECHO))
