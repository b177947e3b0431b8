"""Break the demos a line at a time, and count the faults that their logs, and the tests written from those, catch.

Run it as `PYTHONPATH=tests python -m benchmarks.breakages`. The faults are in tests/demo_uses. Each was chosen before
it was first run: do not fit them to the results.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import demo_uses
import pickframe_demos

DEMOS = Path(pickframe_demos.__file__).parent
AIM = 18
BREAKAGES = [(name, *breakage) for name in demo_uses.DEMOS for breakage in demo_uses.use_of(name).BREAKAGES]


def passes(folder, *command):
    """Run a Python module with the copy of the demos in `folder`."""
    variables = os.environ | {"PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([sys.executable, "-m", *command], cwd=folder, env=variables, capture_output=True, check=False)
    assert done.returncode in (0, 1), done
    return done.returncode == 0


def main():
    caught, written = [], set()
    with TemporaryDirectory() as folder:
        demos = shutil.copytree(DEMOS, Path(folder) / DEMOS.name, ignore=shutil.ignore_patterns("__pycache__"))
        for name, kind, old, new in BREAKAGES:
            replay = "pickframe", "replay", f"{demos}/logs/{name}.jsonl", "--app", f"{DEMOS.name}.{name}:build"
            test = "pytest", f"test_{name}.py"
            if name not in written:
                assert passes(folder, *replay, "--to-test", test[1]), f"no test could be written for {name}"
                assert passes(folder, *test), f"the test of {name} fails on the unchanged demo"
                written.add(name)
            source = (file := demos / f"{name}.py").read_text()
            assert source.count(old) == 1, old
            file.write_text(source.replace(old, new))
            caught.append([not passes(folder, *command) for command in (replay, test)])
            file.write_text(source)
            by_log, by_test = ("caught" if each else "ESCAPED" for each in caught[-1])
            print(f"{name:11}{kind:16}log: {by_log:8}test: {by_test:8}{old}", flush=True)
    by_logs, by_tests = map(sum, zip(*caught, strict=True))
    print(f"Of {len(caught)}, the logs catch {by_logs} and the written tests {by_tests}. The aim is {AIM}.")
    return int(min(by_logs, by_tests) < AIM)


if __name__ == "__main__":
    sys.exit(main())
