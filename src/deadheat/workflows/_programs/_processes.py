"""Run programs so that none, and no child of one, outlives its time-out or this process."""

import contextlib
import errno
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import IO, NamedTuple

import psutil

from ..._base.words import option, spelling
from .._race import TroubleError

_KEPT_BYTES = 2**16
_DRAIN_SECONDS = 1.0
"""For the output of a program that has ended, if a daemon of its making holds the pipe open."""
_TICK_SECONDS, _PAUSE_SECONDS = 0.05, 0.3
"""This process looks at the clock so often, and was suspended if it could not for so long."""
_ATTEMPTS = 5
_SHORTAGES = errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EAGAIN, errno.ENOSPC
_ENDINGS = [
    getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, n)
]


class Run(NamedTuple):
    """A program that has ended. `status` is None after a time-out."""

    seconds: float
    status: int | None
    output: str
    errors: str
    cpu_seconds: float = 0.0
    """Of the program, and of the children that it waited for."""


class _Tail(threading.Thread):
    """Reads a pipe and keeps its end, so that no disk can fill up and cut it short."""

    def __init__(self, pipe: IO[bytes] | None) -> None:
        super().__init__(daemon=True)
        self._pipe, self._kept = pipe, bytearray()
        if pipe:
            self.start()

    def run(self) -> None:
        assert self._pipe
        with self._pipe as pipe:
            while more := pipe.read(_KEPT_BYTES):
                self._kept += more
                del self._kept[:-_KEPT_BYTES]

    def text(self) -> str:
        if self._pipe:
            self.join(_DRAIN_SECONDS)
        return bytes(self._kept).decode(errors="replace")


def _wait(process: "subprocess.Popen[bytes]") -> float:
    """Wait for a program's end without polling, which would blur its time. Return its CPU time."""
    if sys.platform == "win32":
        process.wait()
        return 0.0
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return used.ru_utime + used.ru_stime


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

    def __init__(self, timeout: float | None, timed: bool, folder: str | None = None) -> None:
        self._timeout, self._timed, self._folder = timeout, timed, folder
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False
        self._tick, self._resumed = time.monotonic(), 0.0

    def run(
        self, arguments: list[str], prepare: list[str] | None = None, cutoff: float | None = None
    ) -> Run:
        """Run one program to its end, its cutoff or the time-out. Repeat it if Ctrl-Z spoils it."""
        for _ in range(_ATTEMPTS):
            if prepare and (done := self._attempt(prepare, None)).status:
                raise TroubleError(
                    f"The command of {option('prepare')} ended with status {done.status}, so no "
                    f"score was recorded. Mend it. {done.errors.strip()[-200:]}"
                )
            start = time.monotonic()
            run = self._attempt(arguments, cutoff or self._timeout)
            paused = time.monotonic() - self._tick > _PAUSE_SECONDS or self._resumed > start
            if not (paused and (self._timed or run.status is None)):
                return run
        raise TroubleError(
            f"The race was suspended or starved during {_ATTEMPTS} runs in a row, so no score was "
            "recorded. Start it again when the machine has room."
        )

    def _attempt(self, arguments: list[str], timeout: float | None) -> Run:
        try:
            return self._start_and_wait(arguments, timeout)
        except (OSError, RuntimeError) as error:  # The latter if no thread can be started.
            if isinstance(error, OSError) and error.errno not in _SHORTAGES:
                raise
            raise TroubleError(
                f"The machine could not run another program: {error}. No score was recorded. "
                f"Lower {option('jobs')}, or raise the limit with ulimit."
            ) from error

    def _start_and_wait(self, arguments: list[str], timeout: float | None) -> Run:
        with self._lock:
            if self._closed:
                raise InterruptedError("The race is over.")
            start = time.perf_counter()
            process = subprocess.Popen(
                arguments,
                bufsize=0,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL if self._timed else subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
            self._running.add(process)
        output, errors = _Tail(process.stdout), _Tail(process.stderr)
        timer = threading.Timer(timeout or 0, _end, [process])
        if timeout:
            timer.start()
        cpu_seconds = _wait(process)
        seconds = time.perf_counter() - start
        timer.cancel()
        _end(process)
        with self._lock:
            self._running.remove(process)
        status = None if timeout is not None and seconds > timeout else process.returncode
        return Run(seconds, status, output.text(), errors.text(), cpu_seconds)

    def _watch_the_clock(self) -> None:
        while not self._closed:
            if (now := time.monotonic()) - self._tick > _PAUSE_SECONDS:
                self._resumed = now
            self._tick = now
            time.sleep(_TICK_SECONDS)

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
        threads, self._tick = (
            ThreadPoolExecutor(jobs, initializer=spelling.set, initargs=(spelling.get(),)),
            time.monotonic(),
        )
        threading.Thread(target=self._watch_the_clock, daemon=True).start()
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
