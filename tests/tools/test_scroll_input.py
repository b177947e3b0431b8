"""A list follows the focus, takes keys, turns a page for a swipe, and scrolls under what is dragged."""

import math

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.lists import GAP, QUAD, RED, ROW, filled, is_asleep, pager_of_lists, screen
from support.stage import collect, picked

approx = pytest.approx
devices = pytest.mark.parametrize("device", ["mouse", "touch"])
CARD, BOTTOM, TOP = (270, 120), (100, 215), (100, 25)


@pytest.fixture
def view():
    """It covers x from 50 to 200 and y from 20 to 220, and has 790 of rows."""
    return focusable(filled(pf.ScrollView((150, 200), translation=(50, 20, 0))))


@pytest.fixture
def scene(view):
    return screen(view)


@pytest.fixture
def driver(app):
    return Driver(app)


def focusable(view):
    for row in view.content.children:
        row.focusable = True
    return view


def offsets_after(driver, keys, *views):
    seen = []
    for key in keys.split():
        driver.press(key)
        seen.append(tuple(round(view.offset) for view in views) if len(views) > 1 else round(views[0].offset))
    return seen


# The focus and the keys


def test_tab_scrolls_the_least_way_that_shows_a_row_and_enter_clicks_it_in_sight(driver, view):
    clicks = collect(view.on("click"))
    assert offsets_after(driver, "Tab " * 7 + "Shift+Tab " * 5, view) == [0] * 5 + [30, 70, 70, 70, 70, 70, 40]
    view.offset = 500
    driver.wait(0.1)
    assert view.offset == 500
    driver.press("Enter")
    assert [(click.target.name, picked(driver.app, click.position)) for click in clicks] == [("row 1", "row 1")]
    assert is_asleep(driver.app)


def test_a_press_on_a_row_that_is_half_in_sight_focuses_it_and_scrolls_nothing(driver, view):
    view.offset = 15
    driver.click(BOTTOM)
    assert (driver.app.focus.name, view.offset) == ("row 5", 15)


def test_the_focus_is_shown_through_a_list_in_a_pager(make_app):
    pager, lists = pager_of_lists()
    app = make_app(screen(pager))
    app.focus = row = focusable(lists[2]).content.find("row 10")
    assert (pager.offset, lists[2].offset, app.pick(100, 205).node) == (300, 230, row)


def test_a_keys_click_is_where_its_view_shows_the_node(make_app):
    scene = pf.Scene()
    button = scene.add(pf.Pin()).add(pf.Mesh(QUAD, translation=(30, -40, 0), focusable=True))
    app, clicks = make_app(pf.Scene()), collect(button.on("click"))
    app.add_view(scene, pf.PerspectiveCamera(translation=(0, 0, -5)), rect=(10, 20, 50, 50))  # it faces away
    app.focus = button
    Driver(app).press("Enter")
    from_the_side = pf.PerspectiveCamera(translation=(5, 0, 0), rotation=pf.axis_angle((0, 1, 0), math.pi / 2))
    app.add_view(scene, from_the_side, rect=(100, 40, 200, 160))
    Driver(app).press("Enter")
    assert [click.position for click in clicks] == [(10, 20), approx((230, 160))]


def test_the_arrows_the_page_keys_home_and_end_scroll(driver, view):
    assert offsets_after(driver, "End", view) == [0]
    keys = "Tab ArrowDown PageDown ArrowUp ArrowRight Control+End End PageUp Home ArrowUp"
    assert offsets_after(driver, keys, view) == [0, 20, 200, 180, 180, 180, 590, 410, 0, 0]


def test_with_no_focus_the_keys_go_to_the_list_that_was_pressed_last(driver, view):
    driver.click(GAP)
    assert (driver.app.focus, offsets_after(driver, "PageDown", view)) == (None, [180])
    driver.click(CARD)
    assert offsets_after(driver, "PageDown", view) == [180]


