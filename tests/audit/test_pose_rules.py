"""The rules that pose a delivered body."""

from dataclasses import replace

import pytest

from audit.rules.poses import topic
from physics.biped import BIPED
from racekit import build_race
from rig.arrays import UP
from rig.body import Body
from rig.formats.files import encode_model
from rig.rotations import about, to_matrix
from rig.skeleton import Pose, Skeleton
from tests.support import faulty_bodies as bodies
from tests.support.audited import Orc, metamesh
from tests.support.races import write_race
from tests.support.rigs import make_rig
from tpactool.skeletons import skeleton_item

RULES = {rule.name for rule in topic.checks}
CASES = [
    (bodies.torn, "body-torn", "error"),
    (bodies.off_bones, "body-torn", "error"),
    (bodies.backward, "body-backward", "error"),
    (bodies.on_all_fours, "body-on-four-legs", "error"),
    (bodies.toe_as_foot, "leg-joints-wrong", "warning"),
    (bodies.back_knees, "leg-joints-wrong", "warning"),
    (bodies.one_handed, "hand-missing", "warning"),
    (bodies.armed, "piece-sweeps-body", "warning"),
]


@pytest.fixture
def orc(game):
    return Orc(game, assets=True)


def found(orc, audit, body, **options):
    orc.items["orc_skeleton"] = skeleton_item("Orcs", "orc_skeleton", body.skeleton, BIPED.physics)
    orc.items["orc_body"] = metamesh("orc_body", *body.meshes)
    for name in ("orc_feet", "orc_hands", "orc_head"):
        orc.items[name] = metamesh(name, bodies.box(body.skeleton.position("pelvis"), 1e-3))
    return [(finding.rule, finding.severity) for finding in audit(orc, **options).findings if finding.rule in RULES]


@pytest.mark.parametrize(("make", "rule", "severity"), CASES)
def test_a_known_fault_is_found(make, rule, severity, orc, audit):
    assert found(orc, audit, make())[0] == (rule, severity)


def test_every_rule_has_a_known_fault():
    assert {rule for _, rule, _ in CASES} == RULES


def test_a_right_body_has_no_finding(orc, audit):
    assert found(orc, audit, bodies.sound()) == []


def test_bones_may_have_names_of_their_own(orc, audit):
    body = bodies.backward()
    own = replace(body.skeleton, names=("pelvis", *(f"joint{number}" for number in range(27))))
    assert found(orc, audit, Body(own, body.meshes), game=None) == [("body-backward", "error")]


def test_a_rig_with_axes_for_its_own_clips_is_not_posed(orc, audit):
    body = bodies.sound()
    rest = Pose(body.skeleton.rest.axes @ to_matrix(about(UP, 1.5)), body.skeleton.rest.positions)
    skeleton = Skeleton.from_pose(body.skeleton.names, body.skeleton.parents, rest)
    assert found(orc, audit, Body(skeleton, body.meshes)) == []


@pytest.mark.parametrize("extra", ["", 'layout = "parts"'])
def test_a_torn_body_gets_no_archive_even_with_no_game(extra, tmp_path):
    folder = write_race(tmp_path, "rag", extra, body=True)
    rig = make_rig()
    lifted = bodies.edited(rig, lambda mesh: replace(mesh, positions=mesh.positions * 1.5 + 0.5 * UP))
    (folder / "body.glb").write_bytes(encode_model(lifted, ".glb"))
    result = build_race(folder, archive=True)
    assert "body-torn" in {finding.rule for finding in result.audit.errors}
    assert result.archive is None
    assert not list(folder.rglob("*.zip"))
