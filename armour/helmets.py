"""A helmet keeps its shape: it gets one scale and one shift, and is bent only where no seat clears the skin."""

import numpy as np

from armour.clipping import DEEP, MOST_POINTS
from armour.skin import OuterSkin
from armour.wrap import Wrap
from rig.arrays import Bools, Floats, Ints, length, smoothstep
from rig.geometry import face_vectors, interpolate, islands, nearest_points, scatter
from rig.human import HUMAN
from rig.rotations import Similarity, fit_similarity

HEAD = HUMAN.index("head")
ALL_HEAD = 0.9
"""With this much weight on the head, skin is of the skull and not of the neck."""

_CROWN = HUMAN.position("head") + np.array([0, 0.02, 0.15])  # A helmet grows about the brow, and so stays on it.
_PROBES = 450  # points of a shell: enough to notice an ear
_ROUNDS, _GUESSES = 12, 24  # With fewer, a seat's scale differs by some percent between one search and another.
_CLOSING_IN = 0.78  # of the spread in each round, so that the last guesses are a millimetre apart
_SPREAD = np.array([1e-6, 0.02, 0.02, 0.12])  # of the first guesses: a shift in the human's metres, and the scale's log
_GAP = 0.005  # metres that a shell should keep from the skin: pressed hair on a large head takes 4 mm
_DEPTH_COST = 0.2  # Being sunk by so many metres costs as much again as touching, so deep guesses find their way out.
_SLACK = 1.15  # of its old distance from the skin
_STRAY = 0.003  # the share of sunken points that is worth straying by one spread
_UNSEEN = 0.004  # With no larger share of its points in the skin, a helmet is not bent.
_BEND = (0.03, 0.07)  # metres around a sunken point, over which the bend fades
_PLATE = 0.9  # A connected part with this share of its points on the head alone is a plate. A coif has fewer.
_FACE = (0.0, 0.06)  # metres in front of the head's joint, over which a plate becomes the faceplate


def skull_seat(wrap: Wrap) -> Similarity:
    """The scale and shift that best take the human's head onto the other."""
    skull = wrap.nodes[wrap.node_weights[:, HEAD] >= ALL_HEAD * wrap.node_weights[:, HEAD].max()]
    there, _ = wrap.points(skull, np.eye(len(HUMAN))[np.full(len(skull), HEAD)])
    return fit_similarity(skull, there, may_turn=False)


def probes(points: Floats, triangles: Ints, chosen: Bools) -> Floats:
    """Some of the chosen points, and some from between them, where a smooth dome has few."""
    corners = np.random.default_rng(0).permutation(points[chosen])[:_PROBES]
    faces = triangles[chosen[triangles].all(axis=1)]
    if not face_vectors(points, faces).any():
        return corners
    return np.vstack([corners, interpolate(points, *scatter(points, faces, len(corners) // 3 + 1))])


def seated(shell: Floats, human: OuterSkin, skull: Similarity, skin: OuterSkin, gives: bool) -> Similarity:
    """The seat near the skull's in which fewest of a shell's points are in the skin, and it is still snug.

    Ears, tusks and a hump make this a rough landscape, so it is searched with a cloud of guesses that closes in.
    A helmet that `gives` where it meets the shoulders need keep clear only of the head.
    """
    had = np.maximum(human.clearance(shell).distances, _GAP)
    spokes = shell - _CROWN
    random = np.random.default_rng(0)
    best, spread = np.zeros(4), _SPREAD
    for _ in range(_ROUNDS):
        guesses = best + spread * np.vstack([np.zeros(4), random.standard_normal((_GUESSES, 4))])
        scales = skull.scale * np.exp(guesses[:, 3])
        points = skull.points(_CROWN + guesses[:, None, :3]) + scales[:, None, None] * spokes
        found = skin.clearance(points.reshape(-1, 3))
        excused = gives & (skin.weights[found.nearest, HEAD] < 0.5) & (found.distances < _GAP)
        distances = np.where(excused, _GAP, found.distances).reshape(len(guesses), -1)
        sunk = smoothstep(_GAP, -2 * _GAP, distances) + np.maximum(-distances, 0) / _DEPTH_COST
        slack = np.quantile(distances, MOST_POINTS, axis=1) / scales / np.quantile(had, MOST_POINTS)
        costs = sunk.mean(axis=1) + np.maximum(slack - _SLACK, 0) + _STRAY * ((guesses / _SPREAD) ** 2).sum(axis=1)
        best, spread = guesses[costs.argmin()], _CLOSING_IN * spread
    scale = skull.scale * float(np.exp(best[3]))
    return Similarity(np.eye(3), scale, skull.points(_CROWN + best[:3]) - scale * _CROWN)


def unbent(points: Floats, skin: OuterSkin, scale: float) -> Floats:
    """1 for each point of a seated helmet, but 0 around a strap in a beard or a flap in a shoulder."""
    sunk = skin.clearance(points).distances < -DEEP
    if sunk.mean() <= _UNSEEN:
        return np.ones(len(points))
    return smoothstep(*_BEND, nearest_points(points, points[sunk])[1] / scale)


def plates(triangles: Ints, shell: Bools) -> Bools:
    """Those of the points on the head alone whose whole part is so."""
    labels = islands(triangles, len(shell))
    return shell & (np.bincount(labels, shell)[labels] >= _PLATE * np.bincount(labels)[labels])


def faceplate(home: Floats, triangles: Ints, shell: Bools) -> Floats:
    """1 for each point that never gives: a beard or a chest that is in its way goes through it."""
    return plates(triangles, shell) * smoothstep(*_FACE, home[:, 1] - HUMAN.position("head")[1])


def out_of_shape(before: Floats, after: Floats) -> float:
    """How far the furthest point of some plates lies from a plain scaling of them, over their size."""
    upper = before[:, 2] >= np.median(before[:, 2])  # Fitted to all, a bend would drag the scaling along.
    plain = fit_similarity(before[upper], after[upper]).points(before)
    return float(length(after - plain).max() / np.ptp(plain, axis=0).max())
