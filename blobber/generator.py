"""From knobs to a body with its parts, clips and manifest."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from blobber.assembly import is_hair
from blobber.checks.posed_frames import Hull, PosedFrames
from blobber.contract import HEAD_BONES, is_rooted, sections_of
from blobber.creature import Anchor, Creature, slot_of, socket_of
from blobber.kin import as_sculpted
from blobber.knobs import Knobs
from blobber.manifest import Manifest, PartFile, PartFiles
from blobber.motion.clips import make_clips
from blobber.sculpt.sculpted import build_sculpted
from blobber.sculpt.serpent import build_serpent
from blobber.sculpt.whole import Whole
from blobber.slots import SlotMeasurer
from rig import Body, Clip, Mesh, Model, Skeleton, Take, with_weights
from rig.arrays import Floats, length
from rig.geometry import islands, open_edges
from rig.rotations import IDENTITY


def with_firm_roots(model: Model) -> Model:
    """Play the clips, and draw in any part of a root that comes out of the skin."""
    skeleton, meshes = model.body.skeleton, model.body.meshes
    film, skin = PosedFrames.of(model), Hull.skin_of(skeleton, meshes)
    firm = tuple(_drawn_in(mesh, film, skin) if is_rooted(mesh.name) else mesh for mesh in meshes)
    return replace(model, body=Body(skeleton, firm))


def _drawn_in(mesh: Mesh, film: PosedFrames, skin: Hull) -> Mesh:
    """Each point that shows is moved up to the point of its root that stays deepest, and weighted as that one is."""
    pieces = Hull.of(film.skeleton, (mesh,))
    roots = np.unique(open_edges(pieces.triangles))
    highest = skin.heights(film, pieces, roots).max(axis=0)
    if highest.max() < 0:
        return mesh
    labels = islands(pieces.triangles, len(pieces.points))[roots]
    deepest = roots[np.where(labels[:, None] == labels, highest, np.inf).argmin(axis=1)]
    loose, anchors = roots[highest >= 0], deepest[highest >= 0]
    points, table = pieces.points.copy(), pieces.weights.copy()
    points[loose], table[loose] = 0.05 * points[loose] + 0.95 * points[anchors], table[anchors]
    # A root that shows all round closes on a point of the skin itself, which it can then never leave.
    bare = roots[~np.isin(labels, labels[highest < 0])]
    pins = length(points[bare, None] - skin.points).argmin(axis=1)
    points[bare], table[bare] = 0.001 * points[bare] + 0.999 * skin.points[pins], skin.weights[pins]
    return with_weights(replace(mesh, positions=points[pieces.point_of]), table[pieces.point_of])


def generate(knobs: Knobs) -> Creature:
    knobs = as_sculpted(knobs)
    whole = build_serpent(knobs) if knobs.plan == "serpent" else build_sculpted(knobs)
    scale = knobs.height / max(float(mesh.positions[:, 2].max()) for mesh in whole.worn.meshes if not is_hair(mesh))
    skeleton, clips = whole.body.skeleton, make_clips(whole, knobs)

    def model(bones: Sequence[str], meshes: Sequence[Mesh], origin: Floats | None = None) -> Model:
        return with_firm_roots(_taken_off(Body(skeleton, tuple(meshes)), clips, bones, origin, scale))

    tail_bones = [name for name in skeleton.names if whole.tail and name.startswith("tail")]
    loose = {*tail_bones, *(["jaw"] if whole.heads else [])}
    body = model([name for name in skeleton.names if name not in loose], whole.body.meshes)
    heads = tuple(model(HEAD_BONES, meshes, skeleton.position("head")) for meshes in whole.heads)
    tail = model(tail_bones, [whole.tail], whole.rump) if whole.tail else None
    worn = [*body.body.skeleton.names, *(["jaw"] if whole.heads else [])]
    styles = _taken_off(Body(skeleton, whole.styles), (), worn, None, scale).body.meshes
    return Creature(_manifest(whole, body.body.skeleton, scale), body, heads, tail, styles)


def _taken_off(whole: Body, clips: Sequence[Clip], bones: Sequence[str], origin: Floats | None, scale: float) -> Model:
    """Some bones with their meshes, at full size. A part has its origin at its socket, and its root keeps still."""
    kept = whole.skeleton.indices(bones)
    numbers = np.full(len(whole.skeleton) + 1, -1)
    numbers[kept] = np.arange(len(kept))
    shift = np.zeros(3) if origin is None else -origin
    origins = whole.skeleton.origins[kept]
    origins[0] = whole.skeleton.rest.positions[kept[0]] + shift
    skeleton = Skeleton(
        tuple(bones), numbers[whole.skeleton.parents[kept]], whole.skeleton.rotations[kept], scale * origins
    )
    meshes = (mesh.transformed(scale * np.eye(3), scale * shift) for mesh in whole.meshes)

    def take(clip: Clip) -> Take:
        rotations, travel = clip.rotations[:, kept], scale * (clip.origins[:, 0] - whole.skeleton.origins[0])
        if origin is not None:
            rotations[:, 0], travel = IDENTITY, 0 * travel
        own = Clip.from_root_motion(clip.name, skeleton, rotations, travel)
        return Take(clip.name, lambda: own)

    bound = tuple(replace(mesh, bones=np.maximum(numbers[mesh.bones], 0)) for mesh in meshes)
    return Model(Body(skeleton, bound), tuple(map(take, clips)))


def _manifest(whole: Whole, skeleton: Skeleton, scale: float) -> Manifest:
    boxes = SlotMeasurer(whole.worn.moved(scale=scale)).slots()
    helmet, neck = boxes[0], skeleton.position("head")
    head_height = round(float(helmet.anchor.origin[2] + helmet.size[2] / 2 - neck[2]), 6)
    neck_size = np.array([scale * whole.neck[0], head_height, scale * whole.neck[1]])
    names = ["head.glb", *(f"head_{number + 1}.glb" for number in range(1, len(whole.heads)))]
    return Manifest(
        model="body.glb",
        regions=tuple(region for section in sections_of(skeleton.names) for region in section.regions),
        slots=tuple(slot_of(box, skeleton) for box in boxes),
        sockets={
            "weapon": socket_of(replace(whole.weapon, origin=scale * whole.weapon.origin), skeleton),
            "neck": socket_of(Anchor("head", np.eye(3), neck), skeleton, neck_size),
            "tail": socket_of(Anchor("hips", np.eye(3), scale * whole.rump), skeleton),
        },
        parts=PartFiles(
            tuple(PartFile(name, head_height) for name in names[: len(whole.heads)]),
            PartFile("tail.glb") if whole.tail else None,
        ),
    )
