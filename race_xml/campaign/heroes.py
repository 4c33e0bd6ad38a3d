"""A race's companions and lords: their characters, skills and lines, and the lords' places in their families."""

import re
from collections.abc import Iterator, Sequence

from race_xml.campaign.cast import FIRST_NAME, Person, drawn, models
from race_xml.campaign.plan import CampaignPlan
from race_xml.catalogue import is_true
from race_xml.files import Element
from race_xml.items import bare_head
from race_xml.names import shown
from race_xml.spec import Hero
from race_xml.xslt import node

FIGHTING_SKILLS = ("OneHanded", "TwoHanded", "Polearm", "Bow", "Crossbow", "Throwing", "Riding", "Athletics")
SPECIALITY_OVER = 20  # A wanderer whose best other skill is above this competes for that skill's few places.
# A seasoned fighter, like a troop of the fourth tier. A lord must also lead and feed a party.
_COMPANION = dict(zip(FIGHTING_SKILLS, (110, 90, 90, 70, 50, 70, 70, 100), strict=True))
_LORD = dict(zip(FIGHTING_SKILLS, (150, 130, 140, 90, 60, 90, 130, 120), strict=True)) | {
    "Tactics": 100, "Leadership": 110, "Steward": 90, "Scouting": 60, "Charm": 70, "Trade": 40, "Medicine": 40,
}  # fmt: skip
STORY_PARTS = ("backstory_a", "backstory_b", "backstory_c")
# By a string's prefix: its key in the recipe's lines, and what is said without one.
_LINES = {
    "prebackstory": ("opening", "You want my story? Sit down, then."),
    "response_1": ("answer_1", "I could use someone like you."),
    "response_2": ("answer_2", "That is quite a tale."),
    "backstory_d": ("closing", "So here I am, and I am looking for work."),
}
_USUAL_STORY = (
    "I come from a long way off, where few of you have been.",
    "I have been on the road ever since, and I have learned to look after myself.",
    "That is all there is to tell.",
)
WANDERER_STRINGS = ("prebackstory", *STORY_PARTS, "response_1", "response_2", "backstory_d")


def skills_of(hero: Hero) -> dict[str, int]:
    return {**(_LORD if hero.role == "lord" else _COMPANION), **hero.skills}


def speciality(hero: Hero) -> str | None:
    others = {skill: value for skill, value in skills_of(hero).items() if skill not in FIGHTING_SKILLS}
    return max((skill for skill in others if others[skill] > SPECIALITY_OVER), key=others.__getitem__, default=None)


def characters(plan: CampaignPlan, face_range: str | None) -> Iterator[Element]:
    """`face_range` is the race's own, if it has one."""
    taken: list[Element] = []
    for person in plan.cast.people:
        hero, like = person.hero, person.like
        if person.is_template:
            face = node("face", node("face_key_template", value=f"BodyProperty.{face_range}"))
            face = face if face_range else _copied(like.find("face"))
        else:
            face = _own_face(plan, hero, taken)
        rides = "Horse" in person.outfits["Battle"]
        yield node(
            "NPCCharacter",
            face,
            node("Traits", *(node("Trait", id=trait, value=str(value)) for trait, value in hero.traits.items())),
            node("Equipments", _outfit(plan, person, "Battle"), _outfit(plan, person, "Civilian")),
            id=hero.id,
            name=spoken(hero.name, f"hero_{hero.id}", person.is_template),
            race=plan.race.id,
            is_female=str(hero.female).lower(),
            age=str(hero.age),
            culture=f"Culture.{hero.culture}",
            occupation="Lord" if hero.role == "lord" else "Wanderer",
            **({"is_template": "true", "is_hero": "false"} if person.is_template else {"is_hero": "true"}),
            voice=hero.voice or like.get("voice", "earnest"),
            default_group=hero.group or ("Cavalry" if rides else "Infantry"),
            skill_template=f"SkillSet.{hero.id}_skills",
        )


def skill_sets(plan: CampaignPlan) -> Iterator[Element]:
    """Skills inside a character are ignored beside a set in some versions, and win in others."""
    for hero in (person.hero for person in plan.cast.people):
        rows = (node("skill", id=skill, value=str(value)) for skill, value in skills_of(hero).items())
        yield node("SkillSet", *rows, id=f"{hero.id}_skills")


