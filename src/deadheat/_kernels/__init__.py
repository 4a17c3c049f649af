"""The Numba kernels: serial, free of the GIL, and writing into arrays that the caller owns."""

import functools
import os
from pathlib import Path


def sources() -> list[Path]:
    """Return the files that the kernels are made from: their own, and every layer's below them.

    A constant that a kernel reads is compiled into it, wherever it is defined.
    """
    package, layers = Path(__file__).parent.parent, ("_kernels", "_lanes", "_inputs", "_base")
    return sorted(path for layer in layers for path in package.glob(f"{layer}/*.py"))


@functools.cache
def is_cached(name: str) -> bool:
    """Guess, without importing Numba, whether it has this module's or this kernel's code on disk.

    A wrong guess costs time only.
    """
    newest, index = max(path.stat().st_mtime for path in sources()), f"{name}[.-]*.nbi"
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        found = [*Path(chosen).glob(f"_kernels*/{index}")]
    else:
        found = [*Path(__file__).parent.glob(f"__pycache__/{index}")]
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        found = found or [*Path(home).glob(f"numba/_kernels*/{index}")]
    return any(path.stat().st_mtime >= newest for path in found)


class KernelError(RuntimeError):
    """The kernels cannot be imported or compiled. Its argument is the cause."""

    def __str__(self) -> str:
        cause = " ".join(repr(self.args[0]).split())
        return (
            f"deadheat's kernels cannot be loaded ({cause:.200}). Install another release of Numba."
        )
