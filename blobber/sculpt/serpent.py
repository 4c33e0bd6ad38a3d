"""A serpent: the axial part lying in waves and rearing up, with 0 to 5 heads."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from blobber.creature import Anchor
from blobber.knobs import Knobs, Serpent
from blobber.sculpt.axial import Axial, curve, loft, profile_at, rings_around
from blobber.sculpt.bones import MIRROR, upright_skeleton
from blobber.sculpt.clay import Horn, Place, turned
from blobber.sculpt.coat import Painter, mix
from blobber.sculpt.mesh import skinned
from blobber.sculpt.skin import DRAFT
from blobber.sculpt.trim import eye_mesh, horn_meshes
from blobber.sculpt.whole import Whole
from rig import Body, Material, Mesh, Skeleton, joined, posed
from rig.arrays import Floats, smoothstep, unit
from rig.rotations import about

_HEIGHT = 1.8  # in the kit's units
_TAIL_BONES = 9
# A head's sections, in radii of its neck: how far forward, half its width, its height above the lips and below.
_SECTIONS = np.array(
    [
        (-0.9, 0.0, 0.0, 0.0),
        (-0.7, 0.85, 0.95, 0.55),
        (-0.2, 1.25, 1.2, 0.8),
        (0.35, 1.42, 1.22, 0.8),
        (0.9, 1.3, 1.14, 0.68),
        (1.35, 1.1, 1.06, 0.56),
        (1.75, 0.94, 0.86, 0.47),
        (2.3, 0.8, 0.66, 0.4),
        (2.8, 0.68, 0.62, 0.37),
        (3.15, 0.46, 0.46, 0.28),
        (3.32, 0.0, 0.0, 0.0),
    ]
)
_ARC = 13  # points from lip to lip


def build_serpent(knobs: Knobs) -> Whole:
    serpent, fineness = knobs.serpent, max(knobs.detail, 0.3) ** 0.5
    painter = Painter(knobs.coat, knobs.seed, knobs.height, knobs.height / _HEIGHT)
    fans = _fans(serpent)
    paths = [_path(serpent, fan, round(max(10 * serpent.length * fineness, 22))) for fan in fans]
    tags = head_tags(serpent)
    ground = paths[0].distances[len(paths[0].path) // 2]
    rise = paths[0].distances[-1] - ground
    places = {
        "hips": ground - 0.05 * rise,
        "belly": ground - 0.15 * rise,
        "spine": ground + 0.1 * rise,
        "chest": ground + 0.42 * rise,
    }
    places |= {f"tail_{n + 1}": places["belly"] * (1 - (n + 1) / (_TAIL_BONES + 1)) for n in range(_TAIL_BONES)}
    tail = ["belly", *(name for name in places if name.startswith("tail"))]
    parents = {"hips": "", "belly": "hips", "spine": "hips", "chest": "spine"} | {b: a for a, b in pairwise(tail)}
    bones = {name: (parents[name], paths[0].at(distance)) for name, distance in places.items()}
    heads = [_head_place(path, fan, serpent) for path, fan in zip(paths, fans, strict=True)]
    for tag, path, head in zip(tags, paths, heads, strict=True):
        bones[f"neck{tag}"] = ("chest", path.at(path.distances[-1] - 0.33 * rise))
        bones[f"head{tag}"] = (f"neck{tag}", path.path[-1])
        bones |= {f"jaw{tag}": (f"head{tag}", head.origin)} if serpent.heads else {}
    skeleton = upright_skeleton(bones)

    size, sides = (256 if knobs.detail < DRAFT else 2048), 2 * round(8 * fineness)
    girth = 5.2 * serpent.radius * _HEIGHT
    material = painter.material("body", *painter.axial((size, size // 8), paths[0].distances[-1], girth))
    # A bone's skin lies on its far side from the hips.
    middles = {
        skeleton.index(n): d + np.sign(d - places["hips"]) * 0.04 * min(2 * rise, ground) for n, d in places.items()
    }
    tubes = []
    for tag, path in zip(tags, paths, strict=True):
        end = path.distances[-1]
        own = middles | {skeleton.index(f"neck{tag}"): end - 0.2 * rise, skeleton.index(f"head{tag}"): end - 0.02}
        tube = skinned("body", path.surface(sides), path.weights(own, sides, len(skeleton)), material)
        tubes.append(tube.part((tube.uvs[tube.triangles, 1] * end > places["spine"]).all(axis=1)) if tag else tube)
    parts = [
        _head(head, tag, skeleton, knobs, painter) for tag, head in zip(tags[: serpent.heads], heads, strict=False)
    ]
    skin = joined(tubes)
    crest = horn_meshes(_crest(paths, knobs), Body(skeleton, (skin,)), 0.3)
    meshes = (skin, *crest, *(joined(same) for same in zip(*parts, strict=True)))

    rotations = skeleton.rotations.copy()
    for number, (tag, head) in enumerate(zip(tags[: serpent.heads], heads, strict=False)):
        rotations[skeleton.index(f"jaw{tag}")] = about(head.axes[:, 0], -np.radians(opening(serpent, number)))
    body = posed(Body(skeleton, meshes), skeleton.pose(rotations))
    weapon = Anchor("head", np.eye(3), heads[0].at(0, 2, 0))
    return Whole(body, (), None, weapon, skeleton.position("hips"), np.full(2, paths[0].radii[-3]), None)


def head_tags(serpent: Serpent) -> list[str]:
    """What the names of each neck's bones end in."""
    return ["", *(f"_{number + 1}" for number in range(1, serpent.heads))]


