"""Cards for a touch table: `python examples/tuio_table.py [PORT]`, then point a TUIO tracker at that port."""

import sys

import pickframe as pf

scene = pf.Scene(background="#2b3245")
scene.camera = pf.OrthographicCamera(4, translation=(0, 0, 5))
for x, color in (-2, "tomato"), (0, "gold"), (2, "teal"):
    material = pf.Material(color=color, unlit=True, layered=True)
    card = scene.add(pf.Mesh(pf.plane(1.5, 1.5), material, name=color, translation=(x, 0, 0)))
    card.attach(pf.Manipulator(inertia=True, raise_to_front=True))
    card.on("click").subscribe(lambda event: print("tapped", event.target.name, flush=True))

app = pf.App(scene, title="TUIO table")
source = app.input.attach(pf.TuioSource(port=int(sys.argv[1]) if sys.argv[1:] else 3333))
print("listening on UDP port", source.port, flush=True)
app.run()
