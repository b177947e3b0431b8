"""Scenes like those of pygfx's and fastplotlib's galleries, and a host that shows them off screen."""

from dataclasses import dataclass

import numpy as np
import pygfx as gfx
import pylinalg as la
from rendercanvas.offscreen import RenderCanvas

import pickframe.pygfx

SIZE = 200, 150


@dataclass
class Host:
    """A pygfx program with the bridge attached."""

    scene: gfx.Scene
    camera: gfx.Camera
    pixel_ratio: float = 1
    palm_rejection: bool = True

    def __post_init__(self):
        self.canvas = RenderCanvas(size=SIZE, pixel_ratio=self.pixel_ratio)
        self.renderer = gfx.WgpuRenderer(self.canvas, ppaa="none", pixel_filter="nearest")
        self.canvas.request_draw(lambda: self.renderer.render(self.scene, self.camera))
        self.bridge = pickframe.pygfx.attach(self.renderer, self.scene, self.camera, palm_rejection=self.palm_rejection)
        self.app, self.node = self.bridge.app, self.bridge.node

    def draw(self):
        return np.asarray(self.canvas.draw())

    def mouse(self, *steps):
        """Give the canvas events such as ("down", x, y), all in one frame."""
        for kind, x, y, *rest in steps:
            event = {"x": x, "y": y, "button": int(kind in ("down", "up")), "buttons": (), "modifiers": ()}
            event |= {"event_type": "wheel", "dx": 0, "dy": rest[0]} if rest else {"event_type": f"pointer_{kind}"}
            self.canvas.submit_event(event)
        return self.draw()

    def drag(self, start, end):
        self.mouse(("down", *start))
        for share in (0.5, 1):
            self.mouse(("move", *(a + (b - a) * share for a, b in zip(start, end, strict=True))))
        return self.mouse(("up", *end))


def projected(point, camera, rect):
    x, y, _ = la.vec_transform(point, camera.camera_matrix)
    return rect[0] + (x + 1) / 2 * rect[2], rect[1] + (1 - y) / 2 * rect[3]


def flat_camera():
    """A unit is a pixel, and the origin is in the middle."""
    return gfx.OrthographicCamera(*SIZE, depth_range=(-100, 100))


def tile(name, x=0, y=0, z=0, size=40, **material):
    mesh = gfx.Mesh(gfx.plane_geometry(size, size), gfx.MeshBasicMaterial(**material), name=name)
    mesh.local.position = x, y, z
    return mesh


def scene_of(*objects):
    return gfx.Scene().add(*objects)


def _framed(*objects, fov=50, direction=(-1, -1, -2)):
    scene, camera = scene_of(*objects), gfx.PerspectiveCamera(fov)
    camera.show_object(scene, view_dir=direction, scale=0.8)
    return scene, camera


def _random(*shape):
    return np.random.default_rng(7).uniform(-1, 1, shape).astype(np.float32)


def meshes():
    shapes = gfx.box_geometry(), gfx.torus_knot_geometry(0.5, 0.15, 40, 8), gfx.sphere_geometry(0.6, 12, 8)
    group, material = gfx.Group(), gfx.MeshBasicMaterial(color="tomato")
    for place, geometry in enumerate(shapes):
        group.add(mesh := gfx.Mesh(geometry, material))
        mesh.local.position, mesh.local.euler_y = (place, 0, -place / 2), place
    group.local.scale = 1, 1.5, -1
    return _framed(group, gfx.Background.from_color("black"))


def instances():
    mesh = gfx.InstancedMesh(gfx.box_geometry(0.4, 0.4, 0.4), gfx.MeshBasicMaterial(), 60)
    for number, place in enumerate(_random(60, 3)):
        mesh.set_matrix_at(number, la.mat_from_translation(place))
    return _framed(mesh)


def sized_points():
    geometry = gfx.Geometry(positions=_random(150, 3), sizes=_random(150) * 7 + 10)
    return _framed(gfx.Points(geometry, gfx.PointsMarkerMaterial(size_mode="vertex", marker="ring")))


def lines():
    turns = np.linspace(0, 20, 120)
    positions = np.column_stack((np.cos(turns), turns / 10, np.sin(turns))).astype(np.float32)
    return _framed(gfx.Line(gfx.Geometry(positions=positions), gfx.LineMaterial(thickness=7)))


def text():
    words = gfx.Text(text="**WMB\nEH8**", font_size=55, screen_space=True, material=gfx.TextMaterial(weight_offset=400))
    return scene_of(words), flat_camera()


def image():
    picture = gfx.Image(gfx.Geometry(grid=gfx.Texture(_random(12, 20), dim=2)), gfx.ImageBasicMaterial(clim=(-1, 1)))
    scene, camera = _framed(picture, fov=0, direction=(0, 0, -1))
    camera.local.scale_y = -1
    return scene, camera


def volume():
    geometry = gfx.Geometry(grid=gfx.Texture(_random(8, 10, 12), dim=3))
    return _framed(gfx.Volume(geometry, gfx.VolumeMipMaterial(clim=(-1, 1))))


def skinned():
    geometry = gfx.cylinder_geometry(0.6, 0.6, 4, 8, 6)
    share = geometry.positions.data[:, 2:] / 4 + 0.5
    geometry.skin_indices = gfx.Buffer(np.tile(np.uint32((0, 1, 0, 0)), (len(share), 1)))
    geometry.skin_weights = gfx.Buffer(np.hstack((1 - share, share, 0 * share, 0 * share)))
    mesh, bones = gfx.SkinnedMesh(geometry, gfx.MeshBasicMaterial()), [gfx.Bone(), gfx.Bone()]
    mesh.add(bones[0].add(bones[1]))
    mesh.bind(gfx.Skeleton(bones))
    bones[1].local.euler_x = 1.2
    return _framed(mesh, direction=(-1, 0, -0.3))


def clipped():
    cut = gfx.Mesh(gfx.sphere_geometry(1, 16, 12), gfx.MeshBasicMaterial(clipping_planes=[(0, 0, -1, -0.2)]))
    return _framed(cut, gfx.Mesh(gfx.box_geometry(0.6, 0.6, 0.6), gfx.MeshBasicMaterial(color="teal")))


def glass():
    pane = gfx.Mesh(gfx.box_geometry(2, 2, 0.5), gfx.MeshBasicMaterial(opacity=0.4, alpha_mode="blend", side="front"))
    pane.local.z = 1
    return _framed(pane, tile("wall", size=1.5))


def unequal_axes():
    times = np.linspace(0, 5e4, 200)
    positions = np.column_stack((times, 1e-3 * np.sin(times / 3e3), 0 * times)).astype(np.float32)
    camera = gfx.OrthographicCamera(5.5e4, 3e-3, maintain_aspect=False)
    camera.local.position, camera.local.scale_x = (2.5e4, 0, 0), -1
    return scene_of(gfx.Line(gfx.Geometry(positions=positions), gfx.LineMaterial(thickness=9))), camera


GALLERY = meshes, instances, sized_points, lines, text, image, volume, skinned, clipped, glass, unequal_axes
