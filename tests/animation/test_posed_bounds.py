"""The bounds that users read are close round a pose."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pickframe as pf
from support.limbs import limb, turn


def morphing():
    """A ball whose two targets nearly cancel, so that a sum of boxes is far too large."""
    ball = pf.sphere(1)
    model = pf.Node(translation=(1, 2, 3))
    targets = [ball.positions, -0.9 * ball.positions]
    model.add(pf.DeformedMesh(ball, morph_targets=targets, morph_weights=(0.5, 0.5), name="skin"))
    return model


def bent():
    model = limb(translation=(1, 2, 3))
    model.find("upper").rotation, model.find("lower").rotation = turn(45), turn(100)
    model.find("skin").morph_weights = [-0.4]
    return model


def corners(points):
    return points.min(0), points.max(0)


@pytest.mark.parametrize("make", [morphing, bent])
def test_bounds_are_those_of_the_posed_vertices_after_each_kind_of_edit(make):
    model = make()
    mesh = model.find("skin")
    for edit in (
        lambda: None,
        lambda: setattr(mesh, "morph_weights", np.add(mesh.morph_weights, 0.3)),
        lambda: setattr(model.find("lower") or model, "translation", (2, 0, 0)),
        lambda: setattr(mesh.geometry, "positions", mesh.geometry.positions * (1, 2, 1)),
        lambda: model.add(pf.Node()),
    ):
        edit()
        posed = mesh.posed_geometry().positions
        assert_allclose(model.bounds, corners(mesh.local_to_world(posed)), atol=1e-9)
        for local in (mesh.local_bounds, model.local_bounds, model.find_in_box((-9, -9, -9), (9, 9, 9))[mesh]):
            assert_allclose(local, corners(posed), atol=1e-9)


@pytest.mark.gpu
@pytest.mark.parametrize("make", [morphing, bent])
@pytest.mark.parametrize("way", ["frame", "fly to it", "fly to all"])
def test_a_pose_is_framed_as_a_rigid_copy_of_it_is(make_app, make, way):
    places, posed = [], make()
    for model in (posed, pf.Mesh(posed.find("skin").posed_geometry(), translation=posed.translation)):
        scene = pf.Scene()
        scene.add(model)
        app, controls = make_app(scene), scene.attach(pf.OrbitControls())
        if way == "frame":
            scene.camera.frame(model)
        else:
            controls.fly_to(model if way == "fly to it" else None, seconds=0.1)
            app.step(0.2)
        places.append(scene.camera.translation)
    assert_allclose(*places, atol=1e-6)


def test_what_is_laid_out_keeps_the_cheap_box_so_that_no_frame_visits_its_vertices():
    view = pf.ScrollView(size=(100, 100))
    model = view.content.add(morphing())
    in_list, in_world = np.ptp(model.local_bounds, axis=0), np.ptp(model.bounds, axis=0)
    assert_allclose(in_list, np.ptp(view.content.local_bounds, axis=0))
    assert (in_list > 1.5 * in_world).all()
    view.content.remove(model)
    assert_allclose(np.ptp(model.local_bounds, axis=0), in_world)
