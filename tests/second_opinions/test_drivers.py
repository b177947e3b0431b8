"""Other tests, run again on a second driver, under a validation layer, and on devices with low limits.

Each run is a process of its own, because Vulkan reads its settings once.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.distribution import from_chromium

pytestmark = pytest.mark.platform
TESTS = Path(__file__).parents[1]

REPLAYS = "demos/test_every_demo.py::test_it_does_what_its_log_asks"
PARTIAL_REDRAWS = [
    "app/test_damage.py::test_each_small_edit_draws_a_small_part",
    "app/test_damage.py::test_a_patch_of_a_texture_is_shown_at_any_slant_and_distance",
    "app/test_damage.py::test_a_move_that_reorders_what_has_not_changed_is_shown",
    "app/test_damage.py::test_an_outline_follows_what_passes_in_front_of_it",
]
# In parts, which can run side by side.
SPREAD = {
    "demos and redraws": [REPLAYS, *PARTIAL_REDRAWS],
    "picks": [f"picking/test_{name}.py" for name in ("agreement", "gpu_arrays", "real_scenes", "seen_is_hit")],
    "regions and snaps": [f"picking/test_{name}.py" for name in ("regions", "snapping")],
}

# From the table of limits in the WebGPU specification.
DEFAULT_LIMITS = {
    "max-texture-dimension-1d": 8192,
    "max-texture-dimension-2d": 8192,
    "max-texture-dimension-3d": 2048,
    "max-texture-array-layers": 256,
    "max-bind-groups": 4,
    "max-bindings-per-bind-group": 1000,
    "max-dynamic-uniform-buffers-per-pipeline-layout": 8,
    "max-dynamic-storage-buffers-per-pipeline-layout": 4,
    "max-sampled-textures-per-shader-stage": 16,
    "max-samplers-per-shader-stage": 16,
    "max-storage-buffers-per-shader-stage": 8,
    "max-storage-textures-per-shader-stage": 4,
    "max-uniform-buffers-per-shader-stage": 12,
    "max-uniform-buffer-binding-size": 64 << 10,
    "max-storage-buffer-binding-size": 128 << 20,
    "min-uniform-buffer-offset-alignment": 256,
    "min-storage-buffer-offset-alignment": 256,
    "max-vertex-buffers": 8,
    "max-buffer-size": 256 << 20,
    "max-vertex-attributes": 16,
    "max-vertex-buffer-array-stride": 2048,
    "max-inter-stage-shader-variables": 16,
    "max-color-attachments": 8,
    "max-color-attachment-bytes-per-sample": 32,
    "max-compute-workgroup-storage-size": 16384,
    "max-compute-invocations-per-workgroup": 256,
    "max-compute-workgroup-size-x": 256,
    "max-compute-workgroup-size-y": 256,
    "max-compute-workgroup-size-z": 64,
    "max-compute-workgroups-per-dimension": 65535,
}

# naga gives a layout to types that may have none, in whatever it compiles.
NAGAS_OWN = "VUID-StandaloneSpirv-None-10684"


@pytest.fixture
def run(tmp_path):
    """`run(tests, limits, **environment)` needs the tests to pass, and gives their devices and all that was printed."""

    def run(tests, limits=None, **environment):
        devices, limits = tmp_path / "devices.json", limits or {}
        options = "-qs", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'run'}", "-m", "not platform"
        plugin = "-p", "second_opinions.adapters", f"--devices={devices}", f"--limits={json.dumps(limits)}"
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *options, *plugin, *tests],
            cwd=TESTS,
            env=os.environ | {"WGPU_BACKEND_TYPE": "Vulkan"} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=800,
        )
        assert done.returncode == 0, done.stdout[-20_000:]
        used = json.loads(devices.read_text())
        for device in used:
            assert {name: device["limits"][name] for name in limits} == limits
        return used, done.stdout

    return run


@pytest.mark.parametrize("part", SPREAD)
def test_a_spread_of_the_gpu_tests_passes_on_swiftshader(run, part):
    driver = from_chromium("vk_swiftshader_icd.json")
    devices, _ = run(SPREAD[part], VK_DRIVER_FILES=driver, VK_ICD_FILENAMES=driver)  # older loaders read the second
    assert {(device["name"].split()[0], device["bits"]) for device in devices} == {("SwiftShader", 4)}


def test_the_demos_replay_with_no_complaint_from_the_validation_layer(run, tmp_path):
    """The layer is Chromium's, since Debian 12's own is too old and reports false hazards."""
    name, library = "VK_LAYER_KHRONOS_validation", from_chromium("libVkLayer_khronos_validation.so")
    layer = {"name": name, "type": "GLOBAL", "library_path": library, "description": "Chromium's copy"}
    layer |= {"api_version": "1.3.0", "implementation_version": "1"}
    (manifests := tmp_path / "layers").mkdir()
    (manifests / "validation.json").write_text(json.dumps({"file_format_version": "1.2.0", "layer": layer}))
    _, printed = run(
        [REPLAYS],
        VK_LAYER_PATH=str(manifests),
        VK_INSTANCE_LAYERS=name,
        VK_KHRONOS_VALIDATION_VALIDATE_SYNC="1",
        VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING="0",
        VK_KHRONOS_VALIDATION_REPORT_FLAGS="error,warn,info",
    )
    assert re.search(r"Validation Enabled:\s+- Core Checks\s+- Synchronization", printed), printed
    assert set(re.findall(r"Validation (?:Error|Warning): \[ (\S+) \]", printed)) <= {NAGAS_OWN}, printed


def test_webgpus_default_limits_suffice(run):
    run([REPLAYS, "picking/test_gpu_arrays.py"], DEFAULT_LIMITS)


def test_textures_of_4096_pixels_suffice(run):
    tests = "second_opinions/small_textures.py", f"{REPLAYS}[photos]"
    run(tests, {"max-texture-dimension-1d": 4096, "max-texture-dimension-2d": 4096})
