"""Hair and beards: a layer on the skin, locks that are combed over it and fall, and tails and braids."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from blobber.knobs import Knobs
from blobber.sculpt import grain
from blobber.sculpt.axial import Surface, loft, rings_around
from blobber.sculpt.bones import MIRROR
from blobber.sculpt.coat import linear
from blobber.sculpt.hairstyles import BEARDS, HAIR, Bunch, Cut
from blobber.sculpt.mesh import skinned
from blobber.sculpt.scalp import MIDDLE, Scalp, bearing
from rig import Material, Mesh, Skeleton, Texture, joined, to_srgb, working_texture
from rig.arrays import FORWARD, RIGHT, UP, Floats, length, reject, smoothstep, unit
from rig.geometry import interpolate, scatter, vertex_normals
from rig.names import MeshKind

_KINDS_OF_LOCK = 4  # side by side in the right half of the texture; the left half is the layer on the skin
_PALE = 0.62  # the texture's mean, in linear light
_FRAY = 0.009  # the width over which the layer on the skin thins out
_SHORT, _LONG = 0.08, 0.25  # Longer locks are wider, and have more rows to bend at.
_PARTING = 0.022  # Locks that root this near the middle, above the forehead, start at the parting.
# Heights over the head's joint, at which a falling lock changes its way:
_FOREHEAD, _EARS, _NAPE, _JAW = 0.16, 0.1, 0.06, 0.04
_BACK_OF_NECK = (-0.085, -0.03)  # Long hair is swept back until it has passed these depths.
_RIDGE = 0.22  # how far a card's edges curl under, as a share of its half width
_LOCK_SHADES = (0.88, 1.12, 0.96, 1.05)  # one for each kind of lock


def grow_hair(scalp: Scalp, knobs: Knobs, skeleton: Skeleton) -> tuple[tuple[Mesh, ...], tuple[Mesh, ...]]:
    """The hair and beard that are worn, and the other styles."""
    head, worn = knobs.head, list[tuple[MeshKind, str, Cut]]()
    if head.hair or head.mane:
        style = head.hair_style if head.hair else "mane"
        worn.append(("hair", style, _grown(HAIR[style], 0.6 + 0.6 * (head.hair or head.mane))))
    if head.beard:
        worn.append(("beard", head.beard_style, _grown(BEARDS[head.beard_style], 0.2 + head.beard)))
    offered: list[tuple[MeshKind, str, Cut]] = [("hair", style, HAIR[style]) for style in knobs.styles.hair]
    offered += [("beard", style, BEARDS[style]) for style in knobs.styles.beards]
    others = [each for each in dict.fromkeys(offered) if each[:2] not in [one[:2] for one in worn]]
    return (
        tuple(_mesh(kind, kind, cut, scalp, knobs, skeleton) for kind, _, cut in worn),
        tuple(_mesh(f"{kind}_{style}", kind, cut, scalp, knobs, skeleton) for kind, style, cut in others),
    )


def _grown(cut: Cut, factor: float) -> Cut:
    if cut.bunch:
        return replace(cut, bunch=replace(cut.bunch, length=factor * cut.bunch.length))
    return replace(cut, length=factor * cut.length)


def _mesh(name: str, kind: MeshKind, cut: Cut, scalp: Scalp, knobs: Knobs, skeleton: Skeleton) -> Mesh:
    random = np.random.default_rng(knobs.seed)
    points, triangles, depths = scalp.patch(cut.patch)
    normals = vertex_normals(points, triangles)
    uvs = np.column_stack([0.01 + 0.48 * bearing(points) / 180, 0.99 - 0.5 * np.tanh(depths / _FRAY / 1.5)])
    surfaces: list[Surface] = [(points + scalp.lift * normals, normals, uvs, triangles)]
    if cut.locks and len(triangles):
        count = round(cut.locks * min(knobs.detail, 1) ** 0.5)
        spots = interpolate(np.column_stack([points, depths]), *scatter(points, triangles, 12 * count))
        roots = _spread(spots[spots[:, 3] > 0.2 * np.median(spots[:, 3]), :3], count)
        surfaces.append((_hair_locks if kind == "hair" else _beard_locks)(roots, cut, scalp, random))
    if cut.moustache:
        surfaces.append(_moustache(cut.moustache, scalp, random))
    if cut.bunch:
        surfaces += _bunches(cut.bunch, scalp, random)

    red, green, blue = np.minimum(linear(knobs.coat.hair) / _PALE, 1).tolist()
    material = Material(
        "hair", (red, green, blue, 1.0), roughness=0.6, colour_map=_strands(), alpha="mask", two_sided=True
    )
    skull, jaw = np.eye(len(skeleton))[skeleton.indices(["head", "jaw"])]
    pieces = []
    for local, facing, mapped, faces in surfaces:
        positions = scalp.placed(local)
        hanging = scalp.face.jaw_weights(positions)[:, None] * (kind == "beard")
        pieces.append(skinned(name, (positions, facing, mapped, faces), skull + hanging * (jaw - skull), material))
    return replace(joined(pieces), kind=kind)


def _spread(points: Floats, count: int) -> Floats:
    """Some of the points, evenly spaced."""
    room, chosen = np.full(len(points), np.inf), []
    for _ in range(count):
        chosen.append(points[room.argmax()])
        room = np.minimum(room, length(points - chosen[-1]))
    return np.array(chosen)


def _hair_locks(roots: Floats, cut: Cut, scalp: Scalp, random: np.random.Generator) -> Surface:
    count, crown = len(roots), scalp.surface(UP)
    if cut.comb == "parted" or (cut.bunch and cut.bunch.way[0]):  # The topmost locks start at the parting.
        roots = np.where((np.abs(roots[:, :1]) < _PARTING) & (roots[:, 2:] > _FOREHEAD), roots * [0.1, 1, 1], roots)
    sides = np.where(roots[:, :1] < 0, MIRROR, 1)
    lengths = cut.length * random.uniform(0.75, 1.1, count)
    front = smoothstep(-0.03, 0.06, roots[:, 1:2])
    if cut.bunch:
        goals = scalp.surface(np.array(cut.bunch.way)) * sides
        chords = length(goals - roots)
        lengths = chords * (1 + 9 * chords**2)  # about the arc over the skull
    elif cut.comb == "whorl":
        goals = roots + unit(roots - scalp.surface(np.array([0, -0.6, 1]))) + front * [0.45, 0, 0]
        lengths *= 1 - 0.3 * front[:, 0]
    elif cut.comb == "back":
        goals = roots + np.array([0.12, -1, -0.3]) * sides
        lengths *= 0.4 + 0.6 * smoothstep(0.12, 0.19, roots[:, 2])
    elif cut.comb == "parted":
        goals = roots + sides * (front * [1, -0.42, -0.35] + (1 - front) * (np.abs(roots) * [9, 0, 0] - [0, 0.7, 0.6]))
        lengths = np.maximum(lengths - 0.7 * (crown[2] - roots[:, 2]), 0.4 * lengths)  # so that the ends are level
    elif cut.comb == "up":
        goals = roots + unit(roots - MIDDLE) * [0.3, 1, 1] - 0.55 * FORWARD
    else:
        goals = roots - UP - 0.3 * FORWARD
    layers = smoothstep(_NAPE, crown[2], roots[:, 2]) * random.uniform(0.45, 1, count)
    rows = 4 if cut.length < _SHORT else 6 if cut.length < _LONG else 9
    paths, normals = _combed(roots, goals, lengths, 0.003 + cut.body * layers, rows, cut, scalp, random)
    width = 0.013 if cut.length < _SHORT else 0.019
    if cut.comb == "up":
        normals = unit(np.broadcast_to(sides[:, None] * RIGHT + 0.5 * random.normal(size=(count, 1, 3)), paths.shape))
    return _cards(paths, normals, width * random.uniform(0.8, 1.25, count), scalp, random)


def _beard_locks(roots: Floats, cut: Cut, scalp: Scalp, random: np.random.Generator) -> Surface:
    roots = roots[(roots[:, 2] < scalp.mouth[2]) | (np.abs(roots[:, 0]) > scalp.mouth[0] + 0.004)]  # not over the lips
    count, chin = len(roots), scalp.surface(np.array([0, 0.7, -1]))
    lengths = (
        cut.length
        * random.uniform(0.7, 1.1, count)
        * (1 - min(0.6, 6 * cut.length) * smoothstep(0.025, 0.1, roots[:, 2]))
    )
    across = np.sign(roots[:, :1]) * cut.forks + roots[:, :1] * (0.1 if cut.forks else 0.45)
    goals = chin + np.array([0, 0.012, -max(1.1 * cut.length, 0.06)]) + across * RIGHT
    lifts = 0.002 + cut.body * random.uniform(0.2, 1, count)
    paths, normals = _combed(roots, goals, lengths, lifts, 3 if cut.length < 0.06 else 6, cut, scalp, random)
    outward = unit((paths - [0, 0.03, 0]) * [1, 1, 0])
    normals = unit(normals + 2 * smoothstep(_JAW, 0.0, paths[..., 2:]) * outward)
    widths = np.minimum(0.008 + 0.04 * cut.length, 0.3 * lengths) * random.uniform(0.8, 1.2, count)
    return _cards(paths, normals, widths, scalp, random)


def _combed(
    roots: Floats,
    goals: Floats,
    lengths: Floats,
    lifts: Floats,
    rows: int,
    cut: Cut,
    scalp: Scalp,
    random: np.random.Generator,
) -> tuple[Floats, Floats]:
    """Each lock's path (locks, rows, 3) and which way it faces. It clings to the top of the head, and falls below."""
    stray = cut.untidy * random.normal(size=roots.shape)
    is_tied, is_loose = (
        cut.comb == "tied",
        cut.patch not in ("jaw", "chin", "cheeks") and cut.comb in ("back", "parted", "down"),
    )
    shares = np.linspace(0, 1, 2 * rows - 1) ** 1.25  # closer where it bends over the skull
    at, (_, out) = roots, scalp.probe(roots)
    path, normals = [at], [out]
    for before, share in pairwise(shares):
        way = unit(goals - at) + stray * (0.4 + share)
        if is_loose:
            way += (3 * smoothstep(0.6, 0.0, out[:, 2:]) * smoothstep(0.05, 0.01, at[:, 1:2]) + 0.3 * share) * -UP
            # Below the ears it is swept behind the shoulders, and from there hangs straight.
            back = 0.5 * smoothstep(*_BACK_OF_NECK, at[:, 1:2]) * FORWARD
            way = np.where(at[:, 2:] < _EARS, 0.5 * stray - UP - back - 5 * (at[:, 2:] < _JAW) * at * RIGHT, way)
        clings = np.full(len(at), cut.comb in ("tied", "whorl")) | (
            (out[:, 2] > -0.05) & (at[:, 2] > _NAPE) & (cut.comb != "up")
        )
        blocked = clings | ((way * out).sum(axis=1) < 0) & (at[:, 2] > 0.03)
        at = at + unit(np.where(blocked[:, None], reject(way, out), way)) * (lengths * (share - before))[:, None]
        heights, out = scalp.probe(at)
        wanted = lifts * smoothstep(-0.012, 0.05, lengths * share) * (1 - 0.5 * is_tied * share)
        at = at + out * np.where(clings, wanted - heights, np.maximum(wanted - heights, 0))[:, None]
        path.append(at)
        normals.append(out)
    return np.stack(path[::2], axis=1), np.stack(normals[::2], axis=1)


