import math

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import NOWHERE, PRESS, A, B, C, card, flat_scene, group, picked, spot, three_cards, told

pytestmark = pytest.mark.gpu


@pytest.fixture
def drive(make_app):
    return lambda scene=None, **options: Driver(make_app(scene or three_cards(), **options))


def heard(driver, *types):
    return [event for event in driver.events if event.type in types]


def dots(*places):
    return pf.Instances(pf.plane(20, 20), translations=[spot(at) for at in places], name="dots")


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
def test_a_target_is_a_name_a_node_or_a_position(drive, ratio):
    driver = drive(pixel_ratio=ratio)
    driver.click("a", button="right", modifiers="shift")
    driver.tap(driver.app.scene.find("b"))
    driver.click(C, device="pen")
    assert told(heard(driver, *PRESS)) == ", ".join(f"down {n}, up {n}, click {n}" for n in "abc")
    clicks = [(e.position, e.device, e.button, e.modifiers) for e in heard(driver, "click")]
    assert clicks == [(A, "mouse", "right", {"shift"}), (B, "touch", "left", set()), (C, "pen", "left", set())]
    assert driver.app.stats.draws == 0


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_only_double_click_makes_a_double_click(drive, device):
    driver = drive()
    driver.click("a", device=device)
    driver.click("a", device=device)
    driver.double_click("a", device=device)
    assert told(heard(driver, "click", "double_click")) == "click a, " * 4 + "double_click a"


def test_long_press_hover_and_wheel(drive):
    driver = drive()
    driver.app.scene.on("long_press").subscribe(lambda _: None)
    driver.long_press("a")
    driver.hover("b")
    driver.wheel("c", -200, 30)
    assert told(heard(driver, "long_press", "click", "wheel")) == "long_press a, wheel c"
    assert told(heard(driver, "pointer_over")) == "over a, over b, over c"
    assert heard(driver, "wheel")[0].delta == (30, -200)


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_drag_ends_at_rest_where_it_was_sent_unless_it_is_thrown(drive, device):
    driver = drive()
    (node := driver.app.scene.find("a")).attach(pf.Manipulator())
    driver.drag("a", by=(0, 70), device=device)
    driver.wait(0.3)
    assert node.translation == pytest.approx(spot((80, 190)), abs=0.01)
    driver.drag("a", "c", device=device, throw=True)
    rested, thrown = heard(driver, "drag_end")
    assert (rested.velocity, thrown.center, thrown.velocity[0] > 0) == ((0, 0), C, True)
    with pytest.raises(TypeError, match="either `to` or `by`"):
        driver.drag("a")


def test_a_pinch_scales_turns_and_moves(drive):
    driver = drive()
    (node := driver.app.scene.find("c")).attach(pf.Manipulator())
    driver.pinch("c", 1.5, math.pi / 4, by=(-20, 10))
    (end,) = heard(driver, "drag_end")
    assert (end.scale, end.rotation, *end.translation) == pytest.approx((1.5, math.pi / 4, -20, 10))
    assert node.scale[0] == pytest.approx(1.5, abs=0.01)
    with pytest.raises(AssertionError, match="two fingers"):
        drive(flat_scene(card("speck", A, size=2)), touch_radius=0).pinch("speck")


def test_keys_and_text(drive):
    driver = drive()
    driver.press("Control++")
    keys = [(e.type, e.key, *e.modifiers) for e in driver.events]
    assert keys == [
        ("key_down", "Control", "control"),
        ("key_down", "+", "control"),
        ("key_up", "+", "control"),
        ("key_up", "Control"),
    ]
    driver.type("É +\n")
    assert [e.key for e in heard(driver, "char")] == ["É", " ", "+"]
    assert driver.events[-1].key == "Enter"
    with pytest.raises(ValueError, match="one of Shift, Control"):
        driver.press("Ctrl+Z")


def test_wait_moves_the_clock_and_runs_timers(drive):
    driver, fired = drive(), []
    driver.app.scheduler.schedule_relative(2, lambda *_: fired.append(driver.app.time))
    driver.wait(2.51)
    assert (driver.app.time, *fired) == pytest.approx((2.51, 2), abs=0.017)


