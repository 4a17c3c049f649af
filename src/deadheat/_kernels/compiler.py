"""The one place that owns Numba's flags and its cache, and that uses its private names.

Those are the flag `_nrt`, a dispatcher's `_cache`, `FunctionCache` with its `_index_key` and its
`_cache_file`, a compiler's `state`, and the members of `JITCodeLibrary` that `_Unbuilt` names.
"""

import functools
import hashlib
import inspect
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.serialize import dumps
from numba.extending import is_jitted, register_jitable

from . import KernelError, sources

_F = TypeVar("_F", bound=Callable[..., Any])

# Without fastmath the NumPy backend gets the same bits. Without the runtime (`_nrt`) a view costs
# no atomic reference count, and a kernel cannot allocate: callers pass scratch arrays.
_FLAGS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_QUIET_SECONDS = 1.0  # Loading from the cache takes less.


@functools.cache
def _sources_digest() -> str:
    digest = hashlib.sha256()
    for path in sources():
        digest.update(path.read_bytes())
    return digest.hexdigest()


class _Checked:
    """A cache's files, with a digest beside each entry's machine code.

    A damaged file may still unpickle, and running its code would crash the interpreter.
    """

    def __init__(self, files: Any) -> None:
        self._files = files
        self.flush = files.flush

    def save(self, key: Any, data: Any) -> None:
        entry = dumps((key, data))
        self._files.save(key, (hashlib.sha256(entry).digest(), entry))

    def load(self, key: Any) -> Any:
        digest, entry = self._files.load(key) or (b"", b"")
        if hashlib.sha256(entry).digest() != digest:
            return None
        # The index is written first, so for a moment it can point to an older entry's file.
        stored_key, data = pickle.loads(entry)
        return data if stored_key == key else None


class _Cache(FunctionCache):  # type: ignore[misc]
    """A cache that any kernel source invalidates, and whose failures only cost a compilation."""

    _cache_file: Any

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Checked(self._cache_file)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return (*super()._index_key(sig, codegen), _sources_digest())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything. Start the index afresh.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


class _Unbuilt(JITCodeLibrary):  # type: ignore[misc]
    """Code that only its callers optimise and turn into machine code.

    Numba would do both for each function, and again for every caller on the way up to the kernel.
    """

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # This keeps a copy for the callers.
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _ForCallers(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _Unbuilt(self.state.targetctx.codegen(), self.state.func_id.func_name)
        return super().define_pipelines()


_INNER_FLAGS = {"no_cpython_wrapper": True, "pipeline_class": _ForCallers, **_FLAGS}


@functools.cache
def _announce() -> None:
    if sys.stderr and sys.stderr.isatty():
        print("deadheat: compiling its kernels, which later runs reuse.", file=sys.stderr)


def _compile(dispatcher: Any, arguments: tuple[Any, ...]) -> None:
    """Compile on another thread, because LLVM holds Ctrl-C back for seconds and can swallow it."""
    compiled: Future[Any] = Future()

    def work() -> None:
        try:
            compiled.set_result(dispatcher.compile(tuple(map(numba.typeof, arguments))))
        except Exception as error:
            compiled.set_exception(error)

    threading.Thread(target=work, name="deadheat-compiler", daemon=True).start()
    if not wait([compiled], _QUIET_SECONDS).done:
        _announce()
    if error := compiled.exception():
        raise KernelError(error) from error


def routine(function: _F, fastmath: object = False) -> _F:
    """Let kernels call `function`, which is compiled once and not inlined. Python cannot."""
    return cast(_F, numba.njit(fastmath=fastmath, **_INNER_FLAGS)(function))


def summing(function: _F) -> _F:
    """Make a `routine` whose sums may run in any order, as SIMD needs. Round what it gives."""
    return routine(function, {"reassoc", "contract", "nsz"})


def cached(function: _F, pipeline: Any = Compiler) -> _F:
    """Compile `function` for Python and for other compiled code, and keep that on disk."""
    dispatcher = numba.njit(nogil=True, pipeline_class=pipeline, **_FLAGS)(function)
    if is_jitted(dispatcher):
        with suppress(RuntimeError):  # No folder is writable: compile in every process.
            dispatcher._cache = _Cache(function)
    return cast(_F, dispatcher)


def checking(check: Callable[..., None]) -> Callable[[_F], _F]:
    """Make a `cached` function that first shows its arguments' Numba types to `check`."""

    class Checking(Compiler):  # type: ignore[misc]
        def define_pipelines(self) -> Any:
            check(*self.state.args)
            return super().define_pipelines()

    return lambda function: cached(function, Checking)


def inner(entry: _F) -> _F:
    """Return a `kernel` as other compiled code can call it."""
    return cast(_F, cast(Any, entry).__wrapped__)


def kernel(function: _F) -> _F:
    """Make an entry point from Python. Its first call compiles it, or loads it from the cache.

    Callers pass writable C-contiguous arrays of fixed dtypes, so each kernel has one signature.
    """
    dispatcher, ready = cached(function), False

    @functools.wraps(dispatcher, updated=())
    def call(*arguments: Any) -> Any:
        nonlocal ready
        if not ready and is_jitted(dispatcher):
            _compile(dispatcher, arguments)
        ready = True
        return dispatcher(*arguments)

    return cast(_F, call)


def helper(function: _F) -> _F:
    """Let kernels call `function`, inlined. It stays a plain function for Python callers."""
    register_jitable(forceinline=True, **_INNER_FLAGS)(function)
    return function


def share(*modules: ModuleType, but: tuple[object, ...] = ()) -> None:
    """Make a helper of every function that these modules define."""
    for module in modules:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and function not in but:
                helper(function)
