"""The boxes that armour is fitted to, measured on the skin."""

import numpy as np

from blobber.contract import BONES, bone_numbers, is_skin, sections_of, spelled
from blobber.creature import Anchor, Box
from rig import Body
from rig.arrays import FORWARD, UP, Bools, Floats, length
from rig.rotations import frame

_NEXT_JOINT = {"upper_arm": "forearm", "forearm": "hand", "thigh": "shin", "shin": "foot"}


class SlotMeasurer:
    """Measures a body that wears its head. A slot's Z runs up the trunk or down the limb, and its Y is forward."""

    def __init__(self, body: Body) -> None:
        self._skeleton = skeleton = body.skeleton
        self._numbers = bone_numbers(skeleton.names)
        skin = Body(skeleton, tuple(mesh for mesh in body.meshes if is_skin(mesh.name)))
        # Points along the edges too, since a belt may fall between two rows of vertices.
        starts, ends = skin.triangles.ravel(), skin.triangles[:, [1, 2, 0]].ravel()
        self._points = np.concatenate([skin.positions, (2 * skin.positions[starts] + skin.positions[ends]) / 3])
        strongest = np.concatenate([skin.weights, 2 * skin.weights[starts] + skin.weights[ends]]).argmax(axis=1)
        self._owners = np.array([self._owner(bone) for bone in range(len(skeleton))])[strongest]

    def _owner(self, bone: int) -> str:
        """The contract's bone that this one's skin counts toward, if any."""
        for name in (spelled(self._skeleton.names[above]) for above in (bone, *self._skeleton.ancestors(bone))):
            if name in BONES:
                return name
            if "tail" in name or "_low" in name:
                break
        return ""

    def slots(self) -> tuple[Box, ...]:
        wanted = (slot for section in sections_of(self._skeleton.names) for slot in section.slots)
        return tuple(box for kind, bone in wanted if (box := self.measure(kind, bone, self._axes(kind, bone))))

    def measure(self, kind: str, bone: str, axes: Floats) -> Box | None:
        """The smallest box with these axes around a slot's skin, if it has any."""
        points = self._points[self._covered(kind, bone)] @ axes
        if not len(points):
            return None
        low, high = points.min(axis=0), points.max(axis=0)
        return Box(kind, Anchor(self._skeleton.names[self._numbers[bone]], axes, axes @ (low + high) / 2), high - low)

    def _joint(self, bone: str) -> Floats:
        return np.asarray(self._skeleton.rest.positions[self._numbers[bone]])

    def _on(self, *bones: str) -> Bools:
        return np.isin(self._owners, bones)

    def _covered(self, kind: str, bone: str) -> Bools:
        back = float(length(self._joint("head") - self._joint("hips")))
        if kind == "collar":
            trunk = self._on("chest", "clavicle_l", "clavicle_r")
            distances = length(self._points - self._joint("head"))
            return np.asarray(trunk & (distances < distances.min(where=trunk, initial=np.inf) + 0.12 * back))
        if kind == "belt":
            level = np.abs(self._points[:, 2] - self._joint("spine")[2] + 0.03 * back) < 0.05 * back
            return np.asarray(level & self._on("hips", "spine", "belly"))
        if kind == "knee":
            thigh = f"thigh{bone[-2:]}"
            down = self._joint(bone) - self._joint(thigh)
            return np.asarray(
                self._on(thigh, bone) & (np.abs((self._points - self._joint(bone)) @ down) < 0.17 * down @ down)
            )
        return self._on("spine", "belly") if kind == "waist" else self._on(bone)

    def _axes(self, kind: str, bone: str) -> Floats:
        name, side = bone[:-2], bone[-2:]
        way = UP
        if name in _NEXT_JOINT:
            way = self._joint(_NEXT_JOINT[name] + side) - self._joint(bone)
        elif kind == "hand":
            way = self._points[self._on(bone)].mean(axis=0) - self._joint(bone)
        elif kind == "chest":
            way = self._joint("head") - self._joint("spine")
        return np.asarray(frame(way, FORWARD)[:, ::-1] * [-1, 1, 1])
