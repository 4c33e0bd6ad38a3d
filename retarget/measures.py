"""How well a clip was retargeted. This looks only at the two clips, and at nothing that the solver says."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from retarget.contacts import Footwork, find_contacts, stride
from retarget.edits import joined
from retarget.limb_ik import degrees_a_frame
from retarget.rigs import RetargetRig, size_ratio
from retarget.solve import SourceClip, batches, by_rig
from rig import Clip, Pose
from rig.arrays import RIGHT, UP, Floats, compose, degrees_apart, length, unit
from rig.human import HUMAN, SIDES, TRUNK, arm, leg, played_on
from rig.rotations import about, to_matrix

_FULL_STRETCH = 0.999


@dataclass(frozen=True)
class FootMeasures:
    """In metres, each at its worst frame, against the source scaled by the ratio of the legs."""

    error: float  # an ankle's distance from the source's path, where the leg can reach it
    slide: float  # how much further than the source's a planted ankle moves in a frame
    penetration: float  # how much deeper than the source's a sole is under the ground
    stride: float  # the ground covered in the whole clip, from the planted feet
    hover: float = 0.0  # how far over the ground the soles stay, at their lowest. This ignores the source.


@dataclass(frozen=True)
class Measures:
    jump: float  # the most degrees that a joint turns in one frame beyond the source's
    feet: FootMeasures | None  # None when a body has no legs
    # These look at the result alone, so they also show a source that was misread.
    lean: float = 0.0  # degrees from upright of the line from the hips to the neck, on the median frame
    twist: float = 0.0  # degrees between the line of the hips and that of the shoulders, likewise
    sunk: float = 0.0  # metres that a hand, a forearm or the head goes under the ground


def measure(
    source: RetargetRig, target: RetargetRig, originals: Sequence[Clip], results: Sequence[Clip]
) -> list[Measures]:
    """Each result has the frames of its original."""
    measures: list[Measures] = []
    for batch in batches(originals, max(len(source.skeleton), len(target.skeleton))):
        done = len(measures)
        measures += _measure_together(source, target, batch, results[done : done + len(batch)])
    return measures


def _measure_together(
    source: RetargetRig, target: RetargetRig, originals: Sequence[Clip], results: Sequence[Clip]
) -> list[Measures]:
    theirs, ours = source.joined_poses(originals), target.joined_poses(results)
    their_bones, our_bones = _matched_bones(source, target)
    jumps = (_joint_steps(ours, our_bones) - _joint_steps(theirs, their_bones)).max(axis=1)
    feet = (Footwork.of(source, theirs), Footwork.of(target, ours)) if source.has_legs and target.has_legs else None
    (leans, twists), depths = _posture(target, ours), _depths(target, ours, results)
    measures = []
    for clip, end in zip(originals, np.cumsum([len(clip) for clip in originals]).tolist(), strict=True):
        frames = slice(end - len(clip), end)
        jump = float(jumps[frames.start : end - 1].max(initial=0))
        footing = feet and _feet(source, target, feet[0][frames], feet[1][frames], clip.fps)
        lean, twist = (float(np.sort(angles[frames])[len(clip) // 2]) for angles in (leans, twists))
        measures.append(Measures(jump, footing, lean, twist, float(depths[frames].max(initial=0))))
    return measures


def _posture(rig: RetargetRig, pose: Pose) -> tuple[Floats, Floats]:
    """The lean and the twist on each frame, from the joints' places alone."""
    hips, shoulders = ([pose.positions[:, rig.bearer(limb(side)[0])] for side in SIDES] for limb in (leg, arm))
    top = rig.roles.get("neck", rig.bearer("head"))
    across = hips[1] - hips[0], shoulders[1] - shoulders[0]
    trunk = pose.positions[:, top] - (hips[0] + hips[1]) / 2
    leans = np.where(length(trunk) > 0, degrees_apart(trunk, UP), 0)
    return leans, np.where(length(across[0]) * length(across[1]) > 0, degrees_apart(*across), 0)


def _depths(rig: RetargetRig, pose: Pose, clips: Sequence[Clip]) -> Floats:
    """How far the head or a hand is under the ground on each frame, by every vertex. `pose` has no fingers."""
    depths = np.zeros(len(pose.positions))
    for part in rig.extremities.values():
        if len(near := np.flatnonzero(part.nears(pose, np.array(rig.ground)))):
            if rig.finger_bones.isdisjoint(part.points.bones.tolist()):
                lowest = part.points.lowest(pose, near)
            else:
                whole = joined(clips)
                some = Clip("", whole.rotations[near], whole.origins[near])
                lowest = part.points.lowest(rig.joined_poses([some], fingers=True))
            depths[near] = np.maximum(depths[near], rig.ground - lowest)
    return depths


