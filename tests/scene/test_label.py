import gc
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import resources

import numpy as np
import pytest
import wgpu
from PIL import Image, ImageDraw, ImageFont

import pickframe as pf
from pickframe_renderer.resources.glyph_atlas import AtlasPage
from pickframe_renderer.resources.glyphs import Glyph
from support.rasterizer import extra_snap
from support.stage import B, card, flat_scene, picked, shown, spot

pytestmark = pytest.mark.gpu

FONTS = resources.files("font_source_sans_pro") / "files"
BOLD = FONTS / "SourceSansPro-Bold.otf"
SENTENCE = "The quick brown fox jumps over 12 dogs"


@pytest.fixture
def draw(make_app):
    """The red of the picture of a label, 40 pixels to the em."""

    def picture(text, **fields):
        with make_app(flat_scene(pf.Label(text, **{"size": 40, "translation": spot(B), **fields}))) as app:
            return app.snapshot()[..., 0]

    return picture


def test_the_default_font_has_accented_latin_greek_and_cyrillic(draw):
    letters = "éñőłřßΩλάЖяї\U0010fffd"  # the last is in no font
    assert len({draw(letter).tobytes() for letter in letters + " "}) == len(letters) + 1


def test_a_combining_accent_is_drawn_as_the_accented_letter(draw):
    assert np.array_equal(draw("e\u0301"), draw("é"))


@pytest.mark.parametrize("size", [24, 48, 96])
def test_strokes_are_solid_with_narrow_edges(draw, size):
    row = draw("I", size=size)[B[1]]
    assert row.max() > 240
    assert ((row > 90) & (row < 230)).sum() <= 2


def test_text_reads_left_to_right_and_top_to_bottom(draw):
    ink = draw("MM   .\r\n.") > 128
    assert ink[: B[1], : B[0]].sum() > 5 * max(ink[: B[1], B[0] + 20 :].sum(), ink[B[1] :].sum()) > 0


def test_the_whole_quad_is_hit_and_follows_the_text_and_anchor(make_app):
    label = pf.Label("I    I", size=40, translation=spot(B), name="label")
    app = make_app(flat_scene(label))
    assert (shown(app, B), picked(app, B), picked(app, (60, 120))) == ((0, 0, 0), "label", None)
    label.text = "a much longer text"
    assert picked(app, (60, 120)) == "label"
    label.anchor = (0, 0)
    assert [picked(app, spot) for spot in ((163, 123), (157, 123), (163, 117))] == ["label", None, None]


def test_colour_and_background_can_be_changed(make_app):
    label = pf.Label("I", size=90, translation=spot(B))
    app = make_app(flat_scene(label))
    assert shown(app, B) == (255, 255, 255)
    label.color, label.background = "red", "blue"
    assert (shown(app, B), shown(app, (180, 120))) == ((255, 0, 0), (0, 0, 255))


def test_a_font_file_is_used(draw):
    assert (draw("Text", font=BOLD) > 128).sum() > 1.2 * (draw("Text") > 128).sum()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("font", font) for font in ("no-such-font.ttf", __file__, [BOLD, "no-such-font.ttf"], [5], b"bytes")],
        *[("text", text) for text in (5, "W" * 9000)],
        *[("width", width) for width in (0, float("nan"), 1e6)],
        ("size", 0),
    ],
    ids=lambda value: str(value)[-16:],
)
def test_what_cannot_be_drawn_is_refused_and_changes_nothing(field, value):
    label = pf.Label("kept")
    before = getattr(label, field), label.geometry, label.extent
    with pytest.raises((TypeError, ValueError), match=field):
        setattr(label, field, value)
    assert (getattr(label, field), label.geometry, label.extent) == before


def test_an_empty_label_draws_nothing(draw):
    assert not draw("").any()


