"""The regret of `tune` beside irace and Optuna's TPE on simulated programs. Prints Markdown.

python -m benchmarks.study_tune [FILE]

It needs R with the package irace. FILE keeps the peers' regrets between runs.
"""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

import deadheat as dh
from benchmarks.study_race import header, row
from benchmarks.tune_peers import irace, tpe
from benchmarks.tune_targets import HELD_OUT, TIMEOUT

SEEDS, INSTANCES = 20, 2000


def ours(path, run, instances, seed, *, runs=0, seconds=0, timeout=0):
    def evaluate(configuration, instance, seed, cutoff=0):
        return run(configuration, instance, seed, cutoff)

    settings = {"timeout": timeout, "penalty": 10 * timeout} if timeout else {}
    settings |= {"budget": runs or None, "seconds": seconds or None, "greater_is_better": False}
    return dh.tune(evaluate, path, range(instances), rng=seed, **settings).best


def regret(tuner, target, seed):
    def run(configuration, instance, _, cutoff):
        return target.run(configuration, instance + INSTANCES * seed, cutoff)

    budget = {"seconds" if target.score == "capped" else "runs": target.budget}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "parameters.txt")).write_text(target.parameters())
        timeout = 0 if target.score == "quality" else TIMEOUT
        return float(target.regret(tuner(path, run, INSTANCES, seed, timeout=timeout, **budget)))


def of_peer(tuner, target, path):
    key = f"{tuner.__name__}: {target!r}"
    kept = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    if key not in dict(kept):
        kept.append([key, [regret(tuner, target, seed) for seed in range(SEEDS)]])
        with path.open("a") as file:
            print(json.dumps(kept[-1]), file=file)
    return dict(kept)[key]


def main(path):
    header("target", "`tune`", "irace", "TPE", "ours over irace's", "95% interval")
    ratios, rng = {}, np.random.default_rng(0)
    for target in HELD_OUT:
        found = [[regret(ours, target, seed) for seed in range(SEEDS)]]
        found = np.array(found + [of_peer(peer, target, path) for peer in (irace, tpe)])
        means, drawn = found.mean(axis=1), [rng.choice(own, (4000, SEEDS)).mean(1) for own in found]
        ends = "{:.2f} to {:.2f}".format(*np.quantile(drawn[0] / drawn[1], [0.025, 0.975]))
        row(target, *(f"{mean:.3f}" for mean in means), f"{means[0] / means[1]:.2f}", ends)
        ratios.setdefault(target.score == "capped", []).append(np.log(means[0] / means[1:]))
        sys.stdout.flush()
    for capped, logs in ratios.items():
        shares = "{:.2f} of irace's regret and {:.2f} of TPE's".format(
            *np.exp(np.mean(logs, axis=0))
        )
        print(f"\nAt equal {'seconds' if capped else 'runs'}, in geometric mean: {shares}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(folder, "peers.jsonl"))
