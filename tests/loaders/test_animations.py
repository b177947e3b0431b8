"""glTF animations, and the faults in them and in skins that leave a model's geometry sound."""

import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pickframe as pf
from loaders.builder import TRIANGLE


def animate(model, times=(0, 2), values=((0, 0, 0), (4, 0, 0)), path="translation", **fields):
    sampler = {"input": model.accessor(times), "output": model.accessor(values)}
    channel = {"sampler": 0, "target": {"node": 0, "path": path}}
    model.add("animations", **{"samplers": [sampler], "channels": [channel], **fields})


def test_weights_go_to_every_primitive_of_a_node(model):
    targets = [{"POSITION": model.accessor([step] * 3)} for step in [(0, 2, 0), (4, 0, 0)]]
    model.add("nodes", mesh=model.add("meshes", primitives=[model.primitive(targets=targets)] * 2))
    animate(model, values=(0, 0, 1, 0.5), path="weights", name="grow")
    loaded = model.load()
    (animation,), parts = loaded.animations, loaded.children[0].children
    animation.seek(1)
    assert (animation.name, animation.duration) == ("grow", 2)
    assert [part.morph_weights for part in parts] == [(0.5, 0.25)] * 2
    assert_allclose(parts[1].posed_geometry().positions, np.add(TRIANGLE, (1, 1, 0)))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"times": (2, 1)}, "channel 0: key times must be sorted"),
        ({"times": (0, 1, 2)}, "values has 2 rows"),
        ({"times": (0, np.nan)}, "NaN"),
        ({"path": "rotation"}, "not VEC4"),
        ({"samplers": []}, "no sampler 0"),
        ({"channels": "all"}, "Expected `array`"),
    ],
)
def test_a_broken_animation_warns_at_the_load_and_raises_when_it_is_used(model, fault, cause):
    model.show()
    animate(model, name="bad", **fault)
    animate(model)
    with pytest.warns(UserWarning, match=cause):
        loaded = model.load().clone()
    with pytest.raises(pf.ModelError, match=rf"animation 0 \('bad'\): .*{cause}"):
        loaded.animations[0].seek(0)
    loaded.animations[1].seek(1)
    assert loaded.children[0].translation == (2, 0, 0)


def a_joint_in_no_scene(model):
    model.show(JOINTS_0=model.accessor([(0, 0, 0, 0)] * 3, "uint8"), WEIGHTS_0=[(1, 0, 0, 0)] * 3)
    model.json["nodes"][0]["skin"] = model.add("skins", joints=[model.add("nodes")])
    model.add("scenes", nodes=[0])


def too_many_targets(model):
    model.show(targets=[{"POSITION": model.accessor(TRIANGLE)}] * 5_000)


def too_many_animations(model):
    model.show()
    model.json["animations"] = [{}] * 200_000


def one_long_sampler_used_again_and_again(model):
    model.show()
    animate(model, np.arange(50_000), np.ones((50_000, 3)))
    model.json["animations"] *= 5_000


def keys_that_are_not_in_the_file(model):
    model.show()
    animate(model)
    model.json["accessors"][-2] = {"componentType": 5126, "type": "SCALAR", "count": 2**40}


@pytest.mark.parametrize(
    ("craft", "cause"),
    [
        (a_joint_in_no_scene, "rest pose: skin 0 has a joint that is not in the scene"),
        (too_many_targets, "5,000 morph targets is past the limit of 256"),
        (too_many_animations, "past the limit of 10,000"),
        (one_long_sampler_used_again_and_again, "numbers unpacked"),
        (keys_that_are_not_in_the_file, "numbers unpacked"),
    ],
)
def test_what_is_past_a_limit_is_left_out_quickly_and_the_geometry_loads(model, craft, cause):
    craft(model)
    path, start = model.glb(), time.process_time()
    with pytest.warns(UserWarning, match=cause):
        loaded = pf.load(path)
    assert time.process_time() - start < 3
    assert loaded.bounds == ((0, 0, 0), (1, 1, 0))


def test_many_uses_of_one_morphed_mesh_load_in_linear_time(model):
    model.show(targets=[{"POSITION": model.accessor(TRIANGLE)}])
    model.json["nodes"] *= 10_000
    path, start = model.glb(), time.process_time()
    loaded = pf.load(path)
    loaded.children[-1].morph_weights = [1]
    assert loaded.bounds == ((0, 0, 0), (2, 2, 0))
    assert time.process_time() - start < 5
