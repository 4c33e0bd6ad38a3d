"""The rig of a clip file. Where its rest pose and its motion disagree, the motion is believed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from racekit_common import RacekitError
from retarget.edits import joined
from retarget.rest_pose import model_rig, standing_skeleton, stood_up
from retarget.rigs import RetargetRig
from rig import Body, Clip, Pose, Skeleton
from rig.arrays import UP, Floats, degrees_apart, unit
from rig.human import SIDES, TRUNK, arm, leg
from rig.humanoid import Humanoid
from rig.rotations import degrees_between

_FRAMES = 120  # are enough to tell how a file stands
# Degrees from rest at which no joint stays for a whole clip.
_BEYOND_REACH = {
    **dict.fromkeys([*TRUNK[1:], "l_clavicle", "r_clavicle"], 75.0),
    **dict.fromkeys(["l_thigh", "r_thigh"], 150.0),
    **dict.fromkeys(["l_foot", "r_foot"], 110.0),
}
_FOLDED = 80.0  # degrees between a trunk and its legs; standing, they are at 180
_UPRIGHT = np.cos(np.radians(45))
_ABOUT_AS_TALL = 0.95
_WRIST_RANGE = 70.0  # degrees
# In leg lengths.
_ON_ZERO = (0.01, 0.15)  # a rest whose toe joints are this high shows where its soles are
_THICKEST_SOLE = 0.12  # a clip that stays higher is in the air
_DEEPEST_FLOOR = 0.3  # and one that stays lower is in the water


def clip_rig(body: Body, clips: Sequence[Clip], find: Callable[[Body], Humanoid]) -> RetargetRig:
    """`clips` are the file's own, and `find` maps a body's bones or raises."""
    sample, is_bare = _sample(clips), not any(mesh.weights.any() for mesh in body.meshes)
    try:
        rig = RetargetRig(body, find(body))
    except RacekitError:
        if is_bare and (posed := _from_motion(body.skeleton, sample, find)):
            return _completed(posed, sample)
        raise
    if is_bare and not _rests_in_a_stance(rig, sample) and (posed := _from_motion(body.skeleton, sample, find)):
        return _completed(posed, sample)
    if _stands_only_in_motion(rig, sample):
        rig = RetargetRig(body.moved(rig.humanoid.upright), replace(rig.humanoid, upright=np.eye(3)))
    if not is_bare:
        return model_rig(rig.body, rig.humanoid)
    return _completed(RetargetRig(Body(standing_skeleton(rig, sample), ()), rig.humanoid), sample)


def _sample(clips: Sequence[Clip]) -> Clip:
    step = 1 + sum(map(len, clips)) // _FRAMES
    return joined([Clip("", clip.rotations[::step], clip.origins[::step]) for clip in clips])


def _trunk(rig: RetargetRig, pose: Pose) -> Floats:
    return pose.positions[:, rig.bearer("head")] - pose.positions[:, rig.bearer("pelvis")]


def _rests_in_a_stance(rig: RetargetRig, clip: Clip) -> bool:
    """Some sets lay every bone along one axis, or turn the hips round and all that hangs on them back again."""
    if not all(rig.has_limb(leg(side)) for side in SIDES):
        return True
    legs = sum(rig.joints[f"{side}_foot"] - rig.joints[f"{side}_thigh"] for side in SIDES)
    if degrees_apart(_trunk(rig, rig.rest[None])[0], np.asarray(legs)) < _FOLDED:
        return False
    # A bone that hangs on the root turns with the whole body.
    joints = {role: bone for role, bone in rig.roles.items() if rig.skeleton.parents[bone] in rig.roles.values()}
    nearest = degrees_between(clip.rotations, rig.skeleton.rotations).min(axis=0)
    return all(nearest[bone] < _BEYOND_REACH.get(role, np.inf) for role, bone in joints.items())


def _stands_only_in_motion(rig: RetargetRig, clip: Clip) -> bool:
    """The rest lies along another axis, and the root's keys stand it up. Turning the clips too would lay them down."""
    if rig.humanoid.upright[2, 2] > _UPRIGHT:
        return False
    return bool((unit(_trunk(rig, clip.poses(rig.skeleton)))[:, 2] > _UPRIGHT).mean() > 0.5)


def _from_motion(skeleton: Skeleton, clip: Clip, find: Callable[[Body], Humanoid]) -> RetargetRig | None:
    """Mapped as it stands on one of the clip's frames, and then straightened."""
    for frame in _standing_frames(skeleton, clip):
        posed = replace(skeleton, rotations=clip.rotations[frame], origins=clip.origins[frame])
        try:
            humanoid = replace(find(Body(posed, ())), upright=np.eye(3))
        except RacekitError:
            continue
        # Nothing else says what a straight wrist is, so the file's rest counts there if it is a pose at all.
        hands = [bone for side in SIDES if (bone := humanoid.roles.get(arm(side)[2])) is not None]
        relaxed = np.isin(np.arange(len(posed)), [bone for hand in hands for bone in posed.subtree(hand)])
        relaxed &= degrees_between(posed.rotations, skeleton.rotations) < _WRIST_RANGE
        posed = replace(posed, rotations=np.where(relaxed[:, None], skeleton.rotations, posed.rotations))
        rig = RetargetRig(Body(posed, ()), humanoid)
        if all(rig.has_limb(leg(side)) for side in SIDES):
            body, hub = Body(stood_up(rig, clip, whole=True), ()), rig.bearer("pelvis")
            back = (skeleton.rest.positions[hub] - body.skeleton.rest.positions[hub]) * (1 - UP)
            return RetargetRig(body.moved(offset=back), humanoid)
    return None


def _standing_frames(skeleton: Skeleton, clip: Clip) -> list[int]:
    """The best first. Many captures begin in a T, and the very tallest frame has its arms up."""
    heights = clip.poses(skeleton).positions[..., 2]
    tallness = np.median(heights, axis=1) - heights.min(axis=1)
    order = np.argsort(tallness)
    tall, *others = (int(order[round(share * (len(order) - 1))]) for share in (0.75, 0.5, 1.0))
    return list(dict.fromkeys([*([0] if tallness[0] >= _ABOUT_AS_TALL * tallness[tall] else []), tall, *others]))


def _completed(rig: RetargetRig, clip: Clip) -> RetargetRig:
    """A toe joint is not the sole. Unless the rest stands on the ground, the clip shows how far under it that is."""
    body = rig.body
    if rig.has_legs:
        toes = min(rig.joints.get(leg(side)[3], rig.joints[leg(side)[2]])[2] for side in SIDES)
        if not _ON_ZERO[0] < toes / rig.leg_length < _ON_ZERO[1]:
            pose = rig.poses(clip)
            lower = np.min([sole.lowest(pose) for sole in rig.soles], axis=0)
            floor = float(np.sort(lower)[len(lower) // 6])  # a runner's feet are down for a third of the time
            if -_DEEPEST_FLOOR < floor / rig.leg_length < _THICKEST_SOLE:
                body = body.moved(offset=(floor - rig.sole_level) * rig.humanoid.upright[2])
    return model_rig(body, rig.humanoid)
