"""Small files in the shapes that people publish, one for each way to misread them."""

import warnings
from pathlib import Path

import pytest

import deadheat as dh
from deadheat.tables import ReadError, read_results

FILES = Path(__file__).with_name("files")
SETTINGS = {"dataset": "Size,Radius"}
KEEN = "keen", "plain"

# The file and its options; its algorithms, data sets and repeats; a pair, and the first's lead.
READINGS = [
    ("descriptor_column.csv", {}, (2, 8, 1), KEEN, 0.05),
    ("descriptor_as_dataset.csv", {"layout": "transposed"}, (2, 6, 1), ("small", "large"), 0.05),
    ("algorithm_named_time.csv", {"keep": "Time-Net"}, (3, 8, 1), ("Time-Net", "keen"), 0.05),
    (
        "names_like_summaries.csv",
        {"keep": "SVM-Rank,SD,Diff,Sum"},
        (4, 8, 1),
        ("SVM-Rank", "plain"),
        0.05,
    ),
    ("tuple_labels.csv", {"layout": "wide"}, (2, 3, 3), KEEN, 0.052),
    ("indicators.csv", {"metric": "HV"}, (2, 6, 2), KEEN, 0.05),
    ("iteration_column.csv", {"run": "iteration"}, (2, 8, 2), KEEN, 0.05),
    ("numeric_instances_wide.csv", SETTINGS, (2, 6, 3), KEEN, 4),
    ("numeric_instances_long.csv", SETTINGS, (2, 6, 1), KEEN, 4),
    ("version_names.csv", {}, (2, 8, 1), ("3.11", "3.10"), 0.05),
    ("shared_exponent.csv", {}, (2, 8, 1), KEEN, -4.15e-4),
    ("prose_quote.md", {}, (2, 8, 1), KEEN, 0.05),
    ("two_tables.md", {"table": 1}, (2, 5, 1), KEEN, 0.05),
    ("table.tex", {}, (2, 8, 1), KEEN, 0.05),
    ("harness_*.json", {}, (2, 8, 1), KEEN, 0.05),
    ("hyperfine.json", {}, (2, 1, 5), ("./hare", "./snail"), -1.04),
    ("mlflow_ui.csv", {}, (2, 1, 3), KEEN, -0.31),
    ("mlflow_nested.csv", {}, (2, 1, 5), KEEN, 0.0508),
    ("mlflow_autolog.csv", {}, (3, 8, 1), ("RidgeClassifier", "DecisionTreeClassifier"), 0.05),
    ("right_or_wrong.jsonl", {}, (2, 100, 1), KEEN, 0.18),
]


@pytest.mark.parametrize(("name", "options", "counts", "pair", "lead"), READINGS)
def test_readings(name, options, counts, pair, lead):
    results = read_results(FILES / name, **options)
    scores = results.scores.assign(repeat=lambda s: s.run + s.fold)
    means = scores.groupby("algorithm").score.mean()
    assert tuple(scores[["algorithm", "dataset", "repeat"]].nunique()) == counts
    assert means[pair[0]] - means[pair[1]] == pytest.approx(lead)
    assert results.paired == (name not in ("hyperfine.json", "mlflow_ui.csv"))
    assert results.warnings == ()


@pytest.mark.parametrize(
    ("name", "options", "winner"),
    [
        ("par10.arff", {}, "hare"),
        ("toy_runtimes.csv", {"layout": "wide", "greater_is_better": False}, "hare"),
        ("mlr3_ce.csv", {}, "keen"),
        ("weka_false_positives.csv", {"metric": "False_positive_rate"}, "Keen"),
        (
            "mixed_direction.csv",
            {"lower_is_better_for": "type=multiclass", "keep": "constant"},
            "keen",
        ),
        ("algorithm_named_time.csv", {"keep": "Time-Net", "greater_is_better": True}, "Time-Net"),
        ("right_or_wrong.jsonl", {}, "keen"),
    ],
)
def test_winners(name, options, winner):
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = dh.compare(FILES / name, rope=0.01, rng=0, backend="numpy", **options)
    assert [str(each.message) for each in caught] == list(result.warnings)
    pairs = result.pairs
    own = pairs[(pairs.a == winner) | (pairs.b == winner)]
    assert own.decision.tolist() == ["better" if a == winner else "worse" for a in own.a]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("indicators.csv", "(?s)metric='HV'.*metric='IGD'"),
        ("numeric_instances_wide.csv", "dataset='Size,Radius'"),
        ("numeric_instances_long.csv", "dataset='Size,Radius'"),
        ("two_tables.md", "3 tables.*First suite.*Second suite.*Third suite"),
        ("trials.csv", "one score a trial leaves nothing to test"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(ReadError, match=message):
        read_results(FILES / name)
