"""A skinned mesh that is asked to move either moves, or says what to move instead."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pickframe as pf
from pickframe.testing import Driver
from support.limbs import limb, turn
from support.stage import collect


@pytest.fixture
def scene():
    scene = pf.Scene(pf.PerspectiveCamera(translation=(1, 0, 6)), background="black")
    scene.add(limb(name="model")).animations[0].seek(1)
    scene.find("lower").add(pf.Mesh(pf.box(0.1, 0.1, 0.1), name="ring", translation=(1.1, 0, 0)))
    return scene


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["mouse", "touch"])
@pytest.mark.parametrize("grouped", [False, True])
def test_a_manipulator_on_a_skin_drags_the_character_and_can_be_undone(make_app, scene, device, grouped):
    app, model, skin = make_app(scene), scene.find("model"), scene.find("skin")
    held = skin
    if grouped:  # as a glTF mesh of several primitives is
        held = model.add(pf.Node())
        held.add(skin)
    changes, ring = collect(held.attach(pf.Manipulator()).finished), scene.find("ring").bounds
    app.tween(model, 5, translation=(0, 0, 1e-6))
    app.step(0.01)
    Driver(app).drag(app.project((1, 0.7, 0)), app.project((0, 0.2, 0)), device=device)
    hit = app.pick(*app.project((0, 0.2, 0)))
    assert (hit.node, hit.uv) == (skin, pytest.approx((1.7, 0), abs=1e-3))
    assert_allclose(scene.find("ring").bounds, np.add(ring, (-1, -0.5, 0)), atol=1e-3)
    (change,) = changes
    change.undo()
    assert (change.target, model.translation) == (model, pytest.approx((0, 0, 0), abs=1e-6))


@pytest.mark.gpu
def test_the_wheel_scales_the_character(make_app, scene):
    app, skin = make_app(scene), scene.find("skin")
    skin.attach(pf.Manipulator())
    Driver(app).wheel(skin, dy=-200)
    assert scene.find("model").scale[0] > 1.05


@pytest.mark.gpu
@pytest.mark.parametrize(("mode", "field"), [("translate", "translation"), ("rotate", "rotation"), ("scale", "scale")])
def test_a_gizmo_on_a_skin_works_the_character(make_app, scene, mode, field):
    app, model, skin = make_app(scene, size=(480, 360)), scene.find("model"), scene.find("skin")
    gizmo, before = scene.add(pf.Gizmo(skin)), skin.bounds
    gizmo.mode, changes = mode, collect(gizmo.finished)
    Driver(app).drag(gizmo.find("z" if mode == "rotate" else "x"), by=(40, -30))
    assert (gizmo.target, [change.target for change in changes]) == (skin, [model])
    assert getattr(model, field) != getattr(skin, field)
    assert not np.allclose(skin.bounds, before, atol=0.05)


@pytest.mark.parametrize("beside", ["the camera", "a floor", "another character"])
def test_the_tools_refuse_a_skin_whose_joints_share_no_node_with_it_alone(scene, beside):
    model, skin, gizmo = scene.find("model"), scene.find("skin"), pf.Gizmo()
    if beside == "the camera":
        scene.add(skin)
    else:
        model.add(pf.Mesh(pf.plane()) if beside == "a floor" else limb())
    for use in (lambda: skin.attach(pf.Manipulator()), lambda: setattr(gizmo, "target", skin)):
        with pytest.raises(ValueError, match="add the mesh and its topmost joints to a node of their own"):
            use()
    assert (gizmo.target, list(skin.attached(pf.Manipulator))) == (None, [])
    own = model.add(pf.Node())
    own.add(skin)
    own.add(model.find("upper"))
    gizmo.target = skin


@pytest.mark.gpu
def test_a_drag_says_why_if_the_character_has_come_apart_since(make_app, scene):
    app, skin = make_app(scene), scene.find("skin")
    skin.attach(pf.Manipulator())
    scene.add(skin)
    with pytest.raises(ValueError, match="to a node of their own"):
        Driver(app).drag(skin, by=(30, 0))


def test_two_skins_on_one_skeleton_are_one_character(scene):
    skin = scene.find("skin")
    scene.find("model").add(pf.DeformedMesh(skin.geometry, skin=skin.skin))
    with pytest.raises(ValueError, match="set that of <Node 'model'>"):
        skin.scale = 2


@pytest.mark.gpu
def test_changing_a_skins_own_transform_is_refused_with_the_node_to_move(make_app, scene):
    app, model, skin = make_app(scene), scene.find("model"), scene.find("skin")
    for edit in (
        lambda: setattr(skin, "translation", (1, 0, 0)),
        lambda: setattr(skin, "rotation", turn(30)),
        lambda: setattr(skin, "matrix", np.diag((2, 2, 2, 1))),
        lambda: skin.look_at((1, 0, 0)),
        lambda: pf.set_transforms([model, skin], translations=(1, 0, 0)),
        lambda: app.tween(skin, 1, alpha=0.5, scale=2),
    ):
        with pytest.raises(ValueError, match=r"goes where its joints are.* set that of <Node 'model'>"):
            edit()
    app.step(1)
    assert ((skin.world_matrix == np.eye(4)).all(), skin.alpha) == (True, 1)
    before = skin.bounds
    for node in model.walk():  # putting back what was saved changes nothing
        node.matrix = node.matrix
    scene.add(pf.Node(translation=(3, 0, 0))).add(skin, keep_world=True)
    assert_allclose(skin.bounds, before, atol=1e-9)


def test_a_mesh_that_holds_its_joints_or_has_none_moves_by_its_own_transform(scene):
    skin = scene.find("skin")
    skin.add(scene.find("upper"))
    blob = scene.add(pf.DeformedMesh(skin.geometry, morph_targets=[skin.geometry.positions]))
    for mesh in (skin, blob):
        assert pf.carrier_of(mesh) is mesh
        before, mesh.translation = mesh.bounds, (0, 2, 0)
        assert_allclose(mesh.bounds, np.add(before, (0, 2, 0)))
