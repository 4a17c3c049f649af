"""Small files in the shapes that people publish, one for each way to misread them."""

import re
import shlex
import warnings
from pathlib import Path

import pytest

import deadheat as dh
from deadheat.cli import main
from deadheat.tables import ReadError, read_results

FILES = Path(__file__).with_name("files")
SETTINGS = {"dataset": "Size,Radius"}
KEEN = "keen", "plain"

# The file and its options; its algorithms, data sets and repeats; a pair, and the first's lead.
READINGS = [
    ("descriptor_column.csv", {}, (2, 8, 1), KEEN, 0.05),
    ("descriptor_as_dataset.csv", {}, (2, 6, 1), ("small", "large"), 0.05),
    ("algorithm_named_time.csv", {}, (3, 8, 1), ("Time-Net", "keen"), 0.05),
    ("names_like_summaries.csv", {}, (4, 8, 1), ("SVM-Rank", "plain"), 0.05),
    ("tuple_labels.csv", {}, (2, 3, 3), KEEN, 0.052),
    ("indicators.csv", {"metric": "HV"}, (2, 6, 2), KEEN, 0.05),
    ("iteration_column.csv", {}, (2, 8, 2), KEEN, 0.05),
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
        ("toy_runtimes.csv", {}, "hare"),
        ("mlr3_ce.csv", {}, "keen"),
        ("weka_false_positives.csv", {"metric": "False_positive_rate"}, "Keen"),
        ("mixed_direction.csv", {"lower_is_better_for": "type=multiclass"}, "keen"),
        ("algorithm_named_time.csv", {}, "Time-Net"),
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
        ("indicators.csv", "choose from 'HV', 'IGD'"),
        ("numeric_instances_wide.csv", "dataset='Size,Radius'"),
        ("numeric_instances_long.csv", "dataset='Size,Radius'"),
        ("two_tables.md", "3 tables.*table=1.*First suite.*Second suite.*Third suite"),
        ("trials.csv", "one score a trial leaves nothing to test"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(ReadError, match=message):
        read_results(FILES / name)


TROUBLES = [
    *((FILES / name).read_text() for name in ("numeric_instances_wide.csv", "two_tables.md")),
    (FILES / "mixed_direction.csv").read_text(),
    "model,task,k,f1\na,x,1,0.1\na,x,5,0.2\nb,x,1,0.3\nb,x,5,0.4",
    "algorithm,epochs,time\na,10,1.5\nb,10,2\na,100,3\nb,100,4",
    "model,x,y,composite\na,0.5,0.7,0.58\nb,0.9,0.6,0.78",
    "task,noise,a,b\nx,lo,0.1,0.2\nx,hi,0.3,0.4",
    "model,size,x,y\na,big,0.1,0.2\na,small,0.3,0.4\nb,big,0.5,0.6",
    "who,where,a,b\np,x,0.1,0.2\np,y,0.3,0.4\nq,x,0.5,0.6",
    "task,split,a,b\nx,train,0.9,0.9\nx,dev,0.3,0.4",
    "task,a,b,\nx,0.1,0.2,0.3\ny,0.3,0.4,0.5",
    "task,a,b,load\nw,0.6,0.5,19.5\nx,0.7,0.6,7.5\ny,0.8,0.7,12.5\nz,0.9,0.8,8.5",
    "dataset;a;b\nx;1,234;2,345",
]


@pytest.mark.parametrize("content", TROUBLES, ids=lambda content: content[:20])
def test_every_flag_that_is_advised_works(content, write, capsys):
    command = ["read", str(write(content))]
    main(command)
    one = r"--[a-z-]+ (?:'[^']*'|[\w,=]*\w|[.,])"
    advice = re.findall(f"{one}(?: together with {one})*", capsys.readouterr().err)
    advice = [shlex.split(own.replace("together with", "")) for own in advice if "NAME" not in own]
    assert advice
    for flag in advice:
        assert (main([*command, *flag]), capsys.readouterr().err) == (0, "")
