"""Whether an algorithm is shown to be no worse than the baseline, overall or on each data set."""

from typing import NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted, listed, option, probability
from ..._engine import costs
from ..._engine.blocks import spans
from ..._inputs import options
from ..._inputs.operands import Operand
from ..._methods import mean
from . import _sentences as say
from ._pairs import Pairs, own_failures
from ._tests import CorrelatedT, RankSum, SignedRank, Test, coarse

_MOST_NAMED = 20
_LEAST_FOR_RANKS = 10
"""With fewer runs, the prior alone can fail a rank test, so the mean is tested."""


class Gate(NamedTuple):
    """A gate's outcome. `p_not_worse` is under the least favourable prior; None if untested."""

    algorithm: str
    p_not_worse: float | None
    passed: bool
    sentence: str
    failed_on: tuple[str, ...] = ()
    """The data sets that are to blame, worst first."""


class _Objection(NamedTuple):
    """What speaks against a gate that the test would pass, and the data sets to blame."""

    text: str = ""
    blamed: tuple[str, ...] = ()


def _p_not_worse(pairs: Pairs, rows: Array) -> float:
    return 1 - float(pairs.result(rows).prior_bounds().upper.p_worse[0])


def _blamed(pairs: Pairs, z: Array, failed: Array) -> tuple[tuple[str, ...], str]:
    """Return the data sets that failed, worst first, and a list of them with their losses."""
    order = np.flatnonzero(failed)[np.argsort(np.nan_to_num(z[failed], nan=-np.inf), kind="stable")]
    names = tuple(pairs.suite.datasets[k] for k in order)
    each = (
        f"{name or 'its one data set'} ({say.loss(pairs, z[k], k)})"
        for name, k in zip(names, order, strict=True)
    )
    return names, listed(each, _MOST_NAMED)


def _mean_objection(pairs: Pairs, rows: Array) -> _Objection:
    """Say so if the mean is more likely worse than not, and which data sets make it so."""
    scores = pairs.test.read(*pairs.observations(rows))
    if not pairs.test.hidden_loss(scores):
        return _Objection()
    size, z = scores.means()[0], pairs.test.by_dataset(scores)
    text = f" But its mean is more likely worse than not: it is {say.loss(pairs, size)}"
    names, blamed = _blamed(pairs, z, z <= size)
    return _Objection(f"{text}, owing to {blamed}." if names else f"{text}.", names)


def _failures_objection(pairs: Pairs, rows: Array) -> _Objection:
    """Say so if the challenger's own failures, as losses, would fail the gate."""
    suite, a, b = pairs.suite, pairs.a[rows], pairs.b[rows]
    if not (failed := own_failures(suite, a, b)).any():
        return _Objection()
    lost = pairs.with_losses(a, b, np.array([pairs.test.rope]))
    if (p := _p_not_worse(lost, lost.a)) > pairs.test.threshold:
        return _Objection()
    lacking = {suite.datasets[k] for k in suite.owners[failed[0]]}
    names = tuple(name for name in pairs.origin.datasets if name in lacking)
    where = f" (on {listed(names)})" if len(set(suite.datasets)) > 1 else ""
    text = (
        f" But it lacks {counted(int(failed.sum()), 'score')}{where} where {pairs.baseline} has "
        f"one, and if those count as losses the probability is {probability(p)}."
    )
    return _Objection(text, names)


def _on_the_suite(pairs: Pairs, name: str, rows: Array) -> Gate:
    baseline, threshold = pairs.baseline, pairs.test.threshold
    if not pairs.usable[rows[0]]:
        return Gate(name, None, False, f"{name} and {baseline} have too few scores in common.")
    p = _p_not_worse(pairs, rows)
    sentence = (
        f"the probability that {name} is not worse than {baseline} is {probability(p)} under the "
        f"least favourable prior, and must exceed {threshold:g}."
    )
    objections = []
    if p > threshold:
        objections = [_failures_objection(pairs, rows), _mean_objection(pairs, rows)]
    if against := "".join(each.text for each in objections):
        blamed = tuple(dict.fromkeys(name for each in objections for name in each.blamed))
        return Gate(name, p, False, sentence + against, blamed)
    datasets, _, folds = pairs.suite.overlap(pairs.a[rows], pairs.b[rows])
    counts = {pairs.test.left_out: len(pairs.suite.datasets) - datasets[0], "single fold": folds[0]}
    if left_out := listed(counted(int(count), noun) for noun, count in counts.items() if count):
        sentence += f" This leaves out {left_out}."
    return Gate(name, p, p > threshold, sentence)


class _Judged(NamedTuple):
    """One value for each data set."""

    p: Array
    """That the challenger is not worse; NaN where the baseline has no score."""
    differences: Array
    plain: Array
    """Whether the runs had no spread to test with."""


