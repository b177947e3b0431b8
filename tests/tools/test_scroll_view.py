"""The scroll view, by mouse and by finger."""

import gc
import weakref

import numpy as np
import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.testing import Driver
from support.lists import GAP, QUAD, RED, ROW, filled, is_asleep, pager_of_lists, screen
from support.stage import collect, flat_scene, picked, shown

approx = pytest.approx
devices = pytest.mark.parametrize("device", ["mouse", "touch"])


@pytest.fixture
def view():
    """It covers x from 50 to 200 and y from 20 to 220, and has 790 of rows."""
    return filled(pf.ScrollView((150, 200), translation=(50, 20, 0)))


@pytest.fixture
def scene(view):
    return screen(view)


@pytest.fixture
def driver(app):
    return Driver(app)


def clicks(driver):
    return [event.target.name for event in driver.events if event.type == "click"]


@pytest.mark.gpu
@pytest.mark.parametrize("down", [1, -1])
def test_it_opens_at_its_top_left_and_clips_the_picture_and_the_pick(make_app, down):
    view = filled(pf.ScrollView((80, 200), translation=(50, 20 * down, 0)), down=down)
    view.offset = 20
    app = make_app(screen(view) if down > 0 else flat_scene(view))
    expected = np.zeros((240, 320, 3), np.uint8)
    expected[[y for y in range(20, 220) if y % 40 < 30], 50:130] = 255, 0, 0
    assert np.array_equal(app.snapshot()[..., :3], expected)
    places = (60, 19), (60, 20), (129, 219), (130, 219), (60, 220)
    assert [picked(app, at) for at in places] == [None, "row 0", "row 5", None, None]
    assert (view.offset, view.max_offset) == (20, 590)


def test_the_window_follows_an_ancestor_that_moves_turns_and_scales(app, view):
    panel = app.scene.add(pf.Node())
    panel.add(view)
    app.step()
    for field, value in (("scale", 0.5), ("translation", (200, 30, 0)), ("rotation", pf.axis_angle((0, 0, 1), 1))):
        setattr(panel, field, value)
        inside, outside = (tuple(map(round, app.project(view.local_to_world((50, y, 0))))) for y in (180, 215))
        assert (picked(app, inside), shown(app, inside)) == ("row 4", (255, 0, 0))
        assert (app.pick(*outside), shown(app, outside)) == (None, (0, 0, 0))


@devices
@pytest.mark.parametrize("start", [ROW, GAP])
def test_a_drag_scrolls_by_its_whole_way_and_clicks_nothing(driver, view, device, start):
    offsets = collect(view.offset_changed)
    driver.drag(start, by=(7, -130), device=device)
    driver.wait(0.2)
    assert (view.offset, offsets[-1], clicks(driver)) == (approx(130), view.offset, [])
    driver.click((100, 70), device=device)
    assert (clicks(driver), view.offset) == (["row 4"], offsets[-1])
    driver.drag((100, 30), by=(0, 200), device=device)
    assert view.offset == 0


@devices
def test_the_touched_point_stays_under_the_pointer_in_perspective(make_app, device):
    scene = pf.Scene()
    turn = pf.quat_mul(pf.axis_angle((0, 0, 1), 1.3), pf.axis_angle((1, 0.3, 0), -0.8))
    view = scene.add(pf.ScrollView((150, 200), scale=(0.01, 0.014, 0.01), rotation=turn, translation=(-1, -0.5, 0)))
    row = filled(view, down=-1).content.find("row 4")
    row.translation = (50, -175, 25)
    scene.attach(pf.OrbitControls())
    app, camera = make_app(scene), scene.camera.translation
    end = app.project(view.local_to_world((50, -35, 25)))
    Driver(app).drag(app.project(row.local_to_world((0, 0, 0))), end, device=device)
    assert (view.offset, scene.camera.translation) == (approx(140, abs=1e-4), camera)


