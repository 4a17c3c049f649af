"""The races and the results that the fixtures store, and what each must answer."""

import warnings

import numpy as np
import optuna
import pandas as pd
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import deadheat as dh
from deadheat._base.records import plain
from deadheat.causal import ConditionalTest
from deadheat.optuna import RacePruner
from deadheat.sklearn import RaceFeatureSelector, RaceSearchCV, ScreenSelector

CANDIDATES = {
    "numbers": lambda: [1, 2, 3, 4.5, 5],
    "dicts": lambda: [{"depth": k, "kernel": "rbf", "sizes": (k, 2)} for k in range(1, 6)],
    "estimators": lambda: [KNeighborsClassifier(k) for k in range(1, 6)],
}
X = np.random.default_rng(1).normal(size=(60, 3)).round(2)
Y = (X[:, 0] + X[:, 1] / 2 > 0).astype(int)


def score(candidate, instance):
    """A noisy score that grows with the candidate's size. The second candidate fails once."""
    size = candidate["depth"] if isinstance(candidate, dict) else candidate
    size = getattr(size, "n_neighbors", size)
    if (size, instance) == (2, 3):
        raise ArithmeticError("diverged")
    return round(size + np.random.default_rng([int(2 * size), instance]).normal(0, 0.7), 3)


def race(kind, journal, evaluate=score, **options):
    return dh.race(evaluate, CANDIDATES[kind](), range(40), rope=0.1, journal=journal, **options)


def summary(result):
    history = [[drop.index, drop.reason, drop.instances] for drop in result.history]
    return [result.best_index, result.stopped, result.evaluations, history]


def _feature_score(subset, seed):
    return ("a" in subset) + np.random.default_rng([len(subset), seed]).normal(0, 0.1)


def _long(scores, metric="accuracy", within="fold"):
    """Lay out `scores[algorithm, data set, fold]` with one score a row."""
    m, n, k = scores.shape
    labels = list("abcd"[:m]), [f"set{j}" for j in range(n)], range(k)
    index = pd.MultiIndex.from_product(labels, names=["algorithm", "dataset", within])
    return pd.Series(scores.ravel(), index, name=metric).reset_index()


def _comparisons():
    """Make a comparison by each test, some of them with all that they compute on demand."""
    rng, at = np.random.default_rng(2), {"rope": 0.01, "baseline": "b", "rng": 0}
    folds = _long(rng.normal([[[0.8]], [[0.7]], [[0.71]]], 0.02, (3, 9, 4)).round(3))
    times = _long(rng.lognormal([[[0]], [[0.3]]], 0.05, (2, 6, 12)).round(3), "seconds", "run")
    answers = _long(rng.random((3, 120, 1)) < [[[0.8]], [[0.5]], [[0.45]]], "correct", "run")
    answers["passage"] = answers["dataset"].str[3:].astype(int) // 6
    runs = {"a": rng.normal(5, 1, 14).round(2), "b": rng.normal(3, 1, 14).round(2)}
    gaps = folds.assign(accuracy=folds["accuracy"].mask(folds.index % 17 == 0))
    both = folds.assign(seconds=folds["algorithm"].map({"a": 9.0, "b": 2.0, "c": 2.0}))
    found = {
        "compare_shown": dh.compare(folds, **at),
        "compare_mean": dh.compare(answers, cluster="passage", **at),
        "compare_mean_ranked": dh.compare(answers, **at),
        "compare_runs": dh.compare(pd.DataFrame(runs), test="rank-sum", **at),
        "compare_ratios": dh.compare(times, rope="5%", baseline="b", rng=0),
        "compare_failures": dh.compare(gaps, **at),
        "compare_scaled": dh.compare(gaps, missing="worst", normalize="range", **at),
        "metrics": dh.compare_metrics(both, {"accuracy": 0.01, "seconds": "5%"}, rng=0),
        "plan": dh.plan(0.02, 0.03, rope=0.01, sizes=[10, 40], futures=50, rng=0),
    }
    found["compare_shown"].report()
    assert len(found["compare_mean_ranked"].ranking)
    return found


def _screens():
    table = pd.DataFrame(X, columns=list("uvw"))
    test = ConditionalTest(table)
    test.pvalue("u", "v")
    return {
        "screen": dh.screen_features(table, Y),
        "blanket": dh.markov_blanket(table, Y),
        "conditional_test": test,
        "screen_selector": ScreenSelector(method="blanket").fit(X, Y),
        "selector_screened": RaceFeatureSelector(GaussianNB(), screen=0.05, cv=6).fit(X, Y),
    }


def _calibrations():
    rng = np.random.default_rng(3)
    samples, outcomes = rng.normal(size=(200, 20)).round(2), rng.normal(0, 2, 200).round(2)
    features = pd.DataFrame({"size": np.abs(outcomes)})
    return {
        "outcomes": dh.calibrate_outcomes(samples, outcomes, features=features, rope=0.05, rng=0),
        "calibration_rope": dh.calibrate(samples[:9], rng.normal(size=(9, 80)), rope=0.1, rng=0),
    }


def steps_before_pruning(pruner):
    """Run a good trial and then a poor one, and count the steps of the second."""
    study = optuna.create_study(pruner=pruner)
    for cost in 1.0, 2.0:
        trial = study.ask()
        for step in range(100):
            trial.report(cost + step % 3 / 9, step)
            if trial.should_prune():
                break
        study.tell(trial, cost)
    return len(study.trials[1].intermediate_values)


