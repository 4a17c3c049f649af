"""A comparison's report, which opens with the answer, and the tables that a paper prints."""

import hashlib
import importlib.util
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..._base.aliases import Array
from ..._base.progress import Progress
from ..._base.words import counted, listed, percent
from ..._inputs.precision import FINE
from ...report import _files, _latex
from ...report._document import (
    Block,
    Bullets,
    Cell,
    Document,
    Heading,
    Marked,
    Paragraph,
    Table,
    visible,
)
from .._leaderboard import AS_WORST
from .._suite import fold_means
from . import _answer
from . import _sentences as say
from ._pairs import DIFFERENCE, RATIO, stacked
from ._view import MOST_SHOWN, View

MOST_FLIPS = 2_000
"""With more pairs than this, a report finds the flips only of those that it highlights."""
_SENTENCES = 45
"""Up to this many pairs, which is ten algorithms, each gets a sentence."""
_HIGHLIGHTS = 15
_MOST_UNASKED = 200_000
"""A leaderboard of more scores than this takes seconds, so it must be asked for."""
_PROBABILITIES = ["P(a better)", "P(equiv.)", "P(b better)"]
_MOST_ROWS = 1_000
_TITLES = {
    "mean": ("mean", "mean"),
    "iqm": ("iqm", "IQM"),
    "mean_rank": ("rank", "mean rank"),
    "win_rate": ("win_rate", "win rate"),
    "elo": ("elo", "Elo"),
    "skill": ("skill", "skill"),
}
_SPECS = {"mean_rank": ".2f", "win_rate": ".2f", "elo": ".0f"}


def _rows(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples())


def _opening(view: View) -> Iterator[Block]:
    pairs, test, origin = view.pairs, view.pairs.test, view.pairs.origin
    scores, about = counted(int(pairs.suite.present.sum()), "score"), origin.direction
    if origin.metrics:
        about = f"{listed(origin.metrics)}; {about}"
    rope = percent(origin.rope) if pairs.suite.relative else f"{origin.rope:g}"
    settings = [test.title, f"rope {rope}", f"threshold {test.threshold:g}"]
    if test.rule != "shift":
        settings.append(f"rule {test.rule}")
    if test.rho is not None:
        settings.append(f"correlation between folds {test.rho:.4g}")
    datasets = f" on {listed(origin.datasets, 3)}" if any(origin.datasets) else ""
    yield Heading("What was read")
    yield Paragraph(
        f"{len(view.names):,} algorithms on {say.scope(pairs)}, from {scores} ({about}). Layout: "
        f"{origin.layout}, with {listed(view.names, 6)}{datasets}. {', '.join(settings)}, seed "
        f"{test.running.seed}."
    )
    shown = _answer.warnings(view.warnings)
    yield from (Paragraph(text, warning=True) for text in view.warnings if text not in shown)
    if view.notes:
        yield Bullets(view.notes)


def _ranking(view: View) -> Iterator[Block]:
    ranking, method = view.ranking
    rows: list[list[Cell]] = []
    for r in _rows(ranking):
        interval = f"{r.rank_lower:.2f} to {r.rank_upper:.2f}" if r.n else None
        bounds = f"{r.p_best_lower:.2f} to {r.p_best_upper:.2f}" if r.n else None
        rows.append([r.algorithm, r.observed_rank, r.mean_rank, interval, r.p_best, bounds, r.n])
    caption = [
        "Rank 1 is best. The posterior rank allows for doubt, which pulls it towards the middle. "
        "The ranking ignores the rope, so the best may lead by a trifle."
    ]
    if caveat := view.design.caveat(ranking["n"].max()):
        caption.append(caveat)
    if ranking["n"].min() < view.table["n"].max():
        caption.append(method)
    elif view.design.failures:
        caption.append(AS_WORST)
    header = ["algorithm", view.design.rank_title, "posterior rank", "95% interval", "P(best)"]
    formats = {"mean rank": ".2f", "posterior rank": ".2f", "P(best)": ".3f"}
    yield Heading("Ranking")
    yield Table([*header, "under any prior", "n"], rows, formats, " ".join(caption))


