"""What `tune` returns, and its report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base.aliases import Array
from ..._base.records import plain
from ..._base.words import counted
from ..._inputs import options
from ...report._document import Block, Bullets, Code, Document, Figure, Heading, Paragraph, Table
from ...report._reported import Printed
from ...stats._mean import mean_test
from .._race import Failure, label

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SCHEMA = 1
_MOST_CHANGES = 8


def gain_interval(gains: Array, widest: float, level: float) -> tuple[float, float]:
    """Return the interval of the mean gain, with one more loss or win as wide as any seen."""
    widest = max(widest, float(np.abs(gains).max()))
    if not widest:
        return 0.0, 0.0
    tests = (mean_test(np.append(gains, side * widest) / widest, rng=0) for side in (-1, 1))
    lower, upper = (float(test.interval(level)[k]) * widest for k, test in enumerate(tests))
    return lower, upper


def _plain(value: Any) -> Any:
    """Keep what JSON holds, and name anything else."""
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items()}
    value = plain(value)
    return value if value is None or isinstance(value, int | float | str) else label(value)


@dataclass(frozen=True, eq=False, repr=False)
class TuneResult(Printed):
    """The result of `tune`. `print` gives the command's text.

    Attributes
    ----------
    best
        The configuration to use, as a dict of its active parameters. It is the `winner`, unless
        the default did better than that.
    winner, default
        The best configuration that the search found, and the one that it was set against.
    verdict
        "better", "equivalent", "worse" or "undecided": the winner against the default, on
        instances or seeds that the search never saw. It is None if there was no such check.
    gain
        By how much the winner's mean score was better there, in the scores' unit, or None.
    evaluations, seconds
        The runs, and their total time if it is known.
    summary, notes, failures
        The verdict in words, remarks on the input, and the runs that had no score.
    changes : DataFrame
        Each `parameter` that differs, its `default` and `winner` values, and the model's estimate
        of the `loss` if it alone is set back, with that estimate's standard `error`.
    history : DataFrame
        Each run's `stage`, `instance` position, `seed`, `score`, `seconds`, whether it was
        `censored`, the model's final `estimate` of its configuration's mean, and the
        `configuration`.
    """

    best: dict[str, Any]
    verdict: str | None
    gain: float | None
    evaluations: int
    seconds: float | None = field(repr=False)
    winner: dict[str, Any] = field(repr=False)
    default: dict[str, Any] | None = field(repr=False)
    summary: str = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    failures: list[Failure] = field(repr=False)
    changes: "pd.DataFrame" = field(repr=False)
    history: "pd.DataFrame" = field(repr=False)
    _gains: Array
    _widest: float
    _sign: int
    _text: str
    """The best configuration, ready to paste."""

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Return the central interval of the gain."""
        if self.gain is None:
            raise ValueError("There was no check, so the gain is not known. Pass a default.")
        return gain_interval(self._gains, self._widest, options.between("level", level, 0, 1))

    def to_frame(self) -> "pd.DataFrame":
        """Return the history, with a column for each parameter."""
        import pandas as pd

        values = pd.DataFrame(self.history.configuration.tolist())
        return self.history.drop(columns="configuration").join(values, rsuffix=" (parameter)")

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`. Values of other types become text."""
        data = {"schema": _SCHEMA, **super().to_dict()}
        data |= {name: _plain(getattr(self, name)) for name in ("best", "winner", "default")}
        for name in "changes", "history":
            data[name] = [_plain(row) for row in getattr(self, name).to_dict("records")]
        data["failures"] = [_plain(vars(own)) for own in self.failures]
        return data | {"interval": None if self.gain is None else list(self.interval())}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the estimated mean of each run's configuration, and the best so far."""
        from ...plots._race import progress

        runs = self.history
        estimates = runs.estimate[[own is self.default for own in runs.configuration]]
        default = float(estimates.iloc[0]) if len(estimates) else None
        return progress(runs.estimate.to_numpy(), runs.stage.tolist(), self._sign, default, ax)

    def _document(self, format: str, notes: Sequence[str] = ()) -> Document:
        runs, blocks = self.history, list[Block]([Paragraph(self.summary), Code(self._text)])
        if len(self.changes):
            rows = [
                (name, *("inactive" if own is None else label(own) for own in values), loss, error)
                for name, *values, loss, error in self.changes[:_MOST_CHANGES].itertuples(
                    index=False
                )
            ]
            caption = "The loss is the model's estimate, if that parameter alone is set back."
            if more := len(self.changes) - len(rows):
                caption += f" It is smaller for {counted(more, 'other change')}."
            formats = {"loss": ".3g", "error": ".2g"}
            blocks += [
                Heading("What the changes give"),
                Table(self.changes.columns.tolist(), rows, formats, caption),
            ]
        stages = ", ".join(
            f"{n:,} in the {name}" for name, n in runs.stage.value_counts(sort=False).items()
        )
        took = "" if self.seconds is None else f" in {self.seconds:,.4g} s"
        facts = [f"{counted(self.evaluations, 'run')}{took}: {stages}."]
        if censored := int(runs.censored.sum()):
            facts.append(f"{counted(censored, 'run')} reached a cap or the time-out.")
        if self.failures:
            facts.append(
                f"{counted(len(self.failures), 'run')} failed. The first {self.failures[0].cause}"
            )
        blocks += [
            Figure(self.plot, "The course of the search, on its own instances."),
            Bullets([*facts, *notes, *self.notes]),
        ]
        data = None
        if format == "csv":
            frame = self.to_frame()
            data = Table(
                frame.columns.tolist(), [[*map(_plain, row)] for row in frame.to_numpy(object)]
            )
        return Document("Tuning", blocks, data)
