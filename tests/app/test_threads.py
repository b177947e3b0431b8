"""Who may edit a shown scene: an edit on any other thread raises, and none that is allowed is lost."""

import copy
import gc
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import pickframe as pf
from support.waiting import PATIENCE

CURE = r"observe_on\(app\.scheduler\) or app\.scheduler\.schedule"


@pytest.fixture
def pool():
    with ThreadPoolExecutor(1) as pool:
        yield pool


@pytest.fixture
def elsewhere(pool):
    """Calls a function on one other thread, which lives on, and gives its result or raises its error."""
    return lambda function, *args: pool.submit(function, *args).result(PATIENCE)


@pytest.fixture
def hasty_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


@pytest.fixture
def shown(make_app):
    scene = pf.Scene()
    mesh = scene.add(pf.Mesh(pf.box(), pf.Material("red", unlit=True)))
    return SimpleNamespace(
        scene=scene,
        mesh=mesh,
        mover=mesh.attach(pf.Manipulator()),
        cloud=scene.add(pf.Points([(1, 1, 0)])),
        cubes=scene.add(pf.Instances(pf.box(), translations=[(-2, 0, 0)])),
        label=scene.add(pf.Label("a", translation=(0, -1, 0))),
        loose=pf.Node().add(pf.Node()),
        app=make_app(scene, size=(64, 64)),
    )


def move(node, x=1):
    node.translation = (x, 0, 0)


def state(s):
    return (
        [(node, node.name, node.matrix.tolist(), node.alignment) for node in s.scene.walk()],
        (s.mover.node, s.mover.enabled, s.loose.parent, s.label.text, s.scene.camera, s.scene.camera.near),
        (s.mesh.material, s.mesh.material.color, s.mesh.geometry, s.cubes.geometry, s.cloud.size),
        [each.tolist() for each in (s.cloud.positions, s.cloud.colors, s.cubes.scales)],
        [each.geometry.positions.tolist() for each in (s.mesh, s.cubes)],
        s.app.snapshot().tobytes(),
    )


