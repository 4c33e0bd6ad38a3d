from dataclasses import replace

import pytest

from race_xml.catalogue import ARMOUR_TYPES, Catalogue
from race_xml.documents import BODY_PROPERTIES, ITEMS, ROSTERS, TROOPS
from race_xml.game import open_game
from race_xml.generate import generate_module
from race_xml.modules import read_module
from race_xml.spec import (
    CopyTroops,
    NewItem,
    NewTroop,
    Parts,
    RaceItem,
    RaceSpec,
    Selection,
    SkinBody,
    SwitchTroops,
    WholeBody,
)
from racekit_common.errors import RacekitError
from tests.support.game import RECRUIT_TREE, make_game, make_module
from tests.support.real_data import needs_data
from tests.support.xml import by_id, flat, generate, load

TREE = Selection(trees=("imperial_recruit",))
HUMANLIKE = RaceSpec("orc")
WHOLE = RaceSpec("orc", bodies=(SkinBody("man", WholeBody("orc_body", "orc_none")),))
OWN_WHOLE = replace(WHOLE, skeleton="orc_skeleton")
OWN_PARTS = RaceSpec("orc", skeleton="orc_skeleton", bodies=(SkinBody("man", Parts("b", "h", "a", "f")),))


@pytest.fixture
def build(game, tmp_path):
    """The merged troops and items with a race's module loaded, and the generator's result."""

    def build(race, *troops, game=game, with_game=True, **changes):
        folder, module = generate(tmp_path, [replace(race, troops=troops, **changes)], game if with_game else None)
        documents = [load(game, [folder], xml_id) for xml_id in (TROOPS, ITEMS)]
        assert not documents[0].problems and not documents[1].problems
        shared = flat(load(game, [], ROSTERS).root)[1:]
        assert flat(load(game, [folder], ROSTERS).root)[1 : len(shared) + 1] == shared
        return by_id(documents[0].root), by_id(documents[1].root), module

    return build


def armour(troop):
    worn = {row.get("id").removeprefix("Item.") for row in troop.iter("equipment") if row.get("slot") in ARMOUR_TYPES}
    return worn - {"orc_bare_head"}


def changed(game, troops):
    return [name for name, old in by_id(load(game, [], TROOPS).root).items() if flat(old) != flat(troops[name])]


@pytest.mark.parametrize("with_game", [True, False])
@pytest.mark.parametrize("race", [HUMANLIKE, WHOLE, OWN_WHOLE, OWN_PARTS])
def test_the_default_soldier_wears_only_what_suits_the_race(build, game, tmp_path, race, with_game):
    troops, _, module = build(race, with_game=with_game)
    soldier = troops["orc_warrior"]
    assert (soldier.get("race"), soldier.get("name"), soldier.find("*/upgrade_target")) == (
        "orc",
        "{=rk_troop_orc_warrior}Orc",
        None,
    )
    assert bool(armour(soldier)) == bool(soldier.findall("*/EquipmentSet")) == (race is HUMANLIKE)
    assert soldier.findall("*/*[@civilian='true']") and soldier.findall("*/*/equipment[@slot='Item0']")
    faces = by_id(load(game, [tmp_path / "orc"], BODY_PROPERTIES, "CustomGame").root)
    assert soldier.find("face/*").get("value").removeprefix("BodyProperty.") in faces
    assert "faction Empire, open its infantry list" in " ".join(module.notes)
    assert any("wear no human armour" in note for note in module.notes) == (race is not HUMANLIKE)


@pytest.mark.parametrize("with_game", [True, False])
@pytest.mark.parametrize(
    ("selection", "expected"),
    [
        (TREE, RECRUIT_TREE),
        (Selection(ids=("imperial_recruit",), trees=("imperial_archer",)), ["imperial_recruit", "imperial_archer"]),
        (Selection(cultures=("empire",)), [*RECRUIT_TREE, "imperial_watchman"]),
    ],
)
def test_a_switch_changes_exactly_the_chosen_troops(build, game, selection, expected, with_game):
    troops, _, module = build(OWN_WHOLE, SwitchTroops(selection), with_game=with_game)
    assert changed(game, troops) == [name for name, troop in troops.items() if troop.get("race") == "orc"] == expected
    assert [troop.id for troop in module.troops] == (expected if with_game else [])


