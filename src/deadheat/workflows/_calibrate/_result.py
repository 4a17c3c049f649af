"""What `calibrate` returns, and its report."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..._base.aliases import Array
from ...plots._calibration import SIZE, calibration
from ...report._document import Block, Bullets, Document, Figure, Heading, Paragraph, Table
from ...report._reported import Printed
from ._coverage import Closeness, decide

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SCHEMA = 1
_WORST_COLUMNS = "pvalue", "distance", "shift", "spread", "passes"
_FORMATS = {"p-value": ".2g", "distance": ".1f", "shift": "+.2f", "spread": ".2f"}


def _span(sizes: Array) -> str:
    return " to ".join(f"{size:,}" for size in sorted({int(sizes.min()), int(sizes.max())}))


@dataclass(frozen=True, eq=False, repr=False)
class CalibrationResult(Printed):
    """The result of `calibrate`.

    Attributes
    ----------
    passed, pvalue
        The pooled p-value, and whether it exceeds `alpha`.
    diagnosis, summary
        Any of "shifted", "too narrow", "too wide" and "wrong shape", the largest fault first; and
        the verdict as a sentence. `diagnosis` is empty if the model passed or no fault is clear.
    pass_rate, pass_rate_interval, mean_relative_distance
        The share of inputs that pass the published procedure, with its 95% Clopper-Pearson
        interval, and that procedure's mean distance. A true model passes at about 99%.
    worst
        The row numbers of the ten inputs with the smallest p-values, the worst first.
    node_bias
        For each of the 7 medians at depth 3, the mean share of the reference by which the sample's
        lies too high.
    pvalues, distances
        Each input's p-value and rank distance.
    passes, relative_distances
        Each input's verdict and distance by the published procedure.
    shifts, spreads
        Each sample's error in the mean, and its standard deviation, in standard deviations of as
        many evenly spaced quantiles of the reference. NaN where those are constant.
    labels, n, n_reference
        Each input's label, if the rows had any, and the values used.
    rope, levels
        As they were given. With `levels`, a distance is the input's largest error in coverage, and
        `passes` says whether its p-value exceeds 1%.
    """

    passed: bool
    pvalue: float
    diagnosis: tuple[str, ...]
    pass_rate: float
    pass_rate_interval: tuple[float, float] = field(repr=False)
    mean_relative_distance: float
    n_inputs: int
    summary: str = field(repr=False)
    alpha: float = field(repr=False)
    distance: str = field(repr=False)
    worst: tuple[int, ...] = field(repr=False)
    node_bias: Array = field(repr=False)
    labels: tuple[Any, ...] | None = field(repr=False)
    pvalues: Array = field(repr=False)
    distances: Array = field(repr=False)
    passes: Array = field(repr=False)
    relative_distances: Array = field(repr=False)
    shifts: Array = field(repr=False)
    spreads: Array = field(repr=False)
    n: Array = field(repr=False)
    n_reference: Array = field(repr=False)
    _node_range: Array = field(repr=False)
    _sketches: dict[int, tuple[Array, Array]] = field(repr=False)
    rope: float | None = field(repr=False)
    levels: tuple[float, ...] | None = field(repr=False)
    _closeness: Closeness | None

    def decision(self, threshold: float = 0.95) -> str:
        """Return "close enough", "not close enough" or "undecided", for the `rope`.

        It is about the root mean square, over the inputs, of the error in the coverage of each
        quantile and central interval. So errors of opposite signs do not cancel.
        """
        return decide(self._closeness, threshold)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`. Labels other than numbers become text."""
        data = {"schema": _SCHEMA, **super().to_dict()}
        data["decision"] = self._closeness and self.decision()
        if self.labels is not None:
            data["labels"] = [k if isinstance(k, int) else str(k) for k in self.labels]
        return data

    def _columns(self) -> dict[str, Array]:
        return {
            "pvalue": self.pvalues,
            "distance": self.distances,
            "shift": self.shifts,
            "spread": self.spreads,
            "passes": self.passes,
            "relative_distance": self.relative_distances,
            "n": self.n,
            "n_reference": self.n_reference,
        }

    def _name(self, row: int) -> str:
        return str(row if self.labels is None else self.labels[row])

    def to_frame(self) -> "pd.DataFrame":
        """Return one row an input. `to_frame().iloc[list(result.worst)]` lists the worst."""
        import pandas as pd

        index = None if self.labels is None else list(self.labels)
        return pd.DataFrame(self._columns(), index=index).rename_axis("input")

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the p-values, each median's bias, and the three worst inputs' distributions."""
        worst = [
            (self._name(row), float(self.pvalues[row]), *pair)
            for row, pair in self._sketches.items()
        ]
        return calibration(self.summary, self.pvalues, self.node_bias, self._node_range, worst, ax)

    def _document(self, format: str, notes: tuple[str, ...] = ()) -> Document:
        names, columns = [self._name(row) for row in range(self.n_inputs)], self._columns()
        low, high = self.pass_rate_interval
        facts = [
            f"An input has {_span(self.n)} values from the model and {_span(self.n_reference)} "
            f"from the reference. The verdict rests on the {self.distance} distance.",
            f"The published procedure passes {int(self.passes.sum()):,} of {self.n_inputs:,} "
            f"inputs: {self.pass_rate:.1%}, with a 95% interval of {low:.1%} to {high:.1%}. It "
            "passes about 99% for a true model, and for many wrong ones too.",
            f"Its mean relative distance is {self.mean_relative_distance:.4g}.",
            *notes,
        ]
        if self.levels is not None:
            facts[:3] = [
                f"An input has {len(self.levels)} quantiles from the model and "
                f"{_span(self.n_reference)} values from the reference. The verdict rests on how "
                "many of those lie below each quantile, and a distance is the largest error in "
                "coverage."
            ]
        worst = Table(
            [
                "input",
                "p-value",
                "distance",
                "shift",
                "spread",
                "published test passed" if self.levels is None else "passed",
            ],
            [[names[k], *(columns[name][k].item() for name in _WORST_COLUMNS)] for k in self.worst],
            _FORMATS if self.levels is None else _FORMATS | {"distance": ".3f"},
            "Shift is the error in the mean and spread is the model's standard deviation, both in "
            "standard deviations of the reference. A true model has worst inputs too: 1 in 100 has "
            "a p-value under 0.01.",
        )
        caption = "The p-values, the bias of each median, and the worst inputs' distributions."
        blocks: list[Block] = [
            Paragraph(self.summary),
            Bullets(facts),
            Figure(self.plot, caption, SIZE),
            Heading("The worst inputs"),
            worst,
        ]
        every = zip(names, *(column.tolist() for column in columns.values()), strict=True)
        return Document("Calibration", blocks, Table(["input", *columns], list(every)))