def _test_of_runs(pairs: Pairs) -> Test:
    """Return the test for one data set's runs."""
    if pairs.test.overlap is not None:
        return CorrelatedT(**vars(pairs.test))
    return (SignedRank if pairs.suite.paired else RankSum)(**vars(pairs.test))


def _runs_not_worse(pairs: Pairs, x: Operand, y: Operand, by_ranks: bool) -> Array:
    """Return the probability of not being worse, for rows of runs."""
    from scipy.special import ndtr

    test = _test_of_runs(pairs)
    if test.rho is not None:
        return np.asarray(1 - test.run(pairs.suite, x, y).prior_bounds().upper.p_worse)
    p: Array = ndtr(-mean.of_any(test.read(x, y), test.running.execution).beyond_rope(None)[:, 1])
    if not by_ranks:
        return p
    # One slow run in twenty is noise, so the mean objects only where it is surely worse.
    typical = 1 - test.run(pairs.suite, x, y).prior_bounds().upper.p_worse
    return np.where(p < 1 - test.threshold, p, typical)


def _judge_each(pairs: Pairs, rows: Array) -> _Judged:
    """Judge the pair in `rows`, with the challenger's failures as losses."""
    suite, a, b = pairs.suite, pairs.a[rows], pairs.b[rows]
    differences = np.subtract(*suite.paired_means(a, b))[0]
    lost = pairs.with_losses(a, b, np.array([pairs.test.rope]))
    x, y = (side[0] for side in lost.suite.paired_folds(lost.a, lost.b))
    if suite.paired:
        x = np.where(np.isnan(y), np.nan, x)
    runs = np.minimum(*(np.count_nonzero(~np.isnan(side), axis=1) for side in (x, y)))
    p, judged = np.full(len(x), np.nan), np.flatnonzero(runs)
    varies = np.any([np.fmax.reduce(s, axis=1) > np.fmin.reduce(s, axis=1) for s in (x, y)], axis=0)
    plain = (runs == 1) | (runs > 1) & ~varies
    if plain.any():
        scores = _test_of_runs(pairs).read(*pairs.operands(x[plain], y[plain], a, b))
        p[plain] = scores.mean_sides(np.arange(plain.sum())) >= 0
    by_ranks = (runs >= _LEAST_FOR_RANKS) & (not coarse(suite, x.shape[1]))
    for ranks in True, False:
        some = judged[~plain[judged] & (by_ranks[judged] == ranks)]
        for part in spans(len(some), costs.BATCH_VALUES // x.shape[1]):
            sides = pairs.operands(x[some[part]], y[some[part]], a, b)
            p[some[part]] = _runs_not_worse(pairs, *sides, ranks)
    p[~np.isnan(p) & np.isnan(differences)] = 0
    return _Judged(p, differences, plain & ~np.isnan(differences))


def _on_each(pairs: Pairs, name: str, rows: Array) -> Gate:
    found, baseline = _judge_each(pairs, rows), pairs.baseline
    judged = ~np.isnan(found.p)
    if not judged.any():
        return Gate(name, None, False, f"{baseline} has no score to compare {name} with.")
    failed, total = found.p <= pairs.test.threshold, counted(int(judged.sum()), "data set")
    sentence = f"{name} is shown not to be worse than {baseline} on each of {total}."
    names, blamed = _blamed(pairs, found.differences, failed)
    if failed.any():
        sentence = (
            f"{name} is not shown to be as good as {baseline} on {failed.sum():,} of {total}: "
            f"{blamed}."
        )
    if (failed & (found.differences >= -pairs.test.rope)).any():
        sentence += " Where it is within the rope, its runs are too few or too noisy, or failed."
    if found.plain.any():
        sentence += (
            f" On {counted(int(found.plain.sum()), 'data set')} the runs show no spread, so the "
            "scores were held against the rope without a test."
        )
    if not judged.all():
        sentence += (
            f" This leaves out {counted(int((~judged).sum()), 'data set')} that {baseline} lacks."
        )
    return Gate(name, float(found.p[judged].min()), not failed.any(), sentence, names)


def gate(pairs: Pairs, name: str, each: bool = False) -> Gate:
    """Judge `name` against the baseline, on the whole suite or on `each` data set."""
    baseline = pairs.baseline
    if baseline is None:
        raise ValueError(f"A gate needs a baseline. Pass {option('baseline', ...)} to compare.")
    index = pairs.suite.index(name, "The algorithm to check")
    name, rows = pairs.suite.algorithms[index], np.flatnonzero(pairs.a == index)
    if name == baseline:
        raise ValueError(f"{name} is the baseline itself. Name the algorithm to check.")
    apart = options.flag("each", each) and len(set(pairs.suite.datasets)) == len(pairs.suite.starts)
    found = (_on_each if apart else _on_the_suite)(pairs, name, rows)
    doubts = "".join(f" Warning: {doubt}" for doubt in pairs.origin.doubts)
    return found._replace(
        sentence=f"Gate {'passed' if found.passed else 'failed'}: {found.sentence}{doubts}"
    )
