"""The line of text that the commands show along the bottom of the window."""

from pickframe import App, Label, OrthographicCamera, Scene

_HEIGHT = 36  # logical pixels
_ID_KEY = "F2"  # not a letter, so that typing in a demo does not trigger it


def add_caption(app: App, text: str) -> Label:
    """Show `text`, and let a key toggle the display of the ID pass."""
    strip = Scene(OrthographicCamera(_HEIGHT, translation=(0, 0, 1)), background=(0, 0, 0, 0.55), pickable=False)
    label = strip.add(Label(f"{text}   ·   {_ID_KEY} shows the ID pass", size=16))
    if label.bounds:  # the text shrinks in a window too narrow for it
        strip.camera.min_aspect = 2 * label.bounds[1][0] / _HEIGHT + 0.5
    app.add_view(strip, rect=lambda width, height: (0, height - _HEIGHT, width, _HEIGHT))
    app.scene.on("key_down").filter(lambda event: event.key == _ID_KEY).subscribe(
        lambda _: setattr(app, "show_ids", not app.show_ids)
    )
    return label
