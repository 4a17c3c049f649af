import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import ShuffleSplit
from sklearn.naive_bayes import GaussianNB

from deadheat.sklearn import RaceFeatureSelector, RaceSearchCV

X, Y = load_iris(return_X_y=True)
GRID = {"var_smoothing": [1e3, 1e-9]}


@pytest.mark.parametrize(
    ("options", "guarantee", "splits"),
    [
        ({"bounds": (0, 1), "rope": 0.1}, "proven", 200),
        (
            {"guarantee": "proven", "cv": ShuffleSplit(30, random_state=0)},
            "proven if symmetric",
            30,
        ),
        ({"bounds": (0, 1), "cv": 5}, "measured", 5),
    ],
)
def test_search(options, guarantee, splits):
    search = RaceSearchCV(GaussianNB(), GRID, **options).fit(X, Y)
    assert (search.best_index_, search.race_.guarantee, search.n_splits_) == (1, guarantee, splits)
    assert search.n_fits_ < 100


def test_selector():
    selector = RaceFeatureSelector(GaussianNB(), n_features_to_select=1, bounds=(0, 1))
    found = selector.fit(X[:, [1, 3]], Y).selection_
    assert (found.selected, found.guarantee) == ([1], "proven")


def test_folds_have_no_proof():
    with pytest.raises(ValueError, match="ShuffleSplit"):
        RaceSearchCV(GaussianNB(), GRID, guarantee="proven", cv=5).fit(X, Y)
