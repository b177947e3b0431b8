"""The tools in a pinch, below a pin or a billboard, in other views, and in numbers."""

import sys
from pathlib import Path

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.fingers import DRAGS, pose, touch
from support.stage import card, collect, flat_scene, group, send
from support.timelines import FRAME_TIMES, perform, stroke, twist, way

approx = pytest.approx
ROW = pf.plane(100, 30)


def filled(view):
    for n in range(20):
        view.content.add(pf.Mesh(ROW, translation=(50, -40 * n - 15, 0)))
    return view


def list_on_a_card(make_app, **manipulator):
    view = filled(pf.ScrollView((150, 200), translation=(80, -20, 1)))
    board = group("card", card("face", (160, 120), size=230), view)
    board.attach(pf.Manipulator(**manipulator))
    return make_app(flat_scene(board)), board, view


@pytest.mark.parametrize("direction", [(0, 1), (1, 0)], ids=["along", "across"])
@pytest.mark.parametrize("shares", [(-1, 1), (0, 2)], ids=["both move", "one rests"])
def test_a_pinch_on_a_list_scales_the_card_that_it_lies_on(make_app, direction, shares):
    app, board, view = list_on_a_card(make_app)
    view.offset = 100
    for step in range(11):
        arms = (20 * side + 2 * step * share for side, share in zip((-1, 1), shares, strict=True))
        touch(app, "move" if step else "down", *(np.add((150, 120), np.multiply(direction, arm)) for arm in arms))
    assert (board.scale, view.offset) == (approx((2, 2, 2)), 100)


def test_a_resting_thumb_does_not_slow_a_list_that_no_pinch_can_pass_through(make_app):
    app, _, view = list_on_a_card(make_app, scale=False)
    touch(app, "down", (150, 200), (150, 160))
    for step in range(1, 7):
        touch(app, "move", (150, 160 - 10 * step), first=1)
    assert view.offset == approx(60)


@pytest.mark.parametrize("dt", FRAME_TIMES[:2])
@pytest.mark.parametrize(
    ("thumb", "lands"),
    [((90, 150), 0.2), ((90, 150), 1.5), ((150, 200), 1.5)],
    ids=["just landed beside", "resting beside", "resting in line"],
)
def test_a_finger_scrolls_a_list_and_leaves_its_card_while_a_thumb_is_on_it(make_app, dt, thumb, lands):
    app, board, view = list_on_a_card(make_app)
    before, rolled = pose(board), way(np.subtract(thumb, (0, 6)), thumb, steps=2)
    swipe = way((150, 160), (150, 100), steps=20)
    perform(app, dt, stroke(1, 0.01, rolled, lift=False), stroke(0, lands, swipe, lift=False))
    assert (pose(board), view.offset) == (before, approx(60))


def test_a_twist_of_two_moving_fingers_on_a_list_turns_its_card(make_app):
    app, board, view = list_on_a_card(make_app)
    perform(app, 1 / 60, twist((150, 120), 35, 0.6))
    assert (2 * np.arcsin(-board.rotation[2]), view.offset) == (approx(0.6), 0)


@pytest.mark.parametrize(("palm", "offset"), [(True, 0), (False, 60)])
def test_a_list_goes_back_after_a_palm_and_stays_after_another_cancel(make_app, palm, offset):
    app, _, view = list_on_a_card(make_app)
    touch(app, "down", (150, 160))
    touch(app, "move", (150, 100))
    assert view.offset == approx(60)
    app.input.push(pf.PointerInput("cancel", 150, 100, 0, "touch", palm=palm))
    app.step()
    assert view.offset == approx(offset)


def test_a_list_raises_its_card_scrolls_under_the_cards_sensor_and_sends_no_drag_events(make_app):
    app, board, view = list_on_a_card(make_app, raise_to_front=True)
    app.scene.add(pf.Node())
    drags = collect(app.events.filter(lambda event: event.type in DRAGS))
    Driver(app).drag((150, 160), by=(0, -30), device="touch")
    assert app.scene.children[-1] is board
    board.attach(pf.TouchSensor())
    Driver(app).drag((150, 160), by=(0, -30), device="touch")
    assert (view.offset, drags) == (approx(60), [])


def test_a_lasso_that_is_closed_within_one_frame_selects(app):
    selections = collect(app.scene.attach(pf.Lasso()).selected)
    send(app, "down", (20, 60))
    for corner in ((200, 60), (200, 180), (20, 180), (20, 60)):
        send(app, "move", corner)
    send(app, "up", (20, 60))
    app.step()
    assert [sorted(node.name for node in selection) for selection in selections] == [["a", "b"]]


def side_camera():
    camera = pf.PerspectiveCamera(fov=30, translation=(7, 3, 2))
    camera.look_at((0, 0, 0))
    return camera


