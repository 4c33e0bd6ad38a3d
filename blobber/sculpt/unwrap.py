"""Cut a skin into a few charts that lie flat, and pack them into a square."""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from rig.arrays import Bools, Floats, Ints, dot, length, unit
from rig.geometry import edges_of, face_vectors, open_edges, rasterise

# Every seam costs vertices, so a chart grows until its texels are this uneven: the logarithm of a length on the chart
# over that on the skin, as a root mean square and at its worst.
_USUAL_STRETCH, _WORST_STRETCH = 0.08, 0.7
_RELAXATIONS = 3
_LONGEST = 1.0  # times the root of the skin's area. A longer chart would leave much of the square empty.
_SLIVER = 0.02  # of the mean triangle's area. One so small holds no texel, and its stretch means nothing.
_PINNED, _SLACK = 1e9, 1e-10  # added to the diagonal: of a pinned point, and of all, against rounding
_CELLS = 256  # along the side of the grid on which charts are packed
_USUAL_FILL = 0.66  # of the square, which tells how large a chart will be before it is packed


@dataclass(frozen=True, eq=False)
class Atlas:
    sources: Ints  # (vertices,), the point that each vertex is a copy of
    triangles: Ints
    uvs: Floats


@dataclass(frozen=True, eq=False)
class _Chart:
    faces: Ints
    sources: Ints
    triangles: Ints  # into `sources`
    flat: Floats  # (sources, 2), in metres


def unwrap(points: Floats, triangles: Ints, size: int) -> Atlas:
    """An atlas for a texture of this many texels a side. The triangles keep their order."""
    order = _banded_order(triangles, len(points))
    skin = _Skin(points[order], np.argsort(order)[triangles])
    charts = _merged(skin, [chart for faces in skin.pieces(np.arange(len(triangles))) for chart in _cut(skin, faces)])
    corners, start = np.empty_like(triangles), 0
    for chart in charts:
        corners[chart.faces] = start + chart.triangles
        start += len(chart.sources)
    uvs = _packed(charts, skin.areas.sum(), min(size, _CELLS))
    return Atlas(order[np.concatenate([chart.sources for chart in charts])], corners, uvs)


def _banded_order(triangles: Ints, count: int) -> Ints:
    """The points with neighbours close together, so that any chart's equations are a narrow band."""
    starts, ends = edges_of(triangles).astype(np.int32).T
    return np.asarray(reverse_cuthill_mckee(sparse.csr_array((np.ones(len(starts)), (starts, ends)), (count, count))))


class _Skin:
    def __init__(self, points: Floats, triangles: Ints) -> None:
        self.points, self.triangles = points, triangles
        vectors = face_vectors(points, triangles)
        self.normals, self.areas = unit(vectors), length(vectors)
        self.centres = points[triangles].mean(axis=1)
        self.is_sliver = self.areas < _SLIVER * self.areas.mean()
        # Each triangle in its own plane, as complex numbers. One with no area gets a little.
        first, second = (points[triangles[:, corner]] - points[triangles[:, 0]] for corner in (1, 2))
        least = 1e-3 * np.sqrt(self.areas.mean())
        base = np.maximum(length(first), least)
        apex = dot(first, second) / base + 1j * np.maximum(2 * self.areas / base, least)
        self.weights = base * apex.imag / 2
        # A map's values at the corners, times these, sum to its derivative by z. With their conjugates, by z's.
        self.slopes = 1j * np.conj(np.column_stack([apex - base, -apex, base])) / (-4 * self.weights[:, None])

        edges = np.sort(edges_of(triangles), axis=1)
        keys = edges[:, 0] * len(points) + edges[:, 1]
        order = np.argsort(keys, kind="stable")
        shared = np.flatnonzero(np.diff(keys[order]) == 0)
        self.pairs = np.column_stack([order[shared], order[shared + 1]]) // 3
        self.seams = length(np.subtract(*points[edges[order[shared]].T]))  # the length of the edge between each pair

    def graph(self, faces: Ints, costs: Floats) -> sparse.csr_array:
        """Which of these faces touch, with a cost for each of `pairs`."""
        places = np.full(len(self.triangles), -1)
        places[faces] = np.arange(len(faces))
        pairs = places[self.pairs].astype(np.int32)
        inside = (pairs >= 0).all(axis=1)
        return sparse.csr_array((costs[inside] + 1e-12, tuple(pairs[inside].T)), shape=(len(faces),) * 2)

    def pieces(self, faces: Ints) -> list[Ints]:
        count, labels = connected_components(self.graph(faces, self.seams), directed=False)
        return [faces[labels == label] for label in range(count)]


