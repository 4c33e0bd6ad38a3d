"""Turn a weapon or a shield to the game's axes, with its grip at the origin.

A weapon runs along +Z, with an axe's edge toward -X. A shield faces +Z, with its point toward +Y, as real ones do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from racekit_common import RacekitError
from rig import Body, Mesh
from rig.arrays import TINY, UP, Floats, length, reject, unit
from rig.geometry import face_vectors, interpolate, scatter
from rig.human import HUMAN

_SAMPLES, _SLICES = 20_000, 40
_END = slice(1, 9)  # the slices that tell a handle from a head: past a pommel or a point, and short of a guard
_GUARD = 1.8  # times the handle's width: a slice as wide is no longer handle
_HILT = 0.4  # of the length. A shorter handle is a hilt, and is held just under its guard.
_UNDER_GUARD = 0.07  # of the length
_ON_SHAFT = 0.1  # of the length: a hand further from the shaft is not holding it in this pose
_MIDDLE = (0.4, 0.6)  # A hand between these shares of the length does not say which end is the head.
_APART, _HALF = 0.1, (0.3, 0.7)  # of a pair: the gap over their span, and the share of their surface that one has
_BOARD = (0.35, 0.55)  # a shield's least width over its height, and greatest thickness over its width
_ROUND = 0.9  # width over height
_ODD_MOMENTS = ((1, 1), (3, 0), (1, 2), (3, 1), (1, 3))  # Each is zero about a mirror line.
_TALLER = 1.0  # what height is worth against unevenness, which decides between an oblong's two mirror lines


@dataclass(frozen=True, eq=False)
class Gripped:
    meshes: tuple[Mesh, ...]  # on no bone
    grip: float  # where the hand is, as a share of the length from the butt, or of a shield's height from its foot
    by_hand: bool  # whether the model's hand showed that
    is_hilt: bool = False

    @property
    def bounds(self) -> Floats:
        """(2, 3): the least and the greatest."""
        points = Body(HUMAN, self.meshes).positions
        return np.array([points.min(axis=0), points.max(axis=0)])

    @property
    def length(self) -> float:
        return float(np.ptp(self.bounds, axis=0).max())

    @property
    def is_round(self) -> bool:
        width, height, _ = np.ptp(self.bounds, axis=0)
        return bool(width > _ROUND * height)

    def scaled(self, factor: float) -> "Gripped":
        return replace(self, meshes=tuple(mesh.transformed(factor * np.eye(3), np.zeros(3)) for mesh in self.meshes))


def one_of_a_pair(meshes: Sequence[Mesh]) -> tuple[Mesh, ...]:
    """The right one, if these are two things of a like size that lie side by side and well apart."""
    across = np.sort(_cloud(meshes)[:, 0])
    at = int(np.diff(across).argmax())
    size = np.ptp(Body(HUMAN, tuple(meshes)).positions, axis=0).max()
    if across[at + 1] - across[at] < _APART * size or not _HALF[0] < at / len(across) < _HALF[1]:
        return tuple(meshes)
    right = [(mesh.positions[mesh.triangles, 0] > across[at : at + 2].mean()).all(axis=1) for mesh in meshes]
    return tuple(mesh.part(kept) for mesh, kept in zip(meshes, right, strict=True) if kept.any())


def is_board(meshes: Sequence[Mesh]) -> bool:
    """Whether it has a shield's shape: broad, thin, and with no handle sticking out."""
    points = _cloud(meshes)
    local = points @ _principal_axes(points)
    thickness, width, height = np.diff(np.quantile(local, [0.02, 0.98], axis=0), axis=0)[0]
    widths = _slices(local)[1][:, 1]
    return bool(width > _BOARD[0] * height and thickness < _BOARD[1] * width and np.median(widths) > 0.6 * widths.max())


def gripped_weapon(
    meshes: Sequence[Mesh], hands: Floats, usual_grip: float, grip: float | None = None, flip: bool = False
) -> Gripped:
    """`hands` (n, 3) are where its model's hands hold things. With none on it, a haft is held at `usual_grip`."""
    points = _cloud(meshes)
    axes, origin = _shaft(points)
    along = (Body(HUMAN, tuple(meshes)).positions - origin) @ axes[:, 2]
    size, butt = float(np.ptp(along)), origin + along.min() * axes[:, 2]
    held = (hands - butt) @ axes / size
    held = held[(length(held[:, :2]) < _ON_SHAFT) & (held[:, 2] > 0) & (held[:, 2] < 1)]
    at = float(held[length(held[:, :2]).argmin(), 2]) if len(held) else None

    spans = _slices((points - butt) @ axes)[1]
    bulk = spans[:, 1] ** 2 / np.maximum(spans[:, 0], TINY)  # A handle is thin and round.
    is_reversed = np.mean(np.sqrt(bulk[_END])) > np.mean(np.sqrt(bulk[::-1][_END]))
    if at is not None and not _MIDDLE[0] < at < _MIDDLE[1]:
        is_reversed = at > 0.5
    if is_reversed != flip:
        butt, axes, spans = butt + size * axes[:, 2], axes * (-1, 1, -1), spans[::-1]
        at = None if at is None else 1 - at

    neck = _END.start + int(spans[_END, 1].argmin())  # past a pommel
    wide = np.flatnonzero(spans[neck:, 1] > _GUARD * spans[neck, 1])
    handle = (neck + wide[0] + 0.5) / _SLICES if len(wide) else 1.0
    is_hilt, by_hand = bool(handle < _HILT), grip is None and at is not None and not flip
    if grip is None:
        grip = at if at is not None and by_hand else max(handle - _UNDER_GUARD, handle / 2) if is_hilt else usual_grip
    axes = _edge_to_minus_x((points - butt) @ axes, size) @ axes.T
    hand = butt + grip * size * axes[2]
    return Gripped(_placed(meshes, axes, hand), float(grip), by_hand, is_hilt)


