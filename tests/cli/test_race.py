import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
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
        return json.loads(printed.out) if status == 0 else f"{status} {printed.err}"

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
    assert Path("r.png").read_bytes().startswith(b"\x89PNG")


def test_values_are_arguments(race):
    values = ["a b", "; touch made", "$(touch made)", "it's", "{seed}", "*"]
    program = script("""printf '%s\\n' "$1" >> seen; echo $#""")
    command = f"{program} {{candidate}} {{instance...}} '{{print}}'"
    found = race(command, "--higher-is-better", "--candidates", *values, "--instances", "x 'y z'")
    assert Path("seen").read_text().splitlines() == values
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
        (b"a title\nsize,kind\n1,a\n", "first row of c.csv names no placeholder"),
        (b"size,kind\n1,a\n2\n", "Line 3 of c.csv does not have one cell"),
        (b"size,kind\n1,a\n,b\n", "Line 3 of c.csv has no value for size"),
        (b"size;kind\n1,5;a\n", "decimal comma"),
        (b"size,size\n1,2\n", "same name"),
        (b"size,kind\n1,a\nsize,kind\n", "repeats the header"),
        (b"size,kind\n", "lists no candidate"),
        ("size,kind\n1,é\n".encode("cp1252"), "Save it as UTF-8"),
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
        (["true", "true", "--plot", "a.doc"], "--plot needs"),
        (["false", "false"], "Every candidate failed.*status 1"),
        (["echo {candidate}", "--candidates", 1, 2, "--runs", 3], "which way is better"),
        (["echo {candidate}", *PAIR[1:]], "Give --instances, or --runs"),
        (["echo {instance}", *PAIR[1:], "--instances", 1], "does not use the candidates"),
        (["bash -ec 'echo {candidate}'", *PAIR[1:], "--runs", 3], "inside a shell's script"),
        ([*PAIR, "--instances", 1, "--bounds", 0, 1], "outside the bounds.*Widen --bounds"),
        ([*PAIR, 0, "--instances", 1, "--rope", "2%"], "needs scores above 0"),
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

    def run(self, arguments):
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
