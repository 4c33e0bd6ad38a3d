"""A body as Native's is laid out: body, shoulders, hands, feet, and a head of base, eye and mouth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from morphs.cutting import Cut, cut_body, pieces, with_closed_seams
from morphs.face.channels import BASE, EYE, MOUTH, FaceChannels, face_channels
from morphs.face.names import FACE_CHANNELS
from morphs.hand_channels import hand_channels
from morphs.hand_names import HAND_CHANNELS
from morphs.keying import keyed, still_keys
from race_xml.spec import Parts
from racekit.parts.donors import hand_donor, head_donor
from racekit.parts.settings import ChannelReport, MorphsRecipe
from racekit.placeholder import placeholder
from racekit.race import Site
from racekit.skin_parts import skin_parts
from racekit.written_body import WrittenBody
from reframe.firm_face import with_firm_face
from reframe.fists import with_fists
from rig.arrays import Bools
from rig.atlas import with_one_material
from rig.body import Body
from rig.errors import RacekitError
from rig.mesh import Mesh
from tpactool.bodies import body_items
from tpactool.guids import NO_GUID
from tpactool.items import Item
from tpactool.meshes import MeshPart
from tpactool.palette import with_palette

# The game has 64 MB for all morphs and does not check it. A vertex takes 32 bytes in each of 101 frames.
MOST_HEAD_VERTICES = 15_000
_LARGE_HEAD = 6_000
_HEAD_PARTS = {BASE: ("face", "face_base_mesh"), EYE: ("eye", "face_eye_mesh"), MOUTH: ("mouth", "face_mouth_mesh")}
_HANDS_WARNING = (
    "The one reported try at hand channels made with no Kit gave invisible hands. If yours vanish in game, "
    "set hands = false under [morphs]."
)


@dataclass(frozen=True, eq=False)
class BuiltParts:
    slots: Parts
    items: list[Item]
    report: ChannelReport
    notes: tuple[str, ...]


def build_parts(
    prefix: str,
    written: WrittenBody,
    in_parts: Sequence[WrittenBody],
    settings: MorphsRecipe,
    is_female: bool,
    site: Site,
) -> BuiltParts:
    """`in_parts` are all of the race's bodies of this layout. They share `settings` and the game's memory."""
    others = [other for other in in_parts if other is not written]
    body = written.body if settings.hands else with_firm_face(with_fists(written.reframed))
    cut = cut_body(body)
    body = with_closed_seams(body, cut)
    notes = _check_heads([int(each.inner["head"].sum()) for each in (cut, *(cut_body(o.body) for o in others))])
    not_its_own = {name for other in others for name in _key_names(other)} - _key_names(written)
    face = face_channels(
        written.reframed.source,
        written.reframed.humanoid,
        cut.inner["head"],
        shape_keys={channel: key for channel, key in settings.shape_keys.items() if key not in not_its_own},
        donor=head_donor(_path(settings.head_donor), site.assets),
        other_heads=written.other_heads,
    )
    hands, hand_sources = _hands(written, body, cut, settings, site)
    notes += [*face.notes, *([_HANDS_WARNING] if settings.hands and cut.triangles["hands"].any() else [])]
    if face.unused_keys:
        notes.append(f"No channel uses the shape keys {', '.join(face.unused_keys)}. Map them under [morphs].")

    slots = Parts(
        body=f"{prefix}_body",
        head=f"{prefix}_head",
        hands=f"{prefix}_hands",
        feet=f"{prefix}_feet",
        shoulders=f"{prefix}_shoulders",
        face_material=f"{prefix}_face",
        mouth_material=f"{prefix}_mouth",
        key_ranges=face.key_ranges,
    )
    plain = {slots.body: cut.triangles["body"], slots.feet: cut.triangles["feet"], f"{prefix}_shoulders": cut.shoulders}
    metameshes = {
        slots.head: _head(body, cut, face, (BASE, MOUTH, EYE) if is_female else (BASE, EYE, MOUTH)),  # Native's orders
        slots.hands: skin_parts(hands),
        **{name: skin_parts(_unkeyed(body, triangles)) for name, triangles in plain.items()},
    }
    moving = {name: source for name, source in zip(FACE_CHANNELS, face.sources, strict=True) if source}
    sewn = (slots.body, slots.head, slots.hands, slots.feet)
    items = body_items(site.module, metameshes, len(body.skeleton), prefix=prefix, sewn=sewn)
    return BuiltParts(slots, items, ChannelReport(moving, hand_sources), tuple(notes))


def _path(text: str | None) -> Path | None:
    return Path(text) if text else None


def _key_names(written: WrittenBody) -> set[str]:
    return {morph.name for mesh in written.reframed.source.meshes for morph in mesh.morphs}


def _check_heads(sizes: Sequence[int]) -> list[str]:
    vertices, heads_have = sum(sizes), "The head has" if len(sizes) == 1 else "The man's and the woman's heads have"
    remedy = 'Simplify the head and its hair, or use layout = "whole".'
    if not all(sizes):
        raise RacekitError("The body has no head: no skin follows its head or neck.", 'Use layout = "whole".')
    if vertices > MOST_HEAD_VERTICES:
        raise RacekitError(
            f"{heads_have} {vertices:,} vertices, and 101 channels on over {MOST_HEAD_VERTICES:,} could overrun the "
            "game's memory for morphs.",
            remedy,
        )
    if vertices > _LARGE_HEAD:
        return [f"Face channels take {vertices * 101 * 32 / 1e6:.0f} MB of the game's 64 MB for morphs. {remedy}"]
    return []


def _head(body: Body, cut: Cut, face: FaceChannels, order: Sequence[int]) -> list[MeshPart]:
    """The skin paints the base with one material and the mouth with another, so each part is merged into one."""
    kinds = np.full(len(body.positions), BASE)
    kinds[cut.inner["head"]] = face.kinds
    parts: list[MeshPart] = []
    for kind in order:
        name, tag = _HEAD_PARTS[kind]
        triangles = cut.triangles["head"] & (kinds[body.triangles[:, 0]] == kind)
        meshes = keyed(pieces(body, triangles), cut.inner["head"], face.offsets, FACE_CHANNELS)
        meshes = meshes or [still_keys(placeholder(body.skeleton, "head", parts[0].mesh.material), FACE_CHANNELS)]
        parts.append(MeshPart(with_one_material(with_palette(meshes), name), NO_GUID, tags=(tag,)))
    return parts


def _hands(
    written: WrittenBody, body: Body, cut: Cut, settings: MorphsRecipe, site: Site
) -> tuple[list[Mesh], tuple[str | None, ...]]:
    triangles, movable, reframed = cut.triangles["hands"], cut.inner["hands"], written.reframed
    if not settings.hands:
        return _unkeyed(body, triangles), (None, None)
    if not triangles.any():
        return [still_keys(mesh, HAND_CHANNELS) for mesh in _unkeyed(body, triangles)], (None, None)
    donor = hand_donor(_path(settings.hand_donor), site.assets)
    channels = hand_channels(reframed.source, reframed.humanoid, reframed.hands, movable, donor)
    return keyed(pieces(body, triangles), movable, channels.offsets, HAND_CHANNELS), channels.sources


def _unkeyed(body: Body, triangles: Bools) -> list[Mesh]:
    meshes = [replace(mesh, morphs=()) for mesh, _ in pieces(body, triangles)]
    return meshes or [placeholder(body.skeleton, "pelvis", body.meshes[0].material)]
