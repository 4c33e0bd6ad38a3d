import difflib
import shutil

import pytest

from racekit.api.audit import audit_modules, fix_modules
from tests.support.real_data import DATA, GAME, needs_data

pytestmark = needs_data
MODS = DATA / "mods"
ALLIANCE_RACES = {"ent", "troll", "olog", "olog2", "dwarf", "elf", "orc", "uruk", "uruk2"}


def copy(source, target):
    return shutil.copytree(source, target, copy_function=shutil.copyfile)


def by_subject(report, rule):
    return {finding.subject: finding for finding in report.findings if finding.rule == rule}


def sizes(report, rule):
    return {subject: len(finding.details) for subject, finding in by_subject(report, rule).items()}


def test_the_unmodified_game_has_no_finding():
    assert audit_modules(["Native", "SandBoxCore", "Sandbox"], game=GAME).findings == ()


def test_alliance():
    report = audit_modules(MODS / "Alliance", game=GAME)
    files, sets = ("action_sets_ent.xml", "action_sets_troll.xml"), ("as_ent_warrior", "as_troll_warrior")
    assert sizes(report, "stray-element") == dict.fromkeys(files, 14)
    assert sizes(report, "set-behind-native") == dict.fromkeys(sets, 406)
    assert sizes(report, "melee-unbound") == dict.fromkeys(sets, 112)
    assert sizes(report, "action-undeclared") == dict.fromkeys(files, 20)
    assert sizes(report, "family-skeleton-mixed") == {"ent": 84, "troll": 84}
    assert sizes(report, "family-role-missing") == {"ent": 3, "troll": 3}
    core = by_subject(report, "family-core-missing")
    assert core.keys() == ALLIANCE_RACES - {"ent", "troll"}
    assert {race for race in core if core[race].severity == "error"} == {"olog", "olog2"}
    assert by_subject(report, "monster-variant-missing").keys() == ALLIANCE_RACES
    assert by_subject(report, "female-set-skeleton").keys() == {"ent", "troll", "olog", "olog2"}
    assert sizes(report, "skin-missing") == dict.fromkeys(("ent", "orc", "troll", "olog", "olog2"), 9)
    assert not any("as_human_warrior" in finding.subject for finding in report.findings)


def test_alliance_is_not_behind_the_game_that_it_was_made_for(tmp_path):
    native = copy(DATA / "game/v1.2.x", tmp_path / "game") / "Modules/Native"
    native.chmod(0o755)
    manifest = (GAME / "Modules/Native/SubModule.xml").read_bytes()
    (native / "SubModule.xml").write_bytes(manifest.replace(b"v1.3.4", b"v1.2.12"))
    report = audit_modules(MODS / "Alliance", game=tmp_path / "game", groups=["action-sets", "modules"])
    assert not by_subject(report, "set-behind-native")
    assert "action_sets_troll.xml" not in by_subject(report, "action-undeclared")
    assert {finding.severity for finding in by_subject(report, "stray-element").values()} == {"warning"}


def test_mending_alliance_only_adds_lines_and_removes_the_strays(tmp_path):
    folder = copy(MODS / "Alliance", tmp_path / "Alliance")
    for path in (folder, *folder.rglob("*/")):
        path.chmod(0o755)
    fixed = fix_modules(folder, game=GAME)
    mended = {"set-behind-native", "melee-unbound", "stray-element", "monster-variant-missing", "family-core-missing"}
    assert mended.isdisjoint(finding.rule for finding in fixed.report.findings)
    lost = []
    for change in fixed.changes:
        old, new = (path.read_bytes().splitlines(keepends=True) for path in (change.backup, change.path))
        lost += [line for line in difflib.diff_bytes(difflib.unified_diff, old, new, n=0) if line[:2] == b"-\t"]
        assert sum(line[:1] == "-" for line in change.diff.split("\n")[2:]) in (0, 14)
    assert len(lost) == 28
    assert all(b'<action type="act_conversation_' in line for line in lost)


def test_bre():
    report = audit_modules(MODS / "BRE_RP", game=GAME)
    races = {"troll", "chaos_marauder", "chaos_warrior"}
    family = {(finding.rule, finding.subject) for finding in report.findings if finding.rule.startswith("family")}
    assert family == {("family-core-missing", "troll"), ("family-prefix-mismatch", "troll")}
    assert by_subject(report, "female-set-skeleton").keys() == {"troll"}
    assert by_subject(report, "monster-variant-missing").keys() == by_subject(report, "skin-missing").keys() == races
    assert by_subject(report, "deform-keys-differ").keys() == {"chaos_warrior/chaos_warrior_man"}
    assert not by_subject(report, "set-behind-native")


def test_taom_with_its_action_sets_registered(tmp_path):
    folder = copy(MODS / "TAOM", tmp_path / "TAOM")
    project = folder / "ModuleData/project.mbproj"
    row = b'<file id="soln_action_sets" name="ModuleData/Races/action_sets.xml"/></base>'
    project.write_bytes(project.read_bytes().replace(b"</base>", row))
    report = audit_modules(folder, game=GAME)
    variants = by_subject(report, "monster-variant-missing")
    assert (len(report.races), variants.keys()) == (12, {"berserker", "hill_troll"})
    assert variants["berserker"].fix == 'Rename "beserker_child" to "berserker_child".'
    assert variants["hill_troll"].fix.count('" to "hill_troll_') == 4
    assert by_subject(report, "family-core-missing").keys() == {"elf"}
    assert list(sizes(report, "family-role-missing").values()) == [3] * 11
    behind = by_subject(report, "role-set-behind-native")
    for race in ("dwarf", "uruk", "cave_troll"):
        assert [len(behind[f"as_{race}_{role}"].details) for role in ("facegen", "female_facegen")] == [11, 18]
        assert "78 of the 85" in behind[race].message
        assert any(detail.startswith(f"as_{race}_villager lacks 29") for detail in behind[race].details)
    assert by_subject(report, "family-prefix-mismatch").keys() == {"uruk_hai"}
    assert by_subject(report, "monster-human-measures").keys() == {"dwarf"}
    assert by_subject(report, "troop-duplicate").keys() == {"iron_hills_arbalest"}
    assert not by_subject(report, "set-behind-native")


@pytest.mark.parametrize("game", [GAME, None])
def test_the_stubs_of_a_new_kit_module_are_left_alone(game):
    assert {finding.rule for finding in audit_modules(MODS / "Hyrule", game=game).findings} == {
        "registered-file-missing"
    }
