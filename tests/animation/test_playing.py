"""Seeking, playing, cross-fading and tweening."""

import gc
import threading
import weakref

import numpy as np
import pytest

import pickframe as pf
from pickframe.app import engine_of
from pickframe.cli.view import show
from pickframe.testing import Driver
from support.limbs import angle, limb, turn
from support.stage import collect


@pytest.fixture
def app(make_app):
    return make_app(pf.Scene(), draw=False)


@pytest.fixture
def model(app):
    return app.scene.add(limb())


def after(app, model, *steps):
    return [(app.step(dt), round(angle(model), 6))[1] for dt in steps]


@pytest.mark.parametrize(
    ("interpolation", "xs", "expected"),
    [("step", [2, 6], [2, 2, 6, 6]), ("linear", [2, 6], [2, 4, 6, 6]), ("cubic", [9, 2, 4, 0, 6, 9], [2, 5, 6, 6])],
)
def test_seek_interpolates_and_holds_the_ends_without_an_app(interpolation, xs, expected):
    node = pf.Node()
    animation = pf.Animation([pf.Track(node, "translation", (1, 3), np.outer(xs, (1, 0, 0)), interpolation)])
    assert animation.duration == 3
    assert [(animation.seek(time), node.translation)[1] for time in (0, 2, 3, 9)] == [(x, 0, 0) for x in expected]


def test_an_animated_node_is_an_ordinary_node():
    model = limb()
    lower, bend = model.find("lower"), model.animations[0]
    bend.seek(1)
    twin = model.clone()
    assert lower.local_to_world((1, 0, 0)) == pytest.approx((1, 1, 0))
    lower.rotation, lower.translation, lower.center = turn(10), (2, 0, 0), (1, 0, 0)
    assert angle(model) == pytest.approx(10)
    bend.seek(1)
    assert model.find("skin").bounds[1][0] == pytest.approx(3.1), "the other fields keep what they were given"
    bend.seek(0.5)
    scene = pf.Scene()
    scene.add(model)
    assert (angle(model), angle(twin)) == pytest.approx((45, 90))
    bend.seek(0.25)
    scene.remove(model)
    scene.add(twin).animations[0].seek(0)
    assert (angle(model), angle(twin)) == pytest.approx((22.5, 0))


def test_play_runs_once_and_then_lets_the_app_sleep(app, model):
    playing = app.play(model.animations[0], speed=2)
    finished = collect(playing.finished.map(lambda _: angle(model)))
    assert engine_of(app).time_to_next_frame(0) is not None
    assert after(app, model, 0.25, 0.5, 1) == [45, 90, 90]
    assert finished == [pytest.approx(90)]
    assert collect(playing.finished) == [playing]
    assert engine_of(app).time_to_next_frame(0) is None


def test_loops_backwards_and_stopping(app, model):
    playing = app.play(model.animations[0], loop=True, speed=-1)
    finished = collect(playing.finished)
    assert after(app, model, 0, 0.25, 1.25) == [90, 67.5, 45]
    playing.stop()
    assert (after(app, model, 0.25), finished, playing.running) == ([45], [], False)


def test_a_cross_fade_blends_two_running_animations_and_ends_the_first(app, model):
    first = app.play(model.animations[0], loop=True)
    app.step(0.2)
    app.play(model.animations[1], fade=0.4)
    assert after(app, model, 0, 0.2) == [18, (36 - 18) / 2]
    assert first.running
    assert after(app, model, 0.3) == [-45]
    assert not first.running


def test_a_fade_from_a_still_pose_does_not_depend_on_the_frame_rate(app, model):
    model.find("lower").rotation = turn(-40)
    app.play(model.animations[0], fade=1)
    assert after(app, model, 0.1, 0.1, 0.3)[-1] == (45 - 40) / 2


def test_a_fade_to_a_single_key_takes_its_whole_time(app, model):
    playing = app.play(pf.Animation([pf.Track(model.find("lower"), "rotation", [0], [turn(60)])]), fade=1)
    assert after(app, model, 0.5, 0.5) == [30, 60]
    assert collect(playing.finished) == [playing]


