from dataclasses import replace

import numpy as np
import pytest

from morphs.cut import cut_body, keyed, pieces
from morphs.hands import DonorHands, hand_channels
from morphs.names import GRIP_POSE, HAND_CHANNELS, hand_frame
from reframe.human_bones import reframe
from rig.arrays import length, reject
from rig.geometry.surface import edges_of
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import joined
from tests.support.rigs import make_rig


def hands_of(body, fingers=True, donor=None):
    reframed = reframe(body, find_humanoid(body))
    humanoid = reframed.humanoid if fingers else replace(reframed.humanoid, fingers=())
    cut = cut_body(reframed.body)
    channels = hand_channels(reframed.source, humanoid, reframed.hands, cut.inner["hands"], donor)
    meshes = keyed(pieces(reframed.body, cut.triangles["hands"]), cut.inner["hands"], channels.offsets, HAND_CHANNELS)
    return joined(meshes), reframed.hands, channels.sources


BONED, HANDS, _ = hands_of(make_rig())
WAYS = {"finger bones": (True, None), "donor": (False, DonorHands(BONED, HANDS)), "mitten": (False, None)}


@pytest.mark.parametrize("way", WAYS)
def test_each_source_closes_the_hand_toward_the_handle_and_leaves_the_wrist(way):
    mesh, (_, right), sources = hands_of(make_rig(arms_down=35, axes="random"), *WAYS[way])
    along = (mesh.positions - right.wrist) @ right.axes[:, 0] / right.length
    tips, wrist = along > 0.93, (np.abs(along) < 0.03) & (mesh.positions[:, 0] > 0)

    def gap(pose):
        moved = mesh.positions + mesh.morphs[hand_frame(0, pose)].offsets
        return length(reject(moved[tips] - right.grip, right.grip_axes[:, 2])).min()

    assert sources == (way, way) and len(mesh.morphs) == 26
    assert gap(0) > 0.06 and gap(1) > gap(2) > gap(GRIP_POSE) and gap(GRIP_POSE) < (0.05 if way == "mitten" else 0.025)
    assert wrist.any() and not any(morph.offsets[wrist].any() for morph in mesh.morphs)


def test_frame_5l_plus_r_plus_1_is_the_sum_of_the_two_hands_poses():
    offsets = np.array([morph.offsets for morph in BONED.morphs])
    on_left = BONED.positions[:, 0] < 0
    assert not offsets[:2].any()
    assert not offsets[2:6, on_left].any() and not offsets[6::5, ~on_left].any()
    assert offsets[19].any() and np.allclose(offsets[19], offsets[16] + offsets[4])


def test_a_donor_turns_thick_fingers_and_does_not_shear_them():
    thick = make_rig(girth=1.8)
    own, transferred = (hands_of(thick, *WAYS[way])[0] for way in ("finger bones", "donor"))

    def stretch(mesh):
        edges, closed = edges_of(mesh.triangles), mesh.positions + mesh.morphs[19].offsets
        before, after = (length(points[edges[:, 0]] - points[edges[:, 1]]) for points in (mesh.positions, closed))
        return np.abs(after - before).sum() / before.sum()

    assert stretch(transferred) < stretch(own) + 0.12
