"""From what the user typed to packages, caches and the items in them."""

import fnmatch
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from racekit_common import RacekitError, did_you_mean
from tpactool import kinds
from tpactool.folders import EDITABLE, files_under, loaded_tree, owning_module, tree
from tpactool.guids import Guid, parse_guid
from tpactool.index import AssetIndex
from tpactool.package import Entry

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]

_TYPES = {name: kind for kind, name in kinds.ITEM_NAMES.items()}
_OTHER_NAMES = {
    "mesh": "metamesh",
    "skeletalanimation": "master",
    "animation": "master",
    "animationclip": "clip",
    "geometry": "source",
}


def find_files(paths: Paths) -> tuple[list[Path], list[Path]]:
    """The packages and the caches among these files, and at any depth in these folders."""
    found: list[Path] = []
    for path in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        inside = files_under(path, (".tpac", ".rdc")) if path.is_dir() else [path]
        if not path.exists():
            raise RacekitError(f"{path} does not exist.", "Check the path. Put it in quotes if it has spaces.")
        if not inside:
            raise RacekitError(f"{path} contains no .tpac or .rdc file.", "Name a package, or a module's folder.")
        found += inside
    files = list(dict.fromkeys(found))
    return [f for f in files if f.suffix.lower() != ".rdc"], [f for f in files if f.suffix.lower() == ".rdc"]


def find_packages(paths: Paths) -> list[Path]:
    packages, _ = find_files(paths)
    if not packages:
        raise RacekitError(
            "No package was named. A cache contains neither names nor records.",
            "Name the package under Assets, or the module's folder; its cache is found from there.",
        )
    return packages


def parse_type(name: str) -> Guid:
    word = name.lower().replace("_", "-")
    for spelling in (word, word.removesuffix("s"), word.removesuffix("es")):
        if kind := _TYPES.get(_OTHER_NAMES.get(spelling.replace("-", ""), spelling)):
            return kind
    try:
        return parse_guid(name)
    except ValueError:
        remedy = f"{did_you_mean(name, _TYPES)}The types are {', '.join(_TYPES)}; a type's GUID also works."
        raise RacekitError(f'"{name}" is not a type of asset.', remedy) from None


def select(entries: Sequence[Entry], types: str | Iterable[str] = (), name: str | None = None) -> list[Entry]:
    """Filter by type, and by name in any letter case: the whole name, else a pattern with * and ?, else a part."""
    wanted = set(map(parse_type, [types] if isinstance(types, str) else types))
    chosen = [entry for entry in entries if entry.kind in wanted] if wanted else list(entries)
    if not name:
        return chosen
    word = name.lower()
    if whole := [entry for entry in chosen if entry.name.lower() == word]:
        return whole
    if "*" in word or "?" in word:
        return [entry for entry in chosen if fnmatch.fnmatchcase(entry.name.lower(), word)]
    return [entry for entry in chosen if word in entry.name.lower()]


def select_some(index: AssetIndex, types: str | Iterable[str], name: str | None) -> list[Entry]:
    """As `select`, for a job that has nothing to do without a match."""
    if chosen := select(index.entries, types, name):
        return chosen
    for error in index.faults.values():
        raise error
    hint = did_you_mean(name, (entry.name for entry in index.entries)) if name else ""
    raise RacekitError("No asset there matches.", f"{hint}`racekit tpac list` shows what there is.")


def with_neighbours(packages: Sequence[Path], more_modules: Iterable[Path] = ()) -> AssetIndex:
    """The packages, then the rest of their modules, where their materials and skeletons are."""
    modules = dict.fromkeys([*filter(None, map(owning_module, packages)), *more_modules])
    folders = filter(None, (loaded_tree(module) or tree(module, EDITABLE) for module in modules))
    others = (path for folder in folders for path in files_under(folder, ".tpac"))
    return AssetIndex.of_packages(dict.fromkeys([*(path.resolve() for path in packages), *others]))
