import subprocess
import sys

import numpy as np
import pytest

import pickframe as pf
from support.clutter import clutter, pixel_centres
from support.raycast import RayCaster
from support.stage import group

DOWN = (0, 0, 5), (0, 0, -1)


def square(z=0, **fields):
    return pf.Mesh(pf.plane(2, 2), translation=(0, 0, z), **fields)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_rays_agree_with_the_id_pass_away_from_edges_and_with_brute_force_everywhere(make_app, seed, orthographic):
    rng = np.random.default_rng(seed)
    scene = clutter(rng, orthographic=orthographic)
    app, caster, compared = make_app(scene), RayCaster(scene), 0
    for x, y in pixel_centres(rng, 50):
        hit, slow = scene.pick_ray(*app.ray(x, y)), caster.cast(*map(np.array, app.ray(x, y)))
        assert (hit and (hit.node, hit.primitive)) == (slow and (slow.node, slow.primitive))
        around = [scene.pick_ray(*app.ray(x + dx, y + dy)) for dx in (-0.1, 0.1) for dy in (-0.1, 0.1)]
        if len({each and (each.node, each.primitive) for each in (hit, *around)}) == 1:
            seen = app.pick(x, y)
            assert (seen and (seen.node, seen.primitive)) == (hit and (hit.node, hit.primitive))
            if hit:
                compared += 1
                assert hit.point == pytest.approx(slow.point, abs=1e-4)
                assert (*hit.point, *hit.normal, *hit.uv, hit.distance) == pytest.approx(
                    (*seen.point, *seen.normal, *seen.uv, seen.distance), abs=1e-3
                )
    assert compared >= 10


def test_a_ray_is_in_the_nodes_frame_and_meets_only_what_is_below_it():
    inner = square()
    arm = group("arm", inner, translation=(10, 0, 0), rotation=pf.axis_angle((0, 1, 0), np.pi / 2), scale=2)
    root = group("root", arm, pf.Mesh(pf.box(1, 9, 9), translation=(15, 0, 0)))
    for start in (arm, inner):
        hit = start.pick_ray((0.5, 0, 5), (0, 0, -7))
        assert hit.node is inner
        assert (*hit.point, *hit.local_point, *hit.uv) == pytest.approx((10, 0, -1, 0.5, 0, 0, 0.75, 0.5), abs=1e-6)
        assert hit.distance == pytest.approx(10)
    assert root.pick_ray((20, 0, -1), (-1, 0, 0)).node is root.children[1]


def test_a_ray_passes_back_faces_and_nodes_scaled_to_zero_and_never_goes_backwards():
    mesh = square()
    assert mesh.pick_ray((0, 0, -5), (0, 0, 1)) is None
    mesh.material.double_sided = True
    assert mesh.pick_ray((0, 0, -5), (0, 0, 1)).normal == pytest.approx((0, 0, -1))
    assert mesh.pick_ray((0, 0, 5), (0, 0, 1)) is None
    assert group("root", square(1, scale=0), mesh).pick_ray(*DOWN).node is mesh


def test_a_ray_reaches_past_the_far_plane(make_app):
    scene = pf.Scene(pf.PerspectiveCamera(far=10))
    far = scene.add(square(-20))
    app = make_app(scene)
    assert app.pick(160, 120) is None
    assert scene.pick_ray(*app.ray(160, 120)).node is far


def test_a_ray_follows_edits_at_once():
    near, far = square(1), square()
    root = group("root", near, far)
    assert root.pick_ray(*DOWN).node is near
    far.translation = (0, 0, 2)
    assert root.pick_ray(*DOWN).node is far
    root.remove(far)
    assert root.pick_ray(*DOWN).node is near
    assert far.pick_ray(*DOWN).node is far


@pytest.mark.parametrize("direction", [(0, 0, 0), (0, float("nan"), 1)])
def test_a_ray_without_a_direction_is_refused(direction):
    with pytest.raises(ValueError, match="direction"):
        square().pick_ray((0, 0, 5), direction)


def test_a_ray_needs_no_gpu():
    program = (
        "import wgpu; wgpu.gpu = None; import pickframe as pf;"
        "print(pf.Mesh(pf.box(2, 2, 2)).pick_ray((0, 0, 5), (0, 0, -1)).distance)"
    )
    assert float(subprocess.check_output([sys.executable, "-c", program])) == pytest.approx(4)
