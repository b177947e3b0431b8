"""A viewer's press hits what that viewer was showing, whatever has moved since."""

import gc
import threading
import weakref
from contextlib import ExitStack

import numpy as np
import pytest
import wgpu

import pickframe as pf
from pickframe.web import Server
from support import waiting
from support.browser import emulate
from support.edits import Editor
from support.host import Host
from support.limbs import limb
from support.relay import delayed
from support.stage import A, B, C, card, collect, flat_scene, spot
from support.tab import Tab, pointer, socket_of, tap
from support.waiting import let_pass

pytestmark = pytest.mark.gpu

KINDS = "pointer_down", "pointer_up"


class Lagging:
    """A tab that has had one frame of an app, and takes no other until it is told to catch up."""

    def __init__(self, app, tab, until):
        self.app, self.tab, self.until = app, tab.watch(*app.size, app.pixel_ratio), lambda test: until(test, app)
        self.downs, self.ups = (collect(app.events.filter(lambda e, k=k: e.type == k)) for k in KINDS)
        self.catch_up()

    def catch_up(self):
        self.app.step()
        self.tab.read()
        self.until(lambda: self.tab.read() and self.tab.number == self.app.stats.draws)

    def say(self, reports, heard):
        count = len(heard) + sum(report["phase"] == reports[-1]["phase"] for report in reports)
        self.tab.say(*({**report, "frame": self.tab.number} for report in reports))
        self.until(lambda: len(heard) == count)

    def hits(self, *positions, device="touch"):
        self.say([report for position in positions for report in tap(position, device=device)], self.ups)
        return [event.hit for event in self.downs[-len(positions) :]]

    def names(self, *positions):
        return [hit and hit.node.name for hit in self.hits(*positions)]


@pytest.fixture
def lagging(until):
    with ExitStack() as stack:
        yield lambda app: Lagging(app, Tab(stack.enter_context(socket_of(stack.enter_context(Server(app)).url))), until)


def test_the_hit_is_the_place_that_was_seen_wherever_it_is_now(app, lagging):
    viewer, node = lagging(app), app.scene.find("a")
    node.translation, node.rotation = spot((200, 40)), pf.axis_angle((0, 1, 0), 0.5)
    app.scene.find("b").translation = spot(A)
    app.scene.camera.translation = (170, -100, 100)
    app.step(1)
    (hit,) = viewer.hits((A[0] + 15, A[1]))
    assert (hit.node, hit.local_point, hit.uv) == (node, pytest.approx((15, 0, 0)), pytest.approx((0.75, 0.5)))
    assert hit.point == pytest.approx(node.local_to_world((15, 0, 0)))
    assert hit.normal == pytest.approx((np.sin(0.5), 0, np.cos(0.5)))
    assert viewer.names(B, (200, 40), (A[0] + 34, A[1])) == ["b", None, "a"]  # the last by a finger's tolerance
    viewer.catch_up()
    assert viewer.names(A, (190, 60)) == ["b", "a"]


GOINGS = {
    "removed": lambda node: node.parent.remove(node),
    "hidden": lambda node: setattr(node, "visible", False),
    "replaced": lambda node: (node.parent.add(card("new", A)), node.parent.remove(node)),
}


@pytest.mark.parametrize("going", GOINGS.values(), ids=GOINGS)
def test_what_has_gone_is_a_miss_and_does_not_let_the_press_through(app, lagging, going):
    app.scene.add(card("behind", A, -5, size=70))
    viewer = lagging(app)
    going(app.scene.find("a"))
    assert viewer.names(A, C) == [None, "c"]


def test_an_overlay_counts_as_it_was_shown(app, lagging):
    dialog = app.add_view(flat_scene(card("ok", A)))
    dialog.scene.background = None
    viewer = lagging(app)
    app.remove_view(dialog)
    app.add_view(flat_scene(card("new", B)))
    assert viewer.names(A, B) == [None, "b"]


