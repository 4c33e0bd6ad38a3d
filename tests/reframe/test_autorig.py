from dataclasses import replace

import numpy as np
import pytest

from reframe.autorig.binding import RigHints, rig_mesh
from reframe.autorig.bones import JOINTS
from reframe.autorig.lighten import lightened
from reframe.autorig.repair import missing_weights
from rig.arrays import FORWARD, UP, length
from rig.body import Body
from rig.colour import decode_texture, to_linear
from rig.rotations import about, to_matrix
from tests.support.bare import sculpted_orc, stripped
from tests.support.rigs import make_quadruped, make_rig


def block(like, name, low, high):
    corners = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)])
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    mesh = like.with_vertices(np.zeros(8, int), quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
    return replace(mesh, name=name, positions=np.where(corners, high, low), normals=(corners - 0.5) / 0.75**0.5)


@pytest.mark.parametrize(("axis", "degrees", "scale"), [(UP, 0, 1), (UP, 150, 100), (np.eye(3)[0], 90, 0.01)])
def test_a_body_is_rigged_however_it_lies(axis, degrees, scale):
    turn = to_matrix(about(axis, np.radians(degrees)))
    body = sculpted_orc().moved(turn, scale, np.array([3.0, -2, 1]) * scale)
    rig = rig_mesh(stripped(body))
    assert not rig.doubts
    assert rig.turn[1] @ turn @ FORWARD > 0.99 and rig.turn[2] @ turn @ UP > 0.99
    errors = [length(rig.joints[name] - body.skeleton.position(name)) for name in JOINTS]
    assert np.mean(errors) < 0.04 * np.ptp(rig.body.positions @ UP)
    assert np.allclose(rig.body.weights.sum(axis=1), 1)
    owners = np.array(rig.body.skeleton.names)[rig.body.weights.argmax(axis=1)]
    x, _, z = rig.body.positions.T
    assert (owners[x.argmin()], owners[x.argmax()], owners[z.argmax()]) == ("l_hand", "r_hand", "head")


def toy(*extras, drop=0):
    """Of blocks, 1 tall: a large head, a stout trunk, and stubby arms whose shoulders are at x = 0.12, z = 0.52."""
    like = stripped(make_rig())
    parts = [([0.03, -0.05, 0], [0.12, 0.05, 0.3]), ([0.03, -0.05, 0], [0.12, 0.13, 0.04]), *extras]
    half = [block(like.meshes[0], "part", *corners) for corners in parts]
    limb = block(like.meshes[0], "limb", [0, -0.045, -0.045], [0.25, 0.045, 0.045])
    half.append(limb.transformed(to_matrix(about(FORWARD, np.radians(drop))), np.array([0.12, 0, 0.52])))
    middle = [([-0.17, -0.12, 0.25], [0.17, 0.12, 0.58]), ([-0.06, -0.06, 0.5], [0.06, 0.06, 0.7])]
    middle.append(([-0.2, -0.18, 0.64], [0.2, 0.2, 1]))
    other = Body(like.skeleton, tuple(half)).moved(np.diag([-1.0, 1, 1])).meshes
    return Body(like.skeleton, (*half, *other, *(block(like.meshes[0], "part", *corners) for corners in middle)))


EAR = ([0.2, -0.03, 0.8], [0.5, 0.03, 0.86])


@pytest.mark.parametrize(("extras", "drop"), [((), 45), ((EAR,), 0)])
def test_stubby_arms_are_found_and_long_ears_are_no_arms(extras, drop):
    rig = rig_mesh(toy(*extras, drop=drop))
    assert not rig.doubts
    assert length(rig.joints["r_upperarm_twist"] - [0.12, 0, 0.52]) < 0.06


def blocks(*parts):
    """Each with its mirror image."""
    like = stripped(make_rig())
    half = Body(like.skeleton, tuple(block(like.meshes[0], "part", *corners) for corners in parts))
    return Body(like.skeleton, (*half.meshes, *half.moved(np.diag([-1.0, 1, 1])).meshes))


LEG, CHEST = ([0.05, -0.03, 0], [0.11, 0.03, 0.5]), ([0, -0.06, 0.65], [0.11, 0.06, 0.83])
HEAD = ([0, -0.02, 0.8], [0.02, 0.02, 0.9]), ([0, -0.06, 0.88], [0.06, 0.06, 1])


def test_a_body_with_thin_hips_and_no_head_is_rigged():
    hips, spine = ([0, -0.008, 0.44], [0.1, 0.008, 0.52]), ([0, -0.008, 0.5], [0.02, 0.008, 1])
    rig = rig_mesh(blocks(LEG, hips, spine, CHEST, ([0, -0.025, 0.76], [0.5, 0.025, 0.81])), RigHints(UP, FORWARD))
    assert not rig.doubts and abs(rig.joints["r_thigh"][2] - 0.5) < 0.05


def test_an_elbow_that_sticks_out_is_no_hand():
    arm = ([0, -0.025, 0.76], [0.28, 0.025, 0.81]), ([0.22, -0.025, 0.5], [0.27, 0.025, 0.8])
    rig = rig_mesh(blocks(LEG, ([0, -0.06, 0.46], [0.11, 0.06, 0.7]), CHEST, *HEAD, *arm), RigHints(UP, FORWARD))
    assert rig.joints["r_hand"][2] < 0.68


def test_feet_that_touch_keep_to_their_own_legs():
    rig = rig_mesh(toy(([-0.002, -0.05, 0], [0.05, 0.13, 0.03])), RigHints(UP, FORWARD))
    left = rig.body.skeleton.subtree(rig.body.skeleton.index("l_thigh"))
    assert not rig.doubts and rig.body.meshes[2].weight_on(left).max() < 0.05


def test_a_cape_does_not_follow_the_shins():
    orc = stripped(sculpted_orc())
    cape = block(orc.meshes[0], "wrap", [-0.2, -0.4, 0.3], [0.2, -0.38, 1.5])
    rig = rig_mesh(Body(orc.skeleton, (*orc.meshes, cape)), RigHints(UP, FORWARD))
    assert not rig.doubts and not rig.body.meshes[-1].weight_on(rig.body.skeleton.indices(["l_calf", "r_calf"])).any()


def test_what_is_no_biped_is_doubted():
    like = stripped(make_rig())
    assert rig_mesh(stripped(make_quadruped())).doubts
    for high in ([1.0, 1, 1], [1.0, 1, 0]):
        assert rig_mesh(Body(like.skeleton, (block(like.meshes[0], "crate", [0, 0, 0], high),))).doubts


def test_a_body_with_no_front_needs_to_be_told():
    orc = stripped(sculpted_orc())
    both = Body(orc.skeleton, (*orc.meshes, *orc.moved(np.diag([1.0, -1, 1])).meshes))
    assert "forward" in rig_mesh(both).doubts
    assert rig_mesh(both, RigHints(UP, -FORWARD)).turn[1] @ FORWARD < -0.99


def test_a_given_joint_is_used_unless_it_is_off_the_body():
    orc = sculpted_orc()
    wrist = orc.skeleton.position("l_hand")
    rig = rig_mesh(stripped(orc), RigHints(joints={"l_hand": wrist}))
    assert not rig.doubts and np.allclose(rig.joints["l_hand"], wrist)
    assert "outside" in rig_mesh(stripped(orc), RigHints(joints={"l_hand": 100 * wrist})).doubts["arms"]


def test_a_held_pole_is_rigid_and_a_skirt_follows_the_thighs():
    orc = stripped(sculpted_orc())
    grip, knee, hip = (orc.skeleton.position(name) for name in ("r_finger0", "r_calf", "r_thigh"))
    reach = np.array([0.02, 0.6, 0.02])
    pole = block(orc.meshes[0], "thing", grip - reach, grip + reach)
    skirt = block(orc.meshes[0], "wrap", [-0.3, -0.2, knee[2] - 0.1], [0.3, 0.2, hip[2]])
    rig = rig_mesh(Body(orc.skeleton, (*orc.meshes, pole, skirt)))
    *_, pole, skirt = rig.body.meshes
    bones = rig.body.skeleton.indices
    assert np.allclose(pole.weight_on(bones(["r_hand"])), 1)
    assert skirt.weight_on(bones(["l_thigh", "r_thigh"]))[skirt.positions[:, 2] < knee[2]].min() > 0.9


def test_vertex_colours_become_a_texture_that_keeps_their_detail():
    def paint(positions):
        return np.column_stack([0.5 + 0.4 * np.sin(8 * positions), np.ones(len(positions))])

    orc = stripped(sculpted_orc())
    skin = max(orc.meshes, key=lambda mesh: len(mesh.triangles))
    skin = replace(skin, colours=paint(skin.positions), material=type(skin.material)("clay"))
    (mesh,) = lightened(Body(orc.skeleton, (skin,)), len(skin.triangles) // 5)[0].meshes
    assert mesh.colours is None and len(mesh.triangles) < len(skin.triangles) / 4
    pixels = np.asarray(decode_texture(mesh.material.colour_map))
    x, y = (mesh.uvs[mesh.triangles].mean(axis=1) * len(pixels)).astype(int).T
    assert np.abs(to_linear(pixels[y, x]) - paint(mesh.positions[mesh.triangles].mean(axis=1))).mean() < 0.03


def test_an_unweighted_piece_follows_what_it_hangs_from_not_what_is_nearest():
    orc = sculpted_orc()
    grip, knee = orc.skeleton.position("r_finger0"), orc.skeleton.position("r_calf")
    like = stripped(orc).meshes[0]
    down = block(like, "chain", [grip[0] - 0.02, grip[1] - 0.02, knee[2]], grip + 0.02)
    inward = block(like, "hook", [knee[0] + 0.2, grip[1] - 0.02, knee[2]], [grip[0], grip[1] + 0.02, knee[2] + 0.04])
    table = missing_weights(Body(orc.skeleton, (*orc.meshes, down, inward)))
    assert np.array_equal(table[:-16], orc.weights)
    assert table[-16:, orc.skeleton.subtree(orc.skeleton.index("r_foretwist"))].sum(axis=1).min() > 0.95
