"""Drag and drop. `make_app` holds every test's events to the rules, so each enter here also ends exactly once."""

import dataclasses

import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.testing import Driver
from support.stage import NOWHERE, card, collect, flat_scene, group, spot, work

COIN, OTHER, TRAY, BOWL = (40, 60), (40, 180), (240, 60), (240, 180)
devices = pytest.mark.parametrize("device", ["mouse", "touch"])


class Table:
    """Two coins to drag, and two targets."""

    def __init__(self, make_app):
        self.coin, self.other = card("coin", COIN, z=5, size=30), card("other", OTHER, z=6, size=30)
        self.tray, self.bowl = card("tray", TRAY, size=80), card("bowl", BOWL, size=80)
        self.scene = flat_scene(self.coin, self.other, self.tray, self.bowl)
        self.mover, _ = (node.attach(pf.Manipulator()) for node in (self.coin, self.other))
        self.target, _ = (node.attach(pf.DropTarget()) for node in (self.tray, self.bowl))
        self.app = make_app(self.scene, draw=False)
        self.driver = Driver(self.app)
        self.events = collect(self.app.events.filter(lambda event: isinstance(event, pf.DropEvent)))
        self.ends = collect(self.app.events.filter(lambda event: event.type == "drag_end"))

    def carry(self, start=COIN, to=TRAY, **who):
        self.driver.down(start, **who)
        self.driver.move(to, steps=2, **who)

    def drag(self, start=COIN, to=TRAY, **who):
        self.carry(start, to, **who)
        self.driver.up(**who)

    def told(self):
        line = ", ".join(f"{e.type.removeprefix('drop_')} {e.dragged.name} {e.target.name}" for e in self.events)
        self.events.clear()
        return line


@pytest.fixture
def table(make_app):
    return Table(make_app)


@devices
def test_a_target_hears_enter_leave_and_drop_with_the_hit_behind_what_is_dragged(table, device):
    heard = collect(table.bowl.on("drop"))
    table.carry(device=device)
    assert table.app.pick(*TRAY).node is table.coin
    table.driver.move(BOWL)
    table.driver.up()
    assert table.told() == "enter coin tray, leave coin tray, enter coin bowl, drop coin bowl"
    [drop] = heard
    assert (drop.hit.node, drop.position, drop.device) == (table.bowl, BOWL, device)
    assert drop.hit.point == pytest.approx(spot(BOWL))
    assert [event.type for event in table.driver.events if event.type in ("drop", "drag_end")] == ["drop", "drag_end"]
    assert table.ends[0].dropped_on is table.bowl


def test_what_is_not_dropped_springs_back_and_what_is_does_not_glide_on(table):
    missed = table.coin.on("drag_end").filter(lambda event: event.dropped_on is None)
    missed.subscribe(lambda _: table.app.tween(table.coin, 0.05, translation=spot(COIN, 5)))
    table.drag(to=NOWHERE)
    table.driver.wait(0.1)
    assert table.coin.translation == pytest.approx(spot(COIN, 5))
    table.mover.inertia = True
    table.drag()
    table.driver.wait(0.1)
    assert table.ends[1].velocity[0] > 1000
    assert table.coin.translation == pytest.approx(spot(TRAY, 5))


def test_a_whole_drag_within_one_frame_drops_where_it_is_released(table):
    table.app.input.push(pf.PointerInput("down", *COIN), pf.PointerInput("move", *TRAY), pf.PointerInput("up", *BOWL))
    table.app.step()
    assert table.told() == "enter coin bowl, drop coin bowl"


def test_the_innermost_target_that_accepts_gets_it_and_a_scene_gets_the_background(table):
    table.scene.add(shelf := group("shelf", table.tray)).attach(pf.DropTarget())
    table.scene.attach(pf.DropTarget())
    table.target.accepts = lambda node: node is table.coin
    outer = collect(shelf.on("drop"))
    table.drag()
    table.drag(OTHER, (265, 85))
    table.drag(TRAY, NOWHERE)
    drops = [(e.dragged.name, e.target.name, e.hit and e.hit.node.name) for e in table.events if e.type == "drop"]
    assert drops == [("coin", "tray", "tray"), ("other", "shelf", "tray"), ("coin", "scene", None)]
    assert [event.dragged for event in outer] == [table.other]


def test_only_a_node_with_a_droppable_drag_is_dragged(table):
    table.coin.detach(table.mover)
    for holder, behavior in [
        (table.scene, pf.Drag()),
        (table.coin, pf.Drag(droppable=False)),
        (table.coin, pf.OrbitControls(max_polar=1.6, min_polar=1.5)),
    ]:
        holder.attach(behavior)
        table.drag()
        holder.detach(behavior)
        table.scene.camera = flat_scene().camera
    assert len(table.ends) == 3
    assert table.told() == ""
    with table.coin.on("drag").subscribe():
        table.drag()
    table.coin.attach(pf.Drag())
    table.drag()
    assert table.told() == ", ".join(["enter coin tray, drop coin tray"] * 2)


