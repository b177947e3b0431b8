"""A misspelt attribute or keyword fails where it is written, and names what was meant."""

from functools import partial
from unittest import mock

import numpy as np
import pytest

import pickframe as pf

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
mesh, points = partial(pf.Mesh, pf.box()), partial(pf.Points, TRIANGLE)


@pytest.mark.parametrize(
    ("make", "wrong", "right"),
    [
        (mesh, "visble", "visible"),
        (mesh, "color", "material.color"),
        (mesh, "colour", "material.color"),
        (mesh, "normals", "geometry.normals"),
        (mesh, "opacity", "alpha"),
        (points, "color", "colors"),
        (points, "position", "positions"),
        (partial(pf.Label, "a"), "colour", "color"),
        (partial(pf.Instances, pf.box()), "translatons", "translations"),
        (pf.Scene, "backgroud", "background"),
        (pf.PerspectiveCamera, "FOV", "fov"),
        (pf.PointLight, "intensty", "intensity"),
        (pf.Billboard, "mod", "mode"),
        (pf.Material, "doubleSided", "double_sided"),
        (pf.box, "uv", "uvs"),
        (partial(pf.Texture, np.ones((2, 2))), "smoth", "smooth"),
        (pf.OrbitControls, "enable", "enabled"),
        (pf.Manipulator, "intertia", "inertia"),
        (pf.PlaneSensor, "ofset", "offset"),
        (pf.TouchSensor, "touchtime", "touch_time"),
    ],
)
def test_a_misspelt_attribute_is_refused_with_the_near_match(make, wrong, right):
    thing = make()
    with pytest.raises(AttributeError, match=f"no field '{wrong}': did you mean .*'{right}'"):
        setattr(thing, wrong, 1)
    assert not hasattr(thing, wrong)


def test_an_app_and_its_views_refuse_them_too(make_app):
    app = make_app(pf.Scene())
    with pytest.raises(AttributeError, match="'touch_radius'"):
        app.touchradius = 3
    with pytest.raises(AttributeError, match="'camera'"):
        app.views[0].camra = None


def test_every_public_node_and_behavior_refuses_an_unknown_name():
    bases = pf.Node, pf.Manipulator.__mro__[[kind.__name__ for kind in pf.Manipulator.__mro__].index("Behavior")]
    kinds = [kind for kind in vars(pf).values() if isinstance(kind, type) and issubclass(kind, bases)]
    concrete = [kind for kind in kinds if not getattr(kind, "__abstractmethods__", ())]
    assert len(concrete) >= 20
    for kind in concrete:
        with pytest.raises(AttributeError, match="no field 'zzz'"):
            kind.__new__(kind).zzz = 1


def test_a_name_like_none_of_a_nodes_is_pointed_to_its_data():
    with pytest.raises(AttributeError, match=r"no field 'health'\. Keep values of your own in node\.data"):
        pf.Node().health = 3


def test_reading_another_librarys_name_gives_ours():
    with pytest.raises(AttributeError, match="'translation'"):
        pf.Node().position.x = 1


def test_a_method_cannot_be_set_like_a_field_but_can_be_mocked():
    camera = pf.PerspectiveCamera()
    with pytest.raises(AttributeError, match="look_at is a method"):
        camera.look_at = (0, 0, 0)
    with mock.patch.object(camera, "look_at") as look_at:
        camera.frame(mesh())
    look_at.assert_called_once()


@pytest.mark.parametrize(
    ("make", "wrong", "right"),
    [
        (mesh, "visble", "visible"),
        (mesh, "materail", "material"),
        (mesh, "color", "material.color"),
        (pf.Node, "matrx", "matrix"),
        (pf.PerspectiveCamera, "neer", "near"),
        (pf.Material, "colour", "color"),
        (pf.Material, "unlitt", "unlit"),
        (partial(pf.Geometry, TRIANGLE), "normal", "normals"),
        (partial(pf.Texture, np.ones((2, 2))), "warp", "wrap"),
        (pf.OrbitControls, "enable", "enabled"),
        (pf.TouchSensor, "descripton", "description"),
        (partial(pf.App, pf.Scene()), "headles", "headless"),
    ],
)
def test_a_misspelt_keyword_is_refused_with_the_near_match(make, wrong, right):
    with pytest.raises(TypeError, match=f"no field '{wrong}': did you mean '{right}'"):
        make(**{wrong: 1})


@pytest.mark.parametrize("base", [pf.Node, pf.Scene, pf.Material, pf.TouchSensor, pf.Manipulator])
def test_a_subclass_has_attributes_of_its_own_at_any_time(base):
    class Own(base):
        def __init__(self):
            self.before = 1
            super().__init__()
            self.after = 2

    own = Own()
    own.later = 3
    assert (own.before, own.after, own.later) == (1, 2, 3)


def test_a_subclass_still_checks_its_fields_and_a_mixin_still_sees_each_assignment():
    seen = []

    class Spy:
        def __setattr__(self, name, value):
            seen.append(name)
            super().__setattr__(name, value)

    class Own(pf.Node, Spy):
        pass

    own = Own()
    own.alpha, own.score = 0.5, 1
    assert seen == ["alpha", "score"]
    with pytest.raises(ValueError, match="alpha"):
        own.alpha = 2


def test_each_node_has_a_dict_of_its_own_for_the_users_things():
    one, other, given = pf.Node(), mesh(), {"id": 7}
    one.data["health"] = 3
    assert (one.data, other.data) == ({"health": 3}, {})
    other.data = given
    assert other.data is given
    assert pf.Label("a", data=given).data is given
    assert pf.Node(data=[1]).data == [1]
    assert one.data == {"health": 3}


def test_a_subclass_keeps_a_data_of_its_own_and_a_matrix_that_it_declares():
    class Plot(pf.Node):
        matrix = None

        def __init__(self):
            self.data, self.matrix = [1, 2], [[0, 1], [1, 0]]
            super().__init__(translation=(1, 2, 3))

    class Board(pf.Node):
        matrix = None

    plot, board = Plot(), Board()
    board.matrix = np.zeros((4, 4))
    for each in (plot, plot.clone()):
        assert (each.data, each.matrix, each.translation) == ([1, 2], [[0, 1], [1, 0]], (1, 2, 3))
    assert not board.matrix.any()
    assert board.scale == (1, 1, 1)


def test_an_output_cannot_be_replaced_by_a_handler():
    with pytest.raises(AttributeError, match="touch_time is an output: subscribe"):
        pf.TouchSensor().touch_time = print


@pytest.mark.parametrize(
    ("mistake", "cure"),
    [
        (lambda node: node.on("click", print), r"node.on\(...\).subscribe"),
        (lambda node: node.attach(pf.Manipulator), r"write Manipulator\(\)"),
        (lambda node: node.attach(pf.Gizmo()), "give it to add"),
        (lambda node: node.add(pf.OrbitControls()), "give that to attach"),
        (lambda node: node.add(pf.box()), "put that in a Mesh"),
    ],
)
def test_a_thing_given_to_the_wrong_method_is_told_where_it_goes(mistake, cure):
    with pytest.raises(TypeError, match=cure):
        mistake(pf.Node())
