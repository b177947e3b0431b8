from PIL import Image


def test_with_no_display_the_demo_says_so_replays_its_log_and_saves_a_picture(command, tmp_path):
    status, out, err = command("demo")
    assert (status, err) == (0, "")
    assert "no display" in out
    assert [line.split()[3] for line in out.splitlines() if " click " in line] == ["box", "sphere", "cylinder"]
    with Image.open(tmp_path / "pickframe-shapes.png") as picture:
        assert picture.size == (960, 600)


def test_the_demo_never_overwrites_a_picture(command, tmp_path):
    (tmp_path / "pickframe-shapes.png").write_text("mine")
    assert "pickframe-shapes-2.png" in command("demo")[1]
    assert (tmp_path / "pickframe-shapes.png").read_text() == "mine"


def test_an_unknown_demo_is_answered_with_the_names(command):
    status, _, err = command("demo", "shape")
    assert status == 1
    assert "'shape'" in err
    assert "shapes" in err
