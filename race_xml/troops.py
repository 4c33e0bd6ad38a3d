"""A race's troops and their face range: new ones, copies of the game's, and the game's own switched to the race."""

from dataclasses import dataclass

from race_xml.dressing import Dress, dressing_templates
from race_xml.files import Element
from race_xml.ids import name_from_id
from race_xml.items import name_after, shown
from race_xml.selection import declare_selection, is_selected
from race_xml.spec import CopyTroops, NewTroop, RaceSpec, SwitchTroops, TroopSpec
from race_xml.wardrobe import Wardrobe
from race_xml.xslt import (
    Additions,
    Attributes,
    Computed,
    apply,
    changed_copy,
    choose,
    copy_the_rest,
    descend,
    node,
    one_of,
    stylesheet,
    template,
    xsl,
)

HUMAN_FACE = "fighter_empire"


@dataclass(frozen=True)
class TroopPlan:
    race: RaceSpec
    spec: TroopSpec
    dress: Dress
    mode: str  # Its own name in a stylesheet.


def face_id(race: RaceSpec) -> str:
    return f"{race.id}_face"


def clone_face(race: RaceSpec) -> Additions:
    """The skins keep the length of each of the human's lists, so every face of a human range is valid."""
    clone = changed_copy({"id": face_id(race)}, xsl("copy-of", select="*"))
    return Additions([xsl("for-each", clone, select=f"BodyProperty[@id='{HUMAN_FACE}'][1]")], [])


def add_troops(plan: TroopPlan, wardrobe: Wardrobe | None, condition: str = "true()") -> Additions:
    """New or copied troops, from those of the game's that meet an XPath condition."""
    race, spec, mode = plan.race, plan.spec, plan.mode
    if isinstance(spec, NewTroop):
        sources = f"NPCCharacter[@id='{spec.like}'][1]"
        troop, declarations = _new_troop(race, spec, mode)
    else:
        sources = f"NPCCharacter[{is_selected(mode)}]"
        troop, declarations = _copied_troop(race, spec, mode)
    declarations += [copy_the_rest(mode), *dressing_templates(plan.dress, spec, mode, wardrobe)]
    return Additions([xsl("for-each", troop, select=f"{sources}[{condition}]")], declarations)


def switching_stylesheet(plans: list[TroopPlan], races: list[str], wardrobe: Wardrobe | None) -> Element:
    """Repeating a troop's id in a file would add outfits to its old ones, so only a stylesheet can switch it."""
    cases, declarations = [], []
    for plan in plans:
        assert isinstance(plan.spec, SwitchTroops)
        switched = changed_copy({"id": Computed("@id"), "race": plan.race.id}, apply(plan.mode))
        test = f"self::NPCCharacter and {is_selected(plan.mode)} and not({one_of('@race', races)})"
        cases.append(xsl("when", switched, test=test))
        declarations += [copy_the_rest(plan.mode), *declare_selection(plan.mode, plan.spec.select)]
        declarations += dressing_templates(plan.dress, plan.spec, plan.mode, wardrobe)
    each = xsl("for-each", xsl("choose", *cases, xsl("otherwise", xsl("copy-of", select="."))), select="node()")
    return stylesheet([Additions([], declarations)], existing=each)


def _new_troop(race: RaceSpec, spec: NewTroop, mode: str) -> tuple[Element, list[Element]]:
    given = {
        "level": None if spec.level is None else str(spec.level),
        "culture": spec.culture and f"Culture.{spec.culture}",
        "default_group": spec.group,
        "is_female": None if spec.female is None else str(spec.female).lower(),
    }
    attributes = {"id": spec.id, "name": shown(spec.name or name_from_id(spec.id)), "race": race.id}
    attributes |= {name: value for name, value in given.items() if value}
    skills = [node("skill", id=skill, value=str(value)) for skill, value in sorted(spec.skills.items())]
    upgrades = [node("upgrade_target", id=f"NPCCharacter.{target}") for target in spec.upgrades]
    kept_skills = xsl("copy-of", select=f"skills/skill[not({one_of('@id', spec.skills)})]")
    troop = changed_copy(
        {**attributes, "occupation": "Soldier", "is_basic_troop": None, "is_hero": None, "upgrade_requires": None},
        node("face", node("face_key_template", value=f"BodyProperty.{face_id(race)}")),
        node("skills", kept_skills, *skills),
        node("upgrade_targets", *upgrades),
        apply(mode, "*[not(self::face or self::skills or self::upgrade_targets)]"),
    )
    return troop, []


def _copied_troop(race: RaceSpec, spec: CopyTroops | SwitchTroops, mode: str) -> tuple[Element, list[Element]]:
    attributes: Attributes = {"id": Computed(f"concat('{race.id}_', @id)"), "name": name_after(race), "race": race.id}
    target = "substring-after(@id, '.')"
    renamed = changed_copy({"id": Computed(f"concat('NPCCharacter.{race.id}_', {target})")})
    return changed_copy({**attributes, "is_basic_troop": None, "is_hero": None}, apply(mode)), [
        *declare_selection(mode, spec.select),
        descend("upgrade_targets", mode),
        # An upgrade that is not copied would promote the troop into a human.
        template("upgrade_target", mode, choose(is_selected(mode, target), [renamed], [])),
    ]
