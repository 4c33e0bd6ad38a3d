"""Whether each file is listed where the game looks for it."""

from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

from audit.characters import Character
from audit.fixes.registration import can_register, change_rows, make_file_rows, register
from audit.loaded import NO_GAME
from audit.registry import ALL_KINDS, KINDS, KIT_PLACEHOLDER, REFERRED_KINDS
from audit.report import LIKENESS, Doubt, Faults, Fixer, Flaw, Severity, suggestion
from audit.rule import CODE, EFSDK, Scope, Topic
from audit.unloaded import Unloaded, ignored_rows, intended_path
from race_xml import ACTION_SETS, BODY_PROPERTIES, MONSTERS, ROSTERS, LoadStep, Module, XmlFile, find_path
from racekit_common import counted, listed, nearest, quoted

topic = Topic("modules", "Registration")
_ABSENT = "The game does not load the file, and logs nothing."
_GAPS: dict[str, tuple[Severity, str]] = {
    MONSTERS: ("error", "There the game crashes when it spawns."),
    BODY_PROPERTIES: ("error", "There it is drawn as a small child."),
    ROSTERS: ("error", "There the game stops reading: it and all later characters are lost."),
}


def _how_to_list(file: Unloaded) -> str:
    name = file.file.path.relative_to(file.module.folder).as_posix()
    if file.kind.managed:
        path = name.partition("/")[2][: -len(".xml")]
        return f'Add <XmlNode><XmlName id="{file.kind.id}" path="{path}"/></XmlNode> to <Xmls> in SubModule.xml.'
    return f'Add <file id="{file.kind.id}" name="{name}" type="{file.kind.row_type}"/> to project.mbproj.'


def _listing(file: Unloaded) -> Fixer | None:
    arguments = file.module, file.kind, file.file.path
    return partial(register, *arguments) if can_register(*arguments) else None


def _holding(file: Unloaded) -> str:
    return f"{file.file.path.name} contains {counted(len(file.ids), file.kind.noun)}"


def _absent(scope: Scope, file: Unloaded) -> list[str]:
    """Its ids that no loaded file has."""
    kinds = [kind for kind in ALL_KINDS.values() if (kind.item, kind.key) == (file.kind.item, file.kind.key)]
    present = {name for kind in kinds if scope.entries(kind.id) for name in kind.ids(scope.document(kind.id).root)}
    return [name for name in file.ids if name not in present]


def _needed(scope: Scope, file: Unloaded) -> list[str]:
    absent = _absent(scope, file)
    wanted = scope.wanted(file.kind.id) if absent else set()
    return [name for name in absent if name in wanted]


def _need(scope: Scope, file: Unloaded) -> str:
    return f" The module needs {quoted(needed)} from it." if (needed := _needed(scope, file)) else ""


def _is_copy(scope: Scope, file: Unloaded) -> bool:
    """Whether most of it is loaded from other files. Native's sets are often copied whole, and left to age."""
    if file.kind.id != ACTION_SETS:
        return 2 * len(_absent(scope, file)) < len(file.ids)
    pairs = [(row.get("type"), row.get("animation")) for row in file.file.root.iter("action")]
    new_sets, new_pairs = len(_absent(scope, file)), sum(pair not in scope.sets.pairs for pair in pairs)
    return 2 * new_sets < len(file.ids) and 2 * new_pairs <= len(pairs)


def _graded(scope: Scope, file: Unloaded, fault: Flaw) -> Flaw:
    """The fault of a file that does not load, by what is lost with it. Only what is missed is switched on."""
    if need := _need(scope, file):
        return replace(fault, cause=fault.cause + need, severity="error")
    if _is_copy(scope, file):
        effect = "Other files have the same ids, so this may be a spare copy. Edits to it have no effect."
        return replace(fault, fix="Remove it if it is not needed.", severity="remark", effect=effect, fixer=None)
    fix = f"{fault.fix} If it is not meant to load, move it away."
    of_a_race = file.kind.group != "troops" or file.file.root.find("*[@race]") is not None
    fixer = fault.fixer if of_a_race and file.why != "unlisted" else None
    return replace(fault, fix=fix, severity="warning" if of_a_race else "remark", fixer=fixer)


