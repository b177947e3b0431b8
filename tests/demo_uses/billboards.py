import numpy as np
import pytest

from pickframe_demos.billboards import MODES
from support.hand import place

BREAKAGES = [
    ("wrong node", "telescope.align(signpost.billboard)", "telescope.align(self.ground)"),
    ("tool off", "max_distance=30,", "max_distance=30, enabled=False,"),
]


def assert_aimed_at(app, mode):
    foot = app.scene.find(mode).parent.local_to_world((0, 0, 0))
    x, y, z = app.scene.find("telescope").world_to_local(foot)
    assert (x, y) == pytest.approx((0, 0), abs=1e-5)
    assert z > 0
    assert [each for each in MODES if app.scene.find(each).outline] == [mode]


def jobs(user):
    app = user.app
    for mode in MODES:
        user.tap(mode)
        assert_aimed_at(app, mode)
        assert user.find("status").text.startswith(mode)

    camera = app.scene.camera
    user.drag("island", (80, 0))
    assert camera.translation[0] < -1
    facing = user.find("rigid_face_camera").transform_to(camera)
    assert facing[:3, :3] == pytest.approx(np.eye(3), abs=1e-5)

    distance = np.linalg.norm(camera.translation)
    user.zoom_in(app.project(place(app, "stand")))
    assert np.linalg.norm(camera.translation) < 0.9 * distance


def record(mouse, finger):
    mouse.click("rotate_about_up")
    mouse.drag((400, 420), (560, 420))
    finger.drag((200, 100), (100, 100))
    finger.click("rigid_face_camera")
    mouse.wait(0.4)


def check_log(app, clicks):
    assert clicks == ["rotate_about_up", "rigid_face_camera"]
    x, _, z = app.scene.camera.local_to_world((0, 0, 0))
    assert np.arctan2(x, z) == pytest.approx(-np.pi * 60 / 600), "the mouse's drag and the finger's add up"
    assert_aimed_at(app, "rigid_face_camera")
    facing = app.scene.find("rigid_face_camera").transform_to(app.scene.camera)
    assert facing[:3, :3] == pytest.approx(np.eye(3), abs=1e-5)
