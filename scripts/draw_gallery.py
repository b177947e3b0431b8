"""Make the README's animation and the gallery of demos, by replaying the demos' own logs."""

import importlib
import pkgutil
from pathlib import Path

from PIL import Image, ImageDraw

import pickframe as pf
import pickframe_demos

IMAGES = Path(__file__).parents[1] / "docs" / "images"
COLUMNS = 4
FRAME = 100  # milliseconds
LOGS = Path(pickframe_demos.__file__).parent / "logs"


def replayed(name, each_frame=lambda app, fingers: None, show_ids=False):
    """The last picture of a demo's log."""
    with pf.App(pf.Scene(), headless=True) as app:
        importlib.import_module(f"pickframe_demos.{name}").build(app)
        pressed = {}

        def follow(event):
            if event.type in ("pointer_down", "pointer_move", "pointer_up") and event.device == "touch":
                pressed[event.pointer] = event.position if event.buttons else None

        app.events.subscribe(follow)
        app.frames.subscribe(lambda _: each_frame(app, filter(None, pressed.values())))
        app.replay(LOGS / f"{name}.jsonl", check=True)
        app.show_ids = show_ids
        return Image.fromarray(app.snapshot()).convert("RGB")


def filmed(name, box):
    """A part of the picture at each of the animation's frames, with a ring for each finger."""
    frames = []

    def keep(app, fingers):
        if app.time < len(frames) * FRAME / 1000:
            return
        picture = Image.fromarray(app.snapshot()).convert("RGB")
        draw = ImageDraw.Draw(picture, "RGBA")
        for position in fingers:
            draw.circle(position, 22, (255, 255, 255, 90), (255, 255, 255, 230), 3)
        part = picture.crop(box)
        frames.append(part.resize((part.width * 3 // 5, part.height * 3 // 5), Image.Resampling.LANCZOS))

    replayed(name, keep)
    return frames


def animation():
    """The editor at work, beside the kiosk's creature."""
    frames = []
    for left, right in zip(filmed("editor", (130, 34, 860, 544)), filmed("kiosk", (97, 34, 517, 544)), strict=False):
        frames.append(Image.new("RGB", (left.width + right.width, left.height)))
        frames[-1].paste(left)
        frames[-1].paste(right, (left.width, 0))
    options = {"duration": FRAME, "loop": 0, "quality": 70, "method": 6, "minimize_size": True}
    frames[0].save(IMAGES / "editor.webp", save_all=True, append_images=frames[1:], **options)


def gallery():
    names = [module.name for module in pkgutil.iter_modules(pickframe_demos.__path__) if module.name[0] != "_"]
    pictures = {name: replayed(name) for name in names} | {"the ID pass": replayed("assembly", show_ids=True)}
    sheet = Image.new("RGB", (COLUMNS * 400, -(-len(pictures) // COLUMNS) * 250), "#1c1f24")
    for number, (name, picture) in enumerate(pictures.items()):
        tile = picture.resize((400, 250), Image.Resampling.LANCZOS)
        ImageDraw.Draw(tile).text((8, 226), name, "white", font_size=16, stroke_width=2, stroke_fill="black")
        sheet.paste(tile, (number % COLUMNS * 400, number // COLUMNS * 250))
    sheet.save(IMAGES / "gallery.webp", quality=88)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    animation()
    gallery()
