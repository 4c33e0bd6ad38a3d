"""A module's packages and, for the Modding Kit, the FBX from which it can import the skeleton and meshes again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from race_xml import HUMAN_SKELETON, RaceSpec
from racekit.module.folder import KnownContent
from racekit.race import BuildContext, Race
from racekit.recipe import OutputRecipe
from racekit_common import cached, content_hash
from rig import Body, Mesh
from rig.formats import encode_model
from rig.human import HUMAN
from rig.names import UNUSED
from tpactool import (
    FACE_TAGS,
    NO_GUID,
    PUBLISHED,
    FbxSource,
    Item,
    MeshPart,
    Package,
    RecordVersions,
    kinds,
    module_chunks,
    package_chunks,
    read_meshes,
    read_skeleton,
    stable_guid,
    versions_of,
)

_SUFFIXES = {FACE_TAGS[part]: f".{part}" for part in ("eye", "mouth")}


def kit_source(race: Race) -> FbxSource | None:
    """Made from the package's own items, so that names, LODs and materials match what the Kit has."""
    skeletons, metameshes = ([item for item in race.items if item.kind == k] for k in (kinds.SKELETON, kinds.METAMESH))
    if not metameshes:
        return None
    meshes = tuple(_as_object(item.name, part) for item in metameshes for part in read_meshes(item))
    borrowed = (race.adopted and race.adopted.skeleton) or HUMAN
    body = Body(read_skeleton(skeletons[0]) if skeletons else borrowed, meshes)
    armature = (race.spec.skeleton or HUMAN_SKELETON) + ("" if skeletons else UNUSED)
    products = tuple(item.guid for item in skeletons + metameshes)
    return FbxSource(f"{race.spec.id}.fbx", encode_model(body, ".fbx", armature=armature), products)


def _as_object(metamesh: str, part: MeshPart) -> Mesh:
    """One object for each LOD, which the Kit splits by material, and one each for a head's eye and mouth."""
    suffix = f".lod{part.lod}" if part.lod else "".join(_SUFFIXES.get(tag, "") for tag in part.tags)
    return replace(part.mesh, name=metamesh + suffix)


def package_files(races: Sequence[Race], output: OutputRecipe, context: BuildContext) -> dict[str, Iterable[bytes]]:
    items = [item for race in races for item in race.items]
    converted = {race.spec.id: race.converted for race in races if race.converted}
    if not (items or converted):
        return {}
    versions = cached(_versions, context)
    if output.packages == "editor":
        items += (item for clips in converted.values() for item in clips.load())
        return module_chunks(context.module, items, versions, list(filter(None, map(_kit_source, races))))
    return module_chunks(context.module, items, versions) | {
        f"{PUBLISHED}/{context.module}_{race}_clips.tpac": KnownContent(
            clips.digest, partial(_clips_chunks, context.module, race, clips.load)
        )
        for race, clips in converted.items()
    }


def clips_digest(module: str, race: str, items: Sequence[Item]) -> str:
    return content_hash(_clips_chunks(module, race, lambda: items))


def _clips_chunks(module: str, race: str, load: Callable[[], Sequence[Item]]) -> Iterable[bytes]:
    return package_chunks(Package.of(stable_guid(module, NO_GUID, f"{PUBLISHED}/{race}"), load()))


def _versions(context: BuildContext) -> RecordVersions | None:
    return versions_of(context.assets) if context.assets else None


def _kit_source(race: Race) -> FbxSource | None:
    items = tuple(item for item in race.items if item.kind in (kinds.SKELETON, kinds.METAMESH))
    return cached(kit_source, Race(RaceSpec(race.spec.id, skeleton=race.spec.skeleton), items=items))
