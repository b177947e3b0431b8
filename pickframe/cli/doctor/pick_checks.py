"""Short checks that picking works on this GPU. Each returns what it found, or raises `GpuError`."""

import numpy as np
import wgpu
from numpy.lib.stride_tricks import sliding_window_view
from PIL.ImageColor import getrgb

import pickframe as pf

_SIZE = 240, 160
_STEP = 3  # pixels between the places that are compared
_BEND = "fn displace(v: Vertex) -> Vertex { var out = v; out.position.x += 0.3 * sin(4.0 * v.position.y); return out; }"


def check_clicks() -> str:
    scene = pf.Scene()
    cube = scene.add(pf.Mesh(pf.box(), translation=(0.5, 0.5, 0)))
    clicked: list[object] = []
    scene.on("click").subscribe(lambda event: clicked.append(event.target))
    with pf.App(scene, size=(64, 64), headless=True) as app:
        for x, y in (40, 24), (24, 40):
            app.input.push(pf.PointerInput("down", x, y), pf.PointerInput("up", x, y))
        app.step()
    if clicked != [cube, scene]:
        raise pf.GpuError(f"two test clicks hit {clicked}, not a cube and the background. Try another driver.")
    return "two test clicks hit a cube and the background"


def check_picture() -> str:
    """Draw each kind of thing in a colour of its own, and pick wherever the picture is of one colour."""
    scene = pf.Scene(background="black")
    scene.camera = pf.PerspectiveCamera(translation=(0, 0, 5))
    with pf.App(scene, size=_SIZE, headless=True) as app:
        names = _add_things(app) | {getrgb("black"): "background"}
        squares = sliding_window_view(app.snapshot()[..., :3], (3, 3), (0, 1))[::_STEP, ::_STEP]
        is_plain = (squares == squares[..., :1, :1]).all(axis=(2, 3, 4))  # an edge may go either way
        seen = [names.get(tuple(color), "wrong colour") for color in squares[is_plain][..., 0, 0].tolist()]
        hits = app.pick_many(np.argwhere(is_plain)[:, ::-1] * _STEP + 1.5)
    picked = [hit.node.name if hit else "background" for hit in hits]
    if missing := sorted(set(names.values()) - set(seen)):
        raise pf.GpuError(f"the picture lacks these: {', '.join(missing)}. Try another driver.")
    if wrong := [shown for shown, hit in zip(seen, picked, strict=True) if shown != hit]:
        raise pf.GpuError(
            f"{len(wrong):,} of {len(seen):,} picks differ from the picture, "
            f"where it shows: {', '.join(sorted(set(wrong)))}. Try another driver."
        )
    return f"all {len(seen):,} picks agree with the picture, on {len(names) - 1} kinds of thing"


def _add_things(app: pf.App) -> dict[tuple[int, ...], str]:
    """Fill the scene with things that overlap, and return their names by their colours."""
    ball, places = pf.sphere(0.8, segments=16), np.array([(-0.6, -0.5, 0), (0, 0.5, 0.3), (0.6, -0.3, -0.3)])
    with_gaps = np.pad(ball.positions, ((0, 0), (0, 1))).astype(np.float32)
    with_gaps[::11] = np.nan
    buffer = app.device.create_buffer_with_data(data=with_gaps, usage=wgpu.BufferUsage.STORAGE)
    holes = pf.Texture(np.dstack([np.ones((4, 4, 3)), np.eye(4) == 0]), smooth=False)
    things: dict[str, pf.Mesh | pf.Instances | pf.Points | pf.Lines] = {
        "mesh": pf.Mesh(pf.box(1.4, 1.4, 1.4)),
        "cut mesh": pf.Mesh(ball, clip_planes=[(0, -1, 0, 1)]),
        "bent mesh": pf.Mesh(ball, pf.Material(shader=pf.Shader(_BEND))),
        "GpuArray": pf.Mesh(pf.Geometry(pf.GpuArray(buffer, len(with_gaps)), ball.indices)),
        "cut-out": pf.Mesh(pf.plane(1.6, 1.6), pf.Material(texture=holes, alpha_cutoff=0.5)),
        "instances": pf.Instances(pf.box(0.7, 0.7, 0.7), translations=places),
        "points": pf.Points(places, size=20),
        "lines": pf.Lines(places[:2], width=12),
    }
    colors = "red", "lime", "blue", "yellow", "cyan", "magenta", "white", "gray"
    for number, ((name, node), color) in enumerate(zip(things.items(), colors, strict=True)):
        node.name, node.translation = name, (1.3 * (number % 4) - 2, 0.7 - 1.4 * (number // 4), 0)
        node.material.color, node.material.unlit = color, True
        app.scene.add(node)
    return dict(zip(map(getrgb, colors), things, strict=True))
