"""What a reader should know about the scores before trusting the verdicts."""

from collections import Counter

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted, listed, option, percent
from ..._inputs import blur
from ..._inputs.batch import Batch
from ..._inputs.operands import read_rope
from ..._inputs.precision import FINE
from ..._methods.verdicts import BY_FAILURES, BY_MEAN, BY_OVERLAP
from ...tables import Results
from .._suite import Suite
from ._pairs import Pairs, Tested
from ._tests import ask_overlap

WITHHELD = "The verdict on"
"""How each warning about a withheld verdict begins."""
_SCALE_RATIO = 30
_LARGEST_LOGARITHM = 25


def _misplaced_point(rope: float, looks: str, scores: str, typical: float, meant: float) -> str:
    return (
        f"The rope of {rope:g} looks like {looks}, but the scores look like {scores} (typically "
        f"{typical:.3g}). The rope is in the scores' unit: did you mean {meant:g}?"
    )


def check_rope(suite: Suite, rope: float, quantity: str) -> list[str]:
    """Refuse a rope that would make everything equivalent, and warn of one that seems tiny."""
    if suite.relative and rope > 1:
        raise ValueError(
            f"A relative rope of {rope:g} is {percent(rope)}. Write it in percent, as "
            f"{option('rope', percent(rope / 100))} or {option('rope', percent(rope))}."
        )
    if suite.relative or not rope:
        return []
    scores = suite.as_read(suite.means)[suite.counts > 0]
    sizes, meant = np.abs(scores), f"To keep this rope, pass {option('relative', False)}."
    typical, shares = float(np.median(sizes)), quantity in ("share", "")
    fractions = quantity == "share" or suite.greater.all() or rope < sizes.max()
    if rope >= 0.25 and np.quantile(sizes, 0.9) <= 1 and fractions and quantity != "time":
        doubt = _misplaced_point(rope, "percent", "fractions", typical, rope / 100)
        raise ValueError(f"{doubt} {meant}")
    if (dwarfed := (sizes > 0) & (sizes <= rope)).sum() * 2 > np.count_nonzero(sizes):
        which = "every score" if dwarfed.sum() == np.count_nonzero(sizes) else "most scores"
        raise ValueError(
            f"The rope of {rope:g} exceeds {which} (typically {typical:.3g}), so even a doubling "
            "would count as no difference. The rope is in the scores' unit. To compare ratios, "
            f"pass {option('rope', '5%')} or the like. {meant}"
        )
    # Unnamed scores that are small, or to be minimised, may well be logarithms or times.
    likely = typical > 5 if quantity else typical > _LARGEST_LOGARITHM and suite.greater.all()
    if shares and likely and rope < 0.1 and 0 <= scores.min() <= scores.max() <= 100:
        return [_misplaced_point(rope, "a fraction", "percent", typical, rope * 100)]
    return []


def blurred_rope(pairs: Pairs) -> list[str]:
    """Warn if the scores are stored more coarsely than the rope is wide."""
    suite = pairs.suite
    peaks = np.fmax.reduce(np.abs(suite.scores), axis=1, initial=0)
    errors = FINE if suite.rounding is None else np.maximum(suite.rounding, FINE)
    a, b = np.argsort(peaks * errors)[-2:, None]
    x, y = pairs.operands(peaks[a], peaks[b], a, b)
    return blur.blurred_rope(x, y, read_rope(pairs.test.rope), Batch((), 1), float(peaks.max()))


def _medians(values: Array, axis: int) -> Array:
    """Take medians that skip NaN, without NumPy's warning where there is nothing else."""
    empty = np.isnan(values).all(axis=axis, keepdims=True)
    return np.where(empty.ravel(), np.nan, np.nanmedian(np.where(empty, 0, values), axis=axis))


