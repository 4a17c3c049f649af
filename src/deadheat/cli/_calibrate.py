"""`deadheat calibrate`: from a model's samples and the true ones to a verdict."""

import argparse
import warnings
from typing import Any

from . import _output
from ._process import say
from ._reading import FILE_FLAGS

_REPEATED = {"exclude": ("COLUMN", "leave out this column, in either file")}
_TESTING = "levels", "classes", "rope", "alpha", "distance", "workers", "backend"


def _levels(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be such as 0.1,0.5,0.9, not {text!r}") from None


def register(commands: _output.Commands) -> argparse.ArgumentParser:
    """Add the command's parser."""
    parser = commands.add_parser(
        "calibrate",
        help="test a probabilistic model against real outcomes or true distributions",
        description="Test whether a model's samples follow the true distribution at every input, "
        "or with --outcomes, whether they fit the one outcome that each input had. "
        "Both files have one row an input. Rows pair by label if both files have labels, and "
        "otherwise by position.",
        usage="deadheat calibrate SAMPLES REFERENCES [options]",
        epilog="Exit status: 0 if the model passes, 1 if it is rejected, 2 for bad input. With "
        "--rope, 0 only if it is shown to be close enough.",
    )
    parser.add_argument("samples", metavar="SAMPLES", help="CSV or .npy: the model's draws")
    parser.add_argument(
        "references", metavar="REFERENCES", help="CSV or .npy: the true draws, or the outcomes"
    )
    add = parser.add_argument_group("testing").add_argument
    add("--outcomes", action="store_true", help="the second file has one outcome for each input")
    add(
        "--levels",
        type=_levels,
        metavar="A,B,...",
        help="the first file has quantiles at these levels",
    )
    add(
        "--classes",
        type=lambda text: [part.strip() for part in text.split(",")],
        metavar="A,B,...",
        help="with --outcomes: the first file has the probabilities of these classes",
    )
    add("--groups", metavar="COLUMN", help="the column of --features that names clusters or series")
    add(
        "--features", metavar="FILE", help="with --outcomes: named columns that describe the inputs"
    )
    add(
        "--rope",
        type=float,
        metavar="R",
        help="the error in coverage that does not matter, as 0.02",
    )
    add(
        "--shared-reference",
        action="store_true",
        help="the second file's one row serves every input",
    )
    add("--alpha", type=float, default=0.01, help="the pooled test's level (default: 0.01)")
    add(
        "--distance",
        choices=("rank", "gaps", "combined"),
        help="the distance between trees (default: combined)",
    )
    _output.add_reading_flags(parser, FILE_FLAGS, _REPEATED)
    _output.add_execution_flags(parser)
    _output.add_output_flags(parser)
    return parser


def _reading(arguments: argparse.Namespace) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in (*FILE_FLAGS, *_REPEATED)}


def _test(arguments: argparse.Namespace, tables: list[Any], notes: list[str]) -> Any:
    from ..tables import _read_features
    from ..workflows._calibrate import calibrate, calibrate_outcomes

    settings = {key: value for key in _TESTING if (value := getattr(arguments, key)) is not None}
    settings |= {"nan_policy": "omit", "rng": arguments.seed}
    if arguments.outcomes:
        features: Any = {}
        if arguments.features:
            labels = list(getattr(tables[0], "index", getattr(tables[1], "index", ())))
            features, own = _read_features(arguments.features, labels, **_reading(arguments))
            notes += [f"{arguments.features}: {note}" for note in own]
        if (name := arguments.groups) and name not in features:
            raise ValueError(f"--groups names {name!r}, which is no column of the --features file.")
        settings["groups"] = features.pop(name) if name else None
        settings["features"] = features if len(list(features)) else None
        return calibrate_outcomes(tables[0], tables[1], **settings)
    result = calibrate(
        tables[0], tables[1], shared_reference=arguments.shared_reference, **settings
    )
    paths = arguments.samples, arguments.references
    for path, table, n in zip(paths, tables, (result.n, result.n_reference), strict=True):
        if short := int((n[: len(table)] < table.shape[1]).sum()):
            notes.append(
                f"{path}: {short:,} of {len(table):,} rows have empty or NaN cells, and count as "
                "shorter rows."
            )
    return result


def run(arguments: argparse.Namespace) -> int:
    """Read, test, write the reports, print, and return 1 if the model is not good enough."""
    from ..report import _files
    from ..report._reported import document
    from ..tables import _read_pair

    for name in ("features", "groups", "classes") if not arguments.outcomes else ():
        if getattr(arguments, name):
            raise ValueError(f"--{name} is for --outcomes. References are tested input by input.")
    paths = [*filter(None, (arguments.samples, arguments.references, arguments.features))]
    formats = {path: _files.check_destination(path, paths) for path in arguments.report}
    with _output.progress() as progress, warnings.catch_warnings(record=True) as doubts:
        warnings.filterwarnings("always", category=UserWarning, module="deadheat")
        progress("Reading", 0, 0)
        tables, notes = _read_pair(
            paths[:2],
            arguments.outcomes,
            bool(arguments.levels),
            arguments.classes,
            **_reading(arguments),
        )
        progress("Testing", 0, 0)
        result = _test(arguments, tables, notes)
        every = *notes, f"Repeat this run with --seed {arguments.seed}."
        for path, format in formats.items():
            _files.save(document(result, format, notes=every), path)
    passed = result.passed if arguments.rope is None else result.decision() == "close enough"
    if not arguments.json:
        _output.print_document(document(result, "text", notes=every))
    else:
        _output.print_json({**result.to_dict(), "seed": arguments.seed, "notes": notes})
        if not passed:
            say(result.summary)
    for doubt in doubts:
        say(f"warning: {doubt.message}")
    return int(not passed)
