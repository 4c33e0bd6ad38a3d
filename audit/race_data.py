"""The races, Monsters, action sets and troops of the loaded XML. Each view is worked out once, on first use."""

import re
from collections.abc import Iterator
from functools import cached_property

from audit.action_sets import HUMAN_PREFIX, HUMAN_SET, MELEE_FAMILIES, ActionSet, ActionSets, Binding
from audit.characters import Character, load_characters
from audit.loaded import Loaded
from audit.monsters import VARIANTS, Monster, Monsters
from audit.races import AuditedRace, find_races
from audit.report import CannotCheckError
from audit.unloaded import Unloaded, find_unloaded
from race_xml import ACTION_SETS, ACTION_TYPES, MONSTERS, SKINS, Element, Origin


class RaceData(Loaded):
    @cached_property
    def races(self) -> list[AuditedRace]:
        return find_races(self, self.monsters, self.sets, self.characters)

    @cached_property
    def race_ids(self) -> list[str]:
        """Of every loaded race, in the game's order."""
        return [race.get("id", "") for race in self.document(SKINS).root.iterchildren("race")]

    @cached_property
    def race_monster_ids(self) -> set[str]:
        """The five ids that the game asks for, for every race."""
        names = {*self.race_ids, *(race.id for race in self.races)}
        return {name + suffix for name in names for suffix in ("", *VARIANTS)}

    @cached_property
    def own_skins(self) -> list[tuple[AuditedRace, Element]]:
        document = self.document(SKINS)
        return [(race, skin) for race in self.races for skin in race.skins if self.touched(document, skin)]

    @cached_property
    def native_skins(self) -> dict[tuple[str | None, str | None], Element]:
        """By gender and maturity."""
        skins = self.native(SKINS).root.iterfind("race[@id='human']/skin")
        return {(skin.get("gender"), skin.get("mesh_maturity_type")): skin for skin in skins}

    def skin_place(self, element: Element, attribute: str | None = None) -> Origin:
        return self.place(self.document(SKINS), element, attribute)

    @cached_property
    def monsters(self) -> Monsters:
        return Monsters(self.document(MONSTERS))

    @cached_property
    def own_monsters(self) -> list[Monster]:
        return [monster for monster in self.monsters if self.touched(self.monsters.document, monster.element)]

    @cached_property
    def native_monsters(self) -> Monsters:
        return Monsters(self.native(MONSTERS))

    @cached_property
    def native_monster_names(self) -> set[str]:
        """Every attribute and flag that Native's Monsters use. A newer game may read more than racekit knows of."""
        elements = self.native(MONSTERS).root.iterfind(".//*") if self.game else ()
        return {name for element in elements for name in (str(element.tag), *element.keys())}

    def monster_place(self, monster: Monster, attribute: str | None = None) -> Origin:
        return self.place(self.monsters.document, monster.element, attribute)

    def race_monsters(self, *, variants: bool = False) -> Iterator[tuple[AuditedRace, Monster]]:
        """Each race with its Monster, where that is an audited module's."""
        for race in self.races:
            for suffix in ("", *VARIANTS) if variants else ("",):
                monster = self.monsters.get(race.id + suffix)
                if monster and self.touched(self.monsters.document, monster.element):
                    yield race, monster

    @cached_property
    def sets(self) -> ActionSets:
        return ActionSets(self.document(ACTION_SETS))

    @cached_property
    def own_sets(self) -> dict[ActionSet, None]:
        return dict.fromkeys(found for found in self.sets if self.touched(self.sets.document, found.element))

    @cached_property
    def native_sets(self) -> ActionSets:
        return ActionSets(self.native(ACTION_SETS))

    @property
    def human_set(self) -> ActionSet:
        if found := self.native_sets.get(HUMAN_SET):
            return found
        raise CannotCheckError(f"Native has no {HUMAN_SET}.")

    def human_counterpart(self, action_set: ActionSet) -> ActionSet:
        """The Native set that plays the same role: the one whose name ends most like this one's."""
        return self._counterparts.get(action_set) or self.human_set

    @cached_property
    def _counterparts(self) -> dict[ActionSet, ActionSet | None]:
        def counterpart(words: list[str]) -> ActionSet | None:
            names = ("_".join([HUMAN_PREFIX, *words[start:]]) for start in range(2, len(words)))
            return next(filter(None, map(self.native_sets.get, names)), None)

        return {found: counterpart(found.id.split("_")) for found in self.own_sets}

    def family(self, race: AuditedRace) -> list[ActionSet]:
        """The race's sets that the game asks for by name. With no game, all that begin with its prefix."""
        if race.prefix == HUMAN_PREFIX:
            return []
        if not self.game:
            longer = tuple(f"{other.prefix}_" for other in self.races if other.prefix.startswith(f"{race.prefix}_"))
            return [s for s in self.sets if s.id.startswith(f"{race.prefix}_") and not s.id.startswith(longer)]
        suffixes = dict.fromkeys([*self.native_sets.human_suffixes, "_female_poses"])
        return list(filter(None, (self.sets.get(race.prefix + suffix) for suffix in suffixes)))

    def battle_sets(self, race: AuditedRace) -> list[ActionSet]:
        names = (race.monster.get("action_set"), race.monster.get("female_action_set")) if race.monster else ()
        return list(filter(None, map(self.sets.get, (*names, f"{race.prefix}_warrior"))))

    def sets_of(self, race: AuditedRace) -> list[ActionSet]:
        return list(dict.fromkeys([*self.battle_sets(race), *self.family(race)]))

    @cached_property
    def combat_sets(self) -> dict[ActionSet, None]:
        """Those that must bind all of the human's actions, including a warrior set that no Monster uses yet."""
        spare = (s for s in self.own_sets if s.id.endswith("_warrior") and s.get("movement_system") == "bipedal")
        used = (found for race in self.races for found in self.battle_sets(race))
        return dict.fromkeys(found for found in (*used, *spare) if found.get("movement_system") != "quadrupedal")

    @cached_property
    def race_sets(self) -> set[ActionSet]:
        """Every set that a race plays clips from. Those of mounts and beasts are not among them."""
        sets = [*self.combat_sets, *(found for race in self.races for found in self.sets_of(race))]
        return {link for found in sets for link in found.chain}

    def set_place(self, element: Element, attribute: str | None = None) -> Origin:
        return self.place(self.sets.document, element, attribute)

    @cached_property
    def new_bindings(self) -> list[Binding]:
        """The audited modules' bindings, less those that are copies of Native's."""
        document = self.sets.document
        copies = self.native_sets.pairs if self.game and self.own_sets else set()
        found = []
        for action_set in self.own_sets:
            shared = not self.made(document, action_set.element)
            for row in action_set.element.iterchildren("action"):
                pair = row.get("type", ""), row.get("animation", "")
                if pair not in copies and (not shared or self.touched(document, row)):
                    found.append(Binding(action_set, *pair, row))
        return found

    @cached_property
    def action_kinds(self) -> dict[str, str]:
        """The type of each declared action, which is empty for half of them."""
        rows = self.document(ACTION_TYPES).root.iterchildren("action")
        return {row.get("name", ""): row.get("type", "") for row in rows}

    def is_melee(self, action: str) -> bool:
        """Bows and throws have release actions too. With no game, only the name tells them apart."""
        kind = self.action_kinds.get(action) if action.startswith(MELEE_FAMILIES) else ""
        return not re.search("bow|javelin|throw|stone|sling|boulder", action) if kind is None else "melee" in kind

    @cached_property
    def native_melee_clips(self) -> set[str]:
        pairs = self.native_sets.pairs
        return {clip for action, clip in pairs if action.startswith(MELEE_FAMILIES)}

    @cached_property
    def characters(self) -> list[Character]:
        return load_characters(self)

    @cached_property
    def own_characters(self) -> list[Character]:
        """Once for each game type that loads them."""
        return [character for character in self.characters if character.own]

    @cached_property
    def unloaded(self) -> list[Unloaded]:
        return [file for module in self.audited if not module.official for file in find_unloaded(self, module)]
