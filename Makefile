# Each target sets up what it needs in .venv. To choose an interpreter: make test PYTHON=python3.12
PYTHON ?= python3
BIN := .venv/bin
# Compiling all of torch and transformers ahead of use would take half of the set-up time.
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile
TORCH := torch==2.13.0
# So modules are compiled on first use. Without this, every process would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-system lint constraints

demo: .venv/.installed
	$(BIN)/lookout demo

# In file order, so that the slow tests of the service do not all come last. For the groups, see
# tests/conftest.py.
test: .venv/.installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder --ignore tests/system

# Whole services that are killed, hung and restarted.
test-system: .venv/.installed-dev
	$(BIN)/pytest tests/system

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

# Resolves pyproject.toml afresh, whatever .venv holds, and pins the result.
constraints: | $(BIN)/pip
	echo '$(TORCH)' > .venv/torch.txt
	$(INSTALL) --dry-run --ignore-installed --report .venv/resolved.json \
		--constraint .venv/torch.txt --editable '.[dev]'
	$(BIN)/python .ci/pins.py .venv/resolved.json '$(TORCH)' > .venv/constraints.txt
	mv .venv/constraints.txt constraints.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo 'Lookout needs Python 3.11 or newer. Name one: make PYTHON=python3.12' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch .venv/.installed $@
