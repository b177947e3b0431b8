"""One scene from the front and from above, under an overlay with a button. Click the shapes or the button."""

import pickframe as pf


def main() -> None:
    scene = pf.Scene(background="#26303c")
    scene.camera = pf.PerspectiveCamera(translation=(0, 0, 6))
    for name, geometry, x in [("cube", pf.box(1, 1, 1), -1), ("ball", pf.sphere(0.6), 1)]:
        shape = scene.add(pf.Mesh(geometry, pf.Material(color="tomato"), name=name, translation=(x, 0, 0)))
        shape.add(pf.Billboard(translation=(0, 1, -1))).add(pf.Label(name, pickable=False))  # faces both cameras
    above = pf.PerspectiveCamera(translation=(0, 6, 0))
    above.look_at((0, 0, 0), up=(0, 0, -1))

    # With no background, the overlay shows the views beneath, and passes them what misses its button.
    overlay = pf.Scene(pf.ScreenCamera())
    button = overlay.add(pf.Mesh(pf.plane(120, 36), pf.Material(color="gold", unlit=True), name="button"))

    app = pf.App(scene, size=(800, 400), title="views")
    front = app.views[0]
    front.rect = lambda width, height: (0, 0, width / 2 - 1, height)
    top = app.add_view(scene, above, lambda width, height: (width / 2 + 1, 0, width / 2 - 1, height))
    bar = app.add_view(overlay, rect=lambda width, height: (0, height - 60, width, 60))
    pf.route(app.resized.start_with(app.size).map(lambda size: (size[0] / 2, 30, 0)), button, "translation")

    names = {front: "front", top: "top", bar: "overlay"}
    for root in (scene, overlay):
        root.on("click").subscribe(
            lambda event: print(event.target.name or "nothing", "in the", names[event.view], "view", flush=True)
        )
    app.run()


if __name__ == "__main__":
    main()
