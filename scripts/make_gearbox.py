"""Write the demos' model: a planetary gearbox on a plate, with Y up, every part named, and three animations.

Each part is stout enough for a finger when the whole gearbox is on a phone's screen.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from PIL import ImageColor

MODEL = Path(__file__).parents[1] / "demos" / "pickframe_demos" / "gearbox.glb"
MODULE = 0.085  # a gear's pitch diameter over its number of teeth
TOOTH = (-0.36, -0.14, 0.14, 0.36), (-1.1, 0.9, 0.9, -1.1)  # its corners: in pitches round, and modules out
PLATE, STEEL, BRASS, COPPER, TEAL = "#46516c", "#c9d1e0", "#b79a6b", "#d9806a", "#55b5a8"
CAP = 0.22  # the radius of a shaft's cap
GEAR_RATIOS = {
    "Crank": 1,
    "Sun gear": 1,
    **{f"Planet {number}": -15 / 12 for number in (1, 2, 3)},
    "Ring gear": -15 / 39,
    "Output wheel": 15 / 39 * 50 / 28,
    "Pinion": -15 / 39 * 50 / 14,
}
THERE_AND_BACK = (1 - np.cos(np.linspace(0, math.tau, 49))) / 2  # how far a motion has gone at each of its keys


@dataclass(frozen=True)
class Teeth:
    """A circle of teeth about a centre (x + yi), with one of them at the angle `phase`."""

    count: int
    centre: complex
    phase: float = 0

    @property
    def radius(self):
        return self.count * MODULE / 2

    def drive(self, count, angle):
        """The teeth of a gear that meshes with this one in that direction."""
        centre = self.centre + (self.count + count) * MODULE / 2 * np.exp(1j * angle)
        return Teeth(count, centre, angle + math.pi + (self.count * (angle - self.phase) - math.pi) / count)

    def outline(self):
        turns = (np.arange(self.count)[:, None] + TOOTH[0]).ravel() / self.count
        return self.phase + math.tau * turns, self.radius + MODULE * np.tile(TOOTH[1], self.count)


def circle(radius, sides=48):
    return np.arange(sides) * math.tau / sides, np.full(sides, radius)


def washer(inner, outer, low, high):
    """The solid between two outlines, each given as angles and radii."""
    angles = np.unique(np.round(np.concatenate((inner[0], outer[0])) % math.tau, 6))
    within, without = (np.interp(angles, *edge, period=math.tau) * np.exp(1j * angles) for edge in (inner, outer))
    section = (within, low), (without, low), (without, high), (within, high)
    vertices = np.concatenate([np.column_stack((at.real, np.full(len(at), y), -at.imag)) for at, y in section])
    a = np.arange(len(vertices)).reshape(4, -1)
    b, d = np.roll(a, -1, axis=1), np.roll(a, -1, axis=0)
    c = np.roll(b, -1, axis=0)
    return trimesh.Trimesh(vertices, np.stack((a, b, c, a, c, d), axis=-1).reshape(-1, 3), process=False)


def rod(radius, low, high, sides=32):
    return trimesh.creation.cylinder(radius, sections=sides, segment=[(0, low, 0), (0, high, 0)])


def block(size, centre, turn=0):
    box = trimesh.creation.box(size).apply_translation(centre)
    return box.apply_transform(trimesh.transformations.rotation_matrix(turn, (0, 1, 0)))


def gear(teeth, spokes=0):
    rim = teeth.radius - 0.24
    pieces = [washer(circle(rim), teeth.outline(), 0.1, 0.5), washer(circle(0.12), circle(0.25), 0.1, 0.6)]
    if not spokes:
        return [*pieces, washer(circle(0.25), circle(rim), 0.15, 0.4)]
    spoke = (rim - 0.15, 0.22, 0.26), (rim / 2 + 0.12, 0.3, 0)
    return pieces + [block(*spoke, math.tau * number / spokes) for number in range(spokes)]


def parts():
    """The name, colour, place and pieces of each."""
    yield "Base plate", PLATE, 0, [block((8, 0.25, 4.8), (0, -0.125, 0)), block((7.6, 0.2, 4.4), (0, -0.35, 0))]
    sun = Teeth(15, -1.5)
    planets = [sun.drive(12, math.tau * number / 3) for number in range(3)]
    inside, outside = Teeth(39, sun.centre, 12 * planets[0].phase / 39), Teeth(50, sun.centre)
    wheel = outside.drive(28, 0.3)
    pinion = wheel.drive(14, -1.35)
    yield "Ring gear", STEEL, sun.centre, [washer(inside.outline(), outside.outline(), 0.1, 0.5)]
    gears = [("Sun gear", COPPER, sun, 0), ("Output wheel", TEAL, wheel, 5), ("Pinion", COPPER, pinion, 0)]
    gears += [(f"Planet {number}", BRASS, planet, 0) for number, planet in enumerate(planets, 1)]
    for name, color, teeth, spokes in gears:
        yield name, color, teeth.centre, gear(teeth, spokes)
        top = 1.26 if teeth is sun else 0.62
        yield f"{name} shaft", STEEL, teeth.centre, [rod(0.115, 0, top), rod(CAP, top, top + 0.12)]
    grip = rod(0.21, 1.2, 1.75).apply_translation((-0.55, 0, -0.95))
    arm = block((0.95, 0.14, 0.36), (0.62, 1.14, 0), math.tau / 3)
    yield "Crank", "#8f9dfa", sun.centre, [washer(circle(0.12), circle(0.3), 1.02, 1.24), arm, grip]
    for number, place in enumerate((-3.55 - 1.95j, 3.55 - 1.95j, 3.55 + 1.95j, -3.55 + 1.95j), 1):
        yield f"Bolt {number}", STEEL, place, [rod(0.24, 0.04, 0.24, 6), rod(0.31, 0, 0.04), rod(0.1, -0.4, 0)]


def turned(turns):
    half = math.pi * turns * THERE_AND_BACK
    return np.column_stack((0 * half, np.sin(half), 0 * half, np.cos(half)))


def motions(places):
    """Each animation's name and seconds, and the keys of each part's fields."""

    def lifted(name, height):
        return places[name] + np.outer(THERE_AND_BACK, (0, height, 0))

    yield "Turn the crank", 12, {(name, "rotation"): turned(2 * ratio) for name, ratio in GEAR_RATIOS.items()}

    heights = dict.fromkeys(GEAR_RATIOS, 1.0) | {name: 1.9 for name in places if name.endswith("shaft")}
    heights |= {"Ring gear": 0.4, "Crank": 1.3}
    yield "Take it apart", 5, {(name, "translation"): lifted(name, height) for name, height in heights.items()}

    bolts = [name for name in places if name.startswith("Bolt")]
    keys = {(name, "rotation"): turned(2) for name in bolts}
    yield "Undo the bolts", 5, keys | {(name, "translation"): lifted(name, 0.8) for name in bolts}


def add_animations(buffers, tree):
    """trimesh writes no animations, so they go straight into its glTF tree."""

    def add_accessor(values, kind, **limits):
        key = f"keys {len(buffers)}"
        accessor = {"bufferView": len(buffers), "componentType": 5126, "count": len(values), "type": kind}
        tree["accessors"][key] = accessor | limits
        buffers[key] = values.astype("<f4").tobytes()
        return len(tree["accessors"]) - 1

    parts = {node["name"]: number for number, node in enumerate(tree["nodes"]) if "mesh" in node}
    for number in parts.values():  # an animated node may not have a matrix
        node = tree["nodes"][number]
        node["translation"] = node.pop("matrix", [0] * 16)[12:15]

    tree["animations"] = []
    for name, seconds, keys in motions({part: tree["nodes"][number]["translation"] for part, number in parts.items()}):
        times = add_accessor(np.linspace(0, seconds, len(THERE_AND_BACK)), "SCALAR", min=[0], max=[seconds])
        samplers, channels = [], []
        for (part, field), values in keys.items():
            channels.append({"sampler": len(samplers), "target": {"node": parts[part], "path": field}})
            samplers.append({"input": times, "output": add_accessor(values, f"VEC{values.shape[1]}")})
        tree["animations"].append({"name": name, "samplers": samplers, "channels": channels})


def main():
    scene = trimesh.Scene()
    for name, color, place, pieces in parts():
        mesh = trimesh.util.concatenate(pieces)
        linear = (np.array(ImageColor.getcolor(color, "RGBA")) / 255) ** 2.2
        material = trimesh.visual.material.PBRMaterial(baseColorFactor=linear, metallicFactor=0.2)
        mesh.visual = trimesh.visual.TextureVisuals(material=material)
        pose = trimesh.transformations.translation_matrix((place.real, 0, -place.imag))
        scene.add_geometry(mesh, node_name=name, geom_name=name, transform=pose)
    MODEL.write_bytes(scene.export(file_type="glb", include_normals=False, buffer_postprocessor=add_animations))


if __name__ == "__main__":
    main()
