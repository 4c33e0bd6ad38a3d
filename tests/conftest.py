import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from racekit.cli import main
from racekit_common import collect_seldom

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# No test may find the developer's own game.
os.environ.pop("BANNERLORD_GAME_DIR", None)
os.environ["RACEKIT_NO_GAME_SEARCH"] = "1"

# Many tests start processes, and each would compile the source again. The tests already use every core.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
collect_seldom()


@pytest.fixture(autouse=True, scope="session")
def _backups_outside_the_home(tmp_path_factory):
    os.environ["RACEKIT_BACKUPS"] = str(tmp_path_factory.mktemp("backups"))


@pytest.fixture
def run():
    """Run the command line. A traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
