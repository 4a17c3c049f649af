"""Read irace's scenario file, which is R code, as a list of settings."""

import os
import re
from typing import Any

from ..._base.words import listed
from .._space import lines, parse

_PATHS = {
    "parameterFile": "parameters",
    "configurationsFile": "configurations",
    "forbiddenFile": "forbidden",
    "trainInstancesDir": "instances_dir",
    "trainInstancesFile": "instances_file",
    "testInstancesDir": "test_instances_dir",
    "testInstancesFile": "test_instances_file",
    "targetRunner": "target_runner",
    "targetRunnerLauncher": "launcher",
    "execDir": "folder",
}
_NUMBERS: dict[str, tuple[str, Any]] = {
    "maxExperiments": ("budget", int),
    "maxTime": ("seconds", float),
    "boundMax": ("bound_max", float),
    "boundPar": ("bound_par", float),
    "boundDigits": ("bound_digits", int),
    "targetRunnerTimeout": ("timeout", float),
    "parallel": ("jobs", int),
    "seed": ("seed", int),
    "digits": ("digits", int),
    "deterministic": ("deterministic", bool),
    "capping": ("capping", bool),
}
_UNSUPPORTED = (
    "targetEvaluator aclib batchmode repairConfiguration scenarioFile targetRunnerParallel"
)
_UNSUPPORTED += " parameters instances testInstances initConfigurations"
"""Without these, the runs would not be those that the scenario means."""
_UNSET = '""', "''", "NA", "NULL"


def _text(where: str, name: str, value: str) -> str:
    if not (found := re.fullmatch(r""""((?:[^"\\]|\\.)*)"|'([^']*)'""", value)):
        raise ValueError(f"{where} computes {name}, and R is not run. Write it as text in quotes.")
    return re.sub(r"\\(.)", r"\1", found[found.lastindex or 0])


def read_scenario(path: str, notes: list[str]) -> dict[str, Any]:
    """Return the fields of a request. As in irace, a path in the file starts at its folder."""
    found: dict[str, Any] = {"parameters": "parameters.txt", "target_runner": "target-runner"}
    unused = []
    for where, line in lines(path):
        if not (setting := re.fullmatch(r"([\w.]+)\s*(?:=|<-)\s*(.+?)\s*;?", line)):
            raise ValueError(f"{where} is no setting, and R is not run. Write name = value.")
        name, value = setting.groups()
        if value in _UNSET or (value in ("0", "FALSE") and name not in ("seed", "capping")):
            continue
        if name in _UNSUPPORTED.split():
            raise ValueError(f"{where} sets {name}, which is not supported. Do without it.")
        if name in _PATHS:
            own = os.path.expanduser(_text(where, name, value))
            on_the_path = name == "targetRunnerLauncher" and os.sep not in own
            whole = os.path.abspath(os.path.join(os.path.dirname(path), own))
            found[_PATHS[name]] = own if on_the_path else whole
        elif name == "targetCmdline":
            found["command_line"] = _text(where, name, value)
        elif name in _NUMBERS:
            number = parse(value.strip("\"'"), where, ()).value({})[0]
            found[_NUMBERS[name][0]] = _NUMBERS[name][1](number)
        else:
            unused.append(name)
    if unused:
        notes.append(f"These settings of {path} are not used: {listed(unused, len(unused))}.")
    if (factor := found.pop("bound_par", None)) and "bound_max" in found:
        found["penalty"] = factor * found["bound_max"]
    return found
