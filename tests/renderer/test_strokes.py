"""Points and lines."""

import numpy as np
import pytest

import pickframe as pf
from support.crowds import SMALL, arrays, many, staged

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("pixel_ratio", [1, 1.25, 2])
@pytest.mark.parametrize("z", [4, -30])
def test_sizes_are_logical_pixels_at_any_distance_scale_and_pixel_ratio(make_app, pixel_ratio, z):
    point, line = pf.Points([(0, 0, 0)], 20), pf.Lines([(-99, 0, 0), (99, 0, 0)], 8)
    for node, area, reach in ((point, np.pi * 100, 10), (line, 320 * 8, 4)):
        node.translation, node.scale = (0, 0, z), (3, -0.1, 1)
        app = make_app(staged(node), pixel_ratio=pixel_ratio)
        assert (app.snapshot()[:, :, 0] > 180).sum() == pytest.approx(area * pixel_ratio**2, rel=0.06)
        assert [app.pick(160, 120 + off) is not None for off in (reach - 1, 1 - reach, reach + 1)] == [1, 1, 0]


@pytest.mark.parametrize("order", [1, -1])
def test_a_line_through_the_near_plane_is_drawn_and_hit_on_its_part_in_front(make_app, order):
    ends = np.array([(0.5, -0.5, -10), (0.5, -0.5, 20)])[::order]
    app = make_app(staged(pf.Lines([ends, ends + np.array((0, 0, 17))], 6)))
    picture = app.snapshot()[:, :, 0]
    assert picture.sum() == picture[120:, 160:].sum(), "nothing is flipped through the eye"
    for z in (-8, 0, 3, 4.2):
        x, y = app.project((0.5, -0.5, z))
        hit = app.pick(x, y)
        assert (hit.instance, picture[int(y), int(x)]) == (0, 255)
        assert hit.point == pytest.approx((0.5, -0.5, z), abs=0.01)


@pytest.mark.parametrize("kind", [pf.Points, pf.Lines])
@pytest.mark.parametrize("away", [0, 1e6])
def test_the_element_picked_is_the_one_drawn(make_app, kind, away):
    rng = np.random.default_rng(0)
    colors = np.c_[np.arange(1, 51) * 5, rng.integers(0, 256, (50, 2))].astype(np.uint8)
    node = many(kind, {"positions": arrays(kind, rng, 50)["positions"] + away, "colors": colors})
    app = make_app(staged(node, at=[away] * 3), size=SMALL)
    picture = app.snapshot()[:, :, :3].astype(int)
    # Pixels on an edge are blends, and match no element.
    pure = np.argwhere(np.abs(picture[:, :, None] - colors).max(axis=3) <= 1)
    assert len(pure) > 150
    for y, x, index in rng.permutation(pure)[:150].tolist():
        assert app.pick(x + 0.5, y + 0.5).instance == index
    for y, x in rng.permutation(np.argwhere(~picture.any(axis=2)))[:50].tolist():
        assert app.pick(x + 0.5, y + 0.5) is None
