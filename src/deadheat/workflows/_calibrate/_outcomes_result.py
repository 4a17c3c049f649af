"""What `calibrate_outcomes` returns, and how its tests become one verdict."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base.aliases import Array
from ..._base.records import plain
from ...plots._outcomes import SIZE, outcomes
from ...report._document import Block, Bullets, Document, Figure, Heading, Paragraph, Table
from ...report._reported import Printed
from ._coverage import Closeness, Counts, decide
from ._diagnosis import diagnose, verdict
from ._where import Split

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SCHEMA = 1
_WHERE = ["feature", "group", "n", "pvalue", "error", "diagnosis"]
_MOST_SHOWN = 15
_GROUP_LEVEL = 0.02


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
        and a 95% interval for that from `lower` to `upper`.
    where : DataFrame
        The groups of each feature on which the model's errors depend, the clearest first, and
        then of the predicted centre and spread:
        `feature`, `group`, its `n` inputs, the feature's adjusted `pvalue`, the group's largest
        `error` in coverage, and its `diagnosis` as a phrase.
    crps, mean_crps
        Each input's continuous ranked probability score, where lower is better, and their mean. For
        quantiles it is twice the mean pinball loss. It is NaN for an input that was left out.
    n_inputs, labels
        The inputs that were used, and the labels of all, if they had any.
    """

    passed: bool
    pvalue: float
    diagnosis: tuple[str, ...]
    mean_crps: float
    n_inputs: int
    summary: str = field(repr=False)
    alpha: float = field(repr=False)
    rope: float | None = field(repr=False)
    coverage: "pd.DataFrame" = field(repr=False)
    where: "pd.DataFrame" = field(repr=False)
    crps: Array = field(repr=False)
    _index: Any
    _counts: Counts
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
        tables = {k: plain(getattr(self, k).to_dict("records")) for k in ("coverage", "where")}
        labels = self.labels and [k if isinstance(k, int) else str(k) for k in self.labels]
        more = {"labels": labels, "decision": self._closeness and self.decision()}
        return {"schema": _SCHEMA, **super().to_dict(), **tables, **more}

    def to_frame(self) -> "pd.DataFrame":
        """Return one row an input, with its `crps`."""
        import pandas as pd

        return pd.DataFrame({"crps": self.crps}, self._index)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the outcomes' places with a simultaneous band, and coverage against its level."""
        levels, table = self._counts.levels, self.coverage.to_numpy().T
        errors = self._counts.errors()[0, : len(levels)]
        return outcomes(self.summary, (levels, errors, self.n_inputs), table, ax)

    def _document(self, format: str, notes: tuple[str, ...] = ()) -> Document:
        facts = [f"The mean CRPS is {self.mean_crps:.4g}.", *notes]
        if left_out := len(self.crps) - self.n_inputs:
            facts.append(f"Left out for want of a prediction or an outcome: {left_out:,} inputs.")
        rows = [
            [f"{a:.1%}", f"{b:.1%}", f"{c:.1%} to {d:.1%}"]
            for a, b, c, d in self.coverage.to_numpy()
        ]
        blocks: list[Block] = [
            Paragraph(self.summary),
            Bullets(facts),
            Figure(self.plot, "The outcomes' places, and the coverage of central intervals.", SIZE),
            Heading("Coverage"),
            Table(["should cover", "covers", "95% interval"], rows),
        ]
        if len(self.where):
            shown = self.where.head(_MOST_SHOWN)[["feature", "group", "n", "error", "diagnosis"]]
            caption = (
                "The error is the group's largest in the coverage of a quantile or an interval."
            )
            header = ["where", "is", "inputs", "error", "the model is"]
            blocks += [
                Heading("Where"),
                Table(header, shown.to_numpy().tolist(), {"error": "+.1%"}, caption),
            ]
        names = map(str, self.labels or range(len(self.crps)))
        data = list(zip(names, self.crps.tolist(), strict=True)) if format == "csv" else []
        return Document("Calibration", blocks, Table(["input", "crps"], data))


def _groups(split: Split, pvalue: float) -> list[tuple[Any, ...]]:
    """Return the rows of `where`. A group gets words only if it is off by more than chance."""
    counts, rows = split.counts, []
    errors, evidence, off = counts.errors(), counts.evidence(), counts.pvalues() <= _GROUP_LEVEL
    for k, name in enumerate(split.names):
        largest = float(errors[k, np.abs(errors[k]).argmax()])
        words = (diagnose(evidence[[k]])[1] or "off") if off[k] else ""
        rows.append((split.name, name, int(counts.n[k, 0]), pvalue, largest, words))
    return rows


def conclude(
    counts: Counts,
    fine: Counts,
    even: float,
    splits: list[Split],
    settings: tuple[float, float | None],
    crps: Array,
    index: Any,
) -> OutcomesResult:
    """Join the tests: half of the level goes to the places' being `even`, half to the features."""
    import pandas as pd

    (alpha, rope), count = settings, int(counts.n[0, 0])
    even = min(even * (1 + bool(splits)), 1.0)
    adjusted = sorted((min(each.pvalue * 2 * len(splits), 1.0), k) for k, each in enumerate(splits))
    pvalue = max(min([even, *(p for p, _ in adjusted)]), 1e-300)
    blamed = [(splits[k], p) for p, k in adjusted if p <= alpha]
    blamed.sort(key=lambda each: each[0].predicted)  # Features say more.
    terms, phrase = diagnose(counts.evidence()) if even <= alpha else ((), "")
    if blamed:
        worst = blamed[0][0]
        local, words = diagnose(worst.counts.evidence())
        terms, phrase = (local, words) if local else (terms, phrase)
        phrase = f"{phrase or 'wrong'}, depending on {worst.name}"
    closeness = (
        None if rope is None else counts.joined([s.counts for s, _ in blamed]).closeness(rope)
    )
    summary = verdict(pvalue, alpha, count, phrase)
    summary += f" {closeness.sentence(rope)}" if closeness and rope else ""
    crps.flags.writeable = False
    return OutcomesResult(
        passed=pvalue > alpha,
        pvalue=pvalue,
        diagnosis=terms,
        mean_crps=float(np.nanmean(crps)),
        n_inputs=count,
        summary=summary,
        alpha=alpha,
        rope=rope,
        coverage=pd.DataFrame(counts.intervals()),
        where=pd.DataFrame([row for each in blamed for row in _groups(*each)], columns=_WHERE),
        crps=crps,
        _index=index,
        _counts=fine,
        _closeness=closeness,
    )
