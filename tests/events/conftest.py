import pytest

from support.stage import three_cards


@pytest.fixture
def scene():
    """Cards "a" and "b" in a "group", and "c" on its own."""
    return three_cards()


@pytest.fixture
def app(make_app, scene):
    return make_app(scene)