def results():
    """Make one of each kind of result and of fitted estimator."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return _results() | _comparisons() | _screens() | _calibrations()


def _results():
    rng = np.random.default_rng(0)
    x, y = rng.normal([[[0.9], [0]], [[0], [0]]], 1, (2, 2, 24)).round(2)
    named = pd.Series(x[0], name="new"), pd.Series(y[0], name="old")
    folds = rng.normal([[[0.5]], [[0]], [[0.05]]], 0.3, (3, 8, 5)).round(2)
    index = pd.MultiIndex.from_product([list("abc"), list("stuvwxyz"), range(5)])
    long = pd.Series(folds.ravel(), index.set_names(["algorithm", "dataset", "fold"]))
    long = long.rename("accuracy").reset_index()
    sampled = {"rope": 0.1, "draws": 2000, "rng": 0}
    signed_rank = dh.signed_rank_test(*named, **sampled)
    friedman = dh.friedman_test(pd.DataFrame(folds.mean(axis=2).T, columns=list("abc")), **sampled)
    reported = dh.compare(long, baseline="b", **sampled)
    reported.report()  # which keeps its ranking and its flips
    contest = dh.Race([1, 2], range(9))
    return {
        "signed_rank": signed_rank,
        "signed_rank_batch": dh.signed_rank_test(x, y, stop_at=0.95, **sampled),
        "prior_bounds": signed_rank.prior_bounds(),
        "sign": dh.sign_test(x, y, rope=0.1, rng=0),
        "rank_sum": dh.rank_sum_test(x, y[:, :15], **sampled),
        "kendall": dh.kendall_test(x, x + y, **sampled),
        "signed_rank_series": dh.signed_rank_test(rng.normal(0.1, 1, (2, 400)), rope=0.1, rng=0),
        "mean": dh.mean_test(x, y, groups=np.arange(24) // 2, rope=0.1, rng=0),
        "kendall_b": dh.kendall_test(x.round(), x + y, variant="b", **sampled),
        "correlated_t": dh.correlated_t_test(x, y, folds=4, rope=0.1, rng=0),
        "hierarchical": dh.hierarchical_test(folds[0], folds[1], folds=5, rope=0.1, rng=0),
        "friedman": friedman,
        "statement": friedman.statements()[0],
        "independence": dh.independence_test(x > 0, x + y / 9 > 0, given=y[0] > 0),
        "independence_margins": dh.independence_test(x > 0, x + y > 0, prior="margins"),
        "median_tree": dh.median_tree_test(x, rng.normal(size=99), rng=0),
        "read": dh.read_results(long),
        "compare": reported,
        "compare_sign": dh.compare(long, rope=0.1, test="sign", rng=0),
        "compare_hierarchical": dh.compare(long[:80], rope=0.1, test="hierarchical", rng=0),
        "compare_folds": dh.compare(long, rope=0.1, only_datasets=["s"], rng=0),
        "calibration": dh.calibrate(x, rng.normal(size=(2, 60)), rng=0),
        "race": race("numbers", None),
        "race_proven": dh.race(score, [1, 3, 5], range(60), rope=0.1, bounds=(-5, 10)),
        "pruner": RacePruner(rope=0.01),
        "pruner_proven": RacePruner(rope=0.01, bounds=(0, 3)),
        "task": contest.ask()[0],
        "selection": dh.select_features(_feature_score, list("abc"), range(30), rope=0.1),
        "baycomp_single": dh.baycomp.CorrelatedTTest(x[0], y[0], 0.1),
        "baycomp_multiple": dh.baycomp.SignedRankTest(x[0], y[0], 0.1, random_state=0),
        "baycomp_sign": dh.baycomp.SignTest(x[0], y[0], 0.1, random_state=0),
        "search": RaceSearchCV(GaussianNB(), {"var_smoothing": [1e-9, 99.0]}, cv=6).fit(X, Y),
        "selector": RaceFeatureSelector(GaussianNB(), n_features_to_select=1, cv=6).fit(X, Y),
    }


def _pvalue(result):
    if isinstance(result, ConditionalTest):
        return result.pvalue("u", "w", ["v"])
    return result.pvalue() if callable(result.pvalue) else result.pvalue


QUESTIONS = {
    "to_dict": lambda r: r.to_dict(),
    "decision": lambda r: r.decision() if getattr(r, "rope", 0) is not None else None,
    "samples": lambda r: r.samples(5),
    "prior_bounds": lambda r: r.prior_bounds().to_dict(),
    "majority": lambda r: r.majority().to_dict(),
    "pvalue": _pvalue,
    "interval": lambda r: [np.nan_to_num(end).tolist() for end in r.interval()],
    "leaderboard": lambda r: plain(r.leaderboard.to_dict("records")),
    "prune": steps_before_pruning,
    "statements": lambda r: [each.to_dict() for each in r.statements()],
    "pair": lambda r: r.pair("a", "b").decision(),
    "rope_flips": lambda r: r.rope_flips()["decision_above"].tolist(),
    "not_worse": lambda r: r.baseline and r.not_worse("a"),
    "key": lambda r: r.key,
    "probs": lambda r: r.probs(),
    "predict": lambda r: r.predict(X),
    "transform": lambda r: r.transform(X[:3]),
    "n_fits_": lambda r: r.n_fits_,
}


def tables():
    """Return results whose clean table, as `deadheat read --output` writes it, is stored."""
    rng = np.random.default_rng(4)
    folds = _long(rng.uniform(0.6, 0.9, (2, 3, 2)).round(3))
    losses = _long(rng.uniform(1, 9, (2, 4, 2)).round(2), "rmse", "run")
    losses.loc[3, "rmse"] = np.nan
    return {
        "folds": (folds, []),
        "losses": (losses.assign(topic=losses["dataset"] < "set2"), ["--cluster", "topic"]),
    }


def reading(results):
    """Return all that a stored table must give back."""
    kept = "scores", "metrics", "greater_is_better", "folds", "clusters", "paired"
    return {key: value for key, value in results.to_dict().items() if key in kept}
