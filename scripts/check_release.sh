#!/bin/sh
# Run the code in an earlier release's docs and examples against today's wheel, installed outside the clone:
# `scripts/check_release.sh COMMIT`. That release's own tests run the code, with real windows.
set -eu
commit=$1
cd "$(dirname "$0")/.."
scripts/setup.sh platforms
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

.venv/bin/uv --quiet build --wheel --out-dir "$work" .
.venv/bin/uv --quiet venv --python .venv/bin/python "$work/venv"
.venv/bin/uv --quiet pip install --python "$work/venv" --constraint requirements.lock --group test \
	"$(echo "$work"/*.whl)[sdl,qt,web,tuio,mesh,pygfx]"

mkdir "$work/release"
git archive "$commit" README.md docs examples tests pyproject.toml | tar -x -C "$work/release"
cd "$work/release"
users_of_examples=$(grep -rl --include='test_*.py' 'support\.examples' tests)
# shellcheck disable=SC2086
WGPU_BACKEND_TYPE=Vulkan "$work/venv/bin/pytest" -q -n 2 \
	tests/test_docs.py::test_the_code_on_a_page_runs_from_top_to_bottom $users_of_examples examples/test_*.py