@topic.rule("error", _ABSENT, "Write the row as <file .../>.", CODE, fixable=True)
def mbproj_row_ignored(scope: Scope) -> Faults:
    """A row of project.mbproj is not a `<file>` element, but its file contains data.

    The game ignores `<Module>` rows. The Modding Kit writes such rows in a new module. This is an error if other loaded
    data needs the file. It is a remark if the file is a copy of Native's data, or has no race data.
    """
    unloaded = {file.file.path: file for file in scope.unloaded}
    for module in scope.audited:
        loaded = {entry.file for entry in module.entries if not entry.managed}
        for row, path in ignored_rows(module):
            file = scope.read(path, module.id)
            if not module.project or path in loaded or not isinstance(file, XmlFile):
                continue
            cause = f"The row for {path.name} is a <{row.tag!s}>, not a <file>."
            fault = Flaw(path.name, module.project.origin(row), cause, "Write the row as <file .../>.", same=True)
            if path in unloaded and unloaded[path].why == "ignored row":
                fixer = partial(make_file_rows, module.project.path, str(row.tag), row.attrib["name"])
                yield _graded(scope, unloaded[path], replace(fault, fixer=fixer))
            elif any(item.attrib and item.tag != KIT_PLACEHOLDER for item in file.root.iterfind(".//*")):
                yield replace(fault, severity="remark")


def _known_ids(scope: Scope) -> set[str]:
    native = (entry.id for entry in (scope.game.native.entries if scope.game else ()) if not entry.managed)
    return {*KINDS, "soln_animations", "soln_monsters", *native}


def _id_fixer(file: Unloaded, entry: LoadStep) -> Fixer:
    return partial(change_rows, entry, {"id": file.kind.id, "type": file.kind.row_type})


@topic.rule("error", _ABSENT, "Use one of the ids in Native's project.mbproj.", CODE, fixable=True)
def mbproj_unknown_id(scope: Scope) -> Faults:
    """A row of project.mbproj has an id that the game does not know. You can't invent new ids.

    If the file contains no race data, this is a remark, because the mod's own code may read it. If the id then looks
    like a typing mistake, it is a note.
    """
    holding = {file.entry: file for file in scope.unloaded if file.why == "wrong id"}
    known = _known_ids(scope)
    for entry in scope.own_entries:
        if entry.managed or entry.id in known:
            continue
        cause = f'The game asks for no id "{entry.id}".'
        if file := holding.get(entry):
            fix = f'Change the id to "{file.kind.id}".'
            fault = Flaw(entry.id, entry.origin, f"{cause} {_holding(file)}.", fix, fixer=_id_fixer(file, entry))
            yield _graded(scope, file, fault)
        elif not scope.game:
            yield Doubt(NO_GAME)
        else:
            hint, fix = suggestion(entry.id, known), "Leave it only if the mod's own code reads it."
            yield Flaw(entry.id, entry.origin, cause, fix, "note" if hint and entry.file else "remark", hint=hint)


@topic.rule(
    "warning", _ABSENT, "List it in project.mbproj or SubModule.xml, or move it away.", CODE, "opening ", fixable=True
)
def file_unregistered(scope: Scope) -> Faults:
    """A file in ModuleData contains races, action sets, Monsters, faces, troops or equipment, but it is not listed.

    The game loads only listed files, whatever their names are. This is an error if other loaded data needs the file,
    and only then does `--fix` list it. It is a remark for a spare copy, or for a file with no race data.
    """
    for file in scope.unloaded:
        if file.why == "unlisted" and _needed(scope, file) and scope.game and (doubt := scope.absence()):
            yield doubt  # It may be a copy of what that module loads.
        elif file.why == "unlisted":
            cause = f"{_holding(file)}, and no entry lists it."
            fault = Flaw(file.file.path.name, file.origin, cause, _how_to_list(file), fixer=_listing(file))
            fault = _graded(scope, file, fault)
            is_error = fault.severity == "error"
            yield fault if is_error else replace(fault, same=(file.kind, file.file.path.parent), across_files=True)


@topic.rule("error", _ABSENT, "List it in the other file.", CODE, fixable=True)
def wrong_registry(scope: Scope) -> Faults:
    """A file is listed in the wrong place.

    Skins and action sets belong in project.mbproj. Monsters, faces and troops belong in SubModule.xml. This is an error
    if other loaded data needs the file.
    """
    for file in scope.unloaded:
        if file.why == "wrong list":
            cause = f"{_holding(file)}, but only {file.origin.file.name} lists it."
            fault = Flaw(file.file.path.name, file.origin, cause, _how_to_list(file), fixer=_listing(file))
            yield _graded(scope, file, fault)


