"""Files of race data that lie in a module and never load."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Literal

from audit.loaded import Loaded
from audit.registry import ALL_KINDS, KINDS_BY_ROOT, REFERRED_KINDS, XmlKind
from race_xml import Element, Folder, LoadStep, Module, Origin, XmlFile, find_path


@dataclass(frozen=True)
class Unloaded:
    module: Module
    file: XmlFile
    kind: XmlKind
    why: Literal["unlisted", "ignored row", "wrong id", "wrong list", "wrong path"]
    entry: LoadStep | None = None  # The one that was meant to load it.

    @property
    def ids(self) -> list[str]:
        return self.kind.ids(self.file.root)

    @property
    def origin(self) -> Origin:
        return self.entry.origin if self.entry else self.file.origin(self.file.root)


def ignored_rows(module: Module) -> Iterator[tuple[Element, Path]]:
    """The rows of project.mbproj that are not <file> elements, with their files."""
    files = Folder(module.folder)
    for row in module.project.root.iterfind("*[@id][@name]") if module.project else ():
        if row.tag != "file" and (path := files.find_file(row.attrib["name"])):
            yield row, path


def intended_path(loaded: Loaded, module: Module, entry: LoadStep) -> str | None:
    """What a row that leads nowhere should say, if only its folder or its extension is wrong."""
    stem = re.sub(r"^(\.?[\\/])?(ModuleData[\\/])?|(\.xml|\.xslt?)+$", "", entry.path.strip(), flags=re.IGNORECASE)
    if not Folder(module.folder).find_file(f"ModuleData/{stem}.xml"):
        data, moved = find_path(module.folder, "ModuleData"), _namesakes(loaded, module, entry, stem)
        if len(moved) != 1 or data is None:
            return None
        stem = moved[0].relative_to(data).with_suffix("").as_posix()
    return stem if entry.managed else f"ModuleData/{stem}.xml"


def _namesakes(loaded: Loaded, module: Module, entry: LoadStep, stem: str) -> list[Path]:
    """The files of that name in other folders, which nothing lists, and which hold what the entry is for."""
    taken, name = {other.file for other in module.entries}, f"{PureWindowsPath(stem).name}.xml".lower()
    paths = [path for path in loaded.xml_files(module) if path.name.lower() == name and path not in taken]
    files = [file for path in paths if isinstance(file := loaded.read(path, module.id), XmlFile)]
    if kind := ALL_KINDS.get(entry.id):
        return [file.path for file in files if file.root.find(kind.item) is not None]
    return [file.path for file in files if not entry.managed]  # A translation often has its original's name.


def find_unloaded(loaded: Loaded, module: Module) -> Iterator[Unloaded]:
    listed: dict[Path | None, list[LoadStep]] = {}
    misnamed: dict[Path | None, LoadStep] = {}
    for entry in module.entries:
        listed.setdefault(entry.file, []).append(entry)
        if not entry.file and not entry.stylesheet and (path := intended_path(loaded, module, entry)):
            misnamed[find_path(module.folder, f"ModuleData/{path}.xml" if entry.managed else path)] = entry
    ignored = {path for _, path in ignored_rows(module)}
    if any(problem.kind in ("submodule-invalid", "mbproj-invalid") for problem in module.problems):
        return  # What its lists were meant to say is not known.
    sound = {path for path, entries in listed.items() if all(e.managed and e.id in REFERRED_KINDS for e in entries)}
    paths = (path for path in loaded.xml_files(module) if path not in sound and _may_hold_race_data(path))
    for file in (loaded.read(path, module.id) for path in paths):
        kind = KINDS_BY_ROOT.get(str(file.root.tag)) if isinstance(file, XmlFile) else None
        if not isinstance(file, XmlFile) or kind is None or not kind.ids(file.root):
            continue
        entries = listed.get(file.path, [])
        if any(_loads(entry, kind) for entry in entries):
            continue
        if entries:
            in_other_list = entries[0].managed != kind.managed
            yield Unloaded(module, file, kind, "wrong list" if in_other_list else "wrong id", entries[0])
        elif file.path in misnamed:
            yield Unloaded(module, file, kind, "wrong path", misnamed[file.path])
        else:
            yield Unloaded(module, file, kind, "ignored row" if file.path in ignored else "unlisted")


def _loads(entry: LoadStep, kind: XmlKind) -> bool:
    """The two ids for characters take either root, since the game reads only its children."""
    both_characters = kind.item == "NPCCharacter" and entry.id in ("NPCCharacters", "MPCharacters")
    return entry.managed == kind.managed and (entry.id == kind.id or both_characters)


def _may_hold_race_data(path: Path) -> bool:
    """A look at its start, which spares parsing a large mod's maps and translations."""
    try:
        with path.open("rb") as file:
            start = file.read(1 << 16).replace(b"\0", b"")
    except OSError:
        return False
    return any(f"<{root}".encode() in start for root in KINDS_BY_ROOT)
