import pytest

import pickframe as pf
from support.stage import NOWHERE, A, B, C, collect, play, three_cards


@pytest.mark.parametrize(("button", "letter"), [("left", ""), ("middle", "M"), ("right", "R")])
def test_a_press_gives_emmas_strings_and_its_end_goes_to_the_pressed_node(make_app, button, letter):
    app = make_app(three_cards())
    pressed, other = (collect(app.scene.find(name).pick_event) for name in "ac")
    play(app, "move down", A, button=button)
    play(app, "move up", C, button=button)
    down, up = f"OVER{letter}BUTTONDOWN", f"OVER{letter}BUTTONUP"
    assert pressed == ["ENTERED", "OVERMOVED", down, "EXITED", "OVERBUTTONDOWNMOVED", up]
    assert other == ["ENTERED"]


def test_a_group_hears_everything_below_it_and_is_entered_once(make_app):
    app = make_app(three_cards())
    heard = collect(app.scene.find("group").pick_event)
    for position in (A, B, NOWHERE):
        play(app, "move", position)
    assert heard == ["ENTERED", "OVERMOVED", "OVERMOVED", "EXITED"]


def test_a_touch_counts_as_the_left_button(make_app):
    app = make_app(three_cards())
    heard = collect(app.scene.find("a").pick_event)
    play(app, "down", A, device="touch")
    play(app, "move up", (85, 120), device="touch")
    assert heard == ["ENTERED", "OVERBUTTONDOWN", "OVERBUTTONDOWNMOVED", "OVERBUTTONUP", "EXITED"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({}, [2]), ({"device": "touch"}, [2]), ({"button": "right"}, []), ({"button": "middle"}, [])],
)
def test_click_time_is_the_time_of_each_left_press(make_app, fields, expected):
    app = make_app(three_cards())
    times = collect(app.scene.find("group").click_time)
    for phase in ("down", "up"):
        app.input.push(pf.PointerInput(phase, *A, **fields))
        app.step(2)
        assert times == expected
