import dataclasses
import subprocess
import sys

import numpy as np
import pytest

from pickframe_input import Button, Device, KeyInput, Modifier, Phase, PointerInput, WheelInput


def test_strings_and_numpy_numbers_become_enums_and_plain_numbers():
    down = PointerInput("down", np.float32(1.5), np.int64(2), np.uint8(3), "pen", "right", pressure=1)
    assert (down.phase, down.button, down.id) == (Phase.DOWN, Button.RIGHT, (Device.PEN, 3))
    values = down.phase, down.x, down.y, down.pointer, down.pressure
    assert [type(value) for value in values] == [Phase, float, float, int, float]
    assert WheelInput(0, 0, pointer=3, device="pen").id == down.id


@pytest.mark.parametrize("given", ["ctrl", "Control", ["CTRL", "control"], {Modifier.CONTROL}])
def test_a_modifier_may_be_spelled_in_any_case_alone_or_in_a_collection(given):
    assert KeyInput("down", "a", given).modifiers == frozenset({Modifier.CONTROL})


@pytest.mark.parametrize(
    ("good", "field", "bad"),
    [
        *[
            (PointerInput("down", 0, 0), field, bad)
            for field, values in {
                "phase": ["press", None, []],
                "x": [float("nan"), "3", None, True, 10**400],
                "y": [np.inf, np.zeros(2)],
                "pointer": [1.5, "1", True, 2**70, np.zeros(2)],
                "device": ["finger"],
                "button": [1],
                "modifiers": ["hyper", [1], 4, {"shift": False}],
                "pressure": [-0.1, 1.1, np.nan],
                "time": [np.nan],
            }.items()
            for bad in values
        ],
        (WheelInput(0, 0), "dy", np.nan),
        (KeyInput("up", "a"), "phase", "move"),
        (KeyInput("up", "a"), "key", ""),
        (KeyInput("up", "a"), "key", 65),
    ],
)
def test_a_bad_value_is_refused_by_the_name_of_its_field(good, field, bad):
    with pytest.raises((TypeError, ValueError), match=f"^{field} must"):
        dataclasses.replace(good, **{field: bad})


def test_importing_the_package_loads_no_window_toolkit():
    code = "import sys, pickframe_input; print({'glfw', 'rendercanvas', 'PySide6'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