@pytest.mark.parametrize(
    ("ink", "paper", "has_background"),
    [
        *[
            (*pair, each)
            for pair in (("black", "white"), ("white", "black"), ("white", "#1b2233"))
            for each in (True, False)
        ],
        ("red", "white", True),
    ],
)
def test_small_text_has_the_weight_that_pillow_gives_it(make_app, ink, paper, has_background):
    image = Image.new("RGB", (320, 240), paper)
    ImageDraw.Draw(image).text((9, 99), SENTENCE, ink, ImageFont.truetype(FONTS / "SourceSansPro-Regular.otf", 15))
    label = pf.Label(SENTENCE, size=15, color=ink, background=paper if has_background else None, translation=spot(B))
    scene = flat_scene(label)
    scene.background = paper
    ours, theirs = (np.asarray(each)[..., 1].astype(int) for each in (make_app(scene).snapshot(), image))
    assert abs(ours - ours[0, 0]).sum() / abs(theirs - theirs[0, 0]).sum() == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("size", [192, 600])
def test_large_text_has_edges_one_pixel_wide(draw, size):
    row = draw("I", size=size)[B[1]]
    assert (row == 255).sum() > size / 14
    assert ((row > 25) & (row < 230)).sum() <= 2


@pytest.mark.parametrize(("size", "slant"), [(3, 0), (7, 0), (20, 1.35)])
def test_small_or_slanted_text_keeps_its_ink_as_it_moves(make_app, size, slant):
    label = pf.Label("Hill", size=size, rotation=pf.axis_angle((0, 1, 0), slant))
    app, inks = make_app(flat_scene(label)), []
    for shift in np.arange(5) / 5:
        label.translation = (160 + shift, -120 + shift, 0)
        inks.append(app.snapshot()[..., 0].sum())
    assert 0 < max(inks) < (1.05 + 2 * extra_snap(app.device) / size) * min(inks)


@pytest.mark.parametrize("layered", [True, False])
def test_alpha_fades_the_text_and_its_background_as_one(make_app, layered):
    label = pf.Label("I", size=90, color="red", background="blue", layered=layered, alpha=0.5, translation=spot(B))
    app = make_app(flat_scene(label))
    assert np.allclose([shown(app, B), shown(app, (180, 120))], [(188, 0, 0), (0, 0, 188)], atol=1)


def test_a_hit_and_a_ray_have_the_uv_of_the_whole_quad_and_a_plane_cuts_it(make_app):
    label = pf.Label("I I I I", size=40, width=200, anchor=(0, 0), background="white", translation=spot((60, 60)))
    scene = flat_scene(label)
    app, uv = make_app(scene), pytest.approx((0.75, 31 / 62), abs=1e-6)
    assert (app.pick(210, 91).uv, scene.pick_ray((210, -91, 9), (0, 0, -1)).uv) == (uv, uv)
    label.clip_planes = [(-1, 0, 0, 200)]
    assert (app.pick(210, 91), shown(app, (210, 91)), app.pick(190, 91).node) == (None, (0, 0, 0), label)


def test_a_lasso_takes_a_label_by_its_clear_part_and_through_a_mesh(make_app):
    label, cover = pf.Label("I    I", size=40, translation=spot(B)), card("cover", B, z=20)
    app, box = make_app(flat_scene(label)), [(155, 115), (165, 125)]
    assert set(app.select(box)) == {label}
    app.scene.add(cover)
    assert (set(app.select(box)), set(app.select(box, through=True))) == ({cover}, {cover, label})


def test_the_text_follows_a_geometry_that_is_assigned_or_edited(make_app):
    label = pf.Label("L", size=40, translation=spot(B))
    app = make_app(flat_scene(label))
    before = app.snapshot()[..., 0].astype(int)
    label.geometry = pf.plane(*np.multiply(label.extent, 2))
    assert app.snapshot()[..., 0].sum() == pytest.approx(4 * before.sum(), rel=0.05)
    label.geometry.positions = label.geometry.positions / 2
    assert np.allclose(app.snapshot()[..., 0], before, atol=2)


def test_a_labels_geometry_can_be_instanced(make_app):
    copies = pf.Instances(pf.Label("L", size=40).geometry, translations=[spot(B)], name="copies")
    assert picked(make_app(flat_scene(copies)), B) == "copies"


def test_labels_built_on_workers_look_the_same_in_apps_on_two_devices(make_app, draw):
    with ThreadPoolExecutor(4) as pool:
        labels = list(pool.map(lambda _: pf.Label("Þŋ§¶", size=40, translation=spot(B)), range(4)))
    first = make_app(flat_scene(labels[-1]))
    device = first.device.adapter.request_device_sync()  # on OpenGL, wgpu may abort if two adapters are in use
    apps = first, make_app(first.scene, device=device)
    for text in "Þŋ§¶", "other":
        labels[-1].text = text
        assert all(np.array_equal(app.snapshot()[..., 0], draw(text)) for app in apps)


