import pytest

from audit.catalogue import RULES
from racekit.api.audit import audit_modules, fix_modules
from tests.audit.test_campaign_rules import CASES as CAMPAIGN_CASES
from tests.audit.test_engine_rules import CASES as ENGINE_CASES
from tests.audit.test_gear_rules import OURS as GEAR_RULES
from tests.support.audit_cases import Case, check
from tests.support.audited import FACES, KEY, MANIFEST, MONSTERS, PROJECT, SETS, SKINS, TROOPS, Orc
from tests.support.game import make_game, make_module

XSLT = '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">\n{}\n</xsl:stylesheet>'
COPY = '<xsl:template match="@*|node()"><xsl:copy><xsl:apply-templates select="@*|node()"/></xsl:copy></xsl:template>'
RENAME = """<xsl:template match="action_set[@id='as_horse']"><xsl:copy-of select="."/>
<xsl:copy><xsl:copy-of select="@*"/><xsl:attribute name="id">as_pony</xsl:attribute></xsl:copy></xsl:template>"""
WARRIOR = '<action_set id="as_orc_warrior"[^>]*>'
LONG_NAME = "x" * 64
ITEMS, ROSTERS = "ModuleData/items.xml", "ModuleData/rosters.xml"
OUTFIT = """<EquipmentRosters><EquipmentRoster id="orc_outfit">
<EquipmentSet><Equipment slot="Body" id="Item.{}"/></EquipmentSet></EquipmentRoster></EquipmentRosters>"""
USAGE_ROWS = """<monster_usage_strikes><monster_usage_strike action="act_strike_chest_front"/></monster_usage_strikes>
<monster_usage_falls><monster_usage_fall action="act_fall_back"/></monster_usage_falls>"""


def sub(path, old, new, count=1):
    return lambda orc: orc.sub(path, old, new, count)


def add(path, text):
    return lambda orc: orc.files.update({path: text})


def both(*changes):
    return lambda orc: [change(orc) for change in changes]


def monster(text):
    return sub(MONSTERS, "</Monsters>", f"{text}</Monsters>")


def stylesheet(name, *templates):
    return add(f"ModuleData/{name}.xslt", XSLT.format("\n".join(templates)))


def depends(*names):
    return lambda orc: setattr(orc, "depends", names)


def unlisted(name):
    return sub(PROJECT, f'<file id="soln_{name}"[^>]*>', "")


def backup_in_folder(orc):
    text = orc.files.pop(FACES)
    orc.files |= {"ModuleData/faces/orcs.xml": text, "ModuleData/faces/orcs - Copy.xml": text}
    orc.sub(MANIFEST, "</Xmls>", '<XmlNode><XmlName id="BodyProperties" path="faces"/></XmlNode></Xmls>')


own_skeleton = both(sub(SETS, "human_skeleton", "orc_skeleton"), sub(SKINS, "human_skeleton", "orc_skeleton", 0))
townsman = sub(TROOPS, '"Soldier"', '"Townsfolk"')
campaign_only = '\\g<0><IncludedGameTypes><GameType value="Campaign"/></IncludedGameTypes>'
hero = sub(TROOPS, 'level="6"', 'is_hero="true" age="40"')
multiplayer = sub(MANIFEST, "</Module>", '<ModuleCategory value="Multiplayer"/></Module>')
own_faces = sub(SKINS, '<face_texture name="[^"]*"', '<face_texture name="orc_face"', 0)
own_item = both(add(ITEMS, '<Items><Item id="orc_tunic"/></Items>'), sub(TROOPS, "wool_tunic", "orc_tunic"))
stylesheet_alone = both(
    stylesheet("more", COPY), sub(PROJECT, "</base>", '<file id="soln_skins" name="ModuleData/more.xml"/></base>')
)


def wears_set(name):
    return sub(TROOPS, "</Equipments>", f'<EquipmentSet id="{name}"/></Equipments>')


def upgrades_to(name):
    return sub(
        TROOPS, "</face>", f'</face><upgrade_targets><upgrade_target id="NPCCharacter.{name}"/></upgrade_targets>'
    )


def party(troop):
    stack = f'<stacks><PartyTemplateStack troop="NPCCharacter.{troop}"/></stacks>'
    text = f'<partyTemplates><MBPartyTemplate id="band">{stack}</MBPartyTemplate></partyTemplates>'
    row = '<XmlNode><XmlName id="partyTemplates" path="bands"/></XmlNode></Xmls>'
    return both(add("ModuleData/bands.xml", text), sub(MANIFEST, "</Xmls>", row))


