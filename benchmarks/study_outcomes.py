"""The level and the power of `calibrate_outcomes`, and its verdicts with a rope.

Run it with `python -m benchmarks.study_outcomes [level] [power] [enough] [dependent] [classes]`.
"""

import sys

import numpy as np
from scipy import signal, special, stats

import deadheat as dh
from benchmarks.study_calibration import percent, table
from deadheat.datasets import dice, formula

LEVELS = [0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99]


def drawn(problem, count, rng):
    X = problem.inputs(count, rng=rng)
    values = problem.sample(X, 33, rng=rng)
    return values[:, 1:], values[:, 0], X


def true_models(rng, count):
    """Yield a name, and the arguments of a call on a true model."""
    for problem in formula(), dice():
        samples, y, X = drawn(problem, count, rng)
        yield f"{problem.name}, samples of 32", (samples, y), {"features": X}
    x = rng.random(count)
    normal, counts = stats.norm(3 * x, 0.5 + x), stats.poisson(0.2 + 4 * x)
    for name, truth in ("normal", normal), ("Poisson", counts):
        y = truth.rvs(random_state=rng)
        yield f"{name} distributions", (truth, y), {"features": x}
        for label, levels in ("11 quantiles", LEVELS), ("a 90% interval", [0.05, 0.95]):
            quantiles = truth.ppf(np.c_[levels]).T
            yield f"{name}, {label}", (quantiles, y), {"features": x, "levels": levels}


def level(rng, runs=1000):
    found = {}
    for count in 50, 300:
        for _ in range(runs):
            for name, data, settings in true_models(rng, count):
                p = dh.calibrate_outcomes(*data, **settings, rng=rng, backend="numba").pvalue
                found.setdefault(name, []).append([p <= 0.01, p <= 0.05])
    rows = [
        [k, *percent(np.reshape(v, (2, runs, 2)).mean(axis=1).ravel(), 1)] for k, v in found.items()
    ]
    table(["true model", "50 inputs, 1%", "5%", "300 inputs, 1%", "5%"], rows)


def wrong_models(rng, count):
    """Yield a name, samples, the outcomes, the features and the right diagnosis."""
    problem = formula()
    samples, y, X = drawn(problem, count, rng)
    truth = problem.sample(X, 400, rng=rng)
    mean, sd = truth.mean(axis=1, keepdims=True), truth.std(axis=1, keepdims=True)
    yield "spread ×0.7", mean + 0.7 * (samples - mean), y, X, "too narrow"
    yield "spread ×1.4", mean + 1.4 * (samples - mean), y, X, "too wide"
    yield "shifted by 0.3 sd", samples + 0.3 * sd, y, X, "shifted"
    overall = problem.training_data(samples.size, rng=rng)[1].reshape(samples.shape)
    yield "ignores its input", overall, y, X, "shifted"


def power(rng, runs=200):
    found = {}
    for _ in range(runs):
        for name, samples, y, X, word in wrong_models(rng, 300):
            bare, full = (dh.calibrate_outcomes(samples, y, features=f, rng=rng) for f in (None, X))
            found.setdefault(name, []).append(
                [not bare.passed, not full.passed, full.diagnosis[:1] == (word,)]
            )
    rows = [[name, *percent(np.mean(own, axis=0))] for name, own in found.items()]
    table(["model", "% rejected", "% with the features", "% named first"], rows)


def enough(rng, runs=200):
    """Normal models shifted so that their worst coverage is off by a known amount, at rope 0.03."""
    rows = []
    for error in 0, 0.01, 0.03, 0.06:
        shift, cells = 2 * stats.norm.ppf(0.5 + error / 2), []
        for count in 500, 10_000:
            model, found = stats.norm(shift, 1), []
            for _ in range(runs):
                found.append(
                    dh.calibrate_outcomes(
                        model, rng.normal(size=count), rope=0.03, rng=rng
                    ).decision()
                )
            cells.append(
                " / ".join(
                    percent(
                        np.mean(np.equal(found, word))
                        for word in ("close enough", "not close enough")
                    )
                )
            )
        found = []
        for _ in range(runs):
            samples, truth = rng.normal(shift, 1, (1000, 32)), rng.normal(size=(1000, 640))
            found.append(dh.calibrate(samples, truth, rope=0.03, rng=rng).decision())
        cells.append(
            " / ".join(
                percent(
                    np.mean(np.equal(found, word)) for word in ("close enough", "not close enough")
                )
            )
        )
        rows.append([f"{100 * error:g} points", *cells])
    table(["true error", "500 outcomes", "10,000 outcomes", "`calibrate`, 1,000 inputs"], rows)