def test_a_key_that_a_row_uses_scrolls_nothing(driver, view):
    field, slider, stopper, rover, other = view.content.children[:5]
    field.attach(pf.StringSensor())
    slider.attach(pf.KeySensor())
    stopper.on("key_down").subscribe(lambda event: event.stop_propagation())
    rover.on("key_down").subscribe(lambda _: setattr(driver.app, "focus", other))
    for driver.app.focus in (slider, stopper, rover):
        assert offsets_after(driver, "PageDown", view) == [0]
    driver.app.focus = field
    assert offsets_after(driver, "End ArrowDown PageDown", view) == [0, 0, 180]


def test_each_key_goes_to_the_innermost_view_of_its_axis_that_can_move(make_app, driver, view):
    inner = view.content.add(focusable(filled(pf.ScrollView((20, 50), translation=(110, 0, 0)), 2)))
    driver.app.focus = inner.content.children[0]
    assert offsets_after(driver, "End ArrowDown Home Home", inner, view) == [(20, 0), (20, 20), (0, 20), (0, 0)]

    pager, lists = pager_of_lists()
    driver = Driver(make_app(screen(pager)))
    driver.click(ROW)
    offsets_after(driver, "End End ArrowRight ArrowRight ArrowLeft", pager)
    driver.wait(0.3)
    assert (pager.offset, lists[0].offset) == (150, 590)


def test_a_recognizer_of_your_own_that_scrolls_hears_the_focus_the_keys_and_drags(make_app):
    class Listener(pf.Recognizer):
        scrolls = True

        def reveal(self, node):
            heard.append(node)

        def key_down(self, event, view):
            heard.append(event.key)
            return True

        def drag_over(self, gesture, view, held, dt):
            heard.append(gesture.node)
            return False

    heard, panel = [], pf.Node()
    row = panel.add(pf.Mesh(QUAD, translation=(*ROW, 0), focusable=True))
    panel.attach(Listener())
    row.attach(pf.DropTarget())
    driver = Driver(make_app(screen(panel)))
    card = add_card(driver.app.scene)
    driver.press("Tab")
    driver.press("End")
    driver.drag(CARD, ROW)
    assert list(dict.fromkeys(heard)) == [row, "End", card]


# Escape


@pytest.mark.parametrize("thumb_rests", [False, True])
def test_escape_takes_a_list_and_the_one_round_it_back(driver, view, thumb_rests):
    inner = view.content.add(filled(pf.ScrollView((40, 100), translation=(110, 100, 0)), 4))
    view.offset, inner.offset = 10, 5
    if thumb_rests:
        driver.down((180, 120), pointer=1, device="touch")
    driver.down((180, 200), device="touch")
    driver.move(by=(0, -150), steps=5)
    assert (inner.offset, view.offset) == (50, approx(115))
    driver.press("Escape")
    driver.move(by=(0, -20))
    driver.up()
    driver.wait(0.2)
    assert (inner.offset, view.offset) == (5, 10)


def test_escape_keeps_an_offset_that_the_program_set_during_the_drag(driver, view):
    driver.down(ROW)
    driver.move(by=(0, -50))
    view.offset = 300
    driver.move(by=(0, -20))
    driver.press("Escape")
    assert view.offset == 300


# Swipes


def swipe(peak, decay=0.93):
    """The sizes of a trackpad's events: the fingers speed up, and then the momentum dies away."""
    tail = (round(peak * decay**n) for n in range(200))
    return [peak * share for share in (0.05, 0.2, 0.5, 0.45, 0.8)] + [size for size in tail if size]


def pages_turned(make_app, *runs, pause=0.0):
    pager = pf.ScrollView((150, 200), "x", paging=True, translation=(50, 20, 0))
    pager.content.add(pf.Mesh(pf.plane(3000, 200), translation=(1500, 100, 0)))
    app, pager.offset = make_app(screen(pager), draw=False), 750
    for sizes in runs:
        for size in sizes:
            app.input.push(pf.WheelInput(*ROW, size, 0))
            app.step()
        app.update(pause)
    app.update(0.4)
    return pager.offset / 150 - 5


