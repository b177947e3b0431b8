"""The changes that a manipulator and a gizmo tell of, and one undo stack for both."""

import math
import random

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import card, collect, flat_scene, spot

HOME, TRAY, QUARTER = (100, 120), (250, 120), math.pi / 2


class Planner:
    """A sofa with a manipulator, a tray that takes drops, and a gizmo with no target, all on one undo stack."""

    def __init__(self, make_app, **fields):
        self.sofa, self.tray = card("sofa", HOME, z=1), card("tray", TRAY, size=40)
        self.tray.rotation, self.tray.scale = pf.axis_angle((0, 0, 1), 0.5), 2
        self.scene = flat_scene(card("floor", (160, 120), z=-1, size=400), self.tray, self.sofa)
        self.hand, self.gizmo = self.sofa.attach(pf.Manipulator(**fields)), self.scene.add(pf.Gizmo())
        self.tray.attach(pf.DropTarget())
        self.app = make_app(self.scene)
        self.driver, self.start, self.history, self.story = Driver(self.app), self.sofa.matrix, [], []
        for tool in (self.hand, self.gizmo):
            tool.finished.filter(lambda change: not change.cancelled).subscribe(self.history.append)
            for name in ("started", "changed", "finished"):
                getattr(tool, name).subscribe(lambda c, name=name: self.story.append(name + " cancelled" * c.cancelled))

    @property
    def place(self):
        return pytest.approx(self.app.project(self.sofa.local_to_world((0, 0, 0))))

    @property
    def angle(self):
        """Clockwise on the screen."""
        return pytest.approx(math.atan2(*self.sofa.matrix[0, 1::-1]), abs=1e-9)

    def undo(self):
        if self.history:
            self.history.pop().undo()

    def assert_all_can_be_undone(self):
        while self.history:
            self.undo()
        assert self.sofa.parent is self.scene
        assert self.sofa.matrix == pytest.approx(self.start, abs=1e-9)

    def end_by(self, cause):
        """Bring a throw or a swipe to its end."""
        self.gizmo.target = self.sofa if cause == "gizmo" else None
        {
            "rest": lambda: self.driver.wait(2),
            "press": lambda: self.driver.down("sofa"),
            "gizmo": lambda: self.driver.down("x"),
            "disabled": lambda: setattr(self.hand, "enabled", False),
            "closed": self.app.close,
        }[cause]()

    def adopt_drops(self):
        self.tray.on("drop").subscribe(lambda event: self.tray.add(event.dragged, keep_world=True))


@pytest.fixture
def planner(make_app):
    return Planner(make_app)


def test_a_drag_is_one_change_that_starts_before_anything_moves(planner):
    seen = collect(planner.hand.started.map(lambda change: change.target.translation))
    planner.driver.click("sofa")
    assert planner.story == []
    planner.driver.drag("sofa", by=(40, 0), steps=2)
    assert (planner.story, seen) == (["started", "changed", "changed", "finished"], [spot(HOME, 1)])
    [change] = planner.history
    assert (type(change), change.target, change.handle) == (pf.GizmoChange, planner.sofa, "drag")
    planner.assert_all_can_be_undone()
    change.redo()
    assert planner.place == (140, 120)


def test_shift_and_the_wheel_are_one_change(planner):
    planner.driver.wheel("sofa", modifiers="shift")
    assert (planner.story, planner.history[0].handle) == (["started", "changed", "finished"], "wheel")
    assert planner.angle != 0
    planner.assert_all_can_be_undone()


@pytest.mark.parametrize("end", ["rest", "press", "gizmo", "disabled"])
def test_a_swipe_on_a_trackpad_is_one_change(planner, end):
    for dy in (3, 20, 100, 40, 2):
        planner.driver.wheel("sofa", dy, modifiers="shift")
        planner.driver.wait(0.1)
    assert planner.history == []
    planner.end_by(end)
    assert [change.handle for change in planner.history] == ["wheel"]
    planner.assert_all_can_be_undone()


def test_a_replay_splits_swipes_where_the_recording_did(make_app, tmp_path):
    first, second = Planner(make_app), Planner(make_app)
    with first.app.record(tmp_path / "swipes.jsonl"):
        for pause in (0.1, 0.4, 0.1, 0.4):
            first.driver.wheel("sofa", 10)
            first.driver.wait(pause)
    second.app.replay(tmp_path / "swipes.jsonl", check=True)
    assert (second.story, len(second.history)) == (first.story, 2)


