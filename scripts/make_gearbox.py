"""Write the assembly demo's model: a planetary gearbox on a plate, with Y up and every part named."""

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


def block(size, centre, turn=0):
    box = trimesh.creation.box(size).apply_translation(centre)
    return box.apply_transform(trimesh.transformations.rotation_matrix(turn, (0, 1, 0)))


def gear(teeth, spokes=0):
    rim = teeth.radius - 0.24
    pieces = [washer(circle(rim), teeth.outline(), 0.1, 0.5), washer(circle(0.12), circle(0.25), 0.1, 0.6)]
    if not spokes:
        return [*pieces, washer(circle(0.25), circle(rim), 0.15, 0.4)]
    spoke = (rim - 0.15, 0.22, 0.16), (rim / 2 + 0.12, 0.3, 0)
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
        shaft = washer(circle(0.05), circle(0.115), 0, 1.3 if teeth is sun else 0.78)
        yield f"{name} shaft", STEEL, teeth.centre, [shaft]
    grip = washer(circle(0.04), circle(0.14), 1.2, 1.8).apply_translation((-0.75, 0, -0.75))
    arm = block((1.1, 0.12, 0.22), (0.65, 1.14, 0), 0.75 * math.pi)
    yield "Crank", "#8f9dfa", sun.centre, [washer(circle(0.12), circle(0.24), 1.02, 1.26), arm, grip]
    for number, place in enumerate((-3.6 - 2j, 3.6 - 2j, 3.6 + 2j, -3.6 + 2j), 1):
        head = washer(circle(0.08, 6), circle(0.2, 6), 0.04, 0.22)
        yield f"Bolt {number}", STEEL, place, [head, washer(circle(0.08), circle(0.26), 0, 0.04)]


def fix_plate(tree):
    """The pointer passes through the plate, so a drag there orbits and a lasso leaves it out."""
    plate = next(node for node in tree["nodes"] if node["name"] == "Base plate")
    plate["extensions"] = {"KHR_node_selectability": {"selectable": False}}
    tree["extensionsUsed"] = list(plate["extensions"])


def main():
    scene = trimesh.Scene()
    for name, color, place, pieces in parts():
        mesh = trimesh.util.concatenate(pieces)
        linear = (np.array(ImageColor.getcolor(color, "RGBA")) / 255) ** 2.2
        material = trimesh.visual.material.PBRMaterial(baseColorFactor=linear, metallicFactor=0.2)
        mesh.visual = trimesh.visual.TextureVisuals(material=material)
        pose = trimesh.transformations.translation_matrix((place.real, 0, -place.imag))
        scene.add_geometry(mesh, node_name=name, geom_name=name, transform=pose)
    MODEL.write_bytes(scene.export(file_type="glb", include_normals=False, tree_postprocessor=fix_plate))


if __name__ == "__main__":
    main()