def opening(serpent: Serpent, head: int) -> float:
    """The degrees that a head's jaw is open at rest."""
    return serpent.openings[min(head, len(serpent.openings) - 1)]


def hinge_axis(serpent: Serpent, head: int) -> Floats:
    return _gaze(_fans(serpent)[head])[:, 0]


def _fans(serpent: Serpent) -> list[float]:
    """How many places to the right of the middle each neck is, the nearest first. A headless body has one too."""
    count = max(serpent.heads, 1)
    return sorted((place - (count - 1) / 2 for place in range(count)), key=abs)


def _gaze(fan: float) -> Floats:
    return turned(pitch=-8, yaw=-13 * fan)


def _path(serpent: Serpent, fan: float, rows: int) -> Axial:
    """From the tail's tip to one head. Half of its rows lie on the ground."""
    radius, top = serpent.radius * _HEIGHT, _HEIGHT * (0.93 - 0.075 * abs(fan))
    out = fan * (0.12 + 2.0 * radius)
    controls = [
        (0, -0.3, 0),
        (0, 0.55, -0.05),
        (0, 0.45, 0.55),
        (0.3 * out, -0.55, 0.6 * top),
        (0.8 * out, -0.4, top),
        (out, 0.2, top - radius),
    ]
    rearing = curve(np.array(controls), np.linspace(0, 1, rows))
    lying = (serpent.length - 1.25) * _HEIGHT
    behind = np.linspace(lying, 0, rows, endpoint=False)
    heading = 1.1 * serpent.waves * np.sin(behind * 2 * np.pi / 1.9) * smoothstep(0, 0.5, behind)
    steps = np.column_stack([np.sin(heading), -np.cos(heading), np.zeros(rows)]) * lying / rows
    path = np.concatenate([rearing[0] + np.cumsum(steps[::-1], axis=0)[::-1], rearing])
    shares = np.concatenate([(lying - behind), lying + np.linspace(0, 1.25 * _HEIGHT, rows)]) / (lying + 1.25 * _HEIGHT)
    radii = radius * profile_at(serpent.profile, shares)
    path[:, 2] = np.maximum(path[:, 2], 0) + np.where(np.arange(2 * rows) < rows, radii, radii[rows])
    return Axial(path, radii).closed(front=True)


def _crest(paths: list[Axial], knobs: Knobs) -> list[Horn]:
    """Spikes down the back, and up each neck from where it has parted from the others."""
    spikes = []
    for number, path in enumerate(paths):
        backs = rings_around(path.path, path.radii, 4)[:, 0]
        for share in np.linspace(0.16, 0.96, knobs.spikes):
            row = int(np.searchsorted(path.distances, share * path.distances[-1]).clip(3, len(backs) - 4))
            out, ahead = backs[row] - path.path[row], unit(path.path[row + 1] - path.path[row]) * path.radii[row]
            root = backs[row] - 0.15 * out + (share * path.distances[-1] - path.distances[row]) * unit(ahead)
            reach = 0.8 * knobs.spike_length
            if number == 0 or share > 0.82:
                spikes.append(
                    Horn(
                        "spikes",
                        root,
                        root + 0.6 * reach * out,
                        root + reach * (out - 0.6 * ahead),
                        0.22 * path.radii[row],
                    )
                )
    return spikes


def _head_place(neck: Axial, fan: float, serpent: Serpent) -> Place:
    radius = max(float(neck.radii[-3]), 0.5 * serpent.radius * _HEIGHT)
    stretch = radius * np.array([serpent.skull, serpent.snout, serpent.skull])
    return Place(neck.path[-3] + radius * np.array([0, 0.55, -0.3]), _gaze(fan), stretch)