def _misnamed(scope: Scope, module: Module, entry: LoadStep, cause: str) -> Flaw | None:
    """The fault of an entry whose file is there, under another path."""
    wanted = f"ModuleData/{entry.path}.xml" if entry.managed else entry.path
    if doubled := find_path(module.folder, f"{wanted}.xml") or find_path(module.folder, f"{wanted}.txt"):
        fix = f"Rename {doubled.name} to {doubled.stem}. Windows may be hiding its last extension."
        return Flaw(entry.path, entry.origin, cause, fix, "error" if _unfound(scope, entry) else None)
    path = intended_path(scope, module, entry)
    if path is None:
        return None
    key, folders = "path" if entry.managed else "name", tuple(PureWindowsPath(p).parent for p in (entry.path, path))
    fixer = partial(change_rows, entry, {key: path})
    same = folders if folders[0] != folders[1] else None
    fault = Flaw(entry.path, entry.origin, cause, f'Write {key}="{path}".', same=same, fixer=fixer)
    file = next((file for file in scope.unloaded if file.entry == entry), None)
    return _graded(scope, file, fault) if file and (_needed(scope, file) or _is_copy(scope, file)) else fault


def _unfound(scope: Scope, entry: LoadStep) -> list[str]:
    """What is required of the kind that the entry is for, and is surely nowhere."""
    required = scope.required(entry.id) if entry.id in ALL_KINDS else []
    if not required or any(scope.gap(entry.id, kind) for kind in scope.game_types):
        return []
    return [n for n in required if not (scope.game_type_with(entry.id, n) or scope.is_in_unloaded_file(entry.id, n))]


def _dead(scope: Scope, entry: LoadStep, cause: str) -> Flaw:
    module = scope.module(entry.module)
    assert module
    if fault := _misnamed(scope, module, entry, cause):
        return fault
    data = find_path(module.folder, "ModuleData") or module.folder
    unlisted = (file.file.path for file in scope.unloaded if file.kind.id == entry.id and file.why == "unlisted")
    paths = (
        path.relative_to(data).with_suffix("") if entry.managed else path.relative_to(module.folder)
        for path in unlisted
    )
    hint = suggestion(entry.path, [path.as_posix() for path in paths])
    if unfound := _unfound(scope, entry):
        effect = f"The module needs {quoted(unfound)}, which no other file has."
        return Flaw(entry.path, entry.origin, cause, "", "error", effect, tuple(unfound), entry.id, hint=hint)
    severity: Severity | None = None if entry.id in ALL_KINDS else "remark"
    return Flaw(entry.path, entry.origin, cause, severity=severity, same=hint, hint=hint)


@topic.rule("warning", "The game runs without that data.", "Correct the path, or remove the entry.", CODE, fixable=True)
def registered_file_missing(scope: Scope) -> Faults:
    """An entry of SubModule.xml names a path where there is no XML file, folder or stylesheet.

    The path starts in ModuleData and has no extension. This is an error if other loaded data needs such a file. It is a
    remark if races do not use that kind of file.
    """
    for entry in scope.dead_entries:
        if entry.managed:
            yield _dead(scope, entry, f'There is no file or folder for "{entry.path}".')


@topic.rule("warning", "The game runs without that data.", "Correct the path, or remove the row.", EFSDK, fixable=True)
def mbproj_xml_missing(scope: Scope) -> Faults:
    """A row of project.mbproj names a file that does not exist.

    This is an error if other loaded data needs such a file. It is also an error for sound events, which crashed one mod
    at start-up. It is a remark if the row has a stylesheet, as in many published mods, or if races do not use that kind
    of file.
    """
    for entry in scope.own_entries:
        module = scope.module(entry.module)
        if entry.managed or entry.file or not module or module.official:
            continue
        cause = f'There is no file "{entry.path}".'
        if entry.stylesheet:
            stub = entry.stylesheet.with_suffix(".xml")
            fix = f"No action is needed. A {stub.name} that contains only its root element would do no harm."
            yield Flaw(entry.path, entry.origin, cause, fix, "remark", "Its stylesheet runs all the same.", same=True)
        elif entry.id == "soln_sound_event_data":
            fault = _dead(scope, entry, cause)
            yield replace(fault, severity="error", effect="The game was reported to crash at start-up on such a row.")
        else:
            yield _dead(scope, entry, cause)


