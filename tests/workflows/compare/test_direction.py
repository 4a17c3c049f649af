import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.tables import _metric_of, _metrics
from deadheat.workflows._compare import _direction

LOWER = """logloss val_loss valloss RMSE mae sMAPE MASE errorRate top1_error Brier_score
fit_time WER PAR10
classif.ce mmce IGD IGD+ WQL MSIS wape makespan False_positive_rate regr.rmse Percent_incorrect
negative_log-likelihood bits_per_byte word_perplexity Elapsed_Time_training usercpu_time_millis
mean_absolute_error ns/op runtime(s) davies_bouldin_score Score↓ mean_pinball_loss"""
HIGHER = """accuracy neg_log_loss mAP map@10 r2 auc f1_macro percent_correct HV items_per_second
neg_mean_squared_error classif.acc predictive_accuracy area_under_roc_curve exact_match pass@1
d2_log_loss_score acc_norm eval/return Kappa_statistic MB/s neg_brier_score"""


def test_names_of_metrics():
    for names, greater in (LOWER, False), (HIGHER, True):
        found = {name: _metric_of(name) for name in names.split()}
        assert [n for n, m in found.items() if not m or (m.greater != m.negated) != greater] == []
    unknown = "zest", "power", "error_reduction", "1 - accuracy", "accuracy_std", "acc_per_time"
    assert [name for name in unknown if _metric_of(name)] == []


def test_every_scorer_of_scikit_learn_is_greater_is_better():
    from sklearn.metrics import get_scorer_names

    found = {name: _metric_of(name) for name in get_scorer_names()}
    assert [n for n, m in found.items() if not m or m.greater == m.negated] == []


def test_every_listed_name_finds_its_own_direction():
    listed = [m for m in _metrics.known().values() if m.greater is not None]
    assert [m.name for m in listed if _metric_of(m.name).greater != m.greater] == []


def table(metric, sign=1):
    scores = sign * np.linspace(0.1, 0.9, 16)
    return pd.DataFrame({"model": ["a", "b"] * 8, "task": np.arange(16) // 2, metric: scores})


@pytest.mark.parametrize(
    ("name", "data", "given", "reason", "doubt"),
    [
        ("s", table("rmse"), None, "lower is better, as the metric is rmse", ""),
        ("s", table("rmse"), True, "higher is better, as asked", ""),
        ("s", table("rmse", -1), None, "higher is better, as the scores of rmse are negated", ""),
        ("s", table("log_rmse", -1), None, "lower is better, as the metric", ""),
        ("s", table("neg_log_loss", -1), None, "higher is better, as the metric", ""),
        ("s", table("neg_log_loss"), None, "lower is better", "negated back"),
        ("s", table("loss", -1), None, "lower is better", "may be negated"),
        (
            "s",
            pd.DataFrame({"Focal loss": [0.9], "Huber loss": [0.8]}),
            None,
            "lower",
            "may belong",
        ),
        ("s", pd.DataFrame({"a": [5.5, "timeout"], "b": [6.5, 9]}), None, "higher", "time out"),
        ("s", table("zest"), None, "higher is better, by default", "zest is not known"),
        ("s", table("score"), None, "higher is better, by default", ""),
        ("solve_times", table("score"), None, "lower is better, as the file's name", "Only the"),
        ("solve_times", table("f1"), None, "higher is better, as the metric", ""),
        ("time_series", table("score"), None, "higher is better, by default", ""),
        ("s", table("score").assign(score=2.0 ** np.arange(16)), None, "higher", "times or costs"),
    ],
)
def test_the_direction_and_its_reason(name, data, given, reason, doubt):
    results = dh.read_results({name: data})
    asked = results, list(results.scores.dataset.unique()), given
    assert _direction.reason(*asked).startswith(reason)
    assert [doubt in text for text in _direction.doubts(*asked)] == [True] * bool(doubt)


def test_a_title_gives_the_direction(tmp_path):
    (tmp_path / "s.csv").write_text("Zest (lower is better)\n\ntask,a,b\nx,0.1,0.2")
    results = dh.read_results(tmp_path / "s.csv")
    assert _direction.reason(results, ["x"], None).startswith("lower is better, as the title")
    assert _direction.doubts(results, ["x"]) == []


def test_the_gate_repeats_the_warning():
    files = {f"{n}_TESTFOLDS": own[["task", "zest"]] for n, own in table("zest").groupby("model")}
    with pytest.warns(UserWarning, match="zest is not known"):
        result = dh.compare(files, baseline="a", rng=0, backend="numpy")
    assert "zest is not known" in result.gate("b").sentence
    with pytest.raises(ValueError, match="not among the algorithms: a and b"):
        result.gate("b_TESTFOLDS")


def test_directions_by_group():
    data = table("score").assign(kind=lambda d: np.where(d.task < 3, "fit", "sort"))
    tasks, expected = [str(n) for n in range(8)], [False] * 3 + [True] * 5
    for source, options, given in [
        (data, {"lower_is_better_for": "kind=fit"}, None),
        (data, {"lower_is_better_for": ["0", "[12]"]}, True),
        (data, {"higher_is_better_for": "Kind=s*"}, False),
        (data.assign(metric=data.pop("kind").map({"fit": "mae", "sort": "auc"})), {}, None),
    ]:
        results = dh.read_results(
            source.assign(kind=np.where(data.task < 3, "fit", "sort")), **options
        )
        assert _direction.directions(results, tasks, given).tolist() == expected
    with pytest.raises(ValueError, match="names no data set or group"):
        dh.read_results(data, lower_is_better_for="kind=other")
