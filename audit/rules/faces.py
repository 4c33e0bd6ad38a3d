"""Faces: a troop's own, and the ranges that troops share."""

import re
from collections.abc import Iterator

from audit import numbers
from audit.characters import referenced_id
from audit.report import Faults, Flaw, suggestion
from audit.rule import CODE, Scope, Topic
from race_xml import BODY_PROPERTIES, Document, Element

topic = Topic("troops", "Faces")

_BOUNDS = ("BodyProperties", "BodyPropertiesMin", "BodyPropertiesMax")
_KEY_DIGITS = 128


def _ranges(scope: Scope) -> Iterator[tuple[str, Document, Element]]:
    """Each shared range, and each face that a troop spells out and uses."""
    for document in scope.own_documents(BODY_PROPERTIES):
        for element in document.root.iterchildren("BodyProperty"):
            if scope.touched(document, element):
                yield element.get("id", ""), document, element
    for troop in scope.own_characters:
        face = troop.element.find("face")
        if face is not None and troop.face_template is None and _bounds(face):
            yield troop.id, troop.document, face


def _bounds(face: Element) -> list[Element]:
    return list(face.iterchildren(*_BOUNDS))


@topic.rule(
    "error",
    "It is drawn as a toddler.",
    'Add <face><face_key_template value="BodyProperty.fighter_empire"/></face>.',
    CODE,
)
def troop_face_missing(scope: Scope) -> Faults:
    """After merging, a character has neither a face template nor a face of its own."""
    for troop in scope.own_characters:
        if troop.face_template is None and troop.element.find("face/BodyProperties") is None:
            origin = troop.document.origin(troop.element)
            fault = Flaw(troop.id, origin, f"{troop.id} has no face.", same=True)
            is_patch = "name" not in troop.element.attrib  # Perhaps to a character that is not here.
            yield (is_patch and scope.absence(official=True)) or fault


@topic.rule(
    "error",
    "It is drawn as a toddler.",
    "Name a BodyProperty that loads in that game type.",
    CODE,
    "Null object reference found with ID:",
)
def troop_face_unknown(scope: Scope) -> Faults:
    """A character's face template names no range."""
    fixes: dict[str, str] = {}
    for troop in scope.own_characters:
        face = troop.face_template
        name = "" if face is None else referenced_id(face.get("value"))
        if face is None or not name or name in (known := scope.items(BODY_PROPERTIES, troop.game_type)):
            continue
        if scope.in_some_game_type(BODY_PROPERTIES, name):
            continue  # That is game-type-gap.
        if doubt := scope.gap(BODY_PROPERTIES, troop.game_type):
            yield doubt
            continue
        if name not in fixes:
            fixes[name] = f"{suggestion(name, known)}Name a BodyProperty that exists, or list its file."
        cause = f'{troop.id} has the face "{name}", which does not exist.'
        yield Flaw(troop.id, scope.place(troop.document, face, "value"), cause, fixes[name], same=name)


@topic.rule(
    "error",
    "The game stops reading there: this and all later ones are lost, other mods' too.",
    "Give each bound a key, and each tag a name.",
    CODE,
)
def body_property_throws(scope: Scope) -> Faults:
    """A face's bound has no `key`, or one of its tags has no `name`."""
    for name, document, face in _ranges(scope):
        lacking = [(bound, "key") for bound in _bounds(face)]
        lacking += [
            (tag, "name")
            for tags in face.iterfind("*")
            if str(tags.tag).endswith("_tags")
            for tag in tags.iterfind("*")
        ]
        for element, attribute in lacking:
            if attribute not in element.attrib:
                cause = f"A <{element.tag!s}> of {name} has no {attribute}."
                yield Flaw(name, scope.place(document, element), cause, same=attribute)


@topic.rule(
    "error",
    "The face is zeroed, and with no valid bound the character is drawn as a toddler.",
    "Copy the whole key again from the face editor: it has 128 hexadecimal digits.",
    CODE,
)
def body_key_invalid(scope: Scope) -> Faults:
    """A face's key is not 128 hexadecimal digits."""
    for name, document, face in _ranges(scope):
        for bound in _bounds(face):
            key = bound.get("key")
            if key is not None and not re.fullmatch(f"[0-9A-Fa-f]{{{_KEY_DIGITS}}}", key):
                has = f"has {len(key)} characters" if len(key) != _KEY_DIGITS else "has other characters than 0 to F"
                yield Flaw(name, scope.place(document, bound, "key"), f"A face key of {name} {has}.", same=True)


@topic.rule(
    "error", "Characters with that face are drawn as toddlers.", 'Give it a bound with an age such as "30".', CODE
)
def body_property_empty(scope: Scope) -> Faults:
    """A face has no bound with an age above 0."""
    for name, document, face in _ranges(scope):
        ages = (numbers.decimal(bound.get("age", "30").replace(",", "")) for bound in _bounds(face))
        if not any(age and age > 0 for age in ages):
            yield Flaw(name, scope.place(document, face), f"The face of {name} has no age above 0.", same=True)
