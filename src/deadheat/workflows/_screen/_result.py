"""What screening returns, and its report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base.aliases import Array
from ..._base.words import counted
from ..._inputs import options
from ..._methods.association import Evidence
from ...report._document import Block, Bullets, Document, Figure, Paragraph, Table
from ...report._reported import Reported

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SCHEMA = 1
_SHOWN, _RUNNERS_UP = 40, 3
_TARGETS = {"numeric": "numbers", "binary": "two classes", "classes": "classes without an order"}
_FORMATS = dict.fromkeys(("effect", "lower", "upper", "p_matters"), ".3f") | {"qvalue": ".2g"}


def frozen(values: Array) -> Array:
    """Make an array read-only."""
    values.flags.writeable = False
    return values


def as_json(name: object) -> int | str:
    """Keep a position as a number, and write any other label as text."""
    return name if type(name) is int else str(name)


@dataclass(frozen=True, eq=False, repr=False)
class ScreenResult(Reported):
    """The result of `screen_features`. Its arrays have one entry for each column of `X`.

    Attributes
    ----------
    selected, support
        The names of the columns whose q-value is at most `fdr`, in the order of `X`, and the same
        as a mask. Columns without names go by their positions.
    target_type
        How the target was read: "numeric", "binary" or "classes".
    test, n
        The test that spoke for each column, and the rows that it used.
    effect
        A correlation of ranks. It has a sign for the tests "trend" and "U shape".
    p_matters
        The probability that the effect's size exceeds `rope`. It looks at one column alone, so
        among many columns read it for the selected ones.
    pvalue, qvalue
        The p-value of independence, and the least `fdr` at which the column is selected.
    notes
        What was left out.
    """

    selected: list[Any]
    fdr: float
    rope: float
    target_type: str
    names: list[Any] = field(repr=False)
    support: Array = field(repr=False)
    test: Array = field(repr=False)
    n: Array = field(repr=False)
    effect: Array = field(repr=False)
    p_matters: Array = field(repr=False)
    pvalue: Array = field(repr=False)
    qvalue: Array = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    _evidence: Evidence = field(repr=False)

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """Return the ends of each effect's central interval, with no allowance for selection."""
        tail = (1 - options.between("level", level, 0, 1)) / 2
        return self._evidence.quantile(tail), self._evidence.quantile(1 - tail)

    def _order(self) -> Array:
        """Return the columns' positions, from the clearest on."""
        return np.lexsort((-np.abs(self.effect), self.pvalue))

    def _columns(self) -> dict[str, Array]:
        lower, upper = self.interval()
        first = {"test": self.test, "n": self.n, "effect": self.effect}
        last = {"p_matters": self.p_matters, "pvalue": self.pvalue, "qvalue": self.qvalue}
        return first | {"lower": lower, "upper": upper} | last | {"selected": self.support}

    def to_frame(self) -> "pd.DataFrame":
        """Return one row for each column of `X`, in its order, with the 95% interval."""
        import pandas as pd

        index = pd.Index(self.names, name="feature", tupleize_cols=False)
        return pd.DataFrame(self._columns(), index)

    def to_dict(self) -> dict[str, Any]:
        """Return the fields and the 95% interval, ready for `json.dumps`."""
        data = {"schema": _SCHEMA, **super().to_dict()}
        for key, end in zip(("lower", "upper"), self.interval(), strict=True):
            data[key] = [value if value == value else None for value in end.tolist()]
        return data | {key: list(map(as_json, getattr(self, key))) for key in ("selected", "names")}

    def plot(self, ax: "Axes | None" = None, *, top: int = 20) -> "Axes":
        """Draw the effects and intervals of the `top` clearest columns against the rope."""
        from ...plots._screen import effects

        order = self._order()
        order = order[~np.isnan(self.effect[order])][: options.whole("top", top, 1, 200)]
        ends = np.array([self.effect, *self.interval()])[:, order]
        names = [(str(self.names[k]), self.test[k]) for k in order]
        title = f"{len(self.selected):,} of {len(self.names):,} selected at fdr = {self.fdr:g}"
        return effects(names, ends, self.support[order], self.rope, title, ax)

    def _document(self, format: str, notes: Sequence[str] = ()) -> Document:
        columns, order, count = self._columns(), self._order(), len(self.selected)
        cells = {"feature": [as_json(self.names[k]) for k in order]}
        cells |= {name: values[order].tolist() for name, values in columns.items()}
        shown = min(count + _RUNNERS_UP, _SHOWN, len(order))
        brief = {name: cells[name][:shown] for name in cells if name not in ("pvalue", "selected")}
        legend = (
            f"The table has the {counted(shown, 'clearest column')}, and a column is selected if "
            f"its q-value is at most {self.fdr:g}. An effect is a correlation of ranks, with its "
            f"95% interval, and p_matters is the probability that its size exceeds {self.rope:g}."
        )
        if shown < len(order):
            legend += " A report in CSV has every column."
        blocks: list[Block] = [
            Paragraph(
                f"Selected {count:,} of {counted(len(order), 'column')} at a false discovery rate "
                f"of {self.fdr:g}. The target was read as {_TARGETS[self.target_type]}."
            ),
            Table(list(brief), list(zip(*brief.values(), strict=True)), _FORMATS),
            Paragraph(legend),
            Figure(self.plot, "The effects of the clearest columns.", (6.4, 5.5)),
        ]
        if every := (*notes, *self.notes):
            blocks.append(Bullets(every))
        data = Table(list(cells), list(zip(*cells.values(), strict=True)))
        return Document("Feature screen", blocks, data)


def clearest(result: ScreenResult, support: Array, least: int, most: int | None) -> Array:
    """Return a mask with the clearest of `support`, topped up with the clearest other columns."""
    order = result._order()
    order = np.concatenate([order[support[order]], order[~support[order]]])
    return np.isin(np.arange(len(order)), order[: max(least, int(support.sum()))][:most])
