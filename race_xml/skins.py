"""A race's ten skins, cloned from the human's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from race_xml.attributes import attribute_templates
from race_xml.files import Element
from race_xml.spec import HUMAN_SKELETON, MESH_SLOTS, BodyKind, Meshes, Parts, RaceSpec, Style, StyleKind, WholeBody
from race_xml.tones import gradient, point_texts
from race_xml.xslt import (
    Additions,
    Attributes,
    Computed,
    apply,
    attribute,
    changed_copy,
    copy_the_rest,
    descend,
    node,
    number,
    quoted,
    require,
    reworked,
    rounded,
    template,
    xsl,
)

_HUMAN = "race[@id='human'][1]"
MAN = "skin[@gender='0'][@mesh_maturity_type='adult']"
_WOMAN = "skin[@gender='1'][@mesh_maturity_type='adult']"
_CHILD = "skin[@gender='0'][@mesh_maturity_type='child']"
IS_YOUNG = "@mesh_maturity_type='tween' or @mesh_maturity_type='child' or @mesh_maturity_type='toddler'"
_ADULTS: dict[BodyKind, str] = {"man": MAN, "woman": _WOMAN, "child": _CHILD}  # whose min_scale is a body's scale
# Each templates' mode: the skins that it makes, their grown body, and whether they are children.
_SKINS: dict[str, tuple[str, BodyKind, bool]] = {
    "male": (f"not(@gender='1') and not({IS_YOUNG})", "man", False),
    "female": (f"@gender='1' and not({IS_YOUNG})", "woman", False),
    "boy": (f"not(@gender='1') and ({IS_YOUNG})", "man", True),
    "girl": (f"@gender='1' and ({IS_YOUNG})", "woman", True),
}
_CHILDS_FACE = "kid_face"  # the deform key that Native's skins turn up, the younger they are
_GIRTH = 0.5  # Of the human's change with weight and build: other bodies have less room between their limbs.
OWN_STYLE = "Own"
"""The tag of the styles that the race's own face range chooses among."""
_OTHER_SLOTS = MESH_SLOTS[1:]


def clone_skins(race: RaceSpec) -> Additions:
    chosen, templates = [], []
    child = next((body for body in race.bodies if body.kind == "child"), None)
    for name, (test, kind, is_young) in _SKINS.items():
        mode, grown = f"{race.id}.{name}", race.body(kind)
        body = (is_young and child) or grown
        sized = next((each for each in (body, grown) if each and each.scale), None)
        scale = min_scale(sized.scale, _ADULTS[sized.kind]) if sized else min_scale(race.scale, MAN)
        meshes = body.meshes if body else None
        if isinstance(meshes, Parts) and (is_young or (kind == "woman" and body is race.body("man"))):
            meshes = replace(meshes, styles={key: own for key, own in meshes.styles.items() if key != "beard"})
        if isinstance(meshes, Parts) and is_young and not child:
            meshes = _with_childs_face(meshes)
        chosen.append(apply(mode, f"self::*[{test}]"))
        templates += _templates(race, meshes, scale, mode)
    skins = xsl("for-each", *chosen, select="*")
    if race.attributes.skins:
        mode = f"{race.id}.set"
        skins = reworked([skins], mode)
        templates += [copy_the_rest(mode), *attribute_templates(race, "skins", mode)]
    clone = changed_copy({"id": race.id}, skins)
    return Additions([require(f"{_HUMAN}/{MAN}", "the human race"), xsl("for-each", clone, select=_HUMAN)], templates)


def min_scale(scale: float | None, adult: str) -> Computed | None:
    """The adult gets `scale`, and the other skins keep their proportion to it."""
    return None if scale is None else Computed(rounded(f"@min_scale * {number(scale)} div ../{adult}/@min_scale"))


