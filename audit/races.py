"""The races that the audited modules answer for."""

from dataclasses import dataclass
from functools import cached_property

from audit.action_sets import HUMAN_SKELETON, ActionSet, ActionSets
from audit.characters import Character
from audit.loaded import Loaded
from audit.monsters import VARIANTS, Monster, Monsters
from audit.report import LIKENESS
from race_xml import SKINS, Element, Origin
from racekit_common import nearest

SKIN_MESHES = (
    "body_meta_mesh", "body_meta_mesh_shoulders", "body_meta_mesh_upperbody", "legs_mesh", "hands_mesh",
    "face_meta_mesh", "underwear_bottom_mesh", "underwear_top_mesh",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class AuditedRace:
    id: str
    element: Element | None  # None where only its Monster is here.
    monster: Monster | None
    combat_set: ActionSet | None
    origin: Origin  # Of its Monster if that is an audited module's, else of its <race>.
    characters: tuple[Character, ...]

    @cached_property
    def skins(self) -> list[Element]:
        return [] if self.element is None else self.element.findall("skin")

    @property
    def skeleton(self) -> str:
        """The one that is drawn, which is its combat set's."""
        named = (skin.get("skeleton") for skin in self.skins)
        return (self.combat_set and self.combat_set.skeleton) or next(filter(None, named), "")

    @property
    def has_own_skeleton(self) -> bool:
        return self.skeleton not in ("", HUMAN_SKELETON)

    @property
    def prefix(self) -> str:
        """How the names begin of the sets that the game asks for outside battle."""
        return f"as_{self.monster.root_id if self.monster else self.id}"

    @property
    def townsperson(self) -> Character | None:
        return next((character for character in self.characters if character.lives_in_towns), None)


def skin_name(skin: Element) -> str:
    return skin.get("name") or f"{skin.get('mesh_maturity_type')} {skin.get('gender')}"


def find_races(loaded: Loaded, monsters: Monsters, sets: ActionSets, characters: list[Character]) -> list[AuditedRace]:
    skins = loaded.document(SKINS)
    elements = {element.get("id", ""): element for element in skins.root.iterchildren("race")}
    members: dict[str, list[Character]] = {}
    for character in characters:
        members.setdefault(character.race, []).append(character)
    own_monsters = {monster.id: monster for monster in monsters if loaded.touched(monsters.document, monster.element)}
    with_variants = {monster.root_id for monster in monsters if monster.id.endswith(VARIANTS)}
    with_variants |= {name.removesuffix(end) for name in monsters.by_id for end in VARIANTS if name.endswith(end)}
    without_monster = elements.keys() - monsters.by_id.keys()

    def is_race(monster: Monster) -> bool:
        """A module may keep its skins elsewhere. Then its Monsters show which races it has."""
        if monster.id in elements:
            return True
        if nearest(monster.id, without_monster, LIKENESS):
            return False  # It is that race's Monster, misspelt.
        is_root = monster.element.get("base_monster", "human") == "human" and not monster.id.endswith(VARIANTS)
        humanoid = "IsHumanoid" in monster.flags or not monster.whole
        return is_root and humanoid and (monster.id in members or monster.id in with_variants)

    names = [name for name, element in elements.items() if name and loaded.touched(skins, element)]
    names += [name for name, monster in own_monsters.items() if is_race(monster)]
    races = []
    for name in dict.fromkeys(name for name in names if name != "human"):
        monster = monsters.get(name)
        if name in own_monsters:
            origin = loaded.place(monsters.document, own_monsters[name].element)
        else:
            origin = loaded.place(skins, elements[name])
        combat_set = sets.get(monster.get("action_set")) if monster else None
        races.append(AuditedRace(name, elements.get(name), monster, combat_set, origin, tuple(members.get(name, ()))))
    return races
