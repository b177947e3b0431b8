# demo, test and bench each do their own set-up on Debian or Ubuntu.
export PYTHON ?= python3
# The tests start many Pythons, each much slower without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
# One more than there are cores, since the tests with windows spend much of their time waiting.
WORKERS := $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

.PHONY: demo test bench lock

demo:
	@scripts/setup.sh
	$(BIN)/pickframe demo --sdl

test:
	@scripts/setup.sh test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	WGPU_BACKEND_TYPE=Vulkan $(BIN)/pytest -q -n $(WORKERS) --maxprocesses 8 --dist worksteal
	WGPU_BACKEND_TYPE=OpenGL $(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal -m gpu

bench:
	@scripts/setup.sh bench
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

# Run after editing dependencies. Pins that still fit are kept; `make lock ARGS=--upgrade` moves them all.
lock:
	@scripts/setup.sh uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --custom-compile-command "make lock" \
		pyproject.toml --all-extras --group test --group bench --output-file requirements.lock $(ARGS)
