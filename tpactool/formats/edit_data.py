"""A mesh at full precision. The game takes morph frames from here, and everything else from the vertex stream."""

from dataclasses import dataclass, field
from typing import Annotated, Any

import construct as c
import numpy as np
from numpy.typing import NDArray

from rig.arrays import Floats, Ints
from tpactool import kinds
from tpactool.formats.record import VEC4, Record, adapted, array_of, layout_of

VERTEX = np.dtype(
    [
        ("position", "<u4"),  # an index
        ("normal", VEC4),
        ("tangent", VEC4),
        ("bitangent", VEC4),  # points down the image
        ("normal_again", VEC4),
        ("uv", "<f4", 2),  # v = 0 at the bottom of the image
        ("second_uv", "<f4", 2),
        ("colour", "u1", 4),
        ("second_colour", "u1", 4),
    ]
)
SKIN = np.dtype([("weights", "<f4", 4), ("bones", "u1", 4)])

_Vectors = Annotated[Floats, array_of(VEC4)]


@dataclass(frozen=True, eq=False)
class MorphFrame:
    """Whole values, not offsets."""

    positions: _Vectors  # (positions, 4)
    normals: _Vectors  # (vertices, 4)


_FRAMES = adapted(c.Array(c.len_(c.this.frame_times), layout_of(MorphFrame)), tuple)


@dataclass(frozen=True, eq=False, kw_only=True)
class EditData(Record):
    DATA = kinds.EDIT_DATA

    positions: _Vectors  # (positions, 4)
    unknown: _Vectors = field(default_factory=lambda: np.empty(0, VEC4))
    vertices: Annotated[NDArray[Any], array_of(VERTEX)]
    triangles: Annotated[Ints, array_of(("<u4", 3))]
    frame_times: Annotated[Floats, array_of("<f4")] = field(default_factory=lambda: np.empty(0))
    frames: Annotated[tuple[MorphFrame, ...], _FRAMES] = ()
    skin: Annotated[NDArray[Any], array_of(SKIN)]  # one for each position, or none
    smoothing_groups: Annotated[Ints, array_of("<u4")] = field(default_factory=lambda: np.empty(0, int))

    def fault(self) -> str | None:
        """Why the arrays do not describe one mesh, if they don't."""
        positions, vertices = len(self.positions), len(self.vertices)
        if (self.vertices["position"] >= positions).any():
            return f"a vertex uses a position past the {positions} that there are"
        if (self.triangles >= vertices).any():
            return f"a triangle uses a vertex past the {vertices} that there are"
        if len(self.skin) not in (0, positions):
            return f"it has {len(self.skin)} skin entries for {positions} positions"
        if any((len(frame.positions), len(frame.normals)) != (positions, vertices) for frame in self.frames):
            return "a morph frame has another size than the mesh"
        points = [self.positions, *(frame.positions for frame in self.frames)]
        if not all(np.isfinite(values).all() for values in (self.skin["weights"], *(rows[:, :3] for rows in points))):
            return "a position or weight is not a finite number"
        return None


def padded(vectors: Floats, w: float = 1.0) -> Floats:
    """Vectors (..., 3) as the files hold them: single precision, with a fourth value."""
    rows = np.full((*vectors.shape[:-1], 4), w, dtype=np.float32)
    rows[..., :3] = vectors
    return rows
