"""What goes into and comes out of fields. A bad value raises, names its field and changes nothing."""

from functools import partial
from math import inf, nan

import numpy as np
import pytest

import pickframe as pf

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
REFUSED = (ValueError, TypeError)

BAD_FIELDS = {
    pf.Node: {
        "translation": [(0, nan, 0), (inf, 0, 0), (1, 2), "abc", None],
        "rotation": [(0, 0, 0, 0), (0, 0, 1), (nan, 0, 0, 1)],
        "scale": [(1, 1, nan), (1, 1, 1, 1)],
        "scale_orientation": [(0, 0, 0, 0), (0, 0, inf, 1)],
        "center": [(nan, 0, 0), [(1, 2, 3), (1, 2, 3)]],
        "alpha": [-0.1, 1.1, nan, "half"],
        "visible": ["false"],
        "pickable": ["no"],
    },
    pf.Scene: {"camera": ["front", pf.Node()], "background": ["blurple", (1, 2)]},
    pf.PerspectiveCamera: {"fov": [0, 180, nan], "near": [0, -1, nan], "far": [-1, nan]},
    pf.OrthographicCamera: {"height": [0, -2, inf], "near": [nan]},
    pf.Material: {
        "color": ["blurple", "#12", (1, 0), (255, 0, 0), (0, nan, 0), (0, 0, 0, -1)],
        "texture": [np.zeros((2, 2, 7), np.uint8), np.zeros((0, 0, 4), np.uint8), np.full((2, 2, 3), nan), 5],
        "pick_alpha": [-1, 2, nan],
    },
}
CASES = [
    pytest.param(kind, field, values, id=f"{kind.__name__}.{field}")
    for kind, fields in BAD_FIELDS.items()
    for field, values in fields.items()
]


@pytest.mark.parametrize(("kind", "field", "values"), CASES)
def test_a_bad_value_names_its_field_and_changes_nothing(kind, field, values):
    thing = kind()
    before = getattr(thing, field)
    for value in values:
        with pytest.raises(REFUSED, match=field):
            setattr(thing, field, value)
        assert getattr(thing, field) == before
        with pytest.raises(REFUSED, match=field):
            kind(**{field: value})


@pytest.mark.parametrize(
    ("named", "call"),
    [
        ("positions", partial(pf.Geometry, [(0, 0, 0), (1, 0, 0), (0, nan, 0)])),
        ("positions", partial(pf.Geometry, [(0, 0, 0), (1, 0, 0), (0, 1e300, 0)])),
        ("positions", partial(pf.Geometry, [(0, 0), (1, 0), (0, 1)])),
        ("positions", partial(pf.Geometry, TRIANGLE[:2])),
        ("indices", partial(pf.Geometry, TRIANGLE, indices=[(0, 1, 3)])),
        ("indices", partial(pf.Geometry, TRIANGLE, indices=[(0, 1, -1)])),
        ("indices", partial(pf.Geometry, TRIANGLE, indices=[(0, 1, 1.5)])),
        ("indices", partial(pf.Geometry, TRIANGLE, indices=[0, 1])),
        ("normals", partial(pf.Geometry, TRIANGLE, normals=[(0, 0, 1)] * 2)),
        ("uvs", partial(pf.Geometry, TRIANGLE, uvs=[(0, inf)] * 3)),
        ("colors", partial(pf.Geometry, TRIANGLE, colors=[(1, 0)] * 3)),
        ("geometry", partial(pf.Mesh, "box")),
        ("material", partial(pf.Mesh, pf.box(1, 1, 1), "red")),
        (r"^r(adius)? ", partial(pf.sphere, -1)),
        (r"^h(eight)? ", partial(pf.box, 1, nan, 1)),
        ("axis", partial(pf.axis_angle, (0, 0, 0), 1)),
        ("far|near", partial(pf.PerspectiveCamera, near=5, far=2)),
        ("target", partial(pf.Node().look_at, (0, nan, 0))),
        ("clik", partial(pf.Node().on, "click", "clik")),
        ("position", partial(pf.Node, position=(1, 2, 3))),
    ],
)
def test_a_bad_argument_is_named(named, call):
    with pytest.raises(REFUSED, match=named):
        call()


def test_a_missing_texture_file_is_named(tmp_path):
    with pytest.raises((OSError, ValueError), match=r"lost\.png"):
        pf.Material(texture=tmp_path / "lost.png")


@pytest.mark.parametrize("sequence", [list, tuple, np.array])
def test_vectors_go_in_as_any_sequence_and_come_out_as_tuples_of_floats(sequence):
    translation = pf.Node(translation=sequence([1, 2, 3])).translation
    assert translation == (1, 2, 3)
    assert {type(value) for value in translation} == {float}


def test_arrays_come_out_read_only():
    mesh = pf.Scene().add(pf.Mesh(pf.box(1, 1, 1)))
    geometry = mesh.geometry
    for array in (mesh.world_matrix, geometry.positions, geometry.indices, geometry.normals, geometry.uvs):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_array_given_to_a_geometry_stays_the_callers_own(dtype):
    positions = np.array(TRIANGLE, dtype)
    geometry = pf.Geometry(positions)
    positions[1, 0] = 9
    assert geometry.positions[1, 0] == 1


@pytest.mark.parametrize(
    ("thing", "wrong", "right"), [(pf.Node, "position", "translation"), (pf.Material, "colour", "color")]
)
def test_another_librarys_name_for_a_field_is_refused_with_ours(thing, wrong, right):
    with pytest.raises(AttributeError, match=right):
        setattr(thing(), wrong, (1, 0, 0))


def test_a_subclass_may_use_such_a_name_for_its_own_ends():
    class Pawn(pf.Node):
        pass

    pawn = Pawn()
    pawn.position = "e4"
    assert pawn.position == "e4"
