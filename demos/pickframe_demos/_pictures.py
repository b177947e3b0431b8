"""Landscapes painted from a seed, and the mounts that the photo table shows them in."""

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter

PAPER = "#f7f3ea"
PALETTES = {  # the top of the sky, the horizon, the sun and the nearest ridge
    "Ember ridge": ("#5b2a6e", "#ffab5e", "#fff1c2", "#2a1233"),
    "Glacier morning": ("#3d86c6", "#e3f4fb", "#ffffff", "#143a5c"),
    "Dunes at noon": ("#2f9db0", "#ffe3ad", "#fffbe8", "#9c3f1c"),
    "Tea hills": ("#7cc4b8", "#f6f3c4", "#fffef0", "#12432f"),
    "Rose dawn": ("#7079c9", "#ffc4c0", "#fff5e6", "#3b2a5a"),
    "Red canyon": ("#c2413b", "#ffd37a", "#fff8dc", "#45120f"),
    "Moonrise": ("#090f33", "#5877c2", "#f4f1dc", "#070b1f"),
}
_WIDTH, _HEIGHT = 720, 480


def landscape(title: str) -> Image.Image:
    """Ridges that fade into the haze under a low sun. A title of `PALETTES` always gives the same picture."""
    random = np.random.default_rng(list(title.encode()))
    sky, haze, sun, ground = (np.array(ImageColor.getrgb(color), np.float32) for color in PALETTES[title])
    y, x = np.ogrid[:_HEIGHT, :_WIDTH]
    down = y[..., None] / _HEIGHT
    picture = sky + (haze - sky) * np.clip(down / 0.6, 0, 1)
    away = np.hypot(x - _WIDTH * random.uniform(0.3, 0.7), y - _HEIGHT * random.uniform(0.22, 0.34))[..., None]
    picture = picture + (sun - picture) * np.maximum(np.clip(38 - away, 0, 1), 0.6 * np.exp(-away / 90))
    roughness = random.uniform(0.36, 0.56)
    for near in np.linspace(0.2, 1, 5):
        crest = np.full(_WIDTH, 0.42 + 0.44 * near)
        for octave in range(7):
            knots = np.linspace(0, _WIDTH, 4 * 2**octave + 1)
            crest += np.interp(x[0], knots, random.uniform(-0.12, 0.12, len(knots))) * roughness**octave
        below = (y - crest * _HEIGHT)[..., None]
        mist = (1 - near) * (0.85 + 0.3 * np.clip(below / 110, 0, 1))
        picture += (ground + ((0.7 * haze + 0.3 * sky) - ground) * mist - picture) * np.clip(below, 0, 1)
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8))


def mounted(title: str, *, circular: bool = False) -> Image.Image:
    """The landscape on paper, with room for a caption and a soft shadow, in the middle of a clear square."""
    side, picture = 880, landscape(title)
    outline = Image.new("L", (2 * side, 2 * side))  # drawn large, for a smooth edge
    if circular:
        ImageDraw.Draw(outline).ellipse((220, 220, 1540, 1540), 255)
        window = Image.new("L", (1216, 1216))
        ImageDraw.Draw(window).ellipse((0, 0, 1215, 1215), 255)
        picture = picture.crop((120, 0, 600, 480)).resize((608, 608))
        picture.putalpha(window.reduce(2))
    else:
        ImageDraw.Draw(outline).rounded_rectangle((104, 270, 1656, 1490), 16, 255)
    outline = outline.reduce(2)
    paper = Image.new("RGBA", (side, side), PAPER)
    paper.alpha_composite(picture.convert("RGBA"), (136, 136) if circular else (80, 163))
    paper.putalpha(outline)
    shadow = Image.new("RGBA", (side, side))
    shadow.putalpha(outline.filter(ImageFilter.GaussianBlur(18)).point(lambda alpha: alpha * 3 // 4))
    return Image.alpha_composite(shadow, paper)
