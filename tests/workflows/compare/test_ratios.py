import numpy as np
import pytest

import deadheat as dh
from tests.workflows.compare.suites import FAST, TIMES, only, timings


def test_a_rope_that_exceeds_the_scores_is_refused_and_ratios_see_the_doubling():
    table = timings(1, [2] * 20)
    with pytest.raises(ValueError, match=r"exceeds every score.*relative=False"):
        dh.compare(table, **TIMES | {"rope": 0.05})
    kept = dh.compare(table, **TIMES | {"rope": 0.05, "relative": False})
    assert only(kept).decision == "equivalent"
    result = dh.compare(table, **TIMES)
    pair = only(result)
    assert (pair.decision, result.rope, result.relative) == ("worse", 0.05, True)
    assert pair.ratio_lower < pair.ratio == pytest.approx(2, rel=0.02)
    assert pair.ratio_upper == pytest.approx(np.exp(-pair.difference_lower))
    slowest, fastest = np.exp(-np.array(result.pair("new", "old").interval()))
    assert (
        f"times as slow ({fastest:.3g} to {slowest:.3g})" in result.report().split("typically")[1]
    )
    assert result.rope_flips().flips_above[0] == pytest.approx(1, abs=0.06)
    assert result == dh.compare(table, **TIMES | {"rope": 0.05, "relative": True})


def test_a_ratio_on_the_edge_of_the_rope_is_inside():
    old = np.linspace(0.9, 1.1, 20)
    result = dh.compare({"new": old * 1.05, "old": old}, rope=0.05, relative=True, **FAST)
    assert (only(result).decision, only(result).ties) == ("equivalent", 20)


@pytest.mark.parametrize(("level", "greater"), [(12, True), (-12, True), (40, False)])
def test_logarithms_and_times_do_not_look_like_percent(level, greater):
    x, y = np.random.default_rng(0).normal(level, 1, (2, 9))
    result = dh.compare({"x": x, "y": y}, rope=0.05, greater_is_better=greater, **FAST)
    assert result.warnings == ()