def test_many_labels_take_few_draw_calls(make_app, monkeypatch):
    labels = [pf.Label(f"Part {n}", size=2, translation=spot((n % 30 * 10 + 9, n // 30 * 9 + 9))) for n in range(300)]
    app, calls, draw = make_app(flat_scene(*labels)), [], wgpu.backends.wgpu_native.GPURenderPassEncoder.draw
    monkeypatch.setattr(wgpu.backends.wgpu_native.GPURenderPassEncoder, "draw", lambda *x: calls.append(x) or draw(*x))
    app.snapshot()
    assert [call[2] for call in calls if call[1] > 3] == [300]  # one triangle may resolve the frame
    assert app.pick(299, 90).node is labels[-1]


def test_a_text_that_keeps_changing_holds_on_to_few_glyphs_and_pages(make_app, draw):
    def alive(kind):
        return [each for each in gc.get_objects() if type(each) is kind]

    gc.collect()
    glyphs, pages = len(alive(Glyph)), set(map(id, kept := alive(AtlasPage)))
    label = pf.Label("", size=9, translation=spot(B))
    app = make_app(flat_scene(label, pf.Label("kept", size=40, translation=spot((160, 40)))))
    for first in range(0x4E00, 0x4E00 + 1200, 30):
        label.text = "".join(map(chr, range(first, first + 30)))
        app.step()
    assert len(alive(Glyph)) < glyphs + 600
    assert sum(page.buffer.size for page in alive(AtlasPage) if id(page) not in pages) < 6 * 2**20, len(kept)
    assert np.array_equal(app.snapshot()[100:, :, 0], draw(label.text, size=9)[100:])
    assert np.array_equal(app.snapshot()[:100, :, 0], draw("kept", translation=spot((160, 40)))[:100])


def test_a_label_pickled_by_another_process_keeps_its_letters(make_app, draw):
    """Each process meets the letters in its own order."""
    script = (
        "import pickle, sys, pickframe; sys.stdout.buffer.write(pickle.dumps(pickframe.Label(sys.argv[1], size=40)))"
    )
    made = [subprocess.check_output([sys.executable, "-c", script, text]) for text in ("Wi", "oL")]
    first, second = map(pickle.loads, made)
    first.translation, second.translation = spot((160, 40)), spot(B)
    assert np.array_equal(make_app(flat_scene(first, second)).snapshot()[80:, :, 0], draw("oL")[80:])


@pytest.mark.parametrize("in_overlay", [False, True])
@pytest.mark.parametrize("ink", ["red", "#00a0ff", "orange", "#808080"])
def test_text_in_a_mid_tone_has_the_right_weight_on_the_scenes_background(make_app, ink, in_overlay):
    label = pf.Label(SENTENCE, size=15, color=ink, translation=spot(B))
    app = make_app(flat_scene())
    scene = app.add_view(flat_scene()).scene if in_overlay else app.scene
    scene.background = None
    scene.add(label)
    for paper in "white", "#101010", None:
        app.scene.background, label.background = paper, None
        bare = app.snapshot().astype(int)
        label.background = tuple(bare[0, 0] / 255)
        exact = app.snapshot().astype(int)
        assert abs(bare - bare[0, 0]).sum() / abs(exact - exact[0, 0]).sum() == pytest.approx(1, abs=0.2), paper


@pytest.mark.parametrize("ink", ["red", "#00a0ff", "#808080"])
def test_text_in_a_mid_tone_keeps_its_lightness_on_a_white_card_in_a_dark_scene(make_app, ink):
    label = pf.Label(SENTENCE, size=15, color=ink, translation=spot(B))
    app = make_app(flat_scene(card("card", B, z=-1, size=400), label))
    bare = 255.0 - np.asarray(Image.fromarray(app.snapshot()).convert("L"))
    label.background = "white"
    exact = 255.0 - np.asarray(Image.fromarray(app.snapshot()).convert("L"))
    assert bare.sum() / exact.sum() == pytest.approx(1, abs=0.15)
