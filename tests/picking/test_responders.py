"""Within its radius, a pointer prefers the nodes that respond to a press."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.crowds import SMALL, medley, rough_floor, staged, who
from support.stage import B, card, collect, flat_scene, group, play, spot, told

pytestmark = pytest.mark.gpu

BESIDE = (B[0] + 9, B[1])  # 5 px from the edge of an 8 px card at B


def rule(**fields):
    """A line that passes 7 px below B."""
    return pf.Lines([spot((100, 127.5), 1), spot((220, 127.5), 1)], width=1, name="line", **fields)


def clicks_of(app):
    """Listening here makes nothing respond."""
    return collect(app.events.filter(lambda event: event.type == "click"))


def touched(app, position=B):
    return app.pick(*position, app.touch_radius).node.name


@pytest.fixture
def app(make_app):
    """An 8 px "button" in a "panel", beside a "line". Nothing responds yet."""
    return make_app(flat_scene(group("panel", card("button", B, size=8)), rule()))


@pytest.mark.parametrize("device", ["touch", "mouse", "pen"])
def test_a_tap_on_a_small_button_beside_a_line_that_nothing_listens_to_clicks_the_button(app, device):
    app.mouse_radius, clicks = 10, collect(app.scene.find("button").on("click"))
    play(app, "down up", B, device=device)
    assert told(clicks) == "click button"


@pytest.mark.parametrize(("devices", "name"), [("touch", "button"), ("pen", "line")])
def test_a_recognizer_responds_only_to_its_own_devices(app, devices, name):
    app.scene.find("button").attach(pf.Drag(devices=devices))
    clicks = clicks_of(app)
    play(app, "down up", B, device="touch")
    assert told(clicks) == f"click {name}"


def test_a_mouse_without_a_radius_hits_what_is_at_its_pixel(app):
    app.scene.find("button").on("click").subscribe()
    clicks = clicks_of(app)
    play(app, "down up", (B[0], 127.5))
    assert told(clicks) == "click line"


def test_a_finger_5_px_from_a_draggable_landmark_on_a_surface_drags_it_and_not_the_camera(make_app):
    landmark = card("landmark", B, z=1, size=8)
    app = make_app(flat_scene(card("surface", B, size=200), landmark))
    app.scene.attach(pf.OrbitControls())
    landmark.attach(pf.Manipulator())
    camera = app.scene.camera.world_matrix
    Driver(app).drag(BESIDE, (BESIDE[0] + 40, B[1]), device="touch")
    assert landmark.translation == pytest.approx(spot((B[0] + 40, B[1]), 1), abs=0.01)
    assert (app.scene.camera.world_matrix == camera).all()


@pytest.mark.parametrize("listener", ["button", "panel"])
@pytest.mark.parametrize(
    "kind", ["click", "double_click", "long_press", "pointer_down", "pointer_up", "drag_start", "drag", "drag_end"]
)
def test_a_node_responds_while_it_or_an_ancestor_hears_clicks_presses_or_drags(app, listener, kind):
    assert touched(app) == "line"
    subscription = app.scene.find(listener).on(kind).subscribe()
    assert touched(app) == "button"
    subscription.dispose()
    assert touched(app) == "line"


def test_hover_keys_the_wheel_a_drop_target_and_a_subscription_to_all_events_do_not_count(app):
    button = app.scene.find("button")
    button.on("pointer_enter", "pointer_move", "wheel", "key_down", "drop").subscribe()
    button.events.subscribe()
    button.attach(pf.DropTarget())
    assert touched(app) == "line"


@pytest.mark.parametrize("owner", ["button", "panel"])
@pytest.mark.parametrize("kind", [pf.TouchSensor, pf.Manipulator, pf.Recognizer])
def test_a_recognizer_counts_while_it_is_attached_unless_it_is_a_disabled_drag(app, owner, kind):
    recognizer = app.scene.find(owner).attach(kind())
    assert touched(app) == "button"
    recognizer.enabled = False
    assert touched(app) == ("line" if kind is pf.Manipulator else "button")
    recognizer.enabled = True
    assert touched(app) == "button"
    recognizer.node.detach(recognizer)
    assert touched(app) == "line"


def test_a_tap_on_a_disabled_button_does_not_press_its_neighbour(make_app):
    save, delete = card("save", (100, 120), size=40), card("delete", (142, 120), size=40)
    save.attach(pf.TouchSensor(enabled=False))
    delete.attach(pf.TouchSensor())
    assert touched(make_app(flat_scene(save, delete)), (114, 120)) == "save"


def test_a_finger_on_a_cover_reaches_only_what_it_could_see_of_a_button(make_app):
    button, cover = card("button", B, size=40), card("cover", B, z=1, size=40)
    button.on("click").subscribe()
    app = make_app(flat_scene(button, cover))
    assert touched(app, (178, 120)) == "cover"
    cover.translation = spot((157, 120), 1)
    assert (touched(app, (166, 120)), touched(app, (170, 120))) == ("cover", "button")


def test_drag_subscribers_that_a_disabled_drag_mutes_do_not_count(app):
    button = app.scene.find("button")
    button.on("drag").subscribe()
    button.attach(pf.Drag(enabled=False))
    assert touched(app) == "line"
    button.on("click").subscribe()
    assert touched(app) == "button"


@pytest.mark.parametrize("listener", ["line", "scene"])
def test_of_nodes_that_all_respond_the_thin_one_wins(app, listener):
    app.scene.find("button").on("click").subscribe()
    (app.scene if listener == "scene" else app.scene.find(listener)).on("click").subscribe()
    assert touched(app) == "line"


def test_a_node_responds_according_to_where_it_is_now(app):
    button, toolbar = app.scene.find("button"), pf.Node()
    toolbar.on("click").subscribe()
    app.scene.add(toolbar).add(button)
    assert touched(app) == "button"
    app.scene.add(button)
    assert touched(app) == "line"


@pytest.mark.parametrize(
    ("name", "priority", "winner"),
    [("line", 1, "line"), ("line", 2, "line"), ("line", 0, "button"), ("button", -1, "line"), ("button", 0, "button")],
)
def test_a_priority_that_was_set_comes_first(app, name, priority, winner):
    app.scene.find("button").on("click").subscribe()
    assert touched(app) == "button"
    app.scene.find(name).pick_priority = priority
    assert touched(app) == winner


@pytest.mark.parametrize(("fields", "winner"), [({}, "button"), ({"pick_priority": 1}, "line")])
def test_a_line_reads_priority_1_either_way_and_its_clone_knows_whether_that_was_set(make_app, fields, winner):
    line, button = rule(**fields).clone(), card("button", B, size=8)
    button.on("click").subscribe()
    assert (repr(line.pick_priority), touched(make_app(flat_scene(line, button)))) == ("1", winner)


@pytest.mark.parametrize(("x", "winner"), [(102, "button"), (98, "panel")])
def test_what_responds_beneath_an_overlay_beats_a_near_miss_there_but_not_an_exact_hit(make_app, x, winner):
    overlay, button = flat_scene(card("panel", (70, 120))), card("button", (136, 120))
    overlay.background = None
    app = make_app(flat_scene(button))
    app.add_view(overlay)
    assert touched(app, (102, 120)) == "panel"
    button.on("click").subscribe()
    assert touched(app, (x, 120)) == winner


def test_a_near_miss_on_an_overlays_button_beats_a_line_beneath_until_that_scene_listens(make_app):
    overlay = flat_scene(card("button", B, size=8))
    overlay.background = None
    overlay.on("click").subscribe()
    app = make_app(flat_scene(rule()))
    app.add_view(overlay)
    assert touched(app, (B[0], 127.5)) == "button"
    app.scene.on("click").subscribe()
    assert touched(app, (B[0], 127.5)) == "line"


def area_over(*children):
    """It covers all from 10 px left of B to 6 px right of it, and is in front of its children."""
    area = pf.HitArea(name="area")
    area.set_area((150, -100), (166, -140), z=0.5)
    for child in children:
        area.add(child)
    return area


def test_a_hit_area_beats_a_line_and_gives_way_to_its_children(make_app):
    app = make_app(flat_scene(area_over(card("button", B, size=8)), rule()))
    assert (touched(app), touched(app, (B[0], 136))) == ("button", "area")


def test_a_hit_area_shields_the_button_behind_it_up_to_its_edge(make_app):
    button = card("button", B, size=40)
    button.on("click").subscribe()
    app = make_app(flat_scene(area_over(), button))
    assert (touched(app, (164, 120)), touched(app, (168, 120))) == ("area", "button")


@pytest.mark.parametrize("rival", ["line", "neighbour", "neighbour beneath"])
def test_a_button_in_a_hit_area_keeps_its_taps(make_app, rival):
    button, neighbour = card("button", B, size=8), card("neighbour", (172, 120), size=8)
    scene = flat_scene(area_over(button))
    beneath = flat_scene()
    scene.background = None
    app = make_app(beneath)
    app.add_view(scene)
    (beneath if rival == "neighbour beneath" else scene).add(rule() if rival == "line" else neighbour)
    for node in (button, neighbour):
        node.on("click").subscribe()
    assert touched(app) == "button"
    assert touched(app, (167.5, 120)) == ("button" if rival == "line" else "neighbour")
    neighbour.translation = spot((179, 120))
    assert touched(app, (167.5, 120)) == "button"


def test_a_button_in_a_hit_area_is_not_touched_through_what_covers_it(make_app):
    button = card("button", B, size=8)
    app = make_app(flat_scene(area_over(button), card("cover", B, z=2, size=10)))
    button.on("click").subscribe()
    assert touched(app) == "area"


@pytest.mark.parametrize("listener", ["chip", "tray", "area"])
def test_on_a_crowd_the_search_widens_only_if_something_in_reach_responds(make_app, listener):
    floor = rough_floor(np.random.default_rng(0))
    chip = pf.Mesh(pf.plane(0.1, 0.1), name="chip", translation=(0, 0, 2))
    app = make_app(staged(floor, group("tray", group("slot", chip))), size=SMALL)
    assert app.pick(32 + 8, 24, 10).node is floor
    if listener == "area":
        area = app.scene.add(pf.HitArea())
        area.set_area((-0.05, -0.05), (0.05, 0.05), z=2.1)
        area.add(chip)
    else:
        app.scene.find(listener).on("click").subscribe()
    assert app.pick(32 + 8, 24, 10).node is chip
    before = app.stats.pick_passes
    assert app.pick(32 + 20, 24, 10).node is floor
    assert app.stats.pick_passes == before + 1


@pytest.mark.parametrize(("seed", "crowded"), [(0, False), (2, True)])
@pytest.mark.slow
def test_a_radius_pick_is_the_best_of_the_pixels_in_reach(make_app, seed, crowded):
    rng = np.random.default_rng(seed)
    scene = medley(rng)
    if crowded:
        scene.add(rough_floor(rng))
    app = make_app(scene, size=(32, 24))
    hits = [(centre, hit) for centre in np.argwhere(np.ones((32, 24))) + 0.5 if (hit := app.pick(*centre))]
    ranks = {node: [0, False, isinstance(node, pf.Points | pf.Lines)] for node in scene.children}
    for step, index in enumerate(rng.integers(len(ranks), size=6)):
        node = scene.children[index]
        if step % 3 == 2:
            node.pick_priority = int(rng.integers(-1, 2))
            ranks[node][::2] = node.pick_priority, False
        else:
            node.on("click").subscribe()
            ranks[node][1] = True
        for *at, radius in rng.uniform((0, 0, 1), (32, 24, 8), (20, 3)):
            near = [(ranks[hit.node], -np.hypot(*(centre - at)), who(hit)) for centre, hit in hits]
            near = [entry for entry in near if -entry[1] <= radius]
            assert who(app.pick(*at, radius)) == (max(near)[2] if near else None)


def test_the_driver_taps_the_button_finds_a_free_part_of_the_line_and_says_why_a_speck_is_out_of_reach(app):
    app.scene.find("button").on("click").subscribe()
    app.scene.add(card("speck", BESIDE, size=4))
    driver, clicks = Driver(app), clicks_of(app)
    driver.tap("button")
    driver.tap("line")
    assert told(clicks) == "click button, click line"
    with pytest.raises(AssertionError, match="a pointer of radius 10 prefers <Mesh 'button'>"):
        driver.tap("speck")


@pytest.mark.parametrize(
    ("log_format", "target"), [(1, '"/line", "instance": 0'), (2, '"/line", "instance": 0'), (3, '"/panel/button"')]
)
def test_a_checked_replay_picks_by_the_rule_of_its_logs_format(app, tmp_path, log_format, target):
    (log := tmp_path / "log.jsonl").write_text(
        f'{{"log": "pickframe", "format": {log_format}, "size": [320, 240]}}\n'
        '{"type": "pointer", "phase": "down", "x": 160, "y": 120, "device": "touch"}\n'
        '{"type": "pick"}\n{"type": "update", "dt": 0.1}\n'
        f'{{"type": "target", "event": "pointer_down", "position": [160, 120], "path": {target}}}\n'
        '{"type": "end"}\n'
    )
    app.scene.find("button").on("click").subscribe()
    app.replay(log, check=True)
    assert touched(app) == "button", "the present rule is back"
