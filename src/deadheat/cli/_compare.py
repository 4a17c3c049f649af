"""`deadheat compare`: from result files to verdicts."""

import argparse
import dataclasses
import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from .._base.extras import require
from .._base.progress import Progress
from .._base.words import listed
from ..report._document import Block, Document, Heading, Paragraph, Table
from . import _metrics, _output, _reading
from ._process import say

if TYPE_CHECKING:
    from ..workflows._compare import CompareResult, MetricsResult
    from ..workflows._plan import PlanResult

# Copied, to keep --help quick.
_TESTS = "signed-rank", "sign", "hierarchical", "correlated-t", "mean", "rank-sum"
_COMPARING = (
    "relative",
    "test",
    "rule",
    "simultaneous",
    "baseline",
    "only_datasets",
    "folds",
    "rho",
    "threshold",
    "draws",
    "workers",
    "backend",
)


def register(commands: _output.Commands) -> argparse.ArgumentParser:
    """Add the command's parser."""
    parser = commands.add_parser(
        "compare",
        help="compare algorithms from their result files",
        description="Say for each pair of algorithms whether one is better, or both are "
        "practically equivalent, or the scores cannot tell.",
        usage="deadheat compare FILE [FILE ...] --rope R [options]",
        epilog="Exit status: 0, 1 if a gate fails, 2 for bad input, 3 if a gate is inconclusive.",
    )
    group = parser.add_argument_group("comparing")
    add = group.add_argument
    add(
        "--rope",
        type=_metrics.rope,
        action="append",
        required=True,
        metavar="R",
        help="differences up to R do not matter; in the scores' unit, such as 0.01, or relative, "
        "such as 5%%; with several metrics, METRIC=R for each",
    )
    add(
        "--relative",
        action=argparse.BooleanOptionalAction,
        help="compare ratios, so that a rope of 0.05 is 5%%; or keep a rope that "
        "exceeds most scores",
    )
    add(
        "--missing",
        type=_metrics.missing,
        action="append",
        default=[],
        metavar="omit|worst|common|NUMBER",
        help="what a failed run scores (default: omit, and withhold verdicts that it could undo); "
        "common uses only what every algorithm has",
    )
    add(
        "--test",
        choices=_TESTS,
        help="default: signed-rank; mean for clusters or scores such as 0 and 1; for one data set, "
        "correlated-t on folds and rank-sum on unpaired runs",
    )
    add(
        "--rule",
        choices=("shift", "largest"),
        default="shift",
        help="judge the typical difference against the rope (default), or the largest of three "
        "shares as the published tests do",
    )
    add(
        "--simultaneous",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="let the winners hold together (default), or judge pair by pair",
    )
    _reading.add_direction_flags(group)
    add(
        "--direction",
        type=_metrics.direction,
        action="append",
        default=[],
        metavar="METRIC=higher|lower",
        help="which scores of one metric are better; may be repeated",
    )
    add(
        "--normalize",
        metavar="range|FILE",
        help="put each data set on a scale from 0 to 1: by its algorithms' range, or by a CSV file "
        "of data set, poor score, good score",
    )
    add("--baseline", metavar="NAME", help="compare each algorithm with this one only")
    add(
        "--require-not-worse",
        action="append",
        default=[],
        metavar="NAME",
        help="a gate: exit with 1 if NAME is shown to be worse than the baseline, and with 3 "
        "unless it is shown not to be; may be repeated",
    )
    add(
        "--each",
        action=argparse.BooleanOptionalAction,
        help="gate every data set on its own runs (default for timings), or the suite as a whole",
    )
    add(
        "--rope-for",
        type=_metrics.rope_for,
        action="append",
        default=[],
        metavar="PATTERN=R",
        help="the gate's rope for a group, or for the data sets that match; may be repeated",
    )
    add(
        "--only-dataset",
        action="append",
        dest="only_datasets",
        metavar="NAME",
        help="use only this data set; may be repeated",
    )
    add(
        "--folds", type=int, metavar="K", help="the K of K-fold cross-validation (default: as read)"
    )
    add("--rho", type=float, help="in place of --folds: the test share, or 0 for independent runs")
    add(
        "--threshold",
        type=float,
        default=0.95,
        metavar="P",
        help="the probability that a verdict must exceed (default: 0.95)",
    )
    add("--draws", type=int, metavar="N", help="Monte Carlo draws (default: the test's own)")
    _reading.add_flags(parser)
    _output.add_execution_flags(parser)
    add = _output.add_output_flags(parser).add_argument
    add("--full", action="store_true", help="print the ranking, every pair and the notes too")
    add("--leaderboard", action="store_true", help="add means, win rates and Elo, with intervals")
    add(
        "--plan",
        nargs=2,
        action="append",
        default=[],
        metavar=("A", "B"),
        help="add the chance of a verdict on this pair after more data; may be repeated",
    )
    add("--figures", metavar="DIR", help="write figures at a journal's column width into DIR")
    add("--figure-format", choices=("pdf", "svg", "png"), help="default: pdf")
    add("--tables", metavar="DIR", help="write the answer, scores, leaderboard and pairs as LaTeX")
    add("--top", type=int, metavar="N", help="the rows of the answer in --tables")
    add("--show", metavar="A,B,...", help="its columns (default: score,difference,verdict)")
    return parser


