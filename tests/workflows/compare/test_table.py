"""The answer as one table."""

import json

import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.cli import main
from tests.workflows.compare.suites import FAST, TIMES, listed, suite, timings, wide


def shift(differences):
    return np.median(np.add.outer(*[np.asarray(differences)] * 2)) / 2


@pytest.mark.parametrize("greater", [True, False])
@pytest.mark.parametrize("baseline", [None, "m1"])
def test_a_row_has_the_score_the_shift_and_the_verdict(greater, baseline):
    scores = wide([0, 0.03, 0.06, 0.032])
    result = dh.compare(scores, rope=0.01, greater_is_better=greater, baseline=baseline, **FAST)
    table = result.table().set_index("algorithm")
    assert list(table) == ["score", "difference", "lower", "upper", "verdict"]
    assert list(table.index) == list(scores.mean().sort_values(ascending=not greater).index)
    reference = baseline or table.index[0]
    assert table.verdict[reference] == ("baseline" if baseline else "leader")
    for name, row in table.drop(reference).iterrows():
        assert row.score == pytest.approx(scores[name].mean())
        assert row.difference == pytest.approx(shift(scores[name] - scores[reference]))
        pair = result.pair(name, reference)
        ends = sorted(np.array(pair.interval()) * (1 if greater else -1))
        assert [row.lower, row.upper] == pytest.approx(ends, abs=2e-4)
        assert row.verdict == pair.decision()


def test_ratios_are_of_the_scores_themselves():
    row = dh.compare(timings(0, [2] * 20), **TIMES).table().set_index("algorithm").loc["new"]
    assert row.lower < row.ratio == pytest.approx(2, rel=0.02)
    assert row.verdict == "worse"


def test_top_keeps_the_baseline_and_columns_are_checked():
    result = dh.compare(wide([0, 0.03, 0.06, 0.09]), rope=0.01, baseline="m0", **FAST)
    table = result.table(2, ["wins", "p_better", "elo"])
    assert table.algorithm.tolist() == ["m3", "m2", "m0"]
    assert table.iloc[0, 1:3].tolist() == [20, 1]
    assert table.elo.is_monotonic_decreasing
    with pytest.raises(ValueError, match="mean_rank"):
        result.table(columns=["rank"])
    with pytest.raises(ValueError, match="top"):
        result.table(0)


def test_a_verdict_that_rules_one_side_out_is_seldom_wrong():
    """The truth lies just beyond the rope, on the side that "or equivalent" rules out."""
    wrong = 0
    for seed in range(300):
        scores = np.random.default_rng(seed).normal([0.5, 0.489], 0.015, (20, 2))
        result = dh.compare(
            pd.DataFrame(scores, columns=["a", "b"]), rope=0.01, baseline="a", draws=1000, rng=0
        )
        verdict = result.table().set_index("algorithm").verdict["b"]
        wrong += verdict in ("better", "better or equivalent", "equivalent")
    assert wrong <= 0.05 * 300


def test_groups_are_judged_alone_against_the_leader_of_the_whole():
    scores = wide([0, 0.05], rows=45)
    scores.loc[:14, "m1"] -= 0.1
    table = listed(scores).assign(kind=lambda own: np.where(own.dataset < 15, "few", "most"))
    result = dh.compare(table, rope=0.01, **FAST)
    groups = result.by_group().set_index(["group", "algorithm"])
    assert groups.verdict.xs("m0", level=1).to_dict() == {"most": "worse", "few": "better"}
    assert groups.difference["few", "m0"] == pytest.approx(shift((scores.m0 - scores.m1)[:15]))
    assert "few 15 m0 +0.0" in " ".join(str(result).split())
    clustered = dh.compare(table.assign(kind=table.dataset // 5), cluster="kind", **FAST)
    assert "each group" not in str(clustered)
    with pytest.raises(ValueError, match="No column sorts"):
        dh.compare(scores, rope=0.01, **FAST).by_group()


def test_the_command_writes_the_table_as_latex_and_json(tmp_path, capsys):
    listed(wide([0, 0.03, 0.06], ["a_1", "b&c", "d/e"])).to_csv(
        file := tmp_path / "s.csv", index=False
    )
    flags = f"--rope 0.01 --seed 0 --json --tables {tmp_path} --top 2 --show score,verdict"
    assert main(["compare", str(file), *flags.split()]) == 0
    rows = json.loads(capsys.readouterr().out)["table"]
    assert [row["verdict"] for row in rows] == ["leader", "worse", "worse"]
    text = (tmp_path / "table.tex").read_text("utf-8")
    assert text == dh.compare(file, rope=0.01, rng=0).table(2, ["score", "verdict"], format="latex")
    assert (text.count(r"\begin{tabular}"), r"b\&c" in text, "a\\_1" in text) == (1, True, False)


@pytest.mark.filterwarnings("ignore:The verdict")
@pytest.mark.parametrize("test", ["signed-rank", "mean"])
def test_a_suite_in_which_no_fold_is_common_and_nobody_has_all_is_ranked(test):
    table = suite(algorithms=5, datasets=20, folds=5, step=0.05)
    own = table.algorithm.str[1].astype(int) + table.dataset.str[1:].astype(int)
    result = dh.compare(table[table.fold != own % 5], rope=0.01, test=test, **FAST)
    assert result.table().algorithm.tolist() == ["m4", "m3", "m2", "m1", "m0"]
    assert result.ranking.n.min() > 10


@pytest.mark.filterwarnings("ignore:.*in common")
def test_an_algorithm_that_the_leaderboard_lacks_has_blanks():
    table = listed(wide([0, 0.03, 0.06]))
    table.loc[table.algorithm == "m0", "dataset"] += 100
    found = dh.compare(table, rope=0.01, **FAST).table(columns=["elo", "verdict"])
    assert (found.elo.isna().tolist(), found.verdict.iloc[-1]) == ([0, 0, 1], "not tested")