def errors(kind, rng, count):
    """Return standard normal errors, their forecasts' means, and their groups if they have any."""
    noise, season = rng.normal(size=count + 100), np.sin(np.arange(count) / 58)
    if kind.startswith("AR"):
        r = float(kind.split()[-1])
        return signal.lfilter([(1 - r * r) ** 0.5], [1, -r], noise)[100:], 3 * season, None
    size = int(kind.split()[0])
    if "step" in kind:  # Of a random walk, so that each mean holds the earlier errors.
        walk = noise.cumsum() / size**0.5
        return walk[100:] - walk[100 - size : -size], walk[100 - size : -size], None
    groups = rng.integers(0, size, count)
    if "series" in kind:
        own = errors("AR 0.7", rng, count)[0][groups.argsort(kind="stable").argsort()]
        return own, groups + season, groups
    return 0.3**0.5 * rng.normal(size=size)[groups] + 0.7**0.5 * noise[100:], groups % 7, groups


def forecasts(rng, means, sd=1.0):
    yield rng.normal(means[:, None], sd, (len(means), 32)), None
    yield stats.norm(means[:, None], sd).ppf(LEVELS), LEVELS
    yield stats.norm(means[:, None], sd).ppf([0.05, 0.95]), [0.05, 0.95]
    yield stats.norm(means, sd), None


def dependent(rng, runs=1000):
    """Give the true forecasters rejected at 1%, and at 365 inputs those with a spread of 0.7."""
    rows, kinds = [], ["AR 0", "AR 0.2", "AR 0.5", "AR 0.8", "1 step", "7 steps", "12 steps"]
    for kind in *kinds, "8 clusters", "30 clusters", "3 series":
        cells = []
        for count, sd, repeats in (200, 1, runs), (1000, 1, runs), (365, 0.7, runs // 5):
            found = []
            for _ in range(repeats):
                own, means, groups = errors(kind, rng, count)
                settings = {"features": np.arange(count), "groups": groups, "rng": rng}
                results = (
                    dh.calibrate_outcomes(model, means + own, levels=levels, **settings)
                    for model, levels in forecasts(rng, 1.0 * means, sd)
                )
                found.append([not result.passed for result in results])
            cells.append(", ".join(percent(np.mean(found, axis=0), int(sd == 1))))
        rows.append([kind, *cells])
    table(["errors", "true, 200 inputs", "true, 1,000", "spread ×0.7, 365"], rows)


def classes(rng, runs=500):
    """Give the classifiers rejected at 1%, and in brackets those with the right diagnosis."""
    rows = []
    for name, count, k, scale, base in (
        ("2 classes, 500 inputs", 500, 2, 1.2, 0),
        ("2 classes, one of 2%, 3,000 inputs", 3000, 2, 0.8, 4.5),
        ("10 classes, 1,000 inputs", 1000, 10, 3, 0),
    ):
        found = []
        for _ in range(runs):
            first = np.arange(k) == 0
            logits = scale * rng.normal(size=(count, k)) + base * first
            y, own = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1), []
            for word, model in (
                ("", logits),
                ("overconfident", 1.3 * logits),
                ("underconfident", logits / 1.3),
                ("biased", logits + 0.5 * first),
            ):
                p = special.softmax(model, axis=1)
                result = dh.calibrate_outcomes(p, y, classes=range(k), features=logits[:, 1])
                own.append([not result.passed, result.diagnosis == (word,)])
            found.append(own)
        true, *wrong = np.mean(found, axis=0)
        rows.append([name, *percent(true[:1], 1), *("{} ({})".format(*percent(w)) for w in wrong)])
    table(["classifier", "true", "logits ×1.3", "÷1.3", "+0.5 for one class"], rows)


if __name__ == "__main__":
    for seed, study in enumerate([level, power, enough, dependent, classes]):
        if study.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            study(np.random.default_rng(seed))