@needs_data
def test_the_real_recruits_tree(build, real_game):
    native = by_id(load(real_game, [], TROOPS).root)
    tree = ["imperial_recruit"]
    for name in tree:
        tree += [target.get("id").split(".")[1] for target in native[name].iter("upgrade_target")]
    switched, items, _ = build(OWN_WHOLE, SwitchTroops(TREE), game=real_game)
    assert sorted(changed(real_game, switched)) == sorted(set(tree))
    assert {items[item].get("mesh") for name in tree for item in armour(switched[name])} == {"orc_none"}
    copied, _, _ = build(OWN_WHOLE, CopyTroops(TREE), game=real_game)
    assert (changed(real_game, copied), copied.keys() - native.keys()) == ([], {f"orc_{name}" for name in tree})


def test_a_copy_upgrades_only_into_copies(build, game):
    selection = Selection(ids=("imperial_recruit",), trees=("imperial_infantryman",))
    troops, _, module = build(HUMANLIKE, CopyTroops(selection))
    recruit = troops["orc_imperial_recruit"]
    assert [target.get("id") for target in recruit.iter("upgrade_target")] == ["NPCCharacter.orc_imperial_infantryman"]
    assert (recruit.get("name"), changed(game, troops), len(module.troops)) == (
        "{=rk_troop_orc_imperial_recruit}Orc Imperial Recruit",
        [],
        3,
    )


def test_refitted_items_go_into_every_kind_of_roster(build):
    refits = tuple(
        RaceItem(name, f"fit_{name}", gender_variations=False) for name in ("town_robe", "short_cloak", "ring_shirt")
    )
    troops, items, _ = build(OWN_PARTS, SwitchTroops(TREE, "fitted"), items=refits)
    legionary = troops["imperial_legionary"]
    assert armour(legionary) == {"orc_town_robe", "orc_short_cloak", "orc_ring_shirt"}
    assert (len(legionary.findall("*/EquipmentRoster[@civilian='true']")), legionary.find("*/EquipmentSet")) == (
        2,
        None,
    )
    robe = items["orc_town_robe"]
    assert [robe.get(name) for name in ("mesh", "name", "is_merchandise")] == [
        "fit_town_robe",
        "{=rk_item_orc_town_robe}Orc Town Robe",
        "false",
    ]
    assert [robe.find("*/Armor").get(name) for name in ("covers_body", "has_gender_variations")] == ["true", "false"]


@pytest.mark.parametrize(
    ("race", "choice", "mesh"),
    [(WHOLE, "auto", "ring_shirt_mesh"), (WHOLE, "invisible", "orc_none"), (OWN_WHOLE, "auto", "orc_none")],
)
def test_nothing_that_a_whole_body_wears_hides_it(build, race, choice, mesh):
    troops, items, _ = build(race, CopyTroops(TREE, choice), items=(RaceItem("wool_tunic", "fit"),))
    worn = [items[name] for troop in RECRUIT_TREE for name in armour(troops[f"orc_{troop}"])]
    assert not [name for item in worn for name in item.find("*/Armor").attrib if "covers" in name or "mesh" in name]
    assert [item.get("mesh") for item in worn if item.find("*/Armor").get("body_armor") == "30"] == [mesh]


@pytest.mark.parametrize("with_game", [True, False])
@pytest.mark.parametrize("choice", ["auto", "fitted", "invisible"])
def test_armour_that_could_not_be_refitted_keeps_its_values_and_hides_nothing(build, choice, with_game):
    troops, items, _ = build(OWN_PARTS, CopyTroops(TREE, choice), refits_worn=True, with_game=with_game)
    worn = [items[name] for name in armour(troops["orc_imperial_legionary"])]
    assert {item.get("mesh") for item in worn} == {"orc_hidden"}
    assert {"30", "1"} <= {item.find("*/Armor").get("body_armor") for item in worn}
    assert not [name for item in worn for name in item.find("*/Armor").attrib if "covers" in name or "mesh" in name]