def _cut(skin: _Skin, faces: Ints) -> Iterator[_Chart]:
    """Halve a patch until each part lies flat."""
    if chart := _flattened(skin, faces):
        yield chart
        return
    for half in _halves(skin, faces):
        for piece in skin.pieces(half):
            yield from _cut(skin, piece)


def _halves(skin: _Skin, faces: Ints) -> tuple[Ints, Ints]:
    """Part the faces where they differ most in place and direction, so that a limb is slit along its length."""
    areas = skin.weights[faces]
    traits = np.hstack([skin.centres[faces] / np.sqrt(areas.sum()), 0.5 * skin.normals[faces]])
    near = skin.graph(faces, np.ones(len(skin.pairs)))
    near = near + near.T + sparse.eye_array(len(faces))
    for _ in range(3):  # Smooth, for a seam with no teeth.
        traits = near @ (traits * areas[:, None]) / (near @ areas)[:, None]
    traits -= np.average(traits, axis=0, weights=areas)
    sides = traits @ np.linalg.eigh((traits.T * areas) @ traits)[1][:, -1] > 0
    if sides.all() or not sides.any():
        sides = np.arange(len(faces)) % 2 == 0
    return faces[sides], faces[~sides]


def _merged(skin: _Skin, parts: list[_Chart]) -> list[_Chart]:
    """Join neighbours that still lie flat together, first those that share most of the smaller one's outline."""
    charts, owners = dict(enumerate(parts)), np.empty(len(skin.triangles), np.intp)
    for number, chart in charts.items():
        owners[chart.faces] = number
    queue: list[tuple[float, int, int]] = []

    def offer(number: int) -> None:
        sides = owners[skin.pairs]
        on_seam = (sides == number).sum(axis=1) == 1
        lengths = np.bincount(sides[on_seam].sum(axis=1) - number, skin.seams[on_seam])
        for other in np.flatnonzero(lengths[:number]).tolist():
            smaller = min(skin.weights[charts[one].faces].sum() for one in (number, other))
            heapq.heappush(queue, (-lengths[other] / np.sqrt(smaller), number, other))

    for number in charts:
        offer(number)
    while queue:
        _, first, second = heapq.heappop(queue)
        if first in charts and second in charts:
            joined = _flattened(skin, np.concatenate([charts[first].faces, charts[second].faces]))
            if joined:
                number = max(charts) + 1
                del charts[first], charts[second]
                charts[number], owners[joined.faces] = joined, number
                offer(number)
    return list(charts.values())


def _flattened(skin: _Skin, faces: Ints) -> _Chart | None:
    """A conformal map, relaxed toward true lengths. None if it is stretched too far, or lies on itself."""
    sources, corners = np.unique(skin.triangles[faces], return_inverse=True)
    triangles, slopes, weights = corners.reshape(-1, 3), skin.slopes[faces], skin.weights[faces]
    rim = open_edges(triangles)
    if not len(rim):
        return None
    ends = skin.points[sources[rim[:, 0]]]
    first = length(ends - ends[0]).argmax()
    reach = length(ends - ends[first])
    if len(faces) > 1 and reach.max() > _LONGEST * np.sqrt(skin.areas.sum()):
        return None
    pins = rim[[first, reach.argmax()], 0].tolist() if reach.any() else rim[0].tolist()
    rows, columns = np.repeat(triangles, 3, axis=1).ravel(), np.tile(triangles, 3).ravel()
    lower = rows >= columns
    products = (weights[:, None, None] * slopes[:, :, None] * slopes.conj()[:, None, :]).ravel()[lower]
    depth = int((rows - columns).max()) + 1
    places = (columns * depth + rows - columns)[lower]
    real, imaginary = (
        np.bincount(places, part, depth * len(sources)).reshape(-1, depth).T for part in (products.real, products.imag)
    )

    def solver(band: NDArray[Any], pins: list[int]) -> Callable[[NDArray[Any]], NDArray[Any]]:
        band[0] += _SLACK
        band[0, pins] += _PINNED
        factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
        return partial(cho_solve_banded, (factor, True), check_finite=False)

    flat = solver(real + 1j * imaginary, pins)(_PINNED * (np.arange(len(sources)) == pins[1]))
    relax = solver(2 * real, pins[:1])
    for _ in range(_RELAXATIONS):
        turns = np.exp(1j * np.angle((slopes * flat[triangles]).sum(axis=1)))
        pulls = ((weights * turns)[:, None] * slopes.conj()).ravel()
        right = np.column_stack([np.bincount(triangles.ravel(), part) for part in (pulls.real, pulls.imag)])
        flat = relax(right) @ [1, 1j]

    turn, shear = (np.abs((one * flat[triangles]).sum(axis=1)) for one in (slopes, slopes.conj()))
    if len(faces) > 1:
        if not (turn > shear).all():  # A triangle is face down.
            return None
        stretch = np.log([turn + shear, turn - shear])
        usual = np.sqrt(np.average((stretch**2).mean(axis=0), weights=weights))
        worst = np.abs(stretch).max(initial=0, where=~skin.is_sliver[faces])
        if usual > _USUAL_STRETCH or worst > _WORST_STRETCH or _lies_on_itself(flat, rim):
            return None
    flat *= np.sqrt(weights.sum() / (weights @ (turn**2 - shear**2)))
    return _Chart(faces, sources, triangles, np.column_stack([flat.real, flat.imag]))


