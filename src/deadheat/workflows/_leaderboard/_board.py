"""Every aggregate of a suite, with intervals from one set of weights.

For the mean, the interquartile mean and skill, the runs of each data set get weights too. Their
intervals are widened as Student's t widens a normal. Where the scores look lognormal, the mean's
interval also reaches as far up as a lognormal mean can lie. For win rates and Elo, half a data set
of prior leans against each end.

On one data set its folds or runs take the place of data sets, and the weights of folds allow for
their overlap. There are 10,000 draws, or `draws` but at least 100. Large suites take fewer, and
the method's sentence gives the number.
"""

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.words import counted, listed, option
from ..._engine import costs
from ..._engine.blocks import spans
from ._averages import Averages
from ._ranking import AS_WORST, Design, Ranked
from ._standings import Standings
from ._weights import Weights, comparable

_MAX_ALGORITHMS = 500
_MAX_DUELS = 1e8  # pairs of algorithms times data sets, if some scores are missing
_DRAWS, _LEAST_DRAWS = 10_000, 1_000
_MOST_VALUES = 2e8  # draws times the values of one
_MOST_KEPT = 4e6  # draws times algorithms


def _with_ends(*names: str) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", "_lower", "_upper")]


_RANKS, _PLACES = ["mean_rank", "rank_lower", "rank_upper"], ["place_lower", "place_upper"]
_STANDINGS = _with_ends("win_rate", "elo")
_COLUMNS = [*_with_ends("mean", "iqm"), *_RANKS, *_STANDINGS, *_with_ends("skill"), *_PLACES]
_COLUMNS += ["may_be_best", "n"]


def _check_size(weights: Weights, unit: str) -> None:
    suite = weights.suite
    m, cells = suite.scores.shape
    sets = cells if weights.runs_only else len(suite.starts)
    remedy = f"Leave some algorithms out with {option('exclude', ...)}."
    if m > _MAX_ALGORITHMS:
        raise ValueError(
            f"{m:,} algorithms are past a leaderboard's limit of {_MAX_ALGORITHMS}. {remedy}"
        )
    if not suite.present.all() and m * m * sets > _MAX_DUELS:
        raise ValueError(
            f"With missing scores, {m} algorithms on {sets:,} {unit}s are past a "
            f"leaderboard's limit. {remedy}"
        )


def _method(design: Design, averages: Averages, standings: Standings, draws: int) -> str:
    weights, suite, unit = averages.weights, averages.suite, design.unit
    source = "clusters" if suite.clusters is not None else f"{unit}s"
    if weights.repeated and not weights.runs_only:
        source += f", and for the means on the runs of each {unit} too"
    if weights.shape != 1:
        source += ", widened for the folds' overlap"
    parts = [
        "Ranks and places are those of the ranking. The other 95% intervals come from "
        f"{draws:,} draws of Dirichlet weights on the {source}. For win rates and Elo, the prior "
        "leans against each end."
    ]
    if suite.mixed:
        parts.append(f"The directions differ, so means need {option('normalize', 'range')}.")
    elif suite.relative:
        parts.append("The means are geometric.")
    if not averages.comparable:
        parts.append(f"No {unit} has every algorithm, so there are no means to compare.")
    elif not standings.complete:
        common = counted(int(averages.used[0].sum()), unit)
        parts.append(f"Means use the {common} that all have, and Elo uses every score.")
    if design.failures:
        parts.append(AS_WORST)
    if not standings.finite:
        parts.append(
            "Some algorithms never win or tie against the rest, so no finite Elo fits. Half a tie "
            "was added to every pair, and the gap between those groups may be any amount wider."
        )
    return " ".join(parts)


def _aggregates(averages: Averages, standings: Standings, draws: int) -> dict[str, Array]:
    """Return every aggregate, with the ends of its interval."""
    weights = averages.weights
    (m, cells), equal = weights.suite.scores.shape, weights.equal()
    point = np.concatenate([averages(equal), standings(equal, exact=True)])[:, 0]
    drawn, prior = np.empty((6, draws, m)), np.empty(draws)
    for block, part in enumerate(spans(draws, min(2048, costs.BATCH_VALUES // cells))):
        some = weights.draw(block, part.stop - part.start)
        drawn[:3, part], drawn[3:, part], prior[part] = averages(some), standings(some), some.prior
    found = averages.columns(point[:3], drawn[:3], prior)
    found |= standings.columns(point[3:], drawn[3:], prior)
    values = (column for three in found.values() for column in three)
    return dict(zip(_with_ends(*found), values, strict=True))


def leaderboard(design: Design, ranking: pd.DataFrame, baseline: str | None) -> Ranked:
    """Add the other aggregates to the ranks and places of `ranking`."""
    ranked = ranking[ranking["n"] > 0].set_index("algorithm")
    names = sorted(ranked.index)
    weights = design.weights(pd.Index(design.suite.algorithms).get_indexer(pd.Index(names)))
    _check_size(weights, design.unit)
    used, (m, cells) = comparable(weights.suite.counts > 0), weights.suite.scores.shape
    averages = Averages(weights, used, names.index(baseline) if baseline in names else None)
    standings = Standings(weights, used)
    work = m * (cells + m) + (not standings.complete or weights.runs_only) * m * m * cells / 50
    draws = design.draws or int(np.clip(_MOST_VALUES / work, _LEAST_DRAWS, _DRAWS))
    draws = max(min(draws, int(_MOST_KEPT / m)), 100)

    columns = _aggregates(averages, standings, draws)
    columns["n"] = weights.suite.counts[:, 0] if weights.runs_only else averages.used.sum(axis=1)
    table = pd.DataFrame(columns, names).loc[ranked.index]
    table[_RANKS] = ranked[["observed_rank", *_RANKS[1:]]]
    table[_PLACES] = ranked[_PLACES].astype(np.int64)
    method = _method(design, averages, standings, draws)
    if baseline is not None and averages.baseline is None:
        method += " Skill needs positive scores, and a baseline that has some."
    if absent := sorted(set(design.suite.algorithms) - set(names)):
        method += f" Too few scores to rank: {listed(absent)}."
    table["may_be_best"] = table["place_lower"] == 1
    return Ranked(table[_COLUMNS].reset_index(names="algorithm"), method)