def _moustache(reach: float, scalp: Scalp, random: np.random.Generator) -> Surface:
    corner, _, level = scalp.mouth
    starts = np.tile(np.linspace(0.0, 0.7, 5), 2)[:, None]
    along = starts * corner + np.linspace(0, 1, 5) * reach * (1 - 0.35 * starts)
    x = (corner + 0.012) * np.tanh(along / (corner + 0.008))
    z = level + 0.0175 - 0.004 * starts - 0.25 * x - 1.1 * (along - x)
    place, inside = scalp.face.place, np.stack([x, np.full_like(x, 0.03), np.maximum(z, level - 0.012)], axis=-1)
    y = (scalp.skull.surface(scalp.placed(inside), FORWARD, 0.2 * place.size) - place.origin)[..., 1] / place.size
    paths = np.stack([x, y + 0.004 + 0.05 * reach, z], axis=-1) * np.repeat([np.ones(3), MIRROR], 5, axis=0)[:, None]
    normals = unit(paths * [12, 0, 0] + FORWARD + 0.3 * UP)
    return _cards(paths, normals, np.full(len(paths), 0.004 + 0.05 * reach), scalp, random)


def _cards(paths: Floats, normals: Floats, widths: Floats, scalp: Scalp, random: np.random.Generator) -> Surface:
    """A ridged strip along each path, `widths` to either side. Its first row is on the skin."""
    count, rows, _ = paths.shape
    ways = unit(np.gradient(paths, axis=1))
    sideways = unit(np.cross(ways, normals))
    facing, along, across = np.cross(sideways, ways), np.linspace(0, 1, rows), np.array([1.0, 0, -1])[:, None]
    spans = (widths[:, None] * np.interp(along, [0, 0.25, 0.7, 1], [0.7, 1, 0.95, 0.6]))[..., None, None]
    points = paths[:, :, None] + spans * (across * sideways[:, :, None] - _RIDGE * np.abs(across) * facing[:, :, None])
    shading = unit(facing[:, :, None] + 0.35 * across * sideways[:, :, None])
    kinds = random.integers(_KINDS_OF_LOCK, size=(count, 1, 1))
    u = 0.5 + (kinds + 0.5 + 0.48 * across.T) / (2 * _KINDS_OF_LOCK)
    uvs = np.stack(np.broadcast_arrays(u, 0.01 + 0.98 * along[:, None]), axis=-1)
    a = (np.arange(count * rows).reshape(count, rows)[:, :-1, None] * 3 + np.arange(2)).ravel()
    triangles = np.column_stack([a, a + 3, a + 4, a, a + 4, a + 1]).reshape(-1, 3)
    is_root = np.broadcast_to((along == 0)[:, None], (count, rows, 3)).ravel()
    return scalp.seated(points.reshape(-1, 3), is_root), shading.reshape(-1, 3), uvs.reshape(-1, 2), triangles


