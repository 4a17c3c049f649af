"""Test a classifier's probabilities against the classes that occurred.

Each score of an input has mean 0 and a known variance and skew if the probabilities are right. So
its sum is tested over all inputs, over those of like probabilities, and over each feature's groups.

A classifier's scores are the log probability of the outcome, and each of the 20 commonest classes'
indicators, less their expectations. Half of `alpha` tests their sums over all inputs. The other
half tests them in up to ten bins of the probability, by predicted class, and in each feature's
groups.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._base.aliases import Array, Values
from ..._base.words import listed, option
from ..._inputs import frames, operands
from ..._methods.classical import skew_safe
from ..._methods.dependence import Dependence, Effect
from ...plots._outcomes import reliability
from ...report._document import Block, Figure, Heading, Table
from ._coverage import Claims, closeness
from ._diagnosis import verdict
from ._inputs import SUMS_TO_ONE, Rows, as_column, kept
from ._outcomes_result import GROUP_LEVEL, WHERE, OutcomesResult, shares
from ._where import grouped

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_BINS, _MOST_CLASSES = 10, 20
_SURPRISE = 0.005
"""Added to a probability under the logarithm, so that no one outcome outweighs all the others."""
_ROUNDED = 1e-4
"""The least probability in a variance, since a 0 may have been rounded."""
_CONFIDENCE, _TOTALS, _GROUPS = 0.35, 0.15, 0.5
"""The parts of the level."""


@dataclass(frozen=True, eq=False, repr=False)
class ClassesResult(OutcomesResult):
    """The result of `calibrate_outcomes` with `classes`. The rest is as in `OutcomesResult`.

    Attributes
    ----------
    diagnosis
        "overconfident", "underconfident" or "biased", which is a class predicted too often.
    reliability : DataFrame
        For inputs of like probabilities, their mean as `level`, the share in which the event
        occurred as `coverage`, its 95% interval from `lower` to `upper`, and their number `n`. The
        event is the second of two classes, or else the likeliest. `coverage` is the same table.
    brier, mean_brier
        Each input's Brier score as scikit-learn defines it, where lower is better, and their mean.
        `crps` and `mean_crps` are the same.
    classes
        As they were given.
    """

    classes: tuple[Any, ...] = field(repr=False)

    @property
    def reliability(self) -> "pd.DataFrame":
        """How often the event occurred at each predicted probability."""
        return self.coverage

    @property
    def brier(self) -> Array:
        """Each input's Brier score."""
        return self.crps

    @property
    def mean_brier(self) -> float:
        """The mean Brier score."""
        return self.mean_crps

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`. Labels other than numbers become text."""
        names = [own if isinstance(own, int | float) else str(own) for own in self.classes]
        return super().to_dict() | {"classes": names}

    def to_frame(self) -> "pd.DataFrame":
        """Return one row an input, with its `brier` score."""
        return super().to_frame().rename(columns={"crps": "brier"})

    def _event(self) -> str:
        return repr(self.classes[1]) if len(self.classes) == 2 else "the likeliest class"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw how often the event occurred against its predicted probability."""
        return reliability(self.summary, self._event(), self.coverage.to_numpy().T[:4], ax)

    def _score(self) -> tuple[str, str]:
        return "Brier score", "brier"

    def _evidence(self) -> list[Block]:
        rows = [[*row, n] for row, n in zip(shares(self.coverage), self.coverage.n, strict=True)]
        return [
            Figure(self.plot, "How often the event occurred at each probability.", (6.4, 5.4)),
            Heading(f"Reliability for {self._event()}"),
            Table(["predicted", "occurred", "95% interval", "inputs"], rows),
        ]


def _read_table(predictions: Values, names: list[Any], omit: bool) -> tuple[Array, Any]:
    """Return `[input, class]` and the inputs' labels. Columns named as classes go by name."""
    predictions = as_column(predictions)
    axes: Any = frames.pandas_labels(predictions) or [None]
    if len(axes) == 2 and set(axes[1]) == set(names):
        predictions = predictions[names]
    operand = operands.read("predictions", predictions, copy=False, limit=operands.MAX_ROWS)
    operand.check_finite(omit)
    p = operand.values.astype(np.float64)
    p = np.column_stack([1 - p, p]) if p.ndim == 1 else p
    if p.shape[1:] != (len(names),):
        raise ValueError(
            f"predictions has the shape {operand.values.shape}, and there are {len(names):,} "
            "classes. Give one row an input, and one column a class."
        )
    totals = p @ np.ones(len(names))
    if (bad := (np.abs(totals - 1) > SUMS_TO_ONE) | ((p < 0) @ np.ones(len(names), bool))).any():
        raise ValueError(
            f"Row {bad.argmax()} of predictions does not hold probabilities that sum to 1. Pass "
            "those of predict_proba, or the softmax of logits."
        )
    return p / totals[:, None], axes[0]


class Probabilities(NamedTuple):
    """`[input, class]`, and the column of each outcome, which is -1 where anything is missing."""

    p: Array
    y: Array
    names: list[Any]
    rows: Rows

    @classmethod
    def read(
        cls, predictions: Values, outcomes: Values, classes: Any, omit: bool
    ) -> "Probabilities":
        """Check and pair the arguments."""
        import pandas as pd

        if np.ndim(classes) != 1 or not 2 <= len(set(classes)) == len(classes):
            raise ValueError(f"{option('classes')} must list two or more different classes.")
        names, outcomes = pd.Index(list(classes)).tolist(), as_column(outcomes)
        p, index = _read_table(predictions, names, omit)
        if np.shape(outcomes) != (len(p),):
            raise ValueError(
                f"There are {len(p):,} predictions, and outcomes has the shape "
                f"{np.shape(outcomes)}. Give each input's class."
            )
        rows, order = Rows.pair(len(p), index, (frames.pandas_labels(outcomes) or [None])[0])
        codes, seen = pd.Series(outcomes).factorize()
        places = {name: k for k, name in enumerate(names)}
        if strangers := [own for own in seen.tolist() if own not in places]:
            raise ValueError(
                f"outcomes has {listed(map(repr, strangers))}, and the classes are "
                f"{listed(map(repr, names))}. List every class, spelt as in the outcomes."
            )
        if not omit and codes.min() < 0:
            raise ValueError(
                f"outcomes is missing in row {codes.argmin()}. Fill it, or pass nan_policy='omit'."
            )
        y = np.array([*(places[own] for own in seen.tolist()), -1])[codes]
        y = y if order is None else y[order]
        return cls(p, np.where(np.isnan(p[:, 0]), -1, y), names, rows)


class _Tested(NamedTuple):
    """One feature's groups. The arrays are `[group, score]`, with the confidence first."""

    name: str
    names: list[str]
    z: Array
    pvalues: Array
    claims: Claims


class _Scores:
    """Each input's scores, their second and third moments, and the events that they are about."""

    def __init__(self, p: Array, y: Array, dependence: Dependence) -> None:
        rows, self._dependence = np.arange(len(y)), dependence
        self.classes = (
            np.argsort(-p.sum(axis=0))[:_MOST_CLASSES] if p.shape[1] > 2 else np.array([1])
        )
        self.top, logs = p.argmax(axis=1), np.log(p + _SURPRISE)
        logs -= np.einsum("ij,ij->i", p, logs)[:, None]
        safe = p.clip(_ROUNDED, 1 - _ROUNDED)
        self.chances = np.vstack([p[rows, self.top], p.T[self.classes]])
        self.events = np.vstack([y == self.top, y == self.classes[:, None]])
        self._first = np.vstack([logs[rows, y], self.events[1:] - self.chances[1:]])
        own, squares = safe.T[self.classes], logs * logs
        self._second = np.vstack([np.einsum("ij,ij->i", safe, squares), own * (1 - own)])
        self._third = np.vstack([np.einsum("ij,ij,ij->i", safe, squares, logs), 1 - 2 * own])
        self._third[1:] *= self._second[1:]
        self.effects = [dependence.effect(score) for score in self._first]

    def _effect(self, groups: Array, sizes: Array) -> Effect:
        effects, own = self.effects, 1.0
        if len(sizes) > 1 and any(np.isfinite(each.freedom) for each in effects):
            together, every = self._dependence.together(groups), np.bincount(groups)
            effects = [self._dependence.effect(own, groups, every, together) for own in self._first]
            own = together + (1 - together) * sizes / sizes.sum()
        return Effect(*np.array(effects).T).diluted(own)

    def test(self, name: str, groups: Array, names: list[str]) -> _Tested:
        """Test each score in each group."""
        used = np.flatnonzero(sizes := np.bincount(groups))
        first, second, third, chances, events = (
            np.array([np.bincount(groups, row)[used] for row in terms]).T
            for terms in (self._first, self._second, self._third, self.chances, self.events)
        )
        n = sizes[used, None]
        effect, second = self._effect(groups, n), np.maximum(second, 1e-9)
        z = first / np.sqrt(second * effect.factor)
        p = 2 * effect.tail(skew_safe(z, third / second**1.5 * np.sqrt(effect.factor)) / 2)
        claims = Claims(chances / n, events, events, n, effect)
        return _Tested(name, [names[k] for k in used], z, p, claims)


def _fault(z: Array, names: list[Any]) -> tuple[str, str]:
    """Name the fault that a group's clearest score shows, as a term and as a phrase."""
    if not (k := int(np.abs(z).argmax())):
        term = "overconfident" if z[0] < 0 else "underconfident"
        return term, term
    return "biased", f"biased {'towards' if z[k] < 0 else 'against'} {names[k - 1]!r}"


def _one(claims: Claims, k: int) -> Claims:
    """Return the claims about one event."""
    factor, freedom = (np.broadcast_to(own, claims.most.shape)[:, [k]] for own in claims.effect)
    nominal, least, most = (own[:, [k]] for own in claims[:3])
    return Claims(nominal, least, most, claims.n, Effect(factor, freedom))


def _words(
    whole: _Tested, blamed: list[tuple[_Tested, float]], names: list[Any], level: float
) -> tuple[tuple[str, ...], str]:
    """Describe a rejected model by a feature's error, or else by that of all inputs."""
    features = [own for own, _ in blamed if not own.name.startswith("the predicted ")]
    overall = whole.pvalues.min() <= level
    if overall and not (features and features[0].pvalues.min() < whole.pvalues.min()):
        term, phrase = _fault(whole.z[0], names)
        return (term,), phrase
    worst = features[0] if features else blamed[0][0]
    term, phrase = _fault(worst.z[worst.pvalues.min(axis=1).argmin()], names)
    return (term,), f"{phrase} at some inputs, depending on {worst.name}"


def examine(
    read: Probabilities, features: Values, groups: Values, alpha: float, rope: float | None
) -> ClassesResult:
    """Give one verdict on a classifier."""
    import pandas as pd

    used, rows, binary = kept(read.y >= 0), read.rows, len(read.names) == 2
    p, y = read.p[used], read.y[used]
    scores = _Scores(p, y, rows.dependence(used, rows.clusters(groups), y, p[:, 0]))
    names = [read.names[k] for k in scores.classes]
    whole = scores.test("", np.zeros(len(y), np.intp), [""])
    bins = scores.test("the predicted probability", *grouped(scores.chances[int(binary)], _BINS))
    columns = [] if features is None else rows.columns("features", features)
    splits = [bins, *(scores.test(name, *grouped(own.iloc[used])) for name, own in columns)]
    if not binary:
        likeliest = pd.Series(pd.Categorical.from_codes(scores.top, pd.Index(read.names)))
        splits.append(scores.test("the predicted class", *grouped(likeliest)))
    adjusted = [own.pvalues.min() * own.pvalues.size * len(splits) / _GROUPS for own in splits]
    totals = whole.pvalues[0, 1:].min() * len(names) / _TOTALS
    pvalue = float(np.clip(min(whole.pvalues[0, 0] / _CONFIDENCE, totals, *adjusted), 1e-300, 1))
    blamed = [(splits[k], adjusted[k]) for k in np.argsort(adjusted) if adjusted[k] <= alpha]
    terms, phrase = _words(whole, blamed, names, alpha) if pvalue <= alpha else ((), "")
    where = []
    for own, adjusted_p in blamed:
        errors, off = own.claims.errors(), own.pvalues.min(axis=1) * len(names) <= GROUP_LEVEL
        for k, group in enumerate(own.names):
            error, words = errors[k, np.abs(own.z[k]).argmax()], _fault(own.z[k], names)[1]
            where.append(
                (own.name, group, own.claims.n[k, 0], adjusted_p, error, words if off[k] else "")
            )
    curve = _one(bins.claims, int(binary))
    claims = [curve, *(own.claims for own, _ in blamed if own is not bins)]
    close = None if rope is None else closeness(claims, rope)
    summary = verdict(pvalue, alpha, len(y), phrase)
    summary += f" {close.sentence(rope, 'probability')}" if close and rope else ""
    brier = np.full(rows.count, np.nan)
    brier[used] = (np.einsum("ij,ij->i", p, p) - 2 * p[np.arange(len(y)), y] + 1) / (1 + binary)
    brier.flags.writeable, table = False, curve.table() | {"n": curve.n}
    return ClassesResult(
        passed=pvalue > alpha,
        pvalue=pvalue,
        diagnosis=terms,
        mean_crps=float(np.nanmean(brier)),
        n_inputs=len(y),
        effective_inputs=max(round(len(y) / max(own.factor for own in scores.effects)), 1),
        summary=summary,
        alpha=alpha,
        rope=rope,
        coverage=pd.DataFrame({name: own.ravel() for name, own in table.items()}),
        coverage_by_step=None,
        where=pd.DataFrame(where, columns=WHERE),
        crps=brier,
        classes=tuple(read.names),
        _index=rows.index,
        _counts=None,
        _closeness=close,
    )
