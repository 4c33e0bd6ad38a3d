import re
import shutil
from dataclasses import replace

import pytest

from race_xml.campaign.wardrobe import armour_to_refit
from race_xml.game import open_game
from race_xml.generate import generate_module
from race_xml.modules import read_module
from race_xml.spec import (
    CampaignSpec,
    Clan,
    CopyTroops,
    Hero,
    NewTroop,
    Parts,
    RaceItem,
    RaceSpec,
    Selection,
    SkinBody,
    SwitchTroops,
    WholeBody,
)
from racekit_common import RacekitError
from tests.support.campaign import CAMPAIGNS, Played, make_campaign
from tests.support.game import make_module
from tests.support.real_data import DATA, GAME, needs_data
from tests.support.xml import flat, generate

PARTS, WHOLE = (SkinBody("man", Parts("b", "h", "a", "f")),), (SkinBody("man", WholeBody("body", "none")),)
ORC = RaceSpec("orc", skeleton="orc_skeleton", bodies=PARTS)
TREE = (CopyTroops(Selection(trees=("imperial_recruit",))),)
LORD = Hero("urg", role="lord", kingdom="sturgia")
EVERYTHING = CampaignSpec(
    ("sturgia",), ("empire",), ("looters",),
    heroes=(Hero("grom"), LORD), clans=(Clan("fangs", kind="minor"), Clan("reavers", kind="bandits")),
)  # fmt: skip


def orc(troops=(), **keys):
    return replace(ORC, troops=troops, campaign=CampaignSpec(**keys))


@pytest.fixture(scope="session")
def land(tmp_path_factory):
    return open_game(make_campaign(tmp_path_factory.mktemp("land")))


@pytest.fixture(scope="session")
def before():
    found = {}
    return lambda game: found.get(game.folder) or found.setdefault(game.folder, Played(game))


@pytest.fixture
def play(land, tmp_path):
    def played(*races):
        folder, module = generate(tmp_path, races, land)
        after = Played(land, [folder])
        assert not after.dangling()
        return after, " ".join(module.notes)

    return played


def check_turned(old, new, culture, race):
    """All of the culture but the player is the race, in the race's own items. Returns their ids."""
    people = {key for key, each in old.people.items() if each.get("culture") == f"Culture.{culture}"} - {"main_hero"}
    assert people and {key for key in old.people if new.people[key].get("race") == race} == people
    assert {(kind, name.removesuffix(f"_worn_as_{race}")) for kind, name in new.dangling()} <= old.dangling()
    rosters = new.hero_rosters(culture)
    assert len(rosters) == len(old.hero_rosters(culture)) or old.rows["SPCultures"][culture].get("is_main_culture")
    for owner in (*map(new.people.get, people), *rosters):
        for item in new.armour(owner):
            assert item.get("id").startswith(f"{race}_"), (owner.get("id"), item.get("id"))
            assert item.get("mesh").startswith(race) or item.get("mesh") == "none"
    for key in people:
        assert flat(new.people[key].find("face")) == flat(old.people[key].find("face"))
        was, now = (played.outfits(played.people[key]) for played in (old, new))
        # Nothing is lost from an outfit, and a hero's empty roster stays empty.
        assert len(was) == len(now) and all(a.keys() <= b.keys() for a, b in zip(was, now, strict=True)), key
        assert old.people[key].get("is_hero") != "true" or list(map(bool, was)) == list(map(bool, now))
    return people


def check_the_rest(old, new, people, cultures):
    changes = new.changed_from(old)
    assert changes.pop("NPCCharacters") == people
    assert changes.pop("SPCultures", set()) <= set(cultures)
    assert changes.pop("EquipmentRosters", set()) <= {r.get("id") for c in cultures for r in old.hero_rosters(c)}
    assert not changes
    for key in old.people.keys() - people:
        assert new.outfits(new.people[key]) == old.outfits(old.people[key]), key

    def flags(played):
        rosters = (roster for roster in played.rosters.values() if roster.find("Flags") is not None)
        return sorted((roster.get("culture", ""), roster.find("Flags").items()) for roster in rosters)

    assert flags(new) == flags(old)


REAL = ("empire", "sturgia", "aserai", "vlandia", "battania", "khuzait", "sea_raiders")


