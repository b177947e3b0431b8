"""A million random inputs from ten fingers, a mouse, and a pen with its palms, on a scene that keeps changing.

Run it with `PYTHONPATH=tests python -m benchmarks.soak [INPUTS]`. It fails on a broken event rule or growing memory.
"""

import random
import sys
import time
from collections import Counter

import numpy as np

import pickframe as pf
from benchmarks.peers.report import resident_bytes
from pickframe.testing import RuleChecker

SIZE = (320, 240)
NODES = 200
GROWTH = 1.03  # of resident memory, from a fifth of the way through to the end
BEHAVIORS = (pf.Manipulator, pf.TouchSensor, pf.PlaneSensor, pf.SphereSensor, pf.CylinderSensor)


class Churn:
    def __init__(self, rng):
        self.rng = rng
        self.scene = pf.Scene()
        self.scene.attach(pf.OrbitControls(min_distance=3, max_distance=12))
        self.cloud = self.scene.add(pf.Points(np.zeros((0, 3)), size=8))
        self.nodes = []
        for _ in range(NODES):
            self.add()

    def place(self):
        return [self.rng.uniform(-2, 2) for _ in range(3)]

    def add(self):
        rng = self.rng
        material = pf.Material((rng.random(), 0.5, 0.5, rng.choice((1, 0.5))), layered=rng.random() < 0.2)
        node = pf.Mesh(pf.box(*(rng.uniform(0.2, 0.6) for _ in range(3))), material, translation=self.place())
        (rng.choice(self.nodes) if self.nodes and rng.random() < 0.2 else self.scene).add(node)
        if rng.random() < 0.6:
            behavior = node.attach(rng.choice(BEHAVIORS)())
            if isinstance(behavior, pf.Manipulator):
                behavior.inertia, behavior.min_scale, behavior.max_scale = True, 0.3, 2
                behavior.bounds = (-3, -3, -3), (3, 3, 3)
        if rng.random() < 0.2:
            node.on(rng.choice(("click", "drag_end", "long_press", "pointer_enter"))).subscribe(lambda _: self.edit())
        self.nodes.append(node)

    def edit(self):
        node, choice = self.rng.choice(self.nodes), self.rng.random()
        if choice < 0.4:
            node.parent.remove(node)
            gone = set(node.walk())
            self.nodes = [other for other in self.nodes if other not in gone]
            for _ in gone:
                self.add()
        elif choice < 0.7:
            self.scene.add(node).translation = self.place()
        elif choice < 0.9:
            node.visible = not node.visible
        elif choice < 0.99:
            self.cloud.positions = [self.place() for _ in range(self.rng.randrange(50))]
        else:  # the fingers pan the camera off into the void
            self.scene.camera.translation, self.scene.camera.rotation = (0, 0, 5), (0, 0, 0, 1)


def random_input(rng, places, has_pen):
    """Mostly what a hand would do, and now and then what none could."""
    number = rng.randrange(12 if has_pen else 11)
    device, button, size, tilt = "touch", "left", None, None
    if number == 10:
        device, button = "mouse", rng.choice(("left", "left", "right"))
    elif number == 11:
        device, button = "pen", rng.choice(("left", "left", "eraser"))
        tilt = rng.choice((None, (rng.uniform(-1, 1), rng.uniform(-1, 1))))
    else:
        size = rng.choices((None, (30, 40), (90, 200)), (50, 49, 1))[0]
    if number in places:
        phase = rng.choices(("move", "up", "cancel", "down", "leave"), (90, 8, 1, 0.5, 0.5))[0]
        x, y = (part + rng.gauss(0, 3) for part in places[number])
    else:
        phase = rng.choices(("down", "move", "up"), (80, 15, 5))[0]
        x, y = (rng.uniform(-10, side + 10) for side in SIZE)
    if phase == "down" or number in places:
        places[number] = x, y
    if phase in ("up", "cancel"):
        places.pop(number, None)
    return pf.PointerInput(phase, x, y, number, device, button, size=size, tilt=tilt)


def main(total):
    rng, places, heard, readings = random.Random(0), {}, Counter(), []
    churn, began = Churn(rng), time.perf_counter()
    with pf.App(churn.scene, SIZE, headless=True, draw=False) as app:
        rules = RuleChecker(app)
        app.events.subscribe(lambda event: heard.update([event.type]))
        for frame in range(total // 50):
            has_pen = frame % 60 < 20  # it is put away for the rest, so that the fingers have the whole screen
            app.input.push(*(random_input(rng, places, has_pen) for _ in range(50)))
            if frame % 60 == 20:
                app.input.push(pf.PointerInput("cancel", *places.pop(11, (0, 0)), 11, "pen"))
            churn.edit()
            app.step(rng.choice((1 / 60, 1 / 60, 0.2)))
            if frame % 100 == 0:
                app.snapshot()
            if (frame + 1) % (total // 500) == 0:
                readings.append(resident_bytes() / 1e6)
    rules.assert_at_rest()
    print(f"{total:,} inputs, {heard.total():,} events, no broken rule, {time.perf_counter() - began:.0f} s")
    print(", ".join(f"{kind} {count:,}" for kind, count in sorted(heard.items())))
    print("resident MB at each tenth:", *(f"{reading:.0f}" for reading in readings))
    return int(readings[-1] > GROWTH * readings[1])


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