def lords(plan: CampaignPlan) -> Iterator[Element]:
    """Parents come before their children, and a marriage is written on both sides, as in the game's own file."""
    heroes = [person.hero for person in plan.cast.people if not person.is_template]
    spouses = {hero.spouse: hero.id for hero in heroes if hero.spouse}
    for hero in sorted(heroes, key=lambda hero: -hero.age):
        ties = {"spouse": hero.spouse or spouses.get(hero.id), "father": hero.father, "mother": hero.mother}
        family = {tie: f"Hero.{name}" for tie, name in ties.items() if name}
        story = {"text": spoken(hero.story, f"story_{hero.id}")} if hero.story.strip() else {}
        yield node("Hero", id=hero.id, faction=f"Faction.{hero.clan}", **family, **story)


def strings(plan: CampaignPlan) -> Iterator[Element]:
    for hero in (person.hero for person in plan.cast.people if person.hero.role == "companion"):
        texts = {prefix: hero.lines.get(key, "").strip() or usual for prefix, (key, usual) in _LINES.items()}
        texts |= zip(STORY_PARTS, _in_three(hero.story), strict=True)
        texts["generic_backstory"] = texts[STORY_PARTS[0]]
        for prefix in (*WANDERER_STRINGS, "generic_backstory"):
            yield node("string", id=f"{prefix}.{hero.id}", text=spoken(texts[prefix], f"{prefix}_{hero.id}"))


def spoken(text: str, key: str, may_draw_name: bool = False) -> str:
    """One line for the game's text engine, under a key by which it can be translated."""
    pieces = " ".join(text.split()).split(FIRST_NAME) if may_draw_name else [" ".join(text.split())]
    line = FIRST_NAME.join(map(shown, pieces))
    return line if line.startswith("{=") else f"{{=rk_{key}}}{line}"


def _in_three(story: str) -> Sequence[str]:
    """The game tells a story on three screens. It is cut at its paragraphs or, with too few, at its sentences."""
    parts = [part for part in re.split(r"\n\s*\n", story.strip()) if part]
    if len(parts) < len(STORY_PARTS):
        parts = [part for part in re.split(r"(?<=[.!?])\s+|(?<=[。！？])\s*|\n\s*\n", story.strip()) if part]
    if len(parts) < len(STORY_PARTS):
        return [*parts, *_USUAL_STORY[len(parts) :]]
    cuts = [-(-len(parts) * n // 3) for n in range(4)]
    return [" ".join(parts[cuts[n] : cuts[n + 1]]) for n in range(3)]


def _outfit(plan: CampaignPlan, person: Person, kind: str) -> Element:
    """Never empty if the race can help it: the game gives a hero with no outfit the neutral culture's clothes."""
    rows = plan.dresses[person].outfit(person.outfits[kind].items())
    if not rows and plan.race.cover:
        rows = [node("equipment", slot="Head", id=f"Item.{bare_head(plan.race).id}")]
    return node("EquipmentRoster", *rows, **({"civilian": "true"} if kind == "Civilian" else {}))


def _own_face(plan: CampaignPlan, hero: Hero, taken: list[Element]) -> Element:
    """A lord takes the lower bound of a range, so each has the fixed key of another of the game's lords."""
    faces = [face for each in models(hero, plan.world) for face in each.xpath("face[BodyProperties]")]
    if not faces:
        heroes = (each for each in plan.world.characters.values() if is_true(each, "is_hero"))
        faces = [face for each in heroes for face in each.iterfind("face")]
    taken.append(drawn([face for face in faces if face not in taken] or faces, hero.id))
    face = _copied(taken[-1])
    for key in face.iterfind("BodyProperties[@age]"):
        key.set("age", str(hero.age))
    return face


def _copied(face: Element | None) -> Element:
    """Without its comments, which throw inside a list of tags."""
    if face is None:
        return node("face")
    return node(str(face.tag), *map(_copied, face.iterfind("*")), **dict(face.items()))
