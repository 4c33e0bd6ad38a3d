"""A belt, and a hide or a skirt that hangs from it."""

from dataclasses import replace

import numpy as np

from blobber.knobs import Clothes, Knobs
from blobber.sculpt import grain
from blobber.sculpt.axial import loft
from blobber.sculpt.coat import Painter, linear, mix
from blobber.sculpt.figure import Figure
from blobber.sculpt.mesh import skinned
from rig import Body, Mesh
from rig.arrays import Floats, smoothstep
from rig.geometry import interpolate, nearest_on, scatter

_BELT_V = 0.2  # the belt's share of the texture's height


def belt_line(figure: Figure, knobs: Knobs) -> tuple[Floats, float]:
    """The middle of the belt's upper edge, and its slope: it dips under the paunch."""
    height = 0.07 - 0.012 * knobs.belly + 0.045 * (knobs.clothes.shirt and knobs.belly < 0.5)
    return figure.pelvis.at(0, 0, height), (0.04 if knobs.clothes.shirt else 0.12) + 0.2 * knobs.belly


def skirt(skin: Body, figure: Figure, knobs: Knobs, painter: Painter) -> Mesh | None:
    """The belt, with the skirt if there is one, or else the loincloth."""
    clothes = knobs.clothes
    is_dressed = bool(clothes.shirt or clothes.trousers)
    is_loincloth = knobs.loincloth and not clothes.skirt
    if not (is_dressed or is_loincloth or clothes.skirt):
        return None
    top, dip = belt_line(figure, knobs)
    is_fine = knobs.detail > 1.5 or (clothes.skirt > 0.3 and knobs.detail >= 1)
    columns, falls = (32, np.array([0.2, 0.45, 0.72, 1])) if is_fine else (20, np.array([0.3, 0.65, 1]))
    angles = np.arange(columns + 1) % columns * 2 * np.pi / columns
    spokes = np.column_stack([np.sin(angles), -np.cos(angles)])
    belt = 0.034 * knobs.girth**0.8
    ragged = 0.25 + knobs.coat.mottle
    tatters = np.random.default_rng(knobs.seed).uniform(0.3, 1, columns) * (np.arange(columns) % 2 * 2 - 1)
    hem = (0.15 + 0.17 * smoothstep(0.55, 0.95, np.abs(np.cos(angles)))) * knobs.legs**0.5 * knobs.girth**0.3
    if not is_loincloth:
        hem = np.full(columns + 1, belt + 0.032 + clothes.skirt * (top[2] - figure.leg.ankle[2] - 0.1))
        ragged = 1.0 if clothes.stuff == "hide" and clothes.skirt else 0.0
    hem += 0.022 * ragged * np.append(tatters, tatters[0])
    drops = np.vstack(
        [np.outer([-0.008, 0, belt, belt + 0.006], np.ones(columns + 1)), belt + np.outer(falls, hem - belt)]
    )
    folds = np.outer(falls, 0.005 * (np.arange(columns + 1) % 2) + 0.009)
    if not is_loincloth:
        folds = np.outer(falls, (hem - belt) * (0.035 + 0.04 * (np.arange(columns + 1) % 2)))
    clearance = np.vstack([np.outer([-0.008, 0.012, 0.014, 0.006], np.ones(columns + 1)), 0.007 + folds])
    clearance[1:] += 0.007 * is_dressed

    under = ("hips", "spine", "belly", "thigh", *(["shin"] if clothes.skirt else []))
    bones = [n for n, name in enumerate(skin.skeleton.names) if name.startswith(under)]
    hips = skin.triangles[(skin.weights[:, bones].sum(axis=1) > 0.5)[skin.triangles].all(axis=1)]
    points = interpolate(skin.positions, *scatter(skin.positions, hips, 5000)) - top
    below = -points[:, 2] - dip * points[:, 1]
    radii = np.array([_girdle(points[(below > -0.012) & (below < drop + 0.02), :2], spokes) for drop in drops.ravel()])
    radii = radii.reshape(*drops.shape, -1).diagonal(axis1=1, axis2=2) + clearance
    around = radii[..., None] * spokes
    rings = top + np.dstack([around, -drops - dip * around[..., 1]])

    along = np.concatenate([np.array([0, 0.15, 0.85, 1]) * _BELT_V, _BELT_V + falls * (1 - _BELT_V)])
    surface = loft(rings[::-1], along[::-1])
    nearest = nearest_on(surface[0], skin.positions, hips)
    table = interpolate(skin.weights, nearest.corners, nearest.shares).reshape(len(rings), columns + 1, -1)[:, :-1]
    table = (2 * table + np.roll(table, 1, axis=1) + np.roll(table, -1, axis=1))[
        :, np.arange(columns + 1) % columns
    ] / 4
    width = 512 if is_fine else 256
    images = _hide(painter, width) if is_loincloth else _skirt(clothes, float(hem.mean() - belt), columns, width)
    material = replace(painter.material("cloth", *images), roughness=0.9, two_sided=True)
    name = "loincloth" if is_loincloth else "belt_cloth"
    return replace(skinned(name, surface, table.reshape(len(surface[0]), -1), material), kind="clothing")


