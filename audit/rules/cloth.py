"""Simulated cloth, on the meshes of skins and on the module's items."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from audit.report import Doubt, Faults, Flaw, suggestion
from audit.rule import EFSDK, NATIVE, TRIDKX, Scope, Topic
from race_xml import ITEMS, Element, XmlError, XmlFile
from racekit_common import counted, quoted
from tpactool import kinds

if TYPE_CHECKING:
    from audit.decoded.cloth import ClothAsset

topic = Topic("assets", "Cloth")


@lru_cache(1)
def _cloths(scope: Scope) -> list["ClothAsset"]:
    """An item's mesh has variants, whose names go on from its own."""
    assets = scope.assets
    entries = [entry for entry in assets.own_entries if entry.kind == kinds.METAMESH]
    if not entries:
        return []
    from tpactool import has_cloth  # It loads numpy.

    items = scope.items(ITEMS).values()
    worn = tuple(
        {mesh.lower() for item in items if (mesh := item.get("mesh"))} | {*map(str.lower, assets.reach.meshes)}
    )
    found = (assets.reader.item(entry) for entry in entries if entry.name.lower().startswith(worn))
    if not (cloth := [item for item in found if item and has_cloth(item)]):
        return []
    from audit.decoded.cloth import read_cloth_asset

    return list(filter(None, (read_cloth_asset(assets.reader, item) for item in cloth)))


@topic.rule(
    "error",
    "The cloth snaps to another shape or explodes, or the game crashes, at spawn.",
    "Build it again, or save it again in the Kit's cloth editor.",
    EFSDK,
)
def cloth_data_mismatch(scope: Scope) -> Faults:
    """A mesh's cloth was cooked for another shape or number of vertices, or contains an index that is out of range."""
    for cloth in _cloths(scope):
        for name, fault in cloth.faults.items():
            yield Flaw(name, scope.assets.origin(cloth.item), f"In the mesh {name}, {fault}.", same=cloth)


@topic.rule("warning", "The cloth has nothing to follow, and may explode.", "Ship the proxy's package too.", EFSDK)
def cloth_proxy_missing(scope: Scope) -> Faults:
    """A mesh is moved by a proxy, a coarser mesh that is simulated in its place, and no package has that."""
    for cloth in _cloths(scope):
        if cloth.lacks_proxy:
            flaw = scope.assets.flaw(cloth.item, "has a cloth proxy that is in no package")
            yield scope.assets.doubt_of_absence(by_guid=True) or flaw


@topic.rule(
    "warning",
    "That piece droops and drifts away from the rest.",
    "Paint the vertex alpha 0 where each piece is attached, or join the piece to the rest.",
    TRIDKX,
)
def cloth_not_pinned(scope: Scope) -> Faults:
    """A piece of a skin's cloth is joined to no pinned vertex."""
    for cloth in _cloths(scope):
        for name, count in cloth.loose.items():
            if count and cloth.item.name in scope.assets.reach.meshes:
                cause = f"In the mesh {name}, {counted(count, 'point')} of the cloth can reach no pin."
                yield Flaw(name, scope.assets.origin(cloth.item), cause, same=cloth)


def _bodies(scope: Scope) -> dict[str, tuple[XmlFile, Element]] | XmlError:
    from race_xml import read_cloth_bodies  # It loads numpy.

    try:
        files = [file for module in scope.order if (file := read_cloth_bodies(scope.home(module), module.id))]
    except XmlError as error:
        return error
    return {body.get("name", ""): (file, body) for file in files for body in file.root.iterfind("body")}


def _colliding(scope: Scope) -> list["ClothAsset"]:
    return [cloth for cloth in _cloths(scope) if cloth.record.cloth_body]


@topic.rule(
    "warning",
    "The cloth passes through the body.",
    "Add the body to ModuleData/cloth_bodies.xml, or name one that is there.",
    TRIDKX,
)
def cloth_body_missing(scope: Scope) -> Faults:
    """A mesh's cloth names a collision body that no `cloth_bodies.xml` has, or that file can't be read."""
    bodies = _bodies(scope) if _colliding(scope) else {}
    if isinstance(bodies, XmlError):
        yield Flaw.of(bodies.problem)
        return
    has_native = any(file.module == "Native" for file, _ in bodies.values())
    for cloth in _colliding(scope):
        if (name := cloth.record.cloth_body) not in bodies:
            cause = f'The cloth of {cloth.item.name} collides with "{name}", which no cloth_bodies.xml has.'
            flaw = Flaw(
                cloth.item.name, scope.assets.origin(cloth.item), cause, same=name, hint=suggestion(name, bodies)
            )
            is_its_own = name == cloth.item.name
            yield flaw if has_native or is_its_own else Doubt("Native's cloth_bodies.xml is not here.")


@topic.rule(
    "warning",
    "The capsules are not where the body is, so the cloth passes through it or bulges.",
    "Give the race a collision body of its own, with owner_skeleton and bones from its skeleton.",
    NATIVE,
)
def cloth_body_mismatch(scope: Scope) -> Faults:
    """A collision body is for another skeleton than the skin that shows the cloth, names a bone that its skeleton
    lacks, or has a capsule without its numbers."""
    bodies = _bodies(scope) if _colliding(scope) else {}
    for cloth in _colliding(scope):
        if not isinstance(bodies, XmlError) and (found := bodies.get(cloth.record.cloth_body)):
            yield from _mismatches(scope, cloth, *found)


def _mismatches(scope: Scope, cloth: "ClothAsset", file: XmlFile, element: Element) -> Iterator[Flaw]:
    from race_xml import read_cloth_body

    name = cloth.record.cloth_body
    try:
        body = read_cloth_body(element)
    except ValueError:
        cause = f'A capsule of "{name}" lacks its length, its frame of 16 numbers, or two points with a radius.'
        yield Flaw(name, file.origin(element), cause, "Correct the capsule.", same=name)
        return
    skeletons = {look.skeleton for look in scope.assets.reach.looks if cloth.item.name in look.meshes.values()} - {""}
    if skeletons and body.skeleton not in skeletons:
        cause = f'{cloth.item.name} is on {min(skeletons)}, and its cloth collides with "{name}", which is not.'
        yield Flaw(cloth.item.name, scope.assets.origin(cloth.item), cause, same=name)
    elif not isinstance(bones := scope.assets.bone_names(body.skeleton), Doubt) and (
        unknown := sorted({bone for one in body.capsules for end in one.bones for bone in end}.difference(bones))
    ):
        cause = f'"{name}" has a capsule on {quoted(unknown)}, which {body.skeleton} lacks.'
        yield Flaw(name, file.origin(element), cause, same=name)
