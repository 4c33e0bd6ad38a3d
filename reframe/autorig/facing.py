"""Whether a figure faces +y or -y."""

import numpy as np

from reframe.autorig.figure import FoundFigure
from rig.arrays import TINY, Floats, dot, smoothstep
from rig.geometry import point_tree

# For each sign: the value at which it is plain, and its vote. Hair misleads the head's, and a bird's legs the knees'.
_SIGNS = {"toes": (0.3, 1.0), "face": (0.3, 0.25), "head": (0.025, 0.2), "knees": (0.02, 0.2), "points": (0.4, 0.35)}


def facing_votes(figure: FoundFigure, points: Floats, normals: Floats, vertices: Floats) -> dict[str, float]:
    """Each is positive for +y. The points are spread evenly over the surface."""
    hips, knees, ankles = figure.legs.mean(axis=0)
    is_head = (points[:, 2] > figure.head[2]) & (points[:, 2] < figure.head[2] + 0.65 * (1 - figure.head[2]))
    values = {"toes": _toes(figure, points), "knees": knees[1] - (hips[1] + ankles[1]) / 2}
    if is_head.sum() > 30:
        head = points[is_head]
        middle = float(np.quantile(head[:, 1], [0.03, 0.97]).mean())
        half_width = np.quantile(np.abs(head[:, 0]), 0.7)
        # A face has more creases than the back of a head, and is given more vertices.
        around = normals[is_head][point_tree(head).query(head, k=6)[1]]
        creases = (1 - np.abs(dot(around, normals[is_head][:, None]))).mean(axis=1) * (np.abs(head[:, 0]) < half_width)
        own = (np.abs(vertices[:, 0]) < half_width) & (vertices[:, 2] > head[:, 2].min())
        own &= vertices[:, 2] < head[:, 2].max()
        values["face"] = float(creases @ np.sign(head[:, 1] - middle) / max(creases.sum(), TINY))
        values["points"] = float(np.sign(vertices[own, 1] - middle).sum() / max(own.sum(), 1))
        values["head"] = middle - figure.arms[:, 0, 1].mean()
    return {sign: _SIGNS[sign][1] * float(np.clip(value / _SIGNS[sign][0], -1, 1)) for sign, value in values.items()}


def _toes(figure: FoundFigure, points: Floats) -> float:
    """Where the feet lie: 1 is wholly before the ankles, and 0 evenly round them."""
    places = []
    for _, _, ankle in figure.legs:
        own = np.abs(points[:, 0] - ankle[0]) < max(abs(ankle[0]), 0.05)
        foot = own & (points[:, 2] < max(0.8 * ankle[2], 0.025))
        shin = own & (np.abs(points[:, 2] - ankle[2] - 0.035) < 0.015)
        if foot.sum() > 5 and shin.sum() > 5:
            heel, toe = np.quantile(points[foot, 1] - ankle[1], [0.02, 0.98])
            longer = (toe - heel) / max(2.3 * np.median(np.abs(points[shin, 1] - ankle[1])), TINY)
            is_foot = smoothstep(1.0, 1.5, longer)  # A peg says nothing, though it may slant.
            places.append(is_foot * (toe + heel) / max(toe - heel, 0.08))
    return float(np.mean(places)) if places else 0.0
