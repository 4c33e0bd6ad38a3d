"""What a race borrows from the game's human, or from a donor in its place: body, physics, head and hands."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from morphs import FACE_CHANNELS, HAND_CHANNELS, DonorHands
from physics import BIPED, Donor, require_human_bones, require_upright
from race_xml import BodyKind, find_path
from racekit_common import RacekitError, cached
from reframe import reframe
from rig import Body, Mesh, joined
from rig.formats import read_model
from rig.human import HUMAN, has_human_bones
from rig.humanoid import find_humanoid, game_humanoid
from tpactool import (
    AssetIndex,
    Entry,
    choose_skeleton,
    files_under,
    kinds,
    read_body,
    read_item,
    read_physics,
    read_skeleton,
    read_table,
    tree,
)

_PARTS = ("body", "feet", "hands", "head")
_TEXTURE_PIXELS = 512
_DRAFT = 0.3
_LIKELY_PACKAGES = ("EmAssetPackages/human/human.tpac", "AssetPackages/skeletons.tpac")
_TREES = ("AssetPackages", "DsAssetPackages", "EmAssetPackages")
_FEWEST_HAND_VERTICES = 20


def human_body(index: AssetIndex | None, kind: BodyKind = "man") -> Body:
    """On `human_skeleton`: the install's own, else racekit's human preset."""
    return (kind == "woman" and native_body(index, female=True)) or native_body(index) or preset_body()


def native_body(index: AssetIndex | None, female: bool = False) -> Body | None:
    """Native's man or woman, if the packages hold every part."""
    names = [f"{part}_{'female' if female else 'male'}_a" for part in _PARTS]
    if not (index and all(index.find(kinds.METAMESH, name) for name in names)):
        return None
    meshes = tuple(mesh for mesh in read_body(index, HUMAN, names, _TEXTURE_PIXELS).meshes if mesh.weights.any())
    return Body(HUMAN, meshes) if meshes else None


@cache
def preset_body() -> Body:
    """A plain man, bald and in a loincloth, as the game's own is."""
    return cached(_generated_man)


def _generated_man() -> Body:
    from blobber import assemble, generate, knobs_from
    from reframe import fitted_onto

    assembly = assemble(generate(knobs_from({"head": {"hair": 0}, "faces": [], "detail": _DRAFT}, "human")))
    body = assembly.model.body
    return fitted_onto(reframe(body, find_humanoid(body, assembly.roles)), HUMAN).body


def find_donor(package: Path | None = None, game: Path | None = None) -> Donor:
    """From the named package, else the human of the install in the folder `game`, else racekit's own biped."""
    if package is not None:
        return _named_donor(package)
    native = game and find_path(game, "Modules/Native")
    trouble = ""
    for path in _packages_to_try(native) if native else ():
        try:
            for entry in read_table(path):
                if entry.guid == kinds.HUMAN_SKELETON:
                    return _donor(entry, f"the game's {entry.name} in {path.name}")
        except RacekitError:
            trouble = trouble or f" ({path.name} could not be used)"
    if game is None:
        return BIPED
    return Donor(BIPED.skeleton, BIPED.physics, f"{BIPED.source}, as the game's human was not found{trouble}")


def _packages_to_try(native: Path) -> Iterator[Path]:
    """Lazily, since the first two usually answer and Native has hundreds."""
    yield from filter(None, (find_path(native, name) for name in _LIKELY_PACKAGES))
    for folder in filter(None, (tree(native, name) for name in _TREES)):
        yield from files_under(folder, ".tpac")


def _named_donor(package: Path) -> Donor:
    """The package's human, else its first skeleton that will do."""
    skeletons = [entry for entry in read_table(package) if entry.kind == kinds.SKELETON]
    faults = []
    for entry in sorted(skeletons, key=lambda entry: entry.guid != kinds.HUMAN_SKELETON):
        try:
            return _donor(entry, f"{entry.name} in {package.name}")
        except RacekitError as error:
            faults.append(error.cause)
    raise RacekitError(
        f"{package} can't be the donor. {faults[0] if faults else 'It contains no skeleton.'}",
        "Name a package whose skeleton has the human's bones and full physics, or name no donor.",
    )


def _donor(entry: Entry, source: str) -> Donor:
    item = read_item(entry)
    skeleton, physics = read_skeleton(item), read_physics(item)
    require_human_bones(skeleton, f"Skeleton {entry.name}")
    require_upright(skeleton, f"Skeleton {entry.name}")
    bodies = physics.bones
    if not (len(bodies) == len(skeleton) and bodies[0].ragdoll and any(b.hit for b in bodies) and physics.joints):
        raise RacekitError(f"Skeleton {entry.name} lacks capsules or joints.", "Name another donor.")
    return Donor(skeleton, physics, source)


def head_donor(path: Path | None, index: AssetIndex | None) -> tuple[Mesh, ...]:
    return _keyed_donor(path, index, "head_male_a", len(FACE_CHANNELS)).meshes


def hand_donor(path: Path | None, index: AssetIndex | None) -> DonorHands | None:
    body = _keyed_donor(path, index, "hands_male_a", len(HAND_CHANNELS))
    if not body.meshes:
        return None
    bones = body.skeleton
    reframed = reframe(body, game_humanoid(bones) if has_human_bones(bones) else find_humanoid(Body(bones, ())))
    donor = DonorHands(joined(reframed.source.meshes), reframed.hands)
    if all(len(donor.vertices_of(hand)) >= _FEWEST_HAND_VERTICES for hand in donor.hands):
        return donor
    if path is None:
        return None
    raise RacekitError(
        f"{path} can't be the donor: its keyed mesh does not cover both hands of its skeleton.",
        "Name another hand_donor under [morphs].",
    )


def _keyed_donor(path: Path | None, index: AssetIndex | None, native_name: str, count: int) -> Body:
    """The meshes that have exactly this many channels. A package with no skeleton is on the human's."""
    bodies: Iterable[Body] = ()
    if path is None:
        with suppress(RacekitError):  # Nobody asked for Native's, so one that we can't read must not stop the work.
            bodies = [read_body(index, HUMAN, [native_name])] if index else []
    elif path.suffix.lower() == ".tpac":
        package = AssetIndex.of_packages([path])
        own = package.of_kind(kinds.SKELETON) and read_skeleton(package.load(choose_skeleton(package, None, path)))
        bodies = (read_body(package, own or HUMAN, [entry.name]) for entry in package.of_kind(kinds.METAMESH))
    else:
        bodies = [read_model(path).body]
    for body in bodies:
        if keyed := tuple(mesh for mesh in body.meshes if len(mesh.morphs) == count):
            return Body(body.skeleton, keyed)
    if path is None:
        return Body(HUMAN, ())
    raise RacekitError(
        f"{path} can't be the donor: it has no readable mesh with {count} shape keys.",
        "Name a file that has them in the game's order (`racekit morphs check` counts them), or name no donor.",
    )
