PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check bench gallery

run: .venv/app
	@sh resources/setup/qt-libraries.sh $(BIN)/python window
	$(BIN)/python main.py

test: .venv/dev
	@sh resources/setup/qt-libraries.sh $(BIN)/python headless
	$(BIN)/python -m pytest -q -n 2

check: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev
	@sh resources/setup/qt-libraries.sh $(BIN)/python headless
	$(BIN)/python -m tests.bench

gallery: .venv/app
	@sh resources/setup/qt-libraries.sh $(BIN)/python headless
	$(BIN)/python -m tools.gallery

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	@touch $@ .venv/app