@pytest.mark.parametrize("with_game", [True, False])
@pytest.mark.parametrize("kind", [CopyTroops, SwitchTroops])
def test_a_culture_that_does_not_exist_is_refused(game, kind, with_game):
    race = replace(HUMANLIKE, troops=(kind(Selection(cultures=("empire", "nobody"))),))
    with pytest.raises(RacekitError, match='"nobody"'):
        generate_module("m", [race], game if with_game else None)


def test_a_culture_with_no_fighters_is_refused(tmp_path):
    cultures = make_game(tmp_path) / "Modules/SandBoxCore/ModuleData/cultures.xml"
    cultures.write_text('<SPCultures><Culture id="darshi"/></SPCultures>')
    race = replace(HUMANLIKE, troops=(SwitchTroops(Selection(cultures=("darshi",))),))
    with pytest.raises(RacekitError, match="no fighters"):
        generate_module("m", [race], open_game(tmp_path))


def test_armour_can_be_taken_off(build):
    troops, _, _ = build(HUMANLIKE, SwitchTroops(TREE, "none"))
    assert not armour(troops["imperial_legionary"]) and troops["imperial_legionary"].find("*/EquipmentSet") is None


def test_a_new_troop(build):
    chief = NewTroop(
        "chief", "Chief {of} Ten", level=30, culture="sturgia", group="Ranged", female=True,
        upgrades=("imperial_archer",), skills={"OneHanded": 1, "Bow": 90},
        outfits=({"Item0": "ash_bov", "Head": "horns", "Body": "wool_tunic"},), armour="fitted",
    )  # fmt: skip
    horns = NewItem("horns", "horns_mesh", "Head", armour={"head_armor": 9}, covers=("head",))
    troops, items, module = build(OWN_PARTS, chief, items=(horns,))
    troop = troops["chief"]
    assert [troop.get(name) for name in ("name", "level", "is_female")] == [
        "{=rk_troop_chief}Chief (of) Ten",
        "30",
        "true",
    ]
    assert {skill.get("id"): skill.get("value") for skill in troop.iter("skill")} == {"OneHanded": "1", "Bow": "90"}
    assert (armour(troop), [outfit.get("civilian") for outfit in troop.find("Equipments")]) == (
        {"horns"},
        [None, "true", "true"],
    )
    assert (items["horns"].get("Type"), items["horns"].find("*/Armor").get("covers_head")) == ("HeadArmor", "true")
    assert module.troops[0].custom_battle == "Sturgia, ranged"
    assert 'Did you mean "ash_bow"' in module.notes[-1]


def test_a_campaigns_troop_brings_its_module_and_stays_out_of_custom_battle(tmp_path):
    folder = make_game(tmp_path / "game")
    looter = '<NPCCharacters><NPCCharacter id="looter" name="Looter" occupation="Bandit"/></NPCCharacters>'
    manifest = (
        make_module(folder / "Modules/SandBox", {"ModuleData/troops.xml": looter}, id="Sandbox") / "SubModule.xml"
    )
    only = '<IncludedGameTypes><GameType value="Campaign"/></IncludedGameTypes></XmlNode>'
    manifest.write_text(manifest.read_text().replace("</XmlNode>", only))
    game = open_game(folder)
    module, result = generate(tmp_path, [replace(HUMANLIKE, troops=(CopyTroops(Selection(ids=("looter",))),))], game)
    assert ["orc_looter" in by_id(load(game, [module], TROOPS, t).root) for t in ("Campaign", "CustomGame")] == [
        True,
        False,
    ]
    assert [dependency.id for dependency in read_module(module).dependencies] == ["Native", "SandBoxCore", "Sandbox"]
    assert "shows no troop" in result.notes[0]


