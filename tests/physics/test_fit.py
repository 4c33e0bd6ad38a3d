from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from physics.biped import BIPED
from physics.coverage import held_share, measure_coverage
from physics.fit import fit_physics
from physics.transfer import transfer_physics
from racekit.inputs.model import read_source
from racekit_common.errors import RacekitError
from reframe.human_bones import reframe
from reframe.size import size_for_game
from rig.body import Body
from rig.human import HUMAN
from rig.ragdoll import BonePhysics, Physics
from rig.rotations import about, multiply
from tests.support.capsules import along_y_and_rolled, held_in_poses, judge, outside_by, world_capsules
from tests.support.packages import human_masters
from tests.support.real_data import needs_data, rig_file
from tests.support.rigs import make_rig

HEAD = HUMAN.index("head")


@cache
def fitted(**knobs):
    body = make_rig("bannerlord", **knobs)
    return body, fit_physics(body, BIPED)


def limbless(body):
    """The trunk alone, with the limbs' bones left in place."""
    trunk = HUMAN.indices(["pelvis", "spine", "spine1", "spine2", "neck", "head"])
    mesh = body.meshes[0]
    return Body(body.skeleton, (mesh.part((mesh.weight_on(trunk) > 0.999)[mesh.triangles].all(axis=1)),))


def test_a_human_shape_is_held_closely_and_the_report_is_true():
    body, fit = fitted()
    held, near, _ = judge(body, fit.physics)
    assert held >= 0.998
    assert near >= 0.9
    assert fit.coverage.held == pytest.approx(held, abs=0.001)
    assert fit.coverage.within_3_percent == pytest.approx(near, abs=0.02)
    assert fit.coverage.left_out == ()


def test_a_broad_troll_needs_the_fit():
    body, fit = fitted(height=3.6, girth=2.2, head=1.5, hunch=35, legs=0.7)
    held, _, fairly_near = judge(body, fit.physics)
    assert held >= 0.98
    assert fairly_near >= 0.9
    assert held_share(body, transfer_physics(BIPED, body.skeleton)) < 0.5


def test_the_measure_sees_capsules_that_are_too_fat():
    body, fit = fitted()
    fat = [replace(b, hit=replace(b.hit, radius=b.hit.radius + 0.05)) if b.hit else b for b in fit.physics.bones]
    physics = replace(fit.physics, bones=tuple(fat))
    coverage = measure_coverage(body, physics)
    assert coverage.held == 1
    assert coverage.within_3_percent < 0.3
    assert coverage.within_6_percent == pytest.approx(judge(body, physics)[2], abs=0.02)


def test_long_hair_is_left_out_and_does_not_make_the_chest_a_head():
    body, fit = fitted(extras=("hair",))
    assert judge(body, fit.physics)[2] >= 0.9
    head = world_capsules(fit.physics, body.skeleton.rest)[body.skeleton.index("head")]
    assert outside_by(body.skeleton.position("spine1")[None], [head]) > 0
    assert sum(part.share for part in fit.coverage.left_out) == pytest.approx(1 - fit.coverage.held, abs=0.005)
    assert "hair" in fit.coverage.summary().lower()


def test_only_the_donors_bones_get_capsules_and_ragdolls_keep_its_ratio():
    _, fit = fitted(height=3.6, girth=2.2, head=1.5, hunch=35, legs=0.7)
    for ours, donors in zip(fit.physics.bones, BIPED.physics.bones, strict=True):
        assert (ours.hit is None, ours.ragdoll is None) == (donors.hit is None, donors.ragdoll is None)
        if ours.ragdoll:
            assert ours.ragdoll.radius / ours.hit.radius == pytest.approx(donors.ragdoll.radius / donors.hit.radius)


def test_only_the_heads_hit_radius_takes_the_game_scale():
    body, plain = fitted()
    scaled = fit_physics(body, BIPED, game_scale=1.8)
    for one, other in zip(plain.physics.bones, scaled.physics.bones, strict=True):
        if one.hit:
            assert other.hit.radius == one.hit.radius * (1.8 if one.bone == "head" else 1)
            assert np.array_equal(one.hit.ends, other.hit.ends)
    assert scaled.physics.bones[HEAD].ragdoll.radius == plain.physics.bones[HEAD].ragdoll.radius
    assert measure_coverage(body, scaled.physics, 1.8).held == scaled.coverage.held == plain.coverage.held


def test_the_bones_axes_do_not_change_the_fit():
    body, fit = fitted()
    rolled = Body(along_y_and_rolled(body.skeleton), body.meshes)
    ours = world_capsules(fit_physics(rolled, BIPED).physics, rolled.skeleton.rest)
    for bone, capsule in world_capsules(fit.physics, body.skeleton.rest).items():
        assert np.allclose(np.hstack(ours[bone]), np.hstack(capsule), atol=1e-4)


def test_capsules_stay_on_the_skin_when_the_joints_bend():
    body, fit = fitted()
    turns = about(np.random.default_rng(0).normal(size=(10, 28, 3)), np.radians(20))
    assert held_in_poses(body, fit.physics, multiply(HUMAN.rotations, turns)).mean() > 0.97


def test_limbs_with_no_skin_cannot_be_hit_but_keep_their_ragdoll():
    body = limbless(make_rig("bannerlord"))
    fit = fit_physics(body, BIPED)
    calf = fit.physics.bones[HUMAN.index("l_calf")]
    assert calf.hit is None
    assert calf.ragdoll.radius == pytest.approx(0.055)
    assert fit.coverage.held >= 0.98


def test_a_body_too_fat_to_fit_closely_is_still_held():
    body = limbless(make_rig("bannerlord", girth=5, head=3))
    assert fit_physics(body, BIPED).coverage.held >= 0.98


def test_a_bare_neck_keeps_a_capsule_and_unweighted_skin_is_held():
    body = make_rig("bannerlord")
    mesh = body.meshes[0]
    bones = np.where(mesh.bones == HUMAN.index("neck"), HEAD, mesh.bones)
    weights = mesh.weights * (mesh.positions[:, [2]] > 0.1)
    fit = fit_physics(Body(HUMAN, (replace(mesh, bones=bones, weights=weights),)), BIPED)
    assert fit.physics.bones[HUMAN.index("neck")].hit
    assert fit.coverage.held >= 0.998


def test_no_capsules_hold_nothing():
    coverage = measure_coverage(make_rig("bannerlord"), Physics(tuple(map(BonePhysics, HUMAN.names)), ()))
    assert coverage.held == 0
    assert "none" in coverage.summary()


def test_a_body_with_no_surface_is_refused():
    with pytest.raises(RacekitError, match="no surface"):
        fit_physics(Body(HUMAN, ()), BIPED)


@needs_data
@pytest.mark.parametrize(
    ("name", "is_human"),
    [
        ("CesiumMan.glb", True),
        ("Male_Adult_01.fbx", True),
        ("human-zombie.glb", True),
        ("Orc.gltf", False),
        ("Witch.glb", False),
        ("human-bunny.glb", False),
    ],
)
def test_real_bodies(name, is_human):
    source = read_source(rig_file(name), {})
    body = size_for_game(reframe(source.model.body, source.humanoid))[0].body
    physics = fit_physics(body, BIPED).physics
    held, near, fairly_near = judge(body, physics)
    assert held >= (0.998 if is_human else 0.98)
    assert (near if is_human else fairly_near) >= 0.9
    poses = np.concatenate([clip.rotations[::30] for clip in human_masters()])
    assert held_in_poses(body, physics, poses).mean() > 0.97
