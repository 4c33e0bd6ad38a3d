"""The motion that is added for tails, and the human's set on a longer skeleton."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from race_xml.actions import default_slots
from racekit_common import no_progress
from reframe.appendages import ground_tail, legs_along, with_tail_on_legs
from reframe.extra_bones import choose_bones, longer_skeleton, with_extra_bones
from retarget.actions.human_set import convert_human_set
from retarget.actions.items import AssetNames, Packer
from retarget.actions.records import PLAIN, has_rope
from retarget.cycles import Cycle
from retarget.plan import plan_retarget
from retarget.rest_pose import game_rig
from retarget.solve import retarget
from retarget.sway import Sway
from rig import Clip
from rig.arrays import RIGHT, UP, smoothstep
from rig.human import HUMAN, played_on, without_extra_bones
from rig.humanoid.appendages import TAIL_LEG
from rig.rotations import IDENTITY, about, degrees_between, multiply
from tests.support import motions
from tests.support.packages import write_package
from tests.support.tails import depths_in_body, points_on, reframed, tail_bones, wave_travel
from tpactool import AssetIndex, kinds, read_clip
from tpactool.animations import clip_item, master_item
from tpactool.formats import ClipRecord


@cache
def lizard():
    model = reframed("lizard")
    kept = choose_bones(model, ["tail*"])
    return with_extra_bones(model.body, model, longer_skeleton(model.body.skeleton, model, kept), kept)


@cache
def serpent():
    model = reframed("serpent")
    return with_tail_on_legs(model.body, model, legs_along(model.body.skeleton, ground_tail(model)))


def played(body, clip, cycle=None):
    """With its tail stiff, and with it moving."""
    (plain,) = retarget(plan_retarget(game_rig(), game_rig(without_extra_bones(body))), [clip])
    offsets = plain.origins[:, 0] - body.skeleton.origins[0]
    stiff = Clip.from_root_motion("", body.skeleton, played_on(body.skeleton, plain.rotations), offsets)
    return stiff, Sway.of(game_rig(body)).baked([plain], [cycle or Cycle()])[0]


def test_a_tail_dodges_a_leg_that_kicks_back():
    raised = smoothstep(0, 10, np.arange(16.0))
    kick = motions.Puppet(16).turn("l_thigh", RIGHT, -50 * raised).turn("l_thigh", UP, 12 * raised).clip("kick")
    stiff, moving = played(lizard(), kick)
    assert depths_in_body(lizard(), stiff, 3).max() > 0.025
    assert depths_in_body(lizard(), moving, 3).max() < 0.01


def test_a_tail_goes_round_and_stays_over_the_ground_in_a_fall_on_the_back():
    tail = tail_bones(lizard())
    stiff, moving = played(lizard(), motions.death())
    assert points_on(lizard(), tail, stiff)[..., 2].min() < -0.3
    assert points_on(lizard(), tail, moving)[..., 2].min() > -0.001
    assert points_on(lizard(), tail[-1:], moving)[-1, :, 2].max() < 0.15
    assert degrees_between(moving.rotations[1:, tail], moving.rotations[:-1, tail]).max() < 25


@pytest.mark.parametrize("stride", [1.3, 3.0, -1.8])
def test_a_serpents_wave_stands_still_on_the_ground(stride):
    _, moving = played(serpent(), motions.walk(), Cycle(True, stride))
    assert wave_travel(serpent(), moving) == pytest.approx(stride, rel=0.04)
    assert np.ptp(points_on(serpent(), TAIL_LEG, moving)[..., 0], axis=0).max() > 0.1


def native(name, clip=None, **settings):
    clip = clip or motions.hit()
    master = master_item("Native", f"{name}_take", clip, HUMAN, kinds.HUMAN_SKELETON)
    return [master, clip_item("Native", name, replace(PLAIN, end=len(clip) - 1, **settings), master, clip, HUMAN)]


def converted(folder, items, names):
    body = lizard()
    write_package(folder / "clips.tpac", items)
    slots = replace(default_slots(), bindings=tuple((f"act_{name}", name) for name in names))
    packer, index = Packer("mod", body.skeleton, kinds.HUMAN_SKELETON), AssetIndex.of_packages([folder / "clips.tpac"])
    human = convert_human_set(game_rig(body), packer, slots, index, AssetNames("imp", names), no_progress)
    return human, {item.name: item for item in human.items if item.kind == kinds.CLIP}


def test_a_flail_keeps_its_rope_or_else_stops_asking_for_one(tmp_path):
    flags, long = ("enforce_weapon_tip_with_rope_stretched",), "flail_" + "x" * 49
    rope = native(f"{long}_weapon")
    human, clips = converted(
        tmp_path, [*native(long, flags=flags), *rope, *native("sling", flags=flags)], [long, "sling"]
    )
    copy = clips[f"{human.swaps[long]}_weapon"]
    assert len(copy.name) <= 63
    assert copy.data(kinds.OPTIMIZED) == rope[1].data(kinds.OPTIMIZED)
    assert has_rope(ClipRecord.of(clips[human.swaps[long]]))
    assert not has_rope(ClipRecord.of(clips["imp_sling"]))


def test_a_clip_that_cannot_be_read_gives_way_only_to_a_near_neighbour(tmp_path):
    broken = [native(name)[1].with_metadata(b"\x06") for name in ("cheer_long_2", "bow")]
    human, _ = converted(tmp_path, [*native("cheer_long_1"), *broken], ["cheer_long_1", "cheer_long_2", "bow"])
    assert human.swaps == dict.fromkeys(["cheer_long_1", "cheer_long_2"], "imp_cheer_long_1")
    assert (human.replaced, [clip.name for clip in human.kept]) == (("cheer_long_2",), ["bow"])


def test_an_adder_adds_nothing_to_a_tail_whether_its_keys_are_poses_or_changes(tmp_path):
    poses = motions.hit()
    changes = replace(poses, rotations=about(RIGHT, np.full(poses.rotations.shape[:2], 0.1)))
    _, clips = converted(tmp_path, [*native("a_adder", poses), *native("b_adder", changes)], ["a_adder", "b_adder"])
    skeleton = lizard().skeleton
    for name, source, nothing in (("a", poses, skeleton.rotations[28:]), ("b", changes, IDENTITY)):
        keys = read_clip(clips[f"imp_{name}_adder"], skeleton).rotations
        assert degrees_between(keys[:, :28], source.rotations).max() < 0.01
        assert degrees_between(keys[:, 28:], nothing).max() < 0.01


def test_a_tail_with_keys_of_its_own_is_only_kept_out_of_the_ground():
    tail, sway = tail_bones(lizard()), Sway.of(game_rig(lizard()))
    for clip in (motions.walk(), motions.death()):
        own, _ = played(lizard(), clip)
        own.rotations[:, tail[2]] = multiply(own.rotations[:, tail[2]], about(UP, np.linspace(0, 0.3, len(own))))
        (baked,) = sway.baked([own], [Cycle()], tail)
        assert degrees_between(baked.rotations[:8], own.rotations[:8]).max() < 0.1
        assert points_on(lizard(), tail, baked)[..., 2].min() > -0.001