def gripped_shield(meshes: Sequence[Mesh], hands: Floats, grip: float | None = None, flip: bool = False) -> Gripped:
    points = _cloud(meshes)
    middle, principal = points.mean(axis=0), _principal_axes(points)
    front, up = principal[:, 0], _mirror_line(points - middle, principal)
    depths, radii = (points - middle) @ front, length(reject(points - middle, front))
    near = hands[length(hands - middle) < radii.max()]
    # A hand is behind it. Failing that, its rim curves back.
    ahead = (middle - near[length(near - middle).argmin()]) @ front if len(near) else -np.cov(radii, depths)[0, 1]
    front = front * (1 if (ahead >= 0) != flip else -1)
    heights = (points - middle) @ up
    down = up * (1 if heights.max() >= -heights.min() else -1)  # Its point is further from its middle than its top.
    axes = np.array([np.cross(down, front), down, front])
    local = (points - middle) @ axes.T
    foot, height = local[:, 1].max(), np.ptp(local[:, 1])
    level = 0.0 if grip is None else foot - grip * height
    around = np.argsort(length(local[:, :2] - (0, level)))[: _SAMPLES // 20]
    hand = middle + np.array([0, level, local[around, 2].min()]) @ axes
    return Gripped(_placed(meshes, axes, hand), float((foot - level) / height), False)


def _cloud(meshes: Sequence[Mesh]) -> Floats:
    body = Body(HUMAN, tuple(meshes))
    if not length(face_vectors(body.positions, body.triangles)).any():
        raise RacekitError("It has no surface.", "Export it again, with its faces.")
    return interpolate(body.positions, *scatter(body.positions, body.triangles, _SAMPLES))


def _principal_axes(points: Floats) -> Floats:
    """Right-handed columns, the longest last."""
    axes = np.linalg.eigh(np.cov(points.T))[1]
    return np.asarray(axes * (np.sign(np.linalg.det(axes)), 1, 1))


def _slices(local: Floats) -> tuple[Floats, Floats]:
    """Along z: each slice's middle (n, 3), and its thickness and width (n, 2). An empty one repeats the last."""
    rows = np.minimum(((local[:, 2] - local[:, 2].min()) / np.ptp(local[:, 2]) * _SLICES).astype(int), _SLICES - 1)
    turns = np.linspace(0, np.pi, 12, endpoint=False)
    across, middles, spans = local[:, :2] @ np.array([np.cos(turns), np.sin(turns)]), [], []
    inside = rows == 0
    for row in range(_SLICES):
        inside = rows == row if (rows == row).any() else inside
        widths = np.ptp(across[inside], axis=0)
        middles.append((local[inside].min(axis=0) + local[inside].max(axis=0)) / 2)
        spans.append((widths.min(), widths.max()))
    return np.array(middles), np.array(spans)


def _shaft(points: Floats) -> tuple[Floats, Floats]:
    """Axes with z along the shaft, and a point on it. An axe's head pulls the longest axis aside."""
    axes, origin = _principal_axes(points), points.mean(axis=0)
    for _ in range(3):
        middles, spans = _slices((points - origin) @ axes)
        trust = 1 / np.maximum(spans[:, 1], np.quantile(spans[:, 1], 0.25) + TINY) ** 2
        trust[[0, -1]] = 0  # A point is thin too, wherever it lies.
        slope, shift = np.polyfit(middles[:, 2], middles[:, :2], 1, w=trust)
        origin, z = origin + axes[:, :2] @ shift, unit(axes @ np.append(slope, 1))
        x = unit(reject(axes[:, 0], z))
        axes = np.column_stack([x, np.cross(z, x), z])
    return axes, origin


def _edge_to_minus_x(local: Floats, size: float) -> Floats:
    """The turn about z that lays the far half flat in XZ, with its larger side toward -X."""
    head = local[local[:, 2] > size / 2, :2]
    x = np.append(np.linalg.eigh(head.T @ head)[1][:, 1], 0)
    x *= -1 if np.mean((head @ x[:2]) ** 3) > 0 else 1
    return np.array([x, np.cross(UP, x), UP])


def _mirror_line(points: Floats, principal: Floats) -> Floats:
    """Of the lines across a board, the longest of those about which its outline is nearly the most even."""
    turns = np.linspace(0, np.pi, 90, endpoint=False)
    ups = np.column_stack([np.sin(turns), np.cos(turns)]) @ principal[:, 1:].T
    some = points[:: len(points) // 4000]
    heights, sides = some @ ups.T, some @ np.cross(ups, principal[:, 0]).T
    uneven = sum(np.abs((sides**a * heights**b).mean(axis=0)) / some.std() ** (a + b) for a, b in _ODD_MOMENTS)
    return np.asarray(ups[np.argmin(uneven - _TALLER * heights.std(axis=0) / some.std())])


def _placed(meshes: Sequence[Mesh], axes: Floats, hand: Floats) -> tuple[Mesh, ...]:
    def loose(mesh: Mesh) -> Mesh:
        return replace(mesh, bones=mesh.bones[:, :0], weights=mesh.weights[:, :0], morphs=(), parented=False)

    return tuple(loose(mesh).transformed(axes, -axes @ hand) for mesh in meshes)
