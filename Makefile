# demo, test, test-platforms and bench each do their own set-up on Debian or Ubuntu.
export PYTHON ?= python3
# The tests start many Pythons, each much slower without cached bytecode.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
# One more worker than there are cores, since the tests spend some of their time waiting.
WORKERS := $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)
PYTEST := $(BIN)/pytest -q -n $(WORKERS) --maxprocesses 8 --dist worksteal
# `test` runs the tests that this selects, and `test-platforms` all the others.
EVERYDAY := not (platform or slow) or everyday

.PHONY: demo test test-platforms bench lock

demo:
	@scripts/setup.sh
	$(BIN)/pickframe demo --sdl

test:
	@scripts/setup.sh test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	WGPU_BACKEND_TYPE=Vulkan $(PYTEST) -m "$(EVERYDAY)" $(ARGS)

test-platforms:
	@scripts/setup.sh platforms
	WGPU_BACKEND_TYPE=Vulkan $(PYTEST) -m "not ($(EVERYDAY))" $(ARGS)
	WGPU_BACKEND_TYPE=OpenGL $(PYTEST) -m gpu $(ARGS)

bench:
	@scripts/setup.sh bench
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ARGS)

# Run after editing dependencies. Pins that still fit are kept; `make lock ARGS=--upgrade` moves them all.
lock:
	@scripts/setup.sh uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --custom-compile-command "make lock" \
		pyproject.toml --all-extras --group test --group bench --output-file requirements.lock $(ARGS)
