"""The rules on voices, sounds, weapons and translations."""

from dataclasses import replace

import pytest

from audit.catalogue import RULES
from tests.support.audit_cases import Case, check
from tests.support.audited import PROJECT, SKINS, TROOPS
from tests.support.weapons import sound

VOICES, SOUNDS, ITEMS = (f"ModuleData/{name}.xml" for name in ("voice_definitions", "module_sounds", "items"))
LISTING, STRINGS, GRUNT = (
    "ModuleData/Languages/DE/language_data.xml",
    "ModuleData/Languages/DE/a.xml",
    "ModuleSounds/g.wav",
)
FILES = {
    VOICES: """<voice_definitions><voice_type_declarations><voice_type name="Grunt"/></voice_type_declarations>
        <voice_definition name="orc" min_pitch_multiplier="0.8" max_pitch_multiplier="0.9">
        <voice type="Grunt" path="orc/grunt"/></voice_definition></voice_definitions>""",
    SOUNDS: """<base type="module_sound"><module_sounds>
        <module_sound name="orc/grunt" sound_category="mission_voice" path="g.wav"/></module_sounds></base>""",
    "ModuleData/item_usage_sets.xml": '<item_usage_sets><item_usage_set id="orc_swing"/></item_usage_sets>',
    ITEMS: """<Items><Item id="club" name="Club" Type="OneHandedWeapon"><ItemComponent>
        <Weapon item_usage="orc_swing" weapon_length="90" swing_damage_type="Blunt"/></ItemComponent></Item></Items>""",
    LISTING: '<LanguageData id="Deutsch"><LanguageFile xml_path="DE/a.xml"/></LanguageData>',
    STRINGS: '<?xml version="1.0" encoding="utf-8"?>\n<base><strings/></base>',
    GRUNT: sound(),
}


def edit(path, old, new):
    return lambda orc: orc.sub(path, old, new)


def put(path, data):
    return lambda orc: orc.files.update({path: data})


CASES = [
    Case("sound-file-missing", lambda orc: orc.files.pop(GRUNT), 'has no "g.wav"'),
    Case("sound-file-unplayable", put(GRUNT, b"ID3"), "damaged"),
    Case("sound-file-unplayable", put(GRUNT, sound(5)), "lasts 5.0 s"),
    Case("sound-category-unknown", edit(SOUNDS, "mission_voice", "mission_vioce"), 'Did you mean "mission_voice"'),
    Case("voice-sound-unknown", edit(VOICES, "orc/grunt", "g.wav"), "no listed sound"),
    Case("voice-type-unknown", edit(VOICES, 'type="Grunt"', 'type="grunt"'), 'Did you mean "Grunt"'),
    Case("voice-pitch-invalid", edit(VOICES, "0.8", "0,8"), "from 0,8 to 0.9"),
    Case("voice-pitch-invalid", edit(VOICES, "0.8", "1.2"), "from 1.2 to 0.9"),
    Case("weapon-value-throws", edit(ITEMS, '"90"', '"0.9"'), "whole number"),
    Case("weapon-value-throws", edit(ITEMS, "Blunt", "Crush"), "Pierce"),
    Case("weapon-usage-unknown", edit(ITEMS, "orc_swing", "orc_swng"), 'Did you mean "orc_swing"'),
    Case("language-file-unread", lambda orc: orc.files.pop(STRINGS), 'has no "DE/a.xml"'),
    Case("language-file-unread", edit(STRINGS, "<base>", "<!-- x --><base>"), "declaration"),
    Case("name-key-reused", edit(TROOPS, '"Grunt"', '"{=key26}Grunt"'), "Imperial Legionary"),
]
WITH_PACKAGES = Case("weapon-body-missing", edit(ITEMS, "Type=", 'body_name="bo_club" Type='), "bo_club")
OURS = {case.rule for case in (*CASES, WITH_PACKAGES)}


@pytest.fixture
def geared(orc):
    orc.files |= FILES
    orc.sub(SKINS, '"voice_0"', '"orc"')
    orc.sub(PROJECT, "</base>", f'<file id="soln_module_sound" name="{SOUNDS}" type="module_sound"/></base>')
    return orc


def ours(report):
    return replace(report, findings=tuple(finding for finding in report.findings if finding.rule in OURS))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_a_known_fault_is_found(case, geared, audit):
    case.damage(geared)
    check(case, ours(audit(geared)), RULES[case.rule].severity)


def test_a_body_that_no_package_has_is_found(geared, audit, full_game):
    WITH_PACKAGES.damage(geared)
    check(WITH_PACKAGES, ours(audit(geared, game=full_game)), "error")


def test_sound_gear_has_no_finding(geared, audit):
    assert not ours(audit(geared)).findings
