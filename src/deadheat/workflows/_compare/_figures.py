"""A comparison's figures: what each shows, and the numbers behind it."""

import functools
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted, option
from ..._inputs import options
from ..._inputs.precision import FINE
from ..._methods import duels, friedman
from ..._methods.verdicts import EQUIVALENT, UNDECIDED
from ...plots import _paper
from ...plots import _suite as plots
from ...report import _files, _pictures
from ...report._document import Figure, visible
from ._pairs import PROBABILITIES
from ._view import MOST_SHOWN, View, mirrored

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Namer: TypeAlias = Callable[[str], str]

_ALPHA = 0.05
_HIGHLIGHTED = 5
_POINTS = 161
_MOST_POSTERIORS = 10


class UnsuitedError(ValueError):
    """The figure would mean nothing on these scores."""


def printable(name: str) -> str:
    """Write a name for a file that embeds its font."""
    return _pictures.legible(visible(name))


def _figure(
    name: str, draw: Callable[..., object], caption: str, width: float, height: float
) -> Figure:
    return Figure(draw, caption, (1.4 * width, 1.4 * height), name, (width, height))


def _labels(view: View, rows: Array, namer: Namer, longest: int = plots.LONGEST_LABEL) -> list[str]:
    return plots.labels([namer(view.names[k]) for k in rows], view.places[rows] + 1, longest)


def _metric(view: View, namer: Namer) -> str:
    origin = view.pairs.origin
    name = plots.shortened(namer(origin.metrics[0]), 24) if len(origin.metrics) == 1 else "score"
    return f"normalised {name}" if origin.scale else name


def _overview(view: View, namer: Namer) -> dict[str, Figure]:
    """Return the heat map and the rank diagram."""
    pairs, place, ranking = view.pairs, view.places, view.ranking.table
    shown = np.arange(min(len(place), MOST_SHOWN))
    if pairs.baseline is not None and place[pairs.b[0]] > shown[-1]:
        shown[-1] = place[pairs.b[0]]
    position = np.full(len(place), -1)
    position[shown] = np.arange(len(shown))
    a, b = position[place[pairs.a]], position[place[pairs.b]]
    keep = (a >= 0) & (b >= 0)
    a, b = a[keep], b[keep]
    p, codes = np.full((len(shown), len(shown), 3), np.nan), np.full((len(shown),) * 2, UNDECIDED)
    p[a, b] = view.table[list(PROBABILITIES)].to_numpy()[keep]
    p[b, a] = p[a, b, ::-1]
    codes[a, b], codes[b, a] = view.codes[keep], mirrored(view.codes[keep])
    names = [namer(name) for name in ranking["algorithm"].iloc[shown]]
    columns = np.arange(len(shown)) if pairs.baseline is None else b[:1]
    labels = plots.labels(names, shown + 1)
    ranks = ranking[["mean_rank", "rank_lower", "rank_upper", "p_best"]].to_numpy()[shown]
    decided = codes != UNDECIDED
    heat = functools.partial(plots.heatmap, p[:, columns], decided[:, columns], labels, columns)
    diagram = functools.partial(plots.rank_diagram, ranks, codes == EQUIVALENT, labels)
    some = f", for {len(shown)} of {len(place):,} algorithms" if len(shown) < len(place) else ""
    verdicts = (
        f"Each row against each column, best first{some}. Full colours with a mark are verdicts; "
        "pale ones show which way an undecided pair leans. A number is the leading outcome's "
        "probability."
    )
    ranked = (
        f"Posterior mean ranks with 95% intervals{some}. A bar on the right joins algorithms, "
        "marked by its dots, of which every two were found equivalent. Undecided pairs are not "
        "joined."
    )
    sizes, printed = (
        plots.heatmap_size(labels, len(columns)),
        plots.printed_sizes(labels, len(columns)),
    )
    return {
        "heatmap": Figure(heat, verdicts, sizes, "heatmap", printed[0]),
        "ranks": Figure(diagram, ranked, plots.rank_diagram_size(labels), "ranks", printed[1]),
    }


def _posterior(view: View, row: int) -> Figure:
    a, b = view.table["a"].iloc[row], view.table["b"].iloc[row]

    def draw(ax: "Axes") -> None:
        first, second = (plots.shortened(visible(name), 16) for name in (a, b))
        view.pairs.result(np.array([row])).plot(ax, names=(first, second), row=0)

    return Figure(draw, f"{a} against {b}.", (4.6, 3.9))


def posteriors(view: View) -> list[Figure]:
    """Return a picture for each of the leading pairs."""
    rows = view.leading(_MOST_POSTERIORS)
    return [_posterior(view, row) for row in rows[view.pairs.usable[rows]]]


