"""An audit with a build's cache gives the report of one without."""

import random
import shutil
from dataclasses import replace

import pytest

from audit import remembered
from audit.catalogue import RULES
from audit.decoded import clips
from racekit.api.audit import audit_modules
from racekit_common.cache import ResultCache, caching
from tests.audit import test_asset_rules, test_xml_rules
from tests.support.audited import MONSTERS, SETS, TROOPS, Orc
from tests.support.packages import write_package
from tpactool import kinds
from tpactool.formats.clip import ClipRecord


def with_cache(folder, game):
    with caching(ResultCache(folder.parent / "cache", "1", ("audit", "race_xml", "racekit_common"))):
        return audit_modules(folder, game=game)


@pytest.fixture
def calls(monkeypatch):
    """The names of the slow steps that have run."""
    made = []

    def spy(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *arguments: made.append(name) or real(*arguments))

    spy(remembered, "cases_of")
    spy(clips, "accumulate")
    return made


def test_after_any_damage_in_any_order_the_report_is_that_of_a_cold_audit(full_game, tmp_path):
    """One cache serves all, so whatever the key leaves out shows as an earlier case's findings."""
    chance, folder = random.Random(1), tmp_path / "Orcs"
    slow = [case for case in test_xml_rules.CASES if RULES[case.rule].group == "action-sets"]
    for case in [*chance.sample(test_asset_rules.CASES, 12), *chance.sample(slow, 6)]:
        orc = Orc(full_game, assets=case not in slow)
        case.damage(orc)
        cold = audit_modules(orc.write(folder), game=full_game)
        assert [with_cache(folder, full_game) for _ in range(2)] == [cold, cold], case.rule
        shutil.rmtree(folder)


def test_an_edit_to_a_monsters_value_or_a_troop_runs_no_slow_rule(full_game, tmp_path, calls):
    orc = Orc(full_game, assets=True)
    orc.change("orc_cheer", ClipRecord, duration=0.0)
    first = with_cache(orc.write(tmp_path / "Orcs"), full_game)
    calls.clear()
    orc.sub(MONSTERS, 'hit_points="100"', 'hit_points="many"')
    orc.sub(TROOPS, "wool_tunic", "silk_tunic")
    second = with_cache(orc.write(tmp_path / "Orcs"), full_game)
    assert calls == []
    assert set(first.findings) < set(second.findings) == set(audit_modules(tmp_path / "Orcs", game=full_game).findings)
    orc.sub(SETS, "orc_cheer", "cheer_1")
    assert first.findings[0] not in with_cache(orc.write(tmp_path / "Orcs"), full_game).findings


@pytest.mark.parametrize("has_wrong_hash", [False, True])
def test_keys_are_decoded_again_only_if_their_package_changes_or_is_faulty(full_game, tmp_path, calls, has_wrong_hash):
    orc = Orc(full_game, assets=True)
    masters = [orc.items.pop(name) for name, item in list(orc.items.items()) if item.kind == kinds.MASTER]
    if has_wrong_hash:
        masters[0] = masters[0].with_segment(replace(masters[0].segments[0], hash=1))
    folder = orc.write(tmp_path / "Orcs")
    write_package(folder / "AssetPackages/masters.tpac", masters)
    with_cache(folder, full_game)
    assert calls.count("accumulate") == 3
    calls.clear()
    orc.change("orc_cheer", ClipRecord, end=99.0)
    rules = {finding.rule for finding in with_cache(orc.write(folder), full_game).findings}
    assert rules == {"clip-range-invalid", *["hash-stale"] * has_wrong_hash}
    assert ("accumulate" in calls) == has_wrong_hash
