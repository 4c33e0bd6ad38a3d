"""A race's hair, beards and brows, as meshes that the game chooses among."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from morphs import BaldHead, fitted, lies_on, placed, seated, skin_parts, under_helmet
from race_xml import Parts, SkinBody, Style, StyleKind, mesh_prefix
from racekit.race import BuildContext, Race, WrittenBody
from racekit.recipe import LooksRecipe
from racekit_common import RacekitError, in_threads, matching_files
from rig import Body, Mesh
from rig.arrays import TINY, Floats
from rig.formats import read_model
from rig.names import are_finest, named_kinds, style_kind
from tpactool import Item, MeshPart, body_items

_SUFFIXES = (".fbx", ".glb", ".gltf", ".vrm", ".obj")
# The places that Native's lists have for a style: the man's and the woman's hair, and the man's beards.
_MOST_STYLES = {"hair": 21, "beard": 41}
# A preset's hair is written lighter than its knobs say, and these darken it again: so it is right if it is not tinted.
_PRESET_LIGHTER = 2.2
_ASHEN = 0.5  # 1 would take all colour out
_PRESET_TONES = ("#ffffff", "#fff0e6", "#f0ebdc", "#cdbeb4")
_NO_SKULL = (
    "The head has no skull under its hair, so the other styles bring a plain one. A player who chooses to be bald has "
    "an open head. To fix that, model the skull."
)

Styles = dict[StyleKind, list[Sequence[Mesh]]]


def with_looks(race: Race, looks: LooksRecipe, context: BuildContext) -> Race:
    notes: list[str] = []
    named: Styles = {"hair": [*_read(looks.hair, "hair", notes)], "beard": [*_read(looks.beards, "beard", notes)]}
    scalps = {written.kind: _bald_head(written) for written in race.bodies if written.layout == "parts"}

    def styled(pair: tuple[WrittenBody, SkinBody]) -> tuple[WrittenBody, SkinBody, list[Item]]:
        written, skin = pair
        if not isinstance(skin.meshes, Parts):
            return written, skin, []
        prefix, scalp = mesh_prefix(race.spec.stem, written.kind), scalps[written.kind]
        if not (styles := _styles(written, race.bodies[0], named, scalp)):
            return written, skin, []
        lists, metameshes = _named(prefix, _tintable(styles, looks) if _is_preset(written) else styles, scalp)
        beards = (
            Body(scalp.body.skeleton, tuple(p.mesh for p in metameshes[one.mesh])) for one in lists.get("beard", ())
        )
        written = replace(written, beards=(*written.beards, *beards))
        if own := race.own_bones:
            metameshes = {
                name: [replace(p, mesh=own.mesh(p.mesh)) for p in parts] for name, parts in metameshes.items()
            }
        bones = len(own.skeleton if own else scalp.body.skeleton)
        items = body_items(context.module, metameshes, bones, prefix=f"{prefix}_style")
        return written, replace(skin, meshes=replace(skin.meshes, styles=lists)), items

    made = in_threads(styled, zip(race.bodies, race.spec.bodies, strict=True))
    is_preset = bool(race.bodies) and _is_preset(race.bodies[0])
    colours = looks.hair_colours or _preset_colours(race.bodies, any(named.values()))
    tones = looks.skin_tones or (_PRESET_TONES if is_preset else ())
    spec = replace(race.spec, bodies=tuple(skin for _, skin, _ in made), hair_colours=colours, skin_tones=tones)
    notes += [_NO_SKULL] if named["hair"] and any(scalp.skull for scalp in scalps.values()) else []
    race = replace(race, bodies=tuple(written for written, _, _ in made))
    return race.plus((item for *_, items in made for item in items), notes, spec)


def _bald_head(written: WrittenBody) -> BaldHead:
    hair = [mesh for mesh in written.worn_styles if style_kind(mesh.name, mesh.kind) == "hair"]
    return BaldHead.under(() if _is_preset(written) else hair, written.bald.body, written.size.agent_scale)


def _is_preset(written: WrittenBody) -> bool:
    return bool(written.layout == "parts" and written.source.blobber and written.source.blobber.styles)


def _read(patterns: Sequence[str], kind: str, notes: list[str]) -> Iterator[Sequence[Mesh]]:
    """A file is one style. One that also holds a head gives just the meshes that are named as hair or a beard."""
    files: dict[Path, None] = {}
    for pattern in patterns:
        if not (found := matching_files(Path(pattern), _SUFFIXES)):
            raise RacekitError(
                f"[looks] names {pattern}, and no model file is there.", "Correct the path, or remove it."
            )
        files |= dict.fromkeys(found)
    if len(files) > _MOST_STYLES[kind] - 1:
        raise RacekitError(
            f"[looks] names {len(files)} {kind} files, and the game's lists have room for {_MOST_STYLES[kind] - 1}.",
            "Name fewer.",
        )
    for file in files:
        model = read_model(file)
        every = model.body.meshes
        notes += (f"{file.name}: {note}" for note in model.notes)
        meshes = [mesh for mesh, keep in zip(every, are_finest([m.name for m in every]), strict=True) if keep]
        if not meshes:
            raise RacekitError(f"{file} contains no mesh.", f"Export the {kind} with it.")
        own = [mesh for mesh in meshes if kind in (*named_kinds(mesh.name), *named_kinds(mesh.material.name))]
        yield [mesh for mesh in own if style_kind(mesh.name, "hair") == "hair"] or meshes


def _styles(written: WrittenBody, man: WrittenBody, named: Styles, scalp: BaldHead) -> Styles:
    """What the body wears comes first, then its preset's other styles, then the recipe's."""
    worn: dict[StyleKind, list[Mesh]] = {}
    for mesh in written.worn_styles:
        worn.setdefault(style_kind(mesh.name, mesh.kind) or "hair", []).append(replace(mesh, morphs=()))
    styles: Styles = {kind: [meshes] for kind, meshes in worn.items()}
    for mesh in written.source.blobber.styles if written.source.blobber else ():
        moved = written.onto_head([mesh])
        styles.setdefault("beard" if mesh.kind == "beard" else "hair", []).append(_weighted(moved, written))
    for kind in ("hair", "beard") if written.kind == "man" else ("hair",):
        for meshes in named[kind]:
            on_his = man.onto_head(meshes)
            if not (written.kind == man.kind and lies_on(on_his, scalp)):
                on_his = seated(placed(on_his, scalp, kind == "beard"), scalp, kind == "beard")
            styles.setdefault(kind, []).append([*fitted(on_his, scalp), *scalp.skull * (kind == "hair")])
    if written.kind == "child":
        styles.pop("beard", None)
    return {kind: own[: _MOST_STYLES.get(kind)] for kind, own in styles.items()}


def _weighted(meshes: Sequence[Mesh], written: WrittenBody) -> list[Mesh]:
    """A style on the model's own bones, on the written ones."""
    return [replace(mesh, bones=written.reframed.owners[mesh.bones]) for mesh in meshes]


