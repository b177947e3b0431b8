import cmath
import math

import numpy as np
import pytest

import pickframe as pf
from support.fingers import drag, pose, seen, touch, wheel
from support.stage import card, collect, flat_scene, group, picked, play

MIDDLE = (160, 120)
PARENTS = {"plain": (1, 1, 1), "mirrored": (-1, 1, 1), "uneven": (1.5, 0.7, 1.1), "both": (0.8, -1.4, 1.2)}


@pytest.fixture
def photo():
    return card("photo", MIDDLE, size=120)


@pytest.fixture
def app(make_app, photo):
    return make_app(flat_scene(photo))


def solid_scene(rng, perspective, parent_scale):
    def turn():
        return pf.axis_angle(rng.normal(size=3), rng.uniform(0, 6))

    scene = pf.Scene()
    scene.camera = pf.PerspectiveCamera(fov=60) if perspective else pf.OrthographicCamera(height=6)
    scene.camera.translation = (1, 3, 4.5)
    scene.camera.look_at((0, 0, 0))
    parent = scene.add(pf.Node(rotation=turn(), scale=parent_scale))
    fields = {"rotation": turn(), "scale": rng.uniform(0.8, 1.2, 3), "scale_orientation": turn()}
    return scene, parent.add(pf.Mesh(pf.box(2, 2, 2), center=rng.uniform(-0.3, 0.3, 3), **fields))


@pytest.mark.parametrize("plane", [None, (0, 1, 0), (0.3, -0.2, -1)])
@pytest.mark.parametrize("parent", PARENTS)
@pytest.mark.parametrize("perspective", [True, False])
def test_two_touched_points_stay_within_half_a_pixel_of_the_fingers(make_app, perspective, parent, plane):
    rng = np.random.default_rng([perspective, list(PARENTS).index(parent)])
    scene, solid = solid_scene(rng, perspective, PARENTS[parent])
    solid.attach(pf.Manipulator(plane=plane))
    app, home = make_app(scene), (solid.translation, solid.rotation, solid.scale)
    for _ in range(4):
        solid.translation, solid.rotation, solid.scale = home
        while True:
            places = rng.uniform((110, 70), (210, 170), (2, 2))
            hits = [app.pick(*place) for place in places]
            if all(hits) and math.dist(*places) > 30:
                break
        touch(app, "down", places[0])
        places[0] += (3, -4)  # within the slop, which must not be lost
        touch(app, "move", places[0])
        touch(app, "down", places[1], first=1)
        touch(app, "move", *np.add(places, (15, 0)))  # past the slop, and back
        touch(app, "move", *places)
        for _ in range(5):
            for hit, place in zip(hits, places, strict=True):
                assert math.dist(seen(app, solid, hit.local_point), place) < 0.5
            places = places + rng.uniform(-8, 8, 2) + (places - places.mean(0)) * rng.uniform(-0.05, 0.2)
            places += rng.uniform(-1.5, 1.5, (2, 2))
            touch(app, "move", *places)
        touch(app, "up", *places)


def test_points_far_apart_in_depth_and_near_along_the_plane_stay_under_the_fingers(make_app):
    scene = pf.Scene()
    scene.camera = pf.OrthographicCamera(height=6, translation=(0, 4, 8))
    scene.camera.look_at((0, 0, 0))
    tower = scene.add(pf.Mesh(pf.box(1, 3, 1)))
    tower.attach(pf.Manipulator(plane=(0, 1, 0)))
    app, points = make_app(scene), [(-0.3, 1, 0.5), (0.3, -1, 0.5)]
    places = np.array([seen(app, tower, point) for point in points])
    touch(app, "down", *places)
    touch(app, "move", *np.add(places, (15, 0)))  # past the slop
    places = places.mean(0) + (places - places.mean(0)) * 1.05
    touch(app, "move", *places)
    assert np.array([seen(app, tower, point) for point in points]) == pytest.approx(places, abs=0.5)
    assert tower.scale == pytest.approx((1.05,) * 3, abs=1e-3)


