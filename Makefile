PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint tools

demo: .venv/ready
	$(BIN)/tailrecall ingest examples/history --store .demo --workspace shop
	$(BIN)/tailrecall recall "Why were customers billed twice?" --store .demo --workspace shop --budget 200

test: .venv/ready
	$(BIN)/pytest -q -n 2

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Hosts read the tools' descriptions from a file, so that they need not wait for Python.
tools: .venv/ready
	$(BIN)/python -m tailrecall.api.tools > retrieval/tailrecall/hosts/tools.json

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
