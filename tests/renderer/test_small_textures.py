"""A device whose textures stop at 4,096 pixels, as a Raspberry Pi's do."""

import numpy as np
import pytest
from rendercanvas.offscreen import RenderCanvas

import pickframe as pf
from pickframe_renderer.resources.device import default_gpu
from support.stage import A, B, C, card, flat_scene, picked, shown

pytestmark = pytest.mark.gpu


@pytest.fixture(scope="module")
def device():
    return default_gpu().device.adapter.request_device_sync(required_limits={"max-texture-dimension-2d": 4096})


@pytest.mark.parametrize("shape", [(3, 4097), (8192, 1)])
def test_a_larger_picture_is_shown_at_half_its_size_and_can_be_updated(make_app, device, shape):
    texture = pf.Texture(np.full((*shape, 3), (255, 0, 0), np.uint8))
    app = make_app(flat_scene(card("photo", B, texture=texture)), device=device)
    assert (shown(app, B), picked(app, B)) == ((255, 0, 0), "photo")
    height, width = (-(-side // 4) if side > 3 else side for side in shape)
    texture.update(np.full((height, width, 3), (0, 0, 255), np.uint8))
    assert (shown(app, (B[0] - 27, B[1] - 27)), shown(app, (B[0] + 27, B[1] + 27))) == ((0, 0, 255), (255, 0, 0))


def test_a_window_or_view_that_is_too_large_is_refused_where_it_is_given(make_app, device):
    app = make_app(flat_scene(card("a", A)), device=device)
    with pytest.raises(ValueError, match="limit of 3,904"):
        app.size = 3905, 10
    with pytest.raises(ValueError, match="limit of 3,904"):
        app.add_view(pf.Scene(), rect=(0, 0, 5000, 10))
    with pytest.raises(ValueError, match="limit of 3,904"):
        pf.App(pf.Scene(), (2000, 10), pixel_ratio=2, headless=True, device=device)
    assert (app.size, picked(app, A), picked(app, C)) == ((320, 240), "a", None)


@pytest.mark.parametrize("size", [(3904, 12), (12, 3904)])
def test_the_largest_window_is_drawn_outlined_and_selected(make_app, device, size):
    wall = card("wall", (size[0] / 2, size[1] / 2), size=3900)
    wall.outline = "red"
    app = make_app(flat_scene(wall, size=size), size=size, device=device)
    assert {(255, 0, 0), (255, 255, 255)} <= set(map(tuple, app.snapshot()[..., :3].reshape(-1, 3).tolist()))
    assert list(app.select([(0, 0), size])) == [wall]
    app.show_ids = True
    assert app.snapshot().shape == (*size[::-1], 4)


@pytest.mark.parametrize("grows", [False, True])
def test_a_hosts_canvas_that_is_too_large_is_drawn_coarser(device, grows):
    size, far = (4880, 20), (4800, 10)
    canvas = RenderCanvas(size=(320, 20) if grows else size)
    with pf.App(flat_scene(card("far", far), size=size), canvas=canvas, device=device) as app:
        if grows:
            canvas.draw()
            canvas.set_logical_size(*size)
        picture = np.asarray(canvas.draw())
        assert (app.size, picked(app, far), picture.shape) == (size, "far", (16, 3904, 4))
        assert [picture[8, x, 0] for x in (3800, 3840)] == [0, 255]
