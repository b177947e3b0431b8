import math

import numpy as np

import pickframe as pf

BREAKAGES = [
    ("wrong constant", "pf.Brush(20,", "pf.Brush(12,"),
    ("wrong condition", 'self.erase or stroke.button == "eraser"', "self.erase"),
]


def is_marked(colors):
    return (colors[:, 0] == 1) & (colors[:, 2] < 0.5)


def jobs(user):
    app, model, scan = user.app, user.find("model"), user.find("scan")

    def marked_heights():
        return scan.positions[is_marked(scan.colors), 1]

    roof = app.project(scan.local_to_world((0, 1.65, 0.5)))
    radius = 0.6 * math.dist(roof, app.project(scan.local_to_world((0, 1.35, 1.1))))
    user.loop(roof, radius)
    on_the_roof = marked_heights()
    assert len(on_the_roof) > 50
    assert on_the_roof.min() > 1.3
    user.tap("through")
    user.loop(roof, radius)
    assert marked_heights().min() < 0.1
    user.tap("undo")
    assert np.array_equal(marked_heights(), on_the_roof)

    x, y = app.project(model.translation)
    user.tap("brush")
    user.drag((x - 60, y), (120, 0))
    painted = is_marked(model.face_colors).sum()
    user.tap("erase")
    user.drag((x - 60, y), (40, 0))
    faces = is_marked(model.face_colors).sum()
    assert 0 < faces < painted

    camera = app.scene.camera
    user.tap("turn")
    user.drag(roof, (60, 0))
    assert camera.translation[0] < -1
    distance = math.dist(camera.translation, scan.translation)
    user.zoom_in(app.project(scan.translation))
    assert math.dist(camera.translation, scan.translation) < 0.9 * distance
    assert user.find("status").text == f"{faces:,} faces, {len(on_the_roof):,} points"


def record(mouse, finger):
    finger.circle((605, 222), 32)
    mouse.tap("brush")
    x, y = mouse.find("model")
    mouse.drag((x - 80, y - 20), (x + 80, y + 10))
    finger.drag((470, 330), (700, 330))
    finger.tap("undo")
    for start, end, button in (((480, 385), (720, 385), "left"), ((600, 350), (600, 420), "eraser")):
        mouse.driver.down(start, device="pen", button=button, pressure=0.1)
        for step in range(1, 9):
            x, y = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
            mouse.driver.move((x, y), pressure=0.1 + 0.06 * step)
        mouse.driver.up()
    mouse.app.input.push(pf.PointerInput("leave", *end, device="pen"))
    finger.drag((100, 450), (150, 430))
    finger.wait(0.5)


def check_log(app, clicks):
    assert clicks == ["brush", "undo"]
    model, scan = app.scene.find("model"), app.scene.find("scan")
    faces, points = is_marked(model.face_colors), is_marked(scan.colors)
    assert app.views[2].scene.find("status").text == f"{faces.sum():,} faces, {points.sum():,} points"
    assert 200 < faces.sum() < len(faces) / 2
    x, y, z = scan.positions[points].T
    assert (y > 1).sum() > 100, "the loop took a part of the roof"
    assert z[y < 1].min() > 1.1, "it left the ground below, and the finger's stroke was undone"
    left, erased, right = np.histogram(x[y < 1], (-3, -0.15, 0.15, 3))[0]
    assert erased == 0 < 1.5 * left < right, "the pen pressed harder as it went, and its eraser cut the stroke"
    assert app.scene.camera.translation[0] < -1, "a finger then turned the view"
