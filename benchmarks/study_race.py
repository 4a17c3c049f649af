"""Count how often a race loses the best candidate, and what it spends. Prints Markdown tables.

python -m benchmarks.study_race [scenarios] [risk] [pruners] [pooled] [timing] [load] [--scale 0.1]
"""

import argparse
import contextlib
import functools
import io
import json
import math
import os
import subprocess
import sys
from unittest import mock

import numpy as np

import deadheat as dh
from deadheat.cli import main
from deadheat.workflows._programs._processes import Launcher, Run
from deadheat.workflows._race import MeasuredRule, PooledRule, Settings
from deadheat.workflows._race._field import Field

INSTANCES = 100
SCENARIOS = {
    "the others 0.2 worse": np.r_[0.2, np.zeros(49)],
    "the others 0.5 worse": np.r_[0.5, np.zeros(49)],
    "steps of 0.05": -0.05 * np.arange(50),
}


def race(table, rope=0.0, rho=None, seed=0, rule=MeasuredRule):
    """Run `deadheat.race`'s rounds on a ready table. Return the survivors and the evaluations."""
    field = Field(
        rule(Settings.check(rope, 0.05, None, None, rho, seed, 1, "numba")),
        *table.shape,
        None,
        str,
    )
    while not field.stopped:
        cells = field.due()
        field.scores[cells] = table[cells]
        field.advance()
    return field.survivors(), field.evaluations


def draw(kind, means, rng):
    shape, means = (len(means), INSTANCES), means[:, None]
    if kind == "0/1":
        return 1.0 * (rng.random(shape) < 0.4 + means / 2)
    if kind == "heavy-tailed":
        return means + rng.standard_t(2, shape) / 2
    noise = rng.normal(size=shape)
    if kind == "folds":
        noise += rng.normal(size=(len(means), 1)) / 3  # a correlation of 0.1
    return means + noise * math.sqrt(0.5)


def measure(method, kind, means, races, rope=0.0, picks=False):
    """Return a table cell: the rate of losses, that of wrong `picks`, and the mean evaluations."""
    rng = np.random.default_rng([len(means), *kind.encode()])
    unit = 0.5 if kind == "0/1" else 1
    lost = wrong = spent = 0
    for seed in range(races):
        shuffled = rng.permutation(means)
        survivors, evaluations = method(draw(kind, shuffled, rng), rope * unit, seed)
        lost += means.max() - shuffled[survivors].max() > rope
        wrong += means.max() - shuffled[survivors[0]] > rope
        spent += evaluations
    return f"{lost / races:.1%}{f' / {wrong / races:.1%}' * picks} ({spent / races:,.0f})"


def ours(table, rope, seed):
    return race(table, rope, seed=seed)


def ours_public(table, rope, seed, guarantee="auto"):
    result = dh.race(table.item, *map(range, table.shape), guarantee=guarantee)
    return result.survivors, result.evaluations


def ours_on_folds(table, rope, seed):
    return race(table, rope, 0.1, seed)


def everything(table, rope, seed):
    return [table.mean(axis=1).argmax()], table.size


def halving(table, rope, seed):
    """Keep the better half after 12, 25, 50 and 100 instances."""
    alive, seen, spent = np.arange(len(table)), 0, 0
    for n in 12, 25, 50, INSTANCES:
        spent += len(alive) * (n - seen)
        order = np.argsort(-table[alive, :n].mean(axis=1))
        alive, seen = alive[order[: math.ceil(len(alive) / 2)]], n
    return alive, spent


def pruned_by(make_pruner):
    """Run the candidates as a real study's trials, asking the pruner after every fifth step."""

    def method(table, rope, seed):
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        study = optuna.create_study(direction="maximize", pruner=make_pruner(optuna))
        survivors, spent = [], 0
        for candidate, scores in enumerate(table):
            trial = study.ask()
            for step, score in enumerate(scores.tolist()):
                trial.report(score, step)
                spent += 1
                if step % 5 == 4 and step + 1 < INSTANCES and trial.should_prune():
                    study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                    break
            else:
                study.tell(trial, scores.mean())
                survivors.append(candidate)
        return sorted(survivors, key=lambda candidate: -table[candidate].mean()), spent

    return method


def race_pruner(optuna):
    from deadheat.optuna import RacePruner

    return RacePruner()


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def compare(methods, scale):
    header("method", "races", *SCENARIOS)
    for name, method, races in methods:
        races = math.ceil(races * scale)
        row(
            name,
            f"{races:,}",
            *(measure(method, "normal", m, races, picks=True) for m in SCENARIOS.values()),
        )


def scenarios(scale):
    methods = [
        ("`race`", ours_public, 400),
        ("`race`, measured", ours, 400),
        ("`race`, proven", functools.partial(ours_public, guarantee="proven"), 400),
        ("successive halving", halving, 400),
        ("every evaluation, the best mean", everything, 400),
    ]
    compare(methods, scale)


