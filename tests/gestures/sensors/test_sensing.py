"""Which sensor answers, in what order, and how it ends."""

import numpy as np
import pytest

import pickframe as pf
from support.stage import NOWHERE, A, B, C, collect, play, send, three_cards

HIT = "hit_point, hit_normal, hit_tex_coord"
NEAR_A = (90, 125)
KINDS = [pf.TouchSensor, pf.PlaneSensor, pf.SphereSensor, pf.CylinderSensor]


@pytest.fixture
def app(make_app):
    return make_app(three_cards())


@pytest.fixture
def put(app, heard):
    return lambda name, sensor, prefix="": app.scene.find(name).attach(heard.watch(sensor, prefix))


def finger(app, number, phases, position):
    play(app, phases, position, device="touch", pointer=number)


def test_all_enabled_sensors_of_the_innermost_node_that_has_one_answer_and_none_above(app, put, heard):
    inner = [put("a", pf.SphereSensor(), "1 "), put("a", pf.SphereSensor(), "2 ")]
    put("group", pf.SphereSensor(), "outer ")
    assert heard == []
    play(app, "move", A)
    assert heard.told() == "1 is_over True, 2 is_over True"
    for sensor in inner:
        sensor.enabled = False
    app.step()
    assert heard.told() == "1 is_over False, 2 is_over False, outer is_over True"
    inner[1].enabled = True
    app.step()
    assert heard.told() == "outer is_over False, 2 is_over True"


def test_outputs_come_in_the_stated_order(app, put, heard):
    put("a", pf.PlaneSensor())
    put("a", pf.TouchSensor(), "")
    put("b", pf.SphereSensor(), "b ")
    play(app, "move", B)
    heard.clear()
    play(app, "move", A)
    assert heard.told() == f"b is_over False, is_over True, is_over True, {HIT}"
    play(app, "down", A)
    assert heard.told() == "is_active True, track_point, translation, is_active True"
    play(app, "move", NEAR_A)
    assert heard.told() == f"{HIT}, track_point, translation"
    play(app, "up", NEAR_A)
    assert heard.last("touch_time") == app.time
    assert heard.told() == "is_active False, offset, is_active False, touch_time"


@pytest.mark.parametrize("button", ["right", "middle"])
def test_other_buttons_neither_activate_nor_release(app, put, heard, button):
    put("a", pf.TouchSensor())
    play(app, "down up", A, button=button)
    assert heard.of("is_active") == []
    play(app, "down", A)
    play(app, "down up", A, button=button)
    assert (heard.of("is_active"), heard.of("touch_time")) == ([True], [])


def test_an_active_pointer_wakes_no_other_sensor_until_it_is_released(app, put, heard):
    put("a", pf.PlaneSensor())
    put("c", pf.TouchSensor(), "c ")
    play(app, "down", A)
    heard.clear()
    play(app, "move", C)
    assert heard.told() == "is_over False, track_point, translation"
    play(app, "move", (-40, 500))
    assert heard.last("translation") == pytest.approx((-120, -380, 0), abs=1e-3)
    play(app, "move", C)
    heard.clear()
    play(app, "up", C)
    assert heard.told().startswith("is_active False, offset, c is_over True")


def test_a_press_that_activated_nothing_still_gives_is_over_and_hits_but_no_touch_time(app, put, heard):
    put("a", pf.TouchSensor())
    play(app, "down", NOWHERE)
    play(app, "move up", A)
    assert heard.told() == f"is_over True, {HIT}"


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
@pytest.mark.parametrize(("end", "touches"), [(A, 1), (B, 1), (C, 0), (NOWHERE, 0)])
def test_touch_time_needs_a_release_over_the_geometry_and_allows_straying(app, put, heard, device, end, touches):
    put("group", pf.TouchSensor())
    play(app, "down", A, device=device)
    play(app, "move", NOWHERE, device=device)
    play(app, "up", end, device=device)
    assert len(heard.of("touch_time")) == touches
    assert heard.last("is_over") is (bool(touches) and device != "touch")


def test_hit_outputs_are_in_the_sensors_frame_with_the_hits_uv(app, put, heard):
    put("a", pf.TouchSensor()).node.scale = (2, 1, 1)
    play(app, "move", (110, 105))
    assert heard.last("hit_point") == pytest.approx((15, 15, 0), abs=1e-3)
    assert heard.last("hit_normal") == pytest.approx((0, 0, 1))
    assert heard.last("hit_tex_coord") == pytest.approx((0.75, 0.25), abs=1e-4)


def test_a_second_finger_on_a_busy_sensor_is_ignored_even_after_the_first_lifts(app, put, heard):
    sensor = put("a", pf.PlaneSensor())
    finger(app, 1, "down", A)
    finger(app, 2, "down", NEAR_A)
    finger(app, 2, "move", (70, 100))
    finger(app, 1, "move up", (85, 120))
    finger(app, 2, "move up", NEAR_A)
    assert sensor.offset == pytest.approx((5, 0, 0), abs=1e-3)
    assert heard.of("is_active") == heard.of("is_over") == [True, False]