def test_an_action_is_finished_before_a_handlers_error_is_raised(drive):
    driver = drive()
    driver.app.scene.on("pointer_down").subscribe(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        driver.tap("a")
    driver.rules.assert_at_rest()
    assert told(heard(driver, *PRESS)) == "down a, up a, click a"


@pytest.mark.parametrize("ratio", [1, 1.5, 2])
@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_node_whose_centre_is_covered_empty_or_off_screen_is_hit_where_it_shows(drive, ratio, device):
    apart = group("apart", card("left", (40, 30), size=20), card("right", (280, 30), size=20))
    scene = flat_scene(card("under", A), card("lid", (76, 120), z=1), apart, card("edge", (340, 200)))
    driver = drive(scene, pixel_ratio=ratio)
    for name in ("under", "apart", "edge"):
        driver.click(name, device=device)
    under, part, edge = (e.target for e in heard(driver, "click"))
    assert (under.name, part.parent, edge.name) == ("under", apart, "edge")


def test_an_instance_is_aimed_at_by_its_index(drive):
    driver = drive(flat_scene(dots(A, B, C, (900, 0)), card("lid", C, z=1)))
    driver.click("dots", instance=1)
    assert [e.instance for e in heard(driver, "click")] == [1]
    for instance, why in {2: r"instance 2 of .* covered by .*lid", 3: "off screen", 4: "no instance 4"}.items():
        with pytest.raises(AssertionError, match=why):
            driver.click("dots", instance=instance)


@pytest.mark.parametrize("ratio", [1, 2])
def test_a_node_is_found_in_whichever_view_shows_it(drive, ratio):
    driver = drive(pixel_ratio=ratio)
    inset = flat_scene(card("under", B, size=200), card("lid", B, z=1, size=100))
    view = driver.app.add_view(inset, rect=(200, 60, 120, 120))
    driver.click("under")
    assert [(e.target.name, e.view) for e in heard(driver, "click")] == [("under", view)]
    with pytest.raises(AssertionError, match=r"covered by .*lid"):
        driver.click("c")
    driver.app.add_view(driver.app.scene, rect=(0, 0, 80, 60))
    assert picked(driver.app, driver.locate("c")) == "c"


@pytest.mark.parametrize(
    ("name", "fields", "why"),
    [
        ("a", {"translation": spot(C, -1)}, r"covered by .*'c'.* at \(2"),
        ("a", {"translation": spot((900, 120))}, "off screen"),
        ("a", {"translation": spot(A, 500)}, "near and far"),
        ("a", {"visible": False}, "hidden, because it has visible=False"),
        ("group", {"visible": False}, r"hidden, because .*'group'.* has visible=False"),
        ("a", {"pickable": False}, "not pickable, because it has"),
        ("group", {"pickable": False}, r"not pickable, because .*'group'"),
        ("a", {"scale": 0}, "scaled to zero"),
        ("a", {"scope": 0}, "scope"),
        ("a", {"alpha": 0.01}, "fainter than pick_alpha"),
        ("a", {"rotation": pf.axis_angle((0, 1, 0), math.pi)}, "faces away"),
        ("a", {"name": "aa"}, "no node is named 'a'; near matches: 'aa'"),
        ("b", {"name": "a"}, "2 nodes are named 'a'"),
    ],
)
def test_a_node_that_cannot_be_hit_says_why_and_nothing_is_sent(drive, name, fields, why):
    driver = drive()
    node = driver.app.scene.find(name)
    for field, value in fields.items():
        setattr(node, field, value)
    with pytest.raises(AssertionError, match=why):
        driver.click("a")
    assert driver.events == []


def test_an_empty_node_and_a_stranger_say_why(drive):
    driver = drive(flat_scene(group("empty")))
    with pytest.raises(AssertionError, match="no geometry"):
        driver.hover("empty")
    with pytest.raises(AssertionError, match="not in a scene that the app shows"):
        driver.tap(card("stranger", NOWHERE))


@pytest.mark.gpu
def test_a_drag_passes_through_each_position_on_its_way(make_app):
    driver = Driver(make_app(pf.Scene(), size=(100, 100)))
    driver.drag((10, 10), (10, 50), via=[(50, 10), (50, 50)], steps=2, device="touch")
    moves = [event.position for event in driver.events if event.type == "pointer_move"]
    assert moves == [(30, 10), (50, 10), (50, 30), (50, 50), (30, 50), (10, 50)]


def test_a_node_that_is_moving_is_still_the_one_that_is_clicked(drive):
    driver = drive(flat_scene(card("under", B, size=400), fast := card("fast", (20, 120), z=1, size=20)))
    driver.app.frames.subscribe(
        lambda dt: setattr(fast, "translation", spot((fast.translation[0] + 2400 * dt, 120), 1))
    )
    driver.click("fast")
    assert told(heard(driver, "pointer_down")) == "down fast"


def test_a_node_that_hovering_covers_is_not_pressed_by_mistake(drive):
    driver = drive(flat_scene(card("b", B), tip := card("tip", B, z=1, size=100)))
    tip.visible = False
    driver.app.scene.find("b").on("pointer_enter").subscribe(lambda _: setattr(tip, "visible", True))
    with pytest.raises(AssertionError, match="covered by <Mesh 'tip'>"):
        driver.click("b")
    assert not heard(driver, "pointer_down")


def test_a_nodes_own_pixels_are_used_before_its_childs(drive):
    window = card("window", B, size=160)
    window.add(card("close", (0, 0), z=1, size=70)).attach(pf.Manipulator())
    window.attach(pf.Manipulator())
    driver = drive(flat_scene(window))
    driver.click("window")
    driver.pinch("window", 1.5)
    assert told(heard(driver, "click")) == "click window"
    assert window.scale[0] == pytest.approx(1.5)


def test_a_node_whose_centre_is_at_the_edge_of_what_shows_can_be_pinched(drive):
    photo = card("photo", B, size=130)
    photo.attach(pf.Manipulator())
    covers = [card("cover", at, z=1, size=200) for at in ((58, 120), (160, 18))]
    drive(flat_scene(photo, *covers)).pinch("photo", 1.2)
    assert photo.scale[0] == pytest.approx(1.2)


@pytest.mark.parametrize("key", ["enter", "Esc", "Return", "Space"])
def test_a_key_name_that_no_window_sends_is_refused(drive, key):
    with pytest.raises(ValueError, match="DOM name"):
        drive().press(key)


def test_down_move_and_up_work_any_pointer_and_other_actions_leave_it_down(drive):
    driver = drive()
    (node := driver.app.scene.find("c")).attach(pf.Manipulator())
    driver.down((230, 120), device="touch")
    driver.down((270, 120), pointer=1, device="touch")
    driver.tap("a")
    with driver.together():
        driver.move(by=(-20, 0))
        driver.move((290, 120), pointer=1)
    assert (node.scale[0], node.translation) == (pytest.approx(2), pytest.approx(spot(C)))
    driver.up()
    driver.up(pointer=1)
    driver.down("a", button="right", modifiers="shift")
    driver.move("b", steps=4)
    driver.up()
    up = heard(driver, "pointer_up")[-1]
    assert (up.position, up.button, up.modifiers, told(heard(driver, "click"))) == (B, "right", {"shift"}, "click a")
    driver.rules.assert_at_rest()


def test_up_says_what_is_wrong(drive):
    driver = drive()
    with pytest.raises(ValueError, match="mouse 0 has no button down"):
        driver.up()
    driver.down("a")
    driver.down("b", device="pen")
    with pytest.raises(ValueError, match="down as mouse and pen: say which device"):
        driver.up()
    with pytest.raises(ValueError, match="pen 0 has no right button down"):
        driver.up(device="pen", button="right")


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
@pytest.mark.parametrize("action", ["click", "double_click", "long_press", "down"])
def test_a_target_that_moves_with_every_frame_is_pressed_where_it_is(drive, action, device):
    driver = drive(flat_scene(card("under", B, size=400), fast := card("fast", (20, 120), z=1, size=20)))
    driver.app.frames.subscribe(
        lambda _: setattr(fast, "translation", spot(((fast.translation[0] + 33) % 300, 120), 1))
    )
    getattr(driver, action)("fast", device=device)
    assert {event.target for event in heard(driver, "pointer_down", "click")} == {fast}


@pytest.mark.parametrize("scale", [0.9, 1.1])
def test_a_pinch_too_slight_to_pass_the_slop_is_still_a_pinch(drive, scale):
    driver = drive()
    (node := driver.app.scene.find("c")).attach(pf.Manipulator())
    driver.pinch("c", scale)
    assert (node.scale[0], heard(driver, "click")) == (pytest.approx(scale), [])


@pytest.mark.parametrize(
    ("keys", "downs", "text"),
    [
        ("Control+Z", ["Control", "z"], ""),
        ("Control+Shift+z", ["Control", "Shift", "Z"], ""),
        ("Shift+a", ["Shift", "A"], "A"),
        ("A", ["Shift", "A"], "A"),
        ("ß", ["ß"], "ß"),
    ],
)
def test_a_letter_has_the_case_that_a_real_window_gives_it(drive, keys, downs, text):
    driver = drive()
    driver.press(keys)
    assert [event.key for event in heard(driver, "key_down")] == downs
    assert [event.key for event in heard(driver, "key_up")] == downs[::-1]
    assert "".join(event.key for event in heard(driver, "char")) == text


def test_a_lifted_finger_cannot_move_and_together_takes_only_down_move_and_up(drive):
    driver = drive()
    with pytest.raises(ValueError, match="pointer 1 is not down"):
        driver.move(by=(5, 0), pointer=1)
    with pytest.raises(RuntimeError, match="only down, move and up"), driver.together():
        driver.wait(1)
    with pytest.raises(RuntimeError, match="cannot be nested"), driver.together(), driver.together():
        pass


def test_an_expected_colour_may_be_written_as_any_colour_is(drive):
    driver = drive(
        flat_scene(pf.Label("Hi", size=20, color="gold", outline="red", name="sign"), card("a", A, color="gold"))
    )
    driver.expect("a", material_color="gold", outline=None)
    driver.expect("sign", color="#ffd700", outline=(1, 0, 0), background=None)
    with pytest.raises(AssertionError, match=r"expected \[1, 0, 0, 1\], but got \[1, 0.843, 0, 1\]"):
        driver.expect("a", material_color="red")
