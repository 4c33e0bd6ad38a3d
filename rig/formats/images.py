"""Find a model's textures. A path in a model is never fetched, and only a file that is an image is taken."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from racekit_common import RacekitError, note_facts, note_input, quoted
from rig import Texture, decode_texture
from rig.formats.folders import ModelFolders, stored_path
from rig.formats.limits import FILE_BYTES

COLOUR = "colour"
EMBEDDED = "embedded"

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
_SUFFIXES = (".png", ".tga", ".dds", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".psd", ".gif", ".avif")
_HEADER_BYTES = 18
_NAME_THE_FOLDER = "copy it beside the model, or add its folder to texture_folders in the recipe."


@dataclass(frozen=True)
class TextureSource:
    """One map of a material, and where it came from."""

    model: Path
    material: str
    use: str  # "colour", "normal" and so on
    name: str
    source: str | None  # the image's file, or "embedded"; None for a map that is lost
    problem: str | None = None  # why it is lost, and the remedy


def _not_found(names: list[str]) -> str:
    if names[1:]:
        return f"The textures {quoted(names, len(names))} were not found. Put those images beside the model."
    return f'The texture "{names[0]}" was not found. Put that image beside the model.'


def texture_notes(sources: Sequence[TextureSource]) -> list[str]:
    """Why maps are lost. Those that are simply absent share one note."""
    absent = list(dict.fromkeys(one.name for one in sources if one.problem == _not_found([one.name])))
    others = [one.problem for one in sources if one.problem and one.problem != _not_found([one.name])]
    return [*([_not_found(absent)] if absent else []), *others]


def image_suffix(data: bytes) -> str | None:
    """The usual suffix for an image with this content, or None if it is not one."""
    for signature, suffix in _SIGNATURES.items():
        if data.startswith(signature):
            return suffix
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return ".webp"
    if data[4:12] == b"ftypavif":
        return ".avif"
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


def image_name(text: str) -> str:
    """A file's name without its folders, and without its suffix if that is an image's."""
    path = stored_path(text)
    return path.stem if path.suffix.lower() in _SUFFIXES else path.name


@dataclass(frozen=True)
class FoundImage:
    """A texture and its source, or else why it can't be had."""

    name: str
    texture: Texture | None = None
    source: str | None = None
    problem: str | None = None

    def lost(self, problem: str) -> "FoundImage":
        return FoundImage(self.name, problem=problem)

    def decodable(self) -> "FoundImage":
        try:
            if self.texture:
                decode_texture(self.texture)
        except RacekitError as error:
            return self.lost(f"{error.cause} {error.remedy}")
        return self


def embedded(name: str, data: bytes) -> FoundImage:
    return FoundImage(name, Texture(name, data), EMBEDDED) if image_suffix(data) else _unreadable(name, data)


def _unreadable(name: str, head: bytes) -> FoundImage:
    if head.startswith(b"\xabKTX"):
        problem = "is KTX, which racekit does not read. Download the model with PNG or JPEG textures"
    elif head.startswith(b"version https://"):
        problem = "is a Git LFS pointer, not the image itself. Fetch it with: git lfs pull"
    else:
        problem = "is in a format that racekit does not read. Export it as PNG"
    return FoundImage(name, problem=f'The texture "{name}" {problem}.')


class ImageFinder:
    """The textures of one model file, with a note on each that can't be had."""

    def __init__(self, model: Path) -> None:
        self._model = model
        self._folders = ModelFolders(model)
        self._read: dict[Path, FoundImage | None] = {}
        self._found: dict[tuple[str, ...], FoundImage] = {}
        self._unused: dict[str, Sequence[str]] = {}
        self._problems: list[str] = []

    @property
    def notes(self) -> list[str]:
        slots = list(dict.fromkeys(slot for slots in self._unused.values() for slot in slots))
        left_out = f"The game has no place for these maps of {quoted(list(self._unused), 3)}: {quoted(slots, 6)}."
        return [*self._problems, *([left_out] if slots else [])]

    def record(self, material: str, use: str, image: FoundImage) -> None:
        """Say that a material has this map, or has lost it."""
        if image.problem:
            self._problems.append(image.problem)
        note_facts([TextureSource(self._model, material, use, image.name, image.source, image.problem)])

    def unused(self, material: str, slots: Sequence[str]) -> None:
        """Say that a material has maps of kinds that a `Material` has not."""
        if slots:
            self._unused[material] = slots

    def find(self, *stored: str) -> FoundImage:
        """The image at one of the stored paths, or else one of that name near the model."""
        if stored not in self._found:
            self._found[stored] = self._search([stored_path(text) for text in stored])
        return self._found[stored]

    def _search(self, paths: list[PurePosixPath]) -> FoundImage:
        failed = None
        for place in self._places(paths):
            if image := self._load(place):
                if image.texture:
                    return image
                failed = failed or image
        note_input(self._folders.home.parent)  # A texture folder may come there later.
        if failed:
            return replace(failed, name=paths[0].name)
        problem = _not_found([paths[0].name])
        if other := next(self._namesakes(paths, self._folders.below()), None):
            problem += f" {other} may be another model's. If it is the right one, {_NAME_THE_FOLDER}"
        return FoundImage(paths[0].name, problem=problem)

    def _places(self, paths: list[PurePosixPath]) -> Iterator[Path]:
        yield from filter(None, map(self._folders.place_of, paths))
        folders = self._folders.searched(paths)
        for folder in folders:
            note_input(folder)
        yield from self._namesakes(paths, folders)

    def _namesakes(self, paths: list[PurePosixPath], folders: list[Path]) -> Iterator[Path]:
        files: dict[str, list[os.DirEntry[str]]] = {}
        for folder in folders:
            for entry in self._folders.entries(folder):
                files.setdefault(entry.name.lower(), []).append(entry)
        for path in paths:
            for suffix in (path.suffix, *_SUFFIXES):
                yield from map(Path, files.get((path.stem + suffix).lower(), ()))

    def _load(self, path: Path) -> FoundImage | None:
        if path not in self._read:
            self._read[path] = None
            note_input(path)
            try:
                if path.is_file() and path.stat().st_size <= FILE_BYTES.most:
                    self._read[path] = self._opened(path)
            except (OSError, ValueError):
                pass  # Another machine's path need not even be legal here.
        return self._read[path]

    def _opened(self, path: Path) -> FoundImage:
        real = path.resolve()
        if not self._folders.allows(real):
            problem = f"The texture {real} was not used, since it is outside the model's folders."
            return FoundImage(path.name, problem=f"{problem} If players are to get it, {_NAME_THE_FOLDER}")
        with real.open("rb") as file:
            head = file.read(_HEADER_BYTES)
            if not image_suffix(head):
                return _unreadable(path.name, head)
            return FoundImage(path.name, Texture(path.stem, head + file.read()), str(real))
