import numpy as np
import pytest

import pickframe as pf
from support.crowds import SMALL, arrays, many, staged

NAN = float("nan")


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("kind", "field", "edit"),
    [
        (pf.Instances, "translations", lambda n: setattr(n, "translations", [(0, 0, 0), (0, np.inf, 0)])),
        (pf.Instances, "rotations", lambda n: n.update(0, rotations=(0, NAN, 0, 1))),
        (pf.Instances, "translations", lambda n: setattr(n, "translations", np.zeros((5, 2)))),
        (pf.Instances, "rotations", lambda n: n.update(0, translations=(1, 1, 1), rotations=(0, 0, 0, 0))),
        (pf.Instances, "scales", lambda n: setattr(n, "scales", np.ones((4, 3)))),
        (pf.Instances, "scales", lambda n: n.update([0, 1, 2], scales=(1, 2, 3))),
        (pf.Instances, "geometry", lambda n: setattr(n, "geometry", "box")),
        (pf.Points, "colors", lambda n: n.update([0], positions=[(1, 1, 1)], colors="no such colour")),
        (pf.Points, "colors", lambda n: setattr(n, "colors", np.full((5, 3), 255))),
        (pf.Points, "indices", lambda n: n.update([0, 5], colors="red")),
        (pf.Points, "indices", lambda n: n.update([0.5], colors="red")),
        (pf.Points, "indices", lambda n: n.update([True, False], colors="red")),
        (pf.Points, "indices", lambda n: n.update([[0], [1, 2]], colors="red")),
        (pf.Points, "positions", lambda n: n.update([0, 1], positions=np.zeros((3, 3)))),
        (pf.Points, "positions", lambda n: setattr(n, "positions", None)),
        (pf.Points, "size", lambda n: setattr(n, "size", 0)),
        (pf.Lines, "positions", lambda n: setattr(n, "positions", np.zeros((3, 3)))),
        (pf.Lines, "width", lambda n: setattr(n, "width", NAN)),
    ],
)
def test_a_bad_value_names_its_field_and_changes_nothing(make_app, kind, field, edit):
    values = arrays(kind, np.random.default_rng(0), 5)
    node = many(kind, values)
    app = make_app(staged(node), size=SMALL)
    picture, before = app.snapshot(), {name: getattr(node, name).copy() for name in values}
    with pytest.raises((ValueError, TypeError), match=field):
        edit(node)
    assert all(np.array_equal(getattr(node, name), array) for name, array in before.items())
    assert np.array_equal(app.snapshot(), picture)


def test_arrays_are_copied_in_and_come_out_read_only():
    positions = np.zeros((2, 3))
    points = pf.Points(positions)
    positions += 1
    assert not points.positions.any()
    with pytest.raises(ValueError, match="read-only"):
        points.positions[0] = 1


def test_the_other_arrays_are_cut_or_padded_to_follow_the_first():
    node = pf.Instances(pf.box(1, 1, 1), translations=np.zeros((2, 3)), scales=[2, 3], colors="red")
    node.translations = np.zeros((4, 3))
    assert (node.count, node.scales[:, 0].tolist(), node.colors.tolist()) == (4, [2, 3, 1, 1], [[1, 0, 0, 1]] * 4)
    node.translations = np.zeros((1, 3))
    assert node.scales.tolist() == [[2, 2, 2]]


def test_an_array_that_was_read_keeps_its_values_so_it_can_undo_an_update():
    cloud = pf.Points(np.zeros((4, 3)), colors="blue")
    saved, one = cloud.colors, cloud.positions[1]
    cloud.update(1, colors="red", positions=(1, 2, 3))
    assert (one.tolist(), cloud.positions[1].tolist()) == ([0, 0, 0], [1, 2, 3])
    cloud.colors = saved
    assert cloud.colors[1].tolist() == [0, 0, 1, 1]
