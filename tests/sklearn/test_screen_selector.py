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
@parametrize_with_checks([ScreenSelector(), ScreenSelector(method="blanket", min_features=1)])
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
