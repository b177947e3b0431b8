"""Make the README's animation and the gallery of demos, by replaying the demos' own logs."""

import importlib
import pkgutil
from pathlib import Path

from PIL import Image, ImageDraw

import pickframe as pf
import pickframe_demos

IMAGES = Path(__file__).parents[1] / "docs" / "images"
COLUMNS = 5
LOGS = Path(pickframe_demos.__file__).parent / "logs"


def replayed(name, each_frame=lambda app, pressed: None):
    """The last picture of a demo's log."""
    with pf.App(pf.Scene(), headless=True) as app:
        importlib.import_module(f"pickframe_demos.{name}").build(app)
        pressed = {}

        def follow(event):
            pressed[event.device, event.pointer] = event.position if event.buttons else None

        app.scene.on("pointer_down", "pointer_move", "pointer_up").subscribe(follow)
        app.frames.subscribe(lambda _: each_frame(app, filter(None, pressed.values())))
        app.replay(LOGS / f"{name}.jsonl", check=True)
        return Image.fromarray(app.snapshot()).convert("RGB")


def animation():
    frames = []

    def keep(app, pressed):
        picture = Image.fromarray(app.snapshot()).convert("RGB")
        draw = ImageDraw.Draw(picture, "RGBA")
        for position in pressed:
            draw.circle(position, 20, (255, 255, 255, 110), (255, 255, 255, 230), 3)
        frames.append(picture.resize((640, 400), Image.Resampling.LANCZOS))

    replayed("photos", keep)
    frames[0].save(IMAGES / "photos.webp", save_all=True, append_images=frames[1:], duration=80, loop=0, quality=75)


def gallery():
    names = [module.name for module in pkgutil.iter_modules(pickframe_demos.__path__) if module.name[0] != "_"]
    sheet = Image.new("RGB", (COLUMNS * 400, -(-len(names) // COLUMNS) * 250), "#1c1f24")
    for number, name in enumerate(names):
        tile = replayed(name).resize((400, 250), Image.Resampling.LANCZOS)
        ImageDraw.Draw(tile).text((8, 6), name, "white", font_size=16, stroke_width=2, stroke_fill="black")
        sheet.paste(tile, (number % COLUMNS * 400, number // COLUMNS * 250))
    sheet.save(IMAGES / "gallery.webp", quality=88)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    animation()
    gallery()
