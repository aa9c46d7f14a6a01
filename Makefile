PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
NODE_BIN := node_modules/.bin
CHECKED_SCRIPTS = $(shell find bioner_ui tests -name '*.js' | grep -vxFf .prettierignore)
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup
# The tests start many processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run browser test test-scripts test-all lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install $(if $(TORCH),"$(TORCH)") --editable ".[dev]"
	touch $@

run: $(INSTALLED)
	$(BIN)/bioner serve --open

browser: $(INSTALLED)
	command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null \
		|| $(BIN)/playwright install chromium

test: browser
	$(PYTEST) -m "not slow" --hypothesis-profile quick

test-scripts:
	node --test $(shell find tests -name '*.test.js')

test-all: browser test-scripts
	$(PYTEST)

node_modules: package-lock.json
	npm ci
	touch $@

lint: $(INSTALLED) node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(NODE_BIN)/eslint $(CHECKED_SCRIPTS)
	$(NODE_BIN)/prettier --check $(CHECKED_SCRIPTS)
	@# Each asks to be checked, since --checkJs would also check the older scripts that it imports.
	@! grep -L '^// @ts-check' $(CHECKED_SCRIPTS) | sed 's|$$| must start with // @ts-check|' | grep .
	$(NODE_BIN)/tsc --allowJs --noEmit --strict --target es2023 --module nodenext $(CHECKED_SCRIPTS)
