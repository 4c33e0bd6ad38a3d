"""A module's SubModule.xml and project.mbproj, read and written. No file loads unless one of them lists it."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from race_xml.files import Element, Folder, Origin, Problem, XmlError, XmlFile, list_names, read_xml
from race_xml.xslt import node
from racekit_common import RacekitError

OFFICIAL_IDS = (
    "Native", "SandBoxCore", "BirthAndDeath", "CustomBattle", "Sandbox", "StoryMode", "NavalDLC", "FastMode",
    "Multiplayer",
)  # fmt: skip
CAMPAIGNS = ("Campaign", "CampaignStoryMode")
SINGLE_PLAYER = (*CAMPAIGNS, "CustomGame", "EditorGame")  # Where SandBoxCore's cultures, items and faces load.

# The rows of project.mbproj, by file. Native lists its Monsters there as well as in SubModule.xml.
_PROJECT_ROWS = {
    "skins": ("soln_skins", "skin"),
    "action_sets": ("soln_action_sets", "action_set"),
    "monsters": ("soln_monsters", "monster"),
}
_OPTIONAL_ROWS = {
    "voice_definitions": ("soln_voice_definitions", "voice_definitions"),
    "module_sounds": ("soln_module_sound", "module_sound"),
}


@dataclass(frozen=True)
class Version:
    letter: str
    numbers: tuple[int, ...]

    def __str__(self) -> str:
        return self.letter + ".".join(map(str, self.numbers))


def parse_version(text: str) -> Version | None:
    found = re.fullmatch(r"([vebad])([0-9]{1,10}(?:\.[0-9]{1,10}){2,3})", text.strip())
    return Version(found[1], tuple(map(int, found[2].split(".")))) if found else None


@dataclass(frozen=True)
class Dependency:
    id: str
    optional: bool
    version: str


@dataclass(frozen=True)
class LoadStep:
    """One step in loading a document: a stylesheet to apply, then a file to merge. Either may be absent."""

    module: str
    id: str
    managed: bool  # Listed in SubModule.xml, not in project.mbproj.
    path: str  # As written.
    file: Path | None
    stylesheet: Path | None
    origin: Origin
    game_types: tuple[str, ...] = ()  # None listed means all.
    in_folder: bool = False


@dataclass(frozen=True)
class Module:
    id: str
    folder: Path
    name: str = ""
    version: str = ""
    category: str = "Singleplayer"
    dependencies: tuple[Dependency, ...] = ()
    loads_before: tuple[str, ...] = ()
    incompatible: tuple[str, ...] = ()
    entries: tuple[LoadStep, ...] = field(default=(), repr=False)
    problems: tuple[Problem, ...] = ()
    manifest: XmlFile | None = field(default=None, compare=False, repr=False)
    project: XmlFile | None = field(default=None, compare=False, repr=False)

    @property
    def official(self) -> bool:
        return self.id.lower() in map(str.lower, OFFICIAL_IDS)

    @property
    def loadable(self) -> bool:
        """Whether the game accepts its SubModule.xml."""
        return self.manifest is not None and all(p.origin.file != self.manifest.path for p in self.problems)


def read_module(folder: Path) -> Module:
    """Read a module anywhere on disk. What is wrong in it is recorded in `problems`."""
    files = Folder(folder)
    path = files.find_file("SubModule.xml")
    if path is None:
        raise RacekitError(
            f"{folder} is not a module: " + ("it has no SubModule.xml." if folder.is_dir() else "no such folder."),
            "Name the folder that contains SubModule.xml and ModuleData.",
        )
    problems: list[Problem] = []
    manifest = _read_or_record(path, folder.name, "submodule-invalid", problems)
    module = Module(folder.name, folder)
    if manifest:
        module = _describe(manifest, folder)
        manifest.module = module.id
        problems += _manifest_problems(manifest)
    path = files.find_file("ModuleData/project.mbproj")
    project = _read_or_record(path, module.id, "mbproj-invalid", problems) if path else None
    entries = [
        *(_project_entries(project, files, problems) if project else ()),
        *(_manifest_entries(manifest, files, problems) if manifest else ()),
    ]
    return replace(module, entries=tuple(entries), problems=tuple(problems), manifest=manifest, project=project)


def _read_or_record(path: Path, module: str, kind: str, problems: list[Problem]) -> XmlFile | None:
    try:
        return read_xml(path, module)
    except XmlError as error:
        problems.append(replace(error.problem, kind=kind))
        return None


def _value(root: Element, name: str) -> str:
    child = root.find(name)
    return "" if child is None else child.get("value", "")


def _describe(manifest: XmlFile, folder: Path) -> Module:
    root = manifest.root

    def ids(path: str) -> tuple[str, ...]:
        return tuple(row.attrib["Id"] for row in root.iterfind(f"{path}[@Id]"))

    return Module(
        id=_value(root, "Id") or folder.name,
        folder=folder,
        name=_value(root, "Name"),
        version=_value(root, "Version"),
        category=_value(root, "ModuleCategory") or "Singleplayer",
        dependencies=tuple(
            Dependency(row.attrib["Id"], row.get("Optional", "").lower() == "true", row.get("DependentVersion", ""))
            for row in root.iterfind("DependedModules/DependedModule[@Id]")
        ),
        loads_before=ids("ModulesToLoadAfterThis/Module"),
        incompatible=ids("IncompatibleModules/Module"),
    )


def _manifest_problems(manifest: XmlFile) -> Iterator[Problem]:
    root = manifest.root

    def invalid(element: Element, message: str) -> Problem:
        return Problem("submodule-invalid", message, manifest.origin(element))

    if root.tag != "Module":
        yield invalid(root, f"The root is <{root.tag!s}>, not <Module>.")
    for name in ("Name", "Id", "Version"):
        child = root.find(f"{name}[@value]")
        if child is None:
            yield invalid(root, f'There is no <{name} value="..."/>.')
        elif name == "Version" and not parse_version(version := child.attrib["value"]):
            yield invalid(child, f'The version "{version}" is not a letter and three or four numbers, as in v1.0.0.')
    for path in ("DependedModules/DependedModule", "ModulesToLoadAfterThis/Module", "IncompatibleModules/Module"):
        yield from (
            invalid(row, f"A <{row.tag!s}> has no Id.") for row in root.iterfind(path) if "Id" not in row.attrib
        )


def _stylesheet(files: Folder, stem: str) -> Path | None:
    return files.find_file(f"{stem}.xsl") or files.find_file(f"{stem}.xslt")


def _project_entries(project: XmlFile, files: Folder, problems: list[Problem]) -> Iterator[LoadStep]:
    if project.root.tag != "base":
        message = f"The root is <{project.root.tag!s}>, not <base>."
        problems.append(Problem("mbproj-invalid", message, project.origin(project.root)))
    for row in project.root.iterchildren("file"):
        xml_id, name, origin = row.get("id"), row.get("name"), project.origin(row)
        if xml_id is None or name is None:
            problems.append(Problem("mbproj-invalid", "A <file> lacks its id or its name.", origin))
        else:
            yield LoadStep(
                project.module, xml_id, False, name, files.find_file(name), _stylesheet(files, name[:-4]), origin
            )


def _manifest_entries(manifest: XmlFile, files: Folder, problems: list[Problem]) -> Iterator[LoadStep]:
    for listed in manifest.root.iterfind("Xmls/XmlNode"):
        row = listed.find("XmlName[@id][@path]")
        if row is None:
            message = "An <XmlNode> lacks an <XmlName> with an id and a path."
            problems.append(Problem("submodule-invalid", message, manifest.origin(listed)))
            continue
        path = row.attrib["path"]
        stem = f"ModuleData/{path}"
        game_types = tuple(kind.get("value", "") for kind in listed.iterfind("IncludedGameTypes/GameType"))
        file, stylesheet = files.find_file(f"{stem}.xml"), _stylesheet(files, stem)
        entry = LoadStep(
            manifest.module, row.attrib["id"], True, path, file, stylesheet, manifest.origin(row), game_types
        )
        folder = None if file else files.find(stem)
        if folder is None or not folder.is_dir():
            yield entry
            continue
        for name in list_names(folder):
            if name.lower().endswith(".xml") and (folder / name).is_file():
                stylesheet = _stylesheet(files, f"{stem}/{name[:-4]}")
                yield replace(entry, file=folder / name, stylesheet=stylesheet, in_folder=True)


@dataclass(frozen=True)
class ManagedFile:
    id: str
    stem: str
    game_types: tuple[str, ...] = ()  # None listed means all.


def submodule(
    module_id: str,
    name: str,
    version: str,
    depends: Iterable[str],
    files: Iterable[ManagedFile],
    follows: Iterable[str] = (),
) -> Element:
    """It loads after the modules in `follows`, and also without them."""
    needs = {other: node("DependedModule", Id=other) for other in depends}
    needs |= {other: node("DependedModule", Id=other, Optional="true") for other in follows if other not in needs}

    def row(file: ManagedFile) -> Element:
        types = node("IncludedGameTypes", *(node("GameType", value=game_type) for game_type in file.game_types))
        return node("XmlNode", node("XmlName", id=file.id, path=file.stem), *([types] if file.game_types else []))

    return node(
        "Module",
        node("Id", value=module_id),
        node("Name", value=name),
        node("Version", value=version),
        node("DefaultModule", value="false"),
        node("ModuleCategory", value="Singleplayer"),
        node("ModuleType", value="Community"),
        node("DependedModules", *needs.values()),
        node("SubModules"),
        node("Xmls", *map(row, files)),
    )


def project(files: Collection[str] = ()) -> Element:
    """`files` are the names of those in ModuleData."""
    listed = _PROJECT_ROWS | {stem: row for stem, row in _OPTIONAL_ROWS.items() if f"{stem}.xml" in files}
    rows = (node("file", id=i, name=f"ModuleData/{stem}.xml", type=kind) for stem, (i, kind) in listed.items())
    return node("base", *rows, type="solution")
