import pytest

from racekit.api.audit import audit_modules
from racekit_common.stored import content_key
from tests.support.audited import Orc, clip_items, gait_usage, walk
from tests.support.game import make_game
from tests.support.packages import write_package


@pytest.fixture(scope="session")
def game(tmp_path_factory):
    """An install with no packages."""
    return make_game(tmp_path_factory.mktemp("game"))


@pytest.fixture(scope="session")
def full_game(tmp_path_factory):
    """An install with combat parameters, and Native's clips for the three actions that the orc rebinds."""
    folder = make_game(tmp_path_factory.mktemp("full"))
    native, still = folder / "Modules/Native", walk(0.0, 3)
    (native / "ModuleData/combat.xml").write_text('<base><all><combat_parameter id="1h_up"/></all></base>')
    project = native / "ModuleData/project.mbproj"
    row = '<file id="soln_combat_system" name="ModuleData/combat.xml"/></base>'
    project.write_text(project.read_text().replace("</base>", row))
    clips = (
        clip_items("walk_forward_unarmed", walk(frames=41), "Native", usages=gait_usage()),
        clip_items("release_overswing_1h", still, "Native", blends_with_animation="x", combat_parameter="1h_up"),
        clip_items("cheer_1", still, "Native", flags=("cyclic",), priority=64),
    )
    write_package(native / "AssetPackages/clips.tpac", [item for items in clips for item in items])
    return folder


@pytest.fixture
def orc(game):
    return Orc(game)


@pytest.fixture
def audit(game, tmp_path):
    """Write an `Orc` as a module, and audit it."""
    return lambda orc, **options: audit_modules(orc.write(tmp_path / "Orcs"), **({"game": game} | options))


@pytest.fixture(scope="session")
def measures():
    return {}


@pytest.fixture(autouse=True)
def measure_each_body_once(measures, monkeypatch):
    """Most cases leave the orc's body as it is, and measuring it is half of their time."""

    def once(function, *arguments):
        key = content_key((function, arguments))
        if key not in measures:
            measures[key] = function(*arguments)
        return measures[key]

    for module in ("fit", "poses"):
        monkeypatch.setattr(f"audit.decoded.{module}.cached", once)
