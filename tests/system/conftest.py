import pytest

from noisesweep.cli.main import dispatch


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def printed(capsys):
    """Run a command in this process, and return what it printed."""

    def run(words, *more):
        capsys.readouterr()
        dispatch([*words.split(), *more])
        return capsys.readouterr().out

    return run