def _lies_on_itself(flat: Floats, rim: Ints) -> bool:
    """Whether its outline crosses itself, or has more of the chart just outside it."""
    starts, ends = flat[rim.T]
    before, after = (((one - starts[:, None]) * (ends - starts).conj()[:, None]).imag for one in (starts, ends))
    straddles = before * after < -1e-20
    outside = (starts + (0.5 - 1e-4j) * (ends - starts))[:, None]
    windings = np.angle((ends - outside) * (starts - outside).conj()).sum(axis=1)
    return bool((straddles & straddles.T).any() or (windings > np.pi).any())


def _packed(charts: list[_Chart], area: float, cells: int) -> Floats:
    """Largest first, each chart goes where, and turned as, it least enlarges the square. Gives the UVs."""
    scale = cells * np.sqrt(_USUAL_FILL / area)
    flats = [_upright(chart.flat) * scale + 0.5 for chart in charts]
    taken = np.zeros((0, 0), bool)
    for number in np.argsort([-np.ptp(flat, axis=0).prod() for flat in flats], kind="stable"):
        flat, footprint = flats[number], _footprint(flats[number], charts[number].triangles)
        # Room beside what is there, should it fit nowhere within.
        canvas = [fft.next_fast_len(side + max(footprint.shape) + 1, real=True) for side in taken.shape]
        spectrum, choices = fft.rfft2(taken.astype(np.float32), canvas), []
        for _ in range(4):
            height, width = footprint.shape
            overlaps = fft.irfft2(spectrum * fft.rfft2(footprint.astype(np.float32), canvas).conj(), canvas)
            rows, columns = np.ogrid[: taken.shape[0] + 1, : taken.shape[1] + 1]
            bottom, right = np.maximum(rows + height, taken.shape[0]), np.maximum(columns + width, taken.shape[1])
            costs = np.maximum(bottom, right) ** 2 + bottom * right + (rows + columns) / 8
            costs[overlaps[: len(rows), : columns.size] > 0.5] = np.inf
            row, column = np.unravel_index(costs.argmin(), costs.shape)
            choices.append((costs[row, column], row, column, flat, footprint))
            flat, footprint = np.column_stack([flat[:, 1], width - flat[:, 0]]), np.rot90(footprint)
        _, row, column, flat, footprint = min(choices, key=lambda choice: choice[0])
        flats[number] = flat + np.array([column, row])
        far = np.add((row, column), footprint.shape)
        taken = np.pad(taken, [(0, more) for more in np.maximum(far - taken.shape, 0)])
        taken[row : far[0], column : far[1]] |= footprint
    return np.asarray(np.concatenate(flats) / taken.shape[::-1])


def _upright(flat: Floats) -> Floats:
    """Turned to its smallest box, which starts at the origin."""
    turned = (flat @ [1, 1j])[:, None] * np.exp(1j * np.radians(np.arange(0, 90, 3)))
    best = turned[:, (np.ptp(turned.real, axis=0) * np.ptp(turned.imag, axis=0)).argmin()]
    return np.column_stack([best.real - best.real.min(), best.imag - best.imag.min()])


def _footprint(flat: Floats, triangles: Ints) -> Bools:
    """The cells that a chart covers, or comes within half a cell of."""
    width, height = np.ceil(flat.max(axis=0) + 0.5).astype(int)
    cells = np.zeros((height, width), bool)
    cells.flat[rasterise(flat, triangles, width, height).pixels] = True
    starts, ends = flat[open_edges(triangles).T]
    steps = np.linspace(0, 1, int(2 * length(ends - starts).max()) + 2)[:, None, None]
    outline = (starts + steps * (ends - starts)).reshape(-1, 2)
    for shift in ((-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)):
        columns, rows = np.minimum((outline + shift).astype(int), [width - 1, height - 1]).T
        cells[rows, columns] = True
    return cells
