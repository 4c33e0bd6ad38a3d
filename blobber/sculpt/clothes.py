"""Shirts, trousers and boots: the skin, cut along the hems and drawn out as cloth lies."""

from dataclasses import replace

import numpy as np

from blobber.knobs import Clothes, Knobs
from blobber.sculpt import grain
from blobber.sculpt.axial import Surface
from blobber.sculpt.cloth import belt_line, woven
from blobber.sculpt.coat import Painter, linear, mix
from blobber.sculpt.figure import Figure
from blobber.sculpt.mesh import compact, cut, half_normals, skinned, with_twin
from blobber.sculpt.texture import nearest_texels
from rig import Body, Material, Mesh, joined
from rig.arrays import Floats, Ints, dot, length, reject, smoothstep, unit
from rig.geometry import interpolate, open_edges, rasterise, sum_by, vertex_normals, weld

# How far each garment is from the skin at least, and at most where it spans a hollow.
_EASE = {"shirt": (0.006, 0.022), "trousers": (0.004, 0.012), "boots": (0.007, 0.016)}
_DRAPE_ROUNDS, _HEM_ROUNDS = 24, 8
_COLLAR_HEIGHT, _COLLAR_DIP = 0.04, 0.32  # over the root of a man's neck, and its slope down to the throat
_POINT, _UV, _HEM, _TABLE = slice(0, 3), slice(3, 5), 5, slice(6, None)  # the columns of a vertex's row


def dress(skin: Body, figure: Figure, knobs: Knobs, painter: Painter, texels: int) -> Mesh | None:
    """The garments as one mesh, which has the skin's weights and its layout of texels."""
    right = skin.triangles[skin.positions[skin.triangles, 0].sum(axis=1) > 0]
    garments = {}
    for name, levels in _hems(skin, figure, knobs).items():
        rows = np.column_stack([skin.positions, skin.meshes[0].uvs, -levels, skin.weights])
        rows, triangles, inside = cut(rows, right, levels, snap=0)
        if inside.any():
            garments[name] = compact(rows, triangles[inside])
    if not garments:
        return None
    material, pieces = _material(garments, figure, knobs.clothes, painter, texels), []
    for name, (rows, triangles) in garments.items():
        surface, sources = _draped(name, rows, triangles)
        pieces.append(skinned("clothes", surface, rows[sources, _TABLE], material))
    return replace(with_twin(joined(pieces), skin.skeleton), kind="clothing")


def _hems(skin: Body, figure: Figure, knobs: Knobs) -> dict[str, Floats]:
    """For each garment, how far outside it each vertex is."""
    clothes, points, names = knobs.clothes, skin.positions, skin.skeleton.names

    def held_by(*starts: str) -> Floats:
        return np.asarray(skin.weights[:, [name.startswith(starts) for name in names]].sum(axis=1))

    top, dip = belt_line(figure, knobs)
    lower = held_by("hips", "spine", "belly", "thigh", "shin", "foot", "toe")
    above_belt = np.where(lower > 0.3, (points - top) @ [0, dip, 1] + 0.02, 0.2)
    z, knee, ankle = points[:, 2], figure.leg.shin.origin[2], figure.leg.ankle[2]
    boot = ankle + 0.03 + clothes.boots * (knee - ankle - 0.07) if clothes.boots else -1.0
    hems = {}
    if clothes.shirt:
        from_neck = (points - figure.neck.at(0, 0, _COLLAR_HEIGHT)) @ unit(figure.neck.toward(0, _COLLAR_DIP, 1))
        from_axis = length(reject(points - figure.neck.origin, figure.neck.toward(0, 0, 1)))
        collar = np.minimum(from_neck, 0.4 * from_neck + 0.043 * knobs.neck_girth - 0.6 * from_axis)
        limits = [-above_belt, collar, 0.1 * (held_by("head") - 0.75)]
        for arm in figure.arms:
            span = length(arm.fore.origin - arm.upper.origin) + length(arm.hand.origin - arm.fore.origin)
            along = (points - arm.upper.origin) @ unit(arm.hand.origin - arm.upper.origin)
            on_arm = 1 - held_by("hips", "spine", "belly", "chest", "neck", "head", "clavicle", "thigh")
            limits.append(np.minimum(along - (0.02 + 0.92 * clothes.sleeves) * span, 0.25 * (on_arm - 0.5)))
        hems["shirt"] = np.max(limits, axis=0)
    if clothes.trousers:
        end = np.interp(clothes.trousers, [0, 0.5, 1], [(top[2] + knee) / 2, knee, ankle + 0.035])
        hems["trousers"] = np.maximum(above_belt, max(end, boot) - z)
    if clothes.boots:
        hems["boots"] = np.where(lower > 0.3, z - boot, 0.2)
    return hems


