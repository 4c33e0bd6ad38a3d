"""What goes wrong when the game joins a module's file to what it has loaded."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from lxml import etree

from audit.action_sets import HUMAN_PREFIX
from audit.fixes.content import move_strays_back, remove_from_root
from audit.monsters import VARIANTS
from audit.registry import KINDS, KIT_PLACEHOLDER
from audit.report import Faults, Flaw
from audit.rule import CODE, Scope, Topic
from race_xml import ACTION_SETS, MONSTERS, SKINS, Document, Element, Origin, find_path, schema_for
from racekit_common import counted, quoted

topic = Topic("modules", "Merging")
_CHILDREN = {ACTION_SETS: "action", SKINS: "skin"}  # What is left outside when an item is closed too early.
_NO_ID = "with no id"
_MANAGED = [kind.id for kind in KINDS.values() if kind.managed]


@topic.rule(
    "error",
    "The game ignores it, and crashes at start-up once a later file of this kind is merged, from any mod.",
    "Move it into the element that it belongs in, or remove it.",
    CODE,
    fixable=True,
)
def stray_element(scope: Scope) -> Faults:
    """A file of skins, action sets or actions has an element in a place where the game does not allow it.

    There are two usual causes. A set was closed too early, so some `<action>` elements are outside it: `--fix` moves
    them back. Or the Modding Kit's `<replace_this_with_actual_nodes>` is still there: `--fix` removes it.

    This is a warning before v1.3. It is also a warning if nothing is lost and no later file is loaded.
    """
    keyed = not scope.game or scope.game.merges_by_key
    reported: set[Origin] = set()
    for entry, file in scope.own_files(*(kind.id for kind in KINDS.values() if not kind.managed)):
        kind = KINDS[entry.id]
        if file.root.tag != kind.root or entry.module == "Native":
            continue
        strays = [child for child in file.root.iterfind("*") if child.tag not in (kind.item, *kind.other_items)]
        reported.update(map(file.origin, strays))
        entries = scope.entries(kind.id)
        later = next((other.file for other in entries[entries.index(entry) + 1 :] if other.file), None)
        has_schema = bool(schema_for(scope.game, kind.id, managed=False)) if strays else False
        if later and has_schema:
            crash = f"crashes at start-up when it merges {later.name}."
        else:
            crash = f"{'' if keyed else 'from v1.3 it '}crashes at start-up if a later mod has a file of this kind."
        for tag, count in Counter(str(child.tag) for child in strays).items():
            first = next(child for child in strays if child.tag == tag)
            belongs = _CHILDREN.get(kind.id) == tag
            if tag == KIT_PLACEHOLDER and keyed and not has_schema:
                continue
            fixer = partial(move_strays_back, file.path, kind.item, tag) if belongs else None
            yield Flaw(
                file.path.name,
                file.origin(first),
                f"{file.path.name} has {counted(count, f'<{tag}> element')} outside any <{kind.item}>.",
                "Remove it." if tag == KIT_PLACEHOLDER else f"Move each into its <{kind.item}>, or remove it.",
                "error" if keyed and (belongs or (later and has_schema)) else "warning",
                f"The game ignores such elements, and {crash}" if has_schema or not keyed else "The game ignores them.",
                tuple(f"{file.path.name}:{file.origin(child).line}" for child in strays if child.tag == tag),
                same=tag,
                fixer=partial(remove_from_root, file.path, tag) if tag == KIT_PLACEHOLDER else fixer,
                across_files=True,
            )
    for problem in scope.problems("merge-throws"):
        if problem.origin not in reported:
            yield Flaw(problem.origin.file.name, problem.origin, problem.message, effect="The game crashes.")


@topic.rule(
    "error",
    "The first element is lost. It is usually the human.",
    "Remove _replaceWhileMerging. It is only for replacing something that exists.",
    CODE,
)
def replace_hits_sibling(scope: Scope) -> Faults:
    """An element has `_replaceWhileMerging="true"`, but no earlier element has its id.

    The game then replaces the first one.
    """
    yield from map(Flaw.of, scope.problems("replace-hits-sibling"))
    scope.require_game()


@topic.rule("error", "The game crashes when it loads a game.", "Remove the file, or move it out of XmlSchemas.", CODE)
def module_schema(scope: Scope) -> Faults:
    """The module has its own schema for Monsters, faces or troops.

    The game uses that schema, and then can't merge the files.
    """
    for module in scope.audited if not scope.game or scope.game.merges_by_key else ():
        for xml_id in dict.fromkeys(entry.id for entry in module.entries if entry.id in _MANAGED):
            if path := find_path(module.folder, f"ModuleData/XmlSchemas/{xml_id}.xsd"):
                yield Flaw(path.name, Origin(module.id, path, 1), f"The module has its own schema for {xml_id}.")


@topic.rule("remark", "Every human changes.", "If only your race should change, edit its own copy.", CODE)
def overrides_native(scope: Scope) -> Faults:
    """The module changes or removes a skin, a Monster or an action of Native's human. Adding new actions is fine."""
    humans = {SKINS: ["human"], MONSTERS: [f"human{suffix}" for suffix in ("", *VARIANTS)]}
    for xml_id, names in humans.items():
        for document in scope.own_documents(xml_id):
            for name in names:
                original = scope.native(xml_id).root.find(f"*[@id='{name}']")
                elements = document.root.findall(f"*[@id='{name}']")
                yield from _changes(scope, document, f'{KINDS[xml_id].noun} "{name}"', original, elements)
    for action_set in scope.own_sets:
        native = scope.native_sets.get(action_set.id) if action_set.id.startswith(HUMAN_PREFIX) else None
        changed = [name for name in native.own if action_set.clip(name) != native.clip(name)] if native else []
        rows = [action_set.own.get(name, action_set.element) for name in changed]
        if ours := [name for name, row in zip(changed, rows, strict=True) if scope.touched(scope.sets.document, row)]:
            cause = f"The module rebinds or removes {counted(len(ours), 'action')} of {action_set.id}: {quoted(ours)}."
            yield Flaw(action_set.id, scope.set_place(action_set.element), cause, details=tuple(ours), same=True)


