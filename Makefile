PYTHON ?= python3
BIN := .venv/bin
SWEEP := $(BIN)/python -m noisesweep

.PHONY: install tables audit docs test test-all test-slurm test-packaging test-windows test-arm replicate bench

install: .venv/installed

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

tables: install
	$(SWEEP) study=lee
	$(SWEEP) study=larchenko
	$(SWEEP).report study=lee
	$(SWEEP).report study=larchenko

audit: install
	$(SWEEP) study=audit
	$(SWEEP).report study=audit

docs: install
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict

test: install docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto

test-all: install
	$(BIN)/pytest --numprocesses auto -m slow

test-packaging: install
	$(BIN)/pytest -m packaging

test-windows: install
	$(BIN)/pytest -m windows tests/platforms

test-arm: install
	$(BIN)/pytest -m arm tests/platforms

test-slurm: install
	tests/slurm/with-slurm $(BIN)/pytest -m slurm

replicate: install
	$(BIN)/pytest -m replication

bench: install
	$(BIN)/python -m pip install --quiet --editable '.[bench]'
	$(BIN)/python -m benchmarks
