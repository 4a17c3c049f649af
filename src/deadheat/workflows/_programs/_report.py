"""The result and the report of a race among programs, whose candidates are their names."""

import functools
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..._base.aliases import Array
from ..._base.records import plain
from ..._base.words import counted, listed, option, percent
from ...report._document import Block, Bullets, Cell, Document, Figure, Heading, Paragraph, Table
from ...report._reported import Printed
from .._race import RaceResult, TimingRule, mean
from ._gates import Gate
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


def _summary(result: RaceResult, scoring: Scoring, gates: Sequence[Gate]) -> str:
    """Say what the race found."""
    if gates:
        return " ".join(gate.sentence for gate in gates)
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
        by += " in the geometric mean" if scoring.terms.relative else ""
        return f"{best} wins: no {others} is better{by}."
    ratio, nearest = min((_ratio(result, drop.index), drop.candidate) for drop in beaten)
    return (
        f"{best} is faster than every {others}, by more than {rope}. {nearest!r} typically takes "
        f"{ratio:.3g} times as long."
    )


def _ratios(result: RaceResult, row: int, baseline: int | None) -> Array:
    """Return a row's scores over the baseline's, or else the best's, on shared runs."""
    ratios: Array = (
        result.scores[row] / result.scores[result.best_index if baseline is None else baseline]
    )
    return ratios[~np.isnan(ratios)]


def _ratio(result: RaceResult, row: int, baseline: int | None = None) -> float:
    ratios = _ratios(result, row, baseline)
    return float(np.median(ratios)) if len(ratios) else np.nan


def _intervals(result: RaceResult, scoring: Scoring) -> list[tuple[float, float] | None]:
    """Return the interval of each timed command's ratio, or None if too few runs leave it open."""
    found: list[tuple[float, float] | None] = []
    reference = result.best_index if scoring.baseline is None else scoring.baseline
    for row in range(len(result.scores)) if isinstance(scoring.rule, TimingRule) else ():
        assert isinstance(scoring.rule, TimingRule)
        gaps = np.log(_ratios(result, row, reference))
        low, high = (
            scoring.rule.interval(gaps) if len(gaps) and row != reference else (np.nan, np.nan)
        )
        found.append((math.exp(low), math.exp(high)) if math.isfinite(high - low) else None)
    return found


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


def _standings(found: "ProgramsResult") -> Table:
    result, names, scoring = found.race, found.candidates, found._scoring
    geometric = scoring.terms.relative and not scoring.timing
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
        middle: list[Cell] = [None, None]
        if len(scores):
            middle = [float(mean(scores)), float(np.median(scores))]
        if geometric:
            middle.append(float(np.exp(np.log(scores).mean())) if len(scores) else None)
        if ratios:
            middle.append(_ratio(result, positions[name], scoring.baseline))
        if scoring.timing:
            middle.extend(found.intervals[positions[name]] or (None, None))
        rows.append([name, fate, len(scores), failed[name], *middle])
    unit = " (s)" if timed else ""
    header = ["candidate", "status", "scores", "failures", f"mean{unit}", f"median{unit}"]
    caption = "Means over different runs do not compare."
    if geometric:
        header.append(f"geometric mean{unit}")
    if ratios:
        header.append("ratio")
        reference = "the first row" if scoring.baseline is None else repr(names[scoring.baseline])
        caption += f" The ratio does: it is the median ratio to {reference} on shared runs."
    if scoring.timing:
        header += "from", "to"
        caption += f" Its {percent(1 - scoring.rule.settings.risk)} interval follows it."
    return Table(header, rows, dict.fromkeys(("ratio", "from", "to"), ".3f"), caption)


def _guarantee(result: RaceResult, bounds: tuple[float, float] | None) -> str:
    if result.guarantee == "measured":
        return "was measured in simulations, for typical scores"
    if result.guarantee == "range seen":
        return f"holds for the range of scores that was seen; {option('bounds')} gives a proof"
    if bounds is None:
        return "is proven where differences are symmetric"
    return f"is proven for scores within the bounds, {bounds[0]:g} to {bounds[1]:g}"


def _lay_out(found: "ProgramsResult") -> Document:
    result, scoring, names, runs = found.race, found._scoring, found.candidates, found.runs
    settings, table = scoring.rule.settings, _standings(found)
    risked = "a false verdict" if scoring.timing else "losing a candidate that beats all the others"
    possible = counted(len(names) * len(runs), "possible run")
    used = f"The race used {result.evaluations:,} of {possible}"
    if result.extra_evaluations:
        used += f", and started {result.extra_evaluations:,} more"
    facts = [
        f"{used}. {'Higher' if scoring.terms.sign > 0 else 'Lower'} is better.",
        f"The risk of {risked}, {settings.risk:g}, {_guarantee(result, settings.bounds)}.",
    ]
    if result.unseen_rate:
        facts.append(
            f"A kind of score that comes in under {result.unseen_rate:.1%} of the runs may have "
            "been overlooked."
        )
    if scoring.terms.relative and not scoring.timing:
        facts.append(
            "With a rope in percent, the race is about logarithms, and so about the geometric "
            "mean. Give the rope in the scores' unit to race the mean."
        )
    facts += found.notes
    if len(names) > _MOST_ROWS:
        facts.append(f"The table shows the first {_MOST_ROWS}. A .csv report or --json has all.")
    blocks: list[Block] = [
        Paragraph(_summary(result, scoring, found.gates)),
        *([Paragraph(result.advice)] if result.advice and not found.gates else []),
        *(Paragraph(text, warning=True) for text in result.warnings),
        Table(table.header, table.rows[:_MOST_ROWS], table.formats, table.caption),
        Bullets(facts),
        Figure(result.plot, "Each candidate's running mean, up to its exit."),
    ]
    if result.failures:
        penalty, first = scoring.terms.penalty, result.failures[:_MOST_FAILURES]
        effect = "removes its candidate" if penalty is None else f"is scored as {penalty:g}"
        if penalty is not None and scoring.terms.rejections:
            effect += ", but an infinite cost removes its candidate"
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
    gates: list[Gate]
    _scoring: Scoring

    @functools.cached_property
    def intervals(self) -> list[tuple[float, float] | None]:
        """Of the ratios, for timed commands."""
        return _intervals(self.race, self._scoring)

    def to_dict(self) -> dict[str, Any]:
        """Return the verdict, the race and what it was run on, ready for `json.dumps`."""
        return {
            "summary": _summary(self.race, self._scoring, self.gates),
            "winner": _winner(self.race),
            **self.race.to_dict(),
            "candidates": self.candidates,
            "instances": self.runs[: self.race.scores.shape[1]],
            "seed": self._scoring.request.seed,
            "notes": self.notes,
            "gates": [gate._asdict() for gate in self.gates],
            "ratios": [
                {
                    "candidate": name,
                    "ratio": plain(_ratio(self.race, row, self._scoring.baseline)),
                    "interval": ends,
                }
                for row, (name, ends) in enumerate(
                    zip(self.candidates, self.intervals, strict=False)
                )
            ],
        }

    def _document(self, format: str) -> Document:
        return _lay_out(self)

    def _inputs(self) -> Iterable[str]:
        return self._scoring.request.files