def test_clones_play_in_their_own_time_and_frames_may_adjust_the_pose(app, model):
    twin = app.scene.add(model.clone())
    app.play(model.animations[0])
    app.scheduler.schedule_relative(0.25, lambda *_: app.play(twin.animations[0]) and None)
    app.step(0.5)
    assert (angle(model), angle(twin)) == pytest.approx((45, 22.5))
    app.frames.subscribe(lambda _: setattr(model.find("lower"), "rotation", turn(angle(model) + 1)))
    assert after(app, model, 0.25, 0.25) == [68.5, 91]


def test_a_tween_eases_turns_the_short_way_and_gives_way_to_a_later_one(app, model):
    lower, material = model.find("lower"), model.find("skin").material
    first = app.tween(lower, 1, easing="linear", rotation=np.negative(turn(80)), alpha=0, scale=3)
    finished = collect(app.tween(material, 1, easing=lambda t: t * t, color="black").finished)
    assert after(app, model, 0.5) == [40]
    assert (lower.alpha, lower.scale, material.color) == (0.5, (2, 2, 2), (0.75, 0.75, 0.75, 1))
    app.tween(lower, 2, alpha=1)
    assert after(app, model, 1) == [80]
    assert (lower.alpha, material.color, len(finished), first.running) == (0.75, (0, 0, 0, 1), 1, False)


def test_a_tween_that_fails_ends_alone(app, model):
    broken, sound = app.tween(model, 1, easing=lambda t: np.nan, alpha=0), app.tween(model, 1, scale=3)
    with pytest.raises(ValueError, match="what easing returns"):
        app.step(0.5)
    app.step(0.5)
    assert (broken.running, collect(sound.finished), model.scale) == (False, [sound], (3, 3, 3))


def slide(nodes, start, end):
    return pf.Animation([pf.Track(node, "translation", (0, 1), [(start, 0, 0), (end, 0, 0)]) for node in nodes])


def xs(app, node, *steps):
    return [(app.step(dt), round(node.translation[0], 6))[1] for dt in steps]


@pytest.mark.parametrize("played_first", [False, True])
def test_a_loop_ends_with_its_removed_model(app, played_first):
    model = limb() if played_first else app.scene.add(limb())
    playing = app.play(model.animations[0], loop=True)
    if played_first:
        assert after(app, model, 0.25) == [22.5]
        app.scene.add(model)
        assert after(app, model, 0.25) == [45]
    heard, joint = collect(playing.finished.default_if_empty("no value")), weakref.ref(model.find("lower"))
    app.scene.remove(model)
    del model
    app.step()
    app.snapshot()  # the scene forgets a skin when it is next drawn
    gc.collect()
    assert (heard, joint(), engine_of(app).time_to_next_frame(0)) == (["no value"], None, None)


@pytest.mark.parametrize("options", [{"loop": True}, {"speed": 0}, {"loop": True, "fade": 0.2}])
def test_an_endless_play_on_a_clone_that_is_never_added_is_freed_with_it(app, model, options):
    twin = model.clone()
    app.play(model.animations[0], loop=True)  # it shares the clone's keys
    playing = app.play(twin.animations[0], **options)
    heard, joint = collect(playing.finished.default_if_empty("no value")), weakref.ref(twin.find("lower"))
    app.step(0.1)
    del twin
    gc.collect()
    assert joint() is None
    assert after(app, model, 0.4) == [45]
    assert (heard, playing.running) == (["no value"], False)


def test_a_loop_outside_every_scene_lets_the_app_sleep_until_it_is_added(app):
    twin = limb().clone()
    app.play(twin.animations[0], loop=True)
    app.step(0.25)
    gc.collect()
    assert engine_of(app).time_to_next_frame(0) is None
    app.scene.add(twin)
    assert after(app, twin, 0.25, 0.25) == [45, 67.5]
    assert engine_of(app).time_to_next_frame(1) == 0


@pytest.mark.parametrize(
    ("make", "start"),
    [
        (limb, lambda app, model: app.play(model.animations[0], speed=0.01)),
        (limb, lambda app, model: app.tween(model, 100, alpha=0)),
        (pf.Material, lambda app, material: app.tween(material, 100, color="red")),
    ],
    ids=["play", "tween of a node", "tween of a material"],
)
def test_a_motion_with_an_end_frees_what_is_dropped_and_still_finishes_on_time(app, make, start):
    target = make()
    finished, dropped = collect(start(app, target).finished), weakref.ref(target)
    app.step(1)
    del target
    gc.collect()
    app.step(1)
    assert (dropped(), finished, engine_of(app).time_to_next_frame(0)) == (None, [], pytest.approx(98))
    app.step(98)
    assert (len(finished), engine_of(app).time_to_next_frame(0)) == (1, None)


