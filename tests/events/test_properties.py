"""Any input, scene edits and raising handlers, in any order, at a real app: the event rules hold."""

import os
from contextlib import suppress
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import pickframe as pf
from pickframe.scene.events import EventType
from pickframe.testing import RuleChecker
from support.stage import NOWHERE, A, B, C, card, collect, flat_scene, group, spot

pytestmark = pytest.mark.gpu

EXAMPLES = int(os.environ.get("PICKFRAME_EXAMPLES", 60))
DOTS = (80, 200), (160, 200), (250, 200)
NAMES = "a", "b", "c", "dots", "group", "inset"
BEHAVIORS = (
    pf.Manipulator,
    pf.OrbitControls,
    pf.TouchSensor,
    pf.PlaneSensor,
    pf.SphereSensor,
    pf.CylinderSensor,
    pf.KeySensor,
    pf.StringSensor,
    pf.DropTarget,
    partial(pf.Manipulator, snap=10, surfaces=True),
)


class Planned(Exception):
    """What a raising handler raises."""


class World:
    """Errors are taken from the engine as lists, because `update` raises the first only, which may be a planned one."""

    def __init__(self):
        dots = pf.Instances(pf.plane(40, 40), translations=[spot(at) for at in DOTS], name="dots")
        self.scene = flat_scene(group("group", card("a", A), card("b", B), dots), card("c", C))
        self.other = flat_scene(card("inset", B, size=200))
        self.nodes = {node.name: node for scene in (self.other, self.scene) for node in scene.walk()}
        self.behaviors, self.switches = [], []
        self.app = pf.App(self.scene, size=(320, 240), headless=True, draw=False)
        self.rules = RuleChecker(self.app)

    def do(self, step):
        getattr(self, step[0])(*step[1:])

    def push(self, item):
        if not self.app.closed:
            self.app.input.push(item)

    def stroke(self, phases, start, end, who, dt):
        for number, phase in enumerate(phases.split()):
            self.push(pf.PointerInput(phase, *(end if number else start), **who))
            if dt is not None:
                self.step(dt)

    def render(self):
        if not self.app.closed:
            self.app.render()

    def update(self, dt):
        if not self.app.closed:
            self.allow_planned(self.app._engine.update(dt))

    def step(self, dt):
        self.render()
        self.update(dt)

    def close(self):
        if self.app._engine.updating:
            self.app.close()
        elif not self.app.closed:
            self.allow_planned(self.app._engine._finish())

    def allow_planned(self, errors):
        for error in errors:
            if not isinstance(error, Planned):
                raise error

    def fail(self):
        raise Planned

    def remove(self, name):
        if parent := self.nodes[name].parent:
            parent.remove(self.nodes[name])

    def add(self, name, to):
        if self.nodes[to] not in self.nodes[name].walk():
            self.nodes[to].add(self.nodes[name])

    def readd(self, name):
        if parent := self.nodes[name].parent:
            self.remove(name)
            parent.add(self.nodes[name])

    def set(self, name, field, value):
        setattr(self.nodes[name], field, value)

    def count(self, count):
        self.nodes["dots"].translations = [spot(at) for at in DOTS[:count]]

    def attach(self, name, kind):
        if (name, kind) == ("scene", pf.Manipulator):  # which is refused
            kind = pf.OrbitControls
        self.behaviors.append(behavior := self.nodes[name].attach(kind()))
        self.switches += [collect(getattr(behavior, x)) for x in ("is_active", "is_over") if hasattr(behavior, x)]

    def switch(self, number, how):
        if self.behaviors:
            behavior = self.behaviors[number % len(self.behaviors)]
            if how == "detach" and behavior.node:
                behavior.node.detach(behavior)
            else:
                behavior.enabled = not behavior.enabled

    def add_view(self, same, rect):
        if not self.app.closed and len(self.app.views) < 3:
            self.app.add_view(self.scene if same else self.other, rect=rect)

    def remove_view(self):
        if not self.app.closed and len(self.app.views) > 1:
            self.app.remove_view(self.app.views[1])

    def on(self, name, kind, steps):
        def handle(event):
            for step in steps:
                event.stop_propagation() if step == ("stop",) else self.do(step)

        (self.nodes[name].on(kind) if kind else self.nodes[name].events).take(20).subscribe(handle)


def call(name, *arguments):
    return st.tuples(st.just(name), *arguments)