@pytest.mark.parametrize(
    ("install", "culture"),
    [
        *(("land", culture) for culture in ("empire", "sturgia", "looters")),
        *(pytest.param("real_game", culture, marks=needs_data) for culture in REAL),
    ],
)
def test_a_culture_is_turned_whole_and_nothing_else_changes(request, tmp_path, before, install, culture):
    game = request.getfixturevalue(install)
    race = orc(cultures=(culture,))
    refitted = armour_to_refit(race, game)[::2]
    race = replace(race, items=tuple(RaceItem(item.id, f"orc_{item.mesh}") for item in refitted))
    folder, old = generate(tmp_path, [race], game)[0], before(game)
    for game_type in CAMPAIGNS if install == "land" or culture == "battania" else CAMPAIGNS[:1]:
        new = Played(game, [folder], game_type)
        people = check_turned(old, new, culture, "orc")
        check_the_rest(old, new, people, [culture])
    owners = (*map(old.people.get, people), *old.hero_rosters(culture))
    assert {item.get("id") for owner in owners for item in old.armour(owner)} <= {
        item.id for item in armour_to_refit(race, game)
    }


def test_a_whole_body_is_never_hidden_and_custom_battle_is_left_alone(land, tmp_path):
    folder = generate(tmp_path, [RaceSpec("imp", bodies=WHOLE, campaign=CampaignSpec(("sturgia",)))], land)[0]
    new = Played(land, [folder])
    owners = (*(each for each in new.people.values() if each.get("race")), *new.hero_rosters("sturgia"))
    worn = [item for owner in owners for item in new.armour(owner)]
    assert worn and not any(item.xpath("*/Armor[@covers_body or @body_mesh_type]") for item in worn)
    assert not Played(land, [folder], "CustomGame").changed_from(Played(land, [], "CustomGame"))


def test_a_race_with_the_humans_body_keeps_its_clothes(play, before, land):
    new, _ = play(RaceSpec("giant", scale=2, campaign=CampaignSpec(("sturgia",))))
    old = before(land)
    assert new.people["lord_sturgia_0"].get("race") == "giant"
    assert all(new.outfits(new.people[key]) == old.outfits(each) for key, each in old.people.items())


@pytest.mark.parametrize("install", ["land", pytest.param("real_game", marks=needs_data)])
@pytest.mark.parametrize("apart", [False, True])
def test_two_races_turn_two_cultures(request, tmp_path, before, install, apart):
    game = request.getfixturevalue(install)
    races = [orc(cultures=("empire",)), replace(orc(cultures=("sturgia",)), id="elf", skeleton="elf_skeleton")]
    folders = [generate(tmp_path, each, game)[0] for each in ([[race] for race in races] if apart else [races])]
    old, new = before(game), Played(game, folders)
    people = check_turned(old, new, "empire", "orc") | check_turned(old, new, "sturgia", "elf")
    check_the_rest(old, new, people, ["empire", "sturgia"])


def test_an_earlier_mods_people_are_dressed_unless_they_have_a_race(land, tmp_path):
    sets = '<Equipments><EquipmentSet id="furs"/><EquipmentSet id="furs" civilian="true"/></Equipments>'
    people = "".join(
        f'<NPCCharacter id="{name}" culture="Culture.sturgia" {race}>{sets}</NPCCharacter>'
        for name, race in (("jarl", ""), ("sprite", 'race="fae"'))
    )
    files = {
        "ModuleData/troops.xml": f"<NPCCharacters>{people}</NPCCharacters>",
        "ModuleData/rosters.xml": '<EquipmentRosters><EquipmentRoster id="furs"/></EquipmentRosters>',
    }
    mod = make_module(tmp_path / "Jarls", files, depends=["Sandbox"])
    new = Played(land, [mod, generate(tmp_path, [orc(cultures=("sturgia",))], land)[0]])
    assert [new.people[key].get("race") for key in ("jarl", "sprite")] == ["orc", "fae"]
    assert new.outfits(new.people["jarl"], civilian=False) == new.outfits(new.people["sturgian_recruit"], False)


