"""Fixes to action sets and Monsters. What they add is modelled on the user's own Native."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import takewhile
from pathlib import Path

from audit import numbers
from audit.action_sets import HUMAN_PREFIX, HUMAN_SKELETON, ActionSet
from audit.fixes.editor import NewElement, Workspace
from audit.fixes.registration import last_file
from audit.monsters import Monster, flags_of
from audit.races import AuditedRace
from audit.registry import KINDS
from audit.report import Fixer
from audit.rule import Scope
from race_xml import ACTION_SETS, MONSTERS, monster_fields


def remove_from_root(path: Path, tag: str, workspace: Workspace) -> None:
    editor = workspace.edit(path)
    for element in editor.find(tag):
        editor.remove(element)


def move_strays_back(path: Path, item: str, tag: str, workspace: Workspace) -> None:
    """Close each item after the elements that follow it. One that repeats what the item has says nothing, and goes."""
    editor = workspace.edit(path)
    for element in editor.find(item):
        strays = list(takewhile(lambda other: other.tag == tag, element.itersiblings("*")))
        inside = [dict(child.attrib) for child in element.iterchildren(tag)] if strays else []
        repeats = [stray for stray in strays if not len(stray) and dict(stray.attrib) in inside]
        for stray in repeats:
            editor.remove(stray)
        if kept := [stray for stray in strays if stray not in repeats]:
            editor.close_after(element, kept[-1])


def filling(scope: Scope, action_set: ActionSet, model: ActionSet | None, actions: list[str]) -> Fixer | None:
    """The fix that copies these bindings of the model into the set, if that is written in one of the module's files."""
    file = scope.set_place(action_set.element).file
    in_file = file.suffix.lower() == ".xml" and scope.made(scope.sets.document, action_set.element)
    return partial(_fill_set, file, action_set.id, model, actions) if in_file and model else None


def _fill_set(path: Path, name: str, model: ActionSet, actions: Iterable[str], workspace: Workspace) -> None:
    editor = workspace.edit(path)
    for element in editor.find("action_set", id=name)[:1]:
        present = {row.get("type") for row in element}  # Bound to no clip: that is the author's to decide.
        wanted = (action for action in actions if action not in present and workspace.first(path, name, action))
        rows = (row for row in map(model.binding, wanted) if row is not None)
        editor.append(element, (NewElement("action", dict(row.attrib)) for row in rows))


def add_sets(scope: Scope, race: AuditedRace, suffixes: Sequence[str], workspace: Workspace) -> None:
    """Each is empty and inherits from its human counterpart, so no game update leaves it short."""
    module = scope.module(race.origin.module)
    editor = module and last_file(scope, module, KINDS[ACTION_SETS], workspace)
    for suffix in suffixes:
        if editor and workspace.first("set", race.prefix + suffix):
            base = _battle_set(scope, race, suffix) or scope.sets.by_id[HUMAN_PREFIX + suffix]
            attributes = {"id": race.prefix + suffix, "base_set": base.id}
            if base.skeleton != (race.skeleton or HUMAN_SKELETON):
                attributes |= {"skeleton": race.skeleton or HUMAN_SKELETON, "movement_system": "bipedal"}
            editor.append(editor.root, [NewElement("action_set", attributes)])


def _battle_set(scope: Scope, race: AuditedRace, suffix: str) -> ActionSet | None:
    """Previews should move as the race does in battle."""
    if not race.monster or suffix not in ("_warrior", "_female_warrior"):
        return None
    female = scope.sets.get(race.monster.get("female_action_set")) if suffix == "_female_warrior" else None
    return female if female and female.skeleton == race.skeleton else race.combat_set


def complete_variants(
    scope: Scope, race: AuditedRace, renames: Mapping[str, str], suffixes: Sequence[str], workspace: Workspace
) -> None:
    for _, file in scope.own_files(MONSTERS) if renames else ():
        editor = workspace.edit(file.path)
        for element in editor.find("Monster"):
            for attribute in ("id", "base_monster"):
                if new := renames.get(element.get(attribute, "")):
                    editor.set_attribute(element, attribute, new)
    if renames or not race.monster:
        return  # What is still missing is added in the next round, after its bases have their names.
    # The file of the last Monster that the new ones can be based on also has the right game types.
    family = [monster for monster in scope.own_monsters if monster.id in (race.id, f"{race.id}_settlement")]
    path = scope.monster_place(family[-1]).file if family else None
    module = scope.module(race.origin.module)
    if path and path.suffix.lower() == ".xml":
        target = workspace.edit(path)
    elif module and (found := last_file(scope, module, KINDS[MONSTERS], workspace)):
        target = found
    else:
        return
    target.append(target.root, [_variant(scope, race, race.monster, suffix) for suffix in suffixes])


def _variant(scope: Scope, race: AuditedRace, root: Monster, suffix: str) -> NewElement:
    """It differs from the race's Monster as Native's variant differs from the human."""
    slower_or_faster = suffix.startswith("_settlement_")
    attributes = {"id": race.id + suffix, "base_monster": f"{race.id}_settlement" if slower_or_faster else race.id}
    model = scope.native_monsters.get(f"human{suffix}") if scope.game else None
    human = model and scope.native_monsters.get("human")
    if not model or not human:
        return NewElement("Monster", attributes)
    for name, value in model.element.items():
        if name.endswith("action_set"):
            own = scope.sets.get(race.prefix + value.removeprefix(HUMAN_PREFIX))
            attributes |= {name: own.id} if own and own.skeleton == race.skeleton else {}
        elif name in (*monster_fields.INTEGERS, *monster_fields.DECIMALS):
            wanted, ours, theirs = map(numbers.decimal, (value, root.get(name), human.get(name)))
            if wanted and ours and theirs:
                scaled = wanted * ours / theirs
                attributes[name] = str(max(1, round(scaled))) if name in monster_fields.INTEGERS else f"{scaled:.2f}"
    flags = model.element.find("Flags")
    kept = [] if flags is None else sorted(root.flags - (human.flags - flags_of(flags)))
    return NewElement("Monster", attributes, [NewElement("Flags", dict.fromkeys(kept, "true"))] if kept else [])
