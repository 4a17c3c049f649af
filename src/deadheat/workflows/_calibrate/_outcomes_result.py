"""What `calibrate_outcomes` returns, and how its tests become one verdict.

The diagnosis fits a line to the shares below the quantiles on a normal scale. Its height is the
shift, its slope the spread, and what it leaves is shape.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..._base.aliases import Array
from ..._base.records import plain
from ..._methods.discoveries import qvalues
from ...plots._outcomes import SIZE, outcomes
from ...report._document import Block, Bullets, Document, Figure, Heading, Paragraph, Table
from ...report._reported import Printed
from ._coverage import Closeness, Counts, closeness, decide
from ._diagnosis import diagnose, verdict
from ._where import Split

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SCHEMA = 1
WHERE = ["feature", "group", "n", "pvalue", "error", "diagnosis"]
_MOST_SHOWN = 15
_NOTABLE = 0.7
GROUP_LEVEL = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class OutcomesResult(Printed):
    """The result of `calibrate_outcomes`. `print` gives the command's text.

    Attributes
    ----------
    passed, pvalue
        The p-value of the model's being right, and whether it exceeds `alpha`.
    diagnosis, summary
        Any of "shifted", "too narrow", "too wide" and "wrong shape", the largest fault first; and
        the verdict in words. `diagnosis` is empty if the model passed or no fault is clear.
    coverage : DataFrame
        For each central interval its `level`, the share of outcomes that it covered as `coverage`,
        and a 95% interval for that from `lower` to `upper`. If outcomes tie with the ends, which
        counts as covered, `on_an_end` has their share.
    coverage_by_step : DataFrame or None
        The same for each `step`, if the forecasts have several.
    where : DataFrame
        The groups of each feature on which the model's errors depend, the clearest first, and
        then of the predicted centre and spread:
        `feature`, `group`, its `n` inputs, the feature's adjusted `pvalue`, the group's largest
        `error` in coverage, and its `diagnosis` as a phrase.
    crps, mean_crps
        Each input's continuous ranked probability score, where lower is better, and their mean. For
        quantiles it is twice the mean pinball loss, and for several steps it is their mean. It is
        NaN for an input that was left out.
    n_inputs, labels
        The inputs that were used, and the labels of all, if they had any.
    effective_inputs
        The number of independent inputs that they are worth.
    """

    passed: bool
    pvalue: float
    diagnosis: tuple[str, ...]
    mean_crps: float
    n_inputs: int
    effective_inputs: int = field(repr=False)
    summary: str = field(repr=False)
    alpha: float = field(repr=False)
    rope: float | None = field(repr=False)
    coverage: "pd.DataFrame" = field(repr=False)
    coverage_by_step: "pd.DataFrame | None" = field(repr=False)
    where: "pd.DataFrame" = field(repr=False)
    crps: Array = field(repr=False)
    _index: Any
    _counts: Counts | None
    """On as fine a grid of levels as the predictions allow."""
    _closeness: Closeness | None

    @property
    def labels(self) -> tuple[Any, ...] | None:
        """The inputs' labels."""
        return None if self._index is None else tuple(self._index.tolist())

    def decision(self, threshold: float = 0.95) -> str:
        """Return "close enough", "not close enough" or "undecided", for the `rope`.

        It is about the share of outcomes below each quantile and in each central interval, both
        overall and in each group of `where`. A verdict is wrong with a chance of at most
        `1 - threshold`.
        """
        return decide(self._closeness, threshold)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`. Labels other than numbers become text."""
        data = super().to_dict()
        tables = {k: plain(v.to_dict("records")) for k, v in data.items() if hasattr(v, "iloc")}
        labels = self.labels and [k if isinstance(k, int) else str(k) for k in self.labels]
        more = {"labels": labels, "decision": self._closeness and self.decision()}
        if np.isinf(self.mean_crps):
            more |= plain(
                {"mean_crps": None, "crps": np.where(np.isinf(self.crps), np.nan, self.crps)}
            )
        return {"schema": _SCHEMA, **data, **tables, **more}

    def to_frame(self) -> "pd.DataFrame":
        """Return one row an input, with its `crps`."""
        import pandas as pd

        return pd.DataFrame({"crps": self.crps}, self._index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the outcomes' places with a simultaneous band, and coverage against its level."""
        assert self._counts is not None
        levels, table = self._counts.levels, self.coverage.to_numpy().T[:4]
        errors = self._counts.errors()[0, : len(levels)]
        worth = max(round(self._counts.n.item() / self._counts.effects[0].widened()), 1)
        return outcomes(self.summary, (levels, errors, worth), table, self.coverage_by_step, ax)

    def _score(self) -> tuple[str, str]:
        """Return the score's name in a sentence, and as a column."""
        return "CRPS", "crps"

    def _evidence(self) -> list[Block]:
        """Return the figure and the tables of coverage."""
        header, rows = ["should cover", "covers", "95% interval"], shares(self.coverage)
        caption = ""
        if "on_an_end" in self.coverage:
            header.append("on an end")
            rows = [
                [*row, f"{v:.1%}"] for row, v in zip(rows, self.coverage.on_an_end, strict=True)
            ]
            caption = (
                "An outcome that ties with an end counts as covered, so a true model may cover "
                "more than it should by up to the last column."
            )
        blocks: list[Block] = [
            Figure(self.plot, "The outcomes' places, and the coverage of central intervals.", SIZE),
            Heading("Coverage"),
            Table(header, rows, caption=caption),
        ]
        if (steps := self.coverage_by_step) is not None:
            levels = self.coverage.level.to_numpy()
            own = steps[steps.level == levels[np.abs(levels - 0.9).argmin()]]
            rows = [[str(k), *row] for k, row in zip(own.step, shares(own), strict=True)]
            every = -(-len(rows) // _MOST_SHOWN)
            blocks += [Heading("Coverage by step"), Table(["step", *header[:3]], rows[::every])]
        return blocks

    def _document(self, format: str, notes: tuple[str, ...] = ()) -> Document:
        score, column = self._score()
        facts = [f"The mean {score} is {self.mean_crps:.4g}."]
        if self.effective_inputs < _NOTABLE * self.n_inputs:
            facts.append(
                "The errors of related inputs are alike, so the inputs count as about "
                f"{self.effective_inputs:,} independent ones. A slow error of the model looks the "
                "same, unless a feature accounts for it."
            )
        if left_out := len(self.crps) - self.n_inputs:
            facts.append(f"Left out for want of a prediction or an outcome: {left_out:,} inputs.")
        blocks: list[Block] = [
            Paragraph(self.summary),
            Bullets([*facts, *notes]),
            *self._evidence(),
        ]
        if len(self.where):
            shown = self.where.head(_MOST_SHOWN)[["feature", "group", "n", "error", "diagnosis"]]
            caption = "The error is the group's largest gap between a share seen and predicted."
            header = ["where", "is", "inputs", "error", "the model is"]
            blocks += [
                Heading("Where"),
                Table(header, shown.to_numpy().tolist(), {"error": "+.1%"}, caption),
            ]
        names = map(str, self.labels or range(len(self.crps)))
        data = list(zip(names, self.crps.tolist(), strict=True)) if format == "csv" else []
        return Document("Calibration", blocks, Table(["input", column], data))


def shares(table: "pd.DataFrame") -> list[list[str]]:
    """Write the rows of a table of coverage."""
    rows = table[["level", "coverage", "lower", "upper"]].to_numpy()
    return [[f"{a:.1%}", f"{b:.1%}", f"{c:.1%} to {d:.1%}"] for a, b, c, d in rows]


class Examined(NamedTuple):
    """One step's outcomes at the usual levels and on a fine grid, and their tests."""

    counts: Counts
    fine: Counts
    even: float
    """The p-value of their places' being uniform."""
    splits: list[Split]


def _groups(split: Split, pvalue: float) -> list[tuple[Any, ...]]:
    """Return the rows of `where`. A group gets words only if it is off by more than chance."""
    counts, rows = split.counts, []
    errors, evidence, off = counts.errors(), counts.evidence(), counts.pvalues() <= GROUP_LEVEL
    for k, name in enumerate(split.names):
        largest = float(errors[k, np.abs(errors[k]).argmax()])
        words = (diagnose(evidence[[k]])[1] or "off") if off[k] else ""
        rows.append((split.name, name, int(counts.n[k, 0]), pvalue, largest, words))
    return rows


def _blamed(steps: dict[Any, Examined], alpha: float) -> tuple[float, list[tuple[Split, float]]]:
    """Return the features' least adjusted p-value, and each guilty one at its clearest step."""
    every = [(split, step) for step, own in steps.items() for split in own.splits]
    every.sort(key=lambda each: each[0].pvalue)
    found: dict[str, tuple[Split, float]] = {}
    for split, step in every:
        if (p := split.pvalue * 2 * len(every)) <= alpha:
            named = split._replace(name=f"{split.name} at step {step}") if len(steps) > 1 else split
            found.setdefault(split.name, (named, p))
    least = min(every[0][0].pvalue * 2 * len(every), 1.0) if every else 1.0
    return least, sorted(found.values(), key=lambda each: each[0].predicted)  # Features say more.


def conclude(
    steps: dict[Any, Examined], settings: tuple[float, float | None], crps: Array, index: Any
) -> OutcomesResult:
    """Join the tests: half of the level goes to the places' being even, half to the features."""
    import pandas as pd

    (alpha, rope), names, several = settings, list(steps), len(steps) > 1
    counts = Counts.stacked([own.counts for own in steps.values()])
    fine = Counts.stacked([own.fine for own in steps.values()])
    even = qvalues(np.array([own.even for own in steps.values()]))
    even = np.minimum(even * (1 + any(own.splits for own in steps.values())), 1)
    least, blamed = _blamed(steps, alpha)
    pvalue, off = max(min(float(even.min()), least), 1e-300), even <= alpha
    terms, phrase = diagnose(counts.evidence()[off]) if off.any() else ((), "")
    if off.any() and not off.all():
        phrase = f"{phrase or 'wrong'}, most clearly at step {names[int(even.argmin())]}"
    if blamed:
        worst = blamed[0][0]
        local, words = diagnose(worst.counts.evidence())
        terms, phrase = (local, words) if local else (terms, phrase)
        phrase = f"{phrase or 'wrong'}, depending on {worst.name}"
    claims = [counts.claims(), *(split.counts.claims() for split, _ in blamed)]
    close = None if rope is None else closeness(claims, rope)
    if several and off.any():
        blamed.append((Split("the step", list(map(str, names)), counts, pvalue, True), even.min()))
    with np.errstate(invalid="ignore"):
        scores = np.nansum(crps, axis=1) / (crps == crps).sum(axis=1) if several else crps[:, 0]
    scores.flags.writeable, count = False, int(np.count_nonzero(~np.isnan(scores)))
    summary = verdict(pvalue, alpha, count, phrase)
    summary += f" {close.sentence(rope)}" if close and rope else ""
    total, by_step = counts.total(related=True), None
    if several:
        by_step = _frame(counts)
        by_step.insert(0, "step", pd.Index(names).repeat(len(by_step) // len(names)))
    return OutcomesResult(
        passed=pvalue > alpha,
        pvalue=pvalue,
        diagnosis=terms,
        mean_crps=float(np.nanmean(scores)),
        n_inputs=count,
        effective_inputs=max(round(total.n.item() / total.effects[0].factor), 1),
        summary=summary,
        alpha=alpha,
        rope=rope,
        coverage=_frame(total),
        coverage_by_step=by_step,
        where=pd.DataFrame([row for each in blamed for row in _groups(*each)], columns=WHERE),
        crps=scores,
        _index=index,
        _counts=fine.total(related=True),
        _closeness=close,
    )


def _frame(counts: Counts) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame({name: own.ravel() for name, own in counts.intervals().items()})
