"""Handlers that change the tree while an event is on its way."""

from support.stage import A, B, collect, play, told, trace


def test_a_group_removed_by_an_out_handler_still_gets_its_leave(app, scene):
    group = scene.find("group")
    heard = collect(group.on("pointer_enter", "pointer_leave"))
    play(app, "move", A)
    scene.find("a").on("pointer_out").subscribe(lambda _: scene.remove(group))
    play(app, "move", B)
    assert told(heard) == "enter group, leave group"


def test_handlers_that_keep_moving_the_hovered_node_do_not_hang_the_frame(app, scene):
    group, a = scene.find("group"), scene.find("a")
    enters = collect(group.on("pointer_enter"))
    group.on("pointer_enter").take(1000).subscribe(lambda _: scene.add(a))
    group.on("pointer_leave").subscribe(lambda _: group.add(a))
    play(app, "move", A)
    assert 1 <= len(enters) < 20


def test_a_click_bubbles_through_the_ancestors_that_the_node_has_by_then(app, scene):
    group, a = scene.find("group"), scene.find("a")
    old, new = collect(group.on("click")), collect(scene.find("c").on("click"))
    a.on("pointer_up").subscribe(lambda _: (scene.find("c").add(a), scene.remove(group)))
    play(app, "down up", A)
    assert (told(old), told(new)) == ("", "click a")


def test_a_node_removed_by_an_over_handler_is_never_entered(app, scene):
    a = scene.find("a")
    events = trace(a)
    a.on("pointer_over").subscribe(lambda _: a.parent.remove(a))
    play(app, "move", A)
    assert told(events) == "over a, out a"
