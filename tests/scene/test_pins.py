"""Pins: a place in the world, with pixels as the unit."""

import numpy as np
import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.stage import picked


def pinned_square(parent, target=None, **fields):
    """A red square, 40 pixels wide."""
    pin = parent.add(pf.Pin(target, **fields))
    return pin.add(pf.Mesh(pf.plane(40, 40), pf.Material("red", unlit=True), name="square"))


def red_box(app, columns=slice(None)):
    """The centre and the size of what is red, in logical pixels."""
    picture = app.snapshot()[:, columns].astype(int)
    places = np.argwhere(picture[..., 0] - picture[..., 1] > 170)[:, ::-1]
    low, high = places.min(axis=0), places.max(axis=0) + 1
    return pytest.approx(np.append((low + high) / 2, high - low) / app.pixel_ratio, abs=1)


def test_it_keeps_its_size_and_faces_the_camera_in_every_view(make_app):
    scene = pf.Scene(pf.PerspectiveCamera(translation=(20, 30, 40)))
    scene.camera.look_at((0, 0, 0))
    pinned_square(scene.add(pf.Node(scale=(3, -0.2, 1), rotation=pf.axis_angle((1, 2, 3), 1))))
    app = make_app(scene, size=(480, 240), pixel_ratio=2)
    app.views[0].rect = (0, 0, 160, 240)
    app.add_view(scene, rect=(160, 0, 160, 100))
    app.add_view(scene, pf.OrthographicCamera(height=900, translation=(0, 0, 5)), (320, 0, 160, 240))
    for number, y in enumerate((120, 50, 120)):
        assert red_box(app, slice(320 * number, 320 * number + 320)) == (80, y, 40, 40)
        assert [picked(app, (160 * number + x, y)) for x in (98, 102)] == ["square", None]


def test_under_a_screen_camera_its_y_runs_down_like_the_rest(make_app):
    scene = pf.Scene(pf.ScreenCamera())
    pinned_square(scene, translation=(100, 100, 0)).translation = (0, 30, 0)
    assert red_box(make_app(scene)) == (100, 130, 40, 40)


def test_it_follows_an_animated_target_at_an_offset_from_its_centre_and_then_rests(make_app):
    scene = pf.Scene()
    square = pinned_square(scene, translation=(0, 0.25, 0))
    arm = scene.add(pf.Node(scale=2))
    square.parent.target = joint = arm.add(pf.Node(center=(0.25, 0, 0)))
    app = make_app(scene)
    app.tween(arm, 0.1, translation=(-1, 0, -4))
    Driver(app).wait(0.2)
    assert red_box(app) == (*app.project((-0.5, 0.5, -4)), 40, 40)
    joint.center = (0, 0, 0)
    assert app.project(square.local_to_world((20, 0, 0))) == pytest.approx(np.add(app.project((-1, 0.5, -4)), (20, 0)))
    assert red_box(app) == (*app.project((-1, 0.5, -4)), 40, 40)
    draws = app.stats.draws
    app.step()
    assert app.stats.draws == draws


def test_it_can_take_a_mirrored_targets_axes_and_hold_billboards_and_follow_other_pins(make_app):
    scene = pf.Scene()
    target = scene.add(pf.Node(scale=(-5, 0.1, 1)))
    square = pinned_square(scene, target, axes="target")
    square.translation = (50, 0, 0)
    app = make_app(scene)
    assert red_box(app) == (110, 120, 40, 40)
    square.parent.add(pf.Billboard()).add(square)
    target.rotation = pf.axis_angle((0, 1, 0), np.pi / 2)
    assert red_box(app) == (110, 120, 40, 40)
    square.visible = False
    pinned_square(scene, square, scale=0.5)
    assert red_box(app) == (110, 120, 20, 20)


def test_it_shows_nothing_while_its_target_is_gone_or_hangs_from_it(make_app):
    scene, target = pf.Scene(), pf.Node()
    pin = pinned_square(scene, target).parent
    app, seen = make_app(scene), []
    for edit in (scene.add, scene.remove, scene.add, pin.add, scene.add):
        edit(target)
        seen.append(picked(app, (160, 120)))
    assert seen == ["square", None, "square", None, "square"]
    with pytest.raises(ValueError, match="cannot follow <Mesh 'square'>, which moves with it"):
        pin.target = scene.find("square")
    with pytest.raises(TypeError, match="target must be a Node"):
        pin.target = "target"
    assert pin.target is target


@pytest.mark.gpu
def test_with_a_target_it_escapes_the_world_planes_above_it_but_no_others(make_app):
    scene = pf.Scene(clip_planes=(1, 0, 0, 0))
    part, holder = scene.add(pf.Node()), scene.add(pf.Node())
    pin = pinned_square(holder).parent
    app = make_app(scene)
    for node, field, value, box in (
        (pin, "target", None, (170, 120, 20, 40)),
        (pin, "target", part, (160, 120, 40, 40)),
        (holder, "local_clip_planes", (0, 1, 0, 0), (160, 110, 40, 20)),
        (pin, "clip_planes", (-1, 0, 0, 0), (150, 110, 20, 20)),
        (pin, "clip_planes", None, (160, 110, 40, 20)),
        (holder, "local_clip_planes", None, (160, 120, 40, 40)),
        (scene, "clip_planes", None, (160, 120, 40, 40)),
        (scene, "clip_planes", (1, 0, 0, -9), (160, 120, 40, 40)),
    ):
        setattr(node, field, value)
        assert red_box(app) == box
        assert picked(app, box[:2]) == "square"
    holder.remove(pin)
    holder.add(pf.Mesh(pf.box()))
    assert app.pick(160, 120) is None


def test_it_has_no_size_in_the_world(make_app):
    scene = pf.Scene()
    part = scene.add(pf.Mesh(pf.box(0.1, 0.1, 0.1), name="part"))
    before = scene.bounds
    square = pinned_square(part, translation=(0, 0, 1))
    app = make_app(scene)
    assert picked(app, (160, 120)) == "square"
    assert scene.bounds == part.bounds == before
    assert app.project(square.bounds[1]) == pytest.approx((180, 100))
    assert scene.pick_ray((0, 0, 5), (0, 0, -1)).node is part
    assert [list(app.select([(0, 0), (320, 240)], through)) for through in (False, True)] == [[part], [part]]


def test_a_clone_follows_the_clone_of_its_target():
    model = pf.Node()
    model.add(pf.Pin(model.add(pf.Node())))
    joint, pin = model.clone().children
    assert pin.target is joint
