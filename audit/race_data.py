"""The races, Monsters, action sets and troops of the loaded XML. Each view is worked out once, on first use."""

import re
from collections.abc import Iterator
from functools import cached_property

from audit.action_sets import HUMAN_PREFIX, HUMAN_SET, MELEE_FAMILIES, ActionSet, ActionSets, Binding
from audit.characters import Character, load_characters
from audit.loaded import Loaded
from audit.monsters import VARIANTS, Monster, Monsters
from audit.races import AuditedRace, find_races
from audit.references import Reference, find_references
from audit.registry import USAGE_SETS, VOICES
from audit.report import LIKENESS, CannotCheckError, Doubt, Faults, Flaw
from audit.unloaded import Unloaded, find_unloaded
from race_xml import ACTION_SETS, ACTION_TYPES, ITEMS, MONSTERS, SKINS, TROOPS, Element, LoadStep, Origin
from racekit_common import nearest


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
    def drawn_skins(self) -> list[tuple[AuditedRace, Element]]:
        """Of the own skins, those that the modules' game types can show. Only campaigns have children."""
        return [pair for pair in self.own_skins if self.has_campaign or pair[1].get("mesh_maturity_type") == "adult"]

    @cached_property
    def face_materials(self) -> dict[tuple[str, str], Element]:
        """By race and material, the first entry of a drawn skin that names it."""
        found: dict[tuple[str, str], Element] = {}
        for race, skin in self.drawn_skins:
            for entry in skin.iter("face_texture", "mouth_texture"):
                for name in filter(None, map(entry.get, ("name", "lod_material"))):
                    found.setdefault((race.id, name), entry)
        return found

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

    @cached_property
    def used_sets(self) -> set[ActionSet]:
        """Those that a race or any Monster plays clips from."""
        names = (monster.get(name) for monster in self.monsters for name in ("action_set", "female_action_set"))
        sets = [*filter(None, map(self.sets.get, names)), *(s for race in self.races for s in self.sets_of(race))]
        return {link for found in sets for link in found.chain}

    def lacks(self, action_set: ActionSet, model: ActionSet) -> list[str]:
        """The model's actions that the set lacks, less those that only stand outside it, which is the fault then."""
        strays = {action for link in action_set.chain for action in self._strays.get(link.id, ())}
        return [action for action in self.sets.lacks(action_set, model) if action not in strays]

    @cached_property
    def _strays(self) -> dict[str, set[str]]:
        """The actions that follow each set that was closed too early."""
        found: dict[str, set[str]] = {}
        for _, file in self.own_files(ACTION_SETS):
            name = ""
            for element in file.root.iterchildren("action_set", "action"):
                if element.tag == "action_set":
                    name = element.get("id", "")
                else:
                    found.setdefault(name, set()).add(element.get("type", ""))
        return found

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
    def official_item_meshes(self) -> set[str | None]:
        document = self.document(ITEMS)
        return {item.get("mesh") for item in self.items(ITEMS).values() if self.is_official(document, item)}

    @cached_property
    def unloaded(self) -> list[Unloaded]:
        return [file for module in self.audited if not module.official for file in find_unloaded(self, module)]

    @cached_property
    def references(self) -> list[Reference]:
        has_race = bool(self.races) or any(troop.race != "human" for troop in self.own_characters)
        return find_references(self, self.own_characters, campaign_too=has_race)

    def required(self, xml_id: str) -> list[str]:
        """The ids of this kind without which something that loads crashes or is lost."""
        monsters = [monster.element for monster in self.own_monsters]
        names: list[str | None]
        if xml_id == SKINS:
            names = [*(troop.race for troop in self.own_characters), *(race.id for race in self.races)]
        elif xml_id == MONSTERS:
            names = [*(race.id for race in self.races), *(monster.get("base_monster") for monster in monsters)]
        elif xml_id == ACTION_SETS:
            names = [monster.get(name) for monster in monsters for name in ("action_set", "female_action_set")]
            names += (found.element.get("base_set") for found in self.own_sets)
        elif xml_id == USAGE_SETS:
            names = [monster.get("monster_usage") for monster in monsters]
        else:
            names = [reference.name for reference in self.references if reference.xml_id == xml_id]
        return list(dict.fromkeys(filter(None, names)))

    def wanted(self, xml_id: str) -> set[str]:
        """The ids of this kind that something which loads asks for."""
        names = set(self.required(xml_id))
        if xml_id == MONSTERS:
            names.update(race.id + suffix for race in self.races for suffix in VARIANTS)
        elif xml_id == ACTION_SETS:
            suffixes = self.native_sets.human_suffixes if self.game else ["_warrior"]
            names.update(race.prefix + suffix for race in self.races for suffix in suffixes)
        elif xml_id == ACTION_TYPES:
            names.update(binding.action for binding in self.new_bindings)
        elif xml_id == VOICES:
            names.update(voice.get("name", "") for _, skin in self.own_skins for voice in skin.iter("voice_type"))
        return names

    @cached_property
    def _in_unloaded_files(self) -> set[tuple[str, str]]:
        return {(file.kind.id, name) for file in self.unloaded for name in file.ids}

    def is_in_unloaded_file(self, xml_id: str, name: str) -> bool:
        """If so, the one fault is that the file does not load."""
        return (xml_id, name) in self._in_unloaded_files

    @cached_property
    def dead_entries(self) -> list[LoadStep]:
        """The audited mods' entries that lead to nothing."""
        mods = (module for module in self.audited if not module.official)
        return [entry for module in mods for entry in module.entries if not (entry.file or entry.stylesheet)]

    @cached_property
    def foreign_races(self) -> list[str]:
        """Those that characters name, and that no skins have, not even misspelt. They are likely another mod's."""
        known = {"human", *self.race_ids}
        names = dict.fromkeys(troop.race for troop in self.own_characters if troop.race not in known)
        return [n for n in names if not (nearest(n, known, LIKENESS) or self.is_in_unloaded_file(SKINS, n))]

    def unknown(self, xml_id: str, name: str, flaw: Flaw, game_type: str | None = None) -> Faults:
        """The flaw of naming what did not load, unless it may exist after all, or another finding names the cause."""
        if self.is_in_unloaded_file(xml_id, name):
            yield from filter(None, [self.absence()])
            return
        if doubt := self.gap(xml_id, game_type, official=game_type is None or _stem(name) not in self._own_stems):
            yield doubt
        elif dead := next((entry for entry in self.dead_entries if entry.id == xml_id), None):
            yield Doubt(f'There is no file for "{dead.path}", which {dead.module} lists.')
        elif game_type and self.foreign_races:
            yield Doubt(f'The mod with the race "{self.foreign_races[0]}" is not loaded.')
        else:
            yield flaw

    @cached_property
    def _own_stems(self) -> set[str]:
        """How the modules' races and characters begin their ids, where none of the game's characters does."""
        document, characters = self.document(TROOPS), self.items(TROOPS)
        theirs = {_stem(name) for name, element in characters.items() if self.is_official(document, element)}
        ours = {_stem(name) for name, element in characters.items() if self.made(document, element)}
        return (ours | {_stem(race.id) for race in self.races}) - theirs


def _stem(name: str) -> str:
    return name.partition("_")[0].lower()