def test_elements_and_triangles_that_have_gone_raise_nothing(make_app, lagging):
    dots = pf.Instances(pf.plane(30, 30), translations=[spot(A), spot(B), spot(C)], name="dots")
    ball = pf.Mesh(pf.sphere(30), name="ball", translation=spot((160, 40)))
    viewer = lagging(make_app(flat_scene(dots, ball)))
    dots.translations, ball.geometry = [(np.nan,) * 3, spot((20, 20))], pf.plane(9, 9)
    hits = viewer.hits(A, B, C, (160, 40))
    assert [hit and (hit.node, hit.instance) for hit in hits] == [None, (dots, 1), None, (ball, None)]


def test_an_instance_that_has_been_scaled_to_nothing_is_a_miss(make_app, lagging):
    dots = pf.Instances(pf.plane(30, 30), translations=[spot(A), spot(B)], name="dots")
    viewer = lagging(make_app(flat_scene(dots)))
    dots.scales = [(0, 0, 0), (1, 1, 1)]
    assert viewer.names(A, B) == [None, "dots"]


def test_changes_that_cannot_be_seen_take_no_more_memory(app, lagging):
    far = app.scene.add(card("far", (900, 0)))
    lagging(app)

    def references_after_moves():
        for x in range(20):
            far.translation = spot((901 + x, 0))
            app.step()
        return sum(type(each) is weakref.KeyedRef for each in gc.get_objects())

    assert references_after_moves() >= references_after_moves()


def test_a_change_that_cannot_be_seen_counts_at_once(app, lagging):
    app.scene.find("a").pickable = False
    viewer = lagging(app)
    app.scene.find("a").pickable = True
    assert viewer.names(A) == ["a"]
    app.scene.find("c").translation = spot((250, 40))
    assert viewer.names(A, C) == ["a", "c"]


def test_a_hit_area_gives_way_to_its_descendants(make_app, lagging):
    area = pf.HitArea(name="area")
    area.set_area((40, -60), (200, -180), z=5)
    area.add(card("row", A))
    viewer = lagging(make_app(flat_scene(area)))
    area.translation = 100, 30, 0
    assert viewer.names(A, B) == ["row", "area"]


@pytest.mark.parametrize("layered", [False, True], ids=["under the area", "over it"])
def test_a_list_that_has_scrolled_on_gives_the_row_or_the_gap_that_was_seen(make_app, lagging, layered):
    outer, inner = pf.ScrollView((300, 220), name="outer"), pf.ScrollView((100, 200), name="inner")
    outer.content.add(inner)
    rows = [inner.content.add(card(f"row {n}", (40, 20 + 80 * n), size=20, layered=layered)) for n in range(9)]
    outer.content.add(card("beside", (200, 100), size=20, layered=layered))
    app = make_app(flat_scene(outer, card("behind", (40, 60), -5, size=20)))
    viewer, places = lagging(app), [(40, 20), (40, 36), (40, 60), (40, 100), (40, 140), (200, 100), (200, 160)]
    inner.offset = 40
    assert viewer.names(*places) == ["row 0", "row 0", "inner", "row 1", "inner", "beside", "outer"]
    inner.offset = 80
    inner.content.remove(rows[1])
    assert viewer.names((40, 100)) == [None if layered else "inner"]


def test_what_a_host_draws_is_hit_as_it_was_shown(make_app, lagging):
    host = Host(make_app)
    node = host.add("square", (0, 0, 0))
    host.scene.add(pf.Mesh(pf.box(), translation=(-3, 2, 0)))
    viewer = lagging(host.app)
    node.translation = 3, 0, 0
    host.scene.background = "navy"
    assert viewer.names((160, 120), (280, 120)) == ["square", None]


