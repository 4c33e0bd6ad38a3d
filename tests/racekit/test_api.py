"""`import racekit`, as a script sees it."""

import dataclasses
import inspect
import tomllib
import typing
from pathlib import Path

import msgspec
import pytest

import racekit
from tests.support.game import make_game
from tests.support.races import write_race

ROOT = Path(__file__).parents[2]


def records_in(hint):
    if inspect.isclass(hint) and (dataclasses.is_dataclass(hint) or issubclass(hint, msgspec.Struct)):
        yield hint
    for argument in typing.get_args(hint):
        yield from records_in(argument)


def test_every_type_that_a_result_or_a_recipe_holds_is_exported():
    exported = [getattr(racekit, name) for name in racekit.__all__]
    hints = [
        hint
        for each in exported
        for name, hint in typing.get_type_hints(each).items()
        if inspect.isclass(each) or name == "return"
    ]
    assert {record for hint in hints for record in records_in(hint)} - set(exported) == set()


def test_every_package_tells_type_checkers_that_it_is_typed():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert [package for package in wheel["packages"] if not (ROOT / package / "py.typed").exists()] == []


@pytest.mark.parametrize("form", [str, Path, racekit.load_recipe])
def test_a_batch_may_be_one_race_with_no_list_around_it(tmp_path, form):
    game, race = make_game(tmp_path / "game"), form(write_race(tmp_path, "imp"))
    assert [change.action for change in racekit.install_races(race, parent=tmp_path, game=game).changes] == [
        "installed"
    ]
    assert [change.action for change in racekit.uninstall_races("imp", game=game).changes] == ["removed"]


@pytest.mark.parametrize(
    "function",
    ["build_race", "load_recipe", "preview_race", "list_assets", "check_channels", "reframe_rig", "tag_head"],
)
def test_a_path_that_the_system_refuses_is_a_racekit_error(function):
    with pytest.raises(racekit.RacekitError):
        getattr(racekit, function)("x" * 5000)
