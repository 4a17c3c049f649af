"""Write peers.json: what rliable, bencheval, choix and scikit-posthocs make of one table.

They need pandas 2, so run this in an environment of its own:
python -m tests.workflows.leaderboard.make_peers
"""

import itertools
import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

FILE = Path(__file__).with_name("peers.json")


def table():
    """Rewards of 6 agents on 21 games in 5 runs, with ties, from no random generator."""
    agent, game, run = np.indices((6, 21, 5))
    noise = 2 * np.sin(7.0 * game * (agent + 1)) + np.sin(13.0 * run + 3 * agent + game)
    index = pd.MultiIndex.from_product([list("abcdef"), range(21), range(5)])
    rewards = pd.Series(np.round(9 + 0.6 * agent + game % 5 + noise).ravel(), index, name="reward")
    return rewards.rename_axis(["algorithm", "dataset", "run"]).reset_index()


def with_gaps(long):
    return long[(long.dataset * 5 + long.algorithm.map(ord)) % 7 > 0]


def means(long):
    return long.groupby(["dataset", "algorithm"]).reward.mean().unstack()


def _choix(wide):
    import choix

    wins = np.zeros((6, 6))
    for (i, x), (j, y) in itertools.permutations(enumerate(wide.to_numpy().T), 2):
        wins[i, j] = (x > y).sum() + (x == y).sum() / 2
    return (1000 + 400 / np.log(10) * choix.ilsr_pairwise_dense(wins, tol=1e-12)).tolist()


def main():
    import scikit_posthocs as sp
    from bencheval.evaluator import BenchmarkEvaluator
    from matplotlib.figure import Figure
    from rliable import metrics

    long, wide = table(), means(table())
    runs = [
        own.pivot(index="run", columns="dataset", values="reward")
        for _, own in long.groupby("algorithm")
    ]
    errors = (
        (30 - wide).stack().rename("metric_error").rename_axis(["task", "method"]).reset_index()
    )
    board = (
        BenchmarkEvaluator(columns_to_agg_extra=None)
        .leaderboard(
            errors, include_elo=True, elo_kwargs={"BOOTSTRAP_ROUNDS": 1, "round_decimals": None}
        )
        .sort_index()
    )
    p, ranks = sp.posthoc_nemenyi_friedman(wide), wide.rank(axis=1, ascending=False).mean()
    bars = sp.critical_difference_diagram(ranks, p, ax=Figure().add_subplot())["crossbars"]
    ends = [
        np.ravel(bar[0].get_xdata() if isinstance(bar, list) else bar.get_xdata()) for bar in bars
    ]
    found = {
        "versions": {n: version(n) for n in ("rliable", "bencheval", "choix", "scikit-posthocs")},
        "mean": [metrics.aggregate_mean(own.to_numpy()) for own in runs],
        "iqm": [metrics.aggregate_iqm(own.to_numpy()) for own in runs],
        "mean_rank": board["rank"].tolist(),
        "win_rate": board["winrate"].tolist(),
        "elo": board["elo"].tolist(),
        "elo_choix": _choix(wide),
        "elo_with_gaps": _choix(means(with_gaps(long))),
        "bars": sorted([own.min(), own.max()] for own in ends),
    }
    FILE.write_text(
        "{\n" + ",\n".join(f'"{k}": {json.dumps(v)}' for k, v in found.items()) + "\n}\n"
    )


if __name__ == "__main__":
    main()
