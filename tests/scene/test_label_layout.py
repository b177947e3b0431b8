"""Wrapping, fonts and scripts. The system fonts that these need are in scripts/setup.sh."""

import os
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import numpy as np
import pytest

import pickframe as pf
from pickframe_renderer.text.bidi_adapter import bidi_levels
from pickframe_renderer.text.system_fonts import system_font_with
from support.stage import flat_scene, spot

BOLD = resources.files("font_source_sans_pro") / "files" / "SourceSansPro-Bold.otf"


@pytest.fixture
def draw(make_app):
    """The red of the picture of a label, from its top left corner."""
    scene = flat_scene()
    app = make_app(scene)

    def picture(text, **fields):
        label = scene.add(pf.Label(text, **{"size": 20, "anchor": (0, 0), "translation": spot((0, 0)), **fields}))
        red = app.snapshot()[..., 0].astype(int)
        scene.remove(label)
        return red

    return picture


def same(first, second):
    return first.any() and np.allclose(first, second, atol=2)


def width_of(text, **fields):
    return pf.Label(text, size=20, **fields).extent[0]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two   three four", "one two\nthree four"),
        ("a well-known", "a well-\nknown"),
        ("my 10\xa0km", "my\n10\xa0km"),
        ("a 0000000000 b", "a\n0000\n0000\n00 b"),
        ("one\n\n  two six", "one\n\n  two\nsix"),
        ("你好世界你好世。", "你好世界\n你好世。"),
        ("你好世界。你好", "你好世\n界。你好"),
        ("שלום עולם גדל", "שלום עולם\nגדל"),
    ],
)
def test_text_wraps_at_the_usual_places(draw, text, lines):
    width = width_of(lines) + 0.01
    assert same(draw(text, width=width), draw(lines))
    assert same(*(draw(x, width=width, anchor=(1, 0), translation=spot((200, 0))) for x in (text, lines)))


def test_the_quad_is_exactly_as_wide_as_a_width_that_can_be_changed():
    label = pf.Label("one two", size=20, anchor=(0, 0))
    natural = label.extent
    for width, extent in (300, (300, 31)), (natural[0], natural), (50, (50, 56)), (1, (1, 156)), (None, natural):
        label.width = width
        assert label.extent == pytest.approx(extent)
        assert np.allclose(label.bounds, ((0, -extent[1], 0), (extent[0], 0, 0)))


@pytest.mark.parametrize("letters", ["你好", "あ한", "بس", "אש", "कह", "กส", "★☺"])
def test_other_scripts_come_from_the_systems_fonts(draw, letters):
    assert len({draw(letter).tobytes() for letter in letters + " \U0010fffd"}) == 4


def test_each_character_comes_from_the_first_font_that_has_it(draw):
    chinese = system_font_with("你").path
    assert same(draw("Text", font=[BOLD, chinese]), draw("Text", font=BOLD))
    assert width_of("Text", font=[chinese, BOLD]) == width_of("Text", font=chinese) != width_of("Text", font=BOLD)
    assert width_of("T你", font=[BOLD, chinese]) == pytest.approx(width_of("T", font=BOLD) + 20, abs=0.5)


def test_an_installed_font_is_found_by_its_files_name():
    path = Path(system_font_with("א").path)
    assert width_of("Text", font=path.name) == width_of("Text", font=path.stem) == width_of("Text", font=path)
    assert width_of("Text", font=path) != width_of("Text") == width_of("Text", font="")


@pytest.mark.skipif(sys.platform != "linux", reason="it sets up fontconfig")
@pytest.mark.parametrize("machine", ["no fontconfig", "a name that is not UTF-8", "no fonts"])
@pytest.mark.slow
def test_fallback_fonts_are_found_on_odd_machines_or_else_missed_aloud(tmp_path, machine):
    (fonts := tmp_path / "fonts").mkdir()
    (tmp_path / "conf").write_text(f"<fontconfig><dir>{fonts}</dir><cachedir>{tmp_path}</cachedir></fontconfig>")
    if machine != "no fonts":
        shutil.copy(system_font_with("א").path, fonts / "a.ttf")
    if "UTF-8" in machine:
        shutil.copy(BOLD, fonts / "caf\udce9.otf")
    script = "import pickframe; print(pickframe.Label('\\u05d0', size=20).extent[0])"
    if machine == "no fontconfig":
        script = f"import ctypes.util; ctypes.util.find_library = lambda name: None; {script}"
    places = {"FONTCONFIG_FILE": f"{tmp_path}/conf", "XDG_DATA_HOME": str(tmp_path), "XDG_DATA_DIRS": str(fonts)}
    run = subprocess.run([sys.executable, "-c", script], env=os.environ | places, capture_output=True, check=True)
    is_found, is_warned = float(run.stdout) == width_of("א"), b"no fonts are installed" in run.stderr
    assert (is_found, is_warned) == (machine != "no fonts", machine == "no fonts")


def test_pairs_are_kerned_and_marks_take_no_room():
    assert width_of("ToToTo") < width_of("TTTooo") - 1
    assert [width_of(text) for text in ("x\u0302", "ש\u05b8", "ที่")] == pytest.approx(list(map(width_of, "xשท")))


def test_arabic_letters_join(draw):
    def pieces(text):
        return np.count_nonzero(np.diff((draw(text, size=80) > 200).any(axis=0))) // 2

    assert (pieces("سلم"), pieces("س\u200cل\u200cم")) == (1, 3)


@pytest.mark.parametrize(
    ("text", "from_the_left"),
    [("אבג", "גבא"), ("ab אב 12 גד cd", "ab דג 12 בא cd"), ("אב (cd) ג!", "!ג (cd) בא"), ("\u2067אב!\u2069c", "!באc")],
)
def test_right_to_left_text_is_put_in_order(draw, text, from_the_left):
    assert same(draw(text), draw(f"\u202d{from_the_left}\u202c"))  # which overrides every direction


def test_python_bidi_still_reports_its_levels():
    assert bidi_levels("levels: [7] 😀א 12") == [0] * 13 + [1, 1, 2, 2]


@pytest.mark.parametrize(
    "text", ["\udc80", "\0", "\u200f", "\u0301", "a" + "\u0301" * 999, "\n \n", "א\x1f\x1cb", "👩‍🚀️"]
)
def test_odd_text_is_drawn(draw, text):
    assert draw(f"{text}I", width=40).any()


def test_importing_pickframe_does_not_load_harfbuzz():
    subprocess.run([sys.executable, "-c", "import sys, pickframe; sys.exit('uharfbuzz' in sys.modules)"], check=True)


@pytest.mark.parametrize("text", ["أُمٌّ لَأَنَّ عٍ", "ฎุ ฏู"])
def test_tall_marks_are_whole_and_move_neither_the_text_nor_its_extent(draw, text):
    middle = {"anchor": (0, 0.5), "translation": spot((0, 60)), "size": 40}
    assert same(draw(text, **middle), draw(f"\n{text}\n\n", **middle))
    assert pf.Label(text, size=20).extent[1] == pytest.approx(31)
