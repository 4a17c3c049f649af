import errno
import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest

from deadheat.cli import main
from deadheat.workflows._programs._processes import Launcher, Run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="runs POSIX programs")
ECHO = ["echo {instance} {candidate}", "--lower-is-better"]
PAIR = [*ECHO, "--candidates", "1", "2"]
IRACE = [
    *("--target-runner", "target-runner", "--parameters", "parameters.txt"),
    *("--configurations", "configurations.txt", "--instances-file", "instances.txt"),
]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("irace"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def race(capsys):
    def run(*arguments):
        status = main(["race", *map(str, arguments), "--json"])
        printed = capsys.readouterr()
        return (
            json.loads(printed.out) | {"status": status}
            if status in (0, 1, 3)
            else f"{status} {printed.err}"
        )

    return run


def script(text, name="program"):
    Path(name).write_text(f"#!/bin/sh\n{text}\n")
    Path(name).chmod(0o755)
    return f"./{name}"


def test_text_reports_and_plot(capsys):
    names = ["<b>$x$ 3", "=cmd 1", "\x1b[31m 2"]
    outputs = "--report", "r.html", "--report", "r.csv", "--plot", "r.png"
    command = ["race", "echo {candidate}", "--lower-is-better", "--runs", "30", *outputs]
    assert main([*command, "--candidates", *names]) == 0
    shown = capsys.readouterr().out
    assert shown.startswith("'=cmd 1' wins")
    assert "\x1b" not in shown
    assert "&lt;b&gt;$x$ 3" in Path("r.html").read_text()
    assert Path("r.csv").read_text().splitlines()[1].startswith("'=cmd 1,survivor")
    assert "\x1b" not in Path("r.csv").read_text()
    assert Path("r.png").read_bytes().startswith(b"\x89PNG")


def test_values_are_arguments(race):
    values = ["a b", "; touch made", "$(touch made)", "it's", "{seed}", "*"]
    program = script("""printf '%s\\n' "$1" >> seen; echo $#""")
    command = f"{program} {{candidate}} {{instance...}} '{{print}}'"
    found = race(command, "--higher-is-better", "--candidates", *values, "--instances", "x 'y z'")
    assert sorted(Path("seen").read_text().splitlines()) == sorted(values)
    assert found["scores"] == [[4]] * 6
    assert found["notes"] == ["Nothing fills {print}, so it is passed as it is."]
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", "size,kind\n1.5,a\n2,b\n"),
        ("c.csv", '\ufeff"size" ; kind\r\n\r\n1.5; "a"\r\n2;b\r\n;\r\n'),
        ("c.tsv", "Size\tKIND\t\n1.5\ta\t\n2\tb\t"),
    ],
)
def test_tables_and_lists(race, name, text):
    Path(name).write_text(text)
    Path("i.txt").write_text("# sizes\n3\r\n\n 4 \n")
    files = "--candidates-file", name, "--instances-file", "i.txt"
    found = race("echo {kind} {size}e{instance}", "--higher-is-better", *files)
    assert found["candidates"] == ["size=1.5 kind=a", "size=2 kind=b"]
    assert sorted(found["scores"][0]) == [1500, 15000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"big,kind\n1,a\n", "header of c.csv names no placeholder"),
        (b"size,kind\n1,a\n2\n", "c.csv, line 3: this row has 1 cell"),
        (b"size,kind\n1,a\n,b\n", "c.csv, line 3: there is no value for size"),
        (b"size;kind\n1,5;a\n", "decimal comma"),
        (b"size,size\n1,2\n", "2 columns are named"),
        (b"size,kind\n1,a\nsize,kind\n", "repeats the header"),
        (b"size,kind\n1,a\n2,b\n3,Total\n", "a row of totals"),
        (b"size,kind\n1,a\n2,b\n1.5,mean\n", "a row of totals"),
        (b"size,kind\n1,a\n2,b\nSum,c\n", "a row of totals"),
        (b"size,kind\n", "no rows"),
    ],
)
def test_bad_tables(race, text, message):
    Path("c.csv").write_bytes(text)
    assert message in race(
        "echo {size}", "--lower-is-better", "--candidates-file", "c.csv", "--runs", 1
    )


