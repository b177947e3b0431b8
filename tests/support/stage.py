"""Flat scenes laid out in pixels, and short ways to feed them input and watch their events."""

import numpy as np

import pickframe as pf

BOUNDARY = ("pointer_out", "pointer_leave", "pointer_over", "pointer_enter")
PRESS = ("pointer_down", "pointer_up", "pointer_cancel", "click")

# Where the cards of `three_cards` are, each 60 px wide, and a spot far from them all.
A, B, C, NOWHERE = (80, 120), (160, 120), (250, 120), (160, 30)


def flat_scene(*nodes, size=(320, 240)):
    """A black scene in which the world point (x, -y, z) is seen at pixel (x, y) of a window of `size`."""
    width, height = size
    scene = pf.Scene(name="scene", background="black")
    scene.camera = pf.OrthographicCamera(height=height, near=1, far=200, translation=(width / 2, -height / 2, 100))
    for node in nodes:
        scene.add(node)
    return scene


def spot(position, z=0):
    """The world point of a flat scene that is seen at `position`."""
    return (position[0], -position[1], z)


def card(name, position, z=0, size=60, **material):
    """An unlit square for a flat scene."""
    material = pf.Material(**{"color": "white", "unlit": True, **material})
    return pf.Mesh(pf.plane(size, size), material, name=name, translation=spot(position, z))


def group(name, *children, **fields):
    node = pf.Node(name=name, **fields)
    for child in children:
        node.add(child)
    return node


def three_cards():
    """A flat scene with cards "a" and "b" in a "group", and "c" on its own."""
    return flat_scene(group("group", card("a", A), card("b", B)), card("c", C))


def walk(node):
    """The node and all below it, in tree order."""
    yield node
    for child in node.children:
        yield from walk(child)


def send(app, phases, position, **fields):
    """Queue one input at `position` for each word of `phases`, such as "down up"."""
    app.input.push(*(pf.PointerInput(phase, *position, **fields) for phase in phases.split()))


def play(app, phases, position, **fields):
    """As `send`, with a frame after each input."""
    for phase in phases.split():
        send(app, phase, position, **fields)
        app.step()


def collect(observable):
    """A list that gains whatever the observable emits."""
    values = []
    observable.subscribe(values.append)
    return values


def trace(root, *types, into=None):
    """A list that gains each event of these types (default: all) once, as it reaches its target.

    Given a function `into`, the events go to it instead.
    """
    events = []
    for node in walk(root):
        stream = node.on(*types) if types else node.events
        stream.filter(lambda e, node=node: getattr(e, "target", root) is node).subscribe(into or events.append)
    return events


def told(events):
    """Pointer events as one line, such as "down a, up a, click a". Empties the list."""
    line = ", ".join(f"{str(e.type).removeprefix('pointer_')} {e.target.name}" for e in events)
    events.clear()
    return line


def describe(event):
    """All that an event says, as JSON values that can be compared between scenes and processes."""
    said = {"type": str(event.type), "time": event.time, "modifiers": sorted(map(str, event.modifiers))}
    if hasattr(event, "key"):
        return said | {"key": event.key}
    said |= {
        "target": event.target.name,
        "position": list(event.position),
        "pointer": [str(event.device), event.pointer],
        "button": str(event.button),
        "buttons": sorted(map(str, event.buttons)),
        "pressure": event.pressure,
        "coalesced": [[move.x, move.y] for move in event.coalesced],
        "hit": event.hit and [event.hit.node.name, event.hit.primitive, *event.hit.point],
    }
    return said | ({"delta": list(event.delta)} if event.type == "wheel" else {})


def picked(app, position):
    """The name of the node at `position`, or None."""
    hit = app.pick(*position)
    return hit and hit.node.name


def shown(app, position):
    """The red, green and blue of the picture at a physical pixel."""
    return tuple(app.snapshot()[position[1], position[0], :3].tolist())


def work(app):
    """Pick passes, readbacks and draws so far, as an array to subtract from a later one."""
    return np.array([app.stats.pick_passes, app.stats.readbacks, app.stats.draws])
