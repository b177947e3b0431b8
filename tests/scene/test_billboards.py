import numpy as np
import pytest

import pickframe as pf
from support import raycast
from support.clutter import pixel_centres, random_rotation, random_transform

EXAMPLES = {
    "rigid_face_camera": ((0.8248, 0.3417, -0.4506), (0.2593, 0.4794, 0.8384)),
    "always_face_camera": ((0.9634, -0.0676, -0.2593), (0.2593, 0.4794, 0.8384)),
    "rotate_about_up": ((0.9553, 0, -0.2955), (0.2955, 0, 0.9553)),
    "always_face_center": ((0.8946, -0.1406, -0.4243), (0.4243, 0.5657, 0.7071)),
    "rigid_face_center": ((0.7454, 0.2253, -0.6274), (0.4243, 0.5657, 0.7071)),
}
MODES = list(EXAMPLES)
X, Y, Z = np.eye(3)
TRANSFORM = ("translation", "rotation", "scale", "scale_orientation", "center")
every_mode = pytest.mark.parametrize("mode", MODES)


def unit(vector):
    return vector / np.linalg.norm(vector)


def near(value):
    return pytest.approx(np.asarray(value), abs=1e-6)


def move_camera(camera, rng):
    camera.translation = 9 * unit(rng.normal(size=3))
    camera.look_at((0, 0, 0), up=rng.normal(size=3))


def sign(rng):
    """A billboard with a square of its own colour."""
    board = pf.Billboard(str(rng.choice(MODES)), **random_transform(rng))
    board.add(pf.Mesh(pf.plane(1.2, 0.8), pf.Material(color=rng.uniform(0.2, 1, 3), unlit=True)))
    return board


def groups(scene):
    return [node for node in scene.walk() if not isinstance(node, pf.Mesh | pf.PerspectiveCamera)]


def signs(rng):
    """Billboards in each other and in mirrored, uneven transforms."""
    scene = pf.Scene(background="black")
    move_camera(scene.camera, rng)
    for number in range(12):
        rng.choice(groups(scene)).add(sign(rng) if number % 3 else pf.Node(**random_transform(rng)))
    return scene


def fields(node):
    return {name: getattr(node, name) for name in TRANSFORM}


def rebuilt(scene, camera=None):
    """A new scene like one whose cameras are children of the root."""
    twins = {scene: pf.Scene(pf.PerspectiveCamera(**fields(camera or scene.camera)), background="black")}
    for node in list(scene.walk())[1:]:
        if isinstance(node, pf.Mesh):
            twin = pf.Mesh(node.geometry, node.material, **fields(node))
        else:
            twin = (
                pf.Billboard(node.mode, **fields(node)) if isinstance(node, pf.Billboard) else pf.Node(**fields(node))
            )
        twins[node] = twins[node.parent].add(twin)
    return twins[scene]


def baked(scene):
    """A scene without billboards, whose triangles are where `world_matrix` says."""
    flat = pf.Scene(pf.PerspectiveCamera(**fields(scene.camera)), background="black")
    for mesh in scene.walk():
        if isinstance(mesh, pf.Mesh):
            corners = raycast.corners(mesh.geometry)[:, :: int(np.sign(np.linalg.det(mesh.world_matrix)))]
            flat.add(pf.Mesh(pf.Geometry(mesh.local_to_world(mesh.geometry.positions), corners), mesh.material))
    return flat


def differing(a, b):
    """How many pixels differ clearly; rounding may move a few along an edge."""
    return (np.abs(a.astype(int) - b).max(axis=2) > 70).sum()


@every_mode
def test_each_mode_gives_its_worked_example_and_leaves_rotation_alone(mode):
    scene = pf.Scene()
    yaw = scene.add(pf.Node(translation=(3, 4, 5), rotation=pf.axis_angle(Y, 0.3)))
    pitch = yaw.add(pf.Node(rotation=pf.axis_angle(X, -0.5)))
    scene.camera = pitch.add(pf.PerspectiveCamera(rotation=pf.axis_angle(Z, 0.4)))
    board = scene.add(pf.Billboard(mode))
    assert pytest.approx(np.array(EXAMPLES[mode]), abs=1e-4) == board.world_matrix[:3, [0, 2]].T
    assert board.rotation == (0, 0, 0, 1)


def test_the_default_mode_is_rigid_face_camera_and_an_unknown_one_is_refused():
    board = pf.Billboard()
    with pytest.raises(ValueError, match="mode"):
        board.mode = "sideways"
    assert board.mode == "rigid_face_camera"


