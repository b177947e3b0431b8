import pytest

from loaders.builder import Builder


@pytest.fixture
def model(tmp_path):
    """An empty model in a folder of its own, so that `tmp_path` is outside it."""
    (tmp_path / "model").mkdir()
    return Builder(tmp_path / "model")
