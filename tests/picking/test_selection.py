from itertools import takewhile

import numpy as np
import pytest

import pickframe as pf
from support.crowds import SMALL, listed, medley, who
from support.rasterizer import extra_snap
from support.stage import A, B, C, card, flat_scene, spot

pytestmark = pytest.mark.gpu
WINDOW = [(0, 0), (320, 240)]


@pytest.mark.parametrize("through", [False, True])
def test_a_concave_lasso_leaves_out_the_node_in_its_notch(make_app, through):
    dots = pf.Points([spot((x, 60)) for x, _ in (A, B, C)], name="dots")
    app = make_app(flat_scene(card("a", A, size=30), card("notch", B, size=30), card("c", C, size=30), dots))
    lasso = [(40, 40), (120, 40), (120, 180), (200, 180), (200, 40), (300, 40), (300, 220), (40, 220)]
    for corners in (lasso, lasso[::-1]):
        assert listed(app.select(corners, through)) == {("a", None), ("c", None), ("dots", 0), ("dots", 2)}


def test_a_box_over_a_which_hides_b_gives_a_if_visible_and_a_and_b_if_through(make_app):
    a, b = card("a", A, z=1), card("b", A, size=30)
    app = make_app(flat_scene(a, b, card("c", C)))
    assert app.select([(120, 80), (40, 160)]) == {a: None}
    assert app.select([(120, 80), (40, 160)], through=True) == {a: None, b: None}


@pytest.mark.parametrize(("count", "instanced"), [(300, False), (300, True), (2100, True)])
def test_300_stacked_quads_under_the_pointer_come_each_once_front_to_back(make_app, count, instanced):
    depths = np.random.default_rng(0).permutation(count) / 30
    places, square = [spot(A, z) for z in depths], pf.plane(9, 9)
    if instanced:
        nodes = [pf.Instances(square, translations=places)]
    else:
        nodes = [pf.Mesh(square, translation=place, name=str(number)) for number, place in enumerate(places)]
    hits = make_app(flat_scene(*nodes)).pick_all(*A)
    assert [hit.instance if instanced else int(hit.node.name) for hit in hits] == np.argsort(-depths).tolist()


@pytest.mark.parametrize("seed", range(3))
def test_pick_all_is_what_pick_gives_as_each_node_is_taken_away(make_app, seed):
    rng = np.random.default_rng(seed)
    styles = [{}, {"layered": True}, {"color": (1, 1, 1, 0.5)}, {"color": (1, 1, 1, 0.01)}]
    cards = [card(str(n), A, z=rng.integers(4), **styles[rng.integers(4)]) for n in range(16)]
    app, peeled = make_app(flat_scene(*cards)), []
    while hit := app.pick(*A, exclude=peeled):
        peeled.append(hit.node)
    assert len(peeled) > 5
    assert [hit.node.name for hit in app.pick_all(*A)] == [node.name for node in peeled]


def test_the_first_of_pick_all_is_the_pick_and_nothing_comes_twice(make_app):
    rng = np.random.default_rng(1)
    app, deepest = make_app(medley(rng), size=SMALL), 0
    for at in rng.uniform((-2, -2), SMALL, (120, 2)):
        hits = app.pick_all(*at)
        assert (hits[0] if hits else None) == app.pick(*at)
        assert len(set(map(who, hits))) == len(hits)
        deepest = max(deepest, len(hits))
    assert deepest >= 3


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_pick_all_gives_one_hit_for_each_copy_of_a_large_geometry(make_app, alpha):
    ball, material = pf.sphere(4, segments=50), pf.Material((1, 1, 1, alpha), double_sided=True)
    copies = pf.Instances(ball, material, [spot(A, z) for z in (0, 40, 20)], name="copies")
    meshes = [pf.Mesh(ball, material, name=str(z), translation=spot(A, z)) for z in (10, 30)]
    hits = make_app(flat_scene(copies, *meshes)).pick_all(*A)
    assert list(map(who, hits)) == [("copies", 1), ("30", None), ("copies", 2), ("10", None), ("copies", 0)]


def is_stroke(hit):
    return isinstance(hit.node, pf.Points | pf.Lines)


def winds_round(polygon, point):
    corners = (polygon - point) @ (1, 1j)
    return abs(np.angle(np.roll(corners, -1) / corners).sum()) > np.pi


