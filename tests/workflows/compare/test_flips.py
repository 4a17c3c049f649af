import numpy as np
import pytest

import deadheat as dh
from tests.workflows.compare.suites import FAST, suite


@pytest.mark.parametrize("test", ["signed-rank", "sign", "correlated-t", "hierarchical"])
def test_verdicts_flip_where_the_result_says(test):
    data = suite(3, 1, 10) if test == "correlated-t" else suite(3, datasets=20)
    flips = dh.compare(data, rope=0.01, test=test, **FAST).rope_flips()
    checked = 0
    for pair in flips.itertuples():
        sides = (
            (pair.flips_below, pair.decision_below, -1),
            (pair.flips_above, pair.decision_above, 1),
        )
        for rope, beyond, way in (side for side in sides if side[1]):
            margin = way * (0.15 if test == "hierarchical" else 0.002)
            for factor, decision in (1 - margin, pair.decision), (1 + margin, beyond):
                if way * (rope * factor - 0.01) > 0:
                    again = dh.compare(data, rope=rope * factor, test=test, **FAST)
                    assert again.pairs.decision[pair.Index] == decision
                    checked += 1
    assert checked >= 5


def test_the_nearest_flip_is_found_where_verdicts_are_not_monotone():
    lead = np.array([-0.01] * 30 + [0.025] * 14)
    scores = {"x": 0.5 + lead, "y": 0.5 + 0 * lead}
    flips = dh.compare(scores, rope=0.001, test="sign").rope_flips().iloc[0]
    assert (flips.decision, flips.decision_above, flips.decision_below) == (
        "worse",
        "equivalent",
        "",
    )
    assert flips.flips_above == pytest.approx(0.01, rel=0.002)


def test_identical_algorithms_flip_only_at_a_rope_of_zero():
    scores = np.linspace(0.5, 0.9, 20)
    result = dh.compare({"x": scores, "y": scores}, rope=0.01, **FAST)
    flips = result.rope_flips().iloc[0]
    assert (flips.flips_below, flips.decision_below, flips.decision_above) == (0, "undecided", "")
    assert result.ranking.p_best.tolist() == [0.5, 0.5]
