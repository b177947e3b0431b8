from support.hand import place

BREAKAGES = [("wrong axis", "plane=(0, 1, 0)", "plane=(0, 0, 1)"), ("call dropped", "chosen.clear()", "pass")]


def record(mouse, finger):
    mouse.click("Bolt 1")
    x, y = mouse.find("Pinion")
    mouse.drag((x + 20, y - 20), (x + 160, y + 10))
    finger.drag((100, 400), (160, 400))
    finger.press(button := (480, 35))
    finger.send("up", button)
    x, y = finger.find("Output wheel")
    finger.circle((x + 5, y - 15), 40)
    x, y = mouse.find("Planet 3")
    mouse.send("move", (x - 18, y - 18), 0.5)


def check_log(app, clicks):
    assert clicks == ["Bolt 1", "lasso"]
    assert app.views[1].scene.find("status").text == "Planet 3"
    assert place(app, "Pinion")[0] > 3.5, "it was dragged off its shaft"
