"""A real Chromium, and real touches in it."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update "
    "disable-sync disable-dev-shm-usage"
)
NEEDED = "chromedriver, and Chromium (not the snap) or Chrome, on PATH"


def find_chromium():
    """The paths of the browser and its driver, or None."""
    program, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    return (program, driver) if program and driver and not program.startswith("/snap/") else None


@contextmanager
def chromium(*logs, flags=""):
    """A headless browser that keeps these kinds of log, and has these further flags."""
    options = webdriver.ChromeOptions()
    options.binary_location, driver = find_chromium()
    for flag in f"{FLAGS} {flags}".split():
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # it does not start as root otherwise
    options.set_capability("goog:loggingPrefs", dict.fromkeys(logs, "ALL"))
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def emulate(browser, width, height, ratio=1, mobile=False):
    """Give the current tab a touchscreen of this size."""
    metrics = {"width": width, "height": height, "deviceScaleFactor": ratio, "mobile": mobile}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 10})


def touch(browser, kind, *positions):
    """`kind` is Start, Move, End or Cancel. Fingers are numbered by their order, and no position ends them all."""
    points = [{"id": number, "x": x, "y": y} for number, (x, y) in enumerate(positions)]
    browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