def test_quick_taps_in_one_frame_each_count(app, put, heard):
    put("a", pf.TouchSensor())
    send(app, "down up down up", A, device="touch")
    app.step()
    assert len(heard.of("touch_time")) == 2


ENDINGS = {
    "cancel": lambda app, sensor: send(app, "cancel", NEAR_A),
    "disable": lambda app, sensor: setattr(sensor, "enabled", False),
    "detach": lambda app, sensor: sensor.node.detach(sensor),
    "remove the node": lambda app, sensor: app.scene.remove(app.scene.find("group")),
    "remove the geometry": lambda app, sensor: sensor.node.remove(app.scene.find("a")),
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kind", KINDS)
def test_an_interrupted_sensor_goes_inactive_and_back_to_its_offset_and_works_again(app, put, heard, kind, ending):
    sensor, a = put("group", kind()), app.scene.find("a")
    group = sensor.node
    play(app, "down", A)
    play(app, "move", NEAR_A)
    ENDINGS[ending](app, sensor)
    app.step()
    assert heard.of("is_active") == heard.of("is_over") == [True, False]
    play(app, "move up", (95, 125))
    assert heard.of("touch_time") + heard.of("offset") == []
    if kind is not pf.TouchSensor:
        start, moved, back = heard.of("translation") + heard.of("rotation")
        assert not np.allclose(moved, start)
        assert back == pytest.approx(start)
        assert [name for name, _ in heard if name != "is_over"][-1] == "is_active", "no value comes while inactive"
    app.scene.add(group).add(a)
    group.attach(sensor).enabled = True
    play(app, "down up", A)
    assert len(heard.of("touch_time") + heard.of("offset")) == 1


def test_closing_the_app_ends_a_drag(app, put, heard):
    put("a", pf.PlaneSensor())
    play(app, "down", A)
    app.close()
    assert heard.of("is_active") == heard.of("is_over") == [True, False]


@pytest.mark.parametrize("ending", ["disable", "detach", "remove the node"])
@pytest.mark.parametrize(
    ("kind", "output", "skip"),
    [
        (pf.TouchSensor, "is_over", 0),
        (pf.TouchSensor, "is_active", 0),
        (pf.TouchSensor, "hit_point_changed", 1),
        (pf.PlaneSensor, "is_active", 0),
        (pf.PlaneSensor, "track_point_changed", 1),
        (pf.PlaneSensor, "translation_changed", 1),
    ],
)
def test_a_subscriber_may_end_the_sensor_and_later_subscribers_hear_it_in_order(app, heard, kind, output, skip, ending):
    sensor = app.scene.find("a").attach(kind())
    getattr(sensor, output).skip(skip).take(1).subscribe(lambda _: ENDINGS[ending](app, sensor))
    heard.watch(sensor)
    play(app, "down", A)
    play(app, "move up", NEAR_A)
    assert heard.of("is_over") == [True, False]
    assert heard.of("is_active") == ([] if output == "is_over" else [True, False])
    assert heard.of("touch_time") + heard.of("offset") == []
    if kind is pf.PlaneSensor:
        assert heard.last("translation") == (0, 0, 0)
    assert "hit" not in heard.told().partition("is_over False")[2]


def test_a_subscriber_that_raises_costs_the_others_and_the_drag_nothing(app, heard):
    sensor = app.scene.find("a").attach(pf.PlaneSensor())
    for output in (sensor.is_active, sensor.translation_changed):
        output.subscribe(lambda _: 1 / 0)
    heard.watch(sensor)
    for phase, position in [("down", A), ("move", NEAR_A), ("up", NEAR_A), ("down", A), ("move", NEAR_A)]:
        with pytest.raises(ZeroDivisionError):
            play(app, phase, position)
    assert heard.last("translation") == pytest.approx((20, -10, 0), abs=1e-3)
    heard.clear()
    with pytest.raises(ZeroDivisionError):
        sensor.enabled = False
    assert heard.last("translation") == pytest.approx((10, -5, 0), abs=1e-3)
    assert heard.told() == "translation, is_active False, is_over False"


def test_a_sensor_keeps_its_pointer_from_drag_subscribers_above(app, put):
    put("a", pf.TouchSensor())
    drags = collect(app.scene.on("drag_start"))
    for start, count in [(A, 0), (B, 1)]:
        play(app, "down", start)
        play(app, "move up", NOWHERE)
        assert len(drags) == count


def test_the_tooltip_is_the_description_of_the_enabled_sensor_that_the_mouse_is_over_or_working(app, put):
    volume = put("a", pf.PlaneSensor(description="Volume"))
    put("c", pf.TouchSensor(description="Play"))
    finger(app, 1, "down", C)
    for phase, position, tooltip in [
        ("move", B, ""),
        ("down", A, "Volume"),
        ("move", C, "Volume"),
        ("up", C, "Play"),
        ("leave", C, ""),
        ("move", A, "Volume"),
    ]:
        play(app, phase, position)
        assert app.tooltip == tooltip
    volume.enabled = False
    assert app.tooltip == ""