def _check_gates(arguments: argparse.Namespace, algorithms: list[str] | None = None) -> None:
    """Refuse a gate that could not be judged, before the work."""
    for flag, given in ("--each", arguments.each is not None), ("--rope-for", arguments.rope_for):
        if given and not arguments.require_not_worse:
            raise ValueError(f"{flag} applies to a gate. Add --require-not-worse NAME.")
    for name in arguments.require_not_worse:
        if arguments.baseline is None:
            raise ValueError("--require-not-worse needs --baseline NAME to compare with.")
        if name == arguments.baseline:
            raise ValueError(f"--require-not-worse names the baseline, {name}. Name its rival.")
        if algorithms is not None and name not in algorithms:
            raise ValueError(
                f"--require-not-worse names {name!r}, which is not among the algorithms: "
                f"{listed(algorithms, 20)}."
            )


def _check_outputs(arguments: argparse.Namespace) -> dict[str, str]:
    """Refuse what could not be written, before the work. Return each report's format."""
    from ..report import _files

    inputs = [*arguments.files, *[arguments.normalize] * (arguments.normalize is not None)]
    if arguments.figure_format and arguments.figures is None:
        raise ValueError("--figure-format applies to figures. Add --figures DIR.")
    if arguments.tables is None and (arguments.show or arguments.top is not None):
        raise ValueError("--top and --show apply to the table for a paper. Add --tables DIR.")
    if arguments.figures is not None:
        require("matplotlib", "plot")
    for folder in arguments.figures, arguments.tables:
        if folder is not None:
            _files.check_folder(folder)
    return {path: _files.check_destination(path, inputs) for path in arguments.report}


def _compare(arguments: argparse.Namespace, progress: Progress) -> "CompareResult | MetricsResult":
    from ..tables import _directions
    from ..workflows._compare import compare, compare_metrics

    metrics = list(dict.fromkeys(arguments.metric))
    own = {
        "rope": _metrics.spread("--rope", arguments.rope, metrics, ...),
        "missing": _metrics.spread("--missing", arguments.missing, metrics, "omit"),
        "greater_is_better": _metrics.spread(
            "--direction", arguments.direction, metrics, arguments.greater_is_better
        ),
    }
    if len(metrics) > 1 and "-" in arguments.files:
        raise ValueError("Standard input can be read for one metric only. Save it to a file.")
    settings = {key: getattr(arguments, key) for key in _COMPARING}
    settings |= {"normalize": _metrics.references(arguments), "progress": progress}
    read = [_reading.read(arguments, metric) for metric in metrics] or [_reading.read(arguments)]
    for results in read:
        _check_gates(arguments, list(results.scores["algorithm"].unique()))
    if len(read) == 1:
        settings |= {key: values[0] for key, values in own.items()}
        if settings["greater_is_better"] is None and not arguments.only_datasets:
            # Asked here, its choices repeat the flags on reading.
            _directions(
                read[0], read[0].scores["dataset"].unique(), None, _reading.given(arguments)
            )
        return compare(read[0], rng=arguments.seed, **settings)
    settings |= {key: dict(zip(metrics, values, strict=True)) for key, values in own.items()}
    data = dict(zip(metrics, read, strict=True))
    return compare_metrics(data, settings.pop("rope"), rng=arguments.seed, **settings)


