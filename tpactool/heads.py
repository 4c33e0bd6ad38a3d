"""The tags by which the game tells a head's face from its eyes and mouth. The Kit's import leaves them empty."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from racekit_common import RacekitError, did_you_mean
from rig.names import face_part
from tpactool import kinds
from tpactool.formats.metamesh import MeshRecord, MetameshRecord, NameTable
from tpactool.items import Item

FACE_TAGS = {
    "base": "face_base_mesh",
    "eye": "face_eye_mesh",
    "mouth": "face_mouth_mesh",
    "eyelash": "face_eyelash_mesh",
}


def with_face_tags(item: Item, named: Mapping[str, str]) -> Item:
    """The head with each part's tag on one mesh of LOD 0. `named` gives parts' meshes; the rest are told by name."""
    record = MetameshRecord.of(item)
    parts = _parts(item, [mesh for mesh in record.meshes if mesh.lod == 0], named)
    tags = {mesh.guid: (FACE_TAGS[part],) for part, mesh in parts.items()}
    meshes = tuple(
        replace(mesh, tags=(*tags.get(mesh.guid, ()), *(tag for tag in mesh.tags if tag not in FACE_TAGS.values())))
        for mesh in record.meshes
    )
    return item.with_metadata(replace(record, meshes=meshes).build())


def _parts(item: Item, meshes: list[MeshRecord], named: Mapping[str, str]) -> dict[str, MeshRecord]:
    listing = f"Its meshes are: {', '.join(mesh.name for mesh in meshes) or 'none'}."
    by_name = {mesh.name.lower(): mesh for mesh in meshes}
    parts: dict[str, MeshRecord] = {}
    for part, name in named.items():
        mesh = by_name.get(name.lower()) or by_name.get(f"{item.name}.{name}".lower())
        if mesh is None or mesh in parts.values():
            fault = "is named for two parts" if mesh else "is not at LOD 0 of it"
            raise RacekitError(
                f'{item}: the mesh "{name}" {fault}.', did_you_mean(name, () if mesh else by_name) + listing
            )
        parts[part] = mesh
    rows = NameTable.of(item).names if item.segment(kinds.NAME_TABLE) else ()
    materials = {row.mesh: row.material for row in rows}
    # An object's own name speaks first. The Kit numbers the pieces of one object, and then only materials tell.
    clues: tuple[Callable[[str, MeshRecord], bool], ...] = (
        lambda part, mesh: FACE_TAGS[part] in mesh.tags,
        lambda part, mesh: _hinted(mesh.name, item.name) == part,
        lambda part, mesh: mesh.name != item.name and _hinted(materials.get(mesh.name, ""), item.name) == part,
    )
    for clue in clues:
        for part in [part for part in FACE_TAGS if part not in parts]:
            found = [mesh for mesh in meshes if mesh not in parts.values() and clue(part, mesh)]
            if len(found) > 1:
                raise RacekitError(
                    f"{item} has {len(found)} meshes that could be the {part}, and the game takes one.",
                    f"Join them into one object and import it again, or name one with --{part}. {listing}",
                )
            if found:
                parts[part] = found[0]
    left = [mesh for mesh in meshes if mesh not in parts.values()]
    if (len(left) > 1 and not parts) or not (left or "base" in parts):
        raise RacekitError(
            f"{item}: the names of its meshes do not tell the face from the eyes and mouth.",
            f"Name them with --base, --eye and --mouth. {listing}",
        )
    if "base" not in parts:
        parts["base"] = max(left, key=lambda mesh: (mesh.name == item.name, mesh.radius))
    return parts


def _hinted(name: str, head: str) -> str | None:
    return face_part(name[len(head) :] if name.lower().startswith(head.lower()) else name)
