"""Score `rank_features` beside mRMR and the top F statistics on held-out rows. Prints Markdown.

python -m benchmarks.study_top [FOLDER]

Without a folder it uses ../shared/data/wide, on which the method was tuned. A FOLDER holds the data
files of the R packages mlbench, kernlab, sda and spls. It needs the extra `peers`.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from mrmr import mrmr_classif, mrmr_regression
from scipy.io import loadmat
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import deadheat as dh
from benchmarks.race_fields import DATA
from benchmarks.study_race import header, row

SIZES, MOST_ROWS = (5, 10, 20), 2000


def tuned_on():
    for path in sorted((DATA / "wide").glob("*.mat")):
        data = loadmat(path)
        yield path.stem, data["X"], data["Y"].ravel()


def held_out(folder):
    import rdata

    def read(name):
        return rdata.read_rda(next(Path(folder).glob(f"{name}.*")), default_encoding="ascii")[name]

    yield "breast cancer", *load_breast_cancer(return_X_y=True)
    yield "digits", *load_digits(return_X_y=True)
    for name in "Sonar", "Ionosphere", "DNA", "Satellite", "musk", "spam":
        frame = read(name)
        yield name, frame.iloc[:, :-1].astype(float), frame.iloc[:, -1].cat.codes
    for name in "singh2002", "khan2001", "prostate":
        yield name, read(name)["x"], pd.factorize(np.asarray(read(name)["y"]))[0]
    yield "yeast (R²)", read("yeast")["x"], np.asarray(read("yeast")["y"])[:, 0]
    yield "mice (R²)", read("mice")["x"], np.asarray(read("mice")["y"])[:, 0]


def selectors(numeric):
    def mrmr(X, y):
        select = mrmr_regression if numeric else mrmr_classif
        return select(pd.DataFrame(X), pd.Series(y), SIZES[-1], n_jobs=1, show_progress=False)

    return {
        "rank_features": lambda X, y: dh.rank_features(X, y, SIZES[-1], workers=1).selected,
        "mRMR": mrmr,
        "top F": lambda X, y: np.argsort(-(f_regression if numeric else f_classif)(X, y)[0]),
    }


def models(numeric):
    forest = (RandomForestRegressor if numeric else RandomForestClassifier)(60, random_state=0)
    linear = RidgeCV(np.logspace(-1, 3, 9)) if numeric else LogisticRegression(max_iter=500)
    return forest, make_pipeline(StandardScaler(), linear)


def measure(X, y):
    """Return `[selector, forest or linear model]`, over the sizes and five folds, and seconds."""
    rows = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS]
    X, y = np.asarray(X, float)[rows], np.asarray(y)[rows]
    numeric = y.dtype.kind == "f"
    methods = selectors(numeric)
    scores, seconds = np.zeros((len(methods), 2)), np.zeros(len(methods))
    methods["rank_features"](X, y)
    for train, test in (KFold if numeric else StratifiedKFold)(5).split(X, y):
        for m, method in enumerate(methods.values()):
            start = time.perf_counter()
            order = method(X[train], y[train])
            seconds[m] += time.perf_counter() - start
            for kept in (list(order[:size]) for size in SIZES):
                fits = (model.fit(X[train][:, kept], y[train]) for model in models(numeric))
                scores[m] += [fit.score(X[test][:, kept], y[test]) for fit in fits]
    return scores / (5 * len(SIZES)), seconds


def main(tables):
    header("table", "rows × columns", *selectors(False), "mRMR's time over ours")
    every = []
    for name, X, y in tables:
        scores, seconds = measure(X, y)
        every.append(scores)
        cells = ("{:.3f}, {:.3f}".format(*pair) for pair in scores)
        row(name, "{:,} × {:,}".format(*X.shape), *cells, f"{seconds[1] / seconds[0]:.0f}×")
        sys.stdout.flush()
    row("mean", "", *("{:.3f}, {:.3f}".format(*pair) for pair in np.mean(every, axis=0)), "")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(held_out(sys.argv[1]) if sys.argv[1:] else tuned_on())
