"""From labelled scores to a `CompareResult`."""

import inspect
import math
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._base.aliases import Array, Backend, Rule, Seed
from ..._base.progress import Progress, silent
from ..._base.words import listed, option
from ..._engine.execution import Repeatable
from ..._inputs import options
from ...stats._hierarchical import ConvergenceWarning
from ...tables import Results, _directions, _grouped, _quantity, read_results
from .._suite import Suite
from . import _cautions, _prepare
from ._pairs import Pairs
from ._prepare import Normalize, Origin
from ._result import CompareResult
from ._tests import TESTS, CorrelatedT, Test, default_test

MAX_PAIRED_SCORES = 2e9
"""Pairs times the scores of an algorithm."""
_USUAL_FOLDS = 10
"""More folds than this, with no runs named, may well be several runs numbered through."""


@dataclass(frozen=True, kw_only=True)
class _Request:
    """The arguments of `compare` that say what to make of the scores."""

    rope: float
    in_percent: bool
    relative: bool | None
    test: type[Test] | None
    greater_is_better: object
    only_datasets: Collection[str] | None
    missing: str | float
    normalize: Normalize
    folds: int | None
    rho: float | None
    simultaneous: bool

    @property
    def states_overlap(self) -> bool:
        return (self.folds, self.rho) != (None, None)

    def assumes_overlap(self, results: Results) -> bool:
        """Say whether the scores are folds, whose overlap neither they nor the caller give."""
        if self.states_overlap or not results.paired:
            return False
        if results.folds is None:
            return bool(results.scores["fold"].nunique() > 1)
        many = results.folds > _USUAL_FOLDS and results.scores["run"].nunique() == 1
        return results.folds_by_position or many

    def overlap(self, results: Results) -> float | None:
        """Return the correlation between folds, as it was given or read, or else the usual one."""
        if self.folds is not None and self.rho is not None:
            raise ValueError(f"Pass {option('folds')} or {option('rho')}, not both.")
        if self.states_overlap:
            return options.correlation(self.folds, self.rho)
        if self.assumes_overlap(results):
            return 1 / min(results.folds or _USUAL_FOLDS, _USUAL_FOLDS)
        return options.correlation(results.folds, None) if (results.folds or 0) > 1 else None


def _are_numbered_rows(suite: Suite) -> bool:
    """Say whether each data set is one score, under no name but its position."""
    count, names = len(suite.datasets), set(suite.datasets)
    numbered = any(names == set(map(str, range(first, first + count))) for first in (0, 1))
    return numbered and suite.paired and suite.scores.shape[1] == count and suite.clusters is None


def _choose(results: Results, suite: Suite, asked: _Request) -> tuple[type[Test], Suite, list[str]]:
    """Return the test, the suite as it reads it, and notes."""
    overlapping = (results.folds or 0) > 1 or asked.states_overlap
    why: list[str] = []
    if asked.test:
        kind = asked.test.suited(suite)
    elif asked.states_overlap and _are_numbered_rows(suite):
        kind = CorrelatedT
    else:
        kind, why = default_test(suite, overlapping, asked.assumes_overlap(results))
    suite, how = kind.fit(suite, overlapping)
    return kind, suite, why + how


def _read(data: Any, reading: dict[str, Any]) -> Results:
    if unknown := sorted(set(reading) - set(inspect.signature(read_results).parameters)):
        raise TypeError(f"compare() got an unexpected keyword argument {unknown[0]!r}")
    if isinstance(reading.get("metric"), list | tuple):
        raise TypeError("compare takes one metric. For several, call compare_metrics.")
    if not isinstance(data, Results):
        return read_results(data, **reading)
    if given := [name for name, value in reading.items() if value is not None]:
        raise TypeError(f"These scores are read already. Pass {listed(given)} to read_results.")
    return data


def _suite(
    results: Results, asked: _Request, reading: dict[str, Any]
) -> tuple[Suite, type[Test], Origin, list[str]]:
    """Return the suite as its test reads it, that test, the scores' origin, and notes."""
    table, notes = _prepare.chosen(results.scores, asked.only_datasets), [*results.notes]
    if asked.only_datasets is not None:
        notes.append(f"The data sets were limited to {listed(sorted(table['dataset'].unique()))}.")
    lined = (asked.test or Test).line_up(results, table)
    lined = _prepare.in_common(lined) if asked.missing == "common" else lined
    ways = _directions(results, lined.table["dataset"].unique(), asked.greater_is_better, reading)
    whole = _prepare.grid(results, lined.table, ways.greater, lined.paired)
    quantity, ratios = _quantity(results, whole.datasets), bool(asked.relative)
    if asked.in_percent and not asked.relative:
        _prepare.refuse_points(whole, asked.rope, quantity)
        ratios = True
    whole, gaps = _prepare.score_failures(whole, asked.missing)
    scaled, scale = _prepare.normalized(whole, asked.normalize, ratios)
    if ratios:
        whole = _prepare.logarithms(whole)

    # The test is chosen from the scores as they were read, since two algorithms rescale to 0 and 1.
    kind, suite, why = _choose(results, whole, asked)
    notes += lined.notes + why
    doubts = [*results.warnings]
    if scale:
        suite, quantity = replace(suite, scores=scaled.scores, greater=suite.greater | True), ""
        notes.append(scale)
    else:
        notes += _cautions.mixed_metrics(results, suite)
        if not asked.in_percent and asked.relative is not False:
            doubts += _cautions.check_rope(suite, asked.rope, quantity)
    used = set(suite.datasets)
    origin = Origin(
        sources=results.sources,
        layout=results.layout,
        datasets=tuple(name for name in results.scores["dataset"].unique() if name in used),
        metrics=tuple(sorted({results.metrics[name] for name in used & set(results.metrics)})),
        direction=ways.reason,
        quantity=quantity,
        scale=scale,
        missing=asked.missing,
        rope=asked.rope,
        doubts=tuple(doubts),
        direction_assumed=ways.assumed,
        overlap_assumed=suite.paired and asked.assumes_overlap(results),
        timed=results.timed,
        groups=_grouped(results),
    )
    return suite, kind, origin, notes + gaps


