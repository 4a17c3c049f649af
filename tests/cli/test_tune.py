import json
import shutil
from pathlib import Path

import pytest

from deadheat.cli import main
from tests.cli.test_race import script

SCENARIO = """\
parameterFile = "./parameters.txt"  # relative to this file
configurationsFile <- 'configurations.txt'
targetRunner = "./target-runner"
trainInstancesFile = "instances.txt"
execDir = "arena"
maxExperiments = 2 * 30
testType = "t-test";
debugLevel = 0
"""


@pytest.fixture
def tune(tmp_path, monkeypatch, capsys):
    shutil.copytree(Path(__file__).with_name("irace"), tmp_path / "p")
    monkeypatch.chdir(tmp_path)
    Path("p/arena").mkdir()
    Path("p/scenario.txt").write_text(SCENARIO)
    Path("n.txt").write_text('n "--n " i (1, 9)\n')

    def run(*arguments):
        status = main(["tune", *map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    return run


def test_an_irace_project_runs_unchanged(tune):
    script("""printf '[%s]' "$@" >> calls; echo >> calls; echo $#""", "p/target-runner")
    flags = "--scenario", "p/scenario.txt", "--journal", "j", "--report", "r.md", "--plot", "r.png"
    found = tune(*flags)
    assert found == tune(*flags, "--jobs", 3)
    calls = Path("p/arena/calls").read_text().splitlines()
    assert len(calls) == found["evaluations"] > 55
    assert calls[0].endswith("[--greedy][-q][--effort][very][low][-m][plain]")
    assert all(("--heat=" in call) == ("--anneal" in call) for call in calls)
    assert not any("--greedy" in call and "high" in call for call in calls)
    assert "not used: testType." in found["notes"][0]
    assert found["gain"] >= 1
    assert "-m plain" in Path("r.md").read_text()
    assert tune("--scenario", "p/scenario.txt", "--budget", 40)["evaluations"] <= 40


def test_a_runner_gets_its_caps_and_its_times_count(tune):
    Path("runner").write_text(
        "t=$(($2 * $2)); [ $t -gt $3 ] && t=$3; echo $3 >> bounds; echo $t $t"
    )
    Path("scenario.txt").write_text(
        'parameterFile = "n.txt"\ntrainInstancesDir = "p"\ntargetRunner = "runner"\n'
        'targetRunnerLauncher = "sh"\ntargetCmdline = "{targetRunner} {targetRunnerArgs} {bound}"\n'
        "maxTime = 3000\nboundMax = 50\nboundPar = 10\n"
    )
    Path("n.txt").write_text('n "--n " i (3, 9)\n')
    found = tune("--scenario", "scenario.txt")
    bounds = [*map(int, Path("bounds").read_text().split())]
    assert found["best"] == {"n": 3}
    assert min(bounds) < max(bounds) == 50
    assert 2700 < found["seconds"] < 3100


def test_a_command_is_timed_and_ended_at_its_cutoff(tune):
    program = script('[ "$1" -gt 6 ] && sleep 9; sleep 0.0$1')
    flags = "--score", "time", "--timeout", 0.2, "--default", "n=8", "--budget", 40, "--jobs", 4
    found = tune(f"{program} {{n}} {{seed}}", "--parameters", "n.txt", *flags)
    assert found["best"]["n"] < 7
    assert found["history"][0] | {"seconds": 0} == found["history"][0] | {
        "score": 0.2,
        "censored": True,
        "seconds": 0,
    }
    assert not found["failures"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('targetEvaluator = "./evaluator"', "Line 9 of p/scenario.txt sets targetEvaluator"),
        ('execDir = paste0("a", 1)', "computes execDir"),
        ("maxTime = system('ls')", "uses system()"),
        ("library(irace)", "is no setting"),
        ('execDir = "gone"', "does not exist"),
    ],
)
def test_bad_scenarios(tune, line, message):
    Path("p/scenario.txt").write_text(SCENARIO + line)
    assert message in tune("--scenario", "p/scenario.txt")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["echo {seed}"], "does not use n"),
        (["echo {n}"], "needs {instance}"),
        (["sh -c 'echo {n} {seed}'"], "inside a shell's script"),
        (["echo {n} {seed} {cutoff}"], "needs a --timeout"),
        (["echo {n} {seed}", "--default", "n=10"], "from 1 to 9"),
        (["false {n} {seed}"], "Every configuration failed"),
        (["echo {n} {seed}", "--report", "n.txt"], "would replace the input"),
        (
            ["echo {heat} {switches...} {seed}", "--parameters", "p/parameters.txt"],
            "may be inactive",
        ),
    ],
)
def test_bad_commands(tune, arguments, message):
    assert message in tune("--parameters", "n.txt", "--budget", 30, "--lower-is-better", *arguments)


@pytest.mark.parametrize("flag", ["--parameters", "--scenario"])
def test_a_huge_file_is_refused_unread(flag, tmp_path, capsys):
    with (path := tmp_path / "huge.txt").open("wb") as file:
        file.truncate(100_000_001)
    assert main(["tune", flag, str(path)]) == 2
    assert "is over 100,000,000 bytes" in capsys.readouterr().err
