"""Each case is one change to a sound campaign race, whose files are written by hand here."""

import re

import pytest
from lxml import etree

from audit.catalogue import RULES
from race_xml.game import open_game
from race_xml.spec import CampaignSpec, Clan, CopyTroops, Hero, RaceSpec, Selection
from racekit.api.audit import audit_modules
from tests.support.audit_cases import Case, check
from tests.support.audited import MANIFEST, SKINS, TROOPS, Orc
from tests.support.campaign import IDS, make_campaign, manifest
from tests.support.real_data import GAME, needs_data
from tests.support.xml import generate, sheet

HEROES, CLANS, STRINGS, ROSTERS = (f"ModuleData/{stem}.xml" for stem in ("heroes", "clans", "strings", "rosters"))
TURN, CULTURES = "ModuleData/troops.xslt", "ModuleData/cultures.xml"
OUTFITS = """<Equipments>
  <EquipmentRoster><equipment slot="Item0" id="Item.short_sword"/></EquipmentRoster>
  <EquipmentRoster civilian="true"><equipment slot="Cape" id="Item.short_cloak"/></EquipmentRoster>
</Equipments>"""
RANGE = '<face><face_key_template value="BodyProperty.orc_face"/></face>'
PREFIXES = ("prebackstory", "backstory_a", "backstory_b", "backstory_c", "backstory_d", "response_1", "response_2")


def character(name, face, attributes):
    return f'<NPCCharacter id="{name}" race="orc" culture="Culture.empire" {attributes}>{face}{OUTFITS}</NPCCharacter>'


def lord(name, digit, female):
    face = f'<face><BodyProperties age="30" key="{digit * 128}"/></face>'
    return character(name, face, f'is_hero="true" occupation="Lord" age="30" is_female="{female}"')


def turning(test="@culture='Culture.sturgia' and @id!='main_hero'"):
    copy = '<xsl:copy-of select="@*"/><xsl:attribute name="race">orc</xsl:attribute><xsl:copy-of select="node()"/>'
    return sheet(f'<xsl:template match="NPCCharacter[{test}]"><xsl:copy>{copy}</xsl:copy></xsl:template>')


def settled(game):
    orc = Orc(game)
    people = [lord("urg", "1", "false"), lord("sha", "2", "true")]
    people.append(character("grom", RANGE, 'occupation="Wanderer" is_template="true"'))
    orc.sub(TROOPS, "</NPCCharacters>", "\n".join([*people, "</NPCCharacters>"]))
    lines = "".join(f'<string id="{prefix}.grom" text="Hm."/>' for prefix in PREFIXES)
    orc.files |= {
        TURN: turning(),
        HEROES: '<Heroes><Hero id="urg" faction="Faction.fangs"/><Hero id="sha" faction="Faction.fangs"/></Heroes>',
        CLANS: '<Factions><Faction id="fangs" culture="Culture.empire" owner="Hero.urg" super_faction="Kingdom.empire"'
        ' initial_home_settlement="Settlement.town_E1" initial_posX="1"/></Factions>',
        STRINGS: f"<strings>{lines}</strings>",
    }
    return orc


def written(orc, folder, depends=("Native", "SandBoxCore", "Sandbox")):
    stems = [stem for stem in IDS if f"ModuleData/{stem}.xml" in orc.files]
    root = manifest(folder.name, stems, getattr(orc, "needs", depends))
    monsters = '<XmlNode><XmlName id="Monsters" path="monsters"/></XmlNode>'
    orc.files[MANIFEST] = re.sub("<Xmls>", f"<Xmls>{monsters}", etree.tostring(root, encoding="unicode"))
    return orc.write(folder)


def sub(*change):
    return lambda orc: orc.sub(*change)


def add(path, text):
    return lambda orc: orc.files.update({path: text})


def both(*changes):
    return lambda orc: [change(orc) for change in changes]


def roster(flags, name="furs"):
    outfit = '<EquipmentSet><Equipment slot="Body" id="Item.orc_furs"/></EquipmentSet>'
    row = f'<EquipmentRoster id="{name}" culture="Culture.empire">{outfit}<Flags {flags}="true"/></EquipmentRoster>'
    items = '<Items><Item id="orc_furs" mesh="wool_tunic_mesh" Type="BodyArmor"/></Items>'
    return both(add(ROSTERS, f"<EquipmentRosters>{row}</EquipmentRosters>"), add("ModuleData/items.xml", items))


