from dataclasses import replace

import numpy as np
import pytest

from rig.body import Body
from rig.humanoid.bone_map import find_humanoid
from tests.support.figures import DIGITS
from tests.support.rig_edits import held_props, without
from tests.support.rigs import FAMILIES, make_rig, scrambled


@pytest.mark.parametrize("family", sorted(set(FAMILIES) - {"bannerlord", "blobber"}))
def test_fingers_run_from_the_thumb_and_start_at_the_knuckle(family):
    original = make_rig(family, arms_down=45)
    body, order = scrambled(original)
    fingers = find_humanoid(body).fingers
    assert [(finger.side, finger.is_thumb) for finger in fingers] == [(s, d == "thumb") for s in "lr" for d in DIGITS]
    for finger, digit in zip(fingers, DIGITS * 2, strict=True):
        name = original.skeleton.names[order[finger.bones[0]]]
        assert "1" in name.partition(digit)[2]


def test_a_hand_with_no_thumb_has_none():
    body = make_rig("unreal4")
    body = without(body, [name for name in body.skeleton.names if "thumb" in name])
    assert [finger.is_thumb for finger in find_humanoid(body).fingers] == [False] * 8


def test_jaw_and_eyes_are_told_from_ears_and_hair():
    original = make_rig(extras=("ears", "hair", "face"))
    body, order = scrambled(original)
    humanoid = find_humanoid(body)
    names = [original.skeleton.names[order[bone]] for bone in (humanoid.jaw, *humanoid.eyes)]
    assert names == ["jaw_0", "eye_l_0", "eye_r_0"]
    faceless = find_humanoid(make_rig(extras=("ears", "hair")))
    assert (faceless.jaw, faceless.eyes) == (None, ())


def split(body, bones):
    """The skin of these bones, and the rest."""
    mesh = body.meshes[0]
    chosen = mesh.weight_on(np.array(bones))[mesh.triangles].min(axis=1) > 0.5
    return mesh.part(chosen), mesh.part(~chosen)


def hung_on(mesh, bone, name):
    count = len(mesh.positions)
    return replace(mesh, name=name, bones=np.full((count, 1), bone), weights=np.ones((count, 1)), parented=True)


def props(body):
    return held_props(body, find_humanoid(body))


def test_a_sword_on_its_own_bone_is_a_prop():
    body = make_rig(extras=("sword",))
    assert props(body) == ()  # one mesh with the body
    assert props(Body(body.skeleton, split(body, [body.skeleton.index("sword_0")]))) == (0,)


@pytest.mark.parametrize(
    ("family", "holder"), [("blobber", "hand_r"), ("ik_feet", "middle1.R"), ("ik_feet", "LowerArm.R")]
)
def test_a_parented_sword_is_a_prop(family, holder):
    armed, body = make_rig(family, extras=("sword",)), make_rig(family)
    sword = hung_on(split(armed, [armed.skeleton.index("sword_0")])[0], body.skeleton.index(holder), "sword")
    holding = Body(body.skeleton, (*body.meshes, sword))
    assert props(holding) == (1,)
    assert find_humanoid(holding).roles == find_humanoid(body).roles


@pytest.mark.parametrize("name", ["hand_r", "head", "forearm_r"])
@pytest.mark.parametrize("size", [1, 2.5])
def test_a_rigid_part_of_the_body_is_no_prop(name, size):
    body = make_rig("blobber")
    bone = body.skeleton.index(name)
    part, rest = split(body, [bone])
    part = part.transformed(size * np.eye(3), (1 - size) * body.skeleton.position(name))
    assert props(Body(body.skeleton, (rest, hung_on(part, bone, "part")))) == ()
