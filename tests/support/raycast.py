"""A slow, obvious ray caster: every triangle against every ray, sharing no maths with the product."""

import math
from dataclasses import dataclass

import numpy as np

import pickframe as pf


def turn(quaternion):
    """The 4x4 matrix of a unit quaternion (x, y, z, w)."""
    *axis, w = quaternion
    matrix = np.eye(4)
    for column, v in enumerate(np.eye(3)):
        matrix[:3, column] = v + 2 * np.cross(axis, np.cross(axis, v) + w * v)
    return matrix


def shift(offset):
    matrix = np.eye(4)
    matrix[:3, 3] = offset
    return matrix


def world_matrix(node):
    """T C R SR S SR⁻¹ C⁻¹ of the node and each of its ancestors."""
    if node is None:
        return np.eye(4)
    center, orientation = shift(node.center), turn(node.scale_orientation)
    stretch = orientation @ np.diag([*node.scale, 1]) @ orientation.T
    local = shift(node.translation) @ center @ turn(node.rotation) @ stretch @ np.linalg.inv(center)
    return world_matrix(node.parent) @ local


def corners(geometry):
    """The three vertex numbers of each triangle."""
    indices = np.arange(len(geometry.positions)) if geometry.indices is None else geometry.indices
    return np.reshape(indices, (-1, 3))


def camera_ray(camera, size, x, y):
    """The world origin and unit direction of the ray through a window position."""
    width, height = size
    right, up = (2 * x - width) / height, (height - 2 * y) / height
    if isinstance(camera, pf.OrthographicCamera):
        origin, direction = (right * camera.height / 2, up * camera.height / 2, 0), (0, 0, -1)
    else:
        slope = math.tan(math.radians(camera.fov) / 2)
        origin, direction = (0, 0, 0), (right * slope, up * slope, -1)
    matrix = world_matrix(camera)
    direction = matrix[:3, :3] @ direction
    return (matrix @ (*origin, 1))[:3], direction / np.linalg.norm(direction)


@dataclass(frozen=True)
class Crossing:
    node: pf.Mesh
    primitive: int
    point: np.ndarray
    face_normal: np.ndarray  # turned to the viewer
    weights: np.ndarray  # of the triangle's three corners


class RayCaster:
    """The pickable triangles of a scene as it stands. Ignores alpha and the near and far planes."""

    def __init__(self, scene):
        self.owners, triangles, fronts = [], [], []
        for mesh in self._meshes(scene):
            matrix = world_matrix(mesh)
            points = np.asarray(mesh.geometry.positions, float) @ matrix[:3, :3].T + matrix[:3, 3]
            triangles.append(points[corners(mesh.geometry)])
            count = len(triangles[-1])
            fronts += [0 if mesh.material.double_sided else np.sign(np.linalg.det(matrix))] * count
            self.owners += [(mesh, primitive) for primitive in range(count)]
        self.a, b, c = np.concatenate(triangles).transpose(1, 0, 2)
        self.ab, self.ac, self.fronts = b - self.a, c - self.a, np.array(fronts)
        self.normals = np.cross(self.ab, self.ac)

    def _meshes(self, node):
        if node.visible and node.pickable:
            if isinstance(node, pf.Mesh):
                yield node
            for child in node.children:
                yield from self._meshes(child)

    def cast(self, origin, direction):
        """The nearest crossing, or None. Solves origin + t direction = a + u ab + v ac by Cramer's rule."""
        facing = -self.normals @ direction
        from_a = origin - self.a
        swept = np.cross(from_a, direction)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = (from_a * self.normals).sum(1) / facing
            u = (self.ac * swept).sum(1) / facing
            v = -(self.ab * swept).sum(1) / facing
            met = (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (facing * self.fronts >= 0)
        if not met.any():
            return None
        i = np.where(met, t, np.inf).argmin()
        normal = self.normals[i] / np.linalg.norm(self.normals[i]) * np.sign(facing[i])
        weights = np.array([1 - u[i] - v[i], u[i], v[i]])
        return Crossing(*self.owners[i], origin + t[i] * direction, normal, weights)
