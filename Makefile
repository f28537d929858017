# Each target first creates the environment, if it is missing.
PYTHON ?= python3
VENV ?= .venv
CONFIG ?= config/gran_grid.yaml
BIN := $(VENV)/bin

.PHONY: run test lint docs bench install

run: install  ## Train CONFIG, then sample, score and draw
	$(BIN)/python run_exp.py -c $(CONFIG) $(SET)
	$(BIN)/python run_exp.py -c $(CONFIG) --test $(SET)

test: install
	$(BIN)/python -m pytest -n 2 $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: install  ## Write the config reference from the schema
	$(BIN)/python -m graphscribe.config.reference > docs/configuration.md

bench: install
	$(BIN)/python -m benchmarks.speed

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "graphscribe needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@
