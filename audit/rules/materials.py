"""The materials and textures of a race's meshes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from audit.assets import label
from audit.report import Faults, Flaw
from audit.rule import EFSDK, MODDERS, TAOM, TRIDKX, Scope, Topic
from audit.rules.meshes import mesh_doubts, part_fault
from racekit_common import listed
from tpactool import NO_GUID, kinds

if TYPE_CHECKING:
    from audit.decoded.meshes import DecodedPart, MeshAsset
    from audit.decoded.surfaces import MaterialAsset

topic = Topic("assets", "Materials and textures", mesh_doubts)


def _painted(scope: Scope) -> Iterator[tuple["MeshAsset", "DecodedPart", "MaterialAsset"]]:
    surfaces = scope.assets.surfaces
    for mesh in scope.assets.meshes.values():
        for part in mesh.parts:
            if surfaces and (material := surfaces.materials.get(part.record.material)):
                yield mesh, part, material


@topic.rule(
    "error",
    "It has the wrong colour, or vanishes at that distance.",
    "Ship the package that contains it, or pick another in the Kit.",
    TAOM,
    "Unable to find material",
)
def material_unresolved(scope: Scope) -> Faults:
    """A material or a texture is not in any package.

    The audit checks each LOD of a mesh, each material's textures, and each skin's face and mouth materials.
    """
    assets = scope.assets
    for mesh in assets.meshes.values():
        for part in mesh.parts:
            if part.record.material == NO_GUID:
                yield part_fault(scope, mesh, part, "there is no material")
            elif not assets.index.by_guid(part.record.material):
                fault = part_fault(scope, mesh, part, "the material is in no package")
                yield assets.doubt_of_absence(by_guid=True) or fault
    for material in assets.surfaces.materials.values() if assets.surfaces else ():
        if slots := material.unresolved_slots:
            lack = f"has a texture that is in no package, in slot {listed(map(str, slots))}"
            yield assets.doubt_of_absence(by_guid=True) or assets.flaw(material.item, lack)
    for (race, name), entry in scope.face_materials.items():
        if not assets.exists(kinds.MATERIAL, name):
            cause = f'Race {race} uses the material "{name}", which is in no package.'
            yield assets.doubt_of_absence() or Flaw(name, scope.skin_place(entry), cause, same=race)


@topic.rule(
    "error",
    "The body is black and does not move.",
    "Tick Skinning under the material's vertex layout in the Kit.",
    EFSDK,
)
def material_incomplete(scope: Scope) -> Faults:
    """A weighted mesh's material does not have the `skinning` vertex layout.

    A missing specular map in slot 4 is a warning.
    """
    for mesh, part, material in _painted(scope):
        name, origin = material.item.name, scope.assets.origin(material.item)
        if part.record.skin_count and not any(flag.startswith("skinning") for flag in material.record.vertex_layout):
            yield scope.assets.flaw(material.item, "is on a skinned mesh, without the skinning layout", same=True)
        if not material.has_specular_map and material.is_metallic and not mesh.is_placeholder:
            cause, fix = f"{label(material.item)} has no specular map.", "Put a texture in slot 4."
            yield Flaw(name, origin, cause, fix, "warning", "It is black in the shade.", same=True)


@topic.rule(
    "warning",
    "That part is invisible.",
    "Tick disable_vertex_color_alpha on the material, or paint the vertex alpha white.",
    TRIDKX,
)
def alpha_cut_away(scope: Scope) -> Faults:
    """A material has `alpha_test`, and most of the mesh's vertex colours have an alpha below its threshold."""
    for mesh, part, material in _painted(scope):
        flags = {*material.record.shader_flags, *material.record.render_flags}
        tested = "alpha_test" in flags and "disable_vertex_color_alpha" not in flags and not mesh.is_placeholder
        if tested and (share := part.faint_share(material.record.alpha_threshold)) > 0.5:
            yield part_fault(
                scope, mesh, part, f"the alpha test of {material.item.name} cuts {share:.0%} of the vertices"
            )


@topic.rule("error", "The game crashes when it loads the texture.", "Import the texture again.", MODDERS)
def texture_invalid(scope: Scope) -> Faults:
    """A texture's pixels do not match its record or its hash.

    If its width or height is not a multiple of 4, this is a remark.
    """
    for texture in scope.assets.surfaces.textures if scope.assets.surfaces else ():
        name, origin, record = texture.item.name, scope.assets.origin(texture.item), texture.record
        if texture.fault:
            yield Flaw(name, origin, f"{label(texture.item)} {texture.fault}.", same=True)
        if record.width % 4 or record.height % 4:
            cause = f"{label(texture.item)} is {record.width} by {record.height} pixels."
            fix, effect = "Make both sides multiples of 4.", "It can't be compressed, and wastes memory."
            yield Flaw(name, origin, cause, fix, "remark", effect, same=True)