def test_a_folder_of_instances(race):
    Path("all/deep").mkdir(parents=True)
    for name, text in ("a", "1"), ("deep/b c", "2"), (".hidden", "x"):
        Path("all", name).write_text(text)
    found = race("cat {instance}", "tail {instance}", "--lower-is-better", "--instances-dir", "all")
    assert (sorted(found["scores"][1]), found["winner"]) == ([1, 2], None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["true"], "needs two candidates"),
        (["true", "no-such-program"], "Cannot run 'no-such-program'"),
        (["true", "echo a|wc"], "No shell runs"),
        (["true", "echo 'a"], "Mend its quotes"),
        (["true", "echo {instance}"], "Nothing fills {instance}"),
        (["true", "echo {seeds}"], "Nothing fills {seeds}"),
        (["true", "true", "--rope", "2 percent"], "--rope: must be"),
        (["true", "true", "--timeout", 0], "--timeout must be"),
        (["true", "true", "--report", "j.csv", "--journal", "j.csv"], "replace the journal"),
        (["true", "true", "--journal", os.devnull], "not a regular file"),
        (["true", "true", "--plot", "a.doc"], "--plot needs"),
        (["false", "false"], "Every candidate failed.*status 1"),
        (["echo {candidate}", "--candidates", 1, 2, "--runs", 3], "which way is better"),
        (["echo {candidate}", *PAIR[1:]], "Give --instances, or --runs"),
        (["echo {instance}", *PAIR[1:], "--instances", 1], "does not use the candidates"),
        (["bash -ec 'echo {candidate}'", *PAIR[1:], "--runs", 3], "inside a shell's script"),
        ([*PAIR, "--instances", 1, "--bounds", 0, 1], "outside the bounds.*Widen --bounds"),
        ([*PAIR, 0, "--instances", 1, "--rope", "2%"], "needs scores above 0"),
        (["true", "true", "--require-not-worse", 2], "needs --baseline"),
        (["true", "true", "--baseline", 3], "neither one of the commands"),
        (["true", "true", "--baseline", 1, "--require-not-worse", 1], "names the baseline"),
        ([*PAIR, "--instances", 1, "--baseline", 1], "for timing bare commands"),
        (["true", "true", "--prepare", "false"], "--prepare ended with status 1"),
        (["echo 900ms {seed}x", "echo 1.2s", "--score", "output", *ECHO[1:], "--runs", 2], "unit"),
        (IRACE[:2], "needs irace's --parameters"),
    ],
)
def test_bad_arguments(race, arguments, message):
    assert re.match(f"(?s)2 .*{message}", race(*arguments))


def test_failures_and_the_journal(race):
    program = script('echo "$1" >> calls; [ $1 = 1 ] && [ $2 = 3 ] && exit 7; echo $1; exit 10')
    command = f"{program} {{candidate}} {{number}}", *PAIR[1:], "--runs", 40, "--ok-status", 10
    removed = race(*command, "--journal", "j")
    assert removed["failures"] == [
        {"candidate": "1", "instance": 2, "cause": "ended with status 7"}
    ]
    assert "every other candidate failed" in removed["summary"]
    kept = race(*command, "--journal", "j", "--penalty", 3, "--bounds", 0, 3)
    assert (kept["winner"], kept["guarantee"]) == ("1", "proven")
    assert len(Path("calls").read_text().split()) == kept["evaluations"]
    parallel = race(*command, "--penalty", 3, "--bounds", 0, 3, "--jobs", 4, "--lookahead")
    assert parallel["scores"] == kept["scores"]
    assert "with other commands" in race(f"{command[0]} -v", *command[1:], "--journal", "j")


def family():
    """A program with a child, an orphan in another group, and a child in another session."""
    away = (
        "import os, sys, time; os.{}; open('pids', 'a').write(f'{{os.getpid()}} '); time.sleep(60)"
    )
    python = f"{sys.executable} -S -c"
    Path("pids").touch()
    return script(
        f'[ "$1" = quick ] && exit\nsleep 60 & printf "$$ $! " >> pids\n'
        f'({python} "{away.format("setpgid(0, 0)")}" &)\n{python} "{away.format("setsid()")}"\n:'
    )


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def all_gone():
    def alive(pid):
        try:
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    pids = Path("pids").read_text().split()
    return pids and not any(map(alive, pids))


def test_a_time_out_ends_the_children(race):
    command = f"{family()} {{candidate}}", "--candidates", "quick", "slow", "--runs", 1
    found = race(*command, "--score", "time", "--timeout", 1, "--penalty", 10)
    assert (found["scores"][1], found["guarantee"]) == ([10], "proven")
    assert found["failures"][0]["cause"] == "timed out after 1 s"
    wait_until(all_gone)