def _bunches(bunch: Bunch, scalp: Scalp, random: np.random.Generator) -> list[Surface]:
    tie = scalp.surface(np.array(bunch.way))
    out = unit(tie - MIDDLE)
    if bunch.form == "bun":
        turns = np.linspace(0, 1, 22)[:, None]
        spokes = np.cos(15 * turns) * RIGHT + np.sin(15 * turns) * np.cross(out, RIGHT)
        coil = tie + out * (0.009 + 0.028 * turns) + 0.72 * bunch.radius * (1 - turns**3) * spokes
        return [_tube(coil, np.full(len(coil), 0.42 * bunch.radius), 0.5, scalp)]
    shares: Floats = np.linspace(0, 1, 19) if bunch.form == "braid" else np.linspace(0, 1, 10) ** 1.6
    path, way = [tie], out if bunch.form == "tail" else unit(0.3 * out - UP)
    for step in bunch.length * np.diff(shares):
        at = path[-1] + step * way
        (height,), (normal,) = scalp.probe(at[None])
        path.append(at + normal * max(1.1 * bunch.radius - height, 0))
        # A plait from behind the ear is drawn over the collarbone.
        over = np.array([12 * (0.07 - at[0]), 0.75 * (at[1] < 0.07), 0]) * (bunch.form == "braid" and tie[1] < 0)
        way = unit(unit(path[-1] - path[-2]) + 45 * step * (over - UP))
    line: Floats = np.array(path)
    surfaces: list[Surface] = []
    radii: Floats
    for side in (np.ones(3), MIRROR) if bunch.way[0] else (np.ones(3),):
        spokes = rings_around(line * side, np.ones(len(line)), 8)[:, :-1] - (line * side)[:, None]
        if bunch.form == "braid":
            radii = np.asarray(bunch.radius * (1 - 0.4 * shares))
            for phase in (0, 4):  # two ropes, a quarter of a turn to each row
                swing = spokes[np.arange(len(line)), (2 * np.arange(len(line)) + phase) % 8]
                rope = line * side + 0.55 * (radii * (shares < 0.85))[:, None] * swing
                surfaces.append(_tube(rope, 0.75 * radii, 0.99, scalp))
            continue
        radii = bunch.radius * np.interp(shares, [0, 0.12, 0.4, 1], [0.9, 0.6, 1.35, 0.9])
        paths = line * side + (radii[:, None, None] * spokes * random.uniform(0.8, 1.3, (8, 1))).swapaxes(0, 1)
        surfaces.append(_tube(line * side, 0.75 * radii, 0.99, scalp))
        surfaces.append(_cards(paths, spokes.swapaxes(0, 1), np.full(8, 0.8 * bunch.radius), scalp, random))
    return surfaces