def _draped(name: str, rows: Floats, triangles: Ints) -> tuple[Surface, Ints]:
    """A garment's right half, with its hems turned in to the skin, and the row that each vertex comes from."""
    first, point = weld(rows[:, _POINT])
    skin, faces = rows[first, _POINT], point[triangles]
    starts, ends = faces[:, [0, 1, 2, 1, 2, 0]].ravel(), faces[:, [1, 2, 0, 0, 1, 2]].ravel()
    counts, halved = np.bincount(starts)[:, None], np.where(skin[:, :1] == 0, [0, 1, 1], 1)

    def around(values: Floats) -> Floats:
        return np.asarray(halved * sum_by(starts, values[ends], len(skin)) / counts)

    ways = half_normals(skin, faces)
    ways = unit(ways + around(ways))
    least, most = _EASE[name]
    heights = np.full(len(skin), least)
    for _ in range(_DRAPE_ROUNDS):  # Cloth spans the furrows between muscles.
        heights = np.clip(dot(around(skin + heights[:, None] * ways) - skin, ways) + 0.001, least, most)
    edges = open_edges(triangles)
    edges = edges[(np.abs(rows[edges, _HEM]) < 1e-9).all(axis=1)]
    cloth = _with_even_hems(skin + heights[:, None] * ways, point[edges], skin + least * ways, ways)
    cloth = np.maximum(cloth, [0, -np.inf, -0.002])
    normals = half_normals(cloth, faces)
    normals = unit(normals + 2 * around(normals))

    hem, places = np.unique(edges, return_inverse=True)
    (a, b), (c, d) = edges.T, (len(rows) + places.reshape(-1, 2)).T
    sources = np.concatenate([np.arange(len(rows)), hem])
    positions = np.concatenate([cloth[point], rows[hem, _POINT]])
    turned_in = np.concatenate([triangles, np.column_stack([b, a, c]), np.column_stack([b, c, d])])
    normals = np.concatenate(
        [normals[point], unit(vertex_normals(positions, turned_in)[len(rows) :] + 0.3 * normals[point[hem]])]
    )
    return (positions, normals, rows[sources, _UV], turned_in), sources


def _with_even_hems(cloth: Floats, edges: Ints, lowest: Floats, ways: Floats) -> Floats:
    """A hem runs smoothly over the tendons that it crosses, and no lower than `lowest`."""
    starts, ends = edges.ravel(), edges[:, ::-1].ravel()
    hem, cloth = np.unique(starts), cloth.copy()
    counts, halved = np.bincount(starts)[hem, None], np.where(lowest[hem, :1] == 0, [0, 1, 1], 1)
    for _ in range(_HEM_ROUNDS if len(hem) else 0):
        even = halved * (cloth[hem] + sum_by(starts, cloth[ends], len(cloth))[hem] / counts) / 2
        cloth[hem] = even + np.maximum(dot(lowest[hem] - even, ways[hem]), 0)[:, None] * ways[hem]
    return cloth


def _material(
    garments: dict[str, tuple[Floats, Ints]], figure: Figure, clothes: Clothes, painter: Painter, size: int
) -> Material:
    pixels, painted = [], []
    for name, (rows, triangles) in garments.items():
        texels = rasterise(rows[:, _UV] * size, triangles, size, size)
        values = np.column_stack([rows[:, _POINT], half_normals(rows[:, _POINT], triangles), rows[:, _HEM]])
        at = interpolate(values.astype(np.float32), texels.corners, texels.shares)
        pixels.append(texels.pixels)
        painted.append(_painted(name, at[:, :3], unit(at[:, 3:6]), at[:, 6], figure, clothes))
    nearest = nearest_texels(np.concatenate(pixels), size)
    colours, heights = (np.concatenate(parts)[nearest] for parts in zip(*painted, strict=True))
    return replace(painter.material("clothes", colours, heights), roughness=0.9)


def _painted(
    name: str, points: Floats, normals: Floats, from_hem: Floats, figure: Figure, clothes: Clothes
) -> tuple[Floats, Floats]:
    x, _, z = points.T
    folds = grain.wrap(grain.noise(8, 2.2, 5), points * 1.6, normals)
    stains = grain.wrap(grain.noise(6), points * 2, normals)
    if name == "boots":
        cuff, sole = smoothstep(0.05, 0.044, from_hem), smoothstep(0.016, 0.012, z)
        heights = 0.06 * stains + 0.45 * cuff - 0.8 * sole - 0.7 * smoothstep(0.012, 0, np.abs(from_hem - 0.053))
        return linear(clothes.leather) * np.maximum(1 + heights, 0.2)[:, None], heights
    if name == "trousers":
        return woven(linear(clothes.hose), linear(clothes.hose) * 0.6, from_hem, z, folds, stains, "plain")
    # The border runs round the collar and cuffs, and down the breast.
    opening = figure.chest.at(0, 0.1, 0.02 if clothes.stuff == "plain" else -0.4)[2]
    slit = np.where(normals[:, 1] > 0, np.hypot(x, np.maximum(opening - z, 0)) + 0.004, 1)
    edge = np.minimum(np.where(z > figure.waist.at(0, 0, 0.06)[2], from_hem, from_hem + 0.03 * (x < 0.25)), slit)
    colours, heights = woven(linear(clothes.colour), linear(clothes.trim), edge, x + z, folds, stains, clothes.stuff)
    return mix(colours, 0.25 * colours, smoothstep(0.009, 0.005, slit)), heights
