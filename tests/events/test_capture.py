"""A press keeps its pointer, and every down ends in exactly one up or cancel."""

from collections import Counter

import numpy as np
import pytest

import pickframe as pf
from support.stage import NOWHERE, PRESS, A, B, C, card, collect, play, send, told, trace, walk


def test_press_a_move_off_and_release_in_one_frame_and_a_gets_the_up(app, scene):
    events = trace(scene, *PRESS, "pointer_move")
    send(app, "down", A)
    send(app, "move up", C)
    app.step()
    assert [e.hit.node.name for e in events] == ["a", "c", "c"]
    assert told(events) == "down a, move a, up a"


def test_enter_and_leave_go_on_telling_what_is_under_a_captured_pointer(app, scene):
    play(app, "down", A)
    events = trace(scene, "pointer_enter", "pointer_leave", "pointer_move")
    play(app, "move", B)
    assert told(events) == "leave a, enter b, move a"
    play(app, "up move", B)
    assert told(events) == "move b"


def test_a_drag_goes_on_outside_the_window(app, scene):
    events = trace(scene, *PRESS, "pointer_move")
    play(app, "down", A)
    play(app, "leave move up", (-50, 900))
    assert [(e.position, e.hit) for e in events[1:]] == [((-50, 900), None)] * 2
    assert told(events) == "down a, move a, up a"


def test_each_button_has_its_own_down_and_up_and_capture_lasts_until_the_last(app, scene):
    events = trace(scene, "pointer_down", "pointer_up", "pointer_move")
    play(app, "down", A)
    play(app, "down", C, button="right")
    play(app, "up move", C)
    play(app, "up move", C, button="right")
    assert [e.button for e in events if e.type != "pointer_move"] == ["left", "right", "left", "right"]
    assert [e.buttons for e in events] == [{"left"}, {"left", "right"}, {"right"}, {"right"}, set(), set()]
    assert told(events) == "down a, down a, up a, move a, up a, move c"


def test_a_pressed_node_made_unpickable_keeps_its_capture_and_finds_its_drop_target(app, scene):
    ups = trace(scene, "pointer_up", "pointer_cancel")
    play(app, "down", A)
    scene.find("a").translation = (250, -120, 1)
    scene.find("a").pickable = False
    play(app, "move up", C)
    assert ups[0].hit.node.name == "c"
    assert told(ups) == "up a"


def test_two_fingers_drag_two_nodes_and_each_node_gets_all_of_its_own_moves(app, scene):
    moves = [collect(scene.find(name).on("pointer_move")) for name in "ac"]
    for step in range(6):
        for finger, (x, y) in enumerate([A, C]):
            send(app, "move" if step else "down", (x, y + 20 * step), device="touch", pointer=finger)
        app.step()
    for finger, (x, y) in enumerate([A, C]):
        expected = [(finger, (x, y + 20 * step)) for step in range(1, 6)]
        assert [(e.pointer, e.position) for e in moves[finger]] == expected


def test_a_mouse_and_a_touch_with_the_same_number_are_different_pointers(app, scene):
    events = trace(scene, *PRESS)
    for phase in ("down", "up"):
        play(app, phase, A)
        play(app, phase, C, device="touch")
    assert told(events) == "down a, down c, up a, click a, up c, click c"


def test_a_cancel_mid_drag_gives_one_cancel_and_the_next_press_starts_afresh(app, scene):
    events = trace(scene, *PRESS)
    play(app, "down", A)
    play(app, "move cancel cancel up", B)
    play(app, "down up", C)
    assert told(events) == "down a, cancel a, down c, up c, click c"


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_an_up_with_no_down_is_dropped(app, scene, device):
    events = trace(scene, *PRESS)
    play(app, "up cancel", A, device=device)
    assert not events


@pytest.mark.parametrize("device", ["mouse", "touch"])
def test_a_second_down_for_a_live_finger_cancels_the_old_press_and_starts_a_new_one(app, scene, device):
    events = trace(scene, *PRESS)
    play(app, "down", A, device=device)
    play(app, "down up", C, device=device)
    assert told(events) == "down a, cancel a, down c, up c, click c"


def test_lose_a_release_in_one_app_then_click_in_another_and_the_second_app_works(app, make_app, scene):
    play(app, "down", A)
    events = trace(scene, *PRESS)
    play(make_app(scene), "down up", C)
    assert told(events) == "down c, up c, click c"


