PYTHON ?= python3
BIN := .venv/bin
KERNEL_TESTS := spanning given_distances point_linkages matrix_linkage constrained bisecting \
	counting hdbscan dbscan optics genie tree_queries tree_ordering tree_summary

.PHONY: demo test test-bounds lint bench

demo: .venv/product
	$(BIN)/python scripts/demo.py demo-output

test: .venv/test
	$(BIN)/pytest -q -n auto -rs

# The kernels' tests again, with every index checked.
test-bounds: .venv/test
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n auto $(KERNEL_TESTS:%=tests/test_%.py)

lint: .venv/test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# One job, or all that match a regular expression: make bench JOB="single uniform"
bench: .venv/bench
	$(BIN)/python -m benchmarks "$(JOB)"

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/product: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	touch $@

.venv/test .venv/bench: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable ".[all]" --group $(@F)
	touch $@