def test_a_twist_that_no_turn_in_the_plane_can_follow_is_smooth_and_can_be_undone(make_app):
    scene = pf.Scene()
    scene.camera = pf.OrthographicCamera(height=6, translation=(0, 4, 8))
    scene.camera.look_at((0, 0, 0))
    tower = scene.add(pf.Mesh(pf.box(1, 3, 1)))
    tower.attach(pf.Manipulator(plane=(0, 1, 0)))
    app = make_app(scene)
    top, foot = seen(app, tower, (0.3, 1, 0.5)), seen(app, tower, (-0.1, -1, 0.5))
    touch(app, "down", top, foot)
    touch(app, "move", np.add(top, (15, 0)), np.add(foot, (15, 0)))  # past the slop
    sizes = []
    for step in [*range(20), *range(20, -1, -1)]:
        touch(app, "move", np.add(top, (step, -step)), foot)
        sizes.append(tower.scale[0])
    assert np.abs(np.diff(sizes)).max() < 0.06
    assert sizes[20] > 1.2
    assert sizes[-1] == pytest.approx(1, abs=0.1)


def test_a_given_plane_keeps_the_height_in_perspective(make_app):
    scene, solid = solid_scene(np.random.default_rng(0), True, PARENTS["both"])
    solid.attach(pf.Manipulator(plane=(0, 1, 0)))
    app = make_app(scene)
    hit = app.pick(*MIDDLE)
    drag(app, MIDDLE, (220, 90))
    assert seen(app, solid, hit.local_point) == pytest.approx((220, 90), abs=0.01)
    assert solid.local_to_world(hit.local_point)[1] == pytest.approx(hit.point[1])


def test_a_thing_behind_an_orthographic_camera_that_sees_it_can_be_dragged(app, photo):
    app.scene.camera.near, photo.translation = -100, (160, -120, 150)
    photo.attach(pf.Manipulator())
    drag(app, MIDDLE, (190, 120))
    assert photo.translation == pytest.approx((190, -120, 150))


def test_a_finger_that_lands_beside_a_thing_keeps_its_offset(app, photo):
    photo.attach(pf.Manipulator())
    drag(app, (226, 120), (256, 120), device="touch")
    assert photo.translation == pytest.approx((190, -120, 0))


def test_rays_parallel_to_the_plane_move_nothing(app, photo):
    photo.attach(pf.Manipulator(plane=(0, 1, 0), inertia=True))
    before, ends = pose(photo), collect(photo.on("drag_end"))
    drag(app, MIDDLE, (200, 100))
    touch(app, "down", (140, 120), (180, 120))
    touch(app, "move", (120, 100), (200, 130))
    touch(app, "up", (120, 100), (200, 130))
    assert (pose(photo), len(ends)) == (before, 2)


def test_a_thing_dragged_over_the_horizon_waits_and_comes_back_under_the_pointer(make_app):
    scene = pf.Scene()
    scene.camera = pf.PerspectiveCamera(translation=(0, 2, 8))
    puck = scene.add(pf.Mesh(pf.box()))
    puck.attach(pf.Manipulator(plane=(0, 1, 0)))
    app = make_app(scene)
    start = seen(app, puck)
    drag(app, start, (160, 120), release=False)
    play(app, "move", (160, 20))
    assert np.isfinite(pose(puck)).all()
    play(app, "move up", start)
    assert puck.translation == pytest.approx((0, 0, 0), abs=1e-6)


def test_scale_limits_hold_and_the_fingers_take_up_where_they_left_off(app, photo):
    photo.attach(pf.Manipulator(min_scale=0.5, max_scale=2))
    touch(app, "down", (140, 120), (180, 120))
    for gap, scale in [(100, 2), (30, 1.5), (5, 0.5), (20, 1)]:
        touch(app, "move", (160 - gap, 120), (160 + gap, 120))
        assert (*photo.translation, photo.scale[0]) == pytest.approx((160, -120, 0, scale))
    for dy, scale in [(-1e9, 2), (1e9, 0.5)]:
        wheel(app, MIDDLE, dy=dy)
        assert photo.scale[0] == pytest.approx(scale)


def test_bounds_hold_a_drag_and_a_throw(app, photo):
    photo.attach(pf.Manipulator(bounds=((100, -130, 0), (200, -100, 0)), inertia=True))
    drag(app, MIDDLE, (190, 180))
    app.step(2)
    assert photo.translation == pytest.approx((200, -130, 0))


def test_a_node_that_starts_outside_its_limits_does_not_jump(app, photo):
    photo.attach(pf.Manipulator(bounds=((0, -200, 0), (50, 0, 0)), max_scale=0.5))
    wheel(app, MIDDLE, dy=-100)
    drag(app, MIDDLE, (150, 120))
    assert (*photo.translation, photo.scale[0]) == pytest.approx((150, -120, 0, 1))


