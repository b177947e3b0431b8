"""A scroller that is built from public names alone obeys the eleven rules, as `ScrollView` does."""

import math

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import drag, touch
from support.stage import card, collect, flat_scene, group, play, send, told

approx = pytest.approx
ROW, NEXT_ROW, GAP = (160, 100), (160, 160), (210, 130)


class Scroller(pf.DragRecognizer):
    """Moves `rows`, a child of its node, along y."""

    holds_camera = True

    def __init__(self, rows):
        super().__init__()
        self.rows = rows

    def drag_options(self, contact):
        return pf.DragOptions(axis="y", plane=pf.PointerPlane(contact.view, contact.view.world_matrix(contact.node)))

    def begin_drag(self, gesture):
        self.stop_flings()
        return Scroll(gesture, self.rows)


class Scroll(pf.DragHandler):
    def __init__(self, gesture, rows):
        super().__init__(gesture)
        self.rows, self.plane = rows, pf.PointerPlane(gesture.view, gesture.view.world_matrix(gesture.node))

    def anchor(self):
        self.held = self.plane.point_under(self.gesture.pivot)[1]

    def move(self):
        before = self.held
        self.anchor()
        self.scroll(self.held - before)

    def end(self, velocity, cancelled):
        speed = self.plane.vector_at(self.gesture.pivot, velocity)[1]
        self.gesture.latest.fling(lambda seconds: self.scroll(speed * seconds), abs(velocity[1]))

    def scroll(self, way):
        self.rows.translation = (0, self.rows.translation[1] + way, 0)


@pytest.fixture
def scene():
    """A "card" with a manipulator holds a "list", whose rows listen for clicks. The camera has controls."""
    rows = group("rows", card("row", ROW, z=2, size=40), card("next row", NEXT_ROW, z=2, size=40))
    panel = group("list", card("backing", (160, 120), z=1, size=160), rows)
    scene = flat_scene(group("card", card("face", (160, 120), size=280), panel))
    panel.attach(Scroller(rows))
    scene.find("card").attach(pf.Manipulator())
    scene.attach(pf.PanZoomControls())
    return scene


@pytest.fixture
def clicks(scene):
    return collect(scene.find("rows").on("click"))


def scrolled(scene):
    return scene.find("rows").translation[1]


def finger(app, number, phases, position):
    play(app, phases, position, device="touch", pointer=number)


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
def test_it_follows_the_pointer_and_then_glides_until_it_is_disabled(app, scene, clicks, device):
    Driver(app).drag(ROW, by=(5, -50), device=device, throw=True)
    assert (scrolled(scene), clicks) == (approx(50), [])
    app.step(0.1)
    midway = scrolled(scene)
    scene.find("list").attached(Scroller)[0].enabled = False
    app.step(1)
    assert scrolled(scene) == midway > 60


def test_rule_1_a_pointer_that_lifts_within_the_slop_clicks_and_a_second_finger_starts_nothing(app, scene, clicks):
    touch(app, "down", ROW, NEXT_ROW)
    touch(app, "move", (160, 108), (160, 168))
    touch(app, "up", (160, 108), (160, 168))
    assert (told(clicks), scrolled(scene)) == ("click row, click next row", 0)


@pytest.mark.parametrize(("rest", "heard", "fingers"), [(0.1, "click row", 1), (0.4, "", 2)])
def test_rule_2_it_takes_a_still_finger_on_a_button_only_after_a_while(app, scene, clicks, rest, heard, fingers):
    drags = collect(scene.find("list").on("drag"))
    finger(app, 0, "down", GAP)
    finger(app, 0, "move", (210, 110))
    finger(app, 1, "down", (160, 80))
    app.step(rest)
    finger(app, 1, "up", (160, 80))
    assert (told(clicks), max(event.fingers for event in drags)) == (heard, fingers)


def test_rule_3_the_click_goes_to_the_pressed_row_though_that_has_scrolled_away(app, scene, clicks):
    finger(app, 0, "down", GAP)
    finger(app, 0, "move", (210, 110))
    finger(app, 1, "down", (160, 80))
    finger(app, 0, "move", (210, 50))
    assert app.pick(160, 80).node.name == "next row"
    finger(app, 1, "up", (160, 80))
    assert [(event.target.name, event.hit.node.name) for event in clicks] == [("row", "row")]