def test_a_loop_on_a_camera_rig_outside_every_scene_keeps_the_app_awake(app):
    rig = pf.Node()
    app.scene.camera = rig.add(pf.PerspectiveCamera())
    app.play(slide([rig], 0, 10), loop=True)
    app.step(0.25)
    assert engine_of(app).time_to_next_frame(1) == 0
    app.scene.camera = pf.PerspectiveCamera()
    app.step(0.25)
    assert engine_of(app).time_to_next_frame(1) is None


@pytest.mark.parametrize("is_set", [False, True])
def test_a_tween_of_a_removed_node_finishes_unless_its_field_was_set_whenever_the_collector_runs(app, is_set):
    node = app.scene.add(pf.Node())
    finished = collect(app.tween(node, 1, alpha=0).finished)
    app.step(0.1)
    if is_set:
        node.alpha = 1
    app.scene.remove(node)
    node = weakref.ref(node)
    for _ in range(2):
        gc.collect()
        app.step(0.1)
    assert node() is None
    app.step(1)
    assert len(finished) == (0 if is_set else 1)


def test_a_fade_goes_on_for_the_nodes_that_are_left_when_others_are_freed(app):
    nodes = [pf.Node(), pf.Node()]
    app.play(slide(nodes, 10, 10), fade=1)
    app.step(0.25)
    dropped = weakref.ref(nodes.pop(0))
    gc.collect()
    assert (dropped(), xs(app, nodes[0], 0.25, 0.5)) == (None, [5, 10])


def test_a_tween_keeps_an_object_of_the_programs_own_alive(app):
    heard = []

    class Volume:
        level = property(lambda _: heard[-1] if heard else 0.0, lambda _, level: heard.append(level))

    app.tween(Volume(), 1, easing="linear", level=8)
    gc.collect()
    app.step(0.5)
    assert heard[-1] == 4


@pytest.mark.parametrize("base", [pf.Node, pf.Material])
def test_a_tween_holds_a_subclass_only_for_a_property_of_the_programs_own(app, base):
    heard = [0.0]

    class Fader(base):
        level = property(lambda _: heard[-1], lambda _, level: heard.append(level))

    plain = Fader()
    app.tween(plain, 1, **({"alpha": 0} if base is pf.Node else {"color": "red"}))
    app.tween(Fader(), 1, easing="linear", level=8)
    plain = weakref.ref(plain)
    gc.collect()
    app.step(0.5)
    assert (heard[-1], plain()) == (4, None)


def test_a_loop_goes_on_while_any_of_its_nodes_is_in_any_view(app, model):
    view, other = app.add_view(pf.Scene()), app.scene.add(pf.Node())
    playing = app.play(slide([other, model], 0, 10), loop=True)
    app.scene.remove(other)
    for parent in (app.scene.add(pf.Node()), view.scene):
        model.parent.remove(model)
        parent.add(model)
        app.step(0.25)
    assert (model.translation, playing.running) == ((5, 0, 0), True)
    app.remove_view(view)
    app.step()
    assert not playing.running


@pytest.mark.parametrize("cause", ["stop", "cut", "shorter fade"])
def test_a_fade_goes_on_from_the_last_pose_of_what_was_beneath(app, cause):
    node, other = app.scene.add(pf.Node()), app.scene.add(pf.Node())
    old = app.play(slide([node, other], 0, 10))
    app.play(slide([node], 0, 0), fade=1)
    assert xs(app, node, 0.5) == [2.5]
    if cause == "stop":
        old.stop()
    else:
        app.play(slide([other], 0, 0), fade=0 if cause == "cut" else 0.05)
    assert xs(app, node, 0.1, 0.2, 0.2) == [2, 1, 0]


def test_clones_that_fade_together_each_keep_their_own_last_pose(app, model):
    twin = app.scene.add(model.clone())
    olds = app.play(model.animations[0]), app.play(twin.animations[0], speed=0.5)
    for each in (model, twin):
        app.play(each.animations[1], speed=0, fade=1)
    app.step(0.5)
    for old in olds:
        old.stop()
    app.step(0.25)
    assert (angle(model), angle(twin)) == pytest.approx((45 / 4, 22.5 / 4))


