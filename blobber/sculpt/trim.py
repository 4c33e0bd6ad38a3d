"""The hard pieces that are set into the skin: teeth, claws, spikes, horns and eyes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from blobber.knobs import Coat
from blobber.sculpt import grain
from blobber.sculpt.axial import curve, loft, rings_around
from blobber.sculpt.clay import Horn, Place
from blobber.sculpt.coat import linear, mix
from blobber.sculpt.mesh import skinned
from rig import Body, Material, Mesh, joined, to_srgb, working_texture
from rig.arrays import FORWARD, UP, Floats, length, smoothstep
from rig.geometry import interpolate, nearest_on

_SIZE = 64
_WHITE = (1.0, 1.0, 1.0, 1.0)
# Each mesh's strip of the horn texture: its colour at the root and at the tip.
_STRIPS = {
    "teeth": ("#7a5a34", "#ddd0ac"),
    "claws": ("#54462f", "#1f1b17"),
    "spikes": ("#4a3026", "#d8cbab"),
    "horns": ("#3a2f26", "#b5a584"),
}


def horn_meshes(horns: Sequence[Horn], skin: Body, detail: float) -> list[Mesh]:
    """One mesh for each kind of horn. Its roots are weighted as the flesh that they stand in, so no pose bares them."""
    if not horns:
        return []
    seats = nearest_on(np.array([horn.root for horn in horns]), skin.positions, skin.triangles)
    depths = np.array([0.5 * horn.radius for horn in horns])
    sunk = np.maximum(seats.distances + depths, 0)[:, None] * seats.normals
    weights = interpolate(skin.weights, seats.corners, seats.shares)
    material, pieces = _horn_material(), {name: list[Mesh]() for name in _STRIPS}
    rings = [_rings(replace(horn, root=horn.root - by), detail) for horn, by in zip(horns, sunk, strict=True)]
    for horn, horn_rings, weight, (root, flesh) in zip(horns, rings, weights, _buried(rings, skin), strict=True):
        horn_rings[0] = root
        positions, normals, uvs, triangles = loft(horn_rings)
        strip = list(_STRIPS).index(horn.mesh)
        uvs = (uvs * [0.8, 0.96] + [0.1 + strip, 0.02]) / [len(_STRIPS), 1]
        table = np.concatenate([flesh, np.tile(weight, (len(positions) - len(flesh), 1))])
        pieces[horn.mesh].append(skinned(horn.mesh, (positions, normals, uvs, triangles), table, material))
    return [joined(meshes) for meshes in pieces.values() if meshes]


def count_triangles(horns: Sequence[Horn], detail: float) -> int:
    return sum((2 * rows - 3) * (columns - 1) for rows, columns, _ in (_rings(horn, detail).shape for horn in horns))


def _rings(horn: Horn, detail: float) -> Floats:
    is_large = float(length(horn.tip - horn.root)) * detail**0.5 > 0.04
    shares = np.array([0, 0.25, 0.5, 0.75, 1] if is_large else [0, 0.5 + 0.5 * horn.blunt, 1])
    radii = horn.radius * (horn.blunt + (1 - horn.blunt) * (1 - shares**1.6))
    radii[-1] = 0
    sides = 6 if is_large and detail > 1.5 else 4 + is_large
    return rings_around(curve(np.array([horn.root, horn.bend, horn.tip]), shares), radii, sides, UP + 0.3 * FORWARD)


def _buried(horns: Sequence[Floats], skin: Body) -> list[tuple[Floats, Floats]]:
    """Each horn's first ring, drawn in until all of it is well under the skin, and the flesh's weights there."""
    sizes = [rings.shape[1] for rings in horns]
    points = np.concatenate([rings[0] for rings in horns])
    centres = np.repeat([rings[0, :-1].mean(axis=0) for rings in horns], sizes, axis=0)
    wanted = 0.7 * nearest_on(centres, skin.positions, skin.triangles).distances
    for _ in range(6):
        nearest = nearest_on(points, skin.positions, skin.triangles)
        points = np.where((nearest.distances > wanted)[:, None], 0.6 * points + 0.4 * centres, points)
    cuts = np.cumsum(sizes)[:-1]
    weights = interpolate(skin.weights, nearest.corners, nearest.shares)
    return list(zip(np.split(points, cuts), np.split(weights, cuts), strict=True))


def _horn_material() -> Material:
    along = np.linspace(0, 1, _SIZE)[:, None] + 0.05 * grain.noise(5, 0.5, 8)[:_SIZE, : _SIZE // len(_STRIPS)]
    strips = [mix(linear(root), linear(tip), smoothstep(0.1, 0.95, along)) for root, tip in _STRIPS.values()]
    return Material(
        "horn", _WHITE, roughness=0.45, colour_map=working_texture("horn_colour", to_srgb(np.hstack(strips)))
    )


def eye_mesh(eye: Place, weights: Floats, coat: Coat) -> Mesh:
    """The front of one eyeball. The rest is never seen."""
    angles = np.radians([105, 66, 32, 0])
    radius = 1.06 * eye.size
    rings = rings_around(np.cos(angles)[:, None] * FORWARD, np.sin(angles), 8)
    ball, _, _, triangles = loft(rings)
    surface = (
        eye.origin + radius * ball @ eye.axes.T,
        ball @ eye.axes.T,
        0.5 + ball[:, [0, 2]] * [0.49, -0.49],
        triangles,
    )
    return skinned("eyes", surface, np.tile(weights, (len(ball), 1)), _eye_material(coat))


def _eye_material(coat: Coat) -> Material:
    down, across = np.meshgrid(*[np.linspace(-1, 1, _SIZE)] * 2, indexing="ij")
    out, is_man = np.hypot(across, down), coat.pattern == "skin"
    edge = {"skin": 0.54, "scales": 0.85}.get(coat.pattern, 0.55)
    iris = (
        linear(coat.eyes) * (1.5 - 0.5 * is_man - (1.1 - 0.35 * is_man) * smoothstep(0.5 * edge, edge, out))[..., None]
    )
    white = mix(linear("#bdb2a6" if is_man else "#b8a377"), linear("#8c4f42"), smoothstep(0.6, 1.1, out))
    pupil = np.hypot(across / 0.12, down / 0.6) if coat.pattern == "scales" else out / 0.2
    colours = mix(
        mix(white, iris, smoothstep(edge + 0.03, edge - 0.03, out)), np.zeros(3), smoothstep(1.15, 0.85, pupil)
    )
    colours *= (0.35 + 0.65 * smoothstep(-0.5, -0.05, down))[..., None]  # the lid's shadow
    colours = mix(colours, np.ones(3), 0.7 * smoothstep(0.09, 0.04, np.hypot(across - 0.14, down + 0.14)))
    return Material("eyes", _WHITE, roughness=0.15, colour_map=working_texture("eyes_colour", to_srgb(colours)))