def test_rule_4_a_drag_across_its_axis_goes_to_the_ancestor(app, scene):
    Driver(app).drag(ROW, by=(50, 10), device="touch")
    assert (scrolled(scene), scene.find("card").translation) == (0, approx((50, -10, 0)))


def test_rule_4_holds_for_the_axis_as_it_is_seen(app, scene):
    panel = scene.find("list")
    panel.center, panel.rotation = (160, -120, 0), pf.axis_angle((0, 0, 1), math.pi / 2)
    Driver(app).drag(ROW, by=(-50, 10), device="touch")
    assert (scrolled(scene), scene.find("card").translation) == (approx(50), (0, 0, 0))


def test_rule_5_a_pinch_passes_through_it(app, scene):
    touch(app, "down", (210, 100), (210, 140))
    for step in range(1, 11):
        touch(app, "move", (210, 100 - 2 * step), (210, 140 + 2 * step))
    assert (scrolled(scene), scene.find("card").scale) == (0, approx((2, 2, 2)))


@pytest.mark.parametrize(("device", "way"), [("touch", 15), ("pen", 15), ("mouse", 0)])
def test_rule_6_a_touch_sensor_yields_to_it_except_under_a_mouse(app, scene, device, way):
    fired = collect(scene.find("row").attach(pf.TouchSensor()).touch_time)
    Driver(app).drag(ROW, by=(0, -15), device=device)
    assert (scrolled(scene), len(fired)) == (approx(way), device == "mouse")


def test_rule_7_touches_do_nothing_to_it_while_a_pen_holds_it(app, scene, clicks):
    drag(app, GAP, (210, 110), release=False, device="pen")
    drag(app, (110, 120), (110, 180), device="touch")
    finger(app, 0, "down up", (160, 80))
    assert (scrolled(scene), clicks) == (approx(20), [])


def test_rule_8_a_row_that_is_hidden_while_pressed_gets_no_click_and_the_drag_goes_on(app, scene, clicks):
    for end in (ROW, (160, 70)):
        scene.find("row").visible = True
        finger(app, 0, "down", ROW)
        scene.find("row").visible = False
        finger(app, 0, "move up", end)
    assert (clicks, scrolled(scene)) == ([], approx(30))


def test_rule_9_a_slow_frame_changes_neither_a_tap_nor_a_throw(app, scene, clicks):
    held = collect(scene.find("row").on("long_press"))
    for phase, y, time in (("down", 100, 0), ("up", 100, 0.1), ("down", 100, 0.2), ("move", 70, 0.3), ("up", 70, 0.3)):
        send(app, phase, (160, y), device="touch", time=time)
    app.step(2)
    app.step(5)
    assert (told(clicks), held, scrolled(scene)) == ("click row", [], approx(30 + (300 - 10) / 4))


@pytest.mark.parametrize(("start", "way"), [((210, 130), 0), ((210, 146), 30)])
def test_rule_10_only_an_exact_hit_in_an_upper_view_keeps_a_finger_from_it(app, scene, start, way):
    overlay = app.add_view(pf.Scene(pf.ScreenCamera())).scene
    overlay.add(pf.Mesh(pf.plane(20, 20), translation=(210, 130, 0)))
    Driver(app).drag(start, by=(0, -30), device="touch")
    assert scrolled(scene) == approx(way)


def test_rule_11_keys_go_to_the_focus_while_it_drags(app, scene):
    row, driver = scene.find("row"), Driver(app)
    row.focusable = True
    keys = collect(row.on("key_down"))
    driver.down(ROW)
    driver.move(by=(0, -20))
    driver.press("a")
    driver.move(by=(0, -20))
    assert ([event.key for event in keys], scrolled(scene)) == (["a"], approx(40))


def test_the_camera_waits_while_it_is_held(app, scene):
    before = scene.camera.translation
    finger(app, 0, "down", GAP)
    drag(app, (8, 60), (8, 120), device="touch", pointer=1)
    assert scene.camera.translation == before
    finger(app, 0, "up", GAP)
    drag(app, (8, 60), (8, 120), device="touch", pointer=1)
    assert scene.camera.translation != before
