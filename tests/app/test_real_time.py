"""An app under `run()`, in a real window, with another thread at work while it sleeps."""

import json
import os
import subprocess
import sys

from support.waiting import PATIENCE

PROGRAM = """
import json, threading, time
import pickframe as pf
from support.waiting import let_pass

app = pf.App(pf.Scene(), size=(200, 150))
seen = {"events": []}
app.scene.on("click", "long_press").subscribe(lambda event: seen["events"].append(event.type))

def other_thread():
    started.wait()
    let_pass(1.0)
    app.input.push(pf.PointerInput("down", 9, 9, time=app.time), pf.PointerInput("up", 9, 9, time=app.time + 0.08))
    let_pass(1.0)
    asked = time.perf_counter()
    app.scheduler.schedule_relative(0.3, lambda *_: (seen.update(waited=time.perf_counter() - asked), app.close())[1])

started = threading.Event()
app.scheduler.schedule(lambda *_: started.set())
threading.Thread(target=other_thread).start()
with app.record("log.jsonl"):
    app.run()
print(json.dumps(seen))
"""


def test_a_sleeping_window_runs_no_frames_yet_its_clock_goes_on_for_other_threads(xvfb, tmp_path):
    environment = os.environ | {"DISPLAY": xvfb, "WGPU_BACKEND_TYPE": "Vulkan"}
    seen = json.loads(
        subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, cwd=tmp_path, timeout=PATIENCE)
    )
    assert seen["events"] == ["click"]
    assert seen["waited"] >= 0.29, "the timer counted from the last frame, not from when it was set"
    assert (tmp_path / "log.jsonl").read_text().count('"update"') < 20


DEBOUNCING = """
import pickframe as pf

scene = pf.Scene()
box = scene.add(pf.Mesh(pf.box()))

def finish(node):
    scene.remove(node)
    print(box.parent, app.time >= 0.5)
    app.close()

box.on("click").map(lambda event: event.target).debounce(0.5).subscribe(finish)
app = pf.App(scene, size=(200, 150))
app.input.push(pf.PointerInput("down", 100, 75), pf.PointerInput("up", 100, 75))
with app.record("log.jsonl"):
    app.run()
"""


def test_a_sleeping_window_wakes_for_a_timed_operator_that_was_given_no_scheduler(xvfb, tmp_path):
    environment = os.environ | {"DISPLAY": xvfb, "WGPU_BACKEND_TYPE": "Vulkan"}
    said = subprocess.check_output([sys.executable, "-c", DEBOUNCING], env=environment, cwd=tmp_path, timeout=PATIENCE)
    assert said.split() == [b"None", b"True"]
    assert (tmp_path / "log.jsonl").read_text().count('"update"') < 10
