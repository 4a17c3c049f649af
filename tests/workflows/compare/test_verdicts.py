import json
import pickle

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.workflows._compare import _run
from tests.workflows.compare.suites import (
    FAST,
    P,
    row,
    suite,
)

pytestmark = pytest.mark.lowest


@pytest.mark.parametrize("test", ["signed-rank", "sign"])
def test_the_published_pairs(shared_data, expected, test):
    result = dh.compare(shared_data / "uci54.csv", rope=1, test=test, rule="largest", rng=0)
    entry = expected["uci54"][test.replace("-", "_")]
    order = [f"{a},{b}" for a, b in zip(result.pairs.a, result.pairs.b, strict=True)]
    assert order == list(expected["uci54"]["signed_rank"]["pairs"])
    for pair, p in entry["pairs"].items():
        assert row(result, *pair.split(",")) == pytest.approx(p, abs=entry["tolerance"])


def test_the_hierarchical_test_gets_the_folds_and_their_overlap(shared_data, uci54_folds):
    result = dh.compare(
        shared_data / "uci54.csv", rope=1, test="hierarchical", baseline="nbc", rng=0
    )
    direct = dh.hierarchical_test(uci54_folds["j48"], uci54_folds["nbc"], folds=10, rope=1, rng=0)
    assert row(result, "j48", "nbc") == pytest.approx([getattr(direct, p) for p in P])
    assert (result.rho, result.draws) == (0.1, direct.draws)


def test_poor_chains_are_reported_by_pair():
    with pytest.warns(dh.ConvergenceWarning, match="m0 against m1") as caught:
        result = dh.compare(suite(2), rope=0.01, test="hierarchical", draws=64, rng=0)
    assert (len(caught), "The chains mixed poorly" in result.report()) == (1, True)


@pytest.mark.parametrize(("name", "files"), [("aeon", "aeon/*"), ("amlb_small", "amlb_small.csv")])
def test_real_files_need_only_a_rope(shared_data, expected, name, files):
    entry = expected[name]
    result = dh.compare(sorted(shared_data.glob(files)), rope=entry["rope"], rule="largest", rng=0)
    a, b = entry["pair"].split(",")
    assert row(result, a, b) == pytest.approx(entry["signed_rank"], abs=entry["tolerance"])
    assert result.pair(a, b).n == entry["n"]
    assert any("spans two metrics" in note for note in result.notes) == (name == "amlb_small")


@pytest.mark.filterwarnings("ignore::deadheat.ConvergenceWarning", "ignore:The verdict on")
@pytest.mark.parametrize("missing", [0, 0.02, 0.5])
@pytest.mark.parametrize("test", ["signed-rank", "sign", "hierarchical", "correlated-t"])
def test_order_does_not_change_a_seeded_result(test, missing):
    data = suite(datasets=1, folds=40) if test == "correlated-t" else suite(3, folds=6)
    data.loc[np.random.default_rng(2).random(len(data)) < missing, "accuracy"] = np.nan
    shuffled = data.sample(frac=1, random_state=3).sort_values("algorithm").iloc[::-1, ::-1]
    first = dh.compare(data, rope=0.01, test=test, **FAST)
    second = dh.compare(shuffled, rope=0.01, test=test, **FAST)
    assert first.algorithms != second.algorithms
    for pair in first.pairs.itertuples():
        assert row(first, pair.a, pair.b) == row(second, pair.a, pair.b)
    pd.testing.assert_frame_equal(first.ranking, second.ranking, check_exact=True)


def test_order_does_not_matter_where_labels_are_row_numbers():
    wide = suite().pivot(index=["dataset", "fold"], columns="algorithm", values="accuracy")
    for table in wide.droplevel("fold").reset_index(), wide.reset_index(drop=True):
        shuffled = table.sample(frac=1, random_state=0).reset_index(drop=True)
        first, second = (dh.compare(t, rope=0.01, **FAST).to_dict() for t in (table, shuffled))
        assert (first["pairs"], first["ranking"]) == (second["pairs"], second["ranking"])


@pytest.mark.parametrize("unit", [1, 100, 1e300, 1e-300])
def test_averaged_folds_stay_on_the_ropes_edge(unit):
    data = suite(2, datasets=30, folds=100)
    low = np.random.default_rng(0).integers(50, 99, (30, 1)).repeat(100)
    data["accuracy"] = np.concatenate([low + 1, low]) / 100 * unit
    assert dh.compare(data, rope=0.01 * unit, test="sign").pairs.p_equivalent[0] == 1


def test_a_baseline_gives_the_same_rows():
    every = dh.compare(suite(), rope=0.01, **FAST)
    some = dh.compare(suite(), rope=0.01, baseline="m1", **FAST)
    assert (some.pairs.a.tolist(), set(some.pairs.b)) == (["m0", "m2", "m3"], {"m1"})
    assert all(row(some, a, "m1") == row(every, a, "m1") for a in some.pairs.a)
    assert [some.not_worse(name) for name in ("m0", "m3")] == [False, True]
    with pytest.raises(ValueError, match="needs a baseline"):
        every.not_worse("m0")


def test_the_seed_repeats_a_run():
    for rng in None, np.random.default_rng(1):
        result = dh.compare(suite(), rope=0.01, draws=2000, rng=rng)
        assert dh.compare(suite(), rope=0.01, draws=2000, rng=result.seed) == result


def test_results_are_plain_data_and_survive_edits():
    result = dh.compare(suite(), rope=0.01, **FAST)
    text, data = str(result), json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert data["schema"] == 1
    assert {"a", "b", "n", *P, "decision"} <= set(data["pairs"][0])
    result.pairs.loc[:, "p_worse"] = 0.0
    assert str(result) == str(pickle.loads(pickle.dumps(result))) == text
    assert repr(result).startswith("CompareResult(test='signed-rank', rope=0.01, seed=0)")


def test_batches_report_progress_and_do_not_change_the_answer(monkeypatch):
    whole, calls = dh.compare(suite(), rope=0.01, **FAST), []
    monkeypatch.setattr("deadheat._engine.costs.BATCH_ROWS", 2)
    cut = _run.compare(suite(), rope=0.01, progress=lambda *call: calls.append(call[1:]), **FAST)
    assert (cut, calls) == (whole, [(0, 6), (2, 6), (4, 6), (6, 6)] * 2)