def _tally(view: View) -> str:
    counts = view.table["decision"].value_counts()
    better, equivalent, worse, undecided = (
        int(counts.get(word, 0)) for word in ("better", "equivalent", "worse", "undecided")
    )
    sides = f"{better + worse:,} with a winner"
    if view.pairs.baseline is not None:
        sides = f"{better:,} better than {view.pairs.baseline}, {worse:,} worse"
    total = counted(len(view.table), "pair")
    text = f"{total}: {sides}, {equivalent:,} equivalent, {undecided:,} undecided."
    if many := int((view.table["withheld"] == "many").sum()):
        text += f" Of those, {counted(many, 'lead')} could be luck among so many pairs."
    return text


def _pair_table(view: View, shown: pd.DataFrame) -> Table:
    header = ["a", "b", "n", *_PROBABILITIES, "verdict"]
    rows: list[list[Cell]] = [
        [r.a, r.b, r.n, r.p_better, r.p_equivalent, r.p_worse, say.cell(r)] for r in _rows(shown)
    ]
    caption = f"n counts the {view.pairs.test.unit}s used."
    if view.table[["datasets_left_out", "folds_left_out"]].any(axis=None):
        header.append("left out")
        for row, r in zip(rows, _rows(shown), strict=True):
            row.append(f"{r.datasets_left_out}, {r.folds_left_out}")
        caption += " Left out: whole data sets, then single folds of the others."
    return Table(header, rows, dict.fromkeys(_PROBABILITIES, ".3f"), caption + say.marks(shown))


def _size_table(view: View, shown: pd.DataFrame) -> Table:
    name, spec, columns = "mean difference", ".3g", DIFFERENCE
    caption = "A positive difference favours a."
    if view.pairs.suite.relative:
        name, spec, columns = "ratio", ".4g", RATIO
        caption = "The ratio is the geometric mean of a's score over b's"
        caption += ", inverted where lower is better." if view.pairs.suite.mixed else "."
    rows: list[list[Cell]] = []
    sizes = shown[list(columns)].to_numpy().tolist()
    for r, (size, low, high) in zip(_rows(shown), sizes, strict=True):
        interval = None if np.isnan(low) else f"{low:{spec}} to {high:{spec}}"
        rows.append([r.a, r.b, size, interval, r.wins, r.ties, r.losses])
    tallied = view.pairs.test.tallied
    caption += f" Wins, ties and losses count the {tallied} above, in and below the rope."
    header = ["a", "b", name, "95% interval", "wins", "ties", "losses"]
    return Table(header, rows, {name: spec}, caption)


def _pairs(view: View, shown: pd.DataFrame | None, figures: list[Block]) -> Iterator[Block]:
    """Give the `shown` pairs a row and a sentence each; without any, each algorithm a sentence."""
    yield Heading("Pairs")
    yield Paragraph(_tally(view))
    yield from figures
    if shown is not None:
        yield _pair_table(view, shown)
        yield _size_table(view, shown)
        yield Heading("Verdicts")
        yield Bullets([say.sentence(view.pairs, pair) for pair in _rows(shown)])
    else:
        yield Heading("Verdicts")
        yield Bullets(say.standings(view))


def _prior(view: View, progress: Progress) -> Iterator[Block]:
    rows = np.flatnonzero(view.table["prior_dependent"])
    if not len(rows):
        yield from map(Paragraph, view.pairs.test.unswayed)
        return
    shown = rows[:_SENTENCES]
    text = f"{counted(len(rows), 'verdict')} withheld, and counted as undecided."
    if len(shown) < len(rows):
        text += f" The first {len(shown)}:"
    results = map(view.pairs.result, view.pairs.batches(shown, "Moving the prior", progress))
    lowest = np.vstack([stacked(result.prior_bounds().lower) for result in results])
    yield Heading("Verdicts that depend on the prior")
    yield Paragraph(text)
    yield Bullets(list(map(say.withheld, _rows(view.table.iloc[shown]), lowest.max(axis=1))))


