"""The marking demo, worked by the driver. Its recorded log is in test_every_demo.py."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from pickframe_demos import lasso

DESKTOP, PHONE = (1280, 720), (390, 844)
ON_THE_ROOF = np.array([(-0.9, 1.85, 0.1), (0.9, 1.85, 0.1), (0.9, 1.5, 0.8), (-0.9, 1.5, 0.8)])
ACROSS_THE_GROUND = np.array([(-1.5, 0, 1.5), (1.5, 0, 1.5)])
on_each_screen = pytest.mark.parametrize(("size", "device"), [(DESKTOP, "mouse"), (PHONE, "touch")])


@pytest.fixture
def start(make_app):
    def start(size=PHONE):
        lasso.build(app := make_app(pf.Scene(), size=size, draw=False))
        return Driver(app)

    return start


def is_gold(colors):
    return np.isclose(colors, pf.Material(lasso.GOLD).color, atol=0.01).all(axis=1)


def marked(driver):
    """The positions of the scan's marked points."""
    scan = driver.app.scene.find("scan")
    return scan.positions[is_gold(scan.colors)]


def on_screen(driver, points):
    return [tuple(spot) for spot in driver.app.project(driver.app.scene.find("scan").local_to_world(points))]


def draw(driver, points, **options):
    first, *via, last = on_screen(driver, points)
    driver.drag(first, last, via=via, steps=2, **options)


def text(driver, name):
    return driver.app.views[2].scene.find(name).text


@on_each_screen
def test_the_roof_hides_the_ground_unless_through_is_on(start, size, device):
    driver = start(size)
    draw(driver, ON_THE_ROOF, device=device)
    roof = marked(driver)
    assert len(roof) > 700
    assert roof[:, 1].min() > 1.3
    driver.click("through", device=device)
    draw(driver, ON_THE_ROOF, device=device)
    assert (marked(driver)[:, 1] < 0.1).sum() > 1000
    driver.click("undo", device=device)
    assert np.array_equal(marked(driver), roof)
    assert text(driver, "status") == f"0 faces, {len(roof):,} points"


@on_each_screen
def test_the_brush_marks_and_erases_faces_and_each_stroke_is_undone(start, size, device):
    driver = start(size)
    model = driver.app.scene.find("model")
    x, y = driver.app.project(model.translation)
    driver.click("brush", device=device)
    driver.drag((x - 60, y), by=(120, 0), device=device, steps=2)
    painted = is_gold(model.face_colors)
    driver.click("erase", device=device)
    driver.drag((x - 60, y), by=(40, 0), device=device, steps=2)
    assert 0 < is_gold(model.face_colors).sum() < painted.sum()
    driver.click((10, y), device=device)  # a dab on nothing is no step to undo
    driver.click("undo", device=device)
    assert np.array_equal(is_gold(model.face_colors), painted)
    for _ in range(2):
        driver.click("undo", device=device)
        assert model.face_colors is None


def test_escape_takes_back_only_the_stroke_that_is_being_made(start):
    driver = start()
    draw(driver, ON_THE_ROOF)
    roof = marked(driver)
    driver.click("brush")
    driver.down(on_screen(driver, ACROSS_THE_GROUND)[0])
    driver.move(by=(80, 0))
    assert len(marked(driver)) > len(roof)
    driver.press("Escape")
    driver.up()
    assert np.array_equal(marked(driver), roof)


def test_a_pen_marks_by_its_pressure_and_erases_while_a_finger_turns_the_view(start):
    driver = start()
    camera, colors = driver.app.scene.camera, driver.app.scene.find("scan").colors
    eye = camera.translation
    draw(driver, ACROSS_THE_GROUND, device="pen", pressure=0.1)
    thin = len(marked(driver))
    draw(driver, ACROSS_THE_GROUND, device="pen", pressure=0.8)
    assert 0 < 2 * thin < len(marked(driver))
    draw(driver, ACROSS_THE_GROUND, device="pen", pressure=1, button="eraser")
    assert np.array_equal(driver.app.scene.find("scan").colors, colors)
    assert camera.translation == eye
    assert text(driver, "hint").startswith("Paint with the pen to mark. Its eraser unmarks.")
    assert text(driver, "hint").endswith("A finger turns the view.")
    draw(driver, ON_THE_ROOF[:2], device="touch")
    assert camera.translation[0] < -1
    assert len(marked(driver)) == 0


def test_the_camera_moves_as_the_hint_says_and_marks_nothing(start):
    driver = start()
    driver.click("brush")
    assert "The right button pans, and the wheel zooms" in text(driver, "hint")
    eyes, middle = [driver.app.scene.camera.translation], (195, 480)
    for move in (
        lambda: driver.drag(middle, by=(20, 0), button="right", steps=2),
        lambda: driver.wheel(middle),
        lambda: driver.pinch(middle, 1.5, steps=3),
        lambda: (driver.tap("turn"), driver.drag(middle, by=(40, 0), device="touch", steps=2)),
    ):
        move()
        eyes.append(driver.app.scene.camera.translation)
    assert len(set(eyes)) == 5
    assert text(driver, "hint") == "Drag to turn the view. Choose Lasso or Brush to mark. Two fingers pan and zoom."
    assert text(driver, "status") == "0 faces, 0 points"
    driver.tap("erase")
    assert "Choose Lasso or Brush to unmark" in text(driver, "hint"), "Erase alone is no tool"


def test_on_a_phone_every_button_is_44_pixels_each_way(start):
    app = start().app
    app.step()
    overlay = app.views[1]
    for name in ("lasso", "brush", "turn", "erase", "through", "undo"):
        button = overlay.scene.find(name)
        centre = np.array(overlay.project(button.local_to_world((0, 0, 0))))
        assert all(hit and hit.node is button for hit in app.pick_many([centre - 21.5, centre + 21.5]))
