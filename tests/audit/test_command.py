import json
import subprocess
import sys
from pathlib import Path

import pytest

from audit import module_choice
from audit.catalogue import RULES
from audit.manual import rules_page
from race_xml.game import open_game
from racekit.api import audit
from racekit.api.audit import audit_modules
from tests.support.audited import MONSTERS, SETS, SKINS, TROOPS, Orc
from tests.support.game import make_game, make_module

NO_CHILD = (MONSTERS, '"orc_child"', '"ork_child"')
NO_DIVE = (SETS, '<action type="act_dive[^>]*>', "")


@pytest.fixture
def faulty(orc, tmp_path):
    orc.sub(*NO_CHILD)
    orc.sub(*NO_DIVE)
    return orc.write(tmp_path / "Orcs")


def rules(result):
    return [finding["rule"] for finding in json.loads(result.output)["findings"]]


def test_a_finding_says_where_what_when_and_how(faulty, game, run):
    result = run("audit", faulty, "--game", game)
    line = next(n for n, text in enumerate((faulty / MONSTERS).read_text().split("\n"), 1) if "ork_child" in text)
    assert result.exit_code == 1
    assert (
        f"ModuleData/monsters.xml:{line}  warning  monster-variant-missing  [--fix]\n"
        '  Race orc has no Monster "orc_child". Battles work; its children break in towns and villages.\n'
        '  Rename "ork_child" to "orc_child".\n'
    ) in result.output
    assert "Orcs (1 race), against Bannerlord v1.3.4: 1 error, 1 warning." in result.output


def test_json_has_the_promised_keys(faulty, game, run):
    report = json.loads(run("audit", faulty, "--game", game, "--json").output)
    assert report["unchecked"] == []
    assert {"rule", "severity", "subject", "message", "fix", "file", "line"} <= report["findings"][0].keys()
    assert report["findings"][0]["details"] == ["act_dive_idle_unarmed"]


def test_only_verbose_lists_every_name(orc, game, run, tmp_path):
    orc.sub(SETS, '<action type="act_(dive|fall)[^>]*>', "", 0)
    folder = orc.write(tmp_path / "Orcs")
    assert "act_fall_left" not in run("audit", folder, "--game", game).output
    assert "act_fall_left" in run("audit", folder, "--game", game, "--verbose").output


def test_only_verbose_shows_what_needs_no_action(orc, game, run, tmp_path):
    orc.sub(MONSTERS, "</Monsters>", '<Monster id="human" hit_points="5"/></Monsters>')
    folder = orc.write(tmp_path / "Orcs")
    assert "overrides-native" not in run("audit", folder, "--game", game).output
    assert "remark  overrides-native" in run("audit", folder, "--game", game, "--verbose").output


def test_groups_and_ignoring(faulty, game, run):
    common = faulty, "--game", game, "--json"
    monsters = run("audit", "monsters", *common)
    assert (rules(monsters), monsters.exit_code) == (["monster-variant-missing"], 0)
    assert rules(run("audit", "skins", "action-sets", *common)) == ["set-behind-native"]
    assert rules(run("audit", *common, "--ignore", "set-behind-native,monster-variant-missing")) == []


def test_a_malformed_file_is_a_finding_and_the_rest_is_audited(orc, audit):
    orc.sub(*NO_DIVE)
    orc.sub(TROOPS, "<face>", "<face")
    report = audit(orc)
    assert [(f.rule, f.line) for f in report.errors] == [("xml-malformed", 3), ("set-behind-native", 2)]
    assert "troop-race-unknown" in {row.rule for row in report.unchecked}
    assert [finding.rule for finding in audit(orc, groups=["troops"]).findings] == ["xml-malformed"]
    assert audit(orc, groups=["skins"]).findings == ()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them_give_the_same_findings(encoding, faulty, game):
    expected = audit_modules(faulty, game=game)
    for path in faulty.rglob("*.*"):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert audit_modules(faulty, game=game) == expected


def test_with_no_game_the_module_alone_is_checked(faulty):
    report = audit_modules(faulty)
    assert [finding.rule for finding in report.findings] == ["monster-variant-missing"]
    assert {"set-behind-native", "family-core-missing", "troop-culture-unknown"} <= {u.rule for u in report.unchecked}


def test_what_an_absent_dependency_may_supply_is_unchecked(orc, audit):
    orc.depends += ("Armoury",)
    orc.files.pop(SKINS)
    orc.sub(*NO_CHILD)
    report = audit(orc)
    assert [finding.rule for finding in report.findings] == ["monster-variant-missing"]
    assert {"troop-race-unknown", "skin-value-invalid"} <= {u.rule for u in report.unchecked if "Armoury" in u.reason}