def tavern(rows):
    return add(
        CULTURES,
        f'<SPCultures><Culture id="empire"><basic_mercenary_troops>{rows}</basic_mercenary_troops></Culture>'
        "</SPCultures>",
    )


WHOLE = both(
    sub(SKINS, r'(legs_mesh|hands_mesh|face_meta_mesh)="\w+"', r'\1="box_a"', 0),
    sub(SKINS, '<eyebrow_mesh name="brow_a"', "<eyebrow_mesh", 0),
    sub(SKINS, 'skin_color_gradient_point point="[^"]*"', 'skin_color_gradient_point point="1, 1, 1"', 0),
)
GROM_IS = r'(id="grom".*?)'
NEW_CULTURE = both(
    add(CULTURES, '<SPCultures><Culture id="horde" basic_troop="NPCCharacter.orc_grunt"/></SPCultures>'),
    sub(TROOPS, "Culture.empire", "Culture.horde"),
    add(
        "ModuleData/settlements.xml",
        '<Settlements><Settlement id="pit" culture="Culture.horde"><Components><Town/></Components></Settlement>'
        "</Settlements>",
    ),
)
FOR_THIS_GAME = [
    Case("wanderer-strings-missing", sub(STRINGS, "response_2", "response_3"), "response_2.grom"),
    Case("wanderer-unreachable", sub(TROOPS, 'is_template="true"', 'is_hero="true"'), "not a template"),
    Case("hero-outfit-missing", sub(TROOPS, GROM_IS + ' civilian="true"', r"\1"), "grom has no civilian outfit"),
    Case(
        "hero-skills-twice",
        sub(TROOPS, '(is_template="true")>', r'\1 skill_template="SkillSet.plain"><skills><skill id="Bow"/></skills>'),
        "grom has",
    ),
    Case("hero-can-vanish", both(WHOLE, sub(TROOPS, "wool_tunic", "short_cloak"), lambda orc: orc.files.pop(TURN)),
         "whole body"),
    Case("lords-identical", sub(TROOPS, '"true"><face><BodyProperties[^>]*/></face>', '"false">' + RANGE), "sha has",
         also=("clan-of-one-sex",)),
    Case("hero-reference-unknown", sub(CLANS, "Kingdom.empire", "Kingdom.empyre"), 'Did you mean "empire"'),
    Case("hero-reference-unknown", sub(HEROES, "</Heroes>", '<Hero id="grom"/></Heroes>'), "has no faction"),
    Case("hero-reference-unknown", sub(HEROES, "</H", '<Hero id="x" faction="Faction.fangs"/></H'), 'no "x"'),
    Case("clan-homeless", sub(CLANS, "initial_home_settlement", "home"), "no initial_home_settlement"),
    Case("clan-of-one-sex", sub(TROOPS, 'age="30" is_female="true"', 'age="9" is_female="true"'), "no grown woman"),
    Case("clan-leaderless", sub(CLANS, 'owner="Hero.urg"', ""), "no owner"),
    Case("bandits-without-hideout", sub(CLANS, '"Culture.empire"', '"Culture.raiders" is_bandit="true"'), "raiders"),
    Case("culture-half-turned", add(TURN, turning("@culture='Culture.sturgia' and not(@is_hero)")), "lord_sturgia_0"),
    Case("player-turned", add(TURN, turning("@culture='Culture.sturgia'")), "main_hero"),
    Case("culture-clothes-human", WHOLE, "sneaking", also=("hero-can-vanish", "armour-hides-race")),
    Case("roster-flag-unknown", roster("IsLordTemplate"), "IsLordTemplate, which v1.3.4"),
    Case(
        "roster-dresses-humans",
        both(roster("IsNobleTemplate"), sub(TROOPS, GROM_IS + "(</Equipments>)", r'\1<EquipmentSet id="furs"/>\2')),
        "The roster furs is for orc",
    ),
    Case("tavern-troop-not-mercenary", tavern('<template name="NPCCharacter.orc_grunt"/>'), 'occupation="Soldier"'),
    Case("template-list-comment", tavern('<!-- a --><template name="NPCCharacter.sellsword"/>'), "a comment"),
    Case("culture-incomplete", NEW_CULTURE, "a notable who is a Merchant"),
    Case(
        "campaign-type-missing",
        sub(MANIFEST, '(path="heroes".*?)<GameType value="CampaignStoryMode"/>', r"\1"),
        "not in CampaignStoryMode",
    ),
    Case("culture-turned-early", lambda orc: setattr(orc, "needs", ("Native", "SandBoxCore")), "before Sandbox"),
]  # fmt: skip
FOR_OTHER_GAMES = [
    ("v1.2.12", Case("wanderer-unreachable", lambda orc: None, "No culture lists")),
    ("v1.2.12", Case("clan-homeless", sub(CLANS, "initial_posX", "x"), "initial_posX", also=("wanderer-unreachable",))),
    ("v1.2.12", Case("character-repeated", sub(TROOPS, '"grom"', '"townsman_empire"'), "written again",
                     also=("wanderer-unreachable", "wanderer-strings-missing"))),
    ("v1.5.3", Case("roster-flag-unknown", roster("IsHeavyTemplate"), "IsHeavyTemplate, which v1.5.3")),
]  # fmt: skip
TWICE = Case("culture-turned-twice", lambda orc: None, 'makes the culture "sturgia" orc, and elf makes it elf')
CASES = [*FOR_THIS_GAME, *(case for _, case in FOR_OTHER_GAMES), TWICE]