@pytest.mark.parametrize("sizes", [swipe(12), swipe(100), swipe(400), swipe(200)[5:], [30] * 40])
def test_one_swipe_with_its_momentum_turns_one_page(make_app, sizes):
    assert pages_turned(make_app, sizes) == 1


@pytest.mark.parametrize(
    ("runs", "pause", "pages"),
    [
        ([swipe(80), swipe(80)], 0.3, 2),
        ([swipe(80)[:20], swipe(80)[:20]], 0, 2),
        ([swipe(80)[:35], swipe(80)[5:]], 0, 2),
        ([swipe(80)[:15], [-size for size in swipe(80)]], 0, 0),
        ([swipe(150)[:12], swipe(150)[12:]], 0.3, 1),
        ([swipe(150)[:30], [-1, 90], swipe(150)[30:]], 0, 1),
        ([[*swipe(150)[:6], 15, 0, *swipe(90)[5:]]], 0, 1),  # on Windows, the lifting fingers' last event is small
        ([[100, 100, 200, 100]], 0, 4),
        ([[120, 120, 120]], 0, 3),
        ([[-100], [-100]], 0.2, -2),
    ],
    ids=["pause", "cut short", "abrupt", "back", "stall", "jitter", "lift", "notches", "large notches", "slow notches"],
)
def test_each_further_swipe_or_notch_turns_one_more(make_app, runs, pause, pages):
    assert pages_turned(make_app, *runs, pause=pause) == pages


def test_the_tail_of_a_swipe_to_the_last_page_does_not_scroll_the_list_round_the_pager(driver, view):
    pager = view.content.add(filled(pf.ScrollView((40, 100), paging=True, translation=(110, 0, 0)), 5))
    for size in swipe(60):
        driver.app.input.push(pf.WheelInput(180, 50, 0, size))
        driver.app.step()
    assert (pager.offset, view.offset) == (90, 0)


@pytest.mark.parametrize("way", [40, 130, 180])
def test_a_fingers_fling_turns_one_page_however_long_or_quick(make_app, way):
    pager, _ = pager_of_lists()
    driver = Driver(make_app(screen(pager)))
    driver.drag(GAP, by=(-way, 0), device="touch", throw=True, steps=2)
    driver.wait(0.4)
    assert pager.offset == 150


# What is dragged over it


def add_card(parent, at=CARD):
    card = parent.add(pf.Mesh(pf.plane(30, 30), RED, name="card", translation=(*at, 1)))
    card.attach(pf.Manipulator())
    return card


def with_targets(view):
    for row in view.content.children:
        row.attach(pf.DropTarget())
    return view


@devices
def test_a_card_held_at_an_edge_scrolls_the_targets_past_it_and_then_the_window_sleeps(driver, view, device):
    add_card(driver.app.scene)
    events = collect(with_targets(view).events.filter(lambda event: event.type in ("drop_enter", "drop")))
    driver.down(CARD, device=device)
    driver.move(BOTTOM)
    driver.wait(0.2)
    assert (view.offset, is_asleep(driver.app)) == (0, False)
    driver.wait(1.6)
    assert (view.offset, is_asleep(driver.app)) == (590, True)
    assert [event.target.name for event in events] == [f"row {n}" for n in range(5, 20)]
    driver.move(TOP)
    driver.wait(0.5)
    driver.move(ROW)
    stopped = view.offset
    driver.wait(0.1)
    assert (400 < stopped < 550, view.offset, is_asleep(driver.app)) == (True, stopped, True)


@pytest.mark.parametrize(("beyond", "goes_on"), [((100, 238), True), ((100, 260), False), ((220, 215), False)])
def test_a_card_that_goes_a_little_past_the_edge_still_scrolls_the_list(driver, view, beyond, goes_on):
    add_card(driver.app.scene)
    with_targets(view)
    driver.down(CARD)
    driver.move(BOTTOM)
    driver.move(beyond)
    driver.wait(0.5)
    assert (view.offset > 100, is_asleep(driver.app)) == (goes_on, not goes_on)


