import pytest

from race_xml.game import open_game
from tests.support.game import make_game
from tests.support.real_data import GAME


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """The made-up install. Tests that change one make their own."""
    return open_game(make_game(tmp_path_factory.mktemp("game")))


@pytest.fixture(scope="session")
def real_game():
    return open_game(GAME)