def test_it_can_hang_from_a_pin_and_a_pin_in_it_adds_no_length(make_app):
    scene = pf.Scene(background="black")
    view = filled(scene.add(pf.Pin()).add(pf.ScrollView((150, 100))), down=-1)
    view.content.add(pf.Pin()).add(pf.Mesh(QUAD, translation=(0, -5000, 0)))
    driver = Driver(make_app(scene))
    driver.drag((290, 200), by=(0, -40), device="touch")
    assert (view.offset, view.max_offset) == (approx(40, abs=0.1), 690)
    scene.camera.translation = (0, 0, 50)
    assert [picked(driver.app, (200, y)) for y in (100, 130, 210, 225)] == [None, "row 1", "row 3", None]


def throw(app, dt):
    driver = Driver(app)
    driver.drag(ROW, by=(0, -100), device="touch", throw=True)
    for _ in range(round(0.5 / dt)):
        app.update(dt)
    return driver


def test_a_throw_glides_alike_at_any_frame_rate_and_then_the_window_sleeps(app, view):
    seen = []
    for dt in (1 / 120, 1 / 10):
        view.offset = 0
        driver = throw(app, dt)
        midway = view.offset
        app.update(5)
        seen.append((midway, view.offset))
    assert seen[0] == approx(seen[1])
    assert 200 < seen[0][0] < seen[0][1] == approx(100 + (600 - 20) / 2.5)
    assert (is_asleep(app), clicks(driver)) == (True, [])


def test_a_glide_ends_at_the_end_of_the_list_or_when_the_offset_is_set(app, view):
    view.offset = 450
    throw(app, 0.1)
    assert (view.offset, is_asleep(app)) == (590, True)
    view.offset = 0
    throw(app, 0.1)
    view.offset = 5
    app.update(1)
    assert view.offset == 5


@devices
def test_the_press_that_stops_a_glide_presses_nothing_and_the_next_does(driver, view, device):
    fired = collect(view.content.attach(pf.TouchSensor()).touch_time)
    driver.drag(GAP, by=(0, -100), device=device, throw=True)
    driver.wait(0.1)
    at = 100, 115 - view.offset % 40
    driver.down(at, device=device)
    stopped = view.offset
    driver.up()
    driver.wait(0.2)
    assert (view.offset, clicks(driver), fired) == (stopped, [], [])
    driver.click(at, device=device)
    assert (len(clicks(driver)), len(fired)) == (1, 1)


def test_a_finger_scrolls_from_a_row_with_a_sensor_and_does_not_fire_it(driver, view):
    fired = collect(view.content.find("row 3").attach(pf.TouchSensor()).touch_time)
    driver.drag(ROW, by=(0, -50), device="touch")
    assert (view.offset, fired) == (approx(50), [])


def test_two_fingers_that_go_together_scroll_once_and_either_can_go_on(driver, view):
    for n, at in enumerate((ROW, GAP)):
        driver.down(at, pointer=n, device="touch")
    for _ in range(3):
        with driver.together():
            driver.move(by=(0, -20), pointer=0)
            driver.move(by=(0, -20), pointer=1)
    assert view.offset == approx(60)
    driver.up(pointer=1)
    driver.move(by=(0, -15), pointer=0)
    driver.wait(0.2)
    driver.up(pointer=0)
    assert (view.offset, clicks(driver)) == (approx(75), [])


def test_it_takes_the_wheel_from_the_camera_even_at_its_end(make_app):
    view = filled(pf.ScrollView((150, 100), scale=2, translation=(50, -20, 0)), down=-1)
    scene = flat_scene(view)
    scene.attach(pf.PanZoomControls())
    driver = Driver(make_app(scene))
    driver.wheel(GAP)
    assert view.offset == approx(50)
    for _ in range(2):
        driver.wheel(GAP, -100)
    assert (view.offset, scene.camera.height) == (0, 240)
    driver.wheel((10, 10))
    assert scene.camera.height > 240


