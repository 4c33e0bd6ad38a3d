"""A module's two lists, and its place in the load order."""

from collections.abc import Iterator

from audit.registry import KINDS
from audit.report import Doubt, Faults, Flaw
from audit.rule import CODE, Scope, Topic
from audit.rules.skins import rival_definitions
from race_xml import (
    ACTION_SETS,
    CLANS,
    ITEMS,
    MONSTERS,
    NOT_READ,
    SKINS,
    TROOPS,
    Document,
    Element,
    Module,
    Origin,
    Problem,
)

topic = Topic("modules", "Modules")


def _problems(scope: Scope, kind: str) -> Faults:
    for module in scope.audited:
        yield from (Flaw(module.id, found.origin, found.message) for found in module.problems if found.kind == kind)


def _manifest_place(module: Module, tag: str) -> Origin:
    if module.manifest is None:
        return module.problems[0].origin
    element = module.manifest.root.find(tag)
    return module.manifest.origin(module.manifest.root if element is None else element)


@topic.rule("error", "The game crashes when it starts, or when it loads a game.", "Fix the file at that line.", CODE)
def xml_malformed(scope: Scope) -> Faults:
    """A listed file is empty, has an XML syntax error, or uses an encoding that the game can't read.

    The game reads UTF-8, or UTF-16 with a byte order mark. It ignores the encoding that the first line names. The audit
    skips such a file and continues. It does not check a file that is too large for racekit.
    """
    for entry in scope.own_entries:
        if entry.file and entry.file.suffix.lower() == ".xml":
            file = scope.read(entry.file, entry.module)
            if isinstance(file, Problem) and file.kind == NOT_READ:
                yield Doubt(f"{entry.module}'s {entry.file.name}: {file.message}")
            elif isinstance(file, Problem):
                yield Flaw(entry.file.name, file.origin, file.message)


@topic.rule(
    "error",
    "The game shows an error box and skips the module.",
    "Give <Module> a Name, an Id and a Version such as v1.0.0, and each <XmlName> an id and a path.",
    CODE,
)
def submodule_invalid(scope: Scope) -> Faults:
    """SubModule.xml can't be read, or something that the game needs is missing from it."""
    return _problems(scope, "submodule-invalid")


@topic.rule(
    "error",
    "The game shows an error box and does not start.",
    'Write it as <base>, containing rows of <file id="..." name="..." type="..."/>.',
    CODE,
)
def mbproj_invalid(scope: Scope) -> Faults:
    """project.mbproj can't be read, its root is not `<base>`, or a row has no id or no name."""
    return _problems(scope, "mbproj-invalid")


@topic.rule(
    "warning",
    "If it loads first, its stylesheets are skipped and the human is no longer race 0.",
    'Add <DependedModule Id="Native"/> to <DependedModules>, and put the module below Native in the launcher.',
    CODE,
)
def loads_before_native(scope: Scope) -> Faults:
    """A module with race data does not depend on Native, so it may load before Native.

    If it does load before Native, this is an error.
    """
    order = [module.id.lower() for module in scope.order]
    for module in scope.audited:
        if module.official or not module.manifest or not any(entry.id in KINDS for entry in module.entries):
            continue
        origin = _manifest_place(module, "DependedModules")
        if "Native" in module.loads_before or "native" in order[order.index(module.id.lower()) + 1 :]:
            effect = "Its stylesheets are skipped, and the human is no longer race 0."
            yield Flaw(module.id, origin, f"{module.id} loads before Native.", severity="error", effect=effect)
        elif not module.dependencies or "native" not in scope.needs(module):
            absent = any(not scope.module(need.id) for need in module.dependencies)
            fault = Flaw(module.id, origin, f"{module.id} does not depend on Native.")
            yield (absent and scope.absence(official=True)) or fault


