PYTHON ?= python3
BIN := .venv/bin
DEMO := -a native/blend -a sklearn/logistic_regression -a sklearn/svm -a sklearn/random_forest -a weka/LibSVM -a weka/J48 -a weka/ZeroR
# Tests run side by side, so each keeps its linear algebra to one thread.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
PYTEST := pytest --numprocesses logical --maxprocesses 4 --dist loadfile --durations 15
USES_EVERY_DEPENDENCY := tests/cli/test_cli.py tests/data tests/engine/test_golden.py \
	tests/model tests/formats/test_store_and_model.py tests/reporting/test_report.py tests/reporting/test_validation.py \
	tests/engine/cluster/test_parsl.py tests/workers/test_engines.py::test_doctor_tries_the_engine_itself \
	tests/workers/test_interruptions.py::test_a_build_that_is_killed_is_never_used

.PHONY: demo test lint test-slow test-machines test-lowest bench docs

demo: .venv/installed
	$(BIN)/harness run $(DEMO)

test: lint
	$(BIN)/harness plugin build --runtime local
	$(ONE_THREAD) $(BIN)/$(PYTEST)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy harness plugins/sdk/harness_worker containers/finish_environment.py scripts
	for worker in $$(find plugins containers -name worker.py); do $(BIN)/mypy $$(dirname $$worker)/*.py || exit 1; done
	$(BIN)/lint-imports
	$(BIN)/python scripts/generate_algorithm_docs.py --check
	$(BIN)/python scripts/generate_from_options.py --check
	$(BIN)/python scripts/generate_record_schemas.py --check

test-slow: .venv/installed-dev
	$(BIN)/pytest -m slow

# These tests mostly wait, for SLURM or for downloads, so more of them run at once than there are cores.
test-machines: .venv/installed-dev
	$(ONE_THREAD) .ci/with-docker .ci/with-cluster $(BIN)/pytest -m '(slurm or ci or docker) and not slow' --numprocesses 3 --dist loadfile --durations 15

test-lowest: .venv-lowest/installed
	$(ONE_THREAD) .venv-lowest/bin/$(PYTEST) -m 'not slow and not ci' $(USES_EVERY_DEPENDENCY)

bench: .venv/installed-dev
	for script in $$(grep -l '^if __name__ == "__main__"' benchmarks/*.py); do $(BIN)/python $$script || exit 1; done

docs: .venv/installed
	$(BIN)/python scripts/generate_algorithm_docs.py
	$(BIN)/python scripts/generate_from_options.py
	$(BIN)/python scripts/generate_record_schemas.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	$(PYTHON) scripts/lowest_versions.py > .venv-lowest/constraints.txt
	.venv-lowest/bin/pip install --quiet --constraint .venv-lowest/constraints.txt --editable '.[dev]'
	touch $@
