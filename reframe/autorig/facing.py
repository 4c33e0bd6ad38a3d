"""Whether a figure faces +y or -y."""

import numpy as np

from reframe.autorig.figure import FoundFigure
from rig.arrays import TINY, Floats, Ints, dot, length, reject, smoothstep, unit
from rig.geometry import point_tree

# For each sign: the value at which it is plain, and its vote. Hair misleads the head's, and a bird's legs the knees'.
_SIGNS = {
    "toes": (0.3, 1.0),
    "knees": (0.02, 0.2),
    "tail": (0.15, 0.35),
    "chest": (0.25, 0.25),
    "face": (0.3, 0.2),
    "head": (0.025, 0.2),
    "points": (0.4, 0.3),
    "eyes": (0.8, 0.25),
    "thumbs": (0.15, 0.25),
    "elbows": (0.015, 0.15),
}


def facing_votes(
    figure: FoundFigure, points: Floats, normals: Floats, vertices: Floats, pieces: Ints
) -> dict[str, float]:
    """Each is positive for +y. The points are spread evenly over the surface. `pieces` is the vertices'."""
    hips, knees, ankles = figure.legs.mean(axis=0)
    is_head = (points[:, 2] > figure.head[2]) & (points[:, 2] < figure.head[2] + 0.65 * (1 - figure.head[2]))
    values = {"toes": _toes(figure, points), "knees": knees[1] - (hips[1] + ankles[1]) / 2}
    shoulders, elbows, wrists = figure.arms.mean(axis=0)
    values |= {"elbows": (shoulders[1] + wrists[1]) / 2 - elbows[1], "thumbs": _thumbs(figure, points)}
    if len(low := points[(np.abs(points[:, 0]) < 0.03) & (points[:, 2] < hips[2] + 0.05), 1]):
        values["tail"] = 2 * hips[1] - low.max() - low.min()
    chest, detail = (
        p[(p[:, 2] > hips[2]) & (p[:, 2] < figure.head[2]) & (np.abs(p[:, 0]) < figure.arms[1, 0, 0]), 1]
        for p in (points, vertices)
    )
    if len(chest) and len(detail):
        values["chest"] = np.sign(detail - np.median(chest)).mean()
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
        small = np.setdiff1d(pieces[own], pieces[~own])  # eyes, teeth and brows lie wholly within the face
        sides = np.sign(np.bincount(pieces, vertices[:, 1] - middle)[small])
        values["eyes"] = sides.sum() / (len(sides) + 1)
        values["head"] = middle - figure.arms[:, 0, 1].mean()
    return {sign: _SIGNS[sign][1] * float(np.clip(value / _SIGNS[sign][0], -1, 1)) for sign, value in values.items()}


def _thumbs(figure: FoundFigure, points: Floats) -> float:
    """How far the palm's outline lies before the line from the wrist to the fingers, in hand's widths."""
    places = []
    for _, elbow, wrist in figure.arms:
        way = unit(wrist - elbow)
        along = (points - wrist) @ way
        own = (along > 0) & (length(reject(points - wrist, way)) < 0.1) & (points[:, 0] / wrist[0] > 0.85)
        share, y = along[own] / along[own].max(initial=TINY), points[own, 1]
        if len(palm := y[(share > 0.15) & (share < 0.6)]) > 8:
            places.append((palm.max() + palm.min() - y[share > 0.7].mean() - wrist[1]) / 2 / max(np.ptp(y), TINY))
    return float(np.mean(places)) if places else 0.0


def _toes(figure: FoundFigure, points: Floats) -> float:
    """Where the feet lie: 1 is wholly before the ankles, and 0 evenly round them."""
    places = []
    for _, _, ankle in figure.legs:
        own = np.abs(points[:, 0] - ankle[0]) < max(abs(ankle[0]), 0.05)
        foot = own & (points[:, 2] < max(0.8 * ankle[2], 0.025))
        shin = own & (np.abs(points[:, 2] - ankle[2] - 0.035) < 0.015)
        if foot.sum() > 5 and shin.sum() > 5:
            heel, toe = np.quantile(points[foot, 1] - ankle[1], [0.02, 0.98])
            layers = (points[foot, 2] / 0.02).astype(int)
            longest = max(np.ptp(points[foot, 1][layers == layer]) for layer in np.unique(layers))
            longer = longest / max(2.3 * np.median(np.abs(points[shin, 1] - ankle[1])), TINY)
            is_foot = smoothstep(1.0, 1.5, longer)  # A peg says nothing, though it may slant.
            places.append(is_foot * (toe + heel) / max(toe - heel, 0.08))
    return float(np.mean(places)) if places else 0.0