def test_it_follows_its_rows_as_they_come_go_move_and_hide(app, view):
    rows, offsets = view.content.children, collect(view.offset_changed)
    view.offset = 1e6
    view.content.remove(rows[19])
    app.update()
    assert offsets == [590, 550]
    app.scene.add(rows[18]).visible = rows[17].visible = False
    assert picked(app, (100, 215)) == "row 16"
    rows[0].translation = (50, 985, 0)
    assert (view.offset, view.max_offset) == (470, 800)
    view.visible, view.size = False, (150, 900)
    assert (view.offset, view.max_offset) == (100, 100)
    label = view.content.add(pf.Label("one", size=20, anchor=(0, 0), translation=(0, 1000, 0)))
    label.text += "\ntwo"
    assert view.max_offset == approx(100 + label.extent[1])
    for row in view.content.children:
        view.content.remove(row)
    assert (view.offset, offsets[-1]) == (0, 0)


def test_scroll_to_and_a_tween_go_there_smoothly(driver, view):
    offsets = collect(view.offset_changed)
    finished = collect(view.scroll_to(driver.app, 1e6).finished)
    driver.wait(0.3)
    assert (offsets[-1], len(finished), len(offsets), offsets) == (590, 1, 18, sorted(offsets))
    offsets.clear()
    driver.app.tween(view, 0.1, offset=100)
    driver.wait(0.1)
    assert (offsets[-1], offsets) == (100, sorted(offsets, reverse=True))


@devices
def test_a_pager_of_lists_gives_each_drag_to_one_and_rests_at_pages(make_app, device):
    pager, lists = pager_of_lists()
    driver = Driver(make_app(screen(pager)))
    for way, is_thrown, page in ((-60, False, 0), (-90, False, 1), (-40, True, 2), (-40, True, 2), (40, True, 1)):
        driver.drag(GAP, by=(way, 5), device=device, throw=is_thrown, steps=4)
        driver.wait(0.3)
        assert pager.offset == 150 * page
    driver.drag(GAP, by=(-20, -70), device=device, steps=4)
    assert (pager.offset, [each.offset for each in lists], clicks(driver)) == (150, [0, approx(70), 0], [])
    assert (pager.max_offset, is_asleep(driver.app)) == (300, True)


def test_the_wheel_goes_to_the_view_of_its_axis_and_turns_whole_pages(make_app):
    pager, lists = pager_of_lists()
    driver = Driver(make_app(screen(pager)))
    driver.wheel(ROW, 40, 3)
    for _ in range(2):
        driver.wheel(ROW, 0, 100)
    driver.wait(0.3)
    assert (lists[0].offset, pager.offset) == (approx(40), 300)


def test_a_pager_comes_to_a_page_after_a_catch_or_a_cancel(make_app):
    pager, _ = pager_of_lists()
    driver = Driver(make_app(screen(pager)))
    pager.scroll_to(driver.app, 150)
    driver.wait(0.15)
    driver.tap(ROW)
    driver.wait(0.3)
    assert (pager.offset, clicks(driver)) == (150, [])
    driver.down(GAP, device="touch")
    driver.move(by=(-100, 0))
    driver.app.scene.remove(pager)
    driver.wait(0.4)
    assert pager.offset == 300


@devices
def test_a_list_in_a_list_hands_over_what_it_cannot_use(driver, view, device):
    inner = view.content.add(filled(pf.ScrollView((20, 50), scale=2, translation=(110, 100, 0)), 2))
    driver.drag((180, 200), by=(0, -70), device=device)
    assert (inner.offset, view.offset, view.max_offset) == (20, approx(30), 590)
    driver.wheel((180, 150), 10)
    assert view.offset == approx(40)
    inner.offset = view.offset = 0
    driver.drag((180, 200), by=(0, -30), device=device, steps=2, throw=True)
    driver.wait(0.2)
    driver.down(ROW, device=device)
    caught = view.offset
    driver.up()
    driver.wait(0.1)
    assert (inner.offset, view.offset, clicks(driver)) == (20, caught, [])
    assert caught > 100


