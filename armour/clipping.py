"""How well a piece sits on a body. Measured on the skin's own triangles, which the fit never looks at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from rig import Body, Pose, Skeleton, skin
from rig.arrays import FORWARD, RIGHT, UP, Floats, Ints, unit
from rig.geometry import Volume, face_vectors, nearest_few, point_tree, signed_distance, solid_faces
from rig.human import HUMAN, played_on
from rig.rotations import about, multiply

DEEP = 0.005
"""A vertex further inside the skin than this is clipped."""
_CANDIDATES = 12
_ARMS_DOWN = (("l_upperarm_twist", FORWARD, -35), ("r_upperarm_twist", FORWARD, 35))
# Turns in degrees about the model's axes, as they lie at rest. About RIGHT, a hanging limb swings forward.
_POSES = (
    (*_ARMS_DOWN, ("l_thigh", RIGHT, 28), ("r_thigh", RIGHT, -18), ("r_calf", RIGHT, -20)),  # walking
    (  # running
        *_ARMS_DOWN,
        *(("r_thigh", RIGHT, 50), ("r_calf", RIGHT, -55), ("l_thigh", RIGHT, -25), ("l_calf", RIGHT, -70)),
        *(("spine", RIGHT, -10), ("l_foretwist", RIGHT, 70), ("r_foretwist", RIGHT, 70)),
    ),
    (  # on guard
        *(("spine1", UP, -20), ("head", UP, 20), ("l_thigh", RIGHT, 30), ("l_calf", RIGHT, -35)),
        *(("l_upperarm_twist", UP, -45), ("l_foretwist", UP, -70), ("r_foretwist", RIGHT, 80)),
    ),
    (  # about to strike
        *(("spine", UP, -15), ("spine2", RIGHT, 10), ("head", RIGHT, -12), ("r_clavicle", FORWARD, -15)),
        *(("r_upperarm_twist", FORWARD, -55), ("r_foretwist", RIGHT, 75)),
    ),
    (  # crouched behind a shield, looking aside
        *(("spine", RIGHT, -25), ("spine1", RIGHT, -15), ("neck", RIGHT, 15), ("head", UP, 45), ("head", RIGHT, -15)),
        *(("l_thigh", RIGHT, 75), ("l_calf", RIGHT, -95), ("r_thigh", RIGHT, 40), ("r_calf", RIGHT, -85)),
        *(("l_clavicle", FORWARD, 15), ("l_upperarm_twist", RIGHT, 60), ("l_foretwist", RIGHT, 80)),
        *(("r_upperarm_twist", FORWARD, 45), ("r_foretwist", RIGHT, 110)),
    ),
)


@dataclass(frozen=True, eq=False)
class Surface:
    """A skin in one pose."""

    volume: Volume
    outer: Ints  # the triangles that can be seen at rest

    @cached_property
    def _tree(self) -> KDTree:
        return point_tree(self.volume.positions[self.outer].mean(axis=1))

    def distances(self, points: Floats) -> Floats:
        """To the skin, from either side."""
        found = nearest_few(self._tree, points, _CANDIDATES)
        return np.abs(signed_distance(points, self.volume.positions[self.outer[found]]))

    def depths(self, points: Floats) -> Floats:
        """How far inside each point is; 0 outside."""
        depths, inside = np.zeros(len(points)), self.volume.holds(points)
        depths[inside] = self.distances(points[inside])
        return depths


@dataclass(frozen=True)
class Clipping:
    at_rest: float  # the share of vertices that are clipped
    in_motion: float  # the mean share over the poses
    deepest: float  # metres, at rest or in any pose
    stand_off: float  # metres that nine vertices in ten are within, at rest
    lowest: float  # the height of the lowest vertex, at rest


@dataclass(frozen=True, eq=False)
class ClippingMeter:
    """A body at rest and in some poses, ready to have many pieces measured on it."""

    body: Body
    poses: Pose  # (frames, bones)

    @cached_property
    def _resting(self) -> Surface:
        positions = self.body.positions
        triangles = self.body.triangles[solid_faces(positions, self.body.triangles)]
        volume = Volume(positions, triangles)
        seen = volume.bounded_at(positions[triangles].mean(axis=1), unit(face_vectors(positions, triangles)))
        return Surface(volume, triangles[seen])

    @cached_property
    def _moving(self) -> list[Surface]:
        frames = skin(self.body.positions, self.body.weights, self.body.skeleton.rest, self.poses)
        return [Surface(Volume(positions, self._resting.volume.triangles), self._resting.outer) for positions in frames]

    def depths_in_motion(self, piece: Body, most: int | None = None) -> Floats:
        """How far inside the skin (poses, vertices) the piece is. With `most`, only about that many are tried."""
        some = _some(piece, most)
        frames = skin(piece.positions[some], piece.weights[some], self.body.skeleton.rest, self.poses)
        return np.array([surface.depths(posed) for surface, posed in zip(self._moving, frames, strict=True)])

    def stand_off(self, piece: Body, most: int | None = None) -> float:
        points = piece.positions[_some(piece, most)]
        return float(np.quantile(self._resting.distances(points) * ~self._resting.volume.holds(points), 0.9))

    def measure(self, piece: Body, most: int | None = None) -> Clipping:
        depths, moving = self._resting.depths(piece.positions), self.depths_in_motion(piece, most)
        return Clipping(
            at_rest=float((depths > DEEP).mean()),
            in_motion=float((moving > DEEP).mean()),
            deepest=float(max(depths.max(), moving.max())),
            stand_off=self.stand_off(piece, most),
            lowest=float(piece.positions[:, 2].min()),
        )


def _some(piece: Body, most: int | None) -> slice:
    return slice(None, None, len(piece.positions) // most + 1 if most else 1)


def trial_poses(skeleton: Skeleton) -> Pose:
    """The poses (frames, bones) on a race's skeleton, played as the game plays a clip."""
    rotations = np.tile(HUMAN.rotations, (len(_POSES), 1, 1))
    for pose, turns in zip(rotations, _POSES, strict=True):
        for name, axis, degrees in turns:
            bone = HUMAN.index(name)
            pose[bone] = multiply(pose[bone], about(axis @ HUMAN.rest.axes[bone], np.radians(degrees)))
    return skeleton.pose(played_on(skeleton, rotations))