@pytest.fixture(scope="session")
def land(tmp_path_factory):
    return make_campaign(tmp_path_factory.mktemp("land"))


def test_the_sound_race_has_no_finding(land, tmp_path):
    assert audit_modules(written(settled(land), tmp_path / "Orcs"), game=land).findings == ()


@pytest.mark.parametrize(
    ("version", "case"), [*(("", c) for c in FOR_THIS_GAME), *FOR_OTHER_GAMES], ids=lambda x: getattr(x, "rule", x)
)
def test_a_known_fault_is_found(land, tmp_path, version, case):
    game = make_campaign(tmp_path / "game", version) if version else land
    orc = settled(game)
    if case.rule == "lords-identical":
        orc.sub(TROOPS, "<face><BodyProperties[^>]*/></face>", RANGE)
    case.damage(orc)
    check(case, audit_modules(written(orc, tmp_path / "Orcs"), game=game), RULES[case.rule].severity)


def test_a_townsman_in_clothes_that_hide_him_is_found(land, tmp_path):
    orc = settled(land)
    WHOLE(orc)
    findings = audit_modules(written(orc, tmp_path / "Orcs"), game=land).findings
    assert "townsman_sturgia" in str([f.details for f in findings if f.rule == "armour-hides-race"])


@pytest.mark.parametrize(("culture", "errors"), [("sturgia", 2), ("empire", 0)])
def test_two_modules_cannot_turn_one_culture(land, tmp_path, culture, errors):
    elf = generate(tmp_path, [RaceSpec("elf", campaign=CampaignSpec((culture,)))], open_game(land))[0]
    found = audit_modules([elf, written(settled(land), tmp_path / "Orcs")], game=land).errors
    assert [finding.rule for finding in found] == [TWICE.rule] * errors
    assert not errors or any(TWICE.says in finding.message for finding in found)


@needs_data
def test_the_games_own_modules_and_a_generated_campaign_are_clean(tmp_path):
    heroes = (Hero("grom"), Hero("urg", role="lord", kingdom="vlandia"))
    clans = (Clan("fangs", kind="minor"), Clan("reavers", kind="bandits"))
    keys = CampaignSpec(("battania",), ("empire",), ("looters",), heroes=heroes, clans=clans)
    race = RaceSpec("giant", scale=1.5, troops=(CopyTroops(Selection(trees=("imperial_recruit",))),), campaign=keys)
    ours = {name for name, rule in RULES.items() if rule.topic in ("Heroes and clans", "Cultures and taverns")}
    for modules in (generate(tmp_path, [race], open_game(GAME))[0], sorted((GAME / "Modules").iterdir())):
        report = audit_modules(modules, game=GAME)
        assert [finding for finding in report.findings if finding.rule in ours or finding.module == "giant"] == []
