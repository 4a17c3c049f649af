"""`deadheat screen`: from a table of observations to the columns that a target depends on."""

import argparse

from . import _output
from ._reading import FILE_FLAGS

_REPEATED = {
    "exclude": ("COLUMN", "leave out this column"),
    "categorical": ("COLUMN", "the numbers in this column are codes without an order"),
}
_TESTING = "fdr", "rope", "target_type", "workers"


def register(commands: _output.Commands) -> argparse.ArgumentParser:
    """Add the command's parser."""
    parser = commands.add_parser(
        "screen",
        help="find the columns that a target depends on",
        description="Test every column of a table against a target, and select those that depend "
        "on it at a false discovery rate. The file has a header, and one row an observation.",
        usage="deadheat screen FILE --target COLUMN [options]",
        epilog="Exit status: 0, or 2 for bad input.",
    )
    parser.add_argument("file", metavar="FILE", help="CSV, Excel, Parquet, ARFF or JSON, or -")
    add = parser.add_argument_group("testing").add_argument
    add("--target", required=True, metavar="COLUMN", help="the column to be explained")
    add("--fdr", type=float, default=0.05, help="the false discovery rate (default: 0.05)")
    add("--rope", type=float, default=0.1, help="the effect that does not matter (default: 0.1)")
    add(
        "--given",
        action="append",
        default=[],
        metavar="COLUMN",
        help="test what the others add to this column; may be repeated",
    )
    add(
        "--groups",
        metavar="COLUMN",
        help="rows with one value here belong together, as a patient's",
    )
    add(
        "--target-type",
        choices=("auto", "numeric", "classes"),
        default="auto",
        help="auto takes text, and up to 20 distinct whole numbers, for classes",
    )
    add("--workers", type=int, metavar="N", help="the most threads to use (default: every core)")
    _output.add_reading_flags(parser, FILE_FLAGS, _REPEATED)
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON in place of text")
    add(
        "--report",
        action="append",
        default=[],
        metavar="FILE",
        help="also write a report: .md, .tex, .html, .txt, or .csv with every column; may be "
        "repeated",
    )
    return parser


def run(arguments: argparse.Namespace) -> int:
    """Read, screen, write the reports and print."""
    from ..report import _files
    from ..report._reported import document
    from ..tables import _read_observations
    from ..workflows._screen import screen_features

    for path in arguments.report:
        _files.check_destination(path, [arguments.file])
    keys = "target", "given", "groups", *FILE_FLAGS, *_REPEATED
    reading = {key: getattr(arguments, key) for key in keys}
    settings = {key: getattr(arguments, key) for key in _TESTING}
    with _output.progress() as progress:
        progress("Reading", 0, 0)
        features, target, given, groups, notes = _read_observations(arguments.file, **reading)
        progress("Screening", 0, 0)
        result = screen_features(features, target, given=given, groups=groups, **settings)
        shown = document(result, "text", notes=notes)
        for path in arguments.report:
            _files.save(shown, path)
    if arguments.json:
        _output.print_json({**result.to_dict(), "notes": [*notes, *result.notes]})
    else:
        _output.print_document(shown)
    return 0
