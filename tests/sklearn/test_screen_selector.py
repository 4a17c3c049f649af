import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from deadheat.sklearn import RaceFeatureSelector, ScreenSelector

pytestmark = pytest.mark.lowest


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks(
    [
        ScreenSelector(),
        ScreenSelector(method="blanket", min_features=1),
        ScreenSelector(method="top"),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_frames_keep_their_names_and_categories():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(300, 4)), range(5, 305), list("abcd"))
    X["kind"], X["twin"] = rng.choice(list("xyz"), 300), X.a
    y = pd.Series(pd.Categorical(np.where(2 * X.a + 2 * (X.kind == "y") > 0, "yes", "no")))

    def chosen(**arguments):
        return ScreenSelector(fdr=0.001, **arguments).fit(X, y).get_feature_names_out().tolist()

    assert chosen() == ["a", "kind", "twin"]
    assert chosen(method="blanket") == ["a", "kind"]
    assert chosen(max_features=1) == ["a"]
    assert len(chosen(min_features=5)) == 5


def test_nothing_leaks_in_a_pipeline():
    X, y = np.random.default_rng(0).normal(size=(200, 2000)), np.arange(200) % 2
    selector = ScreenSelector(min_features=20)
    assert cross_val_score(make_pipeline(selector, LogisticRegression()), X, y).mean() < 0.6
    assert cross_val_score(LogisticRegression(), selector.fit_transform(X, y), y).mean() > 0.7


def test_a_screen_and_a_budget_in_the_racing_selector():
    X = np.random.default_rng(0).normal(size=(300, 5000))
    y = X[:, 10] + X[:, 4000] > 0
    for screen in 0.05, ScreenSelector(min_features=4):
        selector = RaceFeatureSelector(GaussianNB(), screen=screen, budget=3000, rope=0.01)
        assert selector.fit(X, y).selection_.selected == [10, 4000]
        assert selector.n_fits_ < 3000
    with pytest.raises(ValueError, match="budget=3,000 ran out after 0 steps among 5,000"):
        selector.set_params(screen=None).fit(X, y)
    with pytest.raises(TypeError, match="false discovery rate"):
        selector.set_params(screen="yes").fit(X, y)


def test_given_groups_and_the_top():
    rng, groups = np.random.default_rng(0), np.arange(900) // 30
    X = rng.normal(size=(900, 40)) + rng.normal(size=(30, 40))[groups]
    X[:, 2] = X[:, 0] + 0.1 * rng.normal(size=900)
    y = 2 * X[:, 0] + X[:, 1] + 3 * rng.normal(size=30)[groups]

    def chosen(**arguments):
        pipeline = make_pipeline(ScreenSelector(fdr=0.01, **arguments))
        return pipeline.fit(X, y, screenselector__groups=groups)[0].get_support(True).tolist()

    assert ScreenSelector().fit(X, y).support_.sum() > 10
    assert chosen() == [0, 1, 2]
    assert chosen(given=[0]) == chosen(given=0, method="blanket") == [0, 1]
    assert chosen(method="top", max_features=2) in ([0, 1], [1, 2])


@pytest.mark.parametrize("settings", [{}, {"n_features_to_select": 4}, {"direction": "backward"}])
def test_a_screen_that_is_too_wide_for_the_budget_is_cut(settings):
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(300, 3))
    X = causes.repeat(200, axis=1) + 0.3 * rng.normal(size=(300, 600))
    selector = RaceFeatureSelector(GaussianNB(), screen=0.05, budget=3000, rope=0.01, **settings)
    selector.fit(X, causes.sum(axis=1) > 0)
    assert selector.screen_.support_.sum() == 600 > 100 > len(selector.raced_)
    assert selector.selection_.stopped != "budget"
    assert set(selector.get_support(indices=True) // 200) == {0, 1, 2}
