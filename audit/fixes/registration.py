"""Fixes to SubModule.xml and project.mbproj."""

import itertools
from pathlib import Path

from audit.fixes.editor import Editor, NewElement, Workspace
from audit.registry import XmlKind
from audit.rule import Scope
from race_xml import LoadStep, Module, find_path


def data_folder(module: Module) -> Path:
    return find_path(module.folder, "ModuleData") or module.folder / "ModuleData"


def can_register(module: Module, kind: XmlKind, path: Path) -> bool:
    """A list that can't be read can't be added to, and SubModule.xml reaches only .xml files under ModuleData."""
    if kind.managed:
        return module.loadable and path.is_relative_to(data_folder(module)) and path.suffix.lower() == ".xml"
    return not any(problem.kind == "mbproj-invalid" for problem in module.problems)


def register(module: Module, kind: XmlKind, path: Path, workspace: Workspace) -> None:
    if not workspace.first("register", module.id, kind.managed):
        return
    if not kind.managed:
        name = path.relative_to(module.folder).as_posix()
        if module.project:
            project = workspace.edit(module.project.path)
        else:
            project = workspace.create(data_folder(module) / "project.mbproj", "base", ' type="solution"')
        project.append(project.root, [NewElement("file", {"id": kind.id, "name": name, "type": kind.row_type})])
    elif module.manifest:
        stem = path.relative_to(data_folder(module)).with_suffix("").as_posix()
        node = NewElement("XmlNode", {}, [NewElement("XmlName", {"id": kind.id, "path": stem})])
        manifest = workspace.edit(module.manifest.path)
        if lists := manifest.find("Xmls"):
            manifest.append(lists[0], [node])
        else:
            manifest.append(manifest.root, [NewElement("Xmls", {}, [node])])


def change_rows(entry: LoadStep, new: dict[str, str], workspace: Workspace) -> None:
    tag, key = ("XmlName", "path") if entry.managed else ("file", "name")
    editor = workspace.edit(entry.origin.file)
    for row in editor.root.iter(tag):
        if (row.get("id"), row.get(key)) == (entry.id, entry.path):
            for name in new.keys() & row.keys():
                editor.set_attribute(row, name, new[name])


def make_file_rows(project: Path, tag: str, name: str, workspace: Workspace) -> None:
    editor = workspace.edit(project)
    for row in editor.find(tag, name=name):
        editor.rename(row, "file")


def last_file(scope: Scope, module: Module, kind: XmlKind, workspace: Workspace) -> Editor | None:
    """The module's file that loads last, so that what is added follows its bases. None while one is being made."""
    entries = [entry for entry in scope.entries(kind.id) if entry.module == module.id]
    if entries and (path := entries[-1].file):
        return workspace.edit(path) if workspace.edit(path).root.tag == kind.root else None
    folder = data_folder(module)
    names = (f"{kind.root.lower()}{number if number > 1 else ''}.xml" for number in itertools.count(1))
    path = folder / next(name for name in names if not find_path(folder, name))
    if can_register(module, kind, path) and workspace.first("create", module.id, kind.managed):
        workspace.create(path, kind.root)
        register(module, kind, path, workspace)
    return None