@every_mode
@pytest.mark.parametrize("parent_kind", ["rigid", "mirrored and uneven", "billboard"])
def test_each_mode_keeps_its_rule_under_random_cameras_and_parents(mode, parent_kind):
    rng = np.random.default_rng(1)
    for _ in range(15):
        scene = pf.Scene(pf.PerspectiveCamera(translation=rng.normal(size=3) * 5, rotation=random_rotation(rng)))
        if parent_kind == "billboard":
            parent = sign(rng)
        else:
            parent = pf.Node(**{"rotation": random_rotation(rng)} if parent_kind == "rigid" else random_transform(rng))
        board = pf.Billboard(mode, translation=rng.normal(size=3), rotation=random_rotation(rng))
        local = raycast.world_matrix(board)
        before = scene.add(parent).world_matrix @ local
        turn = np.linalg.solve(before, parent.add(board).world_matrix)
        cx, cy, cz, eye = np.linalg.solve(before, raycast.world_matrix(scene.camera))[:3].T
        x, y, z, shift = turn[:3].T
        assert shift == near((0, 0, 0))
        assert np.linalg.det(turn) > 0
        assert z == near(unit(eye if mode.endswith("center") else cz * (1, 0, 1) if mode.endswith("up") else cz))
        if mode == "rigid_face_camera":
            assert y == near(unit(cy))
            assert x == near(unit(cx) * np.sign(np.linalg.det(before)))
            continue
        assert turn.T @ turn == near(np.eye(4))
        if mode == "rigid_face_center":
            assert x == near(unit(np.cross(cy, eye)))
        else:  # the shortest turn keeps the axis that is square to both ends
            axis = Y if mode == "rotate_about_up" else np.cross(Z, z)
            assert turn[:3, :3] @ axis == near(axis)


@every_mode
def test_outside_a_scene_a_billboard_does_not_turn(mode):
    board = pf.Node().add(pf.Billboard(mode, **random_transform(np.random.default_rng(2))))
    assert board.world_matrix == near(raycast.world_matrix(board))


@every_mode
@pytest.mark.parametrize("eye", [(0, 0, 0), (0, 5, 0), (0, 0, -5)])
@pytest.mark.parametrize("scale", [1, 0, (1, 0, 1)])
def test_a_degenerate_billboard_is_finite_and_forgets_earlier_cameras(mode, eye, scale):
    scene = pf.Scene(pf.PerspectiveCamera(translation=eye))
    scene.camera.look_at((0, 0, 0))
    board, pose = scene.add(pf.Billboard(mode, scale=scale)), fields(scene.camera)
    board.add(pf.Mesh(pf.box(1, 1, 1)))
    first, bounds = board.world_matrix, board.bounds
    move_camera(scene.camera, np.random.default_rng(3))
    scene.pick_ray((0, 0, 9), -Z)
    scene.camera.translation, scene.camera.rotation = pose["translation"], pose["rotation"]
    assert np.isfinite(first).all()
    assert board.world_matrix == near(first)
    assert board.bounds == bounds or board.bounds == near(bounds)


@pytest.mark.parametrize(
    ("mode", "eye"),
    [("always_face_center", (0, 0, 0)), ("rigid_face_center", (0, 0, 0)), ("rotate_about_up", (0, 5, 0))],
)
def test_where_the_turn_is_undefined_there_is_none(mode, eye):
    scene = pf.Scene(pf.PerspectiveCamera(translation=eye, rotation=pf.axis_angle(X, -np.pi / 2)))
    assert scene.add(pf.Billboard(mode)).world_matrix == near(np.eye(4))


@pytest.mark.parametrize("seed", range(3))
def test_billboards_are_picked_exactly_where_they_are_drawn(make_app, seed):
    rng = np.random.default_rng(seed)
    scene = signs(rng)
    app = make_app(scene)
    picture, hits = app.snapshot()[..., :3].astype(int), 0
    for x, y in pixel_centres(rng, 150):
        around = picture[int(y) - 1 : int(y) + 2, int(x) - 1 : int(x) + 2]
        if (around == around[1, 1]).all():
            hit, cast = app.pick(x, y), scene.pick_ray(*app.ray(x, y))
            assert (hit and hit.node) is (cast and cast.node)
            assert around[1, 1] == pytest.approx(
                np.multiply(hit.node.material.color[:3] if hit else [0] * 3, 255), abs=2
            )
            if hit:
                hits += 1
                assert hit.node.world_to_local(hit.point) == pytest.approx((*cast.local_point[:2], 0), abs=1e-3)
    assert hits > 5


