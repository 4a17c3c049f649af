import warnings

import pytest

import deadheat as dh
from tests.workflows.compare.suites import FAST, TIMES, only, row, suite, timings


def test_directions():
    data = suite()
    up, down = (dh.compare(data, greater_is_better=g, **FAST) for g in (True, False))
    assert row(up, "m0", "m1") == row(down, "m1", "m0")
    odd = data.dataset.isin(["d1", "d3"])
    mixed = data.assign(accuracy=data.accuracy.where(~odd, -data.accuracy))
    directions = {name: name not in ("d1", "d3") for name in data.dataset}
    assert dh.compare(mixed, greater_is_better=directions, **FAST).pairs.equals(up.pairs)


def test_a_direction_that_contradicts_the_format_is_refused(shared_data):
    with pytest.raises(ValueError, match="fixes the direction"):
        dh.compare(shared_data / "amlb_small.csv", greater_is_better=False)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda d: d.assign(accuracy=100 * d.accuracy), {}, "did you mean 1\\?"),
        (lambda d: d.assign(accuracy=d.accuracy * (1 + 99 * (d.algorithm == "m2"))), {}, "scales"),
        (lambda d: d.assign(accuracy=d.accuracy * (1 - 2 * (d.algorithm == "m2"))), {}, "scales"),
        (lambda d: d.assign(accuracy=d.accuracy * (1 + 999 * (d.dataset < "d3"))), {}, "one rope"),
        (lambda d: d[d.dataset.isin(["d1", "d2"])], {}, "too few"),
        (lambda d: d[d.fold == 0], {"folds": 10}, "does not use folds"),
    ],
)
def test_warnings(change, settings, message):
    with pytest.warns(UserWarning, match=message) as caught:
        result = dh.compare(change(suite()), **{"rope": 0.01, **FAST, **settings})
    assert list(result.warnings) == [str(w.message) for w in caught]
    assert len(caught) == 1


def test_sound_input_gives_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        plain = dh.compare(suite(), rope=0.01, **FAST)
        loss = dh.compare(suite(metric="rmse"), rope=0.01, greater_is_better=False, **FAST)
    assert plain.warnings == loss.warnings == ()


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (suite(), {"baseline": "m9"}, "not among the algorithms: m0, m1, m2 and m3"),
        (suite(), {"rope": -1}, "rope must be at least 0"),
        (suite(), {"test": "t"}, "test must be one of"),
        (suite(), {"test": "correlated-t"}, "for one data set, and there are 12"),
        (suite(), {"only_datasets": ["x"]}, "No data set is called x"),
        (suite(), {"folds": 5, "rho": 0.2}, "not both"),
        (suite(), {"greater_is_better": {"d0": True}}, "no direction for d1"),
        (suite(folds=1), {"test": "hierarchical"}, "several folds"),
        (suite(datasets=1), {"test": "hierarchical"}, "several data sets"),
        (suite().rename(columns={"fold": "run"}), {"test": "hierarchical"}, "folds=10"),
        (suite(1), {}, "needs two algorithms"),
        (suite().assign(dataset=lambda d: d.dataset + d.algorithm), {}, "scores in common"),
        (suite(1001, 2, 1), {}, "500,500 pairs .* past the limit of 500,000. Compare with one"),
        (suite(101, 2, 2), {"test": "hierarchical"}, "past the limit of 5,000"),
        (suite(100, 100, 1), {"draws": 10**9}, "times draws are past the limit"),
    ],
)
def test_bad_input(data, settings, message):
    with pytest.raises(ValueError, match=message):
        dh.compare(data, **settings)


@pytest.mark.parametrize(
    ("scores", "settings", "message"),
    [
        ([0.8, 0.9], {"rope": "5%"}, "For points pass rope=0.05. For ratios add relative=True"),
        ([80, 90], {"rope": "5%"}, "For points pass rope=5.0"),
        ([0.0, 2.5], {"relative": True}, "Ratios need positive scores, and x has 0 on"),
        ([1, 2], {"missing": "drop"}, "'omit', 'worst', 'common' or a number"),
        ([0.8, 0.9], {"rope": 1}, r"did you mean 0.01\? To keep this rope, pass relative=False"),
        ([8, 9], {"rope": 5, "relative": True}, "in percent, as rope='5%' or rope='500%'"),
        ([1, 2], {"rule": "mean"}, "rule must be one of"),
        ([1, 2], {"rope": "five"}, "or a percentage"),
        ([1, 2], {"metrics": "a"}, r"compare\(\) got an unexpected keyword argument 'metrics'"),
    ],
)
def test_bad_ropes_clusters_and_failures(scores, settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        dh.compare({"x": scores, "y": scores}, **settings)


def test_compare_takes_the_arguments_of_read_results():
    table = timings(0, [2] * 20).assign(memory=1.5)
    assert only(dh.compare(table, **TIMES)).decision == "worse"
    with pytest.raises(TypeError, match="Pass metric to read_results"):
        dh.compare(dh.read_results(table, metric="time"), metric="time")