def pruners(scale):
    wilcoxon = pruned_by(lambda optuna: optuna.pruners.WilcoxonPruner())
    methods = [("`RacePruner`", pruned_by(race_pruner), 40), ("`WilcoxonPruner`", wilcoxon, 40)]
    compare(methods, scale)


def risk(scale):
    """One candidate leads equal others, by the least that the bound covers, and by nearly 0."""
    cases = [(0.3001, 0.3), (0.2, 0.0), (0.0001, 0.0)]
    header("scores", "candidates", "races", *(f"lead {a:g}, rope {b:g}" for a, b in cases))
    for size, count in (2, 500), (50, 200), (1000, 25):
        for kind in "folds", "normal", "heavy-tailed", "0/1":
            method, races = ours_on_folds if kind == "folds" else ours, math.ceil(count * scale)
            cells = [
                measure(method, kind, np.r_[lead, np.zeros(size - 1)], races, rope)
                for lead, rope in cases
            ]
            row(kind, f"{size:,}", races, *cells)


def folds(rng, size, noise):
    """Return folds with a correlation of 0.2. The first candidate leads by 0.3001, with `noise`."""
    table = rng.normal(0, 0.5, (size, 1)) + rng.normal(size=(size, 50))
    table[0] = 0.3001 + noise * table[0]
    return table


def pooled(scale):
    """Count how often the rule of `RaceSearchCV` loses a best that leads by just over the rope."""
    noises = 1, 2, 5
    header("candidates", *(f"the best {noise} times as noisy" for noise in noises))
    for size in 12, 40, 150:
        rng, rates = np.random.default_rng(size), []
        for noise in noises:
            tables = (folds(rng, size, noise) for _ in range(math.ceil(1000 * scale)))
            rates.append(np.mean([0 not in race(t, 0.3, 0.2, rule=PooledRule)[0] for t in tables]))
        row(size, *(f"{rate:.1%}" for rate in rates))


def timing(scale):
    """Time two commands on a simulated clock that drifts, stalls, and slows every other run."""
    header("true ratio", "rope", "a winner", "equivalent", "undecided", "runs a command")
    rng, calls = np.random.default_rng(0), []

    def run(self, arguments, prepare):
        calls.append(None)
        bias = 0.01 * (len(calls) % 2) + 0.1 * math.sin(len(calls) / 50)
        stall = 3 if rng.random() < 0.02 else 1
        return Run(float(arguments[1]) * rng.lognormal(bias, 0.03) * stall, 0, "", "")

    for ratio, rope in ("1", "0"), ("1", "2%"), ("1.02", "2%"), ("1.05", "2%"), ("1.5", "2%"):
        found = []
        for _ in range(math.ceil(400 * scale)):
            command = ["race", "true 1", f"true {ratio}", "--rope", rope, "--runs", "300", "--json"]
            with (
                mock.patch.object(Launcher, "run", run),
                contextlib.redirect_stdout(io.StringIO()) as printed,
                contextlib.redirect_stderr(io.StringIO()),
            ):
                main(command)
            result = json.loads(printed.getvalue())
            ends = [result["stopped"] == end for end in ("one survivor", "equivalent", "instances")]
            found.append([*ends, result["evaluations"] / 2])
        *rates, runs = np.mean(found, axis=0)
        row(ratio, rope, *(f"{rate:.1%}" for rate in rates), f"{runs:.0f}")


def load(scale):
    """Gate a real command against itself, while bursts of other work take every core."""
    bursts = (
        "import random, time\nwhile True:\n end = time.time() + random.random() / 3\n"
        " while time.time() < end: pass\n time.sleep(random.random() / 3)"
    )
    busy = [subprocess.Popen([sys.executable, "-c", bursts]) for _ in range(2 * os.cpu_count())]
    gate = "seq 300000", "seq 300000", "--baseline", "1", "--require-not-worse", "2"
    try:
        header("rope", "races", "pass", "inconclusive", "fail")
        for rope in "0", "2%":
            with contextlib.redirect_stdout(io.StringIO()):
                command = ["race", *gate, "--rope", rope, "--runs", "100"]
                ends = np.array([main(command) for _ in range(math.ceil(100 * scale))])
            row(rope, len(ends), *(f"{np.mean(ends == status):.0%}" for status in (0, 3, 1)))
    finally:
        for process in busy:
            process.kill()


if __name__ == "__main__":
    studies = {study.__name__: study for study in (scenarios, risk, pruners, pooled, timing, load)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--scale", type=float, default=1.0, help="a factor on the number of races")
    arguments = parser.parse_args()
    for name in arguments.studies:
        studies[name](arguments.scale)
