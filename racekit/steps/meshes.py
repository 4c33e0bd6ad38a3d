"""A race's bodies as the metameshes of its skins: whole, or in Native's parts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from morphs import (
    BASE,
    EYE,
    FACE_CHANNELS,
    HAND_CHANNELS,
    MOUTH,
    BodyParts,
    check_heads,
    cut_body,
    face_channels,
    hand_channels,
    head_parts,
    keyed,
    pieces,
    skin_parts,
    still_keys,
    unkeyed,
    whole_body,
    with_closed_seams,
)
from race_xml import Meshes, Parts, SkinBody, mesh_prefix
from racekit.native import hand_donor, head_donor
from racekit.race import BuildContext, Race, WrittenBody
from racekit.recipe import MorphsRecipe, Recipe
from racekit.results import ChannelReport
from racekit.steps.appendages import never_hidden
from racekit_common import in_threads, listed
from reframe import with_firm_face, with_fists
from rig import Body, Mesh
from rig.human import HUMAN_SCALE
from tpactool import Item, body_items

_HANDS_WARNING = (
    "The hands open and close. One modder who made such hands without the Kit saw them turn invisible. "
    "If yours do, set hands = false under [morphs]."
)


def with_meshes(race: Race, recipe: Recipe, context: BuildContext) -> Race:
    bodies = [written.bald for written in race.bodies]
    in_parts = [written for written in bodies if written.layout == "parts"]

    def made(written: WrittenBody) -> tuple[Meshes, list[Item], ChannelReport | None, list[str]]:
        prefix = mesh_prefix(race.spec.id, written.kind)
        if written in in_parts:
            return _in_parts(prefix, written, in_parts, recipe.morphs, context)
        return *whole_body(context.module, prefix, written.body), None, []

    for written, (meshes, items, report, notes) in zip(bodies, in_threads(made, bodies), strict=True):
        has_own_scale = written.kind != "man" and written.kind in recipe.bodies and recipe.bodies[written.kind].height
        shown = SkinBody(written.kind, meshes, HUMAN_SCALE * written.size.agent_scale if has_own_scale else None)
        race = race.plus(items, notes, replace(race.spec, bodies=(*race.spec.bodies, shown)))
        race = replace(race, channels=race.channels or report)
    return race


def _in_parts(
    prefix: str,
    written: WrittenBody,
    in_parts: Sequence[WrittenBody],
    settings: MorphsRecipe,
    context: BuildContext,
) -> tuple[Parts, list[Item], ChannelReport, list[str]]:
    """`in_parts` are all of the race's bodies of this layout. They share `settings` and the game's memory."""
    others = [other for other in in_parts if other is not written]
    body = written.body if settings.hands else with_firm_face(with_fists(written.reframed))
    cut = cut_body(body)
    body = with_closed_seams(body, cut)
    notes = check_heads([int(each.inner["head"].sum()) for each in (cut, *(cut_body(o.body) for o in others))])
    not_its_own = {name for other in others for name in _key_names(other)} - _key_names(written)
    face = face_channels(
        written.reframed.source,
        written.reframed.humanoid,
        cut.inner["head"],
        shape_keys={channel: key for channel, key in settings.shape_keys.items() if key not in not_its_own},
        donor=head_donor(_path(settings.head_donor), context.assets),
        other_heads=written.other_heads,
    )
    hands, hand_sources = _hands(written, body, cut, settings, context)
    notes += [*face.notes, *([_HANDS_WARNING] if settings.hands and cut.triangles["hands"].any() else [])]
    if face.unused_keys:
        notes.append(f"No channel uses the shape keys {listed(face.unused_keys, 8)}. Map them under [morphs].")

    slots = Parts(
        body=f"{prefix}_body",
        head=f"{prefix}_head",
        hands=f"{prefix}_hands",
        feet=f"{prefix}_feet",
        shoulders=f"{prefix}_shoulders",
        face_material=f"{prefix}_face",
        mouth_material=f"{prefix}_mouth",
        key_ranges=face.key_ranges,
        never_hidden=never_hidden(written, cut),
    )
    plain = {slots.body: cut.triangles["body"], slots.feet: cut.triangles["feet"], f"{prefix}_shoulders": cut.shoulders}
    metameshes = {
        slots.head: head_parts(
            body, cut, face, (BASE, MOUTH, EYE) if written.kind == "woman" else (BASE, EYE, MOUTH)
        ),  # Native's orders
        slots.hands: skin_parts(hands),
        **{name: skin_parts(unkeyed(body, triangles)) for name, triangles in plain.items()},
    }
    moving = {name: source for name, source in zip(FACE_CHANNELS, face.sources, strict=True) if source}
    sewn = (slots.body, slots.head, slots.hands, slots.feet)
    items = body_items(context.module, metameshes, len(body.skeleton), prefix=prefix, sewn=sewn)
    return slots, items, ChannelReport(moving, hand_sources), notes


def _path(text: str | None) -> Path | None:
    return Path(text) if text else None


def _key_names(written: WrittenBody) -> set[str]:
    return {morph.name for mesh in written.reframed.source.meshes for morph in mesh.morphs}


def _hands(
    written: WrittenBody, body: Body, cut: BodyParts, settings: MorphsRecipe, context: BuildContext
) -> tuple[list[Mesh], tuple[str | None, ...]]:
    triangles, movable, reframed = cut.triangles["hands"], cut.inner["hands"], written.reframed
    if not settings.hands:
        return unkeyed(body, triangles), (None, None)
    if not triangles.any():
        return [still_keys(mesh, HAND_CHANNELS) for mesh in unkeyed(body, triangles)], (None, None)
    donor = hand_donor(_path(settings.hand_donor), context.assets)
    channels = hand_channels(reframed.source, reframed.humanoid, reframed.hands, movable, donor)
    return keyed(pieces(body, triangles), movable, channels.offsets, HAND_CHANNELS), channels.sources
