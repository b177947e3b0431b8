"""Break the demos a line at a time, and count the faults that their logs, and the tests written from those, catch.

Run it as `python tests/benchmarks/breakages.py`. The list was fixed before its first run: do not fit it to the results.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pickframe_demos

DEMOS = Path(pickframe_demos.__file__).parent
AIM = 18
BREAKAGES = [  # a demo, the kind of fault, some of one line, and what replaces that
    ("shapes", "wrong colour", '"white" if event.type', '"red" if event.type'),
    ("shapes", "handler dropped", 'stand.on("click").subscribe(hop)', "pass"),
    ("billboards", "wrong node", "telescope.align(event.target))", "telescope.align(scene.camera))"),
    ("billboards", "tool off", "max_distance=25)", "max_distance=25, enabled=False)"),
    ("scopes", "wrong operator", "scene.camera.scope ^= scope", "scene.camera.scope &= ~scope"),
    ("scopes", "wrong constant", "cover.alpha - 0.45", "cover.alpha - 0.5"),
    ("panel", "wrong constant", "1 + at[0] / 2", "1 + at[0] / 3"),
    ("panel", "route dropped", 'pf.route(dial.rotation_changed, moons, "rotation")', "pass"),
    ("photos", "tool off", "inertia=True", "inertia=False"),
    ("photos", "tool off", "min_scale=0.5,", "rotate=False, min_scale=0.5,"),
    ("assembly", "wrong axis", "plane=(0, 1, 0)", "plane=(0, 0, 1)"),
    ("assembly", "call dropped", "chosen.clear()", "pass"),
    ("lasso", "wrong constant", "pf.Brush(20,", "pf.Brush(12,"),
    ("lasso", "wrong condition", 'self.erase or stroke.button == "eraser"', "self.erase"),
    (
        "swarm",
        "wrong colour",
        "school.update(event.instance, colors=GOLD)",
        'school.update(event.instance, colors="red")',
    ),
    ("flag", "wrong text", "{len(caught)} of {LEAVES}", "{len(caught) - 1} of {LEAVES}"),
    ("flag", "handler dropped", "lambda event: mark(shader, flag, event)", "lambda event: None"),
    ("editor", "call dropped", "history.pop().undo()", "history.pop()"),
    ("editor", "wrong sign", "[-np.linalg.inv(section", "[np.linalg.inv(section"),
    ("kiosk", "wrong value", "color=COATS[coat]", 'color=COATS["Moss"]'),
]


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
