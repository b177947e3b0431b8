"""A seeded scene with every kind of node, in several views, and small random edits of it."""

import numpy as np

import pickframe as pf
from support.clutter import random_rotation, shapes
from support.limbs import limb

RIPPLE = """
fn displace(v: Vertex) -> Vertex {
    var out = v;
    out.position.z += 0.2 * sin(6.0 * v.position.x + u.time);
    return out;
}
"""


def sheet(side, rng):
    """A crumpled square that folds over itself, with its triangles in no spatial order."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    positions = np.column_stack((x.ravel() + 0.3 * np.sin(6 * x.ravel()), y.ravel(), rng.uniform(0, 0.01, side**2)))
    corners = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = np.add(corners, (0, 1, side + 1, 0, side + 1, side)).reshape(-1, 3)
    return pf.Geometry(positions, rng.permutation(triangles), colors=rng.random((side**2, 3)))


class Editor:
    """`edit` makes one random edit of the scenes that `show` puts in an app, and returns its name."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.scene = pf.Scene(pf.PerspectiveCamera(fov=40, near=0.5, far=60), background=self.color())
        if seed % 3 == 2:
            self.scene.camera = pf.OrthographicCamera(height=9, near=0.5, far=60)
        self.scene.camera.translation = (*rng.uniform(-3, 3, 2), 12)
        self.scene.camera.look_at((0, 0, 0))
        self.overlay = pf.Scene(pf.OrthographicCamera(height=9, near=1, far=40, translation=(0, 0, 20)))
        self.overlay.background = None if seed % 2 else (0, 0.5, 1, 0.1)
        self.texture = pf.Texture(rng.random((16, 16, 3)))
        self.shader = pf.Shader(RIPPLE, {"time": 0.0}, reach=0.2)
        self.shapes, self.things = shapes(rng), []
        self.sheets = [
            self.scene.add(pf.Mesh(sheet(30, rng), pf.Material(color, double_sided=True), scale=3, translation=place))
            for color, place in (("white", (-2, 0, -2)), ((1, 1, 1, 0.6), (2, 1, 0.5)))
        ]
        self.sheets[seed % 2].face_colors = "white"
        self.clouds = [
            self.scene.add(pf.Points(self.places(700), colors=self.colors(700, seed % 2), size=rng.uniform(1, 7, 700))),
            self.scene.add(pf.Lines(self.places(300)[:, None] + rng.normal(0, 0.2, (300, 2, 3)), width=3)),
            self.scene.add(pf.Instances(pf.sphere(0.15), translations=self.places(25), colors=self.colors(25, True))),
        ]
        self.limb = self.scene.add(limb(translation=self.places(), scale=0.6))
        for _ in range(30):
            self.add()

    def show(self, make_app):
        app = make_app(self.scene)
        self.side = pf.Node().add(pf.PerspectiveCamera(translation=(12, 3, 5)))
        self.side.look_at((0, 0, 0))
        app.add_view(self.scene, self.side, (230, 170, 110, 80))
        app.add_view(self.overlay)
        return app

    def edit(self):
        edits = [self.move, self.recolor, self.add, self.remove, self.restyle, self.outline, self.cut, self.elements]
        edits += [self.faces, self.paint, self.relabel, self.pose, self.reparent, self.hide, self.shade]
        edit = self.any(edits)
        edit()
        return edit.__name__

    def any(self, options):
        return options[self.rng.integers(len(options))]

    def color(self):
        return tuple(self.rng.random(3))

    def colors(self, count, some_clear):
        return np.column_stack((self.rng.random((count, 3)), self.rng.choice([1, 1, 1 - 0.5 * some_clear], count)))

    def places(self, *count):
        return self.rng.uniform(-1, 1, (*count, 3)) * (5, 3.5, 1.5)

    def material(self):
        fields = self.any(
            [
                {},
                {},
                {"double_sided": True},
                {"color": (*self.color(), 0.5), "double_sided": True},
                {"transmission": 0.8, "roughness": 0.2},
                {"metalness": 1, "roughness": 0.4, "normal_texture": self.texture},
                {"texture": self.texture},
                {"texture": self.rng.random((4, 4, 4)).round()},
                {"layered": True},
                {"on_top": True},
                {"shader": self.shader},
            ]
        )
        return pf.Material(**{"color": self.color(), **fields})

    def add(self):
        mesh = pf.Mesh(self.any(self.shapes), self.material(), rotation=random_rotation(self.rng), scale=0.7)
        kind = self.rng.integers(8)
        if kind == 0:
            thing = pf.Pin(self.any(self.things) if self.things else None)
            thing.add(pf.Label("pin", size=12, background="navy"))
        else:
            thing = pf.Billboard(translation=self.places()) if kind == 1 else pf.Node(translation=self.places())
            thing.add(pf.Label("sign", size=0.4) if kind == 2 else mesh)
        self.things.append(self.any([self.scene] * 4 + [self.overlay]).add(thing))

    def remove(self):
        thing = self.things.pop(self.rng.integers(len(self.things)))
        thing.parent.remove(thing)

    def reparent(self):
        thing = self.any(self.things)
        thing.parent.add(thing)

    def move(self):
        thing = self.any(self.things)
        field = self.any(["translation", "translation", "rotation", "scale"])
        step = np.add(thing.translation, self.rng.normal(0, 0.3, 3))
        values = {"translation": step, "rotation": random_rotation(self.rng), "scale": (self.any([1, -1]), 1, 1)}
        setattr(thing, field, values[field])

    def recolor(self):
        self.any(self.things).children[0].material.color = self.color()

    def restyle(self):
        self.any(self.things).children[0].material = self.material()

    def hide(self):
        thing = self.any(self.things)
        thing.visible, thing.alpha = self.any([(False, 1), (True, 1), (True, 0.5)])

    def outline(self):
        outlined = [node for node in (*self.things, *self.clouds) if node.outline]
        for node in outlined[self.rng.integers(3) :]:
            node.outline = None
        if (node := self.any(self.things + self.clouds * 4)) in self.clouds:
            node.outlined = [self.rng.integers(20)]
        node.outline = self.any(["gold", "cyan"])

    def cut(self):
        thing = self.any(self.things)
        thing.clip_planes = [(*(normal := self.rng.normal(size=3)), -normal @ thing.translation)]

    def elements(self):
        cloud, chosen = self.any(self.clouds), self.rng.integers(20, size=2)
        name = "translations" if isinstance(cloud, pf.Instances) else "positions"
        places, kind = getattr(cloud, name), self.rng.integers(4)
        if kind == 0:
            cloud.update(chosen, colors=self.colors(2, True))
        elif kind == 1:
            cloud.update(chosen, **{name: places[chosen] + self.rng.normal(0, 0.3, 3)})
        else:
            setattr(cloud, name, places[:-1] if kind == 2 else np.concatenate((places, places[:1] + 0.2)))

    def faces(self):
        self.any(self.sheets).update(self.rng.integers(1000, size=3), face_colors=self.color())

    def paint(self):
        self.texture.update(self.rng.random((4, 4, 3)), at=tuple(self.rng.integers(12, size=2)))

    def relabel(self):
        labels = [thing.children[0] for thing in self.things if isinstance(thing.children[0], pf.Label)]
        if labels:
            self.any(labels).text = "x" * self.rng.integers(1, 6)

    def pose(self):
        self.limb.find("lower").rotation = random_rotation(self.rng)
        self.limb.find("skin").morph_weights = [self.rng.random()]

    def shade(self):
        self.shader.uniforms.update(time=self.rng.uniform(0, 6))


def fresh_picture(app):
    """What a new app with the same views draws."""
    with pf.App(app.scene, headless=True, size=app.size, pixel_ratio=app.pixel_ratio) as fresh:
        fresh.views[0].camera, fresh.views[0].rect = app.views[0].camera, app.views[0].rect
        for view in app.views[1:]:
            fresh.add_view(view.scene, view.camera, view.rect)
        return fresh.snapshot()