@topic.rule(
    "warning",
    "It breaks for a player who does not have that module, or who loads it later.",
    "Add the module to <DependedModules>.",
    CODE,
)
def dependency_undeclared(scope: Scope) -> Faults:
    """A module uses a Monster, action set, race, face, item or culture from another module, but does not depend on it.

    If the other module is one of the game's own, this is a remark: every player has those, and they load first.
    """
    needs = {module.id: scope.needs(module) | {"native"} for module in scope.audited if not module.official}
    for document, element, attribute, xml_id, name, game_type in _uses(scope) if needs else ():
        if not name or (item := scope.items(xml_id, game_type).get(name)) is None:
            continue
        source = scope.document(xml_id, game_type)
        user, makers = document.modules(element)[0], source.modules(item)
        if user in needs and needs[user].isdisjoint(maker.lower() for maker in makers):
            if (place := document.origin(element, attribute)).module in makers:
                continue  # That module set the attribute itself.
            fault = Flaw(
                name,
                place,
                f'"{name}" comes from {makers[0]}, on which {user} does not depend.',
                f'Add <DependedModule Id="{makers[0]}"/> to <DependedModules> in SubModule.xml.',
                "remark" if scope.is_official(source, item) else None,
                same=makers[0],
                across_files=True,
            )
            yield scope.absence(official=True) or fault
    if doubt := scope.absence():
        yield doubt


@topic.rule(
    "warning",
    "The game makes one of the two, with parts of both.",
    "Give one of the two another id. To change the other module's on purpose, depend on that module.",
    CODE,
)
def id_in_two_modules(scope: Scope) -> Faults:
    """Two modules that do not depend on each other each add a character, an item or a clan with the same id.

    If they also have the same race, `race-duplicate` says that instead.
    """
    rivals = [{ours.module, theirs.module} for race in scope.races for ours, theirs in rival_definitions(scope, race)]
    for xml_id, noun in ((TROOPS, "character"), (ITEMS, "item"), (CLANS, "clan")):
        mods = {entry.module for entry in scope.entries(xml_id)} - {m.id for m in scope.order if m.official}
        if len(mods) < 2 or mods.isdisjoint(module.id for module in scope.audited):
            continue
        for name, (first, *later) in _definitions(scope.document(xml_id), mods).items():
            for place in later:
                module = None if {first.module, place.module} in rivals else scope.module(place.module)
                if module and first.module in mods and first.module.lower() not in scope.needs(module):
                    ours, theirs = (place, first) if scope.owns(place) else (first, place)
                    cause = f'The {noun} "{name}" is in {ours.module} and also in {theirs.module}.'
                    yield Flaw(name, ours, cause, same=theirs.module, across_files=True)


def _definitions(document: Document, mods: set[str]) -> dict[str, list[Origin]]:
    """Of each id that several modules write. A stylesheet that changes an element does not write it."""
    rows: dict[str, list[Element]] = {}
    for row in document.root.iterfind("*[@id]"):
        rows.setdefault(row.attrib["id"], []).append(row)
    return {
        name: [
            place
            for row in found
            for number, place in enumerate(document.origins(row))
            if not (number and place.file.suffix.lower().startswith(".xsl"))
        ]
        for name, found in rows.items()
        if len(mods.intersection(module for row in found for module in document.modules(row))) > 1
    }


def _uses(scope: Scope) -> Iterator[tuple[Document, Element, str, str, str | None, str | None]]:
    """An attribute of an element, then the id of the document in which it names something, the name and game type."""
    for element in (monster.element for monster in scope.own_monsters):
        for key, xml_id in (
            ("base_monster", MONSTERS),
            ("action_set", ACTION_SETS),
            ("female_action_set", ACTION_SETS),
        ):
            yield scope.monsters.document, element, key, xml_id, element.get(key), None
    for element in (action_set.element for action_set in scope.own_sets):
        yield scope.sets.document, element, "base_set", ACTION_SETS, element.get("base_set"), None
    for troop in scope.own_characters:
        yield troop.document, troop.element, "race", SKINS, troop.element.get("race"), None
    for use in scope.references:
        yield use.document, use.element, use.attribute, use.xml_id, use.name, use.game_type


@topic.rule(
    "warning",
    "The game uses the first one that it finds, so changes to the other have no effect.",
    "Remove one of the two, or give it another <Id>.",
    CODE,
)
def module_id_duplicate(scope: Scope) -> Faults:
    """Two installed modules have the same id. The names of their folders do not matter."""
    installed = scope.require_game().all_modules
    for module in scope.audited:
        alike = [other.folder for other in installed if other.id.lower() == module.id.lower()]
        if len(alike) > 1:
            cause = f'The folders {alike[0].name} and {alike[1].name} both contain a module "{module.id}".'
            yield Flaw(module.id, _manifest_place(module, "Id"), cause)
