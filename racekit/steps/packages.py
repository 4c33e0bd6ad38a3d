"""A module's packages and, for the Modding Kit, the FBX from which it can import the skeleton and meshes again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from race_xml import HUMAN_SKELETON
from racekit.race import BuildContext, Race
from racekit.recipe import OutputRecipe
from rig import Body, Mesh
from rig.formats import encode_model
from rig.human import HUMAN
from rig.names import UNUSED
from tpactool import FACE_TAGS, FbxSource, MeshPart, kinds, module_chunks, read_meshes, read_skeleton, versions_of

_SUFFIXES = {FACE_TAGS[part]: f".{part}" for part in ("eye", "mouth")}


def kit_source(race: Race) -> FbxSource | None:
    """Made from the package's own items, so that names, LODs and materials match what the Kit has."""
    skeletons, metameshes = ([item for item in race.items if item.kind == k] for k in (kinds.SKELETON, kinds.METAMESH))
    if not metameshes:
        return None
    meshes = tuple(_as_object(item.name, part) for item in metameshes for part in read_meshes(item))
    body = Body(read_skeleton(skeletons[0]) if skeletons else HUMAN, meshes)
    armature = race.spec.skeleton or HUMAN_SKELETON + UNUSED
    products = tuple(item.guid for item in skeletons + metameshes)
    return FbxSource(f"{race.spec.id}.fbx", encode_model(body, ".fbx", armature=armature), products)


def _as_object(metamesh: str, part: MeshPart) -> Mesh:
    """One object for each LOD, which the Kit splits by material, and one each for a head's eye and mouth."""
    suffix = f".lod{part.lod}" if part.lod else "".join(_SUFFIXES.get(tag, "") for tag in part.tags)
    return replace(part.mesh, name=metamesh + suffix)


def package_files(races: Sequence[Race], output: OutputRecipe, context: BuildContext) -> dict[str, Iterable[bytes]]:
    items = [item for race in races for item in race.items]
    if not items:
        return {}
    sources = list(filter(None, map(kit_source, races))) if output.packages == "editor" else None
    return module_chunks(context.module, items, versions_of(context.assets) if context.assets else None, sources)
