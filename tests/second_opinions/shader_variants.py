"""The WGSL of every kind of module that pickframe composes."""

import itertools
import random
from unittest.mock import MagicMock, patch

import numpy as np
import wgpu

import pickframe as pf
from pickframe_renderer.passes.pipelines import Features, Peel, Pipelines, Shading, Texturing, Variant
from pickframe_renderer.resources.shader import program_of
from pickframe_renderer.resources.uv_map import DETAIL_TEXTURES
from pickframe_renderer.shaders import chunks
from support.limbs import limb

DISPLACE = "fn displace(v: Vertex) -> Vertex { var out = v; out.position += u.by; return out; }\n"
PAINT = "fn paint(s: Surface) -> vec4f { return s.color * u.by.x; }\n"


def spy(owner, name):
    return patch.object(owner, name, autospec=True, side_effect=getattr(owner, name))


def one_of_each_drawable(device):
    def on_gpu(positions):
        data = np.array(positions, np.float32).reshape(-1, 3)
        return pf.GpuArray(device.create_buffer_with_data(data=data, usage=wgpu.BufferUsage.STORAGE), len(data), 12)

    box, ends = pf.box(), [(0, 0, 0), (1, 0, 0)]
    painted, painted_limb = pf.Mesh(box), limb()
    painted.face_colors = painted_limb.find("skin").face_colors = "red"
    morphed = pf.DeformedMesh(box, morph_targets=[box.positions])
    joint, weights = pf.Node(), np.ones((len(box.positions), 1))
    skinned = pf.DeformedMesh(box, skin=pf.Skin([joint], np.zeros(weights.shape, int), weights))
    yield from (pf.Mesh(box), painted, painted_limb, morphed, joint, skinned, pf.Label("A"))
    for place in np.array, on_gpu:
        yield from (pf.Points(place(ends)), pf.Lines(place([ends])), pf.Instances(box, translations=place(ends)))
    yield from (pf.Points(ends, size=[2, 3]), pf.Lines([ends, ends], width=[2, 3]))
    yield pf.Mesh(pf.Geometry(on_gpu(box.positions), box.indices, box.normals))
    yield pf.Instances(pf.Geometry(box.positions + 128, box.indices), translations=on_gpu(ends))


def drawn(make_app):
    """The modules of a scene that is drawn and picked on a new device, and its drawables' shaders."""
    device = make_app(pf.Scene()).device.adapter.request_device_sync()
    with spy(type(device), "create_shader_module") as created, spy(Pipelines, "scene") as asked:
        app = make_app(pf.Scene(), device=device)
        for node in one_of_each_drawable(device):
            app.scene.add(node)
        app.snapshot()
        app.pick(160, 120)
    modules = [call.kwargs["code"] for call in created.call_args_list]
    return modules, list(dict.fromkeys(call.args[2] for call in asked.call_args_list))


def passes():
    """All the variants, by the chunks that they are made of. The colour pass's come first."""
    outlines, marks, ids = ([each for each in Variant if word in each.name] for word in ("OUTLINE", "MARKS", "IDS"))
    ids.append(Variant.CORNERS)
    return [each for each in Variant if each not in outlines + marks + ids], outlines, marks, ids


def composed(drawables):
    """The modules of each drawable in each pass, with each kind of user's code, texture and shading that it can have.

    The switches that only set a constant have too many combinations, so each module takes them by a seeded draw.
    """
    gpus = [MagicMock(is_opengl=is_opengl) for is_opengl in (False, True)]
    caches, rng = [Pipelines(gpu) for gpu in gpus], random.Random(0)
    users = [program_of(pf.Shader(code, {"by": (0, 0, 0)})).code for code in (DISPLACE, PAINT, DISPLACE + PAINT)]

    def flips(count):
        return tuple(rng.random() < 0.5 for _ in range(count))

    # The variants of a pass differ only in constants and entry points, so they take turns.
    color, *others = (itertools.cycle(variants) for variants in passes())
    for drawable in drawables:
        is_surface = chunks("surface") in drawable.wgsl  # points and lines take no finish and no user's code
        kinds = [(variants, False) for variants in (color, *others)] + [(color, True)] * is_surface
        for (variants, is_finished), user in itertools.product(kinds, [None, *users * is_surface]):
            for texturing in rng.choice([Texturing.NONE, Texturing.SINGLE]), Texturing.ARRAY:
                features = Features(*flips(4), rng.choice([*Peel, Peel.BOTH, Peel.NONE]))
                shading = Shading(*flips(2), flips(len(DETAIL_TEXTURES)), *flips(7)) if is_finished else None
                shading = shading and rng.choice([shading, *shading.of_glass(by_channel=True)])
                rng.choice(caches).scene(next(variants), drawable, user, texturing, features, shading)
    caches[0].host_mask()
    caches[0].outline("down", 2)
    return [call.kwargs["code"] for gpu in gpus for call in gpu.device.create_shader_module.call_args_list]
