import pytest

import pickframe as pf
from support.stage import group


def names(node):
    return [child.name for child in node.children]


def test_add_returns_the_child_and_takes_it_from_its_old_parent():
    child = pf.Node(name="child")
    old, new = group("old", child), group("new")
    assert new.add(child) is child
    assert (child.parent, names(old), names(new)) == (new, [], ["child"])


def test_adding_a_child_again_puts_it_last():
    parent = group("parent", *(pf.Node(name=name) for name in "abc"))
    parent.add(parent.find("a"))
    assert names(parent) == ["b", "c", "a"]


@pytest.mark.parametrize("into", ["middle", "leaf"])
def test_a_cycle_is_refused_and_changes_nothing(into):
    root = group("root", group("middle", group("leaf")))
    middle = root.find("middle")
    with pytest.raises(ValueError, match="middle"):
        root.find(into).add(middle)
    assert (middle.parent, names(root), names(middle)) == (root, ["middle"], ["leaf"])


def test_removing_another_nodes_child_is_refused_and_changes_nothing():
    child = pf.Node(name="stranger")
    parent = group("parent", child)
    with pytest.raises(ValueError, match="stranger"):
        pf.Node().remove(child)
    assert child.parent is parent


def test_adding_what_is_not_a_node_is_refused():
    scene = pf.Node()
    with pytest.raises(TypeError, match="Geometry"):
        scene.add(pf.box(1, 1, 1))
    assert not scene.children


def test_children_can_be_removed_while_looping_over_them():
    parent = group("parent", *(pf.Node() for _ in range(4)))
    for child in parent.children:
        parent.remove(child)
        assert child.parent is None
    assert not parent.children


def test_find_gives_the_first_match_in_tree_order():
    deep = pf.Node(name="wheel")
    root = group("root", group("axle", deep), pf.Node(name="wheel"))
    assert root.find("wheel") is deep


def test_a_new_scene_has_a_camera_looking_at_the_origin_from_plus_z():
    scene = pf.Scene()
    assert (scene.camera.parent, scene.camera.fov, scene.background) == (scene, 45, None)
    assert scene.camera.world_to_local((0, 0, 0)) == pytest.approx((0, 0, -5))


def test_assigning_a_camera_adds_it_only_if_it_has_no_parent():
    scene = pf.Scene()
    rig = scene.add(pf.Node())
    mounted, loose = rig.add(pf.PerspectiveCamera()), pf.PerspectiveCamera()
    scene.camera = mounted
    scene.camera = loose
    assert (mounted.parent, loose.parent) == (rig, scene)


@pytest.mark.parametrize("gains_the_hook", [True, False])
def test_a_node_can_be_removed_after_a_reload_has_changed_its_class(gains_the_hook):
    class Panel(pf.Node):
        def on_bounds_change(self):
            assert self.parent is scene

    old, new = (pf.Node, Panel) if gains_the_hook else (Panel, pf.Node)
    scene = pf.Scene()
    node = scene.add(old())
    assert scene.bounds is None
    node.__class__ = new
    scene.remove(node)
    scene.add(pf.Mesh(pf.plane(2, 2)))
    assert scene.bounds == ((-1, -1, 0), (1, 1, 0))
