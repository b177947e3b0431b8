"""`texture.update`: after any updates, the picture and the hits are those of a fresh texture with the same pixels."""

import copy
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from pickframe_renderer.resources.mip_levels import Content, MipChain, mip_levels
from pickframe_renderer.resources.texels import Region
from support.stage import card, flat_scene, picked, send, shown, told, trace

gpu = pytest.mark.gpu


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def regions(height, width, seed=0):
    """The corner texels, the middle one, and some at random."""
    random = np.random.default_rng(seed)
    for y, x in ((0, 0), (height - 1, width - 1), (height // 2, width // 2)):
        yield Region(y, y + 1, x, x + 1)
    for _ in range(5):
        top, left = int(random.integers(height)), int(random.integers(width))
        yield Region(top, min(top + int(random.integers(1, 70)), height), left, min(left + 40, width))


def dab(texture, channels=3, seed=0):
    for top, bottom, left, right in regions(*texture.pixels.shape[:2], seed):
        texture.update(noise(bottom - top, right - left, channels, seed=top + 1), at=(left, top))


def cards(texture, field="texture", **material):
    """Cards of halving sizes, which between them show all the mip levels."""
    sizes = 180, 80, 36, 16, 7, 3, 1.5
    places = [(95, 120), (240, 60), *((200 + 25 * number, 170) for number in range(5))]
    fields = {field: texture, **material}
    return flat_scene(*(card(f"{size}", at, size=size, **fields) for size, at in zip(sizes, places, strict=True)))


@pytest.fixture
def sent(monkeypatch):
    """A function that gives the bytes of each write to a texture of this app's device from now on."""

    def listen(app):
        sizes, queue = [], app.device.queue
        write = queue.write_texture
        monkeypatch.setattr(queue, "write_texture", lambda *given: (sizes.append(given[1].nbytes), write(*given)))
        return sizes

    return listen


@pytest.mark.parametrize("content", Content)
@pytest.mark.parametrize("size", [(1, 1), (1, 9), (7, 1), (3, 3), (64, 64), (45, 38), (603, 401)])
def test_every_mip_level_that_is_patched_equals_a_fresh_one(size, content):
    picture = noise(*size, 4)
    chain, levels = MipChain(picture, content), [level.copy() for level in mip_levels(picture[None], content)]
    for batch in (*([each] for each in regions(*size)), list(regions(*size, seed=1))):
        for top, bottom, left, right in batch:
            picture[top:bottom, left:right] += 77
        for number, (top, bottom, left, right), part in chain.follow(picture, content, batch):
            levels[number][:, top:bottom, left:right] = part
        assert all(map(np.array_equal, levels, mip_levels(picture[None], content)))


@gpu
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("size", [(1, 1), (37, 5), (203, 171)])
def test_every_app_shows_an_updated_texture_as_it_would_a_fresh_one(make_app, size, channels):
    texture = pf.Texture(noise(*size, 3))
    scene = cards(texture)
    eager, *late = make_app(scene), make_app(scene), make_app(cards(texture))
    before = [app.snapshot() for app in (eager, *late)]
    for seed in range(3):
        dab(texture, channels, seed)
        eager.step()
    fresh = make_app(cards(pf.Texture(texture.pixels))).snapshot()
    assert not np.array_equal(fresh, before[0])
    assert all(np.array_equal(app.snapshot(), fresh) for app in (eager, *late, make_app(scene)))


@gpu
@pytest.mark.parametrize("field", ["emissive_texture", "normal_texture", "metal_roughness_texture"])
def test_a_finish_shows_its_updated_texture_in_each_scene(make_app, field):
    texture, fields = pf.Texture(noise(75, 90, 3)), {"unlit": False, "metalness": 1, "emissive": "gray"}
    apps = [make_app(cards(texture, field, **fields)) for _ in range(2)]
    before = [app.snapshot() for app in apps]
    dab(texture)
    fresh = make_app(cards(pf.Texture(texture.pixels), field, **fields)).snapshot()
    assert not np.array_equal(fresh, before[0])
    assert all(np.array_equal(app.snapshot(), fresh) for app in apps)


@gpu
@pytest.mark.parametrize("channels", [3, 4])
def test_one_texture_of_an_array_is_updated_alone(make_app, channels):
    def grid(textures):
        places = [(20 + 40 * (number % 8), 30 + 60 * (number // 8)) for number in range(len(textures))]
        return flat_scene(*(card("", at, size=14, texture=each) for each, at in zip(textures, places, strict=True)))

    textures = [pf.Texture(noise(21, 19, 3, seed=seed)) for seed in range(24)]
    app = make_app(grid(textures))
    app.snapshot()
    for number in (0, 7, 23):
        dab(textures[number], channels)
    assert np.array_equal(app.snapshot(), make_app(grid([pf.Texture(each.pixels) for each in textures])).snapshot())


@gpu
def test_a_texture_that_is_updated_while_nothing_shows_it_comes_back_updated(make_app):
    texture = pf.Texture(np.zeros((8, 8, 3)))
    scene = flat_scene(node := card("card", (160, 120), texture=texture))
    app = make_app(scene)
    assert shown(app, (160, 120)) == (0, 0, 0)
    scene.remove(node)
    assert scene.bounds is None
    texture.update(np.ones((8, 8)))
    scene.add(node)
    assert shown(app, (160, 120)) == (255, 255, 255)


@gpu
def test_a_hole_that_is_erased_under_a_resting_mouse_is_not_hit_until_it_is_filled(make_app):
    texture = pf.Texture(np.ones((60, 60)))
    scene = flat_scene(card("front", (160, 120), texture=texture), card("back", (160, 120), z=-1, color="red"))
    app, events = make_app(scene), trace(scene, "pointer_over")
    send(app, "move", (145, 120))
    app.step()
    texture.update(np.zeros((20, 20, 4)), at=(5, 20))
    app.step()
    assert (shown(app, (145, 120)), picked(app, (145, 120)), picked(app, (160, 105))) == ((255, 0, 0), "back", "front")
    texture.update(np.ones((20, 20)), at=(5, 20))
    app.step()
    assert shown(app, (145, 120)) == (255, 255, 255)
    assert told(events) == "over front, over back, over front"


@gpu
@pytest.mark.parametrize("painted", ["texture", "faces", "material", "one instance", "all instances"])
def test_a_resting_mouse_follows_a_shader_that_cuts_by_the_painted_colour(make_app, painted):
    shader = pf.Shader("fn paint(s: Surface) -> vec4f { return vec4f(s.color.rgb, step(0.5, s.color.g)); }")
    front = card("front", (160, 120), texture=(texture := pf.Texture([[1.0]])), shader=shader)
    if "instance" in painted:
        front = pf.Instances(front.geometry, front.material, [front.translation], name="front")
    scene = flat_scene(front, card("back", (160, 120), z=-1))
    app, events = make_app(scene), trace(scene, "pointer_over")
    send(app, "move", (150, 115))
    app.step()
    for level in (0.0, 1.0):
        if painted == "texture":
            texture.update([[level]])
        elif painted == "faces":
            front.update(slice(None), face_colors=(1, level, 1))
        elif painted == "material":
            front.material.color = 1, level, 1
        elif painted == "one instance":
            front.update(0, colors=(1, level, 1))
        else:
            front.colors = 1, level, 1
        app.step()
    assert [event.target.name for event in events] == ["front", "back", "front"]


@gpu
def test_any_number_of_small_updates_hold_no_memory_and_send_only_their_part(make_app, sent):
    texture, pixels = pf.Texture(np.zeros((1024, 1024), np.uint8)), noise(8, 8, 3)
    app = make_app(cards(texture))
    texture.update(pixels)
    app.snapshot()
    sizes = sent(app)
    tracemalloc.start()
    for number in range(2000):
        texture.update(pixels, at=(number % 40, 0) if number % 2 else (1016, 1016 - number % 40))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    picture = app.snapshot()
    assert held < 200_000
    assert 0 < sum(sizes) < texture.pixels.nbytes / 30
    assert np.array_equal(picture, make_app(cards(pf.Texture(texture.pixels))).snapshot())


@gpu
def test_a_photo_keeps_its_updates_after_its_pixels_were_let_go(make_app, tmp_path):
    Image.new("RGB", (640, 480), "blue").save(tmp_path / "a.png")
    scene = flat_scene(card("photo", (160, 120), texture=(texture := pf.Texture(tmp_path / "a.png"))))
    make_app(scene).snapshot()
    texture.update(Image.new("RGB", (320, 480), "red"))
    for app in (make_app(scene), make_app(scene)):
        assert (shown(app, (145, 120)), shown(app, (175, 120))) == ((255, 0, 0), (0, 0, 255))


@pytest.mark.parametrize("twin_of", [copy.copy, copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_an_update_changes_no_copy_and_no_array_that_was_read(twin_of):
    texture = pf.Texture(np.zeros((2, 2), np.uint8))
    for value in (1, 2, 3):
        twin, row = twin_of(texture), texture.pixels[0]
        texture.update(np.full((1, 2), value))
        assert twin.pixels[0, 0, 0] == row[0, 0] == value - 1
        twin.update(np.full((2, 2), 9))
        assert texture.pixels[..., 0].tolist() == [[value, value], [0, 0]]


@pytest.mark.parametrize(
    ("pixels", "at", "message"),
    [
        (np.ones((2, 3)), (4, 0), r"3 x 2 pixels at \(4, 0\) do not fit in a texture of 6 x 4"),
        (np.ones((2, 3)), (0, 3), "do not fit"),
        (np.ones((2, 3)), (-1, 0), "do not fit"),
        (np.ones((2, 3)), (0.5, 0), "at must be two integers"),
        (np.ones((2, 3)), 1, "at must be two integers"),
        (np.ones((2, 3, 2)), (0, 0), "must have shape"),
        (np.full((2, 3), 2.0), (0, 0), "floats from 0 to 1"),
        (np.ones((0, 3)), (0, 0), "no pixels"),
    ],
)
def test_a_bad_update_is_refused_and_changes_nothing(pixels, at, message):
    texture = pf.Texture(np.zeros((4, 6)))
    with pytest.raises(ValueError, match=message):
        texture.update(pixels, at)
    assert not texture.pixels[..., :3].any()


@gpu
@pytest.mark.parametrize("field", ["texture", "normal_texture"])
def test_another_thread_may_not_update_a_texture_that_is_shown(make_app, field):
    texture = pf.Texture(np.zeros((4, 4)))
    make_app(cards(texture, field, unlit=False)).step()
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError, match="thread"):
        pool.submit(texture.update, np.ones((4, 4))).result()
    assert not texture.pixels[..., :3].any()
