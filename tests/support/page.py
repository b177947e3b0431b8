"""Looking at a viewer in a real browser, and working it."""

from support.browser import touch

PIXEL = """const canvas = document.querySelectorAll(arguments[0])[arguments[3]];
return canvas ? [...canvas.getContext('2d').getImageData(arguments[1], arguments[2], 1, 1).data].slice(0, 3) : null"""
WHITE, RED = [255, 255, 255], [255, 0, 0]


def pixel(browser, position, selector="canvas", number=0):
    return browser.execute_script(PIXEL, selector, *position, number)


def pinch_and_drag(browser, pinched, dragged, between=lambda: None):
    """Two fingers spread from 40 to 80 pixels apart while a third goes 40 down. They are still down afterwards."""
    (x, y), (third_x, third_y) = pinched, dragged
    for step in range(3):
        fingers = (x - 20 - 10 * step, y), (x + 20 + 10 * step, y), (third_x, third_y + 20 * step)
        touch(browser, "Move" if step else "Start", *fingers)
        between()
