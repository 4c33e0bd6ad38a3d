import os
import random
import re

import pytest

from race_xml.files import read_xml
from racekit.api.audit import audit_modules, fix_modules
from racekit_common.errors import RacekitError
from tests.support.audited import MANIFEST, MONSTERS, PROJECT, SETS, SKINS, TROOPS, Orc
from tests.support.game import make_module
from tests.support.races import snapshot
from tests.support.system import link

VARIANT = '<Monster id="orc_(child|settlement_[a-z]*)"[^>]*>|<Monster id="orc_settlement".*?</Monster>'
OWN_SKELETON = [(SETS, "human_skeleton", "orc_skeleton"), (SKINS, "human_skeleton", "orc_skeleton")]
DAMAGE = {
    "actions": [(SETS, '<action type="act_(dive|blocked)[^>]*>', "")],
    "sets": [*OWN_SKELETON, (SETS, '<action_set id="as_orc_female_(child|map\\w*)"[^>]*>', "")],
    "variants": [(MONSTERS, VARIANT, "")],
    "a wrong stem": [(MONSTERS, '"orc_settlement', '"goblin_settlement')],
    "a slip and a gap": [
        (MONSTERS, '"orc_settlement"', '"orc_setlement"'),
        (MONSTERS, '<Monster id="orc_child"[^>]*>', ""),
    ],
    "a placeholder": [(SETS, "</action_sets>", "<replace_this_with_actual_nodes/></action_sets>")],
    "a set closed too early": [(SETS, '(<action type="act_cheer_1".*?)(</action_set>)', r"\2\1")],
    "a set closed at once": [(SETS, '(id="as_orc_facegen"[^>]*)>(.*?)</action_set>', r"\1/>\2")],
    "role bindings": [(SETS, '<action type="act_sit_1"[^>]*>', "")],
    "a wrong folder": [(PROJECT, "ModuleData/action_sets", "ModuleData/anim/action_sets")],
    "Kit rows": [(PROJECT, "<file ", "<Module ")],
    "a made-up id": [(PROJECT, "soln_skins", "soln_orc_skins")],
    "another kind's id": [(PROJECT, "soln_action_sets", "soln_skins")],
    "an extension in a path": [(MANIFEST, 'path="monsters"', 'path="ModuleData/monsters.xml"')],
    "no rows": [(PROJECT, "<file [^>]*>", "")],
    "the wrong list": [
        (MANIFEST, '<XmlNode>\\s*<XmlName id="Monsters"[^>]*>\\s*</XmlNode>', ""),
        (PROJECT, "</base>", '<file id="soln_monsters" name="ModuleData/monsters.xml"/></base>'),
    ],
}


def damaged(orc, folder, *names):
    for name in names:
        for edit in DAMAGE[name]:
            orc.sub(*edit, count=0)
    return orc.write(folder / "Orcs")


@pytest.mark.parametrize("names", [*([name] for name in DAMAGE), ["actions", "sets", "variants", "Kit rows"]], ids=str)
def test_a_mend_leaves_a_sound_race_and_settles(names, orc, game, tmp_path):
    folder = damaged(orc, tmp_path, *names)
    before = snapshot(folder)
    fixed = fix_modules(folder, game=game)
    assert fixed.mended
    assert fixed.report.findings == audit_modules(folder, game=game).findings == ()
    for change in fixed.changes:
        assert not change.backup.is_relative_to(folder)
        assert change.backup.read_bytes() == before[change.path.relative_to(folder).as_posix()]
    after = snapshot(folder)
    assert fix_modules(folder, game=game).changes == ()
    assert snapshot(folder) == after


def test_a_race_with_no_sets_gets_a_file_and_a_project(orc, game, tmp_path):
    orc.files.pop(SETS)
    orc.sub(MONSTERS, "as_orc", "as_human", 0)
    folder = orc.write(tmp_path / "Orcs")
    fixed = fix_modules(folder, game=game)
    assert fixed.report.findings == ()
    assert [(change.path.name, bool(change.backup)) for change in fixed.changes] == [
        ("action_sets.xml", False),
        ("project.mbproj", True),
    ]


def test_new_variants_keep_the_races_proportions(orc, game, tmp_path):
    orc.sub(MONSTERS, 'hit_points="100"', 'hit_points="300"')
    orc.sub(MONSTERS, 'CanRide="true"', 'CanRide="false"')
    folder = damaged(orc, tmp_path, "variants")
    fix_modules(folder, game=game)
    monsters = {monster.get("id"): monster for monster in read_xml(folder / MONSTERS).root}
    assert monsters["orc_child"].get("action_set") == "as_orc_child"
    assert monsters["orc_settlement"].get("hit_points") == "120"
    assert {"CanRide", "CanKick"}.isdisjoint(monsters["orc_settlement"].find("Flags").attrib)


def test_a_dry_run_shows_the_same_diff_and_writes_nothing(orc, game, tmp_path, run):
    folder = damaged(orc, tmp_path, "actions", "a wrong stem")
    before = snapshot(folder)
    shown = run("audit", folder, "--game", game, "--dry-run")
    assert snapshot(folder) == before
    assert shown.exit_code == 1
    fixed = fix_modules(folder, game=game)
    assert len(fixed.changes) == 2
    assert all(change.diff in shown.output for change in fixed.changes)


