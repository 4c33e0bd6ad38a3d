"""Whether each file is listed where the game looks for it."""

from collections.abc import Iterator
from functools import partial

from audit.characters import Character, referenced_id
from audit.fixes.registration import can_register, change_rows, make_file_rows, register, write_stub
from audit.loaded import NO_GAME
from audit.monsters import VARIANTS
from audit.registry import KINDS, KIT_PLACEHOLDER, USAGE_SETS, VOICES, XmlKind
from audit.report import LIKENESS, Doubt, Faults, Fixer, Flaw, suggestion
from audit.rule import CODE, EFSDK, Scope, Topic
from audit.unloaded import Unloaded, data_files, ignored_rows, intended_path
from race_xml import ACTION_SETS, ACTION_TYPES, BODY_PROPERTIES, MONSTERS, SKINS, LoadStep, Module, XmlFile, find_path
from racekit_common import counted, listed, nearest, quoted

topic = Topic("modules", "Registration")
_ABSENT = "The game loads none of it, and logs nothing."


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
    return f"{file.file.path.name} holds {counted(len(file.ids), file.kind.noun)}"


def _wanted(scope: Scope, kind: XmlKind) -> set[str]:
    """The ids of this kind that something loaded refers to."""
    monsters = scope.own_monsters
    if kind.id == SKINS:
        return {troop.race for troop in scope.characters} | {race.id for race in scope.races}
    if kind.id == MONSTERS:
        return {race.id + suffix for race in scope.races for suffix in ("", *VARIANTS)}
    if kind.id == ACTION_SETS:
        named = {monster.get(name) for monster in monsters for name in ("action_set", "female_action_set")}
        return named | {f"{race.prefix}_{role}" for race in scope.races for role in ("warrior", "facegen", "villager")}
    faces = (troop.face_template for troop in scope.own_characters)
    return {
        BODY_PROPERTIES: {referenced_id(face.get("value")) for face in faces if face is not None},
        ACTION_TYPES: {binding.action for binding in scope.new_bindings},
        USAGE_SETS: {monster.get("monster_usage") for monster in monsters},
        VOICES: {voice.get("name", "") for _, skin in scope.own_skins for voice in skin.iter("voice_type")},
    }.get(kind.id, set())


@topic.rule("error", _ABSENT, "Write the row as <file .../>.", CODE, fixable=True)
def mbproj_row_ignored(scope: Scope) -> Faults:
    """A row of project.mbproj is not a `<file>` element, and its file has real content.

    The game passes over `<Module>` rows, which are what the Modding Kit puts in a fresh module.
    """
    for module in scope.audited:
        loaded = {entry.file for entry in module.entries if not entry.managed}
        for row, path in ignored_rows(module):
            file = scope.read(path, module.id)
            if not module.project or path in loaded or not isinstance(file, XmlFile):
                continue
            if any(item.attrib and item.tag != KIT_PLACEHOLDER for item in file.root.iterfind(".//*")):
                fixer = partial(make_file_rows, module.project.path, str(row.tag), row.attrib["name"])
                cause = f"The row for {path.name} is a <{row.tag!s}>, not a <file>."
                yield Flaw(path.name, module.project.origin(row), cause, fixer=fixer)


def _known_ids(scope: Scope) -> set[str]:
    native = (entry.id for entry in (scope.game.native.entries if scope.game else ()) if not entry.managed)
    return {*KINDS, "soln_animations", "soln_monsters", *native}


def _id_fixer(file: Unloaded, entry: LoadStep) -> Fixer:
    return partial(change_rows, entry, {"id": file.kind.id, "type": file.kind.row_type})


@topic.rule("error", _ABSENT, "Use one of the ids in Native's project.mbproj.", CODE, fixable=True)
def mbproj_unknown_id(scope: Scope) -> Faults:
    """A row of project.mbproj has an id that the game never asks for. It is a note unless the file holds race data.

    Ids can't be made up. Several rows may share one.
    """
    holding = {file.entry: file for file in scope.unloaded if file.why == "wrong id"}
    known = _known_ids(scope)
    for entry in scope.own_entries:
        if entry.managed or entry.id in known:
            continue
        cause = f'The game asks for no id "{entry.id}".'
        if file := holding.get(entry):
            fix = f'Change the id to "{file.kind.id}".'
            yield Flaw(entry.id, entry.origin, f"{cause} {_holding(file)}.", fix, fixer=_id_fixer(file, entry))
        elif not scope.game:
            yield Doubt(NO_GAME)
        else:
            fix = f"{suggestion(entry.id, known)}Leave it only if the mod's own code reads it."
            yield Flaw(entry.id, entry.origin, cause, fix, "note")


