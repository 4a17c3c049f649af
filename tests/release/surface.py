"""Describe what programs can rely on: names, signatures, members, flags and the keys of JSON."""

import contextlib
import dataclasses
import importlib
import inspect
import io
import json
import re
import tempfile
from pathlib import Path

import numpy as np

from deadheat.cli import main

MODULES = ["", ".baycomp", ".causal", ".datasets", ".jit", ".optuna", ".sklearn", ".tables"]
COMMANDS = "", "compare", "read", "race", "screen", "calibrate"
ROOT = Path(__file__).resolve().parents[2]
SCORES = ROOT / "examples" / "scores.csv"
_TARGET = "--target", "left"


def _signature(function):
    parameters = inspect.signature(function).parameters.values()
    return [
        " ".join([p.kind.name.lower(), p.name, *[repr(p.default)] * (p.default is not p.empty)])
        for p in parameters
    ]


def _members(kind):
    """Return what deadheat itself gives a class, and not what it inherits from other libraries."""
    own = [base for base in kind.__mro__ if base.__module__.startswith("deadheat")]
    fields = [f.name for f in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    if hasattr(kind, "get_params"):  # An estimator keeps each argument as an attribute.
        fields = list(inspect.signature(kind).parameters)
    names = {*fields, *(name for base in own for name in vars(base))}
    found = {}
    for name in sorted(names):
        if not name.startswith(("_", "set_")):
            member = getattr(kind, name, None)
            found[name] = _signature(member) if inspect.isroutine(member) else []
    if not issubclass(kind, Exception) and not any(name.startswith("_") for name in fields):
        found["()"] = _signature(kind)
    return found


def names():
    """Map each public function, class and member to its parameters."""
    found = {}
    for module in (importlib.import_module(f"deadheat{name}") for name in MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            if inspect.isclass(value):
                found[path] = []
                found |= {f"{path}.{member}": each for member, each in _members(value).items()}
            elif not name.startswith("_"):
                found[path] = _signature(value) if inspect.isfunction(value) else []
    return found


def shown_in_the_manual(found):
    """Keep the names that the manual shows. A constructor counts if the manual calls it."""
    pages = ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb")
    manual = "\n".join(page.read_text("utf-8") for page in pages if page.name != "code.md")

    def shown(path):
        *_, owner, name = path.split(".")
        return re.search(rf"\b{owner}\(" if name == "()" else rf"[`.]{name}\b", manual)

    return {path: parameters for path, parameters in found.items() if shown(path)}


def printed_by(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        main([str(argument) for argument in arguments])
    return out.getvalue()


def flags():
    """Map each command to its flags, and to the words that those with choices take."""
    found = {}
    for command in COMMANDS:
        lines = re.findall(
            r"^  (-[\w-]+(?:, -[\w-]+)*)(?: \{(\S+)\})?", printed_by(*command.split(), "-h"), re.M
        )
        found[command] = [
            f"{flag} {choice}".strip()
            for spellings, choices in lines
            for flag in spellings.split(", ")
            for choice in choices.split(",")
        ]
    return found


def keys(data, path=""):
    """Return the path of every key in some JSON."""
    if isinstance(data, list):
        return set().union(*(keys(item, f"{path}[]") for item in data))
    if isinstance(data, dict):
        return set().union(*({f"{path}.{k}"} | keys(v, f"{path}.{k}") for k, v in data.items()))
    return set()


def json_keys():
    """Map each command to the keys that it prints."""
    more = [
        "--baseline",
        "knn",
        "--require-not-worse",
        "svm",
        "--leaderboard",
        "--plan",
        "svm",
        "knn",
    ]
    echo = "echo {candidate}", "--candidates", 1, 2, "--runs", 24, "--lower-is-better"
    printed = {
        "compare": printed_by("compare", SCORES, "--rope", 0.01, "--seed", 0, "--json", *more),
        "read": printed_by("read", SCORES, "--json"),
        "race": printed_by("race", *echo, "--json"),
        "screen": printed_by("screen", ROOT / "examples/customers.csv", *_TARGET, "--json"),
    }
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("samples.npy", "references.npy")]
        for file, width in zip(files, (16, 400), strict=True):
            np.save(file, np.random.default_rng(width).normal(size=(5, width)))
        printed["calibrate"] = printed_by("calibrate", *files, "--seed", 0, "--json")
    return {command: sorted(keys(json.loads(text))) for command, text in printed.items()}
