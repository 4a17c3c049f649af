"""Run a whole race among programs."""

from dataclasses import replace

from ..._base.progress import Progress, silent
from ..._base.words import option
from ..._inputs import options
from .._race import AllFailedError, Contest, Evaluator, Failed, drive, finish
from . import _scoring
from ._entries import entries_of
from ._processes import Launcher
from ._report import ProgramsResult, timing_doubts
from ._request import Request


def race_programs(request: Request, progress: Progress = silent) -> ProgramsResult:
    """Check the request, run its programs until the race stops, and leave none running."""
    scoring, entries = _scoring.check(request), entries_of(request)
    jobs = options.whole(option("jobs"), request.jobs, 1, 4096)
    launcher = Launcher(request.timeout, keeps_output=not scoring.timed)

    def evaluate(candidate: str, run: str) -> float | Failed:
        score = scoring.score(launcher.run(entries.command(candidate, run)))
        return Failed(score) if isinstance(score, str) else score

    names, runs = list(entries.candidates), list(entries.runs)
    facts: dict[str, object] = {
        "commands": list(request.commands) or [request.target_runner],
        "instances_dir": request.instances_dir,
        "score": "time" if scoring.timed else "output",
        "relative": scoring.terms.relative,
        "timeout": request.timeout,
        "ok_status": sorted(request.ok_status),
        "bound_max": request.bound_max,
    }
    contest = Contest(names, runs, scoring.rule, scoring.terms, request.journal, names, runs, facts)
    with launcher.pool(jobs) as pool:
        evaluator = Evaluator("evaluate", evaluate, pool, "record")
        drive(contest, evaluator, jobs if request.lookahead else 0, progress)
    try:
        race = finish(contest)
    except AllFailedError as error:
        raise ValueError(error) from None
    if scoring.timing and not request.bounds:
        race = replace(race, warnings=race.warnings + timing_doubts(race, names))
    return ProgramsResult(race, names, runs, entries.notes, scoring)
