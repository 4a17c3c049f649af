"""How a challenger stands against the baseline on each data set, from that one's own runs.

Timings get Student's t on their logarithms, with the drift between processes. Folds get the
correlated t-test. Ten or more other runs a side get the signed-rank test, or the rank-sum test if
they are unpaired, and their mean must not be surely worse. Fewer runs, or coarse scores, get the
posterior of the mean difference, and runs that are all equal the difference itself. With one run a
side, the spread over ten or more data sets stands for the noise, and with fewer the gate is
inconclusive.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted, option
from ..._engine import costs
from ..._engine.blocks import spans
from ..._inputs.precision import FINE
from ..._methods import mean, noise
from ..._methods.noise import Leads
from ._pairs import Pairs
from ._prepare import logarithms
from ._tests import CorrelatedT, RankSum, SignedRank, Test, coarse

_LEAST_FOR_RANKS = 10
"""With fewer runs, the prior alone can fail a rank test, so the mean is tested."""
_PROCESSES = "several files a side, as old/*.json new/*.json, each from a process of its own"


@dataclass
class Judged:
    """Arrays with one value for each data set, and sentences on them."""

    p: Array
    """That the challenger is not worse; NaN where the baseline has no score."""
    tails: Array
    """The p-values of its being worse by more than the rope."""
    differences: Array
    ropes_needed: Array
    """The ropes at which it would be shown not to be worse, where those are known."""
    unknown: Array
    """Where nothing shows the noise."""
    more: str = "More runs would settle it."
    method: list[str] = field(default_factory=list)
    if_failed: list[str] = field(default_factory=list)

    def remedies(self, unsure: Array) -> list[str]:
        """Say what would settle these data sets."""
        unrun, found = unsure & np.isnan(self.differences), []
        if unrun.any():
            found.append(f"Run it on the {counted(int(unrun.sum()), 'data set')} that it lacks.")
        if (unsure & self.unknown).any():
            found.append("One run a side does not show the noise.")
        return [*found, self.more] if (unsure & ~unrun).any() else found


def is_timed(pairs: Pairs) -> bool:
    """Say whether the scores are timings."""
    return not pairs.origin.scale and (pairs.origin.quantity == "time" or bool(pairs.origin.timed))


def _by_leads(found: Judged, rows: Array, leads: Leads, ropes: Array, threshold: float) -> None:
    found.p[rows] = found.tails[rows] = 1 - leads.below(-ropes)
    found.unknown[rows] = leads.df == 0
    found.ropes_needed[rows] = np.where(leads.df > 0, leads.margin(threshold) - leads.mean, np.nan)


def _with_drift(pairs: Pairs, found: Judged, leads: Leads, x: Array, y: Array) -> Leads:
    """Add the drift between processes that the runs of timings do not show."""
    if pairs.origin.timed == "processes":
        found.more = "More processes would settle it."
        if (leads.df > 0).all():
            return leads
    elif pairs.test.overlap is not None and (leads.df > 0).all():
        return leads
    elif pairs.origin.timed:
        found.more = f"To settle it, pass {_PROCESSES}."
        found.if_failed = [f"One process can be slow by chance. To confirm it, pass {_PROCESSES}."]
    if len(x) >= noise.MANY:
        found.method.append(
            "The spread over the benchmarks was taken as the drift between processes."
        )
        return leads.with_spread()
    if pairs.origin.timed != "runs" or not (leads.df > 0).any():
        return leads
    found.method.append(
        "So few benchmarks do not show the drift between processes, so it was taken to be as large "
        f"as the noise of one run, up to {noise.MOST_UNSEEN:.0%}. If the runs are independent, "
        f"pass {option('rho', 0)}."
    )
    return leads.with_usual_run(x, y)


def _timings(pairs: Pairs, found: Judged, rows: Array, x: Array, y: Array, ropes: Array) -> None:
    """Judge the mean logarithm of each benchmark's times."""
    leads = Leads.of_runs(x, y, pairs.suite.paired, pairs.test.overlap or 0.0)
    leads = _with_drift(pairs, found, leads, x, y)
    ropes = ropes + FINE * np.abs(np.nanmean(x, axis=1)) + FINE * np.abs(np.nanmean(y, axis=1))
    _by_leads(found, rows, leads, ropes, pairs.test.threshold)
    # A busy machine slows some runs, so a failure must show in the median too.
    paired = pairs.suite.paired
    medians = np.nanmedian(x - y, axis=1) if paired else np.nanmedian(x, 1) - np.nanmedian(y, 1)
    found.tails[rows] = 1 - leads._replace(mean=np.maximum(leads.mean, medians)).below(-ropes)


