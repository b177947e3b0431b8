#!/bin/sh
# Run the code in an earlier release's docs and examples against today's wheel, installed outside the clone:
# `scripts/check_release.sh COMMIT`. Today's tests run that code, with real windows.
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
cp -r tests pyproject.toml "$work/release"
git archive "$commit" README.md docs examples | tar -x -C "$work/release"
cd "$work/release"
# The tests of examples that came later are left out.
later=$(cd "$OLDPWD" && git diff --name-only --diff-filter=A "$commit" -- examples | sed -E 's|examples/(.*)\..*| and not \1|' | tr -d '\n')
WGPU_BACKEND_TYPE=Vulkan "$work/venv/bin/pytest" -q -n 2 -k "(example or top_to_bottom)$later" \
	tests/test_docs.py tests/test_examples.py tests/app/test_sources.py tests/demos/test_applications.py \
	tests/hosts/test_imgui_example.py tests/qt/test_on_x11.py tests/web/test_server.py
