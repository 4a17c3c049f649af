"""`deadheat tune`: search a program's parameters, and test the winner against its default."""

import argparse

from . import _output
from ._programs import add_list_flags, add_scoring_flags, check_destinations, save_plot

_EXAMPLES = """examples:
  deadheat tune --scenario scenario.txt --jobs 8 --journal tune.jsonl
  deadheat tune './solve {switches...} {instance}' --parameters parameters.txt \\
      --instances-dir problems --score time --timeout 60 --penalty 600 --seconds 36000"""
_OUTPUTS = "json", "report", "plot", "_run"


def register(commands: _output.Commands) -> argparse.ArgumentParser:
    """Add the command's parser."""
    parser = commands.add_parser(
        "tune",
        help="search a program's parameters for the best configuration",
        description="Search a space of parameters, race the finalists, and test the winner\n"
        "against the default on fresh runs. A flag overrules the scenario.",
        usage="deadheat tune (COMMAND --parameters FILE | --scenario FILE) [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "commands",
        nargs="*",
        metavar="COMMAND",
        help="in quotes; may hold {switches...} or each {parameter}, {instance}, {seed}, {cutoff}",
    )
    add = parser.add_argument_group("the space").add_argument
    add("--scenario", metavar="FILE", help="irace's scenario, which names everything else")
    add("--parameters", metavar="FILE", help="the space, as irace's file")
    add("--configurations", metavar="FILE", help="to try first; the first is the default")
    add("--default", nargs="+", metavar="NAME=VALUE", help="the configuration to beat")
    add("--target-runner", metavar="FILE", help="in place of a command, called as irace calls it")
    add("--bound-max", type=float, metavar="N", help="for a runner that takes irace's bound")
    add_list_flags(parser.add_argument_group("instances"), ["instances"])
    add_scoring_flags(parser)
    add = parser.add_argument_group("tuning").add_argument
    add("--budget", type=int, metavar="N", help="the most runs")
    add("--seconds", type=float, help="about the most time of all runs together")
    add("--rope", type=float, metavar="SIZE", help="the gain that does not matter (default: 0)")
    add("--risk", type=float, help="of a wrong verdict (default: 0.05)")
    add("--jobs", type=int, metavar="N", help="programs to run at once (default: 1)")
    add("--journal", metavar="FILE", help="keep each run here, and resume from it")
    add = _output.add_output_flags(parser, seed=0).add_argument
    add("--plot", metavar="FILE", help="also draw the search: .png, .pdf or .svg")
    parser.set_defaults(seed=None)
    return parser


def run(arguments: argparse.Namespace) -> int:
    """Tune, print, and write the reports."""
    from ..report._reported import document
    from ..workflows._programs import tune_program

    outputs = check_destinations(arguments)
    given = {k: v for k, v in vars(arguments).items() if k not in _OUTPUTS and v not in (None, [])}
    with _output.progress() as progress:
        result = tune_program(given, progress, outputs)
    if arguments.json:
        _output.print_json(result.to_dict())
    else:
        _output.print_document(document(result, "text"))
    for path in arguments.report:
        result.save(path)
    save_plot(result, arguments.plot)
    return 0