def test_what_is_drawn_over_a_host_is_hit_as_it_was_shown(make_app, lagging):
    host = Host(make_app)
    host.add("square", (0, 0, 1))
    ours = host.scene.add(pf.Mesh(pf.plane(), name="ours"))
    host.overlay()
    viewer = lagging(host.app)
    ours.translation = 3, 0, 0
    assert viewer.names((160, 120), (195, 120)) == ["ours", "square"]


def test_a_hosts_view_costs_an_unchanged_overlay_no_ids(make_app, lagging):
    host = Host(make_app)
    node = host.add("square", (0, 0, 0))
    host.app.add_view(flat_scene(card("button", A)))
    viewer, before = lagging(host.app), host.app.stats.pick_passes
    node.translation, host.scene.background = (3, 0, 0), "navy"
    viewer.catch_up()
    assert host.app.stats.pick_passes == before + 1


def test_a_button_that_has_moved_on_is_still_released_over(app, lagging):
    sensor = app.scene.find("c").attach(pf.TouchSensor())
    viewer, touched = lagging(app), collect(sensor.touch_time)
    app.scene.find("c").translation = spot((250, 40))
    viewer.hits(C)
    assert len(touched) == 1


@pytest.mark.parametrize("make", [pf.Manipulator, pf.PlaneSensor])
def test_a_drag_of_what_has_moved_on_follows_the_finger_without_a_jump(app, lagging, make):
    node = app.scene.find("c")
    tool = node.attach(make())
    moves = collect(tool.translation_changed) if make is pf.PlaneSensor else None
    viewer = lagging(app)
    node.translation = spot((250, 40))
    viewer.say([pointer("down", C)], viewer.downs)
    viewer.tab.say(pointer("move", (200, 120)))
    viewer.until(lambda: (moves and any(moves[-1])) or node.translation[0] != 250)
    assert (moves[-1] if moves else np.subtract(node.translation, spot((250, 40)))) == pytest.approx((-50, 0, 0))


def test_a_still_scene_draws_no_ids_and_logs_no_frames(app, lagging, tmp_path):
    viewer = lagging(app)
    passes = app.stats.pick_passes
    app.scene.find("a").material.color = "red"
    for _ in range(3):
        app.step()
    assert app.stats.pick_passes == passes
    with app.record(tmp_path / "log.jsonl"):
        assert viewer.names(A) == ["a"]
    assert "shown" not in (tmp_path / "log.jsonl").read_text()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def test_after_any_edits_a_press_hits_what_a_pick_did_then(make_app, lagging, seed):
    editor = Editor(seed)
    app = editor.show(lambda scene: make_app(scene, size=(640, 400), pixel_ratio=1.5 if seed == 1 else 1))
    lamp = editor.overlay.add(pf.Mesh(pf.box(0.1, 0.1, 0.1), pf.Material(), translation=(0, 4, 9)))
    viewer = lagging(app)
    for _ in range(6 if seed else 1):
        for _ in range(3):
            editor.edit()
            editor.any(editor.things).pickable = bool(editor.rng.integers(3))
            lamp.material.color = editor.color()  # so that there is a frame, even if the edit cannot be seen
            viewer.catch_up()
        places = np.array([app.project(thing.translation) for thing in editor.things]).clip(0, 399)
        places = (places + editor.rng.uniform(0, 12, places.shape)).clip(0, 399).tolist()
        expected = app.pick_many(places, radius=app.touch_radius)
        editor.side.translation = np.add(editor.side.translation, 0.01)
        assert sum(hit is not None for hit in expected) > 15
        for hit, then in zip(viewer.hits(*places), expected, strict=True):
            assert (hit and (hit.node, hit.instance)) == (then and (then.node, then.instance))
            if hit and not isinstance(hit.node.parent, pf.Pin):  # which follows the camera that has moved
                assert hit.point == pytest.approx(then.point, abs=0.05)