def _pairing(suite: Suite, baseline: object, test: Test) -> tuple[Array, Array]:
    """Refuse what is past the limits, and return each pair's two algorithms."""
    m = len(suite.algorithms)
    if m > test.most_algorithms:
        raise ValueError(
            f"{m:,} algorithms are past the limit of {test.most_algorithms:,}. Keep fewer "
            "algorithms."
        )
    count = math.comb(m, 2) if baseline is None else m - 1
    paired_scores = count * suite.scores.shape[1], MAX_PAIRED_SCORES, "pairs of scores"
    for size, limit, what in *test.limits(suite, count), paired_scores:
        if size > limit:
            hint = f"Compare with one {option('baseline')}, or keep" if baseline is None else "Keep"
            raise ValueError(
                f"{size:,} {what} are past the limit of {limit:,.0f}. {hint} fewer algorithms."
            )
    if baseline is None:
        a, b = np.triu_indices(m, 1)
        return a, b
    base = suite.index(baseline, "The baseline")
    return np.delete(np.arange(m), base), np.full(count, base)


def _judge(
    suite: Suite,
    origin: Origin,
    test: Test,
    baseline: object,
    asked: _Request,
    notes: list[str],
    progress: Progress,
) -> CompareResult:
    """Test the pairs. What can be known before the work is warned of before it."""
    a, b = _pairing(suite, baseline, test)
    datasets, cells, _ = common = suite.overlap(a, b)
    name = None if baseline is None else suite.algorithms[b[0]]
    usable = test.usable(suite, a, b, datasets, cells)
    pairs = Pairs(suite, origin, test, name, a, b, usable, asked.simultaneous)
    cautions = _cautions.thin_pairs(pairs, test.count(datasets, cells))
    origin = replace(origin, doubts=(*origin.doubts, *_cautions.blurred_rope(pairs)))
    pairs = replace(pairs, origin=origin)
    cautions += origin.doubts
    if not origin.scale:
        cautions += _cautions.scales(suite, origin.rope)
    if test.rho is None and asked.states_overlap and suite.sizes.max() == 1:
        cautions.append(
            f"The {test.name} test takes the {test.unit}s as independent, and does not use folds "
            "or rho. If the rows are the folds of one data set, choose the correlated-t test."
        )
    elif test.rho is None and asked.states_overlap:
        notes.append(f"The {test.name} test does not use folds or rho. Only a gate on each does.")
    if test.rho is not None and origin.overlap_assumed:
        notes.append(
            f"The scores do not say how their folds overlap. The probabilities are those of "
            f"{1 / test.rho:.0f}-fold cross-validation, and a verdict must hold for 2 folds too."
        )
    for caution in cautions:
        warnings.warn(caution, stacklevel=3)

    tested = pairs.test_all(common, progress)
    for category, found in (
        (UserWarning, _cautions.withheld(pairs, tested.codes)),
        (ConvergenceWarning, _cautions.poor_chains(pairs, tested)),
    ):
        for caution in found:
            cautions.append(caution)
            warnings.warn(caution, category, stacklevel=3)
    return CompareResult(
        pairs=tested.table.copy(),
        algorithms=suite.algorithms,
        datasets=origin.datasets,
        test=test.name,
        rope=origin.rope,
        threshold=test.threshold,
        baseline=name,
        rho=test.rho,
        draws=tested.draws,
        seed=test.running.seed,
        layout=origin.layout,
        notes=tuple(notes),
        warnings=tuple(cautions),
        relative=suite.relative,
        missing=origin.missing,
        rule=test.rule,
        simultaneous=asked.simultaneous,
        _table=tested.table,
        _pairs=pairs,
    )


