"""Tune a program: from a request to its space, its instances, and the words that start a run."""

import os
import re
import shlex
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..._base.aliases import Array
from ..._base.progress import Progress
from ..._base.words import listed, option
from ...report._files import check_file
from .._race import AllFailedError, Evaluator, Failed, Terms
from .._space import Space, as_text, read_configurations, read_parameters, switches, value_of
from .._tune import Plan, TuneResult, run_plan
from . import _irace
from ._entries import check_program, irace_instances, listed_instances
from ._lists import Item
from ._processes import Launcher
from ._request import TuneRequest
from ._scenario import read_scenario
from ._scoring import Scorer, check_runs
from ._template import Template

_OURS = {"seed", "number", "cutoff", "switches", "configuration"}
_IRACES = {"configurationID": "configuration", "instanceID": "number", "instance": "instance..."}
_IRACES |= {"bound": "bound...", "targetRunnerArgs": "switches..."}


def _for_irace(request: TuneRequest) -> tuple[Template, list[Item], list[Item]]:
    """Return the runner's command, and the instances to search and to test on."""
    if request.commands:
        raise ValueError(f"Give a command or {option('target_runner')}, and not both.")
    if request.folder and not os.path.isdir(request.folder):
        raise ValueError(f"The scenario's execDir, {request.folder}, does not exist. Make it.")
    runner = shlex.quote(os.path.abspath(request.target_runner or ""))
    line = _irace.TEMPLATE
    if request.command_line:
        line = re.sub(
            r"\{(\w+)\}", lambda m: f"{{{_IRACES.get(m[1], m[1])}}}", request.command_line
        )
    elif request.launcher:
        line = f"{{targetRunner}} {line}"
    start = shlex.quote(request.launcher) if request.launcher else runner
    template = Template(f"{start} {line.replace('{targetRunner}', runner)}", escapes=False)
    places = request.test_instances_file, request.test_instances_dir
    return template, irace_instances(request), _irace.instances(*places) if any(places) else []


def _for_command(request: TuneRequest, space: Space) -> tuple[Template, list[Item], list[Item]]:
    if len(request.commands) != 1:
        raise ValueError(
            f"Give one command in quotes, or {option('scenario')}, or {option('target_runner')}."
        )
    template = Template(request.commands[0])
    instances = listed_instances(request, template.names) or [Item("every run", {})]
    columns = set(instances[0].values)
    if not (columns | {"seed"}) & template.names or (columns and not columns & template.names):
        raise ValueError("The command needs {instance} and some instances, or else {seed}.")
    if clash := sorted(template.names & set(space.names) & (_OURS | columns)):
        raise ValueError(f"{{{clash[0]}}} has a meaning of its own. Rename that parameter.")
    for own in space.dimensions:
        if own.when and own.name in template.names:
            raise ValueError(f"{own.name} may be inactive. Pass it through {{switches...}}.")
    if "switches" not in template.names and (
        lost := [n for n in space.names if n not in template.names]
    ):
        raise ValueError(
            f"The command does not use {listed(lost)}. Put {{switches...}} or {{{lost[0]}}} in it."
        )
    template.check({*_OURS, *columns, *space.names})
    choices = [
        {own.name: as_text(value), "switches": own.switch + as_text(value)}
        for own in space.dimensions
        for value in own.choices or (0,)
    ]
    template.admit([*choices, *(item.values for item in instances)])
    return template, instances, []


def _starts(
    request: TuneRequest, space: Space, notes: list[str]
) -> tuple[Array | None, list[Array]]:
    """Return the default, which is else the first starting configuration, and the others."""
    rows = (
        read_configurations(request.configurations, space, notes) if request.configurations else []
    )
    if not request.default:
        notes += [f"The default is the first of {request.configurations}."] if rows else []
        return rows[0] if rows else None, rows[1:]
    known, given = dict(zip(space.names, space.dimensions, strict=True)), {}
    for name, equals, text in (own.partition("=") for own in request.default):
        if not equals:
            raise ValueError(f"{option('default')} takes NAME=VALUE, not {name!r}.")
        given[name] = (
            value_of(known[name], text, option("default"), notes) if name in known else text
        )
    return space.row(given, option("default"), notes), rows