one = st.sampled_from
names, anywhere = one(NAMES), one(("scene", *NAMES))
places = one((A, B, C, *DOTS, NOWHERE, (A[0] + 9, A[1] + 14), (B[0] + 2, B[1]), (-40, 120), (1e6, -1e6)))
devices, dts = one(("mouse", "touch", "pen")), one((1 / 60, 0, 0.2, 0.6))
stamps = st.none() | one((-5, 0, 0.1, 0.7, 1e6))
modifiers = one(((), ("shift",)))
who = st.fixed_dictionaries({"device": devices, "pointer": one((0, 0, 1)), "button": one(("left", "left", "right"))})
inputs = st.one_of(
    st.builds(
        lambda phase, at, **fields: pf.PointerInput(phase, *at, **fields),
        one(("down", "move", "up", "cancel", "leave")),
        places,
        pointer=one((0, 1, 2)),
        device=devices,
        button=one(("left", "right", "middle", "back", "forward")),
        modifiers=modifiers,
        time=stamps,
    ),
    st.builds(lambda at, dy, device: pf.WheelInput(*at, 0, dy, device=device), places, one((100, -1e9)), devices),
    st.builds(pf.KeyInput, one(("down", "up", "char")), one(("a", "Enter", "Shift")), modifiers, stamps),
)
strokes = call(
    "stroke",
    one(("down move", "down", "down up", "move", "move up", "down move up", "down up down up")),
    places,
    places,
    who,
    st.none() | dts,
)
attachments = call("attach", anywhere, one(BEHAVIORS))
views = call("add_view", st.booleans(), one((None, (0, 0, 160, 240), (200, 100, 0, 0))))
edits = st.one_of(
    call("remove", names),
    call("readd", names),
    call("add", names, anywhere),
    call("set", names, one(("visible", "pickable")), st.booleans()),
    call("set", names, st.just("scale"), one((0, 1))),
    call("count", one((1, 2, 3))),
    attachments,
    call("switch", st.integers(0, 3), one(("detach", "toggle"))),
    views,
    call("remove_view"),
)
reactions = st.one_of(edits, one((("fail",), ("stop",), ("render",), ("close",))))
handlers = call("on", anywhere, one((None, *EventType)), st.lists(reactions, min_size=1, max_size=3))
frames = st.one_of(call("step", dts), call("render"), call("update", dts))


def weighted(*choices):
    """Each is as likely as the next, however many alternatives it has itself."""
    return one(choices).flatmap(lambda choice: choice)


@settings(max_examples=EXAMPLES, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(weighted(handlers, handlers, attachments, views), min_size=3, max_size=10),
    st.lists(weighted(strokes, strokes, strokes, call("push", inputs), frames, edits), min_size=12, max_size=40),
)
def test_the_event_rules_hold_whatever_happens_and_nothing_is_left_after_close(setting, steps):
    world = World()
    try:
        for step in (*setting, *steps):
            world.do(step)
        world.step(0)
        world.close()
    finally:
        with suppress(Planned):
            world.app.close()
    world.rules.assert_at_rest()
    assert not world.app._engine.dispatcher.pointers
    assert not any(states[-1] for states in world.switches if states), "a sensor is still active, or hovered"


@pytest.mark.parametrize("device", ["mouse", "touch"])
@pytest.mark.parametrize("kind", [kind for kind in EventType if "key" not in kind and kind not in ("char", "wheel")])
def test_a_scene_whose_view_a_handler_removes_hears_only_what_closes(kind, device):
    world, first, second = World(), {"device": device}, {"device": "touch", "pointer": 1}
    with world.app:
        world.add_view(False, None)
        world.on("inset", "drag", [])
        world.set("inset", "focusable", True)
        world.on("inset", kind, [("remove_view",)])
        world.stroke("down up down up", B, B, first, 0)
        world.stroke("down", B, B, first, 0.6)
        world.step(0.6)
        world.stroke("down move", A, C, second, 0)
        world.stroke("move cancel", (5, 5), (5, 5), first, 0)
        world.stroke("up", C, C, second, 0)
        world.stroke("down up", (-40, 120), (-40, 120), first, 0)
        world.nodes["inset"].attach(pf.DropTarget())
        world.other.add(card("chip", (20, 20), size=20)).attach(pf.Drag())
        for phases, end in (("down move", B), ("move", (20, 20)), ("move up", B)):
            world.stroke(phases, (20, 20) if "down" in phases else end, end, first, 0)
        assert len(world.app.views) == 1
    world.rules.assert_at_rest()