def test_max_time_ends_them(race):
    assert "--max-time 0.5 ran out" in race(family(), "true", "--max-time", 0.5)
    wait_until(all_gone)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_no_process_and_blames_nobody(ending):
    command = [sys.executable, "-m", "deadheat", "race", family(), family(), "--jobs", "2"]
    heed = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen([*command, "--journal", "j"], preexec_fn=heed) as process:
        wait_until(lambda: len(Path("pids").read_text().split()) == 8)
        process.send_signal(ending)
        assert process.wait(30) == 130
    wait_until(all_gone)
    assert len(Path("j").read_text().splitlines()) == 1


def test_a_target_runner_is_called_as_irace_calls_it(race, tmp_path):
    found = race(*IRACE, "--instances-dir", "problems")

    def without_seeds(lines):
        return sorted(re.sub(r"^(\[\d\]\[\d\])\[\d+\]", r"\1", line) for line in lines)

    ours = Path("calls.log").read_text().replace(f"{tmp_path}/", "").splitlines()
    assert without_seeds(ours) == without_seeds(Path("calls.txt").read_text().splitlines()[1:])
    assert len({tuple(line.split("]")[1:3]) for line in ours}) == 5  # one seed an instance
    assert (found["best_index"], found["best_score"]) == (0, 1)
    assert "0.0000567 is passed as 0.00006" in found["notes"][0]


def test_a_runner_that_takes_a_bound(race):
    script('[ $1 = 1 ] && echo $5 || echo "$1"', "target-runner")
    found = race(*IRACE[:6], "--instances", "a", "--bound-max", 60, "--penalty", 600)
    assert found["scores"] == [[600], [2], [3], [4]]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("parameters.txt", '"--tenure "', "--tenure", "Line 4 of parameters.txt"),
        ("configurations.txt", "tenure", "tenor", "unknown or repeated tenor"),
        ("configurations.txt", " extra", "", "lacks extra"),
        ("configurations.txt", "2.0", "2,0", "Line 5 of configurations.txt has 2,0"),
        ("configurations.txt", "<NA>", "", "Line 4 of configurations.txt needs one value"),
        ("configurations.txt", "2.0", "200", "has heat = 200.0, but that must be a number from"),
        ("configurations.txt", '"very low"', "high", "Line 3 of configurations.txt is forbidden"),
        ("target-runner", '"$1 0.5"', "cost 1", "not a cost"),
    ],
)
def test_bad_files_of_irace(race, name, old, new, message):
    Path(name).write_text(Path(name).read_text().replace(old, new))
    assert message in race(*IRACE)


def test_timing_real_commands(race):
    found = race("sleep 0.05", "true")
    assert (found["winner"], found["guarantee"]) == ("true", "proven if symmetric")
    assert np.min(found["scores"][0]) >= 0.05


@pytest.fixture
def clock(monkeypatch):
    """Let `true SECONDS` take about that long on paper, and the first of each two runs longer."""
    rng, order, calls = np.random.default_rng(0), random.Random(0), []

    def run(self, arguments, prepare):
        calls.append(arguments[1])
        seconds = float(arguments[1]) * rng.lognormal(0.05 * (len(calls) % 2), 0.02)
        return Run(seconds * (99 if arguments[2:] and len(calls) < 3 else 1), 0, "", "")

    monkeypatch.setattr(Launcher, "run", run)
    monkeypatch.setattr("random.SystemRandom", lambda: order)
    return calls


def test_identical_commands_seldom_have_a_winner_though_their_order_matters(race, clock):
    options = "--rope", 0, "--runs", 30, "--risk", 0.2
    assert sum(bool(race("true 1", "true 1", *options)["winner"]) for _ in range(50)) <= 10


def test_timing_verdicts(race, clock):
    alike = race("true 1", "true 1.01", "--rope", "5%")
    assert alike["summary"].endswith("are equivalent within 5%.")
    assert {*zip(clock[::2], clock[1::2], strict=True)} == {("1", "1.01"), ("1.01", "1")}
    assert race("true 1.2", "true 1", "true 2")["winner"] == "true 1"
    assert race("true 1.05", "true 1", "--rope", "5%", "--runs", 40)["stopped"] == "instances"
    clock.clear()
    assert "rare slow runs" in race("true 1 cold", "true 2")["warnings"][0]


