"""You draw, here with Pillow, and pickframe only picks and sends events. Drag the discs."""

import numpy as np
from PIL import Image, ImageDraw
from rendercanvas.glfw import RenderCanvas, loop

import pickframe as pf

RADIUS, HEIGHT = 0.5, 4  # in world units


def main() -> None:
    # The scene holds a stand-in for each thing that you draw. Its names serve as colours.
    scene = pf.Scene()
    scene.camera = pf.OrthographicCamera(height=HEIGHT, translation=(0, 0, 10))
    discs = [
        scene.add(pf.Mesh(pf.sphere(RADIUS), name=color, translation=(1.5 * place, 0, place)))
        for place, color in enumerate(["tomato", "gold", "teal"], -1)
    ]
    for disc in discs:
        disc.attach(pf.Manipulator())

    canvas = RenderCanvas(size=(640, 400), title="pick_only", max_fps=60)
    context = canvas.get_context("bitmap")
    app = pf.App(scene, canvas=canvas, draw=False)
    scene.on("pointer_up").subscribe(
        lambda event: print(f"let go of {event.target.name}; colour passes: {app.stats.draws}", flush=True)
    )

    def draw() -> None:
        app.step()  # the app asks the canvas for a draw whenever it needs a step
        picture = Image.new("RGBA", canvas.get_physical_size(), "white")
        radius = RADIUS * picture.height / HEIGHT
        for disc in discs:
            if centre := app.project(disc.translation):
                x, y = (side * app.pixel_ratio for side in centre)
                ImageDraw.Draw(picture).ellipse((x - radius, y - radius, x + radius, y + radius), disc.name)
        context.set_bitmap(np.asarray(picture))

    canvas.request_draw(draw)
    loop.run()


if __name__ == "__main__":
    main()