@needs_data
def test_the_stylesheets_run_on_the_files_of_v1_2(real_game, tmp_path):
    """That copy has no SandBoxCore and no manifests, so it borrows v1.3.4's."""
    modules = tmp_path / "game/Modules"
    shutil.copytree(GAME / "Modules", modules, ignore=shutil.ignore_patterns("SandBox"))
    shutil.copytree(DATA / "game/v1.2.x/Modules", modules, dirs_exist_ok=True)
    shutil.copy(GAME / "Modules/SandBox/SubModule.xml", modules / "SandBox")
    native = modules / "Native/SubModule.xml"
    native.write_text(native.read_text("utf-8").replace("v1.3.4", "v1.2.12"), "utf-8")
    game, race = open_game(tmp_path / "game"), replace(ORC, troops=TREE, campaign=EVERYTHING)
    old = Played(game)
    for built_on in (real_game, game):
        new = Played(game, [generate(tmp_path / str(built_on.version), [race], built_on)[0]])
        check_turned(old, new, "sturgia", "orc")
    assert new.rows["Factions"]["urg_clan"].get("initial_posX")


def test_a_companion_has_all_that_the_game_asks_for(play):
    story = "Born <in> the {north} & raised. Then I left!\n\nNow I drink."
    hero = Hero("grom", 'Grom "Axe"', story=story, skills={"Bow": 200}, traits={"Valor": 2}, lines={"closing": "Well?"})
    new, notes = play(orc(heroes=(replace(hero, outfit={"Item0": "ash_bow", "Body": "wool_tunic"}),)))
    grom, strings = new.people["grom"], {key: row.get("text") for key, row in new.rows["GameText"].items()}
    assert [grom.get(name) for name in ("race", "occupation", "is_template", "is_hero", "culture")] == [
        "orc", "Wanderer", "true", "false", "Culture.empire",
    ]  # fmt: skip
    assert grom.get("name").endswith('}Grom "Axe"') and "grom" not in new.rows["Heroes"]
    assert grom.find("Traits/Trait").items() == [("id", "Valor"), ("value", "2")]
    assert new.rows["SkillSets"]["grom_skills"].find("skill[@id='Bow']").get("value") == "200"
    assert new.outfits(grom, civilian=False) == [{"Item0": "ash_bow", "Body": "orc_wool_tunic_unseen"}]
    assert new.outfits(grom, civilian=True) == [{"Body": "orc_town_robe_unseen", "Head": "orc_iron_cap_unseen"}]
    told = [strings[f"backstory_{part}.grom"].partition("}")[2] for part in "abcd"]
    assert told == ["Born <in> the (north) & raised.", "Then I left!", "Now I drink.", "Well?"]
    assert all(f"{prefix}.grom" in strings for prefix in ("prebackstory", "response_1", "response_2"))
    assert "7 in 10" in notes and "No new campaign is needed" in notes


def test_every_text_of_a_hero_or_clan_is_in_the_translators_file(land):
    heroes = (Hero("grom", story="Told once."), replace(LORD, story="Feared."))
    files = generate_module("m", [orc(heroes=heroes, clans=(Clan("fangs", kind="minor", story="Old."),))], land).files
    keys = {key for text in files.values() for key in re.findall(rb"\{=(rk_\w+)\}", text)}
    assert b"rk_backstory_a_grom" in keys
    assert keys <= set(re.findall(rb'id="(\w+)"', files["ModuleData/Languages/strings.xml"]))


def test_a_speciality_lowers_the_chance_and_a_drawn_name_gives_several(play):
    new, notes = play(orc(heroes=(Hero("scout", skills={"Scouting": 90}), Hero("any", "{FIRSTNAME} the Red"))))
    assert "about 3 in 10" in notes and "Scouting at 20 or less" in notes
    assert all(new.people[key].get("name").endswith("}{FIRSTNAME} the Red") for key in ("any", "any_2", "any_3"))
    assert "backstory_a.any_3" in new.rows["GameText"]


def test_an_undressed_hero_still_has_both_outfits(play):
    new, _ = play(orc(heroes=(Hero("grom", armour="none"),)))
    assert all(new.outfits(new.people["grom"]))