@topic.rule(
    "warning", _ABSENT, "List it in project.mbproj or SubModule.xml, or move it away.", CODE, "opening ", fixable=True
)
def file_unregistered(scope: Scope) -> Faults:
    """A file under ModuleData holds races, sets, Monsters, faces or troops, and no entry reaches it.

    No file loads because of its name. It is an error if something loaded needs what is in it, and only then does
    `--fix` list it. A spare copy of what does load is a note.
    """
    for file in scope.unloaded:
        if file.why != "unlisted":
            continue
        kinds = [kind for kind in KINDS.values() if kind.item == file.kind.item and kind.key == file.kind.key]
        present = {name for kind in kinds if scope.entries(kind.id) for name in kind.ids(scope.document(kind.id).root)}
        absent = [name for name in file.ids if name not in present]
        wanted = _wanted(scope, file.kind) if absent else set()
        name, cause = file.file.path.name, f"{_holding(file)}, and no entry lists it."
        if needed := [name for name in absent if name in wanted]:
            cause += f" The module needs {quoted(needed)} from it."
            yield Flaw(name, file.origin, cause, _how_to_list(file), "error", fixer=_listing(file))
        elif absent or file.kind.id == ACTION_SETS or set(file.ids) & {"human"}:
            yield Flaw(name, file.origin, cause, f"{_how_to_list(file)} If it is not meant to load, move it away.")
        else:
            effect = "Other files have the same ids, so this may be a spare copy. Edits to it have no effect."
            yield Flaw(name, file.origin, cause, "Move it out of ModuleData if it is not needed.", "note", effect)


@topic.rule("error", _ABSENT, "List it in the other file.", CODE, fixable=True)
def wrong_registry(scope: Scope) -> Faults:
    """Skins or action sets are listed only in SubModule.xml, or Monsters, faces or troops only in project.mbproj."""
    for file in scope.unloaded:
        if file.why == "wrong list":
            cause = f"{_holding(file)}, but only {file.origin.file.name} lists it."
            yield Flaw(file.file.path.name, file.origin, cause, _how_to_list(file), fixer=_listing(file))


def _dead_entries(scope: Scope, *, managed: bool) -> Iterator[tuple[Module, LoadStep]]:
    for module in scope.audited:
        for entry in () if module.official else module.entries:
            if entry.managed == managed and not entry.file and not (managed and entry.stylesheet):
                yield module, entry


def _misnamed(module: Module, entry: LoadStep, cause: str) -> Flaw | None:
    wanted = f"ModuleData/{entry.path}.xml" if entry.managed else entry.path
    if doubled := find_path(module.folder, f"{wanted}.xml") or find_path(module.folder, f"{wanted}.txt"):
        fix = f"Rename {doubled.name} to {doubled.stem}. Windows may be hiding its last extension."
        return Flaw(entry.path, entry.origin, cause, fix)
    path = intended_path(module, entry)
    if path is None:
        return None
    key = "path" if entry.managed else "name"
    return Flaw(
        entry.path, entry.origin, cause, f'Write {key}="{path}".', fixer=partial(change_rows, entry, {key: path})
    )


@topic.rule(
    "warning", "Whatever it should hold is absent.", "Correct the path, or remove the entry.", CODE, fixable=True
)
def registered_file_missing(scope: Scope) -> Faults:
    """An entry of SubModule.xml leads to no XML file, folder or stylesheet.

    Its path starts in ModuleData and has no extension.
    """
    for module, entry in _dead_entries(scope, managed=True):
        cause = f'There is no file or folder for "{entry.path}".'
        if fault := _misnamed(module, entry, cause):
            yield fault
        elif entry.id in KINDS:
            data = find_path(module.folder, "ModuleData") or module.folder
            stems = [path.relative_to(data).with_suffix("").as_posix() for path in data_files(module, ".xml")]
            unlisted = set(stems) - {other.path for other in module.entries}
            fix = f"{suggestion(entry.path, unlisted)}Correct the path, or remove the entry."
            yield Flaw(entry.path, entry.origin, cause, fix, same=fix)
        else:
            yield Flaw(entry.path, entry.origin, cause, same="Correct the path, or remove the entry.")