@pytest.mark.parametrize(("seed", "pixel_ratio"), [(0, 1), (1, 1.5)])
@pytest.mark.slow
def test_a_lasso_selects_what_the_pixels_inside_it_pick(make_app, seed, pixel_ratio):
    rng = np.random.default_rng(seed)
    app = make_app(medley(rng), size=(32, 24), pixel_ratio=pixel_ratio)
    finer = make_app(app.scene, size=(32, 24), pixel_ratio=8)
    centres = (np.argwhere(np.ones(app.snapshot().shape[1::-1])) + 0.5) / pixel_ratio
    fronts = [who(app.pick(*centre)) for centre in centres]
    bare = [list(map(who, takewhile(is_stroke, app.pick_all(*centre)))) for centre in centres]
    sizes, snap = [], extra_snap(app.device)
    for _ in range(12):
        polygon = rng.uniform((-6, -6), (38, 30), (6, 2))
        inside = [winds_round(polygon, centre) for centre in centres]
        seen = {front for front, within in zip(fronts, inside, strict=True) if within and front}
        # Points and lines hide none of their own kind, so each is also selected wherever it alone would be picked.
        seen |= {stroke for each, within in zip(bare, inside, strict=True) if within for stroke in each}
        chosen = listed(app.select(polygon))
        assert seen <= chosen <= listed(app.select(polygon, through=True))
        # The rest are surfaces that show between the pixels' centres, and so in a finer picture of about that place.
        close = (finer.select(polygon + shift) for shift in np.argwhere(np.ones((3, 3))) - 1)
        for stroke in (each for each in chosen - seen if each[0] in ("Points", "Lines")):
            # Only a coarse driver can show one at a centre, when it rounds an edge another way in the lasso's tile.
            assert snap, stroke
            beside = (centres[inside][:, None] + snap * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])).reshape(-1, 2)
            assert any(stroke in map(who, takewhile(is_stroke, finer.pick_all(*at))) for at in beside), stroke
        assert chosen == seen or chosen - seen <= set().union(*map(listed, close))
        sizes.append(len(seen))
    assert np.median(sizes) > 5


def test_a_lasso_through_selects_what_pick_all_finds_inside_it(make_app):
    app = make_app(medley(np.random.default_rng(2)), size=SMALL)
    for left, top in ((20, 14), (34, 22)):
        found = {who(hit) for x in range(10) for y in range(8) for hit in app.pick_all(left + x + 0.5, top + y + 0.5)}
        assert listed(app.select([(left, top), (left + 10, top + 8)], through=True)) == found


@pytest.mark.parametrize("through", [False, True])
def test_what_cannot_be_hit_is_not_selected(make_app, through):
    places, colors = [spot(A), spot(B), spot(C, 150)], [(1, 1, 1, 1), (1, 1, 1, 0), (1, 1, 1, 1)]
    tiles = pf.Instances(pf.plane(9, 9), None, places, scales=[[0], [1], [1]], colors=colors)
    hidden, deaf = pf.Points(places, visible=False), pf.Points(places, pickable=False)
    app = make_app(flat_scene(tiles, hidden, deaf, pf.Points(places, colors=colors, name="dots")))
    assert listed(app.select(WINDOW, through)) == {("dots", 0)}


@pytest.mark.parametrize("through", [False, True])
def test_a_lasso_with_no_area_in_the_window_selects_nothing(make_app, through):
    app = make_app(flat_scene(card("a", A)))
    for polygon in ([], [A], [A, A], [A, B, C], [(-50, -50), (-1, -1)], [(1e20, 0), (2e20, 1e20)]):
        assert app.select(polygon, through) == {}
    assert listed(app.select([(-1e9, -1e9), (1e9, 1e9)], through)) == {("a", None)}


@pytest.mark.parametrize("through", [False, True])
@pytest.mark.parametrize("rect", [(30, 70, 100, 100), (-20, 70, 150, 100)])
def test_a_lasso_does_not_reach_under_a_solid_view(make_app, through, rect):
    app = make_app(flat_scene(card("under", A), card("c", C)))
    app.add_view(flat_scene(card("top", (50, 50), size=20), size=rect[2:]), rect=rect)
    assert listed(app.select(WINDOW, through)) == {("top", None), ("c", None)}


@pytest.mark.parametrize("rect", [(-200, 0, 100, 100), (400, 0, 100, 100), (0, -200, 100, 100), (0, 300, 100, 100)])
def test_a_view_outside_the_window_makes_no_difference_to_a_lasso(make_app, rect):
    app = make_app(flat_scene(card("a", A)))
    app.add_view(flat_scene(card("top", (50, 50), size=100), size=(100, 100)), rect=rect)
    assert listed(app.select(WINDOW)) == {("a", None)}


def test_nodes_that_stop_being_layered_still_come_once_each_in_pick_all(make_app):
    scene, ball, solid = pf.Scene(), pf.sphere(), pf.Material(double_sided=True)
    stacked = pf.Material(double_sided=True, layered=True)
    balls = [scene.add(pf.Mesh(ball, stacked if n else solid, translation=(0, 0, -3 * n))) for n in range(4)]
    app = make_app(scene)
    assert len(app.pick_all(163, 117)) == 4
    stacked.layered = False
    assert [hit.node for hit in app.pick_all(163, 117)] == balls


@pytest.mark.slow
def test_a_lasso_may_cover_more_pixels_than_the_largest_gpu_buffer_holds(make_app):
    width, height = 7680, 2200
    places = [(x, y, 0) for x in (-3800, 3800) for y in (-1090, 0, 1090)]
    scene = pf.Scene(pf.OrthographicCamera(height, translation=(0, 0, 5)))
    scene.add(pf.Instances(pf.plane(4, 4), translations=places, name="specks"))
    app = make_app(scene, size=(width, height))
    without_bottom_right = [(0, 0), (width, 0), (width, height - 99), (width - 99, height - 99), (0, 2 * height)]
    for through in (False, True):
        assert listed(app.select(without_bottom_right, through)) == {("specks", n) for n in (0, 1, 2, 4, 5)}
