PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test quick lint bench soak

demo: .venv/run.done
	@$(BIN)/mushbridge demo

test: lint
	$(BIN)/pytest -n 6 --dist loadgroup

# All but the live suite and the browser.
quick: .venv/test.done
	$(BIN)/pytest -n 3 --dist loadgroup --ignore tests/live --ignore-glob '*test_browser*'

lint: .venv/test.done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/test.done
	$(BIN)/python -m tests.bench.odds
	$(BIN)/python -m tests.bench.bridge
	$(BIN)/python -m tests.bench.history
	$(BIN)/python -m tests.bench.spoilers
	$(BIN)/python -m tests.bench.softcode
	$(BIN)/python -m tests.bench.largest
	$(BIN)/python -m tests.bench.rules

soak: .venv/test.done
	$(BIN)/python -m tests.bench.soak
	$(BIN)/python -m tests.bench.rules kills

# Set-up never reads standard input, which may be commands piped to the demo.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mushbridge needs Python 3.11 or later. Name one with: make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv </dev/null

.venv/run.done: setup.cfg | $(BIN)/pip
	@echo "Installing mushbridge into .venv ..."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[design]' </dev/null
	@touch $@

.venv/test.done: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[test,tls,metrics,web,design]' </dev/null
	@touch $@ .venv/run.done
