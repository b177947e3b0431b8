"""Landscapes painted from a seed, and the mounts that the photo table shows them in."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageOps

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

# Lengths are in pixels.
WIDTH, HEIGHT = 720, 480
SUN_RADIUS = 38
MOUNT_SIZE = (880, 880)
ROWS, COLUMNS = np.ogrid[:HEIGHT, :WIDTH]

Floats = NDArray[np.float64]


def landscape(title: str) -> Image.Image:
    """Ridges that fade into the haze under a low sun. A title of `PALETTES` always gives the same picture."""
    random = np.random.default_rng(list(title.encode()))
    sky, haze, sun, ground = (np.array(ImageColor.getrgb(color), float) for color in PALETTES[title])

    picture = mix(sky, haze, np.clip(ROWS / (0.6 * HEIGHT), 0, 1))
    picture = mix(picture, sun, sunlight(random))

    mist = mix(haze, sky, 0.3)
    roughness = random.uniform(0.36, 0.56)
    for nearness in np.linspace(0.2, 1, 5):
        crest = HEIGHT * (0.42 + 0.44 * nearness + jagged_line(random, roughness))
        depth = ROWS - crest
        mistiness = (1 - nearness) * (0.85 + 0.3 * np.clip(depth / 110, 0, 1))
        picture = mix(picture, mix(ground, mist, mistiness), np.clip(depth, 0, 1))
    return Image.fromarray(picture.clip(0, 255).astype(np.uint8))


def mix(under: Floats, over: Floats, share: ArrayLike) -> Floats:
    """Blend two colours or pictures, by one share or by one for each pixel."""
    weight: Floats = np.asarray(share, float)[..., None]
    return under + (over - under) * weight


def sunlight(random: np.random.Generator) -> Floats:
    """For each pixel, 1 within the sun, and less in its glow."""
    x = WIDTH * random.uniform(0.3, 0.7)
    y = HEIGHT * random.uniform(0.22, 0.34)
    distance = np.hypot(COLUMNS - x, ROWS - y)
    disc = np.clip(SUN_RADIUS - distance, 0, 1)
    glow = 0.6 * np.exp(-distance / 90)
    return np.asarray(np.maximum(disc, glow))


def jagged_line(random: np.random.Generator, roughness: float) -> Floats:
    """A height for each column: the sum of ever finer and lower zigzags."""
    heights = np.zeros(WIDTH)
    for octave in range(7):
        knots = np.linspace(0, WIDTH, 4 * 2**octave + 1)
        zigzag = np.interp(np.arange(WIDTH), knots, random.uniform(-0.12, 0.12, len(knots)))
        heights += zigzag * roughness**octave
    return heights


def mounted(title: str, *, is_round: bool = False) -> Image.Image:
    """The landscape on paper, with room for a caption and a soft shadow, in the middle of a clear square."""
    paper = Image.new("RGBA", MOUNT_SIZE, PAPER)
    if is_round:
        window = rounded_mask((608, 608), (0, 0, 608, 608), radius=304)
        paper.paste(ImageOps.fit(landscape(title), window.size), (136, 136), window)
        outline = rounded_mask(MOUNT_SIZE, (110, 110, 770, 770), radius=330)
    else:
        paper.paste(landscape(title), (80, 163))
        outline = rounded_mask(MOUNT_SIZE, (52, 135, 828, 745), radius=8)
    paper.putalpha(outline)

    shadow = Image.new("RGBA", MOUNT_SIZE)
    shadow.putalpha(outline.filter(ImageFilter.GaussianBlur(18)).point(lambda alpha: alpha * 3 // 4))
    return Image.alpha_composite(shadow, paper)


def rounded_mask(size: tuple[int, int], box: tuple[int, int, int, int], radius: int) -> Image.Image:
    """A white box with round corners, on black. It is drawn at twice the size, for a smooth edge."""
    width, height = size
    mask = Image.new("L", (2 * width, 2 * height))
    ImageDraw.Draw(mask).rounded_rectangle([2 * edge for edge in box], 2 * radius, fill=255)
    return mask.reduce(2)