def test_lords_get_a_clan_with_a_home_both_sexes_and_faces_of_their_own(play):
    son = Hero("son", role="lord", clan="fangs", age=18, father="urg")
    heroes = (Hero("urg", role="lord", clan="fangs", age=50), son, Hero("guest", role="lord", clan="clan_empire"))
    new, notes = play(orc(heroes=heroes, clans=(Clan("fangs", kingdom="sturgia", home="balgard", story="Old."),)))
    clan, lords = new.rows["Factions"]["fangs"], new.rows["Heroes"]
    assert [clan.get(name) for name in ("owner", "super_faction", "initial_home_settlement", "culture")] == [
        "Hero.urg", "Kingdom.sturgia", "Settlement.town_S2", "Culture.sturgia",
    ]  # fmt: skip
    members = [new.people[key] for key, hero in lords.items() if hero.get("faction") == "Faction.fangs"]
    assert [each.get("is_female") for each in members].count("true") == 1 and "gets Helga" in notes
    assert len({each.find("face/BodyProperties").get("key") for each in members}) == 3
    assert lords["son"].get("father") == "Hero.urg" and new.people["guest"].get("culture") == "Culture.empire"
    assert "Start a new campaign" in notes


def test_taverns_hire_out_a_whole_tree_and_custom_battle_keeps_its_soldiers(play, land, tmp_path):
    new, _ = play(orc(TREE, taverns=("empire",)))
    offered = {key: culture.xpath("basic_mercenary_troops/*/@name") for key, culture in new.rows["SPCultures"].items()}
    assert offered["empire"] == [*offered["sturgia"], "NPCCharacter.orc_imperial_recruit"]
    for played, job in ((new, "Mercenary"), (Played(land, [tmp_path / "orc"], "CustomGame"), "Soldier")):
        assert [each.get("occupation") for each in played.people.values() if each.get("race")] == [job] * 4


def test_bands_and_clans_bring_the_troops_into_the_world(play):
    new, _ = play(replace(ORC, troops=TREE, campaign=EVERYTHING))
    parties, clans = new.rows["partyTemplates"], new.rows["Factions"]
    assert parties["looters_template"].xpath("*/*/@troop") == [
        "NPCCharacter.looter",
        "NPCCharacter.orc_imperial_recruit",
    ]
    assert [int(most) for most in parties["fangs_party"].xpath("*/*/@max_value")] == [26, 14, 14, 6]
    assert clans["fangs"].get("is_clan_type_mercenary") and clans["fangs"].get("owner") is None
    leaders = [new.people[name.partition(".")[2]] for name in clans["fangs"].xpath("*/template/@id")]
    assert [(each.get("race"), each.get("is_template")) for each in leaders] == [("orc", "true")] * 4
    assert (clans["reavers"].get("culture"), clans["reavers"].get("is_bandit")) == ("Culture.looters", "true")


def test_an_older_game_gets_its_own_lists_and_attributes(tmp_path):
    game = open_game(make_campaign(tmp_path / "game", "v1.2.12"))
    new = Played(game, [generate(tmp_path, [orc(heroes=(Hero("grom"), LORD))], game)[0]])
    assert "NPCCharacter.grom" in new.rows["SPCultures"]["empire"].xpath("notable_and_wanderer_templates/*/@name")
    clan = new.rows["Factions"]["urg_clan"]
    assert (clan.get("initial_posX"), clan.get("initial_home_settlement")) == ("10", None)


@pytest.mark.parametrize("form", ["plain", "xslt"])
def test_what_a_recipe_drops_stays_as_obsolete(land, tmp_path, form):
    def rebuilt(name, race, old):
        module = generate_module("orc", [race], land, form, installed=read_module(old))
        return make_module(tmp_path / name / "orc", module.files), " ".join(module.notes)

    full = replace(ORC, troops=(*TREE, NewTroop("orc_chief")), campaign=EVERYTHING)
    first = generate(tmp_path, [full], land, form)[0]
    assert "obsolete" not in rebuilt("same", full, first)[1]
    second, notes = rebuilt("second", orc((NewTroop("orc_chief"),)), first)
    third, later_notes = rebuilt("third", replace(orc(TREE), id="elf"), second)
    assert "orc_imperial_recruit" in notes and "orc_imperial_recruit" not in later_notes
    old = Played(land, [first])
    for folder, race in ((second, "orc"), (third, None)):
        new = Played(land, [folder])
        assert not new.dangling() and old.people.keys() <= new.people.keys()
        assert [new.people["grom"].get(name) for name in ("is_obsolete", "is_template", "race")] == [
            "true",
            "false",
            race,
        ]
        assert "backstory_a.grom" in new.rows["GameText"] and "fangs_party" in new.rows["partyTemplates"]
    back = Played(land, [rebuilt("back", full, third)[0]])
    assert back.people["grom"].get("is_obsolete") is None


