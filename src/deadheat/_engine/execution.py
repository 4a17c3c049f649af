"""How a job runs: its seed, its backend and its threads."""

import functools
import importlib
import math
import os
import secrets
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from types import ModuleType
from typing import Any, TypeVar, cast

import numpy as np

from .._base.aliases import Array, Backend, Seed
from .._inputs import options
from .._kernels import KernelError, is_cached
from .._lanes import streams
from . import costs

_T = TypeVar("_T")

_numpy_seconds = 0.0
_kernel_seconds: dict[str, float] = {}
_kernels_work = True


@dataclass(frozen=True)
class Execution:
    """The checked `rng`, `workers` and `backend` of a call."""

    key: Array
    workers: int | None
    backend: str

    @classmethod
    def check(cls, rng: Seed, workers: object, backend: object) -> "Execution":
        """Check the arguments, and take 256 bits from `rng`."""
        every_core = workers is None or (isinstance(workers, int) and workers == -1)
        count = None if every_core else options.whole("workers", workers, 1, 4096)
        name = options.choice("backend", backend, ("auto", "numpy", "numba"))
        if rng is None:
            words = os.urandom(32)
        else:
            words = _words_of(rng) if type(rng) is int else generator(rng).bytes(32)
        return cls(np.ndarray((2, 4), "<u4", words).astype(np.uint32), count, name)

    def compiled(self, numpy_seconds: float, name: str = "") -> bool:
        """Say whether to use Numba for work that NumPy would need about this long for.

        "auto" changes over for good once NumPy's work has cost enough: the process's work for
        loading Numba, and this kernel's own for compiling it if it is not cached.
        """
        global _numpy_seconds
        if self.backend == "numpy":
            return False
        if self.backend == "numba" or numpy_seconds == math.inf:
            _numpy_seconds = _kernel_seconds[name] = math.inf
            return self.backend == "numba" or _kernels_work
        _numpy_seconds += numpy_seconds
        spent = _kernel_seconds[name] = _kernel_seconds.get(name, 0.0) + numpy_seconds
        if _numpy_seconds < costs.LOAD_SECONDS or not _kernels_work:
            return False
        return spent >= costs.COMPILE_SECONDS or is_cached(name)

    def on_backend(self, name: str, numpy_seconds: float, job: Callable[[ModuleType], _T]) -> _T:
        """Run `job` on a module of `_kernels` or of `_vectorized`, as `compiled` decides.

        `name` is the module's, and after a dot that of the kernel if the module has several. If the
        kernels fail to load, "auto" runs the job again on NumPy, and stays there.
        """
        global _kernels_work
        module = name.partition(".")[0]
        if self.compiled(numpy_seconds, name):
            try:
                return job(load_kernels(module))
            except KernelError as error:
                if self.backend == "numba":
                    raise
                if _kernels_work:
                    _kernels_work = False
                    warnings.warn(f"{error} Going on with NumPy, which is slower.", stacklevel=2)
        return job(_load("_vectorized", module))

    def threads(self, seconds: float) -> int:
        """Return how many threads about this much work deserves."""
        worthwhile = int(seconds / costs.THREAD_SECONDS)
        return 1 if worthwhile < 2 else min(worthwhile, self.workers or usable_cores())

    def row_keys(self, rows: Array) -> Array:
        """Derive an independent key for each of these row numbers."""
        return np.array(streams.seed(self.key[0], rows.astype(np.uint32))).T.copy()


@dataclass(frozen=True)
class Repeatable:
    """The checked `rng`, `workers` and `backend` of a workflow, with a seed that it can state."""

    seed: int
    workers: int | None
    backend: Backend

    @classmethod
    def check(cls, rng: Seed, workers: object = None, backend: object = "auto") -> "Repeatable":
        """Check the arguments. An integer is its own seed, and any other `rng` draws one."""
        if rng is None:
            seed = secrets.randbelow(10**9)
        else:
            seed = int(rng if isinstance(rng, Integral) else generator(rng).integers(2**53))
        checked = Execution.check(seed, workers, backend)
        return cls(seed, checked.workers, cast("Backend", checked.backend))

    @property
    def arguments(self) -> dict[str, Any]:
        """The keywords that hand these on to a test."""
        return {"rng": self.seed, "workers": self.workers, "backend": self.backend}

    @property
    def execution(self) -> Execution:
        """The same, as the engine takes them."""
        return Execution.check(self.seed, self.workers, self.backend)


def words(keys: Array, first: int, count: int) -> Array:
    """Return `count` random 32-bit words for each row's key, from the streams `first` and up."""
    numbers = np.arange(first, first + count, dtype=np.uint32)
    drawn: Array = streams.seed(keys.T[:, :, None], numbers)[3].astype(np.int64)
    return drawn


@functools.lru_cache(maxsize=64)
def _words_of(seed: int) -> bytes:
    return generator(seed).bytes(32)


@functools.cache
def _load(package: str, name: str) -> ModuleType:
    return importlib.import_module(f"deadheat.{package}.{name}")


def load_kernels(name: str) -> ModuleType:
    """Import a module of `_kernels`."""
    try:
        return _load("_kernels", name)
    except Exception as error:  # A Numba that does not fit its surroundings can raise anything.
        raise KernelError(error) from error


def is_compiled(backend: ModuleType) -> bool:
    """Say whether this is a module of `_kernels`."""
    return backend.__package__ == "deadheat._kernels"


def generator(rng: Seed) -> np.random.Generator:
    """Call `default_rng`, naming the argument if it fails."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise type(error)(
            f"rng must be None, a non-negative integer or a NumPy Generator, not {rng!r}."
        ) from None


def usable_cores() -> int:
    """Count the cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
