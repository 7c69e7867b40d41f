# Each target sets up all it needs from uv.lock, inside this folder: .tools/ and .venv/.

PYTHON ?= $(shell for python in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys, tomllib; print(sys.executable)' 2>/dev/null && break; done)
UV ?= .tools/uv
BIN := .venv/bin

python = "$(or $(PYTHON),$(error Python 3.11 or later was not found. Name it: make PYTHON=/path/to/python))"

.PHONY: report test lint reference setup

report: setup
	$(BIN)/python configs/make_examples.py
	$(BIN)/rankcut run configs/claims.yaml

test: setup
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: setup
	$(BIN)/rankcut schema config > configs/config.schema.json
	$(BIN)/rankcut schema results > docs/results.schema.json
	$(BIN)/rankcut schema reference > docs/config-reference.md

setup: .venv/.synced
	@sh .ci/pdf_libraries.sh
	@$(BIN)/python -m compileall -q pipeline

.venv/.synced: pyproject.toml uv.lock | $(filter .tools/uv,$(UV))
	$(UV) sync --frozen --inexact $(if $(wildcard $(BIN)/python),,--python $(python))
	@touch $@

.tools/uv:
	$(python) .ci/fetch_uv.py
