"""From the scores that were read to a suite: line them up, score failures, and rescale them."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.words import counted, listed, option, percent
from ..._inputs import options
from ..._inputs.operands import EPSILON
from ...tables import Results
from .._suite import Suite

Normalize: TypeAlias = str | Mapping[str, tuple[float, float]] | None

MAX_GRID = 50_000_000
"""Algorithms times distinct folds."""


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Where a suite's scores came from, and what was done to them."""

    sources: tuple[str, ...]
    layout: str
    datasets: tuple[str, ...]
    """In order of first appearance."""
    metrics: tuple[str, ...]
    direction: str
    """Which scores are the better ones, and why."""
    quantity: str
    """"time", "share", "other", or "" if that is unknown."""
    scale: str
    """How the scores were normalised, if they were."""
    missing: str | float
    rope: float
    """As the caller gave it, with "5%" as 0.05."""
    doubts: tuple[str, ...]
    """The warnings that would make a passed gate mean nothing."""
    direction_assumed: bool = False
    overlap_assumed: bool = False
    """Whether the scores are folds, and nothing says how they overlap."""
    timed: str = ""
    """As in `Results`."""
    groups: dict[str, dict[str, str]] | None = None


def chosen(table: pd.DataFrame, only: Collection[str] | None) -> pd.DataFrame:
    """Return the scores on these data sets."""
    if only is None:
        return table
    wanted = [only] if isinstance(only, str) else [str(name) for name in only]
    present = table["dataset"].unique().tolist()
    if not wanted:
        raise ValueError("only_datasets is empty. Name a data set, or pass None for all of them.")
    if unknown := [name for name in wanted if name not in present]:
        raise ValueError(f"No data set is called {listed(unknown)}. There are {listed(present)}.")
    return table[table["dataset"].isin(wanted)]


class LinedUp(NamedTuple):
    """Scores whose runs pair by their labels, or else are labelled by their ranks."""

    table: pd.DataFrame
    paired: bool
    notes: list[str]


def _by_rank(table: pd.DataFrame, *notes: str) -> LinedUp:
    """Label each algorithm's runs on a data set by their ranks, with the failed ones last."""
    ranks = table.groupby(["algorithm", "dataset"])["score"].rank("first", na_option="bottom")
    return LinedUp(table.assign(run=ranks, fold=""), False, list(notes))