def test_nothing_is_dropped_on_itself_or_on_what_is_below_it(table):
    table.scene.add(group("shelf", table.tray)).attach(pf.Drag())
    table.bowl.attach(pf.Drag())
    table.drag((215, 60), (265, 60))
    table.drag((215, 180), (265, 180))
    assert len(table.ends) == 2
    assert table.told() == ""


def test_a_pin_hides_no_target_but_can_be_one(table):
    tag = table.scene.add(pf.Pin(name="tag", translation=spot(TRAY, 20)))
    tag.add(pf.Mesh(pf.plane(20, 20), translation=(0, 0, 1)))
    assert table.app.pick(*TRAY).node.parent is tag
    table.drag()
    tag.attach(pf.DropTarget())
    table.drag(OTHER)
    assert table.told() == "enter coin tray, drop coin tray, enter other tag, drop other tag"


def test_instances_are_dragged_and_entered_one_by_one(table):
    chips = pf.Instances(pf.plane(20, 20), translations=[spot((100, 20), 3), spot((100, 120), 3)], name="chips")
    slots = pf.Instances(pf.plane(30, 30), translations=[spot((100, 120)), spot((150, 120))], name="slots")
    table.scene.add(chips).attach(pf.Drag())
    table.scene.add(slots).attach(pf.DropTarget())
    table.driver.down((100, 20))
    table.driver.move((100, 120))
    table.driver.up()
    assert table.told() == "", "the other chip is in the way"
    table.driver.down((100, 120))
    for x in (106, 150):
        table.driver.move((x, 120))
    table.driver.up()
    said = [(event.type, event.instance, event.dragged_instance) for event in table.events]
    assert said == [("drop_enter", 0, 1), ("drop_leave", 0, 1), ("drop_enter", 1, 1), ("drop", 1, 1)]


SPOILERS = {
    "cancel": lambda table: table.app.input.push(pf.PointerInput("cancel", *TRAY)),
    "remove the target": lambda table: table.scene.remove(table.tray),
    "hide the target": lambda table: setattr(table.tray, "visible", False),
    "disable the target": lambda table: setattr(table.target, "enabled", False),
    "detach the target": lambda table: table.tray.detach(table.target),
    "refuse": lambda table: setattr(table.target, "accepts", lambda _: False),
    "remove the dragged node": lambda table: table.scene.remove(table.coin),
    "disable the drag": lambda table: setattr(table.mover, "enabled", False),
}


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_a_spoiled_drag_leaves_and_drops_nothing(table, spoiler):
    leaves = collect(table.tray.on("drop_leave"))
    table.carry()
    SPOILERS[spoiler](table)
    table.app.step()
    assert table.told() == "enter coin tray, leave coin tray"
    assert len(leaves) == 1
    table.driver.up()
    assert table.told() == ""
    assert table.ends[0].dropped_on is None


@pytest.mark.parametrize("spoiler", [name for name in SPOILERS if name != "cancel"])
def test_an_enter_at_the_release_can_still_spoil_the_drop(table, spoiler):
    table.tray.on("drop_enter").subscribe(lambda _: SPOILERS[spoiler](table))
    table.app.input.push(pf.PointerInput("down", *COIN), pf.PointerInput("up", *TRAY))
    table.app.step()
    assert table.told() == "enter coin tray, leave coin tray"


def test_closing_the_app_leaves(table):
    table.carry()
    table.app.close()
    assert table.told() == "enter coin tray, leave coin tray"


@devices
def test_a_target_that_moves_under_a_resting_drag_is_noticed_and_the_window_then_sleeps(table, device):
    table.carry(to=(140, 120), device=device)
    sleeps = lambda: engine_of(table.app).time_to_next_frame(0) is None  # noqa: E731
    table.driver.wait(0.6)
    before = work(table.app)
    table.driver.wait(0.05)
    assert sleeps()
    assert not (work(table.app) - before).any()
    table.tray.translation = spot((140, 120))
    assert not sleeps()
    table.app.step()
    assert table.told() == "enter coin tray"
    assert sleeps()
    table.app.tween(table.tray, 0.05, translation=spot(TRAY))
    table.driver.wait(0.05)
    assert table.told() == "leave coin tray"


def test_fingers_drag_on_their_own_in_one_more_pass_and_see_through_each_other(table):
    def both(action, *places):
        before = table.app.stats.pick_passes
        with table.driver.together():
            for finger, place in enumerate(places):
                action(*place, pointer=finger, device="touch")
        return table.app.stats.pick_passes - before

    both(table.driver.down, [COIN], [OTHER])
    assert both(table.driver.move, [TRAY], [BOWL]) == 2
    assert both(table.driver.move, [TRAY], [TRAY]) == 2
    assert table.told() == "enter coin tray, enter other bowl, leave other bowl, enter other tray"
    table.tray.on("drop").subscribe(lambda event: table.scene.remove(event.dragged))
    table.tray.scale = 1.1
    assert both(table.driver.up, [], []) == 2
    assert table.told() == "drop coin tray, drop other tray"


