"""Against what the X3D browser X_ITE emitted for the same mouse steps."""

import json
import math

import numpy as np
import pytest

import pickframe as pf
from support.stage import play

pytestmark = pytest.mark.gpu


def error(name, got, want):
    if name == "offset" and np.ndim(want) == 0:
        return abs(math.remainder(got - want, math.tau))
    signs = (1, -1) if np.size(want) == 4 else (1,)
    return min(np.abs(np.multiply(got, sign) - want).max() for sign in signs)


def test_every_recorded_case_agrees_with_x_ite(shared_data, make_app, heard):
    recorded = json.loads((shared_data / "sensor-outputs.json").read_text())
    errors = []
    for case in recorded["cases"]:
        scene, place = pf.Scene(), case["transform"]
        scene.camera = pf.PerspectiveCamera(fov=case["camera"]["fov"], translation=case["camera"]["position"])
        rotation = pf.axis_angle(place["axis"], place["angle"])
        frame = scene.add(pf.Node(translation=place["translation"], rotation=rotation, scale=place["scale"]))
        frame.add(pf.Mesh(pf.box(*case["box"])))
        frame.attach(heard.watch(getattr(pf, case["sensor"])(**case["fields"])))
        app, switches = make_app(scene, size=recorded["size"]), {}
        for number, step in enumerate(case["steps"]):
            heard.clear()
            play(app, step["action"], (step["x"], step["y"]))
            where, expected = f"{case['name']}, step {number}", dict(step["expect"])
            switches |= {name: value for name, value in heard if name.startswith("is_")}
            states = {name: expected.pop(name) for name in ("is_over", "is_active") if name in expected}
            assert switches == states, where
            assert bool(heard.of("touch_time")) == expected.pop("touched", False), where
            if uv := step.get("hit_tex_coord"):
                expected["hit_tex_coord"] = (uv[0], 1 - uv[1])
            # X_ITE repeats the hit at a press and a release, where the pointer has not moved.
            if step["action"] == "move":
                latest = {}
            latest |= dict(heard)
            for name, want in expected.items():
                errors.append(error(name, (latest if name.startswith("hit_") else dict(heard))[name], want))
                assert errors[-1] < 3e-3, f"{where}: {name}"
        app.close()
    assert errors
