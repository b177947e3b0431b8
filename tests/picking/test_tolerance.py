import numpy as np
import pytest

import pickframe as pf
from support.crowds import SMALL, medley, rough_floor, staged, who
from support.stage import A, card, flat_scene, group, picked, play, shown, spot, told, trace

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("pixel_ratio", [1, 1.25, 2])
def test_a_1_px_line_over_a_surface_is_touched_6_px_off_with_radius_10_and_the_surface_12_px_off(make_app, pixel_ratio):
    line = pf.Lines([spot((100, 120.5), 1), spot((220, 120.5), 1)], width=1, name="line")
    app = make_app(flat_scene(card("surface", (160, 120), size=200), line), pixel_ratio=pixel_ratio, touch_radius=10)
    clicks = trace(app.scene, "click")
    for device, off in (("touch", 6), ("touch", 12), ("touch", -6), ("touch", -12), ("mouse", 6)):
        play(app, "down up", (160, 120.5 + off), device=device)
    assert told(clicks) == "click line, click surface, click line, click surface, click surface"
    assert app.pick(160, 126.5, 10).point == pytest.approx(spot((160, 120.5), 1), abs=0.75)


def test_a_20_px_point_is_hit_8_px_off_centre_and_of_overlapping_discs_the_one_drawn_at_that_pixel(make_app):
    places = [spot(A), spot((200, 120), 1), spot((210, 120), 2), spot((205, 128), 1)]
    app = make_app(flat_scene(pf.Points(places, 20, ["white", "red", "lime", "blue"], name="discs")))
    assert who(app.pick(A[0] + 8, A[1])) == ("discs", 0)
    assert app.pick(A[0] + 8, A[1] + 8) is None, "a disc has no corners"
    for position, index in (((194, 118), 1), ((205, 118), 2), ((205, 135), 3), ((208, 126), 2), ((198, 125), 3)):
        assert (app.pick(*position).instance, np.argmax(shown(app, position)) + 1) == (index, index)


@pytest.mark.parametrize(("seed", "crowded", "pixel_ratio"), [(0, False, 1), (1, False, 1.5), (2, True, 1)])
@pytest.mark.slow
def test_a_radius_pick_is_the_highest_priority_then_the_nearest_of_the_pixels_in_reach(
    make_app, seed, crowded, pixel_ratio
):
    rng = np.random.default_rng(seed)
    scene = medley(rng)
    if crowded:
        scene.add(rough_floor(rng))
    app = make_app(scene, size=(32, 24), pixel_ratio=pixel_ratio)
    centres = (np.argwhere(np.ones(app.snapshot().shape[1::-1])) + 0.5) / pixel_ratio
    hits = [(centre, hit) for centre in centres if (hit := app.pick(*centre))]
    assert len(hits) > 200
    for _ in range(6):
        for node in scene.children:
            node.pick_priority = int(rng.integers(-2, 3))
        for *at, radius in rng.uniform((0, 0, 1), (32, 24, 8), (20, 3)):
            near = [(-hit.node.pick_priority, np.hypot(*(centre - at)), who(hit)) for centre, hit in hits]
            near = [entry for entry in near if entry[1] <= radius]
            assert who(app.pick(*at, radius)) == (min(near)[2] if near else None)


def test_a_finger_on_a_crowd_still_finds_a_point_at_the_rim_of_its_reach(make_app):
    scene = staged(rough_floor(np.random.default_rng(0)), pf.Points([(0, 0, 2)], 2, name="point"))
    app = make_app(scene, size=SMALL)
    assert who(app.pick(32 + 9, 24, 10)) == ("point", 0)
    assert app.stats.pick_passes > 1, "the search had to widen"
    assert who(app.pick(32 + 12, 24, 10)) == ("floor", None)


def test_a_finger_that_was_just_on_a_crowd_finds_what_it_would_have_found_first(make_app):
    floor = rough_floor(np.random.default_rng(0))
    chip = pf.Mesh(pf.plane(0.1, 0.1), name="chip", translation=(0, 0, 2))
    app = make_app(staged(floor, chip), size=SMALL)
    for _ in range(2):
        assert app.pick(32 + 8, 24, 10).node is floor
    floor.visible = False
    assert app.pick(32 + 8, 24, 10).node is chip
    floor.visible = True
    assert app.pick(32 + 8, 24, 10).node is floor
    chip.pick_priority = 1
    assert app.pick(32 + 8, 24, 10).node is chip


@pytest.mark.parametrize("radius", [0, 10])
def test_exclude_leaves_out_nodes_and_all_below_them_for_that_pick_only(make_app, radius):
    top, dots = group("top", card("inner", A, z=3)), pf.Points([spot(A, 2)] * 3, 8, name="dots", pick_priority=0)
    app = make_app(flat_scene(top, dots, card("back", A)))
    for exclude, name in (([top], "dots"), (iter([top, dots]), "back"), ([dots, card("stranger", A)], "inner")):
        assert app.pick(*A, radius, exclude).node.name == name
    assert app.pick(*A, radius, [app.scene]) is None
    assert picked(app, A) == "inner"


@pytest.mark.parametrize("device", ["mouse", "pen"])
def test_a_mouse_radius_makes_a_thin_line_easy_to_hit_and_a_replay_keeps_it(make_app, tmp_path, device):
    def build(**options):
        line = pf.Lines([spot((100, 120.5), 1), spot((220, 120.5), 1)], width=1, name="line")
        app = make_app(flat_scene(card("surface", (160, 120), size=200), line), **options)
        return app, trace(app.scene, "click")

    app, clicks = build(mouse_radius=4)
    with app.record(tmp_path / "log.jsonl"):
        for radius, off in ((4, 3), (4, 6), (0, 3)):
            app.mouse_radius = radius
            play(app, "down up", (160, 120.5 + off), device=device)
    app, replayed = build(mouse_radius=9)
    app.replay(tmp_path / "log.jsonl", check=True)
    assert told(clicks) == told(replayed) == "click line, click surface, click surface"
    with pytest.raises(ValueError, match="mouse_radius"):
        app.mouse_radius = -1
    assert app.mouse_radius == 9
