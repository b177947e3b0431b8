"""A list keeps its place when its rows or its size change."""

import pytest

import pickframe as pf
from pickframe.testing import Driver
from support.lists import QUAD, RED, ROW, filled, is_asleep, pager_of_lists, screen
from support.stage import collect, flat_scene, picked
from support.work import lines_run

approx = pytest.approx


@pytest.fixture
def view():
    return filled(pf.ScrollView((150, 200), translation=(50, 20, 0), name="list"))


@pytest.fixture
def scene(view):
    return screen(view)


def stack(rows, down=1, between=lambda: None):
    for n, row in enumerate(rows):
        row.translation = (50, down * (40 * n + 15), 0)
        between()


def insert(view, count=1, place=0):
    rows = list(view.content.children)
    rows[place:place] = [view.content.add(pf.Mesh(QUAD, RED, name="new")) for _ in range(count)]
    return rows


@pytest.mark.parametrize("down", [1, -1])
@pytest.mark.parametrize("measures_each_row", [False, True])
def test_rows_that_come_and_go_above_the_window_move_nothing_in_it(make_app, down, measures_each_row):
    view = filled(pf.ScrollView((150, 200), translation=(50, 20 * down, 0)), down=down)
    app = make_app(screen(view) if down > 0 else flat_scene(view))
    view.offset = 210
    picture, offsets = app.snapshot().tobytes(), collect(view.offset_changed)
    between = (lambda: view.max_offset) if measures_each_row else (lambda: None)
    stack(rows := insert(view, 3), down, between)
    assert (app.snapshot().tobytes() == picture, offsets) == (True, [330])
    for row in rows[:5]:
        view.content.remove(row)
    stack(rows[5:], down, between)
    assert (app.snapshot().tobytes() == picture, view.offset, is_asleep(app)) == (True, 130, True)


def test_a_list_at_its_top_shows_its_new_first_row(app, view):
    app.step()
    stack(insert(view))
    assert (picked(app, (100, 35)), view.offset) == ("new", 0)


def test_a_row_that_is_added_sorted_away_or_grown_in_the_window_scrolls_nothing(app, view):
    view.offset = 200
    stack(rows := insert(view, place=7))
    assert view.offset == 200
    rows[5].scale = 1.2
    assert view.offset == 200
    stack(rows[::-1])
    assert view.offset == 200
    stack([pf.Node(), *rows[::-1]], between=lambda: view.max_offset)
    assert view.offset == 240


def test_it_keeps_its_place_by_other_rows_when_the_first_goes_and_inside_groups_on_a_backdrop(app, view):
    rows, section = view.content.children, view.content.add(pf.Node())
    for row in rows:
        section.add(row)
    view.content.add(pf.Mesh(pf.plane(150, 900), translation=(75, 450, -1)))
    view.offset = 200
    section.remove(rows[5])
    stack(rows[2:])
    assert (view.offset, picked(app, (100, 75))) == (120, "row 6")


@pytest.mark.parametrize("down", [1, -1])
@pytest.mark.parametrize("scale", [1, 2])
def test_it_keeps_its_place_among_the_rows_of_a_node_that_lays_them_out(make_app, down, scale):
    class Column(pf.Node):
        def on_bounds_change(self):
            stack(self.children[::-1], down)

    view = pf.ScrollView((150, 200))
    column = view.content.add(Column(translation=(0, 70 * down, 0), scale=scale))
    for _ in range(20):
        column.add(pf.Mesh(QUAD))
    make_app(screen(view) if down > 0 else flat_scene(view))
    view.offset = 300
    column.add(pf.Mesh(QUAD))
    assert view.offset == approx(300 + 40 * scale)


def test_a_list_at_its_end_keeps_its_place_when_it_is_laid_out_from_the_last_row_up(app, view):
    view.offset, rows = 590, view.content.children
    for row in rows[:3]:
        view.content.remove(row)
    for row in rows[:2:-1]:
        row.translation = (50, row.translation[1] - 120, 0)
        app.step()
    assert view.offset == 470
    view.content.add(pf.Mesh(QUAD, translation=(50, 900, 0)))
    assert view.offset == 470


def test_a_list_that_was_cut_short_stays_put_when_it_grows_again(app, view):
    view.offset, view.size = 590, (150, 300)
    view.content.add(pf.Mesh(QUAD, translation=(50, 2000, 0)))
    assert view.offset == 490


def test_a_list_of_wrapping_text_keeps_its_first_row_when_it_is_made_narrower(make_app):
    view = pf.ScrollView((300, 100))
    rows = [view.content.add(pf.Label(f"Row {n} has a few words", size=16, anchor=(0, 0))) for n in range(30)]

    def lay_out(width):
        view.size, top = (width, 100), 0
        for row in rows:
            row.width, row.translation = width, (0, top, 0)
            top += row.local_bounds[1][1]

    make_app(screen(view))
    lay_out(300)
    view.offset = rows[10].translation[1]
    lay_out(90)
    assert rows[10].translation[1] > 400
    assert view.offset == approx(rows[10].translation[1])


