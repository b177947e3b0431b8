import numpy as np
import pytest

from support.hand import place

BREAKAGES = [
    ("wrong node", "telescope.align(event.target))", "telescope.align(scene.camera))"),
    ("tool off", "max_distance=25)", "max_distance=25, enabled=False)"),
]


def record(mouse, finger):
    mouse.click("rotate_about_up")
    mouse.drag((400, 420), (560, 420))
    finger.drag((100, 100), (200, 100))
    finger.click("rigid_face_camera")


def check_log(app, clicks):
    assert clicks == ["rotate_about_up", "rigid_face_camera"]
    x, _, z = app.scene.camera.local_to_world((0, 0, 0))
    assert np.arctan2(x, z) == pytest.approx(-np.pi * 260 / 600), "the mouse's drag and the finger's add up"
    x, y, z = app.scene.find("telescope").world_to_local(place(app, "rigid_face_camera"))
    assert (x, y) == pytest.approx((0, 0), abs=1e-5)
    assert z > 0
    facing = app.scene.find("rigid_face_camera").transform_to(app.scene.camera)
    assert facing[:3, :3] == pytest.approx(np.eye(3), abs=1e-5)
