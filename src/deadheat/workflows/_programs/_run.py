"""Run a whole race among programs."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ..._base.progress import Progress, silent
from ...report._files import check_file
from .._race import AllFailedError, Contest, Evaluator, Failed, drive, finish
from . import _scoring
from ._entries import entries_of
from ._gates import gates, with_gates
from ._processes import Launcher, Run
from ._report import ProgramsResult, timing_doubts
from ._request import Request

_WAVES = 4
"""The runs for each parallel job between two checks for a candidate that has failed."""


def race_programs(
    request: Request, progress: Progress = silent, outputs: Sequence[str] = ()
) -> ProgramsResult:
    """Check the request, run its programs until the race stops, and leave none running.

    `outputs` are the files that the caller will write, none of which may be an input.
    """
    scoring, entries, jobs = _scoring.check(request), entries_of(request), request.jobs
    names, runs = list(entries.candidates), list(entries.runs)
    scoring, launcher = with_gates(scoring, names), Launcher(request.timeout, scoring.timed)
    for path in outputs:
        check_file(path, chain(request.files, entries.words()))

    def launch(candidate: str, run: str) -> Run:
        prepare = entries.command(candidate, run, entries.prepare) if entries.prepare else None
        return launcher.run(entries.command(candidate, run), prepare)

    def evaluate(candidate: str, run: str) -> float | Failed:
        score = scoring.score(launch(candidate, run))
        return Failed(score) if isinstance(score, str) else score

    facts: dict[str, object] = {
        "commands": list(request.commands) or [request.target_runner],
        "instances_dir": request.instances_dir,
        "score": request.score or ("time" if scoring.timed else "output"),
        "relative": scoring.terms.relative,
        "timeout": request.timeout,
        "ok_status": sorted(request.ok_status),
        "bound_max": request.bound_max,
    }
    if request.prepare:
        facts["prepare"] = request.prepare
    terms = scoring.terms
    if terms.penalty is None or terms.rejections:
        terms = replace(terms, stride=1 if jobs == 1 else math.ceil(_WAVES * jobs / len(names)))
    contest = Contest(names, runs, scoring.rule, terms, request.journal, names, runs, facts)
    with contextlib.closing(contest), launcher.pool(jobs) as pool:
        for k in range(0 if contest.field.stopped else request.warmup * len(names)):
            progress("Warming up", k, request.warmup * len(names))
            pool.submit(launch, names[k % len(names)], runs[0]).result()
        evaluator = Evaluator("evaluate", evaluate, pool, "record")
        drive(contest, evaluator, jobs if request.lookahead else 0, progress)
    try:
        race = finish(contest)
    except AllFailedError as error:
        raise ValueError(error) from None
    if scoring.timing and not request.bounds:
        race = replace(race, warnings=race.warnings + timing_doubts(race, names))
    return ProgramsResult(
        race, names, runs, entries.notes, gates(contest.field, scoring, names), scoring
    )