@pytest.mark.parametrize("power", ["translate", "rotate", "scale"])
def test_each_power_can_be_withheld(app, photo, power):
    photo.attach(pf.Manipulator(**{power: False}))
    touch(app, "down", (140, 120), (180, 120))
    touch(app, "move", (170, 80), (170, 160))
    assert photo.translation == pytest.approx((160 if power == "translate" else 170, -120, 0))
    assert photo.rotation == pytest.approx(pf.axis_angle((0, 0, -1), 0 if power == "rotate" else math.pi / 2))
    assert photo.scale[0] == pytest.approx(1 if power == "scale" else 2)


@pytest.mark.parametrize("dt", [1 / 120, 1 / 30])
def test_a_thrown_thing_slides_a_quarter_of_a_seconds_way_and_stops(app, photo, dt):
    photo.attach(pf.Manipulator(inertia=True))
    drag(app, MIDDLE, (180, 120))  # 300 px a second
    for _ in range(round(1.2 / dt)):
        app.update(dt)
    rest = photo.translation
    assert rest == pytest.approx((180 + (300 - 10) / 4, -120, 0))  # it is at rest below 10 px a second
    app.update(1)
    assert photo.translation == rest


@pytest.mark.parametrize("seconds", [0, 0.2])
@pytest.mark.parametrize("frames_later", [None, 3])
@pytest.mark.parametrize("motion", ["tween", "animation"])
def test_a_thrown_thing_that_the_program_sends_home_stays_there(app, photo, motion, frames_later, seconds):
    finished, home = collect(photo.attach(pf.Manipulator(inertia=True)).finished), photo.translation

    def send_home(_=None):
        if motion == "tween":
            app.tween(photo, seconds, translation=home)
        else:
            app.play(pf.Animation([pf.Track(photo, "translation", [0, seconds], [photo.translation, home])]))

    if frames_later is None:
        photo.on("drag_end").subscribe(send_home)
    drag(app, MIDDLE, (180, 120))
    if frames_later:
        for _ in range(frames_later):
            app.update(1 / 60)
        assert photo.translation[0] > 180
        send_home()
    for _ in range(30):
        app.update(1 / 30)
    assert photo.translation == pytest.approx(home)
    assert len(finished) == 1


def test_a_throw_goes_on_beside_tweens_of_other_fields_and_other_nodes(app, photo):
    photo.attach(pf.Manipulator(inertia=True))
    drag(app, MIDDLE, (180, 120))
    app.tween(photo, 0.2, alpha=0.5)
    app.tween(photo.add(pf.Node()), 0.2, translation=(1, 0, 0))
    for _ in range(40):
        app.update(1 / 30)
    assert (photo.translation[0], photo.alpha) == pytest.approx((180 + (300 - 10) / 4, 0.5))


@pytest.mark.parametrize("how", ["press", "disable", "remove", "no inertia"])
def test_a_slide_is_stopped(app, photo, how):
    mover = photo.attach(pf.Manipulator(inertia=how != "no inertia"))
    drag(app, MIDDLE, (180, 120))
    caught = photo.translation
    if how == "press":
        play(app, "down", (180, 120))
    elif how == "remove":
        app.scene.remove(photo)
    mover.enabled = how != "disable"
    app.step(0.5)
    assert photo.translation == caught


@pytest.mark.parametrize(("raises", "top"), [(True, "under"), (False, "over")])
def test_raise_to_front_raises_at_the_press_and_keeps_the_drag(make_app, raises, top):
    under = card("under", (130, 120), layered=True)
    app = make_app(flat_scene(under, card("over", MIDDLE, layered=True)))
    under.attach(pf.Manipulator(raise_to_front=raises))
    play(app, "down", (110, 120))
    assert picked(app, (145, 120)) == top
    play(app, "move up", (110, 150))
    assert under.translation == pytest.approx((130, -150, 0))


def arm(app, node):
    """A node's X axis on the screen, whose angle grows clockwise."""
    return complex(*seen(app, node, (1, 0, 0))) - complex(*seen(app, node))


