"""A belt, and a hide that hangs from it."""

from dataclasses import replace

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt import grain
from blobber.sculpt.axial import loft
from blobber.sculpt.coat import Painter, linear, mix
from blobber.sculpt.figure import Figure
from blobber.sculpt.mesh import skinned
from rig import Body, Mesh
from rig.arrays import Floats, smoothstep
from rig.geometry import interpolate, nearest_on, scatter

_BELT_V = 0.2  # the belt's share of the texture's height


def loincloth(skin: Body, figure: Figure, knobs: Knobs, painter: Painter) -> Mesh:
    is_fine = knobs.detail > 1.5
    columns, falls = (32, np.array([0.2, 0.45, 0.72, 1])) if is_fine else (20, np.array([0.3, 0.65, 1]))
    angles = np.arange(columns + 1) % columns * 2 * np.pi / columns
    spokes = np.column_stack([np.sin(angles), -np.cos(angles)])
    belt = 0.034 * knobs.girth**0.8
    ragged = 0.25 + knobs.coat.mottle
    tatters = np.random.default_rng(knobs.seed).uniform(0.3, 1, columns) * (np.arange(columns) % 2 * 2 - 1)
    hem = (0.15 + 0.17 * smoothstep(0.55, 0.95, np.abs(np.cos(angles)))) * knobs.legs**0.5 * knobs.girth**0.3
    hem += 0.022 * ragged * np.append(tatters, tatters[0])
    drops = np.vstack(
        [np.outer([-0.008, 0, belt, belt + 0.006], np.ones(columns + 1)), belt + np.outer(falls, hem - belt)]
    )
    folds = np.outer(falls, 0.005 * (np.arange(columns + 1) % 2) + 0.009)
    clearance = np.vstack([np.outer([-0.008, 0.012, 0.014, 0.006], np.ones(columns + 1)), 0.007 + folds])

    # The belt dips under the paunch.
    top, dip = figure.pelvis.at(0, 0, 0.07 - 0.012 * knobs.belly), 0.12 + 0.2 * knobs.belly
    bones = [n for n, name in enumerate(skin.skeleton.names) if name.startswith(("hips", "spine", "belly", "thigh"))]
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
    material = replace(
        painter.material("cloth", *_hide(painter, 512 if is_fine else 256)), roughness=0.9, two_sided=True
    )
    return skinned("loincloth", surface, table.reshape(len(surface[0]), -1), material)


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
