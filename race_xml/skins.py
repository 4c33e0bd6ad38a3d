"""A race's ten skins, cloned from the human's."""

from race_xml.attributes import attribute_templates
from race_xml.files import Element
from race_xml.spec import HUMAN_SKELETON, MESH_SLOTS, BodyKind, Meshes, Parts, RaceSpec, WholeBody
from race_xml.tones import gradient, point_texts
from race_xml.xslt import (
    Additions,
    Attributes,
    Computed,
    apply,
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
_MAN = "skin[@gender='0'][@mesh_maturity_type='adult']"
_WOMAN = "skin[@gender='1'][@mesh_maturity_type='adult']"
# For each kind of body: its templates' mode, the skins that show it, and the one whose min_scale is its scale.
_SKINS: dict[BodyKind, tuple[str, str, str]] = {
    "man": ("male", "not(@gender='1')", _MAN),
    "woman": ("female", "@gender='1'", _WOMAN),
}
_OTHER_SLOTS = MESH_SLOTS[1:]


def clone_skins(race: RaceSpec) -> Additions:
    chosen, templates = [], []
    for kind, (name, test, adult) in _SKINS.items():
        mode, body = f"{race.id}.{name}", race.body(kind)
        scale = _min_scale(body.scale if body else None, adult) or _min_scale(race.scale, _MAN)
        chosen.append(apply(mode, f"self::*[{test}]"))
        templates += _templates(race, body.meshes if body else None, scale, mode)
    skins = xsl("for-each", *chosen, select="*")
    if race.attributes.skins:
        mode = f"{race.id}.set"
        skins = reworked([skins], mode)
        templates += [copy_the_rest(mode), *attribute_templates(race, "skins", mode)]
    clone = changed_copy({"id": race.id}, skins)
    return Additions([require(f"{_HUMAN}/{_MAN}", "the human race"), xsl("for-each", clone, select=_HUMAN)], templates)


def _min_scale(scale: float | None, adult: str) -> Computed | None:
    """The adult gets `scale`, and the other skins keep their proportion to it."""
    return None if scale is None else Computed(rounded(f"@min_scale * {number(scale)} div ../{adult}/@min_scale"))


def _templates(race: RaceSpec, body: Meshes | None, min_scale: Computed | None, mode: str) -> list[Element]:
    attributes: dict[str, str | Computed | None] = {"skeleton": race.skeleton or HUMAN_SKELETON, **_meshes(body)}
    if min_scale:
        attributes["min_scale"] = min_scale
    kept_first = {"name": Computed("@name")}
    templates = [copy_the_rest(mode), template("skin", mode, changed_copy(kept_first | attributes, apply(mode)))]
    if body is not None or race.skin_tones:
        points = (node("skin_color_gradient_point", point=text) for text in point_texts(gradient(race.skin_tones)))
        templates.append(template("skin_color_gradient_points", mode, changed_copy({}, *points)))
    if body is not None:
        # Faces store positions in these lists, and an empty list crashes, so the entries stay and lose their meshes.
        lists = ("hair", "beard", "eyebrow")
        templates += [
            descend("|".join(f"{kind}_meshes" for kind in lists), mode),
            template("|".join(f"{kind}_mesh" for kind in lists), mode, xsl("copy", apply(mode))),
            template("default_hair_meshes|default_beard_meshes", mode),
        ]
    if isinstance(body, WholeBody):
        # A deform key on a face with no morph frames crashes the game.
        return [*templates, template("deform_keys|presets", mode, changed_copy({}))]
    templates.append(descend("deform_keys|deform_key", mode))
    if race.own_skeleton:
        # These scales are made for the human's bones and girths.
        templates.append(template("bone_scales", mode))
    return templates + (_face_templates(body, mode) if body else [])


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
