"""Find the skeleton whose physics a race borrows."""

from collections.abc import Iterator
from pathlib import Path

from physics.biped import BIPED
from physics.donor import Donor
from physics.placement import require_human_bones, require_upright
from race_xml.files import find_path
from rig.errors import RacekitError
from tpactool import kinds
from tpactool.folders import files_under, tree
from tpactool.package import Entry, read_item, read_table
from tpactool.skeletons import read_physics, read_skeleton

_LIKELY_PACKAGES = ("EmAssetPackages/human/human.tpac", "AssetPackages/skeletons.tpac")
_TREES = ("AssetPackages", "DsAssetPackages", "EmAssetPackages")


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
        f"{package} can't be the donor. {faults[0] if faults else 'It holds no skeleton.'}",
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