def test_closing_the_app_cancels_each_press_once(app, scene):
    play(app, "down", A)
    play(app, "down", C, device="touch")
    events = trace(scene, *PRESS)
    app.close()
    app.close()
    assert sorted(told(events).split(", ")) == ["cancel a", "cancel c"]


@pytest.mark.parametrize("removed", ["a", "group"])
def test_removing_the_pressed_node_cancels_along_its_old_ancestors_and_then_it_hears_nothing(app, scene, removed):
    play(app, "down", A)
    heard = collect(scene.find("a").events)
    above = [collect(node.on("pointer_cancel")) for node in (scene.find("group"), scene)]
    ends = collect(scene.on("pointer_up", "click"))
    scene.find(removed).parent.remove(scene.find(removed))
    assert not heard
    app.step()
    assert told(heard) == "cancel a, out a, leave a"
    assert [told(cancels) for cancels in above] == ["cancel a", "cancel a"]
    play(app, "move up", A)
    assert (heard, ends) == ([], [])


@pytest.mark.parametrize("parent", ["group", "scene"])
def test_moving_the_pressed_node_within_its_scene_is_not_removal(app, scene, parent):
    events = trace(scene, *PRESS)
    home = scene if parent == "scene" else scene.find("group")
    scene.find("a").on("pointer_down").subscribe(lambda event: home.add(event.target))
    play(app, "down up", A)
    assert told(events) == "down a, up a, click a"


def test_a_handler_removes_the_node_and_neither_it_nor_one_added_in_its_place_gets_its_waiting_events(app, scene):
    parent, newcomer = scene.find("group"), card("newcomer", A)
    heard = [collect(node.on(*PRESS, "pointer_move", "wheel")) for node in (scene.find("a"), newcomer)]

    def replace(event):
        parent.remove(event.target)
        parent.add(newcomer)

    scene.find("a").on("click").subscribe(replace)
    send(app, "down up move down move up", A)
    app.input.push(pf.WheelInput(*A, dy=1))
    app.step()
    assert [told(events) for events in heard] == ["down a, up a, click a", ""]
    play(app, "down up", A)
    assert [told(events) for events in heard] == ["", "down newcomer, up newcomer, click newcomer"]


def test_a_waiting_down_on_a_removed_node_is_dropped_with_its_up_and_its_id_names_no_new_node(app, scene):
    events = collect(scene.on(*PRESS))
    send(app, "down", A)
    app.render()
    scene.find("group").remove(scene.find("a"))
    app.render()
    scene.add(card("newcomer", A))
    send(app, "up", A)
    send(app, "down up", C)
    app.step()
    assert told(events) == "down c, up c, click c"


@pytest.mark.parametrize("seed", range(6))
def test_under_random_input_and_removals_every_down_ends_once_and_every_enter_is_left(app, scene, seed):
    rng = np.random.default_rng(seed)
    homes = [(scene.find(name), scene.find(name).parent) for name in ("a", "b", "c", "group")]
    nodes = list(walk(scene))
    events = trace(scene)

    def add_or_remove(_=None):
        node, home = homes[rng.integers(4)]
        home.add(node) if node.parent is None else home.remove(node)

    scene.on("pointer_down", "pointer_up").subscribe(lambda _: rng.random() < 0.1 and add_or_remove())
    for _ in range(400):
        phase = rng.choice(["down", "down", "move", "move", "up", "up", "cancel", "leave"])
        device, pointer = [("mouse", 0), ("touch", 0), ("touch", 1), ("pen", 0)][rng.integers(4)]
        send(app, str(phase), [A, B, C, NOWHERE][rng.integers(4)], device=device, pointer=pointer)
        rng.choice([app.render, lambda: app.update(0.05), add_or_remove, int], p=[0.1, 0.1, 0.05, 0.75])()
    for device in ("mouse", "pen"):
        send(app, "cancel leave", A, device=device)
    for finger in (0, 1):
        send(app, "cancel", A, device="touch", pointer=finger)
    app.step()

    opens = {"pointer_down": "press", "pointer_enter": "inside", "pointer_over": "over"}
    closes = {
        "pointer_up": "press",
        "pointer_cancel": "press",
        "pointer_leave": "inside",
        "pointer_out": "over",
    }
    state = Counter()
    for e in events:
        if kind := opens.get(e.type) or closes.get(e.type):
            key = (kind, e.device, e.pointer, nodes.index(e.target))
            state[key] += 1 if e.type in opens else -1
            assert state[key] in (0, 1), f"{e.type} on {e.target.name} out of turn"
    assert not +state
    assert len(state) > 20