def usage_set(rows):
    text = f'<monster_usage_sets><monster_usage_set id="orc">{rows}</monster_usage_set></monster_usage_sets>'
    return both(add("ModuleData/monster_usage_sets.xml", text), sub(MONSTERS, 'usage="human"', 'usage="orc"'))


# fmt: off
CASES = [
    Case("xml-malformed", sub(SETS, "</action_sets>", ""), "not well-formed"),
    Case("xml-malformed", add(MONSTERS, ""), "empty"),
    Case("xml-malformed", sub(TROOPS, 'level="6"', 'level="6" note="Axe & Shield"'), "&amp;"),
    Case("xml-malformed", sub(TROOPS, "^", '\n<?xml version="1.0"?>'), "very start"),
    Case("registered-file-missing", both(sub(MANIFEST, 'path="troops"', 'path="army"'),
         add("ModuleData/army.xml.txt", "")), "Rename army.xml.txt to army.xml", also=("file-unregistered",)),
    Case("submodule-invalid", sub(MANIFEST, "v1.0.0", "1.0"), '"1.0"'),
    Case("mbproj-invalid", sub(PROJECT, "</base>", '<file id="soln_skins"/></base>'), "lacks its id or its name"),
    Case("loads-before-native", both(depends(), sub(TROOPS, ' culture="[^"]*"', "")), "does not depend on Native"),
    Case("loads-before-native", both(depends(), sub(TROOPS, ' culture="[^"]*"', ""), sub(MANIFEST, "</Module>",
         '<ModulesToLoadAfterThis><Module Id="Native"/></ModulesToLoadAfterThis></Module>')), "before Native",
         "error", ("race-renumbered",)),
    Case("dependency-undeclared", depends("Native"), 'Id="SandBoxCore"', "remark"),
    Case("mbproj-row-ignored", sub(PROJECT, '<file (id="soln_action_sets")', r"<Module \1"), "<Module>"),
    Case("mbproj-unknown-id", sub(PROJECT, "soln_action_sets", "soln_orc_sets"), '"soln_action_sets"'),
    Case("file-unregistered", unlisted("action_sets"), '<file id="soln_action_sets"', "error"),
    Case("file-unregistered", add("ModuleData/more.xml", '<Monsters><Monster id="warg"/></Monsters>'), 'path="more"'),
    Case("file-unregistered", lambda orc: add("ModuleData/old.xml", orc.files[TROOPS])(orc), "spare copy", "remark"),
    Case("wrong-registry", both(unlisted("skins"), sub(MANIFEST, "</Xmls>",
         '<XmlNode><XmlName id="Skins" path="skins"/></XmlNode></Xmls>')), "only SubModule.xml"),
    Case("registered-file-missing", sub(MANIFEST, 'path="troops"', 'path="troops.xml"'), 'Write path="troops"'),
    Case("mbproj-xml-missing", sub(PROJECT, "</base>", '<file id="soln_skins" name="a.xml"/></base>'), '"a.xml"'),
    Case("mbproj-xml-missing", sub(PROJECT, "</base>", '<file id="soln_sound_event_data" name="a.xml"/></base>'),
         "a.xml", "error"),
    Case("wrong-root", sub(FACES, "BodyProperties>", "Faces>", 0), "<Faces>"),
    Case("game-type-gap", sub(MANIFEST, '<XmlName id="Monsters"[^>]*>', campaign_only), "CustomGame"),
    Case("stray-copy-loaded", backup_in_folder, "orcs - Copy.xml"),
    Case("stray-element", sub(SETS, "</action_sets>", '<action type="act_cheer_1"/></action_sets>'), "1 <action>"),
    Case("replace-hits-sibling", sub(FACES, 'id="orc_face"', r'\g<0> _replaceWhileMerging="true"'), "fighter_empire"),
    Case("module-schema", add("ModuleData/XmlSchemas/Monsters.xsd", "<schema/>"), "own schema for Monsters"),
    Case("overrides-native", monster('<Monster id="human" hit_points="5"/>'), 'Monster "human"'),
    Case("overrides-native", sub(SETS, "</action_sets>", '<action_set id="as_human_warrior">'
         '<action type="act_cheer_1" animation="fall_back"/></action_set></action_sets>'), "act_cheer_1"),
    Case("text-under-root", monster("oops"), '"oops"', "remark"),
    Case("text-under-root", monster("<Monster/>"), "no id"),
    Case("text-under-root", stylesheet("monsters", COPY, '<xsl:template match="Monster[1]"><xsl:copy-of select="."/>'
         "<xsl:text>.</xsl:text></xsl:template>"), "output"),
    Case("xslt-unreachable", stylesheet("skin", COPY), "No entry leads"),
    Case("xslt-fails", stylesheet("skins", '<xsl:template match="$a"/>'), "fails"),
    Case("xslt-not-portable", stylesheet("skins", COPY, """<xsl:variable name="a" select="document('')"/>"""),
         "document()"),
    Case("xslt-drops-content", stylesheet("skins", '<xsl:template match="/"/>'), "no root"),
    Case("xslt-drops-content", stylesheet("skins", COPY, '<xsl:template match="race"/>'), 'no race "human"'),
    Case("xslt-no-effect", stylesheet("skins", COPY), "changes nothing", "remark"),
    Case("xslt-no-effect", stylesheet("skins", COPY, '<xsl:template match="rase"/>'), "changes nothing"),
    Case("xslt-reorders-id", stylesheet("action_sets", COPY, RENAME), "id again"),

    Case("race-id-invalid", sub(SKINS, "</skins>", "<race/></skins>"), "no id"),
    Case("race-duplicate", sub(SKINS, "<race .*</race>", r"\g<0>\g<0>"), "also defined"),
    Case("race-renumbered", stylesheet("skins", '<xsl:template match="/skins"><skins><race id="orc"/>'
         '<xsl:copy-of select="*"/></skins></xsl:template>'), "before the human"),
    Case("skin-missing", sub(SKINS, '<skin gender="1" name="woman".*?</skin>', ""), "adult female"),
    Case("skin-missing", sub(SKINS, '<skin gender="0" name="man".*?</skin>', ""), "orc_grunt", "error"),
    Case("skin-duplicate", sub(SKINS, "<skin .*?</skin>", r"\g<0>\g<0>"), "one gender and maturity"),
    Case("skin-value-invalid", sub(SKINS, '"1.07"', '"1,07"'), 'min_scale="1,07"'),
    Case("skin-skeleton-mismatch", sub(SKINS, "human_skeleton", "orc_skeleton"), "as_orc_warrior"),
    Case("skin-list-short", sub(SKINS, "<eyebrow_mesh [^>]*>", ""), "eyebrow_meshes"),
    Case("skin-list-short", sub(SKINS, "<face_texture [^>]*>", ""), "1 of Native's 2", "remark"),
    Case("skin-hair-list-invalid", sub(SKINS, ' group_id="7"', "", 0), "group_id"),
    Case("skin-hair-list-invalid", sub(SKINS, "<hair_meshes.*?</hair_meshes>", ""), "no entry in hair_meshes"),
    Case("skin-list-long", sub(SKINS, "<tattoo_material/>", "<tattoo_material/>" * 65), "limit is 64"),
    Case("deform-keys-differ", sub(SKINS, '<deform_key id="age"[^>]*>', ""), "5 deform keys"),
    Case("constraint-key-unknown", sub(SKINS, 'key_id="height"', 'key_id="girth"'), '"girth"'),
    Case("voice-unknown", sub(SKINS, "voice_0", "voice_00", 0), 'Did you mean "voice_0"'),

    Case("monster-missing", sub(MONSTERS, '="orc"', '="Orc"', 0), 'Rename the Monster "Orc" to "orc"'),
    Case("monster-variant-missing", sub(MONSTERS, '"orc_child"', '"ork_child"'), 'Rename "ork_child" to "orc_child"'),
    Case("monster-variant-missing", both(townsman, sub(MONSTERS, '<Monster id="orc_settlement_slow"[^>]*>', "")),
         "orc_grunt", "error"),
    Case("monster-base-missing", monster('<Monster id="boss" base_monster="orcs"/>'), 'Did you mean "orc"'),
    Case("monster-base-missing", monster('<Monster id="a" base_monster="b"/><Monster id="b"/>'), "comes after"),
    Case("monster-duplicate", monster('<Monster id="orc_child"/>'), "twice"),
    Case("monster-incomplete", sub(MONSTERS, "<Capsules>.*?</Capsules>", ""), "body_capsule"),
    Case("monster-incomplete", sub(MONSTERS, ' hit_points="100"', ""), "hit_points", "note"),
    Case("monster-set-missing", sub(MONSTERS, '"as_orc_child"', '"as_orc_chld"'), 'Did you mean "as_orc_child"'),
    Case("monster-usage-unknown", sub(MONSTERS, 'usage="human"', 'usage="orc"'), '"orc"'),
    Case("monster-not-humanoid", sub(MONSTERS, "IsHumanoid", "Mountable"), "is Mountable"),
    Case("monster-prefix-foreign", both(own_skeleton, sub(MONSTERS, 'base_monster="orc"', 'base_monster="human"')),
         "descends from human"),
    Case("female-set-skeleton", both(own_skeleton, sub(MONSTERS, "as_orc_female", "as_human_female")), "women"),
    Case("monster-human-measures", both(own_skeleton, sub(MONSTERS, '"1.75"', '"1.7"')), "human's measures"),
    Case("monster-value-throws", sub(MONSTERS, 'for_ik="6"', 'for_ik="600"'), "-128 to 127"),
    Case("monster-value-throws", sub(MONSTERS, '"0.13, 0.1, 0"', '"0.13, 0.1"'), "three numbers"),
    Case("monster-value-ignored", sub(MONSTERS, 'weight="80"', 'weight="80.4"'), 'Write "80"'),
    Case("monster-value-ignored", sub(MONSTERS, 'limit="1.8"', 'limit="1,8"'), "reads it as 18"),
    Case("monster-name-unknown", sub(MONSTERS, "CanKick", "Cankick"), 'Did you mean "CanKick"', "warning"),
    Case("monster-name-unknown", monster('<Monster id="warg" mood="cross"/>'), '"mood"'),
    Case("monster-flags-reset", monster('<Monster id="a" base_monster="orc"><Flags CanRide="false"/></Monster>'),
         "CanAttack"),
    Case("monster-flag-value", sub(MONSTERS, 'CanRide="true"', 'CanRide="0"'), "counts as on"),
    Case("monster-capsule-partial", sub(MONSTERS, ' radius="0.37"', ""), "radius"),
    Case("monster-bone-unknown", sub(MONSTERS, '"r_finger0"', '"r_finger"'), 'Did you mean "r_finger0"'),
    Case("monster-bone-gap", sub(MONSTERS, "move_adder_bone_1", "move_adder_bone_2"), "no move_adder_bone_1"),
    Case("monster-bones-inherited", monster('<Monster id="a" base_monster="orc" action_set="as_horse"/>'),
         "horse_skeleton"),

    Case("set-id-not-first", sub(SETS, '(id="as_orc_map") (base_set="[^"]*")', r"\2 \1"), "begins with base_set"),
    Case("set-id-not-first", sub(SETS, '(id="as_orc_(?:map|poses)") (base_set="[^"]*")', r"\2 \1", 0), "as_orc_poses",
         "error"),
    Case("set-duplicate", sub(SETS, '<action_set id="as_orc_map"[^>]*>', r"\g<0>\g<0>"), "twice"),
    Case("set-base-missing", sub(SETS, 'base_set="as_orc_facegen"', 'base_set="as_orc_poses"'), "comes after"),
    Case("set-base-missing", sub(SETS, 'base_set="as_orc_facegen"', 'base_set="as_orc_facgen"'), '"as_orc_facegen"'),
    Case("set-skeleton-missing", sub(SETS, ' skeleton="human_skeleton"', ""), "no skeleton"),
    Case("set-movement-invalid", sub(SETS, "bipedal", "biped"), '"biped"'),
    Case("family-core-missing", sub(SETS, '<action_set id="as_orc_female_map"[^>]*>', ""), "campaign map"),
    Case("family-core-missing", both(own_skeleton, sub(SETS, "as_orc_", "as_ork_", 0),
         sub(MONSTERS, "as_orc_", "as_ork_", 0)), "never asks for as_ork_*"),
    Case("family-role-missing", sub(SETS, '<action_set id="as_orc_female_child"[^>]*>', ""), "13 of the human's 14"),
    Case("family-role-missing", both(townsman, sub(SETS, '<action_set id="as_orc_female_child"[^>]*>', "")), "child",
         "warning"),
    Case("family-skeleton-mixed", both(own_skeleton, sub(SETS, 'base_set="as_orc_map"', 'base_set="as_human_map"')),
         "1 of its 14"),
    Case("family-prefix-mismatch", sub(MONSTERS, '"as_orc_warrior"', '"as_orc_villager"'), "previews ask"),
    Case("role-set-behind-native", sub(SETS, '<action type="act_sit_1"[^>]*>', ""), "5 of the sets"),
    Case("role-set-behind-native", sub(SETS, '(facegen" base_set="as_orc_warrior">).*?/>', r"\1"), "facegen lacks 1",
         "warning"),
    Case("set-behind-native", sub(SETS, '<action type="act_(dive|cheer)[^>]*>', "", 0), "lacks 2 actions"),
    Case("melee-unbound", sub(SETS, '<action type="act_blocked_thrust_1h"[^>]*>', ""), "act_blocked_thrust_1h"),
    Case("set-behind-native", sub(SETS, '<action type="act_(dive|blocked_thrust)[^>]*>', "", 0), "1 of them is for"),
    Case("action-undeclared", sub(SETS, WARRIOR, r'\g<0><action type="act_cheer_l" animation="cheer_1"/>'),
         'Did you mean "act_cheer_1"'),
    Case("action-duplicate", sub(SETS, '<action type="act_cheer_1"[^>]*>', r"\g<0>\g<0>"), "act_cheer_1 twice",
         "remark"),
    Case("action-duplicate", sub(SETS, WARRIOR, r'\g<0><action type="act_cheer_1" animation="fall_back"/>'), "twice"),
    Case("clip-missing", sub(SETS, '"villager_walk_forward_unarmed"', '""'), "to no clip"),
    Case("clip-name-long", sub(SETS, '"cheer_1"', f'"{LONG_NAME}"'), "64 characters"),
    Case("alternative-group-dropped", sub(SETS, '"idle_unarmed_1" alt[^/]*', '"cheer_1"'), "idle_unarmed"),

    Case("troop-race-unknown", both(sub(TROOPS, 'race="orc"', 'race="Orc"'), sub(TROOPS, "<NPCCharacter .*ter>",
         lambda found: found[0] + found[0].replace("orc_grunt", "orc_2"))), "1 character after it"),
    Case("troop-race-misspelt", sub(TROOPS, 'race="orc"', 'Race="orc"'), "Race"),
    Case("troop-value-throws", sub(TROOPS, 'level="6"', 'level="6.5"'), 'level="6.5"'),
    Case("troop-value-throws", sub(TROOPS, '"Soldier"', '"soldier"'), 'Did you mean "Soldier"'),
    Case("troop-value-throws", sub(TROOPS, "Culture.empire", "empire"), 'Write "Culture.empire"'),
    Case("troop-value-throws", sub(TROOPS, "</face>", "<hair_tags><!-- a --></hair_tags></face>"), "comment"),
    Case("troop-value-throws", sub(TROOPS, "</?EquipmentRoster>", "", 0), "no roster"),
    Case("troop-duplicate", sub(TROOPS, "<NPCCharacter .*</NPCCharacter>", r"\g<0>\g<0>"), "twice"),
    Case("troop-no-equipment", sub(TROOPS, "<EquipmentRoster>", '<EquipmentRoster civilian="true">'), "battle"),
    Case("troop-culture-unknown", sub(TROOPS, "Culture.empire", "Culture.empyre"), 'Did you mean "empire"'),
    Case("troop-not-in-custom-battle", townsman, "is not a soldier"),
    Case("race-unused", sub(TROOPS, ' race="orc"', ""), "No character"),
    Case("troop-face-missing", sub(TROOPS, "<face>.*</face>", ""), "small child"),
    Case("troop-face-unknown", sub(TROOPS, "orc_face", "orc_faces"), 'Did you mean "orc_face"'),
    Case("body-property-throws", sub(FACES, f' key="{KEY}"', ""), "no key"),
    Case("body-key-invalid", sub(FACES, KEY, KEY[1:]), "127 characters", "error"),
    Case("body-property-empty", sub(FACES, 'age="20"', 'age="0"'), "no age"),
    Case("troop-equipment-set-unknown", wears_set("town_clothe"), 'Did you mean "town_clothes"'),
    Case("troop-upgrade-unknown", upgrades_to("orc_chief"), "party screen"),
    Case("troop-upgrade-loop", upgrades_to("orc_grunt"), "orc_grunt -> orc_grunt."),
    Case("troop-item-unknown", sub(TROOPS, "wool_tunic", "wool_tunik"), 'Did you mean "wool_tunic"'),
    Case("troop-item-unknown", both(add(ROSTERS, OUTFIT.format("orc_axe")), wears_set("orc_outfit")), '"orc_axe"'),
    Case("troop-item-unknown", both(sub(TROOPS, ' race="orc"', ""), sub(TROOPS, "wool_", "")), '"tunic"', "warning"),
    Case("troop-item-unknown", both(depends("Native", "SandBoxCore", "StoryMode", "Bannerlord.Harmony"),
         sub(TROOPS, "wool_", "orc_")), '"orc_tunic"'),
    Case("troop-skills-unknown", sub(TROOPS, 'level="6"', 'skill_template="SkillSet.orc_skills"'), '"orc_skills"'),
    Case("campaign-reference-unknown", party("orc_grunts"), 'Did you mean "orc_grunt"'),
    Case("file-unregistered", both(own_item, sub(MANIFEST, '<XmlNode>\\s*<XmlName id="Items".*?</XmlNode>', "")),
         'needs "orc_tunic"', "error"),
    Case("registered-file-missing", both(own_item, sub(MANIFEST, 'path="items"', 'path="gear/items"')),
         'Write path="items"', "error"),
    Case("game-type-gap", both(add(ROSTERS, OUTFIT.format("wool_tunic")), wears_set("orc_outfit"),
         sub(MANIFEST, '<XmlName id="EquipmentRosters"[^>]*>', campaign_only)), "later characters are lost"),
    Case("mbproj-xml-missing", lambda orc: orc.after.append(lambda folder: (folder / SKINS).unlink()), 'needs "orc"',
         "error"),
    Case("mbproj-xml-missing", sub(PROJECT, "ModuleData/action_sets", "ModuleData/anim/action_sets"),
         'Write name="ModuleData/action_sets.xml"', "error"),
    Case("mbproj-xml-missing", stylesheet_alone, "runs all the same", "remark"),
    Case("usage-set-incomplete", usage_set(""), "no strike rows"),
    Case("usage-set-incomplete", usage_set(USAGE_ROWS.replace("act_fall_back", "act_orc_fall")), '"act_orc_fall"'),
    Case("tattoo-none-missing", sub(SKINS, "<tattoo_material/>", '<tattoo_material name="a"/>', 0), "nameless"),
    Case("face-material-foreign", both(own_faces, sub(SKINS, 'face_meta_mesh="head_male', 'face_meta_mesh="orc', 0)),
         '"orc_face"'),
    Case("skin-missing", sub(SKINS, '<skin gender="1" name="woman".*?</skin>', ""), "crashes on a female face"),
    Case("body-key-invalid", both(hero, sub(FACES, KEY, KEY[1:])), "not the one that was made"),
    Case("troop-face-missing", both(hero, sub(TROOPS, "<face>.*</face>", "")), "blank face", "warning"),
    Case("set-base-missing", sub(SETS, "</action_sets>",
         '<action_set id="as_human_warrior" base_set="as_human_warrior"/></action_sets>'), "merged into", "remark"),
    Case("stray-element", sub(SETS, '(<action type="act_dive.*?)(</action_set>)', r"\2\1"), "outside any"),
    Case("armour-hides-race", sub(SKINS, '(legs_mesh|hands_mesh|face_meta_mesh)="[^"]*"', r'\1="box_a"', 0),
         "wool_tunic", also=("eyebrows-on-whole-body",)),
]
# fmt: on


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_a_known_fault_is_found(case, orc, audit):
    case.damage(orc)
    check(case, audit(orc), RULES[case.rule].severity)