def test_a_drag_a_glide_and_escape_all_go_by_the_rows(app, view):
    driver, view.offset = Driver(app), 100
    driver.down(ROW, device="touch")
    driver.move(by=(0, -50))
    stack(rows := insert(view))
    driver.move(by=(0, -10))
    assert view.offset == approx(200)
    driver.press("Escape")
    driver.up()
    assert view.offset == 140
    for goal, reached in ((400, 440), (0, 0)):
        view.scroll_to(app, goal)
        driver.wait(0.1)
        stack(rows := [pf.Node(), *rows])
        driver.wait(0.3)
        assert view.offset == reached


def test_a_subscriber_can_load_rows_above_as_the_top_comes_near(app, view):
    view.offset = 100
    near_top = view.offset_changed.filter(lambda offset: offset < 50)
    near_top.subscribe(lambda _: stack(insert(view, 5), between=lambda: view.max_offset))
    Driver(app).wheel(ROW, -60)
    assert (view.offset, picked(app, (100, 35))) == (approx(240), "row 1")


def test_a_subscriber_can_reuse_a_few_rows_for_a_long_list(make_app):
    view = filled(pf.ScrollView((150, 200)), 6)
    rows = view.content.children
    view.content.add(pf.Mesh(QUAD, translation=(50, 40_000, 0)))
    view.offset_changed.subscribe(lambda offset: stack([pf.Node()] * int(offset // 40) + [*rows]))
    driver = Driver(make_app(screen(view)))
    driver.drag((100, 190), by=(0, -170))
    assert (view.offset, picked(driver.app, (50, 5))) == (approx(170), "row 0")


def test_it_does_not_chase_the_only_row_in_sight_when_that_is_dragged(make_app):
    view = pf.ScrollView((150, 100))
    rows = [view.content.add(pf.Mesh(pf.plane(150, 150), translation=(75, 300 * n + 75, 0))) for n in range(3)]
    rows[1].attach(pf.Manipulator())
    driver, view.offset = Driver(make_app(screen(view))), 320
    driver.drag((75, 30), by=(0, 30))
    assert (view.offset, rows[1].translation[1]) == (320, approx(405))


@pytest.mark.parametrize("width", [200, 60])
@pytest.mark.parametrize("page", [1, 2])
@pytest.mark.parametrize("order", [1, -1])
def test_a_pager_stays_on_its_page_when_it_and_its_pages_are_resized(make_app, width, page, order):
    pager, lists = pager_of_lists()
    make_app(screen(pager))
    pager.offset, lists[page].offset = 150 * page, 70

    def resize_pages():
        for n, each in enumerate(lists):
            each.translation, each.size = (width * n, 0, 0), (width, 200)

    for step in (lambda: setattr(pager, "size", (width, 200)), resize_pages)[::order]:
        step()
    assert (pager.offset, lists[page].offset) == (approx(width * page), 70)


def test_a_pager_stays_on_its_page_when_one_is_put_before_it_and_not_when_its_content_stirs(make_app):
    pager, lists = pager_of_lists()
    make_app(screen(pager))
    pager.offset = 150
    lists[1].translation = (170, 0, 0)
    assert pager.offset == 150
    for n, each in enumerate([pager.content.add(pf.ScrollView((150, 200))), *lists]):
        each.translation = (150 * n, 0, 0)
    assert pager.offset == 300


def test_scrolling_and_adding_a_row_cost_no_more_lines_in_a_long_list(make_app):
    def lines(count):
        view = filled(pf.ScrollView((150, 200)), count)
        make_app(screen(view))
        view.offset = 100

        def work():
            view.offset = 300
            view.content.add(pf.Mesh(QUAD, RED, translation=(50, 40 * count + 15, 0)))
            assert view.offset == 300

        return lines_run(work)

    assert lines(2000) < 1.1 * lines(20)


def test_find_in_box_gives_what_is_drawn_there_in_the_nodes_frame():
    top = pf.Node(translation=(1000, 0, 0))
    group = top.add(pf.Node(translation=(0, 100, 0), scale=2))
    near, _far, _hidden = (group.add(pf.Mesh(QUAD, translation=(0, y, 0), visible=y != 1)) for y in (0, 50, 1))
    assert top.find_in_box((0, 0, 0), (10, 80, 0)) == {near: ((-100, 70, 0), (100, 130, 0))}
    assert near.find_in_box((0, 0, 0), (1, 1, 1)) == {}
    with pytest.raises(ValueError, match="high"):
        top.find_in_box((0, 0, 0), (1, float("nan"), 1))