@topic.rule(
    "error",
    "Its data is missing, and the game may crash when it merges a later file.",
    "List the file under the id that fits its content.",
    CODE,
    fixable=True,
)
def wrong_root(scope: Scope) -> Faults:
    """A file is listed as one kind of data, but contains another kind."""
    misfiled = {file.entry: file for file in scope.unloaded if file.why == "wrong id" and file.entry}
    for entry, file in misfiled.items():
        # A mod's own code may read a file under an id of its own in SubModule.xml. That is no near miss.
        slip = entry.managed and (nearest(entry.id, [file.kind.id], LIKENESS) or _needed(scope, file))
        if slip or (entry.id in _known_ids(scope) and file.kind.id not in REFERRED_KINDS):
            cause = f'{_holding(file)}, but is listed as "{entry.id}".'
            fixer = None if entry.in_folder else _id_fixer(file, entry)
            yield Flaw(file.file.path.name, entry.origin, cause, f'Change the id to "{file.kind.id}".', fixer=fixer)
    for entry, xml in scope.own_files(*KINDS):
        kind, root = KINDS[entry.id], xml.root
        fitting = [other.root for other in KINDS.values() if other.item == kind.item == "NPCCharacter"] or [kind.root]
        if root.tag not in fitting and entry not in misfiled:
            cause = f'{xml.path.name} is listed as "{entry.id}", but its root is <{root.tag!s}>.'
            yield Flaw(
                xml.path.name, xml.origin(root), cause, f"Make it <{kind.root}>, containing <{kind.item}> elements."
            )


@topic.rule(
    "error",
    "In that game type, the game crashes when the troop spawns, or draws it as a small child.",
    "Give both entries the same <IncludedGameTypes>, or none.",
    CODE,
)
def game_type_gap(scope: Scope) -> Faults:
    """A troop can appear in a game type that does not load its Monster, face, equipment set or one of its
    items.

    The game looks for an equipment set when it reads the troop. So a missing one matters even if the troop never
    appears.
    """
    uses = [(troop, MONSTERS, troop.race) for troop in scope.own_characters if troop.can_appear]
    uses += [(use.character, use.xml_id, use.name) for use in scope.references if use.character]
    gaps: dict[tuple[str, Path], list[tuple[Character, str]]] = {}
    for troop, xml_id, name in uses:
        if xml_id not in ALL_KINDS or name in scope.items(xml_id, troop.game_type):
            continue
        if found := scope.game_type_with(xml_id, name):
            if doubt := scope.gap(xml_id, troop.game_type):
                yield doubt
                continue
            source = scope.document(xml_id, found).file_of(scope.items(xml_id, found)[name])
            gaps.setdefault((xml_id, source), []).append((troop, name))
    for (xml_id, source), troops in gaps.items():
        noun, types = ALL_KINDS[xml_id].noun, dict.fromkeys(troop.game_type for troop, _ in troops)
        rows = "".join(f'<GameType value="{game_type}"/>' for game_type in types)
        fix = f"Add {rows} to the entry that lists that {noun}, or take it from the troop's entry."
        severity, effect = _GAPS.get(xml_id, ("warning", f"There it has no {noun}."))
        for troop, name in troops:
            cause = f'{troop.id} loads in {listed(types)}, but its {noun} "{name}" does not.'
            origin = scope.place(troop.document, troop.element)
            yield Flaw(troop.id, origin, cause, fix, severity, effect, same=source, across_files=True)


@topic.rule(
    "warning",
    "The game loads every .xml in a listed folder, so the later file's values win.",
    "Move the copy out of the folder, or give it another extension.",
    CODE,
)
def stray_copy_loaded(scope: Scope) -> Faults:
    """Two files in a listed folder have mostly the same ids. One is probably a backup of the other."""
    first: dict[object, XmlFile] = {}
    for entry, file in scope.own_files(*KINDS):
        ids = set(KINDS[entry.id].ids(file.root)) if entry.in_folder else set()
        owners = [first.setdefault((entry.origin, name), file) for name in sorted(ids)]
        repeats = [owner for owner in owners if owner is not file]
        if 2 * len(repeats) > len(ids):
            copy = max(file, repeats[0], key=lambda found: len(found.path.name))
            cause = f"{file.path.name} repeats {counted(len(repeats), 'id')} of {repeats[0].path.name}."
            yield Flaw(copy.path.name, copy.origin(copy.root), cause)
