# Keep to what GNU make 3.81 knows: macOS ships nothing newer.
BIN = .venv/bin

# Without saved bytecode, every program that a test starts would compile its own.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: play test test-quick lint lint-python lint-page-and-scripts bench bench-bots bench-checker bench-slips bench-restarts bench-review picture clean

play:
	@bin/tetris play $(ARGS)

test:
	@bin/setup test
	$(BIN)/python -m pytest -q -rfEs -n 5 --dist loadgroup $(ARGS)

test-quick:
	@bin/setup test
	$(BIN)/python -m pytest -q -rfEs -n 2 -m "not slow" $(ARGS)

lint: lint-python lint-page-and-scripts

lint-python:
	@bin/setup lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Biome is given its folder: at the top it would trip over the link that bin/setup holds as a lock.
lint-page-and-scripts:
	@command -v npm >/dev/null || { echo "Install Node.js and npm, for the page's linters." >&2; exit 1; }
	@[ node_modules/.package-lock.json -nt package.json ] || npm install --no-package-lock --no-audit --no-fund
	node_modules/.bin/biome ci --error-on-warnings tetris_suite/web
	node_modules/.bin/tsc --checkJs
	@command -v shellcheck >/dev/null || { echo "Install shellcheck with apt, dnf or brew." >&2; exit 1; }
	shellcheck bin/* .ci/run

bench:
	@bin/setup test
	$(BIN)/python -m benchmarks.speed $(ARGS)

bench-bots:
	@bin/setup
	$(BIN)/python -m benchmarks.bots $(ARGS)

bench-checker:
	@bin/setup test
	$(BIN)/python -m benchmarks.checker $(ARGS)

bench-slips:
	@bin/setup test
	$(BIN)/python -m benchmarks.checker.slips $(ARGS)

bench-restarts:
	@bin/setup test
	$(BIN)/python -m benchmarks.restarts $(ARGS)

bench-review:
	@bin/setup
	$(BIN)/python -m benchmarks.review $(ARGS)

picture:
	@bin/setup
	$(BIN)/python docs/pictures/record.py

# The prerequisite keeps `make -f` from cleaning some other folder.
clean: tetris_suite/py.typed
	rm -rf .venv node_modules .bench .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