@topic.rule(
    "warning",
    "The game may crash at start-up.",
    "Remove the row, or add the file. One that holds only its root element is enough.",
    EFSDK,
    fixable=True,
)
def mbproj_xml_missing(scope: Scope) -> Faults:
    """The file of a project.mbproj row does not exist, even if its stylesheet does. For sounds it is an error."""
    for module, entry in _dead_entries(scope, managed=False):
        cause = f'There is no file "{entry.path}".'
        if fault := _misnamed(module, entry, cause):
            yield fault
        elif entry.stylesheet and entry.id in KINDS:
            stub = entry.stylesheet.with_suffix(".xml")
            fix = f"Put a {stub.name} that holds only <{KINDS[entry.id].root}/> beside the stylesheet."
            fixer = None if stub.exists() else partial(write_stub, stub, KINDS[entry.id])
            yield Flaw(entry.path, entry.origin, cause, fix, fixer=fixer)
        else:
            yield Flaw(entry.path, entry.origin, cause, severity="error" if "sound" in entry.id else None, same=True)


@topic.rule(
    "error",
    "Its data is absent, and a later merge may crash the game.",
    "List the file under the id that fits its content.",
    CODE,
    fixable=True,
)
def wrong_root(scope: Scope) -> Faults:
    """A file is listed under one id, and its elements are those of another."""
    misfiled = {file.entry: file for file in scope.unloaded if file.why == "wrong id" and file.entry}
    for entry, file in misfiled.items():
        # A mod's own code may read a file under an id of its own in SubModule.xml. That is no near miss.
        if entry.id in _known_ids(scope) or (entry.managed and nearest(entry.id, [file.kind.id], LIKENESS)):
            cause = f'{_holding(file)}, but is listed as "{entry.id}".'
            fixer = None if entry.in_folder else _id_fixer(file, entry)
            yield Flaw(file.file.path.name, entry.origin, cause, f'Change the id to "{file.kind.id}".', fixer=fixer)
    for entry, xml in scope.own_files(*KINDS):
        kind, root = KINDS[entry.id], xml.root
        fitting = [other.root for other in KINDS.values() if other.item == kind.item == "NPCCharacter"] or [kind.root]
        if root.tag not in fitting and entry not in misfiled:
            cause = f'{xml.path.name} is listed as "{entry.id}", but its root is <{root.tag!s}>.'
            yield Flaw(
                xml.path.name, xml.origin(root), cause, f"Make it <{kind.root}>, holding <{kind.item}> elements."
            )


@topic.rule(
    "error",
    "There the game crashes when it spawns, or draws it as a toddler.",
    "Give both entries the same <IncludedGameTypes>, or none.",
    CODE,
)
def game_type_gap(scope: Scope) -> Faults:
    """Some game type loads a troop without its Monster or its face range."""
    gaps: dict[tuple[str, str], list[Character]] = {}
    for troop in scope.own_characters:
        face = troop.face_template
        wanted = {MONSTERS: troop.race, BODY_PROPERTIES: "" if face is None else referenced_id(face.get("value"))}
        for xml_id, name in wanted.items():
            if name and name not in scope.items(xml_id, troop.game_type) and scope.in_some_game_type(xml_id, name):
                gaps.setdefault((KINDS[xml_id].noun, name), []).append(troop)
    for (noun, name), troops in gaps.items():
        types = dict.fromkeys(troop.game_type for troop in troops)
        rows = "".join(f'<GameType value="{game_type}"/>' for game_type in types)
        for troop in troops:
            cause = f'{troop.id} loads in {listed(types)}, but its {noun} "{name}" does not.'
            origin = scope.place(troop.document, troop.element)
            yield Flaw(troop.id, origin, cause, f"Add {rows} to the entry that lists that {noun}.", same=(noun, name))


@topic.rule(
    "warning",
    "The game loads every .xml in a listed folder, so the later file's values win.",
    "Move the copy out of the folder, or give it another extension.",
    CODE,
)
def stray_copy_loaded(scope: Scope) -> Faults:
    """Two files in a listed folder have most of their ids in common, as a file and its backup do."""
    first: dict[object, XmlFile] = {}
    for entry, file in scope.own_files(*KINDS):
        ids = set(KINDS[entry.id].ids(file.root)) if entry.in_folder else set()
        owners = [first.setdefault((entry.origin, name), file) for name in sorted(ids)]
        repeats = [owner for owner in owners if owner is not file]
        if 2 * len(repeats) > len(ids):
            copy = max(file, repeats[0], key=lambda found: len(found.path.name))
            cause = f"{file.path.name} repeats {counted(len(repeats), 'id')} of {repeats[0].path.name}."
            yield Flaw(copy.path.name, copy.origin(copy.root), cause)