def _test_of_runs(pairs: Pairs) -> Test:
    """Return the test for one data set's runs."""
    if pairs.test.overlap is not None and pairs.suite.paired:
        return CorrelatedT(**vars(pairs.test))
    return (SignedRank if pairs.suite.paired else RankSum)(**vars(pairs.test))


def _not_worse(pairs: Pairs, row: Array, x: Array, y: Array, ropes: Array) -> Array:
    """Return the probability of not being worse, for data sets whose runs vary."""
    test, sides = _test_of_runs(pairs), pairs.operands(x, y, pairs.a[row], pairs.b[row])
    runs = np.minimum(*(np.count_nonzero(~np.isnan(side), axis=1) for side in (x, y)))
    typical: Array = 1 - test.run(pairs.suite, *sides, ropes).prior_bounds().upper.p_worse
    if test.rho is not None:
        return typical
    p = 1 - mean.of_any(test.read(*sides, ropes), test.running.execution).exactly(None)[:, 2]
    by_ranks = (runs >= _LEAST_FOR_RANKS) & (not coarse(pairs.suite, x.shape[1]))
    # One poor run in twenty is noise, so the mean objects only where it is surely worse.
    return np.where(by_ranks & (p >= 1 - test.threshold), typical, p)


def _scores(
    pairs: Pairs, row: Array, found: Judged, rows: Array, x: Array, y: Array, ropes: Array
) -> None:
    """Judge scores other than timings. Many data sets show the noise of those with one run."""
    unit = float(np.nanmax(np.abs([x, y]))) or 1.0
    leads = Leads.of_runs(x / unit, y / unit, pairs.suite.paired, pairs.test.overlap or 0.0)
    single = np.minimum(*(np.count_nonzero(~np.isnan(side), axis=1) for side in (x, y))) == 1
    if (leads.df == 0).any() and len(x) >= noise.MANY:
        found.method.append("The spread over the data sets was taken as the noise of single runs.")
        leads = Leads(*np.where(leads.df == 0, leads.with_spread(), leads))
    narrow = FINE if pairs.suite.rounding is None else max(FINE, pairs.suite.rounding.max())
    _by_leads(found, rows, leads, ropes / unit + 2 * narrow, pairs.test.threshold)
    varies = np.any([np.fmax.reduce(s, axis=1) > np.fmin.reduce(s, axis=1) for s in (x, y)], axis=0)
    tested = np.flatnonzero(varies & ~single)
    found.ropes_needed[rows] *= np.where(varies & ~single, np.nan, unit)
    for part in spans(len(tested), costs.BATCH_VALUES // x.shape[1]):
        some = tested[part]
        found.p[rows[some]] = _not_worse(pairs, row, x[some], y[some], ropes[some])
    found.tails[rows] = np.where(found.p[rows] > pairs.test.threshold, 1, found.tails[rows])


def judge(pairs: Pairs, row: Array, ropes: Array) -> Judged:
    """Judge the pair in `row` at these ropes, with the challenger's failures as losses."""
    suite, a, b = pairs.suite, pairs.a[row], pairs.b[row]
    differences, count = np.subtract(*suite.paired_means(a, b))[0], len(suite.datasets)
    p, tails, needed = np.full((3, count), np.nan)
    found = Judged(p, tails, differences, needed, np.zeros(count, bool))
    # Without a score it has failed, or else it was never run.
    lacking = np.isnan(differences) & (suite.counts[b[0]] > 0)
    found.p[lacking], found.tails[lacking] = (
        0,
        (suite.absent[a[0]] | (suite.counts[a[0]] > 0))[lacking],
    )
    if not (rows := np.flatnonzero(~np.isnan(differences))).size:
        return found
    timed, typical = is_timed(pairs), np.abs(suite.means[b[0]])
    in_logs = timed and not suite.relative and not (suite.as_read(suite.scores, True) <= 0).any()
    if in_logs:
        pairs, ropes = replace(pairs, suite=logarithms(suite)), np.log1p(ropes / typical)
    lost = pairs.with_losses(a, b, np.array([ropes[rows].max()]))
    x, y = (side[0, rows] for side in lost.suite.paired_folds(lost.a, lost.b))
    if suite.paired:
        x, y = np.where(np.isnan(y), np.nan, x), np.where(np.isnan(x), np.nan, y)
    if timed:
        _timings(pairs, found, rows, x, y, ropes[rows])
    else:
        _scores(pairs, row, found, rows, x, y, ropes[rows])
    if in_logs:
        found.ropes_needed = np.expm1(found.ropes_needed.clip(max=700)) * typical
    return found
