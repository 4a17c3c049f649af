import numpy as np
import pytest

import deadheat as dh
from tests.workflows.compare.suites import FAST, P, only, suite

pytestmark = pytest.mark.lowest


def solvers(failures):
    steady = np.linspace(5, 48, 40)
    return {"fragile": np.where(np.arange(40) < 40 - failures, 0.7 * steady, np.nan), "old": steady}


SOLVERS = {"greater_is_better": False, "baseline": "old", "rope": 0.5, **FAST}


@pytest.mark.filterwarnings("ignore:The verdict on")
@pytest.mark.parametrize("test", ["signed-rank", "sign"])
def test_a_pair_uses_the_folds_that_both_have(test):
    data = suite()
    data.loc[np.random.default_rng(1).random(len(data)) < 0.3, "accuracy"] = np.nan
    data = data[~((data.algorithm == "m1") & data.dataset.isin(["d0", "d5"]))]
    result = dh.compare(data, rope=0.01, test=test, simultaneous=False, **FAST)
    wide = data.pivot(index=["dataset", "fold"], columns="algorithm", values="accuracy")
    for pair in result.pairs.itertuples():
        both = wide[[pair.a, pair.b]]
        means = both.dropna().groupby("dataset").mean()
        if test == "sign":
            direct = dh.sign_test(means[pair.a], means[pair.b], rope=0.01)
        else:
            direct = dh.signed_rank_test(means[pair.a], means[pair.b], rope=0.01, **FAST)
        assert [getattr(pair, p) for p in P] == pytest.approx([getattr(direct, p) for p in P])
        assert (pair.n, pair.datasets_left_out) == (len(means), 12 - len(means))
        assert pair.folds_left_out == (both.loc[means.index].count(axis=1) == 1).sum()
        assert pair.decision == ("undecided" if pair.withheld == "failures" else direct.decision())
        assert pair.prior_dependent == (direct.decision(robust=False) != direct.decision())
    assert any(note.startswith("A full table would have 230") for note in result.notes)


def test_a_pair_with_nothing_in_common_is_reported():
    data = suite(3, datasets=20)
    early = data.dataset.isin([f"d{k}" for k in range(10)])
    data = data[~((data.algorithm == "m0") & early) & ~((data.algorithm == "m1") & ~early)]
    with pytest.warns(UserWarning, match="Too few scores in common to test 1 pair"):
        result = dh.compare(data, rope=0.01, **FAST)
    assert sorted(result.pairs.n) == [0, 10, 10]
    assert result.pairs.p_better.isna().tolist() == (result.pairs.n == 0).tolist()
    assert "not tested" in result.report("html")


@pytest.mark.parametrize("test", ["signed-rank", "sign"])
def test_a_solver_that_mostly_times_out_neither_wins_nor_passes(test):
    with pytest.warns(UserWarning, match="counting failed runs as losses would undo it"):
        result = dh.compare(solvers(28), test=test, **SOLVERS)
    pair, found = only(result), result.gate("fragile", each=False)
    assert (pair.decision, pair.withheld, pair.p_better > 0.99) == ("undecided", "failures", True)
    assert (found, len(found.failed_on)) == ("fail", 28)
    few = dh.compare(solvers(2), test=test, **SOLVERS)
    assert (only(few).decision, few.not_worse("fragile", each=False)) == ("better", True)
    assert len(few.gate("fragile", each=True).failed_on) == 2


def test_the_losers_failures_withhold_nothing_and_an_equivalence_needs_most_runs():
    scores = solvers(28)
    result = dh.compare(scores, **SOLVERS | {"greater_is_better": True})
    assert only(result).decision == "worse"
    with pytest.warns(UserWarning, match="failed runs"):
        result = dh.compare(scores | {"fragile": scores["fragile"] / 0.7}, **SOLVERS)
    assert only(result).withheld == "failures"


@pytest.mark.parametrize(("missing", "score"), [("worst", 48), (600, 600)])
def test_failed_runs_can_be_given_a_score(missing, score):
    scores = solvers(28)
    filled = scores | {"fragile": np.nan_to_num(scores["fragile"], nan=score)}
    result = dh.compare(scores, missing=missing, **SOLVERS)
    assert only(result)[P].tolist() == only(dh.compare(filled, **SOLVERS))[P].tolist()
    assert (only(result).decision, only(result).n) == ("worse", 40)
    assert f"score {score}." in result.notes[-1]


def test_a_score_for_failures_that_is_a_reward_is_refused():
    with pytest.raises(ValueError, match="a failed run would beat 52 real scores"):
        dh.compare(solvers(28), missing=0, **SOLVERS)
