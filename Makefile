PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs

demo: .venv/has-demo
	$(BIN)/wordvane demo

test: lint
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

lint: export DENO_NO_UPDATE_CHECK = 1
lint: .venv/has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --check-untyped-defs --allow-untyped-defs --allow-incomplete-defs benchmarks
	$(BIN)/lint-imports
	$(BIN)/deno check --quiet src/wordvane/viz/pages/assets/explorer/explorer.js
	$(BIN)/deno lint
	$(BIN)/deno fmt --check

docs: .venv/has-dev
	$(BIN)/python docs/generate.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-demo: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[demo]"
	touch $@

.venv/has-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