class _Program:
    """Runs one configuration on one instance. With a `limit`, its scores are times."""

    def __init__(self, request: TuneRequest, space: Space, template: Template) -> None:
        self.request, self.space, self.template = request, space, template
        timed = request.score in ("time", "cpu")
        check_runs(request, timed)
        self.scorer = Scorer(replace(request, bound_max=None), timed)
        self.launcher = Launcher(request.timeout, timed, request.folder)
        self.limit = request.timeout if timed or "cutoff" in template.names else None
        if "cutoff" in template.names and not request.timeout:
            raise ValueError(f"{{cutoff}} needs a {option('timeout')}.")
        if request.target_runner and not timed:
            capping = bool(request.seconds) if request.capping is None else request.capping
            self.limit = request.bound_max if capping or request.penalty else None

    def words(self, configuration: Mapping[str, Any], values: Mapping[str, str]) -> list[str]:
        text = switches(self.space, configuration)
        own = {name: as_text(value) for name, value in configuration.items()}
        own |= {"switches": text, "configuration": str(zlib.crc32(text.encode()) // 2)}
        return self.template.fill(own | dict(values))

    def __call__(
        self, configuration: Any, instance: Mapping[str, str], seed: int = 0, cutoff: float = 0.0
    ) -> Any:
        request, timed = self.request, self.scorer.timed
        bound = as_text(cutoff or request.bound_max or "")
        values = {"seed": str(seed or instance["number"]), "cutoff": bound, "bound": bound}
        run = self.launcher.run(
            self.words(configuration, values | dict(instance)), None, cutoff * timed
        )
        if run.status is None and cutoff:
            return cutoff, run.seconds
        if isinstance(score := self.scorer.score(run), str):
            return Failed(score), run.seconds
        if not request.target_runner or timed:
            return score, score if self.limit else run.seconds
        seconds = _irace.numbers(run.output)[1]
        reached = seconds is not None and 0 < cutoff <= seconds
        return max(score, cutoff) if reached else score, run.seconds if seconds is None else seconds


def tune_program(
    given: Mapping[str, Any], progress: Progress, outputs: Sequence[str]
) -> TuneResult:
    """Tune by these fields of a request, which overrule a scenario's. No output may be an input."""
    notes = list[str]()
    settings = read_scenario(given["scenario"], notes) if "scenario" in given else {}
    request = TuneRequest(**settings | dict(given))
    if not request.parameters:
        raise ValueError(f"Give the space, as irace's file of {option('parameters')}.")
    space = read_parameters(request.parameters, request.forbidden, request.digits)
    template, *lists = (
        _for_irace(request) if request.target_runner else _for_command(request, space)
    )
    default, start = _starts(request, space, notes)
    program, count = _Program(request, space, template), len(lists[0])
    check_program((template.fill({}) or [""])[0])
    every = [{"number": str(k)} | item.values for k, item in enumerate([*lists[0], *lists[1]], 1)]
    if default is None and every[count:]:
        notes.append("The test instances are not used, since there is no default to test against.")
    sources = [*request.files, request.scenario or "", *template.fill({})]
    for path in outputs:
        check_file(path, [*sources, *(value for own in every for value in own.values())])
    plan = Plan(
        space=space,
        instances=every[:count],
        test_instances=every[count:],
        default=default,
        start=start,
        terms=Terms.check(bool(request.greater_is_better), request.budget, request.penalty),
        seconds=request.seconds,
        timeout=program.limit,
        seeded="seed" in template.names and not request.deterministic,
        capped=bool(program.limit) and request.capping is not False,
        cap_step=10.0**-request.bound_digits if request.target_runner else 0.001,
        rope=float(request.rope or 0),
        risk=request.risk,
        seed=request.seed,
        notes=notes,
    )
    facts = {"commands": template.fill({}), "score": request.score, "limit": request.timeout}

    def text(configuration: dict[str, Any]) -> str:
        if request.target_runner or "switches" in template.names:
            return switches(space, configuration)
        return shlex.join(program.words(configuration, {}))

    with program.launcher.pool(request.jobs) as pool:
        try:
            evaluator = Evaluator("evaluate", program, pool, "record")
            return run_plan(plan, evaluator, request.journal, progress, facts, text)
        except AllFailedError as error:
            raise ValueError(error) from None
