"""Faces: a troop's own, and the ranges that troops share."""

import re
from collections.abc import Iterator
from dataclasses import replace

from audit import numbers
from audit.report import Faults, Flaw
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


def _sets_an_age(scope: Scope, face: Element) -> bool:
    """Whether some character that can appear takes its age from this face."""
    if face.tag == "face":
        users = (troop for troop in scope.own_characters if troop.element is face.getparent())
    else:
        uses = (use for use in scope.references if (use.xml_id, use.name) == (BODY_PROPERTIES, face.get("id")))
        users = (use.character for use in uses if use.character)
    return any(troop.can_appear and not troop.has_own_age for troop in users)


def _bounds(face: Element) -> list[Element]:
    return list(face.iterchildren(*_BOUNDS))


@topic.rule(
    "error",
    "It is drawn as a small child.",
    'Add <face><face_key_template value="BodyProperty.fighter_empire"/></face>.',
    CODE,
)
def troop_face_missing(scope: Scope) -> Faults:
    """A character has no face template and no face of its own, after all files are merged.

    For a hero that has its own age, this is a warning.
    """
    for troop in scope.own_characters:
        if troop.can_appear and troop.face_template is None and troop.element.find("face/BodyProperties") is None:
            origin = troop.document.origin(troop.element)
            fault = Flaw(troop.id, origin, f"{troop.id} has no face.", same=True)
            if troop.has_own_age:
                fault = replace(fault, severity="warning", effect="It gets a blank face.")
            is_patch = "name" not in troop.element.attrib  # Perhaps to a character that is not here.
            yield (is_patch and scope.absence(official=True)) or fault


@topic.rule(
    "error",
    "The game stops reading there: this and all later ones are lost, other mods' too.",
    "Give the minimum and the maximum a key, and each tag a name.",
    CODE,
)
def body_property_throws(scope: Scope) -> Faults:
    """A face's minimum or maximum has no `key`, or one of its tags has no `name`."""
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
    "warning",
    "The face is not the one that was made.",
    "Copy the whole key again from the face editor: it has 128 hexadecimal digits.",
    CODE,
)
def body_key_invalid(scope: Scope) -> Faults:
    """A face's key is not 128 hexadecimal digits.

    If the length is wrong, the game sets that whole minimum or maximum to zero, including its age. This is an error
    only if neither of the two is left, and a character takes its age from the face. A hero has its own age.
    """
    for name, document, face in _ranges(scope):
        keys = {bound: key for bound in _bounds(face) if (key := bound.get("key")) is not None}
        for bound, key in keys.items():
            if not re.fullmatch(f"[0-9A-Fa-f]{{{_KEY_DIGITS}}}", key):
                has = f"has {len(key)} characters" if len(key) != _KEY_DIGITS else "has other characters than 0 to F"
                origin = scope.place(document, bound, "key")
                fault = Flaw(name, origin, f"A face key of {name} {has}.", same=True, across_files=True)
                if all(len(other) != _KEY_DIGITS for other in keys.values()) and _sets_an_age(scope, face):
                    fault = replace(fault, severity="error", effect="The face is lost, so it looks like a child.")
                yield fault


@topic.rule(
    "error",
    "Characters with that face are drawn as small children.",
    'Give its minimum or maximum an age, such as "30".',
    CODE,
)
def body_property_empty(scope: Scope) -> Faults:
    """A character takes its age from a face, but the face has no minimum or maximum with an age above 0."""
    for name, document, face in _ranges(scope):
        ages = (numbers.decimal(bound.get("age", "30").replace(",", "")) for bound in _bounds(face))
        if not any(age and age > 0 for age in ages) and _sets_an_age(scope, face):
            yield Flaw(name, scope.place(document, face), f"The face of {name} has no age above 0.", same=True)
