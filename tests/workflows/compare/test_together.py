"""The winners of many pairs hold together."""

import numpy as np
import pytest
from scipy import stats

import deadheat as dh
from benchmarks import verdict_cases as cases
from deadheat._methods import discoveries
from tests.workflows.compare.suites import long, suite, wide


def test_holms_steps_and_their_reach_equal_the_literal_ones():
    scores = np.random.default_rng(0).normal(3, 2, 40)

    def literal(rope):
        p = stats.norm.sf(scores - rope)
        adjusted = np.maximum.accumulate(np.sort(p) * np.arange(40, 0, -1))
        return adjusted[p.argsort().argsort()] <= 0.05

    assert discoveries.holm(stats.norm.sf(scores), 0.05, 40).tolist() == literal(0).tolist()
    wanted = np.arange(40) % 2 == 0
    reach = discoveries.holm_reach(lambda k, r: stats.norm.sf(scores[k] - r), 0.05, 20.0, wanted)
    for rope in np.linspace(0, 5, 60):
        assert (reach >= rope)[wanted].tolist() == literal(rope)[wanted].tolist()


@pytest.mark.parametrize("kind", cases.KINDS)
def test_equal_algorithms_seldom_have_a_winner(kind):
    rng = np.random.default_rng(0)
    tables = [cases.suite(rng, kind, np.zeros(12), 80) for _ in range(60)]
    assert sum(cases.winners(table, draws=500).any() for table in tables) <= 8
    assert sum(cases.winners(t, draws=500, simultaneous=False).any() for t in tables[:10]) >= 5


@pytest.mark.parametrize("kind", cases.SMOOTH)
@pytest.mark.parametrize("n", [10, 30])
def test_there_are_no_fewer_winners_than_by_wilcoxon_and_holm(kind, n):
    rng = np.random.default_rng(n)
    tables = [cases.suite(rng, kind, -np.linspace(0, 4, 5), n) for _ in range(8)]
    ours = sum((cases.winners(table, rope=0.1) > 0).sum() for table in tables)
    assert ours >= sum((cases.wilcoxon_holm(table, 0.1) > 0).sum() for table in tables) > 0


def _close_field(test):
    rng = np.random.default_rng(3)
    if test == "rank-sum":
        runs = {f"m{k}": rng.normal(0.7 + 0.007 * k, 0.02, 25) for k in range(5)}
        return long(runs, ("algorithm", "run"), "accuracy")
    if test == "correlated-t":
        return suite(8, 1, 10, step=0.002, seed=2)
    if test == "mean":
        return wide(np.arange(12) * 0.002, rows=200, noise=0.03)
    return suite(6, 16, step=0.004, seed=int(test == "hierarchical"))


@pytest.mark.parametrize(
    "test", ["signed-rank", "sign", "mean", "correlated-t", "rank-sum", "hierarchical"]
)
def test_only_wins_are_withheld_and_the_probabilities_stay(test):
    data, call = _close_field(test), {"rope": 0.001, "test": test, "rng": 0}
    joint, alone = (dh.compare(data, simultaneous=s, **call) for s in (True, False))
    many = joint.pairs.withheld == "many"
    assert 0 < many.sum() < alone.pairs.decision.isin(["better", "worse"]).sum()
    assert joint.pairs.decision.tolist() == alone.pairs.decision.mask(many, "undecided").tolist()
    assert joint.pairs.p_better.tolist() == alone.pairs.p_better.tolist()
    assert "could be luck among so many pairs" in joint.report()


@pytest.mark.parametrize("rule", ["shift", "largest"])
@pytest.mark.parametrize("test", ["signed-rank", "sign", "mean", "rank-sum"])
def test_flips_are_those_of_the_whole_comparison(test, rule):
    data = suite(4, 16, step=0.012) if test in ("signed-rank", "sign") else _close_field(test)
    data = data.iloc[:, ::3] if test == "mean" else data
    call = {"test": test, "rule": rule, "rng": 0}
    flips = dh.compare(data, rope=0.003, **call).rope_flips()
    for k, row in flips.iterrows():
        for rope, way, beyond in (
            (row.flips_below, -1, row.decision_below),
            (row.flips_above, 1, row.decision_above),
        ):
            if rope > 0:
                ropes = rope * (1 + way * np.array([-0.04, 0.04]))
                found = [dh.compare(data, rope=r, **call).pairs.decision[k] for r in ropes]
                assert found == [row.decision, beyond]


def test_a_plan_allows_for_the_other_pairs():
    scores = wide([0.004] + [0] * 9, noise=0.01)
    joint, alone = (dh.compare(scores, simultaneous=s, rng=0) for s in (True, False))
    chances = [each.plan("m0", "m1", 40, futures=300).curve.p_verdict[0] for each in (joint, alone)]
    assert chances[0] < chances[1] - 0.15
