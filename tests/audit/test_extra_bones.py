from dataclasses import replace

import numpy as np
import pytest

from physics.biped import BIPED
from rig.human import HUMAN
from rig.ragdoll import BonePhysics
from tests.support.audited import Orc, box_mesh, with_bone
from tpactool.meshes import MeshPart, metamesh_item, read_meshes
from tpactool.skeletons import skeleton_item


@pytest.fixture
def orc(full_game):
    return Orc(full_game, assets=True)


def lengthened(orc, count, bodies=(), joints=()):
    skeleton = HUMAN
    for number in range(count):
        skeleton = with_bone(skeleton, f"tail_{number}", skeleton.names[-1] if number else "pelvis")
    extra = {name: BonePhysics(name) for name in skeleton.names[28:]} | {body.bone: body for body in bodies}
    physics = BIPED.physics
    physics = replace(physics, bones=(*physics.bones, *extra.values()), joints=(*physics.joints, *joints))
    orc.items["orc_skeleton"] = skeleton_item("Orcs", "orc_skeleton", skeleton, physics)


def rules(report):
    return {finding.rule for finding in report.findings}


@pytest.mark.parametrize("is_split", [False, True])
def test_a_mesh_on_over_38_bones_is_found_and_our_writer_splits_it(is_split, orc, audit, full_game, monkeypatch):
    lengthened(orc, 14)
    mesh = box_mesh([*HUMAN.names[:3] * 14])
    mesh.bones[:] = np.arange(42).repeat(8)[:, None]
    if not is_split:
        monkeypatch.setattr("tpactool.meshes.MAX_MESH_BONES", 64)
    orc.items["orc_body"] = item = metamesh_item("Orcs", "orc_body", [MeshPart(mesh, orc.items["orc_skin"].guid)], 42)
    assert sum(len(part.mesh.triangles) for part in read_meshes(item)) == len(mesh.triangles)
    assert ("mesh-too-many-bones" in rules(audit(orc, game=full_game))) != is_split


@pytest.mark.parametrize(("parent", "is_loose"), [("pelvis", False), ("spine", True), (None, True)])
def test_a_tail_with_a_ragdoll_capsule_needs_a_joint(parent, is_loose, orc, audit, full_game):
    d6 = next(joint for joint in BIPED.physics.joints if joint.kind == "d6")
    joints = [replace(d6, name="tail", child="tail_1", parent=parent)] if parent else []
    lengthened(orc, 2, [replace(BIPED.physics.bones[0], bone="tail_1", bone_type="", hit=None)], joints)
    assert ("extra-bone-unjoined" in rules(audit(orc, game=full_game))) == is_loose


@pytest.mark.parametrize("has_dll", [False, True])
def test_extra_bones_need_a_dll_for_three_screens(has_dll, orc, audit, full_game):
    lengthened(orc, 1)
    if has_dll:
        orc.sub(
            "SubModule.xml", "<Xmls", '<SubModules><SubModule><DLLName value="a.dll"/></SubModule></SubModules><Xmls'
        )
    assert ("extra-bones-no-dll" in rules(audit(orc, game=full_game))) != has_dll