@pytest.mark.parametrize(
    "command",
    [
        "bash -euo pipefail -c 'echo {candidate}'",
        "bash -c -O extglob -- 'echo {candidate}'",
        "bash --rcfile x +o history -lc {candidate}",
        "env A=1 nice /bin/sh -e -c echo{candidate}",
        "./another -c 'echo {candidate}'",
        "watch echo {candidate}",
    ],
)
def test_a_value_never_becomes_shell_text(race, command):
    Path("another").symlink_to("/bin/sh")
    found = race(command, *ECHO[1:], "--candidates", "1", "2$(touch x)", "--runs", 1)
    assert re.match("2 .*a shell", found)
    assert not Path("x").exists()


def test_a_shell_takes_values_as_arguments(race):
    command = """bash -euo pipefail -c 'echo "$1"' sh {candidate}"""
    found = race(command, *ECHO[1:], "--candidates", "1", "$(touch x) 2", "--runs", 1)
    assert (found["scores"], Path("x").exists()) == ([[1], [2]], False)


@pytest.mark.parametrize(
    "arguments",
    [
        ["cat {instance}", "tail {instance}", "--instances-dir", "all", "--report", "all/a.txt"],
        ["cat all/{candidate}.svg", "--candidates", "b", "c", "--runs", 1, "--plot", "all/b.svg"],
        ["dd if=all/a.txt", "true", "--report", "~/all/a.txt"],
    ],
)
def test_no_output_replaces_an_input(race, arguments, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("all").mkdir()
    for name in "a.txt", "b.svg":
        Path("all", name).write_text("1")
    assert "would replace the input" in race(*arguments, *ECHO[1:])
    assert {path.read_text() for path in Path("all").iterdir()} == {"1"}


@pytest.mark.parametrize(
    "command", [["compare", "--rope", "0.01", "--report"], ["read", "--output"]]
)
def test_nor_does_one_of_another_command(command, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("t.csv").write_text("a,b\n1,2\n3,5\n")
    assert main([command[0], "~/t.csv", *command[1:], "t.csv"]) == 2
    assert "would replace the input" in capsys.readouterr().err


@pytest.mark.parametrize("at", [1, 5])
def test_one_that_crashes_is_not_run_again(race, at):
    program = script(f"echo $1 >> calls; [ $1 = 1 ] && [ $2 -ge {at} ] && exit 1; echo $1")
    found = race(f"{program} {{candidate}} {{number}}", *PAIR[1:], 3, "--runs", 40)
    assert (found["winner"], Path("calls").read_text().split().count("1")) == ("2", at)


def test_the_jobs_change_no_verdict(race):
    command = "echo {candidate}.{seed}", *PAIR[1:], 3, "--runs", 60
    assert race(*command) == race(*command, "--jobs", 3)


def test_drift_makes_no_twin_worse(race, clock, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(Launcher, "run", lambda *_: Run(1, 0, str(next(ticks)), ""))
    assert sum(bool(race(*PAIR, "--instances", *range(40))["winner"]) for _ in range(40)) <= 4


def test_our_own_troubles_are_not_recorded(race, monkeypatch):
    full = script("echo 'No space left on device' >&2; exit 1")
    assert "no score was recorded" in race(full, "true", "--journal", "disk")

    def refuse(*_, **__):
        raise OSError(errno.EMFILE, "Too many open files")

    monkeypatch.setattr(subprocess, "Popen", refuse)
    assert re.search("open files.*Lower --jobs", race("true", "true", "--journal", "files"))
    assert "error" not in Path("files").read_text()
    assert "error" not in Path("disk").read_text()


def test_a_suspended_race_repeats_the_run():
    program = script("[ -e begun ] || { touch begun; sleep 30; }; echo $1")
    command = f"{program} {{candidate}}", *PAIR[1:], "--runs", "1", "--timeout", "1.5", "--json"
    start = [sys.executable, "-m", "deadheat", "race", *command]
    with subprocess.Popen(start, stdout=subprocess.PIPE) as process:
        wait_until(Path("begun").exists)
        process.send_signal(signal.SIGSTOP)
        time.sleep(1.6)
        process.send_signal(signal.SIGCONT)
        found = json.loads(process.communicate(timeout=60)[0])
    assert (found["scores"], found["failures"]) == ([[1], [2]], [])


def test_crlf_is_named(race):
    program = script("")
    Path(program).write_bytes(b"#!/bin/sh\r\n\r\nif true\r\nthen echo 1\r\nfi\r\n")
    assert "CRLF" in race(program, "true")
    Path(program).write_bytes(b"\r\n")
    assert "CRLF" in race(f"sh {program}", "true")["failures"][0]["cause"]


def test_a_long_output_is_read_to_its_end(race):
    found = race("seq {candidate}", *ECHO[1:], "--candidates", 1, 300_000, "--runs", 1)
    assert found["scores"] == [[1], [300_000]]


def test_a_rope_in_percent_says_what_it_races(capsys):
    main(["race", "echo {candidate}", *PAIR[1:], "--runs", "30", "--rope", "5%"])
    shown = " ".join(capsys.readouterr().out.split())
    assert "'1' wins: no other candidate is better by more than 5% in the geometric mean" in shown


@pytest.mark.parametrize("bare", [True, False])
def test_a_penalty_counts_before_it_is_met(race, monkeypatch, bare):
    calls = Counter()

    def run(self, arguments, prepare):
        calls[arguments[1]] += 1
        seconds, late = float(arguments[1]), calls["1"] > 30 and calls["1"] % 10 == 0
        return Run(seconds, int(seconds == 1 and late), arguments[1], "")

    monkeypatch.setattr(Launcher, "run", run)
    commands = ["true 1", "true 2"] if bare else ["true {candidate}", *PAIR[1:]]
    assert race(*commands, "--runs", 300, "--penalty", 600)["best_index"] == 1


def test_an_undecided_race_says_why(race, clock):
    found = race("true 0.05", "true 3", "--timeout", 10, "--penalty", 100, "--runs", 50)
    assert found["winner"] is None
    needed = int(re.search(r"takes over (\d+) instances.*a milder --penalty", found["advice"])[1])
    again = race("true 0.05", "true 3", "--timeout", 10, "--penalty", 100, "--runs", 2 * needed)
    assert again["winner"] == "true 0.05"


def test_an_infinite_cost_rejects_a_configuration_and_paths_keep_backslashes(race):
    script("""printf '%s\\n' "$4" >> seen; [ $1 = 1 ] && echo Inf || echo $1""", "target-runner")
    Path("instances.txt").write_text("a\\b\\\\c\n" * 3)
    found = race(*IRACE, "--penalty", 0.5)
    assert [(d["index"], d["reason"], d["instances"]) for d in found["history"]] == [
        (0, "failed", 1)
    ]
    assert set(Path("seen").read_text().splitlines()) == {"a\\b\\\\c"}


@pytest.mark.parametrize(
    ("new", "runs", "outcome", "status"),
    [
        (1.3, 200, "fail", 1),
        (0.7, 200, "pass", 0),
        (1, 200, "pass", 0),
        (1.1, 30, "inconclusive", 3),
    ],
)
def test_gates(race, clock, new, runs, outcome, status):
    gate = "--baseline", "true 1", "--require-not-worse", 2, "--rope", "10%", "--runs", runs
    found = race("true 1", f"true {new} ", "true 0.1", *gate)
    assert (found["gates"][0]["outcome"], found["status"]) == (outcome, status)
    assert (found["stopped"] == "gates") == (status != 3)
    low, high = found["ratios"][1]["interval"]
    assert low < new < high
    assert (low > 1.1, high < 1.1) == (status == 1, status == 0)


def test_a_command_that_crashes_fails_its_gate_and_a_baseline_leaves_it_open(race):
    gate = "--baseline", 1, "--require-not-worse", 2
    assert (race("true", "false", *gate)["status"], race("false", "true", *gate)["status"]) == (
        1,
        3,
    )


def test_identical_commands_seldom_fail_and_their_ratio_is_covered(race, clock):
    gate = "--baseline", 1, "--require-not-worse", 2, "--rope", 0, "--runs", 30, "--risk", 0.2
    found = [race("true 1", "true 1", *gate) for _ in range(40)]
    assert sum(each["status"] == 1 for each in found) <= 6
    assert sum(low < 1 < high for low, high in (f["ratios"][1]["interval"] for f in found)) >= 32


def test_warm_up_and_prepare_are_not_scored(race):
    log = script("echo $1 >> log; echo 1")
    steps = "--warmup", 2, "--prepare", f"{log} before-{{candidate}}", "--runs", 1
    assert race(f"{log} {{candidate}}", *PAIR[1:], *steps)["evaluations"] == 2
    calls = Path("log").read_text().split()
    assert calls[::2] == [f"before-{name}" for name in calls[1::2]]
    assert sorted(calls[1::2]) == ["1"] * 3 + ["2"] * 3


def test_cpu_time_leaves_waiting_out(race):
    busy = f"{sys.executable} -S -c 'import time\nwhile time.process_time() < 0.2: pass'"
    scores = race("sleep 0.3", busy, "--score", "cpu", "--runs", 1)["scores"]
    assert scores[0][0] < 0.2 <= scores[1][0]
