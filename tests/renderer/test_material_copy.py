import numpy as np
import pytest

import pickframe as pf


def test_a_copy_keeps_every_field_but_those_given():
    kept = {"unlit": True, "double_sided": True, "layered": True, "pick_alpha": 0.5, "alpha_cutoff": 0.25}
    original = pf.Material("red", np.ones((2, 2)), **kept)
    twin = original.copy(color="blue")
    assert (original.color, twin.color) == ((1, 0, 0, 1), (0, 0, 1, 1))
    assert {name: getattr(twin, name) for name in kept} == kept
    assert twin.texture is original.texture
    with pytest.raises(TypeError, match="no field 'colour'"):
        original.copy(colour="blue")


@pytest.mark.gpu
def test_a_copy_and_its_original_change_apart_while_both_are_drawn(make_app):
    scene, shared = pf.Scene(), pf.Material("red", unlit=True)
    _, right = (scene.add(pf.Mesh(pf.plane(2, 2), shared, translation=(x, 0, 0))) for x in (-1, 1))
    app = make_app(scene, size=(100, 100))
    app.step()
    right.material = shared.copy()
    app.step()
    shared.color, right.material.color = "lime", "blue"
    assert app.snapshot()[50, [25, 75], :3].tolist() == [[0, 255, 0], [0, 0, 255]]


def test_a_property_of_a_subclass_is_given_the_default_colour():
    class Noting(pf.Material):
        color = property(fset=lambda self, value: given.append(value))

    given = []
    Noting()
    assert given == [(1, 1, 1, 1)]
