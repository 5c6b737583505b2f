PYTHON ?= python3
BIN := .venv/bin
# Every worker process imports the app afresh, which is several times as slow without bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run app test check bench soak gallery wheels wine

run: .venv/app
	@sh resources/setup/qt-libraries.sh $(BIN)/python window
	$(BIN)/python main.py

app: .venv/build
	@sh resources/setup/qt-libraries.sh $(BIN)/python window
	$(BIN)/python -m tools.app

test: .venv/dev
	@sh resources/setup/qt-libraries.sh $(BIN)/python headless
	$(BIN)/python -m pytest -q -n 2 --dist loadgroup $(OPTIONS)

check: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/dev
	@sh resources/setup/qt-libraries.sh $(BIN)/python headless
	$(BIN)/python -m tests.bench

soak: .venv/dev
	@sh resources/setup/qt-libraries.sh $(BIN)/python headless
	$(BIN)/python -m tests.soak

gallery: .venv/app
	@sh resources/setup/qt-libraries.sh $(BIN)/python headless
	$(BIN)/python -m tools.gallery

wheels: .venv/tools
	$(BIN)/python -m tools.wheels

wine: .venv/tools
	xvfb-run -a -s "-screen 0 1920x1080x24" sh tools/wine/run.sh $(or $(STAGES),setup test app)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/app: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	@touch $@

.venv/dev .venv/build .venv/tools: .venv/%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --no-compile -e ".[$*]"
	@touch $@ .venv/app
