"""The brush on a mesh's triangles."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import collect, flat_scene, spot


def strip(count, z):
    """Triangles in a row along y = 120. The one at index n is round x = 20 + 40 n."""
    corners = [spot((20 + 40 * n + x, 120 + y), z) for n in range(count) for x, y in ((-10, 10), (10, 10), (0, -10))]
    return pf.Mesh(pf.Geometry(corners, [(3 * n, 3 * n + 1, 3 * n + 2) for n in range(count)]))


@pytest.mark.parametrize("device", ["mouse", "touch", "pen"])
def test_a_stroke_and_a_dab_take_the_triangles_that_they_touch(make_app, device):
    app = make_app(flat_scene(mesh := strip(8, z=0)))
    brush = app.scene.attach(pf.Brush(5, faces=True))
    parts, strokes = collect(brush.selected), collect(brush.finished)
    Driver(app).drag((220, 120), (60, 120), steps=2, device=device)
    Driver(app).click((300, 120), device=device)
    assert [part[mesh].tolist() for part in parts] == [[3, 4, 5], [1, 2, 3], [7]]
    assert [stroke[mesh].tolist() for stroke in strokes] == [[1, 2, 3, 4, 5], [7]]


@pytest.mark.parametrize(("through", "expected"), [(False, [2, 3]), (True, [0, 1, 2, 3])])
def test_covered_triangles_are_taken_only_through(make_app, through, expected):
    cover = pf.Mesh(pf.plane(80, 80), translation=spot((40, 120), 5))
    app = make_app(flat_scene(mesh := strip(8, z=0), cover))
    strokes = collect(app.scene.attach(pf.Brush(5, faces=True, through=through)).finished)
    Driver(app).drag((20, 120), (140, 120))
    assert strokes[0][mesh].tolist() == expected


@pytest.mark.parametrize("through", [False, True])
def test_a_brush_goes_on_over_a_mesh_whose_faces_it_colours(make_app, through):
    app = make_app(flat_scene(*(pf.Node() for _ in range(5)), mesh := strip(8, z=0)))
    brush = app.scene.attach(pf.Brush(5, faces=True, through=through))
    brush.selected.subscribe(lambda swept: mesh.update(swept.get(mesh, []), face_colors="red"))
    Driver(app).drag((220, 120), (60, 120), steps=2)
    assert mesh.face_colors[:, 1].tolist() == [1, 0, 0, 0, 0, 0, 1, 1]