def _head(place: Place, tag: str, skeleton: Skeleton, knobs: Knobs, painter: Painter) -> list[Mesh]:
    """A skull and a jaw that are lofted from one line of lips, so that they shut exactly."""
    forward, width, above, below = _SECTIONS.T[..., None]
    angles = np.linspace(0, np.pi, _ARC)
    across, arch = np.cos(angles), np.append(np.sin(angles[:-1]), 0) ** 0.7
    brows = 0.24 * np.exp(-(((forward - 1.35) / 0.5) ** 2) - ((np.abs(across) - 0.68) / 0.22) ** 2)
    skull, jaw = np.eye(len(skeleton))[skeleton.indices([f"head{tag}", f"jaw{tag}"])]
    material, halves = _head_material(painter, place.size, knobs.detail), []
    for sign, heights, weights in ((1, above * arch * (1 + brows), skull), (-1, below * arch, jaw)):
        inside = np.array([-0.8, 0, 0.8, 1])
        x = sign * width * np.append(across, inside)
        z = sign * np.hstack([heights, heights[:, [_ARC // 2]] * [0.04, 0.2, 0.04, 0]])
        rings = place.origin + (np.dstack([x, np.broadcast_to(forward, x.shape), z]) * place.stretch) @ place.axes.T
        positions, normals, uvs, triangles = loft(rings[:, ::-1])
        uvs = (uvs * [1, 0.98] + [0, 0.01 + (sign < 0)]) / [1, 2]
        halves.append(
            skinned("head", (positions, normals, uvs, triangles), np.tile(weights, (len(positions), 1)), material)
        )

    def horn(mesh: str, side: Floats, radius: float, *points: tuple[float, float, float]) -> Horn:
        root, bend, tip = (place.at(*(side * point)) for point in points)
        return Horn(mesh, root, bend, tip, radius * place.size)

    upper, lower, eyes = [], [], []
    for side in (np.ones(3), MIRROR):
        upper.append(horn("teeth", side, 0.11, (0.45, 2.7, 0.25), (0.52, 2.85, -0.3), (0.5, 2.55, -0.75)))
        upper.append(horn("horns", side, 0.24, (0.75, 0.45, 0.75), (1.1, -0.2, 1.45), (1.15, -1.2, 1.6)))
        for y, x in ((2.25, 0.58), (1.85, 0.68), (1.45, 0.82)):
            upper.append(horn("teeth", side, 0.07, (x, y, 0.2), (x, y, -0.05), (x, y - 0.08, -0.24)))
            lower.append(
                horn(
                    "teeth",
                    side,
                    0.065,
                    (0.85 * x, y + 0.2, -0.18),
                    (0.85 * x, y + 0.2, 0.05),
                    (0.85 * x, y + 0.12, 0.22),
                )
            )
        gaze = Place(
            place.at(*(side * (0.76, 1.5, 0.56))), place.axes @ turned(yaw=-58 * side[0]), np.full(3, 0.23 * place.size)
        )
        eyes.append(eye_mesh(gaze, skull, knobs.coat))
    (fangs, horns), (teeth,) = (
        horn_meshes(h, Body(skeleton, (half,)), 1) for h, half in zip((upper, lower), halves, strict=True)
    )
    return [joined(halves), joined(eyes), joined([fangs, teeth]), horns]


def _head_material(painter: Painter, radius: float, detail: float) -> Material:
    """The skull above the jaw, each with the inside of the mouth on its left."""
    size = 64 if detail < DRAFT else 256
    fine = replace(painter, scale=1.5 * painter.scale)
    colours, heights = fine.axial((size, size), 8.5 * radius, 14 * radius)
    v, u = np.meshgrid(*[np.linspace(0, 1, size)] * 2, indexing="ij")
    lips = 4 / (_ARC + 3)
    from_lips = 1 - np.abs((u - lips) / (1 - lips) * 2 - 1)
    columns = (size * (0.02 + 0.3 * np.clip(1 - from_lips[0], 0, 1))).astype(int)
    colours, heights = colours[:, columns], heights[:, columns]
    pale = np.where(v < 0.5, smoothstep(0.2, 0.05, from_lips), 0.9)
    colours = mix(colours, painter.grained(painter.paints["belly"], heights), 0.85 * pale)
    mouth = smoothstep(lips + 0.01, lips - 0.01, u)
    flesh = mix(painter.paints["gullet"], painter.paints["flush"], smoothstep(0.3, 0.9, v * 2 % 1))
    return painter.material("head", mix(colours, flesh, mouth), heights * (1 - mouth))