def test_groups_and_ignored_rules_limit_the_mends(orc, game, tmp_path):
    folder = damaged(orc, tmp_path, "actions", "variants")
    assert fix_modules(folder, game=game, groups=["monsters"], ignore=["monster-variant-missing"]).changes == ()
    assert [change.path.name for change in fix_modules(folder, game=game, groups=["monsters"]).changes] == [
        "monsters.xml"
    ]


def test_nothing_is_added_on_the_word_of_a_broken_file(orc, game, tmp_path):
    orc.sub(SETS, "</action_sets>", "")
    orc.sub(MONSTERS, "</Monsters>", "")
    assert fix_modules(orc.write(tmp_path / "Orcs"), game=game).changes == ()


def test_a_full_disk_leaves_every_file_as_it_was(orc, game, tmp_path, monkeypatch):
    folder = damaged(orc, tmp_path, "actions", "variants")
    before, calls = snapshot(folder), []

    def fill_up(descriptor):
        calls.append(descriptor)
        if calls[1:]:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(RacekitError):
        fix_modules(folder, game=game)
    assert snapshot(folder) == before


def test_nothing_is_written_through_a_link_out_of_the_module(orc, game, tmp_path):
    folder = damaged(orc, tmp_path, "actions", "variants")
    link(folder / f"{MONSTERS}.bak", tmp_path / "nowhere")
    outside = (folder / SETS).rename(tmp_path / "sets.xml")
    link(folder / SETS, outside)
    before = outside.read_bytes()
    fixed = fix_modules(folder, game=game)
    assert [change.path.name for change in fixed.changes] == ["monsters.xml"]
    assert (outside.read_bytes(), (tmp_path / "nowhere").exists()) == (before, False)
    assert "outside the module" in fixed.declined[0].reason


def test_an_old_copy_of_natives_sets_is_left_alone(game, tmp_path):
    old = (game / "Modules/Native" / SETS).read_text().replace('animation="cheer_1"', 'animation="fall_back"')
    project = f'<base><Module id="soln_action_sets" name="{SETS}"/></base>'
    fixed = fix_modules(make_module(tmp_path / "Map", {SETS: old, PROJECT: project}), game=game)
    assert (fixed.changes, fixed.report.findings) == ((), ())


def test_a_fix_that_would_rebind_the_humans_is_dropped_and_the_others_are_made(orc, game, tmp_path, run):
    rebinding = '<action_set id="as_human_warrior"><action type="act_cheer_1" animation="fall_back"/></action_set>'
    orc.sub(SETS, "</action_sets>", f"{rebinding}</action_sets>")
    folder = damaged(orc, tmp_path, "a wrong folder", "a wrong stem")
    output = run("audit", folder, "--game", game, "--fix").output
    assert "It would change the game's own set as_human_warrior." in output
    assert [finding.rule for finding in audit_modules(folder, game=game).findings] == ["mbproj-xml-missing"]


def test_a_fix_that_would_add_a_finding_is_dropped(orc, game, tmp_path):
    orc.sub(TROOPS, 'level="6"', 'level="six"')
    orc.sub(MANIFEST, 'path="troops"', 'path="troops.xml"')
    fixed = fix_modules(orc.write(tmp_path / "Orcs"), game=game)
    assert (fixed.changes, fixed.mended) == ((), ())
    assert "troop-value-throws" in fixed.declined[0].reason


# Faults that --fix must not touch, and an author's own bindings, which it must keep.
BYSTANDERS = [
    (SETS, 'animation="(cheer_1|fall_left)"', 'animation="fall_back"'),
    (SETS, "</action_sets>", '<action type="act_cheer_1" animation="fall_front"/></action_sets>'),
    (SETS, "</action_sets>", '<action type="act_roar" animation="cheer_1"/></action_sets>'),
    (SETS, 'base_set="as_orc_villager"', 'base_set="as_orc_vilager"'),
    (MONSTERS, 'weight="80"', 'weight="80.5"'),
    (TROOPS, "wool_tunic", "no_tunic"),
    (SKINS, '<skin gender="1" name="woman".*?</skin>', ""),
]


def bindings(folder):
    return set(re.findall('<action type="[^"]*" animation="[^"]*"', (folder / SETS).read_text()))


def faults(report):
    return {(finding.rule, finding.subject, finding.severity) for finding in report.findings}


@pytest.mark.parametrize("seed", range(25))
def test_whatever_is_wrong_fixing_adds_no_finding_loses_no_binding_and_settles(seed, game, tmp_path):
    chance = random.Random(seed)
    edits = [edit for name in chance.sample(sorted(DAMAGE), 3) for edit in DAMAGE[name]]
    folder = Orc(game).write(tmp_path / "Orcs")
    for path, old, new in (*edits, *chance.sample(BYSTANDERS, chance.randrange(3))):
        (folder / path).write_text(re.sub(old, new, (folder / path).read_text(), flags=re.DOTALL))
    before, bound = audit_modules(folder, game=game), bindings(folder)
    fixed = fix_modules(folder, game=game)
    assert before.findings
    assert faults(fixed.report) <= faults(before)
    assert bindings(folder) >= bound
    assert fix_modules(folder, game=game).changes == ()
