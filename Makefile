# Everything runs in .venv, which the first target that needs it makes.
PYTHON ?= python3
BIN := .venv/bin

PYTEST := -m pytest -q -n auto --maxprocesses 4
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test lowest coverage lint bench package

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/test .venv/lint: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@

demo: .venv/base
	$(BIN)/deadheat compare examples/scores.csv --rope 0.01 --seed 0

test: .venv/test
	$(BIN)/python $(PYTEST)

.venv/lowest/ready: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv .venv/lowest
	$(BIN)/python tests/lowest_versions.py > .venv/lowest/versions.txt
	.venv/lowest/bin/pip install --quiet --constraint .venv/lowest/versions.txt --editable ".[test]"
	touch $@

lowest: .venv/lowest/ready
	.venv/lowest/bin/python $(PYTEST) -m lowest

coverage: .venv/test
	NUMBA_DISABLE_JIT=1 $(BIN)/python $(PYTEST) --ignore tests/test_docs.py \
		--ignore tests/engine/test_processes.py --ignore tests/engine/test_cache.py \
		--cov=deadheat --cov-report=term-missing:skip-covered

lint: .venv/test .venv/lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test
	$(BIN)/python -m pytest -q benchmarks --benchmark-columns=median,min,rounds

package: .venv/lint
	$(BIN)/python tests/check_package.py
