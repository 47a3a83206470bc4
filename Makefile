PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench fleet test-oldest test-opensearch

# A stamp for each set of extras, so that `make demo` installs only what it needs.
.venv/with-%: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter-out core,$*),[$*])"
	$(BIN)/python -m compileall -q webmine recommender
	touch $@
.PRECIOUS: .venv/with-%

demo: .venv/with-core
	@$(BIN)/python -m demo.tour

test: .venv/with-test
	$(BIN)/python -m pytest -q -n 4 --dist worksteal

lint: .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(ONLY)

fleet: .venv/with-fleet
	@$(BIN)/python -m demo.fleet

# pip cannot choose the oldest versions that fit; uv can.
test-oldest: .venv/with-core
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	$(BIN)/uv pip install --quiet --python .venv/oldest --resolution lowest-direct --editable ".[test]"
	.venv/oldest/bin/python -m pytest -q -n 4 --dist worksteal

test-opensearch: .venv/with-test
	$(BIN)/python -m pytest -q tests_opensearch
