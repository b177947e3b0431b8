"""A skinned mesh that is asked to move either moves, or says what to move instead."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pickframe as pf
from pickframe.testing import Driver
from support.limbs import limb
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
def test_a_gizmo_refuses_a_skin_whose_joints_share_no_node_with_it_alone(scene, beside):
    model, skin, gizmo = scene.find("model"), scene.find("skin"), pf.Gizmo()
    if beside == "the camera":
        scene.add(skin)
    else:
        model.add(pf.Mesh(pf.plane()) if beside == "a floor" else limb())
    with pytest.raises(ValueError, match="add the mesh and its topmost joints to a node of their own"):
        gizmo.target = skin
    assert gizmo.target is None
    own = model.add(pf.Node())
    own.add(skin)
    own.add(model.find("upper"))
    assert pf.carrier_of(skin) is own


@pytest.mark.gpu
def test_a_skin_with_no_carrier_takes_a_manipulator_and_only_a_drag_says_why_it_cannot_move(make_app, scene):
    app, model, skin = make_app(scene), scene.find("model"), scene.find("skin")
    floor, clicks, driver = (
        model.add(pf.Mesh(pf.plane(), translation=(0, -1, 0))),
        collect(skin.on("click")),
        Driver(app),
    )
    scene.attach(pf.OrbitControls())
    for mesh in (skin, floor):
        mesh.attach(pf.Manipulator(scale=False))
    app.tween(floor, 5, alpha=0.9)
    driver.click(skin)
    driver.wheel(skin, dy=-100)
    assert (len(clicks), scene.camera.translation[2] < 6) == (1, True)
    with pytest.raises(ValueError, match="to a node of their own"):
        driver.drag(skin, by=(30, 0))


@pytest.mark.gpu
def test_a_drop_sees_through_the_whole_character(make_app, scene):
    app, skin = make_app(scene), scene.find("skin")
    scene.find("upper").add(pf.Mesh(pf.plane(5, 3), name="cape", translation=(1, 0, -0.1)))
    floor = scene.add(pf.Mesh(pf.plane(9, 9), translation=(0, 0, -1)))
    floor.attach(pf.DropTarget())
    drops = collect(floor.on("drop"))
    skin.attach(pf.Manipulator())
    Driver(app).drag(skin, by=(10, 10))
    assert [event.dragged for event in drops] == [skin]


def test_a_second_skin_and_a_name_tag_are_parts_of_the_character(scene):
    model, skin = scene.find("model"), scene.find("skin")
    model.add(pf.DeformedMesh(skin.geometry, skin=skin.skin))
    model.add(pf.Pin()).add(pf.Mesh(pf.plane()))
    assert pf.carrier_of(skin) is model


@pytest.mark.gpu
def test_a_loop_may_move_a_skin_along_with_its_joints(make_app, scene):
    app, model, skin = make_app(scene), scene.find("model"), scene.find("skin")
    before = skin.bounds
    pf.set_transforms(model.children, translations=(1, 0, 0))
    assert_allclose(skin.bounds, np.add(before, (1, 0, 0)), atol=1e-9)
    for child in model.children:
        app.tween(child, 0.1, translation=(0, 2, 0))
    app.step(0.2)
    assert_allclose(skin.bounds, np.add(before, (0, 2, 0)), atol=1e-9)


@pytest.mark.gpu
def test_the_clone_of_a_gizmo_and_its_character_works_the_clone(make_app, scene):
    group = pf.Node()
    group.add(pf.Gizmo(group.add(limb(name="original")).find("skin")))
    scene.remove(scene.find("model"))
    twin = scene.add(group.clone())
    Driver(make_app(scene, size=(480, 360))).drag(twin.find("x"), by=(40, 0))
    assert (twin.find("original").translation[0] > 0.1, group.find("original").translation[0]) == (True, 0)


def test_a_mesh_that_holds_its_joints_or_has_none_moves_by_its_own_transform(scene):
    skin = scene.find("skin")
    skin.add(scene.find("upper"))
    blob = scene.add(pf.DeformedMesh(skin.geometry, morph_targets=[skin.geometry.positions]))
    for mesh in (skin, blob):
        assert pf.carrier_of(mesh) is mesh
        before, mesh.translation = mesh.bounds, (0, 2, 0)
        assert_allclose(mesh.bounds, np.add(before, (0, 2, 0)))
