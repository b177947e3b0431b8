"""glTF points, lines and instancing."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pickframe as pf
from loaders.builder import SQUARE


def instanced(model, mesh, **attributes):
    indices = {key: value if isinstance(value, int) else model.accessor(value) for key, value in attributes.items()}
    model.json["extensionsRequired"] = ["EXT_mesh_gpu_instancing"]
    model.add("nodes", mesh=mesh, extensions={"EXT_mesh_gpu_instancing": {"attributes": indices}})


def test_points_keep_their_order_and_colours(model):
    model.show(SQUARE, [3, 1], mode=0, COLOR_0=np.eye(4)[:, :3])
    points = model.first()
    assert isinstance(points, pf.Points)
    assert_array_equal(points.positions, [SQUARE[3], SQUARE[1]])
    assert_allclose(points.colors, [(0, 0, 0, 1), (0, 1, 0, 1)], atol=1e-6)


@pytest.mark.parametrize(("mode", "ends"), [(1, [(0, 1)]), (2, [(0, 1), (1, 3), (3, 0)]), (3, [(0, 1), (1, 3)])])
def test_lines_loops_and_strips_become_segments(model, mode, ends):
    model.show(SQUARE, [0, 1, 3], mode=mode)
    assert_array_equal(model.first().positions, np.array(SQUARE)[np.array(ends)])


def test_instanced_lines_are_scaled_turned_and_moved_copy_after_copy(model):
    mesh = model.mesh([(0, 0, 0), (1, 0, 0)], mode=1)
    turns = [(0, 0, 0, 1), (0, 0, 0.5**0.5, 0.5**0.5)]
    instanced(model, mesh, TRANSLATION=[(0, 0, 0), (5, 0, 0)], ROTATION=turns, SCALE=[(1, 1, 1), (2, 1, 1)])
    assert_allclose(model.first().positions, [[(0, 0, 0), (1, 0, 0)], [(5, 0, 0), (5, 2, 0)]], atol=1e-6)


def test_instance_attributes_of_different_lengths_are_refused(model):
    instanced(model, model.mesh(), TRANSLATION=SQUARE, SCALE=SQUARE[:2])
    with pytest.raises(pf.ModelError, match="differ in length"):
        model.load()


@pytest.mark.parametrize(("count", "mode"), [(10**12, 4), (2_000_000, 4), (2_000_000, 0)])
def test_a_tiny_file_cannot_ask_for_millions_of_copies(model, count, mode):
    instanced(model, model.mesh(mode=mode), _ID=model.add("accessors", componentType=5126, count=count, type="SCALAR"))
    with pytest.raises(pf.ModelError, match="past the limit"):
        model.load()


def test_progress_advances_through_the_primitives_of_one_mesh(model):
    model.add("nodes", mesh=model.add("meshes", primitives=[model.primitive() for _ in range(20)]))
    pf.load(model.glb(), progress=(seen := []).append)
    assert len(seen) > 20


def test_progress_rises_from_0_to_1_and_its_errors_are_not_blamed_on_the_file(model):
    for _ in range(20):
        model.show()
    pf.load(model.glb(), progress=(seen := []).append)
    assert (seen[0], seen[-1]) == (0, 1)
    assert len(seen) > 20
    assert seen == sorted(set(seen))
    with pytest.raises(ValueError, match=r"^invalid literal"):
        pf.load(model.glb(), progress=lambda fraction: fraction > 0.5 and int("stop"))
