"""Tune MiniSat and two models of scikit-learn beside irace and TPE. Prints Markdown.

python -m benchmarks.study_tune_real [overhead] [claims] [sat] [svm] [sgd]

It needs minisat on the PATH, and R with the package irace.
"""

import functools
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC

import deadheat as dh
from benchmarks.study_race import header, row
from benchmarks.study_tune import SEEDS, ours
from benchmarks.tune_peers import irace, tpe

RUNS, TRAINING, TIMEOUT = 400, 500, 0.1
MINISAT = """\
luby "" c (luby, no-luby)
rnd_init "" c (rnd-init, no-rnd-init)
pre "" c (pre, no-pre)
phase_saving "" o (0, 1, 2)
ccmin_mode "" o (0, 1, 2)
var_decay "" r (0.5, 0.999)
cla_decay "" r (0.5, 0.999)
rnd_freq "" r (0, 0.5)
rinc "" r (1.1, 4)
rfirst "" i,log (10, 10000)
gc_frac "" r (0.05, 0.9)
"""
SVM = """\
kernel "" c (rbf, poly, sigmoid)
C "" r,log (0.01, 1000)
gamma "" r,log (0.0001, 10)
degree "" i (2, 5) | kernel %in% c("poly")
coef0 "" r (-1, 3) | kernel %in% c("poly", "sigmoid")
"""
SGD = """\
loss "" c (hinge, log_loss, modified_huber, squared_hinge, perceptron)
penalty "" c (l2, l1, elasticnet)
alpha "" r,log (0.0001, 1)
l1_ratio "" r (0, 1) | penalty %in% c("elasticnet")
learning_rate "" c (optimal, constant, invscaling)
eta0 "" r,log (0.0001, 10) | learning_rate %in% c("constant", "invscaling")
power_t "" r (0.05, 1) | learning_rate %in% c("invscaling")
"""


@functools.cache
def formula(instance):
    """Return a random 3-SAT formula of 140 variables at the threshold."""
    rng = np.random.default_rng(instance)
    clauses = (rng.random((596, 140)).argsort()[:, :3] + 1) * rng.choice([-1, 1], (596, 3))
    return "p cnf 140 596\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in clauses)


def minisat(configuration, instance, _, cutoff):
    """Return the CPU seconds, or the cutoff."""
    flags = [
        f"-{value}" if name in ("luby", "rnd_init", "pre") else f"-{name.replace('_', '-')}={value}"
        for name, value in configuration.items()
    ]
    text, before = formula(instance), resource.getrusage(resource.RUSAGE_CHILDREN)
    try:
        done = subprocess.run(
            ["minisat", "-verb=0", *flags],
            input=text,
            text=True,
            capture_output=True,
            timeout=2 * cutoff,
        )
    except subprocess.TimeoutExpired:
        return cutoff
    assert done.returncode in (10, 20), done.stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return min(sum(after[:2]) - sum(before[:2]), cutoff)


@functools.cache
def digits():
    return load_digits(return_X_y=True)


def error(model, instance):
    """Return the error in percent on 200 digits, after training on 200 others."""
    (X, y), rows = digits(), np.random.default_rng(instance).permutation(1797)
    train, test = rows[:200], rows[200:400]
    return 100 - 100 * model.fit(X[train] / 16, y[train]).score(X[test] / 16, y[test])


def typed(configuration, **kinds):
    return {name: kinds.get(name, float)(value) for name, value in configuration.items()}


def machine(configuration, instance, *_):
    return error(SVC(**typed(configuration, kernel=str, degree=int), max_iter=10_000), instance)


def linear(configuration, instance, *_):
    settings = typed(configuration, loss=str, penalty=str, learning_rate=str)
    return error(SGDClassifier(**settings, max_iter=10, tol=None, random_state=0), instance)


def compared(name, parameters, run, timeout, unit):
    def held_out(configuration):
        costs = np.array([run(configuration, TRAINING + k, 0, timeout) for k in range(100)])
        return unit * np.where((costs >= timeout) & (timeout > 0), 10 * timeout, costs).mean()

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "parameters.txt")).write_text(parameters)
        found = [
            [
                held_out(tuner(path, run, TRAINING, seed, runs=RUNS, timeout=timeout))
                for tuner in (ours, irace, tpe)
            ]
            for seed in range(SEEDS)
        ]
    means, errors = np.mean(found, axis=0), np.std(found, axis=0, ddof=1) / SEEDS**0.5
    header("problem", "the program's default", "`tune`", "irace", "TPE")
    row(name, f"{held_out({}):.2f}", *map("{:.2f} ± {:.2f}".format, means, errors))


def sat():
    compared("MiniSat, PAR10 in ms", MINISAT, minisat, TIMEOUT, 1000)


def svm():
    compared("SVC on digits, error in %", SVM, machine, 0, 1)


def sgd():
    compared("SGDClassifier on digits, error in %", SGD, linear, 0, 1)


def claims(repeats=400):
    """Count the gains that are claimed where every configuration has the default's mean."""
    header("the other configurations", "runs", "gains claimed")
    for name, rate in ("are the same", 0), ("hang in 2% of runs", 0.02), ("hang in 0.5%", 0.005):
        for runs in 200, 1000:
            rng = np.random.default_rng(0)

            def evaluate(configuration, _, rng=rng, rate=rate):
                own = rate if configuration["x"] else 0
                return 100 if rng.random() < own else rng.exponential((3 - 100 * own) / (1 - own))

            settings = {"budget": runs, "default": {"x": 0}, "timeout": 100}
            found = (
                dh.tune(evaluate, {"x": (0.0, 1.0)}, range(999), **settings) for _ in range(repeats)
            )
            row(name, f"{runs:,}", f"{np.mean([own.verdict == 'better' for own in found]):.1%}")


def overhead():
    header("parameters", "runs", "ms a run", "peak memory in MB")
    for count, runs in (10, 1000), (40, 1000), (10, 20_000), (40, 20_000):
        space, rng = {f"x{k}": (0.0, 1.0) for k in range(count)}, np.random.default_rng(0)

        def evaluate(configuration, _, rng=rng):
            return rng.normal(-sum((x - 0.3) ** 2 for x in configuration.values()))

        dh.tune(evaluate, space, range(50), budget=50)
        start = time.perf_counter()
        dh.tune(evaluate, space, range(10_000), budget=runs)
        each, peak = (time.perf_counter() - start) / runs, resource.getrusage(resource.RUSAGE_SELF)
        row(count, f"{runs:,}", f"{1e3 * each:.2f}", peak.ru_maxrss // 1000)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in overhead, claims, sat, svm, sgd:
        if study.__name__ in sys.argv[1:] or not sys.argv[1:]:
            study()
