import numpy as np
import pandas as pd
import pytest

import deadheat as dh
from deadheat.tables import _directions, _metrics
from deadheat.tables._metrics import metric_of
from tests.tables.conftest import direction, question

LOWER = """logloss val_loss valloss RMSE mae sMAPE MASE errorRate top1_error Brier_score
fit_time WER PAR10
classif.ce mmce IGD IGD+ WQL MSIS wape makespan False_positive_rate regr.rmse Percent_incorrect
negative_log-likelihood bits_per_byte word_perplexity Elapsed_Time_training usercpu_time_millis
mean_absolute_error ns/op sec/token ms_per_step
runtime(s) davies_bouldin_score Score↓ mean_pinball_loss binary_cross_entropy time_to_solution"""
HIGHER = """accuracy neg_log_loss mAP map@10 r2 auc f1_macro percent_correct HV items_per_second
neg_mean_squared_error classif.acc predictive_accuracy area_under_roc_curve exact_match pass@1
d2_log_loss_score acc_norm eval/return Kappa_statistic
tokens/sec msgs/sec bytes/s images_per_minute requests/hour hamming_score MB/s neg_brier_score
ERR@20 DistanceIntersectionOverUnion f_meas kap bleurt"""


def test_names_of_metrics():
    for names, greater in (LOWER, False), (HIGHER, True):
        found = {name: metric_of(name) for name in names.split()}
        assert [n for n, m in found.items() if not m or (m.greater != m.negated) != greater] == []
    unknown = (
        "zest",
        "power",
        "error_reduction",
        "1 - accuracy",
        "accuracy_std",
        "acc_per_time",
        "rps",
        "nhv",
        "rpd",
        "entropy",
        "ShortTimeObjectiveIntelligibility",
        "errors/sec",
    )
    assert [name for name in unknown if metric_of(name)] == []


def test_every_scorer_of_scikit_learn_is_greater_is_better():
    from sklearn.metrics import get_scorer_names

    found = {name: metric_of(name) for name in get_scorer_names()}
    assert [n for n, m in found.items() if not m or m.greater == m.negated] == []


def test_every_listed_name_finds_its_own_direction():
    listed = [m for m in _metrics.known().values() if m.greater is not None]
    assert [m.name for m in listed if metric_of(m.name).greater != m.greater] == []


def table(metric, sign=1):
    scores = sign * np.linspace(0.1, 0.9, 16)
    return pd.DataFrame({"model": ["a", "b"] * 8, "task": np.arange(16) // 2, metric: scores})


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (table("rmse"), "lower is better, as the metric is rmse"),
        (table("log_rmse", -1), "lower is better, as the metric"),
        (table("neg_log_loss", -1), "higher is better, as the metric"),
        (table("score"), "higher is better, by default"),
        (table("score", 500), "higher is better, by default"),
    ],
)
def test_the_direction_and_its_reason(data, reason):
    assert direction(dh.read_results({"solve_times": data})).startswith(reason)


@pytest.mark.parametrize(
    ("name", "data", "likelier", "cause"),
    [
        ("s", table("rmse", -1), True, "may be negated"),
        ("s", table("neg_log_loss"), False, "negated back"),
        ("s", table("zest"), True, "'zest' is not known"),
        ("s", table("score", 90), True, "not all between 0 and 1"),
        ("s", table("score", 900), False, "not all between 0 and 1"),
        ("solve_times", table("score"), False, "times' stands beside"),
        ("s", pd.DataFrame({"Focal loss": [0.9], "Huber loss": [0.8]}), False, "'loss' stands"),
    ],
)
def test_a_direction_in_doubt_is_a_question(name, data, likelier, cause, tmp_path):
    data.to_csv(path := tmp_path / f"{name}.csv", index=False)
    asked = question(dh.compare, path, decimal=".")
    assert cause in str(asked)
    assert asked.choices == tuple(
        {"decimal": ".", "greater_is_better": up} for up in (likelier, not likelier)
    )
    for choice in asked.choices:
        way = "higher" if choice["greater_is_better"] else "lower"
        assert direction(dh.read_results(path, **choice)) == f"{way} is better, as asked"


def test_a_title_that_says_so_gives_the_direction(tmp_path):
    (tmp_path / "s.csv").write_text("Zest (lower is better)\n\ntask,a,b\nx,0.1,0.2")
    assert direction(dh.read_results(tmp_path / "s.csv")) == "lower is better, as the title says"


def test_groups_that_rank_in_reverse_are_a_question(tmp_path):
    data = table("score").assign(kind=lambda d: np.where(d.task < 4, "fit", "sort"))
    data.assign(score=data.score.where(data.task < 4, 1 - data.score)).to_csv(
        path := tmp_path / "s.csv", index=False
    )
    assert question(dh.compare, path).choices[1]["lower_is_better_for"] == "kind=sort"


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
        assert list(_directions(results, tasks, given).greater.values()) == expected
    with pytest.raises(ValueError, match="names no data set or group"):
        dh.read_results(data, lower_is_better_for="kind=other")
