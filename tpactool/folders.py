"""A module's asset folders. Names are matched whatever their letter case, as Windows does."""

import os
from pathlib import Path

from rig.files import file_errors

EDITABLE = "Assets"
SOURCES = "AssetSources"
CACHES = "RuntimeDataCache"
PUBLISHED = "AssetPackages"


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


def files_under(folder: Path, suffix: str) -> list[Path]:
    """The files with this suffix at any depth, in the same order on every system."""
    found = [
        f"{parent}{os.sep}{name}"
        for parent, _, names in os.walk(folder)
        for name in names
        if name.lower().endswith(suffix) and not name.startswith("._")  # macOS leaves such twins in archives.
    ]
    return [Path(name) for name in sorted(found, key=lambda name: name.replace(os.sep, "/").lower())]


def editable_module(package: Path) -> Path | None:
    """The module whose `Assets` folder holds this package, the nearest with a cache folder if there are several."""
    modules = [folder.parent for folder in package.resolve().parents if folder.name.lower() == EDITABLE.lower()]
    return next((module for module in modules if tree(module, CACHES)), modules[0] if modules else None)