def test_the_pause_after_a_swipe_does_not_split_the_drag_that_follows(planner):
    planner.driver.down("sofa")
    planner.driver.wheel(HOME, 10)
    for _ in range(2):
        planner.driver.move(by=(20, 0))
        planner.driver.wait(0.4)
    planner.driver.up()
    assert [change.handle for change in planner.history] == ["wheel", "drag"]


@pytest.mark.parametrize("dy", [100, 30])
def test_a_route_that_corrects_the_wheel_is_a_part_of_its_change(planner, dy):
    pf.route(planner.hand.changed.map(lambda _: 0.99), planner.sofa, "scale")
    planner.driver.wheel("sofa", dy)
    planner.driver.wait(0.4)
    assert [change.after["scale"] for change in planner.history] == [(0.99,) * 3]
    planner.assert_all_can_be_undone()


def test_the_wheel_during_a_drag_is_a_part_of_it(planner):
    planner.driver.down("sofa")
    planner.driver.move(by=(20, 0))
    planner.driver.wheel((120, 120))
    planner.driver.up()
    assert (len(planner.history), planner.sofa.scale[0] < 1) == (1, True)
    planner.assert_all_can_be_undone()


@pytest.mark.parametrize("end", ["rest", "press", "gizmo", "disabled", "closed"])
def test_a_throw_finishes_when_the_node_stops(make_app, end):
    planner = Planner(make_app, inertia=True)
    planner.driver.drag("sofa", by=(40, 0), throw=True)
    planner.driver.wait(0.05)
    assert planner.history == []
    planner.end_by(end)
    [change] = planner.history
    if end != "closed":
        planner.driver.wait(0.1)
    assert change.after["translation"] == planner.sofa.translation
    assert planner.sofa.translation[0] > 145


@pytest.mark.parametrize("fields", [{}, {"snap": 30, "inertia": True}, {"surfaces": True}])
def test_escape_puts_the_node_back_and_drops_nothing(make_app, fields):
    planner = Planner(make_app, **fields)
    drops = collect(planner.tray.on("drop_enter", "drop", "drop_leave").map(lambda event: event.type))
    planner.driver.down("sofa")
    planner.driver.move(TRAY, steps=2)
    planner.driver.press("Escape")
    planner.driver.move(by=(10, 0))
    planner.driver.up()
    assert (drops, planner.story[-2:]) == (["drop_enter", "drop_leave"], ["changed cancelled", "finished cancelled"])
    assert np.array_equal(planner.sofa.matrix, planner.start)


@pytest.mark.parametrize(("palm", "x", "changes"), [(True, 100, 0), (False, 140, 1)])
def test_a_palm_is_no_change_but_another_cancel_leaves_the_node_as_one(planner, palm, x, changes):
    planner.driver.down("sofa", device="touch")
    planner.driver.move(by=(40, 0))
    planner.app.input.push(pf.PointerInput("cancel", 0, 0, device="touch", palm=palm))
    planner.app.step()
    assert (planner.place, len(planner.history)) == ((x, 120), changes)
    planner.assert_all_can_be_undone()


@pytest.mark.parametrize("escapes", [False, True])
def test_an_undo_during_a_gizmos_next_drag_holds(planner, escapes):
    planner.gizmo.target = planner.sofa
    planner.driver.drag("x", by=(40, 0), steps=1)
    planner.driver.down("y")
    planner.driver.move(by=(0, 20))
    planner.undo()
    planner.driver.move(by=(0, 10))
    assert planner.place == (100, 130)
    if escapes:
        planner.driver.press("Escape")
    planner.driver.up()
    assert len(planner.history) == (not escapes)
    planner.assert_all_can_be_undone()


def test_an_undo_counts_even_if_the_drag_has_brought_the_node_to_the_same_place(make_app):
    planner = Planner(make_app, snap=20)
    planner.driver.drag("sofa", by=(40, 0), steps=1)
    planner.driver.down("sofa")
    planner.driver.move(by=(-40, 0))
    planner.undo()
    planner.driver.up()
    planner.assert_all_can_be_undone()