def test_its_gaps_can_be_dragged_over_a_card_in_its_plane_but_not_once_it_has_faded(driver, view):
    card = driver.app.scene.add(pf.Mesh(pf.plane(900, 900), pf.Material(color="white", unlit=True), name="card"))
    driver.drag(GAP, by=(0, -40))
    assert (view.offset, shown(driver.app, GAP), picked(driver.app, ROW)) == (approx(40), (255, 255, 255), "row 4")
    view.alpha = 0
    assert driver.app.pick(*GAP).node is card


@pytest.mark.gpu
@pytest.mark.parametrize("is_overlay", [True, False])
def test_opaque_rows_are_hit_however_small_or_far_the_view_is(make_app, is_overlay):
    if is_overlay:
        scene = screen(view := filled(pf.ScrollView((150, 200), scale=0.2)))
    else:
        scene = pf.Scene(pf.PerspectiveCamera(fov=0.3, near=100, far=1e6, translation=(0, 0, 1e5)))
        view = scene.add(filled(pf.ScrollView((150, 200), rotation=pf.axis_angle((0, 1, 0), 0.4)), down=-1))
    app, row = make_app(scene), view.content.find("row 1")
    at = app.project(row.local_to_world((0, 0, 0)))
    assert [hit.node for hit in (app.pick(*at), *app.pick_all(*at))] == [row, row, view]
    assert scene.pick_ray(*app.ray(*at)).node is row


def test_a_tap_in_a_gap_goes_to_the_view_unless_a_finger_is_near_a_row(driver, view):
    view.name = "list"
    driver.click((153, 155))
    driver.tap((153, 155))
    driver.tap(GAP)
    assert clicks(driver) == ["list", "row 3", "list"]


@pytest.mark.parametrize("through", [False, True])
def test_a_lasso_and_a_ray_see_through_its_gaps(app, view, through):
    card = app.scene.add(pf.Mesh(pf.plane(10, 10), name="card", translation=(*GAP, -5)))
    assert sorted(node.name for node in app.select([(60, 145), (199, 165)], through)) == ["card", "row 3"]
    assert app.scene.pick_ray(*app.ray(*GAP)).node is card


def test_a_later_layer_in_its_plane_covers_it(app, view):
    cover = pf.Material("blue", unlit=True, layered=True)
    app.scene.add(pf.Mesh(pf.plane(300, 20), cover, name="cover", translation=(150, 155, 0)))
    assert [(picked(app, at), shown(app, at)) for at in (ROW, GAP)] == [("cover", (0, 0, 255))] * 2


def test_it_keeps_its_offset_while_it_is_out_of_its_scene(app, view):
    view.offset = 100
    app.scene.remove(view)
    assert view.offset == 100
    app.scene.add(view)
    assert picked(app, (100, 50)) == "row 3"


def test_a_subscriber_can_add_rows_as_the_end_comes_near(driver, view):
    def add_more(offset):
        if offset > view.max_offset - 50:
            view.content.add(pf.Mesh(QUAD, RED, translation=(50, view.max_offset + 400, 0)))

    view.offset_changed.subscribe(add_more)
    view.offset = 500
    throw(driver.app, 0.05).app.update(0.5)
    assert 790 < view.offset < view.max_offset


def test_a_clone_has_the_offset_and_a_life_of_its_own(driver, view):
    view.offset = 100
    offsets, twin = collect(view.offset_changed), driver.app.scene.add(view.clone())
    twin.translation = (205, 20, 0)
    driver.drag((250, 150), by=(0, -50))
    assert (twin.offset, view.offset, offsets) == (approx(150), 100, [])
    twin.size = (100, 700)
    assert (twin.offset, view.max_offset) == (90, 590)


def test_a_replay_gives_the_same_offsets(make_app, app, view, tmp_path):
    twin = view.clone()
    live, replayed = collect(view.offset_changed), collect(twin.offset_changed)
    with app.record(tmp_path / "log"):
        throw(app, 1 / 30).wheel(GAP, -30)
    make_app(screen(twin)).replay(tmp_path / "log", check=True)
    assert len(live) > 20
    assert replayed == live


