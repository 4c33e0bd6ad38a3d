"""The morph frames of heads and hands."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from audit.report import Faults
from audit.rule import MODDERS, TAOM, Scope, Topic
from audit.rules.meshes import mesh_doubts, part_fault
from audit.used_assets import SkinAssets
from morphs import HAND_CHANNELS, shortfall
from tpactool import kinds

if TYPE_CHECKING:
    from audit.decoded.meshes import MeshAsset

topic = Topic("assets", "Morphs", mesh_doubts)


def _in_slot(scope: Scope, slot: str) -> Iterator[tuple[SkinAssets, "MeshAsset"]]:
    for look in scope.assets.reach.looks:
        if mesh := scope.assets.meshes.get(look.meshes.get(slot, "")):
            yield look, mesh


@topic.rule(
    "error",
    "The game crashes within seconds of spawning one.",
    "Run `racekit morphs face` on the head, or empty the skin's <deform_keys>.",
    MODDERS,
    "No morph data found for face mesh",
)
def face_morphs_missing(scope: Scope) -> Faults:
    """A skin has deform keys, but a part of its face has no morph frames at LOD 0.

    If it has 1 to 99 frames, this is a warning.
    """
    for look, face in _in_slot(scope, "face_meta_mesh"):
        for part in face.nearest if look.has_deform_keys else ():
            count = part.record.frame_count
            fault = part_fault(scope, face, part, f"there are {count or 'no'} morph frames, and its skin needs 101")
            if severity := shortfall("face", count):
                effect = "Sliders or speech may crash the game." if severity == "warning" else ""
                yield replace(fault, severity=severity, effect=effect)
        for source in scope.assets.edited_sources(kinds.METAMESH) if look.has_deform_keys else ():
            if short := [mesh for mesh in source.meshes_of(face.item.name) if shortfall("face", len(mesh.morphs))]:
                yield source.fault(f"{short[0].name} has {len(short[0].morphs)} of the 101 shape keys")


@topic.rule("error", "The game crashes, or the mesh collapses.", "Import the mesh again with its shape keys.", MODDERS)
def morph_invalid(scope: Scope) -> Faults:
    """A mesh's morph frames do not have the number or size that its record states, or one frame is all zeros.

    A frame must contain full positions, not offsets.
    """
    for mesh in scope.assets.meshes.values():
        yield from (part_fault(scope, mesh, part, part.morph_fault) for part in mesh.parts if part.morph_fault)


@topic.rule(
    "warning",
    "The game paints the face's texture on the eyes and the mouth.",
    "Run `racekit tpac tag-head`, which sets face_base_mesh, face_eye_mesh and face_mouth_mesh.",
    TAOM,
)
def face_tags_missing(scope: Scope) -> Faults:
    """A head's meshes have no face tags, so the game can't tell face, eyes and mouth apart.

    The Modding Kit sets no tags when it imports a head.
    """
    for _, face in _in_slot(scope, "face_meta_mesh"):
        if len(face.nearest) > 1 and not face.has_face_tags and not face.is_placeholder:
            yield scope.assets.flaw(face.item, f"has {len(face.nearest)} parts and no face tags")


@topic.rule("note", "Its fingers never close on a weapon.", "Run `racekit morphs hands` on the hands.", TAOM)
def hand_morphs_missing(scope: Scope) -> Faults:
    """A mesh of hands has fewer than 26 morph frames. A placeholder needs none."""
    for look, hands in _in_slot(scope, "hands_mesh"):
        count = max((part.record.frame_count for part in hands.nearest), default=0)
        if shortfall("hands", count) and not hands.is_placeholder and not look.is_whole_body:
            yield scope.assets.flaw(hands.item, f"has {count} of the {len(HAND_CHANNELS)} morph frames that hands need")