def test_every_rule_on_xml_has_a_known_fault():
    need_packages_or_an_install = {
        "skin-mesh-missing",
        "module-id-duplicate",
        "id-in-two-modules",
        "melee-clip-unkeyed",
        "item-mesh-missing",
    }
    rules = {name for name, rule in RULES.items() if rule.group != "assets"} - GEAR_RULES
    assert rules - {case.rule for case in (*CASES, *CAMPAIGN_CASES, *ENGINE_CASES)} == need_packages_or_an_install


def test_the_sound_race_has_no_finding_and_nothing_unchecked(orc, audit):
    report = audit(orc)
    assert (report.findings, report.unchecked, report.races) == ((), (), ("orc",))


# fmt: off
ALLOWED = {
    "a root Monster on the human, with no sets": both(lambda orc: orc.files.pop(SETS),
        add(MONSTERS, "<Monsters>{}</Monsters>".format("".join(
                f'<Monster id="orc{end}" base_monster="human{end}"/>'
                for end in ("", "_child", "_settlement", "_settlement_slow", "_settlement_fast"))))),
    "no female set": sub(MONSTERS, ' female_action_set="[^"]*"', ""),
    "slow and fast on the root": sub(MONSTERS, 'base_monster="orc_settlement"', 'base_monster="orc"', 0),
    "a human base with its own skeleton": both(own_skeleton, sub(SETS, f"{WARRIOR}.*?</action_set>",
        '<action_set id="as_orc_warrior" base_set="as_human_warrior" skeleton="orc_skeleton"/>')),
    "a partial human set": sub(SETS, "</action_sets>", '<action_set id="as_human_warrior" skeleton="human_skeleton">'
        '<action type="act_sit_1" animation="cheer_1"/></action_set></action_sets>'),
    "no deform keys": sub(SKINS, "<deform_keys>.*?</deform_keys>", "<deform_keys/>", 0),
    "an inline face": sub(TROOPS, "<face_key_template[^>]*>", f'<BodyProperties age="30" key="{KEY}"/>'),
    "a commented binding": sub(SETS, WARRIOR, r'\g<0><!-- <action type="act_gone" animation="gone"/> -->'),
    "a flag turned off on purpose": sub(MONSTERS, '(orc_settlement".*?CanAttack=)"true"', r'\1"False"'),
    "paths as Windows takes them": both(sub(PROJECT, "ModuleData/skins", r"moduledata\\SKINS"),
                                        sub(MANIFEST, 'path="monsters"', 'path="Monsters"')),
    "a Kit stub, unlisted": both(add("ModuleData/stub.xml", "<skins><replace_this_with_actual_nodes/></skins>"),
        sub(PROJECT, "</base>", '<Module id="soln_skins" name="ModuleData/stub.xml"/></base>')),
    "sets, upgrades, items and parties that exist": both(wears_set("town_clothes"), upgrades_to("imperial_recruit"),
        own_item, party("orc_grunt")),
    "a character's outfits as an equipment set": wears_set("imperial_recruit"),
    "a whole usage set of its own": usage_set(USAGE_ROWS),
    "Native's head, painted anew": own_faces,
    "a hero's face with no age": both(hero, sub(FACES, 'age="20"', 'age="0"')),
    "a row with only a stylesheet": stylesheet_alone,
    "an override of Native": monster('<Monster id="human" hit_points="5"/>'),
    "no towns or children in multiplayer": both(multiplayer,
        sub(MONSTERS, '<Monster id="orc_.*</Monsters>', "</Monsters>"),
        sub(SKINS, '<skin [^>]*name="(kid|toddler).*?</skin>', "", 0),
        sub(SETS, '<action_set id="as_orc_(map|poses|female_map)[^>]*/>', "", 0)),
    "a face that Custom Battle lacks, on a troop that it never offers": both(townsman,
        sub(MANIFEST, '<XmlName id="BodyProperties"[^>]*>', campaign_only),
        sub(MANIFEST, '<GameType value="Campaign"/>',
        r'\g<0><GameType value="CampaignStoryMode"/>')),
    "a humanoid Monster that is no race": monster('<Monster id="orc_settlement_guard" base_monster="orc"/>'),
}
# fmt: on