def test_a_tween_takes_a_field_named_target_and_fields_that_bound_each_other(app):
    app.scene.attach(controls := pf.OrbitControls())
    app.tween(controls, 1, target=(1, 0, 0))
    app.tween(camera := app.scene.camera, 1, near=1e8, far=1e9)
    app.step(0.5)
    app.step(0.5)
    assert (*controls.target, camera.near, camera.far) == pytest.approx((1, 0, 0, 1e8, 1e9))


def test_a_bad_goal_for_a_property_raises_at_once_and_changes_nothing(app):
    points, camera = app.scene.add(pf.Points(np.eye(3))), app.scene.camera
    before = points.size, app.touch_radius, camera.near, camera.far
    goals = (points, {"size": -3}), (app, {"touch_radius": -1}), (camera, {"far": 1e8, "near": 1e9})
    for target, fields in goals:
        with pytest.raises(ValueError, match=list(fields)[-1]):
            app.tween(target, 1, **fields)
    app.step(0.1)
    assert (points.size, app.touch_radius, camera.near, camera.far) == before


def test_a_bounded_field_holds_while_the_easing_overshoots(app, model):
    finished = collect(app.tween(model, 1, easing=lambda t: 2 * t, alpha=0, scale=3).finished)
    seen = [(app.step(dt), (model.alpha, model.scale[0]))[1] for dt in (0.25, 0.5, 0.25)]
    assert (seen, len(finished)) == ([(0.5, 2), (0.5, 4), (0, 3)], 1)


def test_a_drag_stops_the_whole_of_a_tween_that_moves_the_piece_and_no_other(app):
    piece = app.scene.add(pf.Mesh(pf.box(1, 1, 1)))
    piece.attach(pf.Manipulator())
    finished = collect(app.tween(piece, 3, translation=(0, 0.1, 0), scale=2).finished)
    app.tween(piece, 3, alpha=0.9)
    Driver(app).drag(piece, by=(100, 0))
    app.step(3)
    assert piece.translation[0] > 0.1
    assert (piece.alpha, piece.scale[0], finished) == (0.9, pytest.approx(1, abs=1e-3), [])


def test_a_tween_stops_when_its_only_field_is_set_or_animated(app, model):
    fading = app.tween(model, 1, alpha=0)
    app.play(slide([model], 0, 0), loop=True)
    moving = app.tween(model, 1, translation=(5, 0, 0))
    assert xs(app, model, 0.25) == [0]
    model.alpha = 0.25
    app.step(1)
    assert model.alpha == 0.25
    assert [(each.running, collect(each.finished)) for each in (fading, moving)] == [(False, [])] * 2


def test_the_driver_aims_at_a_joint(app, model):
    model.translation = (-1, 0, 0)
    model.animations[0].seek(1)
    driver, joints = Driver(app), []
    model.on("click").subscribe(lambda event: joints.append(event.hit.joint.name))
    driver.tap("lower")
    driver.click("upper")
    assert joints == ["lower", "upper"]
    model.visible = False
    with pytest.raises(AssertionError, match="where this joint has the most weight"):
        driver.tap("lower")


def test_closing_ends_all_motion(app, model):
    handles = app.play(model.animations[0], loop=True), app.tween(model, 1, alpha=0)
    app.close()
    assert [handle.running for handle in handles] == [False, False]


def test_view_loops_the_first_animation_and_space_plays_the_next(app):
    show(app, model := limb())
    assert after(app, model, 1.5) == [45]
    for phase in ("down", "up"):
        app.input.push(pf.KeyInput(phase, " "))
    assert after(app, model, 0, 0.5) == [45, -45]


def test_another_thread_may_not_pose_what_is_shown(app, model):
    playing, refused = app.play(model.animations[0]), []
    app.step(0.5)
    edits = (
        lambda: model.animations[1].seek(1),
        lambda: app.play(model.animations[1], fade=1),
        lambda: app.tween(model, 1, alpha=0),
        lambda: setattr(model.find("skin"), "morph_weights", [1]),
        playing.stop,
    )

    def work():
        for edit in edits:
            with pytest.raises(RuntimeError, match="cannot be edited on thread"):
                edit()
            refused.append(edit)

    (thread := threading.Thread(target=work)).start()
    thread.join()
    assert (len(refused), after(app, model, 0, 0.25)) == (5, [45, 67.5])


