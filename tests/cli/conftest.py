import pytest

from pickframe.cli import main


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run `pickframe ...` in an empty folder, and give its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