@pytest.mark.parametrize("habit", ALLOWED)
def test_what_working_mods_do_is_not_flagged(habit, orc, audit):
    ALLOWED[habit](orc)
    assert audit(orc).findings == ()


def test_two_installed_modules_with_one_id(tmp_path):
    game = make_game(tmp_path)
    for name in ("Orcs", "Orcs - Copy"):
        make_module(game / "Modules" / name, id="Orcs")
    (finding,) = audit_modules("Orcs", game=game).findings
    assert finding.rule == "module-id-duplicate"
    assert "Orcs - Copy" in finding.message


def test_each_loop_of_upgrades_is_found_at_its_highest_troop(orc, audit):
    upgrades = {"a": "bd", "b": "c", "c": "a", "d": "e", "e": "d", "f": "ad"}
    troops = (
        f'<NPCCharacter id="{name}" level="{level}"><upgrade_targets>'
        + "".join(f'<upgrade_target id="NPCCharacter.{target}"/>' for target in targets)
        + "</upgrade_targets></NPCCharacter>"
        for level, (name, targets) in enumerate(upgrades.items())
    )
    orc.sub(TROOPS, "</NPCCharacters>", "\n".join([*troops, "</NPCCharacters>"]))
    loops = sorted(finding.message.partition(".")[0] for finding in audit(orc, ignore=["troop-face-missing"]).findings)
    assert loops == ["c upgrades to itself: c -> a -> b -> c", "e upgrades to itself: e -> d -> e"]