@pytest.mark.parametrize("seed", range(4))
def test_edits_between_frames_give_the_picture_of_a_new_scene_and_of_world_matrix(make_app, seed):
    rng = np.random.default_rng(seed)
    scene = signs(rng)
    app = make_app(scene, size=(120, 90))
    app.step()
    for edit in rng.permutation(["camera", "move", "mode", "add", "add mesh", "remove", "reparent", "move mesh"] * 2):
        node = rng.choice(groups(scene)[1:])
        if edit == "camera":
            move_camera(scene.camera, rng)
        elif edit == "move":
            node.translation, node.rotation = rng.uniform(-1, 1, 3), random_rotation(rng)
        elif edit == "mode":
            rng.choice([n for n in scene.walk() if isinstance(n, pf.Billboard)]).mode = str(rng.choice(MODES))
        elif edit == "add":
            node.add(sign(rng))
        elif edit == "add mesh":
            node.add(pf.Mesh(pf.box(0.5, 0.5, 0.5), pf.Material(unlit=True), **random_transform(rng)))
        elif edit == "move mesh":
            rng.choice([n for n in scene.walk() if isinstance(n, pf.Mesh)]).translation = rng.uniform(-1, 1, 3)
        elif edit == "remove":
            last = groups(scene)[-1]
            last.parent.remove(last)
        else:
            rng.choice([other for other in groups(scene) if other not in set(node.walk())]).add(node)
        app.step()
        picture = app.snapshot()
        assert picture[..., :3].any()
        for twin in (rebuilt(scene), baked(scene)):
            with make_app(twin, size=(120, 90)) as other:
                assert differing(picture, other.snapshot()) <= 2, edit


@every_mode
def test_a_billboard_that_carries_the_camera_stays_put_while_others_turn(make_app, mode):
    scene = pf.Scene(background="black")
    carrier = scene.add(pf.Billboard(mode, rotation=pf.axis_angle(Y, 0.2)))
    held = carrier.add(pf.Mesh(pf.plane(1, 1), translation=(0, 1, 0)))
    other = scene.add(pf.Billboard("always_face_center")).add(pf.Mesh(pf.plane(0.5, 0.5)))
    app = make_app(scene)
    app.step()
    camera = carrier.add(scene.camera)
    for eye in ((3, 0, 4), (-3, 1, 4)):
        camera.translation = eye
        camera.look_at((0, 0, 0))
        app.step()
        assert held.world_matrix == near(raycast.world_matrix(held))
        assert app.pick(*app.project((0, 1, 0))).normal == near((np.sin(0.2), 0, np.cos(0.2)))
        hit = app.pick(160, 120)
        assert hit.node is other
        assert hit.normal == near(unit(raycast.world_matrix(camera)[:3, 3]))
    scene.add(camera)
    assert app.pick(*app.project((0, 1, 0))).normal == near(held.world_matrix[:3, 2])
    assert held.world_matrix != near(raycast.world_matrix(held))


def test_each_view_draws_billboards_turned_to_its_own_camera(make_app):
    rng = np.random.default_rng(5)
    scene, second = signs(rng), pf.PerspectiveCamera()
    app = make_app(scene, size=(240, 90))
    app.views[0].rect = (0, 0, 120, 90)
    app.add_view(scene, second, rect=(120, 0, 120, 90))
    for moved in (second, scene.camera, second):
        move_camera(moved, rng)
        app.step()
        scene.pick_ray((0, 0, 9), -Z)
        for half, camera in zip(np.hsplit(app.snapshot(), 2), (scene.camera, second), strict=True):
            assert half[..., :3].any()
            assert differing(half, make_app(rebuilt(scene, camera), size=(120, 90)).snapshot()) <= 2


def test_two_fingers_in_one_frame_each_hit_the_billboard_as_their_view_shows_it(make_app):
    scene = pf.Scene()
    square = scene.add(pf.Billboard()).add(pf.Mesh(pf.plane(1, 1)))
    side = pf.PerspectiveCamera(translation=(5, 0, 0), rotation=pf.axis_angle(Y, np.pi / 2))
    app = make_app(scene)
    view = app.add_view(scene, side, rect=(220, 0, 100, 100))
    hits = []
    square.on("pointer_down").subscribe(lambda event: hits.append(event.hit))
    for finger, position in enumerate((app.project((0.3, 0, 0)), view.project((0, 0, -0.3)))):
        app.input.push(pf.PointerInput("down", *position, pointer=finger, device="touch"))
    app.step()
    assert np.array([hit.normal for hit in hits]) == near((Z, X))
    assert [hit.local_point[0] for hit in hits] == pytest.approx([0.3, 0.3], abs=0.03)
    assert square.world_matrix == near(np.eye(4))
    assert scene.pick_ray((0.3, 0, 5), -Z).normal == near(Z)
