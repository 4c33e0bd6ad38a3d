"""Press armour flat where a beard hangs against it, so that the beard is on top."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from armour.skin import OuterSkin
from rig import Body
from rig.arrays import FORWARD, Floats, dot, reject, smoothstep, unit
from rig.geometry import face_vectors, interpolate, scatter, weld
from rig.human import HUMAN

_ABOVE_CHEST = HUMAN.indices(["neck", "head"])
_SAMPLES = 3000  # of each beard: a dozen for each patch of a long one
_PATCH = 0.015  # metres across. Only a beard's outermost hair in each patch must show.
_THICKEST = 0.12  # metres off the chest, past which a beard is over any armour
_MARGIN = 0.004  # metres between the outermost hair and the armour
_THINNEST = 0.014  # metres off the skin that armour keeps, even under a beard that touches it
_SLOPE = 0.45  # of the hollow's sides: about 25°, which reads as the shape of the chest and not as a dent
_FACING = (0.0, 0.4)  # the cosines to the chest's direction, between which armour begins to be its front


@dataclass(frozen=True, eq=False)
class BeardRoom:
    """The outside of the lowest of some beards, where they hang over the chest."""

    points: Floats  # (n, 3)
    outward: Floats  # (3,), the way that the chest faces there

    @classmethod
    def of(cls, beards: Sequence[Body], skin: OuterSkin) -> Self | None:
        hanging = [_over_chest(beard, skin) for beard in beards if face_vectors(beard.positions, beard.triangles).any()]
        if not any(map(len, hanging)):
            return None
        outward = unit(skin.exact_clearance(np.vstack(hanging)).outward.sum(axis=0))
        return cls(np.vstack([_outermost(points, outward) for points in hanging]), outward)

    def pressed(self, points: Floats, freedom: Floats, skin: OuterSkin) -> Floats:
        """The further out a layer was, the further out it stays, so the layers of separate items keep their order."""
        low, high = self.points.min(axis=0) - _THICKEST, self.points.max(axis=0) + _THICKEST
        rows = np.flatnonzero(((points > low) & (points < high)).all(axis=1) & (freedom > 0))
        near, found = points[rows], skin.clearance(points[rows])
        aside = cdist(reject(near, self.outward), reject(self.points, self.outward))
        ceilings = (self.points @ self.outward + _SLOPE * np.maximum(aside - _PATCH / 2, 0)).min(axis=1) - _MARGIN
        room = np.maximum(found.distances + ceilings - near @ self.outward, _THINNEST)
        # The inner half of the room is left as it is, and all that was further out shares the other half.
        beyond = np.maximum(found.distances - room / 2, 0)
        moves = beyond**2 / (beyond + room / 2) * smoothstep(*_FACING, found.outward @ self.outward)
        points = points.copy()
        points[rows] -= (moves * freedom[rows])[:, None] * self.outward
        return points


def _over_chest(beard: Body, skin: OuterSkin) -> Floats:
    points = interpolate(beard.positions, *scatter(beard.positions, beard.triangles, _SAMPLES))
    found = skin.exact_clearance(points)
    on_chest = skin.weights[found.nearest][:, _ABOVE_CHEST].sum(axis=1) < 0.5
    return np.asarray(points[on_chest & (dot(found.outward, FORWARD) > 0) & (found.distances < _THICKEST)])


def _outermost(points: Floats, outward: Floats) -> Floats:
    points = points[np.argsort(-points @ outward)]
    return np.asarray(points[weld(reject(points, outward), _PATCH)[0]])
