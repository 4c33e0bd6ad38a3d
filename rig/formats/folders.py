"""Where the files that a model names may lie. A model is a stranger's file, and what it names reaches players."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath

_MOST_LISTED = 5000  # files of one folder
_MOST_FOLDERS = 200
_LEVELS = 2  # searched below a folder
_TEXTURE_WORD = r"tex|texture?s?|texturas?|texturen|maps?|images?|img|materials?|sourceimages"
_PLAIN_WORD = re.compile(rf"{_TEXTURE_WORD}|fbm|files|source|assets|pbr|png|jpe?g|tga|dds|\d+k|512|1024|2048|4096")
_BODY_PART = re.compile(r"(body|head|face|hair|eye|teeth|mouth|skin|cloth(e|ing)?|armou?r|outfit|weapon|prop)s?")
_MODEL_SUFFIXES = (".fbx", ".glb", ".gltf", ".vrm", ".obj", ".dae")

_NAMED: ContextVar[tuple[Path, ...]] = ContextVar("named_folders", default=())


def allowed_folders() -> list[str]:
    return [str(folder) for folder in _NAMED.get()]


@contextmanager
def allowing_folders(folders: Iterable[str | Path]) -> Iterator[None]:
    """Let the models that are read meanwhile take files from these folders too."""
    token = _NAMED.set(tuple(map(_real, folders)))
    try:
        yield
    finally:
        _NAMED.reset(token)


def stored_path(text: str) -> PurePosixPath:
    return PurePosixPath(text.replace("\\", "/"))


class ModelFolders:
    """A model's own folder, the texture folders beside it, and those that the user named."""

    def __init__(self, model: Path) -> None:
        self.home = _real(model.absolute().parent)
        self._name = _own_words(model.stem)
        self._named = _NAMED.get()
        self._listings: dict[Path, list[os.DirEntry[str]]] = {}

    def place_of(self, stored: PurePosixPath) -> Path | None:
        """Where a stored path leads. None for a network share, a device, a URL or an illegal name."""
        if re.match(r"//|/\?\?/|\w{2,}:", str(stored)) or "\0" in str(stored):
            return None
        return self.home / stored

    def allows(self, path: Path) -> bool:
        real = _real(path)
        return any(real.is_relative_to(folder) for folder in (self.home, *self._named)) or any(
            real.is_relative_to(folder) for folder in self._beside
        )

    def searched(self, stored: Iterable[PurePosixPath]) -> list[Path]:
        """The folders to search by name, in order. One with a name of its own may be another model's, and is not."""
        mentioned = {part.lower() for path in stored for part in path.parent.parts}

        def is_ours(folder: Path) -> bool:
            words = _own_words(folder.name)
            if folder.name.lower() in mentioned or words in ([], self._name):
                return True
            return all(word in self._name or _BODY_PART.fullmatch(word) for word in words) and not any(
                entry.name.lower().endswith(_MODEL_SUFFIXES) for entry in self.entries(folder)
            )

        found = []
        for top in (self.home, *filter(is_ours, self._beside), *self._named):
            folders = [(top, _LEVELS)]
            for folder, levels in islice(folders, _MOST_FOLDERS):
                found.append(folder)
                inner = sorted(filter(is_ours, self._inside(folder)), key=lambda one: not _own_words(one.name))
                folders += [(one, levels - 1) for one in inner if levels]
        return list(dict.fromkeys(found))

    def below(self) -> list[Path]:
        """All the folders near the model, whoever's they are."""
        first = [*self._inside(self.home), *self._beside][:_MOST_FOLDERS]
        return [*first, *islice((inner for folder in first for inner in self._inside(folder)), _MOST_FOLDERS)]

    def entries(self, folder: Path) -> list[os.DirEntry[str]]:
        if folder not in self._listings:
            try:
                with os.scandir(folder) as entries:
                    self._listings[folder] = sorted(islice(entries, _MOST_LISTED), key=lambda entry: entry.name)
            except OSError:
                self._listings[folder] = []
        return self._listings[folder]

    def _inside(self, folder: Path) -> list[Path]:
        return [Path(entry) for entry in self.entries(folder) if entry.is_dir(follow_symlinks=False)]

    @cached_property
    def _beside(self) -> list[Path]:
        return [one for one in self._inside(self.home.parent) if re.match(rf"(?i)({_TEXTURE_WORD})(?![a-z])", one.name)]


def _own_words(name: str) -> list[str]:
    """The words of a name that say whose it is."""
    return [word for word in re.findall(r"[^\W_]+", name.lower()) if not _PLAIN_WORD.fullmatch(word)]


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it takes a loop of links.
