"""`deadheat calibrate`: from a model's samples and the true ones to a verdict."""

import argparse
import itertools
import warnings
from typing import Any

from . import _output
from ._process import say
from ._reading import FILE_FLAGS

_REPEATED = {"exclude": ("COLUMN", "leave out this column, in either file")}
_TESTING = "levels", "rope", "alpha", "distance", "workers", "backend"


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
        help="combined also sees separate humps (default: rank, and combined with --outcomes)",
    )
    _output.add_reading_flags(parser, FILE_FLAGS, _REPEATED)
    _output.add_execution_flags(parser)
    _output.add_output_flags(parser)
    return parser


def _read(arguments: argparse.Namespace) -> tuple[list[Any], list[str]]:
    """Return the samples and the references, and what the user should know about the reading."""
    import pandas as pd

    from .._inputs.labels import match_labels
    from ..tables import _read_rows

    paths = arguments.samples, arguments.references
    options = {key: getattr(arguments, key) for key in (*FILE_FLAGS, *_REPEATED)}
    files = [_read_rows(path, **options) for path in paths]
    if arguments.outcomes:
        values = files[1].values
        if len(values) == 1 < values.shape[1]:
            files[1] = files[1]._replace(values=values.T, labels=None, counter=None, notes=())
        elif values.shape[1] > 1:
            raise ValueError(
                f"{paths[1]} has {values.shape[1]:,} columns of numbers, and --outcomes takes one. "
                "Leave the others out with --exclude COLUMN."
            )
    # One file may number its rows in order, and the other shuffle those numbers.
    for own, other in (0, 1), (1, 0):
        if (counter := files[own].counter) and set(counter) <= set(files[other].labels or ()):
            files[own] = files[own]._replace(labels=counter)
    notes = [f"{path}: {note}" for path, f in zip(paths, files, strict=True) for note in f.notes]
    if len(files[1].values) == 1 < len(files[0].values):
        notes.append(f"{paths[1]} has one row, which serves as the reference of every input.")
    elif (files[0].labels is None) != (files[1].labels is None):
        notes.append("Only one file labels its rows, so they are paired by position.")
    elif files[0].labels and files[1].labels:
        ours, theirs = pd.Index(files[0].labels), pd.Index(files[1].labels)
        match_labels(paths[0], ours, paths[1], theirs, "or give both files the same rows in order")
    tables = [
        f.values if f.labels is None else pd.DataFrame(f.values, pd.Index(f.labels), copy=False)
        for f in files
    ]
    return tables, notes


def _features(arguments: argparse.Namespace, predictions: Any, notes: list[str]) -> Any:
    """Read the features. A column that holds the predictions' labels pairs the rows."""
    from ..tables import _read_columns

    options = {key: getattr(arguments, key) for key in (*FILE_FLAGS, *_REPEATED)}
    table, own = _read_columns(arguments.features, **options)
    notes += [f"{arguments.features}: {note}" for note in own]
    labels = set(getattr(predictions, "index", ()))
    for k in range(table.shape[1] if labels else 0):
        cells = (f"{v:.15g}" if isinstance(v, float) else v for v in table.iloc[:, k])
        names = list(itertools.takewhile(labels.__contains__, cells))
        if len(names) == len(table) and set(names) == labels:
            return table.iloc[:, [i for i in range(table.shape[1]) if i != k]].set_axis(names)
    notes += [
        f"{arguments.features} has no column of the inputs' labels, so it is paired by position."
    ] * bool(labels)
    return table.to_dict("list") if labels else table


def _test(arguments: argparse.Namespace, tables: list[Any], notes: list[str]) -> Any:
    from ..workflows._calibrate import calibrate, calibrate_outcomes

    settings = {key: value for key in _TESTING if (value := getattr(arguments, key)) is not None}
    settings |= {"nan_policy": "omit", "rng": arguments.seed}
    if arguments.outcomes:
        features = arguments.features and _features(arguments, tables[0], notes)
        return calibrate_outcomes(tables[0], tables[1], features=features, **settings)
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

    if arguments.features and not arguments.outcomes:
        raise ValueError("--features is for --outcomes. References are tested input by input.")
    paths = [*filter(None, (arguments.samples, arguments.references, arguments.features))]
    formats = {path: _files.check_destination(path, paths) for path in arguments.report}
    with _output.progress() as progress, warnings.catch_warnings(record=True) as doubts:
        warnings.filterwarnings("always", category=UserWarning, module="deadheat")
        progress("Reading", 0, 0)
        tables, notes = _read(arguments)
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
