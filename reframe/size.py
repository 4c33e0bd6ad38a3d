"""Size a body for the human's clips, and stand it on the ground."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from racekit_common import RacekitError, listed
from reframe.human_bones import Reframed
from reframe.mesh_choice import KEPT_BY_RECIPE
from rig import Body, skin
from rig.arrays import UP, Bools, Floats
from rig.geometry import ROUNDED_WELD, islands, weld
from rig.human import FEET, HUMAN, SIDES, arm, arm_twists, leg, leg_length, stance_pose
from rig.names import are_finest

SizeIn = Literal["skin", "skeleton"]

AGENT_SCALES = (0.65, 2.0)
"""The scales, against the human's, that modders report working."""
PLAUSIBLE_HEIGHTS = (0.5, 5.0)
FALLBACK_HEIGHT = 1.8
_DOUBTFUL_HEIGHT = 3.6  # twice a man. Few are meant so, and many packs are modelled at such a size.
_STOUT = 0.5  # A hump is at least this thick for what it rises above the head. A pole or a wing is thinner.
_SHORT_LEG_LIFT = 0.08  # metres for each unit of s - k: about the human's mean crouch, which short legs can't match

_FOOT_ROCK = np.radians(2)  # how far clips tip a planted foot, one way or another

_LEAST_COVER = 0.5  # of the height from the ankles to the head

_UPRIGHT = HUMAN.indices(["l_foot", "pelvis", "head"])
_HEAD = HUMAN.index("head")
_ARMS = HUMAN.indices([name for side in SIDES for name in (*arm(side), *arm_twists(side))])


@dataclass(frozen=True)
class Size:
    height: float  # in the game, from sole to crown, in the human's stance
    leg_ratio: float  # k: its legs' length in the game over the human's
    agent_scale: float  # s: the skin scales it by this much more than the human, so it is written at 1/s


def size_for_game(
    reframed: Reframed, height: float | None = None, size_in: SizeIn = "skin", agent_scale: float | None = None
) -> tuple[Reframed, Size]:
    """The body as it is written.

    A clip's root motion is in human metres. So the skeleton gets legs of the human's length as far as
    it can, and the skin's scale supplies the size. Human clips also straighten bent legs, so the
    soles are put on the ground in the human's stance, and not in the bind pose.
    """
    reframed = _finest_level(reframed)
    body = reframed.body
    _require_whole(body)
    sole, crown = sole_and_crown(body)
    notes = reframed.notes
    if height is None:
        height = crown - sole
        if not PLAUSIBLE_HEIGHTS[0] <= height <= PLAUSIBLE_HEIGHTS[1]:
            notes += (f"The model is {height:.4g} m tall, so it is built at {FALLBACK_HEIGHT} m. Set its height.",)
            height = FALLBACK_HEIGHT
        elif height >= _DOUBTFUL_HEIGHT:
            notes += (
                f"The model is {height:.2f} m tall, and is built so. That is probably the doing of the file's unit. "
                f"Set its height in the recipe: height = {FALLBACK_HEIGHT} is a man's.",
            )
    to_game = height / (crown - sole)
    has_legs = bool(body.weights[:, HUMAN.indices(leg("l") + leg("r"))].any())
    leg_ratio = to_game * leg_length(body.skeleton) / leg_length(HUMAN) if has_legs else 1.0
    if agent_scale is None:
        agent_scale = float(np.clip(leg_ratio, *AGENT_SCALES)) if size_in == "skin" else 1.0

    scale = to_game / agent_scale
    under_pelvis = np.append(body.skeleton.position("pelvis")[:2], sole)
    lift = _SHORT_LEG_LIFT * max(agent_scale - leg_ratio, 0) / agent_scale if size_in == "skin" else 0.0
    lift += scale * _mean_dip(body)
    offset = HUMAN.position("pelvis") * (1 - UP) + lift * UP - scale * under_pelvis
    written = replace(reframed.moved(scale, offset), notes=notes)
    return written, Size(height, leg_ratio, agent_scale)


def _finest_level(reframed: Reframed) -> Reframed:
    """Less the model's own coarser copies, which the Kit and other engines know by their names."""
    names = [mesh.name for mesh in reframed.body.meshes]
    wanted = {row.name for row in reframed.meshes if row.reason == KEPT_BY_RECIPE}
    kept = [is_finest or name in wanted for name, is_finest in zip(names, are_finest(names), strict=True)]
    if all(kept):
        return reframed
    body, source = (Body(b.skeleton, tuple(compress(b.meshes, kept))) for b in (reframed.body, reframed.source))
    coarse = dict.fromkeys(name for name, stays in zip(names, kept, strict=True) if not stays)
    rows = (
        replace(r, kept=False, reason="it is a lower level of detail") if r.name in coarse else r
        for r in reframed.meshes
    )
    note = f"Left out the model's own lower levels of detail ({listed(list(coarse))}). The build makes new ones."
    return replace(reframed, body=body, source=source, meshes=tuple(rows), notes=(*reframed.notes, note))


def _require_whole(body: Body) -> None:
    """Armour is rigged to a whole skeleton too."""
    heights = body.positions[body.weights[:, _ARMS].sum(axis=1) < 0.5] @ UP
    if not len(heights) or np.ptp(heights) < _LEAST_COVER * np.ptp(body.skeleton.rest.positions[_UPRIGHT] @ UP):
        raise RacekitError(
            "The model's meshes cover only a small part of its skeleton, as a helmet or a pair of gloves does.",
            "Export the whole body with its armature. To put armour on a race, use: racekit refit",
        )


def stance(body: Body) -> Floats:
    """The vertices when the human's rest rotations are played."""
    return skin(body.positions, body.weights, body.skeleton.rest, stance_pose(body.skeleton))


def sole_and_crown(body: Body) -> tuple[float, float]:
    """Their heights in the human's stance. Long arms do not count, nor does a pole on the back."""
    points = stance(body)
    on_feet = body.weights[:, FEET].sum(axis=1) > 0.5
    off_arms = body.weights[:, _ARMS].sum(axis=1) < 0.5
    return float(points[on_feet if on_feet.any() else off_arms, 2].min()), _crown(body, points, off_arms)


def _crown(body: Body, points: Floats, off_arms: Bools) -> float:
    heights, on_head = points @ UP, body.weights[:, body.skeleton.subtree(_HEAD)].sum(axis=1) > 0.5
    if not on_head.any():
        return float(heights[off_arms].max())
    top = float(heights[on_head].max())
    above = off_arms & (heights > top)
    if not above.any():
        return top
    first, welded = weld(body.positions, ROUNDED_WELD)
    labels = islands(welded[body.triangles[above[body.triangles].any(axis=1)]], len(first))[welded]
    tops = [top]
    for label in np.unique(labels[above]):
        piece = points[above & (labels == label)]
        plan = piece[:, :2] - piece[:, :2].mean(axis=0)
        thickness = np.ptp(plan @ np.linalg.eigh(plan.T @ plan)[1], axis=0).min()
        if thickness > _STOUT * (piece[:, 2].max() - top):
            tops.append(float(piece[:, 2].max()))
    return max(tops)


def _mean_dip(body: Body) -> float:
    """How far a sole's edge dips as its foot rocks forward, back and to each side: 3 mm for a man's."""
    foot = body.positions[body.weights[:, FEET[:2]].sum(axis=1) > 0.5]
    return float(_FOOT_ROCK * np.ptp(foot[:, :2], axis=0).sum() / 4) if len(foot) else 0.0
