"""What holds for every demo. One with no module in `demo_uses`, or with no log, fails."""

from importlib import resources

import pytest

import pickframe as pf
import pickframe_demos
from demo_uses import DEMOS, build_of, use_of
from pickframe.testing import audit, monkey
from support.stage import collect
from support.users import User

PHONE, TABLET, DESKTOP = (390, 844), (1024, 768), (1280, 720)
LEAST_TEXT = 14  # the font's size, in logical pixels

pytestmark = pytest.mark.parametrize("name", DEMOS)


@pytest.fixture
def built(name, make_app):
    def build(**options):
        app = make_app(pf.Scene(), **options)
        build_of(name)(app)
        return app

    return build


@pytest.mark.gpu
@pytest.mark.filterwarnings("error:.*cut short")
def test_it_does_what_its_log_asks(name, built):
    app = built()
    clicks = collect(app.events.filter(lambda event: event.type == "click").map(lambda event: event.target.name))
    app.replay(resources.files(pickframe_demos) / "logs" / f"{name}.jsonl", check=True)
    use_of(name).check_log(app, clicks)


@pytest.mark.slow
@pytest.mark.parametrize(("device", "size"), [("touch", TABLET[::-1]), ("mouse", DESKTOP)])
def test_it_does_its_jobs(name, device, size, built):
    use_of(name).jobs(User(built(size=size, draw=False), device))


@pytest.mark.slow
def test_it_does_its_jobs_on_a_phone(name, built):
    use_of(name).jobs(User(built(size=PHONE, draw=False), "touch"))


@pytest.mark.slow
@pytest.mark.parametrize("size", [PHONE, TABLET, DESKTOP])
def test_a_finger_can_work_each_of_its_targets(size, built):
    assert audit(built(size=size, draw=False)) == []


@pytest.mark.slow
def test_it_survives_the_monkey(name):
    monkey(build_of(name), seed=0, size=PHONE, steps=25)


@pytest.mark.parametrize("size", [PHONE, PHONE[::-1]])
def test_on_a_phone_its_text_is_large_enough_to_read_and_is_not_cut_off(size, built):
    app = built(size=size, draw=False)
    app.step()
    for view in app.views:
        lists = [node for node in view.scene.walk() if isinstance(node, pf.ScrollView)]
        scrolled = {row for each in lists for row in each.walk()}  # a list cuts its rows off on purpose
        for label in view.scene.walk():
            if isinstance(label, pf.Label) and label.text and all(node.visible for node in pf.lineage(label)):
                upright = (1, -1, 1) if isinstance(view.camera, pf.ScreenCamera) else 1  # as it is drawn there
                matrix = view.world_matrix(label)
                em = [(0, 0, 0), (0, label.size, 0)]
                low, high, *corners = view.project(
                    [*em, *label.geometry.positions * upright] @ matrix[:3, :3].T + matrix[:3, 3]
                )
                assert sum((high - low) ** 2) ** 0.5 >= LEAST_TEXT - 0.01, label.text
                inside = all(((corner >= 0) & (corner <= size)).all() for corner in corners)
                assert inside or label in scrolled, label.text