def _lighter(mesh: Mesh) -> Floats:
    return np.minimum(np.multiply(mesh.material.colour[:3], _PRESET_LIGHTER), 1)


def _preset_colours(bodies: Sequence[WrittenBody], with_files: bool) -> tuple[str, ...]:
    """Tints that take a preset's hair from pale, through its own colour and an ashen one, to black."""
    hair = next((made.styles[0] for body in bodies if _is_preset(body) and (made := body.source.blobber)), None)
    if hair is None:
        return ()
    pale = np.maximum(_lighter(hair), TINY)
    ashen = (pale.min() / pale) ** _ASHEN
    tints: tuple[Floats, ...] = (np.ones(3), hair.material.colour[:3] / pale, 0.6 * ashen, 0.1 * ashen)
    if with_files:  # What takes the red out of a preset's hair would make a file's blue.
        tints = (tints[0], *(np.full(3, tint.mean()) for tint in tints[1:]))
    return tuple("#" + bytes(np.rint(255 * tint).astype(np.uint8)).hex() for tint in tints)


def _tintable(styles: Styles, looks: LooksRecipe) -> Styles:
    def lighter(mesh: Mesh) -> Mesh:
        if mesh.kind not in ("hair", "beard"):
            return mesh  # It is from a file.
        red, green, blue = (1.0,) * 3 if looks.hair_colours else _lighter(mesh).tolist()
        return replace(mesh, material=replace(mesh.material, colour=(red, green, blue, 1.0)))

    return {kind: [[lighter(mesh) for mesh in style] for style in own] for kind, own in styles.items()}


def _named(
    prefix: str, styles: Styles, scalp: BaldHead
) -> tuple[dict[StyleKind, tuple[Style, ...]], dict[str, list[MeshPart]]]:
    lists: dict[StyleKind, tuple[Style, ...]] = {}
    metameshes = {}
    for kind, own in styles.items():
        for number, meshes in enumerate(own, 1):
            name = f"{prefix}_{kind}_{number}"
            metameshes[name], covered = skin_parts(meshes), None if kind == "hair" else name
            if kind == "hair" and (pressed := under_helmet(meshes, scalp)):
                covered = f"{name}_covered"
                metameshes[covered] = skin_parts(pressed)
            lists[kind] = (*lists.get(kind, ()), Style(name, covered))
    return lists, metameshes