def nemenyi(algorithms: int, datasets: int) -> float:
    """Return the least difference of mean ranks that Nemenyi's test finds significant."""
    from scipy.stats import studentized_range

    quantile = studentized_range.ppf(1 - _ALPHA, algorithms, np.inf)
    return float(quantile * math.sqrt(algorithms * (algorithms + 1) / (12 * datasets)))


def critical_difference(view: View, namer: Namer) -> Figure:
    """Lay out the classical diagram, on the data sets that every algorithm has."""
    suite = view.design.suite
    means = suite.means.T / 4
    means = means[~np.isnan(means).any(axis=1)]
    if suite.clusters is not None or len(means) < 2:
        raise UnsuitedError(
            "A critical-difference diagram needs independent data sets, two or more, that every "
            "algorithm has. Draw the ranks instead."
        )
    (n, m), margin = means.shape, FINE * np.abs(means)
    if m > MOST_SHOWN:
        raise UnsuitedError(
            f"A critical-difference diagram shows at most {MOST_SHOWN} algorithms. "
            f"Leave some out with {option('exclude', ...)}."
        )
    ranks = m - duels.points(means - margin, means + margin)
    order, p = np.argsort(ranks.mean(axis=0), kind="stable"), friedman.classical_pvalue(ranks)
    names, critical, ascending = (
        _labels(view, order, namer),
        nemenyi(m, n),
        ranks.mean(axis=0)[order],
    )
    title = f"Classical critical-difference diagram\n(Nemenyi, α = {_ALPHA}; Friedman p = {p:.2g})"
    caption = (
        f"The classical critical-difference diagram (Demšar, 2006), on the {n:,} "
        f"{view.pairs.test.unit}s that every algorithm has. A bar joins mean ranks that Nemenyi's "
        "test cannot separate. It knows no rope, and a bar is no evidence of equivalence."
    )
    if p > _ALPHA:
        caption += " Friedman's test finds no difference at all."
    draw = functools.partial(_paper.critical_difference, ascending, critical, m, names, title)
    rows = m / 2 + len(_paper.unseparated(ascending, critical)) / 2
    return _figure("critical-difference", draw, caption, plots.width(names, 10), 1.1 + 0.14 * rows)


def profiles(view: View, namer: Namer) -> Figure:
    """Lay out each leading algorithm's share of runs that reach each score, or each factor."""
    suite, unit, metric = view.pairs.suite, view.pairs.test.unit, _metric(view, namer)
    if suite.mixed and not suite.relative:
        raise UnsuitedError(
            "Performance profiles need one scale, and these data sets have different directions. "
            f"Pass {option('normalize', 'range')}."
        )
    rows = np.argsort(view.places)
    rows = rows[suite.present[rows].any(axis=1)][:MOST_SHOWN]
    named = len(rows) if len(rows) <= _paper.MOST_PROFILES else _HIGHLIGHTED
    weights = view.design.weights(rows)
    has, factors = suite.counts[rows] > 0, suite.relative and len(suite.starts) > 1
    if not (run := ~suite.absent[rows].any(axis=0)).any():
        raise UnsuitedError(f"Performance profiles need {unit}s that every algorithm was run on.")
    used = np.broadcast_to(run, len(weights.suite.starts))
    if factors:  # Dolan and Moré's profile sets each data set's mean against the best one's.
        scores = (suite.means - np.fmax.reduce(suite.means))[rows][:, suite.owners]
        what = f"{unit}s that are within a factor τ of the best algorithm's {metric}"
        axes = "factor τ from the best", f"share of {unit}s within τ"
    else:
        scores = suite.scores[rows]
        shares = "runs" if weights.repeated else f"{unit}s"
        way, sign = ("at least", "≥") if suite.greater.all() else ("at most", "≤")
        what, axes = f"{shares} that score {way} τ", (f"{metric} τ", f"share of {shares} {sign} τ")
    scores = np.where(used[weights.suite.owners] & weights.suite.present, scores, np.nan)
    # The axis ends where the named algorithms do, lest one failure among the rest squash them.
    low, high = np.fmin.reduce(scores[:named], axis=None), np.nanmax(scores)
    grid = np.linspace(low - (high == low) * (abs(low) or 1) / 10, high, _POINTS)
    shown = -grid if factors or not suite.greater.all() else grid
    if suite.relative:
        shown = np.exp(shown.clip(max=700))
    names = _labels(view, rows[:named], namer)
    caption = f"Performance profiles: the share of {what}, with pointwise 95% bands."
    if named < len(rows):
        caption = caption.replace(", with pointwise 95% bands", "") + " Grey lines are the others."
    if len(rows) < len(view.names):
        caption += f" These are the best {len(rows)} algorithms."
    if view.design.failures or not has[:, run].all():
        caption += " A failed run counts as not reaching τ."
    if not used.all():
        caption += f" They use the {counted(int(used.sum()), unit)} that all have."

    def draw(ax: "Axes") -> None:
        curves = weights.shares_above(grid - 1e-12 * np.abs(grid), scores, used)
        _paper.profiles(shown, curves, names, axes, suite.relative, ax)

    return _figure("profiles", draw, caption, plots.width(names, 20), 2.3 + 0.07 * named)


