import inspect
import re
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import stats
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from deadheat.sklearn import RaceSearchCV

pytestmark = pytest.mark.lowest

X, Y = load_wine(return_X_y=True)
GRID = {"var_smoothing": [1e-9, 1e-2, 1.0, 100.0]}
CV = RepeatedStratifiedKFold(n_splits=5, n_repeats=4, random_state=0)


@parametrize_with_checks(
    [
        RaceSearchCV(Ridge(), {"alpha": [0.1, 1.0]}, cv=2),
        RaceSearchCV(LogisticRegression(), {"C": [0.1, 1.0]}, cv=2),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_private_names_of_scikit_learn():
    from sklearn.model_selection._search import BaseSearchCV
    from sklearn.model_selection._validation import _fit_and_score

    assert issubclass(GridSearchCV, BaseSearchCV)
    passed = {"scorer", "train", "test", "parameters", "fit_params", "score_params", "return_times"}
    assert passed <= set(inspect.signature(_fit_and_score).parameters)
    routed = GridSearchCV(GaussianNB(), {})._get_routed_params_for_fit({"groups": 1, "other": 2})
    assert (routed.splitter.split, routed.estimator.fit) == ({"groups": 1}, {"other": 2})
    for path in Path(inspect.getfile(RaceSearchCV)).parent.glob("*.py"):
        imports = re.findall(r"^from sklearn.*[ .]_\w+", path.read_text(), re.M)
        assert len(imports) == (2 if path.name == "_private.py" else 0)


def test_agrees_with_the_grid_wherever_it_fitted():
    options = {"cv": CV, "return_train_score": True}
    race = RaceSearchCV(GaussianNB(), GRID, rope=0.01, **options).fit(X, Y)
    grid = GridSearchCV(GaussianNB(), GRID, **options).fit(X, Y)
    assert (race.best_params_, race.best_index_) == (grid.best_params_, grid.best_index_)
    assert (race.predict_proba(X) == grid.predict_proba(X)).all()
    ours, theirs = pd.DataFrame(race.cv_results_), pd.DataFrame(grid.cv_results_)
    assert set(ours) - set(theirs) == {"n_splits", "status"}
    splits = ours.filter(regex=r"split\d+_test")
    pd.testing.assert_frame_equal(splits, theirs[splits.columns].where(splits.notna()))
    pd.testing.assert_series_equal(ours.param_var_smoothing, theirs.param_var_smoothing)
    assert race.n_fits_ == ours.n_splits.sum() == splits.count().sum() < 40
    np.testing.assert_allclose(ours.mean_test_score, splits.mean(axis=1))
    np.testing.assert_allclose(ours.std_test_score, splits.std(axis=1, ddof=0), atol=1e-12)
    assert ours.rank_test_score[race.best_index_] == 1
    assert race.best_score_ == pytest.approx(race.race_.best_score)


def test_pipeline_distributions_and_feature_names():
    frame = load_wine(as_frame=True).data
    space = {"svc__C": stats.loguniform(1e-3, 10), "svc__kernel": ["rbf"]}
    search = RaceSearchCV(make_pipeline(StandardScaler(), SVC()), space, cv=5, random_state=0)
    with pytest.raises(ValueError, match="pass n_candidates"):
        search.fit(frame, Y)
    search.set_params(n_candidates=3).fit(frame, Y)
    assert len(search.cv_results_["params"]) == 3
    assert search.feature_names_in_.tolist() == frame.columns.tolist()
    assert search.score(frame, Y) > 0.95


@pytest.mark.parametrize("routing", [False, True])
def test_groups_and_weights(routing):
    data = {"groups": np.arange(len(Y)) % 7, "sample_weight": 1.0 + Y}
    with sklearn.config_context(enable_metadata_routing=routing):
        model = GaussianNB()
        if routing:
            model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        race = RaceSearchCV(model, GRID, cv=GroupKFold(3)).fit(X, Y, **data)
        grid = GridSearchCV(model, GRID, cv=GroupKFold(3)).fit(X, Y, **data)
    np.testing.assert_allclose(*(s.cv_results_["mean_test_score"] for s in (race, grid)))


def test_several_metrics_and_refit():
    search = RaceSearchCV(GaussianNB(), GRID, cv=3, scoring=["accuracy", "neg_log_loss"])
    best = clone(search).set_params(refit="neg_log_loss").fit(X, Y)
    assert best.best_score_ == best.cv_results_["mean_test_neg_log_loss"].max()
    assert best.score(X, Y) < 0 < best.cv_results_["mean_test_accuracy"].min()
    with pytest.raises(ValueError, match="refit must name"):
        search.set_params(refit=False).fit(X, Y)
    bare = search.set_params(scoring="f1_macro").fit(X, Y)
    assert bare.best_index_ == 0
    assert not hasattr(bare, "best_estimator_")
    assert search.set_params(refit=lambda results: 2).fit(X, Y).best_estimator_.var_smoothing == 1


def test_failed_fits():
    search = RaceSearchCV(GaussianNB(), {"var_smoothing": [-1, 1e-9]}, cv=3)
    with pytest.warns(FitFailedWarning, match="3 of 6 fits"):
        search.fit(X, Y)
    assert search.cv_results_["status"].tolist() == ["failed", "survivor"]
    assert np.isnan(search.cv_results_["mean_test_score"][0])
    assert "var_smoothing" in search.race_.failures[0].cause
    with pytest.warns(FitFailedWarning, match="3 of 6 fits"):
        assert search.set_params(error_score=0).fit(X, Y).cv_results_["mean_test_score"][0] == 0
    for options in {"error_score": "raise"}, {"param_grid": {"var_smoothing": [-1]}}:
        with pytest.raises(ValueError, match="var_smoothing"):
            clone(search).set_params(error_score=np.nan).set_params(**options).fit(X, Y)


def test_joblib_on_dask_gives_the_serial_result():
    distributed = pytest.importorskip("distributed")
    search = RaceSearchCV(GaussianNB(), GRID, cv=CV, rope=0.01)
    serial = clone(search).fit(X, Y)
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.Client(processes=False, scheduler_kwargs=scheduler, **loopback),
        joblib.parallel_config(backend="dask"),
    ):
        assert search.set_params(n_jobs=2).fit(X, Y).race_ == serial.race_


@pytest.mark.parametrize("rope", [0, 0.01])
@pytest.mark.parametrize("values", [[1e-9, 1e-10, 1e-11, 100.0], [100.0, 1e-11, 1e-9, 1e-10]])
def test_equal_candidates_share_a_rank_and_the_first_wins(rope, values):
    grid = {"var_smoothing": [value / 1e6 if value < 1 else value for value in values]}
    race = RaceSearchCV(GaussianNB(), grid, cv=CV, rope=rope).fit(X, Y)
    full = GridSearchCV(GaussianNB(), grid, cv=CV).fit(X, Y)
    assert race.best_index_ == full.best_index_
    np.testing.assert_array_equal(*(s.cv_results_["rank_test_score"] for s in (race, full)))


def test_all_fits_failing_is_an_error_whatever_they_would_score():
    with pytest.raises(ValueError, match="var_smoothing"):
        RaceSearchCV(GaussianNB(), {"var_smoothing": [-1, -2]}, error_score=0, refit=False).fit(
            X, Y
        )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
def test_error_score_fills_every_metric():
    def scoring(model, X, y):
        return {"a": model.score(X, y), "b": 1.0}

    options = {"scoring": scoring, "refit": "a", "error_score": -1, "return_train_score": True}
    search = RaceSearchCV(GaussianNB(), {"var_smoothing": [-1, 1e-9]}, cv=3, **options).fit(X, Y)
    for name in "mean_test_b", "mean_train_b", "split0_test_b":
        assert search.cv_results_[name].tolist() == [-1, 1]


def test_callbacks_are_refused():
    search = RaceSearchCV(GaussianNB(), GRID)
    assert not hasattr(search, "set_callbacks")  # so a pipeline warns that it cannot pass them on
    with pytest.raises(AttributeError, match="takes no callbacks"):
        search.set_callbacks(object())


def test_thirty_settings_take_no_more_fits_than_five_folds_and_rank_by_their_scores():
    X, y = load_digits(return_X_y=True)
    grid = {"C": np.logspace(-2, 3, 6), "gamma": np.logspace(-5, -1, 5)}
    search = RaceSearchCV(SVC(), grid).fit(X[:400], y[:400])
    results = search.cv_results_
    means, poor = results["mean_test_score"], results["mean_test_score"] < 0.7
    assert search.n_fits_ <= 150
    assert search.best_score_ > 0.97
    assert "survivor" not in results["status"][poor]
    assert results["rank_test_score"][poor].min() > results["rank_test_score"][means > 0.85].max()
