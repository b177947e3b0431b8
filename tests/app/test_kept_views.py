"""Views beneath the ones that change come from a kept picture, which must be what a fresh draw gives."""

import numpy as np
import pytest
import wgpu

import pickframe as pf
from support.edits import fresh_picture
from support.stage import card, flat_scene, spot

pytestmark = pytest.mark.gpu

TINT = "fn paint(s: Surface) -> vec4f { return vec4f(u.color, 1.0); }"


def overlay(background=None):
    """Its card is turned, so that its edges cover parts of pixels."""
    scene = flat_scene(tip := card("tip", (150, 100), color=(1, 1, 0, 0.7)))
    scene.background, tip.rotation = background, (0, 0, np.sin(0.2), np.cos(0.2))
    return scene


def nudge(view):
    tip = view.scene.find("tip")
    tip.translation = np.add(tip.translation, (3.3, -1.7, 0))


@pytest.fixture
def app(make_app):
    positions = np.random.default_rng(0).uniform((0, -240, -1), (320, 0, -1), (3000, 3))
    app = make_app(flat_scene(pf.Points(positions, size=2), card("tip", (60, 60), color="red")))
    app.add_view(overlay())
    return app


def check(app, drawn=None):
    """Draw a frame, and compare it with a new app's."""
    before = app.stats.view_draws
    picture = app.snapshot()
    if drawn is not None:
        assert app.stats.view_draws - before == drawn
    assert np.array_equal(picture, fresh_picture(app))
    return picture


@pytest.mark.parametrize("rect", [None, (160, 0, 160, 240), (-20, 30, 200, 300)])
@pytest.mark.parametrize("background", [None, (0, 0.5, 1, 0.3), "navy"])
def test_moving_a_tooltip_draws_only_its_view(app, background, rect):
    app.views[1].scene.background, app.views[1].rect = background, rect
    if rect:
        app.scene.background, app.views[0].rect = (1, 0, 0, 0.4), (0, 0, 160, 240)
    app.step()
    for _ in range(2):
        nudge(app.views[1])
        check(app, 1)


def test_a_view_that_comes_to_rest_is_drawn_once_more(app):
    for moved, drawn in [(0, 2), (0, 2), (1, 2), (1, 1), (0, 2), (1, 1)]:
        nudge(app.views[moved])
        check(app, drawn)


def test_views_in_the_middle_are_kept_too_and_never_cost_the_bottom_its_picture(app):
    app.add_view(overlay((0, 1, 0, 0.1)))
    app.add_view(overlay())
    for moved, drawn in [(3, 4), (3, 1), (2, 3), (2, 2), (3, 2), (3, 1), (1, 3), (3, 3), (3, 1)]:
        nudge(app.views[moved])
        check(app, drawn)


def test_views_may_be_added_removed_reordered_moved_and_resized(app):
    first, second = app.views[1], overlay((0, 0, 1, 0.5))
    check(app, 2)
    app.add_view(second)
    check(app, 2)
    app.remove_view(first)
    check(app, 1)
    app.add_view(first.scene)
    check(app, 2)
    app.views[1].rect = (400, 0, 50, 50)  # out of the window
    check(app)
    for field, value in [("size", (300, 200)), ("pixel_ratio", 2), ("size", (320, 240))]:
        setattr(app, field, value)
        check(app)
        nudge(app.views[2])
        check(app)
    for view in app.views[1:]:
        app.remove_view(view)
    check(app, 0)


def test_every_kind_of_change_beneath_is_shown(app):
    scene, shader = app.scene, pf.Shader(TINT, {"color": (1, 0, 0)})
    painted = scene.add(card("painted", (250, 60), shader=shader))
    buffer = app.device.create_buffer(size=16, usage=wgpu.BufferUsage.STORAGE | wgpu.BufferUsage.COPY_DST)
    scene.add(pf.Points(array := pf.GpuArray(buffer, 1), size=20, colors="lime"))
    rig = pf.Node()  # a camera in a tree of its own
    camera = rig.add(pf.OrthographicCamera(height=260, near=1, far=200, translation=(160, -120, 100)))
    changes = [
        lambda: shader.uniforms.update(color=(0, 0, 1)),
        lambda: (app.device.queue.write_buffer(buffer, 0, np.float32([*spot((50, 200)), 0])), array.changed()),
        lambda: (app.tween(painted, 1, translation=spot((250, 200))), app.update(0.3), app.update(0.3)),
        lambda: app.update(0.2),
        lambda: setattr(scene.find("tip").material, "texture", np.eye(4)),
        lambda: setattr(scene, "background", None),
        lambda: setattr(app.views[0], "camera", camera),
        lambda: setattr(rig, "translation", (10, 0, 0)),
    ]
    app.step(0)
    for change in changes:
        nudge(app.views[1])
        before = check(app, 1)
        change()
        assert not np.array_equal(check(app, 2), before)


def test_a_second_view_of_a_scene_leaves_the_first_its_own_billboards(app):
    app.scene.add(pf.Billboard(translation=spot((200, 160)))).add(card("sign", (0, 0), color="lime"))
    side = pf.Node().add(pf.PerspectiveCamera(translation=(400, -160, 100)))  # moving it is no edit of the scene
    side.look_at(spot((200, 160)))
    inset = app.add_view(app.scene, side, (0, 140, 100, 100))
    before = check(app, 3)
    side.translation = (400, -160, 60)
    assert not np.array_equal(check(app, 1), before)
    nudge(app.views[1])
    check(app, 2)
    nudge(inset)
    check(app, 3)


def test_the_ids_and_a_clear_backdrop_do_not_leak_into_the_kept_picture(app):
    app.scene.background, app.views[1].scene.pickable = None, False
    app.step()
    app.show_ids = True
    app.step()
    app.show_ids = False
    check(app, 1)
    usage = wgpu.TextureUsage.RENDER_ATTACHMENT
    app.draw(app.device.create_texture(size=(320, 240, 1), format="rgba8unorm-srgb", usage=usage), over=True)
    check(app, 2)
