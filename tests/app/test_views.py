"""Several views in one app."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import PRESS, card, flat_scene, picked, play, send, shown, spot, told, trace, work

pytestmark = pytest.mark.gpu

RED, GREEN, BLUE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
LEFT, RIGHT = (80, 120), (240, 120)  # the middles of the two halves


def half(name, color):
    scene = flat_scene(card(name, (80, 120), color=color), size=(160, 240))
    scene.name = f"{name}-scene"
    return scene


def split(app, scene, camera=None):
    app.views[0].rect = lambda width, height: (0, 0, width / 2, height)
    return app.add_view(scene, camera, lambda width, height: (width / 2, 0, width / 2, height))


@pytest.fixture
def halves(make_app):
    app = make_app(half("left", "red"))
    split(app, half("right", "lime"))
    return app


@pytest.fixture
def overlaid(make_app):
    """A button over the middle of a wide card."""
    app = make_app(flat_scene(card("under", (160, 120), z=50, size=200, color="red")))
    overlay = flat_scene(card("button", (160, 120), color="blue"))
    overlay.background = None
    app.add_view(overlay)
    return app


def trace_all(app, *types):
    events = []
    for scene in {view.scene for view in app.views}:
        trace(scene, *types, into=events.append)
    return events


@pytest.mark.parametrize(("size", "ratio"), [((320, 240), 1), ((500, 300), 1), ((201, 151), 1.5)])
def test_split_views_follow_the_window_in_picture_pick_project_and_ray(halves, size, ratio):
    halves.step()
    halves.size, halves.pixel_ratio = size, ratio
    for view, name, color, across in zip(halves.views, ["left", "right"], [RED, GREEN], [0.25, 0.75], strict=True):
        middle = size[0] * across, size[1] / 2
        assert picked(halves, middle) == name
        assert shown(halves, [int(side * ratio) for side in middle]) == color
        assert view.project(spot((80, 120))) == pytest.approx(middle, abs=0.5)
        corner = view.project(spot((60, 100)))
        assert halves.pick(*corner).point == pytest.approx(spot((60, 100)), abs=0.01)
        assert halves.ray(*corner)[0][:2] == pytest.approx((60, -100))


def test_a_press_passes_through_an_unpickable_overlay_but_not_through_an_opaque_one(overlaid):
    under, over = overlaid.views
    downs = trace_all(overlaid, "pointer_down")
    for pickable, background in (False, None), (True, None), (False, "black"):
        over.scene.pickable, over.scene.background = pickable, background
        Driver(overlaid).tap((160, 120))
    seen = [(event.hit and event.hit.node.name, event.view) for event in downs]
    assert seen == [("under", under), ("button", over), (None, over)]


@pytest.mark.parametrize("corner", [(-70, -110), (230, 110), (-70, 110)])
def test_a_view_partly_outside_the_window_is_cut_off_and_not_squeezed(make_app, corner):
    app = make_app(flat_scene())
    app.add_view(half("cut", "lime"), rect=(*corner, 160, 240))
    y, x = np.mgrid[:240, :320] + 0.5
    covered = (abs(x - corner[0] - 80) < 30) & (abs(y - corner[1] - 120) < 30)
    assert np.array_equal(app.snapshot()[..., 1] == 255, covered)
    for row in range(2, 240, 33):
        assert [picked(app, (column, row)) == "cut" for column in range(2, 320, 35)] == covered[row, 2::35].tolist()


@pytest.mark.parametrize("rect", [(400, 0, 50, 50), (-90, -90, 50, 50), (80, 120, 0, 0)])
def test_a_view_with_nothing_in_the_window_changes_nothing(halves, rect):
    before = halves.snapshot()
    halves.add_view(half("unseen", "blue"), rect=rect)
    assert np.array_equal(halves.snapshot(), before)
    assert picked(halves, LEFT) == "left"
    assert {node.name for node in halves.select([(-100, -100), (500, 500)], through=True)} == {"left", "right"}


def test_a_bad_rect_or_camera_is_refused_and_changes_nothing(halves):
    with pytest.raises(ValueError, match="rect"):
        halves.add_view(half("new", "blue"), rect=(0, 0, -1, 5))
    with pytest.raises(TypeError, match="camera"):
        halves.add_view(half("new", "blue"), camera="front")
    with pytest.raises(ValueError, match="rect"):
        halves.views[1].rect = lambda width, height: (width, height)
    assert (len(halves.views), picked(halves, RIGHT)) == (2, "right")


def test_a_window_made_narrower_than_a_rects_margins_leaves_that_view_empty(halves):
    halves.views[1].rect = lambda width, height: (160, 0, width - 160, height)
    halves.size = (100, 240)
    assert (picked(halves, (25, 120)), shown(halves, (25, 120))) == ("left", RED)
    halves.size = (320, 240)
    assert picked(halves, RIGHT) == "right"


def test_an_overlay_takes_input_first_and_lets_misses_through(overlaid):
    events = trace_all(overlaid, "click")
    for position in [(160, 120), (100, 120), (10, 10)]:
        play(overlaid, "down up", position)
    main, overlay = overlaid.views
    assert [event.view for event in events] == [overlay, main, main]
    assert told(events) == "click button, click under, click scene"
    assert [shown(overlaid, position) for position in [(160, 120), (100, 120), (10, 10)]] == [BLUE, RED, BLACK]


def test_pick_all_and_select_see_through_an_overlay_but_not_through_an_opaque_view(overlaid):
    def found():
        lassos = [[(150, 110), (170, 130)], [(100, 100), (170, 130)]]
        selected = [sorted(node.name for node in overlaid.select(lasso)) for lasso in lassos]
        return [hit.node.name for hit in overlaid.pick_all(160, 120)], *selected

    assert found() == (["button", "under"], ["button"], ["button", "under"])
    overlaid.views[1].scene.background = "black"
    assert found() == (["button"], ["button"], ["button"])
    assert (picked(overlaid, (100, 120)), shown(overlaid, (100, 120))) == (None, BLACK)


def test_a_press_stays_with_its_node_and_view_when_it_crosses_into_another(halves):
    events = trace_all(halves, *PRESS, "pointer_move")
    play(halves, "down", LEFT)
    play(halves, "move up", RIGHT)
    assert [event.hit.node.name for event in events] == ["left", "right", "right"]
    assert {event.view for event in events} == {halves.views[0]}
    assert told(events) == "down left, move left, up left"


def test_removing_a_view_cancels_its_press_and_uncovers_what_was_beneath(overlaid):
    events, overlay = trace_all(overlaid, *PRESS), overlaid.views[1]
    play(overlaid, "down", (160, 120))
    overlaid.remove_view(overlay)
    play(overlaid, "up down up", (160, 120))
    assert told(events) == "down button, cancel button, down under, up under, click under"
    assert shown(overlaid, (160, 120)) == RED
    with pytest.raises(ValueError, match="removed"):
        overlaid.remove_view(overlay)


def test_hover_passes_between_views_and_follows_a_view_that_moves_under_a_resting_mouse(halves):
    events = trace_all(halves, "pointer_enter", "pointer_leave")
    play(halves, "move", LEFT)
    play(halves, "move", RIGHT)
    assert told(events) == "enter left-scene, enter left, leave left, leave left-scene, enter right-scene, enter right"
    halves.views[1].rect = (220, 0, 160, 240)
    halves.step()
    assert told(events) == "leave right"


def test_a_billboard_faces_each_views_camera_in_one_frame(make_app):
    scene = half("hidden", "black")
    scene.find("hidden").visible = False
    board = scene.add(pf.Billboard(translation=spot((80, 120))))
    board.add(card("sign", (40, 0), size=30, color="lime"))  # right of the middle, from wherever it is seen
    side = pf.OrthographicCamera(height=240, translation=(180, -120, 0))
    side.look_at(spot((80, 120)))
    app = make_app(scene)
    split(app, scene, side)
    events = trace(scene, "pointer_down")
    for finger, x in enumerate([120, 280]):
        send(app, "down", (x, 120), device="touch", pointer=finger)
    app.step()
    front, turned = (event.hit for event in events)
    assert [*front.point, *front.normal] == pytest.approx([120, -120, 0, 0, 0, 1], abs=0.01)
    assert [*turned.point, *turned.normal] == pytest.approx([80, -120, -40, 1, 0, 0], abs=0.01)
    picture = app.snapshot()
    assert shown(app, (120, 120)) == GREEN
    assert np.array_equal(picture[:, :160], picture[:, 160:])
    draws = app.stats.draws
    assert [len(app.pick_all(x, 120)) for x in (120, 280, 240)] == [1, 1, 0]
    app.step()
    assert app.stats.draws == draws


def test_fingers_in_every_view_cost_one_pass_and_one_readback(halves):
    overlay = flat_scene(card("button", (160, 30)))
    overlay.background = None
    halves.add_view(overlay)
    events = trace_all(halves, "pointer_down")
    halves.step()
    before = work(halves)
    for finger, position in enumerate([LEFT, RIGHT, (160, 30)]):
        send(halves, "down", position, device="touch", pointer=finger)
    halves.step()
    assert told(events) == "down left, down right, down button"
    assert (work(halves) - before).tolist() == [1, 1, 0]