EDITS = {
    "field": lambda s: move(s.mesh),
    "name": lambda s: setattr(s.mesh, "name", "x"),
    "matrix": lambda s: setattr(s.mesh, "matrix", np.diag((2, 2, 2, 1))),
    "add": lambda s: s.scene.add(s.loose),
    "take": lambda s: s.loose.add(s.mesh),
    "reorder": lambda s: s.scene.add(s.mesh),
    "remove": lambda s: s.scene.remove(s.mesh),
    "attach": lambda s: s.cloud.attach(s.mover),
    "attach elsewhere": lambda s: s.loose.attach(s.mover),
    "detach": lambda s: s.mesh.detach(s.mover),
    "behavior": lambda s: setattr(s.mover, "enabled", False),
    "alignment": lambda s: s.mesh.set_alignment(z=(s.cloud, "origin")),
    "array": lambda s: setattr(s.cloud, "positions", []),
    "update points": lambda s: s.cloud.update(0, colors="blue"),
    "update instances": lambda s: s.cubes.update(0, scales=2),
    "size": lambda s: setattr(s.cloud, "size", 9),
    "text": lambda s: setattr(s.label, "text", "b"),
    "new material": lambda s: setattr(s.mesh, "material", pf.Material()),
    "new geometry": lambda s: setattr(s.mesh, "geometry", pf.sphere()),
    "new geometry of instances": lambda s: setattr(s.cubes, "geometry", pf.sphere()),
    "material": lambda s: setattr(s.mesh.material, "color", "blue"),
    "geometry": lambda s: setattr(s.mesh.geometry, "positions", s.mesh.geometry.positions * 2),
    "geometry of instances": lambda s: s.cubes.geometry.update(positions=s.cubes.geometry.positions * 2),
    "camera": lambda s: setattr(s.scene, "camera", pf.OrthographicCamera()),
    "near": lambda s: setattr(s.scene.camera, "near", 1),
    "frame": lambda s: s.scene.camera.frame(s.mesh),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_on_another_thread_names_the_cure_and_changes_nothing_until_the_app_closes(shown, elsewhere, edit):
    shown.app.step()
    before = state(shown)
    with pytest.raises(RuntimeError, match=CURE):
        elsewhere(edit, shown)
    assert state(shown) == before
    shown.app.close()
    elsewhere(edit, shown)


def test_the_cure_works(shown, elsewhere):
    shown.app.step()
    elsewhere(shown.app.scheduler.schedule, lambda *_: move(shown.mesh))
    shown.app.step()
    assert shown.mesh.bounds[0] == (0.5, -0.5, -0.5)


def test_a_handler_may_wait_for_a_worker_that_reads_clones_or_is_refused(shown, elsewhere):
    def handler(*_):
        found.append(elsewhere(lambda: (shown.mesh.clone().bounds, shown.mesh.bounds, shown.app.pick(32, 32).node)))
        with pytest.raises(RuntimeError, match=CURE):
            elsewhere(move, shown.mesh)
        move(shown.mesh)

    found, box = [], shown.mesh.bounds
    shown.app.scheduler.schedule(handler)
    shown.app.step()
    assert found == [(box, box, shown.mesh)]


def test_a_worker_may_build_with_what_is_shown_and_follows_its_edits(shown, elsewhere):
    def build():
        group = pf.Node()
        move(group.add(pf.Mesh(shown.mesh.geometry, shown.mesh.material)))
        group.add(pf.Instances(shown.mesh.geometry, shown.mesh.material, [(0, 0, 0)])).update(0, translations=(0, 2, 0))
        copy.copy(shown.mesh.material).color = "blue"
        assert group.bounds == ((-0.5, -0.5, -0.5), (1.5, 2.5, 0.5))
        return group

    shown.app.step()
    group = elsewhere(build)
    shown.mesh.geometry.positions = shown.mesh.geometry.positions * 2
    assert elsewhere(lambda: group.bounds) == ((-1, -1, -1), (2, 3, 1))
    assert shown.scene.add(group).bounds == ((-1, -1, -1), (2, 3, 1))


def test_a_worker_may_have_a_node_as_soon_as_it_is_removed(shown, elsewhere):
    shown.app.step()
    for node in (shown.mesh, shown.cloud):
        shown.scene.remove(node)
    elsewhere(setattr, shown.mesh.material, "color", "blue")
    elsewhere(setattr, shown.cloud, "positions", [(1.5, 0, 0)])
    for node in (shown.mesh, shown.cloud):
        shown.scene.add(node)
    assert shown.app.snapshot()[32, 32, :3].tolist() == [0, 0, 255]
    assert shown.app.pick(*shown.app.project((1.5, 0, 0))).node is shown.cloud


def test_an_app_made_on_one_thread_can_be_edited_and_run_on_another(shown, elsewhere):
    elsewhere(move, shown.mesh)
    elsewhere(shown.app.step)
    elsewhere(move, shown.mesh, 2)
    with pytest.raises(RuntimeError, match=CURE):
        move(shown.mesh, 3)
    assert shown.mesh.translation == (2, 0, 0)


@pytest.mark.parametrize(
    "take", [pf.App.step, pf.App.update, pf.App.render, pf.App.snapshot, lambda app: app.pick(1, 1)]
)
def test_a_frame_or_a_query_hands_the_app_over(shown, elsewhere, take):
    shown.app.step()
    elsewhere(take, shown.app)
    elsewhere(move, shown.mesh)
    with pytest.raises(RuntimeError, match=r"call app\.step\(\) on this thread first"):
        move(shown.mesh, 2)
    take(shown.app)
    move(shown.mesh, 3)


def test_a_thread_that_has_ended_leaves_the_scene_to_any_other(shown):
    thread = threading.Thread(target=shown.app.step)
    thread.start()
    thread.join()
    move(shown.mesh)
    assert shown.app.pick(*shown.app.project((1.4, 0, 0.5))).node is shown.mesh


def test_a_scene_is_guarded_for_as_long_as_a_view_shows_it(shown, elsewhere):
    shown.app.step()
    overlay = pf.Scene()
    view = shown.app.add_view(overlay)
    with pytest.raises(RuntimeError, match=CURE):
        elsewhere(move, overlay)
    shown.app.remove_view(view)
    elsewhere(move, overlay)


def test_an_app_that_is_dropped_guards_nothing(elsewhere):
    scene = pf.Scene()
    pf.App(scene, (8, 8), headless=True).step()
    gc.collect()
    elsewhere(move, scene)


@pytest.mark.usefixtures("hasty_switches")
def test_no_edit_is_lost_while_the_first_frame_starts(make_app, pool):
    def edit(nodes, started):
        with pytest.raises(RuntimeError, match=CURE):  # noqa: PT012
            for turn in range(10**9):
                move(nodes[turn % len(nodes)], turn)
                started.set()

    box = pf.box()
    for _ in range(10):
        scene, started = pf.Scene(), threading.Event()
        nodes = [scene.add(pf.Mesh(box)) for _ in range(50)]
        app = make_app(scene, size=(8, 8))
        editing = pool.submit(edit, nodes, started)
        started.wait(PATIENCE)
        app.step()
        editing.result(PATIENCE)
        assert [node.bounds[0][0] + 0.5 for node in nodes] == [node.translation[0] for node in nodes]


@pytest.mark.usefixtures("hasty_switches")
def test_two_apps_on_two_threads_both_edit_one_scene_and_lose_nothing(make_app, pool):
    def run(app, own):
        app.step()
        for turn in range(40):
            app.scheduler.schedule(lambda *_, x=turn: [move(node, x) for node in own[::2]])
            app.step()
            for node in own[1::2]:
                move(scene.add(node), turn)
            assert [node.bounds[0][0] + 0.5 for node in own] == [turn] * len(own)

    scene, box = pf.Scene(), pf.box()
    nodes = [scene.add(pf.Mesh(box)) for _ in range(40)]
    first, second = (make_app(scene, size=(8, 8), draw=False) for _ in range(2))
    other = pool.submit(run, second, nodes[20:])
    run(first, nodes[:20])
    other.result(PATIENCE)
    with ThreadPoolExecutor(1) as third, pytest.raises(RuntimeError, match=CURE):
        third.submit(move, nodes[0]).result(PATIENCE)


def test_an_apps_focus_size_and_views_are_its_own_threads_to_change(make_app, elsewhere):
    scene = pf.Scene()
    node, app = scene.add(pf.Node(focusable=True)), make_app(scene, size=(40, 40))
    view = app.add_view(scene, rect=(0, 0, 9, 9))
    app.step()
    settings = (app, "focus", node), (app, "size", (5, 5)), (view, "rect", None), (view, "camera", None)
    for edit in [*((setattr, *each) for each in settings), (app.remove_view, view), (app.add_view, scene)]:
        with pytest.raises(RuntimeError, match=CURE):
            elsewhere(*edit)
    assert (app.focus, app.size, view.rect, len(app.views)) == (None, (40, 40), (0, 0, 9, 9), 2)
