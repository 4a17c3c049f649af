"""The columns that set each class apart from the rest."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ..._base.aliases import Array, Seed, Values
from ..._base.progress import bar
from ..._base.words import counted, listed
from ..._engine.execution import Execution
from ..._inputs import options
from ..._inputs.features import Features
from ..._methods.discoveries import qvalues
from ..._methods.markers import Contrasts, Markers
from ...report._document import Block, Bullets, Document, Figure, Paragraph, Table
from ...report._reported import Printed
from ._columns import Job
from ._problem import MAX_CLASSES, grouped
from ._result import as_json, frozen

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_SCHEMA = 1
_NAMED, _PLOTTED, _MOST_PLOTTED = 5, 3, 60


@dataclass(frozen=True, eq=False, repr=False)
class MarkersResult(Printed):
    """The result of `find_markers`. Its arrays are `[label, column]`.

    Attributes
    ----------
    labels, sizes, names
        The classes in sorted order, their rows, and the columns.
    auc
        The chance that a row of the class exceeds a row of the rest, with ties as a half.
    fold_change
        The class's mean over the rest's, or NaN if a mean is negative or both are 0.
    detected, detected_rest
        The shares of nonzero values in the class and in the rest.
    pvalue
        Of the two-sided rank-sum test, corrected for ties. With groups, of the groups' test.
    qvalue
        The least `fdr` at which the pair of a class and a column counts as different.
    notes
        What was left out.
    """

    labels: list[Any]
    fdr: float
    sizes: Array = field(repr=False)
    names: list[Any] = field(repr=False)
    auc: Array = field(repr=False)
    fold_change: Array = field(repr=False)
    detected: Array = field(repr=False)
    detected_rest: Array = field(repr=False)
    pvalue: Array = field(repr=False)
    qvalue: Array = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    _error: Array = field(repr=False)
    _freedom: Array = field(repr=False)

    def _markers(self, label: int) -> Array:
        own = np.flatnonzero((self.qvalue[label] <= self.fdr) & (self.auc[label] > 0.5))
        return own[np.argsort(-self.auc[label, own], kind="stable")]

    @property
    def selected(self) -> dict[Any, list[Any]]:
        """For each label, the columns that are higher there, from the largest AUC on."""
        return {
            label: [self.names[j] for j in self._markers(k)] for k, label in enumerate(self.labels)
        }

    def interval(self, level: float = 0.95) -> tuple[Array, Array]:
        """Return the ends of each AUC's central interval, with no allowance for selection."""
        from scipy.special import stdtrit

        top = (1 + options.between("level", level, 0, 1)) / 2
        width = stdtrit(self._freedom, top)[:, None] * self._error
        return (self.auc - width).clip(0), (self.auc + width).clip(max=1)

    def _columns(self) -> dict[str, Array]:
        later = "fold_change", "detected", "detected_rest", "pvalue", "qvalue"
        arrays = dict(zip(("auc", "lower", "upper"), (self.auc, *self.interval()), strict=True))
        return arrays | {name: getattr(self, name) for name in later}

    def to_frame(self) -> "pd.DataFrame":
        """Return a row for each label and column, with the 95% interval of the AUC."""
        import pandas as pd

        labels, names = (pd.Index(own, tupleize_cols=False) for own in (self.labels, self.names))
        rows, columns = np.indices(self.auc.shape).reshape(2, -1)
        keys = {"label": labels.take(rows), "feature": names.take(columns)}
        return pd.DataFrame(keys | {name: own.ravel() for name, own in self._columns().items()})

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, ready for `json.dumps`. An infinite fold change becomes None."""
        data = {"schema": _SCHEMA, **super().to_dict()}
        finite = np.isfinite(self.fold_change)
        data["fold_change"] = np.where(finite, self.fold_change, np.array(None)).tolist()
        data["selected"] = [list(map(as_json, own)) for own in self.selected.values()]
        return data | {key: list(map(as_json, getattr(self, key))) for key in ("labels", "names")}

    def plot(self, ax: "Axes | None" = None, *, top: int = _PLOTTED) -> "Axes":
        """Draw each label's `top` markers in every class: the share detected, and the AUC."""
        from ...plots._screen import dots

        top = options.whole("top", top, 1, _MOST_PLOTTED)
        rows = np.sort(np.argsort(-self.sizes, kind="stable")[:_MOST_PLOTTED])
        top = max(min(top, _MOST_PLOTTED // len(rows)), 1)
        shown = list(dict.fromkeys(j for k in rows for j in self._markers(k)[:top].tolist()))
        texts = [str(self.labels[k]) for k in rows], [str(self.names[j]) for j in shown]
        return dots(*texts, self.detected[rows][:, shown], self.auc[rows][:, shown], ax)

    def _document(self, format: str) -> Document:
        rows = []
        for k, label in enumerate(self.labels):
            own = self._markers(k)
            best = ", ".join(f"{self.names[j]} ({self.auc[k, j]:.2f})" for j in own[:_NAMED])
            rows.append((as_json(label), int(self.sizes[k]), len(own), best))
        blocks: list[Block] = [
            Paragraph(
                f"Of {counted(len(self.names), 'column')}, these are higher in a class than in the "
                f"rest, at a false discovery rate of {self.fdr:g}."
            ),
            Table(["label", "rows", "markers", "the best, with their AUC"], rows),
            Figure(self.plot, "The best markers of each class.", (6.4, 5.5)),
        ]
        if self.notes:
            blocks.append(Bullets(self.notes))
        data = None
        if format == "csv":
            frame = self.to_frame()
            data = Table(frame.columns.tolist(), list(frame.itertuples(index=False, name=None)))
        return Document("Markers", blocks, data)


def _contrasts(markers: Markers, rows: Array, table: Features, columns: slice | Array) -> Contrasts:
    block = table.nonzeros(columns)
    return markers(block if rows.all() else block[rows])


def _fold_change(totals: Array, sizes: Array, log1p: bool) -> Array:
    means = np.array([totals / sizes, (totals.sum(axis=0) - totals) / (sizes.sum() - sizes)])
    with np.errstate(all="ignore"):
        own, rest = np.expm1(means) if log1p else means
        return np.where((own >= 0) & (rest >= 0), own / rest, np.nan)


def _labels(table: Features, y: Values) -> tuple[Array, list[Any]]:
    codes, labels = table.codes("y", y)
    if not 2 <= len(labels) <= max(2, min(MAX_CLASSES, (codes >= 0).sum() / 2)):
        raise ValueError(
            f"y has {counted(len(labels), 'distinct label')} in {len(codes):,} rows, but markers "
            f"need from 2 to {MAX_CLASSES:,} classes, and at most half as many as rows. Pass each "
            "row's class, or use screen_features for a numeric target."
        )
    return codes, labels


def find_markers(
    X: Values,
    y: Values,
    *,
    groups: Values = None,
    fdr: float = 0.05,
    names: Sequence[Any] | None = None,
    log1p: bool = False,
    progress: bool = False,
    rng: Seed = None,
    workers: int | None = None,
) -> MarkersResult:
    """Test each class against the rest in every column, such as cell types in genes.

    Each column is ranked once, over its nonzero values, so the cost follows their number.

    Parameters
    ----------
    X
        Numbers without gaps, one row an observation: a SciPy sparse matrix, or anything else that
        `screen_features` takes.
    y
        Each row's class. A row without one is left out.
    groups
        As in `screen_features`. A class that shares its groups with other classes is compared with
        them within each group, and one that fills its groups is compared between the groups.
    fdr
        The expected share of false ones among all the pairs of a class and a column that differ.
    names
        The columns' names, if `X` has none of its own.
    log1p
        Whether `X` holds `log(1 + x)`. The fold change then undoes that on each mean.
    progress, rng, workers
        As in `screen_features`.

    Returns
    -------
    MarkersResult
        Each class's markers, and the AUC, fold change and q-value of every pair.

    Examples
    --------
    >>> kinds = np.repeat(["B", "NK", "T"], 100)
    >>> counts = np.random.default_rng(0).poisson(0.3, (300, 50))
    >>> counts[kinds == "NK", 7] += 2
    >>> find_markers(counts, kinds, fdr=0.01).selected
    {'B': [], 'NK': [7], 'T': []}
    """
    fdr, log1p = options.between("fdr", fdr, 0, 1), options.flag("log1p", log1p)
    execution, table = Execution.check(rng, workers, "auto"), Features.of("X", X, True)
    table = table if names is None else table.named(names)
    (codes, labels), (units, places) = _labels(table, y), grouped(table, groups)
    rows, columns = codes >= 0, np.delete(np.arange(table.shape[1]), places)
    markers = Markers(codes[rows], None if units is None else units[rows])
    job = Job(functools.partial(_contrasts, markers, rows), table.filled + markers.cells)
    with bar(options.flag("progress", progress)) as update:
        shown = functools.partial(update, "Ranking")
        blocks = job.over(table, columns if places else None, execution, shown)
    found = Contrasts(*(np.concatenate(parts).T.copy() for parts in zip(*blocks, strict=True)))
    sizes, tested = markers.sizes[:, None], ~np.isnan(found.safe)
    notes = [] if rows.all() else [f"Left out {counted(int((~rows).sum()), 'row')} with no label."]
    if tested.any() and (idle := np.flatnonzero(~tested.any(axis=1)).tolist()):
        notes.append(
            f"{listed(repr(labels[k]) for k in idle)} could not be tested, since a class that "
            "occurs in one group alone cannot be told from that group."
        )
    rest = (found.detected.sum(axis=0) - found.detected) / (sizes.sum() - sizes)
    return MarkersResult(
        labels=labels,
        fdr=fdr,
        sizes=frozen(markers.sizes.astype(np.int64)),
        names=table.labels[columns].tolist(),
        auc=frozen(found.auc),
        fold_change=frozen(_fold_change(found.total, sizes, log1p)),
        detected=frozen(found.detected / sizes),
        detected_rest=frozen(rest),
        pvalue=frozen(found.pvalue),
        qvalue=frozen(qvalues(found.safe.ravel(), tested.ravel()).reshape(tested.shape)),
        notes=tuple(notes),
        _error=found.error,
        _freedom=found.freedom[:, 0].copy(),
    )
