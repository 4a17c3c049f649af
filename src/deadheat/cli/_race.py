"""`deadheat race`: race programs in any language, or time commands."""

import argparse
import dataclasses

from . import _output
from ._process import say
from ._programs import add_list_flags, add_scoring_flags, check_destinations, save_plot

_EXAMPLES = """examples:
  deadheat race 'gzip -1 -c data' 'zstd -1 -c data' --rope 2%
  deadheat race ./old ./new --warmup 3 --baseline ./old --require-not-worse ./new
  deadheat race './solve --alpha {candidate} {instance}' --candidates 0.1 0.5 0.9 \\
      --instances-dir problems --score time --timeout 60 --penalty 600 --jobs 8
  deadheat race --target-runner target-runner --parameters parameters.txt \\
      --configurations configurations.txt --instances-file instances.txt"""


def register(commands: _output.Commands) -> argparse.ArgumentParser:
    """Add the command's parser."""
    parser = commands.add_parser(
        "race",
        help="find the best of several programs or settings, or time commands",
        description="Run candidates on instances, and stop running each once it has lost. Given\n"
        "only commands, time them until one is faster or they are equivalent.",
        usage="deadheat race COMMAND... [options]",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "commands",
        nargs="*",
        metavar="COMMAND",
        help="in quotes; may hold {candidate}, {instance}, {seed}, {number} and a table's columns",
    )
    group = parser.add_argument_group("candidates and instances")
    add = add_list_flags(group, ("candidates", "instances"))
    add("--runs", type=int, metavar="N", help="the most runs a candidate; draws from the instances")
    add = add_scoring_flags(parser)
    add("--warmup", type=int, default=0, metavar="N", help="unscored runs of each candidate first")
    add("--prepare", metavar="COMMAND", help="run this before each run, and do not time it")
    add = parser.add_argument_group("gates on timed commands, by text or number").add_argument
    add("--baseline", metavar="COMMAND", help="the one that the ratios and the gates refer to")
    add(
        "--require-not-worse",
        action="append",
        default=[],
        metavar="COMMAND",
        help="exit with 1 if it is slower by more than the rope, and 3 if that stays open",
    )
    add = parser.add_argument_group("racing").add_argument
    add(
        "--rope",
        type=_output.rope,
        metavar="SIZE",
        help="such as 0.01 or 2%% (default: 0; 2%% for bare commands)",
    )
    add("--risk", type=float, default=0.05, help="of losing the best (default: 0.05)")
    add("--bounds", type=float, nargs=2, metavar=("LOW", "HIGH"), help="of every possible score")
    add("--guarantee", choices=("auto", "proven", "measured"), default="auto", help="default: auto")
    add("--budget", type=int, metavar="N", help="the most runs in all")
    add("--max-time", type=float, metavar="SECONDS", help="end the race after this long")
    add("--jobs", type=int, default=1, metavar="N", help="programs to run at once (default: 1)")
    add("--lookahead", action="store_true", help="give idle jobs the likely next runs")
    add("--journal", metavar="FILE", help="keep each score here, and resume from it")
    add = parser.add_argument_group("irace's files, in place of a command").add_argument
    add("--target-runner", metavar="FILE", help="called as irace calls it")
    add("--parameters", metavar="FILE", help="gives each parameter's switch")
    add("--configurations", metavar="FILE", help="the candidates")
    add("--bound-max", type=float, metavar="N", help="for a runner that takes irace's bound")
    add = _output.add_output_flags(parser, seed=0).add_argument
    add("--plot", metavar="FILE", help="also draw the race: .png, .pdf or .svg")
    return parser


def run(arguments: argparse.Namespace) -> int:
    """Race, print, and write the reports."""
    from ..report._reported import document
    from ..workflows._programs import Request, race_programs

    request = Request(**{f.name: getattr(arguments, f.name) for f in dataclasses.fields(Request)})
    outputs = check_destinations(arguments)
    with _output.progress() as progress:
        result = race_programs(request, progress, outputs)
    race = result.race
    if arguments.json:
        _output.print_json(result.to_dict())
        for caution in race.warnings:
            say(f"warning: {caution}")
        for gate in result.gates:
            if gate.outcome != "pass":
                say(gate.sentence)
        if race.failures:
            say(f"warning: {len(race.failures):,} of {race.evaluations:,} runs failed.")
    else:
        _output.print_document(document(result, "text"))
    for path in arguments.report:
        result.save(path)
    save_plot(race, arguments.plot)
    return _output.gate_status(gate.outcome for gate in result.gates)
