"""Animated models that other people made, against what three.js hits in them."""

import json

import numpy as np
import pytest

import pickframe as pf

pytestmark = pytest.mark.gpu


def test_every_pose_agrees_with_three_js(shared_data, make_app):
    reference = json.loads((shared_data / "animated-hits.json").read_text())
    scene = pf.Scene()
    app, checked = make_app(scene, size=reference["size"]), 0
    for pose in reference["poses"]:
        model, view = scene.add(pf.load(shared_data / "gltf" / pose["file"])), pose["camera"]
        scene.camera = pf.PerspectiveCamera(
            view["fov"], near=view["near"], far=view["far"], translation=view["position"]
        )
        scene.camera.look_at(view["target"], up=view["up"])
        model.animations[pose["animation"]].seek(pose["time"])
        tolerance = 1e-4 * np.linalg.norm(np.subtract(view["position"], view["target"]))
        for case in pose["cases"]:
            where = pose["file"], pose["animation"], pose["time"], case
            for hit in (app.pick(case["x"], case["y"]), scene.pick_ray(*app.ray(case["x"], case["y"]))):
                assert (hit is None) == (case["point"] is None), where
                if hit:
                    assert case["node"] in (hit.node.name, hit.node.parent.name), where
                    assert hit.point == pytest.approx(case["point"], abs=tolerance), where
                    assert case["uv"] is None or hit.uv == pytest.approx(case["uv"], abs=1e-3), where
                    assert case["joint"] is None or hit.joint.name == case["joint"], where
            checked += 1
        scene.remove(model)
    assert checked > 300