def effects(view: View, namer: Namer, beside: int | None = None) -> Figure:
    """Lay out each algorithm's difference from the baseline, or else from the leader.

    A narrow one stands `beside` a table with that many rivals.
    """
    most = MOST_SHOWN if beside is None else beside
    pairs, suite, found = view.pairs, view.pairs.suite, view.rivals()
    rows, rivals, codes = (part[:most] for part in found[1:])
    (sizes, kind), reference = view.rival_sizes(slice(most)), view.names[found.reference]
    name, rope = plots.shortened(namer(reference), 16), (-pairs.test.rope, pairs.test.rope)
    what, better = f"{kind} difference", "Right" if suite.greater.any() else "Left"
    label = f"{what} from {name}"
    if suite.relative:
        what = "geometric mean of the ratios" if kind == "mean" else "typical ratio"
        label, rope = f"ratio to {name}", (1 / (1 + pairs.origin.rope), 1 + pairs.origin.rope)
    caption = (
        f"Each algorithm against {reference}: the {what} with its 95% interval. {better} is "
        f"better. The marks give the verdicts."
    )
    if beside is None:
        names = _labels(view, rivals, namer)
        width = plots.width(names, 20)
    else:
        names, width = _labels(view, rivals, namer, 22), plots.COLUMN
    band = rope if pairs.origin.rope else None
    draw = functools.partial(_paper.effects, sizes, codes, names, band, label, suite.relative)
    return _figure("effects", draw, caption, width, 1.15 + 0.14 * len(rows))


def scatter(view: View, namer: Namer, pair: tuple[str, str] | None = None) -> Figure:
    """Lay out one pair's scores against each other; by default the leading pair's."""
    suite, test = view.pairs.suite, view.pairs.test
    if pair is None:
        a, b = view.first_pair()
    elif isinstance(pair, str) or len(pair) != 2:
        raise ValueError(f"pair must be two names, such as {view.names[:2]}, not {pair!r}.")
    else:
        a, b = (suite.index(name, "One of the pair") for name in pair)
    both = np.concatenate(test.observations(suite, np.array([a]), np.array([b])))
    kept, by_cell = ~np.isnan(both).any(axis=0), both.shape[1] > len(suite.starts)
    if (by_cell and not suite.paired) or not kept.any():
        raise UnsuitedError("A scatter needs scores that pair. Draw the profiles instead.")
    lead, edge = both[0] / 2 - both[1] / 2, test.rope / 2 + FINE * np.abs(both / 2).sum(axis=0)
    sides = (1 - (lead > edge) + (lead < -edge))[kept]
    scores = suite.as_read(both, per_cell=by_cell)[:, kept]
    first, second = (plots.shortened(namer(view.names[k]), 28) for k in (a, b))
    caption = (
        f"The {_metric(view, str)} of {view.names[a]} against that of {view.names[b]}, on "
        f"{counted(int(kept.sum()), test.unit)}."
    )
    names = first, second
    draw = functools.partial(_paper.scatter, scores, sides, test.rope, names, suite.relative)
    return _figure("scatter", draw, caption, plots.COLUMN, 3.6)


KINDS: dict[str, Callable[[View, Namer], Figure]] = {
    "heatmap": lambda view, namer: _overview(view, namer)["heatmap"],
    "ranks": lambda view, namer: _overview(view, namer)["ranks"],
    "critical-difference": critical_difference,
    "profiles": profiles,
    "effects": effects,
    "scatter": scatter,
}


def every(view: View, namer: Namer) -> tuple[dict[str, Figure], list[str]]:
    """Return the figures that suit the scores, and why the others do not."""
    found, reasons = _overview(view, namer), []
    for kind in [kind for kind in KINDS if kind not in found]:
        try:
            found[kind] = KINDS[kind](view, namer)
        except UnsuitedError as error:
            reasons.append(str(error))
    return found, reasons


def save(view: View, folder: str | os.PathLike[str], format: str) -> list[Path]:
    """Write each figure that suits the scores, and their captions."""
    options.choice("format", format, _pictures.FORMATS)
    _files.check_folder(folder)
    found, reasons = every(view, printable)
    files = {f"{kind}.{format}": _pictures.picture(it, format, True) for kind, it in found.items()}
    lines = [f"{kind}: {it.caption}" for kind, it in found.items()]
    lines += [f"Not drawn: {reason}" for reason in reasons]
    text = "\n\n".join(map(visible, lines)) + "\n"
    return _files.write_all(folder, {**files, "captions.txt": text}, view.pairs.origin.sources)
