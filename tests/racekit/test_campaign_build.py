from itertools import count

import pytest

import racekit
from race_xml.covers import CoverChoice, chosen_covers
from race_xml.game import open_game
from race_xml.modules import read_module
from tests.support.campaign import Played, make_campaign
from tests.support.races import model_bytes
from tests.support.xml import load


@pytest.fixture
def land(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "aria.glb").write_bytes(model_bytes("unreal5", ".glb"))
    return make_campaign(tmp_path / "game")


def test_one_command_makes_a_companion_who_shows_in_any_item(run, land, tmp_path):
    result = run("new", "aria", "--body", "aria.glb", "--female", "--companion", "--game", str(land))
    assert result.exit_code == 0 and "Aria is in some tavern" in result.output, result.output
    game, module = open_game(land), tmp_path / "aria/build/aria"
    new = Played(game, [module])
    aria = new.people["aria_companion"]
    assert (aria.get("race"), aria.get("is_female"), new.people["aria_warrior"].get("is_female")) == (
        "aria",
        "true",
        "true",
    )
    assert {item.get("mesh") for item in new.armour(aria)} == {"aria_hidden"} and not new.dangling()
    skin = load(game, [module], "soln_skins").root.find("race[@id='aria']/skin[@name='woman']")
    assert len({skin.get(slot) for slot in ("body_meta_mesh", "face_meta_mesh", "hands_mesh", "legs_mesh")}) == 4


def test_a_companion_with_no_game_is_one_message_and_leaves_nothing(run, land, tmp_path):
    result = run("new", "aria", "--body", "aria.glb", "--companion")
    assert result.exit_code == 2 and "no game was found" in result.output and not (tmp_path / "aria").exists()


@pytest.mark.parametrize(
    ("keys", "layout"),
    [("", "whole"), ("[campaign]\ntaverns = ['empire']", "whole"), ("[campaign]\ncultures = ['empire']", "parts"),
     ("[[heroes]]\nid = 'a'", "parts"), ("layout = 'whole'\n[[heroes]]\nid = 'a'", "whole")],
)  # fmt: skip
def test_heroes_bring_parts_unless_the_recipe_says_otherwise(tmp_path, keys, layout):
    (tmp_path / "race.toml").write_text(f"id = 'orc'\n[body]\nmodel = 'orc'\n{keys}")
    assert racekit.load_recipe(tmp_path).body.layout == layout


def test_an_install_keeps_a_dropped_hero_and_refuses_a_second_claim(land):
    def install(race, **keys):
        return racekit.install_races(racekit.Recipe(race, **keys), game=land).changes[0]

    sturgia = racekit.CampaignRecipe(cultures=("sturgia",))
    assert install("giant", campaign=sturgia, heroes=(racekit.Hero("grom"),)).action == "installed"
    change = install("giant", campaign=sturgia)
    assert change.action == "installed" and any("grom" in note and "obsolete" in note for note in change.notes)
    assert Played(open_game(land), [change.folder]).people["grom"].get("is_obsolete") == "true"
    assert install("giant", campaign=sturgia).action == "unchanged"
    refused = install("elf", campaign=sturgia)
    assert (refused.action, refused.findings[0].rule) == ("refused", "culture-turned-twice")


@pytest.mark.parametrize("built_before", [False, True])
def test_modules_of_one_batch_get_different_cover_pairs(land, built_before):
    def alone(race):
        return CoverChoice(open_game(land)).choose({race: False}, race)[race]

    twin = next(race for race in (f"b{n}" for n in count()) if alone(race) == alone("a"))
    recipes = [racekit.Recipe(race, body=racekit.BodyRecipe("aria.glb")) for race in ("a", twin)]
    for recipe in recipes * built_before:
        assert chosen_covers(read_module(racekit.build_race(recipe, game=land).module)) == {alone("a")}
    builds = racekit.build_races(recipes, game=land).builds
    assert [build.rebuilt for build in builds] == [not built_before, True]
    first, second = (chosen_covers(read_module(build.module)) for build in builds)
    assert first == {alone("a")} != second
    assert not any(build.rebuilt for build in racekit.build_races(recipes, game=land).builds)


def test_a_module_leaves_an_installed_ones_pair_only_for_a_free_one(land, monkeypatch):
    def alone(race):
        return CoverChoice(open_game(land)).choose({race: False}, race)[race]

    twin, pair = next(race for race in (f"b{n}" for n in count()) if alone(race) == alone("a")), alone("a")
    first, second = (racekit.Recipe(race, body=racekit.BodyRecipe("aria.glb")) for race in ("a", twin))
    racekit.build_race(second, game=land)
    assert racekit.install_races(first, game=land).ok
    with monkeypatch.context() as crowded:
        crowded.setattr("race_xml.covers._COVERS", [pair])
        assert not racekit.build_race(second, game=land).rebuilt
    assert pair not in chosen_covers(read_module(racekit.build_race(second, game=land).module))
    assert not racekit.build_race(second, game=land).rebuilt


def test_another_projects_installed_characters_stay_out_of_a_build(land):
    racekit.new_race("aria", parent="one", companion=True, game=land)
    assert racekit.install_races("one/aria", game=land).ok
    module = racekit.new_race("aria", parent="two", game=land).module
    assert not any(b"aria_companion" in file.read_bytes() for file in module.rglob("*.xml"))


@pytest.mark.parametrize("xml", ["plain", "xslt"])
def test_two_races_cannot_install_one_hero(land, xml):
    def recipe(race, hero):
        return racekit.Recipe(race, heroes=(racekit.Hero(hero),), output=racekit.OutputRecipe(xml=xml, runtime=False))

    assert racekit.install_races(recipe("orc", "grom"), game=land).ok
    (change,) = racekit.install_races(recipe("elf", "grom"), game=land).changes
    assert (change.action, [finding.rule for finding in change.findings]) == ("refused", ["id-in-two-modules"])
    assert racekit.install_races(recipe("elf", "lia"), game=land).ok


def test_the_campaigns_armour_is_the_default_of_heroes_and_of_the_soldier(land):
    heroes = (racekit.Hero("urg", role="lord", kingdom="sturgia"), racekit.Hero("grom", armour="auto"))
    campaign = racekit.CampaignRecipe(armour="none")
    built = racekit.build_race(racekit.Recipe("orc", campaign=campaign, heroes=heroes), game=land)
    people = Played(open_game(land), [built.module]).people
    dressed = {id for id, one in people.items() if one.get("race") == "orc" and one.xpath(".//*[@slot='Body']")}
    assert {"urg", "urg_clan_lady", "orc_warrior"} <= people.keys() and dressed == {"grom"}
