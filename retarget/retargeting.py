"""Whole clips from a plan's source onto its target."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from retarget.figure import Figure
from retarget.holds import keep_holds
from retarget.legs import place_hips_and_feet, reach_goals
from retarget.plan import Plan, plan_retarget
from retarget.spans import Spans
from retarget.turns import carry_turns
from rig.arrays import Floats, dot
from rig.clip import Clip
from rig.rotations import continuous
from rig.skeleton import Pose, Skeleton

_BATCH = 40_000  # keys solved together: enough to hide numpy's cost for each call, and few enough for the cache
_SAME_POSE = np.cos(np.radians(0.5) / 2)


def retarget(plan: Plan, clips: Sequence[Clip]) -> list[Clip]:
    """The clips on the target, frame for frame. Only its pelvis, and bones outside their limbs, change position."""
    bones = max(len(plan.source.skeleton), len(plan.target.skeleton))
    return [clip for batch in batches(clips, bones) for clip in _retarget_together(plan, batch)]


def with_ankles_at(figure: Figure, clip: Clip, ankles: Floats) -> Clip:
    """The figure's own clip, with its left and right ankles moved onto these paths (frames, 2, 3)."""
    plan, pose, spans = plan_retarget(figure, figure), figure.poses(clip), _spans([clip])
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


def joined(clips: Sequence[Clip]) -> Clip:
    return Clip("", np.concatenate([clip.rotations for clip in clips]), np.concatenate([c.origins for c in clips]))


def is_same_rig(a: Skeleton, b: Skeleton) -> bool:
    return (
        a.names == b.names
        and np.array_equal(a.parents, b.parents)
        and np.allclose(a.rest.positions, b.rest.positions, atol=1e-5)
        and np.allclose(a.rest.axes, b.rest.axes, atol=1e-5)
    )


def _retarget_together(plan: Plan, clips: Sequence[Clip]) -> list[Clip]:
    spans = _spans(clips)
    has_no_use_for_fingers = plan.source.finger_bones.isdisjoint(plan.sources.tolist())
    source = (plan.source.poses_without_fingers if has_no_use_for_fingers else plan.source.poses)(joined(clips))
    pose = carry_turns(plan, source)
    place_hips_and_feet(plan, source, pose, spans)
    keep_holds(plan, source, pose, spans)
    return _keyed(plan, pose, clips, spans)


def _spans(clips: Sequence[Clip]) -> Spans:
    loops = [np.abs(dot(clip.rotations[0], clip.rotations[-1])).min() > _SAME_POSE for clip in clips]
    return Spans(np.array([len(clip) for clip in clips]), np.array([clip.fps for clip in clips]), np.array(loops))


def _keyed(plan: Plan, pose: Pose, clips: Sequence[Clip], spans: Spans) -> list[Clip]:
    skeleton, upright = plan.target.skeleton, plan.target.humanoid.upright
    if not np.array_equal(upright, np.eye(3)):
        pose = Pose(upright.T @ pose.axes, pose.positions @ upright)
    rotations, moved = pose.local(skeleton.parents)
    origins = np.repeat(skeleton.origins[None], len(moved), axis=0)
    origins[:, plan.hierarchy.loose] = moved[:, plan.hierarchy.loose]
    return [
        replace(clip, rotations=continuous(keys), origins=places)
        for clip, keys, places in zip(clips, spans.split(rotations), spans.split(origins), strict=True)
    ]
