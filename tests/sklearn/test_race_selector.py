import joblib
import numpy as np
import pytest
import sklearn
from sklearn.datasets import load_iris, load_wine
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import GroupKFold, RepeatedStratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from deadheat.sklearn import RaceFeatureSelector, RaceSearchCV

pytestmark = pytest.mark.lowest


@parametrize_with_checks([RaceFeatureSelector(GaussianNB(), cv=2)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_picks_what_the_full_search_picks_with_fewer_fits():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X, cv = X.iloc[:, 2:8], RepeatedStratifiedKFold(n_splits=5, n_repeats=6, random_state=0)
    options = {"n_features_to_select": 1, "cv": cv}
    race = RaceFeatureSelector(GaussianNB(), rope=0.01, **options).fit(X, y)
    full = SequentialFeatureSelector(GaussianNB(), **options).fit(X, y)
    assert race.get_feature_names_out().tolist() == full.get_feature_names_out().tolist()
    assert race.selection_.selected == ["flavanoids"]
    assert race.n_fits_ <= 6 * 30 / 2


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_in_a_pipeline_with_groups_and_jobs(direction, routing):
    X, y = load_iris(return_X_y=True)
    selector = RaceFeatureSelector(
        GaussianNB(),
        n_features_to_select=0.5,
        direction=direction,
        cv=GroupKFold(3),
        scoring="neg_log_loss",
        n_jobs=2,
    )
    name = "groups" if routing else "racefeatureselector__groups"
    with (
        sklearn.config_context(enable_metadata_routing=routing),
        joblib.parallel_config("threading"),
    ):
        model = make_pipeline(selector, GaussianNB()).fit(X, y, **{name: np.arange(150) % 5})
    assert selector.get_support(indices=True).tolist() == [2, 3]
    assert model.score(X, y) > 0.9


@pytest.mark.parametrize("count", [0, 5, 1.5, "half"])
def test_bad_counts(count):
    with pytest.raises(ValueError, match="n_features_to_select"):
        RaceFeatureSelector(GaussianNB(), n_features_to_select=count).fit(
            *load_iris(return_X_y=True)
        )


@pytest.mark.parametrize("scoring", [None, "accuracy"])
def test_weights_reach_the_scorer(scoring):
    """The first column is right on most rows, and the second on the few that carry the weight."""
    y, heavy = np.arange(200) % 2, np.arange(200) % 10 < 2
    noise = np.random.default_rng(0).normal(0, 0.05, (200, 2))
    X = np.c_[np.where(heavy, 0.5, y), np.where(heavy, y, 0.5)] + noise
    selector = RaceFeatureSelector(GaussianNB(), n_features_to_select=1, cv=5, scoring=scoring)
    assert selector.fit(X, y).selection_.selected == [0]
    assert (
        selector.fit(X, y, sample_weight=np.where(heavy, 100, 1)).selection_.history[0].score > 0.95
    )
    assert selector.selection_.selected == [1]


def test_the_first_of_equal_columns_wins():
    X, y = load_iris(return_X_y=True)
    selector = RaceFeatureSelector(GaussianNB(), n_features_to_select=1, cv=3)
    assert selector.fit(X[:, [0, 3, 3, 3, 3]], y).selection_.selected == [1]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("options", [{}, {"bounds": (0, 1), "budget": 60}])
def test_the_default_splits_keep_groups_whole(routing, options):
    """The columns tell the groups apart, and say nothing else about the label."""
    rng, groups = np.random.default_rng(0), np.arange(300) // 10
    X, y = rng.normal(size=(30, 2))[groups] + rng.normal(0, 1e-4, (300, 2)), groups % 2
    model = KNeighborsClassifier(1)
    search = RaceSearchCV(model, {"p": [1, 2]}, **options)
    selector = RaceFeatureSelector(model, n_features_to_select=1, **{**options, "budget": None})
    with sklearn.config_context(enable_metadata_routing=routing):
        assert search.fit(X, y).best_score_ > 0.95
        assert search.fit(X, y, groups=groups).best_score_ < 0.7
        selection = selector.fit(X, y, groups=groups).selection_
    assert selection.history[0].score < 0.7
    assert np.isnan(selection.score)


def test_few_groups_give_each_split_once():
    X, y = load_iris(return_X_y=True)
    search = RaceSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 1]})
    assert search.fit(X, y, groups=np.arange(150) % 3).n_splits_ == 3
    with pytest.raises(ValueError, match="only one group"):
        search.fit(X, y, groups=np.zeros(150))
