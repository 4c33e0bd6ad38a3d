"""Names, swaps and levels of copied troops, and armour that is like the game's."""

import pytest
from lxml import etree

from race_xml.documents import ITEMS, TROOPS
from race_xml.game import open_game
from race_xml.spec import CopyTroops, NewItem, NewTroop, RaceItem, RaceSpec, Selection, SwitchTroops, TroopChanges
from racekit_common import RacekitError
from tests.support.game import make_game
from tests.support.xml import by_id, generate, load

TREE = Selection(trees=("imperial_recruit",))


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return open_game(make_game(tmp_path_factory.mktemp("game")))


@pytest.fixture(params=["plain", "xslt"])
def made(request, game, tmp_path):
    def make(*troops, xml_id=TROOPS, **more):
        folder, make.module = generate(tmp_path, [RaceSpec("orc", troops=troops, **more)], game, request.param)
        return by_id(load(game, [folder], xml_id).root)

    return make


def outfits(troop):
    return [{row.get("slot"): row.get("id")[5:] for row in each} for each in troop.iter("EquipmentRoster")]


@pytest.mark.parametrize(("kind", "troop"), [(CopyTroops, "orc_imperial_archer"), (SwitchTroops, "imperial_archer")])
def test_a_renamed_troop_has_its_own_key_which_translators_are_given(made, kind, troop):
    changes = TroopChanges('{name} of the {race}\'s "hill"', {"Imperial": "", "Archer": "Bowman", "Absent": "x"})
    name = 'Bowman of the Orc\'s "hill"'
    assert made(kind(TREE, changes=changes))[troop].get("name") == f"{{=rk_troop_{troop}}}{name}"
    assert name in [report.name for report in made.module.troops]
    strings = etree.fromstring(made.module.files["ModuleData/Languages/strings.xml"])
    assert strings.find(f"strings/string[@id='rk_troop_{troop}']").get("text") == name


def test_swaps_reach_own_and_shared_outfits_and_are_dressed(made):
    swaps = {"*sword": "ash_bow", "ash_bow": "short_sword", "wool_tunic": "ring_shirt", "soft_boots": ""}
    troops = made(CopyTroops(TREE, changes=TroopChanges(swaps=swaps)), items=(RaceItem("ring_shirt", "mail"),))
    civilian = [{"Body": "town_robe"}, {"Body": "orc_ring_shirt"}]
    assert outfits(troops["orc_imperial_infantryman"]) == [{"Item0": "ash_bow", "Body": "orc_ring_shirt"}, *civilian]
    assert outfits(troops["orc_imperial_archer"])[0]["Item0"] == "short_sword"


def test_a_slot_is_filled_in_battle_outfits_only(made):
    changes = TroopChanges(swaps={"Item1": "ash_bow", "Head": "iron_cap", "Cape": ""})
    troop = made(CopyTroops(TREE, changes=changes))["orc_imperial_legionary"]
    battle, *civilian = outfits(troop)
    assert (battle["Item0"], battle["Item1"], battle["Head"]) == ("short_sword", "ash_bow", "iron_cap")
    assert civilian and not any("Item1" in outfit for outfit in civilian)
    assert troop.find(".//*[@slot='Cape']") is None


def test_skills_follow_the_level(made):
    troops = made(
        NewTroop("chief", level=26),
        NewTroop("god", level=100),
        NewTroop("set", level=26, skills={"OneHanded": 7}),
        CopyTroops(TREE, changes=TroopChanges(add_levels=-8)),
    )
    names = ("chief", "god", "set", "orc_imperial_recruit", "orc_imperial_legionary")
    found = [(troops[name].get("level"), troops[name].find("skills/skill").get("value")) for name in names]
    assert found == [("26", "162"), ("100", "330"), ("26", "7"), ("1", "3"), ("18", "62")]


def test_a_piece_has_the_values_of_its_like_but_hides_only_what_it_says(made):
    piece = NewItem("plate", "plate_mesh", "Body", armour={"arm_armor": 1}, like="ring_shirt", sold=True)
    items = made(xml_id=ITEMS, items=(piece, RaceItem("iron_cap", sold=True), RaceItem("soft_boots")))
    values = {"arm_armor": "1", "body_armor": "30", "has_gender_variations": "false", "material_type": "Cloth"}
    assert dict(items["plate"].find(".//Armor").attrib) == values
    sold = [items[name].get("is_merchandise") for name in ("plate", "orc_iron_cap", "orc_soft_boots")]
    assert (items["plate"].get("mesh"), sold) == ("plate_mesh", ["true", None, "false"])


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        (TroopChanges("{nmae}"), "neither"),
        (TroopChanges(swaps={"short_swrd": "ash_bow"}), 'Did you mean "short_sword"'),
        (TroopChanges(swaps={"short_sword": "iron_cap"}), "which is for Head"),
        (TroopChanges(swaps={"Body": "ash_bow"}), "which is for a hand"),
        (TroopChanges(swaps={"*cap": "ash_bow"}), "matches no item"),
    ],
)
def test_a_wrong_change_is_refused(game, tmp_path, changes, says):
    with pytest.raises(RacekitError) as error:
        generate(tmp_path, [RaceSpec("orc", troops=(CopyTroops(TREE, changes=changes),))], game)
    assert says in f"{error.value.cause} {error.value.remedy}"