def test_a_stylesheet_reads_no_file(orc, audit, tmp_path):
    (tmp_path / "other.xml").write_text('<race id="from_the_other_file"/>')
    other = (tmp_path / "other.xml").as_uri()
    orc.files["ModuleData/skins.xslt"] = f"""<skins xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        <xsl:copy-of select="/skins/*"/><xsl:copy-of select="document('{other}')"/></skins>"""
    report = audit(orc)
    assert [(finding.rule, finding.line) for finding in report.findings] == [("xslt-not-portable", 2)]
    assert report.races == ("orc",)


def test_with_no_module_named_it_is_the_one_here_else_all_installed(tmp_path, monkeypatch):
    game = make_game(tmp_path / "game")
    assert audit_modules(game=game).modules == ()
    orcs = Orc(game).write(game / "Modules/Orcs")
    make_module(game / "Modules/Banners", id="BannerMod")
    assert audit_modules(game=game).modules == ("BannerMod", "Orcs")
    assert audit_modules("bannermod", game=game).modules == ("BannerMod",)
    monkeypatch.chdir(orcs / "ModuleData")
    assert audit_modules(game=game).modules == ("Orcs",)


def test_a_module_inside_an_install_needs_no_game_named(tmp_path):
    game = make_game(tmp_path)
    assert audit_modules(Orc(game).write(game / "Modules/Orcs")).game == "v1.3.4"


def test_a_dependency_is_found_beside_the_module(orc, game, tmp_path):
    make_module(tmp_path / "armoury", {SKINS: orc.files.pop(SKINS)}, id="Armoury")
    orc.depends += ("Armoury",)
    report = audit_modules(orc.write(tmp_path / "Orcs"), game=game)
    assert (report.findings, report.unchecked, report.modules) == ((), (), ("Orcs",))


def test_the_launcher_decides_which_mods_meet_and_in_what_order(tmp_path, monkeypatch):
    game = make_game(tmp_path)
    for name in "ABC":
        Orc(game).write(game / "Modules" / name)
    monkeypatch.setattr(audit, "enabled_ids", lambda game: ["Native", "SandBoxCore", "C", "A", "Gone"])
    report = audit_modules(game=game)
    assert (sorted(report.modules), [(f.rule, f.module) for f in report.findings]) == (
        list("ABC"),
        [("race-duplicate", "A")],
    )
    assert audit_modules("B", game=game).warnings
    assert not audit_modules("B", game=game, with_enabled=False).warnings


def test_another_mods_faults_are_not_this_ones(tmp_path):
    game = make_game(tmp_path)
    make_module(
        game / "Modules/Other", {MONSTERS: '<Monsters><Monster id="a" weight="x"/></Monsters>'}, depends=["Gone"]
    )
    found = open_game(game)
    report = audit_modules(Orc(game).write(tmp_path / "Orcs"), game=found, beside=found.modules)
    assert (report.findings, report.unchecked) == ((), ())


def test_a_multiplayer_mod_does_not_load_with_campaign_mods(game, tmp_path):
    online = Orc(game)
    online.sub("SubModule.xml", "</Module>", '<ModuleCategory value="Multiplayer"/></Module>')
    modules = module_choice.named_modules([Orc(game).write(tmp_path / "A"), online.write(tmp_path / "B")], None)
    assert len(module_choice.scopes_together(open_game(game), modules, (), ())) == 2


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["audit"], "no module in this folder"),
        (["audit", "nowhere"], 'no folder "nowhere"'),
        (["audit", "."], "no SubModule.xml"),
        (["audit", "monster"], 'Did you mean "monsters"'),
        (["audit", ".", "--ignore", "skin-mising"], 'Did you mean "skin-missing"'),
        (["explain", "bone-ordre"], 'Did you mean "bone-order"'),
    ],
)
def test_bad_input_gets_one_message(words, says, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(*words)
    assert result.exit_code == 2
    assert says in result.output


def test_explain_takes_a_rule_a_log_line_or_nothing(run):
    assert RULES["bone-order"].effect in run("explain", "bone-order").output
    assert "clip-missing" in run("explain", "[12:00:01] Could not find animation: orc_walk").output
    assert json.loads(run("explain", "xml-malformed", "--json").output)["severity"] == "error"
    assert all(name in run("explain").output for name in list(RULES)[::40])


def test_an_audit_of_xml_loads_no_numpy(faulty, game):
    code = "import sys, racekit.api.audit as a; a.audit_modules(sys.argv[1], game=sys.argv[2]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code, faulty, game], capture_output=True, text=True, check=True)
    assert {"numpy", "construct"}.isdisjoint(loaded.stdout.split())


def test_the_page_of_rules_is_current():
    page = Path(__file__).parents[2] / "docs" / "audit-rules.md"
    assert page.read_text(encoding="utf-8") == rules_page(), "run: python -m audit.manual docs/audit-rules.md"
