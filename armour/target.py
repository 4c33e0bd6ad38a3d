"""What is worked out once for a body, before any armour goes onto it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial import ConvexHull

from armour.beards import BeardRoom
from armour.bone_warp import BoneWarp
from armour.clipping import ClippingMeter
from armour.helmets import ALL_HEAD, HEAD, skull_seat
from armour.skin import OuterSkin
from armour.wrap import Wrap
from racekit_common import cached
from rig import Body, Material, Mesh, posed, strongest, trial_poses
from rig.arrays import dot
from rig.geometry import face_vectors, vertex_normals
from rig.human import FEET, HUMAN, SIDES, arm, grip, leg, leg_length, stance_pose, without_extra_bones
from rig.rotations import Similarity

HANDS = HUMAN.indices([arm(side)[2] for side in SIDES])
_TIPS = HUMAN.indices([name for side in SIDES for name in (leg(side)[3], grip(side))])  # placed by guess
_SAME_JOINT = 0.005  # metres: less than armour's gap from the skin, so nobody would see it
_SAME_SKIN = 0.006  # likewise
_MOST_SKIN = 0.97  # the share that must be so near. The rest may be a nose or ears.
_COMPARED = 3000  # samples of the skin
_SAME_SIZE = 0.02  # A body this near the human's size is not scaled, so that one like it keeps its armour.


@dataclass(frozen=True, eq=False)
class Fitting:
    """Everything here is at human size, which is the wearer's divided by `size`."""

    size: float
    wearer: Body  # on the human's bones alone, as armour does not swing with a tail
    human: OuterSkin
    standing: OuterSkin  # the wearer's, in the human's stance
    resting: OuterSkin  # in its bind pose
    below_head: OuterSkin  # part of `standing`
    drapes: OuterSkin | None  # the loose cloth that is part of the body, in the stance
    wrap: Wrap
    skull: Similarity
    is_human: bool  # It has the human's joints and shape, so armour fits it as it is.
    beard_room: BeardRoom | None  # in the bind pose

    @classmethod
    def of(cls, human: Body, wearer: Body, fists: bool = False, beards: Sequence[Body] = ()) -> Self:
        """With `fists` the wearer's fingers never move, and a glove goes over them like a mitten."""
        size = body_size(wearer)
        wearer = without_extra_bones(wearer).moved(scale=1 / size)
        clad = Body(wearer.skeleton, (*wearer.meshes, *_mittens(wearer))) if fists else wearer
        upright = posed(clad, stance_pose(wearer.skeleton))
        before, standing = OuterSkin.of(human), OuterSkin.of(upright)
        resting = standing if np.allclose(upright.positions, clad.positions, atol=1e-4) else OuterSkin.of(clad)
        warp = BoneWarp(HUMAN, upright.skeleton, sole_height(human), sole_height(upright))
        wrap = Wrap.between(before, standing, warp)
        is_human = size == 1 and _is_alike(before, resting, wearer)
        on_head = standing.weights[:, HEAD]
        below_head = standing.part(on_head <= max(ALL_HEAD, on_head.min()))
        drapes = OuterSkin.of_drapes(upright, standing)
        room = BeardRoom.of([beard.moved(scale=1 / size) for beard in beards], resting)
        skins = before, standing, resting, below_head, drapes
        return cls(size, wearer, *skins, wrap, skull_seat(wrap), is_human, room)


def _mittens(body: Body) -> Iterator[Mesh]:
    """The convex hull of each hand."""
    for bone in HANDS:
        rows = np.flatnonzero(body.weights[:, bone] > 0.5)
        if len(rows) < 4:
            continue
        points = body.positions[rows]
        hull = ConvexHull(points, qhull_options="QJ")
        inward = dot(face_vectors(points, hull.simplices), hull.equations[:, :3]) < 0
        triangles = np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)
        normals = vertex_normals(points, triangles)
        yield Mesh("mitten", points, normals, points[:, :2], triangles, *strongest(body.weights[rows]), Material(""))


def body_size(body: Body) -> float:
    """How much larger than the human a body is as a whole. Long legs alone, or a long trunk, don't make it so."""
    height = stance_pose(body.skeleton).positions[HEAD, 2] / HUMAN.rest.positions[HEAD, 2]
    size = float(np.median([1, height, leg_length(body.skeleton) / leg_length(HUMAN)]))
    return size if abs(size - 1) > _SAME_SIZE else 1.0


def sole_height(body: Body) -> float:
    """The lowest point of the feet, or of a body that has none."""
    on_feet = body.weights[:, FEET].sum(axis=1) > 0.5
    return float(body.positions[on_feet if on_feet.any() else slice(None), 2].min())


def _is_alike(human: OuterSkin, other: OuterSkin, wearer: Body) -> bool:
    """Hands are left out, since the same ones may be open or closed."""
    joints = np.delete(wearer.skeleton.rest.positions - HUMAN.rest.positions, _TIPS, axis=0)
    if np.abs(joints).max() > _SAME_JOINT:
        return False
    points = other.points[other.weights[:, HANDS].sum(axis=1) < 0.5][:_COMPARED]
    return bool(np.quantile(np.abs(human.clearance(points).distances), _MOST_SKIN) < _SAME_SKIN)


@dataclass(frozen=True, eq=False)
class RefitTarget:
    """One sex of a race, with the human of that sex."""

    human: Body
    body: Body
    fists: bool
    beards: tuple[Body, ...] = ()  # each that it may wear

    @cached_property
    def fitting(self) -> Fitting:
        return cached(_fitting_for, self)

    @cached_property
    def meter(self) -> ClippingMeter:
        return ClippingMeter(self.body, trial_poses(self.body.skeleton))

    @cached_property
    def human_meter(self) -> ClippingMeter:
        return ClippingMeter(self.human, trial_poses(self.human.skeleton))


def _fitting_for(target: RefitTarget) -> Fitting:
    return Fitting.of(target.human, target.body, target.fists, target.beards)
