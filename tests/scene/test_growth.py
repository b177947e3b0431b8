"""What grows with a scene must grow no faster than it, and shrink with it."""

import gc
import threading
import tracemalloc

import numpy as np
import pytest
import wgpu

import pickframe as pf
from pickframe.scene.core.tree import reading, tree_of
from support.work import lines_run

QUAD = pf.plane(0.5, 0.5)


def lists_with_a_row_each(make_app, count):
    scene = pf.Scene()
    views = [scene.add(pf.ScrollView((1, 1), translation=(2 * x, 0, 0))) for x in range(count)]
    app = make_app(scene)
    app.pick(0, 0)

    def work():
        for view in views:
            view.content.add(pf.Mesh(QUAD, translation=(0.5, -3, -0.1)))
            assert view.max_offset == pytest.approx(2.25)

    return work


def lists_filled_in_one_frame(make_app, count):
    scene = pf.Scene()
    views = [scene.add(pf.ScrollView((1, 1), translation=(2 * x, 0, 0))) for x in range(count)]
    app = make_app(scene)
    app.pick(0, 0)
    return lambda: ([view.content.add(pf.Mesh(QUAD, translation=(0.5, -3, -0.1))) for view in views], app.update())


def rows_of_one_list(make_app, count):
    scene = pf.Scene()
    view = scene.add(pf.ScrollView((1, 1)))
    make_app(scene).pick(0, 0)

    def work():
        for number in range(count):
            row = view.content.add(pf.Node(translation=(0.5, -1 - number, 0)))
            row.add(pf.Mesh(QUAD, pf.Material(layered=True)))
            assert view.max_offset == pytest.approx(number + 0.25)

    return work


def subscriptions_to_one_node(make_app, count):
    scene = pf.Scene()
    make_app(scene)

    def work():
        for subscription in [scene.on("click").subscribe(print) for _ in range(count)]:
            subscription.dispose()

    return work


@pytest.mark.parametrize(
    "build", [lists_with_a_row_each, lists_filled_in_one_frame, rows_of_one_list, subscriptions_to_one_node]
)
def test_eight_times_as_many_take_eight_times_the_work(make_app, build):
    few, many = (lines_run(build(make_app, count)) for count in (15, 120))
    assert many < 8.4 * few


def add_and_remove_a_crowd(app):
    crowd = [app.scene.add(pf.Mesh(QUAD, translation=(50, 0, 0))) for _ in range(12_000)]
    app.step()
    most = tracemalloc.get_traced_memory()[0]
    while crowd:
        app.scene.remove(crowd.pop())
    app.step()
    return most


def test_a_crowd_that_has_left_takes_its_memory_with_it(app):
    app.step()
    gc.disable()  # it must not wait for a collection, which in a large program is rare
    tracemalloc.start()
    try:
        most = add_and_remove_a_crowd(app)
        left = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
        gc.enable()
    assert left < most / 10  # Python keeps nearly a megabyte of freed tuples


@pytest.mark.gpu
def test_what_remains_after_a_crowd_is_drawn_and_hit_as_before_in_every_app(make_app):
    scene = pf.Scene()
    crowd = scene.add(pf.Node(translation=(50, 0, 0)))
    for _ in range(12_000):  # first, so that the others' rows must change
        crowd.add(pf.Node())
    cut = scene.add(pf.Mesh(pf.box(1, 1, 1), outline="red", clip_planes=(0, -1, 0, 0.2), translation=(-1.5, 0, 0)))
    scene.add(pf.Pin(cut)).add(pf.Label("pinned", size=20, translation=(0, 50, 0)))
    scene.add(pf.Billboard(translation=(1.5, 0, 0), rotation=pf.axis_angle((0, 1, 0), 1))).add(pf.Mesh(QUAD))
    scene.add(pf.PointLight(translation=(0, 0, 3), intensity=6))
    first, second = (scene.add(pf.Mesh(QUAD, pf.Material(color))) for color in ("blue", "green"))
    scene.add(first)
    apps = make_app(scene), make_app(scene, size=(200, 200))

    def seen():
        return [(app.snapshot().tobytes(), app.pick(*app.project((0, 0, 0))).node) for app in apps]

    before = seen()
    scene.remove(crowd)
    assert seen() == before
    first.translation, second.material.color = (0, 5, 0), "red"
    for app in apps:
        x, y = app.project((0, 0, 0))
        assert app.pick(x, y).node is second
        assert np.argmax(app.snapshot()[int(y), int(x), :3]) == 0


