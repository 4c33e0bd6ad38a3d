"""Whole clips from their rigs onto a target, with one plan for each rig."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from racekit_common import RacekitError
from retarget.clearance import floor_under, raise_hands, raise_head
from retarget.legs import place_hips_and_feet, reach_goals
from retarget.plan import RetargetPlan, plan_retarget
from retarget.rigs import RetargetRig, turned_pose
from retarget.spans import Spans
from retarget.two_hands import keep_holds
from rig import Clip, Pose, Skeleton
from rig.arrays import TINY, Floats, apply, compose, length, unit
from rig.human import SIDES, arm, arm_twists
from rig.rotations import about, continuous, slerp, to_matrix, to_quaternion

# A wrist's roll, and how much of it the forearm shares. That fades out where +180° meets -180°, so it can't jump.
_ROLLS = np.radians([-180, -130, 130, 180])
_SHARED_ROLLS = np.radians([0, -130, 130, 0])
_ON_FOREARM = 0.25  # how far a twist bone may be from the line of the forearm, in forearm lengths
_BATCH = 250_000  # keys solved together: enough to hide numpy's cost for each call, and few enough for the cache
_MOST_POSES = 2_500_000  # one clip's frames times the bones of both rigs: some 500 bytes each
_Result = TypeVar("_Result")


def retarget_turns(plan: RetargetPlan, source: Pose) -> Pose:
    """The target with every bone turned as its source is, and its pelvis still at rest."""
    rest, hierarchy = plan.target.rest, plan.hierarchy
    axes = np.empty((len(source.axes), *rest.axes.shape), order="F")
    for bone in range(len(rest.axes)):
        link = plan.links.get(bone)
        if link and link.share:
            ends = (compose(source.axes[:, end], plan.neutral[end].T) for end in (link.source, link.toward))
            low, high = map(to_quaternion, ends)
            axes[:, bone] = compose(to_matrix(slerp(low, high, link.share)), rest.axes[bone])
        elif bone == hierarchy.hub or bone in hierarchy.carriers:
            axes[:, bone] = compose(source.axes[:, plan.sources[bone]], plan.corrections[bone])
        else:
            axes[:, bone] = rest.axes[bone]
    for side in SIDES:
        _share_roll(plan, axes, side)

    positions = _on_every_frame(rest.positions, len(axes))
    for bone, carrier in hierarchy.carriers.items():
        offset = (rest.positions[bone] - rest.positions[carrier]) @ rest.axes[carrier]
        positions[:, bone] = positions[:, carrier] + apply(axes[:, carrier], offset)
    return Pose(axes, positions)


def _on_every_frame(values: Floats, count: int) -> Floats:
    return np.repeat(values.T[..., None], count, axis=-1).T


def _share_roll(plan: RetargetPlan, axes: Floats, side: str) -> None:
    """Give the wrist's roll to forearm twist bones that the source lacks, or the skin pinches at the wrist."""
    target = plan.target
    if not all(role in target.roles for role in arm(side)[1:]):
        return
    elbow, wrist = (target.roles[role] for role in arm(side)[1:])
    rest = target.rest
    forearm = rest.positions[wrist] - rest.positions[elbow]
    shares = _twist_bones(plan, side, elbow, forearm)
    if not shares:
        return
    forearm_turn = compose(axes[:, elbow], rest.axes[elbow].T)
    relative = to_quaternion(compose(forearm_turn.mT, compose(axes[:, wrist], rest.axes[wrist].T)))
    roll = np.interp(2 * np.arctan2(relative[:, 1:] @ unit(forearm), relative[:, 0]), _ROLLS, _SHARED_ROLLS)
    for bone, share in shares.items():
        axes[:, bone] = compose(compose(forearm_turn, to_matrix(about(forearm, share * roll))), rest.axes[bone])


def _twist_bones(plan: RetargetPlan, side: str, elbow: int, forearm: Floats) -> dict[int, float]:
    """The bones along the forearm that only follow it, each with how far along it lies."""
    target = plan.target
    owners = (arm(side)[1], arm_twists(side)[1])
    shares = {}
    for bone in plan.hierarchy.carried_by(elbow)[1:]:
        if target.humanoid.owners[bone] in owners and plan.links[bone].source == plan.links[elbow].source:
            offset = target.rest.positions[bone] - target.rest.positions[elbow]
            along = float(offset @ forearm) / max(float(forearm @ forearm), TINY)
            if 0.1 < along < 1.05 and length(offset - along * forearm) < _ON_FOREARM * length(forearm):
                shares[bone] = along
    return shares


