import pytest

from support.hand import place

BREAKAGES = [
    ("wrong operator", "scene.camera.scope ^= scope", "scene.camera.scope &= ~scope"),
    ("wrong constant", "cover.alpha - FADE", "cover.alpha - 0.35"),
]
TEAMS = ("red", "green", "blue")


def jobs(user):
    app = user.app
    for team in TEAMS:
        spot = app.project(place(app, f"{team} gem"))
        for alpha, in_reach in ((0.9, "dome"), (0.6, "dome"), (0.3, "gem")):
            user.tap(spot)
            assert user.find(f"{team} cover").alpha == pytest.approx(alpha)
            assert app.pick(*spot).node.name == f"{team} {in_reach}"
        assert user.find("status").text == f"The {team} dome has alpha 0.3, so presses go through"

    user.tap("blue")
    assert user.find("status").text == "camera.scope = 0111: blue is neither drawn nor hit"
    user.tap(spot)
    assert user.find("blue cover").alpha == pytest.approx(0.3)
    user.tap("blue")
    user.tap(spot)
    assert user.find("blue cover").alpha == 0.9


def record(mouse, finger):
    mouse.tap("blue")
    finger.tap("green")
    mouse.tap("blue")
    finger.tap("green")
    for hand, name in ((finger, "green gem"), (mouse, "red gem"), (finger, "green dome")):
        hand.click(name)
    mouse.wait(0.4)


def check_log(app, clicks):
    assert clicks == ["blue", "green", "blue", "green", "green gem", "red gem", "green dome"]
    assert [app.scene.find(f"{team} cover").alpha for team in TEAMS] == pytest.approx([0.9, 0.6, 0.3])
    spots = [app.project(place(app, f"{team} gem")) for team in TEAMS]
    assert [app.pick(*spot).node.name for spot in spots] == ["red dome", "green dome", "blue gem"]
    picture = app.snapshot()
    assert [picture[round(y), round(x), :3].argmax() for x, y in spots] == [0, 1, 2], "each has its own light"
