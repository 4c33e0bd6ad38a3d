"""How well hit capsules fit a skin."""

from dataclasses import dataclass

import numpy as np

from physics.capsules import Capsules, hit_capsules, sphere_directions, with_head_scaled
from physics.skin import SkinSamples
from rig import Body, Physics
from rig.arrays import Floats
from rig.geometry import point_tree

NEAR, FAIRLY_NEAR = 0.03, 0.06
"""Distances from the skin, as shares of the body's height."""

_SHELL_DIRECTIONS = 400
_WORTH_NAMING = 0.001  # of the skin's area


@dataclass(frozen=True)
class LeftOut:
    """Skin that no capsule holds, such as a long ear or a tail."""

    bone: str  # the one that moves it most
    share: float  # of the whole skin
    area: float  # square metres


@dataclass(frozen=True)
class Coverage:
    held: float  # the share of the skin's area that lies inside a capsule
    within_3_percent: float  # the share of the capsules' outer surface within 3% of the body's height from the skin
    within_6_percent: float
    left_out: tuple[LeftOut, ...]  # largest first

    def summary(self) -> str:
        if not self.held:
            return "Hit capsules cover none of the body."
        percent, near = (3, self.within_3_percent) if self.within_3_percent >= 0.9 else (6, self.within_6_percent)
        parts = ", ".join(f"{part.share:.1%} on {part.bone}" for part in self.left_out[:3])
        return (
            f"Hit capsules cover {self.held:.2%} of the body{f' (left out: {parts})' if parts else ''}. "
            f"{near:.0%} of their surface is near it: within {percent}% of its height."
        )


def held_share(body: Body, physics: Physics, game_scale: float = 1.0) -> float:
    """`Coverage.held`, less ears, horns and hats: the skin that sticks out of a head which is mostly held."""
    skin = SkinSamples.pair(body)[1]
    held = _gaps(skin, _placed(body, with_head_scaled(physics, 1 / game_scale), skin)) <= 0
    owners = skin.weights(body.weights, np.arange(len(held))).argmax(axis=1)
    on_head = owners == body.skeleton.by_plain_name.get("head", -1)
    if 2 * held[on_head].sum() > on_head.sum():
        held = held[held | ~on_head]
    return float(held.mean())


def measure_coverage(body: Body, physics: Physics, game_scale: float = 1.0) -> Coverage:
    """The fit in the bind pose. `game_scale` is what the head's hit radius was multiplied by."""
    return coverage_of(SkinSamples.pair(body)[1], body, with_head_scaled(physics, 1 / game_scale))


def coverage_of(skin: SkinSamples, body: Body, physics: Physics) -> Coverage:
    capsules = _placed(body, physics, skin)
    outside = np.flatnonzero(_gaps(skin, capsules) > 0)
    bones = skin.weights(body.weights, outside).argmax(axis=1)
    shares = np.bincount(bones, minlength=len(body.skeleton)) / len(skin.points)
    left_out = tuple(
        LeftOut(body.skeleton.names[bone], float(shares[bone]), float(shares[bone] * skin.area))
        for bone in np.argsort(-shares, kind="stable")
        if shares[bone] >= _WORTH_NAMING
    )
    held = 1 - len(outside) / len(skin.points)
    if not len(capsules):
        return Coverage(held, 0.0, 0.0, left_out)
    shell = capsules.shell(sphere_directions(_SHELL_DIRECTIONS))
    outer = capsules.clearance(shell) > -1e-5
    points, areas = shell.points[outer], shell.areas[outer]
    distances = point_tree(skin.points).query(points, distance_upper_bound=2 * FAIRLY_NEAR)[0]
    near, fairly_near = (float(areas[distances <= limit].sum() / areas.sum()) for limit in (NEAR, FAIRLY_NEAR))
    return Coverage(held, near, fairly_near, left_out)


def _placed(body: Body, physics: Physics, skin: SkinSamples) -> Capsules:
    capsules = hit_capsules(physics, body.skeleton.rest)
    return Capsules((capsules.ends - skin.centre) / skin.height, capsules.radii / skin.height)


def _gaps(skin: SkinSamples, capsules: Capsules) -> Floats:
    return np.asarray(capsules.gaps(skin.points).min(axis=0, initial=np.inf))
