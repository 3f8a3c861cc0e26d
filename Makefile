PYTHON ?= python3
BIN := .venv/bin
DEMO := -a sklearn/logistic_regression -a sklearn/svm -a sklearn/random_forest -a weka/LibSVM -a weka/J48 -a weka/ZeroR

.PHONY: demo test lint test-slow test-cluster bench docs

demo: .venv/installed
	$(BIN)/harness run $(DEMO)

test: lint
	$(BIN)/harness plugin build --runtime local
	$(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist loadfile --durations 15

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy harness plugins/sdk/harness_worker containers/finish_environment.py scripts
	for worker in $$(find plugins containers -name worker.py); do $(BIN)/mypy $$(dirname $$worker)/*.py || exit 1; done
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_algorithm_docs.py --check
	$(BIN)/python scripts/generate_from_options.py --check

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow

test-cluster: .venv/installed-dev
	.ci/with-docker .ci/with-cluster $(BIN)/pytest -m slurm tests/cluster

bench: .venv/installed-dev
	for name in commands families overhead scale reading r_routes survival report cluster; do \
		$(BIN)/python benchmarks/$$name.py || exit 1; done

docs: .venv/installed
	$(BIN)/python scripts/generate_algorithm_docs.py
	$(BIN)/python scripts/generate_from_options.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
