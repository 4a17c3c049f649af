"""`deadheat read`: show how result files are understood, and write them as one clean table."""

import argparse
from collections import defaultdict
from typing import TYPE_CHECKING, Any

from .._base.words import counted, listed
from ..report._document import Block, Bullets, Document, Heading, Paragraph, Table
from . import _output, _reading

if TYPE_CHECKING:
    from ..tables import Results

_NOUNS = {"algorithm": "algorithm", "dataset": "data set", "run": "run", "fold": "fold"}


def register(commands: _output.Commands) -> argparse.ArgumentParser:
    """Add the command's parser."""
    parser = commands.add_parser(
        "read",
        help="show how result files are read, and write them as one clean table",
        description="Show the role of each column, the algorithms, the data sets and the "
        "direction, as `deadheat compare` would take them.",
        usage="deadheat read FILE [FILE ...] [options]",
        epilog="Exit status: 0, or 2 for bad input.",
    )
    _reading.add_flags(parser)
    _reading.add_direction_flags(parser.add_argument_group("direction"))
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print JSON in place of text")
    add("-o", "--output", metavar="FILE", help="write the scores as a long CSV table")
    return parser


def run(arguments: argparse.Namespace) -> int:
    """Read, write the table, and print."""
    from ..report import _files
    from ..tables import _directions, _written

    if arguments.output and _files.check_destination(arguments.output, arguments.files) != "csv":
        raise ValueError(f"The table is written as CSV, so end {arguments.output} in .csv.")

    def read() -> tuple["Results", Any]:
        with _output.progress() as progress:
            progress("Reading", 0, 0)
            results = _reading.read(arguments)
        datasets, flags = results.scores["dataset"].unique(), _reading.given(arguments)
        return results, _directions(results, datasets, arguments.greater_is_better, flags)

    results, (greater, direction, _) = _reading.asking(arguments, read)
    if arguments.output:
        table = _written(results, greater)
        rows = Table(table.columns.tolist(), table.to_numpy(object).tolist())
        _files.save(Document("Scores", [rows]), arguments.output)
    if arguments.json:
        _output.print_json({**results.to_dict(), "direction": direction})
    else:
        scores, roles = results.scores, defaultdict(list)
        count = counted(int(scores["score"].count()), "score")
        for each in results.columns:
            roles[each["role"]].append(each["column"])
        blocks: list[Block] = [
            Paragraph(f"{count}; layout: {results.layout}; {direction}."),
            Table(
                ["role", "columns"],
                [[role, listed(dict.fromkeys(own), 30)] for role, own in roles.items()],
            ),
        ]
        found = [(scores[key].unique(), noun) for key, noun in _NOUNS.items()]
        found.append((list(dict.fromkeys(results.metrics.values())), "metric"))
        blocks.append(
            Bullets(
                [f"{counted(len(own), noun)}: {listed(own, 20)}" for own, noun in found if any(own)]
            )
        )
        blocks += [Heading("Notes"), Bullets(results.notes)] if results.notes else []
        _output.print_document(Document(listed(results.sources, 4), blocks))
    return 0
