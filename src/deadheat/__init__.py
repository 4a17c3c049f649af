"""Tell whether A is really better than B, or whether it is a dead heat."""

import importlib as _importlib

import lazy_loader as _lazy

from ._stored import moved as _moved

__version__ = "0.1.0"

# The stub lists the names. Each loads on first use, so a small test imports no pandas or Numba.
_public, _, __all__ = _lazy.attach_stub(__name__, __file__)
_moved.stand_in_for_old_modules()


def __getattr__(name: str) -> object:
    # These stay out of the stub, since `import *` must not need the adapters' extras.
    if name in ("baycomp", "causal", "datasets", "optuna", "sklearn", "tables"):
        return _importlib.import_module(f"{__name__}.{name}")
    globals()[name] = value = _public(name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
