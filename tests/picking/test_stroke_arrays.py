"""Sizes for each point and line, flat positions, gaps, and the lasso on dense points."""

import numpy as np
import pytest

import pickframe as pf
from support.crowds import SMALL, arrays, listed, staged, who
from support.stage import A, B, C, card, flat_scene, shown, spot

pytestmark = pytest.mark.gpu
WINDOW = [(0, 0), (320, 240)]
NAN = float("nan")


def flat(position):
    return spot(position)[:2]


def test_each_point_is_drawn_hit_and_selected_at_its_own_size(make_app):
    dots = pf.Points([flat(A), flat(B), flat(C)], size=[4, 40, 10], name="dots")
    app = make_app(flat_scene(dots))
    beside = [(x + 15, y) for x, y in (A, B, C)]
    assert [who(app.pick(*at)) for at in beside] == [None, ("dots", 1), None]
    assert [shown(app, at)[0] for at in beside] == [0, 255, 0]
    assert [who(app.pick(*at, 11)) for at in beside] == [None, ("dots", 1), ("dots", 2)]
    for through in (False, True):
        assert listed(app.select([(0, 130), (320, 140)], through)) == {("dots", 1)}
    held = dots.size
    dots.update([0, 1], size=[60, 2])
    assert (held.tolist(), dots.size.tolist()) == ([4, 40, 10], [60, 2, 10])
    assert [who(app.pick(*at)) for at in beside] == [("dots", 0), None, None]
    dots.size = 36
    assert (dots.size, [shown(app, at)[0] for at in beside]) == (36, [255] * 3)


def test_one_of_very_many_points_can_be_given_its_own_size(make_app):
    dots = pf.Points(np.tile(spot(A), (3000, 1)), size=2, name="dots")
    app = make_app(flat_scene(dots))
    assert app.pick(A[0] + 15, A[1]) is None
    dots.update(7, size=40)
    assert (who(app.pick(A[0] + 15, A[1])), app.pick(*A).instance) == (("dots", 7), 2999)
    assert listed(app.select([(A[0] + 10, 0), (320, 240)])) == {("dots", 7)}
    assert [len(each) for each in app.select(WINDOW).values()] == [3000]


def test_widths_follow_the_count_and_a_clone_has_its_own():
    lines = pf.Lines([(0, 0), (1, 0), (0, 1), (1, 1)], width=3)
    lines.update(0, width=9)
    twin = lines.clone()
    lines.positions = np.zeros((3, 2, 2))
    twin.update(1, width=5)
    assert (lines.width.tolist(), twin.width.tolist()) == ([9, 3, 3], [9, 5])
    assert twin.positions.tolist() == [[[0, 0, 0], [1, 0, 0]], [[0, 1, 0], [1, 1, 0]]]


@pytest.mark.parametrize("size", [[1, 2, 3], [1, 0], [1, 1001], [1, NAN], [[1, 2]], ["a", "b"]])
def test_bad_sizes_are_refused_and_change_nothing(size):
    dots = pf.Points([(0, 0), (1, 1)], size=5)
    with pytest.raises(ValueError, match="size"):
        dots.size = size
    with pytest.raises(ValueError, match="size"):
        dots.update([0, 1], size=size, positions=(7, 7))
    assert (dots.size, dots.positions.max()) == (5, 1)


def test_a_nan_position_is_a_gap_that_keeps_its_index(make_app):
    dots = pf.Points([spot(A), (900, NAN, 0), spot(C)], size=9, name="dots")
    lines = pf.Lines([[(-900, 0), (NAN, 0)], [flat((20, 40)), flat((99, 40))]], width=5, name="lines")
    app = make_app(flat_scene(dots, lines))
    assert (dots.bounds, lines.bounds) == ((spot(A), spot(C)), ((20, -40, 0), (99, -40, 0)))
    for through in (False, True):
        assert listed(app.select(WINDOW, through)) == {("dots", 0), ("dots", 2), ("lines", 1)}
    dots.update([0, 1], positions=[(NAN, NAN), flat(B)])
    assert [who(app.pick(*at, 5)) for at in (A, B)] == [None, ("dots", 1)]
    dots.positions, lines.positions = np.full((3000, 2), NAN), np.full((2, 3), NAN)
    assert (app.scene.bounds, app.select(WINDOW), app.snapshot()[..., :3].max()) == (None, {}, 0)
    with pytest.raises(ValueError, match=r"positions.*entry 1"):
        dots.positions = [(NAN, 0), (np.inf, 0)]


@pytest.mark.parametrize(("kind", "field"), [(pf.Points, "size"), (pf.Lines, "width")])
def test_the_pick_agrees_with_the_picture_of_random_sizes_and_gaps(make_app, kind, field):
    rng = np.random.default_rng(3)
    values = arrays(kind, rng, 30)
    values["positions"][::5, ..., 1] = NAN
    app = make_app(staged(kind(**values, **{field: rng.uniform(3, 14, 30)})), size=SMALL)
    picture, hits = app.snapshot()[..., :3].astype(int), 0
    for x, y in rng.integers(1, np.subtract(SMALL, 1), (250, 2)):
        if not np.ptp(picture[y - 1 : y + 2, x - 1 : x + 2], axis=(0, 1)).any():
            hit = app.pick(x + 0.5, y + 0.5)
            assert np.abs(picture[y, x] - (values["colors"][hit.instance] if hit else 0)).max() <= 1
            hits += hit is not None
    assert hits > 15


@pytest.mark.parametrize("perspective", [False, True])
def test_a_lasso_takes_all_dense_translucent_points_that_no_surface_hides(make_app, perspective):
    places = np.random.default_rng(0).uniform(-1, 1, (20_000, 3))
    places = places[(np.abs(places[:, 0]) > 0.4) & (np.abs(places[:, 2]) > 0.01)]
    dots, wall = pf.Points(places, alpha=0.9), pf.Mesh(pf.plane(4, 8), translation=(2, 0, 0))
    scene = staged(dots, wall)
    if not perspective:
        scene.camera = pf.OrthographicCamera(4, translation=(0, 0, 6))
    chosen = make_app(scene, size=SMALL).select([(0, 0), SMALL])
    assert chosen[wall] is None
    assert chosen[dots].tolist() == np.flatnonzero((places[:, 0] < 0) | (places[:, 2] > 0)).tolist()


def test_points_and_lines_hide_surfaces_from_a_lasso_but_not_each_other(make_app):
    cover = pf.Points([spot(A, 5)], size=50, name="cover")
    lines = pf.Lines([[spot(A, z), spot((A[0] + 5, A[1]), z)] for z in (3, 2, -1)], name="lines")
    app = make_app(flat_scene(cover, lines, card("under", A, size=20)))
    assert listed(app.select(WINDOW)) == {("cover", 0), ("lines", 0), ("lines", 1)}


def test_a_later_layer_hides_layered_points_from_a_lasso(make_app):
    dots = pf.Points([spot(A), spot(A), spot(C), spot(C)], material=pf.Material(layered=True), name="dots")
    app = make_app(flat_scene(card("below", A, layered=True), dots, card("above", C, layered=True)))
    assert listed(app.select(WINDOW)) == {("below", None), ("dots", 0), ("dots", 1), ("above", None)}
