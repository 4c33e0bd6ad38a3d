"""Models as artists leave them: armed, dressed, with leftovers."""

import json
from dataclasses import replace

import numpy as np
import pytest

from racekit_common.errors import RacekitError
from reframe.human_bones import reframe
from reframe.size import size_for_game
from rig.body import Body
from rig.formats.files import encode_model, read_model
from rig.human import HUMAN
from rig.humanoid.bone_map import find_humanoid
from rig.mesh import Material, Mesh, Morph, joined
from rig.skeleton import Skeleton
from tests.support.rig_edits import without
from tests.support.rigs import make_labelled_rig, make_rig

CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], dtype=float)
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def box(centre, size, bone=0, weight=1.0):
    faces = np.vstack([QUADS[:, :3], QUADS[:, [0, 2, 3]]])
    skin = np.full((8, 1), bone), np.full((8, 1), weight)
    return Mesh("box", centre + CORNERS * size / 2, CORNERS / 3**0.5, np.zeros((8, 2)), faces, *skin, Material("box"))


def with_piece(body, piece, join=True):
    return Body(body.skeleton, (joined([*body.meshes, piece]),) if join else (*body.meshes, piece))


def reframed(body):
    return reframe(body, find_humanoid(body))


@pytest.mark.parametrize("join", [False, True])
@pytest.mark.parametrize(
    ("role", "offset", "size", "kept"),
    [
        ("r_hand", (0.08, 0.35, 0), (0.04, 1.0, 0.02), False),
        ("r_foretwist", (0.15, 0, 0.06), (0.6, 0.6, 0.03), False),
        ("r_foretwist", (0.15, 0, 0), (0.2, 0.12, 0.12), True),
        ("r_foretwist", (0.15, -0.3, 0), (0.5, 0.6, 0.02), True),
    ],
    ids=["sword", "shield", "bracer", "wing"],
)
def test_weapons_and_shields_go_and_other_rigid_pieces_stay(role, offset, size, kept, join):
    body = make_rig(arms_down=0)
    bone = find_humanoid(body).roles[role]
    result = reframed(with_piece(body, box(body.skeleton.rest.positions[bone] + offset, size, bone), join))
    assert len(result.body.triangles) == len(body.triangles) + 12 * kept
    assert bool(result.notes) != kept


@pytest.mark.parametrize(("size", "weight"), [(0.0, 1.0), (0.0, 0.0), (0.05, 0.0)])
def test_a_leftover_far_from_the_body_does_not_set_its_height(size, weight):
    body = make_rig()
    littered = with_piece(body, box(np.array([0, 0, 4.0]), size, weight=weight))
    assert size_for_game(reframed(littered))[1].height == pytest.approx(size_for_game(reframed(body))[1].height)


@pytest.mark.parametrize("weight", [0.0, 1.0])
def test_a_pedestal_is_left_out(weight):
    body = make_rig("unreal4")  # Its first bone is a root on the floor.
    result = reframed(with_piece(body, box(np.array([0, 0, -0.02]), (0.4, 0.3, 0.04), 0, weight), join=False))
    assert len(result.body.meshes) == 1
    assert "under the feet" in result.notes[0]


@pytest.mark.parametrize("family", ["mixamo", "blobber", "ik_feet"])
def test_hands_that_mirror_each_other_get_grips_that_do(family):
    left, right = reframed(make_rig(family)).hands
    mirror = np.array([-1, 1, 1])
    assert np.allclose((left.grip - left.wrist) * mirror, right.grip - right.wrist, atol=1e-9)
    assert np.allclose(left.palm * mirror, right.palm, atol=1e-9)


@pytest.mark.parametrize(("extra", "on_thighs"), [("skirt", True), ("tail", False)])
def test_the_thighs_carry_a_skirt_and_not_a_tail(extra, on_thighs):
    body = make_rig(extras=(extra,))
    own = body.weights[:, [name.startswith(extra) for name in body.skeleton.names]].sum(axis=1) > 0.99
    thighs = reframed(body).body.weights[own][:, HUMAN.indices(["l_thigh", "r_thigh"])]
    assert (thighs.max() > 0.8) if on_thighs else not thighs.any()


@pytest.mark.parametrize(
    ("names", "kept"),
    [(("Body_LOD0", "Body_LOD1"), 1), (("body", "body.lod2"), 1), (("Body_LOD0", "Hair_LOD1"), 2)],
)
def test_a_build_leaves_out_the_models_own_lower_levels(names, kept):
    body = make_rig()
    result = reframed(Body(body.skeleton, tuple(replace(body.meshes[0], name=name) for name in names)))
    assert len(result.body.meshes) == 2
    assert [mesh.name for mesh in size_for_game(result)[0].body.meshes] == list(names[:kept])


@pytest.mark.parametrize("bones", [["head"], ["l_hand", "r_hand"]])
def test_a_helmet_or_gloves_make_no_race(bones):
    mesh = make_rig("bannerlord").meshes[0]
    piece = mesh.part(mesh.weight_on(HUMAN.indices(bones))[mesh.triangles].min(axis=1) > 0.6)
    with pytest.raises(RacekitError, match="small part of its skeleton"):
        size_for_game(reframed(Body(HUMAN, (piece,))))


@pytest.mark.parametrize(("family", "extras"), [("mixamo", ("hair", "face")), ("vrm", ()), ("blobber", ("hair",))])
def test_hair_or_a_neck_is_not_taken_for_a_lost_arm(family, extras):
    rig = make_labelled_rig(family, extras=extras)
    arm = [name for name, role in rig.owners.items() if role.startswith(("l_upper", "l_fore", "l_hand", "l_finger"))]
    with pytest.raises(RacekitError, match="lost limb's bones need no"):
        find_humanoid(without(rig.body, arm, with_their_skin=True))


def test_two_bodies_in_one_file_are_refused():
    one = make_rig()
    a, b = one.skeleton, (two := one.moved(offset=np.array([3.0, 0, 0]))).skeleton
    both = Skeleton(
        (*a.names, *(f"{name}.001" for name in b.names)),
        np.concatenate([a.parents, np.where(b.parents < 0, -1, b.parents + len(a))]),
        np.vstack([a.rotations, b.rotations]),
        np.vstack([a.origins, b.origins]),
    )
    with pytest.raises(RacekitError, match="more than one rigged body"):
        find_humanoid(Body(both, (*one.meshes, replace(two.meshes[0], bones=two.meshes[0].bones + len(a)))))


@pytest.mark.parametrize(("values", "rise"), [([0.5, 0], 0.5), ([1, 1], 0)])
def test_shape_keys_left_on_can_be_applied(tmp_path, values, rise):
    mesh = box(np.zeros(3), 1)
    keyed = replace(mesh, morphs=tuple(Morph(name, np.tile([0, 0, 1.0], (8, 1))) for name in "ab"))
    document = json.loads(encode_model(Body(HUMAN, (keyed,)), ".gltf"))
    document["meshes"][0]["weights"] = values
    path = tmp_path / "keyed.gltf"
    path.write_text(json.dumps(document))
    assert read_model(path).body.positions[:, 2].mean() == pytest.approx(0, abs=1e-6)
    assert read_model(path, apply_shape_keys=True).body.positions[:, 2].mean() == pytest.approx(rise, abs=1e-6)
