PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt $(PIP_OPTIONS)

PRECOMPILE := $(BIN)/python -c "import sys, fiberscope as fs; from fiberscope.sampling.tasks import precompile; precompile(fs.Model([1, 1], [1, 1], kind=sys.argv[1]))"

.PHONY: app kernels test test-full lint docs notebook install

app: install
	$(BIN)/fiberscope app $(ARGS)

# Both variants of the kernels are compiled once, before the test processes fan out.
kernels: .venv/dev-installed
	$(PRECOMPILE) directed & $(PRECOMPILE) undirected && wait $$!

CHOSEN := not slow
test: kernels
	$(BIN)/python -m pytest --numprocesses 2 --dist worksteal -m "$(CHOSEN)" $(ARGS)

test-full: export FIBERSCOPE_FULL = 1
test-full: CHOSEN :=
test-full: test

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# A warning fails the build, and a link to a missing page or heading is one.
docs: .venv/dev-installed
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env docs build/docs
	@echo "Open build/docs/index.html"

notebook: .venv/dev-installed
	$(BIN)/jupyter lab notebooks

install: .venv/installed

$(BIN)/python:
	@command -v $(PYTHON) >/dev/null || { echo "fiberscope needs $(PYTHON). Install it, or give its path as PYTHON=..."; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing fiberscope into .venv; the first time takes a minute or two."
	$(PIP_INSTALL) --editable .
	@touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) --editable ".[dev]"
	@touch .venv/installed $@