@pytest.mark.parametrize("handle", ["sofa", "x"])
def test_escape_goes_back_to_what_the_program_has_set_meanwhile(planner, handle):
    planner.gizmo.target = planner.sofa if handle == "x" else None
    planner.driver.down(handle)
    planner.driver.move(by=(20, 0))
    planner.sofa.translation = spot((50, 60), 1)
    planner.driver.move(by=(20, 0))
    planner.driver.press("Escape")
    assert planner.place == (50, 60)


@pytest.mark.parametrize("source", ["changed", "drag", "drag_end"])
def test_a_subscribers_correction_is_a_part_of_the_change(planner, source):
    moves = planner.hand.changed if source == "changed" else planner.sofa.on(source)
    pf.route(moves.map(lambda _: (min(planner.sofa.translation[0], 130), -120, 1)), planner.sofa, "translation")
    planner.driver.drag("sofa", by=(60, 0), steps=3)
    assert [change.after["translation"] for change in planner.history] == [(130, -120, 1)]
    planner.assert_all_can_be_undone()


def test_an_undo_takes_a_node_out_of_the_tray_that_adopted_it_and_a_redo_puts_it_in(planner):
    planner.adopt_drops()
    planner.driver.drag("sofa", to=TRAY, steps=2)
    [change] = planner.history
    planner.assert_all_can_be_undone()
    change.redo()
    assert (planner.sofa.parent, planner.place) == (planner.tray, TRAY)
    planner.tray.remove(planner.sofa)
    change.undo()
    assert planner.sofa.parent is None


@pytest.mark.parametrize("fields", [{}, {"surfaces": True}])
def test_a_node_that_gets_another_parent_in_mid_drag_stays_under_the_pointer_until_escape(make_app, fields):
    planner = Planner(make_app, **fields)
    planner.driver.down("sofa")
    planner.driver.move(by=(20, 0))
    planner.tray.add(planner.sofa, keep_world=True)
    planner.driver.move(by=(0, 30))
    assert planner.sofa.local_to_world((0, 0, 0)) == pytest.approx(spot((120, 150), 1), abs=1e-3)
    planner.driver.press("Escape")
    assert planner.sofa.parent is planner.tray
    assert planner.sofa.world_matrix == pytest.approx(planner.start)


@pytest.mark.parametrize("fields", [{}, {"surfaces": True}, {"translate": False}])
@pytest.mark.parametrize(("twist", "turn"), [(0.3, 0), (0.5, QUARTER / 2), (-1.4, -QUARTER)])
def test_a_twist_turns_by_whole_steps_of_snap_angle(make_app, fields, twist, turn):
    planner = Planner(make_app, snap_angle=QUARTER / 2, **fields)
    planner.driver.pinch("sofa", scale=1, rotation=twist)
    assert planner.angle == turn


def test_each_notch_of_the_wheel_is_one_step_of_snap_angle_however_finely_it_comes(make_app):
    planner = Planner(make_app, snap_angle=QUARTER)
    for _ in range(14):
        planner.driver.wheel("sofa", dy=10, modifiers="shift")
    planner.driver.wait(0.4)
    assert (planner.angle, len(planner.history)) == (QUARTER, 1)
    with pytest.raises(ValueError, match="snap_angle must be"):
        planner.hand.snap_angle = 0


def test_a_limit_leaves_no_part_of_a_step(make_app):
    scene = pf.Scene(pf.OrthographicCamera(4, translation=(0, 3, 5)))
    door = scene.add(pf.Mesh(pf.plane(2, 2)))
    scene.camera.look_at((0, 0, 0))
    door.attach(pf.Manipulator(plane=(0, 1, 0), snap_angle=2))  # a whole step would show its undrawn back
    Driver(make_app(scene)).wheel(door, modifiers="shift")
    assert door.rotation == (0, 0, 0, 1)


def test_a_subscriber_to_started_may_lift_the_node_to_another_parent(planner):
    planner.hand.started.subscribe(lambda change: planner.tray.add(change.target, keep_world=True))
    planner.driver.drag("sofa", by=(40, 0), steps=1)
    assert planner.sofa.local_to_world((0, 0, 0)) == pytest.approx(spot((140, 120), 1))
    planner.assert_all_can_be_undone()


