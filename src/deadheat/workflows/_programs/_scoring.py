"""How a program's run is scored, and by which rule such scores race."""

import math
import re
import sys
from dataclasses import dataclass, field

from ..._base.words import option, percent
from ..._inputs import options
from .._race import Rule, Settings, Terms, TimingRule, TroubleError, choose_rule
from . import _irace
from ._numbers import Reader
from ._processes import Run
from ._request import Request

_TIMING_ROPE = "2%"
_MACHINE = re.compile("No space left on device|Disk quota exceeded|Too many open files in system")
_CRLF = re.compile(r"\r(?!\n|$)|\\r'")
_NOT_UNDERSTOOD = 2, 126, 127
"""The statuses of a shell that cannot follow its script."""


@dataclass(frozen=True)
class Scorer:
    """A request, and whether its runs are scored by their time."""

    request: Request
    timed: bool
    _read: Reader = field(default_factory=Reader, kw_only=True)

    def score(self, run: Run) -> float | str:
        """Return a run's score, or the cause of its failure."""
        request = self.request
        if run.status is None:
            return f"timed out after {request.timeout:g} s"
        if run.status not in request.ok_status:
            if short := _MACHINE.search(run.errors):
                raise TroubleError(
                    f"A run failed with {short[0]!r}, so no score was recorded. Make room, and "
                    "start the race again."
                )
            said = (run.errors.strip() or run.output.strip()).rpartition("\n")[2][-200:]
            ending = f"status {run.status}" if run.status >= 0 else f"signal {-run.status}"
            if run.status in _NOT_UNDERSTOOD and _CRLF.search(run.errors):
                said = "a script seems to have CRLF line ends; save it with LF"
            return f"ended with {ending}: {said}" if said else f"ended with {ending}"
        try:
            seconds = max(run.cpu_seconds, 1e-6) if request.score == "cpu" else run.seconds
            if self.timed:
                score = seconds
            elif request.target_runner:
                score = _irace.numbers(run.output)[0]
            else:
                score = self._read(run.output)
        except ValueError as error:
            return str(error)
        if not math.isfinite(score):
            return f"printed {score}"
        bound = request.bound_max
        if bound is not None and request.penalty is not None and not self.timed and score >= bound:
            return f"reached the bound of {bound:g}"
        return score


@dataclass(frozen=True)
class Scoring(Scorer):
    """The checked request of a race. `timing` is a race of bare commands on their run times."""

    timing: bool
    rope: str
    rule: Rule
    terms: Terms
    baseline: int | None = None


def check_runs(request: Request, timed: bool) -> None:
    """Check how the programs are to be run and scored."""
    if request.score == "cpu" and sys.platform == "win32":
        raise ValueError(f"Windows does not tell the CPU time. Pass {option('score', 'time')}.")
    options.whole(option("warmup"), request.warmup, 0, 10**6)
    options.whole(option("jobs"), request.jobs, 1, 4096)
    if request.timeout is not None:
        options.between(option("timeout"), request.timeout, 0, 1e9)
    if request.greater_is_better is None and not (timed or request.target_runner):
        raise ValueError(
            "The score is the last number printed. Say which way is better, with "
            f"{option('greater_is_better', False)} "
            f"or {option('greater_is_better', True)}; or pass {option('score', 'time')}."
        )


def check(request: Request) -> Scoring:
    """Check the request, and fill in the defaults that depend on one another."""
    timed = (request.score or ("time" if request.only_commands else "output")) != "output"
    check_runs(request, timed)
    # Typical times would overlook the failures that a penalty is there to count.
    timing = timed and request.only_commands and (request.penalty is None or bool(request.bounds))
    timing = timing and not (request.bounds and request.guarantee == "measured")
    if timing and (request.lookahead or request.greater_is_better):
        raise ValueError(
            f"Commands are timed without {option('lookahead')} and "
            f"{option('greater_is_better', True)}."
        )
    default = _TIMING_ROPE if timing and not request.bounds else 0.0
    rope, relative = options.rope(default if request.rope is None else request.rope)
    bounds = request.bounds
    if relative and bounds:
        raise ValueError(
            f"{option('bounds')} needs a {option('rope')} in the scores' unit, not in percent."
        )
    if (
        timed
        and request.score != "cpu"
        and not (bounds or relative or timing)
        and request.timeout
        and request.penalty is not None
    ):
        bounds = 0, max(request.timeout, request.penalty)
    settings = Settings.check(
        math.log1p(rope) if relative else rope, request.risk, bounds, rng=request.seed
    )
    if timing and request.guarantee == "measured":
        raise ValueError(
            f"Commands are timed by the proven rule. Leave out {option('guarantee', 'measured')}."
        )
    rule = TimingRule(settings) if timing else choose_rule(settings, request.guarantee)
    rejections = _irace.REJECTIONS if request.target_runner else ()
    flags = {"relative": relative, "shuffled": True, "rejections": rejections}
    terms = Terms.check(
        bool(request.greater_is_better), request.budget, request.penalty, request.max_time, **flags
    )
    shown = percent(rope) if relative else f"{rope:g} s" if timed else f"{rope:g}"
    return Scoring(request, timed, timing, shown, rule, terms)
