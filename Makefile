PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install run test lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install $(if $(TORCH),"$(TORCH)") --editable ".[dev]"
	touch $@

run: $(INSTALLED)
	$(BIN)/bioner serve --open

test: $(INSTALLED)
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