def woven(
    colour: Floats, trim: Floats, from_hem: Floats, along: Floats, folds: Floats, stains: Floats, stuff: str
) -> tuple[Floats, Floats]:
    """The colour and height of cloth, at places so far from its hem and so far along it."""
    heights = 0.2 * folds + 0.04 * stains
    border = smoothstep(0.027, 0.023, from_hem)
    if stuff == "embroidered":
        vine = smoothstep(0.005, 0.002, np.abs(from_hem - 0.013 - 0.006 * np.sin(150 * along)))
        border = border * (1 - 0.75 * vine)
    elif stuff == "quilted":
        seams = np.abs(np.stack([along + from_hem, along - from_hem]) * 14 % 1 - 0.5).min(axis=0)
        heights = 0.5 * heights - 0.5 * smoothstep(0.14, 0.02, seams) * (1 - border)
    elif stuff == "hide":
        heights = heights + 0.16 * stains
        border = smoothstep(0.036, 0.026, from_hem + 0.007 * stains)
    heights = heights - 0.4 * smoothstep(0.004, 0, np.abs(from_hem - 0.027)) * (stuff != "hide")
    return mix(colour, trim, border) * np.maximum(1 + 0.7 * heights, 0.2)[..., None], heights


def _skirt(clothes: Clothes, drop: float, pleats: int, width: int) -> tuple[Floats, Floats]:
    v, u = np.meshgrid(np.linspace(0, 1, width // 2), np.linspace(0, 1, width), indexing="ij")
    fall, across = (v - _BELT_V) / (1 - _BELT_V), v / _BELT_V
    stains = grain.sample(grain.noise(6), 2 * u, 2 * drop * v)
    folds = 0.8 * grain.sample(grain.noise(8, 2.2, 5), 3 * u, drop * v) - 0.7 * fall * np.cos(np.pi * pleats * u)
    colour, trim, leather = linear(clothes.colour), linear(clothes.trim), linear(clothes.leather)
    if not clothes.shirt and not clothes.skirt:
        colour = trim = linear(clothes.hose)
    colours, heights = woven(colour, trim, 0.7 * (1 - fall) * drop, u, folds, stains, clothes.stuff)
    colours *= (0.6 + 0.4 * smoothstep(0, 0.04, fall * drop))[..., None]
    ring = np.maximum(np.abs(u - 0.5) / 0.022, np.abs(across - 0.5) / 0.42)
    buckle = smoothstep(1.05, 0.95, ring) * smoothstep(0.5, 0.6, ring)
    strap = leather * (0.8 + 0.1 * stains + 0.5 * smoothstep(0.25, 0.35, np.abs(across - 0.5)))[..., None]
    colours = np.where((across < 1)[..., None], mix(strap, linear("#b09a62"), buckle), colours)
    return colours, np.where(across < 1, 0.6 * buckle, heights)


def _girdle(points: Floats, spokes: Floats) -> Floats:
    """How far out along each spoke a cord lies, when it is drawn tight around the points."""
    reaches = (points @ spokes.T).max(axis=0)
    return np.asarray((reaches / np.maximum(spokes @ spokes.T, 1e-6)).min(axis=1))


def _hide(painter: Painter, width: int) -> tuple[Floats, Floats]:
    v, u = np.meshgrid(np.linspace(0, 1, width // 2), np.linspace(0, 1, width), indexing="ij")
    colour, fall = linear(painter.coat.cloth), (v - _BELT_V) / (1 - _BELT_V)
    stains, creases = grain.sample(grain.noise(6), 2 * u, v / 2), grain.sample(grain.noise(8, 1.5, 6), 2 * u, v / 2)
    heights = 0.28 * creases * smoothstep(-0.3, 0.6, fall) + 0.09 * grain.sample(grain.noise(1, 0.6), 2 * u, v)
    seam = np.abs((u * 6 + 0.5 + 0.015 * stains) % 1 - 0.5)
    stitches = smoothstep(0.06, 0.04, seam) * (v * 18 % 1 < 0.35)
    heights -= 0.8 * smoothstep(0.025, 0.005, seam)
    colours = mix(colour * (1 + 0.13 * stains)[..., None], 2.4 * colour, stitches)
    colours *= ((0.45 + 0.55 * smoothstep(0, 0.16, fall)) * (1 - 0.45 * smoothstep(0.7, 1, fall)))[..., None]

    across = v / _BELT_V
    studs = smoothstep(0.2, 0.14, np.hypot((u * 18 % 1 - 0.5) * 1.2, across - 0.5))
    strap = mix(
        0.4 * colour * (1 + 0.15 * stains)[..., None], 0.95 * colour, smoothstep(0.22, 0.34, np.abs(across - 0.5))
    )
    colours = np.where((across < 1)[..., None], mix(strap, linear("#7d766b"), studs), colours)
    heights = np.where(across < 1, 0.6 * studs + 0.04 * stains, heights)
    return colours * np.maximum(1 + 0.7 * heights, 0.2)[..., None], heights