def test_the_programs_own_edit_holds_after_a_change_of_parent_too(planner):
    planner.sofa.on("drag_start").subscribe(lambda _: planner.tray.add(planner.sofa, keep_world=True))
    planner.driver.down("sofa")
    planner.driver.move(by=(20, 0))
    planner.sofa.translation = planner.tray.world_to_local(spot((50, 60), 1))
    planner.driver.move(by=(20, 0))
    planner.driver.press("Escape")
    assert (planner.place, planner.sofa.parent) == ((50, 60), planner.tray)


def test_a_tool_of_the_programs_own_makes_the_same_kind_of_change(planner):
    tracker = pf.ChangeTracker(planner.scene)
    tracker.finished.subscribe(planner.history.append)
    with pytest.raises(TypeError, match="target must be a Node"):
        tracker.open("sofa", "nudge")
    for x in (110, 120):
        with tracker.editing(planner.sofa, "nudge"):
            planner.sofa.translation = spot((x, 120), 1)
    tracker.finish()
    assert ([change.handle for change in planner.history], planner.place) == (["nudge"], (120, 120))
    planner.assert_all_can_be_undone()


def test_a_clone_has_outputs_of_its_own(planner):
    twin = planner.scene.add(planner.sofa.clone())
    twin.translation = spot((100, 40), 1)
    finished = collect(twin.attached(pf.Manipulator)[0].finished)
    planner.driver.drag(twin, by=(30, 0), steps=1)
    assert ([change.target for change in finished], planner.story) == ([twin], [])


@pytest.mark.parametrize("seed", range(16))
def test_undoing_every_change_restores_the_start(make_app, seed):
    """Pointers stay down while other things happen, so the tools also work on the sofa at the same time."""
    rng = random.Random(seed)
    choices = {"snap": 20, "snap_angle": 0.4, "surfaces": True}
    fields = {name: value for place, (name, value) in enumerate(choices.items()) if seed >> place & 1}
    planner = Planner(make_app, inertia=True, min_scale=0.4, max_scale=2, **fields)
    driver, gizmo, held = planner.driver, planner.gizmo, {}
    planner.adopt_drops()
    gizmo.snap = rng.choice([None, {"translate": 20, "rotate": 0.4, "scale": 0.25}])

    def near_sofa(reach):
        centre = planner.app.project(planner.sofa.local_to_world((0, 0, 0)))
        return np.clip(np.add(centre, reach), 5, (315, 235))

    def press():
        if free := [each for each in ((0, "mouse"), (1, "touch"), (2, "touch")) if each not in held]:
            pointer, device = key = rng.choice(free)
            reach = rng.choice([(60, 0), (0, -60), (57, -57)]) if gizmo.target and rng.random() < 0.6 else (-10, 8)
            held[key] = near_sofa(np.add(reach, 8 * pointer * (reach[0] < 0)))
            driver.down(held[key], pointer=pointer, device=device)
            move(key)

    def move(key=None):
        if held:
            pointer, device = key = key or rng.choice(list(held))
            held[key] = np.clip(held[key] + [rng.choice((-40, -20, 20, 40)) for _ in "xy"], 5, (315, 235))
            driver.move(held[key], pointer=pointer, device=device, steps=2)

    def lift(key=None):
        if held:
            pointer, device = key = key or rng.choice(list(held))
            if rng.random() < 0.5:
                driver.wait(0.15)  # or else it is a throw
            driver.up(pointer=pointer, device=device)
            del held[key]

    def wheel():
        place = held.get((0, "mouse"), near_sofa(-8))
        driver.wheel(place, rng.choice((-100, 100, -70, 70)), modifiers=rng.choice([(), "shift"]))

    def change_tool():
        gizmo.target, gizmo.mode = rng.choice([planner.sofa, None]), rng.choice(["translate", "rotate", "scale"])

    actions = *[press, move, lift] * 3, wheel, change_tool, change_tool, planner.undo, lambda: driver.press("Escape")
    for _ in range(50):
        rng.choice(actions)()
    for key in list(held):
        lift(key)
    planner.hand.stop_flings()
    outline = [name.split()[0] for name in planner.story if not name.startswith("changed")]
    assert outline == ["started", "finished"] * (len(outline) // 2)
    assert len(outline) >= 4
    planner.assert_all_can_be_undone()