def test_the_catalogue_knows_what_troops_wear(game):
    catalogue = Catalogue(game)
    worn = {item.id: item for item in catalogue.worn_by(Selection(ids=("imperial_legionary",)))}
    assert worn.keys() == {"ring_shirt", "hide_mitts", "short_cloak", "town_robe", "soft_boots", "wool_tunic"}
    assert (worn["hide_mitts"].slot, worn["hide_mitts"].mesh, worn["hide_mitts"].covers) == (
        "Gloves",
        "hide_mitts_mesh",
        ("hands",),
    )
    assert {item.id for item in catalogue.of_culture("sturgia")} == {"wool_tunic", "soft_boots", "town_robe"}


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        ([SwitchTroops(Selection(trees=("imperial_recuit",)))], 'Did you mean "imperial_recruit"'),
        ([SwitchTroops(Selection(cultures=("Empire",)))], 'Did you mean "empire"'),
        ([CopyTroops(Selection())], "names none"),
        ([CopyTroops(Selection(ids=("a' or 'b",)))], "cannot be the id"),
        ([CopyTroops(TREE), CopyTroops(Selection(ids=("imperial_archer",)))], "Two of the troops"),
        ([CopyTroops(TREE, "invisible")], "body of its own"),
        ([NewTroop("imperial_archer")], "already has"),
        ([NewTroop("a", group="Archers")], "Ranged"),
        ([NewTroop("a", level=-1)], "whole number"),
        ([NewTroop("a", skills={"onehanded": 1})], 'Did you mean "OneHanded"'),
        ([NewTroop("a", outfits=({"Boots": "soft_boots"},))], "Leg"),
        ([NewTroop("a", outfits=({"Head": "soft_boots"},))], "Put it in Leg"),
        ([NewTroop("a", upgrades=("b",))], "does not exist"),
        ([NewTroop("a", upgrades=("a",))], "circle: a to a"),
        ([NewTroop("a", upgrades=("b",)), NewTroop("b", upgrades=("a",))], "circle"),
        ([RaceItem("wool_tunik")], 'Did you mean "wool_tunic"'),
        ([RaceItem("short_sword")], "not armour"),
        ([NewItem("iron_cap", "m", "Head")], "already has"),
        ([NewItem("a", "m", "Head", material="plate")], 'Did you mean "Plate"'),
    ],
)
def test_bad_troops_and_items_get_one_message(game, parts, words):
    kind = "items" if isinstance(parts[0], RaceItem | NewItem) else "troops"
    with pytest.raises(RacekitError, match=words):
        generate_module("m", [replace(HUMANLIKE, **{kind: tuple(parts)})], game)


def test_one_race_may_copy_what_another_switches_but_not_switch_it(game, tmp_path):
    switcher = replace(OWN_PARTS, troops=(SwitchTroops(Selection(cultures=("empire",))),))
    folder, _ = generate(tmp_path, [switcher, RaceSpec("elf", troops=(CopyTroops(TREE),))], game, "xslt")
    elf = by_id(load(game, [folder], TROOPS).root)["elf_imperial_archer"]
    assert (elf.get("race"), armour(elf)) == ("elf", {"wool_tunic", "soft_boots"})
    with pytest.raises(RacekitError, match="switched to both"):
        generate_module("m", [switcher, RaceSpec("elf", troops=(SwitchTroops(TREE),))], game)


def test_the_default_soldier_needs_no_expansion(tmp_path):
    folder = make_game(tmp_path)
    patch = '<NPCCharacters><NPCCharacter id="imperial_recruit" level="9"/></NPCCharacters>'
    make_module(folder / "Modules/NavalDLC", {"ModuleData/troops.xml": patch})
    for troops, needed in (((), False), ((SwitchTroops(TREE),), True)):
        files = generate_module("m", [replace(HUMANLIKE, troops=troops)], open_game(folder)).files
        assert (b"NavalDLC" in files["SubModule.xml"]) == needed
