"""Touch the creature or its hotspots, and swipe through the lists. Left alone, it resets."""

from collections.abc import Callable, Iterable

import pickframe as pf

from ._creature import COATS, NOTES, creature
from ._ripple import ripple

INK, PANEL, SLATE, PAPER, GOLD = "#1b2233", "#252d43", "#39435c", "#f7f3ea", "#ffc23d"
WIDTH, TAB, TOP = 360, 108, 76  # the panel's width, a tab's, and where the lists start, before scaling to the window
IDLE = 20  # seconds


def build(app: pf.App) -> None:
    scene, camera = app.scene, pf.PerspectiveCamera(30, translation=(0, 2.4, 7.4), min_aspect=1)
    scene.background, scene.camera = INK, camera
    camera.look_at(scene.attach(pf.OrbitControls(target=(0, 1.25, 0), pan=False, zoom=False, max_polar=1.6)).target)
    eye, facing = camera.translation, camera.rotation
    stone = pf.Material("#5d6888", roughness=0.7)
    scene.add(pf.Mesh(pf.cylinder(1.1, 0.14), stone, name="plinth", translation=(0, -0.07, 0)))
    model = scene.add(creature())
    (body,) = (node for node in model.children if isinstance(node, pf.DeformedMesh))
    moves = {move.name: move for move in model.animations}
    cards = {name: add_hotspot(scene, model.find(name), name) for name in NOTES}

    def perform(move: str | None) -> None:
        app.play(moves[move], loop=move == "Sway", fade=0.2).finished.subscribe(lambda _: perform("Sway"))

    def dress(coat: str) -> None:
        app.tween(body.material, 0.3, color=COATS[coat])

    def explain(chosen: str | None) -> None:
        for name, card in cards.items():
            card.visible = name == chosen

    def touch(event: pf.PointerEvent) -> None:
        joint = event.hit and event.hit.joint  # the one that moves the touched skin most
        name = joint.name if joint else event.target.data or None  # a hotspot's data is its joint's name
        explain(name)
        if joint and name:
            perform(NOTES[name].move)

    def reset(_: object) -> None:
        explain(None)
        dress("Coral")
        app.tween(camera, 1, translation=eye, rotation=facing)
        for view in (pager, *lists):
            view.scroll_to(app, 0)

    def lay_out(size: tuple[float, float]) -> None:
        """The panel is beside the stage in a wide window, and below it in a tall one."""
        w, h = size
        stage, rest = ((0.64 * w, h), (0.36 * w, h)) if w > h else ((w, 0.55 * h), (w, 0.45 * h))
        app.views[0].rect, side.rect = (0, 0, *stage), (w - rest[0], h - rest[1], *rest)
        zoom = min(rest) / WIDTH
        panel.scale, panel.translation = zoom, ((rest[0] - zoom * WIDTH) / 2, 0, 0)
        for view in (pager, *lists):
            view.size = WIDTH, max((rest[1] - 36) / zoom - TOP, 1)  # with room below for a caption
        for card in cards.values():
            card.scale = min(stage) / 600

    side = app.add_view(pf.Scene(pf.ScreenCamera(), background=PANEL))
    panel = side.scene.add(pf.Node())
    pager = panel.add(pf.ScrollView((WIDTH, 1), "x", paging=True, name="pager", translation=(0, TOP, 0)))
    pages = ("Moves", filter(None, moves), perform), ("Coats", COATS, dress), ("Notes", NOTES, explain)
    lists = [add_page(app, panel, pager, *page) for page in pages]
    underline = panel.add(pf.Lines([(30, 58), (6 + TAB, 58)], 3, GOLD, pickable=False))
    pf.route(pager.offset_changed.map(lambda offset: (offset / WIDTH * TAB, 0, 0)), underline, "translation")
    app.resized.start_with(app.size).subscribe(lay_out)
    scene.on("click").subscribe(touch)
    scene.on("pointer_down").subscribe(ripple(app))
    uses = app.events.filter(lambda event: event.type in ("pointer_down", "pointer_move", "pointer_up", "wheel"))
    uses.debounce(IDLE).subscribe(reset)
    perform("Sway")


def add_hotspot(scene: pf.Scene, joint: pf.Node | None, name: str) -> pf.Node:
    """A dot that rides on a joint. Gives its card, which is hidden."""
    pin, on_top = scene.add(pf.Pin(joint)), pf.Material(unlit=True, on_top=True)
    pin.add(pf.Points([(0, 0), (0, 0)], [26, 12], [f"{INK}70", PAPER], on_top, name=f"{name} hotspot", data=name))
    card = pin.add(pf.Node(name=f"{name} card", visible=False, pickable=False))
    card.add(pf.Lines([(0, 0), (84, 0)], 2, GOLD, on_top))
    card.add(pf.Points([(0, 0)], 16, GOLD, on_top))
    title = pf.Label(name, size=22, color="#c2412d", anchor=(0, 0.5), translation=(94, 0, 0))
    text = pf.Label(NOTES[name].text, size=16, width=156, color=INK, anchor=(0, 0), translation=(95, -14, 0))
    height = text.extent[1] + 48
    card.add(pf.Mesh(pf.plane(176, height), on_top.copy(color=PAPER), translation=(172, 24 - height / 2, 0)))
    for label in (title, text):
        card.add(label).material.on_top = True
    return card


def add_page(
    app: pf.App, panel: pf.Node, pager: pf.ScrollView, title: str, names: Iterable[str], choose: Callable[[str], None]
) -> pf.ScrollView:
    """One more list in the pager, with its tab. A tap on a row gives its name to `choose`."""

    def turn(_: pf.PointerEvent) -> None:
        pager.scroll_to(app, WIDTH * place)

    place = len(pager.content.children)
    tab = panel.add(pf.Label(title, size=22, width=TAB, name=title, translation=(18 + TAB * (place + 0.5), 34, 0)))
    tab.on("click").subscribe(turn)
    page = pager.content.add(pf.ScrollView((WIDTH, 1), name=f"{title} list", translation=(WIDTH * place, 0, 0)))
    top = 0.0
    for name in names:
        words = f"{name}\n{NOTES[name].text}" if name in NOTES else name
        label = pf.Label(words, size=19, width=WIDTH - 76, anchor=(0, 0.5), pickable=False)
        height, flat = label.extent[1] + 26, pf.Material(SLATE, unlit=True, layered=True)
        row = page.content.add(pf.Mesh(pf.plane(WIDTH - 36, height), flat, name=f"{name} row", data=name))
        row.translation, top = (WIDTH / 2, top + height / 2, 0), top + height + 8
        row.add(pf.Points([(36 - WIDTH / 2, 0, 1)], 14, COATS.get(name, GOLD), pickable=False))
        row.add(label).translation = (50 - WIDTH / 2, 0, 0)
        row.on("click").subscribe(lambda event: choose(event.target.data))
    return page
