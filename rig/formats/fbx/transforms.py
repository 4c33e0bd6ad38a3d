"""The transforms of FBX nodes, with their pivots, rotation orders and ways of inheriting scale."""

from collections.abc import Mapping, Sequence

import numpy as np

from rig.arrays import TINY, Floats, Ints, apply
from rig.formats.euler import euler_matrices
from rig.formats.fbx.document import FbxObject
from rig.formats.scene import Steps, affine, chain
from rig.rotations import to_quaternion

TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"
_PIVOTS = ("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot")
VECTORS = (TRANSLATION, ROTATION, SCALING, "PreRotation", "PostRotation", *_PIVOTS)
_ORDERS = dict(enumerate(("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")))
_SCALE_AFTER_TURNS, _WHOLE_MATRIX, _COMPENSATED = range(3)


def _vector(model: FbxObject, name: str) -> Floats:
    return np.array(model.properties.get(name, [float(name.endswith("Scaling"))] * 3), float).reshape(3)


def geometric_matrix(model: FbxObject) -> Floats:
    """What moves a node's own mesh and not its children."""
    linear = euler_matrices(_vector(model, "GeometricRotation")) * _vector(model, "GeometricScaling")
    return affine(linear, _vector(model, "GeometricTranslation"))


class FbxTransforms:
    def __init__(self, models: Sequence[FbxObject], parents: Ints) -> None:
        self._parents = parents
        self.rest = {name: np.array([_vector(model, name) for model in models]).reshape(-1, 3) for name in VECTORS}
        settings = [model.properties for model in models]
        active = [bool(one.get("RotationActive") and not one.get("RotationSpaceForLimitOnly")) for one in settings]
        self._active = np.array(active, dtype=bool)[:, None]
        self._orders = np.array(
            [_ORDERS.get(one.get("RotationOrder", 0) * on, "xyz") for one, on in zip(settings, active, strict=True)]
        )
        self._inherit_types = [one.get("InheritType", _SCALE_AFTER_TURNS) for one in settings]

    def turns(self, degrees: Floats) -> Floats:
        """The matrices of each node's `Lcl Rotation` (..., nodes, 3)."""
        turns = euler_matrices(degrees)
        for order in set(self._orders.tolist()) - {"xyz"}:
            nodes = self._orders == order
            turns[..., nodes, :, :] = euler_matrices(degrees[..., nodes, :], order)
        return turns

    def worlds(self, values: Mapping[str, Floats], turns: Floats) -> Floats:
        """World matrices (..., nodes, 4, 4), given every vector (..., nodes, 3) and the rotations as matrices."""
        turns, offsets = self._in_parents(values, turns)
        return chain(affine(self._scaled(turns, values[SCALING]), offsets), self._parents)

    @property
    def has_steps(self) -> bool:
        """Whether even scales are simply multiplied down the tree."""
        return _COMPENSATED not in self._inherit_types

    def steps(self, values: Mapping[str, Floats], turns: Floats) -> Steps:
        turns, offsets = self._in_parents(values, turns)
        return Steps(to_quaternion(turns), np.broadcast_to(offsets, turns.shape[:-1]), values[SCALING])

    def _in_parents(self, values: Mapping[str, Floats], turns: Floats) -> tuple[Floats, Floats]:
        before, after = values["PreRotation"] * self._active, values["PostRotation"] * self._active
        if before.any():
            turns = euler_matrices(before) @ turns
        if after.any():
            turns = turns @ euler_matrices(after).mT
        scales, offsets = values[SCALING], values[TRANSLATION]
        if any(values[name].any() for name in _PIVOTS):
            turn_offset, turn_pivot, scale_offset, scale_pivot = (values[name] for name in _PIVOTS)
            arm = scale_offset + scale_pivot * (1 - scales) - turn_pivot
            offsets = offsets + turn_offset + turn_pivot + apply(turns, arm)
        return turns, offsets

    def _scaled(self, turns: Floats, scales: Floats) -> Floats:
        """Local linear parts that give each way of inheriting scale when they are simply multiplied down the tree."""
        if set(self._inherit_types) <= {_WHOLE_MATRIX} or (scales == 1).all():
            return turns * scales[..., None, :]
        scales = np.where(np.abs(scales) < TINY, TINY, scales)
        carried, undone = scales.copy(), np.ones_like(scales)
        for node, (parent, inherit) in enumerate(zip(self._parents.tolist(), self._inherit_types, strict=True)):
            if parent >= 0 and inherit != _WHOLE_MATRIX:
                undone[..., node, :] = carried[..., parent, :]
                carried[..., node, :] *= carried[..., parent, :]
                if inherit == _COMPENSATED:
                    carried[..., node, :] /= scales[..., parent, :]
        return turns * carried[..., None, :] / undone[..., :, None]
