"""Which elements count as the same when the game merges two files."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from race_xml.files import Element, find_path, read_xml
from race_xml.game import Game

_XS = "{http://www.w3.org/2001/XMLSchema}"


@dataclass(frozen=True)
class MergeRule:
    key: tuple[str, ...] = ()  # The attributes that identify an element among its siblings.
    always_merge: bool = False


@dataclass(frozen=True)
class Schema:
    """The rules of an install's .xsd, by element path, or racekit's own, by element name."""

    by_path: Mapping[str, MergeRule] | None = None
    by_name: Mapping[str, MergeRule] = field(default_factory=dict)  # Below the root's children.
    item_key: str = "id"  # Of the root's children.

    def rule(self, parent_path: str, name: str) -> MergeRule | None:
        """None for an element that the install's schema does not declare."""
        if self.by_path is not None:
            return self.by_path.get(f"{parent_path}/{name}")
        if parent_path.count("/") == 1:
            return MergeRule((self.item_key,))
        return self.by_name.get(name, MergeRule())


_GRADIENTS = [f"{name}_color_gradient_point" for name in ("tattoo", "hair", "skin", "eye")]


def _known(containers: str = "", **keys: str) -> Schema:
    rules = {name: MergeRule((key,)) for name, key in keys.items()}
    return Schema(by_name=rules | dict.fromkeys(containers.split(), MergeRule(always_merge=True)))


# For an install with no XmlSchemas folder. The outer keys are reported by modders; the inner ones are inferred.
_KNOWN = {
    "soln_action_sets": _known(action="type"),
    "soln_action_types": Schema(item_key="name"),
    "soln_skins": _known(
        "deform_keys voice_types hair_meshes eyebrow_meshes beard_meshes tattoo_materials face_textures "
        "mouth_textures constraints " + " ".join(f"{name}s" for name in _GRADIENTS),
        skin="name",
        deform_key="id",
        **dict.fromkeys(_GRADIENTS, "point"),
    ),
    "Monsters": _known("Capsules body_capsule crouched_body_capsule Flags"),
    "NPCCharacters": _known("face face_key_template skills upgrade_targets Equipments", skill="id"),
    "BodyProperties": _known("BodyPropertiesMin BodyPropertiesMax"),
    "Items": _known("ItemComponent Armor Flags"),
}


def schema_for(game: Game | None, xml_id: str, *, managed: bool) -> Schema | None:
    """The rules for merging a document, or None where the game only appends. No game counts as a current one."""
    if game and not game.merges_by_key:
        return None
    folder = game.schemas_folder if game else None
    if folder and (path := find_path(folder, f"{xml_id}.xsd")):
        return read_schema(read_xml(path).root)
    if managed:
        return _KNOWN.get(xml_id, Schema())
    return None if folder else _KNOWN.get(xml_id)


def read_schema(root: Element) -> Schema:
    def path_of(element: Element) -> str:
        chain = [element, *element.iterancestors(f"{_XS}element")]
        return "".join(f"/{link.get('name') or link.get('ref')}" for link in reversed(chain))

    keys = {
        f"{path_of(owner)}/{selector.get('xpath', '').removeprefix('./')}": tuple(
            part.get("xpath", "").lstrip("@") for part in constraint.iterchildren(f"{_XS}field")
        )
        for owner in root.iter(f"{_XS}element")
        for constraint in owner.iterchildren(f"{_XS}unique", f"{_XS}key")
        for selector in constraint.iterchildren(f"{_XS}selector")
    }
    rules = {}
    for element in root.iter(f"{_XS}element"):
        note = element.findtext(f"{_XS}annotation/{_XS}appinfo/{{*}}appSpecificNote") or ""
        path = path_of(element)
        rules[path] = MergeRule(keys.get(path, ()), note.strip() == "AlwaysPreferMerge")
    return Schema(by_path=rules)