def _templates(race: RaceSpec, body: Meshes | None, scale: Computed | None, mode: str) -> list[Element]:
    attributes: dict[str, str | Computed | None] = {"skeleton": race.skeleton or HUMAN_SKELETON, **_meshes(body)}
    if scale:
        attributes["min_scale"] = scale
    kept_first = {"name": Computed("@name")}
    templates = [copy_the_rest(mode), template("skin", mode, changed_copy(kept_first | attributes, apply(mode)))]
    styles = body.styles if isinstance(body, Parts) else {}
    for kind, tones, is_own in (("skin", race.skin_tones, body), ("hair", race.hair_colours, styles)):
        if is_own or tones:
            templates.append(gradient_template(kind, tones, mode))
    if body is not None:
        templates += [each for kind in get_args(StyleKind) for each in _list(kind, styles.get(kind, ()), mode)]
        templates.append(template("default_hair_meshes|default_beard_meshes", mode))
    if isinstance(body, WholeBody):
        # A deform key on a face with no morph frames crashes the game.
        return [*templates, template("deform_keys|presets", mode, changed_copy({}))]
    templates.append(descend("deform_keys|deform_key", mode))
    if race.own_skeleton:
        gentler = {end: Computed(rounded(f"1 + {_GIRTH} * (@{end} - 1)")) for end in ("key_min", "key_max")}
        templates += [descend("bone_scales", mode), template("bone_scale", mode, changed_copy(gentler))]
    return templates + (_face_templates(body, mode) if body else [])


def gradient_template(kind: str, tones: Sequence[str], mode: str) -> Element:
    points = (node(f"{kind}_color_gradient_point", point=text) for text in point_texts(gradient(tones)))
    return template(f"{kind}_color_gradient_points", mode, changed_copy({}, *points))


def _meshes(body: Meshes | None) -> Attributes:
    if body is None:
        return {}
    if isinstance(body, WholeBody):
        meshes = {"body_meta_mesh": body.mesh} | dict.fromkeys(_OTHER_SLOTS, body.placeholder)
    else:
        names = (body.shoulders or body.body, body.upperbody or body.body, body.feet, body.hands, body.head, "", "")
        meshes = {"body_meta_mesh": body.body} | dict(zip(_OTHER_SLOTS, names, strict=True))
    return {"uses_stitching": "false", "body_mesh_suffix": "", **meshes}


def _face_templates(body: Parts, mode: str) -> list[Element]:
    templates = []
    for kind, material in (("face_texture", body.face_material), ("mouth_texture", body.mouth_material)):
        if material:
            repainted = changed_copy({"name": material, "lod_material": material}, apply(mode))
            templates += [descend(f"{kind}s", mode), template(kind, mode, repainted)]
    for key, (low, high) in sorted(body.key_ranges.items()):
        ranged = changed_copy({"id": key, "key_min": number(low), "key_max": number(high)}, apply(mode))
        templates.append(template(f"deform_key[@id={quoted(key)}]", mode, ranged))
    return templates


def _with_childs_face(body: Parts) -> Parts:
    """With Native's range for that key, which is turned off for adults."""
    return replace(body, key_ranges={key: ends for key, ends in body.key_ranges.items() if key != _CHILDS_FACE})


def _list(kind: StyleKind, styles: Sequence[Style], mode: str) -> list[Element]:
    """Faces store places in these lists, and an empty one crashes. So every entry stays, and the styles take turns.

    Native's entries for no hair stay so, unless there is one style: then the person always looks as modelled.
    """
    entry = f"{kind}_mesh"
    turn = f"count(preceding-sibling::{entry}[@name]) mod {len(styles)}"

    def tags() -> Element:
        own = node("style_tags", xsl("copy-of", select="style_tags/*"), node("style_tag", name=OWN_STYLE))
        return apply(mode) if kind == "eyebrow" else own

    named = [
        xsl("when", *(attribute(*form) for form in _forms(kind, style)), tags(), test=f"@name and {turn} = {place}")
        for place, style in enumerate(styles)
    ]
    if len(styles) == 1:
        named[0].set("test", "true()")
    content = [xsl("choose", *named, xsl("otherwise", apply(mode)))] if styles else [apply(mode)]
    return [descend(f"{entry}es", mode), template(entry, mode, xsl("copy", *content))]


def style_entry(kind: StyleKind, style: Style) -> Element:
    return node(f"{kind}_mesh", node("style_tags", node("style_tag", name=OWN_STYLE)), **dict(_forms(kind, style)))


def _forms(kind: StyleKind, style: Style) -> list[tuple[str, str]]:
    """Helmets have the hair cover types 1 to 3. A bare head has none or, with no clothes, type 4."""
    covered = [(f"cover_type{number}", style.covered) for number in (1, 2, 3) if style.covered]
    return [("name", style.mesh), *([] if kind == "eyebrow" else [*covered, ("cover_type4", style.mesh)])]