def shuttles(make_app):
    """Three white things, 30 pixels wide, that go to and fro at 300 pixels a second on the lines y = 40, 120, 200."""
    node, skin = card("node", (0, 40), size=30), limb(translation=spot((-15, 120)), scale=(15, 150, 1))
    app = make_app(flat_scene(node, skin))
    buffer = app.device.create_buffer(size=16, usage=wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_DST)
    positions = pf.GpuArray(buffer, count=1, stride=16)
    app.scene.add(pf.Points(positions, size=30, colors="white", name="array"))

    def move(_):
        x = 20 + abs(300 * app.time % 560 - 280)
        node.translation, skin.find("upper").translation = spot((x, 40)), (x / 15, 0, 0)
        app.device.queue.write_buffer(buffer, 0, np.array((*spot((x, 200)), 0), np.float32))
        positions.changed()

    app.frames.subscribe(move)
    return app


LINES = {"node": 40, "skin": 120, "array": 200}


def test_such_presses_replay_to_the_same_hits(make_app, lagging, tmp_path):
    app = shuttles(make_app)
    viewer = lagging(app)
    with app.record(tmp_path / "log.jsonl"):
        for name, y in LINES.items():  # the first frame is from before the recording
            white = np.flatnonzero(np.asarray(viewer.tab.frames[-1])[y, :, 0] > 128)
            app.step(0.4)
            assert app.pick(white.mean(), y, 10) is None
            assert viewer.names((white.mean(), y)) == [name]
            viewer.catch_up()
    again = shuttles(make_app)
    downs = collect(again.events.filter(lambda event: event.type == "pointer_down"))
    again.replay(tmp_path / "log.jsonl", check=True)
    assert [event.hit.point for event in downs] == [event.hit.point for event in viewer.downs]


def test_the_outcome_of_a_lagging_press_is_compared(make_app, lagging, tmp_path):
    def build(color="red"):
        node = (app := shuttles(make_app)).scene.find("node")
        node.on("pointer_down").subscribe(lambda _: setattr(node.material, "color", color))
        return app

    viewer = lagging(app := build())
    with app.record(tmp_path / "log.jsonl"):
        white = np.flatnonzero(np.asarray(viewer.tab.frames[-1])[40, :, 0] > 128)
        app.step(0.4)
        assert viewer.names((white.mean(), 40)) == ["node"]
    build().replay(tmp_path / "log.jsonl", check=True)
    with pytest.raises(AssertionError, match=r"the material\.color of '/node'"):
        build("blue").replay(tmp_path / "log.jsonl", check=True)


# Presses the middle of the white part of a line of the canvas. A press sent by the driver would come some frames later.
PRESS_THE_MIDDLE = """
const [y] = arguments, canvas = document.querySelector("canvas");
const line = canvas.getContext("2d").getImageData(0, y, canvas.width, 1).data;
const white = [...Array(canvas.width).keys()].filter((x) => line[4 * x] > 128);
if (!white.length) return false;
const place = { clientX: (white[0] + white.at(-1) + 1) / 2, clientY: y, pointerType: "touch", pointerId: 5 };
for (const type of ["pointerdown", "pointerup"]) canvas.dispatchEvent(new PointerEvent(type, place));
return true;
"""


def test_through_a_slow_network_every_press_on_a_moving_thing_hits_it(make_app, chrome):
    app = shuttles(make_app)
    clicks = collect(app.scene.on("click").map(lambda event: event.target.name))
    emulate(chrome, 320, 240)
    with Server(app) as server, delayed(server.url, 0.15) as url:
        frames = threading.Thread(target=app.run)
        frames.start()
        try:
            chrome.get(url)
            for y in [*LINES.values()] * 50:
                waiting.until(lambda y=y: chrome.execute_script(PRESS_THE_MIDDLE, y))
                let_pass(0.03)
            waiting.until(lambda: len(clicks) == 150)
        finally:
            chrome.get("about:blank")
            server.close()
            frames.join()
    assert clicks == [*LINES] * 50
