"""The names of SDL's keys."""

import sys

import pytest

from pickframe_input.sdl_keys import Keyboard
from pickframe_input.sdl_library import sdl2


@pytest.mark.parametrize(
    ("platform", "locked", "names"),
    [("linux", False, "End ArrowLeft Delete +"), ("linux", True, "1 4 . +"), ("darwin", False, "1 4 . +")],
)
def test_the_keypad_moves_the_caret_while_num_lock_is_off(monkeypatch, platform, locked, names):
    monkeypatch.setattr(sys, "platform", platform)
    pushed = []
    keyboard = Keyboard(pushed.append)
    for code, key in enumerate((sdl2.SDLK_KP_1, sdl2.SDLK_KP_4, sdl2.SDLK_KP_PERIOD, sdl2.SDLK_KP_PLUS)):
        keysym = sdl2.SDL_Keysym(scancode=code, sym=key, mod=sdl2.KMOD_NUM * locked)
        keyboard.key(sdl2.SDL_KeyboardEvent(type=sdl2.SDL_KEYDOWN, keysym=keysym))
    assert [item.key for item in pushed] == names.split()
