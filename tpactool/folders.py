"""A module's asset folders. Names are matched whatever their letter case, as Windows does."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from racekit_common import file_errors, note_input

EDITABLE = "Assets"
SOURCES = "AssetSources"
CACHES = "RuntimeDataCache"
PUBLISHED = "AssetPackages"

_LONGEST_STEM = 120


@file_errors()
def tree(module: Path, name: str) -> Path | None:
    """The module's folder of this name."""
    if (module / name).is_dir():
        return module / name
    found = module.iterdir() if module.is_dir() else ()
    return next((path for path in found if path.name.lower() == name.lower() and path.is_dir()), None)


def loaded_tree(module: Path) -> Path | None:
    """The one folder that the game takes a module's packages from."""
    return (tree(module, SOURCES) and tree(module, EDITABLE)) or tree(module, PUBLISHED)


def files_under(folder: Path, suffix: str | tuple[str, ...]) -> list[Path]:
    """The files with this suffix at any depth, in the same order on every system."""
    walked = list(os.walk(folder))
    for parent, _, _ in walked:
        note_input(Path(parent))
    found = [
        f"{parent}{os.sep}{name}"
        for parent, _, names in walked
        for name in names
        if name.lower().endswith(suffix) and not name.startswith("._")  # macOS leaves such twins in archives.
    ]
    return [Path(name) for name in sorted(found, key=lambda name: name.replace(os.sep, "/").lower())]


def editable_module(package: Path) -> Path | None:
    """The module whose `Assets` folder holds this package, the nearest with a cache folder if there are several."""
    modules = [folder.parent for folder in package.resolve().parents if folder.name.lower() == EDITABLE.lower()]
    return next((module for module in modules if tree(module, CACHES)), modules[0] if modules else None)


def owning_module(package: Path) -> Path | None:
    """The module with this package in one of its asset folders."""
    trees = [name.lower() for name in (EDITABLE, PUBLISHED, f"Em{PUBLISHED}", f"Ds{PUBLISHED}")]
    return next((folder.parent for folder in package.resolve().parents if folder.name.lower() in trees), None)


def file_names(asset_names: Iterable[str]) -> Iterator[str]:
    """A file name for each asset, without a suffix: safe on Windows, never a path, and unique in any letter case."""
    taken = set()
    for asset_name in asset_names:
        stem = re.sub(r"[^\w .+-]", "_", asset_name).encode()[:_LONGEST_STEM].decode(errors="ignore").strip(" .") or "_"
        stem = re.sub(r"(?i)^(?=(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$))", "_", stem)
        numbered = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in numbered if name.casefold() not in taken)
        taken.add(name.casefold())
        yield name