@pytest.mark.parametrize("change", ["remove", "hide"])
def test_a_list_that_goes_while_it_scrolls_under_a_card_stops(driver, view, change):
    add_card(driver.app.scene).attach(pf.DropTarget())
    with_targets(view)
    driver.down(CARD)
    driver.move(BOTTOM)
    driver.wait(0.4)
    stopped, view.visible = view.offset, change != "hide"
    if change == "remove":
        driver.app.scene.remove(view)
    driver.wait(0.1)
    assert (stopped > 0, view.offset, is_asleep(driver.app)) == (True, stopped, True)


def test_a_list_with_no_target_in_it_stays_still(driver, view):
    add_card(driver.app.scene)
    driver.app.scene.add(pf.Node()).attach(pf.DropTarget())
    driver.down(CARD)
    driver.move(BOTTOM)
    driver.wait(0.5)
    assert (view.offset, is_asleep(driver.app)) == (0, True)


def test_a_row_dragged_to_the_edge_of_its_own_list_stays_in_hand_and_the_list_still_ends(driver, view):
    card = add_card(with_targets(view).content, at=(130, 100))
    driver.down((180, 120))
    driver.move((180, 215))
    driver.wait(2)
    assert (view.offset, is_asleep(driver.app)) == (approx(590, abs=10), True)
    assert driver.app.project(card.local_to_world((0, 0, 0))) == approx((180, 215))


def test_a_sideways_list_under_a_pin_scrolls_from_a_gap(make_app):
    scene = pf.Scene()
    view = scene.add(pf.Pin()).add(pf.ScrollView((150, 100), "x"))
    view.content.add(pf.Mesh(QUAD, translation=(250, -15, 0))).attach(pf.DropTarget())
    scene.add(pf.Mesh(pf.plane(0.5, 0.5), translation=(-1, 0, 0), name="card")).attach(pf.Manipulator())
    driver = Driver(make_app(scene))
    driver.down("card")
    driver.move((305, 200))
    driver.wait(1)
    assert view.offset == 150


def test_a_pager_turns_a_page_at_a_time_under_a_card(make_app):
    pager, lists = pager_of_lists()
    with_targets(lists[2])
    driver = Driver(make_app(screen(pager)))
    add_card(driver.app.scene)
    driver.down(CARD)
    driver.move(GAP)
    for seconds, offset in ((0.7, 0), (0.5, 150), (0.8, 300)):
        driver.wait(seconds)
        assert pager.offset == offset


@pytest.mark.parametrize("is_row", [False, True])
def test_the_wheel_scrolls_the_list_under_a_held_card_and_sizes_the_card_elsewhere(driver, view, is_row):
    card = add_card(view.content, at=(130, 100)) if is_row else add_card(driver.app.scene)
    driver.down(card)
    driver.move(ROW)
    driver.wheel(ROW)
    assert (view.offset, card.scale) == (approx(100), (1, 1, 1))
    assert driver.app.project(card.local_to_world((0, 0, 0))) == approx(ROW)
    driver.wheel(CARD, -100)
    assert (view.offset, card.scale[0] > 1) == (approx(100), True)


def test_a_replay_of_keys_and_a_held_card_gives_the_same_offsets(make_app, driver, view, tmp_path):
    with_targets(view)
    add_card(driver.app.scene)
    twin = screen(copy := view.clone())
    add_card(twin)
    live, replayed = collect(view.offset_changed), collect(copy.offset_changed)
    with driver.app.record(tmp_path / "log"):
        offsets_after(driver, "Shift+Tab PageUp Home", view)
        driver.down(CARD)
        driver.move(BOTTOM)
        driver.wait(0.6)
        driver.wheel(BOTTOM)
        driver.up()
    make_app(twin).replay(tmp_path / "log", check=True)
    assert len(live) > 20
    assert replayed == live
