"""Whether an algorithm passes or fails against the baseline, or that cannot be told yet."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted, listed, option, percent, probability
from ..._inputs import options
from ..._methods import discoveries
from ..._methods.verdicts import WORSE
from ...stats._comparison import verdicts
from ...tables import _select
from .._plan import in_brief
from . import _each
from . import _sentences as say
from ._pairs import Pairs, own_failures
from ._prepare import inner_rope
from ._tests import ask_overlap

_MOST_NAMED = 20
_MOST_OPEN_NAMED = 5
_WORDS = {"pass": "passed", "fail": "failed", "inconclusive": "inconclusive"}


class Gate(NamedTuple):
    """A gate's outcome. `p_not_worse` is under the least favourable prior; None if untested."""

    algorithm: str
    p_not_worse: float | None
    outcome: str
    sentence: str
    failed_on: tuple[str, ...] = ()
    """The data sets that are to blame, worst first."""
    open_on: tuple[str, ...] = ()
    """Those that keep the gate from passing, without being shown to be worse."""


class _Objection(NamedTuple):
    """What speaks against a gate, the data sets to blame, and whether it is sure."""

    text: str
    blamed: tuple[str, ...]
    sure: bool


def _p_not_worse(pairs: Pairs, rows: Array) -> float:
    return 1 - float(pairs.result(rows).prior_bounds().upper.p_worse[0])


def _is_worse(pairs: Pairs, rows: Array) -> bool:
    return bool(verdicts(pairs.result(rows), pairs.test.threshold)[0] == WORSE)


def _blamed(pairs: Pairs, z: Array, chosen: Array, most: int) -> tuple[tuple[str, ...], str]:
    """Return these data sets, worst first, and a list of them with their losses."""
    order = np.flatnonzero(chosen)[np.argsort(np.nan_to_num(z[chosen], nan=-np.inf), kind="stable")]
    names = tuple(pairs.suite.datasets[k] for k in order)
    each = (
        f"{name or 'its one data set'} ({say.loss(pairs, z[k], k)})"
        for name, k in zip(names, order, strict=True)
    )
    return names, listed(each, most)


def _mean_objection(pairs: Pairs, rows: Array) -> _Objection | None:
    """Say so if the mean is more likely worse than not, and which data sets make it so."""
    scores = pairs.test.read(*pairs.observations(rows))
    if (chance := pairs.test.hidden_loss(scores)) <= 0.5:
        return None
    size, z, sure = scores.means()[0], pairs.test.by_dataset(scores), chance > pairs.test.threshold
    how = "surely worse" if sure else "more likely worse than not"
    names, blamed = _blamed(pairs, z, z <= size, _MOST_NAMED)
    text = f" But its mean is {how}: it is {say.loss(pairs, size)}"
    text += f", owing to {blamed}." if names else "."
    if not sure:
        text += f" More {pairs.test.unit}s would show whether such losses are usual."
    return _Objection(text, names, sure)


def _gaps_objection(pairs: Pairs, rows: Array) -> _Objection | None:
    """Say so if the scores that the challenger lacks would keep it from passing, as losses."""
    a, b, rope = pairs.a[rows], pairs.b[rows], np.array([pairs.test.rope])
    strict = replace(pairs, suite=pairs.suite.expecting_all())
    if not (lacking := own_failures(strict.suite, a, b)).any():
        return None
    lost = strict.with_losses(a, b, rope)
    if (p := _p_not_worse(lost, lost.a)) > pairs.test.threshold:
        return None
    where = {pairs.suite.datasets[k] for k in pairs.suite.owners[lacking[0]]}
    names = tuple(name for name in pairs.origin.datasets if name in where)
    on = f" (on {listed(names)})" if len(set(pairs.suite.datasets)) > 1 else ""
    text = (
        f" But it lacks {counted(int(lacking.sum()), 'score')}{on} where {pairs.baseline} has "
        f"one, and if those count as losses the probability is {probability(p)}."
    )
    if not (sure := _is_worse(pairs.with_losses(a, b, rope), lost.a)):
        text += f" Those runs would settle it, or a score for them with {option('missing')}."
    return _Objection(text, names, sure)


def _on_the_suite(pairs: Pairs, name: str, rows: Array) -> Gate:
    baseline, threshold = str(pairs.baseline), pairs.test.threshold
    if not pairs.usable[rows[0]]:
        sentence = f"{name} and {baseline} have too few scores in common. Run both on the same."
        return Gate(name, None, "inconclusive", sentence)
    p = _p_not_worse(pairs, rows)
    sentence = (
        f"the probability that {name} is not worse than {baseline} is {probability(p)} under the "
        f"least favourable prior, and must exceed {threshold:g}."
    )
    if p <= threshold and _is_worse(pairs, rows):
        return Gate(name, p, "fail", sentence)
    objections = list(filter(None, (_gaps_objection(pairs, rows), _mean_objection(pairs, rows))))
    sure = [each for each in objections if each.sure]
    if sure or (objections and p > threshold):
        sentence += "".join(each.text for each in objections)
        blamed = tuple(dict.fromkeys(name for each in sure or objections for name in each.blamed))
        if sure:
            return Gate(name, p, "fail", sentence, failed_on=blamed)
        return Gate(name, p, "inconclusive", sentence, open_on=blamed)
    datasets, _, folds = pairs.suite.overlap(pairs.a[rows], pairs.b[rows])
    counts = {pairs.test.left_out: len(pairs.suite.datasets) - datasets[0], "single fold": folds[0]}
    if left_out := listed(counted(int(count), noun) for noun, count in counts.items() if count):
        sentence += f" This leaves out {left_out}."
    if p > threshold:
        return Gate(name, p, "pass", sentence)
    remedy = in_brief(pairs.forecast(pairs.a[rows[0]], pairs.b[rows[0]]), (name, baseline))
    return Gate(name, p, "inconclusive", f"{sentence} {remedy}")