@pytest.mark.parametrize(
    ("race", "said"),
    [
        (orc(cultures=("sturgja",)), 'no such culture.\nDid you mean "sturgia"?'),
        (orc(cultures=("Sturgia",)), 'Did you mean "sturgia"?'),
        (orc(heroes=(replace(LORD, kingdom="The Sturgia Realm"),)), 'Did you mean "sturgia"?'),
        (orc(taverns=("looters",)), "no such culture with towns"),
        (orc(bandits=("boars",)), "no such clan of bandits"),
        (replace(ORC, campaign=CampaignSpec(taverns=("empire",), troops=("orc_warior",))), '"orc_warrior"?'),
        (orc((NewTroop("a", upgrades=("imperial_archer",)),), taverns=("empire",)), "upgrades to the game's"),
        (orc((SwitchTroops(Selection(cultures=("empire",))),), taverns=("empire",)), "no troop of its own"),
        (orc(heroes=(replace(LORD, kingdom="mordor"),)), "no such kingdom"),
        (orc(clans=(Clan("c", kind="minor", home="Balgart"),)), 'no such town.\nDid you mean "Balgard"?'),
        (orc(clans=(Clan("c", kind="minor", kingdom="empire"),)), "not noble"),
        (orc(clans=(Clan("c", kind="minor", banner="1.2"),)), "banner editor"),
        (orc(clans=(Clan("c", kind="bandits", culture="empire"),)), "looters' culture"),
        (orc(clans=(Clan("boars", kind="minor"),)), 'already has the clan "boars"'),
        (orc(clans=(Clan("c"),)), "has no kingdom"),
        (orc(clans=(Clan("c", kingdom="empire"),)), "has no lord"),
        (orc(heroes=(Hero("a", role="lord"),)), "has no clan"),
        (orc(heroes=(Hero("a", role="lord", clan="clan_empir"),)), '"clan_empire"?'),
        (orc(heroes=(replace(LORD, clan="clan_empire"),)), "is of empire"),
        (orc(heroes=(replace(LORD, spouse="nobody"),)), "not one of its other lords"),
        (orc(heroes=(LORD, replace(LORD, id="b", mother="urg"))), "expects a woman"),
        (orc(heroes=(LORD, replace(LORD, id="b", father="urg"))), "no older"),
        (orc(heroes=(Hero("a", kingdom="empire"),)), "only a lord has the key kingdom"),
        (orc(heroes=(Hero("a.b"),)), "cannot be the id of a hero"),
        (orc(heroes=(Hero("a"), Hero("a"))), 'would have the id "a"'),
        (orc(heroes=(Hero("looter"),)), "already has"),
        (orc(heroes=(Hero("a", age=12),)), "from 20 to 100"),
        (orc(heroes=(Hero("a", traits={"Valour": 1}),)), '"Valor"?'),
        (orc(heroes=(Hero("a", like="loter"),)), '"looter"?'),
        (orc(heroes=(Hero("a", outfit={"Head": "wool_tunic"}),)), "Put it in Body"),
    ],
)
def test_a_slip_gets_one_clear_message(land, race, said):
    with pytest.raises(RacekitError) as error:
        generate_module("m", [race], land)
    assert said in str(error.value)


def test_campaign_keys_need_a_campaign_and_a_culture_has_one_race(game, land):
    race = orc(cultures=("sturgia",))
    for races, install, said in (
        ([race], None, "no game was found"),
        ([race], game, "has no campaign"),
        ([race, replace(race, id="elf")], land, "Both orc and elf"),
    ):
        with pytest.raises(RacekitError, match=said):
            generate_module("m", races, install)
