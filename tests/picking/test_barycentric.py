"""`hit.barycentric` and `hit.vertex`: the weights give back the point, from corners that are worked out here."""

import numpy as np
import pytest

import pickframe as pf
from support import raycast
from support.limbs import limb

pytestmark = pytest.mark.gpu

SHEAR = "fn displace(v: Vertex) -> Vertex { var out = v; out.position.z += v.position.x * v.position.x; return out; }"


def assert_weights_give_the_point(app, geometry, vertices, radius=0, tolerance=1e-6, is_displaced=False):
    """`vertices` are the geometry's, as they lie in the world."""
    positions = np.random.default_rng(0).uniform((60, 40), (260, 200), (150, 2))
    hits = list(filter(None, app.pick_many(positions, radius)))
    assert len(hits) > 10
    for hit in hits:
        numbers = geometry.indices[hit.primitive]
        assert hit.barycentric @ vertices[numbers] == pytest.approx(hit.point, abs=tolerance)
        assert sum(hit.barycentric) == pytest.approx(1)
        assert min(hit.barycentric) > -tolerance
        distances = np.linalg.norm(vertices[numbers] - hit.point, axis=1)
        assert hit.vertex in numbers if is_displaced else hit.vertex == numbers[distances.argmin()]


@pytest.fixture
def app(make_app):
    return make_app(pf.Scene(pf.PerspectiveCamera(40, translation=(0, 0, 5))))


def in_world(node, points):
    return points @ raycast.world_matrix(node)[:3, :3].T + node.translation


@pytest.mark.parametrize("radius", [0, 15])
def test_on_a_mirrored_and_cut_mesh_and_for_a_near_miss(app, radius):
    mesh = pf.Mesh(pf.cone(segments=9), scale=(-1, 2, 0.5), rotation=pf.axis_angle((1, 2, 3), 1))
    app.scene.add(mesh).clip_planes = [(1, 0, 0, 0.5)]
    assert_weights_give_the_point(app, mesh.geometry, in_world(mesh, mesh.geometry.positions), radius, 1e-4)


def test_on_a_mirrored_instance(app):
    box = pf.box()
    app.scene.add(pf.Instances(box, translations=[(9, 9, 9), (0.5, 0, 0)], scales=[(1, 1, 1), (-3, 1, 1)]))
    assert_weights_give_the_point(app, box, box.positions * (-3, 1, 1) + (0.5, 0, 0))


def test_on_a_posed_mesh(app):
    skin = app.scene.add(limb(translation=(-1, 0, 0))).find("skin")
    skin.morph_weights = [2]
    assert_weights_give_the_point(app, skin.geometry, skin.geometry.positions * (1, 5, 1) - (1, 0, 0))


def test_on_a_displaced_mesh(app):
    mesh = app.scene.add(pf.Mesh(pf.sphere(segments=8), pf.Material(shader=pf.Shader(SHEAR))))
    rest = mesh.geometry.positions
    assert_weights_give_the_point(app, mesh.geometry, rest + rest[:, :1] ** 2 * (0, 0, 1), 8, 2e-3, is_displaced=True)


def test_where_y_runs_down_the_weights_keep_the_order_of_the_indices(make_app):
    app = make_app(pf.Scene(pf.ScreenCamera()))
    card = app.scene.add(pf.Mesh(pf.plane(200, 100), translation=(160, 120, 0)))
    assert_weights_give_the_point(app, card.geometry, card.geometry.positions * (1, -1, 1) + (160, 120, 0))


def test_a_ray_gives_them_too_and_a_point_has_none(app):
    app.scene.add(pf.Mesh(pf.Geometry([(0, 0, 0), (4, 0, 0), (0, 2, 0)])))
    hit = app.scene.pick_ray((1, 1, 5), (0, 0, -1))
    assert (hit.barycentric, hit.feature) == (pytest.approx((0.25, 0.25, 0.5)), None)
    app.scene.add(pf.Points([(-1, 0, 0)]))
    hit = app.pick(*app.project((-1, 0, 0)))
    assert (hit.barycentric, hit.vertex) == (None, None)