def scene_with_a_crowd():
    scene = pf.Scene()
    crowd = scene.add(pf.Node())
    for _ in range(12_000):
        crowd.add(pf.Node())
    return scene, crowd


def test_an_empty_group_that_has_a_length_outlasts_a_crowd():
    class Group(pf.Node):
        def __len__(self):
            return len(self.children)

    scene, crowd = scene_with_a_crowd()
    group = scene.add(Group(translation=(1, 0, 0)))
    assert scene.bounds is None
    scene.remove(crowd)
    assert scene.bounds is None
    group.add(pf.Mesh(QUAD))
    assert scene.bounds == ((0.75, -0.25, 0), (1.25, 0.25, 0))


def test_a_layout_callback_may_remove_a_crowd():
    class Panel(pf.Node):
        def on_bounds_change(self):
            if crowd.parent is self:
                self.remove(crowd)
            self.data["bounds"] = self.local_bounds

    scene, crowd = scene_with_a_crowd()
    panel = scene.add(Panel())
    crowd.add(pf.Mesh(QUAD, translation=(9, 0, 0)))
    panel.add(pf.Mesh(QUAD))
    assert scene.bounds[1] == (9.25, 0.25, 0)
    panel.add(crowd)
    assert scene.bounds == panel.data["bounds"] == ((-0.25, -0.25, 0), (0.25, 0.25, 0))


def test_a_move_is_kept_while_a_worker_measures_a_scene_that_a_crowd_has_left(make_app):
    scene, crowd = scene_with_a_crowd()
    card = scene.add(pf.Mesh(QUAD))
    make_app(scene).step()
    scene.remove(crowd)
    is_reading, is_moving = threading.Event(), threading.Event()

    def measure():
        with reading(scene):
            is_reading.set()
            is_moving.wait()
            return scene.bounds

    worker = threading.Thread(target=measure)
    worker.start()
    is_reading.wait()
    is_moving.set()
    card.translation = 1, 2, 3
    worker.join()
    assert card.translation == (1, 2, 3)


@pytest.mark.parametrize(
    "heavy",
    [
        lambda: pf.Points(np.zeros((200_000, 3))),
        lambda: pf.Mesh(QUAD, pf.Material(texture=np.zeros((2048, 2048, 4), np.uint8))),
    ],
)
def test_what_outweighs_a_crowd_is_not_uploaded_again_when_the_crowd_leaves(heavy):
    scene, crowd = scene_with_a_crowd()
    node, tree = scene.add(heavy()), tree_of(scene)
    table = tree.table
    scene.remove(crowd)
    tree.flush()
    assert tree.table is table
    scene.remove(node)
    tree.flush()
    assert tree.table is not table


@pytest.mark.gpu
def test_a_gpu_array_is_not_read_again_when_a_crowd_leaves(make_app):
    scene, crowd = scene_with_a_crowd()
    app = make_app(scene)
    buffer = app.device.create_buffer_with_data(data=np.zeros(4, np.float32), usage=wgpu.BufferUsage.STORAGE)
    dot = scene.add(pf.Points(pf.GpuArray(buffer, 1, 16), size=20))
    assert app.pick(160, 120).node is dot
    buffer.destroy()
    scene.remove(crowd)
    assert app.pick(160, 120).node is dot