def skinned(**changes):
    skin = pf.Skin([pf.Node()], np.zeros((3, 1), int), np.ones((3, 1)))._replace(**changes)
    return pf.DeformedMesh(pf.Geometry(np.eye(3)), skin=skin)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda app, m: pf.Track(m, "scale", (0, 2, 1), np.ones((3, 3))), "must be sorted, but key 2 is at 1 s"),
        (lambda app, m: pf.Track(m, "scale", (0, 1), np.ones((2, 3)), "cubic"), "2 cubic keys need 3 each"),
        (lambda app, m: pf.Track(m, "rotation", [0], np.zeros((1, 4))), "one is zero"),
        (lambda app, m: pf.Track(m, "position", [0], np.ones((1, 3))), "field must be one of translation"),
        (lambda app, m: pf.Track(m, "morph_weights", [0], [[1]]), "has no morph targets"),
        (lambda app, m: pf.Animation(m.animations[0].tracks * 2), "two for rotation"),
        (lambda app, m: m.animations[0].seek(np.nan), "time must be a finite"),
        (lambda app, m: setattr(m.animations[0], "speed", 2), "no field 'speed'"),
        (lambda app, m: setattr(m.find("skin"), "morph_weights", (1, 1)), "must be 1 finite"),
        (lambda app, m: setattr(m.find("skin"), "geometry", pf.Geometry(np.eye(3))), "has 3 vertices"),
        (lambda app, m: app.play("bend"), "must be an Animation"),
        (lambda app, m: app.play(m.animations[0], fade=-1), "fade must be"),
        (lambda app, m: app.tween(m, 1, scale=2, alpha=2), "alpha must be"),
        (lambda app, m: app.tween(m, 1, alpah=0), "did you mean 'alpha'"),
        (lambda app, m: app.tween(m.find("skin"), 1, position=(1, 0, 0)), "did you mean 'translation'"),
        (lambda app, m: app.tween(m.find("skin"), 1, opacity=0), "did you mean 'alpha'"),
        (lambda app, m: app.tween(m.find("skin"), 1, color="red"), "did you mean 'material.color'"),
        (lambda app, m: app.tween(m, 1, visible=False), "vary smoothly"),
        (lambda app, m: app.tween(m, 1, easing="bouncy", alpha=0), "easing must be one of"),
        (lambda app, m: skinned(indices=np.ones((3, 1), int)), "indices holds 1, which is out of range"),
        (lambda app, m: skinned(weights=np.ones((2, 1))), r"shape \(3, k\)"),
        (lambda app, m: skinned(weights=-np.ones((3, 1))), "must not be negative"),
        (lambda app, m: skinned(weights=np.ones((3, 17))), "past the limit of 16"),
        (lambda app, m: skinned(inverse_binds=np.eye(4)), r"shape \(1, 4, 4\)"),
        (lambda app, m: pf.DeformedMesh(pf.Geometry(np.eye(3)), morph_targets=np.ones((257, 3, 3))), "limit of 256"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(app, model, call, message):
    with pytest.raises((TypeError, ValueError, AttributeError), match=message):
        call(app, model)
    assert (after(app, model, 0.5), model.scale, model.alpha) == ([0], (1, 1, 1), 1)


def test_a_loop_that_takes_over_just_after_a_removal_ends_too(app, model):
    app.play(model.animations[0], loop=True)
    app.scene.remove(model)
    idle = app.play(model.animations[1], loop=True, fade=0.2)
    app.step()
    assert not idle.running


def test_a_refused_goal_leaves_a_paired_limit_and_a_transform_as_they_were(app):
    controls, node = pf.OrbitControls(min_distance=1, max_distance=10), pf.Node(scale=(1, -2, 3))
    with pytest.raises(ValueError, match="must not be above max_distance"):
        app.tween(controls, 1, min_distance=50)
    with pytest.raises(ValueError, match="matrix"):
        app.tween(node, 1, matrix=np.ones((4, 4)))
    assert (controls.min_distance, node.scale) == (1, (1, -2, 3))
