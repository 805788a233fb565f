PYTHON ?= python3
BIN := .venv/bin
# Written last, so that an interrupted install is picked up again.
BUILT := .venv/.built

.PHONY: run test bounds score units lint check-install conformance benchmark soak cartridges lock

run: $(BUILT)
	$(BIN)/vcs-workbench

# Work stealing gives each worker one stretch of the suite, so that neighbours share fixtures.
test: $(BUILT)
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# With a cache of its own, which leaves the usual kernels alone. A test that hangs is stopped.
bounds: $(BUILT)
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.venv/bounds-cache $(BIN)/python -m pytest tests/bounds \
		-o faulthandler_timeout=900 -o faulthandler_exit_on_timeout=true

score: $(BUILT)
	$(BIN)/vcs-workbench score --protocol claims --games pong,breakout --out results

# The matrix that the window opens on. A test says when a method's version has made it stale.
units: $(BUILT)
	$(BIN)/vcs-workbench units --out results
	cp results/units.json resources/units.json

lint: $(BUILT)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the last commit from a wheel and from git, outside the checkout. The script says what it needs.
check-install:
	$(PYTHON) tests/check_install.py

conformance: $(BUILT)
	$(BIN)/python -m tests.conformance.check
	$(BIN)/python -m tests.conformance.sound
	$(BIN)/python -m tests.conformance.variations
	$(BIN)/python -m tests.conformance.environments

benchmark: $(BUILT)
	$(BIN)/python -m benchmarks.speed

soak: $(BUILT)
	$(BIN)/python -m tests.soak

# Needs dasm. The binaries and symbols are committed, so only an edit to a source calls for this.
cartridges:
	cd resources/cartridges && for source in *.asm; do \
		dasm $$source -f3 -o$${source%.asm}.bin -s$${source%.asm}.sym || exit; done

# Needs uv, and keeps the versions already locked. The GPU libraries are left to torch, which pins those
# that its build needs: a CPU build needs none.
lock:
	uv pip compile pyproject.toml --quiet --extra dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make lock" --output-file requirements.lock
	grep -Ev '^(cuda-|nvidia-|triton)' requirements.lock > requirements.lock.new
	mv requirements.lock.new requirements.lock

$(BUILT): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: name one, as in make run PYTHON=python3.12")'
	@rm -f $@
	$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --requirement requirements.lock
	$(BIN)/python -m pip install --no-deps --editable .
	@touch $@
