"""The result and the report of a race among programs, whose candidates are their names."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._base.words import counted, listed, option
from ...report._document import Block, Bullets, Cell, Document, Figure, Heading, Paragraph, Table
from ...report._reported import Printed
from .._race import RaceResult, mean
from ._scoring import Scoring

_MOST_ROWS, _MOST_FAILURES = 50, 10
_DISCORD = 1.25
"""A ratio of mean times that is this far from the median ratio tells another story."""
_ENDS = {
    "instances": "the runs were used up",
    "budget": "the budget was spent",
    "time": "the time was up",
    "limit": "the race reached its limit of size",
}


def _winner(result: RaceResult) -> str | None:
    """Return the only survivor, if there is just one."""
    return result.best if len(result.survivors) == 1 else None


def _summary(result: RaceResult, scoring: Scoring) -> str:
    """Say what the race found."""
    kept, best, rope = listed(map(repr, result.survivors), 5), repr(result.best), scoring.rope
    beaten = [drop for drop in result.history if drop.reason != "failed"]
    if _winner(result) is None:
        if result.stopped == "equivalent":
            return f"{kept} are equivalent" + (
                f" within {rope}." if scoring.rule.settings.rope else "."
            )
        return f"It is undecided among {kept}: {_ENDS[result.stopped]}. {best} leads."
    if not beaten:
        return f"Only {best} is left, because every other candidate failed."
    others = "other candidate" + " that did not fail" * (len(beaten) < len(result.history))
    if not scoring.timing:
        by = f" by more than {rope}" if scoring.rule.settings.rope else ""
        return f"{best} wins: no {others} is better{by}."
    ratio, nearest = min((_ratio(result, drop.index), drop.candidate) for drop in beaten)
    return (
        f"{best} is faster than every {others}, by more than {rope}. {nearest!r} typically takes "
        f"{ratio:.3g} times as long."
    )


def _ratio(result: RaceResult, row: int) -> float:
    """Return the median ratio of a row's scores to the best's, on the runs that they share."""
    ratios = result.scores[row] / result.scores[result.best_index]
    return float(np.nanmedian(ratios)) if np.isfinite(ratios).any() else np.nan


def timing_doubts(result: RaceResult, names: Sequence[str]) -> tuple[str, ...]:
    """Warn where the mean times tell another story than the typical ones, which were raced."""
    failed = {drop.index for drop in result.history if drop.reason == "failed"}
    doubts, best = [], result.scores[result.best_index]
    for row in sorted(set(range(len(names))) - failed):
        shared = ~np.isnan(result.scores[row] + best)
        overall, typical = (
            result.scores[row, shared].sum() / best[shared].sum(),
            _ratio(result, row),
        )
        apart = abs(np.log(overall / typical)) > np.log(_DISCORD)
        if apart and (names[row] in result.survivors or overall < 1):
            doubts.append(
                f"{names[row]!r} typically takes {typical:.3g} times as long as {result.best!r}, "
                f"but {overall:.3g} times on average, because of rare slow runs. To race the mean "
                f"time, pass {option('timeout')} and {option('bounds')}."
            )
    return tuple(doubts)


def _standings(result: RaceResult, names: Sequence[str], scoring: Scoring) -> Table:
    timed, ratios = scoring.timed, scoring.timed or scoring.terms.relative
    positions, failed = (
        {n: k for k, n in enumerate(names)},
        Counter(f.candidate for f in result.failures),
    )
    fates = dict.fromkeys(result.survivors, "survivor")
    fates |= {drop.candidate: drop.reason for drop in reversed(result.history)}
    rows: list[list[Cell]] = []
    for name, fate in fates.items():
        scores = result.scores[positions[name]]
        scores = scores[~np.isnan(scores)]
        middle = [float(mean(scores)), float(np.median(scores))] if len(scores) else [None] * 2
        ratio = [_ratio(result, positions[name])] if ratios else []
        rows.append([name, fate, len(scores), failed[name], *middle, *ratio])
    unit = " (s)" * timed
    header = ["candidate", "status", "scores", "failures", f"mean{unit}", f"median{unit}"]
    caption = "Means over different runs do not compare."
    if ratios:
        caption += " The ratio does: it is the median ratio to the first row on shared runs."
    return Table(header + ["ratio"] * ratios, rows, {"ratio": ".3f"}, caption)


def _guarantee(result: RaceResult, bounds: tuple[float, float] | None) -> str:
    if result.guarantee == "measured":
        return f"was measured in simulations; {option('bounds')} gives a rule with a proof"
    if bounds is None:
        return "is proven where differences are symmetric"
    return f"is proven for scores within the bounds, {bounds[0]:g} to {bounds[1]:g}"


def _lay_out(
    result: RaceResult,
    scoring: Scoring,
    names: Sequence[str],
    runs: Sequence[str],
    notes: Sequence[str],
) -> Document:
    """Lay out the result, given the names of the candidates and of the runs."""
    settings, table = scoring.rule.settings, _standings(result, names, scoring)
    risked = "a false verdict" if scoring.timing else "losing a candidate that beats all the others"
    possible = counted(len(names) * len(runs), "possible run")
    used = f"The race used {result.evaluations:,} of {possible}"
    if result.extra_evaluations:
        used += f", and started {result.extra_evaluations:,} more"
    facts = [
        f"{used}. {'Higher' if scoring.terms.sign > 0 else 'Lower'} is better.",
        f"The risk of {risked}, {settings.risk:g}, {_guarantee(result, settings.bounds)}.",
        *notes,
    ]
    if len(names) > _MOST_ROWS:
        facts.append(f"The table shows the first {_MOST_ROWS}. A .csv report or --json has all.")
    blocks: list[Block] = [
        Paragraph(_summary(result, scoring)),
        *(Paragraph(text, warning=True) for text in result.warnings),
        Table(table.header, table.rows[:_MOST_ROWS], table.formats, table.caption),
        Bullets(facts),
        Figure(result.plot, "Each candidate's running mean, up to its exit."),
    ]
    if result.failures:
        penalty, first = scoring.terms.penalty, result.failures[:_MOST_FAILURES]
        effect = "removes its candidate" if penalty is None else f"is scored as {penalty:g}"
        caption = f"The first {len(first)} of {len(result.failures):,}. A failure {effect}."
        rows = [[failure.candidate, runs[failure.instance], failure.cause] for failure in first]
        blocks += [Heading("Failures"), Table(["candidate", "run", "cause"], rows, caption=caption)]
    return Document("Race", blocks, table)


@dataclass(frozen=True, eq=False, repr=False)
class ProgramsResult(Printed):
    """A race among programs, with the names of its candidates and runs, and notes on its input."""

    race: RaceResult
    candidates: list[str]
    runs: list[str]
    notes: list[str]
    _scoring: Scoring

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict, the race and what it was run on, ready for `json.dumps`."""
        return {
            "summary": _summary(self.race, self._scoring),
            "winner": _winner(self.race),
            **self.race.to_dict(),
            "candidates": self.candidates,
            "instances": self.runs[: self.race.scores.shape[1]],
            "seed": self._scoring.request.seed,
            "notes": self.notes,
        }

    def _document(self, format: str) -> Document:
        return _lay_out(self.race, self._scoring, self.candidates, self.runs, self.notes)

    def _inputs(self) -> Iterable[str]:
        return self._scoring.request.inputs
