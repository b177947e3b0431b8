from support.hand import place

BREAKAGES = [
    ("wrong operator", "scene.camera.scope ^= scope", "scene.camera.scope &= ~scope"),
    ("wrong constant", "cover.alpha - 0.45", "cover.alpha - 0.5"),
]


def record(mouse, finger):
    mouse.click("blue")
    finger.click("green")
    mouse.click("green")
    for hand, name in ((mouse, "green dome"), (finger, "green dome"), (finger, "green gem"), (mouse, "red dome")):
        hand.click(name)


def check_log(app, clicks):
    assert clicks == ["blue", "green", "green", "green dome", "green dome", "green gem", "red dome"]
    teams = ("red", "green", "blue")
    assert [app.scene.find(f"{team} cover").alpha for team in teams] == [0.45, 0.9, 0.9]
    spots = [app.project(place(app, f"{team} dome")) for team in teams]
    red, green, blue = (app.pick(*spot) for spot in spots)
    assert (red.node.name, green.node.name) == ("red dome", "green dome")
    assert blue is None or blue.node.name == "table"
    picture = app.snapshot()
    assert [picture[round(y), round(x), :3].argmax() for x, y in spots[:2]] == [0, 1], "each has its own light"
