"""A MatrixCamera sees what plain arithmetic on its matrices says, and so do the picture, picks and gestures."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.app.app import engine_of
from pickframe.scene.nodes.matrix_camera import reverses_depth
from pickframe.scene.systems.markers import HostLayers
from pickframe.testing import Driver
from support.matrices import BACK, FLAT, KINDS, REVERSE, SHEAR, SIZE, TURNED, WIDE, Kind, moved, scaled
from support.raycast import RayCaster
from support.stage import collect, play

each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)


@pytest.fixture
def show(make_app):
    """`show(kind, *nodes)` gives an app in which that kind of camera sees these nodes."""

    def make(kind, *nodes):
        scene = pf.Scene(kind.camera(), background="black")
        content = scene.add(pf.Node(matrix=kind.content))
        for node in nodes:
            content.add(node)
        return make_app(scene, size=SIZE)

    return make


def placed(kind, point):
    return (kind.content @ (*point, 1))[:3]


def unlit(color):
    return pf.Material(color=color, unlit=True)


@each_kind
def test_projections_rays_and_depths_are_those_of_the_matrices(show, kind):
    app = show(kind)
    viewpoint = app.views[0].current_viewpoint()
    for point in (placed(kind, each) for each in np.random.default_rng(1).uniform(-2, 2, (20, 3))):
        pixel, (*_, z, w) = kind.pixel(point), kind.clip(point)
        assert app.project(point) == pytest.approx(pixel, abs=1e-5)
        origin, along = map(np.array, app.ray(*pixel))
        assert np.linalg.norm(along) == pytest.approx(1)
        assert np.linalg.inv(kind.content)[:3, :3] @ (origin + along * ((point - origin) @ along) - point) == (
            pytest.approx((0, 0, 0), abs=1e-6)
        )
        *_, our_z, our_w = viewpoint.clip_matrix() @ (*(point - viewpoint.eye), 1)
        assert our_z / our_w == pytest.approx(z / w if kind.reversed_depth else 1 - z / w, abs=1e-6)


@pytest.mark.gpu
@each_kind
def test_meshes_are_seen_and_hit_on_their_outward_faces_where_a_ray_meets_them(show, kind):
    rng, colors = np.random.default_rng(2), ("red", "lime", "blue")
    boxes = [
        pf.Mesh(pf.box(2, 2, 2), unlit(color), translation=(x, 0, 0), rotation=pf.axis_angle(rng.normal(size=3), 1))
        for x, color in zip((-1.3, 0, 1.3), colors, strict=True)
    ]
    boxes[1].scale = (-1, 1, 1)  # mirrored in its own right
    app = show(kind, *boxes)
    caster, picture, hits = RayCaster(app.scene), app.snapshot(), 0

    def cast(x, y):
        origin, along = map(np.array, app.ray(x, y))
        return caster.cast(origin + along * min(app.scene.camera.near, 0), along)

    for column, line in rng.integers((30, 25), (130, 95), (25, 2)).tolist():
        met, *around = (cast(column + x, line + y) for x, y in ((0.5, 0.5), (0, 0), (1, 0), (0, 1), (1, 1)))
        if len({each and (each.node, each.primitive) for each in (met, *around)}) > 1:
            continue  # an edge crosses the pixel
        hit = app.pick(column + 0.5, line + 0.5)
        assert (hit and (hit.node, hit.primitive)) == (met and (met.node, met.primitive))
        assert picture[line, column, :3].tolist() == [255 * bool(met and met.node is box) for box in boxes]
        if met:
            hits += 1
            assert kind.pixel(hit.point) == pytest.approx((column + 0.5, line + 0.5), abs=1e-3)
            assert hit.normal == pytest.approx(met.face_normal, abs=1e-5)
    assert hits >= 8


@pytest.mark.gpu
@each_kind
def test_points_and_lines_are_drawn_hit_and_lassoed_where_the_matrices_put_them(show, kind):
    spots, ends = np.array(((-1.5, 1, 0), (0, 1.2, 0.5), (1.5, 1, -0.5))), np.array(((-1.5, -1, 0), (1.5, -1.4, 0.5)))
    dots, line = pf.Points(spots, material=unlit("red"), size=7), pf.Lines(ends, material=unlit("lime"), width=5)
    cube = pf.Mesh(pf.box(0.6, 0.6, 0.6))
    app = show(kind, dots, line, cube)
    picture = app.snapshot()
    for node, instance, spot in (*((dots, *each) for each in enumerate(spots)), (line, 0, ends.mean(axis=0))):
        x, y = kind.pixel(placed(kind, spot))
        hit = app.pick(x, y)
        assert (hit.node, hit.instance) == (node, instance)
        assert hit.local_point == pytest.approx(spot, abs=0.1)
        assert picture[int(y), int(x), :2].tolist() == [255 * (node is dots), 255 * (node is line)]
    square = np.array(((-5, -5), (5, -5), (5, 5), (-5, 5)))
    for through in False, True:
        chosen = app.select(square + kind.pixel(placed(kind, spots[2])), through)
        assert {node: indices.tolist() for node, indices in chosen.items()} == {dots: [2]}
        assert app.select(square + kind.pixel(placed(kind, (0, 0, 0))), through) == {cube: None}


@pytest.mark.gpu
@pytest.mark.parametrize("light", [False, True], ids=["headlight", "lamp"])
@pytest.mark.parametrize("material", [{}, {"double_sided": True}, {"color": (1, 1, 1, 0.5)}], ids=str)
def test_a_mirrored_picture_is_lit_as_the_plain_one_is(show, material, light):
    def picture(projection):
        ball = pf.Mesh(pf.sphere(1.5), pf.Material(**material), translation=(0.7, 0.5, 0))
        lamps = [pf.DirectionalLight(rotation=pf.axis_angle((1, 1, 0), 0.6))] * light
        return show(Kind(TURNED, projection), ball, *lamps).snapshot()[..., 0].astype(int)

    plain, flipped = picture(WIDE), picture(scaled(1, -1, 1) @ WIDE)
    assert np.count_nonzero(plain > 100) > 1000
    assert np.count_nonzero(np.abs(flipped[::-1] - plain) > 3) < 300, "only the outline may differ"


@pytest.mark.gpu
def test_a_side_that_only_an_oblique_view_shows_is_lit_from_outside(show):
    corners = ((0, -1, 1), (0, -1, -1), (0, 1, 0))  # faces +X, and has no normals
    wall = pf.Mesh(pf.Geometry(corners), rotation=pf.axis_angle((0, 1, 0), np.pi - 0.1))
    lamp = pf.DirectionalLight(rotation=pf.axis_angle((0, 1, 0), -np.pi / 2))
    app = show(KINDS["oblique"], wall, lamp)
    assert app.pick(80, 60).node is wall
    assert app.snapshot()[60, 80, 0] > 200


@each_kind
def test_a_manipulator_and_a_plane_sensor_keep_the_grabbed_point_under_the_pointer(make_app, kind):
    # The node itself is stretched, as a plot's data is, so that its parent's frame does not undo the camera's.
    scene = pf.Scene(kind.camera())
    holder = scene.add(pf.Node())
    card = holder.add(pf.Mesh(pf.plane(2, 2), matrix=kind.content))
    app, start, end = make_app(scene, size=SIZE), np.add(kind.pixel(placed(kind, (0, 0, 0))), 3), (110, 35)
    sensor, home = holder.attach(pf.PlaneSensor()), card.translation
    sensor.translation_changed.subscribe(lambda shift: setattr(card, "translation", np.add(home, shift)))
    for behavior in None, pf.Manipulator(), pf.Manipulator(plane=(0, 0, 1)):
        if behavior:
            sensor.enabled, card.translation = False, home
            card.attach(behavior)
        grabbed = app.pick(*start).local_point
        Driver(app).drag(start, end, steps=2)
        assert kind.pixel(card.local_to_world(grabbed)) == pytest.approx(end, abs=0.01)
        if behavior:
            card.detach(behavior)


@pytest.mark.parametrize("name", ["unequal perspective", "tall flipped plot", "negative near"])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_slider_follows_the_pointer_along_its_rail(make_app, name, axis):
    kind, scene = KINDS[name], pf.Scene(KINDS[name].camera())
    scene.add(holder := pf.Node()).add(pf.Mesh(pf.plane(2, 2), matrix=kind.content))
    shifts = collect(holder.attach(pf.PlaneSensor(max_position=-np.eye(2)[axis])).translation_changed)
    start, end = (kind.pixel(placed(kind, point)) for point in ((0.3, 0.3, 0), (1.5, 1.5, 0)))
    Driver(make_app(scene, size=SIZE)).drag(start, end, steps=2)
    assert shifts[-1][axis] == pytest.approx(1.2 * kind.content[axis, axis], rel=0.02)


@pytest.mark.parametrize("name", ["orthographic", "flipped projection", "left-handed", "negative near"])
def test_a_dial_and_a_trackball_keep_the_grabbed_point_under_the_pointer(show, name):
    kind = KINDS[name]
    for sensor in pf.CylinderSensor(axis_rotation=pf.axis_angle((1, 0, 0), np.pi / 2), disk_angle=2), pf.SphereSensor():
        ball = (holder := pf.Node()).add(pf.Mesh(pf.sphere(1.5)))
        holder.attach(sensor).rotation_changed.subscribe(lambda turn, ball=ball: setattr(ball, "rotation", turn))
        app, start = show(kind, holder), kind.pixel((0.6, 0, 1.37))
        grabbed = app.pick(*start).local_point
        end = kind.pixel(pf.Node(rotation=pf.axis_angle((0, 0, 1), 1)).local_to_world(grabbed))
        Driver(app).drag(start, end, steps=2)
        assert kind.pixel(ball.local_to_world(grabbed)) == pytest.approx(end, abs=0.5)


@pytest.mark.parametrize("name", ["long plot", "tall flipped plot", "low plot"])
@pytest.mark.parametrize("rotation", [0.1, 1.5])
def test_a_pinch_in_a_plot_scales_by_the_fingers_spread_and_shears_nothing(make_app, name, rotation):
    kind, scene = KINDS[name], pf.Scene(KINDS[name].camera())
    scene.add(holder := pf.Node()).add(pf.Mesh(pf.plane(3, 3), matrix=kind.content))
    holder.attach(pf.Manipulator())
    Driver(make_app(scene, size=SIZE)).pinch(holder, 1.5, rotation, steps=3)
    assert (*holder.scale, *holder.rotation) == pytest.approx((1.5, 1.5, 1.5, 0, 0, 0, 1))


@pytest.mark.parametrize("flip", [1, -1])
def test_a_pinch_and_the_wheel_turn_a_node_the_same_way_on_the_screen_under_a_flip(show, flip):
    kind, card = Kind(BACK @ scaled(1, flip, 1), FLAT), pf.Mesh(pf.plane(3, 3))
    card.attach(pf.Manipulator())
    driver = Driver(show(kind, card))

    def arm():
        return complex(*kind.pixel(card.local_to_world((1, 0, 0)))) - complex(*kind.pixel(card.translation))

    driver.pinch(card, 1.5, 0.5, steps=3)
    assert arm() == pytest.approx(25 * 1.5 * np.exp(0.5j))
    driver.wheel(card, modifiers="shift")
    assert 0.5 < np.angle(arm()) < 1


@pytest.mark.parametrize("name", ["off-centre perspective", "flipped projection", "left-handed", "sheared"])
def test_a_billboard_faces_the_camera_upright(show, name):
    sign = (board := pf.Billboard(mode="rigid_face_camera")).add(pf.Mesh(pf.plane()))
    app = show(kind := KINDS[name], board)
    middle, top = (np.array(kind.pixel(sign.local_to_world((0, y, 0)))) for y in (0, 0.5))
    assert app.pick(*middle).node is sign
    assert (top - middle) / np.linalg.norm(top - middle) == pytest.approx((0, -1), abs=1e-9)


@pytest.mark.parametrize("controls", [pf.OrbitControls, pf.PanZoomControls])
def test_camera_controls_say_to_move_the_hosts_camera_instead(make_app, controls):
    advice, scene = "cannot move <MatrixCamera>.*host's camera from drag events", pf.Scene()
    scene.attach(controls())
    scene.camera = pf.MatrixCamera(BACK, WIDE)
    with pytest.raises(TypeError, match=advice):
        scene.attach(controls())
    app = make_app(scene)
    play(app, "down", (100, 100))
    with pytest.raises(TypeError, match=advice):
        play(app, "move", (130, 100))
    play(app, "move up", (160, 100))  # a drag says it once
    app.input.push(pf.WheelInput(100, 100, dy=100))
    with pytest.raises(TypeError, match=advice):
        app.step()


def test_matrices_read_back_as_set_and_the_node_follows_the_inverse_view():
    view, camera = (TURNED @ SHEAR @ scaled(1, -3, 1)).astype("f4"), pf.MatrixCamera()
    child, given = camera.add(pf.Node(translation=(1, 2, 3))), view.copy()
    camera.view, camera.projection = given, WIDE.tolist()
    given[:] = 0
    for each in camera, camera.clone():
        assert (each.view.tolist(), each.projection.tolist()) == (view.tolist(), WIDE.tolist())
        assert (each.view.dtype, each.view.flags.writeable, each.projection.flags.writeable) == (float, False, False)
    assert view @ child.world_matrix[:, 3] == pytest.approx((1, 2, 3, 1))
    camera.view = TURNED
    assert (camera.near, camera.far) == pytest.approx((0.5, 50))


def test_only_a_new_matrix_asks_for_a_frame(show):
    app = show(KINDS["perspective"], pf.Mesh(pf.box()))
    camera, engine = app.scene.camera, engine_of(app)
    app.step()
    camera.view, camera.projection = TURNED.copy(), WIDE.tolist()
    assert engine.time_to_next_frame(0) is None
    camera.projection = moved(0.5, 0, 0) @ WIDE
    assert engine.time_to_next_frame(0) is not None
    assert (app.pick(80, 60), app.pick(120, 60) is None) == (None, False)


class Layer(pf.Node):
    """Tells its tree that a host draws it, as a HostLayer does."""

    _member_of, reversed_depth = (HostLayers,), True


def test_an_orthographic_depth_runs_as_the_camera_or_else_a_layer_says(show):
    app = show(Kind(BACK, REVERSE @ FLAT), pf.Mesh(pf.box()))
    camera = app.scene.camera

    def seen():
        return reverses_depth(camera), round(app.pick(80, 60).point[2], 6)

    camera.reversed_depth = None
    assert seen() == (False, -0.5)
    layer = app.scene.add(Layer())
    assert seen() == (True, 0.5)
    camera.reversed_depth = False
    assert seen() == (False, -0.5)
    camera.projection = REVERSE @ WIDE
    assert seen() == (True, 0.5), "a perspective matrix speaks for itself"
    camera.projection, camera.reversed_depth = REVERSE @ FLAT, None
    app.scene.remove(layer)
    assert (seen(), reverses_depth(pf.PerspectiveCamera())) == ((False, -0.5), None)


def changed(matrix, row, values):
    matrix = matrix.copy()
    matrix[row] = values
    return matrix


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("view", np.eye(3), r"view must have shape \(4, 4\)"),
        ("view", "near", "view must be an array of numbers"),
        ("view", [[1, 2], [3]], "view must be an array of numbers"),
        ("projection", changed(WIDE, 0, np.nan), "projection must be finite"),
        ("view", TURNED.T, "view is not affine.*transpose"),
        ("view", scaled(1, 0, 1), "view is singular"),
        ("view", scaled(1e9, 1, 1e3) @ changed(TURNED, 2, TURNED[0] / 3 + TURNED[1]), "view is singular"),
        ("projection", np.zeros((4, 4)), "projection is singular"),
        ("projection", changed(FLAT, 2, (0, 0, 0, 0.5)), "projection is singular"),
        ("projection", changed(FLAT, 3, 0), "projection is singular"),
        ("projection", changed(WIDE, 1, WIDE[0]), "projection is singular"),
        ("projection", changed(WIDE, 2, WIDE[3]), "projection is singular"),
        ("projection", changed(WIDE, 2, (0.2, 0, -1, -0.5)), "oblique near plane"),
        ("projection", WIDE.T, "transpose it"),
        ("projection", scaled(1, 1, 0.5) @ WIDE, "depths that run from 0 to 1"),
    ],
)
def test_a_bad_matrix_is_refused_and_changes_nothing(field, value, cause):
    camera = pf.MatrixCamera(BACK, WIDE)
    with pytest.raises(ValueError, match=cause):
        setattr(camera, field, value)
    assert (camera.view.tolist(), camera.projection.tolist()) == (BACK.tolist(), WIDE.tolist())
    assert camera.translation == (0, 0, 6)


def test_nothing_but_its_matrices_moves_it():
    camera = pf.MatrixCamera(BACK, WIDE)
    fields = {"translation": (1, 0, 0), "rotation": (0, 1, 0, 0), "scale": 2, "center": (1, 0, 0), "matrix": TURNED}
    fields |= {"scale_orientation": (0, 1, 0, 0), "near": 1, "far": 9, "min_aspect": 1}
    calls = [lambda item=item: setattr(camera, *item) for item in fields.items()]
    calls += lambda: camera.frame(pf.Node()), lambda: camera.look_at((1, 1, 1)), lambda: pf.MatrixCamera(scale=2)
    for call in calls:
        with pytest.raises(TypeError, match="Set its view or projection"):
            call()
    assert (camera.matrix.tolist(), camera.far, camera.min_aspect) == (moved(0, 0, 6).tolist(), pytest.approx(50), None)
