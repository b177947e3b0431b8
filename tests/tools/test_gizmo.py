"""The gizmo, by mouse and by finger."""

import math

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import collect, shown

devices = pytest.mark.parametrize("device", ["mouse", "touch"])
CENTRE = np.array((160, 120))


class Editor:
    """A part with a gizmo, seen from the front at 100 pixels a unit. `told` has the gizmo's outputs."""

    def __init__(self, make_app):
        self.scene = pf.Scene(pf.OrthographicCamera(height=2.4, translation=(0, 0, 10)))
        self.parent = self.scene.add(pf.Node())
        self.part = self.parent.add(pf.Mesh(pf.box(3, 2, 1), name="part"))
        self.gizmo = self.scene.add(pf.Gizmo(self.part))
        self.app = make_app(self.scene)
        self.driver, self.told = Driver(self.app), []
        for name in ("started", "changed", "finished"):
            getattr(self.gizmo, name).subscribe(lambda change, name=name: self.told.append((name, change)))

    def story(self):
        return [name + " cancelled" * change.cancelled for name, change in self.told]

    def turn(self, degrees, radius=80, **options):
        angles = np.radians(45 + np.linspace(0, degrees, abs(degrees) // 30 + 2))
        way = CENTRE + radius * np.column_stack((np.cos(angles), -np.sin(angles)))
        self.driver.drag(way[0], way[-1], via=way[1:-1], steps=1, **options)


@pytest.fixture
def editor(make_app):
    return Editor(make_app)


@devices
def test_handles_move_the_target_and_win_over_its_manipulator_and_the_camera(editor, device):
    editor.part.attach(pf.Manipulator())
    editor.scene.attach(pf.OrbitControls())
    clicks, camera = collect(editor.scene.on("click")), editor.scene.camera.matrix
    for name, expected in (("x", (-0.3, 0, 0)), ("y", (-0.3, -0.2, 0)), ("xy", (-0.6, -0.4, 0))):
        editor.driver.drag(name, by=(-30, 20), device=device, steps=2)
        assert editor.part.translation == pytest.approx(expected)
    editor.driver.drag("view", by=(60, -40), device=device, steps=2)
    editor.driver.click("x", device=device)
    assert editor.part.translation == pytest.approx((0, 0, 0))
    assert editor.story() == ["started", "changed", "changed", "finished"] * 4
    assert not clicks
    assert np.array_equal(editor.scene.camera.matrix, camera)


@devices
def test_rings_turn_it_about_its_centre_past_a_half_turn(editor, device):
    editor.part.center, editor.part.translation, editor.gizmo.mode = (1, 0, 0), (-1, 0, 0), "rotate"
    editor.turn(270, device=device)
    assert editor.part.local_to_world([(1, 0, 0), (2, 0, 0)]) == pytest.approx(
        np.array([(0, 0, 0), (0, -1, 0)]), abs=0.01
    )
    editor.turn(90, radius=100, device=device)
    assert editor.part.matrix[:3, :3] == pytest.approx(np.eye(3), abs=0.01)
    assert [change.handle for name, change in editor.told if name == "finished"] == ["z", "view"]


@devices
def test_scaling_is_along_its_own_axes_and_never_flattens_or_mirrors(editor, device):
    editor.part.rotation, editor.gizmo.mode = pf.axis_angle((0, 0, 1), math.pi / 2), "scale"
    for start, by, expected in (
        ((0, -60), (9, -30), (1.5, 1, 1)),
        ((-40, -40), (-40, -40), (3, 2, 1)),
        ((112, 0), (-56, 0), (1.5, 1, 0.5)),
        ((-60, 0), (150, 0), (1.5, 0.01, 0.5)),
        ((1, 2), (50, -50), (3, 0.02, 1)),
    ):
        editor.driver.drag(CENTRE + start, by=by, device=device, steps=1)
        assert editor.part.scale == pytest.approx(expected, rel=0.01)


def test_local_axes_turn_with_the_target(editor):
    editor.part.rotation, editor.gizmo.space = pf.axis_angle((0, 0, 1), math.pi / 4), "local"
    editor.driver.drag("x", by=(40, 0), steps=1)
    assert editor.part.translation == pytest.approx((0.2, 0.2, 0))


def test_snapping_changes_it_by_whole_steps(editor):
    editor.gizmo.snap = 0.25
    editor.driver.drag("xy", by=(10, 10), steps=1)
    assert not editor.told
    editor.driver.drag("xy", by=(-30, 45), steps=1)
    assert editor.part.translation == pytest.approx((-0.25, -0.5, 0))
    editor.told[-1][1].undo()
    editor.gizmo.snap, editor.gizmo.mode = {"rotate": math.pi / 2, "scale": 0.5}, "rotate"
    editor.turn(70)
    assert editor.part.rotation == pytest.approx(pf.axis_angle((0, 0, 1), math.pi / 2))
    editor.gizmo.mode = "scale"
    editor.driver.drag("x", by=(0, 200), steps=1)
    assert editor.part.scale == (0.5, 1, 1)


def test_a_turn_under_a_stretched_and_mirrored_parent_is_rigid_and_can_be_undone(editor):
    editor.parent.scale, editor.gizmo.mode = (-3, 1, 0.5), "rotate"
    editor.part.rotation = pf.axis_angle((1, 2, 3), 1)
    before = editor.part.world_matrix
    editor.turn(60)
    after, change = editor.part.world_matrix, editor.told[-1][1]
    assert after == pytest.approx(pf.Node(rotation=pf.axis_angle((0, 0, 1), math.pi / 3)).matrix @ before, abs=0.02)
    change.undo()
    assert editor.part.world_matrix == pytest.approx(before)
    change.redo()
    assert editor.part.world_matrix == pytest.approx(after)


CANCELS = {
    "escape": lambda e: e.driver.press("Escape"),
    "cancel": lambda e: e.app.input.push(pf.PointerInput("cancel", 0, 0, device="touch")),
    "no target": lambda e: setattr(e.gizmo, "target", None),
    "other mode": lambda e: setattr(e.gizmo, "mode", "scale"),
    "hidden": lambda e: setattr(e.gizmo, "visible", False),
    "removed": lambda e: e.scene.remove(e.gizmo),
    "target removed": lambda e: e.scene.remove(e.parent),
    "closed": lambda e: e.app.close(),
}


@pytest.mark.parametrize("how", CANCELS)
def test_a_cancelled_drag_puts_the_target_back(editor, how):
    editor.driver.down("x", device="touch")
    editor.driver.move(by=(30, 0))
    editor.app.focus = editor.scene.add(pf.Node(focusable=True))
    assert editor.part.translation == pytest.approx((0.3, 0, 0))
    CANCELS[how](editor)
    if how != "closed":
        editor.app.step()
        assert how == "target removed" or editor.part.translation == (0, 0, 0)  # that is found at the next input
        editor.driver.move(by=(30, 0))
        editor.driver.up()
    assert editor.part.translation == (0, 0, 0)
    assert editor.story() == ["started", "changed", "changed cancelled", "finished cancelled"]
    assert editor.told[-1][1].after == editor.told[-1][1].before


def test_a_finger_beside_a_handle_takes_it_and_a_second_finger_does_nothing(editor):
    editor.scene.attach(pf.OrbitControls())
    editor.driver.down(CENTRE + np.array((60, 15)), device="touch")
    editor.driver.down("y", device="touch", pointer=1)
    editor.driver.move(by=(0, 50), pointer=1)
    editor.driver.up(pointer=1)
    editor.driver.move(by=(20, 0))
    editor.driver.up()
    assert editor.part.translation == pytest.approx((0.2, 0, 0))


def test_the_handle_under_the_mouse_is_lit_and_an_idle_gizmo_draws_nothing(editor):
    on_x, on_y = (220, 120), (160, 60)
    red, green = shown(editor.app, on_x), shown(editor.app, on_y)
    editor.driver.hover((220, 125))
    assert shown(editor.app, on_x)[1] > red[1] + 100
    assert shown(editor.app, on_y) == green
    editor.driver.hover((20, 20))
    assert shown(editor.app, on_x) == red
    editor.app.step()
    work = editor.app.stats.draws, editor.app.stats.pick_passes
    editor.app.step()
    assert (editor.app.stats.draws, editor.app.stats.pick_passes) == work


def test_it_follows_a_moved_parent_and_works_in_a_second_view(editor):
    editor.parent.translation = (0, 0, -20)
    side = pf.OrthographicCamera(height=24, translation=(50, 0, -20), rotation=pf.axis_angle((0, 1, 0), math.pi / 2))
    editor.app.add_view(editor.scene, side, (0, 0, 240, 240))
    editor.driver.drag((120 - 89, 120), by=(-10, 7), steps=1)
    assert editor.part.translation == pytest.approx((0, 0, 1))


def test_only_the_present_modes_handles_are_there_and_none_spoil_bounds_or_selections(editor):
    names = {}
    for editor.gizmo.mode in ("translate", "rotate", "scale"):
        names[editor.gizmo.mode] = " ".join(sorted(node.name for node in editor.gizmo.walk() if node.name))
        assert editor.scene.bounds == ((-1.5, -1, -0.5), (1.5, 1, 0.5))
        assert list(editor.app.select([(158, 118), (162, 122)])) == [editor.part]
    assert names == {"translate": "view x xy xz y yz z", "rotate": "view x y z", "scale": "x xy xyz xz y yz z"}
    editor.gizmo.target = None
    assert editor.app.pick(220, 120).node is editor.part


def test_the_camera_zooms_as_it_would_without_a_gizmo(make_app):
    places = []
    for has_gizmo in (False, True):
        scene = pf.Scene()
        part = scene.add(pf.Mesh(pf.box(0.1, 0.1, 0.1)))
        scene.add(pf.Gizmo(part if has_gizmo else None))
        scene.attach(pf.OrbitControls())
        driver = Driver(make_app(scene))
        for notches in (50, 50, -50, -50, -50):
            driver.wheel((160, 120), 100 * notches)
            places.append(scene.camera.translation)
    assert np.array(places[5:]) == pytest.approx(np.array(places[:5]))


def test_a_clone_has_its_own_target_and_outputs(editor, make_app):
    scene = editor.scene.clone()
    gizmo = scene.children[-1]
    finished = collect(gizmo.finished)
    Driver(make_app(scene)).drag("x", by=(30, 0), steps=1)
    assert [change.target for change in finished] == [scene.find("part")]
    assert (editor.told, editor.part.translation) == ([], (0, 0, 0))


def test_a_recorded_drag_replays_exactly(editor, make_app, tmp_path):
    with editor.app.record(tmp_path / "log.jsonl"):
        editor.driver.drag("xy", by=(33, 17), device="touch", steps=3)
    again = Editor(make_app)
    again.app.replay(tmp_path / "log.jsonl", check=True)
    assert again.part.translation == editor.part.translation != (0, 0, 0)


def test_a_section_plane_on_the_scene_cuts_no_handle(editor):
    editor.scene.clip_planes = (-1, 0, 0, 0)
    editor.driver.drag("x", by=(30, 0), steps=1)
    assert editor.part.translation == pytest.approx((0.3, 0, 0))


def test_a_target_that_carries_the_camera_moves_only_as_far_as_the_pointer(editor):
    editor.part.add(editor.scene.camera)
    editor.driver.drag("x", by=(30, 0), steps=6)
    assert editor.part.translation == pytest.approx((0.3, 0, 0))


@pytest.mark.parametrize("axes", ["screen", "world", "target"])
def test_a_pin_moves_in_its_targets_frame_and_turns_in_its_own_axes(editor, axes):
    editor.part.scale, editor.part.rotation = (2, 2, 2), pf.axis_angle((1, 2, 3), 1)
    pin = editor.gizmo.target = editor.scene.add(pf.Pin(editor.part, axes))
    editor.parent.add(pin)
    editor.parent.rotation, editor.gizmo.mode = pf.axis_angle((1, 0, 0), 1), "rotate"
    before = pin.world_matrix
    editor.turn(90, radius=100)
    turn = pf.Node(rotation=pf.axis_angle((0, 0, 1), math.pi / 2)).matrix
    assert pin.world_matrix @ np.linalg.inv(before) == pytest.approx(turn, abs=0.02)
    editor.gizmo.mode = "translate"
    editor.driver.drag("view", by=(30, 20), steps=2)
    assert pin.world_matrix[:3, 3] == pytest.approx((0.3, -0.2, 0))


def test_a_drag_and_its_undo_leave_alone_the_fields_that_something_else_sets(editor):
    editor.driver.down("x")
    editor.driver.move(by=(20, 0))
    editor.part.rotation = spun = pf.axis_angle((0, 0, 1), math.pi)
    editor.driver.move(by=(10, 0))
    editor.driver.up()
    assert editor.part.rotation == pytest.approx(spun)
    editor.told[-1][1].undo()
    assert (editor.part.translation, editor.part.rotation) == ((0, 0, 0), pytest.approx(spun))


def test_a_limit_that_a_subscriber_sets_is_in_the_finished_change(editor):
    editor.gizmo.changed.subscribe(lambda _: setattr(editor.part, "translation", (0.1, 0, 0)))
    editor.driver.drag("x", by=(30, 0), steps=1)
    assert editor.told[-1][1].after["translation"] == (0.1, 0, 0)


@pytest.mark.parametrize("output", ["started", "changed"])
def test_all_hear_the_same_order_when_a_subscriber_cancels(editor, output):
    later = []
    getattr(editor.gizmo, output).subscribe(lambda _: setattr(editor.gizmo, "target", None))
    for name in ("started", "changed", "finished"):
        getattr(editor.gizmo, name).subscribe(lambda change, name=name: later.append((name, change)))
    editor.driver.drag("x", by=(30, 0), steps=2)
    assert later == editor.told
    assert (editor.story()[-1], editor.part.translation) == ("finished cancelled", (0, 0, 0))


def test_bad_values_are_refused_and_change_nothing():
    part = pf.Node()
    gizmo = pf.Gizmo(part, snap=1)
    for field, value, error, cause in (
        ("mode", "move", ValueError, "mode must be one of"),
        ("space", "global", ValueError, "space must be one of"),
        ("snap", 0, ValueError, "snap must be"),
        ("snap", {"turn": 1}, ValueError, "a key of snap"),
        ("target", "part", TypeError, "target must be a Node"),
        ("target", pf.Scene(), ValueError, "cannot be a scene"),
        ("target", gizmo.find("x"), ValueError, "a part of this gizmo"),
    ):
        with pytest.raises(error, match=cause):
            setattr(gizmo, field, value)
    assert (gizmo.target, gizmo.mode, gizmo.space, gizmo.snap) == (part, "translate", "world", 1)


@devices
@pytest.mark.parametrize(("mode", "start"), [("translate", (220, 120)), ("rotate", (217, 63)), ("scale", (220, 120))])
def test_a_drag_that_ends_where_it_began_leaves_nothing_to_undo(editor, device, mode, start):
    editor.gizmo.mode, editor.part.rotation = mode, pf.axis_angle((1, 0, 0), 0.3)
    before = editor.part.matrix
    editor.driver.drag(start, start, via=[np.add(start, (30, 17))], steps=2, device=device)
    assert editor.story()[-1] == "finished cancelled"
    assert np.array_equal(editor.part.matrix, before)


def test_a_key_that_deletes_the_target_ends_its_drag_before_the_pointer_moves_again(editor):
    editor.driver.down("x", device="touch")
    editor.driver.move(by=(30, 0))
    editor.scene.on("key_down").subscribe(lambda _: editor.parent.remove(editor.part))
    editor.driver.press("Delete")
    assert (editor.part.translation, editor.story()[-1]) == ((0, 0, 0), "finished cancelled")
