"""Count the fits and the accuracy of racing for features and for parameters. Prints Markdown.

python -m benchmarks.study_select [features] [noise] [agreement] [search] [plain]

Held-out accuracy needs many splits, so the feature studies score with a naive Bayes that is
fitted once for each fold. `agreement` checks that scikit-learn's estimators choose the same.
"""

import sys
from itertools import product

import numpy as np
from sklearn import datasets
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import deadheat as dh
from benchmarks.study_race import header, row
from deadheat.sklearn import RaceFeatureSelector, RaceSearchCV

ROPE = 0.01
CV = RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0)
MODEL = make_pipeline(StandardScaler(), SVC())
GRID = {"svc__C": np.logspace(-2, 4, 7), "svc__gamma": np.logspace(-6, 1, 8)}


def load(name):
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def naive_bayes(X, X_test, y, y_test):
    """Return the accuracy of GaussianNB(var_smoothing=0) as a function of its columns."""
    groups = [X[y == label] for label in range(y.max() + 1)]
    mean, variance = (np.array([f(group, axis=0) for group in groups]) for f in (np.mean, np.var))
    terms = -((X_test[:, None] - mean) ** 2 / variance + np.log(variance)) / 2
    terms, prior = terms.transpose(2, 0, 1).copy(), np.log(np.bincount(y))
    return lambda columns: np.mean((terms[columns].sum(axis=0) + prior).argmax(axis=1) == y_test)


def folds(X, y):
    return [naive_bayes(X[a], X[b], y[a], y[b]) for a, b in CV.split(X, y)]


def raced(splits, columns, count=None):
    limits = {"min_features": count, "max_features": count} if count else {}
    result = dh.select_features(
        lambda subset, fold: fold(subset), range(columns), splits, folds=10, rope=ROPE, **limits
    )
    return result.selected, result.evaluations


def sequential(splits, columns, count=None):
    """Choose as SequentialFeatureSelector does with `count` features, or else with `tol=ROPE`."""
    chosen, best, fits = [], -np.inf, 0
    while len(chosen) < (count or columns - 1):
        rest = [column for column in range(columns) if column not in chosen]
        means = [np.mean([fold([*chosen, column]) for fold in splits]) for column in rest]
        fits += len(rest) * len(splits)
        if not count and max(means) - best < ROPE:
            break
        chosen, best = [*chosen, rest[np.argmax(means)]], max(means)
    return sorted(chosen), fits


def holdouts(X, y, count):
    for seed in range(count):
        parts = train_test_split(X, y, test_size=0.3, random_state=seed, stratify=y)
        yield folds(parts[0], parts[2]), naive_bayes(*parts)


def features():
    header("data", "wanted", "features", "fits", "fewer fits", "held-out accuracy")
    for name in "iris", "wine", "breast_cancer":
        X, y = load(name)
        cases = list(holdouts(X, y, 16))
        for count in min(4, X.shape[1] // 2), None:
            means = []
            for method in raced, sequential:
                runs = [(*method(splits, X.shape[1], count), test) for splits, test in cases]
                means.append(np.mean([(len(c), fits, test(c)) for c, fits, test in runs], axis=0))
            size, fits, accuracy = np.transpose(means)
            row(
                name,
                count or "auto",
                "{:.1f} / {:.1f}".format(*size),
                "{:,.0f} / {:,.0f}".format(*fits),
                f"{fits[1] / fits[0]:.1f}×",
                "{:.3f} / {:.3f}".format(*accuracy),
            )


def agreement():
    X, y = load("wine")
    model, options = GaussianNB(var_smoothing=0), {"n_features_to_select": 2, "cv": CV}
    ours = RaceFeatureSelector(model, rope=ROPE, **options).fit(X, y)
    theirs = SequentialFeatureSelector(model, **options).fit(X, y)
    splits = folds(X, y)
    assert (ours.selection_.selected, ours.n_fits_) == raced(splits, X.shape[1], 2)
    assert theirs.get_support(indices=True).tolist() == sequential(splits, X.shape[1], 2)[0]
    print("\nThe estimators choose the same features as the quick scorer.")


def noise(runs=10):
    header("data, with 200 noise features", "real features in", "noise features in", "at most")
    for name in "wine", "breast_cancer":
        real, y = load(name)
        counts = []
        for seed in range(runs):
            X = np.c_[real, np.random.default_rng(seed).normal(size=(len(y), 200))]
            chosen = np.array(raced(folds(X, y), X.shape[1])[0])
            counts.append([(chosen < real.shape[1]).sum(), (chosen >= real.shape[1]).sum()])
        row(name, *(f"{mean:.1f}" for mean in np.mean(counts, axis=0)), np.max(counts, axis=0)[1])


def search():
    header("data", "fits", "the grid's", "fewer fits", "behind the grid's winner")
    for name in "iris", "wine", "breast_cancer":
        ours = RaceSearchCV(MODEL, GRID, rope=ROPE, cv=CV, refit=False).fit(*load(name))
        grid = GridSearchCV(MODEL, GRID, cv=CV, refit=False).fit(*load(name))
        means = grid.cv_results_["mean_test_score"]
        fits = len(means) * grid.n_splits_
        gap = means.max() - means[ours.best_index_]
        row(name, f"{ours.n_fits_:,}", f"{fits:,}", f"{fits / ours.n_fits_:.1f}×", f"{gap:.4f}")


GRIDS = {
    "SVC, 30": (MODEL, {"svc__C": np.logspace(-2, 3, 6), "svc__gamma": np.logspace(-4, 0, 5)}),
    "tree, 48": (
        DecisionTreeClassifier(random_state=0),
        {
            "max_depth": [1, 2, 3, 5, 8, None],
            "min_samples_leaf": [1, 3, 10, 30],
            "criterion": ["gini", "entropy"],
        },
    ),
    "neighbours, 32": (
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        {
            "kneighborsclassifier__n_neighbors": [1, 2, 3, 5, 9, 17, 33, 65],
            "kneighborsclassifier__weights": ["uniform", "distance"],
            "kneighborsclassifier__p": [1, 2],
        },
    ),
}


def plain(repeats=10):
    """Set both searches, with no option, against each other on rows that neither has seen."""
    header(
        "data", "settings", "fits", "the grid's", "held-out score", "the grid's", "last survivor"
    )
    for name, (title, (model, grid)) in product(("wine", "breast_cancer", "digits"), GRIDS.items()):
        found = []
        for seed in range(repeats):
            X, X_test, y, y_test = train_test_split(*load(name), test_size=0.4, random_state=seed)
            both = [kind(model, grid).fit(X, y) for kind in (RaceSearchCV, GridSearchCV)]
            ours, theirs = (each.cv_results_ for each in both)
            kept = theirs["mean_test_score"][ours["status"] == "survivor"]
            scores = [each.score(X_test, y_test) for each in both]
            found.append([both[0].n_fits_, *scores, both[1].best_score_ - kept.min()])
        fits, *scores, _ = np.mean(found, axis=0)
        behind = f"{np.max(found, axis=0)[-1]:.2f}"
        row(name, title, f"{fits:.0f}", 5 * len(ours["params"]), *np.round(scores, 3), behind)


if __name__ == "__main__":
    studies = {study.__name__: study for study in (features, noise, agreement, search, plain)}
    for name in sys.argv[1:] or studies:
        studies[name]()
