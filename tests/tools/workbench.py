"""Every tool in one SDL window, which answers questions. A world unit is 100 pixels, and y runs up."""

import pickframe as pf
from support.remote import answer_questions

scene = pf.Scene(pf.OrthographicCamera(3.6, translation=(0, 0, 10)), background="#1b2233")
app = pf.App(scene, size=(560, 360), window="sdl", mouse_radius=4)
hud = app.add_view(pf.Scene(pf.ScreenCamera())).scene


def flat(geometry, color, **fields):
    return scene.add(pf.Mesh(geometry, pf.Material(color, unlit=True), **fields))


part = flat(pf.plane(0.6, 0.6), "slategray", name="part", translation=(-2, 0.6, 0))
gizmo = scene.add(pf.Gizmo())
part.on("click").subscribe(lambda _: (setattr(gizmo, "target", part), setattr(part, "outline", "orange")))

tray = flat(pf.plane(0.9, 0.9), "teal", name="tray", translation=(-1, -1, -1))
coin = flat(pf.sphere(0.2), "gold", name="coin", translation=(-2.2, -1, 0))
coin.attach(pf.Manipulator())
tray.attach(pf.DropTarget())

stars = scene.add(pf.Points([(0.2, y) for y in (0, -0.5, -1)], size=10))
scene.attach(pf.Lasso()).selected.subscribe(lambda chosen: setattr(stars, "outlined", chosen.get(stars, [])))
stars.outline, stars.outlined = "cyan", []
scene.add(pf.Lines([(0.9, -1.5), (0.9, 1.5)], name="hair"))

rows = hud.add(pf.ScrollView((140, 240)))
for number in range(30):
    row = pf.Label(f"Row {number}", size=20, width=140, background="#39435c", name=f"row {number}", anchor=(0, 0))
    rows.content.add(row).translation = (0, 40 * number, 0)
pf.route(app.resized.start_with(app.size).map(lambda size: (size[0] - 160, 20, 0)), rows, "translation")

clicks, drops, changes = [], [], []
app.events.filter(lambda event: event.type == "click").subscribe(lambda event: clicks.append(event.target.name))
tray.on("drop").subscribe(lambda event: drops.append((event.dragged.name, event.device)))
gizmo.finished.subscribe(lambda change: changes.append(change.cancelled))
held = set()
app.events.filter(lambda event: event.type == "pointer_down").subscribe(lambda event: held.add(event.device))
app.events.filter(lambda event: event.type == "pointer_up").subscribe(lambda event: held.discard(event.device))
answer_questions(app, globals())
app.run()
