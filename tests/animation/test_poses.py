"""The picture, and every query, follow a pose."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pickframe as pf
from pickframe.testing import Driver
from support.limbs import angle, limb, turn
from support.stage import collect

pytestmark = pytest.mark.gpu

RAISED, REST = (1, 0.8, 0), (1.8, 0, 0)  # where the lower half's end is when it is bent, and when it is not


@pytest.fixture
def shown(make_app):
    scene = pf.Scene(pf.PerspectiveCamera(translation=(1, 0, 4)), background="black")
    model = scene.add(limb(segments=40))
    return make_app(scene), model, model.find("skin")


def round_(app, point):
    return np.add(app.project(point), [(-3, -3), (3, 3)])


@pytest.mark.parametrize("by_hand", [False, True])
def test_every_query_follows_the_pose(shown, by_hand):
    app, model, skin = shown
    assert app.pick(*app.project(REST)).joint.name == "lower"
    if by_hand:
        model.find("lower").rotation = turn(90)
    else:
        model.animations[0].seek(1)
    for point, found in ((RAISED, [skin]), (REST, [])):
        at = app.project(point)
        assert [hit.node for hit in app.pick_all(*at)] == found
        assert [hit.node for hit in [app.scene.pick_ray(*app.ray(*at))] if hit] == found
        assert list(app.select(round_(app, point))) == list(app.select(round_(app, point), through=True)) == found
        assert app.snapshot()[int(at[1]), int(at[0]), 0] == 255 * len(found)
    hit = app.pick(*app.project(RAISED))
    assert (*hit.point, *hit.uv, *hit.normal) == pytest.approx((*RAISED, 1.8, 0, 0, 0, 1), abs=1e-6)
    assert (hit.joint.name, app.pick(*app.project((0.5, 0, 0))).joint.name) == ("lower", "upper")
    assert_allclose(skin.bounds, [(0, -0.10625, 0), (1.10625, 1, 0)], atol=1e-6)


def test_joints_far_from_their_mesh_are_drawn_and_hit_as_near_ones_are(shown):
    app, model, _ = shown
    model.animations[0].seek(0.7)
    near = app.snapshot()
    for x in 1e6, -3e6, 0:
        model.find("upper").translation, app.scene.camera.translation = (x, x, 0), (x + 1, x, 4)
        assert app.pick(*app.project((x + 0.5, x, 0))).joint.name == "upper"
        assert np.array_equal(app.snapshot(), near)


def test_a_shader_sees_the_true_positions_of_a_far_pose(shown):
    app, model, skin = shown
    code = "fn displace(v: Vertex) -> Vertex { var out = v; out.position.y += v.position.x / 1000.0; return out; }"
    skin.material.shader = pf.Shader(code, reach=1)
    for x in 0, 500:
        model.find("upper").translation, app.scene.camera.translation = (x, 0, 0), (x + 1, 0, 4)
        assert app.pick(*app.project((x + 0.5, x / 1000, 0))).node is skin


def test_the_driver_finds_a_posed_mesh_and_a_resting_mouse_sees_it_come_and_go(shown):
    app, model, skin = shown
    events = collect(skin.on("pointer_over", "pointer_out", "click").map(lambda event: event.type))
    app.input.push(pf.PointerInput("move", *app.project(RAISED)))
    app.play(model.animations[0])
    for dt in (0.1, 0.9, 0):
        assert events == []
        app.step(dt)
    app.play(model.animations[1])
    app.step(1)
    assert events == ["pointer_over", "pointer_out"]
    model.find("upper").translation = (-0.5, 1.2, 0)
    Driver(app).tap(skin)
    assert "click" in events


def test_morph_weights_reshape_one_clone_alone(shown):
    app, model, skin = shown
    twin = app.scene.add(model.clone())
    twin.translation = (0, -1, 0)
    skin.morph_weights = [1]
    assert app.pick(*app.project((0.5, 0.25, 0))).uv == pytest.approx((0.5, 0.25 / 3))
    assert app.pick(*app.project((0.5, -0.75, 0))) is None
    twin.animations[1].seek(0.5)
    assert (angle(model), angle(twin)) == pytest.approx((0, -45))
    assert app.pick(*app.project((1.3, -1.3, 0))).joint is twin.find("lower")


def test_a_skin_follows_edits_of_the_tree_and_of_its_geometry(shown):
    app, model, skin = shown
    model.animations[0].seek(1)
    skin.translation, skin.scale = (5, 5, 5), 3  # a skin goes where its joints are
    assert app.pick(*app.project(RAISED)).node is skin
    skin.geometry.positions = skin.geometry.positions * (1, 3, 1)
    assert app.pick(*app.project((1.25, 0.8, 0))).node is skin
    app.scene.remove(model)
    assert app.pick(*app.project(RAISED)) is None
    app.scene.add(limb(translation=(0, -1, 0)))
    app.scene.add(model)
    assert app.pick(*app.project(RAISED)).joint is model.find("lower")
    skin.translation, skin.scale = (0, 0, 0), 1
    model.remove(model.find("upper"))
    assert app.pick(*app.project(REST)).node is skin, "without its joints it is in its bind pose"


def test_another_number_of_vertices_is_refused_and_the_pose_stays(shown):
    app, model, skin = shown
    model.animations[0].seek(1)
    before, corners = app.snapshot(), [(0, 0, 0), (2, 0, 0), (0, 2, 0)]
    with pytest.raises(ValueError, match=r"3 entries, but .* 82: make a new Geometry, and a new DeformedMesh"):
        skin.geometry.update(positions=corners, indices=None, normals=None, uvs=None)
    with pytest.raises(ValueError, match="make a new Geometry"):
        skin.geometry.positions = corners
    with pytest.raises(ValueError, match="make a new DeformedMesh"):
        skin.geometry = pf.Geometry(corners)
    assert (app.snapshot() == before).all()
    assert app.pick(*app.project(RAISED)).joint.name == "lower"
    copy.copy(skin.geometry).update(positions=corners, indices=None, normals=None, uvs=None)  # a copy is free


def test_a_mesh_that_was_refused_leaves_its_geometry_free():
    geometry = pf.Geometry(np.eye(3))
    with pytest.raises(ValueError, match="morph_weights"):
        pf.DeformedMesh(geometry, morph_targets=[np.eye(3)], morph_weights=(1, 2))
    geometry.positions = np.eye(6, 3)
    assert len(geometry.positions) == 6


def test_an_animated_scale_flattens_and_mirrors(make_app):
    scene = pf.Scene()
    group = scene.add(pf.Node())
    group.add(pf.Mesh(pf.plane(1, 1), pf.Material(unlit=True), translation=(1, 0, 0)))
    flip = pf.Animation([pf.Track(group, "scale", (0, 2), [(1, 1, 1), (-1, 1, 1)])])
    app = make_app(scene)
    for time, seen in ((0, [False, True]), (1, [False, False]), (2, [True, False])):
        flip.seek(time)
        spots = [app.project((x, 0, 0)) for x in (-1, 1)]
        assert [app.pick(*at) is not None for at in spots] == seen
        assert [app.snapshot()[int(y), int(x), 0] == 255 for x, y in spots] == seen


def test_the_gpu_lights_a_pose_as_it_does_the_same_pose_worked_out_on_the_cpu(make_app):
    scene, ball, rng = pf.Scene(), pf.sphere(1), np.random.default_rng(0)
    joints = [scene.add(pf.Node()) for _ in range(6)]
    weights = np.exp(ball.positions @ rng.normal(size=(3, 6)))
    skin = pf.Skin(joints, np.tile(range(6), (len(weights), 1)), weights)
    offsets = [ball.positions[:, ::-1] * 0.3]
    mesh = scene.add(pf.DeformedMesh(ball, None, skin, offsets, offsets, morph_weights=[-0.8]))
    for joint in joints:
        joint.rotation, joint.scale = pf.axis_angle(rng.normal(size=3), 0.8), rng.uniform(0.6, 1.6, 3)
    app = make_app(scene)
    skinned = app.snapshot().astype(int)
    scene.add(pf.Mesh(mesh.posed_geometry()))
    mesh.visible = False
    assert skinned[..., 0].max() > 200
    assert (np.abs(app.snapshot() - skinned) > 3).mean() < 1e-3


@pytest.mark.parametrize("seed", range(3))
def test_the_pick_agrees_with_the_picture_in_random_poses(make_app, seed):
    rng, scene = np.random.default_rng(seed), pf.Scene(background="black")
    colors = {None: (0, 0, 0)}
    for color in ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (1, 0, 1)):
        model = scene.add(limb(color, int(rng.integers(4, 60)), translation=rng.uniform(-1, 1, 3)))
        colors[model.find("skin")] = tuple(255 * part for part in color)
    app, hits = make_app(scene, size=(160, 120)), 0
    for _ in range(3):
        for model in scene.children[1:]:
            model.animations[rng.integers(2)].seek(rng.uniform())
            model.find("skin").morph_weights = [rng.uniform(-3, 3)]
            model.find("upper").rotation, model.find("upper").scale = rng.normal(size=4), rng.uniform(0.7, 1.5, 3)
        picture = app.snapshot()[..., :3]
        for x, y in rng.integers((20, 10), (140, 110), (120, 2)).tolist():
            if (picture[y - 1 : y + 2, x - 1 : x + 2] == picture[y, x]).all():
                hit = app.pick(x + 0.5, y + 0.5)
                assert colors[hit and hit.node] == tuple(picture[y, x]), (x, y)
                if hit:
                    hits += 1
                    assert app.project(hit.point) == pytest.approx((x + 0.5, y + 0.5), abs=0.05)
                    low, high = np.array(hit.node.bounds)
                    assert np.clip(hit.point, low, high) == pytest.approx(hit.point, abs=1e-9)
    assert hits > 15


def test_a_log_of_touches_replays_to_the_same_joints(make_app, tmp_path):
    def start():
        scene = pf.Scene(pf.PerspectiveCamera(translation=(1, 0, 4)))
        app, model = make_app(scene), scene.add(limb())
        app.play(model.animations[0], loop=True)
        model.on("click").take(1).subscribe(lambda _: app.play(model.animations[1], loop=True, fade=0.3))
        return app, model, collect(model.on("pointer_down").map(lambda e: (e.hit.joint.name, e.hit.point)))

    app, model, touched = start()
    with app.record(tmp_path / "log.jsonl"):
        for number, dt in enumerate(np.random.default_rng(0).uniform(0.01, 0.2, 10)):
            at = app.project(model.find(("upper", "lower")[number % 2]).local_to_world((0.6, 0, 0)))
            for phase in ("down", "up"):
                app.input.push(pf.PointerInput(phase, *at, device="touch"))
                app.step(dt)
    again, twin, replayed = start()
    again.replay(tmp_path / "log.jsonl", check=True)
    assert [name for name, _ in touched] == ["upper", "lower"] * 5
    assert (replayed, angle(twin)) == (touched, angle(model))
