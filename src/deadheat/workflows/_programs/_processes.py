"""Run programs so that none, and no child of one, outlives its time-out or this process."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import IO, NamedTuple

import psutil

_KEPT_BYTES = 2**16
_ENDINGS = [
    getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, n)
]


class Run(NamedTuple):
    """A program that has ended. `status` is None after a time-out."""

    seconds: float
    status: int | None
    output: str
    errors: str


def _tail(file: IO[bytes]) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _KEPT_BYTES, 0))
    return file.read().decode(errors="replace")


def _family(process: "subprocess.Popen[bytes]") -> set[psutil.Process]:
    """Return a program's session, which holds its orphans too, and all their descendants."""
    found = set()
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if sys.platform == "win32":
                belongs = pid == process.pid
            else:
                belongs = os.getsid(pid) == process.pid
            if belongs:
                found.add(member := psutil.Process(pid))
                found.update(member.children(recursive=True))
    return found


def _end(process: "subprocess.Popen[bytes]") -> None:
    ended: set[psutil.Process] = set()
    while living := _family(process) - ended:
        for member in living:
            with contextlib.suppress(psutil.Error):
                member.kill()
        ended |= living


class Launcher:
    """Runs programs, from any thread, each in a session of its own."""

    def __init__(self, timeout: float | None, keeps_output: bool) -> None:
        self._timeout, self._keeps_output = timeout, keeps_output
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def run(self, arguments: list[str]) -> Run:
        """Run one program to its end, or to the time-out."""
        # Files, unlike pipes, cannot fill up or be held open by a child that lingers.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            with self._lock:
                if self._closed:
                    raise InterruptedError("The race is over.")
                start = time.perf_counter()
                process = subprocess.Popen(
                    arguments,
                    stdin=subprocess.DEVNULL,
                    stdout=output if self._keeps_output else subprocess.DEVNULL,
                    stderr=errors,
                    start_new_session=True,
                )
                self._running.add(process)
            # `wait` with a time-out polls, which would blur the run time.
            timer = threading.Timer(self._timeout or 0, _end, [process])
            if self._timeout:
                timer.start()
            status = process.wait()
            seconds = time.perf_counter() - start
            timer.cancel()
            _end(process)
            with self._lock:
                self._running.remove(process)
            late = self._timeout is not None and seconds > self._timeout
            return Run(seconds, None if late else status, _tail(output), _tail(errors))

    @contextlib.contextmanager
    def pool(self, jobs: int) -> Iterator[Executor]:
        """Give threads to run programs on. Leaving, for whatever reason, ends all that run."""
        interrupted = False

        def interrupt(*_: object) -> None:
            nonlocal interrupted
            if not (interrupted or self._closed):  # Nothing may cut the clearing up short.
                interrupted = True
                raise KeyboardInterrupt

        main = threading.current_thread() is threading.main_thread()
        heeded = [each for each in _ENDINGS if main and signal.getsignal(each) != signal.SIG_IGN]
        before = {each: signal.signal(each, interrupt) for each in heeded}
        threads = ThreadPoolExecutor(jobs)
        try:
            yield threads
        finally:
            self._closed = True
            with self._lock:
                running = list(self._running)
            for process in running:
                _end(process)
            threads.shutdown(cancel_futures=True)
            for each, handler in before.items():
                signal.signal(each, handler)
