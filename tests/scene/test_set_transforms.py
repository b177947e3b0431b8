"""Many nodes moved at once, by `set_transforms` or by a loop."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pickframe as pf

COUNT = 40  # more than are set one by one
FIELDS = "translation", "rotation", "scale"


def crowd(count=COUNT, kind=pf.Mesh):
    scene, cube = pf.Scene(pf.OrthographicCamera(12, translation=(0, 0, 20))), pf.box()
    return scene, [scene.add(kind(cube, name=str(number))) for number in range(count)]


def random_values(rng, count=COUNT):
    return rng.uniform(-4, 4, (count, 3)), rng.normal(size=(count, 4)), rng.uniform(0.5, 1, (count, 3))


def fields(nodes):
    return np.array([(*node.translation, *node.rotation, *node.scale) for node in nodes])


def loop(nodes, *arrays):
    for field, values in zip(FIELDS, arrays, strict=False):
        for node, value in zip(nodes, values, strict=True) if values is not None else ():
            setattr(node, field, value)


@pytest.mark.gpu
def test_after_any_mix_of_edits_the_scene_is_as_one_built_with_those_values(make_app):
    rng, (scene, nodes) = np.random.default_rng(0), crowd(200)
    for node in nodes[:10]:
        node.center = (0.3, 0, 0)
    for parent, child in zip(nodes[5:25], nodes[25:45], strict=True):
        parent.add(child)
    board = scene.add(pf.Billboard())
    board.add(nodes[50])
    app = make_app(scene, size=(96, 96))
    for _ in range(5):
        for _ in range(3):
            some = [nodes[number] for number in rng.integers(0, 200, rng.choice([3, 300]))] + [board]
            translations, rotations, scales = random_values(rng, len(some))
            scales *= rng.choice([1, -1, 0], scales.shape, p=(0.9, 0.08, 0.02))
            arrays = [array if rng.random() < 0.6 else None for array in (translations, rotations, scales)]
            (pf.set_transforms if rng.random() < 0.5 else loop)(some, *arrays)
            leaving, faded = (nodes[number] for number in rng.integers(60, 200, 2))
            before = fields([leaving])
            scene.remove(leaving)
            scene.add(leaving)
            assert (fields([leaving]) == before).all()
            faded.alpha = rng.choice([0.8, 1])
        built = make_app(scene.clone(), size=(96, 96))
        assert np.allclose(scene.bounds, built.scene.bounds)
        for at in rng.uniform(20, 76, (5, 2)):
            ours, theirs = app.pick(*at), built.pick(*at)
            assert (ours and (ours.node.name, pytest.approx(ours.point))) == (
                theirs and (theirs.node.name, theirs.point)
            )
    assert (app.snapshot() != built.snapshot()).any(axis=2).mean() < 0.005


def test_it_gives_what_a_loop_gives_to_nodes_in_several_trees_in_none_and_repeated():
    def mixed():
        trees = [crowd(), crowd(), crowd(3)]
        assert all(scene.bounds for scene, _ in trees)
        nodes = [node for _, own in trees for node in own] + [pf.Node() for _ in range(COUNT)] + [trees[0][0].camera]
        return [scene for scene, _ in trees], [nodes[each] for each in np.random.default_rng(1).integers(0, 124, 400)]

    (scenes, ours), (others, theirs), values = mixed(), mixed(), random_values(np.random.default_rng(2), 400)
    pf.set_transforms(iter(ours), *values)
    loop(theirs, *values)
    for array in values:
        array[:] = 7
    assert np.allclose(fields(ours), fields(theirs), rtol=0, atol=1e-15)
    assert np.allclose([node.world_matrix for node in ours], [node.world_matrix for node in theirs])
    assert np.allclose([scene.bounds for scene in scenes], [scene.bounds for scene in others])
    assert {type(getattr(node, field)) for node in ours for field in FIELDS} == {tuple}
    assert (fields(map(copy.copy, ours)) == fields(ours)).all()


@pytest.mark.parametrize(
    ("given", "last"),
    [
        ({"translations": (1, 2, 3)}, (1, 2, 3)),
        ({"translations": ((number, 0, 0) for number in range(COUNT))}, (39, 0, 0)),
        ({"translations": np.asfortranarray(np.arange(120, dtype=np.float32).reshape(-1, 3))}, (117, 118, 119)),
        ({"rotations": (0, 0, 2, 0)}, (0, 0, 1, 0)),
        ({"rotations": [(1e-200, 0, 0, 0)] * COUNT}, (1, 0, 0, 0)),
        ({"scales": 2}, (2, 2, 2)),
        ({"scales": (1, 2, 3)}, (1, 2, 3)),
        ({"scales": np.arange(COUNT)}, (39, 39, 39)),
        ({"scales": [(1, 2, 3), 5] * 20}, (5, 5, 5)),
    ],
)
def test_values_may_be_one_for_all_or_any_sequence(given, last):
    scene, nodes = crowd()
    assert scene.bounds
    pf.set_transforms(nodes, **given)
    assert getattr(nodes[-1], next(iter(given))[:-1]) == last


def with_entry(usual, entry):
    return [usual] * 7 + [entry] + [usual] * (COUNT - 8)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"scales": with_entry((1, 1, 1), (1, np.nan, 1))}, r"scales\[7\] must be 3 finite numbers"),
        ({"scales": with_entry(1, np.inf)}, r"scales\[7\]"),
        ({"scales": with_entry((1, 1, 1), (1, 1e300, 1))}, r"scales\[7\]"),
        ({"scales": with_entry((1, 1, 1), (1, 1))}, r"scales\[7\]"),
        ({"scales": with_entry((1, 1, 1), ("1", "1", "1"))}, r"scales\[7\]"),
        ({"scales": np.ma.masked_equal(with_entry(1, 2), 2)}, r"scales\[7\]"),
        ({"scales": "big"}, "scales must be"),
        ({"rotations": with_entry((0, 0, 0, 1), (0, 0, 0, 0))}, r"rotations\[7\] must be a unit quaternion"),
        ({"rotations": np.ones((COUNT, 3))}, r"rotations\[0\] must be 4"),
        ({"rotations": np.ones((5, 4))}, "each of the 40 nodes, but has 5"),
        ({"rotations": 1}, "rotations must be 4"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(given, message):
    scene, nodes = crowd()
    before = scene.bounds, fields(nodes).tolist()
    with pytest.raises(ValueError, match=message):
        pf.set_transforms(nodes, (1, 2, 3), **given)
    assert (scene.bounds, fields(nodes).tolist()) == before


def test_what_is_not_a_list_of_nodes_or_is_ambiguous_is_refused_and_no_nodes_are_fine():
    _, nodes = crowd(3)
    with pytest.raises(TypeError, match=r"nodes\[3\] must be a Node, not NoneType"):
        pf.set_transforms([*nodes, None], (1, 2, 3))
    with pytest.raises(TypeError, match="nodes must be a sequence of nodes, not Mesh"):
        pf.set_transforms(nodes[0], (1, 2, 3))
    with pytest.raises(ValueError, match="ambiguous"):
        pf.set_transforms(nodes, (1, 2, 3), scales=(1, 2, 3))
    pf.set_transforms([], [], np.zeros((0, 4)), 2)
    assert {node.translation for node in nodes} == {(0, 0, 0)}


def test_a_setter_of_a_subclass_runs_and_one_that_refuses_undoes_the_rest():
    class Grounded(pf.Mesh):
        @property
        def translation(self):
            return super().translation

        @translation.setter
        def translation(self, value):
            pf.Node.translation.__set__(self, (value[0], 0, value[2]))

    scene, nodes = crowd(kind=Grounded)
    assert scene.bounds
    pf.set_transforms(nodes, (1, 2, 3))
    assert scene.bounds == ((0.5, -0.5, 2.5), (1.5, 0.5, 3.5))
    with pytest.raises(TypeError, match=r"(?s)matrices alone.*nodes\[40\]"):
        pf.set_transforms([*nodes, pf.MatrixCamera()], (4, 5, 6), scales=2)
    assert scene.bounds == ((0.5, -0.5, 2.5), (1.5, 0.5, 3.5))


def test_it_draws_a_frame_only_if_something_changes(make_app):
    scene, nodes = crowd()
    app, draws = make_app(scene), []
    for translation in (0, 0, 0), (0, 0, 0), (1, 0, 0), (1, 0, 0):
        pf.set_transforms(nodes, translation)
        app.step()
        draws.append(app.stats.draws)
    assert draws == [1, 1, 2, 2]


def test_a_tween_lets_go_and_a_playing_animation_keeps_its_field(make_app):
    scene, nodes = crowd()
    app = make_app(scene)
    app.tween(nodes[0], 1, translation=(9, 9, 9))
    app.play(pf.Animation([pf.Track(nodes[1], "translation", [0, 9], [(0, 5, 0), (0, 5, 0)])]))
    app.step()
    pf.set_transforms(nodes, (1, 0, 0), scales=2)
    assert nodes[1].translation == (1, 0, 0)
    app.step()
    assert [(node.translation, node.scale[0]) for node in nodes[:2]] == [((1, 0, 0), 2), ((0, 5, 0), 2)]
    assert scene.bounds == ((-1, -1, -1), (2, 6, 1))


def test_a_thread_that_may_not_edit_one_of_the_trees_changes_none(make_app):
    (_, free), (scene, shown) = crowd(), crowd()
    make_app(scene).step()
    with ThreadPoolExecutor(1) as pool:
        for nodes in shown, free + shown:
            with pytest.raises(RuntimeError, match="cannot be edited on thread"):
                pool.submit(pf.set_transforms, nodes, (1, 2, 3)).result()
    assert {node.translation for node in free + shown} == {(0, 0, 0)}
