"""A number that is too large is refused where it is given, and clamped where a platform or a log reports it."""

import json
import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from pickframe_input.fingers import Fingers
from pickframe_input.mouse import Mouse
from pickframe_input.values import Button, Phase

HUGE = 10**400


@pytest.mark.parametrize("value", [-1e308, 1e16, HUGE, math.nan], ids=["-1e308", "1e16", "huge", "nan"])
@pytest.mark.parametrize(
    ("kind", "field"),
    [(pf.PointerInput, field) for field in ("x", "y", "pressure", "time")]
    + [(pf.WheelInput, field) for field in ("x", "y", "dx", "dy", "time")],
)
def test_an_input_refuses_an_absurd_number(kind, field, value):
    phase = {"phase": "move"} if kind is pf.PointerInput else {}
    with pytest.raises(ValueError, match=f"^{field} must be"):
        kind(**{**phase, "x": 0, "y": 0, field: value})


@pytest.mark.parametrize(
    "action",
    [
        lambda driver: driver.click((1e20, 0)),
        lambda driver: driver.drag((5, 5), by=(1e20, 0)),
        lambda driver: driver.drag((5, 5), (9, 9), via=[(1e20, 0)]),
        lambda driver: driver.drag((5, 5), by=(1e9, 0), device="touch"),
        lambda driver: driver.move(by=(5e9, 0), steps=10),
        lambda driver: driver.pinch((100, 100), scale=1e8),
        lambda driver: driver.wheel((5, 5), dy=1e20),
    ],
)
def test_the_driver_refuses_before_it_sends_anything(app, action):
    driver = Driver(app)
    with pytest.raises(ValueError, match="must be from -1e"):
        action(driver)
    assert driver.events == []


@pytest.mark.parametrize(
    "make",
    [
        lambda: pf.Mesh(pf.box()),
        lambda: pf.Points([(0, 0, 0)]),
        lambda: pf.Lines([(0, 0, 0), (1, 0, 0)]),
        lambda: pf.Instances(pf.box(), translations=[(0, 0, 0)]),
        lambda: pf.Label("a"),
        pf.Scene,
        pf.Material,
        pf.PerspectiveCamera,
        pf.Manipulator,
        pf.PlaneSensor,
        pf.OrbitControls,
    ],
)
def test_no_field_overflows_on_a_huge_integer(make):
    thing = make()
    shapes = (), (1,), (2,), (3,), (4,), (1, 2), (1, 3), (1, 4), (2, 3), (4, 4)
    names = [name for name in dir(thing) if name[0] != "_" and hasattr(getattr(type(thing), name, 0), "__set__")]
    for name in set(names) - {"data", "user_data"}:
        for shape in shapes:
            with pytest.raises((ValueError, TypeError, AttributeError)):
                setattr(thing, name, np.full(shape, HUGE, object).tolist())


def test_a_matrix_and_the_queries_name_the_huge_integer(app):
    node = pf.Mesh(pf.box(), translation=(1, 2, 3))
    with pytest.raises(ValueError, match="matrix must be finite"):
        node.matrix = HUGE
    for name, value in ("alpha", 10**5000), ("pick_priority", 10**5000), ("translation", (10**5000, 0, 0)):
        with pytest.raises(ValueError, match=f"^{name} must be"):
            setattr(node, name, value)
    assert node.translation == (1, 2, 3)
    for query in (lambda: app.select([(0, 0), (HUGE, 1)]), lambda: app.pick(HUGE, 0), lambda: app.ray(0, -1e308)):
        with pytest.raises(ValueError, match="finite"):
            query()


def test_a_finger_that_lifts_at_an_absurd_place_is_still_released():
    pushed = []
    fingers = Fingers(pushed.append)
    fingers.report(0, Phase.DOWN, (5, 5))
    fingers.report(0, Phase.UP, (-math.inf, math.nan))
    assert pushed[1] == pf.PointerInput("up", -1e9, 0, device="touch")


def test_a_mouse_that_is_released_at_an_absurd_place_is_still_released(app):
    class Toolkit(pf.Source):
        def start(self, feed):
            self.mouse = Mouse(feed)

        def stop(self):
            pass

    toolkit, events = Toolkit(), []
    app.input.attach(toolkit)
    app.scene.on("pointer_up", "wheel").subscribe(events.append)
    toolkit.mouse.press(Button.LEFT)
    toolkit.mouse.position = 1e300, 5
    toolkit.mouse.scroll(0, math.inf)
    toolkit.mouse.release(Button.LEFT)
    app.step(0.1)
    assert (events[-1].type, events[-1].position) == ("pointer_up", (1e9, 5))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("controls", [pf.OrbitControls, pf.PanZoomControls])
def test_an_old_log_with_absurd_numbers_replays_whole(make_app, tmp_path, version, controls):
    inputs = [
        {"type": "pointer", "phase": "down", "x": 5, "y": 5},
        {"type": "pointer", "phase": "move", "x": -1e308, "y": 1e308},
        {"type": "pointer", "phase": "up", "x": -1e308, "y": 5, "time": -1e308},
        {"type": "wheel", "x": 5, "y": 5, "dy": 1e308},
        {"type": "wheel", "x": 5, "y": 5, "dy": -1e308, "time": 1e308},
    ]
    lines = [{"log": "pickframe", "format": version, "size": [320, 240]}]
    lines += [line for each in inputs for line in (each, {"type": "pick"}, {"type": "update", "dt": 0.02})]
    lines.append({"type": "end"})
    (tmp_path / "log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    app, ups = make_app(pf.Scene()), []
    app.scene.add(pf.Mesh(pf.box()))
    app.scene.attach(controls())
    app.scene.on("pointer_up").subscribe(ups.append)
    app.replay(tmp_path / "log.jsonl")
    assert [event.position for event in ups] == [(-1e9, 5)]
    assert np.isfinite(app.views[0].camera.world_matrix).all()


@pytest.mark.parametrize("time", [-1e15, 1e15])
def test_an_input_at_the_limit_of_time_is_recorded_and_replayed(make_app, tmp_path, time):
    app, again, keys = make_app(pf.Scene()), make_app(pf.Scene()), []
    app.step(5)
    with app.record(tmp_path / "log.jsonl"):
        app.input.push(pf.KeyInput("char", "a", time=time))
        app.step(0.1)
    again.step(5)
    again.scene.on("char").subscribe(lambda event: keys.append(event.key))
    again.replay(tmp_path / "log.jsonl", check=True)
    assert keys == ["a"]
