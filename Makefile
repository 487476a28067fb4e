# Each target first sets up what it needs, in $(VENV). To try another Python:
#   make test PYTHON=python3.13 VENV=/tmp/venv313
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint format golden bench clean

demo: $(VENV)/.intopy
	$(BIN)/intopy transpile examples/inventory.lua -o build/demo/inventory.py
	@printf '\n==> examples/inventory.lua <==\n' && cat examples/inventory.lua
	@printf '\n==> build/demo/inventory.py, less its map of positions <==\n'
	@grep -v '^# intopy-map ' build/demo/inventory.py
	$(BIN)/python build/demo/inventory.py

test: lint
	$(BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/.tools
	$(BIN)/black --check --quiet --diff .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.tools
	$(BIN)/ruff check --select I --fix .
	$(BIN)/black .

# Translations only: the .out files come from each language's own implementation.
golden: $(VENV)/.intopy
	$(BIN)/intopy golden golden --update --only py

bench: $(VENV)/.intopy
	@$(BIN)/python -m compileall -q src
	$(BIN)/python -m bench $(ARGS)

clean:
	rm -rf build dist .hypothesis .*_cache

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.intopy: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.intopy
