"""irace and Optuna's TPE, each as a function from a problem to its best configuration."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np


def irace(path, run, instances, seed, *, runs=0, seconds=0, timeout=0):
    """`run(configuration, instance, seed, cutoff)` gives a cost. RSCRIPT may name R's program."""
    script = Path(__file__).with_name("tune_irace.R")
    numbers = map(str, (instances, runs, seconds, timeout, seed))
    command = [os.environ.get("RSCRIPT", "Rscript"), script, path, *numbers]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        answers = []
        for words in map(str.split, process.stdout):
            configuration = dict(word.split("=") for word in words if "=" in word)
            if words == ["go"]:
                print(*answers, sep="\n", file=process.stdin, flush=True)
                answers = []
            elif words[:1] == ["best"]:
                return configuration
            elif configuration:
                cutoff = float(words[2]) or timeout
                cost = run(configuration, int(float(words[0])), int(words[1]), cutoff)
                time = min(max(cost, 1e-6), cutoff) if timeout else 1
                answers.append(
                    f"{10 * timeout if not seconds and cost >= timeout > 0 else cost} {time}"
                )
    raise RuntimeError("irace ended without an answer.")


def tpe(path, run, instances, seed, *, runs=0, seconds=0, timeout=0):
    """Score each trial by its mean on shared instances, whose number grows with the budget."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    lines = re.findall(
        r'(\w+) ".*?" (\S+) \((.*?)\)(?: \| (\w+) .*?\((.*)\))?', Path(path).read_text()
    )
    count = min(max(runs // 150, 3) if runs else 5, instances)
    shared, spent = np.random.default_rng(seed).choice(instances, count, replace=False).tolist(), []

    def objective(trial):
        chosen = {}
        for name, kind, domain, parent, wanted in lines:
            values = domain.split(", ")
            if parent and f'"{chosen[parent]}"' not in wanted:
                continue
            if kind == "c":
                chosen[name] = trial.suggest_categorical(name, values)
            elif kind == "o":
                chosen[name] = values[trial.suggest_int(name, 0, len(values) - 1)]
            else:
                suggest = trial.suggest_int if kind[0] == "i" else trial.suggest_float
                ends = map(int if kind[0] == "i" else float, values)
                chosen[name] = suggest(name, *ends, log="log" in kind)
        trial.set_user_attr("chosen", chosen)
        costs = np.array([run(chosen, instance, seed + 1, timeout) for instance in shared])
        spent.append(costs.sum())
        if seconds and sum(spent) >= seconds:
            trial.study.stop()
        return np.where((costs >= timeout) & (timeout > 0), 10 * timeout, costs).mean()

    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=True, group=True)
    study = optuna.create_study(sampler=sampler)
    study.optimize(objective, n_trials=runs // count or None)
    return study.best_trial.user_attrs["chosen"]
