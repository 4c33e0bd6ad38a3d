from dataclasses import replace

import numpy as np
import pytest

from morphs.cut import cut_body, keyed, pieces, with_closed_seams
from morphs.face.channels import BASE, face_channels
from morphs.hands import hand_channels
from morphs.parts import head_parts, whole_body
from reframe.human_bones import reframe
from rig.arrays import UP, length
from rig.body import Body
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from rig.humanoid.roles import game_humanoid
from rig.rotations import about, rotate
from tests.support.audited import with_bone
from tests.support.rigs import make_rig

BODY = make_rig("bannerlord")
CUT = cut_body(BODY)


def heights(triangles):
    return BODY.positions[BODY.triangles[triangles]][..., 2]


def test_every_triangle_is_in_one_part_and_the_parts_lie_where_natives_do():
    assert (np.sum(list(CUT.triangles.values()), axis=0) == 1).all()
    assert heights(CUT.triangles["head"]).min() > 1.38
    assert 0.2 < heights(CUT.triangles["feet"]).max() < 0.42
    assert np.abs(BODY.positions[BODY.triangles[CUT.triangles["hands"]]][..., 0]).min() > 0.58
    assert CUT.shoulders.any() and not (CUT.shoulders & ~CUT.triangles["body"]).any()
    assert heights(CUT.shoulders).min() > 1


def test_a_seam_that_a_uv_split_doubles_is_pinned_on_both_sides():
    (mesh,) = BODY.meshes
    corners = mesh.triangles.ravel()
    unwelded = Body(HUMAN, (mesh.with_vertices(corners, np.arange(len(corners)).reshape(-1, 3)),))
    cut = cut_body(unwelded)
    others = unwelded.positions[unwelded.triangles[cut.triangles["body"]].ravel()]
    assert np.array_equal(cut.inner["head"], CUT.inner["head"][corners])
    assert length(unwelded.positions[cut.inner["head"]][::7, None] - others).min() > 1e-4


def test_pieces_that_meet_with_different_weights_get_the_same():
    (mesh,) = BODY.meshes
    head = mesh.part(CUT.triangles["head"])
    rigid = replace(head, bones=np.full_like(head.bones, HUMAN.index("head")))
    body = Body(HUMAN, (mesh.part(~CUT.triangles["head"]), rigid))
    cut = cut_body(body)
    closed = with_closed_seams(body, cut).weights
    assert not np.allclose(body.weights, body.weights[cut.seam_twins]) and np.allclose(closed, closed[cut.seam_twins])


def test_pieces_know_their_places_across_several_meshes():
    (mesh,) = BODY.meshes
    halves = np.arange(len(mesh.triangles)) % 2 == 0
    body = Body(HUMAN, (mesh.part(halves), replace(mesh.part(~halves), name="other")))
    found = list(pieces(body, cut_body(body).triangles["head"]))
    assert len(found) == 2 and all(np.array_equal(piece.positions, body.positions[rows]) for piece, rows in found)


def test_a_channel_turns_the_normals_with_the_surface_and_leaves_the_seam():
    movable, turn = CUT.inner["head"], about(UP, 0.5)
    offsets = np.zeros((2, movable.sum(), 3))
    offsets[1] = rotate(turn, BODY.positions[movable]) - BODY.positions[movable]
    (head,) = keyed(pieces(BODY, CUT.triangles["head"]), movable, offsets, ["still", "turned"])
    still, turned = head.morphs
    skull, rim = head.positions[:, 2] > 1.62, ~turned.offsets.any(axis=1)
    assert not still.offsets.any() and rim.any() and not turned.normal_offsets[rim].any()
    errors = length(head.normals + turned.normal_offsets - rotate(turn, head.normals))[skull]
    assert np.median(errors) < 0.02 < np.median(length(head.normals - rotate(turn, head.normals))[skull])


@pytest.mark.parametrize("parent", ["pelvis", "head", "l_hand"])
def test_skin_on_an_extra_bone_is_cut_and_keyed_as_on_its_parent(parent):
    (mesh,) = BODY.meshes
    bones = np.where((mesh.bones == HUMAN.index(parent)) & (mesh.positions[:, [1]] < 0.05), len(HUMAN), mesh.bones)
    body = Body(with_bone(HUMAN, "tail", parent), (replace(mesh, bones=bones),))
    cut, humanoid = cut_body(body), game_humanoid(body.skeleton)
    assert body.weights[:, -1].any()
    assert all(np.array_equal(cut.triangles[part], mask) for part, mask in CUT.triangles.items())
    body = with_closed_seams(body, cut)
    (head,) = head_parts(body, cut, face_channels(body, humanoid, cut.inner["head"]), [BASE])
    assert len(head.mesh.morphs) == 101 and head.mesh.morphs[1].offsets.any()
    hands = hand_channels(body, humanoid, reframe(BODY, find_humanoid(BODY)).hands, cut.inner["hands"])
    assert hands.sources == ("mitten", "mitten") and hands.offsets.any()
    assert whole_body("Orcs", "orc", body)[1]
