"""Cards in a browser: `python examples/web_table.py`. Add `0.0.0.0` to let tablets on your network join in."""

import sys

import pickframe as pf
from pickframe.web import serve

scene = pf.Scene(background="#2b3245")
scene.camera = pf.OrthographicCamera(4, translation=(0, 0, 5), min_aspect=1.5)  # all of it fits an upright phone
for x, color in (-2, "tomato"), (0, "gold"), (2, "teal"):
    material = pf.Material(color=color, unlit=True, layered=True)
    card = scene.add(pf.Mesh(pf.plane(1.5, 1.5), material, name=color, translation=(x, 0, 0)))
    card.attach(pf.Manipulator(inertia=True, raise_to_front=True))
    card.on("click").subscribe(lambda event: print("tapped", event.target.name, flush=True))

serve(pf.App(scene, headless=True), host=sys.argv[1] if sys.argv[1:] else "127.0.0.1", title="Web table")
