"""The clips that a race plays, and made-up poses for where it has none at hand."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from morphs import POSES, hand_frame
from racekit.preview.figures import GRIP, plain_figure, posed_meshes
from racekit.preview.people import People
from racekit_common import RacekitError
from rig import TRIAL_POSE_NAMES, Clip, Pose, Skeleton, trial_poses, turned
from rig.arrays import FORWARD, RIGHT
from rig.human import stance_pose
from rig.rotations import about, to_matrix
from tpactool import Entry, kinds, read_clip
from tpactool.formats import ClipRecord

# The motions that show a body best, each with the beginnings of the actions that play it, best first.
TELLING = {
    "a walk": ("act_walk_forward_unarmed", "act_walk_forward"),
    "a run": ("act_run_forward_unarmed", "act_run_forward"),
    "standing": ("act_walk_idle_unarmed", "act_idle_"),
    "a crouch": ("act_crouch_walk_idle_unarmed", "act_crouch_walk_forward"),
    "a swing": ("act_release_slashright_1h", "act_release_"),
    "a cheer": ("act_cheer_1",),
    "a death": ("act_death_fall_back", "act_fall_back", "act_death_"),
}
_AT_EASE = (("l_upperarm_twist", FORWARD, -28), ("r_upperarm_twist", FORWARD, 28))
_BENDS = (("thigh", 80), ("calf", -115), ("foot", 35), ("foretwist", 50))
_CROUCH = (
    *_AT_EASE,
    *(("spine", RIGHT, -25), ("spine1", RIGHT, -10), ("head", RIGHT, 25)),
    *((f"{side}_{bone}", RIGHT, degrees) for side in "lr" for bone, degrees in _BENDS),
)


@dataclass(frozen=True, eq=False)
class Played:
    clip: Clip
    hands: int = GRIP  # the hands' channel


def telling_clips(people: People) -> dict[str, Entry]:
    """Those of the `TELLING` motions that the race binds to a clip in some package."""
    found: dict[str, Entry] = {}
    actions = sorted(people.bindings, key=len) if people.delivery.index.of_kind(kinds.CLIP) else []
    for motion, starts in TELLING.items():
        names = (people.bindings[action] for start in starts for action in actions if action.startswith(start))
        if entry := people.delivery.index.find(kinds.CLIP, next(names, "")):
            found[motion] = entry
    return found


def read_played(people: People, entry: Entry) -> Played:
    item = people.delivery.index.load(entry)
    record = ClipRecord.of(item)
    left, right = (min(max(pose, POSES[0]), POSES[-1]) for pose in (record.left_hand_pose, record.right_hand_pose))
    own = people.own_bones
    clip = own.clip_on_stand_in(read_clip(item, own.skeleton)) if own else read_clip(item, people.skeleton)
    return Played(clip, hand_frame(left, right))


def telling_poses(people: People, motions: tuple[str, ...]) -> dict[str, Pose]:
    """A frame of the race's clip for each motion. Failing that, a made-up pose, whose name says so."""
    entries, poses, made_up = telling_clips(people), {}, None
    for motion in motions:
        with suppress(RacekitError, KeyError):  # One of Native's may be in a form that we can't read.
            clip = read_played(people, entries[motion]).clip
            frame = len(clip) - 1 if motion == "a death" else _widest_frame(people, clip)
            poses[motion] = people.skeleton.pose(clip.rotations[frame], clip.origins[frame])
            continue
        made_up = made_up or made_up_poses(people)
        poses[f"{motion} (made up)"] = made_up[motion]
    return poses


def _widest_frame(people: People, clip: Clip) -> int:
    """The one that reaches furthest from front to back: a full stride, or a blow at its end."""
    return int(np.ptp(clip.poses(people.skeleton).positions[..., 1], axis=1).argmax())


def arms_lowered(skeleton: Skeleton) -> Pose:
    """The human's stance, made narrow enough for a row of people."""
    return skeleton.pose(turned(skeleton, _AT_EASE))


def made_up_poses(people: People) -> dict[str, Pose]:
    """Each is as far from the ground as the man is when he stands, so feet that float still do."""
    stance, trials = stance_pose(people.skeleton), trial_poses(people.skeleton)
    poses = {name: trials[number] for number, name in enumerate(TRIAL_POSE_NAMES)}
    poses["a crouch"] = people.skeleton.pose(turned(people.skeleton, _CROUCH))
    onto_back = to_matrix(about(RIGHT, np.pi / 2))
    poses["a death"] = Pose(onto_back @ stance.axes, (stance.positions - stance.positions[0]) @ onto_back.T)
    man = plain_figure(people, people.skins[0])

    def lowest(pose: Pose) -> float:
        meshes = posed_meshes(people, man, pose, with_cloth=False)
        heights = [mesh.positions[:, 2].min() / man.look.agent_scale for mesh in meshes]
        return float(min(*heights, pose.positions[:, 2].min(), np.inf))

    ground = lowest(stance)
    return {name: Pose(pose.axes, pose.positions - [0, 0, lowest(pose) - ground]) for name, pose in poses.items()}
