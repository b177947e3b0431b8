"""Each demo does its jobs in a real Chromium: on a phone by touch alone, and by mouse."""

import pytest

import pickframe as pf
from demo_uses import DEMOS, build_of, use_of
from pickframe.web import Server
from support.browser import emulate
from support.browser_user import BrowserUser


@pytest.mark.parametrize(("device", "size"), [("touch", (390, 844)), ("mouse", (800, 560))], ids=["touch", "mouse"])
@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_does_its_jobs(name, device, size, chrome, make_app, monkeypatch, tmp_path):
    app = make_app(pf.Scene())
    build_of(name)(app)
    emulate(chrome, *size, mobile=device == "touch")
    with Server(app) as server:
        try:
            user = BrowserUser(app, device, chrome, server, monkeypatch)
            assert app.size == size
            use_of(name).jobs(user)
            user.show()
            chrome.save_screenshot(tmp_path / "page.png")
        finally:
            chrome.get("about:blank")