@pytest.mark.parametrize(
    ("field", "value"), [("size", (0, 5)), ("size", 5), ("axis", "z"), ("offset", float("nan")), ("paging", "yes")]
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(view, field, value):
    before = getattr(view, field)
    with pytest.raises((TypeError, ValueError), match=field):
        setattr(view, field, value)
    assert getattr(view, field) == before


@pytest.mark.parametrize("down", [1, -1])
def test_what_lies_above_the_top_does_not_lengthen_the_list(down):
    view = filled(pf.ScrollView((150, 200)), count=6, down=down)
    view.content.add(pf.Mesh(QUAD, translation=(50, -900 * down, 0)))
    view.offset = 20
    (screen if down > 0 else flat_scene)(view)
    assert (view.offset, view.max_offset) == (20, 30)


def test_a_finger_in_a_gap_does_not_reach_a_row_that_is_covered(driver, view):
    lid = driver.app.scene.add(pf.Mesh(pf.plane(102, 200), translation=(101, 120, 5)))
    for lid.visible in (True, False):
        driver.click((156, 155), device="touch")
    assert clicks(driver) == [view.name, "row 3"]


def test_the_driver_says_that_a_row_may_be_scrolled_out_of_sight(make_app):
    scene = pf.Scene(pf.ScreenCamera())
    scene.add(pf.ScrollView((100, 100))).content.add(pf.Label("Far", size=20, name="far", translation=(50, 900, 0)))
    with pytest.raises(AssertionError, match="scrolled out of sight"):
        Driver(make_app(scene)).tap("far")


def test_a_list_that_was_thrown_does_not_keep_its_app_alive(scene):
    with pf.App(scene, headless=True, size=(320, 240)) as app:
        throw(app, 0.1)
        app.update(5)
    engine = weakref.ref(engine_of(app))
    del app
    gc.collect()
    assert engine() is None


@pytest.mark.parametrize(("paging", "goal"), [(False, 60 + (720 - 20) / 2.5), (True, 200)])
@pytest.mark.parametrize("thumb_lifts", ["first", "next", "never"])
def test_a_flick_throws_a_list_or_turns_its_page_while_a_thumb_rests_on_it(driver, view, paging, goal, thumb_lifts):
    view.paging = paging
    driver.down((190, 40), pointer=1, device="touch")
    driver.down(GAP, device="touch")
    driver.move(by=(0, -60), steps=5)
    with driver.together():
        for pointer in {"first": (1, 0), "next": (0, 1), "never": (0,)}[thumb_lifts]:
            driver.up(pointer=pointer)
    if thumb_lifts == "never":
        driver.move(by=(0, 2), pointer=1)
    driver.wait(3)
    assert view.offset == approx(goal)


def test_a_cancelled_finger_throws_nothing_while_a_thumb_rests(driver, view):
    driver.down((190, 40), pointer=1, device="touch")
    driver.down(GAP, device="touch")
    driver.move(by=(0, -60), steps=5)
    driver.app.input.push(pf.PointerInput("cancel", 0, 0, device="touch"))
    driver.wait(1)
    assert view.offset == approx(60)


def test_a_thumb_that_slips_sideways_does_not_take_the_list_from_the_finger(driver, view):
    driver.down((190, 40), pointer=1, device="touch")
    driver.down(GAP, device="touch")
    driver.move(by=(0, -30))
    driver.move(by=(-20, 3), pointer=1)
    driver.move(by=(0, -30))
    assert view.offset == approx(60)


def test_a_thumb_that_has_slipped_sideways_stops_no_throw(driver, view):
    driver.down((190, 40), pointer=1, device="touch")
    driver.down(GAP, device="touch")
    driver.move(by=(0, -24), steps=2)
    driver.move(by=(-20, 0), pointer=1)
    driver.move(by=(0, -36), steps=3)
    driver.up(pointer=0)
    driver.wait(3)
    assert view.offset > 200


def test_closing_an_app_ends_a_throw_so_the_first_click_in_the_next_counts(make_app, scene):
    with make_app(scene) as app:
        throw(app, 0.1)
    driver = Driver(make_app(scene))
    driver.click(ROW)
    assert len(clicks(driver)) == 1