def _flip_table(view: View, flips: pd.DataFrame) -> Iterator[Block]:
    rows: list[list[Cell]] = []
    for r in _rows(flips):
        below, above = (say.verdict(r, d) for d in (r.decision_below, r.decision_above))
        low, high = (
            None if np.isnan(rope) else Marked(say.rope_text(view.pairs, rope))
            for rope in (r.flips_below, r.flips_above)
        )
        rows.append([r.a, r.b, say.verdict(r, r.decision), low, below, high, above])
    caption = "The nearest ropes that change each verdict. A blank means that none does."
    if (flips["flips_below"] == 0).any():
        caption += " Under 0 stands for a rope of 0."
    if len(flips) < len(view.table):
        caption += " For the leading pairs; rope_flips() in Python gives them all."
    yield Heading("The ropes at which verdicts flip")
    yield Table(
        ["a", "b", "verdict", "under", "it becomes", "over", "it becomes"], rows, {}, caption
    )


def _by_dataset(view: View) -> tuple[list[str], Array, Array]:
    """Return the data sets in their file's order, `[algorithm, data set]` means, and directions."""
    suite, datasets = view.pairs.suite.unrewarded, view.pairs.origin.datasets
    if len(set(suite.datasets)) < len(suite.datasets) or len(suite.datasets) == 1:
        name = datasets[0] if len(datasets) == 1 and datasets[0] else "mean"
        return [name], suite.cut(suite.starts[:1]).like_for_like.means, suite.greater[:1]
    means = suite.like_for_like.means
    if len(suite.datasets) > _MOST_ROWS and not suite.mixed:
        common = np.broadcast_to(~np.isnan(means).any(axis=0), means.shape)
        return ["mean"], fold_means(means, common, suite.starts[:1]), suite.greater[:1]
    means = np.where(view.pairs.suite.counts > 0, means, np.nan)
    order = pd.Index(suite.datasets).get_indexer(pd.Index(datasets))
    return list(datasets), means[:, order], suite.greater[order]


def _scores(view: View, most: int | None = None) -> Table:
    """Give each data set's mean scores, with the best and those within its rope marked."""
    pairs, relative, (names, means, greater) = (
        view.pairs,
        view.pairs.suite.relative,
        _by_dataset(view),
    )
    best = np.fmax.reduce(means)
    behind, slack = best / 2 - means / 2, FINE * (np.abs(best / 2) + np.abs(means / 2))
    marks = np.select(
        [behind <= slack, behind <= pairs.test.rope / 2 + slack], ["best", "near"], ""
    )
    shown = means * np.where(greater, 1, -1) + 0.0
    if relative:
        shown = np.exp(shown)
    order = np.argsort(view.places)[:most]
    rows: list[list[Cell]] = []
    for k, name in enumerate(names):
        spec = _answer.spec(shown[:, k], 0 if relative else pairs.origin.rope)
        cells = zip(shown[order, k].tolist(), marks[order, k].tolist(), strict=True)
        rows.append([name, *(None if np.isnan(x) else Marked(f"{x:{spec}}", m) for x, m in cells)])
    what = "Geometric mean" if relative else "Mean normalised" if pairs.origin.scale else "Mean"
    caption = f"{what} scores; {say.direction(pairs)}. The best of each row is bold"
    caption += ", and those within the rope of it are underlined." if pairs.origin.rope else "."
    if np.isnan(shown).any():
        caption += " A blank means that there is no score."
    if view.design.failures and (pairs.suite.ragged or len(names) == 1):
        caption += f" {AS_WORST}"
    if len(order) < len(means):
        caption += f" These are the best {len(order)} algorithms."
    return Table(["data set", *(view.names[j] for j in order)], rows, caption=caption, keys=1)


def _with_interval(values: Array, spec: str) -> Cell:
    point, low, high = values
    if np.isnan(point):
        return None
    if np.isnan(low + high):
        return Marked(f"{point:{spec}}")
    return Marked(f"{point:{spec}} [{low:{spec}}, {high:{spec}}]")