def second_view(make_app, scene):
    app = make_app(scene)
    app.views[0].rect = (0, 0, 60, 60)
    return app, app.add_view(scene, rect=(60, 0, 260, 240))


def own_camera(make_app, scene):
    app = make_app(scene)
    return app, app.add_view(scene, side_camera())


def second_app(make_app, scene):
    make_app(scene, size=(900, 720)).step()
    app = make_app(scene)
    return app, app.views[0]


def with_list(holder):
    view = filled(holder.add(pf.ScrollView((100, 100), translation=(-50, 50, 0))))
    return view.content


def with_manipulator(holder):
    part = holder.add(pf.Mesh(pf.plane(60, 60)))
    part.attach(pf.Manipulator())
    return part


def with_sensor(holder):
    part = holder.add(pf.Mesh(pf.plane(60, 60)))
    pf.route(holder.attach(pf.PlaneSensor()).translation_changed, part, "translation")
    return part


def with_gizmo(holder):
    part = holder.add(pf.Node())
    pf.lineage(holder)[-1].add(pf.Gizmo(part))
    return part


@pytest.mark.parametrize("shown_in", [second_view, own_camera, second_app])
@pytest.mark.parametrize("tool", [with_list, with_manipulator, with_sensor, with_gizmo])
@pytest.mark.parametrize(
    "holder", [pf.Pin, lambda: pf.Billboard("rigid_face_camera", scale=0.02)], ids=["pin", "billboard"]
)
def test_below_a_pin_or_a_billboard_a_tool_follows_the_pointer_in_any_view(make_app, shown_in, tool, holder):
    scene = pf.Scene()
    moved = tool(scene.add(holder()))
    app, view = shown_in(make_app, scene)
    before = view.project(view.world_matrix(moved)[:3, 3])
    Driver(app).drag(view.project((0, 0, 0)), by=(0, -40))
    assert np.subtract(view.project(view.world_matrix(moved)[:3, 3]), before) == approx((0, -40), abs=0.1)


@pytest.mark.parametrize("shown_in", [second_view, own_camera, second_app])
def test_below_a_pin_a_notch_scrolls_a_hundred_pixels_in_any_view(make_app, shown_in):
    scene = pf.Scene()
    rows = with_list(scene.add(pf.Pin()))
    app, view = shown_in(make_app, scene)
    Driver(app).wheel(view.project((0, 0, 0)))
    assert rows.parent.offset == approx(100)


@pytest.mark.parametrize("shown_in", [second_view, own_camera, second_app])
def test_below_a_pin_a_gizmo_turns_about_the_line_of_sight_of_any_view(make_app, shown_in):
    scene = pf.Scene()
    part = with_gizmo(scene.add(pf.Pin()))
    scene.children[-1].mode = "rotate"
    app, view = shown_in(make_app, scene)
    angles = np.radians(np.linspace(45, 135, 7))
    way = view.project((0, 0, 0)) + 100 * np.column_stack((np.cos(angles), -np.sin(angles)))
    Driver(app).drag(way[0], way[-1], via=way[1:-1], steps=1)
    assert part.rotation == approx(pf.axis_angle((0, 0, 1), np.pi / 2), abs=0.01)


def calls_into_tools(action):
    """How many Python calls `action` makes into the tools' own source."""
    folder, count = str(Path(sys.modules[pf.ScrollView.__module__].__file__).parent), 0

    def note(frame, event, _):
        nonlocal count
        count += event == "call" and frame.f_code.co_filename.startswith(folder)

    sys.setprofile(note)
    try:
        action()
    finally:
        sys.setprofile(None)
    return count


def test_adding_a_row_to_each_list_costs_the_same_for_each_however_many_there_are(make_app):
    def cost(count):
        views = [pf.ScrollView((20, 20), translation=(n, 0, 0)) for n in range(count)]
        app = make_app(flat_scene(*views), draw=False)
        app.step()

        def add_rows():
            for view in views:
                view.content.add(pf.Mesh(ROW, translation=(0, -100, -1)))  # it moves the hit area back too
            app.step()

        calls = calls_into_tools(add_rows)
        assert [view.max_offset for view in views] == [95] * count
        return calls / count

    assert 0 < cost(200) <= cost(25)


def test_reading_max_offset_after_each_row_costs_the_same_however_many_rows_there_are():
    def cost(count):
        flat_scene(view := pf.ScrollView((20, 20)))

        def add_rows():
            for n in range(count):
                view.content.add(pf.Mesh(ROW, translation=(0, -40 * n - 15, 0)))
                assert view.max_offset == 40 * n + 10

        return calls_into_tools(add_rows) / count

    assert 0 < cost(200) <= cost(25)