def compare(
    data: Any,
    *,
    rope: float | str = 0.0,
    relative: bool | None = None,
    test: str | None = None,
    rule: Rule = "shift",
    simultaneous: bool = True,
    baseline: str | None = None,
    greater_is_better: bool | Mapping[str, bool] | None = None,
    only_datasets: Collection[str] | None = None,
    missing: str | float = "omit",
    cluster: str | Sequence[str] | None = None,
    normalize: Normalize = None,
    folds: int | None = None,
    rho: float | None = None,
    threshold: float = 0.95,
    draws: int | None = None,
    rng: Seed = None,
    workers: int | None = None,
    backend: Backend = "auto",
    progress: Progress | None = None,
    **reading: Any,
) -> CompareResult:
    """Compare every pair of algorithms in a benchmark suite, or each with a baseline.

    A pair uses the data sets and folds that both have. The order of rows and columns does not
    change a seeded result. Scores that look misread, such as a loss with no direction,
    give a `UserWarning`, which the result and its reports repeat.

    Parameters
    ----------
    data
        What `read_results` returns, or what it takes: a path, a list of them, a DataFrame, a dict.
    rope
        Differences up to this size do not matter. In the scores' unit, or a relative rope written
        as a percentage, such as "5%".
    relative
        Compare the ratios of positive scores. With `rope=0.05`, those from 1 / 1.05 to 1.05 do not
        matter. A rope that exceeds most of the scores is refused, unless this is False.
    test
        "signed-rank", "sign" or "mean" on each data set's mean, "hierarchical" on the folds of many
        data sets, "correlated-t" on the folds of one, or "rank-sum" on its unpaired runs. The
        default is "mean" for clusters or for scores on a coarse grid such as 0 and 1, one of the
        last two for one data set, and otherwise "signed-rank". The result's notes say why.
    rule
        As in `signed_rank_test`. The two rules agree for the tests of the mean.
    simultaneous
        Whether the winners must hold together, so that many pairs do not invent one. With False,
        each pair is judged as if it were the only one.
    baseline
        Compare each other algorithm, as `a`, with this one, as `b`.
    greater_is_better
        False for losses, or a dict with a direction for each data set. By default the format's
        direction, or else the metric's, and otherwise True.
    only_datasets
        Use only the data sets with these names.
    missing
        What a failed run scores: a number, or the "worst" score of the table. With "omit" a pair
        leaves it out, and withholds a verdict that counting it as a loss would undo; a data set
        that an algorithm has no row for is no failure. "common" uses only what all algorithms have.
    cluster
        The column that groups related items, such as the passage that questions are about.
    normalize
        Put each data set on a scale from 0 to 1, which the rope is then on too: by the "range" of
        its algorithms' means, or by a dict with its (poor, good) reference scores.
    folds, rho
        The overlap of the folds, as in `correlated_t_test`. By default, the folds that were read.
        If those have only their positions, a verdict that depends on the overlap is withheld.
    threshold
        The probability that a verdict must exceed, wherever the prior is put.
    draws
        Monte Carlo draws. By default, the test's own number.
    rng, workers, backend
        As in `signed_rank_test`. The result's `seed`, passed as `rng`, repeats it.
    progress
        Called as `progress(stage, done, total)` between batches of pairs.
    **reading
        Any other argument of `read_results`, such as `metric`.

    Returns
    -------
    CompareResult
        A verdict for each pair, a ranking, and the reports.

    References
    ----------
    .. [1] Benavoli, Corani, Demšar and Zaffalon, JMLR 18, 2017.

    Examples
    --------
    >>> scores = {
    ...     "new": [0.91, 0.85, 0.78, 0.93, 0.88, 0.82, 0.95, 0.79, 0.90, 0.86],
    ...     "old": [0.88, 0.80, 0.77, 0.89, 0.85, 0.78, 0.94, 0.73, 0.86, 0.84],
    ... }
    >>> compare(scores, rope=0.01, rng=0).pairs[["a", "b", "n", "decision"]]
         a    b   n decision
    0  new  old  10   better
    """
    width, in_percent = options.rope(rope)
    asked = _Request(
        rope=width,
        in_percent=in_percent,
        relative=None if relative is None else options.flag("relative", relative),
        test=None if test is None else TESTS[options.choice("test", test, TESTS)],
        greater_is_better=greater_is_better,
        only_datasets=only_datasets,
        missing=_prepare.check_missing(missing),
        normalize=normalize,
        folds=folds,
        rho=rho,
        simultaneous=options.flag("simultaneous", simultaneous),
    )
    threshold, rule = options.threshold("threshold", threshold), options.rule(rule)
    draws = None if draws is None else options.whole("draws", draws, 1, options.MAX_DRAWS)
    running = Repeatable.check(rng, workers, backend)

    reading = {"cluster": cluster, **reading}
    results = _read(data, reading)
    suite, kind, origin, notes = _suite(results, asked, reading)
    overlap = asked.overlap(results)
    chosen = kind(
        rope=_prepare.inner_rope(suite, width),
        threshold=threshold,
        rule=rule,
        overlap=overlap if suite.paired or overlap == 0 else None,
        draws=draws,
        running=running,
    )
    return _judge(suite, origin, chosen, baseline, asked, notes, progress or silent)