def _leaderboard(view: View) -> Table:
    """Give each aggregate with its interval."""
    board, method = view.leaderboard()
    columns: dict[str, list[Cell]] = {"algorithm": board["algorithm"].tolist()}
    columns["place"] = [
        Marked(f"{low} to {high}" if low < high else f"{low}", "best" if low == 1 else "")
        for low, high in board[["place_lower", "place_upper"]].to_numpy().tolist()
    ]
    # Where a rank is a place, it has that column already.
    for name, (stem, title) in (_TITLES | {"mean_rank": ("rank", view.design.rank_title)}).items():
        values = board[[name, f"{stem}_lower", f"{stem}_upper"]].to_numpy()
        if title not in columns and not np.isnan(values).all():
            widths = values[:, 2] - values[:, 1]
            step = np.fmin.reduce(widths[widths > 0], initial=np.inf)
            spec = _SPECS.get(name) or _answer.spec(values[:, 0], step if step < np.inf else 0)
            columns[title] = [_with_interval(row, spec) for row in values]
    caption = (
        f"Brackets hold 95% intervals. The place is by {view.design.figure}, against all rivals at "
        "once; one that starts at 1 may be the best. IQM is the interquartile mean."
    )
    if "skill" in columns:
        baseline = view.pairs.baseline
        caption += f" Skill is the geometric mean of ratios to {baseline}, and above 1 is better."
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return Table(list(columns), rows, caption=f"{caption} {method}", keys=1)


def _pairs_for_a_paper(view: View) -> Table:
    """Give each pair's size, probabilities and verdict in one row."""
    sizes, kind = view.sizes(np.arange(len(view.table)))
    if view.pairs.suite.relative:
        sizes = np.exp(
            (sizes if view.pairs.suite.greater.any() else -sizes[:, [0, 2, 1]]).clip(max=700)
        )
        spec, title = ".3g", "ratio"
        what = f"{'geometric mean' if kind == 'mean' else 'typical ratio'} of a over b"
    else:
        spec, title, what = _answer.spec(sizes[:, 0] * 10), "difference", f"{kind} lead of a over b"
    rows: list[list[Cell]] = []
    for r, size in zip(_rows(view.table), sizes, strict=True):
        three = Marked(f"{r.p_better:.2f} / {r.p_equivalent:.2f} / {r.p_worse:.2f}")
        tally, p = Marked(f"{r.wins}/{r.ties}/{r.losses}"), None if np.isnan(r.p_better) else three
        rows.append([r.a, r.b, _with_interval(size, spec), tally, p, say.cell(r)])
    caption = (
        f"The {what} with its 95% interval; a's wins, ties and losses; and the probabilities that "
        f"a is better, that they are equivalent and that b is better, by the "
        f"{view.pairs.test.title}.{say.marks(view.table)}"
    )
    return Table(["a", "b", title, "W/T/L", "probabilities", "verdict"], rows, caption=caption)


def tabular(view: View, top: object, columns: Sequence[str] | None) -> str:
    """Return the answer as LaTeX for one column of a paper."""
    return _latex.column(_answer.written(view, *_answer.chosen(view, top, columns), narrow=True))


def save_tables(view: View, folder: str | os.PathLike[str], answer: str) -> list[Path]:
    """Write the `answer`, the scores, the leaderboard and the pairs as LaTeX fragments."""
    _files.check_folder(folder)
    makers = {"scores": _scores, "pairs": _pairs_for_a_paper, "leaderboard": _leaderboard}
    files = {f"{name}.tex": _latex.fragment(make(view)) for name, make in makers.items()}
    return _files.write_all(folder, {"table.tex": answer, **files}, view.pairs.origin.sources)