@pytest.mark.parametrize("plane", [None, (0, 0, 1), (0, 0, -1)])
@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(
    ("turn", "change"),
    [
        ({"dy": -100}, 1.15),
        ({"dy": 200}, 1.15**-2),
        ({"dy": 100, "modifiers": "shift"}, cmath.rect(1, math.radians(15))),
        ({"dx": -100, "modifiers": "shift"}, cmath.rect(1, math.radians(-15))),
    ],
)
def test_wheel_up_grows_and_shift_wheel_down_turns_clockwise_about_the_pointer(make_app, turn, change, mirror, plane):
    photo = card("photo", (160 * mirror, 120), size=120, double_sided=True)
    photo.attach(pf.Manipulator(plane=plane))
    app = make_app(flat_scene(group("parent", photo, scale=(mirror, 1, 1))))
    point, before = app.pick(190, 100).local_point, arm(app, photo)
    wheel(app, (190, 100), **turn)
    assert arm(app, photo) / before == pytest.approx(change)
    assert seen(app, photo, point) == pytest.approx((190, 100), abs=0.01)


@pytest.mark.parametrize(("keys", "change"), [({"shift"}, 1j), ({"control"}, 2), ({"shift", "control"}, 2j)])
def test_shift_drag_turns_and_control_drag_scales_about_the_centre(app, photo, keys, change):
    photo.attach(pf.Manipulator(inertia=True))
    drag(app, (190, 120), (160, 180), modifiers=keys)
    app.step(1)
    assert (arm(app, photo), seen(app, photo)) == (pytest.approx(change), pytest.approx(MIDDLE))


@pytest.mark.parametrize("key", ["shift", "control"])
@pytest.mark.parametrize("miss", [0, 1e-6, 0.5])
def test_a_keyed_drag_from_the_very_centre_takes_hold_once_it_has_an_arm(app, photo, key, miss):
    photo.attach(pf.Manipulator())
    drag(app, (160 + miss, 120), (160 + miss, 160), steps=2, modifiers=key)
    assert arm(app, photo) == pytest.approx(2 if key == "control" else 1, abs=0.02)


def test_a_control_drag_through_the_centre_and_back_loses_nothing(app, photo):
    photo.attach(pf.Manipulator())
    drag(app, (190, 120), (160 + 1e-7, 120), release=False, modifiers="control")
    play(app, "move up", (190, 120), modifiers="control")
    assert arm(app, photo) == pytest.approx(1)


def test_a_key_pressed_or_let_go_mid_drag_causes_no_jump(app, photo):
    photo.attach(pf.Manipulator())
    drag(app, (190, 120), (200, 120), release=False)
    play(app, "move", (170, 180), modifiers="shift")
    play(app, "move up", (175, 180))
    assert (arm(app, photo), seen(app, photo)) == (pytest.approx(1j), pytest.approx((175, 120)))


def test_a_node_scaled_to_zero_mid_drag_waits(app, photo):
    photo.attach(pf.Manipulator(inertia=True))
    drag(app, MIDDLE, (180, 120), release=False)
    photo.scale = 0
    play(app, "move up", (200, 120))
    assert photo.translation == pytest.approx((180, -120, 0))


