"""Stylesheets that change a race of another module in its place, and add what a campaign needs and it lacks."""

from collections.abc import Callable, Iterator, Sequence

from race_xml.attributes import attribute_templates
from race_xml.files import Element
from race_xml.monster_fields import monster_values
from race_xml.monsters import flags_template, in_proportion, variant_templates
from race_xml.skins import IS_YOUNG, MAN, gradient_template, min_scale, style_entry
from race_xml.spec import Adoption, Parts, RaceSpec
from race_xml.voices import with_own_voices
from race_xml.xslt import (
    Additions,
    Computed,
    apply,
    changed_copy,
    choose,
    copy_the_rest,
    descend,
    literal,
    look_up,
    node,
    quoted,
    reworked,
    rounded,
    stylesheet,
    table,
    template,
    xsl,
)

_MODE = "adopted"  # Of the templates for the root's children.
_HUMAN = "/*/race[@id='human'][1]"
Change = Callable[[RaceSpec, Adoption], Additions]


def changing_stylesheet(parts: Sequence[Additions]) -> Element:
    """Whatever the parts have no template for stays as it is."""
    rest = Additions([], [template("node()", _MODE, xsl("copy-of", select="."))])
    return stylesheet([rest, *parts], existing=apply(_MODE, "node()"))


def change_skins(race: RaceSpec, theirs: Adoption) -> Additions:
    rescaled = race.scale != theirs.scale
    looks = race.skin_tones or race.hair_colours or race.has_styles
    if not (theirs.skins and (theirs.lacks_skins or rescaled or looks or race.voice or race.attributes.skins)):
        return Additions([], [])
    mode = f"{race.id}.skins"
    steps = [changed_copy({}, xsl("copy-of", select="*"), *([_missing_skins()] if theirs.lacks_skins else []))]
    scale = {"min_scale": min_scale(race.scale, MAN)} if rescaled else {}
    templates = [copy_the_rest(mode), descend("race", mode), template("skin", mode, changed_copy(scale, apply(mode)))]
    colours = {"skin": race.skin_tones, "hair": race.hair_colours}
    templates += [gradient_template(kind, tones, mode) for kind, tones in colours.items() if tones]
    templates += _style_templates(race, mode)
    steps = [reworked(steps, mode)]
    if race.attributes.skins:
        mode = f"{race.id}.set"
        steps = [reworked(steps, mode)]
        templates += [copy_the_rest(mode), descend("race", mode), *attribute_templates(race, "skins", mode)]
    done = with_own_voices(race, Additions(steps, templates))
    return Additions([], [template(f"race[@id={quoted(race.id)}]", _MODE, *done.steps), *done.declarations])


def _missing_skins() -> Element:
    """Each is a copy of the race's adult, as much smaller as the human's is."""
    same_sex = "[@gender = $wanted/@gender]"
    adult = f"$race/skin[@mesh_maturity_type = 'adult']{same_sex}"
    source = f"({adult} | $race/skin[not({adult})])[1]"
    humans = "$wanted/../skin[@mesh_maturity_type = 'adult'][@gender = current()/@gender]"
    attributes = {name: Computed(f"$wanted/@{name}") for name in ("gender", "name", "mesh_maturity_type")}
    size = Computed(rounded(f"@min_scale * $wanted/@min_scale div {humans}/@min_scale"), f"@min_scale and {humans}")
    copy = xsl("for-each", changed_copy({**attributes, "min_scale": size}, xsl("copy-of", select="*")), select=source)
    absent = xsl("if", copy, test=f"not($race/skin{same_sex}[@mesh_maturity_type = $wanted/@mesh_maturity_type])")
    each = xsl("for-each", xsl("variable", name="wanted", select="."), absent, select=f"{_HUMAN}/skin")
    return xsl("for-each", xsl("variable", name="race", select="."), each, select=".")


def _style_templates(race: RaceSpec, mode: str) -> Iterator[Element]:
    """Faces store places in these lists, so new styles go last, in the skins with the head that they were fitted to."""
    heads = {body.meshes.head: body.meshes for body in reversed(race.bodies) if isinstance(body.meshes, Parts)}
    for head, parts in heads.items():
        for kind, styles in parts.styles.items():
            men = f"[not(@gender = '1' or {IS_YOUNG})]" if kind == "beard" else ""
            longer = changed_copy({}, xsl("copy-of", select="*"), *(literal(style_entry(kind, one)) for one in styles))
            yield template(f"skin[@face_meta_mesh = {quoted(head)}]{men}/{kind}_meshes", mode, longer)


def change_monsters(race: RaceSpec, theirs: Adoption) -> Additions:
    values, mode = monster_values(race.monster), f"{race.id}.monsters"
    old = monster_values(theirs.measures)
    templates = []
    for name, sets in theirs.monsters.items():
        if name == race.id:
            # Flags and capsules are inherited whole, so they are written whole.
            parts = [node("Flags", **{**theirs.parts.get("Flags", {}), **values.flags})] if values.flags else []
            if values.capsules:
                names = dict.fromkeys([*(part for part in theirs.parts if part != "Flags"), *values.capsules])
                capsules = (node(n, **{**theirs.parts.get(n, {}), **values.capsules.get(n, {})}) for n in names)
                parts.insert(0, node("Capsules", *capsules))
            kept = "*" + "".join(f"[not(self::{part.tag!s})]" for part in parts)
            copy = changed_copy({"id": name, **sets, **values.attributes}, apply(mode, kept), *map(literal, parts))
        else:
            copy = changed_copy({"id": name, **sets, **in_proportion(values, old.attributes)}, apply(f"{mode}.variant"))
        if sets or race.monster:
            templates.append(template(f"Monster[@id={quoted(name)}]", _MODE, copy))
    if templates:
        variant = f"{mode}.variant"
        templates += [copy_the_rest(mode), copy_the_rest(variant), flags_template(values, variant)]
    if not theirs.lacks_monsters:
        return Additions([], templates)
    mode = f"{mode}.new"
    steps = [
        _unless_there(race.id + end, apply(mode, f"Monster[@id='human{end}'][1]")) for end in theirs.lacks_monsters
    ]
    new = variant_templates(race.id, theirs.prefix, monster_values(theirs.measures, race.monster), mode)
    return Additions(steps, [*templates, *new])


def _unless_there(id: str, step: Element) -> Element:
    """A later version of their module may bring it, and players can't build the add-on again."""
    return xsl("if", step, test=f"not(*[@id={quoted(id)}])")


def change_action_sets(race: RaceSpec, theirs: Adoption) -> Additions:
    steps, declarations = [], []
    for number, change in enumerate(theirs.sets):
        rows = [literal(node("action", **row)) for row in change.rows]
        if change.base:
            added = literal(node("action_set", id=change.id, base_set=change.base))
            added.extend(rows)
            steps.append(_unless_there(change.id, added))
            continue
        name = f"{race.id}.clips{number}"
        rebound = changed_copy({"type": Computed("@type"), "animation": Computed("$clip")})
        each = xsl(
            "for-each",
            xsl("variable", name="action", select="@type"),
            xsl("variable", look_up(name, "action"), name="clip"),
            choose("string($clip)", [rebound], [xsl("copy-of", select=".")]),
            select="*",
        )
        copy = changed_copy({"id": change.id}, each, *rows)
        declarations += [*table(name, change.clips), template(f"action_set[@id={quoted(change.id)}]", _MODE, copy)]
    return Additions(steps, declarations)