def test_lists_that_add_up_past_the_limit_name_their_modules(orc, game, tmp_path):
    orc.sub(SKINS, "<tattoo_material/>", "<tattoo_material/>" * 40)
    orc.write(tmp_path / "A")
    orc.depends += ("A",)
    (finding,) = audit_modules(orc.write(tmp_path / "B"), game=game, groups=["skins"]).findings
    assert (finding.rule, "from A and" in finding.message) == ("skin-list-long", True)


def test_two_unrelated_mods_that_define_one_race(orc, game, tmp_path):
    orc.sub(SKINS, "<tattoo_material/>", "<tattoo_material/>" * 40)
    folders = [orc.write(tmp_path / name) for name in ("A", "B")]
    assert [(f.rule, f.module) for f in audit_modules(folders, game=game).findings] == [("race-duplicate", "B")]


def test_a_stray_element_only_warns_before_keyed_merging(tmp_path):
    game = make_game(tmp_path, "v1.2.12")
    orc = Orc(game)
    orc.sub(SKINS, "</skins>", "<replace_this_with_actual_nodes/></skins>")
    (finding,) = audit_modules(orc.write(tmp_path / "Orcs"), game=game).findings
    assert (finding.rule, finding.severity) == ("stray-element", "warning")


def test_sets_that_may_be_in_an_absent_dependency_are_unchecked_and_not_written(orc, game, tmp_path):
    orc.depends += ("OrcAnimations",)
    orc.files.pop(SETS)
    fixed = fix_modules(orc.write(tmp_path / "Orcs"), game=game)
    assert (fixed.report.findings, fixed.changes) == ((), ())
    assert "family-core-missing" in {row.rule for row in fixed.report.unchecked if "OrcAnimations" in row.reason}


