"""The rules on cloth."""

from dataclasses import replace

import numpy as np
import pytest

from audit.catalogue import RULES
from physics.cloth_capsules import body_capsules
from race_xml.cloth_bodies import CLOTH_BODIES, ClothBody, cloth_bodies_root
from race_xml.xslt import serialise
from rig.body import Body
from rig.human import HUMAN
from rig.mesh import joined
from tests.support.audit_cases import Case, check
from tests.support.audited import Orc, box_mesh, metamesh
from tests.support.cloth import hanging_sheet
from tpactool.cloth import cook_cloth
from tpactool.cloth_items import with_cloth_body
from tpactool.cloth_maps import map_cloth
from tpactool.formats.cloth import ClothCook
from tpactool.formats.metamesh import MetameshRecord
from tpactool.meshes import read_meshes, read_stored
from tpactool.verify import verify_package

CAPE = hanging_sheet(width=0.04, drop=0.04, top=HUMAN.position("spine2"))


@pytest.fixture
def orc(full_game):
    orc = Orc(full_game, assets=True)
    dress(orc, CAPE)
    body = ClothBody("orc_body", "orc_skeleton", body_capsules(Body(HUMAN, (box_mesh(["l_thigh"]),))))
    orc.files[CLOTH_BODIES] = serialise(cloth_bodies_root([body])).decode()
    return orc


def dress(orc, cloth):
    item = metamesh("orc_body", read_meshes(orc.items["orc_body"])[0].mesh, cloth)
    orc.items["orc_body"] = with_cloth_body(item, "orc_body")


def cook(edit):
    return lambda orc: orc.change("orc_body", ClothCook, edit)


def xml(old, new):
    return lambda orc: orc.sub(CLOTH_BODIES, old, new)


def loose_piece(orc):
    dress(orc, joined([CAPE, replace(CAPE, positions=CAPE.positions + 0.01, freedom=CAPE.freedom + 0.1)]))
    stored = list(read_stored(orc.items["orc_body"]))[1]
    orc.items["orc_body"] = orc.items["orc_body"].with_segment(cook_cloth(stored.data, "").segment(stored.record.guid))


def mapped(edit, proxy=None):
    def damage(orc):
        orc.items["clo"] = metamesh("clo", CAPE)
        stored = list(read_stored(orc.items["orc_body"]))[1]
        cloth_map = edit(map_cloth(stored.data, stored.data, ClothCook.of(orc.items["clo"])))
        orc.items["orc_body"] = orc.items["orc_body"].with_segment(cloth_map.segment(stored.record.guid))
        orc.change("orc_body", MetameshRecord, cloth_mesh=proxy or orc.items["clo"].guid)

    return damage


CASES = [
    Case("cloth-data-mismatch", cook(lambda c: replace(c, positions=c.positions + (1 << 22))), "another shape"),
    Case("cloth-data-mismatch", cook(lambda c: replace(c, pairs=c.pairs + 99)), "past the"),
    Case("cloth-data-mismatch", cook(lambda c: replace(c, freedom=c.freedom[1:])), "sizes"),
    Case("cloth-data-mismatch", cook(lambda c: replace(c, weights=c.weights * np.nan)), "not finite"),
    Case("cloth-data-mismatch", cook(lambda c: replace(c, vertex_particles=c.vertex_particles[1:])), "cooked for"),
    Case("cloth-data-mismatch", mapped(lambda m: replace(m, particles=m.particles + 99)), "its proxy has"),
    Case("cloth-proxy-missing", mapped(lambda m: m, b"1" * 16), "proxy"),
    Case("cloth-not-pinned", loose_piece, "no pin"),
    Case("cloth-body-missing", xml('name="orc_body"', 'name="orc_bodi"'), "orc_bodi"),
    Case("cloth-body-mismatch", xml("orc_skeleton", "human_skeleton"), "orc_skeleton"),
    Case("cloth-body-mismatch", xml('bone name="l_thigh"', 'bone name="thigh"'), '"thigh"'),
    Case("cloth-body-mismatch", xml('radius="', 'radius="x'), "radius"),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.rule)
def test_a_known_fault_is_found(case, orc, audit, full_game):
    case.damage(orc)
    check(case, audit(orc, game=full_game), RULES[case.rule].severity)


@pytest.mark.parametrize("change", [lambda orc: None, mapped(lambda m: m)], ids=["direct", "proxy"])
def test_sound_cloth_has_no_finding(change, orc, audit, full_game):
    change(orc)
    assert not audit(orc, game=full_game).findings


def test_every_rule_on_cloth_has_a_known_fault():
    assert {name for name, rule in RULES.items() if rule.topic == "Cloth"} == {case.rule for case in CASES}


def test_verify_finds_a_cook_of_another_shape(orc, tmp_path):
    CASES[0].damage(orc)
    found = verify_package(orc.write(tmp_path / "Orcs") / "AssetPackages/Orcs.tpac", lambda guid: None)
    assert [fault.code for fault in found.faults] == ["cloth-data-mismatch"]
