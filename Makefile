PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/product
	$(BIN)/python scripts/demo.py demo-output

test: .venv/test
	$(BIN)/pytest -q -n auto -rs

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
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable .
	touch $@

.venv/test .venv/bench: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable ".[all]" --group $(@F)
	touch $@
