import pytest

from audit.fixes import apply
from race_xml.files import read_xml
from racekit.api.audit import audit_modules, fix_modules
from racekit_common.errors import RacekitError
from tests.support.audited import MANIFEST, MONSTERS, PROJECT, SETS, SKINS
from tests.support.races import snapshot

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
    "strays": [(SETS, "</action_sets>", '<action type="act_sit_1"/>\n<replace_this_with_actual_nodes/></action_sets>')],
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


def test_a_failed_write_leaves_every_file_as_it_was(orc, game, tmp_path, monkeypatch):
    folder = damaged(orc, tmp_path, "actions", "variants")
    before, write_file = snapshot(folder), apply.write_file

    def refuse_monsters(path, content):
        if path.name == "monsters.xml":
            raise RacekitError("It is open elsewhere.", "Close it.")
        write_file(path, content)

    monkeypatch.setattr(apply, "write_file", refuse_monsters)
    with pytest.raises(RacekitError, match="open elsewhere"):
        fix_modules(folder, game=game)
    assert snapshot(folder) == before
