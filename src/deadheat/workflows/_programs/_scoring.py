"""How a program's run is scored, and by which rule such scores race."""

import math
import re
from dataclasses import dataclass

from ..._base.words import option, percent
from ..._inputs import options
from .._race import Rule, Settings, Terms, TimingRule, choose_rule
from . import _irace
from ._processes import Run
from ._request import Request

_TIMING_ROPE = "2%"
_COLOUR = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_NUMBER = re.compile(
    r"(?<![\w.])[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?|(?:nan|inf|infinity|na)\b)", re.I
)
_COMPOUND = re.compile(r"\d,(?:\d+(?:e[-+]?\d+)?|\d{3}\.\d*)$|\d[:/'’\u202f\xa0][\d.]+$", re.I)


def last_number(output: str) -> float:
    """Return the last number that is no part of a word. Raise if it could be read in two ways."""
    text = _COLOUR.sub("", output).replace("−", "-")
    found = list(_NUMBER.finditer(text))
    if not found:
        raise ValueError(f"printed no number: {text.strip()[-200:]!r}")
    last = found[-1]
    before, after = text[max(last.start() - 2, 0) : last.end()], text[last.end() : last.end() + 2]
    if _COMPOUND.search(before) or re.match(r"\.\d|x[\da-f]", after, re.I):
        word = (
            text[: last.start()].rpartition(" ")[2].rpartition("\n")[2]
            + text[last.start() :].split()[0]
        )
        raise ValueError(f"printed {word[-40:]} last, which is not one plain number such as 1234.5")
    return float("nan" if last[0].lower().endswith("na") else last[0].lower().replace("d", "e"))


@dataclass(frozen=True)
class Scoring:
    """The checked request. `timing` is a race of bare commands on their run times."""

    request: Request
    timed: bool
    timing: bool
    rope: str
    rule: Rule
    terms: Terms

    def score(self, run: Run) -> float | str:
        """Return a run's score, or the cause of its failure."""
        request = self.request
        if run.status is None:
            return f"timed out after {request.timeout:g} s"
        if run.status not in request.ok_status:
            said = (run.errors.strip() or run.output.strip()).rpartition("\n")[2][-200:]
            ending = f"status {run.status}" if run.status >= 0 else f"signal {-run.status}"
            return f"ended with {ending}: {said}" if said else f"ended with {ending}"
        try:
            read = _irace.cost if request.target_runner else last_number
            score = run.seconds if self.timed else read(run.output)
        except ValueError as error:
            return str(error)
        if not math.isfinite(score):
            return f"printed {score}"
        bound = request.bound_max
        if bound is not None and request.penalty is not None and not self.timed and score >= bound:
            return f"reached the bound of {bound:g}"
        return score


def check(request: Request) -> Scoring:
    """Check the request, and fill in the defaults that depend on one another."""
    timed = (request.score or ("time" if request.only_commands else "output")) == "time"
    timing = timed and request.only_commands
    if request.timeout is not None:
        options.between(option("timeout"), request.timeout, 0, 1e9)
    if request.greater_is_better is None and not (timed or request.target_runner):
        raise ValueError(
            "The score is the last number printed. Say which way is better, with "
            f"{option('greater_is_better', False)} "
            f"or {option('greater_is_better', True)}; or pass {option('score', 'time')}."
        )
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
    flags = {"relative": relative, "shuffled": timed}
    terms = Terms.check(
        bool(request.greater_is_better), request.budget, request.penalty, request.max_time, **flags
    )
    shown = percent(rope) if relative else f"{rope:g} s" if timed else f"{rope:g}"
    return Scoring(request, timed, timing, shown, rule, terms)