@pytest.mark.parametrize("fields", [{"plane": (0, 0, 0)}, {"min_scale": 0}, {"bounds": ((1, 0, 0), (0, 0, 0))}])
def test_a_bad_field_is_named(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        pf.Manipulator(**fields)


def across(app, node):
    """The diagonal of a flat node's bounds on the screen."""
    return math.dist(*map(app.project, node.bounds))


@pytest.mark.parametrize("end", [(2000, 150), (-500, -500)])
def test_a_mouse_that_leaves_the_window_leaves_the_node_at_the_edge_and_finds_it_on_its_way_back(app, photo, end):
    photo.attach(pf.Manipulator())
    drag(app, MIDDLE, end, release=False)
    assert seen(app, photo) == pytest.approx(np.clip(end, 12, (308, 228)))
    play(app, "move up", (100, 100))
    assert seen(app, photo) == pytest.approx((100, 100))


def test_a_thrown_node_stops_at_the_edge(app, photo):
    photo.attach(pf.Manipulator(inertia=True))
    drag(app, MIDDLE, (300, 120), device="touch")
    app.update(3)
    assert seen(app, photo) == pytest.approx((308, 120))


def test_a_board_larger_than_the_view_slides_on_after_the_touched_point_has_left(app, photo):
    photo.scale = 20
    photo.attach(pf.Manipulator(inertia=True))
    drag(app, MIDDLE, (300, 120))  # 2,100 px a second
    for _ in range(120):
        app.update(1 / 60)
    assert seen(app, photo) == pytest.approx((300 + 525, 120), abs=3)


def test_by_default_a_node_shrinks_to_a_touch_target_and_grows_to_a_thousand_views(app, photo):
    photo.attach(pf.Manipulator())
    for dy, size in [(5000, 24), (-5000, 1000 * 240)]:
        for _ in range(3):
            wheel(app, MIDDLE, dy=dy)
        assert across(app, photo) == pytest.approx(size, rel=0.01)


def test_a_node_that_starts_under_a_touch_target_can_get_back_to_its_own_size(app, photo):
    photo.attach(pf.Manipulator())
    for scale, least in [(0.08, 0.08), (0.1, 0.1), (1, 24 / across(app, photo))]:
        photo.scale = scale
        for dy in (-1000, 5000):
            wheel(app, MIDDLE, dy=dy)
        assert photo.scale[0] == pytest.approx(least, rel=0.01)


def test_explicit_limits_replace_the_defaults(app, photo):
    photo.attach(pf.Manipulator(min_scale=0.01, bounds=((-1e4,) * 3, (1e4,) * 3)))
    wheel(app, MIDDLE, dy=5000)
    drag(app, MIDDLE, (2000, 120), device="touch")
    assert (photo.scale[0], photo.translation[0]) == pytest.approx((0.01, 2000))


def test_a_node_that_the_program_made_tiny_or_put_at_the_edge_does_not_jump(app, photo):
    photo.scale, photo.translation = 0.05, (318, -120, 0)
    photo.attach(pf.Manipulator())
    wheel(app, (318, 120), dy=100)
    drag(app, (318, 120), (400, 150))
    assert (*photo.translation, photo.scale[0]) == pytest.approx((318, -150, 0, 0.05))


@pytest.mark.parametrize("shape", [pf.box(), pf.plane()], ids=["box", "card"])
def test_a_node_dragged_to_the_horizon_stops_where_it_can_still_be_hit(make_app, shape):
    scene = pf.Scene(pf.PerspectiveCamera(translation=(0, 2, 8)))
    puck = scene.add(pf.Mesh(shape, rotation=pf.axis_angle((1, 0, 0), -math.pi / 2)))
    puck.attach(pf.Manipulator(plane=(0, 1, 0)))
    app = make_app(scene)
    drag(app, seen(app, puck), (160, 120.01))
    assert puck.translation[2] < -3
    assert app.pick(*seen(app, puck)).node is puck


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("camera", [pf.PerspectiveCamera, pf.OrthographicCamera])
def test_a_node_that_grows_about_its_centre_stops_short_of_the_camera(make_app, camera, grouped):
    scene, ball = pf.Scene(camera(translation=(0, 0, 5))), pf.Mesh(pf.sphere(0.5))
    scene.add(node := group("group", ball) if grouped else ball).attach(pf.Manipulator(translate=False))
    app = make_app(scene)
    for _ in range(5):
        wheel(app, MIDDLE, dy=-1000)
    assert node.scale[0] > 9
    assert app.pick(*MIDDLE).node is ball


@pytest.mark.parametrize("double_sided", [False, True])
def test_an_upright_card_is_never_left_edge_on_or_showing_a_side_that_is_not_drawn(make_app, double_sided):
    scene = pf.Scene(pf.OrthographicCamera(3, translation=(0, 3, 5)))
    scene.camera.look_at((0, 0, 0))
    sign = scene.add(pf.Mesh(pf.plane(), pf.Material(double_sided=double_sided)))
    sign.attach(pf.Manipulator(plane=(0, 1, 0)))
    app = make_app(scene)
    for _ in range(12):
        wheel(app, MIDDLE, dy=100, modifiers="shift")
        assert app.pick(*MIDDLE).node is sign
    assert (sign.world_matrix[2, 2] < 0) == double_sided


def test_a_dial_at_the_edge_turns_though_the_touched_point_leaves_the_view(app, photo):
    photo.translation = (310, -120, 0)
    photo.attach(pf.Manipulator(translate=False))
    drag(app, (310, 70), (360, 120))
    assert arm(app, photo) == pytest.approx(1j)


def test_a_card_dragged_towards_an_orthographic_camera_stops_before_the_near_plane(make_app):
    scene = pf.Scene(pf.OrthographicCamera(4, translation=(0, 0.5, 3)))
    scene.camera.look_at((0, 0, 0))
    sign = scene.add(pf.Mesh(pf.plane(), rotation=pf.axis_angle((0, 1, 0), 1)))
    sign.attach(pf.Manipulator(plane=(0, 1, 0)))
    app = make_app(scene)
    drag(app, seen(app, sign, (0.45, 0, 0)), (160, 220))
    assert sign.translation[2] > 2
    assert app.pick(*seen(app, sign, (-0.45, 0, 0))).node is sign
