"""A slow, obvious search for a scene's edges and corners, over whole meshes and sharing no maths with the product."""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np

SMOOTH = math.cos(math.radians(30.1))


def place(point):
    return tuple(np.round(point + 0.123456789, 5))


def direction(vector):
    return vector / np.linalg.norm(vector)


class Body:
    """One mesh or instance: consistently wound (n, 3, 3) world triangles, less what some unit planes cut away."""

    def __init__(self, triangles, planes=()):
        self.triangles, self.planes = triangles, np.reshape(planes, (-1, 4))
        self.normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
        self.edges = [edge for edge in map(self._kept_part, self._creases() + self._rims()) if edge]
        leaving = defaultdict(list)
        for a, b in self.edges:
            leaving[place(a)].append((a, direction(b - a)))
            leaving[place(b)].append((b, direction(a - b)))
        self.corners = [each[0][0] for each in leaving.values() if len(each) != 2 or each[0][1] @ each[1][1] > -SMOOTH]

    def distance_along(self, origin, way):
        """To where a ray first meets either side of it."""
        a, b, c = self.triangles.transpose(1, 0, 2)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = ((a - origin) * self.normals).sum(1) / (self.normals @ way)
            met = origin + t[:, None] * way
            areas = [(np.cross(q - p, met - p) * self.normals).sum(1) for p, q in ((a, b), (b, c), (c, a))]
            is_met = (np.min(areas, 0) >= 0) & (t > 0) & (met @ self.planes[:, :3].T + self.planes[:, 3] >= 0).all(1)
        return t[is_met].min(initial=np.inf)

    def _creases(self):
        faces = defaultdict(list)
        for triangle, normal in zip(self.triangles, self.normals, strict=True):
            for a, b in combinations(triangle, 2):
                faces[frozenset((place(a), place(b)))].append(((a, b), direction(normal)))
        return [each[0][0] for each in faces.values() if len(each) != 2 or each[0][1] @ each[1][1] < SMOOTH]

    def _rims(self):
        rims = []
        for plane in self.planes:
            for triangle in self.triangles:
                heights = zip(triangle, triangle @ plane[:3] + plane[3], strict=True)
                ends = [a + (b - a) * h / (h - k) for (a, h), (b, k) in combinations(heights, 2) if h * k < 0]
                rims += [ends] if ends else []
        return rims

    def _kept_part(self, edge):
        a, b = edge
        for plane in self.planes:
            h, k = plane @ (*a, 1), plane @ (*b, 1)
            if max(h, k) < -1e-9:
                return None
            if min(h, k) < -1e-9:
                a, b = a + (b - a) * h / (h - k), (a if h > 0 else b)
        return a, b