def retarget(plan: RetargetPlan, clips: Sequence[Clip]) -> list[Clip]:
    """The clips on the target, frame for frame. Only its pelvis, and bones outside their limbs, change position."""
    bones = max(len(plan.source.skeleton), len(plan.target.skeleton))
    return [clip for batch in batches(clips, bones) for clip in _retarget_together(plan, batch)]


def with_ankles_at(rig: RetargetRig, clip: Clip, ankles: Floats) -> Clip:
    """The rig's own clip, with its left and right ankles moved onto these paths (frames, 2, 3)."""
    plan, pose, spans = plan_retarget(rig, rig), rig.poses(clip), Spans.of([clip])
    reach_goals(plan, pose, spans, list(ankles.swapaxes(0, 1)))
    return _keyed(plan, pose, [clip], spans)[0]


def batches(clips: Sequence[Clip], bones: int) -> Iterator[list[Clip]]:
    batch: list[Clip] = []
    keys = 0
    for clip in clips:
        batch.append(clip)
        keys += len(clip) * bones
        if keys >= _BATCH:
            yield batch
            batch, keys = [], 0
    if batch:
        yield batch


def is_same_rig(a: Skeleton, b: Skeleton) -> bool:
    return (
        a.names == b.names
        and np.array_equal(a.parents, b.parents)
        and np.allclose(a.rest.positions, b.rest.positions, atol=1e-5)
        and np.allclose(a.rest.axes, b.rest.axes, atol=1e-5)
    )


def _retarget_together(plan: RetargetPlan, clips: Sequence[Clip]) -> list[Clip]:
    spans = Spans.of(clips)
    source = plan.source.joined_poses(clips, fingers=not plan.source.finger_bones.isdisjoint(plan.sources.tolist()))
    pose = retarget_turns(plan, source)
    place_hips_and_feet(plan, source, pose, spans)
    floor = floor_under(plan.target, pose)
    raise_head(plan, pose, spans, floor)  # again, as the hips may have given way to the legs
    keep_holds(plan, source, pose, spans)
    raise_hands(plan, pose, spans, floor)
    return _keyed(plan, pose, clips, spans)


def _keyed(plan: RetargetPlan, pose: Pose, clips: Sequence[Clip], spans: Spans) -> list[Clip]:
    skeleton, upright = plan.target.skeleton, plan.target.humanoid.upright
    if not np.array_equal(upright, np.eye(3)):
        pose = turned_pose(pose, upright.T)
    rotations = np.empty((*pose.axes.shape[:2], 4), order="F")
    origins = _on_every_frame(skeleton.origins, len(rotations))
    for bone, parent in enumerate(skeleton.parents.tolist()):
        axes, position = pose.axes[:, bone], pose.positions[:, bone]
        rotations[:, bone] = to_quaternion(axes if parent < 0 else compose(pose.axes[:, parent].mT, axes))
        if bone in plan.hierarchy.loose:
            origins[:, bone] = (
                position if parent < 0 else apply(pose.axes[:, parent].mT, position - pose.positions[:, parent])
            )
    return [
        replace(clip, rotations=continuous(keys), origins=places)
        for clip, keys, places in zip(clips, spans.split(rotations), spans.split(origins), strict=True)
    ]


@dataclass(frozen=True, eq=False)
class SourceClip:
    clip: Clip
    rig: RetargetRig  # one object for all clips of one rig
    path: Path | None
    notes: tuple[str, ...] = ()


def retarget_all(motions: Sequence[SourceClip], target: RetargetRig, stance: SourceClip | None) -> list[Clip]:
    """`stance` counts for the rigs that have its bones."""
    for motion in motions:
        most = _MOST_POSES // (len(motion.rig.skeleton) + len(target.skeleton))
        if len(motion.clip) > most:
            raise RacekitError(
                f'"{motion.clip.name}" has {len(motion.clip):,} frames, and on these rigs the limit is {most:,}.',
                "Cut it into shorter clips, or leave it out.",
            )

    def work(source: RetargetRig, places: list[int]) -> list[Clip]:
        fits = stance is not None and stance.rig.skeleton.names == source.skeleton.names
        neutral = source.poses(stance.clip)[0] if stance and fits else None
        return retarget(plan_retarget(source, target, neutral), [motions[place].clip for place in places])

    return by_rig(motions, work)


def by_rig(motions: Sequence[SourceClip], work: Callable[[RetargetRig, list[int]], list[_Result]]) -> list[_Result]:
    """The results, in the order of the motions."""
    rigs: dict[RetargetRig, list[int]] = {}
    for place, motion in enumerate(motions):
        rigs.setdefault(motion.rig, []).append(place)
    done: dict[int, _Result] = {}
    for source, places in rigs.items():
        done |= dict(zip(places, work(source, places), strict=True))
    return [done[place] for place in range(len(motions))]