def _pictures(view: View, format: str, rows: int) -> dict[str, list[Block]]:
    """Return the figures that this format shows. Their files' names tell comparisons apart.

    The first is for a table of so many `rows`.
    """
    found: dict[str, list[Block]] = defaultdict(list)
    if format == "latex" and importlib.util.find_spec("matplotlib") is None:
        found["ranks"].append(Paragraph('The figures need matplotlib: pip install ".[plot]"'))
    elif format in ("html", "latex"):
        from . import _figures

        suite, test, origin = view.pairs.suite, view.pairs.test, view.pairs.origin
        settings = view.names, test.name, origin.rope, suite.relative, test.threshold
        about = ascii((*settings, view.pairs.baseline, test.rho, origin.metrics))
        key = hashlib.sha256(about.encode() + suite.scores.tobytes()).hexdigest()[:10]
        figures = _figures.every(view, _figures.printable if format == "latex" else visible)[0]
        for kind, figure in figures.items():
            found[kind].append(replace(figure, name=f"{figure.name}-{key}"))
        if format == "latex":
            found["first"] = found.pop("effects")
        else:
            found["first"] = [_figures.effects(view, visible, rows - 1)]
        found["posteriors"] += _figures.posteriors(view)
    return found


def _data(view: View, progress: Progress) -> Table:
    pairs, test, data, rows = view.pairs, view.pairs.test, view.table, np.arange(len(view.table))
    few = len(rows) <= MOST_FLIPS
    data = (data.join(view.flips(rows, progress)) if few else data).assign(
        test=test.name, rope=pairs.origin.rope, threshold=test.threshold, seed=test.running.seed
    )
    data = data.join(view.shifts(rows, progress)) if few else data
    return Table(data.columns.tolist(), list(data.itertuples(index=False, name=None)))


def _board(view: View, progress: Progress) -> list[Block]:
    progress("Weighing the leaderboard", 0, 0)
    return [Heading("Leaderboard"), _leaderboard(view)]


def document(
    view: View, format: str, progress: Progress, leaderboard: bool, full: bool
) -> Document:
    """Return the answer and then the rest, which "text" has only if it is to be `full`.

    The rest has a `leaderboard` unasked, unless the algorithms or scores are many. Of many pairs,
    LaTeX lists only the leading ones unless it is `full`.
    """
    title, count = f"Comparison of {len(view.names):,} algorithms", len(view.table)
    if format == "csv":
        return Document(title, [], _data(view, progress))
    blocks = _answer.answer(view, pointer=format == "text" and not full)
    if format == "text" and not full:
        return Document(title, blocks + (_board(view, progress) if leaderboard else []))
    rows = next(len(block.rows) for block in blocks if isinstance(block, Table))
    many, pictures = count > _SENTENCES, _pictures(view, format, rows)
    blocks[2:2] = pictures["first"]
    if rows < len(view.names):
        blocks += [Heading("Every algorithm"), _answer.overview(view, None), *pictures["effects"]]
    if _answer.many_groups(view) and (groups := _answer.breakdown(view, None)):
        blocks += [Heading("Every group"), groups]
    blocks += [
        *_opening(view),
        *_ranking(view),
        *pictures["ranks"],
        *pictures["critical-difference"],
    ]
    if leaderboard or (
        len(view.names) <= MOST_SHOWN and view.pairs.suite.scores.size <= _MOST_UNASKED
    ):
        blocks += _board(view, progress)
    leading = view.leading(_HIGHLIGHTS if many else count)
    shown = None if many else view.table.join(view.shifts(leading, progress))
    blocks += [*_pairs(view, shown, pictures["heatmap"]), *_prior(view, progress)]
    blocks += [
        Heading("Scores"),
        _scores(view, MOST_SHOWN),
        *pictures["profiles"],
        *pictures["scatter"],
    ]
    blocks += [Heading("Posteriors", figures_only=True), *pictures["posteriors"]]
    blocks += [Heading("Methods"), Paragraph(say.methods(view))]
    if many and (full or format != "latex"):
        blocks += [
            Heading("Every pair"),
            _pair_table(view, view.table),
            _size_table(view, view.table),
        ]
    varied = np.arange(count) if full and count <= MOST_FLIPS else leading
    blocks += _flip_table(view, view.table.iloc[varied].join(view.flips(varied, progress)))
    return Document(title, blocks, folded=True)