def _have_own_runs(results: Results, table: pd.DataFrame) -> bool:
    """Say whether some algorithm shares under half of its runs with the one that has the most.

    Folds never count: those that do not pair are misspelt.
    """
    scored = table[table["score"].notna()]
    if results.folds or not len(scored) or (table["fold"] != "").any():
        return False
    (rows, names), (owners, datasets) = (pd.factorize(scored[k]) for k in ("algorithm", "dataset"))
    runs, labels = pd.factorize(scored["run"])
    if len(labels) < 2:
        return False
    cells, fullest = owners * len(labels) + runs, rows == np.bincount(rows).argmax()
    shared = np.bincount(rows, np.isin(cells, cells[fullest]), len(names))
    groups, counts = np.unique(rows * len(datasets) + owners, return_counts=True)
    theirs = np.bincount(owners[fullest], minlength=len(datasets))[groups % len(datasets)]
    possible = np.bincount(groups // len(datasets), np.minimum(counts, theirs), len(names))
    return bool((2 * shared < possible).any())


def as_the_format_says(results: Results, table: pd.DataFrame) -> LinedUp:
    """Pair the runs by their labels, unless the format says that they do not pair."""
    if results.timed == "processes":
        process = table["run"].str.partition(" / ")[0]
        scores = table.groupby(["algorithm", "dataset", process], sort=False)["score"]
        note = "Each file was taken as one process, and counts once, with the median of its runs."
        return _by_rank(scores.median().reset_index(), note)
    return LinedUp(table, True, []) if results.paired else _by_rank(table)


def as_the_labels_say(results: Results, table: pd.DataFrame) -> LinedUp:
    """Do the same, but take runs as unpaired if each algorithm has labels of its own."""
    if not results.paired or not _have_own_runs(results, table):
        return as_the_format_says(results, table)
    # An empty cell beside another algorithm's run only makes the table rectangular.
    scored = table["score"].notna()
    kept = table[scored | ~scored.groupby([table["dataset"], table["run"]]).transform("any")]
    return _by_rank(kept, "The algorithms have runs of their own, which were taken as unpaired.")


def as_unpaired(results: Results, table: pd.DataFrame) -> LinedUp:
    """Take the runs as unpaired. Empty cells below an algorithm's last run are no failures."""
    if not (lined := as_the_labels_say(results, table)).paired:
        return lined
    kept = table[table["score"].notna()[::-1].groupby(table["algorithm"]).cummax()[::-1]]
    if len(kept) == len(table):
        return _by_rank(kept)
    blanks = counted(len(table) - len(kept), "empty cell")
    return _by_rank(kept, f"{blanks} below an algorithm's last run did not count as failed.")


def in_common(lined: LinedUp) -> LinedUp:
    """Keep the scores that every algorithm has; of unpaired runs, the data sets."""
    table, count = lined.table, lined.table["algorithm"].nunique()
    scored = table[table["score"].notna()]
    cells = ["dataset", "run", "fold"] if lined.paired else ["dataset"]
    kept = scored[scored.groupby(cells)["algorithm"].transform("nunique") == count]
    if not len(kept):
        sizes = (
            scored["algorithm"].value_counts().reindex(table["algorithm"].unique(), fill_value=0)
        )
        raise ValueError(
            f"With {option('missing', 'common')} nothing is left, as no score is common to all "
            f"algorithms. Leave out one with few, as with {option('exclude', sizes.idxmin())}."
        )
    if len(kept) == len(table):
        return lined
    note = (
        f"Only what all algorithms have was used: {len(kept):,} of {len(scored):,} scores, "
        f"on {kept['dataset'].nunique():,} of {counted(table['dataset'].nunique(), 'data set')}."
    )
    return LinedUp(kept, lined.paired, [*lined.notes, note])


def _dataset_order(scores: Array, owner: Array, by_score: Array, count: int) -> Array:
    """Order the data sets by their sorted cells. Those that tie are the same in all but name."""
    ordered = scores[:, by_score]
    same = (ordered[:, 1:] == ordered[:, :-1]) | np.isnan(ordered[:, 1:]) & np.isnan(
        ordered[:, :-1]
    )
    ranks = np.cumsum(np.append(False, ~same.all(axis=0)))
    keys: list[list[int]] = [[] for _ in range(count)]
    for dataset, rank in zip(owner[by_score].tolist(), ranks.tolist(), strict=True):
        keys[dataset].append(rank)
    return np.array(sorted(range(count), key=keys.__getitem__))


def grid(results: Results, table: pd.DataFrame, greater: Mapping[str, bool], paired: bool) -> Suite:
    """Lay out these of the scores that were read."""
    rows, algorithms = pd.factorize(table["algorithm"])
    if len(algorithms) < 2:
        found = f"only {algorithms[0]}" if len(algorithms) else "none"
        raise ValueError(f"A comparison needs two algorithms, and the scores have {found}.")
    owners, datasets = pd.factorize(table["dataset"])
    cells = table.groupby(["dataset", "run", "fold"], sort=False).ngroup().to_numpy()
    count = int(cells.max()) + 1
    if len(algorithms) * count > MAX_GRID:
        raise ValueError(
            f"{len(algorithms):,} algorithms on {counted(count, 'distinct fold')} are past "
            f"the limit of {MAX_GRID:,} scores. Average the folds first, or split the suite."
        )
    if np.bincount(rows * count + cells).max() > 1:
        raise ValueError("Two scores have the same algorithm, data set, run and fold.")
    directions = np.array([greater[name] for name in datasets], dtype=bool)
    scores, owner = np.full((len(algorithms), count), np.nan), np.empty(count, np.int64)
    scores[rows, cells] = table["score"].to_numpy(float) * np.where(directions, 1, -1)[owners]
    owner[cells] = owners
    failures = np.zeros(scores.shape, bool)
    failures[rows, cells] = table["score"].isna()
    unlisted = np.isnan(scores) & ~failures
    if np.isinf(scores).any():
        row, cell = np.argwhere(np.isinf(scores))[0]
        raise ValueError(
            f"{algorithms[row]} has an infinite score on {datasets[owner[cell]]!r}. "
            "Give it a finite one, or leave it empty to count it as a failed run."
        )
    by_name = np.argsort(algorithms.to_numpy(object))
    by_score = np.lexsort(scores[by_name])
    order = _dataset_order(scores[by_name], owner, by_score, len(datasets))
    owner = np.argsort(order)[owner]
    cells = by_score[np.argsort(owner[by_score], kind="stable")]
    starts = np.searchsorted(owner[cells], np.arange(len(datasets)))
    names, clusters, narrow = tuple(datasets[order]), results.clusters, results.rounding
    return Suite(
        algorithms=tuple(algorithms),
        datasets=names,
        greater=directions[order],
        scores=np.ascontiguousarray(scores[:, cells]),
        starts=starts,
        failures=None if paired else failures[:, cells],
        unlisted=unlisted[:, cells] if unlisted.any() else None,
        clusters=pd.Series(names).map(clusters).factorize()[0] if clusters else None,
        rounding=np.array([narrow.get(name, 0.0) for name in algorithms]) if narrow else None,
    )


def check_missing(missing: object) -> str | float:
    """Check what is to become of failed runs."""
    if not isinstance(missing, str):
        return options.between("missing", missing, -math.inf, math.inf)
    if missing not in ("omit", "worst", "common"):
        raise ValueError(f"missing must be 'omit', 'worst', 'common' or a number, not {missing!r}.")
    return missing


def _most_first(suite: Suite, counts: Array, form: str) -> str:
    most = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return listed((form.format(counts[k], suite.algorithms[k]) for k in most), 6)


def _lacking(suite: Suite, cells: Array) -> str:
    return (
        f"A full table would have {(suite.present | cells).sum():,} scores, and this lacks "
        f"{cells.sum():,} ({_most_first(suite, cells.sum(axis=1), '{:,} of {}')})."
    )


def _left_out(suite: Suite) -> list[str]:
    notes = []
    if suite.absent.any():
        notes.append(
            "Some algorithms were not run on every data set "
            f"({_most_first(suite, suite.absent.sum(axis=1), '{1} lacks {0:,}')}). That is no "
            "failure, and a pair uses what both have. To use only what all have, pass "
            f"{option('missing', 'common')}."
        )
    if suite.failed.any():
        notes.append(
            f"{_lacking(suite, suite.failed)} A pair leaves those out, so a failure does not count "
            "as a loss, but a verdict that such losses would undo is withheld."
        )
    return notes


def score_failures(suite: Suite, missing: str | float) -> tuple[Suite, list[str]]:
    """Return the suite with its gaps scored as `missing` says, and notes."""
    if missing in ("omit", "common") or not suite.lacking.any() or not suite.present.any():
        return suite, _left_out(suite)
    signs = np.where(suite.greater, 1, -1)[suite.owners]
    fill = suite.worst if isinstance(missing, str) else missing * signs
    used = [f"{score + 0.0:g}" for score in np.unique((fill * signs)[suite.lacking.any(axis=0)])]
    what = "worst score" if missing == "worst" else "score"
    if 2 * (beaten := int((suite.scores < fill).sum())) > suite.present.sum():
        raise ValueError(
            f"With {option('missing', missing)} a failed run would beat "
            f"{counted(beaten, 'real score')} of {suite.present.sum():,}. Check the direction, or "
            f"pass {option('missing', 'worst')}. To mean it, write that score into the table."
        )
    note = f"{_lacking(suite, suite.lacking)} Each was given the {what} {listed(used)}."
    return suite.filled(suite.lacking, fill), [note]


def refuse_points(suite: Suite, rope: float, quantity: str) -> None:
    """Ask what a rope in percent means, on scores that may be shares themselves."""
    scores = suite.as_read(suite.scores, per_cell=True)[suite.present]
    may_be_share = quantity == "share" or (not quantity and suite.greater.all())
    if rope and may_be_share and scores.size and 0 <= scores.min() <= scores.max() <= 100:
        points = float(f"{rope if scores.max() <= 1 else 100 * rope:.6g}")
        raise ValueError(
            f"On these scores a rope of {percent(rope)} could mean {100 * rope:g} points, or "
            f"{percent(rope)} of a score. For points pass {option('rope', points)}. For ratios "
            f"add {option('relative', True)}."
        )


def logarithms(suite: Suite) -> Suite:
    """Return the suite whose differences are the logarithms of ratios."""
    scores = suite.as_read(suite.scores, per_cell=True)
    if (scores <= 0).any():
        row, cell = np.argwhere(scores <= 0)[0]
        name = suite.datasets[suite.owners[cell]]
        where = f" on {name!r}" if name else ""
        raise ValueError(
            f"Ratios need positive scores, and {suite.algorithms[row]} has "
            f"{scores[row, cell] + 0.0:g}{where}. Give a rope in the "
            f"scores' own unit without {option('relative')}, or leave such scores out."
        )
    logs = np.log(scores) * np.where(suite.greater, 1, -1)[suite.owners]
    return replace(suite, scores=logs, relative=True)


def inner_rope(suite: Suite, rope: float) -> float:
    """Return the rope on the suite's differences. A ratio's rounding error widens it."""
    if not (suite.relative and rope):
        return rope
    narrow = 0.0 if suite.rounding is None else float(suite.rounding.max())
    return math.log1p(rope) + 4 * EPSILON + 2 * narrow


def outer_ropes(suite: Suite, ropes: Array) -> Array:
    """Return ropes on the suite's differences as the caller would give them."""
    return np.expm1(ropes.clip(max=700)) if suite.relative else ropes


def _references(suite: Suite, references: Mapping[str, tuple[float, float]]) -> Array:
    """Return `[end, data set]`, negated as the scores are."""
    known = {str(name): ends for name, ends in references.items()}
    if lacking := sorted(set(suite.datasets) - set(known)):
        raise ValueError(
            f"{option('normalize')} has no reference scores for {listed(map(repr, lacking))}. "
            f"Add them, or leave those data sets out with {option('exclude', ...)}."
        )
    ends = np.empty((2, len(suite.datasets)))
    for k, (name, greater) in enumerate(zip(suite.datasets, suite.greater, strict=True)):
        try:
            poor, good = map(float, known[name])
        except (TypeError, ValueError):
            poor = good = np.nan
        ends[:, k] = (poor, good) if greater else (-poor, -good)
        if not -np.inf < ends[0, k] < ends[1, k] < np.inf:
            raise ValueError(
                f"The reference scores of {name!r} are {known[name]!r}. Give two numbers, a poor "
                f"score and then a good one; {'higher' if greater else 'lower'} is better there."
            )
    return ends


def normalized(suite: Suite, how: Normalize, relative: bool) -> tuple[Suite, str]:
    """Return the rescaled suite, in which greater is always better, and a note."""
    if how is None:
        return suite, ""
    if relative:
        raise ValueError(
            f"Ratios need no {option('normalize')}. Leave it out, or give a rope on the scale "
            "from 0 to 1, such as 0.05."
        )
    if isinstance(how, Mapping):
        (poor, good), ends = _references(suite, how), "its poor reference score and 1 its good one"
    elif isinstance(how, str) and how == "range":
        poor, good = np.fmin.reduce(suite.means), np.fmax.reduce(suite.means)
        ends = "its worst algorithm's mean and 1 its best one's"
    else:
        raise ValueError(
            f"normalize must be 'range', or a dict of (poor, good) scores for each data set, not "
            f"{how!r:.40}."
        )
    width = good / 2 - poor / 2
    flat = (width <= 1e-13 * np.abs(good))[suite.owners]
    with np.errstate(over="ignore"):
        scores = (suite.scores / 2 - poor[suite.owners] / 2) / np.where(
            flat, 1, width[suite.owners]
        )
    if np.isinf(scores).any():
        raise ValueError(
            "Some reference scores are too close to divide by. Set them further apart."
        )
    scores = np.where(flat & suite.present, 0.5, scores)
    note = f"The scores of each data set, and so the rope, are on a scale where 0 is {ends}."
    if flat.any():
        note += " Where all the means tie, every score is 0.5."
    return replace(suite, scores=scores, greater=np.ones_like(suite.greater)), note