def _ropes(pairs: Pairs, rope_for: Mapping[str, float | str]) -> Array:
    """Return each data set's rope, on the suite's differences."""
    suite, ropes = pairs.suite, np.full(len(pairs.suite.datasets), pairs.test.rope)
    for pattern, given in rope_for.items():
        width, in_percent = options.rope(given)
        if in_percent != suite.relative and (in_percent or width > 1):
            kind = "in percent" if suite.relative else "in the scores' unit"
            raise ValueError(
                f"The rope for {pattern!r} is {given}, but the comparison's own rope is {kind}. "
                "Give them all in one way."
            )
        chosen = _select(pairs.origin.datasets, pairs.origin.groups or {}, str(pattern))
        ropes[np.isin(suite.datasets, chosen)] = inner_rope(suite, width)
    return ropes


def _on_each(pairs: Pairs, name: str, rows: Array, ropes: Array) -> Gate:
    found, baseline, threshold = (
        _each.judge(pairs, rows, ropes),
        pairs.baseline,
        pairs.test.threshold,
    )
    judged = ~np.isnan(found.p)
    if not judged.any():
        return Gate(name, None, "inconclusive", f"{baseline} has no score to compare {name} with.")
    failed = np.zeros(len(judged), bool)
    failed[judged] = discoveries.holm(found.tails[judged], 1 - threshold, int(judged.sum()))
    unsure = (found.p <= threshold) & ~failed
    total = counted(int(judged.sum()), "benchmark" if _each.is_timed(pairs) else "data set")
    failed_on, blamed = _blamed(pairs, found.differences, failed, _MOST_NAMED)
    open_on, doubted = _blamed(pairs, found.differences, unsure, _MOST_OPEN_NAMED)
    if failed_on:
        outcome = "fail"
        parts = [f"{name} is worse than {baseline} on {len(failed_on):,} of {total}: {blamed}."]
        parts += [f"It cannot be told on {len(open_on):,} more."] if open_on else []
        parts += found.if_failed
    elif open_on:
        outcome = "inconclusive"
        parts = [
            f"{name} is nowhere shown to be worse than {baseline}, but is not shown to be as good "
            f"on {len(open_on):,} of {total}: {doubted}.",
            *found.remedies(unsure),
        ]
        if np.isfinite(widest := found.ropes_needed[unsure].max()):
            parts.append(f"As it stands, it would pass at a rope of {_rounded_up(pairs, widest)}.")
    else:
        outcome = "pass"
        parts = [f"{name} is shown not to be worse than {baseline} on each of {total}."]
    if not judged.all():
        parts.append(
            f"This leaves out {counted(int((~judged).sum()), 'data set')} that {baseline} lacks."
        )
    sentence = " ".join([*parts, *found.method])
    return Gate(name, float(found.p[judged].min()), outcome, sentence, failed_on, open_on)


def _rounded_up(pairs: Pairs, rope: float) -> str:
    """Write a rope on the suite's differences in two digits, as the caller would give it."""
    rope = float(np.expm1(min(rope, 700))) if pairs.suite.relative else rope
    step = 10.0 ** (np.floor(np.log10(max(rope, 1e-300))) - 1)
    rope = float(f"{(np.floor(rope / step) + 1) * step:.3g}")
    return percent(rope) if pairs.suite.relative else f"{rope:g}"


def is_each(pairs: Pairs, each: bool | None) -> bool:
    """Say whether a gate judges each data set by itself."""
    wanted = _each.is_timed(pairs) if each is None else options.flag("each", each)
    return wanted and len(set(pairs.suite.datasets)) == len(pairs.suite.starts)


def gate(
    pairs: Pairs, name: str, each: bool | None, rope_for: Mapping[str, float | str] | None
) -> Gate:
    """Judge `name` against the baseline, on the whole suite or on `each` data set."""
    baseline = pairs.baseline
    if baseline is None:
        raise ValueError(f"A gate needs a baseline. Pass {option('baseline', ...)} to compare.")
    index = pairs.suite.index(name, "The algorithm to check")
    name, rows = pairs.suite.algorithms[index], np.flatnonzero(pairs.a == index)
    if name == baseline:
        raise ValueError(f"{name} is the baseline itself. Name the algorithm to check.")
    if not isinstance(rope_for, Mapping | None):
        raise TypeError("rope_for must be a dict of patterns and ropes, such as {'io': '30%'}.")
    if apart := is_each(pairs, each):
        found = _on_each(pairs.cautious, name, rows, _ropes(pairs, rope_for or {}))
    elif rope_for:
        raise ValueError(
            f"{option('rope_for')} needs a gate on each data set. Add {option('each', True)}."
        )
    else:
        found = _on_the_suite(pairs.cautious, name, rows)
    parts = [f"Gate {_WORDS[found.outcome]}: {found.sentence}"]
    overlapping = pairs.origin.overlap_assumed and (apart or pairs.test.rho is not None)
    if overlapping and found.outcome == "inconclusive":
        parts.append(f"The folds' overlap is not known, so the widest was taken. {ask_overlap()}")
    parts += [f"Warning: {doubt}" for doubt in pairs.origin.doubts]
    return found._replace(sentence=" ".join(parts))