def _export(arguments: argparse.Namespace, results: dict[str, "CompareResult"]) -> None:
    """Write the figures and tables, each metric's into a folder of its own if there are several."""
    for k, (metric, result) in enumerate(results.items(), 1):
        own = f"{k}-{re.sub(r'[^A-Za-z0-9_]+', '-', metric)[:40]}" if metric else ""
        if arguments.tables is not None:
            columns = arguments.show and [name.strip() for name in arguments.show.split(",")]
            result.save_tables(Path(arguments.tables, own), arguments.top, columns)
        if arguments.figures is not None:
            result.save_figures(Path(arguments.figures, own), arguments.figure_format or "pdf")


def _plan_blocks(plan: "PlanResult", label: str) -> list[Block]:
    header = [
        f"more {plan.unit}s",
        "any verdict",
        f"{plan.a} better",
        "equivalent",
        f"{plan.b} better",
    ]
    rows = list(plan.curve.drop(columns="total").itertuples(index=False, name=None))
    return [Paragraph(label + plan.sentence), Table(header, rows, dict.fromkeys(header, ".2f"))]


def run(arguments: argparse.Namespace) -> int:
    """Read, compare, write the reports, print, and return the gates' exit status."""
    from ..report import _files
    from ..report._reported import document
    from ..workflows._compare import MetricsResult, gate, shown_warnings, with_flips

    _check_gates(arguments)
    formats, board = _check_outputs(arguments), arguments.leaderboard

    def compared() -> "CompareResult | MetricsResult":
        with _output.progress() as progress, warnings.catch_warnings():
            progress("Reading", 0, 0)
            # The result keeps these, and they are printed last, where they will be seen.
            warnings.filterwarnings("ignore", category=UserWarning, module=__name__)
            return _compare(arguments, progress)

    found = _reading.asking(arguments, compared)
    with _output.progress() as progress:
        results = found.results if isinstance(found, MetricsResult) else {"": found}
        label = {metric: f"{metric}: " * bool(metric) for metric in results}

        def report(format: str) -> Document:
            return document(
                found, format, progress=progress, leaderboard=board, full=arguments.full
            )

        names, how = arguments.require_not_worse, (arguments.each, dict(arguments.rope_for))
        gates = {m: [gate(result, name, *how) for name in names] for m, result in results.items()}
        plans = {
            m: [result.plan(*pair) for pair in arguments.plan] for m, result in results.items()
        }
        for path, format in formats.items():
            written = report(format)
            progress("Writing the report", 0, 0)
            _files.save(written, path)
        _export(arguments, results)
        if arguments.json:
            data = {
                m: with_flips(result, progress, board)
                | {"gates": [own._asdict() | {"passed": own.outcome == "pass"} for own in gates[m]]}
                | ({"plans": [plan.to_dict() for plan in plans[m]]} if arguments.plan else {})
                for m, result in results.items()
            }
        else:
            shown = report("text")

    said = [(label[m] + own.sentence, own.outcome) for m in results for own in gates[m]]
    if arguments.json:
        _output.print_json(data.get("") or found.to_dict() | {"results": data})
    else:
        blocks = [b for b in shown.blocks if not (isinstance(b, Paragraph) and b.warning)]
        blocks += [Heading("Plans")] * bool(arguments.plan)
        blocks += [b for m in results for plan in plans[m] for b in _plan_blocks(plan, label[m])]
        blocks += [Heading("Gates"), *(Paragraph(text) for text, _ in said)] * bool(said)
        _output.print_document(dataclasses.replace(shown, blocks=blocks))
    for metric, result in results.items():
        for text in shown_warnings(result, arguments.full or arguments.json):
            say(f"warning: {label[metric]}{text}")
    for text, outcome in said:
        if arguments.json and outcome != "pass":
            say(text)
    return _output.gate_status(outcome for _, outcome in said)
