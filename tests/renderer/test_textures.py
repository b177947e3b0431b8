"""Textures: their mip levels, the files that they come from, and the arrays that small ones share."""

import copy
import pickle
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pickframe as pf
from pickframe_renderer.resources.colors import LINEAR, to_srgb
from pickframe_renderer.resources.mip_levels import Content, mip_levels
from support.stage import card, flat_scene, picked, shown

gpu = pytest.mark.gpu


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def photo(size=(640, 480), mode="RGB"):
    return Image.fromarray(noise(6, 8, len(mode))).resize(size, Image.Resampling.BILINEAR)


@pytest.mark.parametrize("content", Content)
@pytest.mark.parametrize("size", [(64, 64), (1, 9), (7, 1), (3, 3), (45, 38), (603, 401), (401, 602)])
def test_each_mip_level_is_a_box_filter_of_the_one_before(size, content):
    def halved(values):
        count = len(values)
        starts = np.arange(max(count // 2, 1)) * 2
        starts += count % 2 * (starts > (count - 1) // 4 * 2)
        return np.add.reduceat(values, starts) / np.diff([*starts, count])[:, None, None]

    pictures = noise(2, *size, 4)
    exact = pictures[1] / 255
    if content is not Content.DATA:
        exact[..., :3] = LINEAR[pictures[1, ..., :3]] * (exact[..., 3:] if content is Content.TRANSLUCENT else 1)
    levels, channels = list(mip_levels(pictures, content)), 3 if content is Content.COLOR else 4
    for level in levels:
        wanted = exact if content is Content.DATA else np.dstack((to_srgb(exact[..., :3]), exact[..., 3]))
        assert np.abs(level[1] - 255 * wanted)[..., :channels].max() < 0.7
        exact = halved(halved(exact).swapaxes(0, 1)).swapaxes(0, 1)
    assert [level.shape[1:3] for level in levels].index((1, 1)) == len(levels) - 1


@gpu
@pytest.mark.parametrize(("name", "mode"), [("a.jpg", "RGB"), ("a.png", "RGBA"), ("a.webp", "RGB"), ("a.tiff", "RGB")])
def test_a_texture_outlives_its_file_in_every_app_and_copy(make_app, tmp_path, name, mode):
    path, exif = tmp_path / name, Image.Exif()
    exif[0x0112] = 6  # taken with the camera on its side
    photo(mode=mode).save(path, exif=exif)
    texture = pf.Texture(path)
    pixels, scene = texture.pixels.copy(), flat_scene(card("photo", (160, 120), size=200, texture=texture))
    assert pixels.shape == (640, 480, 4)
    path.write_bytes(b"something else")
    picture = make_app(scene).snapshot()
    path.unlink()
    assert np.array_equal(make_app(scene).snapshot(), picture)
    for each in (copy.deepcopy(texture), pickle.loads(pickle.dumps(texture)), texture):
        assert np.array_equal(each.pixels, pixels)
    scene.find("photo").material.texture = pixels
    assert np.array_equal(make_app(scene).snapshot(), picture)


def test_a_jpeg_with_several_pictures_gives_its_first(tmp_path):
    Image.new("RGB", (400, 400), "white").save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[photo()])
    assert pf.Texture(tmp_path / "a.jpg").pixels.min() == 255


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_a_large_file_that_is_cut_short_is_refused_at_once(tmp_path, name):
    photo().save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:-2000])
    with pytest.raises(ValueError, match=f"{name}' cannot be read"):
        pf.Texture(path)


@pytest.mark.parametrize("use", ["texture", "emissive_texture", "model"])
def test_a_drawn_photo_keeps_no_decoded_pixels(make_app, tmp_path, use):
    photo((1600, 1200)).save(tmp_path / "a.jpg")
    (tmp_path / "a.mtl").write_text("newmtl a\nmap_Kd a.jpg")
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1")
    app = make_app(pf.Scene())
    tracemalloc.start()
    try:
        if use == "model":
            app.scene.add(pf.load(tmp_path / "a.obj"))
        else:
            app.scene.add(pf.Mesh(pf.plane(), pf.Material(emissive="white", **{use: tmp_path / "a.jpg"})))
        before = tracemalloc.get_traced_memory()[0]
        app.step()
        assert before - tracemalloc.get_traced_memory()[0] > 0.8 * 1600 * 1200 * 4
    finally:
        tracemalloc.stop()


