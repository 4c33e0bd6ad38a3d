import re
import shutil

import pytest

from racekit.api.audit import audit_modules, fix_modules
from tests.support.real_data import DATA, GAME, needs_data

pytestmark = needs_data
MODS = DATA / "mods"


def copy(source, target):
    return shutil.copytree(source, target, copy_function=shutil.copyfile)


def by_subject(report, rule):
    return {finding.subject: finding for finding in report.findings if finding.rule == rule}


def sizes(report, rule):
    return {subject: len(finding.details) for subject, finding in by_subject(report, rule).items()}


def test_the_unmodified_game_has_no_finding():
    assert audit_modules(["Native", "SandBoxCore", "Sandbox"], game=GAME).findings == ()


def graded(report):
    return sorted((finding.severity, finding.rule, finding.subject) for finding in report.findings)


def test_alliance_hears_of_its_battles_and_nothing_of_towns():
    report = audit_modules(MODS / "Alliance", game=GAME)
    assert sizes(report, "set-behind-native") == {"as_ent_warrior": 406}
    assert graded(report) == [
        ("error", "set-behind-native", "as_ent_warrior"),
        ("error", "stray-element", "action_sets_ent.xml"),
        ("note", "monster-incomplete", "dwarf"),
        ("warning", "family-core-missing", "olog"),
        ("warning", "registered-file-missing", "Characters/Native"),
        ("warning", "skin-missing", "ent"),
        ("warning", "tattoo-none-missing", "ent/man"),
    ]


def test_alliance_is_not_behind_the_game_that_it_was_made_for(tmp_path):
    native = copy(DATA / "game/v1.2.x", tmp_path / "game") / "Modules/Native"
    native.chmod(0o755)
    manifest = (GAME / "Modules/Native/SubModule.xml").read_bytes()
    (native / "SubModule.xml").write_bytes(manifest.replace(b"v1.3.4", b"v1.2.12"))
    report = audit_modules(MODS / "Alliance", game=tmp_path / "game", groups=["action-sets", "modules"])
    assert not by_subject(report, "set-behind-native")
    assert "as_troll" not in str(by_subject(report, "action-undeclared"))
    assert {finding.severity for finding in by_subject(report, "stray-element").values()} == {"warning"}


def test_fixing_alliance_loses_no_binding(tmp_path):
    folder = copy(MODS / "Alliance", tmp_path / "Alliance")
    for path in (folder, *folder.rglob("*/")):
        path.chmod(0o755)
    fixed = fix_modules(folder, game=GAME)
    assert (fixed.report.errors, fixed.declined) == ((), ())
    for change in fixed.changes:
        old, new = (set(re.findall(rb"<action [^>]*>", path.read_bytes())) for path in (change.backup, change.path))
        assert old <= new


def test_bre():
    report = audit_modules(MODS / "BRE_RP", game=GAME)
    assert not report.errors
    assert not by_subject(report, "set-behind-native")


def test_taom_with_its_action_sets_registered(tmp_path):
    folder = copy(MODS / "TAOM", tmp_path / "TAOM")
    project = folder / "ModuleData/project.mbproj"
    row = b'<file id="soln_action_sets" name="ModuleData/Races/action_sets.xml"/></base>'
    project.write_bytes(project.read_bytes().replace(b"</base>", row))
    manifest = folder / "SubModule.xml"
    manifest.write_bytes(re.sub(rb"<[^<>]*LOTRLOME_Armory[^<>]*>", b"", manifest.read_bytes()))
    report = audit_modules(folder, game=GAME)
    variants = by_subject(report, "monster-variant-missing")
    assert (len(report.races), variants.keys()) == (12, {"berserker", "hill_troll"})
    assert variants["berserker"].fix == 'Rename "beserker_child" to "berserker_child".'
    assert variants["hill_troll"].fix.count('" to "hill_troll_') == 4
    assert by_subject(report, "family-core-missing").keys() == {"elf"}
    assert list(sizes(report, "family-role-missing").values()) == [11]
    assert any("78 of the sets" in finding.message for finding in by_subject(report, "role-set-behind-native").values())
    assert by_subject(report, "family-prefix-mismatch").keys() == {"uruk_hai"}
    assert by_subject(report, "monster-human-measures").keys() == {"dwarf"}
    assert by_subject(report, "troop-duplicate").keys() == {"iron_hills_arbalest"}
    assert not by_subject(report, "set-behind-native")


@pytest.mark.parametrize("game", [GAME, None])
def test_the_stubs_of_a_new_kit_module_are_left_alone(game):
    assert {finding.rule for finding in audit_modules(MODS / "Hyrule", game=game).findings} <= {
        "registered-file-missing"
    }