def _matched_bones(source: RetargetRig, target: RetargetRig) -> list[dict[str, int]]:
    """Each rig's bone for the roles that both have. The top of a spine is its chest, however many bones it has."""
    maps = [dict(rig.roles) for rig in (source, target)]
    for roles in maps:
        if spine := [role for role in TRUNK[1:4] if role in roles]:
            roles["spine2"] = roles.pop(spine[-1])
    shared = [role for role in HUMAN.names if all(role in roles for roles in maps)]
    return [{role: roles[role] for role in shared} for roles in maps]


def _joint_steps(pose: Pose, bones: dict[str, int]) -> Floats:
    """The degrees (frames - 1, roles) that each role turns against the one above it."""
    roles = list(bones)
    above = ([HUMAN.names[bone] for bone in HUMAN.ancestors(HUMAN.index(role))] for role in roles)
    parents = [next((name for name in chain if name in roles), "") for chain in above]
    joints = (
        compose(pose.axes[:, bones[parent]].mT, pose.axes[:, bone]) if parent else pose.axes[:, bone]
        for parent, bone in zip(parents, bones.values(), strict=True)
    )
    return np.array([degrees_a_frame(joint) for joint in joints]).T


def _feet(source: RetargetRig, target: RetargetRig, theirs: Footwork, ours: Footwork, fps: float) -> FootMeasures:
    scale = size_ratio(source, target)
    ground = float(source.ground_under(theirs.soles.min()))
    path = scale * theirs.ankles
    path[..., :2] += _stance(source, target, (ours.ankles - path)[..., :2])
    path[..., 2] += target.ground + target.ankle_heights - scale * (ground + source.ankle_heights)
    in_reach = length(path - ours.hips) < _FULL_STRETCH * target.leg_length
    error = length(ours.ankles - path)[in_reach].max(initial=0)

    contacts = find_contacts(ours, target.leg_length, target.ground, fps)
    expected = find_contacts(theirs, source.leg_length, ground, fps)
    drift = scale * expected.drift
    slides = length(ours.steps - drift) - length(scale * theirs.steps - drift)
    slide = slides[contacts.planted | expected.planted].max(initial=0)

    deeper = (target.ground - ours.soles) - scale * np.maximum(ground - theirs.soles, 0)
    covered, hover = float(length(stride(ours, contacts))), max(float(ours.soles.min()) - target.ground, 0.0)
    return FootMeasures(float(error), float(slide), float(deeper.max(initial=0)), covered, hover)


def _stance(source: RetargetRig, target: RetargetRig, offsets: Floats) -> Floats:
    """Where (2, 2) each scaled path lies over the ground for the whole clip, given the ankles' offsets from it.

    The paths keep their place under the hips. They may part evenly, by no more than the hips are wider.
    """
    theirs, ours = (np.array([rig.joints[f"{side}_thigh"] for side in SIDES]) for rig in (source, target))
    left, right = ours - size_ratio(source, target) * theirs
    apart = np.sort(offsets[:, 1] - offsets[:, 0], axis=0)[len(offsets) // 2]
    apart = unit(apart) * min(length(apart), length(right - left))
    return np.asarray(((left + right)[:2] + np.outer((-1, 1), apart)) / 2)


_LUNGE = np.radians(40)  # how far a fighter's thighs and calves lean


def crouch_error(rig: RetargetRig, human: RetargetRig) -> float:
    """How far the soles float when the human's crouch is played unchanged, as a share of the body's height.

    A clip lowers the hips by the human's metres, whatever the legs.
    """
    if not rig.has_legs:
        return 0.0
    axes = HUMAN.rest.axes.copy()
    for side in SIDES:
        thigh, calf = HUMAN.indices(leg(side)[:2])
        axes[[thigh, calf]] = to_matrix(about(RIGHT, np.array([_LUNGE, -_LUNGE]))) @ axes[[thigh, calf]]
    lunge = Pose(axes, HUMAN.rest.positions).local(HUMAN.parents)[0][None]
    poses = [(each.soles, each.skeleton.pose(played_on(each.skeleton, lunge))) for each in (rig, human)]
    ours, theirs = (min(float(sole.lowest(pose)[0]) for sole in soles) for soles, pose in poses)
    return float((ours - theirs) / np.ptp((rig.body.positions if rig.body.meshes else rig.rest.positions)[:, 2]))


def measure_all(motions: Sequence[SourceClip], target: RetargetRig, results: Sequence[Clip]) -> list[Measures]:
    def work(source: RetargetRig, places: list[int]) -> list[Measures]:
        return measure(source, target, [motions[place].clip for place in places], [results[place] for place in places])

    return by_rig(motions, work)