def scales(suite: Suite, rope: float) -> list[str]:
    """Warn if algorithms, or data sets under one rope, seem to be scored in different units."""
    means = suite.as_read(suite.means)
    logs = np.log(np.where(means == 0, np.nan, np.abs(means)))
    if np.isnan(logs).all():
        return []
    levels = _medians(logs, 0)
    offsets, typical = _medians(logs - levels, 1), _medians(means, 1)
    low, high = int(np.nanargmin(offsets)), int(np.nanargmax(offsets))
    apart = offsets[high] - offsets[low] > np.log(_SCALE_RATIO) and abs(typical[high]) > 1
    # A loss and its negative have the same size and opposite signs.
    usual = (np.abs(offsets) < 1) & ((suite.counts > 0).sum(axis=1) >= 5)
    negative, positive = usual & ~(means >= 0).any(axis=1), usual & ~(means <= 0).any(axis=1)
    if not apart and negative.any() and positive.any():
        apart, low, high = True, int(negative.argmax()), int(positive.argmax())
    if apart:
        return [
            f"The algorithms seem to use different scales: {suite.algorithms[high]} typically "
            f"scores {typical[high]:.3g} and {suite.algorithms[low]} {typical[low]:.3g}. "
            "Check that all the scores have the same unit."
        ]
    small, large = np.exp(np.nanquantile(levels, [0.1, 0.9], method="nearest"))
    if rope > 0 and not suite.relative and large > 1 and large / _SCALE_RATIO > small:
        return [
            f"The data sets have different scales, with scores from about {small:.3g} to "
            f"{large:.3g}, so one rope does not mean the same on all. Consider normalising them, "
            f"or comparing ratios with {option('rope', '5%')} or the like."
        ]
    return []


def mixed_metrics(results: Results, suite: Suite) -> list[str]:
    """Say so if one rope spans several metrics."""
    directions = zip(suite.datasets, suite.greater.tolist(), strict=True)
    uses = Counter((results.metrics[d], up) for d, up in directions if d in results.metrics)
    if len({metric for metric, _ in uses}) < 2:
        return []
    parts = [
        f"{metric} on {counted(count, 'data set')} ({'higher' if up else 'lower'} is better)"
        for (metric, up), count in sorted(uses.items())
    ]
    number = "two" if len(parts) == 2 else len(parts)
    return [f"One rope spans {number} metrics: {listed(parts)}."]


def _named(pairs: Pairs, rows: Array) -> str:
    names = pairs.suite.algorithms
    each = (f"{names[pairs.a[row]]} against {names[pairs.b[row]]}" for row in rows)
    return f"{counted(len(rows), 'pair')} ({listed(each, 3)})"


def thin_pairs(pairs: Pairs, n: Array) -> list[str]:
    """Warn of pairs that cannot be tested, or that no result could decide."""
    suite, baseline, rows = pairs.suite, pairs.baseline, np.flatnonzero(~pairs.usable)
    if len(rows) == len(n):
        who = "No two algorithms have" if baseline is None else f"No rival of {baseline} has"
        if suite.clusters is not None and n.max() > 1:
            raise ValueError(
                f"{who} two clusters in common. Name a finer column with {option('cluster')}."
            )
        cause = (
            f"{who} enough scores in common for the {pairs.test.name} test. Scores pair by data "
            f"set, run and fold: check their spelling for {listed(suite.algorithms)}."
        )
        if suite.paired and suite.sizes.max() == 1:
            cause += f" If the rows are unpaired runs, pass {option('test', 'rank-sum')}."
        raise ValueError(cause)
    if len(rows):
        return [
            f"Too few scores in common to test {_named(pairs, rows)}. "
            "Check that the data sets, runs and folds are spelled alike."
        ]
    return pairs.test.too_few(int(n.max()), baseline is not None)


def withheld(pairs: Pairs, codes: Array) -> list[str]:
    """Warn of verdicts that the mean, failed runs or an unknown overlap speak against."""
    found = []
    if (rows := np.flatnonzero(codes == BY_MEAN)).size:
        remedy = pairs.test.by_the_mean.format(option("test", "mean"))
        found.append(
            f"{WITHHELD} {_named(pairs, rows)} was withheld: it holds for the typical "
            f"difference, but the mean difference surely says otherwise.{remedy}"
        )
    if (rows := np.flatnonzero(codes == BY_FAILURES)).size:
        found.append(
            f"{WITHHELD} {_named(pairs, rows)} was withheld, since counting failed runs as "
            f"losses would undo it. Give them a score with {option('missing', 'worst')}, or with "
            "a number such as the time limit."
        )
    if (rows := np.flatnonzero(codes == BY_OVERLAP)).size:
        found.append(
            f"{WITHHELD} {_named(pairs, rows)} was withheld, since it depends on how the "
            f"training sets overlap, and the scores do not say. {ask_overlap()}"
        )
    return found


def poor_chains(pairs: Pairs, tested: Tested) -> list[str]:
    """Warn of pairs whose chains mixed poorly."""
    if not tested.unconverged.size:
        return []
    return [
        f"The chains mixed poorly for {_named(pairs, tested.unconverged)}. Raise "
        f"{option('draws')} above {tested.draws:,} before you trust the probabilities."
    ]