def test_a_target_that_one_finger_fills_refuses_the_next_in_the_same_frame(table):
    taken = collect(table.tray.on("drop"))
    table.target.accepts = lambda _: not taken
    table.carry(device="touch")
    table.carry(OTHER, pointer=1, device="touch")
    with table.driver.together():
        table.driver.up(pointer=0)
        table.driver.up(pointer=1)
    assert table.told() == "enter coin tray, enter other tray, drop coin tray, leave other tray"


@pytest.mark.gpu
def test_a_target_that_another_finger_drags_still_takes_a_drop(table):
    table.tray.attach(pf.Manipulator())
    table.carry(TRAY, (140, 120), pointer=1, device="touch")
    table.carry(device="touch")
    before = table.app.stats.pick_passes
    table.driver.move((150, 130))
    assert table.app.stats.pick_passes - before == 2
    table.driver.up()
    assert table.told() == "enter coin tray, drop coin tray"


def test_without_an_enabled_target_there_is_no_more_picking(table):
    table.scene.remove(table.bowl)
    table.target.enabled = False
    before = table.app.stats.pick_passes
    table.drag()
    assert table.app.stats.pick_passes - before == 5, "one for each input"


@devices
def test_a_drop_goes_from_an_overlay_into_the_scene(table, device):
    overlay = pf.Scene(pf.ScreenCamera(), background=None)
    icon = overlay.add(pf.Mesh(pf.plane(20, 20), name="icon", translation=(140, 220, 0)))
    icon.attach(pf.Manipulator())
    table.app.add_view(overlay)
    table.drag((140, 220), device=device)
    assert table.events[-1].view is table.app.views[0]
    assert table.events[-1].hit.point == pytest.approx(spot(TRAY))
    assert table.told() == "enter icon tray, drop icon tray"
    assert icon.translation == pytest.approx((*TRAY, 0))


def test_removing_the_view_of_a_target_leaves(table):
    inset = flat_scene(bin_ := card("bin", (160, 120), size=300))
    bin_.attach(pf.DropTarget())
    view = table.app.add_view(inset, rect=(120, 100, 60, 60))
    table.carry(to=(150, 130))
    table.app.remove_view(view)
    table.driver.up()
    assert table.told() == "enter coin bin, leave coin bin"


def test_an_accepts_that_raises_refuses_and_costs_the_drag_nothing(table):
    table.carry()
    table.target.accepts = lambda node: node.data["kind"]
    with pytest.raises(KeyError):
        table.driver.up()
    assert table.told() == "enter coin tray, leave coin tray"
    assert len(table.ends) == 1
    with pytest.raises(TypeError, match="accepts must be a function of the dragged node"):
        pf.DropTarget("coin")


def test_a_clone_is_a_target_of_its_own(table):
    table.target.accepts = lambda node: node is table.other
    twin = table.scene.add(table.tray.clone())
    twin.name, twin.translation = "twin", spot((140, 120))
    table.drag(to=(120, 120))
    table.drag(OTHER, (165, 120))
    assert table.told() == "enter other twin, drop other twin"


def test_a_replay_drops_the_same_and_its_check_notices_another_target(table, make_app, tmp_path):
    with table.app.record(log := tmp_path / "drop.jsonl"):
        table.drag(device="touch")
    again = Table(make_app)
    again.app.replay(log, check=True)
    assert [(e.type, e.time, e.position) for e in again.events] == [(e.type, e.time, e.position) for e in table.events]
    changed = Table(make_app)
    changed.target.enabled = False
    with pytest.raises(AssertionError, match="expected drop on '/tray', but got nothing"):
        changed.app.replay(log, check=True)


def test_the_rule_checker_refuses_drop_events_that_do_not_pair(table):
    table.carry()
    rules, [enter] = Driver(table.app).rules, table.events
    for event, cause in [
        (enter, "over a target already"),
        (dataclasses.replace(enter, dragged=table.other), "not dragged"),
        (dataclasses.replace(enter, type="drop", target=table.bowl), "not entered"),
    ]:
        with pytest.raises(AssertionError, match=cause):
            rules.check(event)


@devices
def test_a_row_is_dragged_sideways_out_of_a_list_that_still_scrolls(make_app, device):
    scene = pf.Scene(pf.ScreenCamera())
    view = scene.add(pf.ScrollView((100, 200)))
    rows = [view.content.add(pf.Mesh(pf.plane(100, 40), translation=(50, 20 + 40 * n, 0))) for n in range(9)]
    tray = scene.add(pf.Mesh(pf.plane(80, 80), translation=(*TRAY, 0)))
    tray.attach(pf.DropTarget())
    copy = scene.add(pf.Mesh(pf.plane(100, 40), pickable=False))
    rows[1].attach(pf.Drag(axis="x"))
    pf.route(rows[1].on("drag").map(lambda event: (*event.center, 1)), copy, "translation")
    drops, driver = collect(tray.on("drop")), Driver(make_app(scene, draw=False))
    driver.drag(rows[1], by=(0, -30), device=device, steps=3)
    driver.drag(rows[1], TRAY, device=device, steps=3)
    assert ([event.dragged for event in drops], round(view.offset)) == ([rows[1]], 30)
    assert copy.translation == pytest.approx((*TRAY, 1))
