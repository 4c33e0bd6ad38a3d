"""Find a model's textures. A path in a model is never fetched, and only a file that is an image is taken."""

import os
import re
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

from racekit_common import note_input
from rig import Texture
from rig.formats.limits import FILE_BYTES

_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": ".png",
    b"\xff\xd8\xff": ".jpg",
    b"DDS |\0\0\0": ".dds",
    b"II*\0": ".tif",
    b"MM\0*": ".tif",
    b"8BPS\0": ".psd",
    b"GIF87a": ".gif",
    b"GIF89a": ".gif",
}
_SUFFIXES = (".png", ".tga", ".dds", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".psd", ".gif")
_HEADER_BYTES = 18
_MOST_LISTED = 5000  # files of one folder, in the search by name
_MOST_FOLDERS = 200


def image_suffix(data: bytes) -> str | None:
    """The usual suffix for an image with this content, or None if it is not one."""
    for signature, suffix in _SIGNATURES.items():
        if data.startswith(signature):
            return suffix
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return ".webp"
    if data[:2] == b"BM" and data[15:18] == bytes(3):
        return ".bmp"
    # Targa has no signature: go by its colour map flag, image type and depth.
    if (
        len(data) >= _HEADER_BYTES
        and data[1] < 2
        and data[2] in (1, 2, 3, 9, 10, 11)
        and data[16] in (8, 15, 16, 24, 32)
    ):
        return ".tga"
    return None


def stored_path(text: str) -> PurePosixPath:
    return PurePosixPath(text.replace("\\", "/"))


def image_name(text: str) -> str:
    """A file's name without its folders, and without its suffix if that is an image's."""
    path = stored_path(text)
    return path.stem if path.suffix.lower() in _SUFFIXES else path.name


class ImageFinder:
    """The textures of one model file, with a note on each that can't be had."""

    def __init__(self, model: Path) -> None:
        self._folder = model.absolute().parent
        self._stem = model.stem.lower()
        self._read: dict[Path, Texture | None] = {}
        self.notes: list[str] = []

    def embedded(self, name: str, data: bytes) -> Texture | None:
        if image_suffix(data):
            return Texture(name, data)
        self.notes.append(f'The texture "{name}" is in a format that racekit does not read. Export it as PNG.')
        return None

    def find(self, *stored: str) -> Texture | None:
        """The image at one of the stored paths, or else one of that name near the model."""
        paths = [stored_path(text) for text in stored if text]
        for path in paths:
            is_remote = re.match(r"//|/\?\?/|\w{2,}:", str(path))  # a network share, a device or a URL
            if not is_remote and (texture := self._load(self._folder / path)):
                return texture
        for path in paths:
            for suffix in (path.suffix, *_SUFFIXES):
                near = self._neighbours.get((path.stem + suffix).lower())
                if near and (texture := self._load(near)):
                    return texture
        if paths:
            note_input(self._folder / paths[0].name)
            self.notes.append(f'The texture "{paths[0].name}" was not found. Put that image beside the model.')
        return None

    def _load(self, path: Path) -> Texture | None:
        if path not in self._read:
            self._read[path] = None
            note_input(path)
            try:
                if path.is_file() and path.stat().st_size <= FILE_BYTES.most:
                    with path.open("rb") as file:
                        if image_suffix(file.read(_HEADER_BYTES)):
                            self._read[path] = Texture(path.stem, path.read_bytes())
            except (OSError, ValueError):
                pass  # Another machine's path need not even be legal here.
        return self._read[path]

    @cached_property
    def _neighbours(self) -> dict[str, Path]:
        """Files by lower-case name: in the model's folder, in texture folders beside it, and two levels below."""
        beside = [Path(e) for e in _entries(self._folder.parent) if e.is_dir() and _holds_textures(e.name)]
        folders = [(self._folder, 2), *((folder, 1) for folder in beside)]
        found: dict[str, Path] = {}
        for folder, levels in islice(folders, _MOST_FOLDERS):
            entries = _entries(folder)
            entries.sort(key=lambda entry: (self._stem not in entry.name.lower(), not _holds_textures(entry.name)))
            for entry in entries:
                if entry.name.lower().endswith(_SUFFIXES):
                    found.setdefault(entry.name.lower(), Path(entry))
                elif levels and entry.is_dir(follow_symlinks=False):
                    folders.append((Path(entry), levels - 1))
        return found


def _holds_textures(folder: str) -> bool:
    return folder.lower().startswith(("tex", "maps", "images", "materials", "sourceimages"))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(islice(entries, _MOST_LISTED), key=lambda entry: entry.name)
    except OSError:
        return []