def _tube(path: Floats, radii: Floats, worn_to: float, scalp: Scalp) -> Surface:
    """A rope of hair. `worn_to` is how far down a lock's texture its end reaches."""
    points, normals, uvs, triangles = loft(rings_around(path, radii, 4))
    u, v = uvs.T
    mapped = np.column_stack(
        [0.5 + (0.3 + 0.8 * np.abs(u - 0.5)) / (2 * _KINDS_OF_LOCK), 0.15 + (worn_to - 0.15) * v**3]
    )
    return scalp.seated(points, np.zeros(len(points), dtype=bool)), normals, mapped, triangles


@cache
def _strands() -> Texture:
    """Pale strands that run down the image and end one by one, for a material's colour or the game to tint."""
    v, u = np.meshgrid(np.linspace(0, 1, 256), np.linspace(0, 2, 512, endpoint=False), indexing="ij")
    fine, broad = grain.noise(4, 0.2, 24), grain.noise(9, 1.0, 10)
    is_lock, across = u >= 1, np.abs(u * _KINDS_OF_LOCK % 1 * 2 - 1)
    wave = u + 0.004 * np.sin(9 * v + 20 * u)
    threads, clumps = grain.sample(fine, np.where(is_lock, 1, 3) * wave, v), grain.sample(broad, wave, v)
    shade = np.where(is_lock, (0.72 + 0.36 * smoothstep(0, 0.45, v)) * (1 - 0.22 * across**2), 0.55 + 0.3 * v**4)
    shade *= np.where(is_lock, np.array(_LOCK_SHADES)[(u % 1 * _KINDS_OF_LOCK).astype(int)], 1)
    light = _PALE * 1.1 * shade * np.exp(0.2 * threads + 0.12 * clumps)
    ends = np.where(is_lock, 0.9 - 0.36 * across**2, 0.87) + 0.07 * threads
    shown = smoothstep(0.03, -0.03, v - ends)
    shown *= np.where(is_lock, smoothstep(-0.02, 0.02, v - 0.1 * across**2 + 0.025 * threads - 0.02), 1)
    shown *= np.where(is_lock, smoothstep(1.0, 0.85, across - 0.1 * threads), 1)
    colours = to_srgb(np.repeat(np.minimum(light, 1)[..., None], 3, axis=-1))
    return working_texture("hair_colour", np.dstack([colours, np.rint(255 * shown).astype(np.uint8)]))
