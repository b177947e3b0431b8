"""The kiosk's menu: tabs above lists that scroll, with a swipe from one list to the next. Units are logical pixels."""

from collections.abc import Callable

import pickframe as pf

from ._hud import BUTTON_HEIGHT, GAP, GOLD, SLATE, flat
from ._split import SIDEBAR_COLOR

TEXT_SIZE, TAB_HEIGHT, MARGIN, INDENT = 18, 52, 14, 34
LEAST_WIDTH = 150


class Row(pf.Mesh):
    """A coloured dot and some words, on a rectangle that grows to hold them."""

    def __init__(self, name: str, text: str | None = None, color: str = GOLD) -> None:
        super().__init__(pf.plane(), flat(SLATE), name=f"{name} row", data=name)
        self.dot = self.add(pf.Points([(0, 0)], 14, color, pickable=False))
        self.label = self.add(pf.Label(text or name, size=TEXT_SIZE, anchor=(0, 0.5), pickable=False))

    def fit(self, width: float) -> float:
        """Wrap the words to a width, and return the height that the row then needs."""
        self.dot.translation = (INDENT / 2 - width / 2, 0, 1)
        self.label.translation = (INDENT - width / 2, 0, 0)
        self.label.width = width - INDENT - GAP

        height = max(self.label.extent[1] + 2 * GAP, BUTTON_HEIGHT)
        self.geometry = pf.plane(width, height)
        return height


class Menu:
    """Each page is a list that scrolls up and down, inside a pager that scrolls sideways."""

    def __init__(self, app: pf.App, scene: pf.Scene) -> None:
        self.app = app
        self.scene = scene
        self.tabs: list[pf.Mesh] = []
        self.pages: dict[pf.ScrollView, list[Row]] = {}

        self.pager = scene.add(pf.ScrollView((1, 1), "x", paging=True, name="pager", translation=(0, TAB_HEIGHT, 0)))
        self.underline = scene.add(pf.Lines([(-32, 0), (32, 0)], 3, GOLD, pickable=False))
        self.pager.offset_changed.subscribe(lambda _: self.place_underline())

    def add_page(self, title: str, rows: list[Row], choose: Callable[[str], None]) -> None:
        """A click on a row gives its name to `choose`."""
        page = self.pager.content.add(pf.ScrollView((1, 1), name=f"{title} list"))
        self.pages[page] = rows
        for row in rows:
            page.content.add(row)
            row.on("click").subscribe(lambda event: choose(event.target.data))

        tab = self.scene.add(pf.Mesh(pf.plane(), flat(SIDEBAR_COLOR), name=title))
        tab.add(pf.Label(title, size=TEXT_SIZE + 2, pickable=False))
        tab.on("click").subscribe(lambda _: self.turn_to(page))
        self.tabs.append(tab)

    def turn_to(self, page: pf.ScrollView) -> None:
        self.pager.scroll_to(self.app, page.translation[0])

    def rewind(self) -> None:
        """Go back to the first page, and to the top of every list."""
        for view in (self.pager, *self.pages):
            view.scroll_to(self.app, 0)

    def lay_out(self, width: float, height: float) -> None:
        width = max(width, LEAST_WIDTH)
        self.pager.size = (width, max(height - TAB_HEIGHT - GAP, 1))

        for number, (page, rows) in enumerate(self.pages.items()):
            page.size = self.pager.size
            page.translation = (number * width, 0, 0)
            stack(rows, width)

        tab_width = width / len(self.tabs)
        for number, tab in enumerate(self.tabs):
            tab.geometry = pf.plane(tab_width, TAB_HEIGHT)
            tab.translation = ((number + 0.5) * tab_width, TAB_HEIGHT / 2, 0)
        self.place_underline()

    def place_underline(self) -> None:
        """It follows the pager, so it slides from tab to tab during a swipe."""
        middle_of_window = self.pager.offset + self.pager.size[0] / 2
        self.underline.translation = (middle_of_window / len(self.tabs), TAB_HEIGHT - 9, 1)


def stack(rows: list[Row], page_width: float) -> None:
    top = 0.0
    for row in rows:
        height = row.fit(page_width - 2 * MARGIN)
        row.translation = (page_width / 2, top + height / 2, 0)
        top += height + GAP
