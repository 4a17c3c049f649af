import io
import os
import subprocess
import sys
import time

import pytest

from deadheat.cli import _output, _process

pytestmark = pytest.mark.lowest

SCORES = "dataset,模型,b\n" + "".join(f"d{k},0.{k + 60},0.{k + 50}\n" for k in range(12))
COMPARE = ["compare", "-", "--rope", "0.01", "--test", "sign", "--draws", "500"]


def python(code, *arguments, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **settings}
    command = [sys.executable, "-c", f"import sys\nfrom deadheat.cli import main\n{code}"]
    return subprocess.run([*command, *map(str, arguments)], input=SCORES.encode(), **settings)


def test_help_and_version_import_nothing_heavy():
    code = (
        "codes = [main(a.split()) for a in ('', '--help', '--version', 'compare -h')]\n"
        "print(codes, {'numpy', 'pandas', 'numba', 'rich'} & set(sys.modules))"
    )
    assert python(code).stdout.decode().splitlines()[-1] == "[0, 0, 0, 0] set()"


def test_an_ascii_terminal_without_matplotlib(tmp_path):
    reports = [part for s in ("md", "tex", "csv") for part in ("--report", tmp_path / f"r.{s}")]
    code = "sys.modules['matplotlib'] = None\nsys.exit(main())"
    done = python(code, *COMPARE, *reports, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u6a21\u578b ranks first" in done.stdout
    assert ["模型" in file.read_text("utf-8") for file in tmp_path.iterdir()] == [True] * 3


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes")
def test_a_closed_pipe_is_quiet_and_keeps_the_gates_status():
    read, write = os.pipe()
    os.close(read)
    gate = "--baseline", "模型", "--require-not-worse", "b", "--higher-is-better"
    done = python("sys.exit(main())", *COMPARE, *gate, stdout=write)
    os.close(write)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (KeyboardInterrupt(), 130, "deadheat: interrupted\n"),
        (ValueError("a\x1b[2J"), 2, "deadheat: error: a\\x1b[2J\n"),
        (KeyError("a fault"), 70, "Traceback"),
    ],
)
def test_only_a_gate_gives_status_1(capsys, error, status, message):
    def command():
        raise error

    assert _process.guarded(command) == status
    assert capsys.readouterr().err.startswith(message)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(monkeypatch, terminal):
    class Stream(io.StringIO):
        def isatty(self):
            return terminal

    monkeypatch.setattr(sys, "stderr", stream := Stream())
    monkeypatch.setattr(_output, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with _output.progress() as progress:
        progress("Testing pairs", 1, 2)
        for _ in range(1000 * terminal):
            if "1/2" not in stream.getvalue():
                time.sleep(0.01)
    assert ("Testing pairs" in stream.getvalue()) == terminal