def _changes(scope: Scope, document: Document, label: str, original: Element | None, now: list[Element]) -> Faults:
    if original is None:
        return
    for element in now:
        if scope.touched(document, element) and _content(element) != _content(original):
            yield Flaw(original.attrib["id"], scope.place(document, element), f"The module changes Native's {label}.")


def _content(element: Element) -> list[object]:
    return [(part.tag, dict(part.attrib)) for part in element.iter(etree.Element)]


@topic.rule(
    "error",
    "The game stops reading there, so everything after it is missing, other mods' data too.",
    "Remove the stray text, or give the element an id.",
    CODE,
)
def text_under_root(scope: Scope) -> Faults:
    """A list of Monsters, faces or troops contains loose text, a processing instruction, or an element with no id.

    When the game merges a file, it takes only the elements. So loose text is only a remark, except in the game's first
    file.
    """
    for _, file in scope.own_files(*_MANAGED):
        for beside, what in _interruptions(file.root):
            fault = Flaw(file.path.name, file.origin(beside), f"{file.path.name} has {what}.", same=True)
            harmless = replace(fault, severity="remark", effect="The game drops it when it merges the file.")
            yield fault if what.endswith(_NO_ID) else harmless
    for xml_id in _MANAGED:
        stylesheets = [e.stylesheet for e in scope.own_entries if e.id == xml_id and e.stylesheet]
        for document in scope.own_documents(xml_id) if stylesheets else ():
            ran = [origin for origin in document.origins(document.root) if origin.file in stylesheets]
            for beside, what in _interruptions(document.root) if ran else ():
                # Merging a file brings in its elements and none of its loose text.
                if "id" in beside.attrib or beside is document.root or document.origin(beside).file in stylesheets:
                    yield Flaw(ran[-1].file.name, ran[-1], f"The stylesheet's output has {what}.", same=True)


def _interruptions(root: Element) -> Iterator[tuple[Element, str]]:
    """What would end the list, each with the nearest element."""
    beside = root
    if text := (root.text or "").strip():
        yield root, f'the stray text "{text[:30]}" before its first element'
    for node in root:
        if isinstance(node.tag, str):
            beside = node
            if "id" not in node.attrib:
                yield node, f"a <{node.tag}> {_NO_ID}"
        elif isinstance(node, etree._ProcessingInstruction):
            yield beside, "a processing instruction after this element"
        if text := (node.tail or "").strip():
            yield beside, f'the stray text "{text[:30]}" after this element'
