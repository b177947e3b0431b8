import pytest

import pickframe as pf
from support.stage import BOUNDARY, NOWHERE, A, B, C, card, collect, play, send, spot, told, trace, work

ARRIVING = "over a, enter scene, enter group, enter a"
DEPARTING = "out a, leave a, leave group, leave scene"


def test_out_leave_over_and_enter_come_in_that_order_before_the_move(app, scene):
    events = trace(scene)
    for position, expected in [
        (A, f"{ARRIVING}, move a"),
        ((85, 125), "move a"),
        (C, "out a, leave a, leave group, over c, enter c, move c"),
        (NOWHERE, "out c, leave c, over scene, move scene"),
        (B, "out scene, over b, enter group, enter b, move b"),
    ]:
        play(app, "move", position)
        assert told(events) == expected


def test_move_between_two_parts_of_one_group_and_the_group_gets_neither_leave_nor_enter(app, scene):
    play(app, "move", A)
    heard = collect(scene.find("group").on(*BOUNDARY))
    play(app, "move", B)
    assert told(heard) == "out a, over b"


@pytest.mark.parametrize(("end", "ending"), [("up", "up a, click a"), ("cancel", "cancel a")])
def test_a_touch_enters_on_down_and_leaves_after_it_ends(app, scene, end, ending):
    events = trace(scene)
    play(app, "down", A, device="touch")
    assert told(events) == f"{ARRIVING}, down a"
    play(app, end, A, device="touch")
    # W3C Pointer Events lets the click come before or after the leave.
    assert told(events) in (f"{ending}, {DEPARTING}", f"{end} a, {DEPARTING}, click a")


def test_a_mouse_stays_over_its_node_after_a_click(app, scene):
    events = trace(scene, *BOUNDARY)
    play(app, "down up", A)
    assert told(events) == ARRIVING


def test_move_onto_a_and_leave_the_window_in_one_frame_and_nothing_stays_hovered(app, scene):
    events = trace(scene, *BOUNDARY)
    send(app, "move leave leave", A)
    app.step()
    assert told(events) == f"{ARRIVING}, {DEPARTING}"
    scene.find("b").translation = spot(A, 1)
    app.step()
    assert not events


def test_each_pointer_hovers_on_its_own(app, scene):
    events = collect(scene.find("a").on("pointer_enter", "pointer_leave"))
    play(app, "move", A)
    play(app, "move", A, device="pen")
    play(app, "move", B)
    assert [(e.type, e.device) for e in events] == [
        ("pointer_enter", "mouse"),
        ("pointer_enter", "pen"),
        ("pointer_leave", "mouse"),
    ]


@pytest.mark.parametrize("mover", ["node", "camera"])
def test_move_a_node_or_the_camera_under_a_resting_mouse_gives_one_enter_later_one_leave(app, scene, mover):
    node, speed = (scene.find("c"), 10) if mover == "node" else (scene.camera, -10)
    play(app, "move", (250, 60))
    events, moves = (
        collect(scene.find("c").on("pointer_enter", "pointer_leave")),
        trace(scene, "pointer_move"),
    )
    for _ in range(14):
        x, y, z = node.translation
        node.translation = (x, y + speed, z)
        app.step()
    assert (told(events), moves) == ("enter c, leave c", [])
    still = work(app)
    for _ in range(5):
        app.step()
    assert not (work(app) - still).any()


@pytest.mark.parametrize(
    "change",
    [
        lambda app, a: setattr(a, "visible", False),
        lambda app, a: setattr(a.parent, "pickable", False),
        lambda app, a: setattr(a.material, "color", (1, 1, 1, 0)),
        lambda app, a: a.parent.remove(a),
        lambda app, a: a.parent.add(card("cover", A, 1)),
        lambda app, a: setattr(app, "size", (640, 480)),
    ],
    ids=["hidden", "unpickable", "clear", "removed", "covered", "resized"],
)
def test_any_change_that_takes_a_node_from_under_a_resting_mouse_gives_it_one_leave(app, scene, change):
    leaves = collect(scene.find("a").on("pointer_leave"))
    play(app, "move", A)
    change(app, scene.find("a"))
    app.step()
    assert told(leaves) == "leave a"
    app.step()
    assert not leaves


def test_a_resting_mouse_is_picked_again_only_while_something_listens_for_hover(app, scene):
    scene.on("click", "pointer_move").subscribe(lambda event: None)
    play(app, "move", A)

    def passes_after_a_change():
        before = app.stats.pick_passes
        scene.find("a").alpha *= 0.9
        app.step()
        return app.stats.pick_passes - before

    assert passes_after_a_change() == 0
    subscription = scene.find("c").on("pointer_enter").subscribe(lambda event: None)
    assert passes_after_a_change() == 1
    subscription.dispose()
    assert passes_after_a_change() == 0


def test_the_old_position_is_not_picked_again_when_the_mouse_has_input_waiting(app, scene):
    play(app, "move", NOWHERE)
    events = collect(scene.find("c").events)
    scene.find("c").translation = spot(NOWHERE)
    before = app.stats.pick_passes
    play(app, "move", A)
    assert (events, app.stats.pick_passes - before) == ([], 1)


def test_keys_waiting_do_not_hold_back_the_resting_mouse(app, scene):
    play(app, "move", NOWHERE)
    entered = collect(scene.find("c").on("pointer_enter"))
    scene.find("c").translation = spot(NOWHERE)
    app.input.push(pf.KeyInput("down", "x"))
    app.step()
    assert told(entered) == "enter c"


def test_a_hovered_node_moved_to_another_parent_leaves_the_old_one_and_enters_the_new(app, scene):
    events = trace(scene, "pointer_enter", "pointer_leave")
    new = scene.add(pf.Node(name="new"))
    entered = collect(new.on("pointer_enter"))
    play(app, "move", A)
    events.clear()
    new.add(scene.find("a"))
    app.step()
    assert (told(events), told(entered)) == ("leave group", "enter new")
