"""Every shader is valid WGSL by Chromium's compiler, Tint, which is stricter than wgpu's own, naga."""

import re
from importlib import resources

import pytest

from pickframe_demos import flag
from pickframe_renderer import shaders
from second_opinions import shader_variants
from support.browser import NEEDED, chromium, find_chromium
from support.distribution import require
from support.waiting import PATIENCE

pytestmark = pytest.mark.platform

COMPILE = """
window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
return Promise.all(arguments[0].map(async (code) => {
  device.pushErrorScope("validation");
  const module = device.createShaderModule({ code });
  device.popErrorScope();
  const { messages } = await module.getCompilationInfo();
  return messages.map(({ type, message, lineNum }) => `${type}: ${message}, at: ${code.split("\\n")[lineNum - 1]}`);
}));
"""
# naga lets this through.
NOT_UNIFORM = "@fragment fn main(@location(0) x: f32) -> @location(0) f32 { if x > 0 { return dpdx(x); } return x; }"


@pytest.fixture
def tint(tmp_path):
    """`tint(modules)` gives the set of all errors and warnings."""
    require(find_chromium(), NEEDED)
    (page := tmp_path / "blank.html").touch()  # a file is a secure context, which WebGPU needs
    with chromium(flags="enable-unsafe-webgpu use-webgpu-adapter=swiftshader") as browser:
        browser.set_script_timeout(PATIENCE)
        browser.get(page.as_uri())
        yield lambda modules: {message for each in browser.execute_script(COMPILE, modules) for message in each}


def test_tint_finds_nothing_to_say_of_any_shader(tint, make_app):
    assert "uniform control flow" in "".join(tint([NOT_UNIFORM]))
    modules, drawables = shader_variants.drawn(make_app)
    modules = list(dict.fromkeys([*modules, *shader_variants.composed(drawables), flag.WIND]))
    code = "".join(modules).replace("pickframe_", "")  # the prefix that our names have beside a user's code
    for file in resources.files(shaders).iterdir():
        if file.name.endswith(".wgsl"):
            heading = file.read_text("utf-8").splitlines()[0]
            assert heading.replace("user_", "").replace("pickframe_", "") in code, f"no module has {file.name}"
    switches = set(re.findall(r"const (\w+) = (true|false);", code))
    assert {name for name, _ in switches if not {(name, "true"), (name, "false")} <= switches} == set()
    for start in range(0, len(modules), 100):
        assert tint(modules[start : start + 100]) == set()
