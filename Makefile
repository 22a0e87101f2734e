PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheels tools plugins

demo: .venv/ready
	$(BIN)/tailrecall ingest examples/history --store .demo --workspace shop
	$(BIN)/tailrecall recall "Why were customers billed twice?" --store .demo --workspace shop --budget 200

test: .venv/ready
	$(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/deptry indexers retrieval eval

# Nobody should need a compiler to install it.
wheels: .venv/ready
	for platform in x86_64-manylinux_2_28 aarch64-manylinux_2_28 macos windows; do \
	  for python in 3.11 3.12 3.13 3.14; do \
	    MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile --quiet pyproject.toml --extra team \
	      --only-binary :all: --python-platform $$platform --python-version $$python >/dev/null \
	      || exit 1; \
	  done; \
	done

# Hosts read the tools' descriptions from a file, so that they need not wait for Python.
tools: .venv/ready
	$(BIN)/python -m tailrecall.api.tools > retrieval/tailrecall/hosts/tools.json

plugins: .venv/ready
	$(BIN)/python -m tailrecall.hosts.packaging

# uv does not read pip's settings, so it is told of any folder of wheels that pip has been given.
.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python $(addprefix --find-links ,$(PIP_FIND_LINKS)) \
	  --constraint constraints.txt --editable ".[dev]"
	touch $@