@pytest.mark.parametrize(("beside", "says"), [(True, '<DependedModule Id="Orcs"/>'), (False, "as a dependency")])
def test_troops_of_another_mods_races_are_one_finding(beside, says, orc, game, tmp_path):
    if beside:
        orc.write(tmp_path / "Orcs")
    files = {f"ModuleData/army/{n}.xml": orc.files[TROOPS].replace("orc_grunt", f"grunt_{n}") for n in range(10)}
    folder = make_module(tmp_path / "Army", files, depends=["Native", "SandBoxCore"])
    listed = '<Xmls><XmlNode><XmlName id="NPCCharacters" path="army"/></XmlNode></Xmls>'
    (folder / MANIFEST).write_text((folder / MANIFEST).read_text().replace("<Xmls/>", listed))
    (finding,) = audit_modules(folder, game=game).findings
    assert (finding.rule, len(finding.details)) == ("troop-race-unknown", 10)
    assert says in finding.fix


def test_a_file_too_large_to_read_is_unchecked(orc, audit, monkeypatch):
    orc.sub(TROOPS, "</NPCCharacters>", " " * 200_000 + "</NPCCharacters>")
    monkeypatch.setattr("race_xml.files.MOST_XML_BYTES", 200_000)
    report = audit(orc)
    assert report.findings == ()
    assert any("too large to check" in row.reason for row in report.unchecked if row.rule == "xml-malformed")


def test_a_mod_whose_skins_and_items_are_an_undeclared_mods_gets_one_finding(orc, audit):
    orc.files.pop(SKINS)
    orc.sub(TROOPS, "wool_tunic", "armoury_tunic")
    report = audit(orc)
    assert [finding.rule for finding in report.findings] == ["troop-race-unknown"]
    assert "troop-item-unknown" in {row.rule for row in report.unchecked}
