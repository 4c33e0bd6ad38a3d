"""What a build says about clips that it leaves as they are."""

from collections.abc import Sequence

import numpy as np

from racekit.clips.figures import game_figure
from racekit.clips.names import guess_roles
from racekit.source import Source
from rig.arrays import RIGHT
from rig.body import Body
from rig.clip import Clip
from rig.human import HUMAN, SIDES, TRUNK, leg
from rig.model import Model
from rig.rotations import about, degrees_between, to_matrix
from rig.skeleton import Pose
from rig.words import listed

_LUNGE = np.radians(40)  # how far a fighter's thighs and calves lean
_MOVES_DEGREES = 5.0
_FAR_OFF = 0.03  # of the body's height


def footing_notice(body: Body) -> str | None:
    """For the body as written. A clip lowers the hips by the human's metres, whatever the legs."""
    figure = game_figure(body)
    if not figure.has_legs:
        return None
    axes = HUMAN.rest.axes.copy()
    for side in SIDES:
        thigh, calf = HUMAN.indices(leg(side)[:2])
        axes[[thigh, calf]] = to_matrix(about(RIGHT, np.array([_LUNGE, -_LUNGE]))) @ axes[[thigh, calf]]
    lunge = Pose(axes, HUMAN.rest.positions).local(HUMAN.parents)[0][None]
    ours, theirs = (
        min(float(sole.lowest(each.skeleton.pose(lunge))[0]) for sole in each.soles) for each in (figure, game_figure())
    )
    share = (ours - theirs) / np.ptp(body.positions[:, 2] if body.meshes else figure.rest.positions[:, 2])
    if abs(share) < _FAR_OFF:
        return None
    fault = "long for the human's clips: its feet float" if share > 0 else "short for the human's clips: its feet sink"
    return (
        f"Its legs are {fault} by about {abs(share):.0%} of its height as it crouches, and slide as it walks. "
        'Set human_set = "retarget" under [clips] to convert them.'
    )


def unused_clips_notice(model: Model) -> str | None:
    names = [take.name for take in model.takes]
    if not names:
        return None
    roles = ", ".join(guess_roles(names))
    offer = f"Add a [clips] table to use them for {roles}." if roles else "Bind them under [clips]."
    return f"The model's own clips ({len(names)}) are not used: it plays the human's. {offer}"


def folded_motion_notice(source: Source, clips: Sequence[Clip]) -> str | None:
    """Where a model's own clips bend a tail or a jaw. Fingers go unsaid, as no race's move."""
    humanoid, body = source.humanoid, source.model.body
    lost = np.array([owner in TRUNK for owner in humanoid.owners]) & body.weights.any(axis=0)
    lost[[above for bone in humanoid.roles.values() for above in (bone, *body.skeleton.ancestors(bone))]] = False
    bones = np.flatnonzero(lost)
    turns = [degrees_between(clip.rotations[:, bones], clip.rotations[:1, bones]).max(axis=0) for clip in clips]
    names = [body.skeleton.names[bone] for bone in bones[np.max(turns, axis=0) > _MOVES_DEGREES]] if clips else []
    return (
        f"Its clips also move {listed(names)}. A race has only the human's 28 bones, so those stay still."
        if names
        else None
    )
