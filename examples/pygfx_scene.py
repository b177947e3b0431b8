"""A pygfx program that has gained touch. Drag or pinch a cube, lasso with the right button, or orbit as before.

The lines that end in `# +` are all that was added, but for the test in `test_pygfx_scene.py`.
"""

import pygfx as gfx
from rendercanvas.glfw import RenderCanvas, loop

import pickframe as pf  # +
from pickframe.pygfx import attach  # +


def build(canvas):
    renderer, scene = gfx.WgpuRenderer(canvas, pixel_scale=1), gfx.Scene()
    shape = gfx.box_geometry(1, 1, 1)
    cubes = [gfx.Mesh(shape, gfx.MeshPhongMaterial(color="tomato"), name=f"cube {place}") for place in range(3)]
    for place, cube in enumerate(cubes):
        cube.local.x, cube.local.euler = 2 * place - 2, (0.4, 0.5, 0)
    camera = gfx.PerspectiveCamera(45)
    camera.show_object((0, 0, 0, 2.5))
    scene.add(gfx.Background.from_color("#20242c"), gfx.AmbientLight(), camera.add(gfx.DirectionalLight()), *cubes)
    gfx.OrbitController(camera, register_events=renderer)
    canvas.request_draw(lambda: renderer.render(scene, camera))

    def highlight(chosen):
        for cube in cubes:
            cube.material.color = "gold" if cube in chosen else "tomato"

    bridge = attach(renderer, scene, camera)  # +
    for cube in cubes:  # +
        bridge.node(cube).attach(pf.Manipulator())  # +
    root = bridge.node(scene).attach(pf.Drag(buttons="right")).node  # +
    loops = root.on("drag_start", "drag").map(lambda event: event.center).buffer(root.on("drag_end"))  # +
    loops.subscribe(lambda corners: highlight([*map(bridge.object, bridge.app.select(corners))]))  # +
    return bridge  # +


if __name__ == "__main__":
    canvas = RenderCanvas(size=(640, 400), title="pygfx_scene")
    build(canvas)
    loop.run()