def tiles(count, **material):
    """Cards of 16 px, each with a texture of its own whose clear quarter depends on its number."""
    cards = []
    for number in range(count):
        pixels = noise(32, 32, 4, seed=number)
        pixels[..., 3] = 255
        pixels[number % 2 * 16 :, number // 2 % 2 * 16 :][:16, :16, 3] = 0
        cards.append(card(str(number), place_of(number), size=16, texture=pixels, **material))
    return cards


def place_of(number):
    return 8 + number % 20 * 16, 8 + number // 20 * 16


def one_by_one(make_app, cards):
    """The picture when too few textures arrive at once to share an array."""
    app = make_app(flat_scene())
    for start in range(0, len(cards), 15):
        for each in cards[start : start + 15]:
            app.scene.add(each.clone())
        app.step()
    return app.snapshot()


SWAP = "fn paint(s: Surface) -> vec4f { return s.color.bgra; }"


@gpu
@pytest.mark.parametrize(("count", "kind"), [(280, "blended"), (18, "cut"), (17, "painted")])
def test_many_small_textures_are_drawn_and_hit_as_they_are_alone(make_app, count, kind):
    material = {"cut": {"alpha_cutoff": 0.5}, "painted": {"shader": pf.Shader(SWAP)}}.get(kind, {})
    cards = tiles(count, **material)
    app = make_app(flat_scene(*cards))
    assert np.abs(app.snapshot().astype(int) - one_by_one(make_app, cards)).max() <= 1
    for number in (0, 1, 2, 3, count - 30 if count > 30 else 5, count - 1):
        x, y = place_of(number)
        for quarter in range(4):
            position = x - 4 + quarter // 2 * 8, y - 4 + quarter % 2 * 8
            is_clear = quarter == number % 4
            assert picked(app, position) == (None if is_clear else str(number))
            assert (shown(app, position) == (0, 0, 0)) == is_clear


@gpu
def test_the_rest_of_an_array_stay_right_as_textures_are_removed_and_replaced(make_app):
    cards = tiles(40, alpha_cutoff=0.5)
    app = make_app(flat_scene(*cards))
    app.step()
    for left in (36, 19, 3):
        while len(cards) > left:
            app.scene.remove(cards.pop(1))
        app.step()
        cards[0].material.texture = noise(32, 32, 4, seed=left)
        assert np.abs(app.snapshot().astype(int) - one_by_one(make_app, cards)).max() <= 1
    del cards[:]
    for each in tiles(20, alpha_cutoff=0.5)[1:]:
        each.translation = np.add(each.translation, (0, -100, 0))
        app.scene.add(each)
    assert np.array_equal(app.snapshot(), make_app(app.scene).snapshot())


@pytest.mark.parametrize("has_disk", [True, False])
def test_a_bulky_photo_outlives_its_file_and_its_pixels_with_or_without_a_disk(
    make_app, tmp_path, monkeypatch, has_disk
):
    pixels = np.random.default_rng(0).integers(0, 256, (1200, 1200, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "photo.bmp")
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(tmp_path if has_disk else tmp_path / "absent"))
        texture = pf.Texture(tmp_path / "photo.bmp")
    (tmp_path / "photo.bmp").unlink()
    make_app(flat_scene(card("photo", (160, 120), texture=texture))).snapshot()
    assert not list(tmp_path.iterdir())
    for each in (copy.deepcopy(texture), texture):
        assert np.array_equal(each.pixels[..., :3], pixels)


def test_many_bulky_photos_do_not_use_up_the_files_that_a_process_may_open(tmp_path, monkeypatch):
    Image.new("RGB", (256, 256), "red").save(tmp_path / "photo.bmp")
    monkeypatch.setattr("pickframe_renderer.resources.texels._SPOOLED", 0)  # so that small ones will do
    before = len(list(Path("/dev/fd").iterdir()))
    textures = [pf.Texture(tmp_path / "photo.bmp") for _ in range(150)]
    assert len(list(Path("/dev/fd").iterdir())) - before < 100
    assert tuple(textures[-1].pixels[0, 0]) == (255, 0, 0, 255)
