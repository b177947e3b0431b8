"""Drawing into and over the host's textures, and leaving the drawing to the host."""

import numpy as np
import pytest
import wgpu

import pickframe as pf
from support.stage import NOWHERE, A, B, card, flat_scene, play, shown, told, trace

pytestmark = pytest.mark.gpu

USAGE = wgpu.TextureUsage.RENDER_ATTACHMENT | wgpu.TextureUsage.COPY_SRC | wgpu.TextureUsage.COPY_DST
BYTES = ["rgba8unorm-srgb", "bgra8unorm-srgb", "rgba8unorm", "bgra8unorm"]
FORMATS = [*BYTES, "rgba16float"]
ORANGE, BLUE = np.array([200, 100, 30]), np.array([20, 60, 160])


def to_light(srgb):
    return ((srgb / 255 + 0.055) / 1.055) ** 2.4


def to_srgb(light):
    return 255 * (1.055 * light ** (1 / 2.4) - 0.055)


def texture(app, format="rgba8unorm-srgb", **options):
    return app.device.create_texture(**{"size": (320, 240, 1), "format": format, "usage": USAGE, **options})


def stored(format, srgb):
    """A colour as the format keeps it: floats hold linear light, and bytes hold sRGB."""
    if format in BYTES:
        return np.array([*(srgb[::-1] if format.startswith("bgra") else srgb), 255]).round().astype(np.uint8)
    return np.array([*to_light(srgb), 1], np.float16 if "16" in format else np.float32)


def blue_target(app, format):
    target, pixels = texture(app, format), np.tile(stored(format, BLUE), (240, 320, 1))
    app.device.queue.write_texture({"texture": target}, pixels, {"bytes_per_row": pixels[0].nbytes}, target.size)
    return target


def holds(app, target, position, srgb):
    want = stored(target.format, srgb)
    data = app.device.queue.read_texture({"texture": target}, {"bytes_per_row": 320 * want.nbytes}, target.size)
    got = np.frombuffer(data, want.dtype).reshape(240, 320, 4)[position[1], position[0]]
    np.testing.assert_allclose(got.astype(float), want, atol=2 if target.format in BYTES else 0.006)


def solid_and_glass():
    color = tuple(ORANGE / 255)
    scene = flat_scene(card("a", A, color=color), card("b", B, color=(*color, 0.5)))
    scene.background = None
    return scene


@pytest.mark.parametrize("format", FORMATS)
def test_drawing_into_a_target_gives_the_snapshots_colours(make_app, format):
    app = make_app(solid_and_glass(), draw=False)
    target = blue_target(app, format)
    app.draw(target)
    holds(app, target, A, ORANGE)
    for position in (B, NOWHERE):
        holds(app, target, position, np.array(shown(app, position)))


@pytest.mark.parametrize("format", FORMATS)
def test_drawing_over_a_target_keeps_what_is_not_covered_and_blends_glass(make_app, format):
    app = make_app(solid_and_glass(), draw=False)
    target = blue_target(app, format)
    app.draw(target, over=True)
    holds(app, target, A, ORANGE)
    holds(app, target, NOWHERE, BLUE)
    # The GPU blends in the target's own terms, and a plain unorm target's are sRGB.
    plain = format.endswith("unorm")
    holds(app, target, B, (ORANGE + BLUE) / 2 if plain else to_srgb((to_light(ORANGE) + to_light(BLUE)) / 2))


def test_a_32_bit_float_target_can_be_drawn_into_but_is_refused_for_blending(make_app):
    app = make_app(solid_and_glass())
    if app.device.adapter.info["backend_type"].startswith("OpenGL"):
        pytest.skip("wgpu makes no rgba32float render target on OpenGL")
    target = texture(app, "rgba32float")
    app.draw(target)
    holds(app, target, A, ORANGE)
    with pytest.raises(ValueError, match="over this rgba32float"):
        app.draw(target, over=True)


def test_drawing_over_a_target_leaves_the_snapshot_as_it_was(make_app):
    app = make_app(solid_and_glass())
    before = app.snapshot()
    app.draw(texture(app), over=True)
    assert np.array_equal(app.snapshot(), before)


def test_a_target_with_mipmaps_is_drawn_at_its_top_level(make_app):
    app = make_app(solid_and_glass())
    target = texture(app, mip_level_count=3)
    app.draw(target)
    holds(app, target, A, ORANGE)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": (32, 24, 1)}, "pixels"),
        ({"size": (320, 240, 2)}, "one layer"),
        ({"usage": wgpu.TextureUsage.COPY_SRC}, "RENDER_ATTACHMENT"),
        ({"format": "rgba8uint"}, "rgba8uint"),
        ({"format": "depth32float", "usage": wgpu.TextureUsage.RENDER_ATTACHMENT}, "depth32float"),
    ],
)
def test_a_target_that_cannot_be_drawn_over_is_refused_with_the_cause(make_app, options, cause):
    app = make_app(solid_and_glass())
    with pytest.raises(ValueError, match=cause):
        app.draw(texture(app, **options), over=True)
    assert shown(app, A) == tuple(ORANGE)


def test_a_destroyed_target_is_refused(make_app):
    app = make_app(solid_and_glass())
    target = texture(app)
    target.destroy()
    with pytest.raises(ValueError, match="destroyed"):
        app.draw(target)
    assert shown(app, A) == tuple(ORANGE)


def test_an_app_that_does_not_draw_follows_edits_and_never_runs_a_colour_pass(make_app):
    scene = solid_and_glass()
    app, events = make_app(scene, draw=False), trace(scene, "click")
    play(app, "down up", A)
    scene.find("a").visible = False
    play(app, "down up", A)
    app.render()
    assert (told(events), app.stats.draws) == ("click a, click scene", 0)
    assert [node.name for node in app.select([(0, 0), (320, 240)])] == ["b"]
    assert isinstance(app.pick(*B), pf.Hit)
