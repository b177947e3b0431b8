from importlib import resources

import numpy as np
import pytest

import pickframe as pf
from support.stage import B, flat_scene, picked, shown, spot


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
    bold = resources.files("font_source_sans_pro") / "files" / "SourceSansPro-Bold.otf"
    assert (draw("Text", font=bold) > 128).sum() > 1.2 * (draw("Text") > 128).sum()


@pytest.mark.parametrize(
    ("field", "value"),
    [("font", "no-such-font.ttf"), ("font", __file__), ("text", 5), ("text", "W" * 9000), ("size", 0)],
    ids=["missing font", "not a font", "not text", "too wide", "no size"],
)
def test_what_cannot_be_drawn_is_refused_and_changes_nothing(field, value):
    label = pf.Label("kept")
    before = getattr(label, field), label.geometry, label.material.texture
    with pytest.raises((TypeError, ValueError), match=field):
        setattr(label, field, value)
    assert (getattr(label, field), label.geometry, label.material.texture) == before


def test_an_empty_label_draws_nothing(draw):
    assert not draw("").any()
