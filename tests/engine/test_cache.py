"""The kernels' cache on disk is optional, is never stale, and mends itself."""

import shutil
from pathlib import Path

import pytest

import deadheat as dh
from tests.engine.test_processes import python

pytestmark = pytest.mark.lowest

PROBE = """
from .._inputs.options import RANK_PRIOR
from .compiler import kernel
from .other import value
@kernel
def f():
    return value() + RANK_PRIOR
"""
OTHER = "from .compiler import helper\n@helper\ndef value():\n    return {}\n"


@pytest.fixture
def package(tmp_path):
    """A copy of the package with one more kernel, and no other place for its cache."""
    package = tmp_path / "deadheat"
    shutil.copytree(Path(dh.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "_kernels" / "probe.py").write_text(PROBE)
    (package / "_kernels" / "other.py").write_text(OTHER.format(1))
    (tmp_path / "file").touch()
    return package


def probe(package):
    """Return the kernel's value in a new process, and whether it came from the cache."""
    code = "from deadheat._kernels.probe import f; print(f(), len(f.__wrapped__.stats.cache_hits))"
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], f"{package}/../file/x")
    value, hits = python(code, package.parent, PYTHONDONTWRITEBYTECODE="1", **blocked).split()
    return float(value), hits == "1"


def test_no_folder_is_writable(package):
    # A file in the folder's place stops even root from writing.
    (package / "_kernels" / "__pycache__").touch()
    assert probe(package) == (1.5, False)


def test_a_change_in_a_callee_or_in_a_constant_is_compiled(package):
    assert [probe(package), probe(package)] == [(1.5, False), (1.5, True)]
    (package / "_kernels" / "other.py").write_text(OTHER.format(2))
    assert probe(package) == (2.5, False)
    options = package / "_inputs" / "options.py"
    options.write_text(options.read_text().replace("RANK_PRIOR = 0.5", "RANK_PRIOR = 0.7"))
    assert probe(package) == (2.7, False)


def test_a_damaged_file_is_compiled_again(package):
    probe(package)
    (code,), (index,) = (package.glob(f"_kernels/__pycache__/*.{end}") for end in ("nbc", "nbi"))
    whole = code.read_bytes()
    start = whole.index(b"\x7fELF") + 64 if b"\x7fELF" in whole else len(whole) // 4
    code.write_bytes(whole[:start] + bytes(1024) + whole[start + 1024 :])
    assert [probe(package), probe(package)] == [(1.5, False), (1.5, True)]
    index.write_bytes(b"torn")
    assert probe(package) == (1.5, False)


def test_the_key_covers_every_module_that_a_kernel_imports():
    code = """
        import importlib, pathlib, sys
        from deadheat._kernels import sources
        for path in sources():
            if path.parent.name == "_kernels":
                importlib.import_module(f"deadheat._kernels.{path.stem}".removesuffix(".__init__"))
        used = {name: m for name, m in sys.modules.items() if name.startswith("deadheat.")}
        files = {n: pathlib.Path(m.__file__) for n, m in used.items() if "__file__" in vars(m)}
        missed = [n for n in files if files[n] not in sources() and "_stored" not in n]
        print(len(files) > 30, missed)
    """
    assert python(code) == "True []"
