# Each target sets up what it needs. Choose the interpreter with `make PYTHON=python3.13 ...`.
PYTHON ?= python3
BIN ?= .venv/bin
INSTALLED := $(if $(filter .venv/bin,$(BIN)),.venv/installed)
SELECT ?= not slow
SOURCES := $(shell find cogarch learners memories scenarios -type f ! -path '*/__pycache__/*')

.PHONY: demo test lint clean

# The demo runs on an ordinary install, so on the compiled engine.
demo: .venv-demo/installed
	.venv-demo/bin/cogarch demo

# Tests run on an editable install, so on the source as it is now. They start many processes,
# and without bytecode each would compile every module again.
test: export PYTHONDONTWRITEBYTECODE =
test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile -m "$(SELECT)" $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

clean:
	rm -rf .venv .venv-demo build dist *.egg-info

.venv-demo/installed: pyproject.toml setup.py compiled.txt $(SOURCES)
	@echo "Installing cogarch into .venv-demo. Compiling its engine takes a few minutes, once."
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet --disable-pip-version-check .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
